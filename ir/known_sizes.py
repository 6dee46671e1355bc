"""Recovers the sizes behind a small integer tensor, for files that compute their shapes with tensor operators.

Floats on the way, as in `int(n * 1.5)`, are followed in fixed point for as long as no step has to round.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ShapeError
from mindcc.ir.graph import walk
from mindcc.ir.operator import mentions_symbols
from mindcc.ir.value import Value

_MAX_ELEMENTS = 64
_MAX_STEPS = 1000
_MAX_ATOMS = 64
_ONE = 1 << 10  # the float 1 in fixed point
_FLOAT32_DIGITS = 1 << 24


@dataclass(frozen=True)
class _Element:
    """One that only the run can tell, by where it first arises."""

    source: Value
    at: int


def known_sizes(x: Value) -> list[Dim] | None:
    """The elements of `x` in row-major order, or None if any depends on more than constants and shapes."""
    found = _follow(x, is_whole=True)
    return found if found is not None and not any(isinstance(size, _Element) for size in found) else None


def sizes_or_scalars(x: Value) -> list[Dim | Value]:
    """The elements of the integers `x`. One that the data decides is the same scalar wherever it has been moved."""

    def scalar(element: _Element) -> Value:
        return ops.reshape(ops.narrow(ops.reshape(element.source, (-1,)), 0, element.at, 1), ())

    found = _follow(x, is_whole=False) or [_Element(x, at) for at in range(int(x.size))]
    return [scalar(size) if isinstance(size, _Element) else size for size in found]


def _follow(x: Value, is_whole: bool) -> list[Any] | None:
    """With `is_whole`, it gives up at the first value that it cannot follow."""
    if x.dtype in dtypes.FLOATS:
        return None
    known: dict[Value, Array] = {}
    for value in islice(walk([x], stop=lambda value: value.op is ops.require or not _is_followed(value)), _MAX_STEPS):
        if _is_followed(value) and (value.op is ops.require or all(arg in known for arg in value.args)):
            elements = np.array(_evaluate(value, [known[arg] for arg in value.args if arg in known]), object)
        elif is_whole:
            return None
        elif _is_small(value):
            elements = np.full(value.shape, None)
        else:
            continue
        for at in (at for at, element in enumerate(elements.flat) if element is None):
            elements.flat[at] = _Element(value, at)
        known[value] = elements
    return (
        [dims.simplest(size) if isinstance(size, dims.Formula) else size for size in known[x].flat]
        if x in known
        else None
    )


def is_manageable(size: Dim, dtype: DType = dtypes.int64) -> bool:
    """Whether `size` fits `dtype` and is a short formula. A chain of squarings would soon be neither."""
    if len(list(islice(dims.atoms(size), _MAX_ATOMS + 1))) > _MAX_ATOMS:
        return False
    (low, high), (least, greatest) = dims.bounds(size), dtypes.extremes(dtype)
    return least <= low and high <= greatest


def _is_small(value: Value) -> bool:
    return not (value.type.parts or mentions_symbols(value.shape)) and value.size <= _MAX_ELEMENTS


def _is_followed(value: Value) -> bool:
    if value.dtype in dtypes.HALVES or not _is_small(value):
        return False
    if value.is_constant or value.op in (ops.dimension, ops.require, ops.provided):
        return True
    if value.op is ops.gather:
        return value.args[1].is_constant and value.args[0].rank == 1
    is_known = value.op in _ELEMENTWISE or value.op in _MOVES or value.op in (ops.where, ops.cast)
    is_known |= value.op is ops.reduce and value.dtype not in dtypes.FLOATS
    return is_known and not mentions_symbols(tuple(value.attrs.values()))


def _evaluate(value: Value, arrays: list[Array]) -> Any:
    """An array of objects: sizes, and None for each element that cannot be told."""
    if value.data is not None:
        return np.frompyfunc(_fixed_point, 1, 1)(value.data) if value.dtype in dtypes.FLOATS else value.data
    if value.op in (ops.require, ops.provided):  # a size has rules of its own for a divisor of 0
        return _unless_unknown(arrays[-1]) if value.op is ops.provided else True
    if value.op is ops.dimension:
        return _checked(_conversion(dtypes.int64, value.dtype), value.dtype)(value.attrs["size"])
    if value.op is ops.gather:
        return [arrays[0][at] if -len(arrays[0]) <= at < len(arrays[0]) else None for at in arrays[1]]
    if value.op is ops.where:
        return np.frompyfunc(_choose, 3, 1)(*arrays)
    if value.op is ops.reduce:
        combiner = value.attrs["combiner"]
        combine = np.frompyfunc(_checked(_ELEMENTWISE[getattr(ops, combiner)], value.dtype), 2, 1)
        result = arrays[0]
        for axis in value.attrs["axes"]:
            result = combine.reduce(result, axis, keepdims=True, initial=ops.identity(combiner, value.dtype))
        return result
    if value.op in _MOVES:
        return _MOVES[value.op](*arrays, **value.attrs)
    return np.frompyfunc(_checked(_elementwise(value), value.dtype), len(arrays), 1)(*arrays)


def _unless_unknown(elements: Array) -> Any:
    """An element that the data decides must keep its checks."""
    return np.frompyfunc(lambda element: None if isinstance(element, _Element) else element, 1, 1)(elements)


def _elementwise(value: Value) -> Callable[..., Dim]:
    if value.op is ops.cast:
        return _conversion(value.args[0].dtype, value.dtype)
    if value.dtype in dtypes.FLOATS and value.op is ops.multiply:
        return lambda a, b: _exact_quotient(a * b, _ONE)
    if value.dtype in dtypes.FLOATS and value.op is ops.divide:
        return lambda a, b: _exact_quotient(a * _ONE, b)
    return _ELEMENTWISE[value.op]


def _conversion(source: DType, target: DType) -> Callable[[Dim], Dim]:
    if source in dtypes.FLOATS and target in dtypes.INTEGERS:
        return lambda size: _quotient(size, _ONE)
    return lambda size: size * (_ONE if target in dtypes.FLOATS and source not in dtypes.FLOATS else 1)


def _fixed_point(number: float) -> int | None:
    return int(number * _ONE) if (number * _ONE).is_integer() else None


def _exact_quotient(a: Dim, b: Dim) -> Dim:
    if not b or a % b != 0:
        raise ShapeError(f"{b} does not divide {a}.")
    return a // b


def _is_exact_float(size: Dim) -> bool:
    common = math.gcd(*(factor for _, factor in dims.terms(size)))
    return max(map(abs, dims.bounds(size))) <= _FLOAT32_DIGITS * (common & -common)


def _checked(function: Callable[..., Dim], dtype: DType) -> Callable[..., Dim | None]:
    def apply(*sizes: Dim | None) -> Dim | None:
        if any(size is None or isinstance(size, _Element) for size in sizes):
            return None
        try:
            result = function(*sizes)
            result = bool(result) if dtype == dtypes.bool_ else result
        except ShapeError:  # a comparison that the bounds do not settle, or a float that is rounded
            return None
        if dtype in dtypes.FLOATS:
            return result if is_manageable(result) and _is_exact_float(result) else None
        return result if is_manageable(result, dtype) else None

    return apply


def _choose(condition: bool | _Element, if_true: object, if_false: object) -> object:
    return None if isinstance(condition, _Element) else if_true if condition else if_false


def _quotient(a: Dim, b: Dim) -> Dim:
    """Rounded toward zero, like `ops.divide`."""
    if b < 0:
        return -_quotient(a, -b)
    return dims.divide(a, b)[0] if a >= 0 else -dims.divide(-a, b)[0]


def _fmod(a: Dim, b: Dim) -> Dim:
    if b < 0:
        return _fmod(a, -b)
    return dims.divide(a, b)[1] if a >= 0 else -dims.divide(-a, b)[1]


_ELEMENTWISE: dict[object, Callable[..., Dim]] = {
    ops.floor: lambda size: size // _ONE * _ONE,
    ops.ceil: lambda size: dims.ceil_div(size, _ONE) * _ONE,
    ops.trunc: lambda size: _quotient(size, _ONE) * _ONE,
    ops.negative: operator.neg,
    ops.add: operator.add,
    ops.subtract: operator.sub,
    ops.multiply: operator.mul,
    ops.divide: _quotient,
    ops.fmod: _fmod,
    ops.minimum: dims.minimum,
    ops.maximum: dims.maximum,
    ops.less: operator.lt,
    ops.less_equal: operator.le,
    ops.equal: lambda a, b: not a - b,
    ops.not_equal: operator.sub,
}

_MOVES: dict[object, Callable[..., Any]] = {
    op: op.evaluate for op in (ops.reshape, ops.transpose, ops.broadcast, ops.section, ops.concat) if op.evaluate
}
