"""Activations. The rarer ones come from their function bodies."""

from collections.abc import Callable
from typing import Literal

from mindcc.frontend.onnx.operators.arguments import Fixed
from mindcc.frontend.onnx.operators.layout import flatten
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas import activations
from mindcc.ir.formulas.arithmetic import clip, uniform_value
from mindcc.ir.formulas.indexing import one_hot
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value


@translates("LeakyRelu", widens=True)
def leaky_relu(x: Value, *, alpha: float = 0.01) -> Value:
    return activations.leaky_relu(x, alpha)


@translates("PRelu")
def parametric_relu(x: Value, slope: Value) -> Value:
    return activations.leaky_relu(x, slope)


@translates("Elu", widens=True)
def elu(x: Value, *, alpha: float = 1) -> Value:
    return activations.elu(x, alpha)


@translates("Celu", widens=True)
def celu(x: Value, *, alpha: float = 1) -> Value:
    return activations.celu(x, alpha)


@translates("Selu", widens=True)
def selu(x: Value, *, alpha: float = 1.6732631921768188, gamma: float = 1.0507010221481323) -> Value:
    return activations.elu(x, alpha) * gamma


@translates("HardSigmoid", widens=True)
def hard_sigmoid(x: Value, *, alpha: float = 0.2, beta: float = 0.5) -> Value:
    return clip(x * alpha + beta, 0, 1)


@translates("HardSwish", widens=True)
def hard_swish(x: Value) -> Value:
    return activations.hard_swish(x)


@translates("Gelu")
def gelu(x: Value, *, approximate: Literal["none", "tanh"] = "none") -> Value:
    return ops.gelu(x, approximate=approximate == "tanh")


@translates("Softmax")
def softmax(x: Value, *, axis: int | None = None, opset: int) -> Value:
    """In float16 each step rounds, as in the standard's formula."""

    def normalised(x: Value, axis: int) -> Value:
        if x.dtype != dtypes.float16:
            return ops.softmax(x, axis=axis)
        weights = ops.exp(x - ops.reduce(x, "maximum", axis))
        return weights / ops.reduce(weights, "add", axis)

    return _along(normalised, x, axis, opset)


@translates("LogSoftmax")
def log_softmax(x: Value, *, axis: int | None = None, opset: int) -> Value:
    return _along(activations.log_probabilities, x, axis, opset)


@translates("Hardmax")
def hardmax(x: Value, *, axis: int | None = None, opset: int) -> Value:
    def first_maximum(x: Value, axis: int) -> Value:
        return ops.cast(one_hot(ops.position_of(x, "maximum", axis), x.shape[axis], axis), x.dtype)

    return _along(first_maximum, x, axis, opset)


def _along(function: Callable[[Value, int], Value], x: Value, axis: int | None, opset: int) -> Value:
    """Before opset 13, the axes from `axis` on count as one."""
    axis = axis_index((-1 if opset >= 13 else 1) if axis is None else axis, x.rank)
    if opset >= 13 or dims.product(x.shape[axis + 1 :]) == 1:
        return function(x, axis)
    return ops.reshape(function(flatten(x, axis=axis), 1), x.shape)


@translates("Dropout")
def dropout(
    x: Value, rate: Fixed | None = None, training_mode: bool = False, *, ratio: float = 0.5, seed: int = 0
) -> tuple[Value, Value]:
    if training_mode and not (rate and uniform_value(rate) == 0):
        raise UnsupportedError("It draws random numbers in training mode. Export the model for inference.")
    return x, ops.broadcast(ops.constant(True), x.shape)
