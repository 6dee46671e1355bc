"""Keeps the ranks of a `Model` together: they start at one place, and if one is asked to stop, all do."""

from mindcc._parallel import agreement, context, placement
from mindcc.communication.management import job
from mindcc.train.callback.base import Callback, RunContext
from mindcc.train.callback.steering import needed_on_all_ranks


def lockstep() -> list[Callback]:
    return [_Lockstep()] if context.in_company() else []


class _Lockstep(Callback):
    """It comes after the user's callbacks."""

    def on_train_begin(self, run_context: RunContext) -> None:
        args, position = run_context.original_args(), run_context._position
        assert position
        plan = [f"{args.batch_num} batches", f"{args.epoch_num} epochs to go", f"{position.steps} steps done"]
        agreement.require_same("training", plan, context.everyone())
        agreement.require_same("callbacks", needed_on_all_ranks(args.list_callback), context.everyone())
        feed = position.feed  # the stages of a pipeline must shuffle alike
        feed.move_to(job().from_each("choice of a seed", feed.seed, context.pipeline())[0], feed.passes, feed.taken)
        run_context._identity = job().from_each("naming of the run", run_context._identity, context.everyone())[0]
        self.__agree("start of the training", run_context)

    def on_train_step_end(self, run_context: RunContext) -> None:
        self.__agree("end of a step", run_context)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        self.__agree("end of an epoch", run_context)

    def on_train_end(self, run_context: RunContext) -> None:
        """Afterwards, and for a validation, every rank has the weights of all stages."""
        parameters = list(run_context.original_args().network.get_parameters())
        for stage in range(context.stages()):
            placement.broadcast([x for x in parameters if x._stage == stage], context.pipeline(), stage)

    on_eval_begin = on_train_end

    def __agree(self, subject: str, run: RunContext) -> None:
        run._wants_stop, run._is_interrupted = agreement.on_any(subject, (run._wants_stop, run._is_interrupted))
