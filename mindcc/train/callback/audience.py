"""Tells the callbacks of a run of its events, and carries their state through checkpoints."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, Self

from mindcc._serialization import resuming
from mindcc._training.resumable import Resumable, State, hand_out, states_of
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError
from mindcc.nn.wrap.loss_scale import DynamicLossScaleManager, DynamicLossScaleUpdateCell
from mindcc.train.callback.base import Callback, RunContext


class Audience(ExitStack):
    """The user's callbacks, and then mindcc's own."""

    def __init__(self, callbacks: Sequence[Any], own: Sequence[Callback]) -> None:
        super().__init__()
        if strangers := [x for x in callbacks if not isinstance(x, Callback)]:
            raise ArgumentError(f"A callback must be an object of a subclass of Callback, not {strangers[0]!r}.")
        self.callbacks, self._all = callbacks, [*callbacks, _Continuity(), *own]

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
