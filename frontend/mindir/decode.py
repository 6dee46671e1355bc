"""Turns the protobuf message of a file into records, which hold no reference to it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from mindcc.frontend.mindir import attributes, own
from mindcc.frontend.mindir.container import load_message
from mindcc.frontend.mindir.records import CALL, Declared, Function, Literal, Module, Node, TensorType, quote
from mindcc.frontend.mindir.schema import text
from mindcc.frontend.mindir.tensors import TensorReader, check_size, tensor_type
from mindcc.ir import limits
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import Error, ModelError, UnsupportedError

_REFERENCE = "REF::"


def decode(path: Path) -> Module:
    return _Decoder(load_message(path), path).module()


class _Decoder:
    def __init__(self, message: Any, path: Path) -> None:
        self.message = message
        self.tensors = TensorReader(path)
        self.names: set[str] = set()
        self.function_names = {text(function.name) for function in message.functions}
        self.primitives: dict[str, tuple[str, Mapping[str, Literal]]] = {}
        self.constants: dict[str, Literal] = {}
        self.weights: dict[str, Array] = {}

    def module(self) -> Module:
        graphs = [self.message.graph, *self.message.functions]
        if (count := sum(len(graph.node) for graph in graphs) + len(self.message.functions)) > limits.MAX_NODES:
            raise ModelError(f"The model has {count} nodes; the limit is {limits.MAX_NODES}.")
        for primitive in self.message.primitives:
            if (name := text(primitive.name)) in self.primitives:
                raise ModelError(f"The operator entry {quote(name)} is defined twice.")
            self.primitives[name] = text(primitive.op_type), self.settings(primitive.attribute)
        main, *functions = map(self.function, graphs)
        return Module(
            producer=text(self.message.producer_name),
            release=text(self.message.model_version),
            main=main,
            input_types=tuple(map(_input_type, self.arguments(self.message.graph))),
            input_comments=tuple(text(info.doc_string) for info in self.arguments(self.message.graph)),
            output_type=_output_type(self.message.graph),
            functions={function.name: function for function in functions},
            constants=self.constants,
            weights=self.weights,
            frozen=frozenset(text(x.name) for graph in graphs for x in graph.parameter if x.doc_string == own.FROZEN),
            files=self.tensors.files.used,
        )

    def define(self, raw: bytes) -> str:
        if (name := text(raw)) in self.names:
            raise ModelError(f"The name {quote(name)} is defined twice.")
        self.names.add(name)
        return name

    def function(self, graph: Any) -> Function:
        name = self.define(graph.name)
        if graph.map_parameter:
            raise UnsupportedError("The model has a MapParameter (a hash table of weights). Use an Embedding instead.")
        if not graph.output:
            raise ModelError(f"The graph {quote(name)} has no output.")
        for tensor in graph.parameter:
            weight = self.define(tensor.name)
            self.weights[weight] = self.tensors.read(tensor, weight.removeprefix(f"{name}:"))
        inputs = tuple(self.define(info.name) for info in self.arguments(graph))
        nodes = []
        for node in graph.node:
            if len(node.output) != 1:
                raise ModelError(f"The node {quote(text(node.name))} has {len(node.output)} outputs instead of one.")
            if node.op_type == b"Constant":
                self.constant(node)
            else:
                nodes.append(self.node(node, name))
        outputs = tuple(text(info.name) for info in graph.output)
        return Function(name, inputs, self.without_formulas(nodes, outputs), outputs)

    def without_formulas(self, nodes: list[Node], outputs: tuple[str, ...]) -> tuple[Node, ...]:
        """`nodes`, with our own operators in the place of the formulas that MindSpore runs for them."""
        kept, needed, spared = [], set(outputs), set[str]()
        for node in reversed(nodes):
            if node.name in needed or node.name not in spared:
                kept.append(self.as_own_operator(node))
                needed.update(kept[-1].inputs)
            spared.update(node.inputs)
        return tuple(reversed(kept))

    def as_own_operator(self, node: Node) -> Node:
        """A note that cannot be followed is passed over: the formula is as good."""
        if node.operator != "Depend" or own.ATTRIBUTE not in node.attributes or len(node.inputs) != 2:
            return node
        try:
            note = own.Note.parse(node.attributes[own.ATTRIBUTE])
        except Error:
            return node
        if note.operator not in own.NAMES or (note.body and note.body not in self.function_names):
            return node
        inputs = (node.inputs[1], note.body) if note.body else node.inputs[1:]
        return replace(node, operator=own.PREFIX + note.operator, inputs=inputs)

    def arguments(self, graph: Any) -> list[Any]:
        """The inputs that a caller gives. The first releases list the weights among them."""
        weights = {tensor.name for tensor in graph.parameter} if not self.message.mind_ir_version else set()
        return [info for info in graph.input if info.name not in weights]

    def constant(self, node: Any) -> None:
        name = self.define(node.output[0])
        values = [attribute for attribute in node.attribute if not attributes.is_type(attribute)]
        if len(values) != 1:
            raise ModelError(f"The constant {quote(name)} has {len(values)} values instead of one.")
        self.constants[name] = attributes.read_value(values[0], name, self.tensors)

    def node(self, node: Any, graph_name: str) -> Node:
        name, operator, inputs = self.define(node.output[0]), text(node.op_type), tuple(map(text, node.input))
        settings: Mapping[str, Literal] = {}
        if not operator.startswith(_REFERENCE):
            settings = self.settings(attribute for attribute in node.attribute if not attributes.is_type(attribute))
        elif (target := operator.removeprefix(_REFERENCE)) in self.primitives:
            operator, settings = self.primitives[target]
        else:
            operator, inputs = CALL, (target, *inputs)
        declared = next((attributes.read_type(x, name) for x in node.attribute if attributes.is_type(x)), None)
        layer = _layer_name(text(node.domain)) or name.removeprefix(f"{graph_name}:")
        return Node(name, operator, inputs, settings, declared, layer)

    def settings(self, found: Iterable[Any]) -> dict[str, Literal]:
        return {text(x.name): attributes.read_value(x, text(x.name), self.tensors) for x in found}


def _layer_name(scope: str) -> str:
    """`Default/stem-SequentialCell/0-Conv2d/Conv2D-op0` is `stem.0`. Outside any layer, the last part has to do."""
    *cells, operator = scope.split("/")
    return ".".join(cell.rpartition("-")[0] or cell for cell in cells if cell not in ("", "Default")) or operator


def _declared(info: Any) -> Declared:
    name = text(info.name)
    return tensor_type(info.tensor[0], name) if len(info.tensor) == 1 else attributes.read_type(info.attr_info, name)


def _input_type(info: Any) -> TensorType:
    name, declared = text(info.name), _declared(info)
    if not isinstance(declared, TensorType):
        raise UnsupportedError(f"The input {quote(name)} is not a tensor. Export with each tensor as its own argument.")
    check_size(declared.dtype, tuple(size or 1 for size in declared.shape or ()), name)
    return declared


def _output_type(graph: Any) -> Declared:
    types = tuple(attributes.read_type(info.attr_info, text(info.name)) for info in graph.output)
    return types[0] if len(types) == 1 else types
