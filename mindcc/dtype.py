"""The element types, as in `from mindcc import dtype as mstype`."""

from mindcc._tensor.dtype import (  # isort: skip
    Type, bfloat16, bool_, byte, cdouble, cfloat, complex64, complex128, double, dtype_to_nptype, dtype_to_pytype,
    float16, float32, float64, float_type, half, int8, int16, int32, int64, int_type, intc, intp, long, number_type,
    pytype_to_dtype, short, single, ubyte, uint8, uint16, uint32, uint64, uint_type, uintc, uintp, ushort,
    all_types, bool, float_, int_, number, qint4x2, tensor_type, uint,
)  # fmt: skip

__all__ = [
    "Type", "bfloat16", "bool_", "byte", "cdouble", "cfloat", "complex64", "complex128", "double", "dtype_to_nptype",
    "dtype_to_pytype", "float16", "float32", "float64", "float_type", "half", "int8", "int16", "int32", "int64",
    "int_type", "intc", "intp", "long", "number_type", "pytype_to_dtype", "short", "single", "ubyte", "uint8", "uint16",
    "uint32", "uint64", "uint_type", "uintc", "uintp", "ushort", "all_types", "bool", "float_", "int_", "number",
    "qint4x2", "tensor_type", "uint",
]  # fmt: skip
