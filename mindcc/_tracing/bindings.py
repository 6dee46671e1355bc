"""The global and enclosed variables that a trace has seen. Its code is not used once one of them has changed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import CellType, FunctionType
from typing import Any

from mindcc._tracing.cell_tree import CellTree, is_same_setting

_MISSING = object()


class Bindings:
    def __init__(self) -> None:
        self._entries: dict[tuple[int, object], tuple[Mapping[Any, Any], Any, Any]] = {}
        self._enclosed: dict[int, tuple[CellType, Any]] = {}
        self._local: dict[int, CellType] = {}

    def note_function(self, function: FunctionType, global_names: Iterable[str]) -> None:
        """Its free variables, and those of their attributes and items that it names itself."""
        code, found = function.__code__, self._note_entries(function.__globals__, global_names)
        for cell in function.__closure__ or ():
            if id(cell) not in self._local:
                found.append(self._enclosed.setdefault(id(cell), (cell, contents(cell)))[1])
        for thing in found:
            if type(thing) is dict:
                self._note_entries(thing, [key for key in code.co_consts if isinstance(key, str)])
            else:
                self.note_object(thing, code.co_names)

    def note_object(self, thing: object, names: Iterable[str] | None = None) -> None:
        """Its public attributes; of a cell, all that is in it."""
        if isinstance(thing, CellTree):
            list(thing.cells_and_names())  # cells have stamps, on which walking them makes the trace depend
        elif hasattr(thing, "__dict__") and not _is_ours(thing):
            attributes = vars(thing)
            self._note_entries(attributes, [x for x in names or attributes if not str(x).startswith("_")])

    def note_locals(self, cells: Iterable[CellType]) -> None:
        """Those of a call that is part of the trace."""
        self._local.update((id(cell), cell) for cell in cells)

    def finish(self) -> None:
        self._local.clear()

    def hold(self) -> bool:
        for owner, key, then in self._entries.values():
            if (now := owner.get(key, _MISSING)) is not then and not is_same_setting(then, now):
                return False
        for cell, then in self._enclosed.values():
            if (now := contents(cell)) is not then and not is_same_setting(then, now):
                return False
        return True

    def _note_entries(self, owner: Mapping[Any, Any], keys: Iterable[Any]) -> list[Any]:
        present = [key for key in keys if key in owner]
        return [self._entries.setdefault((id(owner), key), (owner, key, owner[key]))[2] for key in present]


def contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # it is not assigned
        return _MISSING


def _is_ours(thing: object) -> bool:
    module = vars(thing).get("__name__") if type(thing).__name__ == "module" else type(thing).__module__
    return str(module).partition(".")[0] in ("mindcc", "numpy")
