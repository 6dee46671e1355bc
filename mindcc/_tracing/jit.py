"""`jit`: traces a function for each kind of arguments that it meets, compiles it, and remembers the result."""

from __future__ import annotations

import functools
import itertools
import sys
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from types import MethodType
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar, Unpack, cast, overload

import numpy as np

from mindcc._tensor import context, precision, scope, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.dtype import numpy_type
from mindcc._tensor.recording import record
from mindcc._tensor.tensor import Tensor
from mindcc._tracing import capture
from mindcc._tracing.compiled import Compiled
from mindcc._tracing.tracing import is_input, trace
from mindcc.execution.progress import progress
from mindcc.execution.timing import logged
from mindcc.ir.errors import ArgumentError, DTypeError, ShapeError, UnsupportedError

P = ParamSpec("P")
T = TypeVar("T")

_MOST_SIGNATURES = 64  # each has its own memory and threads
_MOST_VARIANTS = 4  # of one signature: training and evaluation, say

_PLAIN = frozenset([Tensor, bool, int, float, str])

_uses = itertools.count()


class Specialisations:
    """The compiled forms of one function."""

    def __init__(self) -> None:
        self._known: dict[object, _Variants] = {}
        self._lock = threading.RLock()

    def call(self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Runs `function` compiled; or, as part of whatever is being recorded already."""
        if active := scope.current():
            active.root.wants_compilation = context.may_compile()
            return (capture.converted(function) if scope.has_unknowns() else function)(*args, **kwargs)
        if not context.may_compile():
            return function(*args, **kwargs)
        compiled, inputs = self.find(function, args, kwargs)
        return compiled(inputs)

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
        self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], repeats_effects: bool = False
    ) -> tuple[Compiled, list[Tensor]]:
        if not kwargs and _PLAIN.issuperset(map(type, args)):
            leaves, structure = args, _flat_structure(len(args))
        else:
            leaves, structure = trees.flatten((args, kwargs))
            if any(isinstance(leaf, _BECOMES_TENSOR) for leaf in leaves):
                leaves = list(map(_as_argument, leaves))
                leaves, structure = trees.flatten(trees.unflatten(structure, leaves))  # a complex one has two parts
        inputs: dict[Tensor, int] = {}
        signature = [
            (leaf._value.type, inputs.setdefault(leaf, len(inputs))) if is_input(leaf) else _constant_key(leaf)
            for leaf in leaves
        ]
        owner = getattr(function, "__self__", None)  # a shallow copy of it shares this object
        key = (structure, id(owner), precision.policy.get(), precision.compute_type.get(), *signature)
        if variants := self._known.get(key):
            variants.last_use = next(_uses)
            for compiled in variants.compiled:
                if compiled.is_current():
                    return compiled, list(inputs)
        with self._lock:
            known = self._known[key].compiled if key in self._known else ()
            found = next((compiled for compiled in known if compiled.is_current()), None)  # by another thread
            if found is None:
                subject = getattr(function, "__qualname__", None) or type(owner or function).__name__
                reason = "again, as something that it uses has changed" if known else "for new arguments"
                types = ", ".join(str(x._value.type) for x in inputs)
                with logged("Traced %s(%s) %s,", subject, types, reason), progress("Tracing"):
                    traced = trace(function, *trees.unflatten(structure, leaves))
                found = Compiled(traced)
                if not (repeats_effects and traced.bindings.had_effects):
                    self._known[key] = _Variants((found, *known[: _MOST_VARIANTS - 1]), owner, next(_uses))
            if len(self._known) > _MOST_SIGNATURES:
                del self._known[min(self._known, key=lambda key: self._known[key].last_use)]
        return found, list(inputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return Specialisations, ()


@dataclass
class _Variants:
    compiled: Sequence[Compiled]
    owner: object  # kept alive, since the key holds its address
    last_use: int


class Jitted:
    def __init__(self, function: Callable[..., Any], declared: Sequence[Any] | None = None) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._declared, self._specialisations = function, declared, Specialisations()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        check_declared(self._declared, args)
        return self._specialisations.call(self._function, args, kwargs)

    def __get__(self, instance: Any, owner: type | None = None) -> Callable[..., Any]:
        return self if instance is None else MethodType(self._method, instance)

    @functools.cached_property
    def _method(self) -> Callable[..., Any]:
        @functools.wraps(self._function)
        def method(instance: Any, /, *args: Any, **kwargs: Any) -> Any:
            check_declared(self._declared, args)
            own = self._specialisations
            if hasattr(instance, "__dict__"):  # its compiled code then goes when it does
                by_name, name = vars(instance).setdefault("_jitted", {}), self._function.__qualname__
                own = by_name.get(name) or by_name.setdefault(name, Specialisations())
            return own.call(MethodType(self._function, instance), args, kwargs)

        return method

    def __reduce__(self) -> str | tuple[Any, ...]:
        """A decorated function is pickled by its name, as it would be without `jit`."""
        name = getattr(self, "__qualname__", "")
        if getattr(sys.modules.get(self.__module__), name, None) is self:
            return name
        return Jitted, (self._function, self._declared)


class _Options(TypedDict, total=False):
    input_signature: Tensor | Sequence[Tensor] | None
    capture_mode: Literal["ast"]
    jit_level: Literal["O0", "O1"]
    dynamic: int
    fullgraph: bool
    backend: str


@overload
def jit(function: Callable[P, T], **options: Unpack[_Options]) -> Callable[P, T]: ...
@overload
def jit(function: None = None, **options: Unpack[_Options]) -> Callable[[Callable[P, T]], Callable[P, T]]: ...
def jit(
    function: Callable[..., Any] | None = None,
    *,
    input_signature: Tensor | Sequence[Tensor] | None = None,
    capture_mode: str = "ast",
    jit_level: str = "O0",
    dynamic: int = 0,
    fullgraph: bool = False,
    backend: str = "",
) -> Any:
    """Compiles a function, a method or a cell on its first call with each combination of shapes and Python values.

    The whole function always becomes one fully optimised graph that takes any shape, which is the most that
    `jit_level`, `dynamic` and `fullgraph` can ask for. `input_signature` restricts the shapes and types.
    """
    if capture_mode != "ast":
        raise UnsupportedError(f"jit captures functions from their source, not by {capture_mode!r}. Leave that out.")
    if jit_level not in ("O0", "O1") or dynamic not in (0, 1) or not isinstance(fullgraph, bool):
        raise ArgumentError('jit takes jit_level "O0" or "O1", dynamic 0 or 1, and fullgraph True or False.')
    if backend not in ("", "ms_backend"):
        raise UnsupportedError(f"mindcc has no backend {backend!r}. Leave that out.")
    declared = (input_signature,) if isinstance(input_signature, Tensor) else input_signature
    if function is None:
        return lambda function: Jitted(function, declared)
    if not callable(function):
        raise ArgumentError(f"jit takes a function or a cell, not a {type(function).__name__}.")
    return Jitted(function, declared)


class _MutableInt(int):
    pass


class _MutableFloat(float):
    pass


_BECOMES_TENSOR = (np.ndarray, _MutableInt, _MutableFloat)


def _as_argument(leaf: object) -> object:
    return Tensor(leaf) if isinstance(leaf, _BECOMES_TENSOR) else leaf


def mutable(input_data: T, dynamic_len: bool = False) -> T:
    """Makes the numbers in `input_data` inputs of a compiled function, so that new values need no compilation.

    Tensors are that anyway. A sequence may have any length, with or without `dynamic_len`; each is compiled once.
    """

    def mark(leaf: Any) -> Any:
        if not isinstance(leaf, Tensor | int | float):
            raise ArgumentError(f"mutable takes tensors, numbers and containers of them, not a {type(leaf).__name__}.")
        return _MutableInt(leaf) if type(leaf) is int else _MutableFloat(leaf) if type(leaf) is float else leaf

    return cast(T, trees.map_leaves(mark, input_data))


def jit_class(cls: type[T]) -> type[T]:
    """Compiled code can use the objects of any class, so this only checks that `cls` is one."""
    if not isinstance(cls, type):
        raise ArgumentError(f"jit_class decorates a class, not a {type(cls).__name__}.")
    return cls


@overload
def lazy_inline(fn: Callable[P, T], attrs: object = None, policy: None = None) -> Callable[P, T]: ...
@overload
def lazy_inline(fn: None = None, attrs: object = None, policy: None = None) -> Callable[[T], T]: ...
def lazy_inline(fn: object = None, attrs: object = None, policy: object = None) -> object:
    """Asks that repeated cells share their code, which kernels with the same text always do."""
    if policy is not None:
        raise UnsupportedError("lazy_inline has no `policy` in mindcc. Leave it out.")
    return fn if fn is not None else lambda function: function


def check_declared(declared: Sequence[Any] | None, args: Sequence[Any]) -> None:
    """Refuses arguments that do not fit the tensors that `set_inputs` or `input_signature` gave."""
    if declared is None or scope.current():
        return
    if len(declared) != len(args):
        raise blamed(ArgumentError(f"{len(declared)} inputs were declared, but the call has {len(args)}."))
    for at, (wanted, given) in enumerate(zip(declared, args, strict=True)):
        if not (isinstance(wanted, Tensor) and isinstance(given, Tensor)):
            continue
        problem = (
            f"Input {at} was declared as {numpy_type(wanted.dtype)}{list(wanted.shape)}, but is {given._value.type}."
        )
        if wanted.dtype is not given.dtype:
            raise blamed(DTypeError(problem))
        fits = wanted.ndim == given.ndim and all(a in (-1, b) for a, b in zip(wanted.shape, given.shape, strict=True))
        if not fits and wanted.shape != (-2,):
            raise blamed(ShapeError(problem))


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
