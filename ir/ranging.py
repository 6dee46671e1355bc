"""Ranges for the sizes that have been seen to vary, so that one build serves the calls to come."""

import logging
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from mindcc.ir.dims import Dim, Shape, Symbol
from mindcc.ir.given_sizes import symbols_in

Built = TypeVar("Built")
Call = Sequence[tuple[int, ...]]
"""The shapes of its inputs."""

FIRST_MAX_LENGTH, GROWTH = 1024, 4
"""Of the bound of lengths that the data chooses."""

_LEAST_ROOM = 64

_log = logging.getLogger(__name__)


class History:
    """The calls for which a model was built. `labels` name the axes of its inputs.

    Room to grow costs only addresses until it is used, unless the memory `is_dear`, as a GPU's is.
    """

    def __init__(self, labels: Sequence[Sequence[str]] = (), is_dear: bool = False) -> None:
        self._labels, self._is_dear = labels, is_dear
        self._calls: list[Call] = []
        self._hopeless: list[object] = []  # ranges for which the model cannot be built

    def build(
        self, call: Call, make: Callable[[Sequence[Shape]], Built], adjust: Callable[[list[Shape]], list[Shape]] = list
    ) -> Built:
        """What `make` gives for ranges with room to grow, or else for ranges without, or else for just this call."""
        calls = [*(x for x in self._calls if [*map(len, x)] == [*map(len, call)]), call]
        roomy, tight = (adjust(self._covering(calls, has_room)) for has_room in (True, False))
        ranges = str(roomy), [(symbol.low, symbol.high) for symbol in symbols_in(roomy)]
        for shapes in (roomy, tight) if symbols_in(roomy) and ranges not in self._hopeless else ():
            try:
                built = make(shapes)
                break
            except Exception as error:  # a Python model may do anything with a size that is no number
                _log.info("One build cannot serve %s: %s", shapes, error)
        else:
            built = make(call)
            self._hopeless.append(ranges)  # since it was not this call that was wrong
        self._calls.append(call)
        return built

    def _covering(self, calls: Sequence[Call], has_room: bool) -> list[Shape]:
        """Axes are one size if they have always been equal, and have one label or, lacking labels, one position."""
        sizes: dict[Hashable, Dim] = {}

        def size(at: int, axis: int) -> Dim:
            seen = tuple(call[at][axis] for call in calls)
            if min(seen) == max(seen):
                return seen[0]
            wanted = max(seen) if self._is_dear else max(2 * max(seen) + 1, _LEAST_ROOM)
            high = 1 << (wanted - 1).bit_length() if has_room else max(seen)
            label = "".join(name for labels in self._labels[at : at + 1] for name in labels[axis : axis + 1])
            symbol = Symbol(label or f"n{len(sizes)}", min(1, *seen), high, example=seen[-1])
            return sizes.setdefault((label or axis, seen), symbol.dim)

        return [tuple(size(at, axis) for axis in range(len(shape))) for at, shape in enumerate(calls[-1])]
