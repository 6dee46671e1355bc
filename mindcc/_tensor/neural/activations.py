"""Activation functions."""

from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.neural.typed import exact, real, stored
from mindcc._tensor.tensor import Tensor
from mindcc.ir import ops
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas import activations
from mindcc.ir.formulas.arithmetic import clip, scaled
from mindcc.ir.formulas.checks import check_divides
from mindcc.ir.formulas.normalization import per_channel
from mindcc.ir.formulas.rearranging import length_of, split
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value


def relu(input: Tensor, inplace: bool = False) -> Any:
    return stored(_relu(input), input, inplace)


@exact("ReLU")
def _relu(input: Value) -> Value:
    return ops.relu(input)


@exact()
def relu6(x: Value) -> Any:
    return activations.relu6(x)


@exact()
def hardtanh(input: Value, min_val: float = -1.0, max_val: float = 1.0) -> Value:
    return clip(input, min_val, settings.number("max_val", max_val, min_val))


@exact()
def threshold(input: Value, thr: float, value: float) -> Value:
    return ops.where(input <= thr, value, input)


@real()
def leaky_relu(input: Value, alpha: float = 0.2) -> Value:
    return activations.leaky_relu(input, alpha)


@real("PReLU")
def prelu(input: Value, weight: Value) -> Value:
    """`weight` holds one slope, or one for each channel along axis 1."""
    return activations.leaky_relu(input, ops.reshape(weight, ()) if weight.size == 1 else per_channel(weight, input))


@real()
def elu(input_x: Value, alpha: float = 1.0) -> Value:
    return activations.elu(input_x, alpha)


@real()
def celu(x: Value, alpha: float = 1.0) -> Value:
    if alpha == 0:
        settings.reject("`alpha` of CELU cannot be 0.")
    return activations.celu(x, alpha)


@real()
def selu(input_x: Value) -> Value:
    return activations.selu(input_x)


@real()
def gelu(input: Value, approximate: str = "none") -> Value:
    return ops.gelu(input, approximate=settings.choice("approximate", approximate, ("none", "tanh")) == "tanh")


@real()
def fast_gelu(x: Value) -> Value:
    return x * ops.sigmoid(x * 1.702)


@real()
def sigmoid(input: Value) -> Value:
    return ops.sigmoid(input)


@real()
def tanh(input: Value) -> Value:
    return ops.tanh(input)


@real()
def tanhshrink(input: Value) -> Value:
    return input - ops.tanh(input)


@real()
def logsigmoid(x: Value) -> Value:
    return activations.log_sigmoid(x)


@real()
def silu(input: Value) -> Value:
    return ops.silu(input)


@real()
def mish(x: Value) -> Value:
    return activations.mish(x)


@real()
def hardsigmoid(input: Value) -> Value:
    return activations.hard_sigmoid(input)


@real()
def hardswish(input: Value) -> Value:
    return activations.hard_swish(input)


@real("Softplus")
def softplus(input: Value, beta: float = 1, threshold: float = 20) -> Value:
    steep = scaled(input, beta)
    return ops.where(steep > threshold, input, ops.softplus(steep) / beta)


@real()
def softsign(x: Value) -> Value:
    return activations.softsign(x)


@real()
def softshrink(input: Value, lambd: float = 0.5) -> Value:
    return activations.soft_shrink(input, settings.number("lambd", lambd, 0))


@real()
def hardshrink(input: Value, lambd: float = 0.5) -> Value:
    return activations.hard_shrink(input, lambd)


@real()
def glu(x: Value, axis: int = -1) -> Value:
    signal, gate = _halves(x, axis)
    return signal * ops.sigmoid(gate)


@real()
def swiglu(input: Value, dim: int = -1) -> Value:
    gate, signal = _halves(input, dim)
    return ops.silu(gate) * signal


@exact("Softmax")
def softmax(input: Value, axis: int = -1, *, dtype: DType | None = None) -> Any:
    return _along(input if dtype is None else ops.cast(input, dtype), axis, logarithm=False)


@exact("Softmax")
def softmin(x: Value, axis: int = -1, *, dtype: DType | None = None) -> Any:
    return softmax(-x, axis, dtype=dtype)


@exact("LogSoftmax")
def log_softmax(logits: Value, axis: int = -1) -> Any:
    return _along(logits, axis, logarithm=True)


@real()
def _along(x: Value, axis: int, logarithm: bool) -> Value:
    rows = ops.with_rank(x, 1)
    axis = axis_index(settings.wholes("axis", axis, 1, least=-float("inf"))[0], rows.rank)
    return ops.reshape((ops.log_softmax if logarithm else ops.softmax)(rows, axis=axis), x.shape)


def _halves(x: Value, axis: int) -> tuple[Value, ...]:
    check_divides("The number of halves", 2, length_of(x, axis))
    return split(x, axis, [length_of(x, axis) // 2] * 2)
