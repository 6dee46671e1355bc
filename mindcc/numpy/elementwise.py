"""NumPy's universal functions, and the comparisons of whole arrays. `dtype` is the type of the result."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mindcc._tensor.dtype import public_type
from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.namespace import type_or
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.arithmetic import sign
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Value
from mindcc.numpy.namespace import N, as_array, as_floats, define, typed
from mindcc.primitives.promotion import common_type, in_type

_SAME_UNARY = """
    absolute angle arccos arccosh arcsin arcsinh arctan arctanh ceil conj cos cosh deg2rad exp exp2 expm1 floor imag
    isfinite isinf isnan isneginf isposinf log log10 log1p log2 logical_not negative positive rad2deg real reciprocal
    sign signbit sin sinc sinh sqrt square tan tanh trunc
"""
_SAME_BINARY = """
    add arctan2 bitwise_and bitwise_or bitwise_xor copysign divide equal floor_divide fmax fmin fmod greater
    greater_equal heaviside hypot ldexp less less_equal logaddexp logaddexp2 logical_and logical_or logical_xor maximum
    minimum multiply not_equal remainder subtract
"""


def _operand(x: Any, dtype: Any, other: Any = None) -> Any:
    """A number takes the type of the array that it meets. A float or wider `dtype` is also the type to compute in."""
    beside = [other] if dtype is None else [ops.scalar(0, type_or(dtype))]
    x = x if isinstance(x, int | float | dims.Formula) else as_array(x, beside)
    if dtype is None:
        return x
    is_wider = isinstance(x, Value) and np.can_cast(x.dtype, type_or(dtype))
    return in_type(x, type_or(dtype)) if is_wider or type_or(dtype) in dtypes.FLOATS else x


def _unary(function: Callable[..., Any]) -> Callable[..., Value]:
    return lambda x, dtype=None: typed(function(as_array(_operand(x, dtype))), dtype)


def _binary(function: Callable[..., Any]) -> Callable[..., Value]:
    def compute(x1: Any, x2: Any, dtype: Any = None) -> Value:
        a, b = _operand(x1, dtype, x2), _operand(x2, dtype, x1)
        return typed(function(a if isinstance(b, Value) else as_array(a), b), dtype)

    return compute


def _cube_root(x: Value) -> Value:
    x = as_floats(x)
    return sign(x) * ops.power(ops.absolute(x), 1 / 3)


def _greatest_common_divisor(x1: Any, x2: Any) -> Value:
    """Euclid's steps. Fibonacci's numbers need the most, about 1.44 for each bit."""
    dtype = common_type([x1, x2])
    pair = N.broadcast_arrays(*(ops.absolute(in_type(x, dtype)) for x in (x1, x2)))
    check_dtype("A common divisor", dtypes.INTEGERS, *pair)
    turns = ops.iota(length=math.ceil(dtype.itemsize * 8 * 1.45) + 1)
    return ops.trace_scan(lambda a, b, _: [ops.where(ops.equal(b, 0), a, b), ops.fmod(a, b)], pair, [turns])[0]


def _least_common_multiple(x1: Any, x2: Any) -> Any:
    divisor = _greatest_common_divisor(x1, x2)
    return ops.absolute(in_type(x1, divisor.dtype) / divisor * in_type(x2, divisor.dtype))


def _is_close(a: Value, b: Value, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    dtype = common_type([a, b, 1.0])
    return F.isclose(ops.cast(a, dtype), ops.cast(b, dtype), rtol, atol, equal_nan)


def _array_equal(a1: Value, a2: Value, equal_nan: bool = False) -> Any:
    if a1.shape != a2.shape:
        return ops.scalar(False, dtypes.bool_)
    return F.all(F.eq(a1, a2) | (F.isnan(a1) & F.isnan(a2)) if equal_nan else F.eq(a1, a2))


def _array_equiv(a1: Value, a2: Value) -> Any:
    try:
        return _array_equal(*N.broadcast_arrays(a1, a2))
    except ShapeError:
        return ops.scalar(False, dtypes.bool_)


def _clip(x: Value, xmin: Any, xmax: Any, dtype: Any = None) -> Value:
    return typed(F.clamp(x, *(None if end is None else _operand(end, None, x) for end in (xmin, xmax))), dtype)


def _result_type(*arrays_and_dtypes: Any) -> Any:
    operands = [ops.scalar(0, type_or(x)) if isinstance(x, np.dtype | type | str) else x for x in arrays_and_dtypes]
    are_numbers = all(isinstance(x, int | float) for x in operands)
    return public_type(common_type([as_array(x) if are_numbers else _operand(x, None) for x in operands]))


_UNARY: dict[str, Callable[..., Any]] = {name: F[name] for name in _SAME_UNARY.split()} | {
    "cbrt": _cube_root,
    "fabs": lambda x: F.abs(as_floats(x)),
    "invert": ops.bitwise_not,
    "rint": F.round,
}
_BINARY: dict[str, Callable[..., Any]] = {name: F[name] for name in _SAME_BINARY.split()} | {
    "float_power": lambda a, b: F.pow(in_type(a, common_type([a, b, 1.0])), b),
    "gcd": _greatest_common_divisor,
    "lcm": _least_common_multiple,
    "left_shift": F.bitwise_left_shift,
    "power": F.pow,
    "right_shift": F.bitwise_right_shift,
}

define(0, **{name: _unary(function) for name, function in _UNARY.items()})
define(0, **{name: _binary(function) for name, function in _BINARY.items()})
define(
    0,
    divmod=lambda x1, x2, dtype=None: (N.floor_divide(x1, x2, dtype), N.remainder(x1, x2, dtype)),
    result_type=_result_type,
    promote_types=lambda type1, type2: _result_type(type_or(type1), type_or(type2)),
)
define(
    1,
    around=lambda a, decimals=0: F.round(a, decimals=decimals),
    clip=_clip,
    nan_to_num=lambda x, *, nan=0.0, posinf=None, neginf=None: F.nan_to_num(x, nan, posinf, neginf),
)
define(
    2,
    isclose=_is_close,
    allclose=lambda a, b, rtol=1e-5, atol=1e-8, equal_nan=False: F.all(_is_close(a, b, rtol, atol, equal_nan)),
    array_equal=_array_equal,
    array_equiv=_array_equiv,
)
N.define_plain(isscalar=lambda element: isinstance(element, int | float | complex | str | np.generic))
N.alias(
    abs="absolute", bitwise_not="invert", conjugate="conj", degrees="rad2deg", fix="trunc", mod="remainder",
    radians="deg2rad", round="around", true_divide="divide",
)  # fmt: skip
