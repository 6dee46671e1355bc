"""Elementwise arithmetic that is not a primitive."""

import math

import numpy as np

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import Fault
from mindcc.ir.extents import extent
from mindcc.ir.operator import check_dtype
from mindcc.ir.ops.layers import at_least, at_most
from mindcc.ir.value import Operand, Value

_MAX_PRODUCT_POWER = 8


def uniform_value(x: Value) -> float | None:
    """The number that `x` holds, if it is a constant with one element."""
    return float(x.data.item()) if x.data is not None and x.data.size == 1 else None


def greatest_finite(dtype: DType) -> float:
    return float(np.nextafter(np.array(np.inf, dtype), np.array(0, dtype)))


def scaled(x: Value, factor: Value | float) -> Value:
    """`x * factor`, with no node for a factor of 1."""
    is_one = factor.rank == 0 and uniform_value(factor) == 1 if isinstance(factor, Value) else factor == 1
    return x if is_one else x * factor


def clip(x: Value, low: Operand | None, high: Operand | None) -> Value:
    """`x` held between the bounds that are given. NaN stays NaN, and `high` wins over `low`."""
    x = x if low is None else ops.maximum(x, low)
    return x if high is None else ops.minimum(x, high)


def clamp(x: Value, low: Value | None, high: Value | None) -> Value:
    """`clip` with slope 1 at the bounds, rather than a half."""
    x = x if low is None else at_least(x, low)
    return x if high is None else at_most(x, high)


def _divisor(a: Value, b: Value) -> Value:
    """`b`, provided that no integer of `a` meets a 0 in it."""
    if b.dtype not in dtypes.INTEGERS or dims.surely_at_most(1, extent(b)[0]):
        return b
    is_valid = ops.not_equal(b, 0)
    if dims.bounds(a.size)[0] == 0:
        is_valid |= ops.equal(ops.scalar(a.size, dtypes.int64), 0)
    return ops.checked(b, is_valid, Fault("division", "An integer is divided by zero."))


def divide(a: Value, b: Value) -> Value:
    """Integers round toward zero."""
    return a / _divisor(a, b)


def modulo(a: Value, b: Value) -> Value:
    """It has the sign of `a`."""
    return ops.fmod(a, _divisor(a, b))


def floor_divide(a: Value, b: Value) -> Value:
    """The quotient rounded down, as in Python: 1 // 0.1 is 9, although 1 / 0.1 rounds to 10."""
    rest = modulo(a, b)
    borrow = ops.cast(_signs_differ(rest, b), a.dtype)
    if a.dtype not in dtypes.FLOATS:
        return a / b - borrow
    return ops.where(is_nan(rest), a / b, ops.rint((a - rest) / b) - borrow)


def truncate_divide(a: Value, b: Value) -> Value:
    return ops.trunc(a / b) if a.dtype in dtypes.FLOATS else divide(a, b)


def remainder(a: Value, b: Value) -> Value:
    """What `floor_divide` leaves over. It has the sign of `b`."""
    rest = modulo(a, b)
    return ops.where(_signs_differ(rest, b), rest + b, rest)


def _signs_differ(rest: Value, divisor: Value) -> Value:
    return ops.where(divisor < 0, rest > 0, rest < 0)


def power(base: Value, exponent: Value) -> Value:
    """`base ** exponent`, with small constant exponents as products."""
    number = uniform_value(exponent)
    is_float = base.dtype in dtypes.FLOATS
    if number is None or exponent.rank > base.rank:
        return ops.power(base, exponent)
    if is_float and abs(number) == 0.5:
        return ops.sqrt(base) if number > 0 else 1 / ops.sqrt(base)
    if is_float and number in (-1, -2):
        return _product_power(1 / base, int(-number))
    if number in range(1, _MAX_PRODUCT_POWER + 1):
        return _product_power(base, int(number))
    return ops.power(base, exponent)


def _product_power(base: Value, exponent: int) -> Value:
    if exponent == 1:
        return base
    root = _product_power(base, exponent // 2)
    return root * root * base if exponent % 2 else root * root


def sign(x: Value) -> Value:
    """-1, 0 or 1; NaN for NaN."""
    return ops.where(x > 0, ops.scalar(1, x.dtype), ops.where(x < 0, -ops.scalar(1, x.dtype), x))


def is_nan(x: Value) -> Value:
    return ops.not_equal(x, x)


def is_infinite(x: Value) -> Value:
    return ops.equal(ops.absolute(x), math.inf) if x.dtype in dtypes.FLOATS else ops.full(x.shape, False, dtypes.bool_)


def is_finite(x: Value) -> Value:
    return ops.absolute(x) < math.inf if x.dtype in dtypes.FLOATS else ops.full(x.shape, True, dtypes.bool_)


def is_close(a: Value, b: Value, relative: float, absolute: float, equal_nan: bool) -> Value:
    gap = ops.absolute(a - b)
    close = ops.equal(a, b) | (is_finite(gap) & (gap <= ops.absolute(b) * relative + absolute))
    return close | (is_nan(a) & is_nan(b)) if equal_nan else close


def round_to(x: Value, decimals: int) -> Value:
    """`x` rounded to `decimals` places, with ties to even."""
    if decimals == 0:
        return ops.rint(x)
    with np.errstate(over="ignore"):
        scale = float(np.power(10.0, float(abs(decimals))))
    return ops.rint(x * scale) / scale if decimals > 0 else ops.rint(x / scale) * scale


def x_log_y(x: Value, y: Value) -> Value:
    """`x * log(y)`, which is 0 where `x` is 0 and `y` is a number."""
    is_lost = ops.equal(x, 0) & ((y <= 0) | is_infinite(y))
    return x * ops.log(ops.where(is_lost, 1, y)) + 0  # which turns -0 into 0


def log_add_exp(a: Value, b: Value) -> Value:
    gap = ops.where(ops.equal(a, b), 0, ops.absolute(a - b))  # equal infinities have no difference
    return ops.maximum(a, b) + ops.log1p(ops.exp(-gap))


def interpolate(start: Value, end: Value, weight: Value) -> Value:
    """The point at `weight` of the way from `start` to `end`, exact at both."""
    gap = end - start
    return ops.where(weight < 0.5, start + gap * weight, end - gap * (1 - weight))


def hypotenuse(a: Value, b: Value) -> Value:
    """`sqrt(a * a + b * b)`, without overflow on the way."""
    long, short = (pick(ops.absolute(a), ops.absolute(b)) for pick in (ops.maximum, ops.minimum))
    is_square = ops.equal(long, short)
    ratio = ops.where(is_square, 1, short) / ops.where(is_square, 1, long)
    return long * ops.sqrt(ratio * ratio + 1)


def shift_left(x: Value, bits: Value) -> Value:
    """A negative count, or one beyond the width of the type, gives 0."""
    check_dtype("A shift", dtypes.INTEGERS, x, bits)
    return x * ops.power(2, bits)


def shift_right(x: Value, bits: Value) -> Value:
    """Rounds down. A negative count, or one beyond the width of the type, leaves only the sign."""
    check_dtype("A shift", dtypes.INTEGERS, x, bits)
    weight = ops.power(2, bits)
    return ops.where(weight > 0, floor_divide(x, ops.maximum(weight, 1)), -ops.cast(x < 0, x.dtype))
