"""`Dataset`: rows of named columns, and the methods that make other datasets from it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.tensor import Tensor
from mindcc.dataset import batching, parallel, stages
from mindcc.dataset import config as seeds
from mindcc.dataset.batching import BatchInfo, PadInfo
from mindcc.dataset.chunks import Chunk, Row, as_tensor, chunks_of, plain, rows_of
from mindcc.dataset.config import Key
from mindcc.dataset.parallel import Workers
from mindcc.dataset.stages import Flow
from mindcc.dataset.transforms import Transform, are_ours, flattened
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ArgumentError, ShapeError

_WORKER_OPTIONS = ("python_multiprocessing", "max_rowsize")
_ROWS_FOR_A_WORKER = 8


class Dataset:
    """Rows of named columns. A method returns a new dataset, and nothing is computed before that is iterated.

    Files are read and images decoded by workers, ahead of their use. A user's functions run in the caller's thread,
    unless `num_parallel_workers` is above 1 for them. The order of the rows is the same either way.
    """

    _mc_is_sized = True  # without a pass
    _mc_is_busy = False  # it is worth prefetching
    _mc_is_tied = False  # to the caller's thread
    _mc_sources: tuple[Dataset, ...] = ()

    def __init__(self, names: Sequence[str], seed: int, batch_size: int = 1, repeats: int = 1) -> None:
        if not names or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
            raise ArgumentError(f"The columns of a dataset need names that differ, not {list(names)}.")
        self._mc_names, self._mc_batch_size, self._mc_repeats = list(names), batch_size, repeats
        self._mc_own_seed = seed  # for as long as the user sets none
        self._mc_passes, self.__init_step = itertools.count(), 0
        self._mc_size: int | None = None

    def _mc_flow(self, key: Key) -> Flow:
        raise NotImplementedError

    def _mc_count(self) -> int:
        if self._mc_repeats < 0:
            raise ArgumentError("A dataset that is repeated for ever and then filtered has no size. Filter it first.")
        return sum(len(chunk[0]) for chunk in self._mc_flow((self._mc_seed, 0)))

    def _mc_subset(self, places: Array) -> Dataset:
        """Some of the rows, the same ones in every pass."""
        key, is_wanted = (self._mc_seed, 0), np.zeros(len(self), bool)
        is_wanted[places] = True
        return _Stage(self, lambda _: stages.kept(self._mc_flow(key), lambda _, at: is_wanted[at]), lambda: len(places))

    @property
    def _mc_seed(self) -> int:
        return seeds.seed_or(self._mc_own_seed)

    def _mc_rows(self, seed: int, number: int) -> Iterator[Row]:
        """The rows of one pass."""
        flow, is_aside = self._mc_flow((seed, number)), "prefetch" in seeds.asked or self._mc_is_busy > self._mc_is_tied
        return rows_of(parallel.ahead(flow, seeds.get_prefetch_size()) if is_aside else flow)

    def __next_pass(self) -> Iterator[Row]:
        return self._mc_rows(self._mc_seed, next(self._mc_passes))

    def __places(self, columns: str | Sequence[str]) -> list[int]:
        for name in (names := check.as_list(columns)):
            if name not in self._mc_names:
                raise ArgumentError(f"The dataset has no column {name!r}. It has {', '.join(self._mc_names)}.")
        return [self._mc_names.index(name) for name in names]

    def __through(
        self,
        change: Callable[[Flow, np.random.Generator], Flow],
        size: Callable[[int], int] | None,
        **differences: Any,
    ) -> Dataset:
        """`size` gives the new number of rows from the old, if that can be known without a pass."""
        count = None if size is None else lambda: size(len(self))
        return _Stage(self, lambda key: change(self._mc_flow((*key, 0)), seeds.generator(key)), count, **differences)

    def map(
        self,
        operations: Callable[..., Any] | Sequence[object],
        input_columns: str | Sequence[str] | None = None,
        output_columns: str | Sequence[str] | None = None,
        num_parallel_workers: int | None = None,
        **others: Any,
    ) -> Dataset:
        """Applies transforms or functions, one after the other, to the `input_columns` (by default the first).

        As many results as inputs take their places. Otherwise the results come first. Workers are threads or, with
        `python_multiprocessing=True`, forked processes.
        """
        steps, inputs = flattened(operations), self.__places(input_columns or self._mc_names[0])
        is_ours = are_ours(steps)
        is_costly = any(isinstance(step, Transform) and step._mc_is_costly for step in steps)
        workers = workers_of("map", num_parallel_workers, others, is_costly and is_ours, is_ours)
        outputs, names, order = self.__replacing(inputs, output_columns)

        def change(flow: Flow, rng: np.random.Generator) -> Flow:
            return _projected(stages.mapped(flow, steps, inputs, len(outputs), rng), order)

        def shared_out(flow: Flow, rng: np.random.Generator) -> Flow:
            return stages.in_parallel(change, flow, None if is_ours else _ROWS_FOR_A_WORKER, workers, rng)

        is_busy = is_costly or workers.number > 1
        traits = {"is_busy": is_busy, "is_tied": not is_ours and workers.number == 1}
        return _RowWise(self, shared_out if is_busy else change, [names[at] for at in order], **traits)

    def __replacing(
        self, inputs: Sequence[int], output_columns: str | Sequence[str] | None
    ) -> tuple[list[str], list[str], list[int]]:
        """The names of some results; those, and the other columns' after them; and the order in which all belong."""
        outputs = check.as_list(output_columns) or [self._mc_names[at] for at in inputs]
        rest = [at for at in range(len(self._mc_names)) if at not in inputs]
        names = [*outputs, *(self._mc_names[at] for at in rest)]
        order = np.argsort([*inputs, *rest]).tolist() if len(outputs) == len(inputs) else list(range(len(names)))
        return outputs, names, order

    def project(self, columns: str | Sequence[str]) -> Dataset:
        """Only these columns, in this order."""
        order = self.__places(columns)
        return _RowWise(self, lambda flow, _: _projected(flow, order), check.as_list(columns))

    def rename(self, input_columns: str | Sequence[str], output_columns: str | Sequence[str]) -> Dataset:
        """The same rows, with other names for some columns."""
        places, outputs = self.__places(input_columns), check.as_list(output_columns)
        if len(places) != len(outputs):
            raise ArgumentError(f"rename got {len(places)} old names and {len(outputs)} new ones.")
        new = dict(zip(places, outputs, strict=True))
        return _RowWise(self, lambda flow, _: flow, [new.get(at, name) for at, name in enumerate(self._mc_names)])

    def filter(
        self,
        predicate: Callable[..., Any],
        input_columns: str | Sequence[str] | None = None,
        num_parallel_workers: int | None = None,
    ) -> Dataset:
        """The rows for which `predicate` holds of the `input_columns` (by default all)."""
        predicate, inputs = check.function("predicate", predicate), self.__places(input_columns or self._mc_names)

        def wanted(chunk: Chunk, _: Array) -> Array:
            return np.array([bool(predicate(*map(plain, row))) for row in rows_of([tuple(chunk[at] for at in inputs)])])

        return self.__through(lambda flow, _: stages.kept(flow, wanted), None, is_tied=True)

    def batch(
        self,
        batch_size: int | Callable[[BatchInfo], int],
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        *,
        per_batch_map: Callable[..., Any] | None = None,
        input_columns: str | Sequence[str] | None = None,
        output_columns: str | Sequence[str] | None = None,
        **others: Any,
    ) -> Dataset:
        """Stacks each `batch_size` rows into one. The last batch may be shorter, unless `drop_remainder`.

        `per_batch_map` gets a list for each of `input_columns` (by default all) and a `BatchInfo`, and returns a tuple
        with a list or an array for each of `output_columns`.
        """
        workers = workers_of("batch", num_parallel_workers, others, False, False)
        size = batch_size if callable(batch_size) else check.whole("batch_size", batch_size)

        def count() -> int:
            assert isinstance(size, int)
            return len(self) // size if drop_remainder else -(-len(self) // size)

        if per_batch_map is None and isinstance(size, int):
            return _Stage(
                self,
                lambda key: stages.batched(self._mc_flow((*key, 0)), size, drop_remainder, self._mc_names),
                count,
                batch_size=size,
            )
        inputs = self.__places(input_columns or self._mc_names)
        function = per_batch_map or (lambda *columns: columns[:-1])
        _, names, order = self.__replacing(inputs, output_columns)

        def flow(key: Key) -> Flow:
            groups = batching.groups(rows_of(self._mc_flow((*key, 0))), size, drop_remainder, key[1])
            made = parallel.ordered(
                lambda group, _: batching.mapped(*group, function, inputs, names), groups, workers, seeds.generator(key)
            )
            return _projected(made, order)

        traits: dict[str, Any] = {"is_busy": workers.number > 1, "is_tied": workers.number == 1 or callable(size)}
        traits |= {"batch_size": -1 if callable(size) else size, "names": [names[at] for at in order]}
        return _Stage(self, flow, None if callable(size) else count, **traits)

    def padded_batch(
        self,
        batch_size: int,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        pad_info: PadInfo | None = None,
    ) -> Dataset:
        """`batch`, after padding the columns in `pad_info`, such as `{"ids": ([None], 0)}`; or all, if that is empty.

        Each gets a shape and a value. None stands for the greatest size within the batch.
        """
        size, _ = check.whole("batch_size", batch_size), self.__places(list(pad_info or ()))

        def change(flow: Flow, _: np.random.Generator) -> Flow:
            groups = batching.groups(rows_of(flow), size, drop_remainder, 0)
            return (batching.with_padding(rows, self._mc_names, pad_info) for rows, _ in groups)

        return self.__through(change, lambda n: n // size if drop_remainder else -(-n // size), batch_size=size)

    def bucket_batch_by_length(
        self,
        column_names: Sequence[str],
        bucket_boundaries: list[int],
        bucket_batch_sizes: Sequence[int],
        element_length_function: Callable[..., int] | None = None,
        pad_info: PadInfo | None = None,
        pad_to_bucket_boundary: bool = False,
        drop_remainder: bool = False,
    ) -> Dataset:
        """`padded_batch` of rows whose lengths lie between the same two boundaries. Each span has its batch size."""
        inputs, bounds = self.__places(column_names), check.rising("bucket_boundaries", bucket_boundaries)
        sizes, measure = (
            check.wholes("bucket_batch_sizes", bucket_batch_sizes, len(bounds) + 1),
            element_length_function,
        )

        def length(row: Row) -> int:
            return int(measure(*(plain(row[at]) for at in inputs))) if measure else len(row[inputs[0]])

        def change(flow: Flow, _: np.random.Generator) -> Flow:
            for at, rows in batching.buckets(rows_of(flow), length, bounds, sizes, drop_remainder):
                if pad_to_bucket_boundary and at == len(bounds):
                    raise ShapeError(f"A row is not shorter than the last boundary, {bounds[-1]}. Raise that.")
                yield batching.with_padding(
                    rows, self._mc_names, pad_info or {}, pad_to_bucket_boundary and bounds[at] - 1
                )

        return self.__through(change, None, is_tied=measure is not None)

    def shuffle(self, buffer_size: int) -> Dataset:
        """Draws each row from a buffer of the next `buffer_size`, anew in every pass."""
        size = check.whole("buffer_size", buffer_size, 2)
        return self.__through(lambda flow, rng: chunks_of(stages.shuffled(flow, size, rng)), lambda rows: rows)

    def take(self, count: int = -1) -> Dataset:
        """The first `count` rows, or all for -1."""
        if count == -1:
            return self
        stop = check.whole("count", count)
        may_be_endless = self._mc_repeats < 0 or not self._mc_is_sized
        return self.__through(
            lambda flow, _: stages.window(flow, 0, stop), None if may_be_endless else lambda n: min(n, stop), repeats=1
        )

    def skip(self, count: int) -> Dataset:
        """All but the first `count` rows."""
        start = check.whole("count", count, 0)
        return self.__through(lambda flow, _: stages.window(flow, start, None), lambda rows: max(rows - start, 0))

    def repeat(self, count: int | None = None) -> Dataset:
        """`count` passes as one, each shuffled anew. Without a count it never ends, and has the size of one pass."""
        times = -1 if count in (None, -1) else check.whole("count", count)

        def flow(key: Key) -> Flow:
            for turn in itertools.count() if times < 0 else range(times):
                chunks = iter(self._mc_flow((*key, turn)))
                if (first := next(chunks, None)) is None:
                    return
                yield from itertools.chain([first], chunks)

        return _Stage(self, flow, lambda: len(self) * abs(times), repeats=max(-1, times * abs(self._mc_repeats)))

    def concat(self, datasets: Dataset | Sequence[Dataset]) -> Dataset:
        """These rows, and then those of `datasets`, which have the same columns."""
        parts = self.__with(datasets)
        if any(part._mc_names != self._mc_names for part in parts):
            raise ArgumentError(f"Only datasets with the same columns can be joined: {[x._mc_names for x in parts]}.")
        return _Stage(
            self,
            lambda key: (chunk for at, part in enumerate(parts) for chunk in part._mc_flow((*key, at))),
            lambda: sum(map(len, parts)),
            parts=parts,
        )

    __add__ = concat

    def zip(self, datasets: Dataset | Sequence[Dataset]) -> Dataset:
        """The columns of all side by side, for as many rows as the shortest has."""
        parts = self.__with(datasets)
        return _Stage(
            self,
            lambda key: stages.zipped([part._mc_flow((*key, at)) for at, part in enumerate(parts)]),
            lambda: min(map(len, parts)),
            parts=parts,
            names=[name for part in parts for name in part._mc_names],
        )

    def __with(self, datasets: Dataset | Sequence[Dataset]) -> list[Dataset]:
        if not all(isinstance(other, Dataset) for other in check.as_list(datasets)):
            raise ArgumentError(f"Expected a dataset or several, not {datasets!r}.")
        return [self, *check.as_list(datasets)]

    def split(self, sizes: Sequence[float], randomize: bool = True) -> tuple[Dataset, ...]:
        """Datasets that share no row. `sizes` are counts that add up to the size, or shares that add up to 1."""
        total, counts = len(self), [int(size) for size in sizes]
        if not all(isinstance(size, int | np.integer) for size in sizes):
            if abs(sum(check.share("A share", size) for size in sizes) - 1) > 1e-5:
                raise ArgumentError(f"The shares {list(sizes)} must add up to 1.")
            counts = [round(size * total) for size in sizes]
            spare = total - sum(counts)
            counts[next((at for at, count in enumerate(counts) if count + spare > 0), 0)] += spare
        if sum(counts) != total or min(counts, default=0) < 1:
            raise ArgumentError(f"{total} rows cannot be split into parts of {counts}, with at least one in each.")
        order = seeds.generator((self._mc_seed,)).permutation(total) if randomize else np.arange(total)
        return tuple(self._mc_subset(np.sort(places)) for places in np.split(order, np.cumsum(counts)[:-1]))

    def apply(self, apply_func: Callable[[Dataset], Dataset]) -> Dataset:
        """`apply_func(self)`."""
        return check.function("apply_func", apply_func)(self)

    def create_tuple_iterator(
        self,
        columns: Sequence[str] | None = None,
        num_epochs: int = -1,
        output_numpy: bool = False,
        do_copy: bool = True,
    ) -> DatasetIterator:
        """Gives each row as a list of tensors. Each loop over it is one more pass, `num_epochs` of them at most."""
        order, convert = self.__places(columns or self._mc_names), plain if output_numpy else as_tensor
        return DatasetIterator(self.__next_pass, num_epochs, lambda row: [convert(row[at]) for at in order])

    def create_dict_iterator(
        self, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = True
    ) -> DatasetIterator:
        """As `create_tuple_iterator`, with each row as a dict by the names of the columns."""
        convert = plain if output_numpy else as_tensor
        return DatasetIterator(
            self.__next_pass, num_epochs, lambda row: dict(zip(self._mc_names, map(convert, row), strict=True))
        )

    def __iter__(self) -> Iterator[list[Tensor]]:
        return self.create_tuple_iterator(num_epochs=1)

    def get_dataset_size(self) -> int:
        """The number of rows, or of batches. Where it cannot be known otherwise, one pass counts them."""
        if self._mc_size is None:
            self._mc_size = self._mc_count()
        return self._mc_size

    __len__ = get_dataset_size

    def __bool__(self) -> bool:
        return True

    def get_col_names(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._mc_names)

    def get_batch_size(self) -> int:
        """The size that the latest `batch` was given, or 1."""
        return self._mc_batch_size

    def get_repeat_count(self) -> int:
        """How many passes `repeat` has joined into one; -1 if they never end."""
        return self._mc_repeats

    def get_class_indexing(self) -> dict[str, int]:
        """The number of each class of an `ImageFolderDataset`, by its name; for other sources, nothing."""
        return self._mc_sources[0].get_class_indexing() if self._mc_sources else {}

    def num_classes(self) -> int | None:
        """How many classes an `ImageFolderDataset` has; for other sources, None."""
        return len(self.get_class_indexing()) or None

    def output_shapes(self) -> list[list[int]]:
        """The shape of each column in the first row, which is computed for this."""
        return [list(column.shape) for column in self.__first_row()]

    def output_types(self) -> list[DType]:
        """NumPy's type of each column in the first row, which is computed for this."""
        return [column.dtype for column in self.__first_row()]

    def __first_row(self) -> Row:
        if (row := next(rows_of(self._mc_flow((self._mc_seed, 0))), None)) is None:
            raise ShapeError("The dataset has no rows. With drop_remainder, it needs at least one whole batch.")
        return row

    def set_init_step(self, init_step: int) -> None:
        """Makes `Model` go on as if it had trained on so many batches of this dataset already."""
        self.__init_step = check.whole("init_step", init_step, 0)

    def get_init_step(self) -> int:
        """What `set_init_step` has set, or 0."""
        return self.__init_step


class DatasetIterator:
    """The rows of a dataset, as users get them. After it has come to the end of a pass, it starts on the next."""

    def __init__(self, next_pass: Callable[[], Iterator[Row]], num_epochs: int, convert: Callable[[Row], Any]) -> None:
        self._next_pass, self._convert = next_pass, convert
        self._passes_left = -1 if num_epochs == -1 else check.whole("num_epochs", num_epochs)
        self._rows: Iterator[Row] | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._rows is None:
            if not self._passes_left:
                raise ArgumentError("This iterator has made all its passes. Raise num_epochs, or create another.")
            self._passes_left -= 1
            self._rows = self._next_pass()
        if (row := next(self._rows, None)) is None:
            self._rows = None
            raise StopIteration
        return self._convert(row)


def workers_of(owner: str, number: int | None, options: Mapping[str, Any], is_wanted: bool, is_ours: bool) -> Workers:
    """Without a `number`, there are several only if they are `wanted`, or have been set for all."""
    check.refuse_options(owner, {name: x for name, x in options.items() if name not in _WORKER_OPTIONS})
    usual = seeds.get_num_parallel_workers() if is_wanted or ("workers" in seeds.asked and not is_ours) else 1
    count = usual if number is None else check.whole("num_parallel_workers", number)
    return Workers(count, bool(options.get("python_multiprocessing")) and not is_ours)


class _Stage(Dataset):
    """A dataset made from `source`, whose properties it keeps but for the `differences`."""

    def __init__(
        self,
        source: Dataset,
        flow: Callable[[Key], Flow],
        count: Callable[[], int] | None,
        parts: Sequence[Dataset] = (),
        is_busy: bool = False,
        is_tied: bool = False,
        **differences: Any,
    ) -> None:
        kept: dict[str, Any] = {
            "names": source._mc_names,
            "batch_size": source._mc_batch_size,
            "repeats": source._mc_repeats,
        }
        self._mc_sources = parts = tuple(parts or [source])
        self._mc_is_busy = is_busy or any(part._mc_is_busy for part in parts)
        self._mc_is_tied = is_tied or any(part._mc_is_tied for part in parts)
        kept["seed"] = min(part._mc_own_seed for part in parts)  # that of a part in shards is 0, and must prevail
        super().__init__(**(kept | differences))
        self.__make_flow, self.__known_count = flow, count
        self._mc_is_sized = source._mc_is_sized and count is not None

    def _mc_flow(self, key: Key) -> Flow:
        return self.__make_flow(key)

    def _mc_count(self) -> int:
        return self.__known_count() if self.__known_count else super()._mc_count()


class _RowWise(_Stage):
    """Changes each row by itself, so a subset can be taken before it, and stays random in every pass."""

    def __init__(
        self, source: Dataset, change: Callable[[Flow, np.random.Generator], Flow], names: Sequence[str], **traits: Any
    ) -> None:
        def flow(key: Key) -> Flow:
            return change(source._mc_flow((*key, 0)), seeds.generator(key))

        super().__init__(source, flow, source.get_dataset_size, names=names, **traits)
        self.__source, self._mc_change = source, change

    def _mc_subset(self, places: Array) -> Dataset:
        traits = {"is_busy": self._mc_is_busy, "is_tied": self._mc_is_tied}
        return _RowWise(self.__source._mc_subset(places), self._mc_change, self._mc_names, **traits)


def zip_datasets(datasets: Sequence[Dataset]) -> Dataset:
    """The columns of several datasets side by side."""
    if not isinstance(datasets, list | tuple) or not datasets or not isinstance(datasets[0], Dataset):
        raise ArgumentError(f"zip takes a tuple of datasets, not {datasets!r}.")
    return datasets[0].zip(datasets[1:])


def _projected(flow: Flow, order: Sequence[int]) -> Flow:
    return (tuple([chunk[at] for at in order]) for chunk in flow)
