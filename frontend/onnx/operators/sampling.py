"""Operators that read an image between its cells, at places that come from the data."""

import itertools
from collections.abc import Sequence
from functools import reduce
from typing import Literal

from mindcc.frontend.onnx.operators.arguments import Ints, Sizes
from mindcc.frontend.onnx.operators.images import window_of
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault
from mindcc.ir.formulas import sampling
from mindcc.ir.formulas.arithmetic import clip
from mindcc.ir.formulas.checks import check_divides, check_length, check_positive, check_rank, check_shape
from mindcc.ir.formulas.indexing import as_int64, between
from mindcc.ir.formulas.normalization import channel_affine
from mindcc.ir.formulas.rearranging import flatten, select, unstack
from mindcc.ir.value import Value

_MOST_UNROLLED_SAMPLES = 4
_MOST_SAMPLES = 1 << 14  # along one side of a bin


@translates("GridSample", widens=True)
def grid_sample(
    x: Value,
    grid: Value,
    *,
    mode: Literal["linear", "bilinear", "nearest", "cubic", "bicubic"] = "linear",
    padding_mode: sampling.Outside = "zeros",
    align_corners: bool = False,
) -> Value:
    interpolation: sampling.Interpolation = (
        "nearest" if mode == "nearest" else "bicubic" if "cubic" in mode else "bilinear"
    )
    return sampling.grid_sample(x, grid, interpolation, padding_mode, align_corners)


@translates("AffineGrid", widens=True)
def affine_grid(theta: Value, size: Sizes, *, align_corners: bool = False) -> Value:
    check_length("The size", size, 4, 5)
    return sampling.affine_grid(theta, size[0], size[2:], align_corners)


@translates("DeformConv", widens=True)
def deformable_conv(
    x: Value,
    weight: Value,
    offsets: Value,
    bias: Value | None = None,
    mask: Value | None = None,
    *,
    kernel_shape: Ints = (),
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    group: int = 1,
    offset_group: int = 1,
) -> Value:
    """Each tap of each window is moved by an offset of its own. The taps are then a matrix, as for any convolution."""
    window = window_of(x.shape[2:], kernel_shape or weight.shape[2:], strides, dilations, pads, "NOTSET")
    (batch, channels), places, taps = x.shape[:2], window.places(x.shape[2:]), dims.product(window.sizes)
    check_divides("The number of groups of offsets", offset_group, channels)
    check_divides("The number of groups", group, weight.shape[0])
    rank, images = len(places), batch * offset_group
    check_shape("The offsets", offsets, (batch, offset_group * taps * rank, *places))
    moves = unstack(ops.reshape(offsets, (images, *window.sizes, rank, *places)), 1 + rank)
    positions = []
    for axis, moved in enumerate(moves):
        tap = ops.along(ops.iota(length=window.sizes[axis]) * window.dilations[axis], 1 + axis, moved.rank)
        start = ops.along(ops.iota(length=places[axis]) * window.strides[axis], 1 + rank + axis, moved.rank)
        positions.append(
            ops.expand_dims(flatten(moved + ops.cast(start + tap - window.padding[axis][0], x.dtype), 1), 1)
        )
    columns = sampling.between_cells(ops.reshape(x, (images, channels // offset_group, *x.shape[2:])), positions)
    columns = columns * ops.reshape(mask, (images, 1, columns.shape[2])) if mask else columns
    columns = ops.reshape(columns, (batch, group, channels // group * taps, dims.product(places)))
    result = ops.reshape(weight, (group, weight.shape[0] // group, -1)) @ columns
    return channel_affine(ops.reshape(result, (batch, weight.shape[0], *places)), None, bias)


@translates("RoiAlign", widens=True)
def roi_align(
    x: Value,
    boxes: Value,
    images: Value,
    *,
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1,
    mode: Literal["avg", "max"] = "avg",
    coordinate_transformation_mode: Literal["half_pixel", "output_half_pixel"] | None = None,
    opset: int,
) -> Value:
    """Without a ratio, a bin has as many samples as it spans cells. A turn of the loop takes one sample of each bin."""
    check_rank("The image", x, 4)
    check_shape("The boxes", boxes, (images.size, 4))
    check_positive("Each side of the result", output_height, output_width)
    is_centred = (coordinate_transformation_mode or ("half_pixel" if opset >= 16 else "")) == "half_pixel"
    corners = ops.reshape(boxes * spatial_scale - 0.5 * is_centred, (images.size, 1, 1, 1, 4))
    sides = [
        _Side(corners, axis, bins, x.shape[1 + axis], is_centred, sampling_ratio)
        for axis, bins in ((1, output_height), (2, output_width))
    ]
    first = between(as_int64(images), 0, x.shape[0] - 1, Fault("index", "A box belongs to no image of the batch."))
    first, pixels = ops.along(first, 0, 4) * x.shape[2], flatten(ops.channels_last(x), 0, 2)

    def with_sample(total: Value, row: Value, column: Value) -> Value:
        weighted = [
            ops.take(pixels, ops.squeeze((first + y) * x.shape[3] + at, 3), 0) * (a * b)
            for (y, a), (at, b) in itertools.product(sides[0].taps(row), sides[1].taps(column))
        ]
        is_sample = (row < sides[0].samples) & (column < sides[1].samples)
        if mode == "avg":
            return total + ops.where(is_sample, reduce(ops.add, weighted), 0)
        largest = reduce(ops.maximum, weighted)
        return ops.where(is_sample, ops.where(ops.equal(row + column, 0), largest, ops.maximum(total, largest)), total)

    total = ops.full((images.size, output_height, output_width, x.shape[1]), 0, x.dtype)
    if sampling_ratio > 0 and sampling_ratio**2 <= _MOST_UNROLLED_SAMPLES:
        for row, column in itertools.product(range(sampling_ratio), repeat=2):
            total = with_sample(total, ops.scalar(row, dtypes.int64), ops.scalar(column, dtypes.int64))
    else:
        rows, columns = (ops.maximum(ops.combine(side.samples, "maximum"), 0) for side in sides)

        def turn(_: Value, at: Value, total: Value) -> Sequence[Value]:
            return at + 1 < rows * columns, at + 1, with_sample(total, at / columns, ops.fmod(at, columns))

        total = ops.trace_while(turn, [rows * columns > 0, ops.scalar(0, dtypes.int64), total])[2]
    count = ops.cast(ops.maximum(sides[0].samples * sides[1].samples, 1), x.dtype)
    return ops.channels_first(total / count if mode == "avg" else total)


class _Side:
    """One `axis` of [boxes, rows, columns, channels]."""

    def __init__(self, corners: Value, axis: int, bins: int, length: Dim, is_centred: bool, ratio: int) -> None:
        start, end = select(corners, 4, 2 - axis), select(corners, 4, 4 - axis)
        self.length, self.bin = length, (end - start if is_centred else ops.maximum(end - start, 1)) / bins
        self.starts = start + ops.along(ops.cast(ops.iota(length=bins), start.dtype), axis, 4) * self.bin
        samples = ops.scalar(ratio, dtypes.int64) if ratio > 0 else ops.cast(ops.ceil(self.bin), dtypes.int64)
        self.samples = ops.checked(samples, samples <= _MOST_SAMPLES, Fault("value", "A box is absurdly large."))

    def taps(self, sample: Value) -> list[tuple[Value, Value]]:
        """Two cells and their weights. Up to one cell outside the image, its edge counts."""
        dtype = self.bin.dtype
        place = self.starts + (ops.cast(sample, dtype) + 0.5) * self.bin / ops.cast(self.samples, dtype)
        is_near, held = (place >= -1) & (place <= self.length), clip(place, 0, self.length - 1)
        low, beyond = ops.cast(held, dtypes.int64), held - ops.floor(held)
        weights = (ops.where(is_near, weight, 0) for weight in (1 - beyond, beyond))
        return [*zip((low, ops.minimum(low + 1, self.length - 1)), weights, strict=True)]
