"""The gamma function and its relatives. They have no loops, and work in float64 whatever they are given."""

import math
from collections.abc import Callable

import numpy as np

from mindcc.ir import dtypes, ops
from mindcc.ir.formulas.arithmetic import clip, is_infinite
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value

_BERNOULLI = {2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730, 14: 7 / 6}
_WINITZKI = 0.147
_FAR = 10  # from here on, Stirling's series is exact to float64
_HUGE_LOG = 700.0  # `exp` is still finite here

# The trapezoid rule for an integral from 0 to infinity, after a substitution that makes both ends die away fast.
_STEP = 0.125
_GRID = np.arange(-3.6, 16, _STEP)
_NODES = np.exp(_GRID - np.exp(-_GRID))
_WEIGHTS = _NODES * (1 + np.exp(-_GRID)) * _STEP


def log_gamma(x: Value) -> Value:
    """The logarithm of the size of the gamma function. It is infinite at 0 and at the negative integers."""
    wide = ops.cast(x, dtypes.float64)
    near, is_near, far = _moved_out(wide)
    rising = near
    for step in range(1, _FAR):
        rising = rising * (near + step)
    stirling = (far - 0.5) * (ops.log(far) - 1) + (math.log(2 * math.pi) - 1) / 2 + _stirling_rest(far)
    direct = stirling - ops.where(is_near, ops.log(rising), 0)
    mirrored = ops.log(math.pi / ops.absolute(ops.sin(_angle(wide)))) - direct
    return ops.cast(ops.where(is_infinite(wide), math.inf, ops.where(wide < 0, mirrored, direct)), x.dtype)


def digamma(x: Value) -> Value:
    """The slope of `log_gamma`. It is NaN at the negative integers."""
    wide = ops.cast(x, dtypes.float64)
    near, is_near, far = _moved_out(wide)
    harmonic = 1 / near
    for step in range(1, _FAR):
        harmonic = harmonic + 1 / (near + step)
    series = _series(far, [number / order for order, number in _BERNOULLI.items()])
    direct = ops.log(far) - 0.5 / far - series - ops.where(is_near, harmonic, 0)
    angle = _angle(wide)
    mirrored = ops.where(ops.equal(angle, 0), math.nan, direct - math.pi / ops.tan(angle))
    return ops.cast(ops.where(wide < 0, mirrored, direct), x.dtype)


def log_normal_cdf(x: Value) -> Value:
    """The logarithm of the standard normal distribution function, even where that itself is too small for a float."""
    wide = ops.cast(x, dtypes.float64)
    is_far, is_low = wide < -30, wide < 0
    far, near = ops.where(is_far, -wide, 30), ops.where(is_far, 0, wide)
    remote = far * far * -0.5 - ops.log(far * math.sqrt(2 * math.pi)) + ops.log1p(_series(far, [-1, 3, -15, 105, -945]))
    tail = ops.erfc(ops.where(is_low, -near, near) * math.sqrt(0.5)) / 2
    direct = ops.where(is_low, ops.log(ops.where(is_low, tail, 1)), ops.log1p(-tail))
    return ops.cast(ops.where(is_far, remote, direct), x.dtype)


def log_beta(a: Value, b: Value) -> Value:
    """Of positive float64. If one is large, the two large terms are subtracted within Stirling's formula."""
    small, large = ops.minimum(a, b), ops.maximum(a, b)
    growth = (large - 0.5) * ops.log1p(small / large) + small * (ops.log(a + b) - 1)
    far = ops.maximum(large, _FAR / 2)
    growth = growth + _stirling_rest(far + small) - _stirling_rest(far)
    return log_gamma(small) - ops.where(large < _FAR, log_gamma(a + b) - log_gamma(large), growth)


def _stirling_rest(x: Value) -> Value:
    return _series(x, [number / (order * (order - 1)) for order, number in _BERNOULLI.items()]) * x


def _moved_out(x: Value) -> tuple[Value, Value, Value]:
    """`x`, mirrored if it is negative: held below _FAR, whether it is below that, and moved beyond it."""
    x = ops.where(x < 0, 1 - x, x)
    is_near = x < _FAR
    return ops.where(is_near, x, 1), is_near, ops.where(is_near, x + _FAR, x)


def _series(x: Value, coefficients: list[float]) -> Value:
    """The sum of the coefficients over x², x⁴ and so on."""
    step, total = 1 / (x * x), ops.scalar(0, x.dtype)
    for coefficient in reversed(coefficients):
        total = (total + coefficient) * step
    return total


def _angle(x: Value) -> Value:
    """π times a negative `x`, less whole half turns. Elsewhere it is harmless to gradients."""
    return ops.where(x < 0, x - ops.rint(x), 0.25) * math.pi


def incomplete_gamma(a: Value, x: Value) -> tuple[Value, Value]:
    """The regularised lower and upper functions. They are NaN unless `a` is positive."""
    lower, upper = gamma_tails(ops.cast(a, dtypes.float64), ops.log(ops.cast(x, dtypes.float64)))
    return ops.cast(ops.where(a > 0, lower, math.nan), x.dtype), ops.cast(ops.where(a > 0, upper, math.nan), x.dtype)


def gamma_tails(a: Value, log_x: Value) -> tuple[Value, Value]:
    """`incomplete_gamma` of float64, from the logarithm of the limit."""
    start = clip(log_x, -1e300, _HUGE_LOG)
    x, shapes, total = ops.exp(start), ops.expand_dims(a, -1), ops.expand_dims(log_gamma(a), -1)
    steepness = ops.absolute(a - x) + ops.sqrt(x)
    return _tails(lambda u: shapes * u - ops.exp(ops.minimum(u, _HUGE_LOG)) - total, start, x < a + 1, steepness)


def beta_tails(a: Value, b: Value, logit: Value) -> tuple[Value, Value]:
    """The regularised incomplete beta function and what it lacks of 1, of float64, from the logit of its limit."""
    start = clip(logit, -1e290, 1e290)
    x, rest = ops.sigmoid(start), ops.sigmoid(-start)
    first, second, total = (ops.expand_dims(value, -1) for value in (a, b, log_beta(a, b)))
    steepness = ops.absolute(a * rest - b * x) + ops.sqrt((a + b) * x * rest)
    return _tails(
        lambda u: -first * ops.softplus(-u) - second * ops.softplus(u) - total,
        start,
        x * (a + b + 2) < a + 1,
        steepness,
    )


def _tails(log_density: Callable[[Value], Value], start: Value, is_low: Value, steepness: Value) -> tuple[Value, Value]:
    """The masses below and above `start`. The one that leads away from the peak is integrated, along a new axis."""
    scale = stop_gradient(1 / (steepness + 1))
    places = ops.expand_dims(start, -1) + ops.expand_dims(ops.where(is_low, -scale, scale), -1) * ops.constant(_NODES)
    tail = ops.minimum(ops.sum(ops.exp(log_density(places)) * ops.constant(_WEIGHTS), -1) * scale, 1)
    return ops.where(is_low, tail, 1 - tail), ops.where(is_low, 1 - tail, tail)


def inverse_erf(x: Value) -> Value:
    """Newton's steps from Winitzki's estimate. In the tails they go by `erfc`, which keeps its digits there."""
    is_inside = ops.absolute(x) < 1
    inner = ops.where(is_inside, x, 0)
    sign, log = ops.where(inner < 0, ops.scalar(-1, x.dtype), 1), ops.log1p(-inner) + ops.log1p(inner)
    middle = 2 / (math.pi * _WINITZKI) + log / 2
    y = stop_gradient(sign * ops.sqrt(ops.maximum(ops.sqrt(middle * middle - log / _WINITZKI) - middle, 0)))
    for _ in range(4):
        excess = ops.where(inner * sign < 0.5, ops.erf(y) - inner, sign * (1 - inner * sign - ops.erfc(y * sign)))
        y = y - excess * ops.exp(y * y) * (math.sqrt(math.pi) / 2)
    return ops.where(is_inside, y, ops.where(ops.equal(ops.absolute(x), 1), stop_gradient(x) * math.inf, math.nan))
