"""The process's random numbers."""

import numpy as np

_seed: int | None = None
_host = np.random.default_rng()


def set_seed(seed: int) -> None:
    global _seed, _host
    _seed, _host = seed, np.random.default_rng(seed)


def get_seed() -> int | None:
    return _seed


def host_generator() -> np.random.Generator:
    """For what is drawn outside any graph: initial weights, and the order of datasets."""
    return _host
