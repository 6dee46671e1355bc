"""Recovers the sizes behind a small integer tensor, for files that compute their shapes with tensor operators.

Floats on the way, as in `int(n * 1.5)`, are followed in fixed point for as long as no step has to round.
"""

import math
import operator
from collections.abc import Callable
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


def known_sizes(x: Value) -> list[Dim] | None:
    """The elements of `x` in row-major order, or None if any depends on more than constants and shapes."""
    if x.dtype in dtypes.FLOATS:
        return None
    known: dict[Value, Array] = {}
    for value in islice(walk([x], stop=lambda value: value.op is ops.require or not _is_followed(value)), _MAX_STEPS):
        if not _is_followed(value):
            return None
        known[value] = np.asarray(_evaluate(value, [known[arg] for arg in value.args if arg in known]), object)
    if x not in known or any(element is None for element in known[x].flat):
        return None
    return list(known[x].flat)


def is_manageable(size: Dim, dtype: DType = dtypes.int64) -> bool:
    """Whether `size` fits `dtype` and is a short formula. A chain of squarings would soon be neither."""
    if len(list(islice(dims.atoms(size), _MAX_ATOMS + 1))) > _MAX_ATOMS:
        return False
    (low, high), (least, greatest) = dims.bounds(size), dtypes.extremes(dtype)
    return least <= low and high <= greatest


def _is_followed(value: Value) -> bool:
    if value.dtype in dtypes.HALVES or mentions_symbols(value.shape) or value.size > _MAX_ELEMENTS:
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
        return arrays[-1] if value.op is ops.provided else True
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
        if any(size is None for size in sizes):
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


def _choose(condition: bool | None, if_true: Dim | None, if_false: Dim | None) -> Dim | None:
    return None if condition is None else if_true if condition else if_false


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
