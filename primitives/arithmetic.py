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


def _real_unary(function: Callable[[Value], Value], *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Real) -> Value:
        return function(x)

    return entry


def _unary(function: Callable[[Value], Value], *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Wide) -> Value:
        return function(x)

    return entry


def _rounding(function: Callable[[Value], Value], *op_types: str) -> Callable[..., Value]:
    return _unary(lambda x: function(x) if x.dtype in dtypes.FLOATS else x, *op_types)


def _binary(function: Callable[[Value, Value], Value], *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Wide, y: Wide) -> Value:
        return function(x, y)

    return entry


def _real_binary(function: Callable[[Value, Value], Value], *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Real, y: Real) -> Value:
        return function(x, y)

    return entry


absolute = _unary(ops.absolute, "Abs")
neg = _unary(ops.negative, "Neg")
sign = _unary(arithmetic.sign, "Sign", "InplaceSign")
square = _unary(lambda x: x * x, "Square")
ceil = _rounding(ops.ceil, "Ceil")
floor = _rounding(ops.floor, "Floor", "InplaceFloor")
trunc = _rounding(ops.trunc, "Trunc")
rint = _rounding(ops.rint, "Rint")

sqrt = _real_unary(ops.sqrt, "Sqrt")
rsqrt = _real_unary(lambda x: 1 / ops.sqrt(x), "Rsqrt")
reciprocal = _real_unary(lambda x: 1 / x, "Reciprocal", "Inv")
frac = _real_unary(lambda x: x - ops.trunc(x), "Frac")
exp2 = _real_unary(lambda x: ops.power(2, x), "Exp2")
expm1 = _real_unary(ops.expm1, "Expm1")
log1p = _real_unary(ops.log1p, "Log1p")
log2 = _real_unary(lambda x: ops.log(x) / math.log(2), "Log2")
log10 = _real_unary(lambda x: ops.log(x) / math.log(10), "Log10")
erf = _real_unary(ops.erf, "Erf")
erfc = _real_unary(ops.erfc, "Erfc")
lgamma = _real_unary(special.log_gamma, "Lgamma")
digamma = _real_unary(special.digamma, "Digamma")
sin = _real_unary(ops.sin, "Sin")
cos = _real_unary(ops.cos, "Cos")
tan = _real_unary(ops.tan, "Tan")
asin = _real_unary(ops.asin, "Asin", "AsinExt")
acos = _real_unary(ops.acos, "ACos", "AcosExt")
atan = _real_unary(ops.atan, "Atan", "AtanExt")
sinh = _real_unary(ops.sinh, "Sinh")
cosh = _real_unary(ops.cosh, "Cosh")
asinh = _real_unary(ops.asinh, "Asinh", "AsinhExt")
acosh = _real_unary(ops.acosh, "Acosh", "AcoshExt")
atanh = _real_unary(ops.atanh, "Atanh")
sinc = _real_unary(lambda x: ops.where(ops.equal(x, 0), 1, ops.sin(x * math.pi) / (x * math.pi)), "Sinc")

add = _binary(ops.add, "Add", "AddV2", "TensorAdd")
sub = _binary(ops.subtract, "Sub")
mul = _binary(ops.multiply, "Mul", "Muls", "InplaceMul", "InplaceMuls")
floor_div = _binary(arithmetic.floor_divide, "FloorDiv", "FloorDivScalar", "InplaceFloorDivide", "InplaceFloorDivides")
truncate_div = _binary(arithmetic.truncate_divide, "TruncateDiv")
floor_mod = _binary(
    arithmetic.remainder,
    "FloorMod",
    "RemainderTensorTensor",
    "RemainderTensorScalar",
    "RemainderScalarTensor",
    "InplaceRemainderTensorTensor",
    "InplaceRemainderTensorScalar",
)
modulo = _binary(arithmetic.modulo, "Mod", "TruncateMod", "FmodTensor", "FmodScalar")
power = _binary(arithmetic.power, "Pow", "PowTensorScalar", "PowScalarTensor")
maximum = _binary(ops.maximum, "Maximum")
minimum = _binary(ops.minimum, "Minimum")
squared_difference = _binary(lambda x, y: arithmetic.power(x - y, ops.scalar(2, x.dtype)), "SquaredDifference")
div_no_nan = _binary(lambda x, y: ops.where(ops.equal(y, 0), 0, x / y), "DivNoNan")
mul_no_nan = _binary(lambda x, y: ops.where(ops.equal(y, 0), 0, x * y), "MulNoNan")

true_divide = _real_binary(ops.divide, "Divs", "InplaceDiv", "InplaceDivs")
igamma = _real_binary(lambda a, x: special.incomplete_gamma(a, x)[0], "Igamma")
igammac = _real_binary(lambda a, x: special.incomplete_gamma(a, x)[1], "Igammac")
atan2 = _real_binary(ops.atan2, "Atan2", "Atan2Ext")
xlogy = _real_binary(arithmetic.x_log_y, "Xlogy", "XLogYScalarSelf", "XLogYScalarOther")
hypot = _real_binary(arithmetic.hypotenuse, "Hypot")
log_add_exp = _real_binary(arithmetic.log_add_exp, "LogAddExp")
xdivy = _real_binary(lambda x, y: ops.where(ops.equal(x, 0), 0, x / y), "Xdivy")


@translates("AddExt", "AddScalar", "InplaceAddExt", "InplaceAddsExt")
def add_scaled(x: Wide, y: Wide, alpha: Operand = 1) -> Value:
    return x + scaled(y, in_type(alpha, y.dtype))


@translates("SubExt", "SubScalar", "InplaceSubExt", "InplaceSubScalar")
def subtract_scaled(x: Wide, y: Wide, alpha: Operand = 1) -> Value:
    return x - scaled(y, in_type(alpha, y.dtype))


@translates("AddN", "AccumulateNV2")
def add_all(tensors: Tensors) -> Value:
    dtype = common_type(tensors)
    return ops.cast(reduce(ops.add, [ops.widen(ops.cast(x, dtype)) for x in tensors]), dtype)


@translates("Addcmul", "AddcmulExt")
def add_product(x: Wide, a: Wide, b: Wide, value: Operand = 1) -> Value:
    return x + scaled(a * b, in_type(value, x.dtype))


@translates("Addcdiv", "AddcdivExt")
def add_quotient(x: Wide, a: Wide, b: Wide, value: Operand = 1) -> Value:
    return x + scaled(a, in_type(value, x.dtype)) / b


@translates("Div")
def divide(x: Wide, y: Wide, *, declared: DType | None) -> Value:
    """Integers give a float, unless the node declares an integer result; then the quotient is truncated."""
    return _divide_in(x, y, dtypes.float32 if declared is None else declared)


@translates("RealDiv")
def real_divide(x: Wide, y: Wide, *, declared: DType | None) -> Value:
    """Integers give a truncated quotient, unless the node declares a float result."""
    return _divide_in(x, y, x.dtype if declared is None else declared)


def _divide_in(x: Value, y: Value, dtype: DType) -> Value:
    if x.dtype in dtypes.FLOATS or dtype not in dtypes.FLOATS:
        return arithmetic.divide(x, y)
    return ops.cast(x, dtypes.working(dtype)) / ops.cast(y, dtypes.working(dtype))


@translates("DivMod", "DivMods", "InplaceDivMod", "InplaceDivMods")
def divide_rounded(
    x: Wide, y: Wide, rounding_mode: Annotated[Literal["trunc", "floor"], Numbered((1, 2))] | None = None
) -> Value:
    if rounding_mode is None:
        return _divide_in(x, y, dtypes.float32)
    return arithmetic.floor_divide(x, y) if rounding_mode == "floor" else arithmetic.truncate_divide(x, y)


@translates("Exp", "InplaceExp")
def exp(x: Real, *, base: float = -1.0, scale: float = 1.0, shift: float = 0.0) -> Value:
    """`base ** (scale * x + shift)`; a base of -1 stands for e."""
    return ops.exp(scaled(_linear(x, scale, shift), _log_of_base(base)))


@translates("Log", "InplaceLog")
def log(x: Real, *, base: float = -1.0, scale: float = 1.0, shift: float = 0.0) -> Value:
    """The logarithm of `scale * x + shift`; a base of -1 stands for e."""
    return scaled(ops.log(_linear(x, scale, shift)), 1 / _log_of_base(base))


def _linear(x: Value, scale: float, shift: float) -> Value:
    return scaled(x, scale) + shift if shift else scaled(x, scale)


def _log_of_base(base: float) -> float:
    if base != -1 and not (base > 0 and base != 1):
        raise ModelError(f"`base` must be -1, or positive and other than 1, but is {base}.")
    return 1 if base == -1 else math.log(base)


@translates("Logit")
def logit(x: Real, eps: float | None = None) -> Value:
    x = x if eps is None or eps < 0 else ops.where(x < eps, eps, ops.minimum(x, 1 - eps))
    return ops.log(x / (1 - x))


@translates("Round")
def round_to(x: Wide, decimals: int = 0) -> Value:
    """Ties go to even."""
    if x.dtype in dtypes.FLOATS:
        return arithmetic.round_to(x, decimals)
    return x if decimals >= 0 else ops.cast(arithmetic.round_to(ops.cast(x, dtypes.float64), decimals), x.dtype)


@translates("ClampScalar", "ClampTensor", "ClipByValue", "InplaceClampScalar", "InplaceClampTensor")
def clamp(x: Common, min: Common | None = None, max: Common | None = None) -> Value:
    return arithmetic.clamp(x, min, max)


@translates("Lerp", "LerpScalar")
def lerp(start: Real, end: Real, weight: Real) -> Value:
    return arithmetic.interpolate(start, end, weight)


@translates("NanToNum")
def nan_to_num(x: Value, nan: float | None = None, posinf: float | None = None, neginf: float | None = None) -> Value:
    if x.dtype not in dtypes.FLOATS:
        return x
    greatest = arithmetic.greatest_finite(x.dtype)
    result = ops.where(arithmetic.is_nan(x), 0 if nan is None else nan, x)
    result = ops.where(ops.equal(x, math.inf), greatest if posinf is None else posinf, result)
    return ops.where(ops.equal(x, -math.inf), -greatest if neginf is None else neginf, result)


@translates("Cast")
def cast(x: Value, dst_type: DType | None = None, *, declared: DType | None) -> Value:
    dtype = dst_type if dst_type is not None else declared
    if dtype is None:
        raise ModelError("Cast lacks its `dst_type`. Export the model again.")
    return ops.cast(x, dtype)
