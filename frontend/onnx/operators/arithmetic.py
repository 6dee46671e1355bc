"""Elementwise arithmetic, comparisons, casts and matrix products."""

from collections.abc import Callable
from functools import reduce
from typing import Literal

from mindcc.frontend.onnx.operators.arguments import Fixed
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas import arithmetic
from mindcc.ir.formulas.activations import log_probabilities
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.formulas.einsum import einsum
from mindcc.ir.recognition import softmax_of
from mindcc.ir.value import Value

_UNARY: dict[str, Callable[[Value], Value]] = {
    "Abs": ops.absolute, "Neg": ops.negative, "Sign": arithmetic.sign, "Reciprocal": lambda x: 1 / x,
    "Floor": ops.floor, "Ceil": ops.ceil, "Round": ops.rint, "Sqrt": ops.sqrt, "Erf": ops.erf,
    "Exp": ops.exp, "Expm1": ops.expm1, "Log": ops.log, "Log1p": ops.log1p,
    "Sin": ops.sin, "Cos": ops.cos, "Tan": ops.tan, "Asin": ops.asin, "Acos": ops.acos, "Atan": ops.atan,
    "Sinh": ops.sinh, "Cosh": ops.cosh, "Tanh": ops.tanh, "Asinh": ops.asinh, "Acosh": ops.acosh, "Atanh": ops.atanh,
    "Not": ops.bitwise_not, "BitwiseNot": ops.bitwise_not, "IsNaN": arithmetic.is_nan,
    "Relu": ops.relu, "Sigmoid": ops.sigmoid, "Softplus": ops.softplus,
}  # fmt: skip
_BINARY: dict[str, Callable[[Value, Value], Value]] = {
    "Add": ops.add, "Mul": ops.multiply, "Div": arithmetic.divide, "MatMul": ops.matmul,
    "Equal": ops.equal, "Less": ops.less, "LessOrEqual": ops.less_equal,
    "Greater": lambda a, b: a > b, "GreaterOrEqual": lambda a, b: a >= b,
    "And": ops.bitwise_and, "Or": ops.bitwise_or, "Xor": ops.bitwise_xor,
    "BitwiseAnd": ops.bitwise_and, "BitwiseOr": ops.bitwise_or, "BitwiseXor": ops.bitwise_xor,
}  # fmt: skip
_VARIADIC: dict[str, Callable[[Value, Value], Value]] = {"Sum": ops.add, "Max": ops.maximum, "Min": ops.minimum}


def _unary(function: Callable[[Value], Value]) -> Callable[..., Value]:
    def entry(x: Value) -> Value:
        return function(x)

    return entry


def _binary(function: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    def entry(a: Value, b: Value) -> Value:
        return function(a, b)

    return entry


def _variadic(function: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    def entry(first: Value, *others: Value) -> Value:
        return reduce(function, others, first)

    return entry


for _name, _entry in [
    *((name, _unary(function)) for name, function in _UNARY.items()),
    *((name, _binary(function)) for name, function in _BINARY.items()),
    *((name, _variadic(function)) for name, function in _VARIADIC.items()),
]:
    translates(_name)(_entry)


@translates("Sub")
def subtract(a: Value, b: Value) -> Value:
    """A LogSoftmax that is spelled out keeps that operator's precision."""
    match a, b:
        case Value(ops.subtract, (x, _)), Value(ops.log, (total,)) if found := softmax_of(ops.exp(a), total):
            return log_probabilities(x, found.attrs["axis"])
    return a - b


@translates("Mean", widens=True)
def mean(first: Value, *others: Value) -> Value:
    total: Value = reduce(ops.add, others, first)
    return total / (1 + len(others))


@translates("Pow")
def power(base: Value, exponent: Fixed) -> Value:
    is_mixed = base.dtype not in dtypes.FLOATS and exponent.dtype in dtypes.FLOATS
    dtype = dtypes.float64 if is_mixed else dtypes.working(base.dtype)
    return ops.cast(arithmetic.power(ops.cast(base, dtype), ops.cast(exponent, dtype)), base.dtype)


@translates("Mod")
def modulo(a: Value, b: Value, *, fmod: bool = False) -> Value:
    return arithmetic.modulo(a, b) if fmod else arithmetic.remainder(a, b)


@translates("BitShift")
def shift(x: Value, bits: Value, *, direction: Literal["LEFT", "RIGHT"]) -> Value:
    return arithmetic.shift_left(x, bits) if direction == "LEFT" else arithmetic.shift_right(x, bits)


@translates("Clip")
def clip(
    x: Value, low: Fixed | None = None, high: Fixed | None = None, *, min: float | None = None, max: float | None = None
) -> Value:
    low = low if min is None else ops.scalar(min, x.dtype)
    high = high if max is None else ops.scalar(max, x.dtype)
    if low and arithmetic.uniform_value(low) == 0 and low.dtype == x.dtype:  # ReLU6, and its slope of 0 at 0
        return arithmetic.clamp(ops.relu(x), None, high)
    return arithmetic.clamp(x, low, high)


@translates("Where")
def where(condition: Value, if_true: Value, if_false: Value) -> Value:
    return ops.where(condition, if_true, if_false)


@translates("IsInf")
def is_infinite(x: Value, *, detect_negative: bool = True, detect_positive: bool = True) -> Value:
    wanted = ops.where(x < 0, ops.constant(detect_negative), ops.constant(detect_positive))
    return arithmetic.is_infinite(x) if detect_negative and detect_positive else arithmetic.is_infinite(x) & wanted


@translates("Cast")
def cast(x: Value, *, to: DType, saturate: bool = True, round_mode: str = "up") -> Value:
    """The two settings concern only floats of 8 bits."""
    return ops.cast(x, to)


@translates("CastLike")
def cast_like(x: Value, like: Value, *, saturate: bool = True, round_mode: str = "up") -> Value:
    return ops.cast(x, like.dtype)


@translates("BitCast")
def bit_cast(x: Value, *, to: DType) -> Value:
    if x.dtype != to and (x.dtype.itemsize != to.itemsize or x.dtype in dtypes.FLOATS or to not in dtypes.INTEGERS):
        raise UnsupportedError(f"Only an integer can be read as another, of its width; not {x.dtype} as {to}.")
    return ops.cast(x, to)


@translates("Gemm", widens=True)
def gemm(
    a: Value,
    b: Value,
    c: Value | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: bool = False,
    transB: bool = False,
) -> Value:
    check_rank("The second factor", b, 2)
    product = (ops.swap_axes(a, -1, -2) if transA and a.rank > 1 else a) @ (ops.swap_axes(b, 0, 1) if transB else b)
    scaled = arithmetic.scaled(product, alpha)
    return scaled if c is None or beta == 0 else scaled + arithmetic.scaled(c, beta)


@translates("Einsum", widens=True)
def einstein_sum(*operands: Value, equation: str) -> Value:
    return einsum(equation, operands)
