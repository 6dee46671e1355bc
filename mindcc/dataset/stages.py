"""What the methods of `Dataset` do to a flow of chunks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from mindcc.dataset.chunks import Chunk, Row, as_row, chunks_of, rows_of, select
from mindcc.dataset.transforms import Transform
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ShapeError

Flow: TypeAlias = Iterable[Chunk]


def mapped(
    flow: Flow,
    operations: Sequence[Callable[..., Any]],
    inputs: Sequence[int],
    width: int,
    rng: np.random.Generator,
) -> Flow:
    """Replaces the columns `inputs` by `width` new ones, and puts those first."""

    def whole_chunks(flow: Flow, transform: Transform) -> Flow:
        return ((transform._mc_apply(chunk[0], rng), *chunk[1:]) for chunk in flow)

    def row_by_row(flow: Flow, functions: Sequence[Callable[..., Any]], taken: int) -> Iterator[Row]:
        for row in rows_of(flow):
            values: Any = tuple([column.copy() for column in row[:taken]])  # a function may write to them
            for function in functions:
                result = function._mc_one(*values, rng=rng) if isinstance(function, Transform) else function(*values)
                values = result if isinstance(result, tuple) else (result,)
            yield as_row(values, width, "The function in map") + row[taken:]

    flow = ((*(chunk[at] for at in inputs), *(x for at, x in enumerate(chunk) if at not in inputs)) for chunk in flow)
    before, rest, after = _leading_transforms(operations if len(inputs) == 1 else []), list(operations), []
    del rest[: len(before)]
    if width == 1:
        after = _leading_transforms(rest[::-1])[::-1]
        del rest[len(rest) - len(after) :]
    for transform in before:
        flow = whole_chunks(flow, transform)
    if rest or len(inputs) != width:
        flow = chunks_of(row_by_row(flow, rest, len(inputs)))
    for transform in after:
        flow = whole_chunks(flow, transform)
    return flow


def _leading_transforms(operations: Sequence[Callable[..., Any]]) -> list[Transform]:
    found = []
    for operation in operations:
        if not isinstance(operation, Transform):
            break
        found.append(operation)
    return found


def batched(flow: Flow, size: int, drop_remainder: bool, names: Sequence[str]) -> Flow:
    parts: list[Chunk] = []
    lacking = size
    for chunk in flow:
        at = 0
        while at < len(chunk[0]):
            parts.append(select(chunk, slice(at, at + lacking)))
            at, lacking = at + lacking, lacking - len(parts[-1][0])
            if not lacking:
                yield _as_one_row(parts, names)
                parts, lacking = [], size
    if parts and not drop_remainder:
        yield _as_one_row(parts, names)


def _as_one_row(parts: Sequence[Chunk], names: Sequence[str]) -> Chunk:
    columns = list(zip(*parts, strict=True))
    for name, pieces in zip(names, columns, strict=True):
        if len(shapes := {piece.shape[1:] for piece in pieces}) > 1:
            found = " and ".join(map(str, sorted(shapes)))
            raise ShapeError(f"One batch cannot hold rows of {name!r} with the shapes {found}. Pad or resize them.")
    return tuple([(np.concatenate(pieces) if len(pieces) > 1 else pieces[0])[None] for pieces in columns])


def shuffled(flow: Flow, buffer_size: int, rng: np.random.Generator) -> Iterator[Row]:
    """Each row comes at random from among the next `buffer_size`."""
    buffer: list[Row] = []
    for chunk in flow:
        for row, at in zip(rows_of([chunk]), rng.integers(buffer_size, size=len(chunk[0])).tolist(), strict=True):
            buffer.append(row)
            if len(buffer) == buffer_size:
                buffer[at], buffer[-1] = buffer[-1], buffer[at]
                yield buffer.pop()
    yield from (buffer[at] for at in rng.permutation(len(buffer)))


def window(flow: Flow, start: int, stop: int | None) -> Flow:
    seen = 0
    for chunk in flow:
        part = select(chunk, slice(max(start - seen, 0), None if stop is None else stop - seen))
        if len(part[0]):
            yield part
        seen += len(chunk[0])
        if stop is not None and seen >= stop:
            return


def kept(flow: Flow, wanted: Callable[[Chunk, Array], Array]) -> Flow:
    """The rows for which `wanted(chunk, places)` holds, `places` being their numbers within the flow."""
    seen = 0
    for chunk in flow:
        if (mask := wanted(chunk, np.arange(seen, seen + len(chunk[0])))).any():
            yield select(chunk, mask)
        seen += len(chunk[0])


def zipped(flows: Sequence[Flow]) -> Flow:
    return chunks_of(sum(rows, ()) for rows in zip(*map(rows_of, flows), strict=False))
