# Written by tools/api.py. Change the functions or that script, not this file.

import builtins
from collections.abc import Callable, Sequence
from typing import Any, Literal

from mindcc._tensor.complex import ComplexTensor
from mindcc._tensor.dtype import DTypeLike, Type
from mindcc._tensor.random import Generator
from mindcc._tensor.sparse import COOTensor, CSRTensor
from mindcc._tensor.tensor import Tensor
from mindcc.numpy.arguments import TensorData
from mindcc.ops.functional import (
    adaptive_avg_pool1d as adaptive_avg_pool1d, adaptive_avg_pool2d as adaptive_avg_pool2d,
    adaptive_avg_pool3d as adaptive_avg_pool3d, adaptive_max_pool1d as adaptive_max_pool1d,
    adaptive_max_pool2d as adaptive_max_pool2d, conv_transpose2d as conv_transpose2d,
    cosine_embedding_loss as cosine_embedding_loss, cross_entropy as cross_entropy, dense as linear,
    embedding as embedding, fold as fold, gelu as gelu, grid_sample as grid_sample, group_norm as group_norm,
    hardshrink as hardshrink, hardsigmoid as hardsigmoid, hardswish as hardswish, layer_norm as layer_norm,
    logsigmoid as logsigmoid, max_unpool2d as max_unpool2d, mish as mish, pixel_shuffle as pixel_shuffle,
    prelu as prelu, selu as selu, sigmoid as sigmoid, soft_margin_loss as soft_margin_loss, softplus as softplus,
    softshrink as softshrink, tanh as tanh, unfold as unfold
)
from mindcc.mint.nn.functions import (
    batch_norm as batch_norm, binary_cross_entropy as binary_cross_entropy,
    binary_cross_entropy_with_logits as binary_cross_entropy_with_logits, dropout as dropout, dropout2d as dropout2d,
    elu as elu, flatten as flatten, glu as glu, hardtanh as hardtanh, kl_div as kl_div, leaky_relu as leaky_relu,
    log_softmax as log_softmax, max_pool2d as max_pool2d, nll_loss as nll_loss, one_hot as one_hot, pad as pad,
    relu6 as relu6, silu as silu, smooth_l1_loss as smooth_l1_loss, softmax as softmax, threshold as threshold
)
from mindcc._tensor.neural.activations import (
    relu as relu
)

__all__ = [
    "adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d", "adaptive_max_pool1d", "adaptive_max_pool2d",
    "avg_pool1d", "avg_pool2d", "avg_pool3d", "batch_norm", "binary_cross_entropy", "binary_cross_entropy_with_logits",
    "conv1d", "conv2d", "conv3d", "conv_transpose2d", "cosine_embedding_loss", "cross_entropy", "dropout", "dropout2d",
    "elu", "embedding", "flatten", "fold", "gelu", "glu", "grid_sample", "group_norm", "hardshrink", "hardsigmoid",
    "hardswish", "hardtanh", "interpolate", "kl_div", "l1_loss", "layer_norm", "leaky_relu", "linear", "log_softmax",
    "logsigmoid", "max_pool2d", "max_unpool2d", "mish", "mse_loss", "nll_loss", "normalize", "one_hot", "pad",
    "pixel_shuffle", "prelu", "relu", "relu6", "scaled_dot_product_attention", "selu", "sigmoid", "silu",
    "smooth_l1_loss", "soft_margin_loss", "softmax", "softplus", "softshrink", "tanh", "threshold", "unfold", "upsample"
]

def avg_pool1d(input: Tensor, kernel_size: int | Sequence[int], stride: int | Sequence[int] | None = None, padding: int | Sequence[int] = 0, ceil_mode: bool = False, count_include_pad: bool = True, divisor_override: int | None = None) -> Tensor:
    """The mean of each window. By default, windows lie side by side."""
def avg_pool2d(input: Tensor, kernel_size: int | Sequence[int], stride: int | Sequence[int] | None = None, padding: int | Sequence[int] = 0, ceil_mode: bool = False, count_include_pad: bool = True, divisor_override: int | None = None) -> Tensor:
    """The mean of each window. By default, windows lie side by side."""
def avg_pool3d(input: Tensor, kernel_size: int | Sequence[int], stride: int | Sequence[int] | None = None, padding: int | Sequence[int] = 0, ceil_mode: bool = False, count_include_pad: bool = True, divisor_override: int | None = None) -> Tensor:
    """The mean of each window. By default, windows lie side by side."""
def conv1d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int | Sequence[int] = 1, padding: int | Sequence[int] | str = 0, dilation: int | Sequence[int] = 1, groups: int = 1) -> Tensor:
    """Convolves a batch or one sample. `weight` is [filters, channels / groups, *window]."""
def conv2d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int | Sequence[int] = 1, padding: int | Sequence[int] | str = 0, dilation: int | Sequence[int] = 1, groups: int = 1) -> Tensor:
    """Convolves a batch or one sample. `weight` is [filters, channels / groups, *window]."""
def conv3d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int | Sequence[int] = 1, padding: int | Sequence[int] | str = 0, dilation: int | Sequence[int] = 1, groups: int = 1) -> Tensor:
    """Convolves a batch or one sample. `weight` is [filters, channels / groups, *window]."""
def interpolate(input: Tensor, size: int | Sequence[int] | Tensor | None = None, scale_factor: float | Sequence[float] | None = None, mode: str = 'nearest', align_corners: bool | None = None, recompute_scale_factor: bool | None = None) -> Tensor:
    """Resizes the axes after the channels, to `size` or by `scale_factor`."""
def l1_loss(input: Tensor, target: Tensor, reduction: str = 'mean') -> Tensor:
    """The absolute differences, reduced."""
def mse_loss(input: Tensor, target: Tensor, reduction: str = 'mean') -> Tensor:
    """The squared differences, reduced."""
def normalize(input: Tensor, p: float = 2.0, dim: int = 1, eps: float = 1e-12) -> Tensor:
    """Divides the vectors along `dim` by their `p`-norms, which count as at least `eps`."""
def scaled_dot_product_attention(query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor | None = None, dropout_p: float = 0.0, is_causal: bool = False, scale: float | None = None, enable_gqa: bool = False) -> Tensor:
    """Attention. Over [..., heads, length, features]. Unlike in the layers, True in a mask allows attention."""
def upsample(input: Tensor, size: int | Sequence[int] | Tensor | None = None, scale_factor: float | Sequence[float] | None = None, mode: str = 'nearest', align_corners: bool | None = None, recompute_scale_factor: bool | None = None) -> Tensor:
    """Resizes the axes after the channels, to `size` or by `scale_factor`."""
