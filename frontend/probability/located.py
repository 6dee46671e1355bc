"""Families in which a standard distribution is stretched by a scale and moved to a location."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from mindcc.frontend.core.dtype import float32
from mindcc.frontend.probability.distribution import Distribution, Noise
from mindcc.frontend.probability.parameters import POSITIVE, REAL, Domain
from mindcc.ir import ops
from mindcc.ir.formulas.arithmetic import is_finite
from mindcc.ir.formulas.special import log_gamma, log_normal_cdf
from mindcc.ir.value import Value

Pair = tuple[Value, Value]

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class _Located(Distribution):
    """A family brings its standard member: `_standard_log_density`, `_standard_tails`, `_standard_draw` and numbers."""

    _domains: ClassVar[Mapping[str, Domain]] = {"loc": REAL, "scale": POSITIVE}
    _standard_mean = 0.0
    _standard_var: float
    _standard_entropy: float

    def __init__(
        self, loc: Any = None, scale: Any = None, seed: int | None = None, dtype: Any = float32, name: str = ""
    ) -> None:
        super().__init__(seed, dtype, name or self.get_dist_type(), loc, scale)

    def _supports(self, x: Value, loc: Value, scale: Value) -> Value:
        return is_finite(x)

    def _inner_point(self, loc: Value, scale: Value) -> Value:
        return loc + scale

    def _log_density(self, x: Value, loc: Value, scale: Value) -> Any:
        return self._formula("standard_log_density")((x - loc) / scale) - ops.log(scale)

    def _tails(self, x: Value, loc: Value, scale: Value) -> Any:
        return self._formula("standard_tails")((x - loc) / scale)

    def _draw(self, noise: Noise, loc: Value, scale: Value) -> Any:
        return self._formula("standard_draw")(noise) * scale + loc

    def _mean(self, loc: Value, scale: Value) -> Value:
        return loc + scale * self._standard_mean

    def _var(self, loc: Value, scale: Value) -> Value:
        return scale * scale * self._standard_var

    def _mode(self, loc: Value, scale: Value) -> Value:
        return loc

    def _entropy(self, loc: Value, scale: Value) -> Value:
        return ops.log(scale) + self._standard_entropy

    def _divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Any:
        """As seen from `q`, which is then standard."""
        return self._formula("divergence_from_standard")((p[0] - q[0]) / q[1], p[1] / q[1])


class _WithMeanAndSd(_Located):
    _domains: ClassVar[Mapping[str, Domain]] = {"mean": REAL, "sd": POSITIVE}

    def __init__(
        self, mean: Any = None, sd: Any = None, seed: int | None = None, dtype: Any = float32, name: str = ""
    ) -> None:
        super().__init__(mean, sd, seed, dtype, name)


class _Gaussian(_Located):
    _standard_var, _standard_entropy = 1.0, _LOG_ROOT_TWO_PI + 0.5

    def _standard_log_density(self, z: Value) -> Value:
        return z * z * -0.5 - _LOG_ROOT_TWO_PI

    def _standard_tails(self, z: Value) -> Pair:
        return ops.erfc(z * -math.sqrt(0.5)) / 2, ops.erfc(z * math.sqrt(0.5)) / 2

    def _log_tails(self, x: Value, loc: Value, scale: Value) -> Pair:
        return log_normal_cdf((x - loc) / scale), log_normal_cdf((loc - x) / scale)

    def _standard_draw(self, noise: Noise) -> Value:
        return noise.normal()

    def _divergence_from_standard(self, loc: Value, scale: Value) -> Value:
        return (loc * loc + (scale - 1) * (scale + 1)) / 2 - ops.log(scale)


class Normal(_WithMeanAndSd, _Gaussian):
    """The Gaussian distribution."""


class LogNormal(_Gaussian):
    """Its logarithm is normal, with the mean `loc` and the standard deviation `scale`."""

    def _supports(self, x: Value, loc: Value, scale: Value) -> Value:
        return (x > 0) & is_finite(x)

    def _inner_point(self, loc: Value, scale: Value) -> Value:
        return ops.scalar(1, loc.dtype)

    def _log_density(self, x: Value, loc: Value, scale: Value) -> Any:
        return super()._log_density(ops.log(x), loc, scale) - ops.log(x)

    def _tails(self, x: Value, loc: Value, scale: Value) -> Any:
        return super()._tails(ops.log(x), loc, scale)

    def _log_tails(self, x: Value, loc: Value, scale: Value) -> Pair:
        return super()._log_tails(ops.log(x), loc, scale)

    def _draw(self, noise: Noise, loc: Value, scale: Value) -> Value:
        return ops.exp(super()._draw(noise, loc, scale))

    def _mean(self, loc: Value, scale: Value) -> Value:
        return ops.exp(loc + scale * scale / 2)

    def _var(self, loc: Value, scale: Value) -> Value:
        return ops.expm1(scale * scale) * ops.exp(2 * loc + scale * scale)

    def _mode(self, loc: Value, scale: Value) -> Value:
        return ops.exp(loc - scale * scale)

    def _entropy(self, loc: Value, scale: Value) -> Value:
        return super()._entropy(loc, scale) + loc


class HalfNormal(_WithMeanAndSd):
    """The upper half of the normal distribution with that `mean` and `sd`."""

    _standard_mean, _standard_var = math.sqrt(2 / math.pi), 1 - 2 / math.pi
    _standard_entropy = _LOG_ROOT_TWO_PI + 0.5 - math.log(2)

    def _supports(self, x: Value, loc: Value, scale: Value) -> Value:
        return (x >= loc) & is_finite(x)

    def _standard_log_density(self, z: Value) -> Value:
        return z * z * -0.5 + (math.log(2) - _LOG_ROOT_TWO_PI)

    def _standard_tails(self, z: Value) -> Pair:
        return ops.erf(z * math.sqrt(0.5)), ops.erfc(z * math.sqrt(0.5))

    def _standard_draw(self, noise: Noise) -> Value:
        return ops.absolute(noise.normal())


class Laplace(_WithMeanAndSd):
    """As in MindSpore, `sd` is the scale. The standard deviation is √2 times that."""

    _standard_var, _standard_entropy = 2.0, 1 + math.log(2)

    def _standard_log_density(self, z: Value) -> Value:
        return -ops.absolute(z) - math.log(2)

    def _standard_tails(self, z: Value) -> Pair:
        tail = ops.exp(ops.where(z < 0, z, -z)) / 2
        return ops.where(z < 0, tail, 1 - tail), ops.where(z < 0, 1 - tail, tail)

    def _standard_draw(self, noise: Noise) -> Value:
        return ops.log(noise.uniform() / noise.uniform())

    def _divergence_from_standard(self, loc: Value, scale: Value) -> Value:
        return scale * ops.exp(-ops.absolute(loc) / scale) + ops.absolute(loc) - ops.log(scale) - 1


class Logistic(_Located):
    """Its distribution function is the sigmoid."""

    _standard_var, _standard_entropy = math.pi**2 / 3, 2.0

    def _standard_log_density(self, z: Value) -> Value:
        return -ops.softplus(z) - ops.softplus(-z)

    def _standard_tails(self, z: Value) -> Pair:
        return ops.sigmoid(z), ops.sigmoid(-z)

    def _log_tails(self, x: Value, loc: Value, scale: Value) -> Pair:
        return -ops.softplus((loc - x) / scale), -ops.softplus((x - loc) / scale)

    def _standard_draw(self, noise: Noise) -> Value:
        share = noise.uniform()
        return ops.log(share) - ops.log1p(-share)


class Cauchy(_Located):
    """It has neither a mean nor a variance."""

    _standard_entropy = math.log(4 * math.pi)

    def _mean(self, loc: Value, scale: Value) -> Value:
        raise self._lacks("mean")

    def _var(self, loc: Value, scale: Value) -> Value:
        raise self._lacks("variance")

    def _standard_log_density(self, z: Value) -> Value:
        return -ops.log1p(z * z) - math.log(math.pi)

    def _standard_tails(self, z: Value) -> Pair:
        return ops.atan2(1, -z) / math.pi, ops.atan2(1, z) / math.pi

    def _standard_draw(self, noise: Noise) -> Value:
        return ops.tan((noise.uniform() - 0.5) * math.pi)

    def _divergence_from_standard(self, loc: Value, scale: Value) -> Value:
        return ops.log1p(((scale - 1) * (scale - 1) + loc * loc) / (4 * scale))


class Gumbel(_Located):
    """The distribution of the largest of many draws."""

    _standard_mean, _standard_var, _standard_entropy = np.euler_gamma, math.pi**2 / 6, np.euler_gamma + 1

    def _standard_log_density(self, z: Value) -> Value:
        return -z - ops.exp(-z)

    def _standard_tails(self, z: Value) -> Pair:
        return ops.exp(-ops.exp(-z)), -ops.expm1(-ops.exp(-z))

    def _standard_draw(self, noise: Noise) -> Value:
        return -ops.log(-ops.log(noise.uniform()))

    def _divergence_from_standard(self, loc: Value, scale: Value) -> Value:
        return loc - ops.log(scale) + (scale - 1) * np.euler_gamma + ops.expm1(log_gamma(scale + 1) - loc)
