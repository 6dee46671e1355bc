"""Arithmetic, comparison and logic."""

import math
from collections.abc import Callable
from typing import Any

from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import as_value, run, type_or
from mindcc.ir import dtypes, ops
from mindcc.ir.value import Value
from mindcc.primitives.promotion import common_type

_UNARY = {
    "abs": "Abs", "neg": "Neg", "sign": "Sign", "square": "Square", "ceil": "Ceil", "floor": "Floor", "trunc": "Trunc",
    "rsqrt": "Rsqrt", "reciprocal": "Reciprocal", "exp": "Exp", "exp2": "Exp2", "expm1": "Expm1", "log": "Log",
    "log1p": "Log1p", "log2": "Log2", "log10": "Log10", "erf": "Erf", "erfc": "Erfc", "sin": "Sin", "cos": "Cos",
    "tan": "Tan", "asin": "Asin", "acos": "ACos", "atan": "Atan", "sinh": "Sinh", "cosh": "Cosh", "tanh": "Tanh",
    "asinh": "Asinh", "acosh": "Acosh", "atanh": "Atanh", "sinc": "Sinc", "sigmoid": "Sigmoid",
    "lgamma": "Lgamma", "digamma": "Digamma",
    "logical_not": "LogicalNot", "isnan": "IsNan", "isinf": "IsInf", "isfinite": "IsFinite", "isneginf": "IsNegInf",
}  # fmt: skip

_BINARY = {
    "add": "Add", "sub": "Sub", "mul": "Mul", "floor_divide": "FloorDiv", "remainder": "FloorMod", "fmod": "Mod",
    "maximum": "Maximum", "minimum": "Minimum", "fmax": "Fmax", "fmin": "Fmin", "atan2": "Atan2", "hypot": "Hypot",
    "xlogy": "Xlogy", "logaddexp": "LogAddExp", "eq": "Equal", "ne": "NotEqual", "lt": "Less", "le": "LessEqual",
    "gt": "Greater", "ge": "GreaterEqual", "logical_and": "LogicalAnd", "logical_or": "LogicalOr",
    "logical_xor": "LogicalXor", "bitwise_and": "BitwiseAnd", "bitwise_or": "BitwiseOr", "bitwise_xor": "BitwiseXor",
    "bitwise_left_shift": "LeftShift", "bitwise_right_shift": "RightShift",
}  # fmt: skip


def _unary(op_type: str) -> Callable[..., Any]:
    return lambda input: run(op_type, input)


def _binary(op_type: str) -> Callable[..., Any]:
    return lambda input, other: run(op_type, input, other)


def _cast(input: Any, dtype: Any) -> Value:
    """A Python float keeps all its digits on the way to float64."""
    return ops.cast(ops.scalar(input, dtypes.float64) if isinstance(input, float) else as_value(input), type_or(dtype))


def _cast_floats(dst_dtype: Any, x: Any) -> Any:
    if isinstance(x, tuple | list):
        return tuple(_cast_floats(dst_dtype, part) for part in x)
    return _cast(x, dst_dtype) if isinstance(x, Value) and x.dtype in dtypes.FLOATS else x


def _is_negative(x: Any) -> Any:
    """True of -0.0 as well."""
    return F.lt(x, 0) | F.lt(F.reciprocal(x), 0)


def _copy_sign(x: Any, other: Any) -> Any:
    size = F.abs(x)
    size = size if size.dtype in dtypes.FLOATS else ops.cast(size, dtypes.float32)
    return ops.where(_is_negative(other), -size, size)


def _log_add_exp2(input: Any, other: Any) -> Any:
    dtype = common_type([input, other, 1.0])
    scaled = (F.mul(ops.widen(_cast(x, dtype)), math.log(2)) for x in (input, other))
    return ops.cast(F.logaddexp(*scaled) / math.log(2), dtype)


F.define(**{name: _unary(op_type) for name, op_type in _UNARY.items()})
F.define(**{name: _binary(op_type) for name, op_type in _BINARY.items()})
F.define(
    sqrt=lambda x: run("Sqrt", x),
    frac=lambda x: run("Frac", x),
    inv=lambda x: run("Inv", x),
    invert=lambda x: run("Invert", x),
    deg2rad=lambda x: F.mul(x, math.pi / 180),
    rad2deg=lambda x: F.mul(x, 180 / math.pi),
    positive=lambda input: as_value(input),
    isposinf=lambda input: F.isneginf(F.neg(input)),
    signbit=lambda input: _is_negative(input),
    round=lambda input, *, decimals=0: run("Round", input, decimals),
    logit=lambda input, eps=None: run("Logit", input, eps),
    nan_to_num=lambda input, nan=None, posinf=None, neginf=None: run("NanToNum", input, nan, posinf, neginf),
    subtract=lambda input, other, *, alpha=1: run("SubExt", input, other, alpha),
    div=lambda input, other, *, rounding_mode=None: run("DivMod", input, other, rounding_mode),
    true_divide=lambda dividend, divisor: F.div(dividend, divisor),
    floor_div=lambda x, y: run("FloorDiv", x, y),
    floor_mod=lambda x, y: run("FloorMod", x, y),
    truncate_div=lambda x, y: run("TruncateDiv", x, y),
    truncate_mod=lambda x, y: run("TruncateMod", x, y),
    xdivy=lambda x, y: run("Xdivy", x, y),
    pow=lambda input, exponent: run("Pow", input, exponent),
    float_power=lambda input, exponent: run("Pow", _cast(input, dtypes.float64), exponent),
    ldexp=lambda x, other: F.mul(x, F.exp2(other)),
    copysign=_copy_sign,
    logaddexp2=_log_add_exp2,
    heaviside=lambda input, values: run("Heaviside", input, values),
    isclose=lambda input, other, rtol=1e-5, atol=1e-8, equal_nan=False: run(
        "IsClose", input, other, rtol, atol, equal_nan
    ),
    igamma=lambda input, other: run("Igamma", input, other),
    igammac=lambda input, other: run("Igammac", input, other),
    addn=lambda x: run("AddN", x),
    addcmul=lambda input, tensor1, tensor2, value=1: run("Addcmul", input, tensor1, tensor2, value),
    addcdiv=lambda input, tensor1, tensor2, value=1: run("Addcdiv", input, tensor1, tensor2, value),
    lerp=lambda input, end, weight: run("Lerp", input, end, weight),
    clamp=lambda input, min=None, max=None: run("ClampTensor", input, min, max),
    where=lambda condition, input, other: run("Select", condition, input, other),
    masked_fill=lambda input_x, mask, value: run("MaskedFill", input_x, mask, value),
    cast=_cast,
    mixed_precision_cast=_cast_floats,
)
F.alias(
    absolute="abs", negative="neg", sgn="sign", arccos="acos", arccosh="acosh", arcsinh="asinh", arctan="atan",
    arctanh="atanh", arctan2="atan2", multiply="mul", divide="div", equal="eq", not_equal="ne", less="lt",
    less_equal="le", greater="gt", greater_equal="ge", clip="clamp", select="where", accumulate_n="addn",
    tensor_add="add", tensor_sub="sub", tensor_mul="mul", tensor_pow="pow", pows="pow", floordiv="floor_divide",
    floormod="floor_mod",
)  # fmt: skip
F.define(arcsin=lambda x: F.asin(x), tensor_div=lambda x, y: F.div(x, y))
