"""Keeps writes in place honest where a graph cannot know which tensors are one and the same.

After `y = x if c else z`, Python's `y` is `x` or `z`, while ours is a third tensor. That shows only if one of them is
written and another is then read, which is therefore refused. Tensors are known here by their serial of birth.
"""

from collections.abc import Iterator, Set
from contextlib import contextmanager

from mindcc._tensor.blame import blamed, users_line
from mindcc.ir.errors import UnsupportedError

_ADVICE = "Which of them are the same tensor depends on a tensor condition. Write to a copy, made with `.copy()`."


class Sharing:
    def __init__(self, since: int) -> None:
        self._since = since
        self._origins: dict[int, frozenset[int]] = {}
        self.stale: dict[int, str] = {}  # with the line of the write

    def origins(self, tensor: int) -> frozenset[int]:
        """The tensors that it may be."""
        return self._origins.get(tensor) or frozenset([tensor])

    def add(self, tensor: int, origins: Set[int]) -> None:
        if origins:
            self._origins[tensor] = frozenset([tensor, *origins])

    def note_write(self, tensor: int) -> None:
        if not self._origins:
            return
        own = self.origins(tensor)
        if tensor > self._since > min(own):
            raise blamed(UnsupportedError(f"This writes to a tensor, and perhaps to one that outlives it. {_ADVICE}"))
        if others := own.union(other for other, its in self._origins.items() if not own.isdisjoint(its)) - {tensor}:
            self.stale = dict.fromkeys(others, users_line()) | self.stale

    def check_read(self, tensor: int) -> None:
        if tensor in self.stale:
            problem = f"A tensor is needed that may have changed with another, at {self.stale[tensor]}"
            raise blamed(UnsupportedError(f"{problem}\n{_ADVICE}"))

    @contextmanager
    def unchecked(self) -> Iterator[None]:
        stale, self.stale = self.stale, {}
        try:
            yield
        finally:
            self.stale = stale
