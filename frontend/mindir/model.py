"""A model that has been read and checked, and its translation into a graph for given input shapes."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mindcc.execution.described import Described
from mindcc.frontend.mindir import ranges
from mindcc.frontend.mindir.budget import Budget
from mindcc.frontend.mindir.calls import CallGraph, weights_open_to_writes
from mindcc.frontend.mindir.checks import check_names, check_operators
from mindcc.frontend.mindir.decode import decode
from mindcc.frontend.mindir.frozen import frozen_weights
from mindcc.frontend.mindir.interpreter import Interpreter
from mindcc.frontend.mindir.items import Closure, Item, Number, describe, host_dtype
from mindcc.frontend.mindir.memory import Cell, Memory, Place
from mindcc.frontend.mindir.plumbing import ROLES, Role
from mindcc.frontend.mindir.records import Declared, Module, TensorType, Token
from mindcc.frontend.model_file import Input, ModelFile, Result, flattened, reading, within_memory
from mindcc.ir import ops
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import Graph, State
from mindcc.ir.ops.markers import strip_markers
from mindcc.ir.value import Value

_log = logging.getLogger(__name__)


def read(path: Path) -> "Model":
    with reading(path):
        return Model(decode(path))


class Model(ModelFile):
    def __init__(self, module: Module) -> None:
        check_names(module)
        check_operators(module)
        super().__init__(_inputs(module))
        self.operators = Counter(
            node.operator for node in module.nodes() if ROLES.get(node.operator) in (None, Role.OWN)
        )
        self.outputs = tuple(Described(name, None, None) for name in ranges.output_names(module.input_comments))
        self.release = module.release
        self.description = f"MindIR from {'mindcc' if module.producer == 'mindcc' else f'MindSpore {module.release}'}"
        # A step that we exported goes on from the checkpoints of its twin in Python, and must round as that does.
        self.rounds_as_written = module.producer == "mindcc" and "Assign" in self.operators
        self.files, self.stored_bytes = module.files, _stored_bytes(module)
        self._module, self._weight_names = module, _weight_names(module)
        self.weights = {name: module.weights[full_name] for full_name, name in self._weight_names.items()}
        self._calls = CallGraph(module, _budget(module))
        # Shapes can decide a branch, and must not decide which weights are state.
        writable = weights_open_to_writes(module) if module.functions else set()
        self._state_names = {self._weight_names[name] for name in writable}
        if any(ROLES.get(node.operator) is Role.PRINT for node in module.nodes()):
            _log.warning("The model prints while it runs; the compiled model does not.")

    def frozen(self) -> set[str]:
        """The weights that training must leave alone."""
        return {self._weight_names[name] for name in frozen_weights(self._module)}

    def apply(self, inputs: Sequence[Value], weights: Mapping[str, Value]) -> tuple[Result, dict[str, Value]]:
        with within_memory():
            result, cells, memory = self._run(inputs, weights)
            return result, {name: cell.read() for name, cell in cells.items() if cell in memory.written}

    def _translate(self, inputs: Sequence[Value]) -> Graph:
        # A weight counts as a constant until it is seen to be written. As state, it may open further branches.
        while (graph := self._attempt(inputs)) is None:
            pass
        return strip_markers(graph)

    def _attempt(self, inputs: Sequence[Value]) -> Graph | None:
        """The graph, or None after finding more weights that are state."""
        initial = {name: ops.constant(array) for name, array in self.weights.items()}
        state = {name: ops.parameter(value.type, name) for name, value in initial.items() if name in self._state_names}
        result, cells, memory = self._run(inputs, initial | state)
        if written := {name for name, cell in cells.items() if cell in memory.written} - state.keys():
            self._state_names = self._state_names | written
            return None
        kept = [State(before, cells[name].read(), self.weights[name]) for name, before in state.items()]
        return Graph.of(inputs, list(flattened(result)), kept)

    def _run(self, inputs: Sequence[Value], weights: Mapping[str, Value]) -> tuple[Result, dict[str, Cell], Memory]:
        module, memory = self._module, Memory(_budget(self._module))
        pairs = self._with_constants(inputs)
        ranges.check(module.input_comments, {given.name: value.shape for given, value in pairs})
        cells = {name: Cell(memory, value) for name, value in weights.items()}
        as_declared = all(given.takes(value.shape) for given, value in pairs)
        shared = {full_name: cells[name] for full_name, name in self._weight_names.items()}
        interpreter = Interpreter(module, self._calls, memory, shared, checks_types=as_declared)
        result = interpreter.call(Closure(module.main, tuple(Cell(memory, value) for _, value in pairs)))
        passed = interpreter.passed.read()
        for cell in memory.written.intersection(cells.values()):
            memory.set(cell, ops.provided(passed, cell.read()))
        return _result(result, module.output_type, passed), cells, memory


def _inputs(module: Module) -> tuple[Input, ...]:
    found: dict[str, Input] = {}
    labels = ranges.labels(module.input_comments)
    for at, (full_name, type) in enumerate(zip(module.main.inputs, module.input_types, strict=True)):
        name = module.user_name(full_name) or "input"
        while name in found:
            name += f"_{at}"
        found[name] = Input(name, type.dtype, type.shape, labels[at])
    return tuple(found.values())


def _weight_names(module: Module) -> dict[str, str]:
    """The user's name for each weight, unless that is the whole name of another."""
    return {
        name: name if module.user_name(name) in module.weights else module.user_name(name) for name in module.weights
    }


def _result(item: Item, declared: Declared, passed: Value) -> Result:
    if isinstance(item, tuple):
        parts = declared if isinstance(declared, tuple) and len(declared) == len(item) else (None,) * len(item)
        return tuple(_result(x, type, passed) for x, type in zip(item, parts, strict=True) if x is not Token.TOKEN)
    if isinstance(item, Place):
        return ops.provided(passed, item.read())
    if isinstance(item, Number):
        dtype = declared.dtype if isinstance(declared, TensorType) else host_dtype(item)
        return ops.provided(passed, ops.scalar(item, dtype))
    if item is not None and item is not Token.TOKEN:
        raise UnsupportedError(f"The model returns {describe(item)}. Return only tensors and numbers.")
    return None


def _budget(module: Module) -> Budget:
    node_count = sum(1 + len(function.nodes) for function in module.graphs) + len(module.constants)
    return Budget(node_count, _stored_bytes(module))


def _stored_bytes(module: Module) -> int:
    return sum(x.nbytes for x in (*module.weights.values(), *module.constants.values()) if isinstance(x, np.ndarray))
