"""`Callback`, and the `RunContext` through which it sees and steers a run."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor import trees
from mindcc._training.resumable import Resumable
from mindcc._training.updates import as_array
from mindcc.dataset.chunks import Row
from mindcc.dataset.feed import Feed


class RunArguments(dict[str, Any]):
    """A dict whose items are also its attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"The run has no {name!r} at this point. It has {', '.join(self)}.")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


@dataclass
class Position:
    """How far a training run has come. A callback may move it before the first epoch."""

    feed: Feed
    sink_size: int  # or -1
    epochs: int  # whole ones
    steps_in_epoch: int = 0
    steps: int = 0

    @property
    def epoch_length(self) -> int | None:
        return self.feed.size if self.sink_size == -1 else self.sink_size

    def rest_of_epoch(self) -> Iterator[Row]:
        return self.feed.epoch(-1 if self.sink_size == -1 else max(self.sink_size - self.steps_in_epoch, 0))


class RunContext:
    """What a callback is given: the facts of the run, and a way to stop it.

    `original_args()` is a dict whose items are also attributes. Epochs and steps count from 1.

    - Always: `mode`, `batch_num`, `cur_step_num`, `net_outputs`, `network`, `list_callback`, `dataset_sink_mode`.
    - In training: `epoch_num`, `cur_epoch_num`, `cur_step_in_epoch`, `train_network`, `optimizer`, `loss_fn`,
      `metric_fns`, `train_dataset`, `train_dataset_element`, `latest_ckpt_file`.
    - In evaluation: `eval_network`, `valid_dataset`, `eval_dataset_element`, and at its end `metrics`.
    - At the end of a validated epoch: `metrics`, and `eval_results`, which adds `eval_loss`.
    """

    def __init__(
        self, original_args: dict[str, Any], position: Position | None = None, training: RunContext | None = None
    ) -> None:
        self._args, self._position = check.instance("original_args", original_args, dict), position
        self._training = training  # the run that this one validates
        self._wants_stop = False
        self._is_interrupted = False  # stopped, but to be resumed
        self._identity = secrets.randbits(63)  # the same on all ranks, and after `BackupAndRestore`
        self._deferred: list[Callable[[RunContext], None]] = []

    def original_args(self) -> Any:
        """The facts, such as `cur_step_num` and `net_outputs`, as a dict whose items are also attributes."""
        return self._args

    def request_stop(self) -> None:
        """Ends the run after the current step. From a validation, it also ends the training."""
        self._wants_stop = True
        if self._training:
            self._training.request_stop()

    def get_stop_requested(self) -> bool:
        """Whether `request_stop` has been called."""
        return self._wants_stop

    def _afterwards(self, job: Callable[[RunContext], None]) -> None:
        """Runs `job` once all the callbacks of a `Model`'s training have been told of the current event."""
        if self._position is None:
            job(self)
        else:
            self._deferred.append(job)


def _forwarding(short: str, when: str) -> Callable[[Callback, RunContext], None]:
    def event(self: Callback, run_context: RunContext) -> None:
        if run_context._training is None:
            getattr(self, short)(run_context)

    event.__doc__ = f"Called {when}. By default it calls `{short}`, unless this is the validation in `fit`."
    return event


def _ignore(self: Callback, run_context: RunContext) -> None:
    """The short name of an event of both training and evaluation. By default it does nothing."""


class Callback(Resumable):
    """Sees and steers a run of `Model`. A subclass overrides the events that it cares for.

    It is also entered, as by `with`, around the run. The short names, `begin` to `end`, are told of training and of
    `Model.eval`, but not of the validation in `fit`. What `get_resume_state` returns goes into the step's checkpoints,
    and comes back after `on_train_begin`.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        pass

    begin = epoch_begin = step_begin = step_end = epoch_end = end = _ignore
    on_train_begin = on_eval_begin = _forwarding("begin", "before the first epoch")
    on_train_epoch_begin = on_eval_epoch_begin = _forwarding("epoch_begin", "before each epoch")
    on_train_step_begin = on_eval_step_begin = _forwarding("step_begin", "before each step")
    on_train_step_end = on_eval_step_end = _forwarding("step_end", "after each step")
    on_train_epoch_end = on_eval_epoch_end = _forwarding("epoch_end", "after each epoch")
    on_train_end = on_eval_end = _forwarding("end", "after the last epoch")


class LambdaCallback(Callback):
    """Takes a function of the run's context for any event, under the event's name."""

    def __init__(self, **events: Callable[[RunContext], object] | None) -> None:
        known = [name for name in vars(Callback) if name.startswith("on_")]
        for name, action in events.items():
            if action is not None:
                setattr(self, check.choice("An event", name, known), check.function(name, action))


def loss_of(outputs: Any) -> float:
    """The mean of a step's first result; NaN if it has none."""
    first = next(iter(trees.leaves(outputs)), None)
    return np.nan if first is None else float(as_array(first).astype(np.float64).mean())


def was_skipped(outputs: Any) -> bool:
    """Whether a step with loss scaling, whose results are the loss, the overflow and the scale, says so."""
    is_scaled = isinstance(outputs, tuple) and len(outputs) == 3
    return is_scaled and (flag := as_array(outputs[1])).dtype == bool and flag.size == 1 and bool(flag)


class Metronome:
    """Tells when a count has passed a multiple of `period`. With data sinking, it may do so in a leap."""

    def __init__(self, period: int, start: int = 0) -> None:
        self.period, self.count = period, start

    def is_due(self, count: int) -> bool:
        before, self.count = self.count, count
        return self.period > 0 and count // self.period > before // self.period
