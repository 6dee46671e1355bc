"""Random tensors. A `source` is a generator, an operation's own seed, or None for the default generator."""

from typing import Any, TypeAlias

from mindcc._tensor.control import insist
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Size, as_value, gathered, type_or
from mindcc._tensor.functions.creation import zeros
from mindcc._tensor.functions.elementwise import add, cast, mul, sub
from mindcc._tensor.functions.logic import ge, gt, isfinite, le, lt
from mindcc._tensor.functions.reductions import argmax, sum
from mindcc._tensor.operation import operation
from mindcc._tensor.random import Generator, draw
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import Fault
from mindcc.ir.formulas import random
from mindcc.ir.formulas.checks import check_positive, check_rank
from mindcc.ir.formulas.indexing import one_hot, top_k
from mindcc.ir.operator import axis_index
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Operand

Source: TypeAlias = Generator | int | None


def draw_uniform(
    size: Size | Value, source: Source, dtype: DTypeLike | None = None, low: Operand = 0, high: Operand = 1
) -> Value:
    unit = random.uniform(*draw(source), _shape(size, low, high), type_or(dtype, dtypes.float32))
    return unit if (low, high) == (0, 1) else cast(add(mul(unit, _difference(high, low)), low), unit.dtype)


def draw_normal(
    size: Size | Value, source: Source, dtype: DTypeLike | None = None, mean: Operand = 0, deviation: Operand = 1
) -> Value:
    unit = random.normal(*draw(source), _shape(size, mean, deviation), type_or(dtype, dtypes.float32))
    _require(ge(deviation, 0), "A standard deviation cannot be negative.")
    return unit if (mean, deviation) == (0, 1) else cast(add(mul(unit, deviation), mean), unit.dtype)


def draw_integers(size: Size | Value, source: Source, dtype: DTypeLike | None, low: Any, high: Any) -> Value:
    _require(lt(low, high), "The upper end of random integers must be above the lower one.")
    return random.integers(*draw(source), _shape(size), low, high, type_or(dtype, dtypes.int64))


def draw_bernoulli(like: Value, source: Source, probability: Operand) -> Value:
    _require(ge(probability, 0) & le(probability, 1), "A probability must lie between 0 and 1.")
    chances = ops.broadcast(as_value(probability), like.shape)
    return ops.cast(random.bernoulli(*draw(source), like.shape, chances), like.dtype)


def draw_permutation(length: Dim | Value, source: Source, dtype: DTypeLike | None = None) -> Value:
    return ops.cast(random.permutation(*draw(source), *_shape(length)), type_or(dtype, dtypes.int64))


def draw_multinomial(weights: Value, count: int, replacement: bool, source: Source) -> Value:
    """For each row, `count` int64 positions, drawn in proportion to `weights`."""
    check_rank("The weights of multinomial", weights, 1, 2)
    check_positive("`num_samples`", count)
    x, needed = ops.cast(weights, dtypes.float64), 1 if replacement else count
    _require((x >= 0) & isfinite(x), "The weights of multinomial must be finite, and cannot be negative.")
    _require(sum(x > 0, -1) >= needed, f"Each row of weights needs at least {needed} above 0.")
    if not replacement:  # the first to arrive, when each waits for an exponential time at its own rate
        waits = -ops.log1p(-draw_uniform(x.shape, source, x.dtype)) / x
        return top_k(waits, count, -1, largest=False)[1]
    totals = ops.accumulate(x, "add", -1)
    marks = draw_uniform((*x.shape[:-1], count), source, x.dtype) * ops.slice_axis(totals, -1, -1)
    return ops.sum(ops.cast(ops.expand_dims(totals, -2) <= ops.expand_dims(marks, -1), dtypes.int64), -1)


def _shape(size: Size | Value, *parameters: Operand) -> Shape:
    return ops.broadcast_shapes(zeros(size).shape, *(as_value(x).shape for x in parameters))


def _difference(high: Any, low: Any) -> Any:
    return sub(high, low) if isinstance(high, Value) or isinstance(low, Value) else high - low


def _require(condition: Value, complaint: str) -> None:
    insist(condition, Fault("value", complaint))


@operation
def uniform(
    shape: Size | Value, minval: Operand, maxval: Operand, seed: int | None = None, dtype: DTypeLike = dtypes.float32
) -> Value:
    """Floats or integers drawn evenly from `minval` up to, but without, `maxval`."""
    return (draw_uniform if type_or(dtype) in dtypes.FLOATS else draw_integers)(shape, seed, dtype, minval, maxval)


@operation
def randperm(n: Dim | Value, seed: int = 0, offset: int = 0, dtype: DTypeLike = dtypes.int64) -> Value:
    """The numbers below `n` in a random order. A seed other than 0 or -1 repeats it for the same offset."""
    if seed in (0, -1) and not offset:
        return draw_permutation(n, None, dtype)
    return ops.cast(random.permutation(as_value(seed), as_value(offset), *_shape(n)), type_or(dtype))


@operation
def random_categorical(logits: Value, num_sample: int, seed: int = 0, dtype: DTypeLike = dtypes.int64) -> Value:
    """For each row of logits, positions drawn by its softmax, with replacement."""
    weights = ops.softmax(ops.cast(logits, dtypes.float64), axis=-1)
    return ops.cast(draw_multinomial(weights, num_sample, True, seed or None), type_or(dtype))


@operation
def gumbel_softmax(logits: Value, tau: float = 1.0, hard: bool = False, dim: int = -1) -> Value:
    """The softmax of logits with Gumbel noise, at the temperature `tau`. If `hard`, one-hot with the same gradient."""
    _require(gt(tau, 0), f"`tau` must be positive, but is {tau}.")
    x = ops.widen(logits)
    noise = -ops.log(-ops.log(ops.maximum(draw_uniform(x.shape, None, x.dtype), 1e-30)))
    sample = ops.softmax((x + noise) / tau, axis=axis_index(dim, x.rank))
    if hard:
        chosen = one_hot(argmax(sample, dim), x.shape[dim], dim)
        sample = sample - stop_gradient(sample) + ops.cast(chosen, x.dtype)
    return ops.cast(sample, logits.dtype)


@operation
def rand(*size: Size, dtype: DTypeLike | None = None, seed: int | None = None) -> Value:
    """Floats drawn evenly from 0 up to 1."""
    return draw_uniform(gathered(size), seed, dtype)


@operation
def randn(*size: Size, dtype: DTypeLike | None = None, seed: int | None = None) -> Value:
    """Floats from the standard normal distribution."""
    return draw_normal(gathered(size), seed, dtype)


@operation
def randint(low: int, high: int, size: Size, seed: int | None = None, *, dtype: DTypeLike | None = None) -> Value:
    """Integers drawn evenly from `low` up to, but without, `high`."""
    return draw_integers(size, seed, dtype, low, high)


@operation
def rand_like(input: Value, seed: int | None = None, *, dtype: DTypeLike | None = None) -> Value:
    """`rand` in the shape, and by default the type, of `input`."""
    return draw_uniform(input.shape, seed, type_or(dtype, input.dtype))


@operation
def randn_like(input: Value, seed: int | None = None, *, dtype: DTypeLike | None = None) -> Value:
    """`randn` in the shape of `input`, by default in float32."""
    return draw_normal(input.shape, seed, dtype)


@operation
def randint_like(
    input: Value, low: int, high: int, seed: int | None = None, *, dtype: DTypeLike | None = None
) -> Value:
    """`randint` in the shape, and by default the type, of `input`."""
    return draw_integers(input.shape, seed, type_or(dtype, input.dtype), low, high)


@operation
def normal(shape: Size, mean: Operand, stddev: Operand, seed: int | None = None) -> Value:
    """Floats from normal distributions, whose parameters are broadcast with `shape`."""
    return draw_normal(shape, seed, None, mean, stddev)


@operation
def standard_normal(shape: Size | Value, seed: int | None = None) -> Value:
    """`randn` in float32."""
    return draw_normal(shape, seed)


@operation
def bernoulli(input: Value, p: Operand = 0.5, seed: int | None = None) -> Value:
    """Ones with probability `p`, and else zeros, in the shape and type of `input`."""
    return draw_bernoulli(input, seed, p)


@operation
def multinomial(input: Value, num_samples: int, replacement: bool = True, seed: int | None = None) -> Value:
    """For each row of weights, int32 positions drawn in proportion to them."""
    return cast(draw_multinomial(input, num_samples, replacement, seed), dtypes.int32)


@operation
def shuffle(x: Value, seed: int | None = None) -> Value:
    """The rows in a random order."""
    return ops.take(x, draw_permutation(x.shape[0], seed), 0)
