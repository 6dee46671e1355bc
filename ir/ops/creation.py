"""Tensors made from shapes alone."""

from collections.abc import Sequence

import numpy as np

from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.operator import Primitive, bind, constant
from mindcc.ir.ops.movement import broadcast
from mindcc.ir.value import Type, Value


@Primitive
def iota(*, length: Dim) -> Value:
    """0, 1, ... `length` - 1, as int64."""
    return bind(iota, Type(dtypes.int64, (dims.as_dim(length),)), length=length)


@iota.evaluation
def _(length: int) -> Array:
    return np.arange(length)


@Primitive
def dimension(*, size: Dim, dtype: DType = dtypes.int64) -> Value:
    """A size as a scalar tensor."""
    return bind(dimension, Type(dtype, ()), size=size, dtype=dtype)


@dimension.evaluation
def _(size: int, dtype: DType) -> Array:
    return np.array(size).astype(dtype)


def scalar(number: float | Dim, dtype: DType) -> Value:
    return dimension(size=number, dtype=dtype) if isinstance(number, dims.Formula) else constant(number, dtype)


def full(shape: Sequence[Dim], number: float | Dim, dtype: DType) -> Value:
    return broadcast(scalar(number, dtype), shape)
