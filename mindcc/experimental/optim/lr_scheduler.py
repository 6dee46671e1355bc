"""Schedulers for `experimental.optim`.

They run on the host, and write each rate into the parameter that holds it. An optimizer's checkpoint holds the state
of its schedulers.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np

from mindcc._absent import refuse_absent
from mindcc._tensor import scope
from mindcc._tensor import settings as check
from mindcc._tensor.blame import blamed
from mindcc._tensor.tensor import Tensor
from mindcc._training.resumable import Resumable, State, hand_out, labelled, states_of
from mindcc.experimental.optim.base import Optimizer
from mindcc.ir.errors import ArgumentError, SettingError, UnsupportedError

__all__ = [
    "ConstantLR", "CosineAnnealingLR", "CosineAnnealingWarmRestarts", "CyclicLR", "ExponentialLR", "LRScheduler",
    "LambdaLR", "LinearLR", "MultiStepLR", "MultiplicativeLR", "PolynomialLR", "ReduceLROnPlateau", "SequentialLR",
    "StepLR",
]  # fmt: skip
refuse_absent(__name__)

Factor = Callable[[int], float]  # of the epoch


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


class _Relative(LRScheduler):
    """Moves each rate from where it is, so that other schedulers may act on it too."""

    eta_min = 0.0

    def _mc_share(self, epoch: int) -> float:
        """Of the first rate's distance from `eta_min`."""
        raise NotImplementedError

    def get_lr(self) -> list[float]:
        before = self._mc_share(self.last_epoch - 1) if self.last_epoch > 0 else 1
        return (
            self.__times(self._last_lr, self._mc_share(self.last_epoch) / before) if before else self._mc_from_start()
        )

    def _mc_from_start(self) -> list[float]:
        return self.__times(self.base_lrs, self._mc_share(self.last_epoch))

    def __times(self, rates: Sequence[float], factor: float) -> list[float]:
        return [self.eta_min + (rate - self.eta_min) * factor for rate in rates]


class StepLR(_Relative):
    """Multiplies by `gamma` every `step_size` epochs."""

    def __init__(self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1) -> None:
        self.step_size, self.gamma = check.whole("step_size", step_size), check.finite("gamma", gamma)
        super().__init__(optimizer, last_epoch)

    def _mc_share(self, epoch: int) -> float:
        return self.gamma ** (epoch // self.step_size)


class MultiStepLR(_Relative):
    """Multiplies by `gamma` at each milestone."""

    def __init__(
        self, optimizer: Optimizer, milestones: Iterable[int], gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones = sorted(check.whole("milestones", epoch, 0) for epoch in milestones)
        self.gamma = check.finite("gamma", gamma)
        super().__init__(optimizer, last_epoch)

    def _mc_share(self, epoch: int) -> float:
        return self.gamma ** bisect_right(self.milestones, epoch)


class ExponentialLR(StepLR):
    """Multiplies by `gamma` every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        super().__init__(optimizer, 1, gamma, last_epoch)


class ConstantLR(_Relative):
    """Holds the rate at `factor` times its own for `total_iters` epochs."""

    def __init__(self, optimizer: Optimizer, factor: float = 1 / 3, total_iters: int = 5, last_epoch: int = -1) -> None:
        self.factor, self.total_iters = check.share("factor", factor), check.whole("total_iters", total_iters, 0)
        super().__init__(optimizer, last_epoch)

    def _mc_share(self, epoch: int) -> float:
        return self.factor if epoch < self.total_iters else 1


class LinearLR(_Relative):
    """A factor that goes in a line from `start_factor` to `end_factor`, in `total_iters` epochs."""

    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        self.start_factor = check.share("start_factor", start_factor)
        self.end_factor = check.share("end_factor", end_factor)
        self.total_iters = check.whole("total_iters", total_iters)
        super().__init__(optimizer, last_epoch)

    def _mc_share(self, epoch: int) -> float:
        return self.start_factor + (self.end_factor - self.start_factor) * min(epoch / self.total_iters, 1)


class PolynomialLR(_Relative):
    """Falls to 0 as `(1 - epoch / total_iters) ** power`."""

    def __init__(self, optimizer: Optimizer, total_iters: int = 5, power: float = 1.0, last_epoch: int = -1) -> None:
        self.total_iters, self.power = check.whole("total_iters", total_iters), check.finite("power", power)
        super().__init__(optimizer, last_epoch)

    def _mc_share(self, epoch: int) -> float:
        return math.pow(max(1 - epoch / self.total_iters, 0), self.power)


class CosineAnnealingLR(_Relative):
    """A wave that reaches `eta_min` after `T_max` epochs, and then rises again."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        self.T_max, self.eta_min = check.whole("T_max", T_max), check.finite("eta_min", eta_min)
        super().__init__(optimizer, last_epoch)

    def _mc_share(self, epoch: int) -> float:
        return _wave(epoch / self.T_max)


class CosineAnnealingWarmRestarts(LRScheduler):
    """Half waves down to `eta_min`. The first lasts `T_0` epochs, and each further one `T_mult` times as long."""

    def __init__(
        self, optimizer: Optimizer, T_0: int, T_mult: int = 1, eta_min: float = 0, last_epoch: int = -1
    ) -> None:
        self.T_0, self.T_mult = check.whole("T_0", T_0), check.whole("T_mult", T_mult)
        self.eta_min = check.finite("eta_min", eta_min)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        epoch, length = self.last_epoch % self.T_0 if self.T_mult == 1 else self.last_epoch, self.T_0
        while epoch >= length:
            epoch, length = epoch - length, length * self.T_mult
        return [self.eta_min + (rate - self.eta_min) * _wave(epoch / length) for rate in self.base_lrs]


class LambdaLR(LRScheduler):
    """The first rate times `lr_lambda(epoch)`. Each group may have a function of its own."""

    def __init__(self, optimizer: Optimizer, lr_lambda: Factor | Sequence[Factor], last_epoch: int = -1) -> None:
        self.lr_lambdas = Rates(optimizer)._mc_for_each_group("lr_lambda", lr_lambda)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        return [rate * float(f(self.last_epoch)) for rate, f in zip(self.base_lrs, self.lr_lambdas, strict=True)]


class MultiplicativeLR(LambdaLR):
    """The last rate times `lr_lambda(epoch)`, from epoch 1 on."""

    def get_lr(self) -> list[float]:
        return self.__through(self._last_lr, max(self.last_epoch, 1))

    def _mc_from_start(self) -> list[float]:
        return self.__through(self.base_lrs, 1)

    def __through(self, rates: Sequence[float], first: int) -> list[float]:
        epochs = range(first, self.last_epoch + 1)
        return [rate * math.prod(map(f, epochs)) for rate, f in zip(rates, self.lr_lambdas, strict=True)]


class CyclicLR(LRScheduler):
    """Triangles between `base_lr` and `max_lr`, whose height `mode`, or else `scale_fn`, shrinks."""

    def __init__(
        self,
        optimizer: Optimizer,
        base_lr: float | Sequence[float],
        max_lr: float | Sequence[float],
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: str = "triangular",
        gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: str = "cycle",
        last_epoch: int = -1,
    ) -> None:
        rates = Rates(optimizer)
        self.__lows = rates._mc_for_each_group("base_lr", base_lr)
        self.max_lrs = rates._mc_for_each_group("max_lr", max_lr)
        self.__up = check.whole("step_size_up", step_size_up)
        self.__down = self.__up if step_size_down is None else check.whole("step_size_down", step_size_down)
        self.mode = check.choice("mode", mode, ("triangular", "triangular2", "exp_range"))
        self.gamma, self.scale_fn = check.finite("gamma", gamma), scale_fn
        self.scale_mode = check.choice("scale_mode", scale_mode, ("cycle", "iterations"))
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        cycle, at = divmod(self.last_epoch, self.__up + self.__down)
        height = min(at / self.__up, (self.__up + self.__down - at) / self.__down)
        if self.scale_fn:
            height *= self.scale_fn(cycle + 1 if self.scale_mode == "cycle" else self.last_epoch)
        elif self.mode != "triangular":
            height *= 0.5**cycle if self.mode == "triangular2" else self.gamma**self.last_epoch
        return [low + (high - low) * height for low, high in zip(self.__lows, self.max_lrs, strict=True)]


def _wave(turn: float) -> float:
    """1 at 0, and 0 at 1."""
    return (1 + math.cos(math.pi * turn)) / 2
