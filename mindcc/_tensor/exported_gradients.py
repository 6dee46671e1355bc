"""What becomes of custom gradients and hooks while a model is traced for a file, which cannot hold Python."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from mindcc._tensor import scope
from mindcc.ir import autodiff, ops
from mindcc.ir.custom import custom
from mindcc.ir.graph import Graph, close, subgraphs
from mindcc.ir.ops import markers
from mindcc.ir.ops.markers import Pullback
from mindcc.ir.value import Value, next_serial

_hooked: ContextVar[list[Value]] = ContextVar("hooked")


@contextmanager
def exporting() -> Iterator[list[Value]]:
    """Gives the list of the values that get a hook meanwhile."""
    tokens = markers.is_exporting.set(True), _hooked.set([])
    try:
        yield _hooked.get()
    finally:
        markers.is_exporting.reset(tokens[0])
        _hooked.reset(tokens[1])


def note_hook(value: Value) -> None:
    _hooked.get([]).append(value)


def with_recorded_gradient(outputs: Sequence[Value], inputs: Sequence[Value], pullback: Pullback) -> list[Value]:
    """`with_gradient`, which runs `pullback` now and keeps its graph, if that is all there is to it.

    Whatever else it reads, such as weights, becomes a further input that gets no gradient.
    """
    since, count = next_serial(), len(outputs)
    given = [ops.parameter(x.type) for x in (*outputs, *outputs, *inputs)]
    nested = markers.is_exporting.set(False)  # a `bprop` may well call its own cell
    try:
        with scope.Scope() as trial:
            shares = pullback(given[:count], given[2 * count :], given[count : 2 * count], [True] * len(inputs))
        recorded = Graph.of(given, list(map(autodiff.or_zeros, shares, inputs)), since=since)
    except Exception:  # the user's code need not be fit for tracing: inference does without it
        return markers.with_gradient(outputs, inputs, markers.unrecorded)
    finally:
        markers.is_exporting.reset(nested)
    (graph,), read = close([recorded], since)
    if trial.writes or _calls_c(graph):
        return markers.with_gradient(outputs, inputs, markers.unrecorded)
    whole = Graph(graph.inputs, (*graph.outputs, *(autodiff.or_zeros(None, x) for x in read)), sizes=graph.sizes)
    return markers.with_gradient(outputs, [*inputs, *read], markers.Recorded(whole))


def _calls_c(graph: Graph) -> bool:
    """Then the file could not even be opened without that code."""
    return any(value.op is custom or any(map(_calls_c, subgraphs(value))) for value in graph.values)
