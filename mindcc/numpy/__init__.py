"""NumPy's functions over tensors. Python's floats give float32 here, and its integers int32."""

from math import e, inf, nan, pi

from mindcc._tensor import dtype as _types
from mindcc._absent import refuse_absent
from mindcc.numpy.creation import Grid as _Grid
from mindcc.numpy.functions import N as _FUNCTIONS
from mindcc.numpy import fft

_TYPES = "bool_ complex64 complex128 float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"

float_, int_, newaxis = _types.float32, _types.int32, None
NINF, PINF = -inf, inf
mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)

__all__ = ["NINF", "PINF", "e", "fft", "float_", "inf", "int_", "mgrid", "nan", "newaxis", "ogrid", "pi"]
__all__ += [*_TYPES.split(), *_FUNCTIONS]
refuse_absent(__name__)
globals().update({name: getattr(_types, name) for name in _TYPES.split()}, **_FUNCTIONS)
