"""Element types. They are NumPy's, with bfloat16 from ml_dtypes."""

from typing import Any, TypeAlias

import ml_dtypes
import numpy as np

DType: TypeAlias = np.dtype[Any]
Array: TypeAlias = np.ndarray[Any, Any]

bool_: DType = np.dtype(np.bool_)
int8: DType = np.dtype(np.int8)
int16: DType = np.dtype(np.int16)
int32: DType = np.dtype(np.int32)
int64: DType = np.dtype(np.int64)
uint8: DType = np.dtype(np.uint8)
uint16: DType = np.dtype(np.uint16)
uint32: DType = np.dtype(np.uint32)
uint64: DType = np.dtype(np.uint64)
float16: DType = np.dtype(np.float16)
bfloat16: DType = np.dtype(ml_dtypes.bfloat16)
float32: DType = np.dtype(np.float32)
float64: DType = np.dtype(np.float64)

SIGNED = (int8, int16, int32, int64)
UNSIGNED = (uint8, uint16, uint32, uint64)
INTEGERS = SIGNED + UNSIGNED
HALVES = (float16, bfloat16)
FLOATS = (*HALVES, float32, float64)
NUMBERS = INTEGERS + FLOATS
ALL = (bool_, *NUMBERS)


def working(dtype: DType) -> DType:
    """The type in which arithmetic on `dtype` is done: half floats are only stored as such."""
    return float32 if dtype in HALVES else dtype


def extremes(dtype: DType) -> tuple[float, float]:
    """The least and the greatest value of `dtype`."""
    if dtype in FLOATS:
        return -np.inf, np.inf
    if dtype == bool_:
        return False, True
    return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
