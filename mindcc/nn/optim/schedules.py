"""Learning rates: cells that an optimizer calls with its number of steps, and lists with an entry for each step."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.control import insist
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training.updates import scalar, variable
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Fault, SettingError
from mindcc.ir.value import Value


class LearningRateSchedule(Cell):
    """A learning rate that follows the step. A subclass computes it in `construct(global_step)`."""


class RateList(LearningRateSchedule):
    """One rate for each step."""

    def __init__(self, rates: Sequence[float], name: str) -> None:
        super().__init__(auto_prefix=False)
        if not rates:
            raise SettingError("The list of learning rates is empty. Give one for each step.")
        self.learning_rate = variable(name, rates)

    def length(self) -> int:
        return len(self.learning_rate)

    def check_step(self, global_step: Tensor | int) -> None:
        step = scalar("global_step", global_step, dtypes.int64)
        message = f"The list of learning rates has ended, after {self.length()} steps. Give it one rate for every step."
        insist((step >= 0) & (step < self.length()), Fault("training", message))

    def construct(self, global_step: Tensor | int) -> Tensor:
        self.check_step(global_step)
        return Tensor._of(ops.take(self.learning_rate._value, scalar("global_step", global_step, dtypes.int64), 0))


class Curve(LearningRateSchedule):
    """A rate that is a formula of the step."""

    def construct(self, global_step: Tensor | int) -> Tensor:
        """The rate after `global_step` steps, in float32."""
        return Tensor._of(self._mc_at(Tensor(global_step, dtypes.float32)._value))

    def _mc_at(self, step: Value) -> Value:
        raise NotImplementedError


class _Decay(Curve):
    def __init__(self, learning_rate: float, decay_rate: float, decay_steps: int, is_stair: bool = False) -> None:
        super().__init__()
        self.learning_rate = check.finite_positive("learning_rate", learning_rate)
        self.decay_rate = check.finite_positive("decay_rate", decay_rate)
        self.decay_steps, self.is_stair = check.whole("decay_steps", decay_steps), check.flag("is_stair", is_stair)

    def _mc_periods(self, step: Value) -> Value:
        return ops.floor(step / self.decay_steps) if self.is_stair else step / self.decay_steps


class ExponentialDecayLR(_Decay):
    """`learning_rate * decay_rate ** (step / decay_steps)`. With `is_stair`, the quotient is rounded down."""

    def _mc_at(self, step: Value) -> Value:
        return self.learning_rate * ops.power(self.decay_rate, self._mc_periods(step))


class NaturalExpDecayLR(_Decay):
    """`learning_rate * exp(-decay_rate * step)`. With `is_stair`, it changes only every `decay_steps`."""

    def _mc_at(self, step: Value) -> Value:
        step = self._mc_periods(step) * self.decay_steps if self.is_stair else step
        return self.learning_rate * ops.exp(step * -self.decay_rate)


class InverseDecayLR(_Decay):
    """`learning_rate / (1 + decay_rate * step / decay_steps)`. With `is_stair`, the quotient is rounded down."""

    def _mc_at(self, step: Value) -> Value:
        return self.learning_rate / (1 + self.decay_rate * self._mc_periods(step))


class CosineDecayLR(Curve):
    """Half a wave from `max_lr` down to `min_lr`, where it stays."""

    def __init__(self, min_lr: float, max_lr: float, decay_steps: int) -> None:
        super().__init__()
        self.min_lr = check.finite("min_lr", min_lr)
        self.max_lr = check.finite("max_lr", max_lr, self.min_lr)
        self.decay_steps = check.whole("decay_steps", decay_steps)

    def _mc_at(self, step: Value) -> Value:
        wave = ops.cos(ops.minimum(step / self.decay_steps, 1) * math.pi)
        return self.min_lr + (self.max_lr - self.min_lr) / 2 * (1 + wave)


class PolynomialDecayLR(Curve):
    """Falls to `end_learning_rate` as `(1 - step / decay_steps) ** power`, and stays there.

    With `update_decay_steps` the divisor is instead the next multiple of `decay_steps`.
    """

    def __init__(
        self,
        learning_rate: float,
        end_learning_rate: float,
        decay_steps: int,
        power: float,
        update_decay_steps: bool = False,
    ) -> None:
        super().__init__()
        self.learning_rate = check.finite_positive("learning_rate", learning_rate)
        self.end_learning_rate = check.finite("end_learning_rate", end_learning_rate)
        self.decay_steps, self.power = check.whole("decay_steps", decay_steps), check.finite_positive("power", power)
        self.update_decay_steps = check.flag("update_decay_steps", update_decay_steps)

    def _mc_at(self, step: Value) -> Value:
        done = step / self.decay_steps
        done = done / ops.maximum(ops.ceil(done), 1) if self.update_decay_steps else ops.minimum(done, 1)
        return self.end_learning_rate + (self.learning_rate - self.end_learning_rate) * ops.power(1 - done, self.power)


class WarmUpLR(Curve):
    """Rises in a line from 0 to `learning_rate`, where it stays."""

    def __init__(self, learning_rate: float, warmup_steps: int) -> None:
        super().__init__()
        self.learning_rate = check.finite("learning_rate", learning_rate)
        self.warmup_steps = check.whole("warmup_steps", warmup_steps)

    def _mc_at(self, step: Value) -> Value:
        return self.learning_rate * ops.minimum(step / self.warmup_steps, 1)


def piecewise_constant_lr(milestone: Sequence[int], learning_rates: Sequence[float]) -> list[float]:
    """A list with a rate for each step, in which each of `learning_rates` holds up to its milestone."""
    if len(milestone) != len(learning_rates):
        raise SettingError(f"Each milestone needs a rate, but there are {len(milestone)} and {len(learning_rates)}.")
    lengths = [check.whole("milestone", end, start + 1) - start for start, end in pairwise([0, *milestone])]
    rates = [check.finite("learning_rate", rate) for rate in learning_rates]
    return [rate for rate, length in zip(rates, lengths, strict=True) for _ in range(length)]


def exponential_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """For each step, `learning_rate * decay_rate ** (epoch / decay_epoch)`. `is_stair` rounds the quotient down."""
    curve = ExponentialDecayLR(learning_rate, decay_rate, check.whole("decay_epoch", decay_epoch), is_stair)
    return _by_epoch(curve, total_step, step_per_epoch)


def natural_exp_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """For each step, `learning_rate * exp(-decay_rate * epoch)`. With `is_stair`, it changes every `decay_epoch`."""
    curve = NaturalExpDecayLR(learning_rate, decay_rate, check.whole("decay_epoch", decay_epoch), is_stair)
    return _by_epoch(curve, total_step, step_per_epoch)


def inverse_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """For each step, `learning_rate / (1 + decay_rate * epoch / decay_epoch)`. `is_stair` rounds the quotient down."""
    curve = InverseDecayLR(learning_rate, decay_rate, check.whole("decay_epoch", decay_epoch), is_stair)
    return _by_epoch(curve, total_step, step_per_epoch)


def cosine_decay_lr(
    min_lr: float, max_lr: float, total_step: int, step_per_epoch: int, decay_epoch: int
) -> list[float]:
    """For each step, a rate that falls in half a wave from `max_lr` to `min_lr`, over `decay_epoch` epochs."""
    curve = CosineDecayLR(min_lr, max_lr, check.whole("decay_epoch", decay_epoch))
    return _by_epoch(curve, total_step, step_per_epoch)


def polynomial_decay_lr(
    learning_rate: float,
    end_learning_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    power: float,
    update_decay_epoch: bool = False,
) -> list[float]:
    """For each step, the rate that `PolynomialDecayLR` gives for the number of its epoch."""
    epochs, is_updated = check.whole("decay_epoch", decay_epoch), check.flag("update_decay_epoch", update_decay_epoch)
    curve = PolynomialDecayLR(learning_rate, end_learning_rate, epochs, power, is_updated)
    return _by_epoch(curve, total_step, step_per_epoch)


def warmup_lr(learning_rate: float, total_step: int, step_per_epoch: int, warmup_epoch: int) -> list[float]:
    """For each step, `learning_rate * min(epoch / warmup_epoch, 1)`. That is 0 throughout the first epoch."""
    curve = WarmUpLR(learning_rate, check.whole("warmup_epoch", warmup_epoch))
    return _by_epoch(curve, total_step, step_per_epoch)


def _by_epoch(curve: Curve, total_step: int, step_per_epoch: int) -> list[float]:
    epochs = np.arange(check.whole("total_step", total_step)) // check.whole("step_per_epoch", step_per_epoch)
    return list(Tensor._of(curve._mc_at(ops.constant(epochs, dtypes.float64))).tolist())
