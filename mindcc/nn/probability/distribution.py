"""Probability distributions."""

from mindcc.frontend.probability.continuous import Beta, Exponential, Gamma, StudentT, Uniform
from mindcc.frontend.probability.discrete import Bernoulli, Categorical, Geometric, Poisson
from mindcc.frontend.probability.distribution import Distribution
from mindcc.frontend.probability.located import Cauchy, Gumbel, HalfNormal, Laplace, Logistic, LogNormal, Normal
from mindcc.frontend.probability.transformed import TransformedDistribution

__all__ = [
    "Bernoulli", "Beta", "Categorical", "Cauchy", "Distribution", "Exponential", "Gamma", "Geometric", "Gumbel",
    "HalfNormal", "Laplace", "LogNormal", "Logistic", "Normal", "Poisson", "StudentT", "TransformedDistribution",
    "Uniform",
]  # fmt: skip
