"""Spreads scatters, sorts and running totals over many blocks, where a line is long. No step depends on timing."""

import math

from mindcc.codegen.cuda import sizing
from mindcc.codegen.cuda_ops import distinct, merged, segment_totals
from mindcc.codegen.indexing import base_of, view_strides
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.graph import Graph, walk
from mindcc.ir.operator import View, replace_at
from mindcc.ir.rewrite import IsPrivate, rewrite, rule
from mindcc.ir.value import Value

_SORTED_TOGETHER, _SUMMED_TOGETHER = 1024, 2048  # by one block
_ENOUGH_LINES = sizing.BUSY_THREADS // sizing.BLOCK


def spread(graph: Graph) -> Graph:
    """Each rule must see what the next would take apart."""
    for step in sort_updates, select_first, sort_in_runs, accumulate_in_runs:
        graph = rewrite(graph, [step])
    return graph


@rule(ops.scatter)
def sort_updates(value: Value, _: IsPrivate) -> Value | None:
    """Of the updates of one place, one is left: the last, or their total."""
    (x, indices, updates), axis, combiner = value.args, value.attrs["axis"], value.attrs["combiner"]
    length, count = x.shape[axis], dims.upper(updates.shape[axis])
    views = walk([indices], stop=lambda x: not isinstance(x.op, View))
    if count <= sizing.MOST_RIVALS or any(view.op is distinct for view in views):
        return None
    if indices.rank == 1 and _packs(indices, length):
        return value.with_args([x, distinct(indices), updates])
    places, end = ops.cast(_unrepeated(indices, axis), dtypes.int64), ops.scalar(length, dtypes.int64)
    places = ops.where(places < 0, places + end, places)
    places = ops.where((places < 0) | (places > end), end, places)
    order = ops.argsort(places, axis)
    places, updates = ops.gather(places, order, axis), ops.gather(updates, order, axis)
    steps = ops.along(ops.iota(length=places.shape[axis]), axis, x.rank)
    if combiner:
        reach, totals = 1 << math.isqrt(count).bit_length(), ops.widen(updates)
        for stride, limit in (1, reach), (reach, count):
            segments = ops.broadcast(places, updates.shape)
            totals = segment_totals(totals, segments, axis=axis, combiner=combiner, stride=stride, reach=limit)
        updates, neighbours = ops.cast(totals, x.dtype), steps - 1
    else:
        neighbours = steps + 1
    has_neighbour = (neighbours >= 0) & (neighbours < ops.scalar(places.shape[axis], dtypes.int64))
    places = ops.where(has_neighbour & ops.equal(ops.gather(places, neighbours, axis), places), end, places)
    return value.with_args([x, distinct(ops.broadcast(places, updates.shape)), updates])


@rule(ops.section)
def select_first(value: Value, is_private: IsPrivate) -> Value | None:
    """For the few greatest or least, each merging drops what can no longer be among them."""
    (order,) = value.args
    if order.op is not ops.argsort or not is_private(order) or any(start != 0 for start in value.attrs["starts"]):
        return None
    axis = order.attrs["axis"]
    is_prefix = set(value.attrs["steps"]) == {1} and value.shape == replace_at(order.shape, axis, value.shape[axis])
    return _sorted(order, value.shape[axis]) if is_prefix and dims.upper(order.shape[axis]) > _SORTED_TOGETHER else None


@rule(ops.argsort)
def sort_in_runs(value: Value, _: IsPrivate) -> Value | None:
    return _sorted(value, value.shape[value.attrs["axis"]]) if _is_long(value, _SORTED_TOGETHER) else None


@rule(ops.accumulate)
def accumulate_in_runs(value: Value, _: IsPrivate) -> Value | None:
    (x,), axis, combiner = value.args, value.attrs["axis"], value.attrs["combiner"]
    if not _is_long(value, _SUMMED_TOGETHER):
        return None
    identity = ops.identity(combiner, x.dtype)
    within = ops.accumulate(_in_runs(x, axis, _SUMMED_TOGETHER, identity), combiner, axis + 1)
    ends = ops.accumulate(ops.narrow(within, axis + 1, _SUMMED_TOGETHER - 1, 1), combiner, axis)
    steps = ops.iota(length=x.shape[axis])
    run = ops.divide(steps, _SUMMED_TOGETHER)
    before = ops.where(ops.along(run > 0, axis, x.rank), ops.take(ops.squeeze(ends, axis + 1), run - 1, axis), identity)
    own = ops.take(_joined(within, axis), steps, axis)
    combined: Value = getattr(ops, combiner)(before, own)
    return combined


def _sorted(order: Value, count: Dim) -> Value:
    """The first `count` of an argsort. Blocks sort runs, which are then merged by pairs."""
    (x,), axis, descending = order.args, order.attrs["axis"], order.attrs["descending"]
    greatest = math.nan if x.dtype in dtypes.FLOATS else ops.identity("minimum", x.dtype)
    runs = _in_runs(x, axis, _SORTED_TOGETHER, ops.identity("maximum", x.dtype) if descending else greatest)
    kept, span, x = max(dims.upper(count), 1), _SORTED_TOGETHER, _joined(runs, axis)
    within = ops.narrow(ops.argsort(runs, axis + 1, descending), axis + 1, 0, min(kept, span))
    found = _joined(within + ops.along(ops.iota(length=runs.shape[axis]) * span, axis, runs.rank), axis)
    while span < (most := dims.upper(x.shape[axis])):
        room = dims.minimum(dims.ceil_div(x.shape[axis], 2 * span) * min(kept, 2 * span), x.shape[axis])
        length = room if 2 * span < most else count
        found = merged(x, found, axis=axis, descending=descending, span=span, kept=kept, length=length)
        span *= 2
    return found


def _is_long(value: Value, run: int) -> bool:
    axis = value.attrs["axis"]
    lines = dims.upper(dims.product(replace_at(value.shape, axis)))
    return dims.upper(value.shape[axis]) > 2 * run and lines < _ENOUGH_LINES


def _in_runs(x: Value, axis: int, run: int, fill: float) -> Value:
    runs = dims.ceil_div(x.shape[axis], run)
    widths = [(0, (runs * run - size) * (at == axis)) for at, size in enumerate(x.shape)]
    return ops.reshape(ops.pad(x, ops.scalar(fill, x.dtype), widths=widths), replace_at(x.shape, axis, runs, run))


def _joined(runs: Value, axis: int) -> Value:
    return ops.reshape(runs, (*runs.shape[:axis], dims.product(runs.shape[axis : axis + 2]), *runs.shape[axis + 2 :]))


def _unrepeated(x: Value, but: int) -> Value:
    """With length 1 along each axis over which it is merely broadcast."""
    strides = x.data.strides if x.data is not None else view_strides(x)
    for axis, stride in enumerate(strides):
        if stride == 0 and axis != but and dims.bounds(x.shape[axis])[0] > 0:
            x = ops.narrow(x, axis, 0, 1)
    return x


def _packs(slots: Value, length: Dim) -> bool:
    """Whether they number the true elements of a vector, and lie outside for the others."""
    match slots:
        case Value(ops.where, (mask, Value(ops.add | ops.subtract, (counts, shift)), other)):
            match counts:
                case Value(ops.accumulate, (Value(ops.cast, (source,)),)) if counts.attrs["combiner"] == "add":
                    is_from_zero = _is_all(shift, 1 if slots.args[1].op is ops.subtract else -1)
                    return source is mask and counts.dtype == dtypes.int64 and is_from_zero and _is_all(other, length)
    return False


def _is_all(x: Value, size: Dim) -> bool:
    x = base_of(x)
    return x.attrs["size"] == size if x.op is ops.dimension else x.data is not None and bool((x.data == size).all())
