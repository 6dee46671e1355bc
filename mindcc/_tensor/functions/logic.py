"""Comparison, logic, bits, and the choice between elements."""

from mindcc._tensor.functions.elementwise import binary, neg, unary
from mindcc._tensor.operation import operation
from mindcc.ir.value import Value
from mindcc.primitives import logic
from mindcc.primitives.arguments import Operand
from mindcc.primitives.table import run

isnan = unary("isnan", logic.is_nan, "Which elements are NaN.")
isinf = unary("isinf", logic.is_inf, "Which elements are infinite.")
isfinite = unary("isfinite", logic.is_finite, "Which elements are neither NaN nor infinite.")
isneginf = unary("isneginf", logic.is_neg_inf, "Which elements are minus infinity.")
logical_not = unary("logical_not", logic.logical_not, "Which elements are false, or 0.")

eq = binary("eq", logic.equal, "Which elements are equal.")
ne = binary("ne", logic.not_equal, "Which elements differ.")
lt = binary("lt", logic.less, "Where the first operand is less than the second.")
le = binary("le", logic.less_equal, "Where the first operand is at most the second.")
gt = binary("gt", logic.greater, "Where the first operand is greater than the second.")
ge = binary("ge", logic.greater_equal, "Where the first operand is at least the second.")
logical_and = binary("logical_and", logic.logical_and, "Where both operands are true, or not 0.")
logical_or = binary("logical_or", logic.logical_or, "Where either operand is true, or not 0.")
logical_xor = binary("logical_xor", logic.logical_xor, "Where just one operand is true, or not 0.")
bitwise_and = binary("bitwise_and", logic.bitwise_and, "The bits that both operands have.")
bitwise_or = binary("bitwise_or", logic.bitwise_or, "The bits that either operand has.")
bitwise_xor = binary("bitwise_xor", logic.bitwise_xor, "The bits that just one operand has.")
bitwise_left_shift = binary("bitwise_left_shift", logic.left_shift, "Moves bits toward the high end.")
bitwise_right_shift = binary(
    "bitwise_right_shift", logic.right_shift, "Moves bits toward the low end, and keeps the sign."
)


@operation
def invert(x: Operand) -> Value:
    """Flips each bit."""
    return run(logic.bitwise_not, x)


@operation
def isposinf(input: Operand) -> Value:
    """Which elements are plus infinity."""
    return isneginf(neg(input))


@operation
def isclose(input: Operand, other: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Value:
    """Where the operands are equal, or differ by at most `atol + rtol * abs(other)`."""
    return run(logic.is_close, input, other, rtol, atol, equal_nan)


@operation
def where(condition: Operand, input: Operand, other: Operand) -> Value:
    """`input` where the condition holds, and `other` elsewhere."""
    return run(logic.select, condition, input, other)


@operation
def masked_fill(input_x: Value, mask: Value, value: Operand) -> Value:
    """The tensor with `value` wherever `mask` is true."""
    return run(logic.masked_fill, input_x, mask, value)
