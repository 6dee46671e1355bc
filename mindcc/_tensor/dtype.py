"""Element types as users know them: `mindcc.float32`, which prints as `Float32`."""

import builtins
from typing import Any, TypeAlias

import numpy as np

from mindcc.ir import dtypes
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import DTypeError


class Type:
    """An element type. There is one object for each, so `is` and `==` agree."""

    def __init__(self, name: str, numpy: DType) -> None:
        self._name, self._numpy = name, numpy
        _BY_NUMPY[numpy] = self

    def __str__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"mindcc.{self._numpy.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return public_type, (self._numpy.name,)


DTypeLike: TypeAlias = Type | DType | type | str

_BY_NUMPY: dict[DType, Type] = {}

bool_ = bool = Type("Bool", dtypes.bool_)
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
complex64 = cfloat = Type("Complex64", np.dtype(np.complex64))
complex128 = cdouble = Type("Complex128", np.dtype(np.complex128))

int_type = (int8, int16, int32, int64)
uint_type = (uint8, uint16, uint32, uint64)
float_type = (float16, bfloat16, float32, float64)
number_type = int_type + uint_type + float_type
all_types = (bool_, *number_type, complex64, complex128)


class Kind:
    """A name of MindSpore's that no tensor has as its type. `dtype in kind` asks whether one belongs to it."""

    def __init__(self, name: str, members: tuple[Type, ...] = ()) -> None:
        self._name, self._members = name, members

    def __contains__(self, dtype: object) -> builtins.bool:
        return dtype in self._members

    def __repr__(self) -> str:
        return self._name


number, int_, uint, float_ = (
    Kind("Number", all_types),
    Kind("Int", int_type),
    Kind("UInt", uint_type),
    Kind("Float", float_type),
)
tensor_type, qint4x2 = Kind("Tensor"), Kind("Int4")


def numpy_type(dtype: object) -> DType:
    """Takes one of ours, one of NumPy's, a name, or Python's `bool`, `int` or `float`."""
    if isinstance(dtype, Type) and dtype._numpy.kind != "c":
        return dtype._numpy
    if isinstance(dtype, Kind):
        hint = (
            "Quantise the exported model with `mindcc quantize --weights int4`."
            if dtype is qint4x2
            else "Use one such as mindcc.float32."
        )
        raise DTypeError(f"No tensor has the type {dtype}. {hint}")
    if is_complex(dtype):
        raise DTypeError(f"{dtype} cannot be used here. Make a real tensor, and convert it with astype.")
    try:
        found = dtypes.float32 if dtype is float else np.dtype(dtype)  # type: ignore[call-overload]
    except TypeError:
        raise DTypeError(f"{dtype!r} is not an element type. Use one such as mindcc.float32.") from None
    if dtype is None or found not in _BY_NUMPY:
        raise DTypeError(f"Tensors of {dtype} are not supported. Use bool, an integer or a float type.")
    return found


def is_complex(dtype: object) -> builtins.bool:
    return _complex_type(dtype) is not None


def part_type(dtype: object) -> Type:
    """That of the real and the imaginary part of a complex type."""
    return float64 if _complex_type(dtype) is complex128 else float32


def _complex_type(dtype: object) -> Type | None:
    name = dtype._numpy.type if isinstance(dtype, Type) else dtype.type if isinstance(dtype, np.dtype) else dtype
    return _COMPLEX.get(name) if isinstance(name, str | type) else None


_COMPLEX: dict[str | type, Type] = {
    **dict.fromkeys(("complex64", np.complex64, complex), complex64),
    **dict.fromkeys(("complex128", np.complex128), complex128),
}


def public_type(dtype: object) -> Type:
    if isinstance(dtype, np.dtype) and dtype in _BY_NUMPY:
        return _BY_NUMPY[dtype]
    return _complex_type(dtype) or _BY_NUMPY[numpy_type(dtype)]


def dtype_to_nptype(type_: Type) -> type:
    """NumPy's scalar type for an element type."""
    found: type = public_type(type_)._numpy.type
    return found


def dtype_to_pytype(type_: Type) -> type:
    """Which of `bool`, `int`, `float` and `complex` holds an element of this type."""
    if is_complex(type_):
        return complex
    return builtins.bool if type_ is bool_ else float if type_ in float_type else int


def pytype_to_dtype(obj: object) -> Type:
    """The element type for one of Python's or NumPy's. `float` gives float64, unlike as a tensor's `dtype`."""
    return float64 if obj is float else public_type(obj)
