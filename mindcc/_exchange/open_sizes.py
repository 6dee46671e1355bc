"""Finds out by tracing what a function asks of the sizes that were left open: which are equal, and their ranges.

A trace needs bounds, and must be told which axes vary together; the user has said neither.
"""

from __future__ import annotations

import itertools
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from mindcc._tracing.tracing import Traced
from mindcc.ir.dims import OpenSize, Shape
from mindcc.ir.errors import ModelError, ShapeError

_log = logging.getLogger(__name__)

_ENDLESS = 2**31 - 1
_FIRST_GUESSES = ((1, _ENDLESS), (1, 4), (8, 16), (32, 64), (128, 256), (512, 1024))

Axis = tuple[int, int]
"""The position of an input, and one of its axes."""


@dataclass(frozen=True)
class _Group:
    """Axes that have one size."""

    axes: tuple[Axis, ...]
    low: int = 1
    high: int = _ENDLESS


def trace_with_open_sizes(attempt: Callable[[Sequence[Shape]], Traced], shapes: Sequence[Sequence[int]]) -> Traced:
    """The trace for the most general sizes at which `attempt` succeeds. An open size is -1 in `shapes`."""
    axes = tuple((at, axis) for at, shape in enumerate(shapes) for axis, size in enumerate(shape) if size == -1)
    search = _Search(attempt, shapes)
    if search.works([_Group((axis,)) for axis in axes]):
        return search.traced
    if not axes or not any(search.works([_Group(axes, *bounds)]) for bounds in _FIRST_GUESSES):
        raise search.errors[0]
    search.untie()
    for at in range(len(search.groups)):
        search.widen(at, "low", 1)
        search.widen(at, "high", _ENDLESS)
    for group in search.groups:
        if (group.low, group.high) != (1, _ENDLESS):
            (at, axis), end = group.axes[0], "up" if group.high == _ENDLESS else f"to {group.high}"
            name = search.traced.inputs[at].attrs["name"]
            _log.warning(
                "The exported model holds only for sizes from %d %s on axis %d of %r.", group.low, end, axis, name
            )
    return search.traced


class _Search:
    """`groups` and `traced` are those of the last attempt that succeeded."""

    groups: list[_Group]
    traced: Traced

    def __init__(self, attempt: Callable[[Sequence[Shape]], Traced], shapes: Sequence[Sequence[int]]) -> None:
        self.attempt, self.shapes = attempt, shapes
        self.errors: list[Exception] = []

    def works(self, groups: list[_Group]) -> bool:
        symbols = [OpenSize(f"n{at}", group.low, group.high) for at, group in enumerate(groups)]
        sizes = {axis: symbol.dim for group, symbol in zip(groups, symbols, strict=True) for axis in group.axes}
        shapes = [tuple(sizes.get((at, axis), n) for axis, n in enumerate(x)) for at, x in enumerate(self.shapes)]
        try:
            self.traced, self.groups = self.attempt(shapes), groups
        except (ShapeError, ModelError) as error:
            self.errors = self.errors or [error]
            return False
        return True

    def untie(self) -> None:
        """Splits groups for as long as that works."""
        at = 0
        while at < len(self.groups):
            before, group, after = self.groups[:at], self.groups[at], self.groups[at + 1 :]
            at += not any(self.works([*before, *halves, *after]) for halves in _splits(group))

    def widen(self, at: int, end: str, goal: int) -> None:
        """Moves one `end` of a group's range as far toward `goal` as works."""

        def reaches(bound: int) -> bool:
            groups = list(self.groups)
            groups[at] = replace(groups[at], low=bound) if end == "low" else replace(groups[at], high=bound)
            return self.works(groups)

        good, bad = getattr(self.groups[at], end), goal
        if good == goal or reaches(goal):
            return
        while abs(bad - good) > 1:
            bound = min((good + bad) // 2, 2 * good)
            good, bad = (bound, bad) if reaches(bound) else (good, bound)


def _splits(group: _Group) -> Iterator[tuple[_Group, _Group]]:
    """The likely ways to part a group: one axis, the same axis of every input, the axes of one input, or two axes."""
    alike = [tuple(x for x in group.axes if x[key] == axis[key]) for key in (1, 0) for axis in group.axes]
    for part in dict.fromkeys([*((axis,) for axis in group.axes), *alike, *itertools.combinations(group.axes, 2)]):
        if rest := tuple(axis for axis in group.axes if axis not in part):
            yield replace(group, axes=part), replace(group, axes=rest)
