"""A chunk is some consecutive rows of like shapes: for each column, an array whose first axis counts them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ShapeError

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
        return tuple([np.array(value) for value in values])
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
        if (own := [(column.shape, column.dtype) for column in row]) != kind:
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
    return tuple([np.array(column) for column in zip(*rows, strict=True)])


def select(chunk: Chunk, rows: slice | Array) -> Chunk:
    return tuple([column[rows] for column in chunk])
