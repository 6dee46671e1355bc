"""Operators whose addresses, or sizes, come from the data."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from mindcc.frontend.onnx.operators.arguments import Fixed
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault, ShapeError
from mindcc.ir.formulas import indexing
from mindcc.ir.formulas.arithmetic import floor_divide, remainder
from mindcc.ir.formulas.checks import check_least_rank, check_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten, length_of, select, unstack
from mindcc.ir.known_sizes import sizes_or_scalars
from mindcc.ir.operator import axis_index, replace_at
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value

Reduction: TypeAlias = Literal["none", "add", "mul", "max", "min", "mean"]

_COMBINERS: dict[str, Combiner] = {"add": "add", "mul": "multiply", "max": "maximum", "min": "minimum"}


@translates("Gather")
def gather(x: Value, indices: Value, *, axis: int = 0) -> Value:
    if indices.rank == 0 and indices.data is not None and indices.dtype in dtypes.INTEGERS:
        index, shortest = int(indices.data), dims.bounds(length_of(x, axis))[0]
        if -shortest <= index < shortest:
            return select(x, axis, index)
    return indexing.take(x, indices, axis)


@translates("GatherElements")
def gather_elements(x: Value, indices: Value, *, axis: int = 0) -> Value:
    return indexing.gather_elements(x, indices, axis)


@translates("GatherND")
def gather_nd(x: Value, coordinates: Value, *, batch_dims: int = 0) -> Value:
    check_least_rank("The coordinates", coordinates, abs(batch_dims) + 1)
    check_shape("The input", x, (*coordinates.shape[:batch_dims], *x.shape[batch_dims:]))
    places = [ops.along(ops.iota(length=x.shape[axis]), axis, coordinates.rank) for axis in range(batch_dims)]
    leading = [ops.broadcast(place, (*coordinates.shape[:-1], 1)) for place in places]
    return indexing.gather_nd(x, ops.concat(*leading, indexing.as_int64(coordinates), axis=-1))


@translates("ScatterElements", "Scatter")
def scatter_elements(
    x: Value, indices: Value, updates: Value, *, axis: int = 0, reduction: Reduction = "none"
) -> Value:
    return _combined(lambda x, new, how: indexing.scatter_elements(x, indices, new, axis, how), x, updates, reduction)


@translates("ScatterND")
def scatter_nd(x: Value, coordinates: Value, updates: Value, *, reduction: Reduction = "none") -> Value:
    return _combined(lambda x, new, how: indexing.scatter_nd(x, coordinates, new, how), x, updates, reduction)


def _combined(
    scatter: Callable[[Value, Value, Combiner | None], Value], x: Value, updates: Value, reduction: Reduction
) -> Value:
    if reduction != "mean":
        return scatter(x, updates, _COMBINERS.get(reduction))
    dtype = dtypes.working(x.dtype) if x.dtype in dtypes.FLOATS else dtypes.int64
    total = scatter(ops.cast(x, dtype), ops.cast(updates, dtype), "add")
    count = scatter(ops.full(x.shape, 1, dtype), ops.full(updates.shape, 1, dtype), "add")
    return ops.cast(total / count if dtype in dtypes.FLOATS else floor_divide(total, count), x.dtype)


@translates("TensorScatter")
def write_to_cache(
    cache: Value,
    update: Value,
    starts: Value | None = None,
    *,
    axis: int = -2,
    mode: Literal["linear", "circular"] = "linear",
) -> Value:
    axis = axis_index(axis, cache.rank)
    check_shape("The update", update, replace_at(cache.shape, axis, length_of(update, axis)))
    places = ops.along(ops.iota(length=update.shape[axis]), axis, cache.rank)
    fault = Fault("index", f"The update does not lie within the cache of length {cache.shape[axis]}.")
    if starts:
        starts = indexing.as_int64(starts)
        places += ops.along(ops.checked(starts, starts >= 0, fault), 0, cache.rank)
    if mode == "circular":
        places = remainder(places, ops.scalar(cache.shape[axis], dtypes.int64))
    return ops.scatter(cache, indexing.between(places, 0, cache.shape[axis] - 1, fault), update, axis)


@translates("OneHot")
def one_hot(indices: Value, depth: Dim, values: Fixed, *, axis: int = -1) -> Value:
    check_shape("The values for off and on", values, (2,))
    indices, (off, on) = ops.cast(indices, dtypes.int64), unstack(values, 0)
    return ops.where(indexing.one_hot(ops.where(indices < 0, indices + depth, indices), depth, axis), on, off)


@translates("ReverseSequence")
def reverse_sequences(x: Value, lengths: Value, *, batch_axis: int = 1, time_axis: int = 0) -> Value:
    return indexing.reverse_sequences(x, lengths, time_axis, batch_axis)


@translates("TopK")
def top_k(
    x: Value, count: Fixed | None = None, *, k: int = 0, axis: int = -1, largest: bool = True, sorted: bool = True
) -> tuple[Value, Value]:
    length = length_of(x, axis)
    (wanted,) = sizes_or_scalars(ops.reshape(indexing.as_int64(count), ())) if count else (k,)
    if isinstance(wanted, Value):
        fault = Fault("size", f"The number of elements to pick does not lie from 0 to {length}.")
        wanted = ops.measure(indexing.between(wanted, 0, length, fault), length)
    return indexing.top_k(x, wanted, axis, largest)


@translates("NonZero")
def nonzero(x: Value) -> Value:
    rows = indexing.nonzero(ops.with_rank(x, 1))
    return ops.narrow(ops.stack(rows, 0), 0, 0, x.rank)


@translates("Compress")
def compress(x: Value, condition: Value, *, axis: int | None = None) -> Value:
    check_rank("The condition", condition, 1)
    x, axis = (flatten(x), 0) if axis is None else (x, axis)
    return ops.take(x, ops.true_positions(ops.slice_axis(condition, 0, stop=length_of(x, axis))), axis)


@translates("Unique")
def unique(x: Value, *, axis: int | None = None, sorted: bool = True) -> tuple[Value, Value, Value, Value]:
    """The distinct slices, where each first occurs, which of them each slice is, and how often each occurs."""
    x, axis = (flatten(x), 0) if axis is None else (x, axis)
    length = length_of(x, axis)
    rows = ops.move_axis(x, axis, 0)
    rows = ops.reshape(rows, (length, dims.product(rows.shape[1:])))
    if rows.shape[1] == 0:
        raise ShapeError("The slices are empty, so they cannot be told apart.")
    places = order = ops.iota(length=length)
    for column in reversed(unstack(rows, 1)):  # stable sorts, from the least significant column on
        order = ops.take(order, ops.argsort(ops.take(column, order, 0), 0), 0)
    ordered = ops.take(rows, order, 0)
    is_new = ops.reduce(ops.not_equal(ordered, ops.take(ordered, places - 1, 0)), "maximum", 1)
    is_new = ops.squeeze(is_new, 1) | ops.equal(places, 0)
    first = ops.take(order, ops.true_positions(is_new), 0)
    kinds = ops.scatter(places, order, ops.accumulate(ops.cast(is_new, dtypes.int64), "add", 0) - 1, 0)
    if not sorted:
        by_place = ops.argsort(first, 0)
        first, kinds = ops.take(first, by_place, 0), ops.take(ops.argsort(by_place, 0), kinds, 0)
    counts = ops.scatter(ops.full(first.shape, 0, dtypes.int64), kinds, ops.full((1,), 1, dtypes.int64), 0, "add")
    return ops.take(x, first, axis), first, kinds, counts
