"""Reading and writing at indices that come from the data.

A negative index counts from the end. Unlike in `ir.ops`, one out of range is a fault.
"""

from collections.abc import Callable
from dataclasses import replace

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.assumptions import agree, fits
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault, ShapeError, UnsupportedError
from mindcc.ir.extents import lies_within
from mindcc.ir.formulas.checks import check_least_rank, check_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten, length_of, part, select
from mindcc.ir.graph import is_measured
from mindcc.ir.operator import axis_index, check_dtype, replace_at
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value


def as_int64(indices: Value) -> Value:
    check_dtype("An index", dtypes.INTEGERS, indices)
    if indices.dtype == dtypes.uint64:  # or a huge index would turn negative, and so valid
        indices = ops.minimum(indices, dtypes.extremes(dtypes.int64)[1])
    return ops.cast(indices, dtypes.int64)


def between(x: Value, least: Dim, greatest: Dim, fault: Fault, ignored: int | None = None) -> Value:
    """The integers `x`, provided that each lies from `least` to `greatest`, or is `ignored`."""
    wide = as_int64(x)
    if lies_within(wide, least, greatest):
        return x
    is_valid = (wide >= least) & (wide <= greatest)
    is_valid = is_valid if ignored is None else is_valid | ops.equal(wide, ignored)
    if x.data is not None and is_valid.data is not None and not is_valid.data.all():
        fault = replace(fault, message=f"{fault.message} It is {x.data[~is_valid.data].flat[0]}.")
    return ops.checked(x, is_valid, fault)


def in_range(indices: Value, length: Dim) -> Value:
    """`indices`, provided that they suit an axis of `length`."""
    axis = f"an axis of length {length}" if isinstance(length, int) else "its axis"
    return between(indices, -length, length - 1, Fault("index", f"An index is out of range for {axis}."))


def valid_labels(labels: Value, classes: Dim, ignored: int | None = None) -> Value:
    fault = Fault("index", f"A label is out of range for {classes} classes, counted from 0.")
    return between(labels, 0, classes - 1, fault, ignored)


def valid_lengths(lengths: Value, most: Dim) -> Value:
    return between(lengths, 0, most, Fault("index", f"The length of a sequence does not lie from 0 to {most}."))


def gather(x: Value, indices: Value, axis: int) -> Value:
    """`ops.gather`."""
    return _read(ops.gather, x, in_range(indices, length_of(x, axis)), axis)


def _read(reader: Callable[[Value, Value, int], Value], x: Value, indices: Value, axis: int) -> Value:
    """Reading from an empty axis looks at no index, and would so lose their check."""
    picked = reader(x, indices, axis)
    return ops.provided(indices, picked) if length_of(x, axis) == 0 else picked


def take(x: Value, indices: Value, axis: int) -> Value:
    """`ops.take`."""
    return take_batched(x, indices, axis, 0)


def look_up(table: Value, ids: Value) -> Value:
    """The rows of an embedding. An id never counts from the end."""
    fault = Fault("index", f"An index is out of range for a table of {length_of(table, 0)} rows, counted from 0.")
    return _read(ops.take, table, between(ids, 0, length_of(table, 0) - 1, fault), 0)


def pick(x: Value, axis: int, index: Dim | Value) -> Value:
    """`select`, for an index that may be known only at run time."""
    if not isinstance(index, Value) and not is_measured(index):
        return select(x, axis, index)
    return take(x, _as_scalar(index), axis)


def slice_between(x: Value, axis: int, start: Dim | Value | None, stop: Dim | Value | None, step: int) -> Value:
    """`ops.slice_axis`, for bounds that may be int64 scalars. Then the length of the slice depends on the data."""
    if not isinstance(start, Value) and not isinstance(stop, Value):
        try:
            return ops.slice_axis(x, axis, start, stop, step)
        except ShapeError:  # as when the sign of a bound is open
            if not any(bound is not None and is_measured(bound) for bound in (start, stop)):
                raise
    if step <= 0:
        raise UnsupportedError(f"A slice with run-time bounds needs a positive step, not {step}. Flip it afterwards.")
    length = length_of(x, axis)
    first, last = _within(0 if start is None else start, length), _within(length if stop is None else stop, length)
    count = ops.measure(ops.where(last > first, (last - first - 1) / step + 1, 0), dims.ceil_div(length, step))
    return ops.take(x, ops.iota(length=count) * step + first, axis)


def _as_scalar(index: Dim | Value) -> Value:
    return index if isinstance(index, Value) else ops.scalar(index, dtypes.int64)


def _within(bound: Dim | Value, length: Dim) -> Value:
    place = _as_scalar(bound)
    return ops.minimum(ops.maximum(ops.where(place < 0, place + length, place), 0), length)


def take_batched(x: Value, indices: Value, axis: int, batch_rank: int) -> Value:
    """`ops.take`, done apart for each entry of the first `batch_rank` axes, which `x` and `indices` share."""
    axis = axis_index(axis, x.rank)
    if not 0 <= batch_rank <= axis or not agree(x.shape[:batch_rank], indices.shape[:batch_rank]):
        raise ShapeError(f"{x.type} and its indices {indices.type} share no {batch_rank} axes before axis {axis}.")
    picks = indices.shape[batch_rank:]
    shape = replace_at(x.shape[:batch_rank] + (1,) * (x.rank - batch_rank), axis, dims.product(picks))
    return ops.reshape(gather(x, ops.reshape(indices, shape), axis), replace_at(x.shape, axis, *picks))


def gather_elements(x: Value, indices: Value, axis: int) -> Value:
    """`ops.gather` without broadcasting: the result has the shape of `indices`, which may cover only part of `x`."""
    axis = _check_within(indices, x, axis)
    return gather(_corner(x, replace_at(indices.shape, axis, x.shape[axis])), indices, axis)


def scatter_elements(x: Value, indices: Value, updates: Value, axis: int, combiner: Combiner | None = None) -> Value:
    """`ops.scatter` for `indices` that may cover only part of `x` and of `updates`. A scalar update is repeated."""
    axis = _check_within(indices, x, axis)
    if updates.rank:
        _check_within(indices, updates, None)
    updates = _corner(updates, indices.shape) if updates.rank else ops.broadcast(updates, indices.shape)
    widths = [(0, 0 if at == axis else x.shape[at] - indices.shape[at]) for at in range(x.rank)]
    indices = as_int64(in_range(indices, x.shape[axis]))
    indices = ops.pad(indices, ops.scalar(x.shape[axis], dtypes.int64), widths=widths)
    return _scatter(x, indices, ops.pad(updates, widths=widths), axis, combiner)


def _check_within(indices: Value, x: Value, axis: int | None) -> int:
    check_rank(f"The indices into {x.type}", indices, x.rank)
    free = -1 if axis is None else axis_index(axis, x.rank)
    if not all(at == free or fits(indices.shape[at], x.shape[at]) for at in range(x.rank)):
        raise ShapeError(f"The indices {indices.type} reach beyond {x.type}.")
    return free


def _corner(x: Value, shape: dims.Shape) -> Value:
    return ops.section(x, [0] * x.rank, [1] * x.rank, shape)


def scatter_slices(x: Value, indices: Value, updates: Value, axis: int, combiner: Combiner | None = None) -> Value:
    """The reverse of `take`: combines `updates` into the slices of `x` at `indices`."""
    return scatter_or_drop(x, in_range(indices, length_of(x, axis)), updates, axis, combiner)


def scatter_or_drop(x: Value, indices: Value, updates: Value, axis: int, combiner: Combiner | None = None) -> Value:
    """`scatter_slices`, in which an index out of range writes nothing."""
    axis = axis_index(axis, x.rank)
    updates = ops.broadcast(updates, replace_at(x.shape, axis, *indices.shape))
    flat = ops.reshape(updates, replace_at(x.shape, axis, indices.size))
    return _scatter(x, ops.along(indices, axis, x.rank), flat, axis, combiner)


def _scatter(x: Value, indices: Value, updates: Value, axis: int, combiner: Combiner | None) -> Value:
    """Half floats are rounded once, however many updates meet in one place."""
    if combiner not in ("add", "multiply"):
        return ops.scatter(x, indices, updates, axis, combiner)
    return ops.cast(ops.scatter(ops.widen(x), indices, ops.widen(updates), axis, combiner), x.dtype)


def gather_nd(x: Value, coordinates: Value) -> Value:
    """The slices of `x` whose leading coordinates lie along the last axis of `coordinates`."""
    return _read(ops.take, *_as_rows(x, coordinates), 0)


def scatter_nd(x: Value, coordinates: Value, updates: Value, combiner: Combiner | None = None) -> Value:
    rows, indices = _as_rows(x, coordinates)
    return ops.reshape(scatter_or_drop(rows, indices, updates, 0, combiner), x.shape)


def _as_rows(x: Value, coordinates: Value) -> tuple[Value, Value]:
    """`x` with the addressed axes merged into one, and the indices into that."""
    check_least_rank("The coordinates", coordinates, 1)
    depth = int(coordinates.shape[-1])
    check_least_rank(f"A tensor addressed by {depth} coordinates", x, depth)
    if depth == 1:
        return x, in_range(ops.squeeze(coordinates, -1), x.shape[0])
    indices = ops.full(coordinates.shape[:-1], 0, dtypes.int64)
    for axis, length in enumerate(x.shape[:depth]):
        place = as_int64(in_range(select(coordinates, -1, axis), length))
        indices = indices * length + ops.where(place < 0, place + length, place)
    return ops.reshape(x, (dims.product(x.shape[:depth]), *x.shape[depth:])), indices


def one_hot(indices: Value, depth: Dim, axis: int) -> Value:
    """A mask with a new `axis` of `depth`. It holds nowhere for an index that is negative or too large."""
    classes = ops.along(ops.iota(length=depth), axis, indices.rank + 1)
    return ops.equal(ops.expand_dims(as_int64(indices), axis), classes)


def masked_select(x: Value, mask: Value) -> Value:
    shape = ops.broadcast_shapes(x.shape, mask.shape)
    return ops.take(flatten(ops.broadcast(x, shape)), ops.true_positions(ops.broadcast(mask, shape)), 0)


def masked_scatter(x: Value, mask: Value, source: Value) -> Value:
    """`x` with the elements of `source`, in order, where `mask` holds."""
    mask = ops.broadcast(mask, x.shape)
    turns = ops.accumulate(ops.cast(flatten(mask), dtypes.int64), "add", 0) - 1
    turns = ops.checked(turns, turns < source.size, Fault("index", "The mask picks more than the source holds."))
    return ops.where(mask, ops.take(flatten(source), ops.reshape(turns, x.shape), 0), x)


def nonzero(x: Value) -> list[Value]:
    """For each axis, the coordinates of the elements other than 0, in row-major order."""
    positions = ops.true_positions(ops.cast(x, dtypes.bool_))
    return [ops.fmod(positions / dims.product(x.shape[axis + 1 :]), length) for axis, length in enumerate(x.shape)]


def reverse_sequences(x: Value, lengths: Value, axis: int, batch_axis: int) -> Value:
    """Reverses the first `lengths[i]` elements along `axis`, for each entry `i` of `batch_axis`."""
    check_shape("The lengths of the sequences", lengths, (length_of(x, batch_axis),))
    steps = ops.along(ops.iota(length=length_of(x, axis)), axis, x.rank)
    ends = ops.along(as_int64(valid_lengths(lengths, length_of(x, axis))), batch_axis, x.rank)
    return ops.gather(x, ops.where(steps < ends, ends - 1 - steps, steps), axis)


def top_k(x: Value, count: Dim, axis: int, largest: bool = True) -> tuple[Value, Value]:
    """The `count` extreme elements in order, and their int64 positions. Of equal ones, the earlier comes first."""
    positions = part(ops.argsort(x, axis, descending=largest), axis, 0, count)
    return ops.gather(x, positions, axis), positions
