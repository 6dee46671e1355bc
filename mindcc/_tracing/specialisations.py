"""The compiled forms of one function: it is traced and compiled for each kind of arguments that it meets."""

from __future__ import annotations

import functools
import itertools
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mindcc._tensor import context, precision, scope, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.recording import record
from mindcc._tensor.tensor import Tensor
from mindcc._tracing import capture
from mindcc._tracing.compiled import Compiled
from mindcc._tracing.tracing import is_input, trace
from mindcc.execution.progress import progress
from mindcc.execution.timing import logged
from mindcc.ir import ranging
from mindcc.ir.dims import Shape
from mindcc.ir.errors import ArgumentError, LengthError, ShapeError
from mindcc.ir.value import Type

_MOST_SIGNATURES = 64  # each has its own memory and threads
_MOST_VARIANTS = 4  # of one signature: training and evaluation, say

_PLAIN = frozenset([Tensor, bool, int, float, str])

_uses = itertools.count()


class Specialisations:
    def __init__(self) -> None:
        self._known: dict[object, _Variants] = {}
        self._lock = threading.RLock()
        self._max_length = ranging.FIRST_MAX_LENGTH

    def call(
        self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], is_dynamic: bool = False
    ) -> Any:
        """Runs `function` compiled; or, as part of whatever is being recorded already.

        If it `is_dynamic`, a size that has varied gets a range.
        """
        if active := scope.current():
            active.root.wants_compilation = context.may_compile()
            return (capture.converted(function) if scope.has_unknowns() else function)(*args, **kwargs)
        if not context.may_compile():
            return function(*args, **kwargs)
        max_length = None
        while True:
            compiled, inputs = self.find(function, args, kwargs, is_dynamic=is_dynamic, max_length=max_length)
            try:
                return None if context.settings.precompile_only else compiled(inputs)
            except LengthError:
                self._known, max_length = {}, self._max_length * ranging.GROWTH
            except ShapeError:  # an assumption has failed, unless there was none
                if not compiled.is_ranged:
                    raise
                is_dynamic = False

    def step(self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """`call`, for code that is compiled without `jit`. In the default mode it keeps the meaning of Python."""
        if scope.current() or context.is_graph_mode() or not context.may_compile():
            return self.call(function, args, kwargs)
        if context.may_record():
            args, kwargs = trees.map_leaves(_as_argument, (args, kwargs))
            with record.step(self):
                return function(*args, **kwargs)
        compiled, inputs = self.find(function, args, kwargs, repeats_effects=True)
        return compiled(inputs)

    def find(
        self,
        function: Callable[..., Any],
        args: Sequence[Any],
        kwargs: dict[str, Any],
        repeats_effects: bool = False,
        is_dynamic: bool = False,
        max_length: int | None = None,
    ) -> tuple[Compiled, list[Tensor]]:
        leaves, structure = _flattened(args, kwargs)
        inputs: dict[Tensor, int] = {}
        signature = [
            (leaf._value.type, inputs.setdefault(leaf, len(inputs))) if is_input(leaf) else _constant_key(leaf)
            for leaf in leaves
        ]
        owner = getattr(function, "__self__", None)  # a shallow copy of it shares this object
        key = (structure, id(owner), precision.policy.get(), precision.compute_type.get(), *signature)
        keys, tensors = [key, tuple(map(_without_sizes, key))] if is_dynamic else [key], list(inputs)
        if found := self._current(keys, tensors):
            return found, tensors

        def make(shapes: Sequence[Shape] | None = None) -> Compiled:
            subject = getattr(function, "__qualname__", None) or type(owner or function).__name__
            reason = "again, as something that it uses has changed" if key in self._known else "for new arguments"
            types = ", ".join(str(x._value.type) for x in tensors)
            given, named = trees.unflatten(structure, leaves)
            with logged("Traced %s(%s) %s,", subject, types, reason), progress("Tracing"):
                traced = trace(function, given, named, shapes, max_length or self._max_length)
            compiled, self._max_length = Compiled(traced, packs_alike=is_dynamic), max_length or self._max_length
            if not (repeats_effects and traced.bindings.had_effects):
                self._variants(keys[compiled.is_ranged], owner).add(compiled)
            return compiled

        with self._lock:
            if not (found := self._current(keys, tensors)):  # by another thread
                shapes = [tensor.shape for tensor in tensors]
                found = self._variants(keys[1], owner).history.build(shapes, make) if is_dynamic else make()
            while len(self._known) > _MOST_SIGNATURES:
                del self._known[min(self._known, key=lambda key: self._known[key].last_use)]
        return found, tensors

    def _current(self, keys: Sequence[object], inputs: Sequence[Tensor]) -> Compiled | None:
        for key in keys:
            if variants := self._known.get(key):
                variants.last_use = next(_uses)
                for compiled in variants.compiled:
                    if compiled.is_current() and (not compiled.is_ranged or compiled.takes(inputs)):
                        return compiled
        return None

    def _variants(self, key: object, owner: object) -> _Variants:
        return self._known.setdefault(key, _Variants(owner))

    def __reduce__(self) -> tuple[Any, ...]:
        return Specialisations, ()


@dataclass
class _Variants:
    owner: object  # kept alive, since the key holds its address
    compiled: Sequence[Compiled] = ()
    last_use: int = field(default_factory=lambda: next(_uses))
    history: ranging.History = field(default_factory=ranging.History)

    def add(self, compiled: Compiled) -> None:
        self.compiled, self.last_use = (compiled, *self.compiled[: _MOST_VARIANTS - 1]), next(_uses)


class MutableInt(int):
    pass


class MutableFloat(float):
    pass


BECOMES_TENSOR = (np.ndarray, MutableInt, MutableFloat)


def _as_argument(leaf: object) -> object:
    return Tensor(leaf) if isinstance(leaf, BECOMES_TENSOR) else leaf


def _flattened(args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Sequence[Any], trees.Structure]:
    if not kwargs and _PLAIN.issuperset(map(type, args)):
        return args, _flat_structure(len(args))
    leaves, structure = trees.flatten((args, kwargs))
    if not any(isinstance(leaf, BECOMES_TENSOR) for leaf in leaves):
        return leaves, structure
    return trees.flatten(trees.unflatten(structure, [*map(_as_argument, leaves)]))  # a complex one has two parts


def _without_sizes(part: object) -> object:
    match part:
        case (Type(dtype, shape), at):
            return dtype, len(shape), at
    return part


@functools.cache
def _flat_structure(count: int) -> trees.Structure:
    return trees.flatten(((None,) * count, {}))[1]


class _Identity:
    """A key that stands for one object, whatever that takes `==` to mean."""

    def __init__(self, subject: object) -> None:
        self.subject = subject

    def __hash__(self) -> int:
        return id(self.subject)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.subject is self.subject


def _constant_key(leaf: object) -> object:
    if isinstance(leaf, Tensor):
        return _Identity(leaf)
    if isinstance(leaf, float | np.generic | slice):  # `==` would confuse 0.0 with -0.0, and never find NaN
        return type(leaf), repr(leaf)
    if isinstance(leaf, set):
        return frozenset(leaf)
    if isinstance(leaf, Hashable):
        return type(leaf), leaf
    if hasattr(leaf, "__dict__"):  # a dataclass of settings, say
        fields, structure = trees.flatten(vars(leaf))
        return type(leaf), structure, *map(_constant_key, fields)
    raise blamed(ArgumentError(f"Compiled code cannot take a {type(leaf).__name__}. Pass tensors and plain values."))
