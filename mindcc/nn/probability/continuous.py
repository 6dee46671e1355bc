"""The continuous families that have more to them than a location and a scale."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

from mindcc._tensor.dtype import DTypeLike, float32
from mindcc.ir import ops
from mindcc.ir.formulas.arithmetic import is_finite, x_log_y
from mindcc.ir.formulas.special import beta_tails, digamma, gamma_tails, log_beta, log_gamma
from mindcc.ir.value import Value
from mindcc.nn.probability.family import Distribution, Noise
from mindcc.nn.probability.located import Pair
from mindcc.nn.probability.parameters import POSITIVE, REAL, Domain, Given, require
from mindcc.nn.probability.variates import log_gamma_variate


def _log_gamma_draw(noise: Noise, a: Value) -> Value:
    return log_gamma_variate(*noise.stream(), ops.broadcast(a, noise.shape))


class Uniform(Distribution):
    """The same density from `low` up to `high`."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"low": REAL, "high": REAL}

    def __init__(
        self,
        low: Given = None,
        high: Given = None,
        seed: int | None = None,
        dtype: DTypeLike = float32,
        name: str = "Uniform",
    ) -> None:
        super().__init__(seed, dtype, name, low, high)

    def _mc_check(self, *parameters: Value) -> None:
        require(~(parameters[0] >= parameters[1]), "`low` of Uniform must be below `high`.")

    def _mc_supports(self, x: Value, low: Value, high: Value) -> Value:
        return (x >= low) & (x <= high)

    def _mc_log_density(self, x: Value, low: Value, high: Value) -> Value:
        return -self._mc_entropy(low, high)

    def _mc_tails(self, x: Value, low: Value, high: Value) -> Pair:
        return (x - low) / (high - low), (high - x) / (high - low)

    def _mc_draw(self, noise: Noise, low: Value, high: Value) -> Value:
        return low + noise.uniform() * (high - low)

    def _mc_mean(self, low: Value, high: Value) -> Value:
        return (low + high) / 2

    _mc_inner_point = _mc_mean

    def _mc_var(self, low: Value, high: Value) -> Value:
        return (high - low) * (high - low) / 12

    def _mc_entropy(self, low: Value, high: Value) -> Value:
        return ops.log(high - low)

    def _mc_divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Value:
        return ops.where((q[0] <= p[0]) & (p[1] <= q[1]), self._mc_entropy(*q) - self._mc_entropy(*p), math.inf)


class _NotNegative(Distribution):
    def _mc_supports(self, x: Value, *parameters: Value) -> Value:
        return (x >= 0) & is_finite(x)

    def _mc_inner_point(self, *parameters: Value) -> Value:
        return ops.scalar(1, parameters[0].dtype)


class Exponential(_NotNegative):
    """The wait for an event that happens at `rate`."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"rate": POSITIVE}

    def __init__(
        self, rate: Given = None, seed: int | None = None, dtype: DTypeLike = float32, name: str = "Exponential"
    ) -> None:
        super().__init__(seed, dtype, name, rate)

    def _mc_log_density(self, x: Value, rate: Value) -> Value:
        return ops.log(rate) - rate * x

    def _mc_tails(self, x: Value, rate: Value) -> Pair:
        return -ops.expm1(-rate * x), ops.exp(-rate * x)

    def _mc_log_tails(self, x: Value, rate: Value) -> Pair:
        return ops.log(-ops.expm1(-rate * x)), -rate * x

    def _mc_draw(self, noise: Noise, rate: Value) -> Value:
        return -ops.log(noise.uniform()) / rate

    def _mc_mean(self, rate: Value) -> Value:
        return 1 / rate

    def _mc_var(self, rate: Value) -> Value:
        return 1 / (rate * rate)

    def _mc_mode(self, rate: Value) -> Value:
        return ops.scalar(0, rate.dtype)

    def _mc_entropy(self, rate: Value) -> Value:
        return 1 - ops.log(rate)

    def _mc_divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Value:
        return q[0] / p[0] - 1 - ops.log(q[0] / p[0])


class Gamma(_NotNegative):
    """The wait for `concentration` events that happen at `rate`."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"concentration": POSITIVE, "rate": POSITIVE}
    _mc_needs_double = True

    def __init__(
        self,
        concentration: Given = None,
        rate: Given = None,
        seed: int | None = None,
        dtype: DTypeLike = float32,
        name: str = "Gamma",
    ) -> None:
        super().__init__(seed, dtype, name, concentration, rate)

    def _mc_log_density(self, x: Value, a: Value, rate: Value) -> Value:
        return x_log_y(a - 1, x) - rate * x + a * ops.log(rate) - log_gamma(a)

    def _mc_tails(self, x: Value, a: Value, rate: Value) -> Pair:
        return gamma_tails(a, ops.log(rate * x))

    def _mc_draw(self, noise: Noise, a: Value, rate: Value) -> Value:
        return ops.exp(_log_gamma_draw(noise, a)) / rate

    def _mc_mean(self, a: Value, rate: Value) -> Value:
        return a / rate

    def _mc_var(self, a: Value, rate: Value) -> Value:
        return a / (rate * rate)

    def _mc_mode(self, a: Value, rate: Value) -> Value:
        return ops.where(a >= 1, (a - 1) / rate, math.nan)

    def _mc_entropy(self, a: Value, rate: Value) -> Value:
        return a - ops.log(rate) + log_gamma(a) + (1 - a) * digamma(a)

    def _mc_divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Value:
        (a, b), ratio = (p[0], q[0]), q[1] / p[1]
        return (a - b) * digamma(a) - log_gamma(a) + log_gamma(b) - b * ops.log(ratio) + a * (ratio - 1)


class Beta(Distribution):
    """Between 0 and 1. `concentration1` pulls it toward 1, and `concentration0` toward 0."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"concentration1": POSITIVE, "concentration0": POSITIVE}
    _mc_needs_double = True

    def __init__(
        self,
        concentration1: Given = None,
        concentration0: Given = None,
        seed: int | None = None,
        dtype: DTypeLike = float32,
        name: str = "Beta",
    ) -> None:
        super().__init__(seed, dtype, name, concentration1, concentration0)

    def _mc_supports(self, x: Value, a: Value, b: Value) -> Value:
        return (x >= 0) & (x <= 1)

    def _mc_inner_point(self, a: Value, b: Value) -> Value:
        return ops.scalar(0.5, a.dtype)

    def _mc_log_density(self, x: Value, a: Value, b: Value) -> Value:
        return x_log_y(a - 1, x) + x_log_y(b - 1, 1 - x) - log_beta(a, b)

    def _mc_tails(self, x: Value, a: Value, b: Value) -> Pair:
        return beta_tails(a, b, ops.log(x) - ops.log1p(-x))

    def _mc_draw(self, noise: Noise, a: Value, b: Value) -> Value:
        return ops.sigmoid(_log_gamma_draw(noise, a) - _log_gamma_draw(noise, b))

    def _mc_mean(self, a: Value, b: Value) -> Value:
        return a / (a + b)

    def _mc_var(self, a: Value, b: Value) -> Value:
        return a * b / ((a + b) * (a + b) * (a + b + 1))

    def _mc_mode(self, a: Value, b: Value) -> Value:
        return ops.where((a > 1) & (b > 1), (a - 1) / (a + b - 2), math.nan)

    def _mc_entropy(self, a: Value, b: Value) -> Value:
        one = ops.scalar(1, a.dtype)
        return -self._mc_divergence((a, b), (one, one))

    def _mc_divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Value:
        first, second = (
            (ours - theirs) * (digamma(ours) - digamma(p[0] + p[1])) for ours, theirs in zip(p, q, strict=True)
        )
        return log_beta(*q) - log_beta(*p) + first + second


class StudentT(Distribution):
    """Student's t distribution with `df` degrees of freedom. As in MindSpore, `sd` is the scale."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"df": POSITIVE, "mean": REAL, "sd": POSITIVE}
    _mc_needs_double = True

    def __init__(
        self,
        df: Given = None,
        mean: Given = None,
        sd: Given = None,
        seed: int | None = None,
        dtype: DTypeLike = float32,
        name: str = "StudentT",
    ) -> None:
        super().__init__(seed, dtype, name, df, mean, sd)

    def _mc_supports(self, x: Value, *parameters: Value) -> Value:
        return is_finite(x)

    def _mc_log_density(self, x: Value, df: Value, loc: Value, scale: Value) -> Value:
        z = (x - loc) / scale
        return (df + 1) * -0.5 * ops.log1p(z * z / df) - self.__log_total(df, scale)

    def __log_total(self, df: Value, scale: Value) -> Value:
        return ops.log(scale * ops.sqrt(df)) + log_beta(df / 2, ops.scalar(0.5, df.dtype))

    def _mc_tails(self, x: Value, df: Value, loc: Value, scale: Value) -> Pair:
        """The distribution is that of the logit of a symmetric beta one, bent by a hyperbolic sine."""
        return beta_tails(df / 2, df / 2, 2 * ops.asinh((x - loc) / (scale * ops.sqrt(df))))

    def _mc_draw(self, noise: Noise, df: Value, loc: Value, scale: Value) -> Value:
        return noise.normal() * ops.sqrt(df / 2) * ops.exp(_log_gamma_draw(noise, df / 2) * -0.5) * scale + loc

    def _mc_mean(self, df: Value, loc: Value, scale: Value) -> Value:
        return ops.where(df > 1, loc, math.nan)

    def _mc_var(self, df: Value, loc: Value, scale: Value) -> Value:
        return ops.where(df > 1, scale * scale * df / ops.maximum(df - 2, 0), math.nan)

    def _mc_mode(self, df: Value, loc: Value, scale: Value) -> Value:
        return loc

    _mc_inner_point = _mc_mode

    def _mc_entropy(self, df: Value, loc: Value, scale: Value) -> Value:
        return (df + 1) / 2 * (digamma((df + 1) / 2) - digamma(df / 2)) + self.__log_total(df, scale)
