"""Has a run ask now and then whether it is cancelled, up to its first write of state."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from mindcc.codegen.buffers import STATE_SPACES
from mindcc.codegen.schedule.steps import Branch, Call, Poll, Repeat, Step, While, calls
from mindcc.ir import dims

_CYCLES_APART = 1 << 22  # each poll is a barrier too
_LONGEST_CALL_CYCLES = 1 << 29
_TURN_CYCLES = 16


def with_polls(steps: Sequence[Step], threads: int = 0) -> list[Step]:
    """One ends each turn of a loop. Given the `threads` that share a kernel, a long one is run in pieces."""
    harmless = list(takewhile(lambda step: not _writes_state(step), steps))
    return [*_polled(harmless, threads, is_turn=False), *steps[len(harmless) :]]


def _polled(steps: Sequence[Step], threads: int, is_turn: bool) -> Iterator[Step]:
    cycles = _TURN_CYCLES
    for step in steps:
        if cycles >= _CYCLES_APART:
            yield Poll(cycles)
            cycles = 0
        if isinstance(step, Call):
            cycles += step.cycles
            pieces = (
                min(step.cycles // _LONGEST_CALL_CYCLES, dims.upper(step.kernel.tasks) // threads) if threads else 0
            )
            yield replace(step, pieces=pieces) if pieces > 1 else step
        elif isinstance(step, Branch | While | Repeat):
            cycles += sum(call.cycles for call in calls([step]))
            bodies = tuple(list(_polled(body, threads, not isinstance(step, Branch))) for body in step.bodies)
            yield replace(step, bodies=bodies)  # type: ignore[arg-type]
        else:
            yield step
    if is_turn:
        yield Poll(cycles)


def _writes_state(step: Step) -> bool:
    return any(written and storage.space in STATE_SPACES for call in calls([step]) for storage, written in call.touches)
