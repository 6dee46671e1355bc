"""The element type in which operands of different types meet."""

from collections.abc import Sequence
from functools import reduce
from typing import TypeAlias

import numpy as np

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.value import Value

Number: TypeAlias = bool | int | float | dims.Formula


def natural_type(number: Number) -> DType:
    return dtypes.bool_ if isinstance(number, bool) else dtypes.float32 if isinstance(number, float) else dtypes.int64


def common_type(operands: Sequence[Value | Number]) -> DType:
    """Floats beat integers, which beat bools. A host number adopts the type of the tensors if that can hold it."""
    found = [operand.dtype for operand in operands if isinstance(operand, Value)]
    dtype = reduce(_join, found, dtypes.bool_)
    for operand in operands:
        if not isinstance(operand, Value) and not _holds(dtype, operand):
            dtype = _join(dtype, natural_type(operand))
    return dtype


def in_type(operand: Value | Number, dtype: DType) -> Value:
    return ops.cast(operand, dtype) if isinstance(operand, Value) else ops.cast(_scalar(operand, dtype), dtype)


def _scalar(number: Number, dtype: DType) -> Value:
    """A float goes to an integer type by way of our cast, whose outcome is defined for every value."""
    return ops.scalar(number, dtypes.float64 if isinstance(number, float) else dtype)


def _holds(dtype: DType, number: Number) -> bool:
    if dtype in dtypes.FLOATS or isinstance(number, bool):
        return True
    if dtype == dtypes.bool_ or isinstance(number, float):
        return False
    (low, high), (least, greatest) = dims.bounds(number), dtypes.extremes(dtype)
    return least <= low and high <= greatest


def _join(a: DType, b: DType) -> DType:
    floats = {a, b} & set(dtypes.FLOATS)
    if len(floats) == 1:
        return floats.pop()
    if floats:
        return dtypes.float64 if dtypes.float64 in floats else dtypes.float32
    joined = np.promote_types(a, b)
    return joined if joined not in dtypes.FLOATS else dtypes.int64
