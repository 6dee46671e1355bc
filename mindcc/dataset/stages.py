"""What the methods of `Dataset` do to a flow of chunks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, takewhile
from typing import Any, TypeAlias

import numpy as np

from mindcc.dataset.chunks import Chunk, Row, as_row, chunks_of, holds_dicts, plain, rows_of, select
from mindcc.dataset.parallel import Workers, ordered
from mindcc.dataset.transforms import Transform, applied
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
            values = applied(functions, tuple(map(plain, row[:taken])), rng)
            yield as_row(values, width, "The function in map") + row[taken:]

    flow = ((*(chunk[at] for at in inputs), *(x for at, x in enumerate(chunk) if at not in inputs)) for chunk in flow)
    before, rest, after = _leading_transforms(operations if len(inputs) == 1 else []), list(operations), []
    del rest[: len(before)]
    if width == 1:
        after = [*takewhile(lambda x: not x._mc_minds_pictures, _leading_transforms(rest[::-1]))][::-1]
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
        if not (isinstance(operation, Transform) and operation._mc_takes_chunks):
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
                yield as_one_row(parts, names)
                parts, lacking = [], size
    if parts and not drop_remainder:
        yield as_one_row(parts, names)


def as_one_row(parts: Sequence[Chunk], names: Sequence[str]) -> Chunk:
    columns = list(zip(*parts, strict=True))
    for name, pieces in zip(names, columns, strict=True):
        if len(shapes := {piece.shape[1:] for piece in pieces}) > 1:
            found = " and ".join(map(str, sorted(shapes)))
            raise ShapeError(f"One batch cannot hold rows of {name!r} with the shapes {found}. Pad or resize them.")
    whole = (np.concatenate(pieces) if len(pieces) > 1 else pieces[0] for pieces in columns)
    return tuple([(np.array(_merged(x.tolist())) if holds_dicts(x) else x)[None] for x in whole])


def _merged(values: Sequence[Any]) -> Any:
    """Dicts as one dict of arrays."""
    if not isinstance(values[0], dict):
        return np.array(values)
    if any(x.keys() != values[0].keys() for x in values):
        raise ShapeError(f"The dicts of one batch need the same keys, but only some have just {list(values[0])}.")
    return {key: _merged([x[key] for x in values]) for key in values[0]}


def in_parallel(
    change: Callable[[Flow, np.random.Generator], Flow],
    flow: Flow,
    rows: int | None,
    workers: Workers,
    rng: np.random.Generator,
) -> Flow:
    """A task is a chunk, or so many of its `rows`."""
    tasks = (
        flow if rows is None else (select(x, slice(at, at + rows)) for x in flow for at in range(0, len(x[0]), rows))
    )
    return chain.from_iterable(ordered(lambda task, own: list(change([task], own)), tasks, workers, rng))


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
