"""Runs both sides of a tensor condition, one after the other, and makes a `cond` of them."""

from typing import Any

from mindcc._tensor import control
from mindcc._tensor.control import Region
from mindcc._tracing.capture.merging import Merger, State, Unsettled
from mindcc.ir import ops
from mindcc.ir.value import Value


class Fork:
    """What runs from its making until `switch` is the true side, and from there until `merge` the false one."""

    def __init__(self, condition: Value) -> None:
        self._condition, self._regions = condition, [Region()]
        self.is_guard = False  # its false side is whatever follows a jump, and lasts until the block around it ends

    def switch(self, state: State) -> None:
        self._regions[0].close()
        self._first = state
        self._regions.append(Region())

    def merge(self, state: State) -> State:
        first, second = self._regions
        second.close()
        merger = Merger(first.since, first.place, gives_sizes=True)
        pattern, written = merger.join(self._first, state), list(first.writes | second.writes)
        sides = []
        for region, ending in ((first, self._first), (second, state)):
            with region:
                sides.append([*map(region.read, written), *merger.values(pattern, ending)])
        chosen = self._choose(list(zip(*sides, strict=True)))
        for tensor, value in zip(written, chosen, strict=False):
            control.active().write(tensor, value)
        return merger.fill(pattern, chosen[len(written) :])

    def _choose(self, pairs: list[tuple[Value, ...]]) -> list[Value]:
        """What neither side has to compute needs no branch."""
        since = self._regions[0].since
        computed = [
            (a, b)
            for a, b in dict.fromkeys(pairs)
            if a.shape != b.shape or any(x.serial > since and not x.is_constant for x in (a, b))
        ]
        chosen: dict[tuple[Value, ...], Value] = {}
        if computed:
            if_true, if_false = zip(*computed, strict=True)
            chosen.update(zip(computed, ops.trace_cond(self._condition, if_true, if_false, since), strict=True))
        return [chosen.get((a, b)) or (a if a is b else ops.where(self._condition, a, b)) for a, b in pairs]


def settled(thing: Any, subject: str) -> Any:
    if isinstance(thing, Unsettled):
        raise control.refusal(unsettled_message(thing, subject))
    return thing


def unsettled_message(thing: Unsettled, subject: str) -> str:
    return f"{subject} {thing.reason}\nGive it one type and rank on every way, and in a loop one shape, also before it."
