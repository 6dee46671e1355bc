"""Pooling."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np

from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Shape
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas import pooling
from mindcc.ir.formulas.checks import check_length, check_rank
from mindcc.ir.formulas.windows import Window
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Format, Ints, Numbered, Only, Real, is_channels_last
from mindcc.primitives.geometry import PadMode, from_format, symmetric_window, to_format, window_by_mode
from mindcc.primitives.table import translates


@translates("MaxPool")
def max_pool(
    x: Value, kernel_size: Ints, strides: Ints, pad_mode: PadMode = "valid", data_format: Format = "nchw"
) -> Value:
    x = from_format(x, data_format)
    return to_format(pooling.pool(x, "maximum", _window(x, kernel_size, strides, pad_mode, data_format)), data_format)


@translates("AvgPool")
def average_pool(
    x: Real, kernel_size: Ints, strides: Ints, pad_mode: PadMode = "valid", data_format: Format = "nchw"
) -> Value:
    x = from_format(x, data_format)
    return to_format(pooling.average_pool(x, _window(x, kernel_size, strides, pad_mode, data_format)), data_format)


@translates("MaxPoolGrad")
def max_pool_gradient(
    x: Real,
    out: Value,
    grad: Real,
    kernel_size: Ints,
    strides: Ints,
    pad_mode: PadMode = "valid",
    data_format: Format = "nchw",
) -> Value:
    x, grad = from_format(x, data_format), from_format(grad, data_format)
    window = _window(x, kernel_size, strides, pad_mode, data_format)
    return to_format(pooling.max_pool_gradient(grad, x, window), data_format)


@translates("AvgPoolGrad")
def average_pool_gradient(
    x: Real,
    out: Value,
    grad: Real,
    kernel_size: Ints,
    strides: Ints,
    pad_mode: PadMode = "valid",
    data_format: Format = "nchw",
) -> Value:
    x, grad = from_format(x, data_format), from_format(grad, data_format)
    window = _window(x, kernel_size, strides, pad_mode, data_format)
    return to_format(pooling.average_pool_gradient(grad, x, window), data_format)


def _window(x: Value, sizes: Ints, strides: Ints, pad_mode: PadMode, data_format: Format) -> Window:
    check_rank("The input of a 2-D pool", x, 4)
    if is_channels_last(data_format):
        sizes, strides = ((s[0], s[3], *s[1:3]) if len(s) == 4 else s for s in (sizes, strides))
    return window_by_mode(x.shape[2:], sizes, strides, (1,), pad_mode, (0,))


@translates("MaxPool3D")
def max_pool3d(
    x: Value,
    *,
    kernel_size: Ints,
    strides: Ints,
    pad_mode: PadMode = "valid",
    pad_list: Ints = (0,),
    ceil_mode: bool | None = None,
    data_format: Annotated[Format, Only("ncdhw")] = "ncdhw",
) -> Value:
    check_rank("The input of MaxPool3D", x, 5)
    window = window_by_mode(x.shape[2:], kernel_size, strides, (1,), pad_mode, pad_list)
    return pooling.pool(x, "maximum", _rounded(window, x, bool(ceil_mode) and pad_mode != "same"))


@translates("AvgPool3D")
def average_pool3d(
    x: Real,
    *,
    kernel_size: Ints,
    strides: Ints,
    pad_mode: PadMode = "valid",
    pad_list: Ints = (0,),
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int = 0,
    data_format: Annotated[Format, Only("ncdhw")] = "ncdhw",
) -> Value:
    check_rank("The input of AvgPool3D", x, 5)
    window = window_by_mode(x.shape[2:], kernel_size, strides, (1,), pad_mode, pad_list)
    return _average(x, window, ceil_mode and pad_mode != "same", count_include_pad, divisor_override)


def _padded_average_pool(op_type: str, rank: int) -> Callable[..., Value]:
    @translates(op_type)
    def entry(
        x: Real,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = (0,),
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Value:
        check_rank(f"The input of {op_type}", x, rank + 1, rank + 2)
        window = symmetric_window(kernel_size, stride, padding, (1,), rank)
        result = _average(ops.with_rank(x, rank + 2), window, ceil_mode, count_include_pad, divisor_override)
        return ops.reshape(result, result.shape[-x.rank :])

    return entry


avg_pool1d = _padded_average_pool("AvgPool1D", 1)
avg_pool2d = _padded_average_pool("AvgPool2D", 2)
avg_pool3dext = _padded_average_pool("AvgPool3DExt", 3)


def _average(x: Value, window: Window, ceil_mode: bool, count_include_pad: bool, divisor: int | None) -> Value:
    rounded = _rounded(window, x, ceil_mode)
    if divisor:
        return pooling.pool(x, "add", rounded) * (1 / divisor)
    return pooling.average_pool(x, rounded, window.padding if count_include_pad else None)


def _rounded(window: Window, x: Value, ceil_mode: bool) -> Window:
    return window.rounded_up(window.image_of(x)) if ceil_mode else window


@translates("MaxPoolWithIndices")
def max_pool_with_indices(
    x: Value,
    kernel_size: Ints,
    strides: Ints | None = None,
    pads: Ints = (0,),
    dilation: Ints = (1,),
    ceil_mode: bool = False,
    argmax_type: DType = dtypes.int64,
) -> tuple[Value, Value]:
    window = _rounded(symmetric_window(kernel_size, strides, pads, dilation, 2), x, ceil_mode)
    maxima, indices = pooling.max_pool_with_indices(x, window)
    return maxima, ops.cast(indices, argmax_type)


@translates("MaxPoolWithArgmaxV2")
def max_pool_with_argmax(
    x: Value,
    *,
    kernel_size: Ints,
    strides: Ints | None = None,
    pads: Ints = (0,),
    dilation: Ints = (1,),
    ceil_mode: bool = False,
    argmax_type: Annotated[Literal["int32", "int64"], Numbered((3, 4))] = "int64",
) -> tuple[Value, Value]:
    return max_pool_with_indices(x, kernel_size, strides, pads, dilation, ceil_mode, np.dtype(argmax_type))


@translates("MaxPoolWithMask")
def max_pool_with_mask(
    x: Value,
    kernel_size: Ints,
    strides: Ints | None = None,
    pads: Ints = (0,),
    dilation: Ints = (1,),
    ceil_mode: bool = False,
    argmax_type: DType = dtypes.int64,
) -> tuple[Value, None]:
    """The mask is scratch space, and cannot be used."""
    window = _rounded(symmetric_window(kernel_size, strides, pads, dilation, 2), x, ceil_mode)
    return pooling.pool(x, "maximum", window), None


@translates("MaxPool3DWithArgmax")
def max_pool3d_with_indices(
    x: Value,
    *,
    ksize: Ints,
    strides: Ints,
    pads: Ints = (0,),
    dilation: Ints = (1,),
    ceil_mode: bool = False,
    argmax_type: DType = dtypes.int64,
    data_format: Annotated[Format, Only("ncdhw")] = "ncdhw",
) -> tuple[Value, Value]:
    window = _rounded(symmetric_window(ksize, strides, pads, dilation, 3), x, ceil_mode)
    maxima, indices = pooling.max_pool_with_indices(x, window)
    return maxima, ops.cast(indices, argmax_type)


def _adaptive_average_pool(rank: int, *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Real, output_size: Shape) -> Value:
        """A size of -1 keeps its axis as it is."""
        return pooling.adaptive_average_pool(x, _adaptive_image(x, output_size, rank))

    return entry


def _adaptive_max_pool(rank: int, *op_types: str) -> Callable[..., tuple[Value, Value]]:
    @translates(*op_types)
    def entry(x: Value, output_size: Shape) -> tuple[Value, Value]:
        """A size of -1 keeps its axis as it is."""
        return pooling.adaptive_max_pool(x, _adaptive_image(x, output_size, rank))

    return entry


adaptive_avg_pool1d = _adaptive_average_pool(1, "AdaptiveAvgPool1D")
adaptive_avg_pool2d = _adaptive_average_pool(2, "AdaptiveAvgPool2D", "AdaptiveAvgPool2DExt")
adaptive_avg_pool3d = _adaptive_average_pool(3, "AdaptiveAvgPool3D", "AdaptiveAvgPool3DExt")
adaptive_max_pool1d = _adaptive_max_pool(1, "AdaptiveMaxPool1D")
adaptive_max_pool2d = _adaptive_max_pool(2, "AdaptiveMaxPool2D")
adaptive_max_pool3d = _adaptive_max_pool(3, "AdaptiveMaxPool3D")


def _adaptive_image(x: Value, sizes: Shape, rank: int) -> Shape:
    check_rank("The input of the adaptive pool", x, rank + 1, rank + 2)
    check_length("`output_size`", sizes, 1, rank)
    sizes *= rank // len(sizes)
    return tuple(old if new == -1 else new for old, new in zip(x.shape[-rank:], sizes, strict=True))
