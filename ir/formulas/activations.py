"""Activation functions. Each passes NaN on, and none overflows on the way to a finite result."""

from mindcc.ir import ops
from mindcc.ir.formulas.arithmetic import clamp, clip
from mindcc.ir.value import Operand, Value

_SELU_ALPHA = 1.6732632423543772
_SELU_SCALE = 1.0507009873554805


def leaky_relu(x: Value, slope: Operand) -> Value:
    return ops.where(x > 0, x, x * slope)


def relu6(x: Value) -> Value:
    return clamp(ops.relu(x), None, ops.scalar(6, x.dtype))


def elu(x: Value, alpha: float) -> Value:
    # An overflow on the side that is not chosen would still make the gradient NaN.
    return ops.where(x < 0, ops.expm1(ops.minimum(x, 0)) * alpha, x)


def celu(x: Value, alpha: float) -> Value:
    return ops.where(x < 0, ops.expm1(ops.minimum(x, 0) / alpha) * alpha, x)


def selu(x: Value) -> Value:
    return elu(x, _SELU_ALPHA) * _SELU_SCALE


def hard_sigmoid(x: Value) -> Value:
    return clip(x + 3, 0, 6) * (1 / 6)


def hard_swish(x: Value) -> Value:
    return x * hard_sigmoid(x)


def mish(x: Value) -> Value:
    return x * ops.tanh(ops.softplus(x))


def softsign(x: Value) -> Value:
    return x / (ops.absolute(x) + 1)


def log_sigmoid(x: Value) -> Value:
    return -ops.softplus(-x)


def log_probabilities(x: Value, axis: int) -> Value:
    """`ops.log_softmax`, with all the digits of a result near 0: the greatest term stays out of the sum."""
    wide = ops.widen(x)
    shifted = wide - ops.reduce(wide, "maximum", axis)
    is_peak = ops.equal(shifted, 0)
    others = ops.reduce(ops.where(is_peak, 0, ops.exp(shifted)), "add", axis)
    ties = ops.reduce(ops.cast(is_peak, wide.dtype), "add", axis) - 1
    return ops.cast(shifted - ops.log1p(others + ties), x.dtype)


def soft_shrink(x: Value, width: float) -> Value:
    return x - clip(x, -width, width)


def hard_shrink(x: Value, width: float) -> Value:
    return ops.where(ops.absolute(x) <= width, 0, x)
