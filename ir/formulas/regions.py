"""Pooling of the regions of images, whose edges lie between the cells."""

import itertools
from collections.abc import Sequence
from functools import reduce
from typing import Literal

from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault
from mindcc.ir.formulas.arithmetic import clip
from mindcc.ir.formulas.checks import check_positive, check_rank, check_shape
from mindcc.ir.formulas.indexing import as_int64, between
from mindcc.ir.formulas.rearranging import flatten, select
from mindcc.ir.value import Value

_MOST_UNROLLED_SAMPLES = 4
_MOST_SAMPLES = 1 << 14  # along one side of a bin


def align(
    x: Value, boxes: Value, images: Value, bins: tuple[int, int], ratio: int, mode: Literal["avg", "max"], widens: bool
) -> Value:
    """If it `widens`, a box spans at least one cell. Without a `ratio`, a bin has as many samples as it spans cells.

    A turn of the loop takes one sample of each bin.
    """
    check_rank("The image", x, 4)
    check_shape("The boxes", boxes, (images.size, 4))
    check_positive("Each side of the result", *bins)
    corners = ops.reshape(boxes, (images.size, 1, 1, 1, 4))
    sides = [_Side(corners, axis, bins[axis - 1], x.shape[1 + axis], widens, ratio) for axis in (1, 2)]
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

    total = ops.full((images.size, *bins, x.shape[1]), 0, x.dtype)
    if ratio > 0 and ratio**2 <= _MOST_UNROLLED_SAMPLES:
        for row, column in itertools.product(range(ratio), repeat=2):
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

    def __init__(self, corners: Value, axis: int, bins: int, length: Dim, widens: bool, ratio: int) -> None:
        start, end = select(corners, 4, 2 - axis), select(corners, 4, 4 - axis)
        self.length, self.bin = length, (ops.maximum(end - start, 1) if widens else end - start) / bins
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
