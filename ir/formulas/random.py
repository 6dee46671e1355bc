"""Random numbers as a pure function of two integer scalars, a seed and an offset. Each offset is a stream of its own.

Element `i` of a stream is SplitMix64's `i`-th output (Steele, Lea and Flood, 2014), which needs no earlier one. That is
integer arithmetic, so NumPy and C agree to the bit on any number of threads; only `normal` rounds differently.
"""

import math

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.dtypes import DType
from mindcc.ir.operator import Composite, check_dtype
from mindcc.ir.value import Value

_GOLDEN_STEP = 0x9E3779B97F4A7C15
_DIGITS = {dtypes.bfloat16: 8, dtypes.float16: 11, dtypes.float32: 24, dtypes.float64: 53}


@Composite
def random_bits(seed: Value, offset: Value, *, shape: Shape) -> Value:
    for value in seed, offset:
        check_dtype("A seed or an offset", dtypes.INTEGERS, value)
    seed, offset = (ops.cast(ops.reshape(value, ()), dtypes.uint64) for value in (seed, offset))
    step = _word(_GOLDEN_STEP)
    state = _mixed(_mixed(seed + step) + (offset + 1) * step) + step
    # Axis by axis, so that what folds into a constant stays small.
    for axis, size in enumerate(shape):
        stride = ops.scalar(dims.product(shape[axis + 1 :]), dtypes.uint64) * step
        state = state + ops.along(ops.cast(ops.iota(length=size), dtypes.uint64) * stride, axis, len(shape))
    return _mixed(state)


def bits(seed: Value, offset: Value, shape: Shape) -> Value:
    """Independent uint64 words."""
    return random_bits(seed, offset, shape=tuple(map(dims.as_dim, shape)))


def uniform(seed: Value, offset: Value, shape: Shape, dtype: DType = dtypes.float32) -> Value:
    """From 0 up to but never 1, in even steps as fine as `dtype` has."""
    check_dtype("uniform", dtypes.FLOATS, ops.scalar(0, dtype))
    digits = _DIGITS[dtype]
    return ops.cast(_fraction(_shifted(bits(seed, offset, shape), 64 - digits), digits, dtypes.working(dtype)), dtype)


def normal(seed: Value, offset: Value, shape: Shape, dtype: DType = dtypes.float32) -> Value:
    """Zero mean and unit variance, by the Box-Muller transform of the two halves of a word."""
    check_dtype("normal", dtypes.FLOATS, ops.scalar(0, dtype))
    words, wide = bits(seed, offset, shape), dtypes.working(dtype)
    radius = ops.sqrt(ops.log(_fraction(_shifted(words, 33), 31, wide) + 2.0**-32) * -2)
    angle = _fraction(words & _word(2**31 - 1), 31, wide) * (2 * math.pi)
    return ops.cast(radius * ops.cos(angle), dtype)


def integers(
    seed: Value, offset: Value, shape: Shape, low: Value | Dim, high: Value | Dim, dtype: DType = dtypes.int64
) -> Value:
    """From `low` up to but never `high`."""
    start, stop = (
        ops.cast(end if isinstance(end, Value) else ops.scalar(end, dtypes.int64), dtypes.uint64) for end in (low, high)
    )
    return ops.cast(ops.cast(ops.fmod(bits(seed, offset, shape), stop - start) + start, dtypes.int64), dtype)


def bernoulli(seed: Value, offset: Value, shape: Shape, probability: Value | float) -> Value:
    """A mask that holds with `probability`, which broadcasts to `shape`."""
    chance = ops.cast(probability, dtypes.float32) if isinstance(probability, Value) else probability
    return uniform(seed, offset, shape) < chance


def permutation(seed: Value, offset: Value, length: Dim) -> Value:
    """0 to `length` - 1 in random order, as int64."""
    return ops.argsort(bits(seed, offset, (length,)), 0)


def _mixed(x: Value) -> Value:
    x = ops.bitwise_xor(x, _shifted(x, 30)) * _word(0xBF58476D1CE4E5B9)
    x = ops.bitwise_xor(x, _shifted(x, 27)) * _word(0x94D049BB133111EB)
    return ops.bitwise_xor(x, _shifted(x, 31))


def _fraction(words: Value, digits: int, dtype: DType) -> Value:
    """Words below 2 ** `digits` over that. Processors convert signed integers fastest, and int32 in vectors."""
    return ops.cast(ops.cast(words, dtypes.int32 if digits < 32 else dtypes.int64), dtype) * 2.0**-digits


def _shifted(words: Value, count: int) -> Value:
    return words / _word(1 << count)


def _word(number: int) -> Value:
    return ops.constant(number, dtypes.uint64)
