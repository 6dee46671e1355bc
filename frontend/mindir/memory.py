"""Tensors as memory that can be overwritten in place, and the turning of those writes into plain values.

Every tensor of a translation lives in a `Cell`, and names that alias share the cell or hold a `View` of it. After a
branch or loop, a name may stand for one of several cells. It then gets a cell of its own with those as `sources`, and
a write to any of these relatives makes the others unreadable: the model is refused rather than miscomputed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from mindcc.frontend.mindir.budget import Budget
from mindcc.ir import ops
from mindcc.ir.errors import ShapeError, UnsupportedError
from mindcc.ir.value import Type, Value, next_serial
from mindcc.primitives.data import Storage

Changes = dict["Cell", Value | None]


class Memory:
    """Keeps track of writes, so that those of a branch or of a loop's turn can be taken back."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.written: set[Cell] = set()
        self.write_count = 0
        self._journals: list[tuple[int, Changes]] = []

    def set(self, cell: Cell, content: Value | None) -> None:
        if self._journals and cell.serial < self._journals[-1][0]:
            self._journals[-1][1].setdefault(cell, cell.current)
        cell.current = content

    @contextmanager
    def tentatively(self, since: int) -> Iterator[Changes]:
        """Undoes the writes to cells older than `since` on leaving, and puts them into the dictionary that it gave."""
        before: Changes = {}
        changes: Changes = {}
        self._journals.append((since, before))
        try:
            yield changes
        finally:
            self._journals.pop()
        self.budget.spend(len(before))
        for cell, content in before.items():
            if cell.current is not content:
                changes[cell], cell.current = cell.current, content


class Place(Storage):
    """A cell, or a view of the cell `root`."""

    root: Cell

    def __init__(self, content: Value) -> None:
        super().__init__(content)
        self.type = content.type
        self.serial = next_serial()

    def peek(self) -> Value | None:
        """The content, or None if a write may or may not have reached it."""
        raise NotImplementedError

    def read(self) -> Value:
        if (content := self.peek()) is None:
            raise unreadable(self.type)
        return content

    def check_fits(self, value: Value) -> None:
        if value.type != self.type:
            raise ShapeError(f"{value.type} cannot be written into a tensor of {self.type}.")


class Cell(Place):
    """It began with `content`, and now holds `current`."""

    def __init__(self, memory: Memory, content: Value, sources: Iterable[Place] = ()) -> None:
        super().__init__(content)
        self.memory, self.root = memory, self
        self.current: Value | None = content
        self.sources: list[Cell] = []
        self.heirs: list[Cell] = []
        for source in sources:
            self.may_be(source)

    def may_be(self, source: Place) -> None:
        self.sources.append(source.root)
        source.root.heirs.append(self)

    def peek(self) -> Value | None:
        return self.current

    def write(self, value: Value) -> None:
        self.check_fits(value)
        relatives = self._reach(self._reach([self], lambda cell: cell.sources), lambda cell: cell.heirs)
        for cell in relatives:
            self.memory.set(cell, value if cell is self else None)
        self.memory.written.update(relatives)
        self.memory.write_count += 1

    def _reach(self, start: list[Cell], neighbours: Callable[[Cell], list[Cell]]) -> list[Cell]:
        found, seen = list(start), set(start)
        for cell in found:
            self.memory.budget.spend(len(neighbours(cell)))
            found += (fresh := [other for other in dict.fromkeys(neighbours(cell)) if other not in seen])
            seen.update(fresh)
        return found


class View(Place):
    """The elements that `select` picks from `base`. At present they are `content`."""

    def __init__(self, base: Place, select: Callable[[Value], Value], content: Value) -> None:
        super().__init__(content)
        self.base, self.select, self.root = base, select, base.root
        self._seen = self.root.current

    def peek(self) -> Value | None:
        if self.root.current is None:
            return None
        if self.root.current is not self._seen:
            self._seen, self.content = self.root.current, self._select_from(self.root.current)
        return self.content

    def write(self, value: Value) -> None:
        self.check_fits(value)
        whole = self.root.read()
        # Applied to the elements' own positions, the view tells where each of its elements lies.
        positions = self._select_from(ops.reshape(ops.iota(length=whole.size), whole.shape))
        flat_whole, flat_positions, flat_value = (ops.reshape(x, (x.size,)) for x in (whole, positions, value))
        self.root.write(ops.reshape(ops.scatter(flat_whole, flat_positions, flat_value, 0), whole.shape))

    def _select_from(self, whole: Value) -> Value:
        chain = [self]
        while isinstance(chain[-1].base, View):
            chain.append(chain[-1].base)
        self.root.memory.budget.spend(len(chain))
        for view in reversed(chain):
            whole = view.select(whole)
        return whole


def unreadable(type: Type) -> UnsupportedError:
    return UnsupportedError(
        f"Whether an in-place write reaches a tensor of {type} depends on the path taken through a branch or loop. "
        "Write `x = x + y` instead of `x += y` there."
    )
