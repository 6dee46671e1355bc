"""Padding, resizing and rearranging of channels-first images."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.functions.arguments import Axes, Size
from mindcc._tensor.neural.geometry import Geometry
from mindcc._tensor.neural.typed import exact, real
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, ops
from mindcc.ir.dims import Shape
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas import rearranging, sampling
from mindcc.ir.formulas.checks import check_divides, check_least_rank, check_length, check_rank
from mindcc.ir.formulas.padding import Border, pad_border
from mindcc.ir.operator import axis_index, replace_at
from mindcc.ir.value import Value
from mindcc.primitives import layout

_BORDERS: dict[str, Border] = {"reflect": "reflect", "replicate": "edge", "circular": "circular"}
PAD_MODES = "CONSTANT", "REFLECT", "SYMMETRIC"


@exact()
def pad(
    input_x: Value,
    padding: Size | Value | Sequence[Sequence[int]],
    mode: str = "constant",
    value: Value | float | None = None,
) -> Value:
    """Adds margins. `padding` has two widths for each of the last axes, from the very last on. Negative widths crop.

    As in older releases, it may instead have a pair of widths for every axis, from the first on.
    """
    if isinstance(padding, list | tuple) and padding and all(isinstance(pair, list | tuple) for pair in padding):
        check_length(f"The pairs of the padding of {input_x.type}", padding, input_x.rank)
        for pair in padding:
            check_length("A pair of widths", pair, 2)
        padding = [width for pair in reversed(padding) for width in pair]
    flat = known_sizes("padding", padding)
    check_length(f"The padding of {input_x.type}", flat, *range(0, 2 * input_x.rank + 1, 2))
    widths = [(0, 0)] * (input_x.rank - len(flat) // 2) + list(zip(flat[::2], flat[1::2], strict=True))[::-1]
    if settings.choice("mode", mode, ("constant", *_BORDERS)) == "constant":
        fill = ops.cast(value, input_x.dtype) if isinstance(value, Value) else value or 0
        return ops.pad(input_x, fill, widths=widths)
    if value is not None and value != 0:
        settings.reject(f"`value` needs mode='constant', but the mode is {mode!r}.")
    return pad_border(input_x, widths, _BORDERS[mode])


@exact()
def pad_axes(x: Value, paddings: Any, mode: str) -> Value:
    """`paddings` has a pair of widths for each axis."""
    widths = paddings.data.tolist() if isinstance(paddings, Value) and paddings.data is not None else paddings
    mode = settings.choice("mode", mode, PAD_MODES)
    if mode == "CONSTANT":
        return ops.pad(x, widths=widths)
    return pad_border(x, widths, "reflect" if mode == "REFLECT" else "symmetric")


def mirror_pad(input_x: Tensor, paddings: Tensor | Sequence[Sequence[int]], mode: str) -> Tensor:
    """Mirrors a tensor at its ends, with a pair of widths for each axis. Only "SYMMETRIC" repeats the edge."""
    return pad_axes(input_x, paddings, settings.choice("mode", mode, ("REFLECT", "SYMMETRIC")))


@real("GridSampler2D")
def grid_sample(
    input: Value, grid: Value, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool | None = None
) -> Value:
    """Reads images or volumes at the places in `grid`, whose coordinates run from -1 to 1, with x first."""
    check_rank("The input of grid_sample", input, 4, 5)
    interpolation = settings.choice("mode", mode, ("bilinear", "nearest"))
    outside = settings.choice("padding_mode", padding_mode, ("zeros", "border", "reflection"))
    return sampling.grid_sample(input, grid, interpolation, outside, bool(align_corners))


@exact()
def pixel_shuffle(input: Value, upscale_factor: int) -> Value:
    """Spreads runs of channels over square blocks of pixels."""
    check_least_rank("The input of pixel_shuffle", input, 3)
    return layout.pixel_shuffle(input, settings.whole("upscale_factor", upscale_factor))


@exact()
def pixel_unshuffle(input: Value, downscale_factor: int) -> Value:
    """The inverse of `pixel_shuffle`."""
    check_least_rank("The input of pixel_unshuffle", input, 3)
    planes = ops.reshape(input, (dims.product(input.shape[:-2]), 1, *input.shape[-2:]))
    result = rearranging.space_to_depth(planes, settings.whole("downscale_factor", downscale_factor))
    return ops.reshape(result, (*input.shape[:-3], input.shape[-3] * result.shape[1], *result.shape[2:]))


@exact()
def channel_shuffle(x: Value, groups: int) -> Value:
    """Deals the channels out, taking one from each group in turn."""
    check_least_rank("The input of channel_shuffle", x, 3)
    check_divides("The number of groups", groups, x.shape[1])
    return layout.channel_shuffle(x, group=groups)


@exact()
def unfold(input: Value, kernel_size: Axes, dilation: Axes = 1, padding: Axes = 0, stride: Axes = 1) -> Value:
    """The windows of images, as columns:

    [batch, channels, height, width] -> [batch, channels * cells of a window, places]
    """
    window = Geometry.of(2, kernel_size, stride, "pad", padding, dilation).window
    return rearranging.flatten(rearranging.unfold(input, window), 1, 2)


@exact()
def fold(
    input: Value, output_size: Size | Value, kernel_size: Axes, dilation: Axes = 1, padding: Axes = 0, stride: Axes = 1
) -> Value:
    """The reverse of `unfold`, in which what overlaps is summed."""
    check_rank("The input of fold", input, 3)
    window = Geometry.of(2, kernel_size, stride, "pad", padding, dilation).window
    cells, image = window.sizes[0] * window.sizes[1], known_sizes("output_size", output_size)
    check_divides("The number of cells in a window", cells, input.shape[1])
    return rearranging.fold(unflatten(input, 1, (input.shape[1] // cells, cells)), image * (3 - len(image)), window)


@exact()
def patches(x: Value, geometry: Geometry) -> Value:
    """[batch, channels, *image] -> [batch, cells of a window * channels, *places]"""
    return ops.channels_first(rearranging.flatten(geometry.over(geometry.window.image_of(x)).patches(x), x.rank - 1))


flatten = exact()(rearranging.flatten)


@exact()
def unflatten(x: Value, axis: int, sizes: Shape) -> Value:
    return ops.reshape(x, replace_at(x.shape, axis_index(axis, x.rank), *sizes))


def known_sizes(name: str, given: Any) -> Shape:
    if isinstance(given, Value):
        if given.data is None:
            raise ArgumentError(f"`{name}` must be known while the graph is built. Pass integers.")
        given = given.data.tolist()
    entries = given if isinstance(given, Sequence) else (given,)
    return tuple(x if isinstance(x, dims.Formula) else settings.whole(name, x, -float("inf")) for x in entries)
