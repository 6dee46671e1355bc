"""Opens an ONNX file, and takes its weights out of the protobuf message."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import onnx
from google.protobuf.message import DecodeError

from mindcc.execution.cache import Stamp
from mindcc.frontend.data_files import foreign_kind, read_message
from mindcc.frontend.onnx.tensors import NIBBLES, ExternalData, read_nibbles, read_tensor
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ModelError, UnsupportedError

Body: TypeAlias = onnx.GraphProto | onnx.FunctionProto


@dataclass(frozen=True)
class Content:
    """`message` has lost the main graph's initializers to `initializers`, and holds all its other tensors itself."""

    message: onnx.ModelProto
    initializers: dict[str, Array]
    nibbles: set[str]  # the names of those that have 4 bits
    files: Mapping[Path, Stamp]


def load(path: Path) -> Content:
    message, external = _parse(read_message(path, "ONNX")), ExternalData(path)
    if not all(isinstance(text, str) for text in _texts(message)):
        raise ModelError("The file is damaged: a name in it is not text. Copy or export it again.")
    nibbles = {tensor.name for tensor in message.graph.initializer if tensor.data_type in NIBBLES}
    initializers = {
        x.name: (read_nibbles if x.data_type in NIBBLES else read_tensor)(x, external)
        for x in message.graph.initializer
    }
    del message.graph.initializer[:]
    for body in bodies(message):
        if isinstance(body, onnx.GraphProto) and body.sparse_initializer:
            raise UnsupportedError("The model has sparse weights. Export it with dense ones.")
        for tensor in _tensors(body):
            external.inline(tensor)
    rest = onnx.ModelProto()
    rest.CopyFrom(message)  # only a copy lets go of what was deleted
    return Content(rest, initializers, nibbles, external.files.used)


def bodies(message: onnx.ModelProto) -> Iterator[Body]:
    """The main graph and the functions, each followed by the branches and loops within it."""
    outermost: list[Body] = [message.graph, *message.functions]
    for body in outermost:
        yield body
        yield from nested(body.node)


def nested(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.GraphProto]:
    for graph in (attribute.g for node in nodes for attribute in node.attribute if attribute.HasField("g")):
        yield graph
        yield from nested(graph.node)


def _parse(content: bytes) -> onnx.ModelProto:
    message = onnx.ModelProto()
    try:
        message.ParseFromString(content)
        if message.graph.output and message.opset_import:
            return message
    except (DecodeError, RecursionError):
        pass
    if content.startswith(b"\x08"):
        raise ModelError("The file is truncated or damaged. Copy or export it again.")
    kind = "MindIR, whose name must not end in .onnx" if b"MindSpore" in content[:24] else foreign_kind(content)
    raise ModelError(f"The file is not ONNX; it looks like {kind}." if kind else "The file is not ONNX.")


def _tensors(body: Body) -> Iterator[onnx.TensorProto]:
    attributes = [attribute for node in body.node for attribute in node.attribute]
    if isinstance(body, onnx.GraphProto):
        yield from body.initializer
    else:
        attributes += body.attribute_proto
    yield from (attribute.t for attribute in attributes if attribute.HasField("t"))


def _texts(message: onnx.ModelProto) -> Iterator[object]:
    """Protobuf hands over a string that is not UTF-8 as bytes."""
    yield from (message.producer_name, message.producer_version, *(opset.domain for opset in message.opset_import))
    for body in bodies(message):
        if isinstance(body, onnx.GraphProto):
            yield from (x.name for entries in (body.input, body.output, body.initializer) for x in entries)
            yield from (size.dim_param for given in body.input for size in given.type.tensor_type.shape.dim)
        else:
            yield from (body.name, body.domain, *body.input, *body.output)
        for tensor in _tensors(body):
            yield from (tensor.name, *(entry.value for entry in tensor.external_data))
        for node in body.node:
            yield from (node.name, node.op_type, node.domain, *node.input, *node.output)
            yield from (attribute.name for attribute in node.attribute)
