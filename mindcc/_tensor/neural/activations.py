"""Activation functions."""

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions import sigmoid as sigmoid
from mindcc._tensor.functions import tanh as tanh
from mindcc._tensor.functions.arguments import type_or
from mindcc._tensor.neural.typed import exact, real, stored
from mindcc._tensor.tensor import Tensor
from mindcc.ir import ops
from mindcc.ir.formulas import activations
from mindcc.ir.formulas.arithmetic import clip
from mindcc.ir.value import Value
from mindcc.primitives import activations as primitives


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """`max(x, 0)`."""
    return stored(_relu(input), input, inplace)


@exact("ReLU")
def _relu(input: Value) -> Value:
    return ops.relu(input)


@exact()
def relu6(x: Value) -> Value:
    """Holds the elements between 0 and 6."""
    return activations.relu6(x)


@exact()
def hardtanh(input: Value, min_val: float = -1.0, max_val: float = 1.0) -> Value:
    """Holds the elements between `min_val` and `max_val`."""
    return clip(input, min_val, settings.number("max_val", max_val, min_val))


@exact()
def threshold(input: Value, thr: float, value: float) -> Value:
    """`value` in place of each element that is not above the threshold."""
    return ops.where(input <= thr, value, input)


@real()
def leaky_relu(input: Value, alpha: float = 0.2) -> Value:
    """Multiplies what is negative by a slope."""
    return activations.leaky_relu(input, alpha)


@real("PReLU")
def prelu(input: Value, weight: Value) -> Value:
    """Multiplies what is negative by a slope. `weight` holds one slope, or one for each channel along axis 1."""
    return primitives.prelu(input, weight)


@real()
def elu(input_x: Value, alpha: float = 1.0) -> Value:
    """`x` above 0, and else `alpha * (exp(x) - 1)`."""
    return activations.elu(input_x, alpha)


@real()
def celu(x: Value, alpha: float = 1.0) -> Value:
    """`x` above 0, and else `alpha * (exp(x / alpha) - 1)`."""
    if alpha == 0:
        settings.reject("`alpha` of CELU cannot be 0.")
    return activations.celu(x, alpha)


@real()
def selu(input_x: Value) -> Value:
    """The ELU whose constants keep a mean of 0 and a variance of 1."""
    return activations.selu(input_x)


@real()
def gelu(input: Value, approximate: str = "none") -> Value:
    """`x` times the normal distribution function, which "tanh" approximates."""
    return ops.gelu(input, approximate=settings.choice("approximate", approximate, ("none", "tanh")) == "tanh")


@real()
def fast_gelu(x: Value) -> Value:
    """`x * sigmoid(1.702 * x)`."""
    return primitives.fast_gelu(x)


@real()
def tanhshrink(input: Value) -> Value:
    """`x - tanh(x)`."""
    return input - ops.tanh(input)


@real()
def logsigmoid(x: Value) -> Value:
    """The logarithm of `sigmoid`, without overflow."""
    return activations.log_sigmoid(x)


@real()
def silu(input: Value) -> Value:
    """`x * sigmoid(x)`."""
    return ops.silu(input)


@real()
def mish(x: Value) -> Value:
    """`x * tanh(softplus(x))`."""
    return activations.mish(x)


@real()
def hardsigmoid(input: Value) -> Value:
    """`x / 6 + 0.5`, held between 0 and 1."""
    return activations.hard_sigmoid(input)


@real()
def hardswish(input: Value) -> Value:
    """`x * hardsigmoid(x)`."""
    return activations.hard_swish(input)


@real("Softplus")
def softplus(input: Value, beta: float = 1, threshold: float = 20) -> Value:
    """`log(1 + exp(beta * x)) / beta`, or `x` where `beta * x` exceeds `threshold`."""
    return primitives.softplus(input, beta, threshold)


@real()
def softsign(x: Value) -> Value:
    """`x / (1 + abs(x))`."""
    return activations.softsign(x)


@real()
def softshrink(input: Value, lambd: float = 0.5) -> Value:
    """Moves each element by `lambd` toward 0, but not past it."""
    return activations.soft_shrink(input, settings.number("lambd", lambd, 0))


@real()
def hardshrink(input: Value, lambd: float = 0.5) -> Value:
    """Sets to 0 what lies within `lambd` of it."""
    return activations.hard_shrink(input, lambd)


@real()
def glu(x: Value, axis: int = -1) -> Value:
    """The first half of an axis, times the sigmoid of the second."""
    return primitives.glu(x, axis)


@real()
def swiglu(input: Value, dim: int = -1) -> Value:
    """The second half of an axis, times the `silu` of the first."""
    return primitives.swiglu(input, dim)


@exact("Softmax")
def softmax(input: Value, axis: int = -1, *, dtype: DTypeLike | None = None) -> Value:
    """Probabilities along an axis, in proportion to the exponentials. Half floats are summed in float32."""
    return _along(input if dtype is None else ops.cast(input, type_or(dtype)), axis, logarithm=False)


@exact("Softmax")
def softmin(x: Value, axis: int = -1, *, dtype: DTypeLike | None = None) -> Value:
    """The `softmax` of the negated input."""
    return softmax(-x, axis, dtype=dtype)


@exact("LogSoftmax")
def log_softmax(logits: Value, axis: int = -1) -> Value:
    """The logarithms of `softmax`, without overflow."""
    return _along(logits, axis, logarithm=True)


@real()
def _along(x: Value, axis: int, logarithm: bool) -> Value:
    axes = settings.wholes("axis", axis, 1, least=-float("inf"))
    return primitives.log_softmax(x, axes[0]) if logarithm else primitives.softmax(x, axes)
