"""The functions whose arguments differ from those in `mindcc.ops`."""

from typing import Any

from mindcc._absent import refuse_absent
from mindcc._tensor import settings
from mindcc._tensor.neural import (
    activations,
    adaptive_avg_pool1d,
    adaptive_avg_pool2d,
    adaptive_avg_pool3d,
    adaptive_max_pool1d,
    adaptive_max_pool2d,
    conv_transpose2d,
    cosine_embedding_loss,
    cross_entropy,
    dropping,
    embedding,
    fold,
    gelu,
    grid_sample,
    group_norm,
    hardshrink,
    hardsigmoid,
    hardswish,
    images,
    layer_norm,
    logsigmoid,
    losses,
    max_unpool2d,
    mish,
    normalization,
    pixel_shuffle,
    pooling,
    prelu,
    relu,
    resizing,
    selu,
    sigmoid,
    soft_margin_loss,
    softplus,
    softshrink,
    unfold,
)
from mindcc._tensor.neural import linear as products
from mindcc._tensor.neural.activations import tanh
from mindcc._tensor.neural.attention import scaled_dot_product_attention
from mindcc._tensor.neural.convolution import CONVOLUTION, window_sizes
from mindcc._tensor.neural.geometry import Geometry
from mindcc._tensor.neural.normalization import normalize
from mindcc._tensor.neural.typed import exact, stored
from mindcc._tensor.operation import Operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import ops
from mindcc.ir.formulas.normalization import channel_affine
from mindcc.ir.value import Value

__all__ = [
    "adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d", "adaptive_max_pool1d", "adaptive_max_pool2d",
    "avg_pool1d", "avg_pool2d", "avg_pool3d", "batch_norm", "binary_cross_entropy", "binary_cross_entropy_with_logits",
    "conv1d", "conv2d", "conv3d", "conv_transpose2d", "cosine_embedding_loss", "cross_entropy", "dropout", "dropout2d",
    "elu", "embedding", "flatten", "fold", "gelu", "glu", "grid_sample", "group_norm", "hardshrink", "hardsigmoid",
    "hardswish", "hardtanh", "interpolate", "kl_div", "l1_loss", "layer_norm", "leaky_relu", "linear", "log_softmax",
    "logsigmoid", "max_pool2d", "max_unpool2d", "mish", "mse_loss", "nll_loss", "normalize", "one_hot", "pad",
    "pixel_shuffle", "prelu", "relu", "relu6", "scaled_dot_product_attention", "selu", "sigmoid", "silu",
    "smooth_l1_loss", "soft_margin_loss", "softmax", "softplus", "softshrink", "tanh", "threshold", "unfold",
    "upsample",
]  # fmt: skip
refuse_absent(__name__)


def relu6(input: Tensor, inplace: bool = False) -> Any:
    return stored(activations.relu6(input), input, inplace)


def silu(input: Tensor, inplace: bool = False) -> Any:
    return stored(activations.silu(input), input, inplace)


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Any:
    return stored(activations.elu(input, alpha), input, inplace)


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Any:
    return stored(activations.hardtanh(input, min_val, max_val), input, inplace)


def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Any:
    return stored(activations.threshold(input, threshold, value), input, inplace)


def leaky_relu(input: Tensor, negative_slope: float = 0.01) -> Any:
    return activations.leaky_relu(input, negative_slope)


def glu(input: Tensor, dim: int = -1) -> Any:
    return activations.glu(input, dim)


def softmax(input: Tensor, dim: int | None = None, dtype: Any = None) -> Any:
    return activations.softmax(input, -1 if dim is None else dim, dtype=dtype)


def log_softmax(input: Tensor, dim: int | None = None, *, dtype: Any = None) -> Any:
    """Without `dim`, the axis is 0 for ranks 0, 1 and 3, and otherwise 1."""
    axis = int(input.ndim not in (0, 1, 3)) if dim is None else dim
    return activations.log_softmax(input if dtype is None else Tensor(input, dtype), axis)


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Any:
    return stored(dropping.dropout(input, p, training), input, inplace)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Any:
    return stored(dropping.dropout2d(input, p, training), input, inplace)


def one_hot(tensor: Tensor, num_classes: int = -1) -> Any:
    """Without `num_classes`, the greatest index decides, which compiled code cannot know."""
    if num_classes == -1:
        num_classes = int(tensor._array("one_hot without `num_classes`").max()) + 1
    return products.one_hot(tensor, num_classes)


def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Any:
    return images.flatten(input, start_dim, end_dim)


def pad(input: Tensor, pad: Any, mode: str = "constant", value: float | None = None) -> Any:
    return images.pad(input, pad, mode, value)


def geometry_of(rank: int, kernel_size: Any, stride: Any, padding: Any, dilation: Any) -> Geometry:
    """`padding` is widths, or the name of a mode."""
    if not isinstance(padding, str):
        return Geometry.of(rank, kernel_size, stride, "pad", padding, dilation)
    return Geometry.of(rank, kernel_size, stride, settings.choice("padding", padding, ("same", "valid")), 0, dilation)


def _convolution(rank: int) -> Operation:
    def conv(
        input: Value,
        weight: Value,
        bias: Value | None = None,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
    ) -> Value:
        geometry = geometry_of(rank, window_sizes(weight, rank), stride, padding, dilation)
        is_single = input.rank == rank + 1
        batch = ops.expand_dims(input, 0) if is_single else input
        result = channel_affine(CONVOLUTION[rank](batch, weight, geometry, groups), None, bias)
        return ops.squeeze(result, 0) if is_single else result

    conv.__name__ = f"conv{rank}d"
    return exact(f"Conv{max(rank, 2)}DExt")(conv)


def _average_pool(rank: int) -> Operation:
    def avg_pool(
        input: Tensor,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Any:
        geometry = Geometry.of(rank, kernel_size, stride, "pad", padding, 1, ceil_mode)
        return pooling.avg_pool(input, geometry, count_include_pad, divisor_override)

    return avg_pool


conv1d, conv2d, conv3d = map(_convolution, (1, 2, 3))
avg_pool1d, avg_pool2d, avg_pool3d = map(_average_pool, (1, 2, 3))
linear = products.dense
interpolate = upsample = resizing.mint_interpolate


def max_pool2d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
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
) -> Any:
    return normalization.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)


@exact("MSELossExt")
def mse_loss(input: Value, target: Value, reduction: str = "mean") -> Any:
    return losses.mse_loss(input, target, reduction)


@exact("L1LossExt")
def l1_loss(input: Value, target: Value, reduction: str = "mean") -> Any:
    return losses.l1_loss(input, target, reduction)


def smooth_l1_loss(input: Tensor, target: Tensor, reduction: str = "mean", beta: float = 1.0) -> Any:
    return losses.smooth_l1_loss(input, target, beta, reduction)


def binary_cross_entropy(input: Tensor, target: Tensor, weight: Tensor | None = None, reduction: str = "mean") -> Any:
    return losses.binary_cross_entropy(input, target, weight, reduction)


def binary_cross_entropy_with_logits(
    input: Tensor, target: Tensor, weight: Tensor | None = None, reduction: str = "mean", pos_weight: Any = None
) -> Any:
    return losses.binary_cross_entropy_with_logits(input, target, weight, pos_weight, reduction)


def nll_loss(
    input: Tensor, target: Tensor, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean"
) -> Any:
    return losses.nll_loss(input, target, weight, ignore_index, reduction)


def kl_div(input: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Any:
    return losses.kl_div(input, target, reduction, log_target=log_target)
