"""Operators that combine or order the elements along axes."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from mindcc.ir import dims, dtypes
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.operator import Primitive, axis_index, axis_indices, bind, check_dtype
from mindcc.ir.ops.elementwise import cast
from mindcc.ir.ops.movement import squeeze
from mindcc.ir.value import Type, Value

Combiner: TypeAlias = Literal["add", "multiply", "maximum", "minimum"]
"""The name of the elementwise operator that joins two elements."""

Axes: TypeAlias = int | Sequence[int] | None


def identity(combiner: Combiner, dtype: DType) -> float:
    """The result of combining no elements."""
    low, high = dtypes.extremes(dtype)
    return {"add": 0, "multiply": 1, "maximum": low, "minimum": high}[combiner]


def check_combiner(combiner: Combiner, *values: Value) -> None:
    check_dtype(combiner, dtypes.NUMBERS if combiner in ("add", "multiply") else dtypes.ALL, *values)


@Primitive
def reduce(x: Value, combiner: Combiner, axes: Axes) -> Value:
    """Combines the elements along `axes` (None for all), which keep length 1. Half floats accumulate in float32."""
    check_combiner(combiner, x)
    axes = tuple(axis for axis in axis_indices(axes, x.rank) if x.shape[axis] != 1)
    shape = tuple(1 if axis in axes else size for axis, size in enumerate(x.shape))
    return bind(reduce, Type(x.dtype, shape), x, combiner=combiner, axes=axes) if axes else x


@reduce.evaluation
def _(x: Array, combiner: Combiner, axes: tuple[int, ...]) -> Array:
    wide = x.astype(np.float64) if x.dtype in dtypes.FLOATS else x
    initial = identity(combiner, x.dtype)
    return np.asarray(getattr(np, combiner).reduce(wide, axes, wide.dtype, keepdims=True, initial=initial))


@Primitive
def accumulate(x: Value, combiner: Combiner, axis: int) -> Value:
    """Running totals along `axis`: element `i` combines elements 0 to `i`."""
    check_combiner(combiner, x)
    return bind(accumulate, x.type, x, combiner=combiner, axis=axis_index(axis, x.rank))


@accumulate.evaluation
def _(x: Array, combiner: Combiner, axis: int) -> Array:
    wide = x.astype(dtypes.working(x.dtype))
    return np.asarray(getattr(np, combiner).accumulate(wide, axis, wide.dtype))


@Primitive
def argsort(x: Value, axis: int, descending: bool = False) -> Value:
    """The int64 positions that sort `axis`. Equal elements keep their order, and NaN counts as the greatest."""
    return bind(argsort, Type(dtypes.int64, x.shape), x, axis=axis_index(axis, x.rank), descending=bool(descending))


@argsort.evaluation
def _(x: Array, axis: int, descending: bool) -> Array:
    x = x.astype(dtypes.working(x.dtype))
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return np.asarray(x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis))


def combine(x: Value, combiner: Combiner, axes: Axes = None, keepdims: bool = False) -> Value:
    result = reduce(x, combiner, axes)
    return result if keepdims else squeeze(result, axis_indices(axes, x.rank))


def sum(x: Value, axes: Axes = None, keepdims: bool = False) -> Value:
    return combine(x, "add", axes, keepdims)


def mean(x: Value, axes: Axes = None, keepdims: bool = False) -> Value:
    count = dims.product(x.shape[axis] for axis in axis_indices(axes, x.rank))
    return cast(sum(cast(x, dtypes.working(x.dtype)), axes, keepdims) / count, x.dtype)
