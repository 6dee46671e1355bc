"""Activations."""

from collections.abc import Callable
from typing import Literal

from mindcc.ir import ops
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas import activations
from mindcc.ir.formulas.arithmetic import clip, scaled
from mindcc.ir.formulas.checks import check_divides, check_length
from mindcc.ir.formulas.normalization import per_channel
from mindcc.ir.formulas.rearranging import length_of, split
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Common, Ints, Real
from mindcc.primitives.table import translates


def _activation(function: Callable[[Value], Value], *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Real) -> Value:
        return function(x)

    return entry


sigmoid = _activation(ops.sigmoid, "Sigmoid", "InplaceSigmoid")
tanh = _activation(ops.tanh, "Tanh", "InplaceTanh")
silu = _activation(ops.silu, "SiLU", "InplaceSiLU")
plain_softplus = _activation(ops.softplus, "Softplus")
tanh_gelu = _activation(lambda x: ops.gelu(x, approximate=True), "GeLU", "Gelu")
fast_gelu = _activation(lambda x: x * ops.sigmoid(x * 1.702), "FastGeLU", "FastGelu")
hard_sigmoid = _activation(activations.hard_sigmoid, "HSigmoid")
hard_swish = _activation(activations.hard_swish, "HSwish")
mish = _activation(activations.mish, "Mish", "MishExt")
selu = _activation(activations.selu, "SeLU", "SeLUExt")
softsign = _activation(activations.softsign, "Softsign")


@translates("ReLU", "ReLUV3", "InplaceReLU")
def relu(x: Value) -> Value:
    return ops.relu(x)


@translates("ReLU6")
def relu6(x: Value) -> Value:
    return activations.relu6(x)


@translates("Hardtanh", "InplaceHardtanh")
def hardtanh(x: Value, min_val: float = -1, max_val: float = 1) -> Value:
    return clip(x, min_val, max_val)


@translates("Threshold", "InplaceThreshold")
def thresholded(x: Common, threshold: Common, value: Common) -> Value:
    return ops.where(x <= threshold, value, x)


@translates("LeakyReLUExt")
def leaky_relu(x: Real, negative_slope: float = 0.01) -> Value:
    return activations.leaky_relu(x, negative_slope)


@translates("PReLU")
def prelu(x: Real, weight: Real) -> Value:
    return activations.leaky_relu(x, ops.reshape(weight, ()) if weight.size == 1 else per_channel(weight, x))


@translates("Elu", "EluExt", "InplaceElu")
def elu(x: Real, alpha: float = 1.0) -> Value:
    return activations.elu(x, alpha)


@translates("CeLU")
def celu(x: Real, alpha: float = 1.0) -> Value:
    return activations.celu(x, alpha)


@translates("GeluExt")
def gelu(x: Real, approximate: Literal["none", "tanh"] = "none") -> Value:
    return ops.gelu(x, approximate=approximate == "tanh")


@translates("SoftplusExt")
def softplus(x: Real, beta: float = 1, threshold: float = 20) -> Value:
    steep = scaled(x, beta)
    return ops.where(steep > threshold, x, ops.softplus(steep) / beta)


@translates("LogSigmoid")
def log_sigmoid(x: Real) -> tuple[Value, None]:
    """Its second result is scratch space, and cannot be used."""
    return activations.log_sigmoid(x), None


@translates("SoftShrink")
def soft_shrink(x: Real, lambd: float = 0.5) -> Value:
    return activations.soft_shrink(x, lambd)


@translates("HShrink")
def hard_shrink(x: Real, lambd: float = 0.5) -> Value:
    return activations.hard_shrink(x, lambd)


@translates("GLU")
def glu(x: Real, axis: int = -1) -> Value:
    signal, gate = _halves(x, axis)
    return signal * ops.sigmoid(gate)


@translates("Swiglu")
def swiglu(x: Real, dim: int = -1) -> Value:
    gate, signal = _halves(x, dim)
    return ops.silu(gate) * signal


def _halves(x: Value, axis: int) -> tuple[Value, ...]:
    check_divides("The number of halves", 2, length_of(x, axis))
    return split(x, axis, [length_of(x, axis) // 2] * 2)


@translates("Softmax")
def softmax(x: Real, axis: Ints = (-1,)) -> Value:
    check_length("`axis` of Softmax", axis, 1)
    rows = ops.with_rank(x, 1)
    return ops.reshape(ops.softmax(rows, axis=axis_index(axis[0], rows.rank)), x.shape)


@translates("LogSoftmax")
def log_softmax(x: Real, axis: int = -1) -> Value:
    rows = ops.with_rank(x, 1)
    return ops.reshape(ops.log_softmax(rows, axis=axis_index(axis, rows.rank)), x.shape)


@translates("LogSoftmaxExt")
def log_softmax_in(x: Value, dim: int | None = None, dtype: DType | None = None) -> Value:
    """Without `dim`, the axis is 0 for ranks 0, 1 and 3, and otherwise 1."""
    axis = int(x.rank not in (0, 1, 3)) if dim is None else dim
    return log_softmax(x if dtype is None else ops.cast(x, dtype), axis)
