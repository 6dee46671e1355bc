"""Random tensors. A `source` is a generator, an operation's own seed, or None for the default generator."""

from typing import Any

from mindcc._tensor.control import insist
from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import as_value, gathered, type_or
from mindcc._tensor.random import draw
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Shape
from mindcc.ir.errors import Fault
from mindcc.ir.formulas import random
from mindcc.ir.formulas.checks import check_positive, check_rank
from mindcc.ir.formulas.indexing import one_hot, top_k
from mindcc.ir.operator import axis_index
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value


def uniform(size: Any, source: Any, dtype: Any = None, low: Any = 0, high: Any = 1) -> Any:
    unit = random.uniform(*draw(source), _shape(size, low, high), type_or(dtype, dtypes.float32))
    return unit if (low, high) == (0, 1) else F.cast(F.add(F.mul(unit, _difference(high, low)), low), unit.dtype)


def normal(size: Any, source: Any, dtype: Any = None, mean: Any = 0, deviation: Any = 1) -> Any:
    unit = random.normal(*draw(source), _shape(size, mean, deviation), type_or(dtype, dtypes.float32))
    _require(F.ge(deviation, 0), "A standard deviation cannot be negative.")
    return unit if (mean, deviation) == (0, 1) else F.cast(F.add(F.mul(unit, deviation), mean), unit.dtype)


def integers(size: Any, source: Any, dtype: Any, low: Any, high: Any) -> Value:
    _require(F.lt(low, high), "The upper end of random integers must be above the lower one.")
    return random.integers(*draw(source), _shape(size), low, high, type_or(dtype, dtypes.int64))


def bernoulli(like: Value, source: Any, probability: Any) -> Value:
    _require(F.ge(probability, 0) & F.le(probability, 1), "A probability must lie between 0 and 1.")
    chances = ops.broadcast(as_value(probability), like.shape)
    return ops.cast(random.bernoulli(*draw(source), like.shape, chances), like.dtype)


def permutation(length: Any, source: Any, dtype: Any = None) -> Value:
    return ops.cast(random.permutation(*draw(source), *_shape(length)), type_or(dtype, dtypes.int64))


def multinomial(weights: Value, count: int, replacement: bool, source: Any) -> Value:
    """For each row, `count` int64 positions, drawn in proportion to `weights`."""
    check_rank("The weights of multinomial", weights, 1, 2)
    check_positive("`num_samples`", count)
    x, needed = ops.cast(weights, dtypes.float64), 1 if replacement else count
    _require((x >= 0) & F.isfinite(x), "The weights of multinomial must be finite, and cannot be negative.")
    _require(F.sum(x > 0, -1) >= needed, f"Each row of weights needs at least {needed} above 0.")
    if not replacement:  # the first to arrive, when each waits for an exponential time at its own rate
        waits = -ops.log1p(-uniform(x.shape, source, x.dtype)) / x
        return top_k(waits, count, -1, largest=False)[1]
    totals = ops.accumulate(x, "add", -1)
    marks = uniform((*x.shape[:-1], count), source, x.dtype) * ops.slice_axis(totals, -1, -1)
    return ops.sum(ops.cast(ops.expand_dims(totals, -2) <= ops.expand_dims(marks, -1), dtypes.int64), -1)


def _shape(size: Any, *parameters: Any) -> Shape:
    return ops.broadcast_shapes(F.zeros(size).shape, *(as_value(x).shape for x in parameters))


def _difference(high: Any, low: Any) -> Any:
    return F.sub(high, low) if isinstance(high, Value) or isinstance(low, Value) else high - low


def _require(condition: Value, complaint: str) -> None:
    insist(condition, Fault("value", complaint))


def _uniform(shape: Any, minval: Any, maxval: Any, seed: int | None = None, dtype: Any = dtypes.float32) -> Any:
    return (uniform if type_or(dtype) in dtypes.FLOATS else integers)(shape, seed, dtype, minval, maxval)


def _random_permutation(n: Any, seed: int = 0, offset: int = 0, dtype: Any = dtypes.int64) -> Value:
    """A seed of 0 or -1 stands for none. Any other gives the same order at each call with the same offset."""
    if seed in (0, -1) and not offset:
        return permutation(n, None, dtype)
    return ops.cast(random.permutation(as_value(seed), as_value(offset), *_shape(n)), type_or(dtype))


def _categorical(logits: Value, num_sample: int, seed: int = 0, dtype: Any = dtypes.int64) -> Value:
    weights = ops.softmax(ops.cast(logits, dtypes.float64), axis=-1)
    return ops.cast(multinomial(weights, num_sample, True, seed or None), type_or(dtype))


def _gumbel_softmax(logits: Value, tau: float = 1.0, hard: bool = False, dim: int = -1) -> Value:
    """A hard sample is one-hot, but has the gradient of the soft one."""
    _require(F.gt(tau, 0), f"`tau` must be positive, but is {tau}.")
    x = ops.widen(logits)
    noise = -ops.log(-ops.log(ops.maximum(uniform(x.shape, None, x.dtype), 1e-30)))
    sample = ops.softmax((x + noise) / tau, axis=axis_index(dim, x.rank))
    if hard:
        chosen = one_hot(F.argmax(sample, dim), x.shape[dim], dim)
        sample = sample - stop_gradient(sample) + ops.cast(chosen, x.dtype)
    return ops.cast(sample, logits.dtype)


F.define(
    rand=lambda *size, dtype=None, seed=None: uniform(gathered(size), seed, dtype),
    randn=lambda *size, dtype=None, seed=None: normal(gathered(size), seed, dtype),
    randint=lambda low, high, size, seed=None, *, dtype=None: integers(size, seed, dtype, low, high),
    rand_like=lambda input, seed=None, *, dtype=None: uniform(input.shape, seed, type_or(dtype, input.dtype)),
    randn_like=lambda input, seed=None, *, dtype=None: normal(input.shape, seed, dtype),
    randint_like=lambda input, low, high, seed=None, *, dtype=None: integers(
        input.shape, seed, type_or(dtype, input.dtype), low, high
    ),
    uniform=_uniform,
    normal=lambda shape, mean, stddev, seed=None: normal(shape, seed, None, mean, stddev),
    standard_normal=lambda shape, seed=None: normal(shape, seed),
    bernoulli=lambda input, p=0.5, seed=None: bernoulli(input, seed, p),
    multinomial=lambda input, num_samples, replacement=True, seed=None: F.cast(
        multinomial(input, num_samples, replacement, seed), dtypes.int32
    ),
    random_categorical=_categorical,
    gumbel_softmax=_gumbel_softmax,
    randperm=_random_permutation,
    shuffle=lambda x, seed=None: ops.take(x, permutation(x.shape[0], seed), 0),
)
