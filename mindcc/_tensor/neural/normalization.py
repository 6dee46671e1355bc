"""Normalisation. Statistics are float32 even where the input is a half float."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.exchanging import among
from mindcc._tensor.functions.arguments import Size
from mindcc._tensor.neural.typed import exact, real
from mindcc._tensor.operation import as_one_node
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.assumptions import agree
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas import normalization
from mindcc.ir.formulas.arithmetic import is_finite
from mindcc.ir.formulas.checks import check_least_rank
from mindcc.ir.formulas.normalization import affine, channel_affine, count_along
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.formulas.reductions import norm
from mindcc.ir.operator import axis_index, check_dtype
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value
from mindcc.primitives import normalization as primitives


def batch_norm(
    input_x: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalises each channel.

    In training, the running statistics move by the share `momentum` toward those of the batch.
    """
    return running_norm(input_x, running_mean, running_var, weight, bias, training, momentum, eps)


def running_norm(
    x: Tensor,
    mean: Tensor | None,
    variance: Tensor | None,
    gamma: Tensor | None,
    beta: Tensor | None,
    training: bool,
    momentum: float,
    epsilon: float,
    axis: int = 1,
    per_instance: bool = False,
    peers: Sequence[int] = (),
) -> Tensor:
    """Batch or instance normalisation, for channels along `axis`. Several `peers` are ranks that pool their batches."""
    running = [] if mean is None or variance is None else [mean, variance]
    if not (training or running):
        settings.reject("Outside training, a batch norm needs its running mean and variance.")
    if not training:
        uncast = [Tensor._of(statistic._operand()) for statistic in running]  # `to_float` rounds only parameters
        return _by_statistics(x, *uncast, gamma, beta, epsilon, axis)
    if len(peers) > 1:
        centre, spread, unbiased = map(Tensor._of, _pooled_moments(ops.move_axis(ops.widen(x._value), axis, -1), peers))
        result, latest = _by_statistics(x, centre, spread, gamma, beta, epsilon, axis), [centre, unbiased]
    else:
        result, *latest = _by_batch(x, gamma, beta, epsilon, axis, per_instance)
    for statistic, news in zip(running, latest, strict=False):
        statistic._write(_moved(statistic._operand(), news._value, momentum))
    return result


def _pooled_moments(pixels: Value, peers: Sequence[int]) -> tuple[Value, Value, Value]:
    """The mean, the variance and its unbiased form. The ranks' batches may differ in size."""
    axes = range(pixels.rank - 1)
    own = ops.concat(ops.sum(pixels, axes), ops.full((1,), count_along(pixels, tuple(axes)), pixels.dtype), axis=0)
    with among(peers, "batch norm") as group:
        sums = group.all_reduce(own, "add")
        count = stop_gradient(ops.narrow(sums, 0, pixels.shape[-1], 1))
        mean = ops.narrow(sums, 0, 0, pixels.shape[-1]) / count
        squares = group.all_reduce(ops.sum((pixels - mean) * (pixels - mean), axes), "add")
    return mean, squares / count, squares / ops.maximum(count - 1, 1)


@real("BatchNorm")
def _by_statistics(
    x: Value, mean: Value, variance: Value, gamma: Value | None, beta: Value | None, epsilon: float, axis: int
) -> Value:
    _check_channels(x, mean, axis)
    return normalization.batch_norm(x, gamma, beta, mean, variance, epsilon, axis)


@exact("BatchNorm")
def _by_batch(
    x: Value, gamma: Value | None, beta: Value | None, epsilon: float, axis: int, per_instance: bool
) -> tuple[Value, Value, Value]:
    """The result, and each channel's mean and unbiased variance."""
    check_dtype("A batch norm", dtypes.FLOATS, x)
    _check_channels(x, gamma, axis)
    pixels = ops.move_axis(ops.widen(x), axis, -1)
    axes = tuple(range(per_instance, x.rank - 1))
    result = channel_affine(ops.standardize(pixels, axes=axes, epsilon=epsilon), gamma, beta, -1)
    # Spelt as in `standardize`, so that the compiler computes them once.
    mean = ops.mean(pixels, axes, keepdims=True)
    centred = pixels - mean
    variance = ops.mean(centred * centred, axes, keepdims=True)
    count = ops.scalar(count_along(pixels, axes), pixels.dtype)
    statistics = mean, variance * (count / ops.maximum(count - 1, 1))
    mean, variance = (flatten(ops.mean(part, 0) if per_instance else part) for part in statistics)
    return ops.move_axis(ops.cast(result, x.dtype), -1, axis), mean, variance


@as_one_node
def _moved(old: Value, latest: Value, momentum: float) -> Value:
    """A statistic that is not finite would spoil the running one for good, so it is left out."""
    _check_channels(ops.expand_dims(latest, 0), old, 1)
    latest, wide = stop_gradient(latest), ops.cast(old, latest.dtype)
    moved = ops.cast(wide * (1 - momentum) + latest * momentum, old.dtype)
    return ops.where(is_finite(moved), moved, old)


@real("LayerNorm")
def layer_norm(
    input: Value, normalized_shape: Size, weight: Value | None = None, bias: Value | None = None, eps: float = 1e-5
) -> Value:
    """Brings the last axes, of `normalized_shape`, to mean 0 and variance 1; then scales and shifts."""
    return affine(ops.standardize(input, axes=_last_axes(input, normalized_shape), epsilon=eps), weight, bias)


@real("LayerNorm")
def layer_norm_from(x: Value, gamma: Value, beta: Value, norm_axis: int, params_axis: int, epsilon: float) -> Value:
    """Normalises over the axes from `norm_axis` on. `gamma` and `beta` span those from `params_axis` on."""
    norm_axis, params_axis = axis_index(norm_axis, x.rank), axis_index(params_axis, x.rank)
    if not agree(x.shape[params_axis:], gamma.shape):
        hint = " For several axes, set begin_norm_axis and begin_params_axis." if gamma.rank > 1 else ""
        found = list(x.shape[params_axis:])
        raise ShapeError(f"LayerNorm expects its input to end in {list(gamma.shape)} but got {found}.{hint}")
    return layer_norm(x, x.shape[norm_axis:], gamma, beta, epsilon)


@real()
def moments_from(x: Value, axis: int) -> tuple[Value, Value]:
    return normalization.moments(x, range(axis_index(axis, x.rank), x.rank))


@real("GroupNorm")
def group_norm(
    input: Value, num_groups: int, weight: Value | None = None, bias: Value | None = None, eps: float = 1e-5
) -> Value:
    """Brings each sample's groups of channels to mean 0 and variance 1; then scales and shifts each channel."""
    _check_channels(input, weight, 1)
    return channel_affine(normalization.group_norm(input, num_groups, eps)[0], weight, bias)


@exact()
def rms_norm(x: Value, gamma: Value, epsilon: float = 1e-6) -> tuple[Value, Value]:
    """Divides the last axes by their root mean square, and scales them.

    It also gives one over that root.
    """
    _last_axes(x, gamma.shape)
    result, scale = primitives.rms_norm(ops.widen(x), gamma, epsilon)
    return ops.cast(result, x.dtype), scale


@real()
def lrn(
    x: Value,
    depth_radius: int = 5,
    bias: float = 1.0,
    alpha: float = 1.0,
    beta: float = 0.5,
    norm_region: str = "ACROSS_CHANNELS",
) -> Value:
    """Divides by `(bias + alpha * s) ** beta`, where `s` sums the squares of the channels within `depth_radius`."""
    settings.only("norm_region", norm_region, "ACROSS_CHANNELS")
    radius = settings.whole("depth_radius", depth_radius, 0)
    return normalization.local_response_norm(x, radius, radius, bias, alpha, beta)


@real("Norm")
def normalize(input: Value, p: float = 2.0, dim: int = 1, eps: float = 1e-12) -> Value:
    """Divides the vectors along `dim` by their `p`-norms, which count as at least `eps`."""
    return input / ops.maximum(norm(input, p, dim, keepdims=True), eps)


@real()
def clip_by_norm(x: Value, limit: Value | float, axes: Any) -> Value:
    """Scales `x` down where its Euclidean norm over `axes` exceeds `limit`."""
    squares = ops.sum(x * x, axes, keepdims=True)
    length = ops.where(ops.equal(squares, 0), 0, ops.sqrt(ops.where(ops.equal(squares, 0), 1, squares)))
    return x * limit / ops.maximum(length, limit)


def _last_axes(x: Value, shape: Any) -> tuple[int, ...]:
    sizes = tuple(shape) if isinstance(shape, Sequence) else (shape,)
    if not sizes or not agree(x.shape[-len(sizes) :], sizes):
        raise ShapeError(f"The norm expects its input to end in {list(sizes)} but got {list(x.shape)}.")
    return tuple(range(x.rank - len(sizes), x.rank))


def _check_channels(x: Value, vector: Value | None, axis: int) -> None:
    check_least_rank("The input of the norm", x, 2)
    if vector is not None and not agree(vector.size, x.shape[axis]):
        raise ShapeError(f"The norm expects {vector.size} channels but got {x.shape[axis]}.")
