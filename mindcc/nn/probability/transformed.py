"""The distribution of a bijector's results."""

import math
from collections.abc import Sequence
from typing import Any

from mindcc._tensor.blame import blamed
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.custom_gradients import stop_gradient
from mindcc.ir.errors import ArgumentError
from mindcc.nn.probability.bijector import Bijector
from mindcc.nn.probability.family import Distribution
from mindcc.nn.probability.parameters import Numbers
from mindcc.ops import functional as F


class TransformedDistribution(Distribution):
    """That of `bijector.forward(x)`, for `x` from the continuous `distribution`, whose parameters its methods take.

    It has moments and an entropy only if the bijector's slope is constant. Its draws use the seed of `distribution`.
    """

    def __init__(
        self, bijector: Bijector, distribution: Distribution, seed: None = None, name: str = "transformed_distribution"
    ) -> None:
        if (
            not isinstance(bijector, Bijector)
            or not isinstance(distribution, Distribution)
            or distribution._mc_is_discrete
        ):
            raise ArgumentError("TransformedDistribution takes a Bijector, and then a continuous Distribution.")
        if seed:
            raise ArgumentError("TransformedDistribution draws nothing itself. Give the `seed` to its distribution.")
        super().__init__(seed, distribution.dtype, name)
        self.bijector, self.distribution = bijector, distribution

    def get_dist_args(self, *parameters: Any, **named: Any) -> tuple[Tensor, ...]:
        return self.distribution.get_dist_args(*parameters, **named)

    def log_prob(self, value: Numbers, *parameters: Any, **named: Any) -> Tensor:
        y, is_outside, _ = self.__within_image(value)
        inside = self.distribution.log_prob(self.bijector.inverse(y), *parameters, **named)
        return F.where(is_outside, -math.inf, inside + self.bijector.inverse_log_jacobian(y))

    def sample(self, shape: Sequence[int] = (), *parameters: Any, **named: Any) -> Tensor:
        return self.bijector.forward(self.distribution.sample(shape, *parameters, **named))

    def kl_loss(self, dist: str, *parameters: Any, **named: Any) -> Tensor:
        """From the member of the family `dist` that the same bijector has transformed, which changes no divergence."""
        return self.distribution.kl_loss(dist, *parameters, **named)

    def _mc_both(self, dist: str, parameters: Any, named: Any) -> list[tuple[Tensor, ...]]:
        return self.distribution._mc_both(dist, parameters, named)

    def _mc_tail(self, value: Numbers, parameters: Any, named: Any, is_upper: bool, as_log: bool) -> Tensor:
        y, is_outside, is_below = self.__within_image(value)
        x = self.bijector.inverse(y)
        same, other = (
            self.distribution._mc_tail(x, parameters, named, side, as_log) for side in (is_upper, not is_upper)
        )
        outside = (is_below if is_upper else ~is_below).type_as(same)
        return F.where(
            is_outside, F.log(outside) if as_log else outside, F.where(self.bijector._mc_rises(), same, other)
        )

    def _mc_statistic(self, name: str, parameters: Any, named: Any) -> Tensor:
        if not self.bijector.is_constant_jacobian:
            raise blamed(self._mc_lacks(name))
        found = self.distribution._mc_statistic(name, parameters, named)
        log_slope = self.bijector.forward_log_jacobian(F.zeros_like(found))
        if name in ("var", "entropy"):
            return found * F.exp(2 * log_slope) if name == "var" else found + log_slope
        return self.bijector.forward(found)

    def __within_image(self, value: Numbers) -> tuple[Any, Any, Any]:
        """`value`, moved into the bijector's image for the sake of gradients; where it was outside; and where below."""
        y = value if isinstance(value, Tensor) else Tensor(value, self._mc_precision)
        is_outside, inner = ~F.isfinite(self.bijector.inverse(y)) & ~F.isnan(y), self.bijector._mc_point_of_image()
        inner = stop_gradient(Tensor(inner, self._mc_precision))
        return F.where(is_outside, inner, y), is_outside, y < inner

    def _mc_parameters_from(self, parameters: Any, named: Any) -> tuple[Tensor, ...]:
        return ()
