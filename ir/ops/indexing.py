"""Operators whose addresses or sizes come from the data.

A negative index counts from the end. Beyond that, an index out of range reads 0 and writes nothing. What a
user indexes goes through `ir.formulas.indexing`, where that is a fault.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Literal

import numpy as np

from mindcc.ir import dims, dtypes
from mindcc.ir.assumptions import inquiry
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import Fault, ShapeError
from mindcc.ir.graph import MeasuredSize
from mindcc.ir.operator import Primitive, axis_index, bind, check_dtype, replace_at
from mindcc.ir.ops.creation import full, iota, scalar
from mindcc.ir.ops.elementwise import cast, equal, maximum, minimum, not_equal, where
from mindcc.ir.ops.faults import checked
from mindcc.ir.ops.movement import along, broadcast, broadcast_shapes, common_shape, narrow, reshape
from mindcc.ir.ops.reduction import Combiner, accumulate, check_combiner, combine, reduce, sum
from mindcc.ir.value import Type, Value

peek: ContextVar[Callable[[Value], Array | None]] = ContextVar("peek", default=lambda value: value.data)
"""How `measure` learns a count at once. Eager differentiation knows more values than the constants."""


@Primitive
def gather(x: Value, indices: Value, axis: int) -> Value:
    """`result[i, j, k] = x[i, indices[i, j, k], k]`, for axis 1. The other axes of `x` and `indices` broadcast."""
    indices, axis = _as_indices(indices, x), axis_index(axis, x.rank)
    shape = common_shape(replace_at(x.shape, axis, 1), indices.shape)
    if x.shape[axis] == 0:
        return full(shape, 0, x.dtype)
    return bind(gather, Type(x.dtype, shape), x, indices, axis=axis)


@gather.evaluation
def _(x: Array, indices: Array, axis: int) -> Array:
    if x.shape[axis] == 0:
        return np.zeros(np.broadcast_shapes((*x.shape[:axis], 1, *x.shape[axis + 1 :]), indices.shape), x.dtype)
    places, valid = _resolve(indices, x.shape[axis])
    return np.where(valid, np.take_along_axis(x, np.where(valid, places, 0), axis), np.zeros((), x.dtype))


@Primitive
def scatter(x: Value, indices: Value, updates: Value, axis: int, combiner: Combiner | None = None) -> Value:
    """A copy of `x` in which `updates[i, j, k]` is combined into `[i, indices[i, j, k], k]`, for axis 1.

    `indices` and `updates` broadcast to the other axes of `x`. Without a combiner, the last update of a place wins.
    """
    indices, axis = _as_indices(indices, x), axis_index(axis, x.rank)
    check_combiner(combiner or "maximum", x, updates)
    count = broadcast_shapes(indices.shape, updates.shape)[axis - x.rank]
    indices, updates = (broadcast(arg, replace_at(x.shape, axis, count)) for arg in (indices, updates))
    return bind(scatter, x.type, x, indices, updates, axis=axis, combiner=combiner)


@scatter.evaluation
def _(x: Array, indices: Array, updates: Array, axis: int, combiner: Combiner | None) -> Array:
    places, valid = _resolve(indices, x.shape[axis])
    grid = np.nonzero(valid)
    target, result = (*grid[:axis], places[valid], *grid[axis + 1 :]), x.copy()
    if combiner:
        getattr(np, combiner).at(result, target, updates[valid])
    else:
        result[target] = updates[valid]
    return result


def take(x: Value, indices: Value, axis: int) -> Value:
    """`x` with `axis` replaced by the axes of `indices`, like `numpy.take`."""
    axis = axis_index(axis, x.rank)
    return reshape(gather(x, along(indices, axis, x.rank), axis), replace_at(x.shape, axis, *indices.shape))


def measure(count: Value, bound: Dim) -> Dim:
    """The integer scalar `count` as a size, held between 0 and `bound`. `ir.assumptions` knows equal counts."""
    check_dtype("A size", dtypes.INTEGERS, count)
    count = cast(reshape(count, ()), dtypes.int64)
    held = minimum(where(count < 0, 0, count), bound)
    if (known := peek.get()(held)) is not None:
        return int(known)

    def make(least: int) -> MeasuredSize:
        if not least:
            return MeasuredSize("count", 0, bound, held)
        fault = Fault("size", f"A size that depends on the data is under {least}, which the model needs.")
        return MeasuredSize(
            "count", least, dims.maximum(bound, least), checked(maximum(held, least), held >= least, fault)
        )

    if not dims.upper(bound):
        return 0
    active = inquiry.get()
    return (active.measured(held, make) if active else make(0)).dim


def true_positions(mask: Value) -> Value:
    """The row-major positions at which `mask` holds, as an int64 vector whose length depends on the data."""
    check_dtype("A mask", [dtypes.bool_], mask)
    flat, size = reshape(mask, (mask.size,)), mask.size
    ones = cast(flat, dtypes.int64)
    slots = where(flat, accumulate(ones, "add", 0) - 1, size)
    packed = scatter(full((size,), 0, dtypes.int64), slots, iota(length=size), 0)
    return narrow(packed, 0, 0, measure(sum(ones), size))


def position_of(x: Value, combiner: Literal["maximum", "minimum"], axis: int, keepdims: bool = False) -> Value:
    """The int64 position of the first extreme element along `axis`, or of the first NaN."""
    length = x.shape[axis_index(axis, x.rank)]
    if length == 0:
        raise ShapeError(f"Axis {axis} of {x.type} is empty, so it has no {combiner}.")
    is_extreme = equal(x, reduce(x, combiner, axis)) | not_equal(x, x)
    positions = where(is_extreme, along(iota(length=length), axis, x.rank), length - 1)  # so that all are valid indices
    first = combine(positions, "minimum", axis, keepdims)
    if dims.bounds(length)[0] > 0:
        return first
    return checked(first, scalar(length, dtypes.int64) > 0, Fault("value", f"An empty axis has no {combiner}."))


def _as_indices(indices: Value, x: Value) -> Value:
    check_dtype("An index", dtypes.INTEGERS, indices)
    if indices.rank != x.rank:
        raise ShapeError(f"Indices {indices.type} into {x.type} must have its rank.")
    if indices.dtype == dtypes.uint64:  # or a huge index would turn negative, and so valid
        indices = minimum(indices, dtypes.extremes(dtypes.int64)[1])
    return indices if indices.dtype in dtypes.SIGNED else cast(indices, dtypes.int64)


def _resolve(indices: Array, length: int) -> tuple[Array, Array]:
    places = indices.astype(np.int64)
    places = np.where(places < 0, places + length, places)
    return places, (places >= 0) & (places < length)
