"""An ONNX model that has been read and checked, and its translation into a graph."""

from collections import ChainMap, Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx

from mindcc.execution.described import Described
from mindcc.frontend.mindir.budget import Budget
from mindcc.frontend.model_file import ModelFile, Result, reading, within_memory
from mindcc.frontend.onnx import checks, standard
from mindcc.frontend.onnx.container import Content, bodies, load
from mindcc.frontend.onnx.interpreter import Scope
from mindcc.frontend.onnx.operators import random
from mindcc.frontend.onnx.operators.arguments import Datum
from mindcc.frontend.onnx.tensors import declared
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ModelError, UnsupportedError
from mindcc.ir.formulas.rearranging import select
from mindcc.ir.graph import SEED, Graph, State
from mindcc.ir.value import Type, Value


def read(path: Path) -> "Model":
    with reading(path):
        return Model(load(path))


class Model(ModelFile):
    """Its weights are the float initializers that can be learned. Scalars and settings stay constants."""

    def __init__(self, content: Content) -> None:
        message, initializers = content.message, content.initializers
        self._graph, self._opsets = message.graph, standard.opsets_of(message.opset_import)
        self._functions = {(standard.domain_of(x), x.name, x.overload): x for x in message.functions}
        # Old files list their weights among the inputs.
        super().__init__([declared(x, "input") for x in message.graph.input if x.name not in initializers])
        if len({given.name for given in self.inputs}) < len(self.inputs):
            raise ModelError("Two inputs have one name.")
        zipped = {name for node in message.graph.node if node.op_type == "ZipMap" for name in node.output}
        self.outputs = tuple(_declared_output(x, x.name in zipped) for x in message.graph.output)
        checks.check_operators(message, self._functions)
        checks.check_nibbles(message, content.nibbles)
        producer = f" from {message.producer_name} {message.producer_version}".rstrip() * bool(message.producer_name)
        self.description = f"ONNX, opset {self._opsets.get('', 'none')},{producer}".rstrip(",")
        self.operators = Counter(standard.full_name(node) for body in bodies(message) for node in body.node)
        self.files = content.files
        settings = checks.settings(message, self._functions)
        self.weights = {
            name: x for name, x in initializers.items() if x.dtype in dtypes.FLOATS and x.ndim and name not in settings
        }
        if not self.operators.keys().isdisjoint(random.OPERATORS):
            self.weights = {**self.weights, SEED: np.zeros(2, np.int64)}
        self._initializers = initializers
        self.stored_bytes = message.ByteSize() + sum(array.nbytes for array in initializers.values())

    def apply(self, inputs: Sequence[Value], weights: Mapping[str, Value]) -> tuple[Result, dict[str, Value]]:
        with within_memory():
            outputs = self._run(inputs, weights)
        written = {SEED: _advanced(weights[SEED])} if SEED in weights else {}
        return outputs[0] if len(outputs) == 1 else tuple(outputs), written

    def _translate(self, inputs: Sequence[Value]) -> Graph:
        kept = {SEED: ops.parameter(Type(dtypes.int64, (2,)), SEED)} if SEED in self.weights else {}
        state = [State(before, _advanced(before), self.weights[SEED]) for before in kept.values()]
        return Graph.of(inputs, self._run(inputs, kept), state)

    def _run(self, inputs: Sequence[Value], weights: Mapping[str, Value]) -> list[Value]:
        names: dict[str, Datum | None] = {name: ops.constant(array) for name, array in self._initializers.items()}
        names |= {**weights, **{given.name: value for given, value in self._with_constants(inputs)}}
        budget = Budget(self.operators.total(), self.stored_bytes)
        generator = (select(weights[SEED], 0, 0), select(weights[SEED], 0, 1)) if SEED in weights else None
        scope = Scope(self._functions, budget, self._opsets, ChainMap(names), generator)
        outputs = scope.run(self._graph.node, (output.name for output in self._graph.output))
        if not all(isinstance(output, Value) for output in outputs):
            raise UnsupportedError("An output is a sequence. Only tensors are supported: join or stack it.")
        return [output for output in outputs if isinstance(output, Value)]


def _advanced(generator: Value) -> Value:
    return generator + ops.constant([0, 1], dtypes.int64)


def _declared_output(output: onnx.ValueInfoProto, is_zipped: bool) -> Described:
    """A file need not give its outputs' types."""
    kind = output.type.WhichOneof("value")
    if is_zipped or not kind or (kind == "tensor_type" and not output.type.tensor_type.elem_type):
        return Described(output.name, dtypes.float32 if is_zipped else None, None)
    return declared(output, "output").described
