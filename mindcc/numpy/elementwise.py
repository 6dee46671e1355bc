"""NumPy's universal functions, and the comparisons of whole arrays. `dtype` is the type of the result."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mindcc._tensor import functions as F
from mindcc._tensor.dtype import DTypeLike, Type, numpy_type, public_type
from mindcc._tensor.functions.arguments import type_or
from mindcc._tensor.operation import Lifted, Pair, known_as, like, operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import ShapeError
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Value
from mindcc.numpy.arguments import ArrayLike, Data, as_array, as_floats, on_arrays, typed
from mindcc.numpy.arrays import broadcast_arrays
from mindcc.primitives.arguments import Operand
from mindcc.primitives.promotion import common_type, in_type


def _operand(x: Any, dtype: Any, other: Any = None) -> Any:
    """A number takes the type of the array that it meets. A float or wider `dtype` is also the type to compute in."""
    beside = [other] if dtype is None else [ops.scalar(0, type_or(dtype))]
    x = x if isinstance(x, int | float | dims.Formula) else as_array(x, beside)
    if dtype is None:
        return x
    is_wider = isinstance(x, Value) and np.can_cast(x.dtype, type_or(dtype))
    return in_type(x, type_or(dtype)) if is_wider or type_or(dtype) in dtypes.FLOATS else x


def _unary(operator: Callable[..., Value]) -> Lifted[..., Value, Tensor]:
    def function(x: Data, dtype: DTypeLike | None = None) -> Value:
        return typed(operator(as_array(_operand(x, dtype))), dtype)

    return known_as(getattr(operator, "kind", ""))(like(operator, function))


def _binary(operator: Callable[..., Value]) -> Lifted[..., Value, Tensor]:
    def function(x1: Data, x2: Data, dtype: DTypeLike | None = None) -> Value:
        a, b = _operand(x1, dtype, x2), _operand(x2, dtype, x1)
        return typed(operator(a if isinstance(b, Value) else as_array(a), b), dtype)

    return operation(like(operator, function))


absolute, negative, positive, sign, signbit = map(_unary, (F.absolute, F.negative, F.positive, F.sign, F.signbit))
ceil, floor, trunc = map(_unary, (F.ceil, F.floor, F.trunc))
sqrt, square, reciprocal = map(_unary, (F.sqrt, F.square, F.reciprocal))
exp, exp2, expm1 = map(_unary, (F.exp, F.exp2, F.expm1))
log, log2, log10, log1p = map(_unary, (F.log, F.log2, F.log10, F.log1p))
sin, cos, tan, sinc = map(_unary, (F.sin, F.cos, F.tan, F.sinc))
arcsin, arccos, arctan = map(_unary, (F.arcsin, F.arccos, F.arctan))
sinh, cosh, tanh = map(_unary, (F.sinh, F.cosh, F.tanh))
arcsinh, arccosh, arctanh = map(_unary, (F.arcsinh, F.arccosh, F.arctanh))
deg2rad, rad2deg = map(_unary, (F.deg2rad, F.rad2deg))
real, imag, conj, angle = map(_unary, (F.real, F.imag, F.conj, F.angle))
isfinite, isinf, isnan = map(_unary, (F.isfinite, F.isinf, F.isnan))
isneginf, isposinf, logical_not = map(_unary, (F.isneginf, F.isposinf, F.logical_not))
invert = _unary(F.invert)

add, subtract, multiply = map(_binary, (F.add, F.sub, F.multiply))
floor_divide, remainder, fmod = map(_binary, (F.floor_divide, F.remainder, F.fmod))
maximum, minimum, fmax, fmin = map(_binary, (F.maximum, F.minimum, F.fmax, F.fmin))
arctan2, hypot, copysign, heaviside = map(_binary, (F.arctan2, F.hypot, F.copysign, F.heaviside))
ldexp, logaddexp, logaddexp2 = map(_binary, (F.ldexp, F.logaddexp, F.logaddexp2))
equal, not_equal = map(_binary, (F.equal, F.not_equal))
less, less_equal = map(_binary, (F.less, F.less_equal))
greater, greater_equal = map(_binary, (F.greater, F.greater_equal))
logical_and, logical_or, logical_xor = map(_binary, (F.logical_and, F.logical_or, F.logical_xor))
bitwise_and, bitwise_or, bitwise_xor = map(_binary, (F.bitwise_and, F.bitwise_or, F.bitwise_xor))
power, left_shift, right_shift = map(_binary, (F.pow, F.bitwise_left_shift, F.bitwise_right_shift))


@_unary
def rint(x: Value) -> Value:
    """Rounds to whole numbers. Ties go to even."""
    return F.round(x)


@_binary
def divide(x1: Operand, x2: Operand) -> Value:
    """The quotients. Integers give float32."""
    return F.div(x1, x2)


@_unary
def cbrt(x: Value) -> Value:
    """The real cube roots."""
    x = as_floats(x)
    return F.sign(x) * ops.power(ops.absolute(x), 1 / 3)


@_binary
def gcd(x1: Operand, x2: Operand) -> Value:
    """The greatest common divisors."""
    dtype = common_type([x1, x2])
    pair = broadcast_arrays(*(ops.absolute(in_type(x, dtype)) for x in (x1, x2)))
    check_dtype("A common divisor", dtypes.INTEGERS, *pair)
    # Of Euclid's steps, Fibonacci's numbers need the most: about 1.44 for each bit.
    turns = ops.iota(length=math.ceil(dtype.itemsize * 8 * 1.45) + 1)
    return ops.trace_scan(lambda a, b, _: [ops.where(ops.equal(b, 0), a, b), ops.fmod(a, b)], pair, [turns])[0]


@_binary
def lcm(x1: Operand, x2: Operand) -> Value:
    """The least common multiples."""
    divisor = gcd(x1, x2)
    return ops.absolute(in_type(x1, divisor.dtype) / divisor * in_type(x2, divisor.dtype))


@on_arrays
def isclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Value:
    """Where the arrays are equal, or differ by at most `atol + rtol * abs(b)`."""
    dtype = common_type([a, b, 1.0])
    return F.isclose(ops.cast(a, dtype), ops.cast(b, dtype), rtol, atol, equal_nan)


@on_arrays
def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> Value:
    """Whether the arrays have the same shape and elements."""
    if a1.shape != a2.shape:
        return ops.scalar(False, dtypes.bool_)
    return F.all(F.eq(a1, a2) | (F.isnan(a1) & F.isnan(a2)) if equal_nan else F.eq(a1, a2))


@on_arrays
def array_equiv(a1: ArrayLike, a2: ArrayLike) -> Value:
    """Whether the arrays can be broadcast together, and are then equal."""
    try:
        a1, a2 = broadcast_arrays(a1, a2)
        return array_equal(a1, a2)
    except ShapeError:
        return ops.scalar(False, dtypes.bool_)


@on_arrays
def clip(x: ArrayLike, xmin: Data | None, xmax: Data | None, dtype: DTypeLike | None = None) -> Value:
    """Holds the elements within the bounds that are not None."""
    return typed(F.clamp(x, *(None if end is None else _operand(end, None, x) for end in (xmin, xmax))), dtype)


@on_arrays
def result_type(*arrays_and_dtypes: Data | DTypeLike) -> Type:
    """The type in which arrays, numbers and types meet."""
    operands = [ops.scalar(0, type_or(x)) if isinstance(x, np.dtype | type | str) else x for x in arrays_and_dtypes]
    are_numbers = all(isinstance(x, int | float) for x in operands)
    return public_type(common_type([as_array(x) if are_numbers else _operand(x, None) for x in operands]))


@_unary
def fabs(x: Value) -> Value:
    """The absolute values, as floats."""
    return F.abs(as_floats(x))


@_binary
def float_power(a: Operand, b: Operand) -> Value:
    """The powers, as floats."""
    return F.pow(in_type(a, common_type([a, b, 1.0])), b)


@on_arrays
def divmod(x1: Data, x2: Data, dtype: DTypeLike | None = None) -> Pair:
    """`floor_divide` and `remainder`."""
    return floor_divide(x1, x2, dtype), remainder(x1, x2, dtype)


@on_arrays
def promote_types(type1: DTypeLike, type2: DTypeLike) -> Type:
    """The type in which two types meet."""
    return result_type(numpy_type(type1), numpy_type(type2))


@on_arrays
def around(a: ArrayLike, decimals: int = 0) -> Value:
    """Rounds to `decimals` places. Ties go to even."""
    return F.round(a, decimals=decimals)


@on_arrays
def nan_to_num(x: ArrayLike, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Value:
    """Replaces NaN and the infinities, those by default with the greatest and least finite numbers."""
    return F.nan_to_num(x, nan, posinf, neginf)


@on_arrays
def allclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Value:
    """Whether `isclose` holds everywhere."""
    return F.all(isclose(a, b, rtol, atol, equal_nan))


def isscalar(element: object) -> bool:
    """Whether it is a number or a string. No tensor is."""
    return isinstance(element, int | float | complex | str | np.generic)
