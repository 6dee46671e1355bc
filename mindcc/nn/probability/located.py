"""Families in which a standard distribution is stretched by a scale and moved to a location."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from mindcc._tensor.dtype import DTypeLike, float32
from mindcc.ir import ops
from mindcc.ir.formulas.arithmetic import is_finite
from mindcc.ir.formulas.special import log_gamma, log_normal_cdf
from mindcc.ir.value import Value
from mindcc.nn.probability.family import Distribution, Noise
from mindcc.nn.probability.parameters import POSITIVE, REAL, Domain, Given

Pair = tuple[Value, Value]

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class _Located(Distribution):
    """A family brings `_mc_standard_log_density`, `_mc_standard_tails`, `_mc_standard_draw` and numbers."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"loc": REAL, "scale": POSITIVE}
    _mc_standard_mean = 0.0
    _mc_standard_var: float
    _mc_standard_entropy: float

    def __init__(
        self,
        loc: Given = None,
        scale: Given = None,
        seed: int | None = None,
        dtype: DTypeLike = float32,
        name: str = "",
    ) -> None:
        super().__init__(seed, dtype, name or self.get_dist_type(), loc, scale)

    def _mc_supports(self, x: Value, loc: Value, scale: Value) -> Value:
        return is_finite(x)

    def _mc_inner_point(self, loc: Value, scale: Value) -> Value:
        return loc + scale

    def _mc_log_density(self, x: Value, loc: Value, scale: Value) -> Any:
        return self._mc_formula("standard_log_density")((x - loc) / scale) - ops.log(scale)

    def _mc_tails(self, x: Value, loc: Value, scale: Value) -> Any:
        return self._mc_formula("standard_tails")((x - loc) / scale)

    def _mc_draw(self, noise: Noise, loc: Value, scale: Value) -> Any:
        return self._mc_formula("standard_draw")(noise) * scale + loc

    def _mc_mean(self, loc: Value, scale: Value) -> Value:
        return loc + scale * self._mc_standard_mean

    def _mc_var(self, loc: Value, scale: Value) -> Value:
        return scale * scale * self._mc_standard_var

    def _mc_mode(self, loc: Value, scale: Value) -> Value:
        return loc

    def _mc_entropy(self, loc: Value, scale: Value) -> Value:
        return ops.log(scale) + self._mc_standard_entropy

    def _mc_divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Any:
        """As seen from `q`, which is then standard."""
        return self._mc_formula("divergence_from_standard")((p[0] - q[0]) / q[1], p[1] / q[1])


class _WithMeanAndSd(_Located):
    _mc_domains: ClassVar[Mapping[str, Domain]] = {"mean": REAL, "sd": POSITIVE}

    def __init__(
        self, mean: Given = None, sd: Given = None, seed: int | None = None, dtype: DTypeLike = float32, name: str = ""
    ) -> None:
        super().__init__(mean, sd, seed, dtype, name)


class _Gaussian(_Located):
    _mc_standard_var, _mc_standard_entropy = 1.0, _LOG_ROOT_TWO_PI + 0.5

    def _mc_standard_log_density(self, z: Value) -> Value:
        return z * z * -0.5 - _LOG_ROOT_TWO_PI

    def _mc_standard_tails(self, z: Value) -> Pair:
        return ops.erfc(z * -math.sqrt(0.5)) / 2, ops.erfc(z * math.sqrt(0.5)) / 2

    def _mc_log_tails(self, x: Value, loc: Value, scale: Value) -> Pair:
        return log_normal_cdf((x - loc) / scale), log_normal_cdf((loc - x) / scale)

    def _mc_standard_draw(self, noise: Noise) -> Value:
        return noise.normal()

    def _mc_divergence_from_standard(self, loc: Value, scale: Value) -> Value:
        return (loc * loc + (scale - 1) * (scale + 1)) / 2 - ops.log(scale)


class Normal(_WithMeanAndSd, _Gaussian):
    """The Gaussian distribution."""


class LogNormal(_Gaussian):
    """Its logarithm is normal, with the mean `loc` and the standard deviation `scale`."""

    def _mc_supports(self, x: Value, loc: Value, scale: Value) -> Value:
        return (x > 0) & is_finite(x)

    def _mc_inner_point(self, loc: Value, scale: Value) -> Value:
        return ops.scalar(1, loc.dtype)

    def _mc_log_density(self, x: Value, loc: Value, scale: Value) -> Any:
        return super()._mc_log_density(ops.log(x), loc, scale) - ops.log(x)

    def _mc_tails(self, x: Value, loc: Value, scale: Value) -> Any:
        return super()._mc_tails(ops.log(x), loc, scale)

    def _mc_log_tails(self, x: Value, loc: Value, scale: Value) -> Pair:
        return super()._mc_log_tails(ops.log(x), loc, scale)

    def _mc_draw(self, noise: Noise, loc: Value, scale: Value) -> Value:
        return ops.exp(super()._mc_draw(noise, loc, scale))

    def _mc_mean(self, loc: Value, scale: Value) -> Value:
        return ops.exp(loc + scale * scale / 2)

    def _mc_var(self, loc: Value, scale: Value) -> Value:
        return ops.expm1(scale * scale) * ops.exp(2 * loc + scale * scale)

    def _mc_mode(self, loc: Value, scale: Value) -> Value:
        return ops.exp(loc - scale * scale)

    def _mc_entropy(self, loc: Value, scale: Value) -> Value:
        return super()._mc_entropy(loc, scale) + loc


class HalfNormal(_WithMeanAndSd):
    """The upper half of the normal distribution with that `mean` and `sd`."""

    _mc_standard_mean, _mc_standard_var = math.sqrt(2 / math.pi), 1 - 2 / math.pi
    _mc_standard_entropy = _LOG_ROOT_TWO_PI + 0.5 - math.log(2)

    def _mc_supports(self, x: Value, loc: Value, scale: Value) -> Value:
        return (x >= loc) & is_finite(x)

    def _mc_standard_log_density(self, z: Value) -> Value:
        return z * z * -0.5 + (math.log(2) - _LOG_ROOT_TWO_PI)

    def _mc_standard_tails(self, z: Value) -> Pair:
        return ops.erf(z * math.sqrt(0.5)), ops.erfc(z * math.sqrt(0.5))

    def _mc_standard_draw(self, noise: Noise) -> Value:
        return ops.absolute(noise.normal())


class Laplace(_WithMeanAndSd):
    """The Laplace distribution. As in MindSpore, `sd` is the scale: the standard deviation is √2 times that."""

    _mc_standard_var, _mc_standard_entropy = 2.0, 1 + math.log(2)

    def _mc_standard_log_density(self, z: Value) -> Value:
        return -ops.absolute(z) - math.log(2)

    def _mc_standard_tails(self, z: Value) -> Pair:
        tail = ops.exp(ops.where(z < 0, z, -z)) / 2
        return ops.where(z < 0, tail, 1 - tail), ops.where(z < 0, 1 - tail, tail)

    def _mc_standard_draw(self, noise: Noise) -> Value:
        return ops.log(noise.uniform() / noise.uniform())

    def _mc_divergence_from_standard(self, loc: Value, scale: Value) -> Value:
        return scale * ops.exp(-ops.absolute(loc) / scale) + ops.absolute(loc) - ops.log(scale) - 1


class Logistic(_Located):
    """Its distribution function is the sigmoid."""

    _mc_standard_var, _mc_standard_entropy = math.pi**2 / 3, 2.0

    def _mc_standard_log_density(self, z: Value) -> Value:
        return -ops.softplus(z) - ops.softplus(-z)

    def _mc_standard_tails(self, z: Value) -> Pair:
        return ops.sigmoid(z), ops.sigmoid(-z)

    def _mc_log_tails(self, x: Value, loc: Value, scale: Value) -> Pair:
        return -ops.softplus((loc - x) / scale), -ops.softplus((x - loc) / scale)

    def _mc_standard_draw(self, noise: Noise) -> Value:
        share = noise.uniform()
        return ops.log(share) - ops.log1p(-share)


class Cauchy(_Located):
    """The Cauchy distribution, which has neither a mean nor a variance."""

    _mc_standard_entropy = math.log(4 * math.pi)

    def _mc_mean(self, loc: Value, scale: Value) -> Value:
        raise self._mc_lacks("mean")

    def _mc_var(self, loc: Value, scale: Value) -> Value:
        raise self._mc_lacks("variance")

    def _mc_standard_log_density(self, z: Value) -> Value:
        return -ops.log1p(z * z) - math.log(math.pi)

    def _mc_standard_tails(self, z: Value) -> Pair:
        return ops.atan2(1, -z) / math.pi, ops.atan2(1, z) / math.pi

    def _mc_standard_draw(self, noise: Noise) -> Value:
        return ops.tan((noise.uniform() - 0.5) * math.pi)

    def _mc_divergence_from_standard(self, loc: Value, scale: Value) -> Value:
        return ops.log1p(((scale - 1) * (scale - 1) + loc * loc) / (4 * scale))


class Gumbel(_Located):
    """The distribution of the largest of many draws."""

    _mc_standard_mean, _mc_standard_var, _mc_standard_entropy = np.euler_gamma, math.pi**2 / 6, np.euler_gamma + 1

    def _mc_standard_log_density(self, z: Value) -> Value:
        return -z - ops.exp(-z)

    def _mc_standard_tails(self, z: Value) -> Pair:
        return ops.exp(-ops.exp(-z)), -ops.expm1(-ops.exp(-z))

    def _mc_standard_draw(self, noise: Noise) -> Value:
        return -ops.log(-ops.log(noise.uniform()))

    def _mc_divergence_from_standard(self, loc: Value, scale: Value) -> Value:
        return loc - ops.log(scale) + (scale - 1) * np.euler_gamma + ops.expm1(log_gamma(scale + 1) - loc)
