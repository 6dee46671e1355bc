"""Datasets over arrays and over Python objects."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.dtype import DTypeLike, numpy_type
from mindcc._training.updates import as_array
from mindcc.dataset import config as seeds
from mindcc.dataset.chunks import Chunk, Row, as_row, chunks_of, rows_per_chunk, select
from mindcc.dataset.config import Key
from mindcc.dataset.dataset import Dataset, workers_of
from mindcc.dataset.parallel import Workers, ordered
from mindcc.dataset.samplers import DistributedSampler, Shuffle, order_of
from mindcc.dataset.spooling import Spooled
from mindcc.dataset.stages import Flow, shuffled
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, ShapeError

_ROWS_FOR_A_WORKER, _BUFFER_ROWS, _BUFFER_BYTES = 4, 60_000, 64 << 20

exact_shards: ContextVar[set[int] | None] = ContextVar("exact_shards", default=None)
"""While it is set, no shard is filled up to the length of the others, and sources add their numbers of shards to it."""


class Source(Dataset):
    """Rows that can be fetched by number. A pass shuffles them, takes its shard, and cuts that to `num_samples`."""

    def __init__(
        self,
        names: Sequence[str],
        length: int | None,
        num_samples: int | None,
        shuffle: bool | None,
        sampler: Iterable[int] | None,
        num_shards: int | None,
        shard_id: int | None,
    ) -> None:
        shuffle = shuffle.value if isinstance(shuffle, Shuffle) else shuffle
        if isinstance(sampler, DistributedSampler) and not (shuffle or num_shards):
            num_shards, shard_id, shuffle = sampler.num_shards, sampler.shard_id, sampler.shuffle
            num_samples, sampler = sampler.num_samples or num_samples, None
        super().__init__(names, seeds.fresh_seed() if num_shards is None else 0)  # shards must agree on the order
        if (num_shards is None) != (shard_id is None):
            raise ArgumentError("Give both num_shards and shard_id, or neither.")
        self._mc_shards = 1 if num_shards is None else check.whole("num_shards", num_shards)
        self._mc_shard = check.whole("shard_id", shard_id or 0, 0)
        if self._mc_shard >= self._mc_shards:
            raise ArgumentError(f"shard_id must be below num_shards, which is {num_shards}, not {shard_id}.")
        if not isinstance(shuffle, bool | None) or not isinstance(sampler, Iterable | None):
            raise ArgumentError("shuffle must be True, False or None, and a sampler an iterable of row numbers.")
        if sampler is not None and (shuffle or num_shards or length is None):
            raise ArgumentError("A sampler needs a source that can be indexed, and excludes shuffle and shards.")
        self._mc_length, self._mc_limit = length, check.whole("num_samples", num_samples or 0, 0) or None
        self._mc_is_sized = length is not None
        self.__shuffles = sampler is None and shuffle is not False
        self._mc_sampler = list(sampler) if isinstance(sampler, Iterator) else sampler

    def _mc_fetch(self, order: Array, rng: np.random.Generator) -> Flow:
        raise NotImplementedError

    def __order(self, key: Key, shuffles: bool, is_exact: bool = False) -> Array:
        assert self._mc_length is not None
        order = np.arange(self._mc_length)
        if self._mc_sampler is not None:
            order = order_of(self._mc_sampler, self._mc_length, seeds.generator((*key, 1)))
        if shuffles:
            order = seeds.generator(seeds.for_shards(key) if self._mc_shards > 1 else key).permutation(order)
        if not (is_exact and len(order) >= self._mc_shards):
            order = np.resize(order, -(-len(order) // self._mc_shards) * self._mc_shards)
        return order[self._mc_shard :: self._mc_shards][: self._mc_limit]

    def _mc_is_exact(self) -> bool:
        if (counts := exact_shards.get()) is None or self._mc_shards == 1:
            return False
        counts.add(self._mc_shards)
        return True

    def _mc_flow(self, key: Key) -> Flow:
        return self._mc_fetch(self.__order(key, self.__shuffles, self._mc_is_exact()), seeds.generator((*key, 2)))

    def _mc_count(self) -> int:
        return super()._mc_count() if self._mc_length is None else len(self.__order((), False))

    def _mc_subset(self, places: Array) -> Dataset:
        if self._mc_length is None:
            return super()._mc_subset(places)
        is_sample = self.__shuffles and (self._mc_limit is not None or self._mc_shards > 1)
        part = copy.copy(self)
        part._mc_sampler = self.__order((self._mc_seed,), is_sample)[places]
        part._mc_size, part._mc_passes = None, itertools.count()
        part._mc_shards, part._mc_shard, part._mc_limit = 1, 0, None
        return part


class FileSource(Source):
    """Its rows are read one by one."""

    _mc_is_busy = True

    def __init__(self, names: Sequence[str], length: int, workers: int | None, *options: Any) -> None:
        super().__init__(names, length, *options)
        self.__workers = workers_of(type(self).__name__, workers, {}, True, True)

    def _mc_row(self, at: int) -> Row:
        raise NotImplementedError

    def _mc_fetch(self, order: Array, rng: np.random.Generator) -> Flow:
        return _fetched(self._mc_row, order, self.__workers, rng)


def _fetched(row: Callable[[int], Row], order: Array, workers: Workers, rng: np.random.Generator) -> Flow:
    if workers.number == 1:
        return chunks_of(map(row, order.tolist()))
    tasks = (order[at : at + _ROWS_FOR_A_WORKER].tolist() for at in range(0, len(order), _ROWS_FOR_A_WORKER))
    return chunks_of(itertools.chain.from_iterable(ordered(lambda task, _: [*map(row, task)], tasks, workers, rng)))


class NumpySlicesDataset(Source):
    """Slices arrays along their first axis. `data` is one array, a tuple of them or a dict. It shuffles by default."""

    def __init__(
        self,
        data: Any,
        column_names: str | Sequence[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable[int] | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        values = data.values() if isinstance(data, Mapping) else data if isinstance(data, tuple) else [data]
        try:
            self.__columns: Chunk = tuple(map(as_array, values))
        except ValueError as error:
            raise ShapeError(f"A column must be rectangular; GeneratorDataset takes other rows. {error}") from None
        own_names = list(data) if isinstance(data, Mapping) else [f"column_{at}" for at in range(len(self.__columns))]
        names, lengths = check.as_list(column_names) or own_names, {column.shape[:1] for column in self.__columns}
        if len(names) != len(self.__columns):
            raise ArgumentError(f"There are {len(self.__columns)} columns, but {len(names)} names. Pass a tuple.")
        if len(lengths) != 1 or lengths & {(), (0,)}:
            shapes = [column.shape for column in self.__columns]
            raise ShapeError(f"The columns need the same number of rows, at least one, but have the shapes {shapes}.")
        super().__init__(names, len(self.__columns[0]), num_samples, shuffle, sampler, num_shards, shard_id)

    def _mc_fetch(self, order: Array, rng: np.random.Generator) -> Flow:
        step = rows_per_chunk(select(self.__columns, slice(1)))
        return (select(self.__columns, order[at : at + step]) for at in range(0, len(order), step))


class GeneratorDataset(Source):
    """Takes rows from Python: an object with `__getitem__` and `__len__`, an iterable, or a function that returns one.

    The first kind is shuffled by default, and can have several workers: forked processes or, without
    `python_multiprocessing`, threads. `shuffle=True` draws the rows of the others from a buffer of up to 64 MB.

    A bare generator's rows are kept in a temporary file for later passes.
    """

    def __init__(
        self,
        source: Any,
        column_names: str | Sequence[str] | None = None,
        column_types: Sequence[DTypeLike] | None = None,
        *,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable[int] | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        python_multiprocessing: bool = True,
        max_rowsize: int | None = None,
        **others: Any,
    ) -> None:
        check.refuse_options("GeneratorDataset", others)
        length = len(source) if hasattr(source, "__getitem__") and hasattr(source, "__len__") else None
        if length is None and not (callable(source) or isinstance(source, Iterable)):
            raise ArgumentError(f"A {type(source).__name__} cannot be indexed, iterated or called to give rows.")
        self.__workers = workers_of("GeneratorDataset", num_parallel_workers or 1, {}, False, False)
        self.__workers = self.__workers._replace(are_processes=python_multiprocessing)
        self._mc_is_busy, self._mc_is_tied = self.__workers.number > 1, self.__workers.number == 1
        self.__is_buffered = length is None and shuffle in (True, Shuffle.GLOBAL)
        super().__init__(check.as_list(column_names), length, num_samples, shuffle, sampler, num_shards, shard_id)
        self.__types = [numpy_type(dtype) for dtype in check.as_list(column_types)]
        if self.__types and len(self.__types) != len(self._mc_names):
            raise ArgumentError(f"There are {len(self._mc_names)} columns, but {len(self.__types)} types.")
        self.__source: Any = Spooled(map(self.__row, source)) if length is None and _is_one_shot(source) else source

    def __row(self, item: Any) -> Row:
        row = as_row(item, len(self._mc_names), "The source")
        return tuple(map(np.ndarray.astype, row, self.__types)) if self.__types else row

    def _mc_fetch(self, order: Array, rng: np.random.Generator) -> Flow:
        return _fetched(lambda at: self.__row(self.__source[at]), order, self.__workers, rng)

    def _mc_flow(self, key: Key) -> Flow:
        if self._mc_length is not None:
            return super()._mc_flow(key)
        flow = chunks_of(self.__stream())
        return _shuffled(flow, seeds.generator(key)) if self.__is_buffered else flow

    def _mc_count(self) -> int:
        if self._mc_length is None and hasattr(self.__source, "__len__"):
            shard = -(-len(self.__source) // self._mc_shards)
            return min(shard, self._mc_limit or shard)
        return super()._mc_count()

    def __stream(self) -> Iterator[Any]:
        if isinstance(self.__source, Dataset):
            given = self.__source.create_tuple_iterator(num_epochs=1, output_numpy=True)
            items = map(self.__row, map(tuple, given))
        else:
            items = map(self.__row, self.__source if isinstance(self.__source, Iterable) else self.__source())
        return itertools.islice(items if self._mc_shards == 1 else self.__own_share(items), self._mc_limit)

    def __own_share(self, items: Iterator[Any]) -> Iterator[Any]:
        """Every n-th item. A last round that is short is filled up from the first."""
        first: list[Any] = []
        is_exact = self._mc_is_exact()
        while turn := list(itertools.islice(items, self._mc_shards)):
            if is_exact and first and len(turn) <= self._mc_shard:
                return
            first = first or turn
            yield (turn + first * self._mc_shards)[self._mc_shard]


def _shuffled(flow: Iterator[Chunk], rng: np.random.Generator) -> Flow:
    for first in flow:
        size = min(_BUFFER_BYTES // max(sum(x[:1].nbytes for x in first), 1), _BUFFER_ROWS)
        yield from chunks_of(shuffled(itertools.chain([first], flow), max(size, 2), rng))


def _is_one_shot(source: Any) -> bool:
    """A user's class with `__next__` may start again in `__iter__`, but a generator or a built-in iterator cannot."""
    return isinstance(source, Iterator) and type(source).__module__ in ("builtins", "itertools")
