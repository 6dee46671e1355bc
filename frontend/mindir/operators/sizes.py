"""Recovers the sizes behind a small integer tensor, for files that compute their shapes with tensor operators."""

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


def known_sizes(x: Value) -> list[Dim] | None:
    """The elements of `x` in row-major order, or None if any depends on more than constants and shapes."""
    known: dict[Value, Array] = {}
    for value in islice(walk([x], stop=lambda value: not _is_followed(value)), _MAX_STEPS):
        if not _is_followed(value):
            return None
        known[value] = np.asarray(_evaluate(value, [known[arg] for arg in value.args]), object)
    elements: list[Dim] = known[x].ravel().tolist() if x in known else [None]
    return None if any(element is None for element in elements) else elements


def is_manageable(size: Dim, dtype: DType = dtypes.int64) -> bool:
    """Whether `size` fits `dtype` and is a short formula. A chain of squarings would soon be neither."""
    if len(list(islice(dims.atoms(size), _MAX_ATOMS + 1))) > _MAX_ATOMS:
        return False
    (low, high), (least, greatest) = dims.bounds(size), dtypes.extremes(dtype)
    return least <= low and high <= greatest


def _is_followed(value: Value) -> bool:
    if value.dtype in dtypes.FLOATS or mentions_symbols(value.shape) or value.size > _MAX_ELEMENTS:
        return False
    if value.is_constant or value.op is ops.dimension:
        return True
    if value.op is ops.gather:
        return value.args[1].is_constant and value.args[0].rank == 1
    is_known = value.op in _ELEMENTWISE or value.op in _MOVES or value.op in (ops.where, ops.reduce)
    return is_known and not mentions_symbols(tuple(value.attrs.values()))


def _evaluate(value: Value, arrays: list[Array]) -> Any:
    """An array of objects: sizes, and None for each element that cannot be told."""
    if value.data is not None:
        return value.data.astype(object)
    if value.op is ops.dimension:
        return _checked(lambda size: size, value.dtype)(value.attrs["size"])
    if value.op is ops.gather:
        return [arrays[0][at] if -len(arrays[0]) <= at < len(arrays[0]) else 0 for at in arrays[1]]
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
    return np.frompyfunc(_checked(_ELEMENTWISE[value.op], value.dtype), len(arrays), 1)(*arrays)


def _checked(function: Callable[..., Dim], dtype: DType) -> Callable[..., Dim | None]:
    def apply(*sizes: Dim | None) -> Dim | None:
        if any(size is None for size in sizes):
            return None
        try:
            result = function(*sizes)
            result = bool(result) if dtype == dtypes.bool_ else result
        except ShapeError:  # a comparison that the bounds do not settle
            return None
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
    ops.cast: lambda size: size + 0,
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
