"""Stores a model: in one file or, if it is too large for protobuf, with its weights in a folder beside it."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mindcc.execution.files import explained, replacing
from mindcc.frontend.mindir.writer.encoding import raw
from mindcc.frontend.mindir.writer.main import Nesting, write_main
from mindcc.frontend.mindir.writer.nodes import File
from mindcc.frontend.mindir.writer.spelling import respell
from mindcc.ir.dtypes import Array
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.value import Value

MAX_INLINE_BYTES = 1 << 30
_SMALL_CONSTANT_BYTES = 1024
_ALIGNMENT = 64


def write(
    graph: Graph,
    path: Path,
    nesting: Nesting = None,
    max_inline_bytes: int = MAX_INLINE_BYTES,
    frozen: Collection[Value] = (),
    labels: Sequence[Sequence[str]] = (),
) -> Path:
    """Writes `graph` to `path`. State that it never changes becomes weights that are only read.

    The weights whose parameters are among `frozen` are marked as not to be trained. `labels` name the inputs' axes.

    Without `nesting`, several outputs are one flat tuple. Beyond `max_inline_bytes`, `NAME.mindir` becomes
    `NAME_graph.mindir` and the folder `NAME_variables`, as MindSpore has it. Returns the file that was written.
    """
    if nesting is None:
        nesting = 0 if len(graph.outputs) == 1 else tuple(range(len(graph.outputs)))
    graph = replace(respell(graph), names=graph.names)
    is_large = sum(array.nbytes for array in _arrays(graph)) > max_inline_bytes
    file = File(min(max_inline_bytes, _SMALL_CONSTANT_BYTES) if is_large else max_inline_bytes)
    write_main(file, graph, nesting, frozen, labels)
    if not is_large:
        for tensor, array in file.weights:
            tensor.raw_data = array.tobytes()
        write_message(file.message, path)
        return path
    name = path.stem.removesuffix("_graph")
    data = _write_weights(file.weights, path.with_name(f"{name}_variables"))
    write_message(file.message, path := path.with_name(f"{name}_graph{path.suffix}"))
    _remove_others(data)
    return path


def write_message(message: Any, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(message.SerializeToString(deterministic=True))


def _arrays(graph: Graph) -> Iterator[Array]:
    yield from (state.initial for state in graph.state)
    for value in graph.values:
        if value.data is not None:
            yield value.data
        for body in subgraphs(value):
            yield from _arrays(body)


def _write_weights(weights: Sequence[tuple[Any, Array]], folder: Path) -> Path:
    """The data file is named after its content: an earlier model of the same name stays whole until the new one is."""
    digest = hashlib.sha256()
    for _, array in weights:
        digest.update(array.nbytes.to_bytes(8) + array.tobytes())
    location = folder / f"data_{digest.hexdigest()[:16]}"
    with replacing(location) as draft, draft.open("wb") as data:
        data.write(b"\1".ljust(_ALIGNMENT, b"\0"))  # little-endian
        for tensor, array in weights:
            place = tensor.external_data
            place.location, place.offset, place.length = (
                raw(f"{folder.name}/{location.name}"),
                data.tell(),
                array.nbytes,
            )
            data.write(array.tobytes())
            data.write(bytes(-array.nbytes % _ALIGNMENT))
    return location


def _remove_others(data: Path) -> None:
    with explained(f"remove the earlier weights in {str(data.parent)!r}"):
        for old in data.parent.iterdir():
            if old != data and re.fullmatch("data_[0-9a-f]{16}", old.name):
                old.unlink()
