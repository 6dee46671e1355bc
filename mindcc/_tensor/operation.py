"""Turns a function over `ir` values into one over tensors."""

import functools
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, ClassVar, ParamSpec, Protocol, TypeAlias, TypeVar, overload

import numpy as np

from mindcc._tensor import precision, scope, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.dtype import Type, is_complex, numpy_type
from mindcc._tensor.masks import with_finite_scores
from mindcc._tensor.recording import record
from mindcc._tensor.routines import NOT_RECORDED, Routines
from mindcc._tensor.tensor import Selection, Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, DTypeError, Error
from mindcc.ir.value import Value

P = ParamSpec("P")
Function = TypeVar("Function", bound=Callable[..., Any])
OnValues = TypeVar("OnValues", covariant=True)
OnTensors = TypeVar("OnTensors", covariant=True)

Operation: TypeAlias = Callable[..., Any]
Pair: TypeAlias = tuple[Value, Value]


class Lifted(Protocol[P, OnValues, OnTensors]):
    """An operation as mindcc's own code sees it. For users, `tools/api.py` spells its signature out in tensors."""

    __name__: str

    @overload
    def __call__(self, first: Tensor | Sequence[Tensor], /, *args: Any, **kwargs: Any) -> OnTensors: ...
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> OnValues: ...


class Lifting(Protocol):
    """A decorator that makes operations."""

    @overload
    def __call__(self, function: Callable[P, Value], /) -> Lifted[P, Value, Tensor]: ...
    @overload
    def __call__(self, function: Callable[P, Pair], /) -> Lifted[P, Pair, tuple[Tensor, Tensor]]: ...
    @overload
    def __call__(self, function: Callable[P, OnValues], /) -> Lifted[P, OnValues, Any]: ...


_PLAIN = frozenset([bool, int, float, str, type(None), Value])
_NOT_ONE_VALUE = (trees.Bundle, complex, np.complexfloating, np.ndarray, Type)  # the last two, if complex

_is_inside = ContextVar("is_inside", default=False)


class _NotOneValueError(DTypeError):
    """An argument is complex or sparse."""


class Bundles:
    """`functions/complex_numbers.py` says what an operation does with such an argument."""

    apply: ClassVar[Callable[[Operation, tuple[Any, ...], dict[str, Any]], Any]]


def lift(function: Callable[..., Any], kind: str = "") -> Any:
    """`function` gets values for tensors and arrays, and NumPy's element types for ours, inside lists and tuples too.

    The values among its results become tensors. Called from another operation, it takes and returns values as they are.
    """

    def compute(*args: Any, **kwargs: Any) -> Any:
        if precision.compute_type.get() == dtypes.float16:
            args, kwargs = with_finite_scores(kind, (args, kwargs))
        policy = precision.policy.get()
        return policy(kind, function, args, kwargs) if policy else function(*args, **kwargs)

    routines = Routines()

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if _is_inside.get():
            return function(*args, **kwargs)
        is_recorded = record.is_on()
        try:
            args, kwargs = unwrap(args, is_recorded), {name: unwrap(x, is_recorded) for name, x in kwargs.items()}
        except _NotOneValueError:
            return Bundles.apply(call, args, kwargs)
        token = _is_inside.set(True)
        try:
            return wrap(_applied(routines if is_recorded else None, compute, args, kwargs))
        except (Error, AttributeError) as error:
            _explain(error, function, _operands((args, kwargs)))
            raise
        finally:
            _is_inside.reset(token)

    vars(call)["kind"] = kind
    return call


def known_as(kind: str) -> Lifting:
    """`@operation`, for one that the lists of mixed precision know as MindSpore's primitive `kind`."""
    return functools.partial(lift, kind=kind)


operation = known_as("")


def named(name: str, function: Function, doc: str) -> Function:
    """For one of a family of functions that another makes."""
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function


def like(model: Callable[..., Any], function: Function) -> Function:
    """For a function that differs from `model` only in how it takes its arguments."""
    return named(model.__name__, function, model.__doc__ or "")


def view(function: Callable[P, Value]) -> Lifted[P, Value, Tensor]:
    """`@operation`, for one that only moves the elements of its first argument: the result is a view of that."""
    plain: Operation = operation(function)
    selected = as_one_node(function)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if not args or not isinstance(args[0], Tensor) or _is_cast_when_read(args[0]):
            return plain(*args, **kwargs)
        rest, settings = unwrap(args[1:]), {name: unwrap(setting) for name, setting in kwargs.items()}
        try:
            return args[0]._select(_inside(lambda value: selected(value, *rest, **settings)))
        except (Error, AttributeError) as error:
            _explain(error, function, [args[0]._value.type, *rest])
            raise

    return call


def views(function: Callable[P, tuple[Value, ...]]) -> Lifted[P, tuple[Value, ...], tuple[Tensor, ...]]:
    """`@view`, for one that cuts its first argument into pieces."""
    plain: Operation = operation(function)
    pieces = as_one_node(function)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        made = plain(*args, **kwargs)
        if not args or not isinstance(args[0], Tensor) or _is_cast_when_read(args[0]):
            return made
        rest, settings = unwrap(args[1:]), {name: unwrap(setting) for name, setting in kwargs.items()}

        def piece(at: int) -> Selection:
            return _inside(lambda value: pieces(value, *rest, **settings)[at])

        return tuple(
            args[0]._select(piece(at), x._value) if x.dtype is args[0].dtype else x for at, x in enumerate(made)
        )

    return call


def as_one_node(function: Operation) -> Operation:
    """For a function from values to values: the record takes a call of it as it takes an operation."""
    routines = Routines()
    return lambda *args, **kwargs: _applied(routines if record.is_on() else None, function, args, kwargs)


def _applied(routines: Routines | None, function: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """With `routines`, a function of anything that is pending is recorded. Other results are computed at once."""
    if routines is None and scope.current():
        return function(*args, **kwargs)
    if pending := _pending(args) + _pending(kwargs.values()) if kwargs else _pending(args):
        is_in_scope = scope.current() is not None
        if is_in_scope or all(map(record.is_recorded, pending)):
            if routines and (result := routines.call(function, args, kwargs)) is not NOT_RECORDED:
                return result
            if not is_in_scope:
                record.settle(*pending)
    elif routines:
        return routines.compute(function, args, kwargs)
    return function(*args, **kwargs)


def _pending(arguments: Iterable[Any]) -> list[Value]:
    found = []
    for argument in arguments:
        if type(argument) is Value:
            if argument.data is None:
                found.append(argument)
        elif isinstance(argument, (tuple, list)):
            found += _pending(argument)
        elif type(argument) is slice:
            found += _pending((argument.start, argument.stop, argument.step))
    return found


def unwrap(argument: Any, is_recorded: bool = False) -> Any:
    if isinstance(argument, Tensor):
        value = argument._operand() if is_recorded else argument._value
        dtype = precision.compute_type.get() if argument._follows_to_float else None
        return value if dtype is None else precision.cast_float(value, dtype)
    if isinstance(argument, tuple):
        return tuple([unwrap(part, is_recorded) for part in argument])
    if type(argument) in _PLAIN:
        return argument
    if isinstance(argument, list):
        return [unwrap(part, is_recorded) for part in argument]
    if isinstance(argument, Type) and not is_complex(argument):
        return numpy_type(argument)
    if isinstance(argument, np.ndarray) and argument.dtype.kind != "c":
        return ops.constant(argument.copy())
    if isinstance(argument, _NOT_ONE_VALUE):
        raise _NotOneValueError(f"A real, dense tensor is needed here, not a {type(argument).__name__}.")
    return argument.item() if isinstance(argument, np.generic) else argument


def wrap(result: Any) -> Any:
    if isinstance(result, Value):
        return Tensor._of(result)
    return trees.map_leaves(lambda leaf: Tensor._of(leaf) if isinstance(leaf, Value) else leaf, result)


def _explain(error: Error | AttributeError, function: Operation, operands: list[object]) -> None:
    """Adds the place to an error of ours. Where something else was taken for a value, it raises one that says so."""
    name = function.__name__.strip("_")
    if isinstance(error, Error):
        blamed(error, name, operands)
    elif hasattr(Value, error.name or ""):
        raise blamed(ArgumentError(f"A Tensor is needed, not a {type(error.obj).__name__}."), name, operands) from None


def _is_cast_when_read(tensor: Tensor) -> bool:
    return precision.compute_type.get() is not None and tensor._follows_to_float


def _inside(selection: Selection) -> Selection:
    def select(value: Value) -> Value:
        token = _is_inside.set(True)
        try:
            return selection(value)
        finally:
            _is_inside.reset(token)

    return select


def _operands(arguments: Any) -> list[object]:
    return [leaf.type for leaf in trees.leaves(arguments) if isinstance(leaf, Value)]
