"""A model that has been read and checked, and its translation into a graph for given input shapes."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from mindcc.frontend.mindir import ranges
from mindcc.frontend.mindir.budget import Budget
from mindcc.frontend.mindir.calls import CallGraph, weights_open_to_writes
from mindcc.frontend.mindir.checks import check_names, check_operators
from mindcc.frontend.mindir.decode import decode
from mindcc.frontend.mindir.interpreter import Interpreter
from mindcc.frontend.mindir.items import Closure, Item, Number, describe, host_dtype
from mindcc.frontend.mindir.memory import Cell, Memory, Place
from mindcc.frontend.mindir.plumbing import ROLES, Role
from mindcc.frontend.mindir.records import Declared, Module, TensorType, Token, quote
from mindcc.ir import dims, ops
from mindcc.ir.dims import Shape
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ArgumentError, Error, ModelError, UnsupportedError
from mindcc.ir.graph import Graph, State
from mindcc.ir.value import Type, Value

_log = logging.getLogger(__name__)

Result: TypeAlias = "Value | tuple[Result, ...] | None"


@dataclass(frozen=True)
class Input:
    """None stands for a size, or a rank, that the file leaves open."""

    name: str
    dtype: DType
    shape: tuple[int | None, ...] | None

    def takes(self, shape: Shape) -> bool:
        if self.shape is None:
            return True
        return len(shape) == len(self.shape) and all(b in (None, a) for a, b in zip(shape, self.shape, strict=True))


def read(path: Path) -> "Model":
    try:
        with _within_memory():
            return Model(decode(path))
    except Error as error:
        raise type(error)(f"{str(path)!r}: {error}") from None


class Model:
    def __init__(self, module: Module) -> None:
        check_names(module)
        check_operators(module)
        self.inputs = _inputs(module)
        self.operators = Counter(
            node.operator for node in module.nodes() if ROLES.get(node.operator) in (None, Role.OWN)
        )
        self.producer, self.release = module.producer, module.release
        self.files = module.files
        self._module, self._weight_names = module, _weight_names(module)
        self.weights = {name: module.weights[full_name] for full_name, name in self._weight_names.items()}
        self._calls = CallGraph(module, Budget(module))
        # Shapes can decide a branch, and must not decide which weights are state.
        writable = weights_open_to_writes(module) if module.functions else set()
        self._state_names = {self._weight_names[name] for name in writable}
        if any(ROLES.get(node.operator) is Role.PRINT for node in module.nodes()):
            _log.warning("The model prints while it runs; the compiled model does not.")

    def graph(self, shapes: Sequence[Shape] | None = None) -> Graph:
        """The model for one shape per input; by default, for the declared ones."""
        shapes = [_declared_shape(given) for given in self.inputs] if shapes is None else shapes
        if len(shapes) != len(self.inputs):
            names = ", ".join(quote(given.name) for given in self.inputs)
            raise ArgumentError(f"The model has {len(self.inputs)} inputs ({names}), but got {len(shapes)} shapes.")
        types = [Type(x.dtype, tuple(map(dims.as_dim, shape))) for x, shape in zip(self.inputs, shapes, strict=True)]
        # A weight counts as a constant until it is seen to be written. As state, it may open further branches.
        with _within_memory():
            while (graph := self._translate(types)) is None:
                pass
        return graph

    def apply(self, inputs: Sequence[Value], weights: Mapping[str, Value]) -> tuple[Result, dict[str, Value]]:
        """The model as part of another graph: its result, and the new content of the weights that it writes."""
        with _within_memory():
            result, cells, memory = self._run(inputs, weights)
            return result, {name: cell.read() for name, cell in cells.items() if cell in memory.written}

    def _translate(self, types: Sequence[Type]) -> Graph | None:
        """The graph, or None after finding more weights that are state."""
        inputs = [ops.parameter(type, given.name) for type, given in zip(types, self.inputs, strict=True)]
        initial = {name: ops.constant(array) for name, array in self.weights.items()}
        state = {name: ops.parameter(value.type, name) for name, value in initial.items() if name in self._state_names}
        result, cells, memory = self._run(inputs, initial | state)
        if written := {name for name, cell in cells.items() if cell in memory.written} - state.keys():
            self._state_names = self._state_names | written
            return None
        kept = [State(before, cells[name].read(), self.weights[name]) for name, before in state.items()]
        return Graph.of(inputs, list(_flattened(result)), kept)

    def _run(self, inputs: Sequence[Value], weights: Mapping[str, Value]) -> tuple[Result, dict[str, Cell], Memory]:
        module, memory = self._module, Memory(Budget(self._module))
        pairs = list(zip(self.inputs, inputs, strict=True))
        ranges.check(module.input_comments, {given.name: value.shape for given, value in pairs})
        cells = {name: Cell(memory, value) for name, value in weights.items()}
        as_declared = all(given.takes(value.shape) for given, value in pairs)
        shared = {full_name: cells[name] for full_name, name in self._weight_names.items()}
        interpreter = Interpreter(module, self._calls, memory, shared, checks_types=as_declared)
        result = interpreter.call(Closure(module.main, tuple(Cell(memory, value) for value in inputs)))
        return _result(result, module.output_type), cells, memory


@contextmanager
def _within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise ModelError("There is not enough memory to read the model.") from None


def _inputs(module: Module) -> tuple[Input, ...]:
    found: dict[str, Input] = {}
    for at, (full_name, type) in enumerate(zip(module.main.inputs, module.input_types, strict=True)):
        name = module.user_name(full_name) or "input"
        while name in found:
            name += f"_{at}"
        found[name] = Input(name, type.dtype, type.shape)
    return tuple(found.values())


def _declared_shape(given: Input) -> Shape:
    if given.shape is None or None in given.shape:
        raise ArgumentError(
            f"The input {quote(given.name)} is {TensorType(given.dtype, given.shape)}, with sizes that the file "
            "leaves open. Give its shape with --shape, or with shapes= in Python."
        )
    return tuple(size or 0 for size in given.shape)


def _weight_names(module: Module) -> dict[str, str]:
    """The user's name for each weight, unless that is the whole name of another."""
    return {
        name: name if module.user_name(name) in module.weights else module.user_name(name) for name in module.weights
    }


def _result(item: Item, declared: Declared) -> Result:
    if isinstance(item, tuple):
        parts = declared if isinstance(declared, tuple) and len(declared) == len(item) else (None,) * len(item)
        return tuple(_result(part, type) for part, type in zip(item, parts, strict=True) if part is not Token.TOKEN)
    if isinstance(item, Place):
        return item.read()
    if isinstance(item, Number):
        return ops.scalar(item, declared.dtype if isinstance(declared, TensorType) else host_dtype(item))
    if item is not None and item is not Token.TOKEN:
        raise UnsupportedError(f"The model returns {describe(item)}. Return only tensors and numbers.")
    return None


def _flattened(result: Result) -> Iterator[Value]:
    if isinstance(result, tuple):
        for part in result:
            yield from _flattened(part)
    elif result is not None:
        yield result
