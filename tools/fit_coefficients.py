"""Fit the coefficients in runtime_c/vec_math.h, and print them from the constant term upwards."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Residual = Callable[[Array], Array]

# Range reduction leaves at most ln(2) / 2, and a little more where its rounding goes the other way.
REMAINDER = math.log(2) / 2 * 1.001
# From here on erf rounds to 1 in float32.
ERF_SATURATES = 3.92


def nodes(low: float, high: float) -> Array:
    """Chebyshev nodes, which crowd towards the ends as the extremes of the error do."""
    unit: Array = (1 - np.cos(np.pi * (np.arange(2000) + 0.5) / 2000)) / 2
    return low + (high - low) * unit


def polynomial(x: Array, coefficients: Array) -> Array:
    """Evaluate coefficients that run from the constant term upwards."""
    return np.polyval(coefficients[::-1], x).astype(np.float64)


def minimax(residual: Residual, start: Array) -> Array:
    """Minimise the largest residual by Gauss-Newton steps under Lawson's reweighting."""
    point = start.copy()
    weights = np.ones_like(residual(point))
    for _ in range(300):
        errors = residual(point)
        steps = np.diag(np.abs(point) * 1e-5)
        jacobian = np.stack([(residual(point + step) - residual(point - step)) / 2 for step in steps], axis=1)
        root = np.sqrt(weights)
        point -= steps @ np.linalg.lstsq(jacobian * root[:, None], errors * root, rcond=None)[0]
        weights *= np.abs(residual(point)) + 1e-15
        weights /= weights.max()
    return point


def fit(residual: Residual, start: Array) -> tuple[Array, float]:
    """Round one coefficient at a time to float32, so that those still free make up for it."""
    fixed, free = np.empty(0), start
    while free.size:

        def remaining(rest: Array, fixed: Array = fixed) -> Array:
            return residual(np.concatenate([fixed, rest]))

        best = minimax(remaining, free)
        fixed, free = np.append(fixed, np.float32(best[0])), best[1:]
    return fixed, float(np.abs(residual(fixed)).max())


def fit_exp(degree: int) -> tuple[Array, float]:
    """exp(r) = 1 + r P(r)."""
    r = nodes(-REMAINDER, REMAINDER)
    taylor = np.array([1 / math.factorial(power + 1) for power in range(degree)])
    return fit(lambda c: (1 + r * polynomial(r, c)) / np.exp(r) - 1, taylor)


def fit_half_tanh() -> tuple[Array, float]:
    """tanh(r / 2) = r (b + c E) / E, where E = a + r^2."""
    r = nodes(0, REMAINDER)
    return fit(lambda c: r * (c[1] / (c[0] + r * r) + c[2]) / np.tanh(r / 2) - 1, np.array([10, 50 / 12, 1 / 12]))


def fit_log() -> tuple[Array, float]:
    """log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)."""
    s = nodes(0, (math.sqrt(2) - 1) / (math.sqrt(2) + 1))
    return fit(lambda c: (2 * s + s**3 * polynomial(s * s, c)) / (2 * np.arctanh(s)) - 1, 2 / np.array([3.0, 5, 7]))


def fit_sine() -> tuple[Array, float]:
    """sin(r) = r + r^3 P(r^2)."""
    r = nodes(0, math.pi / 2 * 1.001)
    taylor = np.array([(-1) ** term / math.factorial(2 * term + 1) for term in range(1, 5)])
    return fit(lambda c: (r + r**3 * polynomial(r * r, c)) / np.sin(r) - 1, taylor)


def fit_erf(terms: int = 6) -> tuple[Array, float]:
    """erf(x) = x P(x^2) / (1 + x^2 Q(x^2)); P comes first."""
    x = nodes(0, ERF_SATURATES)
    z, ratio = x * x, np.array([math.erf(value) / value for value in x])
    powers = np.vander(z, terms, increasing=True)
    linearised = np.hstack([powers / ratio[:, None], -powers * z[:, None]])
    start = np.linalg.lstsq(linearised, np.ones_like(z), rcond=None)[0].astype(np.float64)
    return fit(lambda c: polynomial(z, c[:terms]) / (1 + z * polynomial(z, c[terms:])) / ratio - 1, start)


def fit_log_odds(terms: int = 7) -> tuple[Array, float]:
    """The normal distribution is sigmoid(x P(x^2)). The error is absolute, and below 1e-3 a part of the result."""
    x = nodes(0, 4.3)
    tail = np.array([math.erfc(value / math.sqrt(2)) / 2 for value in x])
    slope = np.maximum(tail * (1 - tail), 1e-3)
    powers, wanted = np.vander(x * x, terms, increasing=True) * (x * slope)[:, None], np.log(1 / tail - 1) * slope
    return fit(lambda c: powers @ c - wanted, np.linalg.lstsq(powers, wanted, rcond=None)[0].astype(np.float64))


def report() -> Iterator[str]:
    """One entry per approximation."""
    fits = {
        "vexp_nonpositive": fit_exp(5),
        "vexp": fit_exp(6),
        "mc_exp_ratio": fit_half_tanh(),
        "vlog": fit_log(),
        "mc_sine": fit_sine(),
        "verf": fit_erf(),
    }
    for name, (coefficients, error) in fits.items():
        yield f"{name}, relative error {error:.1e}:\n  " + ", ".join(f"{value:.9g}f" for value in coefficients)
    coefficients, error = fit_log_odds()
    yield f"GELU in codegen/passes/generic.py, error {error:.1e}:\n  " + ", ".join(f"{x:.9g}" for x in coefficients)


if __name__ == "__main__":
    print("\n".join(report()))
