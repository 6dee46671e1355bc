"""The settings of all datasets. Whatever is random in a pass follows from a seed and the number of that pass."""

import secrets
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from mindcc._absent import refuse_absent
from mindcc._tensor import random
from mindcc._tensor import settings as check
from mindcc.execution.machine import usable_cpus

__all__ = [
    "get_num_parallel_workers", "get_prefetch_size", "get_seed", "set_enable_autotune", "set_enable_shared_mem",
    "set_enable_watchdog", "set_num_parallel_workers", "set_numa_enable", "set_prefetch_size", "set_seed",
]  # fmt: skip
refuse_absent(__name__)


Key: TypeAlias = tuple[int, ...]
"""A seed, a pass, and then the way from the end of the pipeline to one of its stages."""

asked: dict[str, int] = {}
_seed: int | None = None
_of_shards: int | None = None  # where the ranks of a job differ in their seeds


def set_seed(seed: int) -> None:
    """Seeds shuffling and random transforms. Without this, they follow `mindcc.set_seed`."""
    global _seed
    _seed = check.whole("seed", seed, 0)


def get_seed() -> int | None:
    """The seed of datasets: their own, or else that of `mindcc.set_seed`, or None."""
    return random.get_seed() if _seed is None else _seed


def set_num_parallel_workers(num: int) -> None:
    """The workers of each later `map` and source of files that is given no number. Users' functions run on them too."""
    asked["workers"] = check.whole("num", num)


def get_num_parallel_workers() -> int:
    """What has been set, or else one for each usable CPU, up to 8."""
    return asked.get("workers", min(usable_cpus(), 8))


def set_prefetch_size(size: int) -> None:
    """How many rows or batches another thread keeps ready. After this, it does so for every dataset."""
    asked["prefetch"] = check.whole("size", size)


def get_prefetch_size() -> int:
    """What has been set, or else 4."""
    return asked.get("prefetch", 4)


def set_enable_autotune(enable: bool, filepath_prefix: str | None = None) -> None:
    """Accepted for MindSpore's scripts. It changes no row."""


def set_enable_shared_mem(enable: bool) -> None:
    """Accepted for MindSpore's scripts. It changes no row."""


def set_enable_watchdog(enable: bool) -> None:
    """Accepted for MindSpore's scripts. A worker that dies is always an error."""


def set_numa_enable(numa_enable: bool) -> None:
    """Accepted for MindSpore's scripts. It changes no row."""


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
