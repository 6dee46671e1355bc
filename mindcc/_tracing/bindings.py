"""The data of Python's that a trace may have read. Its code is not used once any of that has changed.

From the variables of the traced functions, it follows the attributes that any of them names, and the items that they
use, to any depth. Tensors and the attributes of cells have stamps, and need no watching here.
"""

from __future__ import annotations

import operator
import random
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, MutableSequence, MutableSet
from functools import partial
from types import BuiltinMethodType, CellType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

from mindcc._tracing.cell_tree import CellTree, is_same_setting
from mindcc._tracing.source import global_names, is_library
from mindcc._tracing.uses import ANY_NAME, Use, uses_in

_MISSING = object()
_WHOLE = frozenset([Use.WHOLE])
_ATOMS = frozenset([bool, int, float, str, bytes, type(None)])
_CONTAINERS = (np.ndarray, Mapping, MutableSequence, MutableSet, deque)


class Bindings:
    def __init__(self) -> None:
        self._slots: dict[Hashable, tuple[Callable[[], Any], Any]] = {}  # each with what it held when it was first met
        self._containers: dict[int, tuple[Any, Any]] = {}  # each with its items
        self._generators: dict[int, tuple[Callable[[], object], object]] = {}  # of random numbers, with their states
        self._objects: dict[int, object] = {}
        self._uses: defaultdict[str, frozenset[Hashable]] = defaultdict(frozenset)
        self._functions: dict[Hashable, FunctionType] = {}
        self._modules: set[int] = set()  # of the traced functions
        self._local: dict[int, CellType] = {}
        self._called: dict[int, object] = {}
        self.had_effects = False
        """Whether the trace drew random numbers of Python's, or changed a container that it reads."""

    def note_function(self, function: FunctionType) -> None:
        code, cells = function.__code__, function.__closure__ or ()
        if (key := (code, *map(id, cells))) in self._functions:
            return
        self._functions[key] = function
        self._modules.add(id(function.__globals__))
        uses = uses_in(code)
        news = [name for name in uses if name not in self._uses or not uses[name] <= self._uses[name]]
        for name in news:
            self._uses[name] |= uses[name]
        for thing in list(self._objects.values()):
            self._note_attributes(thing, news)
        for name in function.__globals__.keys() & global_names(code):
            self.note(self._item(function.__globals__, name), uses[name])
        for name, cell in zip(code.co_freevars, cells, strict=True):
            if id(cell) not in self._local:
                self.note(self._slot(id(cell), partial(contents, cell)), uses.get(name, _WHOLE))
        self.note((function.__defaults__, function.__kwdefaults__))

    def note(self, thing: Any, uses: Collection[Hashable] = _WHOLE) -> None:
        if type(thing) in _ATOMS:
            return
        if isinstance(thing, CellTree):
            for _, cell in thing.cells_and_names() if id(thing) not in self._objects else ():
                self._note_object(cell)
        elif isinstance(thing, FunctionType) and id(thing.__globals__) in self._modules:
            self.note_function(thing)  # a library may call it, unseen
        elif isinstance(thing, partial):
            self.note((thing.func, thing.args, thing.keywords))
        elif isinstance(thing, tuple):
            for item in thing:
                self.note(item)
        elif isinstance(thing, _CONTAINERS):
            self._note_items(thing, uses)
        elif state := _state_of_generator(thing):
            self._generators.setdefault(id(thing), (state, state()))
        elif isinstance(thing, MethodType | BuiltinMethodType) and not isinstance(thing.__self__, ModuleType):
            self.note(thing.__self__)
        if not _is_ours(thing):
            self._note_object(thing)

    def note_locals(self, cells: Iterable[CellType]) -> None:
        """Those of a call that is part of the trace."""
        self._local.update((id(cell), cell) for cell in cells)

    def note_called(self, thing: object) -> None:
        """An object whose method runs. It may be the trace's own, so it counts as the trace leaves it."""
        self._called[id(thing)] = thing

    def finish(self) -> None:
        """What the trace itself did to a container is an effect of Python's, and no reason to trace again."""
        self.note(tuple(self._called.values()))
        has_drawn = any(state() != then for state, then in self._generators.values())
        self.had_effects = has_drawn or not self._containers_hold()
        self._containers = {key: (thing, _items(thing)) for key, (thing, _) in self._containers.items()}
        for table in self._local, self._called, self._objects, self._functions, self._generators:
            table.clear()

    def hold(self) -> bool:
        for read, then in self._slots.values():
            if (now := read()) is not then and not is_same_setting(then, now):
                return False
        return not self._containers or self._containers_hold()

    def _containers_hold(self) -> bool:
        return all(_are_same(then, _items(thing)) for thing, then in self._containers.values())

    def _slot(self, key: Hashable, read: Callable[[], Any]) -> Any:
        return self._slots.setdefault(key, (read, read()))[1]

    def _item(self, owner: Mapping[Any, Any], key: Hashable, identity: object = None) -> Any:
        return self._slot((id(owner if identity is None else identity), key), partial(owner.get, key, _MISSING))

    def _note_items(self, container: Any, uses: Collection[Hashable]) -> None:
        if Use.LENGTH in uses:
            self._slot((id(container), len), partial(len, container))
        keys = [use for use in uses if not isinstance(use, Use)]
        if isinstance(container, Mapping):
            for key in keys:
                self.note(self._item(container, key))
        if (Use.WHOLE in uses or (keys and not isinstance(container, Mapping))) and id(
            container
        ) not in self._containers:
            self._containers[id(container)] = container, (items := _items(container))
            if not isinstance(container, np.ndarray):
                self.note(items)

    def _note_object(self, thing: object) -> None:
        if id(thing) in self._objects:
            return
        self._objects[id(thing)] = thing
        for kind in _users_classes(thing):
            for name, member in vars(kind).items():
                is_implied = name.startswith("__") and (name != "__init__" or kind is thing)
                if is_implied and isinstance(member, FunctionType):
                    self.note_function(member)
        self._note_attributes(thing, list(self._uses))

    def _note_attributes(self, thing: object, names: Collection[str]) -> None:
        own = {} if isinstance(thing, type) else getattr(thing, "__dict__", {})
        is_open = ANY_NAME in names and not isinstance(thing, ModuleType | type)
        is_cell = isinstance(thing, CellTree)
        for name in [x for x in own if not x.startswith("_")] * is_open + list(own.keys() & names):
            self.note(own[name] if is_cell else self._item(own, name), self._uses.get(name, _WHOLE))
        for kind in _users_classes(thing):
            for name in (vars(kind).keys() & names) - own.keys():
                member = self._item(vars(kind), name, kind)
                if isinstance(member, property) and isinstance(member.fget, FunctionType):
                    self.note_function(member.fget)
                elif isinstance(member, MemberDescriptorType) and not isinstance(thing, type):
                    member = self._slot((id(thing), name), partial(getattr, thing, name, _MISSING))
                elif hasattr(thing, "__dict__") and not (is_cell or callable(member) or isinstance(thing, type)):
                    self._item(own, name)  # which would hide that of the class
                self.note(member, self._uses[name])


def contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # it is not assigned
        return _MISSING


def _items(container: Any) -> tuple[Any, ...]:
    if isinstance(container, np.ndarray):
        return container.tobytes(), repr(container.shape)
    return (*container, *container.values()) if isinstance(container, Mapping) else tuple(container)


def _are_same(then: tuple[Any, ...], now: tuple[Any, ...]) -> bool:
    if len(then) != len(now):
        return False
    return all(map(operator.is_, then, now)) or all(
        a is b or is_same_setting(a, b) for a, b in zip(then, now, strict=True)
    )


def _state_of_generator(thing: object) -> Callable[[], object] | None:
    if thing is random or type(thing) is random.Random:
        return thing.getstate
    if thing is np or thing is np.random or isinstance(thing, np.random.RandomState):
        return lambda: repr((thing if isinstance(thing, np.random.RandomState) else np.random).get_state())
    return (lambda: repr(thing.bit_generator.state)) if isinstance(thing, np.random.Generator) else None


def _users_classes(thing: object) -> list[type]:
    return [
        kind for kind in (thing if isinstance(thing, type) else type(thing)).__mro__ if not is_library(kind.__module__)
    ]


def _is_ours(thing: object) -> bool:
    module = thing.__name__ if isinstance(thing, ModuleType) else type(thing).__module__
    return isinstance(thing, FunctionType) or str(module).partition(".")[0] in ("mindcc", "numpy")
