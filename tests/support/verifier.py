"""Checks that a graph is well formed. A failure is a fault of mindcc, never of its user."""

from collections.abc import Set

from mindcc.ir import dims, ops
from mindcc.ir.graph import Graph, subgraphs, symbols_of
from mindcc.ir.value import Value


class MalformedGraphError(AssertionError):
    pass


def verify(graph: Graph, outer_symbols: Set[dims.Symbol] = frozenset()) -> None:
    parameters = set(graph.parameters)
    _require(len(parameters) == len(graph.parameters), "a parameter is listed twice")
    _require(all(value.op is ops.parameter for value in parameters), "an input is not a parameter")
    for state in graph.state:
        same = state.before.type == state.after.type == ops.constant(state.initial).type
        _require(same, f"state of {state.before.type} changes its type")
    known = set(outer_symbols).union(*map(symbols_of, parameters))
    for value in graph.values:
        _require(symbols_of(value) <= known, f"{value} needs a size that is not known yet")
        if value.op is ops.parameter:
            _require(value in parameters, f"{value} is not an input")
        elif not value.is_constant:
            _require(value.op(*value.args, **value.attrs).type == value.type, f"{value} breaks its shape rule")
        for body in subgraphs(value):
            _verify_call(value, body)
            verify(body, known)
        known |= {symbol for symbol, count in graph.sizes if count is value}


def _verify_call(value: Value, body: Graph) -> None:
    operands = value.args[1:] if value.op is ops.cond else value.args
    _require([x.dtype for x in operands] == [x.dtype for x in body.inputs], f"{value} does not match its body's inputs")
    _require(not body.state, f"the body of {value} has state")


def _require(holds: bool, complaint: str) -> None:
    if not holds:
        raise MalformedGraphError(complaint)
