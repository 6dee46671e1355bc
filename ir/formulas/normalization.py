"""Normalisation layers, and the gradients that training steps need of them."""

from collections.abc import Sequence

from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim
from mindcc.ir.formulas.arithmetic import power
from mindcc.ir.formulas.checks import check_divides, check_least_rank, check_shape
from mindcc.ir.operator import axis_index, axis_indices, replace_at
from mindcc.ir.value import Value


def per_channel(vector: Value, x: Value, axis: int = 1) -> Value:
    """`vector`, with one entry for each channel of `x`, in the type of `x` and ready to broadcast."""
    check_shape(f"A vector along axis {axis} of {x.type}", vector, (x.shape[axis_index(axis, x.rank)],))
    return ops.along(ops.cast(vector, x.dtype), axis, x.rank)


def other_axes(x: Value, axis: int) -> tuple[int, ...]:
    axis = axis_index(axis, x.rank)
    return tuple(other for other in range(x.rank) if other != axis)


def count_along(x: Value, axes: Sequence[int] | None) -> Dim:
    return dims.product(x.shape[axis] for axis in axis_indices(axes, x.rank))


def moments(x: Value, axes: Sequence[int] | None, correction: float = 0) -> tuple[Value, Value]:
    """The mean and the variance over `axes`, which keep length 1. The variance divides by `count - correction`."""
    mean = ops.mean(x, axes, keepdims=True)
    centred = x - mean
    freedom = ops.maximum(ops.scalar(count_along(x, axes), x.dtype) - correction, 0)
    return mean, ops.sum(centred * centred, axes, keepdims=True) / freedom


def affine(x: Value, gamma: Value | None, beta: Value | None) -> Value:
    """`x * gamma + beta`, for those that are given. They may not enlarge `x`."""
    result = x if gamma is None else x * ops.cast(gamma, x.dtype)
    result = result if beta is None else result + ops.cast(beta, x.dtype)
    check_shape("The scaled and shifted input", result, x.shape)
    return result


def channel_affine(x: Value, gamma: Value | None, beta: Value | None, axis: int = 1) -> Value:
    return affine(x, gamma and per_channel(gamma, x, axis), beta and per_channel(beta, x, axis))


def batch_norm(
    x: Value, gamma: Value | None, beta: Value | None, mean: Value, variance: Value, epsilon: float, axis: int = 1
) -> Value:
    """Normalises with the given statistics, as one scale and one shift that fold when the weights are frozen."""
    deviation = ops.sqrt(per_channel(variance, x, axis) + epsilon)
    scale = (1 if gamma is None else per_channel(gamma, x, axis)) / deviation
    shift = (0 if beta is None else per_channel(beta, x, axis)) - per_channel(mean, x, axis) * scale
    return x * scale + shift


def group_norm(x: Value, groups: int, epsilon: float) -> tuple[Value, Value, Value]:
    """`x` standardised within each group of channels, with the means and variances [batch, groups]."""
    check_least_rank("The input of a group norm", x, 2)
    check_divides("The number of groups", groups, x.shape[1])
    grouped = ops.reshape(x, (x.shape[0], groups, dims.product((x.shape[1] // groups, *x.shape[2:]))))
    mean, variance = moments(grouped, (2,))
    result = ops.reshape(ops.standardize(grouped, axes=(2,), epsilon=epsilon), x.shape)
    return result, ops.squeeze(mean, 2), ops.squeeze(variance, 2)


def standardize_gradient(grad: Value, x: Value, axes: Sequence[int], epsilon: float) -> tuple[Value, Value]:
    """The gradient of `ops.standardize` by `x`, and its result."""
    check_shape("The gradient of a norm", grad, x.shape)
    mean, variance = moments(x, axes)
    scale = 1 / ops.sqrt(variance + epsilon)
    unit = (x - mean) * scale
    along_unit = unit * ops.mean(grad * unit, axes, keepdims=True)
    return (grad - ops.mean(grad, axes, keepdims=True) - along_unit) * scale, unit


def local_response_norm(x: Value, before: int, after: int, bias: float, alpha: float, beta: float) -> Value:
    """Divides by `(bias + alpha * s) ** beta`, where `s` sums the squares of the neighbouring channels."""
    check_least_rank("The input of a local response norm", x, 2)
    rows = ops.reshape(x * x, (*x.shape[:2], dims.product(replace_at(x.shape[1:], 0))))
    sums = ops.pool(
        rows, combiner="add", window=(before + after + 1,), strides=(1,), padding=((before, after),), dilations=(1,)
    )
    return x * power(ops.reshape(sums, x.shape) * alpha + bias, ops.scalar(-beta, x.dtype))
