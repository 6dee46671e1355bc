"""Builds the message of a file, node by node."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Hashable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np

from mindcc.frontend.mindir import own
from mindcc.frontend.mindir.schema import ModelMessage
from mindcc.frontend.mindir.writer.encoding import raw, set_tensor_type, set_type, set_value
from mindcc.ir.dtypes import Array
from mindcc.ir.value import Type

MAIN = "net"
_RELEASE = b"2.10.0"  # of MindSpore, whose forms of the operators are written

shows_layers = ContextVar("shows_layers", default=True)
"""Whether the names of layers, and the texts of faults, go into the file."""


class Name(str):
    """The name of a value or function in the file, as opposed to a constant text."""


class File:
    """`weights` are the parameters, whose elements are yet to be stored. Constants beyond `most_bytes` join them."""

    def __init__(self, most_bytes: int) -> None:
        self.message = ModelMessage(ir_version=b"1.1", producer_name=b"mindcc", little_endian=True, mind_ir_version=3)
        self.message.model_version = _RELEASE
        self.main = Function(self, self.message.graph, MAIN)
        self.weights: list[tuple[Any, Array]] = []
        self.numbers = itertools.count()
        self._most_bytes = most_bytes
        self._user_names: set[str] = set()
        self._constants: dict[Hashable, Name] = {}
        self._primitives: dict[Hashable, str] = {}

    def function(self, purpose: str) -> Function:
        return Function(self, self.message.functions.add(), f"{purpose}_{next(self.numbers)}")

    def unique(self, wanted: str) -> str:
        """A name for an input or a weight, which share one name space."""
        while wanted in self._user_names:
            wanted += "_"
        self._user_names.add(wanted)
        return wanted

    def weight(self, wanted: str, array: Array, is_frozen: bool) -> Name:
        name = self.unique(wanted)
        tensor = self.message.graph.parameter.add(name=raw(f"{MAIN}:{name}"), ref_key=raw(name))
        if is_frozen:
            tensor.doc_string = own.FROZEN
        set_tensor_type(tensor, Type(array.dtype, array.shape))
        self.weights.append((tensor, array))
        return Name(f"{MAIN}:{name}")

    def constant(self, value: Any) -> Name:
        """All constants lie in the main graph, which a loader reads first."""
        is_array = isinstance(value, np.ndarray)
        key = (value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()) if is_array else repr(value)
        if key not in self._constants:
            if is_array and value.nbytes > self._most_bytes:
                self._constants[key] = self.weight(f"constant_{next(self.numbers)}", value, is_frozen=True)
            else:
                self._constants[key], node = self.main.add_node("Constant", ())
                set_value(node.attribute.add(name=b"value"), value)
        return self._constants[key]

    def primitive(self, op_type: str, attributes: Mapping[str, Any]) -> str:
        key = op_type, repr(attributes)
        if key not in self._primitives:
            self._primitives[key] = f"{op_type}:{next(self.numbers)}"
            entry = self.message.primitives.add(name=raw(self._primitives[key]), op_type=raw(op_type))
            for name, setting in attributes.items():
                set_value(entry.attribute.add(name=raw(name)), setting)
        return self._primitives[key]


class Function:
    """One graph of the file. `layer` is the user's name for the nodes that are added next."""

    def __init__(self, file: File, graph: Any, name: str) -> None:
        self.file, self.graph, self.name, self.layer = file, graph, Name(name), ""
        graph.name = raw(name)
        self._computed: dict[Hashable, Name] = {}

    def input(self, type: Type, name: str = "", comment: str = "") -> Name:
        full_name = Name(f"{self.name}:{name or next(self.file.numbers)}")
        set_tensor_type(self.graph.input.add(name=raw(full_name), doc_string=raw(comment) or None).tensor.add(), type)
        return full_name

    def output(self, name: Name) -> None:
        self.graph.output.add(name=raw(name))

    def op(self, op_type: str, *operands: Any, declared: Type | None = None, **attributes: Any) -> Name:
        """An operand is a name, a constant, or a tuple of those. A node that exists already is not added again."""
        key = self.file.primitive(op_type, attributes), tuple(map(self.operand, operands))
        if key not in self._computed:
            self._computed[key], node = self.add_node(f"REF::{key[0]}", key[1])
            cells = [f"{part}-Cell" for part in self.layer.split(".") if part]
            node.domain = raw("/".join(["Default", *cells, f"{op_type}-op{len(self.graph.node)}"]))
            if declared:
                set_type(node.attribute.add(name=b"shape"), declared)
        return self._computed[key]

    def call(self, callee: Name, *arguments: Name) -> Name:
        return self.add_node(f"REF::{callee}", arguments)[0]

    def operand(self, operand: Any) -> Name:
        if isinstance(operand, Name):
            return operand
        return self.op("MakeTuple", *operand) if _holds_names(operand) else self.file.constant(operand)

    def add_node(self, op_type: str, inputs: Sequence[str]) -> tuple[Name, Any]:
        name = Name(f"{self.name}.{next(self.file.numbers)}")
        node = self.graph.node.add(input=map(raw, inputs), output=[raw(name)], name=raw(name), op_type=raw(op_type))
        return name, node


def _holds_names(operand: object) -> bool:
    return any(map(_holds_names, operand)) if isinstance(operand, tuple) else isinstance(operand, Name)
