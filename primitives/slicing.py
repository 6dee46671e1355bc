"""Slices."""

from collections.abc import Iterator
from typing import Annotated

from mindcc.ir import dims, limits, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.checks import check_length, check_positive
from mindcc.ir.formulas.indexing import pick, slice_between
from mindcc.ir.formulas.rearranging import flatten, length_of, part
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Bounds, Ints, Only
from mindcc.primitives.data import Datum
from mindcc.primitives.table import translates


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
def slice_by_sizes(x: Value, begin: Shape, size: Shape) -> Value:
    """A size of -1 reaches to the end."""
    check_length("`begin`", begin, x.rank)
    check_length("`size`", size, x.rank)
    for axis, (start, count) in enumerate(zip(begin, size, strict=True)):
        x = part(x, axis, start, x.shape[axis] - start if count == -1 else count)
    return x


@translates("SliceExt", "SliceExtView")
def slice_axis(x: Value, dim: int, start: Dim, end: Dim, step: int) -> Value:
    return ops.slice_axis(x, dim, start, end, step)


@translates("Narrow", "NarrowView")
def narrow(x: Value, dim: int, start: Dim, length: Dim) -> Value:
    return part(x, dim, start + length_of(x, dim) if start < 0 else start, length)


@translates("SelectExt", "SelectExtView")
def select(x: Value, dim: int, index: Bounds) -> Value:
    check_length("`index`", index, 1)
    return pick(x, dim, index[0])


@translates("SliceToIndices")
def slice_to_indices(
    x: Value,
    start: Dim,
    stop: Dim,
    step: int,
    *,
    init_by_none: Ints,
    tuple_index_types: Annotated[Ints, Only(())] = (),
    tuple_index_axis: Annotated[int, Only(0)] = 0,
    expand_dims_mask: Annotated[int, Only(0)] = 0,
) -> tuple[Datum, ...]:
    """Prepares `x[start:stop:step] = v`. The step must be positive, and the last result cannot be used."""
    check_length("`init_by_none`", init_by_none, 3)
    length, step = length_of(x, 0), 1 if init_by_none[2] else step
    check_positive("The step of a slice that is assigned to", step)
    start, stop = (
        default if is_absent else dims.minimum(dims.maximum(bound + length if bound < 0 else bound, 0), length)
        for bound, default, is_absent in zip((start, stop), (0, length), init_by_none, strict=False)
    )
    count = dims.ceil_div(dims.maximum(stop - start, 0), step)
    rows = ops.expand_dims(ops.iota(length=count) * step + start, 1)
    return rows, (count, *x.shape[1:]), start, dims.maximum(start, stop), step, None


@translates("TensorCopySlices")
def copy_into_slice(x: Value, value: Value, begin: Shape, end: Shape, strides: Ints) -> Value:
    cells = strided_slice(ops.reshape(ops.iota(length=x.size), x.shape), begin, end, strides)
    updates = ops.reshape(ops.cast(value, x.dtype), (cells.size,))
    return ops.reshape(ops.scatter(flatten(x), flatten(cells), updates, 0), x.shape)
