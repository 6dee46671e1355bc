"""Which rows of a source a pass takes, and in which order."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum

import numpy as np

from mindcc._tensor import settings as check
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError


class Shuffle(Enum):
    """Other names for `shuffle=True` and `shuffle=False`."""

    GLOBAL = True
    FALSE = False


class Sampler:
    """A subclass yields the numbers of rows in `__iter__`, where it finds how many there are in `dataset_size`."""

    num_samples: int | None = None
    dataset_size = 0

    def __init__(self, num_samples: int | None = None) -> None:
        self.num_samples = check.whole("num_samples", num_samples or 0, 0) or None

    def __iter__(self) -> Iterator[int]:
        yield from self._mc_draw(np.random.default_rng()).tolist()

    def _mc_draw(self, rng: np.random.Generator) -> Array:
        if type(self).__iter__ is Sampler.__iter__:
            raise ArgumentError(f"{type(self).__name__} has no `__iter__`. Yield the numbers of its rows there.")
        return np.fromiter(self, np.int64)

    def get_num_samples(self) -> int | None:
        """The most rows in a pass, if that was given."""
        return self.num_samples


class SequentialSampler(Sampler):
    """The rows in their order, from `start_index` on."""

    def __init__(self, start_index: int | None = None, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.start_index = check.whole("start_index", start_index or 0, 0)

    def _mc_draw(self, rng: np.random.Generator) -> Array:
        return np.arange(self.start_index, self.dataset_size)


class RandomSampler(Sampler):
    """The rows in a new order for each pass. With `replacement`, one may come several times."""

    def __init__(self, replacement: bool = False, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.replacement = check.flag("replacement", replacement)

    def _mc_draw(self, rng: np.random.Generator) -> Array:
        return rng.choice(self.dataset_size, self.dataset_size, self.replacement)


class SubsetSampler(Sampler):
    """The rows with these numbers, in this order."""

    def __init__(self, indices: Iterable[int], num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.indices = np.fromiter(indices, np.int64)

    def _mc_draw(self, rng: np.random.Generator) -> Array:
        return self.indices


class SubsetRandomSampler(SubsetSampler):
    """The rows with these numbers, in a new order for each pass."""

    def _mc_draw(self, rng: np.random.Generator) -> Array:
        return rng.permutation(self.indices)


class WeightedRandomSampler(Sampler):
    """Draws each row with a chance in proportion to its weight."""

    def __init__(self, weights: Sequence[float], num_samples: int | None = None, replacement: bool = True) -> None:
        super().__init__(num_samples)
        self.weights, self.replacement = np.array(weights, np.float64), check.flag("replacement", replacement)
        if self.weights.ndim != 1 or not (np.isfinite(self.weights).all() and self.weights.any()) or min(weights) < 0:
            raise ArgumentError("`weights` must be a list of finite numbers, none negative and not all 0.")

    def _mc_draw(self, rng: np.random.Generator) -> Array:
        count = self.dataset_size if self.replacement else np.count_nonzero(self.weights)
        return rng.choice(len(self.weights), count, self.replacement, self.weights / self.weights.sum())


class DistributedSampler(Sampler):
    """What a source does with the same options."""

    def __init__(self, num_shards: int, shard_id: int, shuffle: bool = True, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.num_shards, self.shard_id, self.shuffle = num_shards, shard_id, shuffle


def order_of(sampler: Iterable[int], length: int, rng: np.random.Generator) -> Array:
    if isinstance(sampler, Sampler):
        sampler.dataset_size = length
        order = sampler._mc_draw(rng)[: sampler.num_samples]
    else:
        order = np.array(list(sampler), np.int64)
    if len(stray := order[(order < 0) | (order >= length)]):
        raise ArgumentError(f"The sampler asks for row {stray[0]}, but there are only {length}.")
    return order
