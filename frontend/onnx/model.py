"""An ONNX model that has been read and checked, and its translation into a graph."""

from collections import ChainMap, Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from mindcc.frontend.mindir.budget import Budget
from mindcc.frontend.model_file import ModelFile, Result, reading, within_memory
from mindcc.frontend.onnx import checks, standard
from mindcc.frontend.onnx.container import Content, bodies, load
from mindcc.frontend.onnx.interpreter import Scope
from mindcc.frontend.onnx.tensors import declared
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ModelError
from mindcc.ir.graph import Graph
from mindcc.ir.value import Value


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
        for output in (output for output in message.graph.output if output.type.WhichOneof("value")):
            if not output.type.HasField("tensor_type") or output.type.tensor_type.elem_type:
                declared(output, "output")
        checks.check_operators(message, self._functions)
        producer = f" from {message.producer_name} {message.producer_version}".rstrip() * bool(message.producer_name)
        self.description = f"ONNX, opset {self._opsets.get('', 'none')},{producer}".rstrip(",")
        self.operators = Counter(standard.full_name(node) for body in bodies(message) for node in body.node)
        self.files = content.files
        settings = checks.settings(message, self._functions)
        self.weights = {
            name: x for name, x in initializers.items() if x.dtype in dtypes.FLOATS and x.ndim and name not in settings
        }
        self._initializers = initializers
        self.stored_bytes = message.ByteSize() + sum(array.nbytes for array in initializers.values())

    def apply(self, inputs: Sequence[Value], weights: Mapping[str, Value]) -> tuple[Result, dict[str, Value]]:
        with within_memory():
            outputs = self._run(inputs, weights)
        return outputs[0] if len(outputs) == 1 else tuple(outputs), {}

    def _translate(self, inputs: Sequence[Value]) -> Graph:
        return Graph.of(inputs, self._run(inputs, {}))

    def _run(self, inputs: Sequence[Value], weights: Mapping[str, Value]) -> list[Value]:
        names: dict[str, Value | None] = {name: ops.constant(array) for name, array in self._initializers.items()}
        names |= {**weights, **{given.name: value for given, value in self._with_constants(inputs)}}
        budget = Budget(self.operators.total(), self.stored_bytes)
        scope = Scope(self._functions, budget, self._opsets, ChainMap(names))
        return scope.run(self._graph.node, (output.name for output in self._graph.output))
