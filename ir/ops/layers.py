"""Composites of neural networks: activations, normalisation and pooling. Half floats are computed in float32."""

import math

from mindcc.ir import dtypes
from mindcc.ir.operator import Composite, check_dtype
from mindcc.ir.ops import reduction
from mindcc.ir.ops.elementwise import absolute, cast, erf, exp, log, log1p, maximum, minimum, sigmoid, sqrt
from mindcc.ir.ops.movement import Padding, pad, windows
from mindcc.ir.ops.reduction import Combiner, identity, mean, reduce
from mindcc.ir.value import Value

GELU_SCALE = 2 * math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715


def widen(x: Value) -> Value:
    """`x` in the type in which its arithmetic is done."""
    return cast(x, dtypes.working(x.dtype))


@Composite
def relu(x: Value) -> Value:
    """Unlike `maximum`, it has slope 0 at 0."""
    return maximum(x, 0)


@Composite
def at_least(x: Value, low: Value) -> Value:
    """Unlike `maximum`, it gives `x` the whole gradient of a tie."""
    return maximum(x, low)


@Composite
def at_most(x: Value, high: Value) -> Value:
    return minimum(x, high)


@Composite
def silu(x: Value) -> Value:
    wide = widen(x)
    return cast(wide * sigmoid(wide), x.dtype)


@Composite
def softplus(x: Value) -> Value:
    """log(1 + exp(x)), in a form that cannot overflow."""
    wide = widen(x)
    return cast(relu(wide) + log1p(exp(-absolute(wide))), x.dtype)


@Composite
def gelu(x: Value, *, approximate: bool) -> Value:
    """x times the normal distribution function. The tanh approximation uses (1 + tanh(u)) / 2 == sigmoid(2u)."""
    wide = widen(x)
    if not approximate:
        return cast(wide * (0.5 * erf(wide * math.sqrt(0.5)) + 0.5), x.dtype)
    return cast(wide * sigmoid(wide * (wide * wide * (GELU_CUBIC * GELU_SCALE) + GELU_SCALE)), x.dtype)


@Composite
def softmax(x: Value, *, axis: int) -> Value:
    wide = widen(x)
    weights = exp(wide - reduce(wide, "maximum", axis))
    return cast(weights / reduce(weights, "add", axis), x.dtype)


@Composite
def log_softmax(x: Value, *, axis: int) -> Value:
    """Log-probabilities along `axis`, shifted so that `exp` cannot overflow."""
    wide = widen(x)
    shifted = wide - reduce(wide, "maximum", axis)
    return cast(shifted - log(reduce(exp(shifted), "add", axis)), x.dtype)


@Composite
def standardize(x: Value, *, axes: tuple[int, ...], epsilon: float) -> Value:
    """Zero mean and unit variance over `axes`: the core of the layer, group and instance norms."""
    check_dtype("standardize", dtypes.FLOATS, x)
    wide = widen(x)
    centred = wide - mean(wide, axes, keepdims=True)
    return cast(centred * (1 / sqrt(mean(centred * centred, axes, keepdims=True) + epsilon)), x.dtype)


@Composite
def pool(
    x: Value,
    *,
    combiner: Combiner,
    window: tuple[int, ...],
    strides: tuple[int, ...],
    padding: Padding,
    dilations: tuple[int, ...],
) -> Value:
    """Combines each window of a channels-last image. Padding never contributes."""
    padded = pad(x, identity(combiner, x.dtype), widths=[(0, 0), *padding, (0, 0)])
    taps = range(x.rank - 1, x.rank - 1 + len(window))
    return reduction.combine(windows(padded, window, strides, dilations), combiner, taps)
