"""Primitives that work element by element, with NumPy's broadcasting.

Operands share one element type, which Python numbers adopt. Nothing traps: integers wrap, an integer divided by zero
gives 0 with remainder 0, and a float cast to an integer is truncated, held within int64 and wrapped (NaN gives 0).
Half floats are computed in float32 and rounded after each operation.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindcc.ir import dtypes
from mindcc.ir.dtypes import ALL, FLOATS, INTEGERS, NUMBERS, Array, DType
from mindcc.ir.errors import DTypeError
from mindcc.ir.operator import Primitive, bind, check_dtype
from mindcc.ir.ops.creation import scalar
from mindcc.ir.ops.movement import behind, common_shape, with_rank
from mindcc.ir.value import Operand, Type, Value

_BITS = (dtypes.bool_, *INTEGERS)


class Elementwise(Primitive[...]):
    """Its arguments have the rank of its result, or rank 0."""


def _define(name: str, function: Callable[..., Any], takes: Sequence[DType], gives: DType | None = None) -> Elementwise:
    def build(*operands: Operand) -> Value:
        args = _as_values(operands)
        dtype = check_dtype(name, takes, *args)
        return _bind_broadcast(op, gives or dtype, args)

    op = Elementwise(build, name)
    op.evaluation(lambda *arrays: function(*(x.astype(dtypes.working(x.dtype), copy=False) for x in arrays)))
    return op


def _as_values(operands: Sequence[Operand]) -> list[Value]:
    dtype = next((operand.dtype for operand in operands if isinstance(operand, Value)), dtypes.float32)
    if dtype not in FLOATS and any(isinstance(x, float) and not x.is_integer() for x in operands):
        raise DTypeError(f"A fraction cannot meet a tensor of {dtype}. Cast the tensor to a float type first.")
    return [operand if isinstance(operand, Value) else scalar(operand, dtype) for operand in operands]


def _bind_broadcast(op: Elementwise, dtype: DType, args: Sequence[Value]) -> Value:
    shape = common_shape(*[arg.shape for arg in args])
    return bind(op, Type(dtype, shape), *(with_rank(arg, len(shape)) if arg.rank else arg for arg in args))


def _divide(a: Array, b: Array) -> Array:
    return np.asarray(a / b if a.dtype in FLOATS else (a - np.fmod(a, b)) // b)


def _power(base: Array, exponent: Array) -> Array:
    if base.dtype in FLOATS:
        # As arrays of one shape: NumPy takes a lone exponent of 0.5 for a square root, which differs at -inf.
        return np.asarray(np.power(*(np.array(x) for x in np.broadcast_arrays(base, exponent))))
    reciprocal = np.where((base == 1) | (base + 1 == 0), np.where(exponent % 2, base, 1), 0).astype(base.dtype)
    return np.where(exponent < 0, reciprocal, np.power(base, np.maximum(exponent, 0)))


def _sigmoid(x: Array) -> Array:
    small = np.exp(-np.abs(x))
    return np.asarray(np.where(x < 0, small, 1) / (1 + small))


def _in_double(function: Callable[[float], float]) -> Callable[[Array], Array]:
    return lambda x: np.fromiter(map(function, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)


add = _define("add", np.add, NUMBERS)
subtract = _define("subtract", np.subtract, NUMBERS)
multiply = _define("multiply", np.multiply, NUMBERS)
divide = _define("divide", _divide, NUMBERS)  # integers round toward zero
fmod = _define("fmod", np.fmod, NUMBERS)  # has the sign of the dividend
power = _define("power", _power, NUMBERS)
maximum = _define("maximum", np.maximum, ALL)  # NaN wins, here and in `minimum`
minimum = _define("minimum", np.minimum, ALL)
atan2 = _define("atan2", np.arctan2, FLOATS)

negative = _define("negative", np.negative, NUMBERS)
absolute = _define("absolute", np.abs, NUMBERS)
floor = _define("floor", np.floor, FLOATS)
ceil = _define("ceil", np.ceil, FLOATS)
trunc = _define("trunc", np.trunc, FLOATS)
rint = _define("rint", np.rint, FLOATS)  # ties go to even
sqrt = _define("sqrt", np.sqrt, FLOATS)
exp = _define("exp", np.exp, FLOATS)
expm1 = _define("expm1", np.expm1, FLOATS)
log = _define("log", np.log, FLOATS)
log1p = _define("log1p", np.log1p, FLOATS)
sigmoid = _define("sigmoid", _sigmoid, FLOATS)
erf = _define("erf", _in_double(math.erf), FLOATS)
erfc = _define("erfc", _in_double(math.erfc), FLOATS)
sin = _define("sin", np.sin, FLOATS)
cos = _define("cos", np.cos, FLOATS)
tan = _define("tan", np.tan, FLOATS)
asin = _define("asin", np.arcsin, FLOATS)
acos = _define("acos", np.arccos, FLOATS)
atan = _define("atan", np.arctan, FLOATS)
sinh = _define("sinh", np.sinh, FLOATS)
cosh = _define("cosh", np.cosh, FLOATS)
tanh = _define("tanh", np.tanh, FLOATS)
asinh = _define("asinh", np.arcsinh, FLOATS)
acosh = _define("acosh", np.arccosh, FLOATS)
atanh = _define("atanh", np.arctanh, FLOATS)

equal = _define("equal", np.equal, ALL, dtypes.bool_)
not_equal = _define("not_equal", np.not_equal, ALL, dtypes.bool_)
less = _define("less", np.less, ALL, dtypes.bool_)
less_equal = _define("less_equal", np.less_equal, ALL, dtypes.bool_)

bitwise_and = _define("bitwise_and", np.bitwise_and, _BITS)
bitwise_or = _define("bitwise_or", np.bitwise_or, _BITS)
bitwise_xor = _define("bitwise_xor", np.bitwise_xor, _BITS)
bitwise_not = _define("bitwise_not", np.invert, _BITS)


@Elementwise
def where(condition: Value, if_true: Operand, if_false: Operand) -> Value:
    check_dtype("The condition of where", [dtypes.bool_], condition)
    choices = _as_values((if_true, if_false))
    return _bind_broadcast(where, check_dtype("where", ALL, *choices), (condition, *choices))


where.evaluation(np.where)


@Elementwise
def cast(x: Value, dtype: DType) -> Value:
    dtype = np.dtype(dtype)
    if x.op is cast and x.args[0].dtype == dtype and dtype in dtypes.HALVES and x.dtype == dtypes.float32:
        return behind(x)  # up and straight down again changes nothing
    return x if x.dtype == dtype else bind(cast, Type(dtype, x.shape), x, dtype=dtype)


@cast.evaluation
def _(x: Array, dtype: DType) -> Array:
    if x.dtype in FLOATS and dtype in INTEGERS:
        wide = dtypes.uint64 if dtype == dtypes.uint64 else dtypes.int64
        low, high = dtypes.extremes(wide)
        whole = np.trunc(np.where(np.isnan(x), 0, x.astype(np.float64)))
        held = np.where(whole >= float(high), np.array(high, wide), np.maximum(whole, float(low)).astype(wide))
        return held.astype(dtype)
    return (x.astype(np.float32) if dtypes.bfloat16 in (x.dtype, dtype) else x).astype(dtype)
