"""Learning rates as lists with an entry for each step. Most follow the cell of the like name, from epoch to epoch."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import SettingError
from mindcc.nn.optim import schedules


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
    curve = schedules.ExponentialDecayLR(learning_rate, decay_rate, check.whole("decay_epoch", decay_epoch), is_stair)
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
    curve = schedules.NaturalExpDecayLR(learning_rate, decay_rate, check.whole("decay_epoch", decay_epoch), is_stair)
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
    curve = schedules.InverseDecayLR(learning_rate, decay_rate, check.whole("decay_epoch", decay_epoch), is_stair)
    return _by_epoch(curve, total_step, step_per_epoch)


def cosine_decay_lr(
    min_lr: float, max_lr: float, total_step: int, step_per_epoch: int, decay_epoch: int
) -> list[float]:
    """For each step, a rate that falls in half a wave from `max_lr` to `min_lr`, over `decay_epoch` epochs."""
    curve = schedules.CosineDecayLR(min_lr, max_lr, check.whole("decay_epoch", decay_epoch))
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
    curve = schedules.PolynomialDecayLR(learning_rate, end_learning_rate, epochs, power, is_updated)
    return _by_epoch(curve, total_step, step_per_epoch)


def warmup_lr(learning_rate: float, total_step: int, step_per_epoch: int, warmup_epoch: int) -> list[float]:
    """For each step, `learning_rate * min(epoch / warmup_epoch, 1)`. That is 0 throughout the first epoch."""
    curve = schedules.WarmUpLR(learning_rate, check.whole("warmup_epoch", warmup_epoch))
    return _by_epoch(curve, total_step, step_per_epoch)


def _by_epoch(curve: schedules.Curve, total_step: int, step_per_epoch: int) -> list[float]:
    epochs = np.arange(check.whole("total_step", total_step)) // check.whole("step_per_epoch", step_per_epoch)
    return list(Tensor._of(curve._mc_at(ops.constant(epochs, dtypes.float64))).tolist())
