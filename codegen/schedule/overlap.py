"""Lets exchanges among ranks go on beside the kernels: each is finished only when a step needs its memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mindcc.codegen.buffers import Storage
from mindcc.codegen.schedule.steps import Branch, Call, Measure, Step, While, flattened


@dataclass(frozen=True, eq=False)
class Exchange:
    start: Call
    advance: Call
    finish: Call

    def holds_up(self, touches: Iterable[tuple[Storage, bool]]) -> bool:
        held = dict(self.finish.touches)
        return any(storage in held and (written or held[storage]) for storage, written in touches)


def overlapped(steps: Iterable[Step | Exchange]) -> Iterator[Step]:
    under_way: list[Exchange] = []
    for item in steps:
        step = item.start if isinstance(item, Exchange) else item
        for exchange in [x for x in under_way if x.holds_up(_touches(step))]:
            under_way.remove(exchange)
            yield exchange.finish
        yield step
        if isinstance(item, Exchange):
            under_way.append(item)
        elif under_way and isinstance(step, Call) and step.shared:
            advance = under_way[-1].advance
            yield Call(advance.kernel, advance.shared, advance.scratch)
    yield from (exchange.finish for exchange in under_way)


def _touches(outer: Step) -> Iterator[tuple[Storage, bool]]:
    for step in flattened([outer]):
        if isinstance(step, Call):
            yield from step.touches
        elif isinstance(step, Measure | Branch | While):
            yield step.source.storage, False
