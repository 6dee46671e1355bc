"""Gradients. They occur in training steps that MindSpore exported."""

import math

from mindcc.ir import ops
from mindcc.ir.dims import Shape
from mindcc.ir.formulas.arithmetic import clip, sign
from mindcc.ir.formulas.checks import check_shape
from mindcc.ir.formulas.indexing import scatter_elements, scatter_slices
from mindcc.ir.formulas.losses import Reduction
from mindcc.ir.formulas.normalization import affine, other_axes, per_channel, standardize_gradient
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Format, Ints, Real, Wide, is_channels_last
from mindcc.primitives.slicing import strided_slice
from mindcc.primitives.table import translates


@translates("ReluGrad")
def _relu(grad: Wide, x: Wide) -> Value:
    return ops.where(x > 0, grad, 0)


@translates("ReLU6Grad")
def _relu6(grad: Real, x: Real) -> Value:
    return ops.where((x > 0) & (x <= 6), grad, 0)


@translates("SigmoidGrad")
def _sigmoid(y: Real, grad: Real) -> Value:
    return grad * y * (1 - y)


@translates("TanhGrad")
def _tanh(y: Real, grad: Real) -> Value:
    return grad * (1 - y * y)


@translates("SqrtGrad")
def _sqrt(y: Real, grad: Real) -> Value:
    return grad * 0.5 / y


@translates("RsqrtGrad")
def _reciprocal_sqrt(y: Real, grad: Real) -> Value:
    return grad * -0.5 * y * y * y


@translates("ReciprocalGrad")
def _reciprocal(y: Real, grad: Real) -> Value:
    return -grad * y * y


@translates("SiLUGrad")
def _silu(grad: Real, x: Real) -> Value:
    gate = ops.sigmoid(x)
    return grad * gate * (1 + x * (1 - gate))


@translates("FastGeLUGrad")
def _fast_gelu(grad: Real, x: Real) -> Value:
    return _silu(grad, x * 1.702)


@translates("EluGrad")
def _elu(grad: Real, y: Real) -> Value:
    return ops.where(y < 0, grad * (y + 1), grad)


@translates("SoftplusGrad")
def _softplus(grad: Real, x: Real) -> Value:
    return grad * ops.sigmoid(x)


@translates("HSigmoidGrad")
def _hard_sigmoid(grad: Real, x: Real) -> Value:
    return ops.where(ops.absolute(x) < 3, grad / 6, 0)


@translates("HSwishGrad")
def _hard_swish(grad: Real, x: Real) -> Value:
    return ops.where(x < -3, 0, ops.where(x > 3, grad, grad * (x / 3 + 0.5)))


@translates("GeLUGrad")
def _gelu(grad: Real, x: Real, y: Value) -> Value:
    scale, cubic = 2 * math.sqrt(2 / math.pi), 0.044715
    gate = ops.sigmoid(x * (x * x * (cubic * scale) + scale))
    return grad * (gate + gate * (1 - gate) * x * (x * x * (3 * cubic * scale) + scale))


@translates("SoftmaxBackward")
def _softmax(grad: Real, y: Real, dim: int = -1) -> Value:
    return y * (grad - ops.sum(grad * y, dim, keepdims=True))


@translates("LogSoftmaxGrad")
def _log_softmax(y: Real, grad: Real, axis: int = -1) -> Value:
    return grad - ops.exp(y) * ops.sum(grad, axis, keepdims=True)


@translates("BiasAddGrad")
def _bias_add(grad: Value, data_format: Format = "nchw") -> Value:
    return ops.sum(grad, other_axes(grad, -1 if is_channels_last(data_format) else 1))


@translates("GatherDGradV2")
def _gather_elements(x: Value, dim: int, index: Value, grad: Wide) -> Value:
    return scatter_elements(ops.full(x.shape, 0, grad.dtype), index, grad, dim, "add")


@translates("StridedSliceGrad")
def _strided_slice(
    grad: Value,
    shape: Shape,
    begin: Shape,
    end: Shape,
    strides: Ints,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Value:
    zeros = ops.full(shape, 0, grad.dtype)
    cells = ops.reshape(ops.iota(length=zeros.size), shape)
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    return ops.reshape(
        scatter_slices(flatten(zeros), strided_slice(cells, begin, end, strides, *masks), grad, 0), shape
    )


@translates("SmoothL1LossGrad")
def _smooth_l1(x: Real, target: Real, grad: Real, beta: float = 1.0, reduction: Reduction = "none") -> Value:
    slope = clip((x - target) / beta, -1, 1) if beta else sign(x - target)
    return slope * (grad / x.size if reduction == "mean" else grad)


@translates("BinaryCrossEntropyGrad")
def _binary_cross_entropy(
    x: Real, target: Real, grad: Real, weight: Value | None = None, reduction: Reduction = "mean"
) -> Value:
    slope = affine((x - target) / ops.maximum(x * (1 - x), 1e-12), weight, None)
    return slope * (grad / x.size if reduction == "mean" else grad)


@translates("BatchNormGrad")
def _batch_norm(
    grad: Real,
    x: Real,
    gamma: Value,
    mean: Value,
    variance: Value,
    reserve: Value,
    is_training: bool = False,
    epsilon: float = 1e-5,
    data_format: Format = "nchw",
) -> tuple[Value, Value, Value]:
    axis = -1 if is_channels_last(data_format) else 1
    axes = other_axes(x, axis)
    check_shape("The gradient of BatchNorm", grad, x.shape)
    if is_training:
        by_input, unit = standardize_gradient(grad, x, axes, epsilon)
    else:
        scale = 1 / ops.sqrt(per_channel(variance, x, axis) + epsilon)
        by_input, unit = grad * scale, (x - per_channel(mean, x, axis)) * scale
    return by_input * per_channel(gamma, x, axis), ops.sum(grad * unit, axes), ops.sum(grad, axes)


@translates("LayerNormGrad")
def _layer_norm(
    x: Real,
    grad: Real,
    variance: Value,
    mean: Value,
    gamma: Value,
    begin_norm_axis: int = 1,
    begin_params_axis: int = 1,
    *,
    epsilon: float = 1e-12,
) -> tuple[Value, Value, Value]:
    axes = range(axis_index(begin_norm_axis, x.rank), x.rank)
    by_input, unit = standardize_gradient(affine(grad, gamma, None), x, axes, epsilon)
    samples = range(axis_index(begin_params_axis, x.rank))
    return by_input, ops.sum(grad * unit, samples), ops.sum(grad, samples)
