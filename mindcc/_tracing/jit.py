"""`jit`, and the decorators and markers that go with it."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar, Unpack, cast, overload

from mindcc._tensor import scope, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.dtype import numpy_type
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.specialisations import MutableFloat, MutableInt, Specialisations
from mindcc.ir.errors import ArgumentError, DTypeError, ShapeError, UnsupportedError

P = ParamSpec("P")
T = TypeVar("T")


class Jitted:
    def __init__(self, function: Callable[..., Any], declared: Sequence[Any] | None = None, dynamic: int = 0) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._declared, self._specialisations = function, declared, Specialisations()
        self._is_dynamic = bool(dynamic) or declared is not None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        check_declared(self._declared, args)
        return self._specialisations.call(self._function, args, kwargs, self._is_dynamic)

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
            return own.call(MethodType(self._function, instance), args, kwargs, self._is_dynamic)

        return method

    def __reduce__(self) -> str | tuple[Any, ...]:
        """A decorated function is pickled by its name, as it would be without `jit`."""
        name = getattr(self, "__qualname__", "")
        if getattr(sys.modules.get(self.__module__), name, None) is self:
            return name
        return Jitted, (self._function, self._declared, self._is_dynamic)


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

    With `dynamic=1`, or with None in the shapes that `input_signature` restricts it to, one build serves a size once
    that has varied. The function always becomes one optimised graph, the most that `jit_level` or `fullgraph` can ask.
    """
    if capture_mode != "ast":
        raise UnsupportedError(f"jit captures functions from their source, not by {capture_mode!r}. Leave that out.")
    if jit_level not in ("O0", "O1") or dynamic not in (0, 1) or not isinstance(fullgraph, bool):
        raise ArgumentError('jit takes jit_level "O0" or "O1", dynamic 0 or 1, and fullgraph True or False.')
    if backend not in ("", "ms_backend"):
        raise UnsupportedError(f"mindcc has no backend {backend!r}. Leave that out.")
    declared = (input_signature,) if isinstance(input_signature, Tensor) else input_signature
    if function is None:
        return lambda function: Jitted(function, declared, dynamic)
    if not callable(function):
        raise ArgumentError(f"jit takes a function or a cell, not a {type(function).__name__}.")
    return Jitted(function, declared, dynamic)


def mutable(input_data: T, dynamic_len: bool = False) -> T:
    """Makes the numbers in `input_data` inputs of a compiled function, so that new values need no compilation.

    Tensors are that anyway. A sequence may have any length, with or without `dynamic_len`; each is compiled once.
    """

    def mark(leaf: Any) -> Any:
        if not isinstance(leaf, Tensor | int | float):
            raise ArgumentError(f"mutable takes tensors, numbers and containers of them, not a {type(leaf).__name__}.")
        return MutableInt(leaf) if type(leaf) is int else MutableFloat(leaf) if type(leaf) is float else leaf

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
