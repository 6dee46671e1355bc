"""Probability distributions.

After its own arguments, each method takes parameters that replace the constructor's, which may be left out there.
`cell("mean")` calls a method by its name. A `Parameter` given to the constructor is trained like any weight. Each call
checks the parameters, in compiled code too. There, a NaN among them is passed on, so that a loss scale can skip the
step.

Outside the support, `log_prob` is minus infinity; for the discrete families that includes fractions. A moment or a mode
that does not exist for these parameters is NaN. `Uniform` has no mode, and `HalfNormal`, `Logistic` and `StudentT` no
`kl_loss` or `cross_entropy`. `Gamma`, `Beta`, `Poisson` and `StudentT` compute in float64, and their `cdf` is a
quadrature of 157 points for each element.

Each call of `sample` draws new numbers. They repeat after `set_seed`, and a `seed` other than 0 gives a distribution a
stream of its own. Draws from continuous families have gradients by their parameters.
"""

from mindcc.nn.probability.continuous import Beta, Exponential, Gamma, StudentT, Uniform
from mindcc.nn.probability.discrete import Bernoulli, Categorical, Geometric, Poisson
from mindcc.nn.probability.family import Distribution
from mindcc.nn.probability.located import Cauchy, Gumbel, HalfNormal, Laplace, Logistic, LogNormal, Normal
from mindcc.nn.probability.transformed import TransformedDistribution

__all__ = [
    "Bernoulli", "Beta", "Categorical", "Cauchy", "Distribution", "Exponential", "Gamma", "Geometric", "Gumbel",
    "HalfNormal", "Laplace", "LogNormal", "Logistic", "Normal", "Poisson", "StudentT", "TransformedDistribution",
    "Uniform",
]  # fmt: skip
