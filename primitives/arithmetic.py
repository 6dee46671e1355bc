"""Elementwise arithmetic."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Annotated, Literal

from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ModelError
from mindcc.ir.formulas import arithmetic, special
from mindcc.ir.formulas.arithmetic import scaled
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Common, Numbered, Operand, Real, Tensors, Wide
from mindcc.primitives.promotion import common_type, in_type
from mindcc.primitives.table import translates


def _real_unary(function: Callable[[Value], Value], *op_types: str) -> None:
    @translates(*op_types)
    def _(x: Real) -> Value:
        return function(x)


def _unary(function: Callable[[Value], Value], *op_types: str) -> None:
    @translates(*op_types)
    def _(x: Wide) -> Value:
        return function(x)


def _rounding(function: Callable[[Value], Value], *op_types: str) -> None:
    _unary(lambda x: function(x) if x.dtype in dtypes.FLOATS else x, *op_types)


def _binary(function: Callable[[Value, Value], Value], *op_types: str) -> None:
    @translates(*op_types)
    def _(x: Wide, y: Wide) -> Value:
        return function(x, y)


def _real_binary(function: Callable[[Value, Value], Value], *op_types: str) -> None:
    @translates(*op_types)
    def _(x: Real, y: Real) -> Value:
        return function(x, y)


_unary(ops.absolute, "Abs")
_unary(ops.negative, "Neg")
_unary(arithmetic.sign, "Sign", "InplaceSign")
_unary(lambda x: x * x, "Square")
_rounding(ops.ceil, "Ceil")
_rounding(ops.floor, "Floor", "InplaceFloor")
_rounding(ops.trunc, "Trunc")
_rounding(ops.rint, "Rint")

_real_unary(ops.sqrt, "Sqrt")
_real_unary(lambda x: 1 / ops.sqrt(x), "Rsqrt")
_real_unary(lambda x: 1 / x, "Reciprocal", "Inv")
_real_unary(lambda x: x - ops.trunc(x), "Frac")
_real_unary(lambda x: ops.power(2, x), "Exp2")
_real_unary(ops.expm1, "Expm1")
_real_unary(ops.log1p, "Log1p")
_real_unary(lambda x: ops.log(x) / math.log(2), "Log2")
_real_unary(lambda x: ops.log(x) / math.log(10), "Log10")
_real_unary(ops.erf, "Erf")
_real_unary(ops.erfc, "Erfc")
_real_unary(special.log_gamma, "Lgamma")
_real_unary(special.digamma, "Digamma")
_real_unary(ops.sin, "Sin")
_real_unary(ops.cos, "Cos")
_real_unary(ops.tan, "Tan")
_real_unary(ops.asin, "Asin", "AsinExt")
_real_unary(ops.acos, "ACos", "AcosExt")
_real_unary(ops.atan, "Atan", "AtanExt")
_real_unary(ops.sinh, "Sinh")
_real_unary(ops.cosh, "Cosh")
_real_unary(ops.asinh, "Asinh", "AsinhExt")
_real_unary(ops.acosh, "Acosh", "AcoshExt")
_real_unary(ops.atanh, "Atanh")
_real_unary(lambda x: ops.where(ops.equal(x, 0), 1, ops.sin(x * math.pi) / (x * math.pi)), "Sinc")

_binary(ops.add, "Add", "AddV2", "TensorAdd")
_binary(ops.subtract, "Sub")
_binary(ops.multiply, "Mul", "Muls", "InplaceMul", "InplaceMuls")
_binary(arithmetic.floor_divide, "FloorDiv", "FloorDivScalar", "InplaceFloorDivide", "InplaceFloorDivides")
_binary(arithmetic.truncate_divide, "TruncateDiv")
_binary(arithmetic.remainder, "FloorMod", "RemainderTensorTensor", "RemainderTensorScalar", "RemainderScalarTensor")
_binary(arithmetic.remainder, "InplaceRemainderTensorTensor", "InplaceRemainderTensorScalar")
_binary(arithmetic.modulo, "Mod", "TruncateMod", "FmodTensor", "FmodScalar")
_binary(arithmetic.power, "Pow", "PowTensorScalar", "PowScalarTensor")
_binary(ops.maximum, "Maximum")
_binary(ops.minimum, "Minimum")
_binary(lambda x, y: arithmetic.power(x - y, ops.scalar(2, x.dtype)), "SquaredDifference")
_binary(lambda x, y: ops.where(ops.equal(y, 0), 0, x / y), "DivNoNan")
_binary(lambda x, y: ops.where(ops.equal(y, 0), 0, x * y), "MulNoNan")

_real_binary(ops.divide, "Divs", "InplaceDiv", "InplaceDivs")
_real_binary(lambda a, x: special.incomplete_gamma(a, x)[0], "Igamma")
_real_binary(lambda a, x: special.incomplete_gamma(a, x)[1], "Igammac")
_real_binary(ops.atan2, "Atan2", "Atan2Ext")
_real_binary(arithmetic.x_log_y, "Xlogy", "XLogYScalarSelf", "XLogYScalarOther")
_real_binary(arithmetic.hypotenuse, "Hypot")
_real_binary(arithmetic.log_add_exp, "LogAddExp")
_real_binary(lambda x, y: ops.where(ops.equal(x, 0), 0, x / y), "Xdivy")


@translates("AddExt", "AddScalar", "InplaceAddExt", "InplaceAddsExt")
def _add_scaled(x: Wide, y: Wide, alpha: Operand = 1) -> Value:
    return x + scaled(y, in_type(alpha, y.dtype))


@translates("SubExt", "SubScalar", "InplaceSubExt", "InplaceSubScalar")
def _subtract_scaled(x: Wide, y: Wide, alpha: Operand = 1) -> Value:
    return x - scaled(y, in_type(alpha, y.dtype))


@translates("AddN", "AccumulateNV2")
def _add_all(tensors: Tensors) -> Value:
    dtype = common_type(tensors)
    return ops.cast(reduce(ops.add, [ops.widen(ops.cast(x, dtype)) for x in tensors]), dtype)


@translates("Addcmul", "AddcmulExt")
def _add_product(x: Wide, a: Wide, b: Wide, value: Operand = 1) -> Value:
    return x + scaled(a * b, in_type(value, x.dtype))


@translates("Addcdiv", "AddcdivExt")
def _add_quotient(x: Wide, a: Wide, b: Wide, value: Operand = 1) -> Value:
    return x + scaled(a, in_type(value, x.dtype)) / b


@translates("Div")
def _divide(x: Wide, y: Wide, *, declared: DType | None) -> Value:
    """Integers give a float, unless the node declares an integer result; then the quotient is truncated."""
    return _divide_in(x, y, dtypes.float32 if declared is None else declared)


@translates("RealDiv")
def _real_divide(x: Wide, y: Wide, *, declared: DType | None) -> Value:
    """Integers give a truncated quotient, unless the node declares a float result."""
    return _divide_in(x, y, x.dtype if declared is None else declared)


def _divide_in(x: Value, y: Value, dtype: DType) -> Value:
    if x.dtype in dtypes.FLOATS or dtype not in dtypes.FLOATS:
        return arithmetic.divide(x, y)
    return ops.cast(x, dtypes.working(dtype)) / ops.cast(y, dtypes.working(dtype))


@translates("DivMod", "DivMods", "InplaceDivMod", "InplaceDivMods")
def _divide_rounded(
    x: Wide, y: Wide, rounding_mode: Annotated[Literal["trunc", "floor"], Numbered((1, 2))] | None = None
) -> Value:
    if rounding_mode is None:
        return _divide_in(x, y, dtypes.float32)
    return arithmetic.floor_divide(x, y) if rounding_mode == "floor" else arithmetic.truncate_divide(x, y)


@translates("Exp", "InplaceExp")
def _exp(x: Real, *, base: float = -1.0, scale: float = 1.0, shift: float = 0.0) -> Value:
    """`base ** (scale * x + shift)`; a base of -1 stands for e."""
    return ops.exp(scaled(_linear(x, scale, shift), _log_of_base(base)))


@translates("Log", "InplaceLog")
def _log(x: Real, *, base: float = -1.0, scale: float = 1.0, shift: float = 0.0) -> Value:
    """The logarithm of `scale * x + shift`; a base of -1 stands for e."""
    return scaled(ops.log(_linear(x, scale, shift)), 1 / _log_of_base(base))


def _linear(x: Value, scale: float, shift: float) -> Value:
    return scaled(x, scale) + shift if shift else scaled(x, scale)


def _log_of_base(base: float) -> float:
    if base != -1 and not (base > 0 and base != 1):
        raise ModelError(f"`base` must be -1, or positive and other than 1, but is {base}.")
    return 1 if base == -1 else math.log(base)


@translates("Logit")
def _logit(x: Real, eps: float | None = None) -> Value:
    x = x if eps is None or eps < 0 else ops.where(x < eps, eps, ops.minimum(x, 1 - eps))
    return ops.log(x / (1 - x))


@translates("Round")
def _round(x: Wide, decimals: int = 0) -> Value:
    """Ties go to even."""
    if x.dtype in dtypes.FLOATS:
        return arithmetic.round_to(x, decimals)
    return x if decimals >= 0 else ops.cast(arithmetic.round_to(ops.cast(x, dtypes.float64), decimals), x.dtype)


@translates("ClampScalar", "ClampTensor", "ClipByValue", "InplaceClampScalar", "InplaceClampTensor")
def _clamp(x: Common, min: Common | None = None, max: Common | None = None) -> Value:
    return arithmetic.clamp(x, min, max)


@translates("Lerp", "LerpScalar")
def _lerp(start: Real, end: Real, weight: Real) -> Value:
    return arithmetic.interpolate(start, end, weight)


@translates("NanToNum")
def _nan_to_num(x: Value, nan: float | None = None, posinf: float | None = None, neginf: float | None = None) -> Value:
    if x.dtype not in dtypes.FLOATS:
        return x
    greatest = arithmetic.greatest_finite(x.dtype)
    result = ops.where(arithmetic.is_nan(x), 0 if nan is None else nan, x)
    result = ops.where(ops.equal(x, math.inf), greatest if posinf is None else posinf, result)
    return ops.where(ops.equal(x, -math.inf), -greatest if neginf is None else neginf, result)


@translates("Cast")
def _cast(x: Value, dst_type: DType | None = None, *, declared: DType | None) -> Value:
    dtype = dst_type if dst_type is not None else declared
    if dtype is None:
        raise ModelError("Cast lacks its `dst_type`. Export the model again.")
    return ops.cast(x, dtype)
