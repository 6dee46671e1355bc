"""Comparison, logic and selection."""

from collections.abc import Callable

from mindcc.ir import dtypes, ops
from mindcc.ir.formulas import arithmetic
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Common, Operand, Real
from mindcc.primitives.promotion import in_type
from mindcc.primitives.table import translates


def _unary(function: Callable[[Value], Value], *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Value) -> Value:
        return function(x)

    return entry


def _binary(function: Callable[[Value, Value], Value], *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Common, y: Common) -> Value:
        return function(x, y)

    return entry


def _logical(function: Callable[[Value, Value], Value], op_type: str) -> Callable[..., Value]:
    return _binary(lambda x, y: function(_truth(x), _truth(y)), op_type)


def _truth(x: Value) -> Value:
    return ops.cast(x, dtypes.bool_)


equal = _binary(ops.equal, "Equal", "EqScalar")
not_equal = _binary(ops.not_equal, "NotEqual")
less = _binary(ops.less, "Less", "LessScalar")
less_equal = _binary(ops.less_equal, "LessEqual")
greater = _binary(lambda x, y: x > y, "Greater")
greater_equal = _binary(lambda x, y: x >= y, "GreaterEqual", "GreaterEqualScalar")
bitwise_and = _binary(ops.bitwise_and, "BitwiseAnd", "BitwiseAndTensor", "BitwiseAndScalar")
bitwise_or = _binary(ops.bitwise_or, "BitwiseOr", "BitwiseOrTensor", "BitwiseOrScalar")
bitwise_xor = _binary(ops.bitwise_xor, "BitwiseXor", "BitwiseXorTensor", "BitwiseXorScalar")
left_shift = _binary(arithmetic.shift_left, "LeftShift")
right_shift = _binary(arithmetic.shift_right, "RightShift")
logical_and = _logical(ops.bitwise_and, "LogicalAnd")
logical_or = _logical(ops.bitwise_or, "LogicalOr")
logical_xor = _logical(ops.bitwise_xor, "LogicalXor")
logical_not = _unary(lambda x: ~_truth(x), "LogicalNot")
bitwise_not = _unary(ops.bitwise_not, "BitwiseNot", "Invert")
is_nan = _unary(arithmetic.is_nan, "IsNan")
is_inf = _unary(arithmetic.is_infinite, "IsInf")
is_finite = _unary(arithmetic.is_finite, "IsFinite")
is_neg_inf = _unary(lambda x: arithmetic.is_infinite(x) & (x < 0), "IsNegInf")


@translates("IsClose")
def is_close(x: Real, y: Real, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Value:
    return arithmetic.is_close(x, y, rtol, atol, equal_nan)


@translates("Select", "SelectV2")
def select(condition: Value, x: Common, y: Common) -> Value:
    return ops.where(_truth(condition), x, y)


@translates("MaskedFill", "MaskedFillScalar", "InplaceMaskedFillScalar", "InplaceMaskedFillTensor")
def masked_fill(x: Value, mask: Value, value: Operand) -> Value:
    check_dtype("The mask of MaskedFill", [dtypes.bool_], mask)
    return ops.where(mask, in_type(value, x.dtype), x)


@translates("Heaviside")
def heaviside(x: Common, at_zero: Common) -> Value:
    """NaN gives 0."""
    return ops.where(ops.equal(x, 0), at_zero, ops.cast(x > 0, x.dtype))


@translates("Fmax")
def greater_number(x: Common, y: Common) -> Value:
    """A number wins over NaN."""
    return ops.where((x >= y) | ops.not_equal(y, y), x, y)


@translates("Fmin")
def lesser_number(x: Common, y: Common) -> Value:
    """A number wins over NaN."""
    return ops.where((x <= y) | ops.not_equal(y, y), x, y)
