"""Probability distributions, and bijectors that transform them."""

from mindcc.nn.probability import bijector, distribution

__all__ = ["bijector", "distribution"]
