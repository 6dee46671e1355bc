"""Places every intermediate in one arena, so that those whose lifetimes overlap do not."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mindcc.codegen.buffers import Storage
from mindcc.codegen.program import Allocation
from mindcc.codegen.schedule.steps import Branch, Call, Choice, Measure, Repeat, Step, While
from mindcc.codegen.targets import aligned

_MOST_ROUNDS = 10
_MOST_PLACINGS = 2_000
_THOROUGHNESS = 10


def plan_arena(steps: Sequence[Step], thorough: bool = False) -> list[Allocation]:
    """Sets the place of each storage in the arena: the largest first, each in the lowest gap that holds it.

    Whatever ends up on top is moved to the front of the queue, and the best of such rounds is kept.
    """
    lifetimes = _Lifetimes(steps).spans
    sizes = {storage: aligned(storage.bytes) for storage in lifetimes}

    def place(queue: Sequence[Storage]) -> dict[Storage, int]:
        occupancy = _Occupancy(max((last for _, last in lifetimes.values()), default=0))
        return {storage: occupancy.take(sizes[storage], *lifetimes[storage]) for storage in queue}

    def top(places: dict[Storage, int]) -> Storage:
        return max(places, key=lambda storage: places[storage] + sizes[storage])

    rounds = [place(sorted(filter(sizes.get, lifetimes), key=lambda storage: -sizes[storage]))]
    effort = _THOROUGHNESS if thorough else 1
    for _ in range(min(effort * _MOST_ROUNDS, effort * _MOST_PLACINGS // len(rounds[0])) if rounds[0] else 0):
        rounds.append(place(list(dict.fromkeys([top(rounds[-1]), *rounds[-1]]))))
    best = min(rounds, key=lambda places: max((at + sizes[storage] for storage, at in places.items()), default=0))
    for storage in lifetimes:
        storage.place = best.get(storage, 0)
    return [Allocation(storage.place, sizes[storage], *lifetimes[storage]) for storage in lifetimes]


class _Ranges:
    """A set of addresses, as the rising list of the starts and ends of its ranges."""

    def __init__(self) -> None:
        self.edges: list[int] = []

    def add(self, start: int, end: int) -> None:
        low, high = bisect_left(self.edges, start), bisect_right(self.edges, end)
        self.edges[low:high] = [start] * (low % 2 == 0) + [end] * (high % 2 == 0)

    def skip(self, start: int, size: int) -> int:
        """The end of the last range that `size` bytes from `start` would meet, or else `start`."""
        before = bisect_left(self.edges, start + size)
        return max(start, self.edges[(before - 1) | 1]) if before else start


class _Occupancy:
    """What is taken when, in a segment tree over time: a long life then costs no more than a short one."""

    def __init__(self, latest: int) -> None:
        self.leaves = 1 << latest.bit_length()
        self.throughout: defaultdict[int, _Ranges] = defaultdict(_Ranges)
        self.at_times: defaultdict[int, _Ranges] = defaultdict(_Ranges)

    def take(self, size: int, first: int, last: int) -> int:
        """Takes the lowest `size` bytes that are free from `first` to `last`, and returns their place."""
        covered = list(self.nodes_within(first, last))
        met = {(self.leaves + time) >> level for time in (first, last) for level in range(self.leaves.bit_length())}
        taken = [self.at_times[node] for node in covered] + [self.throughout[node] for node in met]
        place = 0
        while (further := max(ranges.skip(place, size) for ranges in taken)) > place:
            place = further
        for node in covered:
            self.throughout[node].add(place, place + size)
        for node in met.union(covered):
            self.at_times[node].add(place, place + size)
        return place

    def nodes_within(self, first: int, last: int) -> Iterator[int]:
        """The fewest nodes that make up a span of time."""
        low, high = self.leaves + first, self.leaves + last + 1
        while low < high:
            yield from [low] * (low % 2) + [high - 1] * (high % 2)
            low, high = (low + 1) // 2, high // 2


class _Lifetimes:
    """The first and the last call during which each storage of the arena must keep its content."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.time = 0
        self.spans: dict[Storage, tuple[int, int]] = {}
        self.loops: list[tuple[int, int, set[Storage]]] = []
        self.visit(steps)
        # What is also used outside a loop must last through every turn of it.
        for start, end, used in self.loops:
            for storage in used:
                first, last = self.spans[storage]
                if first < start or last >= end:
                    self.spans[storage] = min(first, start), max(last, end - 1)

    def visit(self, steps: Sequence[Step]) -> set[Storage]:
        used: set[Storage] = set()
        for step in steps:
            if isinstance(step, Call):
                used |= self.touch(*(storage for storage, _ in step.touches))
                self.time += 1
            if isinstance(step, Measure | Branch | While):
                used |= self.touch(step.source.storage)
            if isinstance(step, Branch | While | Repeat | Choice):
                start = self.time
                inside = set().union(*map(self.visit, step.bodies))
                if isinstance(step, While):
                    self.touch(step.source.storage)
                if isinstance(step, While | Repeat):
                    self.loops.append((start, self.time, inside))
                used |= inside
        return used

    def touch(self, *storages: Storage) -> set[Storage]:
        in_arena = [storage for storage in storages if storage.space == "arena"]
        for storage in in_arena:
            self.spans[storage] = self.spans.get(storage, (self.time, 0))[0], self.time
        return set(in_arena)
