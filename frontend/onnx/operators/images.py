"""Convolution and pooling."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from mindcc.frontend.onnx.operators.arguments import Ints, Sizes
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import Fault, UnsupportedError
from mindcc.ir.formulas import convolution, pooling, rearranging
from mindcc.ir.formulas.arithmetic import power
from mindcc.ir.formulas.checks import check_divides, check_least_rank, check_length, check_positive, check_rank
from mindcc.ir.formulas.indexing import between, scatter_or_drop
from mindcc.ir.formulas.normalization import channel_affine
from mindcc.ir.formulas.reductions import norm
from mindcc.ir.formulas.windows import Window
from mindcc.ir.value import Value

AutoPad: TypeAlias = Literal["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"]


def window_of(
    image: Shape, sizes: Sequence[Dim], strides: Ints, dilations: Ints, pads: Ints, auto_pad: AutoPad
) -> Window:
    """Settings that are left out are empty. `pads` has all the starts, and then all the ends."""
    rank = len(image)
    check_positive("The number of the image's axes", rank)
    check_length("The shape of the window", sizes, rank)
    pads = pads if pads and auto_pad == "NOTSET" else (0,) * 2 * rank
    check_length("The pads", pads, 2 * rank)
    padding = tuple(zip(pads[:rank], pads[rank:], strict=True))
    window = Window(tuple(map(int, sizes)), strides or (1,) * rank, dilations or (1,) * rank, padding)
    if auto_pad == "SAME_LOWER":
        axes = zip(image, window.spans, window.strides, strict=True)
        totals = [dims.maximum(span - 1 - (size - 1) % stride, 0) for size, span, stride in axes]
        return replace(window, padding=tuple((total - total // 2, total // 2) for total in totals))
    return window.padded_same(image) if auto_pad == "SAME_UPPER" else window


@translates("Conv", widens=True)
def conv(
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    kernel_shape: Ints = (),
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    auto_pad: AutoPad = "NOTSET",
    group: int = 1,
) -> Value:
    window = window_of(x.shape[2:], kernel_shape or weight.shape[2:], strides, dilations, pads, auto_pad)
    return channel_affine(convolution.convolve(x, weight, window, group), None, bias)


@translates("ConvTranspose", widens=True)
def conv_transposed(
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    kernel_shape: Ints = (),
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    auto_pad: AutoPad = "NOTSET",
    group: int = 1,
    output_padding: Ints = (),
    output_shape: Ints = (),
) -> Value:
    is_sized = bool(output_shape) or auto_pad.startswith("SAME")
    sizes = kernel_shape or weight.shape[2:]
    window = window_of(x.shape[2:], sizes, strides, dilations, pads, "VALID" if is_sized else auto_pad)
    extras = output_padding or (0,) * len(sizes)
    check_length("The output padding", extras, len(sizes))
    whole = convolution.transposed_image(x.shape[2:], window)
    image = tuple(size + extra for size, extra in zip(whole, extras, strict=True))
    if is_sized:
        stretched = tuple(size * stride for size, stride in zip(x.shape[2:], window.strides, strict=True))
        wanted: Shape = output_shape[-len(sizes) :] or stretched
        check_length("The output shape", wanted, len(sizes))
        totals = [dims.maximum(size - goal, 0) for size, goal in zip(image, wanted, strict=True)]
        pairs = [(total // 2, total - total // 2) for total in totals]
        window = replace(
            window, padding=tuple(pair if auto_pad == "SAME_UPPER" else (pair[1], pair[0]) for pair in pairs)
        )
        image = wanted
    return channel_affine(convolution.convolve_transposed(x, weight, window, group, image), None, bias)


@translates("MaxPool")
def max_pool(
    x: Value,
    *,
    kernel_shape: Ints,
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: bool = False,
    storage_order: Literal[0, 1] = 0,
    wanted: Sequence[bool],
) -> Sequence[Value]:
    """An index counts through the whole tensor; with `storage_order`, through each image by columns."""
    image = x.shape[2:]
    window = _rounded(window_of(image, kernel_shape, strides, dilations, pads, auto_pad), x, ceil_mode, auto_pad)
    if not any(wanted[1:]):
        return [pooling.pool(x, "maximum", window)]
    maxima, cells = pooling.max_pool_with_indices(x, window)
    if storage_order:
        numbered = ops.reshape(ops.iota(length=dims.product(image)), image[::-1])
        cells = ops.take(rearranging.flatten(ops.transpose(numbered, range(len(image))[::-1])), cells, 0)
    channels = ops.reshape(ops.iota(length=x.shape[0] * x.shape[1]), (*x.shape[:2], *(1,) * len(image)))
    return maxima, cells + channels * dims.product(image)


@translates("AveragePool", widens=True)
def average_pool(
    x: Value,
    *,
    kernel_shape: Ints,
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: bool = False,
    count_include_pad: bool = False,
) -> Value:
    window = window_of(x.shape[2:], kernel_shape, strides, dilations, pads, auto_pad)
    rounded = _rounded(window, x, ceil_mode, auto_pad)
    if count_include_pad and max(window.dilations) > 1 and rounded.places(x.shape[2:]) != window.places(x.shape[2:]):
        raise UnsupportedError(
            "Runtimes disagree on whether the cells count that a dilated last window has beyond the padding. "
            "Leave out ceil_mode or count_include_pad."
        )
    return pooling.average_pool(x, rounded, window.padding if count_include_pad else None)


@translates("LpPool", widens=True)
def lp_pool(
    x: Value,
    *,
    kernel_shape: Ints,
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: bool = False,
    p: int = 2,
) -> Value:
    check_positive("p", p)
    window = _rounded(window_of(x.shape[2:], kernel_shape, strides, dilations, pads, auto_pad), x, ceil_mode, auto_pad)
    total = pooling.pool(power(ops.absolute(x), ops.scalar(p, x.dtype)), "add", window)
    return power(total, ops.scalar(1 / p, x.dtype))


def _rounded(window: Window, x: Value, ceil_mode: bool, auto_pad: AutoPad) -> Window:
    return window.rounded_up(x.shape[2:]) if ceil_mode and not auto_pad.startswith("SAME") else window


@translates("GlobalAveragePool")
def global_average_pool(x: Value) -> Value:
    return ops.mean(x, range(2, x.rank), keepdims=True)


@translates("GlobalMaxPool")
def global_max_pool(x: Value) -> Value:
    return ops.reduce(x, "maximum", range(2, x.rank))


@translates("GlobalLpPool", widens=True)
def global_lp_pool(x: Value, *, p: int = 2) -> Value:
    check_positive("p", p)
    return norm(x, p, range(2, x.rank), keepdims=True)


@translates("MaxUnpool")
def max_unpool(
    x: Value, indices: Value, output_shape: Sizes = (), *, kernel_shape: Ints, strides: Ints = (), pads: Ints = ()
) -> Value:
    check_least_rank("The input", x, 3)
    window = window_of(x.shape[2:], kernel_shape, strides, (), pads, "NOTSET")
    shape = output_shape or (*x.shape[:2], *convolution.transposed_image(x.shape[2:], window))
    empty = ops.full((dims.product(shape),), 0, x.dtype)
    indices = between(indices, 0, empty.size - 1, Fault("index", "An index lies outside the unpooled image."))
    return ops.reshape(scatter_or_drop(empty, rearranging.flatten(indices), rearranging.flatten(x), 0), shape)


@translates("Col2Im", widens=True)
def fold(x: Value, image: Sizes, block: Ints, *, strides: Ints = (), dilations: Ints = (), pads: Ints = ()) -> Value:
    check_rank("The columns", x, 3)
    window, cells = window_of(image, block, strides, dilations, pads, "NOTSET"), int(dims.product(block))
    check_divides("The size of a block", cells, x.shape[1])
    return rearranging.fold(ops.reshape(x, (x.shape[0], x.shape[1] // cells, cells, x.shape[2])), image, window)
