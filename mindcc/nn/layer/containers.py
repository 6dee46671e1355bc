"""Cells that hold other cells, by position or by key."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from itertools import islice
from typing import Any, Self

from mindcc._tensor import scope, settings
from mindcc._tensor.blame import blamed
from mindcc._tracing import naming
from mindcc._tracing.cell import Cell
from mindcc.ir.errors import ArgumentError, Error


class PositionError(Error, IndexError):
    """A container has no cell at that position."""


class _Container(Cell):
    def _mc_members(self) -> OrderedDict[str, Any]:
        scope.depend_on(self)
        return self._cells

    def __len__(self) -> int:
        return len(self._mc_members())

    def _mc_put(self, name: str, cell: object, prefix: str | None = None) -> None:
        if not isinstance(cell, Cell):
            raise blamed(ArgumentError(f"A {type(self).__name__} holds cells only, not {cell!r}."))
        if isinstance(name, str) and hasattr(self, name) and name not in self._cells:
            settings.reject(f"{name!r} is an attribute of {type(self).__name__}. Choose another name for the cell.")
        prefix = _prefix_of(self) if prefix is None else prefix
        self.insert_child_to_cell(name, cell)
        if self.auto_prefix:
            naming.name_parameters(cell, f"{prefix}{name}.", _regular_prefix(self, name))


class _Sequence(_Container):
    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._mc_members().values()))

    def __getitem__(self, index: int | slice) -> Any:
        """A slice shares its cells with this container, and leaves their names alone. A list's counts from 0."""
        if not isinstance(index, slice):
            return self._cells[self.__name_at(index)]
        part = SequentialCell() if isinstance(self, SequentialCell) else CellList()
        for at, (name, cell) in enumerate(list(self._mc_members().items())[index]):
            regular = str(at) if naming.regular_key(name).isdigit() else name
            part.insert_child_to_cell(naming.key(name, regular) if isinstance(part, SequentialCell) else regular, cell)
        return part

    def __setitem__(self, index: int, cell: Cell) -> None:
        self._mc_put(self.__name_at(index), cell)

    def __delitem__(self, index: int | slice) -> None:
        gone = list(self._cells)[index] if isinstance(index, slice) else [self.__name_at(index)]
        self._mc_refill([(name, cell) for name, cell in self._cells.items() if name not in gone], _prefix_of(self))

    def append(self, cell: Cell) -> None:
        """Adds `cell` at the end."""
        free = max([len(self), *(int(name) + 1 for name in self._cells if name.isdecimal())])
        self._mc_put(naming.key(str(free), str(len(self))), cell)

    def _mc_refill(self, members: list[tuple[str, Cell]], prefix: str) -> None:
        """Numbers them anew. As in MindSpore, that number replaces what follows `prefix` in their parameters' names."""
        for name in list(self._cells):
            delattr(self, name)
        for at, (old, cell) in enumerate(members):
            name = naming.key(str(at) if old.isdigit() else old, str(at))
            parts = {x: x.name.split(".")[prefix.count(".") + 1 :] for x in naming.parameters_below(cell)}
            self._mc_put(name, cell, prefix)
            for parameter, rest in parts.items():
                if self.auto_prefix and rest:
                    naming.spell(parameter, ".".join([prefix + name, *rest]), naming.regular_name(parameter))

    def __name_at(self, index: int) -> str:
        if not -len(self) <= index < len(self):
            raise blamed(PositionError(f"A {type(self).__name__} of {len(self)} cells has no position {index}."))
        return list(self._cells)[index]


class SequentialCell(_Sequence):
    """Runs its cells in turn. They are given one by one, as a list, or as a dict that names them."""

    def __init__(self, *args: Any) -> None:
        super().__init__()
        cells = args[0] if len(args) == 1 and isinstance(args[0], list | tuple | Mapping) else args
        for name, cell in cells.items() if isinstance(cells, Mapping) else enumerate(cells):
            self._mc_put(str(name), cell)

    @property
    def cell_list(self) -> list[Cell]:
        """A new list of the cells, in their order."""
        return list(self)

    def construct(self, input_data: Any) -> Any:
        for cell in self:
            input_data = cell(input_data)
        return input_data


class CellList(_Sequence):
    """A list whose cells count as children of the cell that holds it."""

    def __init__(self, cells: Iterable[Cell] = (), *, auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        self.extend(cells)

    def extend(self, cells: Iterable[Cell]) -> Self:
        """Adds `cells` at the end, and returns this list."""
        if not isinstance(cells, Iterable):
            raise blamed(ArgumentError(f"A CellList takes a list of cells, not a {type(cells).__name__}."))
        prefix = _prefix_of(self)
        for cell in list(cells):
            self._mc_put(str(len(self)), cell, prefix)
        return self

    __iadd__ = extend

    def insert(self, index: int, cell: Cell) -> None:
        """Puts `cell` before the one at `index`. Later cells are numbered anew, and so are their parameters' names."""
        prefix, members = _prefix_of(self), list(self._cells.items())
        self.append(cell)
        self._mc_refill([*members[:index], (str(len(members)), cell), *members[index:]], prefix)


class CellDict(_Container):
    """A dict whose cells count as children of the cell that holds it."""

    def __init__(self, cells: Any = (), *, auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        self.update(cells)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._mc_members()))

    def __contains__(self, key: object) -> bool:
        return key in self._mc_members()

    def __getitem__(self, key: str) -> Any:
        return self._mc_members()[key]

    def __setitem__(self, key: str, cell: Cell) -> None:
        self._mc_put(key, cell)

    def __delitem__(self, key: str) -> None:
        self.pop(key)

    def pop(self, key: str) -> Any:
        """Removes the cell under `key`, and returns it."""
        cell = self[key]
        delattr(self, key)
        return cell

    def clear(self) -> None:
        """Removes all cells."""
        for key in self:
            self.pop(key)

    def update(self, cells: Any) -> None:
        """Adds or replaces cells, from a dict or from pairs of a key and a cell."""
        for key, cell in dict(cells).items():
            self._mc_put(key, cell)

    def keys(self) -> KeysView[str]:
        """The keys, in the order in which they were added."""
        return self._mc_members().keys()

    def values(self) -> ValuesView[Any]:
        """The cells, in that order."""
        return self._mc_members().values()

    def items(self) -> ItemsView[str, Any]:
        """The pairs of a key and its cell."""
        return self._mc_members().items()


def _regular_prefix(container: _Container, name: str) -> str:
    return f"{container._mc_path}.{naming.regular_key(name)}.".lstrip(".")


def _prefix_of(container: _Container) -> str:
    """What precedes the keys in usual names, as MindSpore infers it from the first two cells that have parameters.

    So a container that joined its parent without any has no prefix, and one that repeats a key may have a long one.
    """
    firsts = ((name, next(naming.parameters_below(cell), None)) for name, cell in container._cells.items())
    samples = [(name, x.name.split(".")) for name, x in islice(((name, x) for name, x in firsts if x is not None), 2)]
    if not samples:
        return ""
    (name, parts), *others = samples
    depths = [at for at, part in enumerate(parts) if part == name]
    shared = [at for at in depths for other, theirs in others if theirs[at : at + 1] == [other]]
    return "".join(f"{part}." for part in parts[: min(shared, default=max(depths, default=0))])
