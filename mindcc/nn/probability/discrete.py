"""The families over whole numbers from 0 on."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from mindcc._tensor.dtype import DTypeLike, float32, int32
from mindcc.ir import dtypes, ops
from mindcc.ir.formulas.arithmetic import is_finite, x_log_y
from mindcc.ir.formulas.checks import check_least_rank
from mindcc.ir.formulas.reductions import running
from mindcc.ir.formulas.special import gamma_tails
from mindcc.ir.value import Value
from mindcc.nn.probability import variates
from mindcc.nn.probability.family import Distribution, Noise
from mindcc.nn.probability.located import Pair
from mindcc.nn.probability.parameters import CHANCE, POSITIVE, Domain, Given, require

_SLACK = 1e-2  # of a sum of probabilities, which may be half floats


def _surprise(p: Value, q: Value) -> Value:
    """`p * log(p / q)`, which is 0 if `p` is."""
    return x_log_y(p, p) - x_log_y(p, q)


def _times_log1p(factor: Value, x: Value) -> Value:
    return factor * ops.log1p(ops.where(ops.equal(factor, 0), 0, x))


class _Counts(Distribution):
    _mc_is_discrete = True

    def _mc_supports(self, k: Value, parameter: Value) -> Value:
        return (k >= 0) & is_finite(k)

    def _mc_inner_point(self, parameter: Value) -> Value:
        return ops.scalar(0, parameter.dtype)


class _WithProbs(_Counts):
    _mc_domains: ClassVar[Mapping[str, Domain]] = {"probs": CHANCE}

    def __init__(self, probs: Given = None, seed: int | None = None, dtype: DTypeLike = int32, name: str = "") -> None:
        super().__init__(seed, dtype, name or self.get_dist_type(), probs)


class Bernoulli(_WithProbs):
    """1 with the probability `probs`, else 0."""

    def _mc_supports(self, k: Value, parameter: Value) -> Value:
        return (k >= 0) & (k <= 1)

    def _mc_log_density(self, k: Value, p: Value) -> Value:
        return x_log_y(k, p) + _times_log1p(1 - k, -p)

    def _mc_tails(self, k: Value, p: Value) -> Pair:
        return ops.where(k < 1, 1 - p, 1), ops.where(k < 1, p, 0)

    def _mc_draw(self, noise: Noise, p: Value) -> Value:
        return noise.uniform() < p

    def _mc_mean(self, p: Value) -> Value:
        return p

    def _mc_var(self, p: Value) -> Value:
        return p * (1 - p)

    def _mc_mode(self, p: Value) -> Value:
        return p > 0.5

    def _mc_entropy(self, p: Value) -> Value:
        return -self._mc_log_density(p, p)

    def _mc_divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Value:
        return _surprise(p[0], q[0]) + _surprise(1 - p[0], 1 - q[0])


class Geometric(_WithProbs):
    """The number of failures before the first success, which has the probability `probs`."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {
        "probs": Domain("above 0 and at most 1", lambda p: (p > 0) & (p <= 1))
    }

    def _mc_log_density(self, k: Value, p: Value) -> Value:
        return _times_log1p(k, -p) + ops.log(p)

    def _mc_tails(self, k: Value, p: Value) -> Pair:
        log_rest = (k + 1) * ops.log1p(-p)
        return -ops.expm1(log_rest), ops.exp(log_rest)

    def _mc_draw(self, noise: Noise, p: Value) -> Value:
        return ops.floor(ops.log(noise.uniform()) / ops.log1p(-p))

    def _mc_mean(self, p: Value) -> Value:
        return (1 - p) / p

    def _mc_var(self, p: Value) -> Value:
        return (1 - p) / (p * p)

    _mc_mode = _Counts._mc_inner_point

    def _mc_entropy(self, p: Value) -> Value:
        return -self._mc_log_density(self._mc_mean(p), p)

    def _mc_divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Value:
        return -self._mc_entropy(*p) - self._mc_log_density(self._mc_mean(*p), *q)


class Categorical(_WithProbs):
    """A position along the last axis of `probs`."""

    _mc_parameter_rank = 1

    def _mc_check(self, *parameters: Value) -> None:
        check_least_rank("`probs` of Categorical", parameters[0], 1)
        require(~(ops.absolute(ops.sum(parameters[0], -1) - 1) >= _SLACK), "`probs` of Categorical must add up to 1.")

    def _mc_supports(self, k: Value, parameter: Value) -> Value:
        return (k >= 0) & (k < parameter.shape[-1])

    def _mc_log_density(self, k: Value, p: Value) -> Value:
        return ops.log(_entry(p, k))

    def _mc_tails(self, k: Value, p: Value) -> Pair:
        return _entry(running(p, "add", -1), k), _entry(running(p, "add", -1, exclusive=True, reverse=True), k)

    def _mc_draw(self, noise: Noise, p: Value) -> Value:
        totals = ops.accumulate(p, "add", -1)
        marks = ops.expand_dims(noise.uniform(), -1) * ops.slice_axis(totals, -1, -1)
        return ops.sum(ops.cast(totals < marks, dtypes.int64), -1)

    def _mc_mean(self, p: Value) -> Value:
        return ops.sum(p * _positions(p), -1)

    def _mc_var(self, p: Value) -> Value:
        gaps = _positions(p) - ops.expand_dims(self._mc_mean(p), -1)
        return ops.sum(p * gaps * gaps, -1)

    def _mc_mode(self, p: Value) -> Value:
        return ops.position_of(p, "maximum", -1)

    def _mc_entropy(self, p: Value) -> Value:
        return -ops.sum(x_log_y(p, p), -1)

    def _mc_divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Value:
        return ops.sum(_surprise(p[0], q[0]), -1)


def _positions(p: Value) -> Value:
    return ops.cast(ops.iota(length=p.shape[-1]), p.dtype)


def _entry(table: Value, k: Value) -> Value:
    places = ops.with_rank(ops.expand_dims(ops.cast(k, dtypes.int64), -1), table.rank)
    return ops.squeeze(ops.gather(ops.with_rank(table, places.rank), places, -1), -1)


class Poisson(_Counts):
    """The number of events in a time in which `rate` are expected."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"rate": POSITIVE}
    _mc_needs_double = True

    def __init__(
        self, rate: Given = None, seed: int | None = None, dtype: DTypeLike = float32, name: str = "Poisson"
    ) -> None:
        super().__init__(seed, dtype, name, rate)

    def _mc_log_density(self, k: Value, rate: Value) -> Value:
        return variates.poisson_log_mass(k, rate)

    def _mc_tails(self, k: Value, rate: Value) -> Pair:
        return gamma_tails(k + 1, ops.log(rate))[::-1]

    def _mc_draw(self, noise: Noise, rate: Value) -> Value:
        return variates.poisson(*noise.stream(), ops.broadcast(rate, noise.shape))

    def _mc_mean(self, rate: Value) -> Value:
        return rate

    _mc_var = _mc_mean

    def _mc_mode(self, rate: Value) -> Value:
        return ops.floor(rate)

    def _mc_entropy(self, rate: Value) -> Value:
        """A sum over the counts up to ten deviations from the mean. Among many, every few stand for the rest."""
        rate = ops.expand_dims(rate, -1)
        first, step = ops.maximum(ops.floor(rate - 10 * ops.sqrt(rate)), 0), ops.ceil(ops.sqrt(rate) / 6)
        log_masses = variates.poisson_log_mass(first + step * ops.cast(ops.iota(length=128), rate.dtype), rate)
        return -ops.sum(ops.exp(log_masses) * log_masses * step, -1)

    def _mc_divergence(self, p: Sequence[Value], q: Sequence[Value]) -> Value:
        return _surprise(p[0], q[0]) + q[0] - p[0]
