"""Tells the callbacks of a run of its events: the user's, and those that mindcc adds."""

import math
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, Self

from mindcc._parallel import agreement, placement
from mindcc._parallel import context as parallel
from mindcc._serialization import resuming
from mindcc._training.resumable import Resumable, State, hand_out, states_of
from mindcc.communication.management import job
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError
from mindcc.nn.wrap.loss_scale import DynamicLossScaleManager, DynamicLossScaleUpdateCell
from mindcc.train.callback.base import Callback, RunContext, loss_of
from mindcc.train.callback.steering import needed_on_all_ranks

_SECONDS_BETWEEN_DRAWINGS = 0.1


class Audience(ExitStack):
    """The user's callbacks, and then mindcc's own."""

    def __init__(self, callbacks: Sequence[Any], trains: bool) -> None:
        super().__init__()
        if strangers := [x for x in callbacks if not isinstance(x, Callback)]:
            raise ArgumentError(f"A callback must be an object of a subclass of Callback, not {strangers[0]!r}.")
        self.callbacks, self._all = callbacks, [*callbacks, _Continuity()]
        if trains and parallel.in_company():
            self._all.append(_Lockstep())
        if sys.stderr and sys.stderr.isatty() and threading.current_thread() is threading.main_thread():
            self._all.append(_ProgressBar())

    def __enter__(self) -> Self:
        with ExitStack() as entered:
            for callback in self._all:
                entered.enter_context(callback)
            self.push(entered.pop_all())
        return self

    def tell(self, event: str, context: RunContext) -> None:
        if event == "on_train_epoch_end" and context._is_interrupted:
            return  # the run that resumes will end that epoch
        for callback in self._all:
            getattr(callback, event)(context)
        while context._deferred:
            context._deferred.pop(0)(context)


class _Continuity(Callback):
    """Puts the state of the callbacks into the checkpoints of the step, and gives it back to a run that resumes.

    It comes after the user's callbacks, which have then made their fresh start, and loaded what they load.
    """

    def __init__(self) -> None:
        self._mc_run: resuming.Run | None = None
        self.__midway: dict[str, Array] | None = None

    def on_train_begin(self, run_context: RunContext) -> None:
        args, position = run_context.original_args(), run_context._position
        assert position
        self._mc_run, self.__callbacks = resuming.run_of(args.train_network), args.list_callback
        self.__managers = [x for x in [args.loss_scale_mananger] if isinstance(x, Resumable)]
        self._mc_run.ask, was_loaded = self.__state, self._mc_run.was_loaded
        if was_loaded:
            hand_out(self._mc_run.state.get("managers", {}), self.__managers)
            _catch_up(args.loss_scale_mananger, args.train_network)
        if was_loaded and (position.epochs or position.steps_in_epoch):  # or else it is a new run, from trained weights
            hand_out(self._mc_run.state.get("callbacks", {}), self.__callbacks)
            self.__midway = resuming.host_entries(args.train_network) if position.steps_in_epoch else None
        self._mc_run.state = {}

    def on_train_epoch_begin(self, run_context: RunContext) -> None:
        """An epoch that is resumed in its middle has begun once already. So what that has changed again is undone."""
        if self._mc_run and self.__midway is not None:
            resuming.restore_host(run_context.original_args().train_network, self.__midway)
            hand_out(self._mc_run.state.get("callbacks", {}), self.__callbacks)
            self.__midway, self._mc_run.state = None, {}

    def __exit__(self, *error: Any) -> None:
        if self._mc_run:
            self._mc_run.ask, self._mc_run.was_loaded = None, False
            self._mc_run.state = self.__state()

    def __state(self) -> State:
        parts = {"callbacks": states_of(self.__callbacks), "managers": states_of(self.__managers)}
        return {name: states for name, states in parts.items() if states}


def _catch_up(manager: object, step: Any) -> None:
    """This manager only follows the step's own scale. So any checkpoint of the step has its state, MindSpore's too."""
    cell = getattr(step, "loss_scaling_manager", None)
    if isinstance(manager, DynamicLossScaleManager) and isinstance(cell, DynamicLossScaleUpdateCell):
        manager.loss_scale = float(step.scale_sense)
        manager._mc_good_steps = int(cell.cur_iter) - 1 - int(cell.last_overflow_iter)


class _Lockstep(Callback):
    """Keeps the ranks together: they start at one place, and if one is asked to stop, all do."""

    def on_train_begin(self, run_context: RunContext) -> None:
        args, position = run_context.original_args(), run_context._position
        assert position
        plan = [f"{args.batch_num} batches", f"{args.epoch_num} epochs to go", f"{position.steps} steps done"]
        agreement.require_same("training", plan, parallel.everyone())
        agreement.require_same("callbacks", needed_on_all_ranks(args.list_callback), parallel.everyone())
        feed = position.feed  # the stages of a pipeline must shuffle alike
        feed.move_to(job().from_each("choice of a seed", feed.seed, parallel.pipeline())[0], feed.passes, feed.taken)
        run_context._identity = job().from_each("naming of the run", run_context._identity, parallel.everyone())[0]
        self.__agree("start of the training", run_context)

    def on_train_step_end(self, run_context: RunContext) -> None:
        self.__agree("end of a step", run_context)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        self.__agree("end of an epoch", run_context)

    def on_train_end(self, run_context: RunContext) -> None:
        """Afterwards, and for a validation, every rank has the weights of all stages."""
        parameters = list(run_context.original_args().network.get_parameters())
        for stage in range(parallel.stages()):
            placement.broadcast([x for x in parameters if x._stage == stage], parallel.pipeline(), stage)

    on_eval_begin = on_train_end

    def __agree(self, subject: str, run: RunContext) -> None:
        run._wants_stop, run._is_interrupted = agreement.on_any(subject, (run._wants_stop, run._is_interrupted))


class _ProgressBar(Callback):
    """It appears after the first step, so as to leave the terminal to the bar of the compiler until then."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        self.__bar = Progress(
            *("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "{task.fields[loss]}"),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=bool(sys.stdout and sys.stdout.isatty()),
        )
        self.__task, self.__drawn = self.__bar.add_task("", loss=""), -math.inf

    def __exit__(self, *error: Any) -> None:
        self.__bar.stop()

    def on_train_epoch_begin(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        title = f"Epoch {args.cur_epoch_num}" if args.mode == "train" else "Evaluating"
        self.__bar.remove_task(self.__task)
        self.__task = self.__bar.add_task(title, total=args.batch_num, loss="")

    def on_train_step_end(self, run_context: RunContext) -> None:
        if (now := time.monotonic()) - self.__drawn < _SECONDS_BETWEEN_DRAWINGS:
            return
        args, self.__drawn = run_context.original_args(), now
        is_training = args.mode == "train"
        loss = f"loss {loss_of(args.net_outputs):.4f}" if is_training else ""
        self.__bar.update(
            self.__task, completed=args.cur_step_in_epoch if is_training else args.cur_step_num, loss=loss
        )
        self.__bar.start()
        self.__bar.refresh()

    on_eval_epoch_begin, on_eval_step_end = on_train_epoch_begin, on_train_step_end
