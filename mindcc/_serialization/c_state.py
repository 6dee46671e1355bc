"""Converts between checkpoints and what the C interface's `NAME_save_state` writes."""

from collections.abc import Mapping, Sequence

import numpy as np

from mindcc._checkpoint import files
from mindcc._checkpoint.entries import CheckpointError, Entries, MismatchError
from mindcc._checkpoint.files import PathLike, as_path
from mindcc.codegen.project.interface import STATE_CHECKSUM_BYTES, STATE_HEADER_BYTES, state_header, state_offsets
from mindcc.codegen.project.weights import checksum
from mindcc.execution.files import explained, replacing
from mindcc.frontend import mindir
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError
from mindcc.ir.graph import Graph

_MARK_BYTES, _VERSION_END = 12, 16


def state_to_checkpoint(model_file: PathLike, state_file: PathLike, ckpt_file_name: PathLike) -> None:
    """Writes a checkpoint of all the parameters of a MindIR file: as in the saved state, or else as in that file."""
    model = mindir.read(as_path(model_file))
    write_checkpoint(_graph_of(model), model.weights, state_file, ckpt_file_name)


def checkpoint_to_state(model_file: PathLike, ckpt_file_name: PathLike, state_file: PathLike) -> None:
    """Writes a state for `NAME_load_state`. What the checkpoint lacks starts as in the MindIR file."""
    model = mindir.read(as_path(model_file))
    write_state(_graph_of(model), model.weights, ckpt_file_name, state_file)


def write_checkpoint(graph: Graph, weights: Mapping[str, Array], state_file: PathLike, target: PathLike) -> None:
    names, path = _names(graph), as_path(state_file)
    *offsets, size = state_offsets(graph)
    with explained(f"read {str(path)!r}"):
        data = path.read_bytes()
    is_first_version = data[:_VERSION_END] == state_header(graph, 1)[:_VERSION_END]  # which has no checksum
    header, end = state_header(graph, 1) if is_first_version else state_header(graph), STATE_HEADER_BYTES + size
    if data[:_MARK_BYTES] != header[:_MARK_BYTES]:
        raise CheckpointError(f"{str(path)!r} is not a saved state. Write the bytes of NAME_save_state to a file.")
    if data[:_VERSION_END] != header[:_VERSION_END]:
        raise CheckpointError(f"{str(path)!r} is a state of another version. Use the mindcc that built its model.")
    if data[:STATE_HEADER_BYTES] != header or len(data) != end + STATE_CHECKSUM_BYTES * (not is_first_version):
        raise CheckpointError(f"{str(path)!r} is cut short, or is the state of another model. Check both files.")
    if not is_first_version and data[end:] != checksum([data[STATE_HEADER_BYTES:end]]):
        raise CheckpointError(f"{str(path)!r} is damaged: it does not match its checksum. Use another copy.")
    entries: Entries = dict(weights)
    for name, state, offset in zip(names, graph.state, offsets, strict=True):
        like = state.initial
        entries[name] = np.frombuffer(data, like.dtype, like.size, STATE_HEADER_BYTES + offset).reshape(like.shape)
    files.in_turn(lambda: files.write(files.resolve(target, None), entries, with_crc=True), in_background=False)


def write_state(graph: Graph, weights: Mapping[str, Array], ckpt_file_name: PathLike, target: PathLike) -> None:
    names, entries = _names(graph), files.read(files.find(ckpt_file_name))
    if not entries.keys() & names:
        raise MismatchError(f"The checkpoint has none of the model's state, such as {names[0]!r}. Check both files.")
    _refuse_other_names(weights, entries)
    given = {name: _fitted(name, entries[name], own) for name, own in weights.items() if name in entries}
    if fixed := [name for name, x in given.items() if name not in names and x.tobytes() != weights[name].tobytes()]:
        raise MismatchError(
            f"The checkpoint changes {fixed[0]!r}, which the model never writes and so has built in. "
            "Load the checkpoint in Python, and export again."
        )
    *offsets, size = state_offsets(graph)
    data = bytearray(size)
    for name, state, offset in zip(names, graph.state, offsets, strict=True):
        data[offset : offset + state.initial.nbytes] = given.get(name, state.initial).tobytes()
    with replacing(as_path(target)) as draft:
        draft.write_bytes(state_header(graph) + data + checksum([bytes(data)]))


def _graph_of(model: mindir.Model) -> Graph:
    shapes = [x.shape for x in model.inputs if x.shape is not None and all(isinstance(n, int) for n in x.shape)]
    if len(shapes) < len(model.inputs):
        raise ArgumentError("The model has open sizes. Use `mindcc convert`, with the --shape that it was built with.")
    return model.graph(shapes)  # type: ignore[arg-type]


def _names(graph: Graph) -> Sequence[str]:
    if not graph.state:
        raise ArgumentError("The model has no state, as it writes none of its parameters. Export a training step.")
    return [state.before.attrs["name"] for state in graph.state]


def _refuse_other_names(weights: Mapping[str, Array], entries: Entries) -> None:
    """A file knows one name for each weight. So one that the checkpoint spells otherwise would stay as it is."""
    states = tuple(f".{name}" for name in weights if name in entries)  # of an optimizer
    unused = {
        (key.rpartition(".")[2], np.shape(x)): key
        for key, x in entries.items()
        if key not in weights and not key.endswith(states)
    }
    for name, own in weights.items():
        if name not in entries and (key := unused.get((name.rpartition(".")[2], own.shape))):
            raise MismatchError(
                f"The checkpoint lacks {name!r}, but has {key!r}. Load it into the network, and save it again."
            )


def _fitted(name: str, given: Array | str, own: Array) -> Array:
    if isinstance(given, str) or (given.dtype, given.shape) != (own.dtype, own.shape):
        found = "a string" if isinstance(given, str) else f"{given.dtype}{list(given.shape)}"
        raise MismatchError(f"The model's {name!r} is {own.dtype}{list(own.shape)}, but the checkpoint has {found}.")
    return given
