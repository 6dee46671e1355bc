"""Datasets over arrays and over Python objects."""

import copy
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from mindcc.frontend.core.dtype import numpy_type
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, ShapeError
from mindcc.train import _settings as check
from mindcc.train._arguments import as_array, as_list, refuse_options
from mindcc.train._data import seeds
from mindcc.train._data.chunks import Chunk, as_row, chunks_of, rows_per_chunk, select
from mindcc.train._data.dataset import Dataset
from mindcc.train._data.seeds import Key
from mindcc.train._data.stages import Flow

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
        super().__init__(names, seeds.fresh_seed() if num_shards is None else 0)  # shards must agree on the order
        if (num_shards is None) != (shard_id is None):
            raise ArgumentError("Give both num_shards and shard_id, or neither.")
        self._shards = 1 if num_shards is None else check.whole("num_shards", num_shards)
        self._shard = check.whole("shard_id", shard_id or 0, 0)
        if self._shard >= self._shards:
            raise ArgumentError(f"shard_id must be below num_shards, which is {num_shards}, not {shard_id}.")
        if not isinstance(shuffle, bool | None) or not isinstance(sampler, Iterable | None):
            raise ArgumentError("shuffle must be True, False or None, and a sampler an iterable of row numbers.")
        if sampler is not None and (shuffle or num_shards or length is None):
            raise ArgumentError("A sampler needs a source that can be indexed, and excludes shuffle and shards.")
        self._length, self._limit = length, check.whole("num_samples", num_samples or 0, 0) or None
        self._is_sized = length is not None
        self._shuffles = sampler is None and shuffle is not False
        self._sampler = list(sampler) if isinstance(sampler, Iterator) else sampler

    def _fetch(self, order: Array) -> Flow:
        raise NotImplementedError

    def _order(self, key: Key, shuffles: bool, is_exact: bool = False) -> Array:
        assert self._length is not None
        order = np.arange(self._length)
        if self._sampler is not None:
            order = np.array(list(self._sampler), np.int64)
            if len(stray := order[(order < 0) | (order >= self._length)]):
                raise ArgumentError(f"The sampler asks for row {stray[0]}, but there are only {self._length}.")
        if shuffles:
            order = seeds.generator(seeds.for_shards(key) if self._shards > 1 else key).permutation(order)
        if not (is_exact and len(order) >= self._shards):
            order = np.resize(order, -(-len(order) // self._shards) * self._shards)
        return order[self._shard :: self._shards][: self._limit]

    def _is_exact(self) -> bool:
        if (counts := exact_shards.get()) is None or self._shards == 1:
            return False
        counts.add(self._shards)
        return True

    def _flow(self, key: Key) -> Flow:
        return self._fetch(self._order(key, self._shuffles, self._is_exact()))

    def _count(self) -> int:
        return super()._count() if self._length is None else len(self._order((), False))

    def _subset(self, places: Array) -> Dataset:
        if self._length is None:
            return super()._subset(places)
        is_sample = self._shuffles and (self._limit is not None or self._shards > 1)
        part = copy.copy(self)
        part._sampler, part._size, part._passes = self._order((self._seed,), is_sample)[places], None, itertools.count()
        part._shards, part._shard, part._limit = 1, 0, None
        return part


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
            self._columns: Chunk = tuple(map(as_array, values))
        except ValueError as error:
            raise ShapeError(f"A column must be rectangular; GeneratorDataset takes other rows. {error}") from None
        own_names = list(data) if isinstance(data, Mapping) else [f"column_{at}" for at in range(len(self._columns))]
        names, lengths = as_list(column_names) or own_names, {column.shape[:1] for column in self._columns}
        if len(names) != len(self._columns):
            raise ArgumentError(f"There are {len(self._columns)} columns, but {len(names)} names. Pass a tuple.")
        if len(lengths) != 1 or lengths & {(), (0,)}:
            shapes = [column.shape for column in self._columns]
            raise ShapeError(f"The columns need the same number of rows, at least one, but have the shapes {shapes}.")
        super().__init__(names, len(self._columns[0]), num_samples, shuffle, sampler, num_shards, shard_id)

    def _fetch(self, order: Array) -> Flow:
        step = rows_per_chunk(select(self._columns, slice(1)))
        return (select(self._columns, order[at : at + step]) for at in range(0, len(order), step))


class GeneratorDataset(Source):
    """Takes rows from Python: an object with `__getitem__` and `__len__`, an iterable, or a function that returns one.

    Only the first kind can be shuffled, and is by default.
    """

    def __init__(
        self,
        source: Any,
        column_names: str | Sequence[str] | None = None,
        column_types: Sequence[Any] | None = None,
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
        refuse_options("GeneratorDataset", others)
        length = len(source) if hasattr(source, "__getitem__") and hasattr(source, "__len__") else None
        if length is None and not (callable(source) or isinstance(source, Iterable)):
            raise ArgumentError(f"A {type(source).__name__} cannot be indexed, iterated or called to give rows.")
        if length is None and shuffle:
            raise ArgumentError("shuffle=True needs __getitem__ and __len__. Call .shuffle(buffer_size) instead.")
        super().__init__(as_list(column_names), length, num_samples, shuffle, sampler, num_shards, shard_id)
        self._types = [numpy_type(dtype) for dtype in as_list(column_types)]
        if self._types and len(self._types) != len(self._names):
            raise ArgumentError(f"There are {len(self._names)} columns, but {len(self._types)} types.")
        self._source: Any = _Remembered(source) if length is None and _is_one_shot(source) else source

    def _fetch(self, order: Array) -> Flow:
        return self._converted(self._source[at] for at in order.tolist())

    def _flow(self, key: Key) -> Flow:
        return self._converted(self._stream()) if self._length is None else super()._flow(key)

    def _count(self) -> int:
        if self._length is None and hasattr(self._source, "__len__"):
            shard = -(-len(self._source) // self._shards)
            return min(shard, self._limit or shard)
        return super()._count()

    def _stream(self) -> Iterator[Any]:
        items = iter(self._source if isinstance(self._source, Iterable) else self._source())
        return itertools.islice(items if self._shards == 1 else self._own_share(items), self._limit)

    def _own_share(self, items: Iterator[Any]) -> Iterator[Any]:
        """Every n-th item. A last round that is short is filled up from the first."""
        first: list[Any] = []
        is_exact = self._is_exact()
        while turn := [as_row(x, len(self._names), "The source") for x in itertools.islice(items, self._shards)]:
            if is_exact and first and len(turn) <= self._shard:
                return
            first = first or turn
            yield (turn + first * self._shards)[self._shard]

    def _converted(self, items: Iterable[Any]) -> Flow:
        for chunk in chunks_of(as_row(item, len(self._names), "The source") for item in items):
            yield tuple(map(np.ndarray.astype, chunk, self._types)) if self._types else chunk


def _is_one_shot(source: Any) -> bool:
    """A user's class with `__next__` may start again in `__iter__`, but a generator or a built-in iterator cannot."""
    return isinstance(source, Iterator) and type(source).__module__ in ("builtins", "itertools")


class _Remembered:
    """Keeps what an iterator has given, so that there can be more than one pass."""

    def __init__(self, items: Iterator[Any]) -> None:
        (self._start,) = itertools.tee(map(copy.deepcopy, items), 1)

    def __iter__(self) -> Iterator[Any]:
        return copy.copy(self._start)
