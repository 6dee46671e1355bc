"""Goes through the nodes of a graph or function, and makes the values that they stand for."""

from __future__ import annotations

import zlib
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import onnx
from onnx import AttributeProto

from mindcc.frontend.mindir.budget import Budget
from mindcc.frontend.mindir.records import quote
from mindcc.frontend.onnx import standard
from mindcc.frontend.onnx.operators import TABLE
from mindcc.frontend.onnx.operators.arguments import Datum, Subgraph, Tensors, folded
from mindcc.frontend.onnx.tensors import read_tensor
from mindcc.ir import ops
from mindcc.ir.errors import Error, ModelError, UnsupportedError
from mindcc.ir.operator import compact
from mindcc.ir.recognition import composite_for
from mindcc.ir.value import Value, origin
from mindcc.primitives.table import STAND_INS

Functions = Mapping[tuple[str, str, str], onnx.FunctionProto]
"""A model's own functions, by domain, name and overload."""

_NUMBERS = {AttributeProto.INT: "i", AttributeProto.FLOAT: "f"}
_LISTS = {AttributeProto.INTS: "ints", AttributeProto.FLOATS: "floats"}
_INPUTS_SHOWN = 4
_ODD_FACTOR = 0x2545F4914F6CDD1D


def function_key(node: onnx.NodeProto) -> tuple[str, str, str]:
    return standard.domain_of(node), node.op_type, node.overload


def layer_of(node: onnx.NodeProto) -> str:
    return node.name or next(filter(None, node.output), node.op_type)


@dataclass(frozen=True)
class Scope:
    """What the nodes of one graph see. Within a function, `attributes` and `layer` are those of its call.

    `generator` is the seed and the offset of its random numbers.
    """

    functions: Functions
    budget: Budget
    opsets: standard.Opsets
    names: ChainMap[str, Datum | None]
    generator: tuple[Value, Value] | None
    attributes: Mapping[str, tuple[AttributeProto, Scope]] = field(default_factory=dict)
    layer: str = ""

    def run(self, nodes: Iterable[onnx.NodeProto], outputs: Iterable[str]) -> list[Datum]:
        for node in nodes:
            self._run_node(node)
        found = [self._find(name, "An output is") for name in outputs]
        if None in found:
            raise ModelError("An output is an input that was left out.")
        return [value for value in found if value]

    def _run_node(self, node: onnx.NodeProto) -> None:
        self.budget.spend()
        subject = f"{standard.full_name(node)[:100]} {quote(layer_of(node))}"
        inputs = [self._find(name, f"{subject} uses") if name else None for name in node.input]
        try:
            with origin(self.layer or layer_of(node)):
                results = self._apply(node, inputs)
                if any(node.output[len(results) :]):
                    raise UnsupportedError(f"It gives {len(results)} outputs, but the model asks for more.")
                for name, value in zip(node.output, results, strict=False):
                    self.names[name] = self._settled(value)
        except Error as error:
            types = [str(x.type) if x else "-" for x in inputs[:_INPUTS_SHOWN]] + ["..."] * bool(inputs[_INPUTS_SHOWN:])
            raise type(error)(f"{subject}{' of ' * bool(types)}{', '.join(types)}: {error}") from None

    def _find(self, name: str, user: str) -> Datum | None:
        if name not in self.names:
            raise ModelError(f"{user} {quote(name)}, which nothing before it defines. Sort the nodes, or export again.")
        return self.names[name]

    def _settled(self, value: Datum) -> Datum:
        if isinstance(value, Tensors):
            return value
        if value.data is not None:
            self.budget.fold(compact(value.data).nbytes)
        return composite_for(value) or folded(value)

    def _apply(self, node: onnx.NodeProto, inputs: Sequence[Datum | None]) -> Sequence[Datum]:
        attributes = {
            x.name: self.attributes.get(x.ref_attr_name) if x.ref_attr_name else (x, self) for x in node.attribute
        }
        given = {name: pair for name, pair in attributes.items() if pair}
        if function := self.functions.get(function_key(node)):
            return self._call(function, node, inputs, given)
        name = standard.full_name(node)
        if name not in TABLE and node.op_type not in STAND_INS:
            return self._call(self._standard_body(node, inputs, given), node, inputs, given)
        settings = {name: scope._decode(attribute, node) for name, (attribute, scope) in given.items()}
        if name in TABLE:
            opset, wanted = self.opsets.get("", standard.NEWEST_OPSET), list(map(bool, node.output))
            return TABLE[name](inputs, settings, opset, wanted, partial(self._stream, node))
        stand_in: Any = STAND_INS[node.op_type]
        return list(stand_in(inputs, settings, ()))

    def _stream(self, node: onnx.NodeProto, own_seed: float) -> tuple[Value, Value]:
        if self.generator is None:
            raise UnsupportedError("It draws random numbers within a Scan. Draw them outside, or use a Loop.")
        return _mixed(self.generator[0], zlib.crc32(f"{node.output[:1]} {own_seed}".encode())), self.generator[1]

    def _standard_body(
        self, node: onnx.NodeProto, inputs: Sequence[Datum | None], given: Mapping[str, tuple[AttributeProto, Scope]]
    ) -> onnx.FunctionProto:
        if not standard.has_body(standard.schema_of(node, self.opsets)):
            raise UnsupportedError("mindcc lacks this operator.")
        resolved = onnx.helper.make_node(node.op_type, node.input, node.output, domain=node.domain)
        for name, (attribute, _) in given.items():
            resolved.attribute.append(attribute)
            resolved.attribute[-1].name = name
        return standard.body_of(resolved, inputs, self.opsets)

    def _call(
        self,
        function: onnx.FunctionProto,
        node: onnx.NodeProto,
        inputs: Sequence[Datum | None],
        given: Mapping[str, tuple[AttributeProto, Scope]],
    ) -> list[Datum]:
        if len(inputs) > len(function.input):
            raise ModelError(f"It takes at most {len(function.input)} inputs.")
        inner = replace(
            self,
            opsets={**self.opsets, **standard.opsets_of(function.opset_import)},
            names=ChainMap(dict.fromkeys(function.input) | dict(zip(function.input, inputs, strict=False))),
            attributes={**{default.name: (default, self) for default in function.attribute_proto}, **given},
            layer=self.layer or layer_of(node),
            generator=self._generator_for(zlib.crc32(str(node.output[:1]).encode())),
        )
        # The standard's bodies leave out the outputs that nobody asks for.
        wanted = [name if used else "" for name, used in zip(function.output, node.output, strict=False)]
        with self.budget.nested():
            found = iter(inner.run(function.node, filter(None, wanted)))
        return [next(found) if name else ops.constant(False) for name in wanted]

    def _generator_for(self, part: Value | int) -> tuple[Value, Value] | None:
        return self.generator and (_mixed(self.generator[0], part), self.generator[1])

    def _enter(self, graph: onnx.GraphProto, op_type: str, *inputs: Any) -> list[Datum]:
        if len(inputs) != len(graph.input):
            raise ModelError(f"Its body takes {len(graph.input)} inputs, but should take {len(inputs)}.")
        names: dict[str, Datum | None] = {x.name: ops.constant(read_tensor(x)) for x in graph.initializer}
        names |= zip((given.name for given in graph.input), inputs, strict=True)
        self.budget.spend()
        generator = self._generator_for(inputs[0]) if op_type == "Loop" else self.generator if op_type == "If" else None
        with self.budget.nested():
            inner = replace(self, names=self.names.new_child(names), generator=generator)
            return inner.run(graph.node, (x.name for x in graph.output))

    def _decode(self, attribute: AttributeProto, node: onnx.NodeProto) -> Any:
        if attribute.type in _NUMBERS:
            return getattr(attribute, _NUMBERS[attribute.type])
        if attribute.type in _LISTS:
            return tuple(getattr(attribute, _LISTS[attribute.type]))
        match attribute.type:
            case AttributeProto.STRING:
                return attribute.s.decode(errors="replace")
            case AttributeProto.STRINGS:
                return tuple(text.decode(errors="replace") for text in attribute.strings)
            case AttributeProto.TENSOR:
                return ops.constant(read_tensor(attribute.t))
            case AttributeProto.GRAPH:
                return Subgraph(partial(self._enter, attribute.g, node.op_type), len(attribute.g.output))
        raise UnsupportedError(f"Its attribute {quote(attribute.name)} is not a number, text, dense tensor or graph.")


def _mixed(seed: Value, part: Value | int) -> Value:
    """A seed of its own for each part. The generator stirs it further."""
    return seed * _ODD_FACTOR + part
