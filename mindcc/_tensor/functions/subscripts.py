"""`x[key]` and `x[key] = value`, by NumPy's rules.

A key acts in two steps. Its slices and integers cut each axis apart from the others; its index tensors then pick
from what is left, all together.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mindcc._tensor.functions.arguments import as_value
from mindcc._tensor.operation import operation, unwrap, view
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.assumptions import agree
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import ArgumentError, Error, Fault, ShapeError
from mindcc.ir.formulas import indexing
from mindcc.ir.formulas.rearranging import part
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value
from mindcc.primitives.arguments import to_host
from mindcc.primitives.promotion import in_type

_WHOLE = slice(None)


class SubscriptError(Error, IndexError):
    """An index is out of range, or of a kind that cannot index."""


def get_item(x: Tensor, key: object) -> Tensor:
    """A view, unless the key holds tensors or lists."""
    entries = _unwrapped(key)
    bounds = [bound for entry in entries for bound in (_ends(entry) if isinstance(entry, slice) else [entry])]
    return (_copied if any(isinstance(bound, Value | list | tuple) for bound in bounds) else _viewed)(x, entries)


def set_item(x: Tensor, key: Any, value: Any) -> None:
    x._write(unwrap(assigned(x._value, _unwrapped(key), value)))


def _check_index(index: object, length: Dim) -> None:
    if isinstance(index, int) and not -dims.upper(length) <= index < dims.upper(length):
        raise SubscriptError(f"The index {index} is out of range for an axis of length {length}.")


def _ends(entry: slice) -> tuple[Any, ...]:
    return entry.start, entry.stop, entry.step


def _unwrapped(key: Any) -> tuple[Any, ...]:
    entries = unwrap(key if isinstance(key, tuple) else (key,))
    return tuple(slice(*unwrap(_ends(entry))) if isinstance(entry, slice) else entry for entry in entries)


@dataclass(frozen=True)
class _Key:
    """A key for one tensor, with neither masks nor an ellipsis."""

    cuts: Sequence[Dim | slice | Value]  # for each axis of the tensor; a value here is a scalar
    kept: Sequence[int | None]  # for each axis after the cuts, its axis in the tensor; None for a new one
    indices: dict[int, Value]  # the index tensors, by their axes after the cuts
    place: int  # where their common shape stands in the result

    @staticmethod
    def of(x: Value, key: Sequence[Any]) -> "_Key":
        entries = [_entry(entry) for entry in key]
        spare = x.rank - sum(map(_axes_used, entries))
        if spare < 0 or entries.count(...) > 1:
            raise SubscriptError(f"The subscript has too many indices or ellipses for {x.type}.")
        picking = [at for at, entry in enumerate(entries) if isinstance(entry, Dim | Value)]
        cuts: list[Dim | slice | Value] = []
        kept: list[int | None] = []
        indices: dict[int, Value] = {}
        for entry in entries if ... in entries else [*entries, ...]:
            if isinstance(entry, Value) and _is_mask(entry) and not entry.rank:
                indices[len(kept)], entry = ops.true_positions(entry), None
            if entry is None:
                kept.append(None)
                continue
            for item in [_WHOLE] * spare if entry is ... else _per_axis(entry, x.shape[len(cuts) :]):
                if isinstance(item, Value) and item.rank:
                    indices[len(kept)], item = item, _WHOLE
                if isinstance(item, slice):
                    kept.append(len(cuts))
                cuts.append(item)
        are_adjacent = bool(indices) and picking[-1] - picking[0] == len(picking) - 1
        return _Key(cuts, kept, indices, min(indices) if are_adjacent else 0)

    def cut(self, x: Value) -> Value:
        for axis, cut in enumerate(self.cuts):
            x = _cut_axis(x, axis, cut)
        return ops.reshape(x, [1 if axis is None else x.shape[axis] for axis in self.kept])

    def coordinates(self) -> Value:
        try:
            shape = ops.broadcast_shapes(*(index.shape for index in self.indices.values()))
        except ShapeError as error:
            raise SubscriptError(f"The index tensors do not fit together. {error}") from None
        return ops.stack([ops.broadcast(indexing.as_int64(index), shape) for index in self.indices.values()], -1)

    def picked_first(self) -> list[int]:
        return [*self.indices, *(axis for axis in range(len(self.kept)) if axis not in self.indices)]

    def result_order(self, index_rank: int) -> list[int]:
        """The transposition that moves the axes of the indices from the front to their place."""
        others = range(index_rank, index_rank + len(self.kept) - len(self.indices))
        return [*others[: self.place], *range(index_rank), *others[self.place :]]


def _entry(entry: Any) -> Any:
    if isinstance(entry, list | tuple | range | bool):
        entry = as_value(entry)
    if isinstance(entry, slice):
        start, stop, step = map(_bound, _ends(entry))
        if not isinstance(step, int | None):
            raise ArgumentError("The step of a slice must be known before the run. Use a Python integer.")
        return slice(start, stop, step)
    if isinstance(entry, Value) and entry.dtype not in dtypes.FLOATS:
        return entry
    if entry is ... or isinstance(entry, Dim | None):
        return entry
    shown = entry.type if isinstance(entry, Value) else repr(entry)
    raise SubscriptError(f"{shown} cannot index. Use integers, slices, None, ..., or tensors of integers or bools.")


def _bound(bound: Any) -> Dim | Value | None:
    if isinstance(bound, Value) and bound.size == 1 and bound.dtype in dtypes.INTEGERS:
        bound = to_host(bound)
        return indexing.as_int64(bound) if isinstance(bound, Value) else bound
    if not isinstance(bound, Dim | None):
        raise ArgumentError(f"The bounds of a slice must be integers, not {bound!r}.")
    return bound


def _is_mask(entry: Any) -> bool:
    return isinstance(entry, Value) and entry.dtype == dtypes.bool_


def _axes_used(entry: Any) -> int:
    return entry.rank if _is_mask(entry) else int(entry is not None and entry is not ...)


def _per_axis(entry: Any, lengths: Shape) -> list[Any]:
    if _is_mask(entry):
        if not agree(entry.shape, lengths[: entry.rank]):
            raise SubscriptError(f"The mask {entry.type} does not match axes of {list(lengths[: entry.rank])}.")
        return indexing.nonzero(entry)
    _check_index(entry, lengths[0])
    return [entry]


def _cut_axis(x: Value, axis: int, cut: Dim | slice | Value) -> Value:
    """An integer leaves an axis of length 1."""
    if not isinstance(cut, slice):
        return ops.expand_dims(indexing.pick(x, axis, cut), axis)
    if cut == _WHOLE:
        return x
    return indexing.slice_between(x, axis, cut.start, cut.stop, 1 if cut.step is None else cut.step)


def _subscript(x: Value, entries: Sequence[Any]) -> Value:
    key = _Key.of(x, entries)
    x = key.cut(x)
    if not key.indices:
        return x
    if list(key.indices) == [key.place]:
        return indexing.take(x, key.indices[key.place], key.place)
    coordinates = key.coordinates()
    picked = indexing.gather_nd(ops.transpose(x, key.picked_first()), coordinates)
    return ops.transpose(picked, key.result_order(coordinates.rank - 1))


_viewed, _copied = view(_subscript), operation(_subscript)


@operation
def assigned(x: Value, entries: Sequence[Any], value: Any, combiner: Combiner | None = None) -> Value:
    """`x` with `value` in the places that the key `entries` names, or combined into those that its tensors name."""
    value = in_type(as_value(value) if isinstance(value, list | tuple | str | None) else value, x.dtype)
    key = _Key.of(x, entries)
    masks = [entry for entry in map(_entry, entries) if isinstance(entry, Value) and entry.rank]

    def write(old: Value) -> Value:
        if not key.indices:
            return _fitted(value, old.shape)
        is_one_mask = len(masks) == 1 and _is_mask(masks[0]) and masks[0].rank == len(key.indices)
        if is_one_mask and not combiner and _is_alike(value, key):
            shape = [size if axis in key.indices else 1 for axis, size in enumerate(old.shape)]
            return ops.where(ops.reshape(masks[0], shape), _fitted(value, old.shape), old)
        return _scattered(old, key, value, combiner)

    def replace(old: Value) -> Value:
        return ops.reshape(write(ops.reshape(old, [1 if at is None else old.shape[at] for at in key.kept])), old.shape)

    expected = {} if key.indices else dict(zip(reversed(key.kept), reversed(value.shape), strict=False))
    return _replaced(x, key.cuts, expected, replace)


def _is_alike(value: Value, key: _Key) -> bool:
    """Whether every place that the index tensors pick gets the same elements."""
    trailing = len(key.kept) - max(key.indices) - 1
    return dims.product(value.shape[: max(value.rank - trailing, 0)]) == 1


def _scattered(old: Value, key: _Key, value: Value, combiner: Combiner | None) -> Value:
    coordinates, rows = key.coordinates(), ops.transpose(old, key.picked_first())
    shape = (*coordinates.shape[:-1], *rows.shape[len(key.indices) :])
    order = key.result_order(coordinates.rank - 1)
    wanted = [shape[axis] for axis in order]
    if value.rank >= len(wanted) - key.place:
        value = _shortened(value, key.place - len(wanted), wanted[key.place])
    updates = ops.transpose(_fitted(value, wanted), _inverse(order))
    return ops.transpose(indexing.scatter_nd(rows, coordinates, updates, combiner), _inverse(key.picked_first()))


def _shortened(value: Value, axis: int, count: Dim) -> Value:
    """`value` for as many places as a mask picks, if only the run can tell that number."""
    if isinstance(count, int) or value.shape[axis] in (1, count):
        return value
    return ops.take(value, _as_many(ops.iota(length=count), count, value.shape[axis]), axis)


def _as_many(x: Value, places: Dim, values: Dim) -> Value:
    """`x`, provided that an assignment has a value for each of its places."""
    fault = Fault("value", f"An assignment of {values} values meets another number of places.")
    return ops.checked(x, ops.equal(ops.scalar(places, dtypes.int64), values), fault)


def _inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)


def _fitted(value: Value, shape: Sequence[Dim]) -> Value:
    extra = max(value.rank - len(shape), 0)
    return ops.broadcast(ops.squeeze(value, range(extra)), shape)


def _replaced(
    x: Value,
    cuts: Sequence[Dim | slice | Value],
    expected: dict[int | None, Dim],
    replace: Callable[[Value], Value],
    axis: int = 0,
) -> Value:
    """`x` with `replace` applied to what `cuts` leave. `expected` has the lengths of what will be written, by axis."""
    if axis == x.rank:
        return replace(x)
    cut, length = cuts[axis], x.shape[axis]
    if cut == _WHOLE:
        return _replaced(x, cuts, expected, replace, axis + 1)
    places = _cut_axis(ops.iota(length=length), 0, cut)
    if places.data is not None and places.size and (places.data[1:] - places.data[:-1] == 1).all():
        start, stop = int(places.data[0]), int(places.data[-1]) + 1
        middle = _replaced(part(x, axis, start, stop - start), cuts, expected, replace, axis + 1)
        return ops.concat(part(x, axis, 0, start), middle, part(x, axis, stop, length - stop), axis=axis)
    if isinstance(cut, Value):
        places = indexing.in_range(ops.reshape(cut, (1,)), length)
    elif not isinstance(places.size, int) and expected.get(axis, 1) not in (1, places.size):
        places = ops.take(places, _as_many(ops.iota(length=expected[axis]), places.size, expected[axis]), 0)
    middle = _replaced(ops.take(x, places, axis), cuts, expected, replace, axis + 1)
    return indexing.scatter_or_drop(x, places, middle, axis)
