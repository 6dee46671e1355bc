"""Slices."""

from collections.abc import Iterator

from mindcc.frontend.mindir.operators.arguments import Bounds, Ints
from mindcc.frontend.mindir.operators.table import translates
from mindcc.ir import limits, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.indexing import pick, slice_between
from mindcc.ir.formulas.rearranging import length_of, part
from mindcc.ir.value import Value


@translates("StridedSlice")
def strided_slice(
    x: Value,
    begin: Bounds,
    end: Bounds,
    strides: Ints,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Value:
    """Bit `i` of a mask belongs to entry `i` of `begin`, `end` and `strides`. The bounds may depend on the data."""
    check_length("`end`", end, len(begin))
    check_length("`strides`", strides, len(begin))
    shape: list[Dim] = []
    for entry, axis in _entries(x, len(begin), ellipsis_mask, new_axis_mask):
        if axis is None:
            shape.append(1)
        elif entry is None:
            shape.append(x.shape[axis])
        elif shrink_axis_mask >> entry & 1:
            x = ops.expand_dims(pick(x, axis, begin[entry]), axis)
        else:
            start = None if begin_mask >> entry & 1 else begin[entry]
            x = slice_between(x, axis, start, None if end_mask >> entry & 1 else end[entry], strides[entry])
            shape.append(x.shape[axis])
    return ops.reshape(x, shape)


def _entries(x: Value, count: int, ellipsis_mask: int, new_axis_mask: int) -> Iterator[tuple[int | None, int | None]]:
    """Pairs the entries of a slice with the axes of `x`. A whole axis has no entry, and a new one is no axis of `x`."""
    ellipses = [entry for entry in range(count) if ellipsis_mask >> entry & 1]
    indexing = [entry for entry in range(count) if not (ellipsis_mask | new_axis_mask) >> entry & 1]
    if len(ellipses) > 1 or len(indexing) > x.rank or count > 2 * limits.MAX_RANK:
        raise ShapeError(f"A slice with {len(indexing)} indices and {len(ellipses)} ellipses does not suit {x.type}.")
    axes = iter(range(x.rank))
    for entry in range(count):
        if entry in ellipses:
            yield from [(None, next(axes)) for _ in range(x.rank - len(indexing))]
        else:
            yield entry, next(axes) if entry in indexing else None
    yield from ((None, axis) for axis in axes)


@translates("Slice")
def _slice(x: Value, begin: Shape, size: Shape) -> Value:
    """A size of -1 reaches to the end."""
    check_length("`begin`", begin, x.rank)
    check_length("`size`", size, x.rank)
    for axis, (start, count) in enumerate(zip(begin, size, strict=True)):
        x = part(x, axis, start, x.shape[axis] - start if count == -1 else count)
    return x


@translates("SliceExt", "SliceExtView")
def _slice_axis(x: Value, dim: int, start: Dim, end: Dim, step: int) -> Value:
    return ops.slice_axis(x, dim, start, end, step)


@translates("Narrow", "NarrowView")
def _narrow(x: Value, dim: int, start: Dim, length: Dim) -> Value:
    return part(x, dim, start + length_of(x, dim) if start < 0 else start, length)


@translates("SelectExt", "SelectExtView")
def _select(x: Value, dim: int, index: Bounds) -> Value:
    check_length("`index`", index, 1)
    return pick(x, dim, index[0])
