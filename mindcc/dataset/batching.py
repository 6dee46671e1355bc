"""Batches that are made row by row: by a user's function, of varying sizes, or with padding."""

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from mindcc._tensor import settings as check
from mindcc.dataset.chunks import Chunk, Row, as_row, plain, stacked
from mindcc.dataset.stages import as_one_row
from mindcc.dataset.transforms import padded
from mindcc.ir.errors import ShapeError

PadInfo: TypeAlias = Mapping[str, tuple[Sequence[int | None] | None, Any] | None]


class BatchInfo:
    """What `per_batch_map`, and a function that is given as `batch_size`, are told."""

    def __init__(self, epoch_num: int, batch_num: int) -> None:
        self.__epoch, self.__batch = epoch_num, batch_num

    def get_epoch_num(self) -> int:
        """The number of the pass, from 0."""
        return self.__epoch

    def get_batch_num(self) -> int:
        """The number of the batch within its pass, from 0."""
        return self.__batch


def groups(
    rows: Iterator[Row], size: int | Callable[[BatchInfo], int], drop_remainder: bool, epoch: int
) -> Iterator[tuple[list[Row], BatchInfo]]:
    for number in itertools.count():
        info = BatchInfo(epoch, number)
        wanted = check.whole("batch_size", size(info) if callable(size) else size)
        group = list(itertools.islice(rows, wanted))
        if not group or (drop_remainder and len(group) < wanted):
            return
        yield group, info


def joined(rows: Sequence[Row], names: Sequence[str]) -> Chunk:
    return as_one_row([stacked([row]) for row in rows], names)


def mapped(
    rows: Sequence[Row], info: BatchInfo, function: Callable[..., Any], inputs: Sequence[int], names: Sequence[str]
) -> Chunk:
    """The function's results, and then the columns that it does not take. `names` are those of both."""
    rest = [at for at in range(len(rows[0])) if at not in inputs]
    result = function(*([plain(row[at]) for row in rows] for at in inputs), info)
    columns = [*(result if isinstance(result, tuple) else [result]), *([row[at] for row in rows] for at in rest)]
    if len(columns) != len(names):
        raise ShapeError(f"per_batch_map must give {len(names) - len(rest)} columns. Name them in output_columns.")
    return tuple(
        joined([as_row((x,), 1, "per_batch_map") for x in column], [name])[0]
        if isinstance(column, list)
        else stacked([as_row((column,), 1, "per_batch_map")])[0]
        for name, column in zip(names, columns, strict=True)
    )


def with_padding(rows: Sequence[Row], names: Sequence[str], pad_info: PadInfo | None, length: int = 0) -> Chunk:
    """An empty `pad_info` pads every column. An open size becomes `length`, or else the greatest among the rows."""
    columns = [list(column) for column in zip(*rows, strict=True)]
    for name, column in zip(names, columns, strict=True):
        if pad_info is not None and (not pad_info or name in pad_info):
            wanted, fill = pad_info.get(name) or (None, None)
            greatest = np.max([x.shape for x in column], 0).tolist()
            sizes = zip(wanted or [None] * len(greatest), greatest, strict=True)
            shape = [(length or most) if size is None else size for size, most in sizes]
            column[:] = [padded(x, shape, fill) for x in column]
    return joined(list(zip(*columns, strict=True)), names)


def buckets(
    rows: Iterable[Row], length: Callable[[Row], int], bounds: Sequence[int], sizes: Sequence[int], drop_remainder: bool
) -> Iterator[tuple[int, list[Row]]]:
    """Each full group of rows of like length, with the number of its bucket."""
    waiting: list[list[Row]] = [[] for _ in sizes]
    for row in rows:
        waiting[at := bisect.bisect(bounds, length(row))].append(row)
        if len(waiting[at]) == sizes[at]:
            yield at, waiting[at]
            waiting[at] = []
    yield from ((at, group) for at, group in enumerate(waiting) if group and not drop_remainder)
