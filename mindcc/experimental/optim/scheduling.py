"""The base of the schedulers for `experimental.optim`, and those that follow no curve of their own.

They run on the host, and write each rate into the parameter that holds it. An optimizer's checkpoint holds the state
of its schedulers.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np

from mindcc._tensor import scope
from mindcc._tensor import settings as check
from mindcc._tensor.blame import blamed
from mindcc._tensor.tensor import Tensor
from mindcc._training.resumable import Resumable, State, hand_out, labelled, states_of
from mindcc.experimental.optim.base import Optimizer
from mindcc.ir.errors import ArgumentError, SettingError, UnsupportedError


class Rates(Resumable):
    """The rates of an optimizer's groups."""

    def __init__(self, optimizer: Optimizer) -> None:
        if not isinstance(optimizer, Optimizer):
            raise ArgumentError(
                f"A scheduler takes an optimizer of experimental.optim, not a {type(optimizer).__name__}. "
                "Those of nn take a schedule as their learning rate."
            )
        self.optimizer = optimizer
        self.__exact: dict[Tensor, float] = {}

    def get_last_lr(self) -> list[Tensor]:
        """The rate that each group has now."""
        return [rate.value() for rate in self.optimizer.lrs]

    def get_resume_state(self) -> State:
        return {"rates": self._last_lr}

    def set_resume_state(self, state: Mapping[str, Any]) -> None:
        self.__exact = dict(zip(self.optimizer.lrs, state["rates"], strict=True))
        super().set_resume_state({name: x for name, x in state.items() if name not in ("rates", "start")})

    @property
    def _last_lr(self) -> list[float]:
        """In double precision, where nothing else has written them, so that rounding does not add up."""
        _refuse_tracing()
        pairs = ((float(rate), self.__exact.get(rate, math.nan)) for rate in self.optimizer.lrs)
        return [exact if np.float32(exact) == np.float32(held) else held for held, exact in pairs]

    def _mc_set(self, rates: Iterable[Any]) -> None:
        _refuse_tracing()
        for group, rate in zip(self.optimizer.param_groups, map(float, rates), strict=True):
            group["lr"] = self.__exact[group["lr"]] = rate

    def _mc_for_each_group(self, name: str, given: Any) -> list[Any]:
        count = len(self.optimizer.param_groups)
        if isinstance(given, list | tuple) and len(given) != count:
            raise SettingError(f"`{name}` has {len(given)} entries, but the optimizer has {count} groups.")
        return list(given) if isinstance(given, list | tuple) else [given] * count


class LRScheduler(Rates):
    """Sets an optimizer's rates from epoch to epoch. A subclass gives those of `last_epoch` in `get_lr`.

    It resumes with its optimizer's checkpoint, unless `last_epoch` names the last epoch that was run.
    """

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        super().__init__(optimizer)
        self.base_lrs = [group.setdefault("initial_lr", float(group["lr"])) for group in optimizer.param_groups]
        self.last_epoch: Any = check.whole("last_epoch", last_epoch, -1)
        self.__start = self.last_epoch
        if not _enlist(self):
            self.step(None if last_epoch == -1 else last_epoch + 1)

    def get_resume_state(self) -> State:
        own = {"start": self.__start, "last_epoch": self.last_epoch, "base_lrs": list(self.base_lrs)}
        return super().get_resume_state() | own

    def set_resume_state(self, state: Mapping[str, Any]) -> None:
        super().set_resume_state(state)
        for group, rate in zip(self.optimizer.param_groups, self.base_lrs, strict=False):
            group["initial_lr"] = rate
        if self.__start not in (-1, state["start"]):
            self.step(self.__start + 1)

    def get_lr(self) -> Sequence[float | Tensor]:
        """The rate of each group for the epoch `last_epoch`."""
        raise UnsupportedError(f"{type(self).__name__} must define get_lr.")

    def step(self, epoch: float | None = None) -> None:
        """Goes on to the next epoch, or jumps to `epoch`."""
        _refuse_tracing()
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        self._mc_set(self.get_lr() if epoch is None else self._mc_from_start())

    def _mc_from_start(self) -> Sequence[float | Tensor]:
        return self.get_lr()


class SequentialLR(Rates):
    """Hands over from one scheduler to the next at each milestone."""

    def __init__(
        self, optimizer: Optimizer, schedulers: Sequence[LRScheduler], milestones: Sequence[int], last_epoch: int = -1
    ) -> None:
        super().__init__(optimizer)
        if any(check.instance("schedulers", one, LRScheduler).optimizer is not optimizer for one in schedulers):
            raise SettingError("All the schedulers of a SequentialLR must be made for its optimizer.")
        if len(milestones) != len(schedulers) - 1 or list(milestones) != sorted(milestones):
            raise SettingError(
                f"{len(schedulers)} schedulers need {len(schedulers) - 1} rising milestones between them."
            )
        self.__schedulers, self._mc_starts = list(schedulers), [0, *milestones]
        self.__active: LRScheduler | None = None
        self.last_epoch = self.__start = check.whole("last_epoch", last_epoch, -1)
        if not _enlist(self):
            self.step()

    def get_resume_state(self) -> State:
        return super().get_resume_state() | {"start": self.__start, "last_epoch": self.last_epoch}

    def set_resume_state(self, state: Mapping[str, Any]) -> None:
        super().set_resume_state(state)
        self.__active = self.__schedulers[bisect_right(self._mc_starts, self.last_epoch) - 1]
        if self.__start not in (-1, state["start"]):
            self.last_epoch, self.__active = self.__start, None
            self.step()

    def step(self) -> None:
        """Goes on to the next epoch. A scheduler that takes over starts from its own epoch 0."""
        self.last_epoch += 1
        at = bisect_right(self._mc_starts, self.last_epoch) - 1
        before, self.__active = self.__active, self.__schedulers[at]
        self.__active.step(None if self.__active is before else self.last_epoch - self._mc_starts[at])


class ReduceLROnPlateau(Rates):
    """Multiplies by `factor` once the metric has not improved by `threshold` for more than `patience` epochs."""

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float | Sequence[float] = 0,
        eps: float = 1e-8,
    ) -> None:
        super().__init__(optimizer)
        self.mode, self.factor = check.choice("mode", mode, ("min", "max")), check.fraction("factor", factor)
        self.patience, self.cooldown = check.whole("patience", patience, 0), check.whole("cooldown", cooldown, 0)
        self.threshold, self.eps = check.finite("threshold", threshold), check.finite("eps", eps)
        self.threshold_mode = check.choice("threshold_mode", threshold_mode, ("rel", "abs"))
        self.min_lrs = [check.finite("min_lr", rate) for rate in self._mc_for_each_group("min_lr", min_lr)]
        self.best = math.inf if mode == "min" else -math.inf
        self.wait = self.cooldown_counter = self.last_epoch = 0
        _enlist(self)

    def get_resume_state(self) -> State:
        own = {name: getattr(self, name) for name in ("best", "wait", "cooldown_counter", "last_epoch")}
        return super().get_resume_state() | own

    def step(self, metrics: Tensor | float) -> None:
        """Ends an epoch whose result was `metrics`."""
        _refuse_tracing()
        self.last_epoch, self.wait = self.last_epoch + 1, self.wait + 1
        if self.__is_better(float(metrics)):
            self.best, self.wait = float(metrics), 0
        if self.cooldown_counter > 0:
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self.wait > self.patience:
            pairs = ((old, max(old * self.factor, low)) for old, low in zip(self._last_lr, self.min_lrs, strict=True))
            self._mc_set([new if old - new > self.eps else old for old, new in pairs])
            self.cooldown_counter, self.wait = self.cooldown, 0

    def __is_better(self, metric: float) -> bool:
        margin = -self.threshold if self.mode == "min" else self.threshold
        bar = (
            self.best * (1 + margin * math.copysign(1, self.best))
            if self.threshold_mode == "rel"
            else self.best + margin
        )
        return metric < bar if self.mode == "min" else metric > bar


_schedulers = WeakKeyDictionary[Optimizer, list[ref[Rates]]]()
_unclaimed = WeakKeyDictionary[Optimizer, dict[str, State]]()  # loaded before their schedulers are made


def states_for(optimizer: Optimizer) -> dict[str, State]:
    return states_of(_schedulers_of(optimizer))


def restore(optimizer: Optimizer, states: Mapping[str, State]) -> None:
    """States that are for another number of groups are of another training."""
    fitting = {label: x for label, x in states.items() if "rates" not in x or len(x["rates"]) == len(optimizer.lrs)}
    _unclaimed[optimizer] = hand_out(fitting, _schedulers_of(optimizer))


def _enlist(scheduler: Rates) -> bool:
    """Whether a state was waiting for it."""
    _schedulers.setdefault(scheduler.optimizer, []).append(ref(scheduler))
    *_, label = labelled(_schedulers_of(scheduler.optimizer))
    if state := _unclaimed.get(scheduler.optimizer, {}).pop(label, None):
        scheduler.set_resume_state(state)
    return bool(state)


def _schedulers_of(optimizer: Optimizer) -> list[Rates]:
    return [scheduler for weak in _schedulers.get(optimizer, ()) if (scheduler := weak()) is not None]


def _refuse_tracing() -> None:
    if scope.is_compiling():
        raise blamed(UnsupportedError("A scheduler runs on the host. Call its `step` outside the compiled function."))
