"""Primitives that work element by element."""

from mindcc._tensor import functions as F
from mindcc._training.scaling import all_finite
from mindcc.ops.primitive import Primitive, Single
from mindcc.primitives import arithmetic, logic


class Abs(Single, runs=arithmetic.absolute):
    """The absolute values."""


class Neg(Single, runs=arithmetic.neg):
    """The negated elements."""


class Sign(Single, runs=arithmetic.sign):
    """-1, 0 or 1, by the sign of each element."""


class Square(Single, runs=arithmetic.square):
    """Each element times itself."""


class Sqrt(Single, runs=arithmetic.sqrt):
    """The square roots."""


class Rsqrt(Single, runs=arithmetic.rsqrt):
    """One over the square root."""


class Reciprocal(Single, runs=arithmetic.reciprocal):
    """One over each element."""


class Inv(Single, runs=arithmetic.reciprocal):
    """One over each element."""


class Ceil(Single, runs=arithmetic.ceil):
    """Rounds up."""


class Floor(Single, runs=arithmetic.floor):
    """Rounds down."""


class Trunc(Single, runs=arithmetic.trunc):
    """Rounds toward zero."""


class Exp(Single, runs=arithmetic.exp):
    """e to the power of each element."""


class Expm1(Single, runs=arithmetic.expm1):
    """The exponential less 1, exact near 0 too."""


class Log(Single, runs=arithmetic.log):
    """The natural logarithm."""


class Log1p(Single, runs=arithmetic.log1p):
    """The logarithm of 1 more than each element, exact near 0 too."""


class Erfinv(Single, calls=F.erfinv):
    """The inverse of the error function."""


class Erf(Single, runs=arithmetic.erf):
    """Gauss's error function."""


class Erfc(Single, runs=arithmetic.erfc):
    """1 less the error function, exact in the tail too."""


class Lgamma(Single, runs=arithmetic.lgamma):
    """The logarithm of the gamma function's absolute value."""


class Digamma(Single, runs=arithmetic.digamma):
    """The slope of `lgamma`."""


class Sin(Single, runs=arithmetic.sin):
    """The sine of radians."""


class Cos(Single, runs=arithmetic.cos):
    """The cosine of radians."""


class Tan(Single, runs=arithmetic.tan):
    """The tangent of radians."""


class Asin(Single, runs=arithmetic.asin):
    """The inverse sine."""


class ACos(Single, runs=arithmetic.acos):
    """The inverse cosine."""


class Atan(Single, runs=arithmetic.atan):
    """The inverse tangent."""


class Sinh(Single, runs=arithmetic.sinh):
    """The hyperbolic sine."""


class Cosh(Single, runs=arithmetic.cosh):
    """The hyperbolic cosine."""


class Asinh(Single, runs=arithmetic.asinh):
    """The inverse hyperbolic sine."""


class Acosh(Single, runs=arithmetic.acosh):
    """The inverse hyperbolic cosine."""


class Atanh(Single, runs=arithmetic.atanh):
    """The inverse hyperbolic tangent."""


class Add(Single, runs=arithmetic.add):
    """`input + alpha * other`."""


class Sub(Single, runs=arithmetic.sub):
    """`input - alpha * other`."""


class Mul(Single, runs=arithmetic.mul):
    """The products, element by element."""


class Pow(Single, runs=arithmetic.power):
    """The powers. That of an integer to a negative exponent is rounded toward zero."""


class FloorDiv(Single, runs=arithmetic.floor_div):
    """The quotients, rounded down."""


class FloorMod(Single, runs=arithmetic.floor_mod):
    """The remainders, with the sign of the divisor."""


class Mod(Single, runs=arithmetic.modulo):
    """The remainders, with the sign of the dividend."""


class TruncateDiv(Single, runs=arithmetic.truncate_div):
    """The quotients, rounded toward zero."""


class TruncateMod(Single, runs=arithmetic.modulo):
    """The remainders, with the sign of the dividend."""


class Maximum(Single, runs=arithmetic.maximum):
    """The greater of each pair. NaN wins."""


class Minimum(Single, runs=arithmetic.minimum):
    """The lesser of each pair. NaN wins."""


class Atan2(Single, runs=arithmetic.atan2):
    """The angles, from -π to π, of points given as y and then x."""


class AddN(Single, runs=arithmetic.add_all):
    """The sum of several tensors."""


class Equal(Single, runs=logic.equal):
    """Which elements are equal."""


class NotEqual(Single, runs=logic.not_equal):
    """Which elements differ."""


class Less(Single, runs=logic.less):
    """Where the first operand is less than the second."""


class LessEqual(Single, runs=logic.less_equal):
    """Where the first operand is at most the second."""


class Greater(Single, runs=logic.greater):
    """Where the first operand is greater than the second."""


class GreaterEqual(Single, runs=logic.greater_equal):
    """Where the first operand is at least the second."""


class LogicalAnd(Single, runs=logic.logical_and):
    """Where both operands are true, or not 0."""


class LogicalOr(Single, runs=logic.logical_or):
    """Where either operand is true, or not 0."""


class LogicalXor(Single, runs=logic.logical_xor):
    """Where just one operand is true, or not 0."""


class LogicalNot(Single, runs=logic.logical_not):
    """Which elements are false, or 0."""


class BitwiseAnd(Single, runs=logic.bitwise_and):
    """The bits that both operands have."""


class BitwiseOr(Single, runs=logic.bitwise_or):
    """The bits that either operand has."""


class BitwiseXor(Single, runs=logic.bitwise_xor):
    """The bits that just one operand has."""


class Invert(Single, runs=logic.bitwise_not):
    """Flips each bit."""


class IsNan(Single, runs=logic.is_nan):
    """Which elements are NaN."""


class IsInf(Single, runs=logic.is_inf):
    """Which elements are infinite."""


class IsFinite(Single, runs=logic.is_finite):
    """Which elements are neither NaN nor infinite."""


class Angle(Single, calls=F.angle):
    """The angles from the positive real axis. That of a real number is 0 or π."""


class Complex(Primitive, calls=F.complex):
    """Complex numbers from their parts: complex128 if either is float64, and else complex64."""


class Conj(Single, calls=F.conj):
    """The same numbers, with their imaginary parts negated."""


class Real(Single, calls=F.real):
    """The real parts."""


class Imag(Single, calls=F.imag):
    """The imaginary parts, which for a real tensor are 0."""


class ComplexAbs(Single, calls=F.abs):
    """The lengths of complex numbers."""


class Round(Single, runs=arithmetic.round_to):
    """Rounds to whole numbers. Ties go to even."""


class Rint(Single, runs=arithmetic.rint):
    """The same as `Round`."""


class Div(Single, runs=arithmetic.divide):
    """The quotients. Integers give float32."""


class RealDiv(Single, runs=arithmetic.real_divide):
    """The quotients. Those of integers are truncated."""


class DivNoNan(Single, runs=arithmetic.div_no_nan):
    """`x / y`, which is 0 where `y` is."""


class MulNoNan(Single, runs=arithmetic.mul_no_nan):
    """`x * y`, which is 0 where `y` is."""


class Xdivy(Single, runs=arithmetic.xdivy):
    """`x / y`, which is 0 where `x` is."""


class Xlogy(Single, runs=arithmetic.xlogy):
    """`x * log(y)`, which is 0 where `x` is."""


class SquaredDifference(Single, runs=arithmetic.squared_difference):
    """`(x - y) ** 2`."""


class Igamma(Single, runs=arithmetic.igamma):
    """The regularised lower incomplete gamma function of `a` and `x`."""


class Igammac(Single, runs=arithmetic.igammac):
    """The regularised upper incomplete gamma function of `a` and `x`."""


class Addcmul(Single, runs=arithmetic.add_product):
    """`x + value * a * b`, for the inputs `x, a, b, value`."""


class Addcdiv(Single, runs=arithmetic.add_quotient):
    """`x + value * a / b`, for the inputs `x, a, b, value`."""


class Lerp(Single, runs=arithmetic.lerp):
    """The points that lie the share `weight` of the way, for the inputs `start, end, weight`."""


class IsClose(Single, runs=logic.is_close):
    """Where `x` and `y` are equal, or differ by at most `atol + rtol * abs(y)`."""

    rtol: float = 1e-05
    atol: float = 1e-08
    equal_nan: bool = False


class Select(Single, runs=logic.select):
    """`x` where the condition holds and `y` elsewhere, for the inputs `condition, x, y`."""


class MaskedFill(Single, runs=logic.masked_fill):
    """Takes `x, mask, value`, and gives `x` with `value` wherever the mask is true."""


class Cast(Single, calls=F.cast):
    """Takes `x, dtype`, and gives the elements in that type."""


class AllFinite(Single, calls=lambda tensors: ~all_finite(tensors)):
    """Despite its name, it tells whether any element of a sequence of tensors is infinite or NaN, as in MindSpore."""


class FloatStatus(Single, calls=lambda x: (~all_finite([x])).float().reshape(1)):
    """[1.0] if any element is infinite or NaN, and else [0.0]."""
