"""Operators, and the one `bind` through which every call of one goes.

A *primitive* is a function that checks its arguments and binds a result type, plus a NumPy evaluation. A *composite*
is a formula over other operators that stays one node until a kernel claims it or it is inlined. Both take values as
positional arguments and hashable settings as keywords, so that `value.op(*value.args, **value.attrs)` rebuilds `value`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from mindcc.ir import dims, dtypes, limits
from mindcc.ir.assumptions import fits
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import DTypeError, ModelError, ShapeError, UndecidedError
from mindcc.ir.value import OPERATORS, Type, Value

Parameters = ParamSpec("Parameters")
Evaluation = TypeVar("Evaluation", bound=Callable[..., Any])

# An operation on constants stays in the graph when its result is both large and far larger than its arguments.
_SMALL_BYTES = 1 << 22
_MAX_GROWTH = 16


class Operator(Generic[Parameters]):
    fit: Callable[..., Value] | None = None
    """What it does instead when only the run can tell whether its sizes fit: see `ops/fitting.py`."""

    def __init__(self, function: Callable[Parameters, Value], name: str = "") -> None:
        self.function, self.name, self.__doc__ = function, name or function.__name__, function.__doc__
        OPERATORS[self.name] = self

    def __call__(self, *args: Parameters.args, **attrs: Parameters.kwargs) -> Value:
        try:
            return self.function(*args, **attrs)
        except UndecidedError:
            if self.fit is None:
                raise
        return self.fit(*args, **attrs)

    def __repr__(self) -> str:
        return self.name


class Primitive(Operator[Parameters]):
    evaluate: Callable[..., Any] | None = None

    def evaluation(self, function: Evaluation) -> Evaluation:
        """Registers what the primitive does to NumPy arrays."""
        self.evaluate = function
        return function


class View(Primitive[Parameters]):
    """A primitive that computes nothing: each of its elements is an element of its one argument."""


class Composite(Operator[Parameters]):
    def __call__(self, *args: Parameters.args, **attrs: Parameters.kwargs) -> Value:
        result = self.function(*args, **attrs)
        values = tuple(arg for arg in args if isinstance(arg, Value))
        assert len(values) == len(args), f"{self.name} takes its settings as keywords"
        settings = (self.function.__kwdefaults__ or {}) | attrs
        return result if result.is_constant else Value(self, result.type, values, settings)


def bind(op: Primitive[...], type: Type, /, *args: Value, **attrs: Any) -> Value:
    """The result of a primitive: a constant if it can be computed now, else a new node."""
    check_limits(type)
    if (
        op.evaluate
        and all(arg.is_constant for arg in args)
        and not (type.parts or mentions_symbols((type.shape, *attrs.values())))
    ):
        arrays = [arg.data for arg in args if arg.data is not None]
        stored = sum(compact(array).nbytes for array in arrays)
        if type.max_bytes <= max(_SMALL_BYTES, _MAX_GROWTH * stored):
            return constant(run(op, type.dtype, arrays, attrs))
    return Value(op, type, args, attrs)


def run(op: Primitive[...], dtype: DType, arrays: Sequence[Any], attrs: Mapping[str, Any]) -> Array:
    """Evaluates a primitive with one result. Overflow and invalid operations are results here, not warnings."""
    assert op.evaluate
    with np.errstate(all="ignore"):
        return np.asarray(op.evaluate(*arrays, **attrs)).astype(dtype, copy=False)


@Primitive
def constant(data: Any, dtype: DType | None = None) -> Value:
    """A value with known elements. It shares the memory of `data`, which must not change afterwards."""
    array = np.asarray(data)
    if dtype is not None and array.dtype != dtype:
        with np.errstate(all="ignore"):
            array = array.astype(np.float64) if array.dtype == object else array  # Python integers beyond 64 bits
            array = array.astype(dtype)
    if array.dtype not in dtypes.ALL:
        raise DTypeError(f"Tensors of {array.dtype} are not supported. Use bool, an integer or a float type.")
    return Value(constant, Type(array.dtype, array.shape), data=array)


@Primitive
def parameter(type: Type, name: str = "") -> Value:
    """An input of a graph."""
    check_limits(type)
    return Value(parameter, type, attrs={"name": name})


def compact(array: Array) -> Array:
    """`array` with length 1 along the axes over which it is merely broadcast."""
    return array[(*(slice(None) if stride else slice(1) for stride in array.strides), ...)]


def mentions_symbols(setting: object) -> bool:
    if isinstance(setting, tuple):
        return any(map(mentions_symbols, setting))
    return isinstance(setting, dims.Formula)


def check_limits(type: Type) -> None:
    for size in _doubtful_sizes(type):
        if not fits(0, size):
            raise ShapeError(f"A tensor of {type} would have a negative size.")


@lru_cache(1024)
def _doubtful_sizes(type: Type) -> list[Dim]:
    """Those that can be negative, in a type that is within the other limits."""
    if len(type.shape) > limits.MAX_RANK:
        raise ModelError(f"A tensor has rank {len(type.shape)}; the limit is {limits.MAX_RANK}.")
    # An empty tensor counts as if its empty axes had length 1, or its strides could overflow.
    if (
        type.dtype.itemsize * int(dims.product(max(dims.upper(size), 1) for size in type.shape))
        > limits.MAX_TENSOR_BYTES
    ) and not any(map(dims.is_open, type.shape)):
        raise ModelError(f"A tensor of {type} is larger than the limit of {limits.MAX_TENSOR_BYTES >> 30} GiB.")
    return [size for size in type.shape if dims.can_exceed(0, size)]


def check_dtype(name: str, allowed: Sequence[DType], *values: Value) -> DType:
    """The element type that `values` share, which must be among `allowed`."""
    dtype = values[0].dtype
    if any(value.dtype != dtype for value in values):
        found = " and ".join(str(value.type) for value in values)
        raise DTypeError(f"{name} needs one element type, but got {found}. Cast one of them.")
    if dtype not in allowed:
        raise DTypeError(f"{name} does not take {dtype}. Cast it to one of {', '.join(map(str, allowed))}.")
    return dtype


def axis_index(axis: int, rank: int) -> int:
    """`axis` counted from the front."""
    if not -rank <= axis < rank:
        raise ShapeError(f"Axis {axis} does not exist in a tensor of rank {rank}.")
    return int(axis) % rank


def axis_indices(axes: int | Sequence[int] | None, rank: int) -> tuple[int, ...]:
    """Distinct axes in rising order; None stands for all."""
    if axes is None:
        return tuple(range(rank))
    found = sorted(axis_index(axis, rank) for axis in (axes if isinstance(axes, Sequence) else (axes,)))
    if len(set(found)) < len(found):
        raise ShapeError(f"The axes {axes} name one axis twice.")
    return tuple(found)


def replace_at(shape: Sequence[Dim], axis: int, *sizes: Dim) -> tuple[Dim, ...]:
    """`shape` with the entry at `axis` replaced by any number of others."""
    return (*shape[:axis], *sizes, *shape[axis + 1 :])
