"""Convolutions of channels-first images, with weights [filters, channels / groups, *window]."""

import math

from mindcc.ir import ops
from mindcc.ir.dims import Shape
from mindcc.ir.formulas.checks import check_divides, check_length, check_parts, check_rank, check_shape
from mindcc.ir.formulas.windows import Window
from mindcc.ir.value import Value


def convolve(x: Value, weight: Value, window: Window, groups: int) -> Value:
    window.image_of(x)
    result = ops.conv(
        ops.channels_last(x),
        filters_last(weight, window),
        strides=window.strides,
        padding=window.padding,
        dilations=window.dilations,
        groups=groups,
    )
    return ops.channels_first(result)


def convolve_transposed(x: Value, weight: Value, window: Window, groups: int, image: Shape) -> Value:
    """The gradient of `convolve` by an input of the spatial shape `image`, where `x` is that of its result."""
    window.image_of(x)
    check_length("The image of a transposed convolution", image, len(window.sizes))
    check_parts("A transposed convolution with these strides", math.prod(window.strides) * 4 + max(window.sizes))
    filters = filters_last(weight, window)
    check_shape("The input of the transposed convolution", x, (x.shape[0], weight.shape[0], *x.shape[2:]))
    result = ops.conv_input_grad(
        ops.channels_last(x),
        filters,
        image=image,
        strides=window.strides,
        padding=window.padding,
        dilations=window.dilations,
        groups=groups,
    )
    return ops.channels_first(result)


def transposed_image(image: Shape, window: Window) -> Shape:
    """The smallest image on which `window` has the places `image`."""
    return tuple(
        (size - 1) * stride + span - before - after
        for size, stride, span, (before, after) in zip(image, window.strides, window.spans, window.padding, strict=True)
    )


def weight_gradient(x: Value, grad: Value, window: Window, groups: int) -> Value:
    """The gradient of `convolve` by its weights."""
    window.image_of(x)
    window.image_of(grad)
    check_divides("The number of groups", groups, x.shape[1])
    result = ops.conv_weight_grad(
        ops.channels_last(x),
        ops.channels_last(grad),
        window=window.sizes,
        strides=window.strides,
        padding=window.padding,
        dilations=window.dilations,
        groups=groups,
    )
    return ops.transpose(result, (-1, -2, *range(len(window.sizes))))


def filters_last(weight: Value, window: Window) -> Value:
    check_rank("The weight of the convolution", weight, len(window.sizes) + 2)
    check_shape("The weight of the convolution", weight, (*weight.shape[:2], *window.sizes))
    return ops.transpose(weight, (*range(2, weight.rank), 1, 0))
