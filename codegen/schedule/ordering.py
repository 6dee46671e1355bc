"""Orders kernels so that the most bytes alive at once are few. The best order is NP-hard, so this is a beam search."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mindcc.codegen.buffers import Buffer
from mindcc.codegen.fusion import Group
from mindcc.ir import ops
from mindcc.ir.graph import Graph
from mindcc.ir.value import Value

_WIDEST_BEAM = 64
_SEARCH_STEPS = 20_000  # shared among all kernels: a long graph gets a narrow beam


class _Prefix(NamedTuple):
    """The start of an order. Sets of groups are bit masks."""

    peak: int
    alive: int
    done: int
    ready: int
    order: tuple[int, ...]


def for_least_memory(
    graph: Graph, groups: Sequence[Group], given: Mapping[Value, Buffer], destinations: Mapping[Value, Buffer]
) -> list[Group]:
    """`given` is where the graph's parameters lie, and `destinations` where its results must go."""
    if graph.sizes:  # what follows the measuring of a size depends on it in ways that reads do not show
        return list(groups)
    search = _Search(groups, given, destinations)
    original, beam = search.start, [search.start]
    width = max(1, min(_WIDEST_BEAM, _SEARCH_STEPS // max(len(groups), 1)))
    for at in range(len(groups)):
        original = search.extend(original, at)
        longer = sorted(search.extend(prefix, ready) for prefix in beam for ready in _members(prefix.ready))
        beam = sorted({prefix.done: prefix for prefix in reversed(longer)}.values())[:width]
    return [groups[at] for at in (beam[0] if beam[0].peak < original.peak else original).order]


class _Search:
    def __init__(
        self, groups: Sequence[Group], given: Mapping[Value, Buffer], destinations: Mapping[Value, Buffer]
    ) -> None:
        self.writes = [set(_written(group)) for group in groups]
        self.reads = [set(map(_whole, group.reads)) for group in groups]
        self.writers, self.readers = _users(self.writes), _users(self.reads)
        self.results = set(map(_whole, destinations))
        old_values = {buffer: value for value, buffer in given.items()}
        self.replaced = {_whole(new): old_values[place] for new, place in destinations.items() if place in old_values}
        self.needs, self.followers = [0] * len(groups), [0] * len(groups)
        for at, group in enumerate(groups):
            # The pieces of a concatenation, a padding or a loop's initial values come before its anchor.
            for value in {*self.reads[at], *filter(None, [group.anchor])}:
                self.needs[at] |= self.writers[value] & ~(1 << at)
            for earlier in _members(self.needs[at]):
                self.followers[earlier] |= 1 << at
        self.start = _Prefix(0, 0, 0, sum(1 << at for at, needs in enumerate(self.needs) if not needs), ())

    def extend(self, prefix: _Prefix, at: int) -> _Prefix:
        done = prefix.done | 1 << at
        born = [value for value in self.writes[at] if not self.writers[value] & prefix.done]
        alive = prefix.alive + sum(_bytes(value) for value in born if self.takes_room(value, done))
        ended = [
            value
            for value in self.reads[at] | self.writes[at]
            if self.writers[value] and not (self.readers[value] | self.writers[value]) & ~done
        ]
        freed = sum(_bytes(value) for value in ended if value not in self.results)
        unblocked = sum(1 << later for later in _members(self.followers[at]) if not self.needs[later] & ~done)
        return _Prefix(
            max(prefix.peak, alive), alive - freed, done, (prefix.ready | unblocked) & ~done, (*prefix.order, at)
        )

    def takes_room(self, value: Value, done: int) -> bool:
        """A result goes straight to its place, unless the state that it replaces is still needed."""
        if value in self.replaced:
            return bool(self.readers[self.replaced[value]] & ~done)
        return value not in self.results


def _written(group: Group) -> Iterator[Value]:
    yield from group.stored
    yield from (piece.whole for piece in group.pieces)
    if group.anchor and group.anchor.type.parts:  # a loop, a branch or a custom operator, read through its results
        yield group.anchor


def _users(values_of_groups: Sequence[set[Value]]) -> defaultdict[Value, int]:
    users: defaultdict[Value, int] = defaultdict(int)
    for at, values in enumerate(values_of_groups):
        for value in values:
            users[value] |= 1 << at
    return users


def _members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def _whole(value: Value) -> Value:
    return value.args[0] if value.op is ops.result else value


def _bytes(value: Value) -> int:
    return sum(part.max_bytes for part in value.type.parts or [value.type])
