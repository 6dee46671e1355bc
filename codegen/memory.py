"""Places every intermediate in one arena, so that those whose lifetimes overlap do not."""

from collections.abc import Sequence

from mindcc.codegen.buffers import Storage, aligned
from mindcc.codegen.program import Allocation
from mindcc.codegen.steps import Branch, Call, Measure, Repeat, Step, While


def plan_arena(steps: Sequence[Step], max_threads: int) -> list[Allocation]:
    """Sets the place of each storage in the arena: the largest first, each in the lowest gap that holds it."""
    lifetimes = _Lifetimes(steps).spans
    sizes = {storage: aligned(storage.bytes) * (max_threads if storage.per_thread else 1) for storage in lifetimes}
    placed_at: dict[int, list[tuple[int, int]]] = {}
    for storage in sorted(lifetimes, key=lambda storage: -sizes[storage]):
        first, last = lifetimes[storage]
        storage.place = 0
        for start, end in sorted({taken for time in range(first, last + 1) for taken in placed_at.get(time, ())}):
            if start >= storage.place + sizes[storage]:
                break
            storage.place = max(storage.place, end)
        for time in range(first, last + 1):
            placed_at[time] = _with_range(placed_at.get(time, []), storage.place, storage.place + sizes[storage])
    return [Allocation(storage.place, sizes[storage], *lifetimes[storage]) for storage in lifetimes]


def _with_range(ranges: list[tuple[int, int]], start: int, end: int) -> list[tuple[int, int]]:
    """Adds a range, joined with those that it touches: this keeps the list short when many tensors are alive."""
    touching = [taken for taken in ranges if taken[0] == end or taken[1] == start]
    joined = min(start, *(taken[0] for taken in touching), end), max(start, *(taken[1] for taken in touching), end)
    return [*(taken for taken in ranges if taken not in touching), joined]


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
            if isinstance(step, Branch | While | Repeat):
                start = self.time
                inside = set().union(*map(self.visit, step.bodies))
                if isinstance(step, While):
                    self.touch(step.source.storage)
                if not isinstance(step, Branch):
                    self.loops.append((start, self.time, inside))
                used |= inside
        return used

    def touch(self, *storages: Storage) -> set[Storage]:
        in_arena = [storage for storage in storages if storage.space == "arena"]
        for storage in in_arena:
            self.spans[storage] = self.spans.get(storage, (self.time, 0))[0], self.time
        return set(in_arena)
