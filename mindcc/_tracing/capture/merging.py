"""What variables hold after ways through a function have met: what they agree on stays, the rest becomes tensors.

A *state* maps each way on which the code may be (running, returned, broken out of a loop) to its variables. A *pattern*
is a state with slots for what differs, which a `cond` or a loop fills.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from mindcc._tensor import control, trees
from mindcc._tensor.operation import unwrap
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.graph import is_measured, without_inner_sizes
from mindcc.ir.value import Type, Value

State: TypeAlias = dict[int, dict[str, Any]]

UNBOUND = object()
IRRELEVANT = object()
"""What a variable holds on a way that is not taken."""


@dataclass(frozen=True)
class Unsettled:
    """A variable that no one tensor can stand for. That is an error only if it is read."""

    reason: str


@dataclass(eq=False)
class _Slot:
    type: Type
    is_number: bool  # it stands for Python's numbers, which take the type of a tensor that they meet
    origins: set[int]


@dataclass(frozen=True, eq=False)
class _Varying:
    structure: trees.Structure
    leaves: list[Any]  # some are slots


class _Mismatch(Exception):
    pass


class Merger:
    """`since` is the serial at which the ways parted, and `place` the line. Only a branch `gives_sizes`."""

    def __init__(self, since: int, place: str, gives_sizes: bool = False) -> None:
        self._since, self._place, self._sharing = since, place, control.active().sharing
        self._gives_sizes = gives_sizes

    def join(self, first: State, second: State) -> State:
        """The pattern of both. It is `first` itself if that covers `second`."""
        joint = {
            way: {
                name: self._join(_get(first, way, name), _get(second, way, name))
                for name in first.get(way, {}) | second.get(way, {})
            }
            for way in first | second
        }
        is_same = all(x is _get(first, way, name) for way in joint for name, x in joint[way].items())
        return first if is_same and joint.keys() == first.keys() else joint

    def values(self, pattern: State, state: State) -> list[Value]:
        """What `state` puts into the slots of `pattern`, as the current scope sees it."""
        found = []
        with self._sharing.unchecked():
            for way, name, varying in _varying(pattern):
                thing = _get(state, way, name)
                leaves = [0] * len(varying.leaves) if thing is IRRELEVANT else trees.leaves(thing)
                pairs = zip(varying.leaves, leaves, strict=True)
                found += [_as_value(leaf, slot.type) for slot, leaf in pairs if isinstance(slot, _Slot)]
        return found

    def fill(self, pattern: State, values: Sequence[Value]) -> State:
        state, remaining = {way: dict(variables) for way, variables in pattern.items()}, iter(values)
        for way, name, varying in _varying(pattern):
            leaves = [self._tensor(x, next(remaining)) if isinstance(x, _Slot) else x for x in varying.leaves]
            state[way][name] = trees.unflatten(varying.structure, leaves)
        return state

    def _tensor(self, slot: _Slot, value: Value) -> Tensor:
        tensor = Tensor._of(value)
        tensor._is_number = slot.is_number
        self._sharing.add(tensor._mc_born, slot.origins)
        return tensor

    def _join(self, first: Any, second: Any) -> Any:
        if first is second or isinstance(first, Unsettled):
            return first
        if isinstance(second, Unsettled):
            return second
        try:
            if second is IRRELEVANT or first is IRRELEVANT:
                return self._alone(first if second is IRRELEVANT else second)
            if first is UNBOUND or second is UNBOUND:
                raise _Mismatch("is assigned on only one way")
            (ours, structure), (theirs, other) = _flatten(first), _flatten(second)
            if structure != other:
                raise _differing(first, second)
            return _patterned(
                first, structure, ours, [self._join_leaf(*pair) for pair in zip(ours, theirs, strict=True)]
            )
        except _Mismatch as mismatch:
            return Unsettled(f"{mismatch} through the tensor condition at {self._place}")

    def _alone(self, thing: Any) -> Any:
        """What was made on one way only must still be handed out of it."""
        leaves, structure = _flatten(thing)
        return _patterned(thing, structure, leaves, [self._slot(x) if self._is_inner(x) else x for x in leaves])

    def _is_inner(self, leaf: object) -> bool:
        if isinstance(leaf, dims.Formula):
            return is_measured(leaf, self._since)
        return isinstance(leaf, Tensor) and leaf._mc_born > self._since

    def _join_leaf(self, first: Any, second: Any) -> Any:
        if _is_same(first, second) and not self._is_inner(first):
            return first
        if not all(
            isinstance(x, _Slot | Tensor | dims.Formula | int | float | np.number | np.bool_) for x in (first, second)
        ):
            raise _differing(first, second)
        a, b = self._slot(first), self._slot(second)
        wider = max(a, b, key=lambda slot: (_kind(slot.type.dtype), not slot.is_number))
        fits = len(a.type.shape) == len(b.type.shape) if self._gives_sizes else a.type.shape == b.type.shape
        if not (fits and all(x.is_number or x.type.dtype == wider.type.dtype for x in (a, b))):
            raise _differing(first, second)
        is_number, is_older = a.is_number and b.is_number, any(x < self._since for x in b.origins - a.origins)
        if (a.type, a.is_number) == (wider.type, is_number) and not is_older:
            a.origins |= b.origins
            return a
        return _Slot(wider.type, is_number, a.origins | b.origins)

    def _slot(self, leaf: Any) -> _Slot:
        if isinstance(leaf, _Slot):
            return leaf
        if not isinstance(leaf, Tensor):
            return _Slot(Type(_number_type(leaf), ()), True, set())
        base = (leaf._view[0] if leaf._view else leaf)._mc_born
        if base in self._sharing.stale:
            raise _Mismatch(f"may have changed with another tensor, at {self._sharing.stale[base]}, on one way")
        if not self._gives_sizes and any(map(self._is_inner, leaf.shape)):
            raise _Mismatch("gets a size that depends on the data on one way")
        return _Slot(
            without_inner_sizes(unwrap(leaf).type, self._since), leaf._is_number, set(self._sharing.origins(base))
        )


def slot_types(pattern: State) -> list[Type]:
    return [leaf.type for _, _, varying in _varying(pattern) for leaf in varying.leaves if isinstance(leaf, _Slot)]


def _get(state: State, way: int, name: str) -> Any:
    return state[way].get(name, UNBOUND) if way in state else IRRELEVANT


def _varying(pattern: State) -> Iterator[tuple[int, str, _Varying]]:
    return ((way, name, x) for way in pattern for name, x in pattern[way].items() if isinstance(x, _Varying))


def _flatten(thing: Any) -> tuple[list[Any], trees.Structure]:
    return (thing.leaves, thing.structure) if isinstance(thing, _Varying) else trees.flatten(thing)


def _patterned(thing: Any, structure: trees.Structure, old: list[Any], new: list[Any]) -> Any:
    return thing if all(a is b for a, b in zip(old, new, strict=True)) else _Varying(structure, new)


def _is_same(first: object, second: object) -> bool:
    if first is second:
        return True
    if type(first) is not type(second):
        return False
    if isinstance(first, dims.Formula):
        return first == second
    return isinstance(first, int | float | str | bytes | range | np.generic) and repr(first) == repr(second)


def _number_type(number: Any) -> DType:
    if isinstance(number, bool | np.bool_):
        return dtypes.bool_
    return dtypes.float32 if isinstance(number, float | np.floating) else dtypes.int64


def _kind(dtype: DType) -> int:
    return 2 if dtype in dtypes.FLOATS else int(dtype != dtypes.bool_)


def _as_value(leaf: Any, type: Type) -> Value:
    return ops.cast(leaf._value, type.dtype) if isinstance(leaf, Tensor) else ops.full(type.shape, leaf, type.dtype)


def _differing(first: Any, second: Any) -> _Mismatch:
    return _Mismatch(f"is {_describe(first)} on one way and {_describe(second)} on another")


def _describe(thing: Any) -> str:
    if isinstance(thing, _Varying):
        thing = trees.unflatten(thing.structure, thing.leaves)
    if isinstance(thing, _Slot | Tensor):
        with control.active().sharing.unchecked():
            return str(thing.type if isinstance(thing, _Slot) else thing._value.type)
    if isinstance(thing, tuple | list | dict):
        return f"a {type(thing).__name__} of {len(thing)}"
    return f"{thing!r:.40}" if isinstance(thing, int | float | str | None) else f"a {type(thing).__name__}"
