"""Builds MindIR files node by node.

    model = Builder()
    x = model.input("x", np.float32, (2, 3))
    model.output(model.op("Softmax", model.op("Add", x, model.weight("b", bias)), axis=(-1,)))
    path = model.save(tmp_path / "net.mindir")

An operand is a `Name`, or else a number, text, tuple, array, None or `TOKEN`, which becomes a constant.
"""

import itertools

import numpy as np

from mindcc.frontend.mindir.records import Token
from mindcc.frontend.mindir.schema import Kind, ModelMessage
from mindcc.frontend.mindir.tensors import DATA_TYPES
from mindcc.frontend.mindir.writer.encoding import set_tensor, set_value

TOKEN = Token.TOKEN
_DATA_TYPE = {dtype: number for number, dtype in reversed(DATA_TYPES.items())}


class Name(str):
    """The name of a value or function in the file."""


class GraphBuilder:
    def __init__(self, model, graph, name):
        self.model, self.graph, self.name = model, graph, Name(name)
        graph.name = name.encode()

    def input(self, name, dtype=np.float32, shape=()):
        """A size of None or -1 is unknown, and so is the rank for a shape of None."""
        full_name = Name(f"{self.name}:{name}")
        _set_type(self.graph.input.add(name=full_name.encode()).tensor.add(), dtype, shape)
        return full_name

    def constant(self, value):
        name, node = self._node("Constant", ())
        set_value(node.attribute.add(name=b"value"), value)
        return name

    def op(self, op_type, *operands, declared=None, scope="", **attributes):
        """`declared` is the result's `(dtype, shape)`, or a list of such for a tuple."""
        entry = f"{op_type}:{next(self.model.numbers)}"
        primitive = self.model.message.primitives.add(name=entry.encode(), op_type=op_type.encode())
        for key, value in attributes.items():
            set_value(primitive.attribute.add(name=key.encode()), value)
        name, node = self._node(f"REF::{entry}", operands)
        node.domain = scope.encode()
        if declared is not None:
            _declare(node.attribute.add(name=b"shape"), declared)
        return name

    def call(self, callee, *operands):
        return self._node(f"REF::{self._operand(callee)}", operands)[0]

    def branch(self, condition, if_true, if_false):
        """Calls one of two `(function, *arguments)`."""
        return self.call(self.op("Switch", condition, self.op("Partial", *if_true), self.op("Partial", *if_false)))

    def output(self, *results):
        result = self._operand(results[0]) if len(results) == 1 else self.op("MakeTuple", *results)
        self.graph.output.add(name=result.encode())

    def _operand(self, operand):
        if isinstance(operand, GraphBuilder):
            return operand.name
        return operand if isinstance(operand, Name) else self.constant(operand)

    def _node(self, op_type, operands):
        inputs = [self._operand(operand).encode() for operand in operands]
        name = f"{self.name}:node_{next(self.model.numbers)}".encode()
        return Name(name.decode()), self.graph.node.add(
            input=inputs, output=[name], name=name, op_type=op_type.encode()
        )


class Builder(GraphBuilder):
    """A whole file, and its main graph. `message` is there to be changed at will."""

    def __init__(self):
        self.message = ModelMessage(
            ir_version=b"1.1", producer_name=b"MindSpore", model_version=b"2.10.0", mind_ir_version=3
        )
        self.numbers = itertools.count()
        super().__init__(self, self.message.graph, "net")

    def weight(self, name, array):
        full_name = Name(f"{self.name}:{name}")
        set_tensor(self.graph.parameter.add(name=full_name.encode()), np.asarray(array))
        return full_name

    def function(self, *inputs):
        """A further graph, followed by the names of its inputs."""
        function = GraphBuilder(self, self.message.functions.add(), f"function_{next(self.numbers)}")
        return function, *map(function.input, inputs)

    def save(self, path):
        path.write_bytes(self.message.SerializeToString())
        return path


def _set_type(tensor, dtype, shape):
    tensor.data_type = _DATA_TYPE[np.dtype(dtype)]
    tensor.dims.extend([-2] if shape is None else [-1 if size is None else size for size in shape])


def _declare(attribute, declared):
    if isinstance(declared, list):
        attribute.type = Kind.TUPLE
        for part in declared:
            _declare(attribute.values.add(), part)
    else:
        attribute.type = Kind.TENSORS
        _set_type(attribute.tensors.add(), *declared)
