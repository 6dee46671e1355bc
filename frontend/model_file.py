"""What every command knows of a model's file, whatever its format."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from mindcc.execution import arguments
from mindcc.execution.cache import Stamp
from mindcc.execution.described import Described
from mindcc.ir import dims, ops
from mindcc.ir.assumptions import assuming
from mindcc.ir.dims import Shape
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ArgumentError, Error, ModelError, ShapeError
from mindcc.ir.graph import Graph, State
from mindcc.ir.recognition import recognise
from mindcc.ir.value import Type, Value
from mindcc.ir.widening import widen_graph

Result: TypeAlias = "Value | tuple[Result, ...] | None"


@dataclass(frozen=True)
class Input:
    """None stands for a size, or a rank, that the file leaves open. `labels` are the file's names for the axes."""

    name: str
    dtype: DType
    shape: tuple[int | None, ...] | None
    labels: tuple[str, ...] = ()

    @property
    def described(self) -> Described:
        sizes = (self.label(at) or None if size is None else size for at, size in enumerate(self.shape or ()))
        return Described(self.name, self.dtype, None if self.shape is None else tuple(sizes))

    @property
    def declared(self) -> str:
        return self.described.type

    def label(self, axis: int) -> str:
        return self.labels[axis] if axis < len(self.labels) else ""

    def takes(self, shape: Shape) -> bool:
        if self.shape is None:
            return True
        return len(shape) == len(self.shape) and all(b in (None, a) for a, b in zip(shape, self.shape, strict=True))


class ModelFile(ABC):
    """`inputs` are those that a caller gives; `files` lie beside the model, and hold more of it."""

    outputs: tuple[Described, ...]  # none, if the file does not say
    description: str
    operators: Counter[str]
    weights: Mapping[str, Array]
    files: Mapping[Path, Stamp]
    stored_bytes: int
    rounds_as_written = False  # or else its float16 norms and sums are kept from overflowing

    def __init__(self, inputs: Sequence[Input]) -> None:
        self.inputs = self._all_inputs = tuple(inputs)
        self._constants: dict[str, Array] = {}

    @property
    def output_names(self) -> tuple[str, ...]:
        return tuple(output.name for output in self.outputs)

    def bind(self, constants: Mapping[str, object]) -> None:
        """Builds these inputs in, so that they are inputs no longer."""
        inputs = {given.name: given for given in self.inputs}
        for name, content in constants.items():
            if name not in inputs:
                names = ", ".join(repr(given.name) for given in self._all_inputs) or "none"
                raise ArgumentError(f"The model has no input {name!r} to make a constant. It has: {names}.")
            given, array = inputs[name], arguments.convert(inputs[name], content)
            if not given.takes(array.shape):
                raise ShapeError(f"Input {name!r} expects {given.declared}, but its constant is {list(array.shape)}.")
            self._constants[name] = array
        self.inputs = tuple(given for given in self.inputs if given.name not in constants)

    def graph(self, shapes: Sequence[Shape] | None = None, max_length: int | None = None) -> Graph:
        """The model for as much of one shape per input as it takes; by default, for the declared ones."""
        with within_memory():
            graph = self._assuming(self._translate, shapes, max_length)
            graph = recognise(graph if self.rounds_as_written else widen_graph(graph))
        return replace(graph, names=self.output_names)

    def graph_with_weights(self, shapes: Sequence[Shape] | None = None, max_length: int | None = None) -> Graph:
        """With every weight as state under its name, so that a file of it can be trained further."""

        def translate(inputs: Sequence[Value]) -> Graph:
            before = {name: ops.parameter(Type(x.dtype, x.shape), name) for name, x in self.weights.items()}
            result, written = self.apply(inputs, before)
            state = [State(value, written.get(name, value), self.weights[name]) for name, value in before.items()]
            return replace(Graph.of(inputs, list(flattened(result)), state), names=self.output_names)

        return self._assuming(translate, shapes, max_length)

    def _assuming(
        self, translate: Callable[[Sequence[Value]], Graph], shapes: Sequence[Shape] | None, max_length: int | None
    ) -> Graph:
        shapes = [_declared_shape(given) for given in self.inputs] if shapes is None else shapes
        if len(shapes) != len(self.inputs):
            names = ", ".join(repr(given.name) for given in self.inputs)
            raise ArgumentError(f"The model has {len(self.inputs)} inputs ({names}), but got {len(shapes)} shapes.")

        def trace(found: Sequence[Shape]) -> Graph:
            pairs = zip(self.inputs, found, strict=True)
            return translate([ops.parameter(Type(given.dtype, shape), given.name) for given, shape in pairs])

        return assuming(trace, [tuple(map(dims.as_dim, shape)) for shape in shapes], max_length)

    @abstractmethod
    def apply(self, inputs: Sequence[Value], weights: Mapping[str, Value]) -> tuple[Result, dict[str, Value]]:
        """The model as part of another graph: its result, and the new content of the weights that it writes."""

    @abstractmethod
    def _translate(self, inputs: Sequence[Value]) -> Graph: ...

    def _with_constants(self, inputs: Sequence[Value]) -> list[tuple[Input, Value]]:
        """Each of the file's inputs, with its value."""
        values = {given.name: value for given, value in zip(self.inputs, inputs, strict=True)}
        values |= {name: ops.constant(array) for name, array in self._constants.items()}
        return [(given, values[given.name]) for given in self._all_inputs]


def flattened(result: Result) -> Iterator[Value]:
    if isinstance(result, tuple):
        for part in result:
            yield from flattened(part)
    elif result is not None:
        yield result


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in each error."""
    try:
        with within_memory():
            yield
    except Error as error:
        raise type(error)(f"{str(path)!r}: {error}") from None


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise ModelError("There is not enough memory to read the model.") from None


def _declared_shape(given: Input) -> Shape:
    if given.shape is None or None in given.shape:
        raise ArgumentError(
            f"Input {given.name!r} is {given.declared}, with sizes that the file leaves open. Give them."
        )
    return tuple(size or 0 for size in given.shape)
