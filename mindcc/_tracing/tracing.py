"""Runs a Python function on unknown tensors, and so records it as a graph."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mindcc._tensor import scope, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.dtype import numpy_type
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.recording import record
from mindcc._tensor.reports import Report
from mindcc._tensor.scope import Stamped
from mindcc._tensor.tensor import Tensor
from mindcc._tensor.trace import Trace
from mindcc._tracing import capture
from mindcc._tracing.bindings import Bindings
from mindcc.ir import dims, ops
from mindcc.ir.assumptions import assuming
from mindcc.ir.dims import Shape
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import Graph, State
from mindcc.ir.ops.markers import strip_markers, watch
from mindcc.ir.specialise import specialise
from mindcc.ir.value import Type, Value

_log = logging.getLogger(__name__)


def is_input(leaf: object) -> bool:
    """Whether an argument becomes an input of the graph. All others are built into it, or are its state."""
    if not isinstance(leaf, Tensor) or isinstance(leaf, Parameter):
        return False
    return not (vars(leaf).get("const_arg") or leaf._gradient_hooks)


@dataclass(frozen=True)
class Output:
    """Stands in a function's result for an output of its graph: a tensor, or a size that Python gets as `int`."""

    index: int
    is_size: bool = False


@dataclass(frozen=True)
class Traced:
    inputs: Sequence[Value]  # one for each distinct tensor among the arguments
    outputs: Sequence[Value]
    result: Any  # what the function returned, with an `Output` for each tensor
    written_inputs: Mapping[int, Value]  # what the function left in those that it wrote in place
    state: Mapping[Tensor, tuple[Value, Value]]  # before and after, for each outer tensor that it used
    stamps: Mapping[Stamped, Hashable]
    bindings: Bindings
    passed: Value  # what its results must wait for, such as assertions
    reports: Sequence[Report]

    def graph(self, frozen: Collection[Tensor] = (), extra_outputs: Sequence[Value] = ()) -> Graph:
        """Ready to compile or export. The `frozen` tensors are built in, and the others are its state, in order."""
        outputs = [ops.provided(self.passed, output) for output in (*self.outputs, *extra_outputs)]
        state = [
            State(before, after if after is before else ops.provided(self.passed, after), tensor._array())
            for tensor, (before, after) in self.state.items()
        ]
        if self.reports:
            _log.warning("%s is left out of the standalone model.", self.reports[0].subject)
        graph = Graph.of(self.inputs, outputs, state)
        known = set(graph.parameters)
        if any(value.op is ops.parameter and value not in known for value in graph.values):
            raise blamed(
                UnsupportedError("The function uses a tensor that escaped from other compiled code. Return it instead.")
            )
        return specialise(strip_markers(graph), {self.state[tensor][0]: tensor._value for tensor in frozen})

    @property
    def read_only(self) -> list[Tensor]:
        return [tensor for tensor, (before, after) in self.state.items() if after is before]

    @property
    def differentiated(self) -> list[Tensor]:
        """The tensors by which it takes gradients, and which are therefore about to change."""
        graph = Graph.of(self.inputs, [*self.outputs, *(after for _, after in self.state.values())])
        watched = {value.args[0] for value in graph.values if value.op is watch}
        return [tensor for tensor, (before, _) in self.state.items() if before in watched]


def trace(
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any] | None = None,
    shapes: Sequence[Shape] | None = None,
    max_length: int | None = None,
) -> Traced:
    """Only the types of the tensors among the arguments matter; `shapes` may give them symbolic sizes."""
    if not scope.current():
        record.settle()
    arguments = (tuple(args), dict(kwargs or {}))
    names = input_names(function, *arguments)
    shapes = [tensor.shape for tensor in names] if shapes is None else shapes
    return assuming(partial(_trace, function, arguments, names), shapes, max_length)


def _trace(
    function: Callable[..., Any], arguments: Any, names: Mapping[Tensor, str], shapes: Sequence[Shape]
) -> Traced:
    leaves, structure = trees.flatten(arguments)
    types = {tensor: Type(numpy_type(tensor.dtype), shape) for tensor, shape in zip(names, shapes, strict=True)}
    variables: set[Tensor] = set()
    while True:
        with Trace(variables) as recording:
            bindings = recording.bindings = Bindings()
            bindings.note((function, getattr(function, "__self__", None), *leaves))
            passed = recording.passed = Tensor(True)
            inputs = [ops.parameter(types[tensor], name) for tensor, name in names.items()]
            inner = dict(zip(names, map(Tensor._of, inputs), strict=True))
            given, named = trees.unflatten(structure, [inner[leaf] if is_input(leaf) else leaf for leaf in leaves])
            outputs: list[Value] = []
            result = trees.map_leaves(_output_taker(outputs), capture.converted(function)(*given, **named))
            *finals, met = (tensor._value for tensor in (*inner.values(), passed))
        # An outer tensor that is no Parameter counts as a constant, until it turns out to be written.
        if recording.writes.keys() <= recording.before.keys():
            break
        variables |= recording.writes.keys()
    written = {at: final for at, final in enumerate(finals) if final is not inputs[at]}
    state = {tensor: (before, recording.writes.get(tensor, before)) for tensor, before in recording.before.items()}
    bindings.finish()
    return Traced(inputs, outputs, result, written, state, recording.stamps, bindings, met, recording.reports)


def _output_taker(outputs: list[Value]) -> Callable[[Any], Any]:
    def take(leaf: Any) -> Any:
        if isinstance(leaf, Tensor | dims.Formula):
            outputs.append(leaf._value if isinstance(leaf, Tensor) else ops.dimension(size=leaf))
            return Output(len(outputs) - 1, isinstance(leaf, dims.Formula))
        if isinstance(leaf, np.ndarray | np.generic | str | bytes | float | int | None) or not _holds_tensors(leaf):
            return leaf
        raise blamed(
            UnsupportedError(
                f"Compiled code cannot return tensors inside a {type(leaf).__name__}. Use a tuple, a list or a dict."
            )
        )

    return take


def _holds_tensors(thing: object) -> bool:
    fields = thing if isinstance(thing, set | frozenset) else getattr(thing, "__dict__", {}).values()
    return any(is_input(leaf) and not leaf._value.is_constant for leaf in trees.leaves(list(fields)))


def input_names(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[Tensor, str]:
    """The distinct tensors among the arguments, in order, each named after the parameter that takes it."""
    try:
        called = getattr(function, "__wrapped__", function) if hasattr(function, "_specialisations") else function
        cell = called if inspect.ismethod(called) else getattr(called, "__self__", called)
        parameters = inspect.signature(getattr(cell, "construct", called)).parameters.values()
        known = [found.name for found in parameters if found.kind <= found.POSITIONAL_OR_KEYWORD]
    except (TypeError, ValueError):
        known = []
    labels = [*known[: len(args)], *(f"input{at}" for at in range(len(known), len(args))), *kwargs]
    names: dict[Tensor, str] = {}
    for label, argument in zip(labels, (*args, *kwargs.values()), strict=True):
        for at, tensor in enumerate(filter(is_input, trees.leaves(argument))):
            name = label if tensor is argument else f"{label}{at}"
            while name in names.values():
                name += "_"
            names.setdefault(tensor, name)
    return names
