"""`jit`: traces a function for each kind of arguments that it meets, compiles it, and remembers the result."""

from __future__ import annotations

import dis
import functools
import inspect
from collections.abc import Callable, Hashable, Sequence
from types import CodeType, MethodType
from typing import Any

import numpy as np

from mindcc.frontend.core import capture, context, precision, scope, trees
from mindcc.frontend.core.blame import blamed
from mindcc.frontend.core.compiled import Compiled
from mindcc.frontend.core.dtype import numpy_type
from mindcc.frontend.core.tensor import Tensor
from mindcc.frontend.core.tracing import is_input, trace
from mindcc.ir.errors import ArgumentError, DTypeError, ShapeError, UnsupportedError

_MOST_SIGNATURES = 64  # each has its own memory and threads
_MOST_VARIANTS = 4  # of one signature: training and evaluation, say


class Specialisations:
    """The compiled forms of one function, the most recently used last."""

    def __init__(self) -> None:
        self._known: dict[Hashable, list[Compiled]] = {}

    def call(self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Runs `function` compiled; or, as part of whatever is being recorded already."""
        if active := scope.current():
            active.root.wants_compilation = context.may_compile()
            return (capture.converted(function) if scope.is_compiling() else function)(*args, **kwargs)
        if not context.may_compile():
            return function(*args, **kwargs)
        compiled, inputs = self.find(function, args, kwargs)
        return compiled(inputs)

    def find(
        self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[Compiled, list[Tensor]]:
        leaves, structure = trees.flatten((args, kwargs))
        leaves = [Tensor(leaf) if isinstance(leaf, _BECOMES_TENSOR) else leaf for leaf in leaves]
        inputs: dict[Tensor, int] = {}
        signature = [
            (leaf._value.type, inputs.setdefault(leaf, len(inputs))) if is_input(leaf) else _constant_key(leaf)
            for leaf in leaves
        ]
        casts = precision.policy.get(), precision.compute_type.get()
        key = (structure, casts, *signature, *map(_free_key, _free_variables(function)))
        variants = self._known[key] = self._known.pop(key, [])
        compiled = next((variant for variant in variants if variant.is_current()), None)
        if compiled is None:
            compiled = Compiled(trace(function, *trees.unflatten(structure, leaves)))
            variants[:] = [compiled, *variants[: _MOST_VARIANTS - 1]]
            if len(self._known) > _MOST_SIGNATURES:
                del self._known[next(iter(self._known))]
        return compiled, list(inputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return Specialisations, ()


class Jitted:
    def __init__(self, function: Callable[..., Any], declared: Sequence[Any] | None = None) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._declared, self._specialisations = function, declared, Specialisations()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        check_declared(self._declared, args)
        return self._specialisations.call(self._function, args, kwargs)

    def __get__(self, instance: Any, owner: type | None = None) -> Callable[..., Any]:
        if instance is None:
            return self

        @functools.wraps(self._function)
        def method(instance: Any, /, *args: Any, **kwargs: Any) -> Any:
            check_declared(self._declared, args)
            own = vars(instance).setdefault("_jitted", {}).setdefault(self._function.__qualname__, Specialisations())
            return own.call(MethodType(self._function, instance), args, kwargs)

        return MethodType(method, instance)


def jit(
    function: Callable[..., Any] | None = None,
    *,
    input_signature: Any = None,
    capture_mode: str = "ast",
    jit_level: str = "O0",
    dynamic: int = 0,
    fullgraph: bool = False,
) -> Any:
    """Compiles a function, a method or a cell on its first call with each combination of shapes and Python values.

    The whole function always becomes one fully optimised graph that takes any shape, which is the most that
    `jit_level`, `dynamic` and `fullgraph` can ask for. `input_signature` restricts the shapes and types.
    """
    if capture_mode != "ast":
        raise UnsupportedError(f"jit captures functions from their source, not by {capture_mode!r}. Leave that out.")
    if jit_level not in ("O0", "O1") or dynamic not in (0, 1) or not isinstance(fullgraph, bool):
        raise ArgumentError('jit takes jit_level "O0" or "O1", dynamic 0 or 1, and fullgraph True or False.')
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


def mutable(input_data: Any, dynamic_len: bool = False) -> Any:
    """Makes the numbers in `input_data` inputs of a compiled function, so that new values need no compilation.

    Tensors are that anyway. A sequence may have any length, with or without `dynamic_len`; each is compiled once.
    """

    def mark(leaf: Any) -> Any:
        if not isinstance(leaf, Tensor | int | float):
            raise ArgumentError(f"mutable takes tensors, numbers and containers of them, not a {type(leaf).__name__}.")
        return _MutableInt(leaf) if type(leaf) is int else _MutableFloat(leaf) if type(leaf) is float else leaf

    return trees.map_leaves(mark, input_data)


def lazy_inline(fn: Any = None, attrs: Any = None, policy: Any = None) -> Any:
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


class _Identity:
    """A key that stands for one object, whatever that takes `==` to mean."""

    def __init__(self, subject: object) -> None:
        self.subject = subject

    def __hash__(self) -> int:
        return id(self.subject)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.subject is self.subject


def _constant_key(leaf: object) -> Hashable:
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


def _free_variables(function: Callable[..., Any]) -> list[object]:
    """What the names that a function takes from its closure and its module stand for now."""
    function = getattr(function, "__func__", function)
    if not inspect.isfunction(function):
        return []
    enclosed = []
    for cell in function.__closure__ or ():
        try:
            enclosed.append(cell.cell_contents)
        except ValueError:  # not assigned yet
            enclosed.append(None)
    return [*enclosed, *(function.__globals__.get(name) for name in _global_names(function.__code__))]


@functools.lru_cache(1024)
def _global_names(code: CodeType) -> list[str]:
    own = [found.argval for found in dis.get_instructions(code) if found.opname == "LOAD_GLOBAL"]
    inner = [name for constant in code.co_consts if isinstance(constant, CodeType) for name in _global_names(constant)]
    return list(dict.fromkeys([*own, *inner]))


def _free_key(thing: object) -> Hashable:
    return _constant_key(thing) if isinstance(thing, int | float | str | None) else _Identity(thing)
