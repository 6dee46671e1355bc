"""Element types as users know them: `mindcc.float32`, which prints as `Float32`."""

from typing import Any

import numpy as np

from mindcc.ir import dtypes
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import DTypeError


class Type:
    """There is one object for each type, so `is` and `==` agree."""

    def __init__(self, name: str, numpy: DType) -> None:
        self._name, self._numpy = name, numpy
        _BY_NUMPY[numpy] = self

    def __str__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"mindcc.{self._numpy.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return public_type, (self._numpy.name,)


_BY_NUMPY: dict[DType, Type] = {}

bool_ = Type("Bool", dtypes.bool_)
int8 = byte = Type("Int8", dtypes.int8)
int16 = short = Type("Int16", dtypes.int16)
int32 = intc = Type("Int32", dtypes.int32)
int64 = intp = long = Type("Int64", dtypes.int64)
uint8 = ubyte = Type("UInt8", dtypes.uint8)
uint16 = ushort = Type("UInt16", dtypes.uint16)
uint32 = uintc = Type("UInt32", dtypes.uint32)
uint64 = uintp = Type("UInt64", dtypes.uint64)
float16 = half = Type("Float16", dtypes.float16)
bfloat16 = Type("BFloat16", dtypes.bfloat16)
float32 = single = Type("Float32", dtypes.float32)
float64 = double = Type("Float64", dtypes.float64)

int_type = (int8, int16, int32, int64)
uint_type = (uint8, uint16, uint32, uint64)
float_type = (float16, bfloat16, float32, float64)
number_type = int_type + uint_type + float_type


def numpy_type(dtype: object) -> DType:
    """Takes one of ours, one of NumPy's, a name, or Python's `bool`, `int` or `float`."""
    if isinstance(dtype, Type):
        return dtype._numpy
    try:
        found = dtypes.float32 if dtype is float else np.dtype(dtype)  # type: ignore[call-overload]
    except TypeError:
        raise DTypeError(f"{dtype!r} is not an element type. Use one such as mindcc.float32.") from None
    if dtype is None or found not in _BY_NUMPY:
        raise DTypeError(f"Tensors of {dtype} are not supported. Use bool, an integer or a float type.")
    return found


def public_type(dtype: object) -> Type:
    return _BY_NUMPY[numpy_type(dtype)]


def dtype_to_nptype(type_: Type) -> type:
    found: type = numpy_type(type_).type
    return found


def dtype_to_pytype(type_: Type) -> type:
    return bool if type_ is bool_ else float if type_ in float_type else int


def pytype_to_dtype(obj: object) -> Type:
    return float64 if obj is float else public_type(obj)
