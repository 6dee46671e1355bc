"""Probability distributions and bijectors, as cells."""
