"""The arithmetic of optimizers. A formula that advances state takes that first, and returns it first."""

import math

from mindcc.ir import ops
from mindcc.ir.formulas.arithmetic import scaled
from mindcc.ir.value import Value

Factor = Value | float


def average(mean: Value, sample: Value, keep: Factor) -> Value:
    return mean * keep + sample * (1 - keep)


def peak(greatest: Value, sample: Value, keep: float = 1) -> Value:
    return ops.maximum(scaled(greatest, keep), sample)


def accelerated(velocity: Value, gradient: Value, momentum: Factor, nesterov: bool = False) -> tuple[Value, Value]:
    """The new velocity, and the direction."""
    velocity = velocity * momentum + gradient
    return velocity, gradient + velocity * momentum if nesterov else velocity


def dampened(
    velocity: Value, is_fresh: Value, gradient: Value, momentum: Factor, dampening: float, nesterov: bool
) -> tuple[Value, Value, Value]:
    """`accelerated`, by only a share of each gradient but the first, until which `is_fresh` is positive."""
    share = ops.where(is_fresh > 0, gradient, gradient * (1 - dampening)) if dampening else gradient
    velocity = velocity * momentum + share
    return velocity, ops.full(share.shape, 0, share.dtype), gradient + velocity * momentum if nesterov else velocity


def moments(mean: Value, square: Value, gradient: Value, beta1: Factor, beta2: Factor) -> tuple[Value, Value]:
    """The running means of the gradient and of its square."""
    return average(mean, gradient, beta1), average(square, gradient * gradient, beta2)


def variance(mean: Value, square: Value) -> Value:
    return ops.maximum(square - mean * mean, 0)  # rounding can make it negative


def normalised(direction: Value, square: Value, epsilon: Factor) -> Value:
    return direction / (ops.sqrt(square) + epsilon)


def adam_correction(beta1_power: Value, beta2_power: Value) -> Value:
    """The factor for the rate that makes up for both moments' start at zero."""
    return ops.sqrt(1 - beta2_power) / (1 - beta1_power)


def unbiasing(keep: float, step: Value) -> Value:
    """1 - keep ** step: how much of an average that started at zero is made of samples."""
    return -ops.expm1(step * (math.log(keep) if keep else -math.inf))


def adadelta(squares: Value, moves: Value, gradient: Value, rho: float, epsilon: float) -> tuple[Value, Value, Value]:
    """The running mean squares of the gradients and of the moves, and the move."""
    squares = average(squares, gradient * gradient, rho)
    move = gradient * ops.sqrt((moves + epsilon) / (squares + epsilon))
    return squares, average(moves, move * move, rho), move
