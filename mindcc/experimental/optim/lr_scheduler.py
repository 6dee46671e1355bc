"""Schedulers for `experimental.optim` whose rates are a formula of the epoch."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence

from mindcc._absent import refuse_absent
from mindcc._tensor import settings as check
from mindcc.experimental.optim.base import Optimizer
from mindcc.experimental.optim.scheduling import LRScheduler, Rates, ReduceLROnPlateau, SequentialLR

__all__ = [
    "ConstantLR", "CosineAnnealingLR", "CosineAnnealingWarmRestarts", "CyclicLR", "ExponentialLR", "LRScheduler",
    "LambdaLR", "LinearLR", "MultiStepLR", "MultiplicativeLR", "PolynomialLR", "ReduceLROnPlateau", "SequentialLR",
    "StepLR",
]  # fmt: skip
refuse_absent(__name__)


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

    def __init__(
        self,
        optimizer: Optimizer,
        lr_lambda: Callable[[int], float] | Sequence[Callable[[int], float]],
        last_epoch: int = -1,
    ) -> None:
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
        self.__lows, self.max_lrs = (
            rates._mc_for_each_group("base_lr", base_lr),
            rates._mc_for_each_group("max_lr", max_lr),
        )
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
