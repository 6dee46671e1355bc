"""The functions whose arguments differ from those in `mindcc.ops`."""

from collections.abc import Callable
from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Axes, Size
from mindcc._tensor.neural import (
    activations,
    dropping,
    images,
    losses,
    normalization,
    pooling,
    resizing,
)
from mindcc._tensor.neural import linear as products
from mindcc._tensor.neural.convolution import CONVOLUTION, window_sizes
from mindcc._tensor.neural.geometry import Geometry
from mindcc._tensor.neural.typed import exact, stored
from mindcc._tensor.operation import Lifted, named
from mindcc._tensor.tensor import Tensor
from mindcc.ir import ops
from mindcc.ir.formulas.normalization import channel_affine
from mindcc.ir.value import Value


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """Holds the elements between 0 and 6."""
    return stored(activations.relu6(input), input, inplace)


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """`x * sigmoid(x)`."""
    return stored(activations.silu(input), input, inplace)


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """`x` above 0, and else `alpha * (exp(x) - 1)`."""
    return stored(activations.elu(input, alpha), input, inplace)


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """Holds the elements between `min_val` and `max_val`."""
    return stored(activations.hardtanh(input, min_val, max_val), input, inplace)


def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """`value` in place of each element that is not above the threshold."""
    return stored(activations.threshold(input, threshold, value), input, inplace)


def leaky_relu(input: Tensor, negative_slope: float = 0.01) -> Tensor:
    """Multiplies what is negative by a slope."""
    return activations.leaky_relu(input, negative_slope)


def glu(input: Tensor, dim: int = -1) -> Tensor:
    """The first half of an axis, times the sigmoid of the second."""
    return activations.glu(input, dim)


def softmax(input: Tensor, dim: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Probabilities along an axis, in proportion to the exponentials. Half floats are summed in float32."""
    return activations.softmax(input, -1 if dim is None else dim, dtype=dtype)


def log_softmax(input: Tensor, dim: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    """The logarithms of `softmax`. Without `dim`, the axis is 0 for ranks 0, 1 and 3, and otherwise 1."""
    axis = int(input.ndim not in (0, 1, 3)) if dim is None else dim
    return activations.log_softmax(input if dtype is None else Tensor(input, dtype), axis)


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zeroes each element with probability `p`, and scales the others to keep the mean."""
    return stored(dropping.dropout(input, p, training), input, inplace)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """As `dropout`, for whole channels."""
    return stored(dropping.dropout2d(input, p, training), input, inplace)


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """Marks each index along a new axis.

    Without `num_classes`, the greatest index decides, which compiled code cannot know.
    """
    if num_classes == -1:
        num_classes = int(tensor._array("one_hot without `num_classes`").max()) + 1
    return products.one_hot(tensor, num_classes)


def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Makes one axis of a run of them."""
    return images.flatten(input, start_dim, end_dim)


def pad(input: Tensor, pad: Size, mode: str = "constant", value: float | None = None) -> Tensor:
    """Adds margins. `pad` has two widths for each of the last axes, from the very last on."""
    return images.pad(input, pad, mode, value)


def geometry_of(rank: int, kernel_size: Axes, stride: Axes, padding: Axes | str, dilation: Axes) -> Geometry:
    """`padding` is widths, or the name of a mode."""
    if not isinstance(padding, str):
        return Geometry.of(rank, kernel_size, stride, "pad", padding, dilation)
    return Geometry.of(rank, kernel_size, stride, settings.choice("padding", padding, ("same", "valid")), 0, dilation)


def _convolution(rank: int) -> Lifted[..., Value, Tensor]:
    def conv(
        input: Value,
        weight: Value,
        bias: Value | None = None,
        stride: Axes = 1,
        padding: Axes | str = 0,
        dilation: Axes = 1,
        groups: int = 1,
    ) -> Value:
        geometry = geometry_of(rank, window_sizes(weight, rank), stride, padding, dilation)
        is_single = input.rank == rank + 1
        batch = ops.expand_dims(input, 0) if is_single else input
        result = channel_affine(CONVOLUTION[rank](batch, weight, geometry, groups), None, bias)
        return ops.squeeze(result, 0) if is_single else result

    doc = "Convolves a batch or one sample. `weight` is [filters, channels / groups, *window]."
    return exact(f"Conv{max(rank, 2)}DExt")(named(f"conv{rank}d", conv, doc))


def _average_pool(rank: int) -> Callable[..., Tensor]:
    def avg_pool(
        input: Tensor,
        kernel_size: Axes,
        stride: Axes | None = None,
        padding: Axes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        geometry = Geometry.of(rank, kernel_size, stride, "pad", padding, 1, ceil_mode)
        return pooling.avg_pool(input, geometry, count_include_pad, divisor_override)

    return named(f"avg_pool{rank}d", avg_pool, "The mean of each window. By default, windows lie side by side.")


conv1d, conv2d, conv3d = map(_convolution, (1, 2, 3))
avg_pool1d, avg_pool2d, avg_pool3d = map(_average_pool, (1, 2, 3))
linear = products.dense
interpolate = upsample = resizing.mint_interpolate


def max_pool2d(
    input: Tensor,
    kernel_size: Axes,
    stride: Axes | None = None,
    padding: Axes = 0,
    dilation: Axes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor | Any:
    """The greatest element of each window and, if asked, its index in the flattened image."""
    return pooling.max_pool2d(input, kernel_size, stride, padding, dilation, return_indices, ceil_mode)


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalises each channel by the running statistics or, in training, by the batch's, toward which those move."""
    return normalization.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)


@exact("MSELossExt")
def mse_loss(input: Value, target: Value, reduction: str = "mean") -> Value:
    """The squared differences, reduced."""
    return losses.mse_loss(input, target, reduction)


@exact("L1LossExt")
def l1_loss(input: Value, target: Value, reduction: str = "mean") -> Value:
    """The absolute differences, reduced."""
    return losses.l1_loss(input, target, reduction)


def smooth_l1_loss(input: Tensor, target: Tensor, reduction: str = "mean", beta: float = 1.0) -> Tensor:
    """`d * d / (2 * beta)` for a difference `d` below `beta`, and else `abs(d) - beta / 2`; reduced."""
    return losses.smooth_l1_loss(input, target, beta, reduction)


def binary_cross_entropy(
    input: Tensor, target: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """The cross entropy of probabilities and their targets, reduced."""
    return losses.binary_cross_entropy(input, target, weight, reduction)


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """The binary cross entropy of the sigmoid of `input`. `pos_weight` weighs the positive targets."""
    return losses.binary_cross_entropy_with_logits(input, target, weight, pos_weight, reduction)


def nll_loss(
    input: Tensor, target: Tensor, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean"
) -> Tensor:
    """Minus the log-probabilities of the labels, reduced. The classes lie along axis 1."""
    return losses.nll_loss(input, target, weight, ignore_index, reduction)


def kl_div(input: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    """The Kullback-Leibler divergence. `input` holds log-probabilities."""
    return losses.kl_div(input, target, reduction, log_target=log_target)
