"""Gamma and Poisson variates in float64. Of a fixed number of candidates, each is the first that is accepted."""

import math

from mindcc.ir import autodiff, dtypes, ops
from mindcc.ir.formulas import random
from mindcc.ir.formulas.rearranging import select
from mindcc.ir.formulas.special import gamma_tails, log_gamma
from mindcc.ir.ops.markers import stop_gradient, watch, with_gradient
from mindcc.ir.value import Value

# So many that all are rejected less than once in 10¹⁰ draws.
_GAMMA_CANDIDATES, _POISSON_CANDIDATES = 8, 18
_LOW_RATE, _MOST_AT_LOW_RATE = 10, 48


def log_gamma_variate(seed: Value, offset: Value, a: Value) -> Value:
    """The logarithm of a draw at rate 1 for each shape in `a`, by Marsaglia and Tsang's method.

    It is drawn for `a + 1` and scaled down. Its gradient is that of the quantile which it happens to be.
    """
    fixed = stop_gradient(a)
    radii, turns, chances, shrinks = _uniforms(seed, offset, 4, _GAMMA_CANDIDATES, fixed)
    normal = ops.sqrt(ops.log(radii) * -2) * ops.cos(turns * (2 * math.pi))
    d = fixed + 2 / 3
    log_cube = ops.log1p(normal / ops.sqrt(d * 9)) * 3
    is_accepted = ops.log(chances) < normal * normal / 2 + d * (log_cube - ops.expm1(log_cube))
    drawn = ops.log(d) + _first(is_accepted, log_cube, 0) + ops.log(select(shrinks, 0, 0)) / fixed
    return with_gradient([drawn], [a], lambda grads, given, out, _: [grads[0] and _pulled(grads[0], given[0], out[0])])[
        0
    ]


def _pulled(grad: Value, a: Value, log_x: Value) -> Value | None:
    density = ops.exp(a * log_x - ops.exp(log_x) - log_gamma(a))
    shape = watch(a)
    return autodiff.backward([gamma_tails(shape, stop_gradient(log_x))[0]], [-grad / density], [shape])[0]


def poisson(seed: Value, offset: Value, rate: Value) -> Value:
    """Low rates invert the distribution function. The others use Hörmann's transformed rejection."""
    rate = stop_gradient(rate)
    places, chances = _uniforms(seed, offset, 2, _POISSON_CANDIDATES, rate)
    b = 0.931 + 2.53 * ops.sqrt(rate)
    a, room = 0.02483 * b - 0.059, 0.5 - ops.absolute(places - 0.5)
    counts = ops.floor((2 * a / room + b) * (places - 0.5) + rate + 0.43)
    hat = chances * (1.1239 + 1.1328 / (b - 3.4)) / (a / (room * room) + b)
    high = _first((counts >= 0) & (ops.log(hat) <= poisson_log_mass(counts, rate)), counts, ops.floor(rate))
    few = ops.along(ops.cast(ops.iota(length=_MOST_AT_LOW_RATE), rate.dtype), 0, rate.rank + 1)
    totals = ops.accumulate(ops.exp(poisson_log_mass(few, rate)), "add", 0)
    return ops.where(rate < _LOW_RATE, ops.sum(ops.cast(totals < select(places, 0, 0), rate.dtype), 0), high)


def poisson_log_mass(count: Value, rate: Value) -> Value:
    return count * ops.log(rate) - rate - log_gamma(count + 1)


def _uniforms(seed: Value, offset: Value, kinds: int, candidates: int, like: Value) -> list[Value]:
    """Each above 0, with the candidates along a new first axis."""
    block = 1 - random.uniform(seed, offset, (kinds, candidates, *like.shape), dtypes.float64)
    return [select(block, 0, kind) for kind in range(kinds)]


def _first(is_accepted: Value, candidates: Value, otherwise: Value | float) -> Value:
    turn = ops.position_of(ops.cast(is_accepted, dtypes.int8), "maximum", 0, keepdims=True)
    return ops.squeeze(ops.gather(ops.where(is_accepted, candidates, otherwise), turn, 0), 0)
