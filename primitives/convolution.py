"""Convolutions."""

from typing import Annotated, Literal, TypeAlias

from mindcc.ir import dims, ops
from mindcc.ir.dims import Shape
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.checks import check_length, check_rank, check_shape
from mindcc.ir.formulas.convolution import convolve, convolve_transposed, transposed_image, weight_gradient
from mindcc.ir.formulas.normalization import channel_affine
from mindcc.ir.formulas.windows import Window
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Common, Format, Ints, Numbered, Only, Wide, is_channels_last
from mindcc.primitives.geometry import PadMode, from_format, per_axis, symmetric_window, to_format, window_by_mode
from mindcc.primitives.table import translates

_Correlation: TypeAlias = Annotated[int, Only(1)]


@translates("Conv2D", "Conv3D")
def conv(
    x: Common,
    weight: Common,
    *,
    stride: Ints = (1,),
    dilation: Ints = (1,),
    pad_mode: PadMode = "valid",
    pad: Ints = (0,),
    group: int = 1,
    data_format: Format = "nchw",
    mode: _Correlation = 1,
    offset_x: Annotated[int, Only(0)] = 0,
) -> Value:
    x, weight = from_format(x, data_format), from_format(weight, data_format)
    window = window_by_mode(_image(x), _kernel(weight), stride, dilation, pad_mode, pad)
    return to_format(convolve(x, weight, window, group), data_format)


@translates("Conv2DTranspose", "Conv2DBackpropInput")
def conv_input_gradient(
    x: Common,
    weight: Common,
    input_sizes: Shape,
    *,
    stride: Ints = (1,),
    dilation: Ints = (1,),
    pad_mode: PadMode = "valid",
    pad: Ints = (0,),
    pad_list: Ints | None = None,
    group: int = 1,
    data_format: Format = "nchw",
    mode: _Correlation = 1,
) -> Value:
    x, weight = from_format(x, data_format), from_format(weight, data_format)
    check_length("`input_sizes`", input_sizes, 4)
    image = input_sizes[1:3] if is_channels_last(data_format) else input_sizes[2:]
    widths = pad_list if pad_list and min(pad_list) >= 0 else pad
    window = window_by_mode(image, _kernel(weight), stride, dilation, pad_mode, widths)
    result = to_format(convolve_transposed(x, weight, window, group, image), data_format)
    check_shape("The result of the transposed convolution", result, input_sizes)
    return result


@translates("Conv3DTranspose")
def conv3d_transposed(
    x: Common,
    weight: Common,
    *,
    stride: Ints = (1,),
    dilation: Ints = (1,),
    pad_mode: PadMode = "valid",
    pad: Ints = (0,),
    output_padding: Ints = (0,),
    group: int = 1,
    data_format: Annotated[Format, Only("ncdhw")] = "ncdhw",
    mode: _Correlation = 1,
) -> Value:
    check_rank("The input of Conv3DTranspose", x, 5)
    grown = tuple(size * step for size, step in zip(x.shape[2:], per_axis("stride", stride, 3), strict=True))
    window = window_by_mode(grown, _kernel(weight), stride, dilation, pad_mode, pad)
    image = grown if pad_mode == "same" else _transposed_image(x, window, output_padding[-3:])
    if pad_mode == "valid":  # a window shorter than its stride leaves zeros behind it, even the last
        image = tuple(map(dims.maximum, image, grown))
    return convolve_transposed(x, weight, window, group, image)


@translates("Conv2DBackpropFilter")
def conv_weight_gradient(
    grad: Common,
    x: Common,
    filter_sizes: Ints,
    *,
    stride: Ints = (1,),
    dilation: Ints = (1,),
    pad_mode: PadMode = "valid",
    pad: Ints = (0,),
    group: int = 1,
    data_format: Format = "nchw",
    mode: _Correlation = 1,
) -> Value:
    x, grad = from_format(x, data_format), from_format(grad, data_format)
    sizes = filter_sizes[1:-1] if is_channels_last(data_format) else filter_sizes[2:]
    window = window_by_mode(_image(x), sizes, stride, dilation, pad_mode, pad)
    result = to_format(weight_gradient(x, grad, window, group), data_format)
    check_shape("The gradient of the weights", result, filter_sizes)
    return result


@translates("Convolution")
def convolution(
    x: Wide,
    weight: Wide,
    bias: Wide | None = None,
    stride: Ints = (1,),
    padding: Ints = (0,),
    dilation: Ints = (1,),
    transposed: bool = False,
    output_padding: Ints = (0,),
    groups: int = 1,
) -> Value:
    window = symmetric_window(_kernel(weight), stride, padding, dilation, weight.rank - 2)
    batch = ops.with_rank(x, weight.rank)
    if transposed:
        result = convolve_transposed(batch, weight, window, groups, _transposed_image(batch, window, output_padding))
    else:
        result = convolve(batch, weight, window, groups)
    return _finish(result, bias, x)


@translates("Conv1DExt", "Conv2DExt", "Conv3DExt")
def conv_with_bias(
    x: Wide,
    weight: Wide,
    bias: Wide | None = None,
    stride: Ints = (1,),
    padding: Ints = (0,),
    dilation: Ints = (1,),
    groups: int = 1,
) -> Value:
    return convolution(x, weight, bias, stride, padding, dilation, groups=groups)


@translates("Conv1DPadding", "Conv2DPadding", "Conv3DPadding")
def conv_by_mode(
    x: Wide,
    weight: Wide,
    bias: Wide | None = None,
    stride: Ints = (1,),
    padding: Annotated[Literal["same", "valid"], Numbered((1, 2))] = "valid",
    dilation: Ints = (1,),
    groups: int = 1,
) -> Value:
    batch = ops.with_rank(x, weight.rank)
    window = window_by_mode(_image(batch), _kernel(weight), stride, dilation, padding, (0,))
    return _finish(convolve(batch, weight, window, groups), bias, x)


@translates("ConvTranspose2D")
def conv_transposed_with_bias(
    x: Wide,
    weight: Wide,
    bias: Wide | None = None,
    stride: Ints = (1,),
    padding: Ints = (0,),
    output_padding: Ints = (0,),
    groups: int = 1,
    dilation: Ints = (1,),
) -> Value:
    return convolution(x, weight, bias, stride, padding, dilation, True, output_padding, groups)


def _image(x: Value) -> Shape:
    check_rank("The input of a convolution", x, 3, 4, 5)
    return x.shape[2:]


def _kernel(weight: Value) -> Ints:
    check_rank("The weight of a convolution", weight, 3, 4, 5)
    return tuple(map(int, weight.shape[2:]))


def _transposed_image(x: Value, window: Window, output_padding: Ints) -> Shape:
    extras = per_axis("output_padding", output_padding, len(window.sizes))
    if min(extras) < 0:
        raise ShapeError(f"`output_padding` cannot be negative, but is {list(extras)}.")
    return tuple(size + extra for size, extra in zip(transposed_image(window.image_of(x), window), extras, strict=True))


def _finish(result: Value, bias: Value | None, x: Value) -> Value:
    """Adds the bias, and drops the batch axis if the input `x` had none."""
    result = channel_affine(result, None, bias)
    return result if x.rank == result.rank else ops.squeeze(result, 0)
