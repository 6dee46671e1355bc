"""Probability distributions."""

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
