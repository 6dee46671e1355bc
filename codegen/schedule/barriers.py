"""Puts a barrier before a kernel only if it touches memory that another thread may still be using.

It works on planned addresses, so that it also sees two tensors that share a place in the arena.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mindcc.codegen.buffers import CALLERS_SPACES, Storage
from mindcc.codegen.schedule.steps import Barrier, Branch, Call, Choice, Measure, Poll, Repeat, Step, While
from mindcc.codegen.targets import aligned

_MOST_PENDING = 128  # bounds the search; one barrier in so many kernels costs nothing


@dataclass(frozen=True)
class _Use:
    storage: Storage
    start: int
    end: int
    written: bool
    shared: bool

    def races(self, other: "_Use") -> bool:
        if self.storage is other.storage and self.storage.pieced and self.written and other.written:
            return False
        overlaps = self.storage.space == other.storage.space and self.start < other.end and other.start < self.end
        return overlaps and (self.written or other.written) and (self.shared or other.shared)


def with_barriers(steps: Sequence[Step], max_threads: int) -> list[Step]:
    return list(steps) if max_threads == 1 else list(_synchronize(steps))


def _synchronize(steps: Sequence[Step]) -> Iterator[Step]:
    pending: list[_Use] = []
    for step in steps:
        if isinstance(step, Call):
            uses = [
                _use(x, written, step.shared) for x, written in step.touches if x.space not in ("weights", "shared")
            ]
            if len(pending) > _MOST_PENDING or any(use.races(earlier) for use in uses for earlier in pending):
                yield Barrier()
                pending = []
            pending = [*pending, *uses] if step.pieces == 1 else []
            yield step
            continue
        if isinstance(step, Choice):
            yield Choice(step.ranges, ([*_synchronize(step.bodies[0])], [*_synchronize(step.bodies[1])]))
            continue
        # All threads must take the same way, so none may go on and overwrite a condition that another has yet to read.
        pending = []
        if not isinstance(step, Poll):
            yield Barrier()
        if isinstance(step, Branch | While | Repeat):
            opening = [] if isinstance(step, Repeat) else [Barrier()]
            step = replace(step, bodies=tuple([*opening, *_closed(body)] for body in step.bodies))  # type: ignore[arg-type]
        yield step
        if isinstance(step, Measure | While):
            yield Barrier()


def _closed(body: Sequence[Step]) -> list[Step]:
    steps = list(_synchronize(body))
    return steps if steps and isinstance(steps[-1], Poll) else [*steps, Barrier()]


def _use(storage: Storage, written: bool, shared: bool) -> _Use:
    if storage.space in CALLERS_SPACES:
        return _Use(storage, storage.place, storage.place + 1, written, shared)
    return _Use(storage, storage.place, storage.place + aligned(storage.bytes), written, shared)
