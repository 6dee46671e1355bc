"""The main graph of a file: its inputs, its weights and their writes, and its nested output."""

from collections.abc import Collection, Sequence
from typing import Any, TypeAlias

from mindcc.frontend.mindir import ranges
from mindcc.frontend.mindir.records import Token
from mindcc.frontend.mindir.writer.bodies import Body
from mindcc.frontend.mindir.writer.nodes import File, Function, Name
from mindcc.ir.given_sizes import readings
from mindcc.ir.graph import Graph, State, walk
from mindcc.ir.value import Value

Nesting: TypeAlias = "int | tuple[Nesting, ...] | None"
"""How a model returns its outputs: each integer is the position of one."""


def write_main(
    file: File, graph: Graph, nesting: Nesting, frozen: Collection[Value], labels: Sequence[Sequence[str]]
) -> None:
    """Every write waits for all else to be computed, so it cannot reach a value that is still needed."""
    main, body = file.main, Body(file.main)
    written = [state for state in graph.state if state.after is not state.before]
    used = set(walk([*graph.roots[: len(graph.sizes)], *graph.outputs, *(state.after for state in written)]))
    weights = {
        state: file.weight(state.before.attrs["name"] or "weight", state.initial, state.before in frozen)
        for state in graph.state
        if state.before in used or state in written
    }
    shapes = [value.shape for value in graph.inputs]
    for value, comment in zip(graph.inputs, ranges.describe(shapes, labels, graph.names), strict=True):
        body.names[value] = main.input(value.type, file.unique(value.attrs["name"] or "input"), comment)
    for reading in readings(shapes):
        body.sizes.take_from_axis(body.names[graph.inputs[reading.input]], reading)
    for state, weight in weights.items():
        if state.before in used:
            loaded = main.op("Load", weight, Token.TOKEN, declared=state.before.type)
            is_written = state.after is not state.before
            body.names[state.before] = (
                main.op("TensorMove", loaded, declared=state.before.type) if is_written else loaded
            )
    body.write(Graph(graph.inputs, graph.outputs, tuple(written), graph.sizes))
    outputs = [body.names[value] for value in graph.outputs]
    result = main.operand(_nested(nesting, outputs))
    if written:
        token = _assign(main, outputs, [(weights[state], body.names[state.after], state) for state in written])
        result = main.op("Depend", result, token, side_effect_propagate=1)
    main.output(result)


def _assign(main: Function, outputs: Sequence[Name], writes: Sequence[tuple[Name, Name, State]]) -> Name:
    token = main.op("UpdateState", Token.TOKEN, (*outputs, *(content for _, content, _ in writes)))
    for weight, content, state in writes:
        assignment = main.op("Assign", weight, content, token, declared=state.before.type, side_effect_mem=True)
        token = main.op("UpdateState", token, assignment)
    return token


def _nested(nesting: Nesting, outputs: Sequence[Name]) -> Any:
    if isinstance(nesting, tuple):
        return tuple(_nested(part, outputs) for part in nesting)
    return None if nesting is None else outputs[nesting]
