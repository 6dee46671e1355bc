"""Arithmetic, element by element. Operands are broadcast, and promoted to one type."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import as_value, type_or
from mindcc._tensor.operation import Lifted, known_as, named, operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.formulas.special import inverse_erf
from mindcc.ir.value import Value
from mindcc.primitives import activations, arithmetic, logic
from mindcc.primitives.arguments import Operand
from mindcc.primitives.promotion import common_type
from mindcc.primitives.table import run


def unary(name: str, primitive: Callable[..., Value], doc: str, kind: str = "") -> Lifted[[Operand], Value, Tensor]:
    def function(input: Operand) -> Value:
        return run(primitive, input)

    return known_as(kind)(named(name, function, doc))


def binary(name: str, primitive: Callable[..., Value], doc: str) -> Lifted[[Operand, Operand], Value, Tensor]:
    def function(input: Operand, other: Operand) -> Value:
        return run(primitive, input, other)

    return operation(named(name, function, doc))


abs = unary("abs", arithmetic.absolute, "The absolute values.")
neg = unary("neg", arithmetic.neg, "The negated elements.")
sign = unary("sign", arithmetic.sign, "-1, 0 or 1, by the sign of each element.")
square = unary("square", arithmetic.square, "Each element times itself.")
ceil = unary("ceil", arithmetic.ceil, "Rounds up.")
floor = unary("floor", arithmetic.floor, "Rounds down.")
trunc = unary("trunc", arithmetic.trunc, "Rounds toward zero.")
rsqrt = unary("rsqrt", arithmetic.rsqrt, "One over the square root.", "Rsqrt")
reciprocal = unary("reciprocal", arithmetic.reciprocal, "One over each element.", "Reciprocal")
exp = unary("exp", arithmetic.exp, "e to the power of each element.", "Exp")
exp2 = unary("exp2", arithmetic.exp2, "2 to the power of each element.")
expm1 = unary("expm1", arithmetic.expm1, "The exponential less 1, exact near 0 too.", "Expm1")
log = unary("log", arithmetic.log, "The natural logarithm.", "Log")
log1p = unary("log1p", arithmetic.log1p, "The logarithm of 1 more than each element, exact near 0 too.", "Log1p")
log2 = unary("log2", arithmetic.log2, "The logarithm to base 2.", "Log2")
log10 = unary("log10", arithmetic.log10, "The logarithm to base 10.", "Log10")
erf = unary("erf", arithmetic.erf, "Gauss's error function.")
erfc = unary("erfc", arithmetic.erfc, "1 less the error function, exact in the tail too.")
sin = unary("sin", arithmetic.sin, "The sine of radians.")
cos = unary("cos", arithmetic.cos, "The cosine of radians.")
tan = unary("tan", arithmetic.tan, "The tangent of radians.", "Tan")
asin = unary("asin", arithmetic.asin, "The inverse sine.", "Asin")
acos = unary("acos", arithmetic.acos, "The inverse cosine.", "ACos")
atan = unary("atan", arithmetic.atan, "The inverse tangent.")
sinh = unary("sinh", arithmetic.sinh, "The hyperbolic sine.", "Sinh")
cosh = unary("cosh", arithmetic.cosh, "The hyperbolic cosine.", "Cosh")
tanh = unary("tanh", activations.tanh, "The hyperbolic tangent.")
asinh = unary("asinh", arithmetic.asinh, "The inverse hyperbolic sine.")
acosh = unary("acosh", arithmetic.acosh, "The inverse hyperbolic cosine.")
atanh = unary("atanh", arithmetic.atanh, "The inverse hyperbolic tangent.")
sinc = unary("sinc", arithmetic.sinc, "`sin(πx) / (πx)`, which is 1 at 0.")
sigmoid = unary("sigmoid", activations.sigmoid, "`1 / (1 + exp(-x))`.")
lgamma = unary("lgamma", arithmetic.lgamma, "The logarithm of the gamma function's absolute value.")
digamma = unary("digamma", arithmetic.digamma, "The slope of `lgamma`.")

add = binary("add", arithmetic.add, "The sums.")
sub = binary("sub", arithmetic.sub, "The first operand less the second.")
mul = binary("mul", arithmetic.mul, "The products, element by element.")
floor_divide = binary("floor_divide", arithmetic.floor_div, "The quotients, rounded down.")
remainder = binary("remainder", arithmetic.floor_mod, "The remainders, with the sign of the divisor.")
fmod = binary("fmod", arithmetic.modulo, "The remainders, with the sign of the dividend.")
maximum = binary("maximum", arithmetic.maximum, "The greater of each pair. NaN wins.")
minimum = binary("minimum", arithmetic.minimum, "The lesser of each pair. NaN wins.")
fmax = binary("fmax", logic.greater_number, "The greater of each pair. A number wins over NaN.")
fmin = binary("fmin", logic.lesser_number, "The lesser of each pair. A number wins over NaN.")
atan2 = binary("atan2", arithmetic.atan2, "The angles, from -π to π, of points given as y and then x.")
hypot = binary("hypot", arithmetic.hypot, "The root of the sum of both squares, which do not overflow on the way.")
xlogy = binary("xlogy", arithmetic.xlogy, "`input * log(other)`, which is 0 where `input` is.")
logaddexp = binary(
    "logaddexp", arithmetic.log_add_exp, "The logarithm of the sum of both exponentials, without overflow."
)
igamma = binary("igamma", arithmetic.igamma, "The regularised lower incomplete gamma function, of the shape `input`.")
igammac = binary(
    "igammac", arithmetic.igammac, "The regularised upper incomplete gamma function, of the shape `input`."
)


@operation
def cast(input: Operand, dtype: DTypeLike) -> Value:
    """The elements in another type. A Python float keeps all its digits on the way to float64."""
    return ops.cast(ops.scalar(input, dtypes.float64) if isinstance(input, float) else as_value(input), type_or(dtype))


@operation
def mixed_precision_cast(dst_dtype: DTypeLike, x: Any) -> Any:
    """Casts the float tensors in `x`, which may be a nested sequence, and leaves the rest."""
    if isinstance(x, tuple | list):
        return tuple(mixed_precision_cast(dst_dtype, part) for part in x)
    return cast(x, dst_dtype) if isinstance(x, Value) and x.dtype in dtypes.FLOATS else x


@operation
def positive(input: Operand) -> Value:
    """The elements as they are."""
    return as_value(input)


@operation
def sqrt(x: Operand) -> Value:
    """The square roots."""
    return run(arithmetic.sqrt, x)


@operation
def frac(x: Operand) -> Value:
    """What `trunc` cuts off."""
    return run(arithmetic.frac, x)


@operation
def inv(x: Operand) -> Value:
    """One over each element."""
    return run(arithmetic.reciprocal, x)


@operation
def arcsin(x: Operand) -> Value:
    """The inverse sine."""
    return asin(x)


@operation
def deg2rad(x: Operand) -> Value:
    """Radians for degrees."""
    return mul(x, math.pi / 180)


@operation
def rad2deg(x: Operand) -> Value:
    """Degrees for radians."""
    return mul(x, 180 / math.pi)


@operation
def round(input: Operand, *, decimals: int = 0) -> Value:
    """Rounds to `decimals` places. Ties go to even."""
    return run(arithmetic.round_to, input, decimals)


@operation
def logit(input: Operand, eps: float | None = None) -> Value:
    """The inverse of `sigmoid`. With `eps`, the input is first held that far from 0 and 1."""
    return run(arithmetic.logit, input, eps)


@operation
def nan_to_num(
    input: Value, nan: float | None = None, posinf: float | None = None, neginf: float | None = None
) -> Value:
    """Replaces NaN and the infinities: by default with 0, and with the greatest and least finite numbers."""
    return run(arithmetic.nan_to_num, input, nan, posinf, neginf)


@operation
def subtract(input: Operand, other: Operand, *, alpha: Operand = 1) -> Value:
    """The first operand less `alpha` times the second."""
    return run(arithmetic.subtract_scaled, input, other, alpha)


@operation
def div(input: Operand, other: Operand, *, rounding_mode: Literal["trunc", "floor"] | None = None) -> Value:
    """The quotients. Unless they are to be rounded, integers give float32."""
    return run(arithmetic.divide_rounded, input, other, rounding_mode)


@operation
def true_divide(dividend: Operand, divisor: Operand) -> Value:
    """`div`, without rounding."""
    return div(dividend, divisor)


def _of_x_and_y(name: str, primitive: Callable[..., Value], doc: str) -> Lifted[[Operand, Operand], Value, Tensor]:
    def function(x: Operand, y: Operand) -> Value:
        return run(primitive, x, y)

    return operation(named(name, function, doc))


tensor_div = _of_x_and_y("tensor_div", arithmetic.divide_rounded, "`div`, without rounding.")
floor_div = _of_x_and_y("floor_div", arithmetic.floor_div, "The quotients, rounded down.")
floor_mod = _of_x_and_y("floor_mod", arithmetic.floor_mod, "The remainders, with the sign of `y`.")
truncate_div = _of_x_and_y("truncate_div", arithmetic.truncate_div, "The quotients, rounded toward zero.")
truncate_mod = _of_x_and_y("truncate_mod", arithmetic.modulo, "The remainders, with the sign of `x`.")
xdivy = _of_x_and_y("xdivy", arithmetic.xdivy, "`x / y`, which is 0 where `x` is.")


@known_as("Pow")
def pow(input: Operand, exponent: Operand) -> Value:
    """The powers. That of an integer to a negative exponent is rounded toward zero."""
    return run(arithmetic.power, input, exponent)


@operation
def float_power(input: Operand, exponent: Operand) -> Value:
    """The powers, in float64."""
    return pow(cast(input, dtypes.float64), exponent)


@operation
def ldexp(x: Operand, other: Operand) -> Value:
    """The first operand times 2 to the power of the second."""
    return mul(x, exp2(other))


@operation
def signbit(input: Operand) -> Value:
    """Which elements are negative. -0.0 is."""
    return run(logic.less, input, 0) | run(logic.less, reciprocal(input), 0)


@operation
def copysign(x: Operand, other: Operand) -> Value:
    """Floats with the sizes of the first operand and the signs of the second."""
    size = abs(x)
    size = size if size.dtype in dtypes.FLOATS else ops.cast(size, dtypes.float32)
    return ops.where(signbit(other), -size, size)


@operation
def logaddexp2(input: Operand, other: Operand) -> Value:
    """`logaddexp` to base 2."""
    dtype = common_type([input, other, 1.0])
    scaled = (mul(ops.widen(cast(x, dtype)), math.log(2)) for x in (input, other))
    return ops.cast(logaddexp(*scaled) / math.log(2), dtype)


@operation
def heaviside(input: Operand, values: Operand) -> Value:
    """1 above zero, 0 below, and the second operand at zero."""
    return run(logic.heaviside, input, values)


@known_as("AddN")
def addn(x: Sequence[Value]) -> Value:
    """The sum of several tensors."""
    return run(arithmetic.add_all, x)


@known_as("Addcmul")
def addcmul(input: Operand, tensor1: Operand, tensor2: Operand, value: Operand = 1) -> Value:
    """`input + value * tensor1 * tensor2`."""
    return run(arithmetic.add_product, input, tensor1, tensor2, value)


@known_as("Addcdiv")
def addcdiv(input: Operand, tensor1: Operand, tensor2: Operand, value: Operand = 1) -> Value:
    """`input + value * tensor1 / tensor2`."""
    return run(arithmetic.add_quotient, input, tensor1, tensor2, value)


@operation
def lerp(input: Operand, end: Operand, weight: Operand) -> Value:
    """The points that lie the share `weight` of the way from `input` to `end`."""
    return run(arithmetic.lerp, input, end, weight)


@operation
def clamp(input: Operand, min: Operand | None = None, max: Operand | None = None) -> Value:
    """Holds the elements within the bounds that are given."""
    return run(arithmetic.clamp, input, min, max)


@known_as("Erfinv")
def erfinv(input: Value) -> Value:
    """The inverse of `erf`."""
    x = input if input.dtype in dtypes.FLOATS else ops.cast(input, dtypes.float32)
    return ops.cast(inverse_erf(ops.widen(x)), x.dtype)
