"""Normalisation."""

from typing import Annotated

from mindcc.ir import ops
from mindcc.ir.dims import Shape
from mindcc.ir.errors import ModelError
from mindcc.ir.formulas import normalization
from mindcc.ir.formulas.arithmetic import interpolate
from mindcc.ir.formulas.checks import check_least_rank, check_shape
from mindcc.ir.formulas.normalization import affine, channel_affine, moments, other_axes, per_channel
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Format, Ints, Only, Real, is_channels_last
from mindcc.primitives.data import Storage
from mindcc.primitives.table import overwrite, translates


@translates("BatchNorm")
def batch_norm(
    x: Real,
    gamma: Value,
    beta: Value,
    mean: Storage,
    variance: Storage,
    is_training: bool = False,
    epsilon: float = 1e-5,
    momentum: float = 0.1,
    data_format: Format = "nchw",
) -> tuple[Value, ...]:
    """In training mode it updates `mean` and `variance`."""
    axis = -1 if is_channels_last(data_format) else 1
    if is_training:
        result, *statistics = _train_batch_norm(x, gamma, beta, mean, variance, momentum, epsilon, axis)
    else:
        statistics = [mean.read(), variance.read()]
        result = normalization.batch_norm(x, gamma, beta, mean.read(), variance.read(), epsilon, axis)
    return result, *statistics, *statistics


@translates("BatchNormExt")
def batch_norm_ext(
    x: Real,
    gamma: Value | None = None,
    beta: Value | None = None,
    mean: Storage | None = None,
    variance: Storage | None = None,
    training: bool = False,
    momentum: float = 0.1,
    epsilon: float = 1e-5,
) -> tuple[Value, None, None]:
    """In training mode it updates `mean` and `variance`. Its further results are scratch space, and cannot be used."""
    if training:
        return _train_batch_norm(x, gamma, beta, mean, variance, momentum, epsilon, 1)[0], None, None
    if mean is None or variance is None:
        raise ModelError("BatchNormExt needs its `mean` and `variance` outside training.")
    return normalization.batch_norm(x, gamma, beta, mean.read(), variance.read(), epsilon), None, None


def _train_batch_norm(
    x: Value,
    gamma: Value | None,
    beta: Value | None,
    running_mean: Storage | None,
    running_variance: Storage | None,
    momentum: float,
    epsilon: float,
    axis: int,
) -> tuple[Value, Value, Value]:
    axes = other_axes(x, axis)
    mean, variance = moments(x, axes)
    count = ops.scalar(normalization.count_along(x, axes), x.dtype)
    for running, latest in (running_mean, mean), (running_variance, variance * (count / ops.maximum(count - 1, 1))):
        if running:
            blend = interpolate(per_channel(running.read(), x, axis), latest, ops.scalar(momentum, x.dtype))
            overwrite(running, flatten(blend))
    result = channel_affine(ops.standardize(x, axes=axes, epsilon=epsilon), gamma, beta, axis)
    return result, flatten(mean), flatten(variance)


@translates("LayerNorm")
def layer_norm(
    x: Real, gamma: Value, beta: Value, begin_norm_axis: int = 1, begin_params_axis: int = 1, epsilon: float = 1e-7
) -> tuple[Value, Value, Value]:
    axes = tuple(range(axis_index(begin_norm_axis, x.rank), x.rank))
    check_shape("`gamma` of LayerNorm", gamma, x.shape[axis_index(begin_params_axis, x.rank) :])
    return affine(ops.standardize(x, axes=axes, epsilon=epsilon), gamma, beta), *moments(x, axes)


@translates("LayerNormExt")
def layer_norm_ext(
    x: Real, normalized_shape: Shape, weight: Value | None = None, bias: Value | None = None, eps: float = 1e-5
) -> tuple[Value, Value, Value]:
    axes = _last_axes(x, normalized_shape)
    mean, variance = moments(x, axes)
    return affine(ops.standardize(x, axes=axes, epsilon=eps), weight, bias), mean, 1 / ops.sqrt(variance + eps)


@translates("RmsNorm")
def rms_norm(x: Real, gamma: Value, epsilon: float = 1e-6) -> tuple[Value, Value]:
    scale = 1 / ops.sqrt(ops.mean(x * x, _last_axes(x, gamma.shape), keepdims=True) + epsilon)
    return affine(x * scale, gamma, None), scale


def _last_axes(x: Value, shape: Shape) -> Ints:
    check_least_rank("The input of the norm", x, len(shape))
    first = x.rank - len(shape)
    check_shape("The input of the norm", x, (*x.shape[:first], *shape))
    return tuple(range(first, x.rank))


@translates("GroupNorm")
def group_norm(
    x: Real, num_groups: int, weight: Value | None = None, bias: Value | None = None, eps: float = 1e-5
) -> tuple[Value, Value, Value]:
    result, mean, variance = normalization.group_norm(x, num_groups, eps)
    return channel_affine(result, weight, bias), mean, 1 / ops.sqrt(variance + eps)


@translates("L2Normalize")
def l2_normalize(x: Real, *, axis: Ints = (0,), epsilon: float = 1e-4) -> Value:
    return x / ops.sqrt(ops.maximum(ops.sum(x * x, axis, keepdims=True), epsilon))


@translates("LRN")
def local_response_norm(
    x: Real,
    *,
    depth_radius: int = 5,
    bias: float = 1.0,
    alpha: float = 1.0,
    beta: float = 0.5,
    norm_region: Annotated[str, Only("ACROSS_CHANNELS")] = "ACROSS_CHANNELS",
) -> Value:
    return normalization.local_response_norm(x, depth_radius, depth_radius, bias, alpha, beta)
