"""Whatever is random in a pass over a dataset follows from a seed and the number of that pass."""

import secrets
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from mindcc._absent import refuse_absent
from mindcc._tensor import random
from mindcc._tensor import settings as check

__all__ = ["get_seed", "set_seed"]
refuse_absent(__name__)


Key: TypeAlias = tuple[int, ...]
"""A seed, a pass, and then the way from the end of the pipeline to one of its stages."""

_seed: int | None = None
_of_shards: int | None = None  # where the ranks of a job differ in their seeds


def set_seed(seed: int) -> None:
    """Seeds shuffling and random transforms. Without this, they follow `mindcc.set_seed`."""
    global _seed
    _seed = check.whole("seed", seed, 0)


def get_seed() -> int | None:
    """The seed of datasets: their own, or else that of `mindcc.set_seed`, or None."""
    return random.get_seed() if _seed is None else _seed


def seed_or(fallback: int) -> int:
    return fallback if (seed := get_seed()) is None else seed


def agree_on(everyones: Sequence[int | None]) -> None:
    """Takes the seeds of the ranks. Their shards add up to the dataset only if all shuffle it alike."""
    global _of_shards
    _of_shards = everyones[0] or 0 if len(set(everyones)) > 1 else None


def for_shards(key: Key) -> Key:
    return key if _of_shards is None else (_of_shards, *key[1:])


def fresh_seed() -> int:
    return secrets.randbits(31)


def generator(key: Key) -> np.random.Generator:
    return np.random.default_rng([len(key), *key])  # the length, since NumPy ignores trailing zeros
