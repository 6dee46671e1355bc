"""A write to a part of a large tensor, through any depth of views, becomes one scatter, which can work in place.

As traced, each level cuts a part out, changes it, and puts it back by a concatenation or a scatter.
"""

from typing import NamedTuple

from mindcc.codegen.indexing import base_index, base_of, counters_of, flatten, view_strides
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value

_NOWHERE = 2**40
_LARGE_BYTES = 16 << 10
_MOST_CHANGED = 4  # one element in so many


class _Patch(NamedTuple):
    """`elements` go to the `places` along each axis. Without any, they fill that axis."""

    places: tuple[Value | None, ...]
    elements: Value


@rule(ops.concat, ops.scatter)
def scatter_once(value: Value, _: IsPrivate) -> Value | None:
    if dims.symbols(value.size) or value.type.max_bytes < _LARGE_BYTES:
        return None
    sources = [base_of(x) for x in (value.args[:1] if value.op is ops.scatter else value.args)]
    base = next((x for x in sources if x.size == value.size and x.op in (ops.parameter, ops.scatter)), None)
    if base is None:
        return None
    old = ops.reshape(base, value.shape)
    places, elements = _patch(value, old)
    axes = [axis for axis, found in enumerate(places) if found]
    if len(axes) < 1 + (value.op is ops.scatter) or dims.upper(elements.size) * _MOST_CHANGED > int(value.size):
        return None
    first, end = axes[0], axes[-1] + 1
    flat, is_inside = ops.scalar(0, dtypes.int64), ops.constant(True)
    for axis in range(first, end):
        length = value.shape[axis]
        at = ops.along(ops.cast(places[axis] or ops.iota(length=length), dtypes.int64), axis - first, end - first)
        flat, is_inside = (
            flat * length + ops.where(at < 0, at + length, at),
            is_inside & (at >= -length) & (at < length),
        )
    old, elements = (
        ops.reshape(x, (*x.shape[:first], dims.product(x.shape[first:end]), *x.shape[end:])) for x in (old, elements)
    )
    indices = ops.reshape(ops.where(is_inside, flat, old.shape[first]), (elements.shape[first],))
    return ops.reshape(ops.scatter(old, ops.along(indices, first, old.rank), elements, first), value.shape)


def _patch(new: Value, old: Value) -> _Patch:
    """What makes `new` of `old`."""
    if new.op is ops.reshape and _long_sizes(new.args[0]) == _long_sizes(new):
        return _reshaped(_patch(new.args[0], ops.reshape(old, new.args[0].shape)), new)
    if new.op is ops.scatter and not new.attrs["combiner"] and _are_same(new.args[0], old):
        axis, places = new.attrs["axis"], base_of(new.args[1])
        along = ops.along(ops.reshape(places, (places.size,)), axis, new.rank)
        if places.size == new.args[2].shape[axis] and _are_same(new.args[1], ops.broadcast(along, new.args[2].shape)):
            return _within(ops.reshape(places, (places.size,)), axis, _patch(new.args[2], ops.gather(old, along, axis)))
    if new.op is ops.concat and not dims.symbols(new.size):
        axis = new.attrs["axis"]
        starts = [dims.total(x.shape[axis] for x in new.args[:at]) for at in range(len(new.args))]
        parts = [(x, at, ops.narrow(old, axis, at, x.shape[axis])) for x, at in zip(new.args, starts, strict=True)]
        match [(x, at, before) for x, at, before in parts if not _are_same(x, before)]:
            case [(x, at, before)]:
                return _within(ops.iota(length=x.shape[axis]) + at, axis, _patch(x, before))
    return _Patch((None,) * new.rank, new)


def _within(places: Value, axis: int, patch: _Patch) -> _Patch:
    """Of the whole, for a `patch` of the part that `places` pick."""
    if (inner := patch.places[axis]) is not None:
        is_inside = (inner >= -places.size) & (inner < places.size)
        places = ops.where(is_inside, ops.cast(ops.take(places, inner, 0), dtypes.int64), _NOWHERE)
    return _Patch((*patch.places[:axis], places, *patch.places[axis + 1 :]), patch.elements)


def _reshaped(patch: _Patch, view: Value) -> _Patch:
    source = view.args[0]
    if any(places for places, size in zip(patch.places, source.shape, strict=True) if size == 1):
        return _Patch((None,) * view.rank, view)
    long = (
        entry
        for entry, size in zip(zip(patch.places, patch.elements.shape, strict=True), source.shape, strict=True)
        if size != 1
    )
    entries = [(None, 1) if size == 1 else next(long) for size in view.shape]
    return _Patch(tuple(places for places, _ in entries), ops.reshape(patch.elements, [size for _, size in entries]))


def _long_sizes(x: Value) -> list[Dim]:
    return [size for size in x.shape if size != 1]


def _are_same(a: Value, b: Value) -> bool:
    """Whether two views, or views of gathers, have the same elements."""
    if a.type != b.type or None in view_strides(a) + view_strides(b):
        return a is b
    if a.data is not None and b.data is not None:
        return a.dtype in dtypes.INTEGERS and bool((a.data == b.data).all())
    (_, index), first, second = counters_of(a.shape), base_of(a), base_of(b)
    offsets = [flatten(base_index(x, index, base), base.shape) for x, base in ((a, first), (b, second))]
    are_gathers = first.op is second.op is ops.gather and first.attrs == second.attrs
    return offsets[0] == offsets[1] and (
        first is second or (are_gathers and all(map(_are_same, first.args, second.args)))
    )
