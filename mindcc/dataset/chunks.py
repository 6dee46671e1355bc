"""A chunk is some consecutive rows of like shapes: for each column, an array whose first axis counts them.

A dict is one element of an array of objects.
"""

import copy
import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from mindcc._tensor.tensor import Tensor
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import DataError, ShapeError

Row: TypeAlias = tuple[Array, ...]
Chunk: TypeAlias = tuple[Array, ...]

_MOST_ROWS, _MOST_BYTES = 256, 256 << 10  # so that a chunk stays in the cache while it is transformed


def rows_per_chunk(row: Row) -> int:
    return max(1, min(_MOST_ROWS, _MOST_BYTES // max(1, sum(column.nbytes for column in row))))


def as_row(item: Any, width: int, who: str) -> Row:
    """What a user's code gave for one row. It is copied, since that code may use its arrays again."""
    is_spread = isinstance(item, tuple) or (isinstance(item, list) and width > 1)
    values = item if is_spread else (item,)
    if len(values) != width:
        raise ShapeError(f"{who} gave {len(values)} values for {width} columns. Return a tuple with one for each.")
    try:
        return tuple([np.array(copy.deepcopy(x) if isinstance(x, dict) else x) for x in values])
    except ValueError as error:
        raise ShapeError(f"{who} gave a value that is not rectangular: {error}") from None


def rows_of(chunks: Iterable[Chunk]) -> Iterator[Row]:
    for chunk in chunks:
        for at in range(len(chunk[0])):
            yield tuple([column[at, ...] for column in chunk])


def chunks_of(rows: Iterable[Row]) -> Iterator[Chunk]:
    for group in alike(rows, rows_per_chunk):
        yield stacked(group)


def alike(rows: Iterable[Row], most: Callable[[Row], int]) -> Iterator[list[Row]]:
    """Runs of rows with the same shapes and types, each of at most `most(row)`."""
    group: list[Row] = []
    kind, limit = None, 0
    for row in rows:
        if (own := [(column.shape, column.dtype, column.dtype.metadata) for column in row]) != kind:
            if group:
                yield group
            group, kind, limit = [], own, most(row)
        group.append(row)
        if len(group) == limit:
            yield group
            group = []
    if group:
        yield group


def stacked(rows: Sequence[Row]) -> Chunk:
    if len(rows) == 1:
        return tuple([column[None] for column in rows[0]])
    return tuple([(np.stack if x[0].dtype == object else np.array)(x) for x in zip(*rows, strict=True)])


def select(chunk: Chunk, rows: slice | Array) -> Chunk:
    return tuple([column[rows] for column in chunk])


def holds_dicts(column: Array) -> bool:
    return column.dtype == object and column.size > 0 and isinstance(column.flat[0], dict)


def plain(value: Array) -> Any:
    """For a user's code, which may write to it."""
    return copy.deepcopy(value.item()) if holds_dicts(value) else value.copy()


def as_tensor(value: Array) -> Any:
    """Text stays an array, since tensors hold only numbers."""
    if holds_dicts(value):
        return {key: as_tensor(np.asarray(x)) for key, x in value.item().items()}
    return value.copy() if value.dtype.kind in "OSU" else Tensor(value)


def from_file(data: Array, origin: str) -> Array:
    """`data`, whose type remembers where it came from through any copy. An error can then name the file."""
    return data.view(np.dtype(data.dtype, metadata={"origin": origin}))


def origin_of(data: Array | bytes) -> str:
    return str((getattr(data, "dtype", np.dtype(np.uint8)).metadata or {}).get("origin", "a row"))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, csv.Error) as error:
        raise DataError(f"Cannot read {str(path)!r}: {getattr(error, 'strerror', None) or error}.") from None
    except UnicodeError:
        raise DataError(f"{str(path)!r} is not text in UTF-8. Save it in that encoding.") from None
