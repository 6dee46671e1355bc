"""Comparison, logic and selection."""

from collections.abc import Callable

from mindcc.ir import dtypes, ops
from mindcc.ir.formulas import arithmetic
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Common, Operand, Real
from mindcc.primitives.promotion import in_type
from mindcc.primitives.table import translates


def _unary(function: Callable[[Value], Value], *op_types: str) -> None:
    @translates(*op_types)
    def _(x: Value) -> Value:
        return function(x)


def _binary(function: Callable[[Value, Value], Value], *op_types: str) -> None:
    @translates(*op_types)
    def _(x: Common, y: Common) -> Value:
        return function(x, y)


def _logical(function: Callable[[Value, Value], Value], op_type: str) -> None:
    _binary(lambda x, y: function(_truth(x), _truth(y)), op_type)


def _truth(x: Value) -> Value:
    return ops.cast(x, dtypes.bool_)


_binary(ops.equal, "Equal", "EqScalar")
_binary(ops.not_equal, "NotEqual")
_binary(ops.less, "Less", "LessScalar")
_binary(ops.less_equal, "LessEqual")
_binary(lambda x, y: x > y, "Greater")
_binary(lambda x, y: x >= y, "GreaterEqual", "GreaterEqualScalar")
_binary(ops.bitwise_and, "BitwiseAnd", "BitwiseAndTensor", "BitwiseAndScalar")
_binary(ops.bitwise_or, "BitwiseOr", "BitwiseOrTensor", "BitwiseOrScalar")
_binary(ops.bitwise_xor, "BitwiseXor", "BitwiseXorTensor", "BitwiseXorScalar")
_binary(arithmetic.shift_left, "LeftShift")
_binary(arithmetic.shift_right, "RightShift")
_logical(ops.bitwise_and, "LogicalAnd")
_logical(ops.bitwise_or, "LogicalOr")
_logical(ops.bitwise_xor, "LogicalXor")
_unary(lambda x: ~_truth(x), "LogicalNot")
_unary(ops.bitwise_not, "BitwiseNot", "Invert")
_unary(arithmetic.is_nan, "IsNan")
_unary(arithmetic.is_infinite, "IsInf")
_unary(arithmetic.is_finite, "IsFinite")
_unary(lambda x: arithmetic.is_infinite(x) & (x < 0), "IsNegInf")


@translates("IsClose")
def _is_close(x: Real, y: Real, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Value:
    return arithmetic.is_close(x, y, rtol, atol, equal_nan)


@translates("Select", "SelectV2")
def _select(condition: Value, x: Common, y: Common) -> Value:
    return ops.where(_truth(condition), x, y)


@translates("MaskedFill", "MaskedFillScalar", "InplaceMaskedFillScalar", "InplaceMaskedFillTensor")
def _masked_fill(x: Value, mask: Value, value: Operand) -> Value:
    check_dtype("The mask of MaskedFill", [dtypes.bool_], mask)
    return ops.where(mask, in_type(value, x.dtype), x)


@translates("Heaviside")
def _heaviside(x: Common, at_zero: Common) -> Value:
    """NaN gives 0."""
    return ops.where(ops.equal(x, 0), at_zero, ops.cast(x > 0, x.dtype))


@translates("Fmax")
def _greater_number(x: Common, y: Common) -> Value:
    """A number wins over NaN."""
    return ops.where((x >= y) | ops.not_equal(y, y), x, y)


@translates("Fmin")
def _lesser_number(x: Common, y: Common) -> Value:
    """A number wins over NaN."""
    return ops.where((x <= y) | ops.not_equal(y, y), x, y)
