"""Gives some parameters of a graph known values, and computes what follows from them."""

from collections.abc import Mapping
from dataclasses import replace

from mindcc.ir import ops
from mindcc.ir.graph import Graph
from mindcc.ir.rewrite import IsPrivate, Rule, rewrite, rule
from mindcc.ir.value import Value


def specialise(graph: Graph, known: Mapping[Value, Value]) -> Graph:
    """`graph` without the parameters that `known` replaces by constants. Branches and loops get to see those too."""
    substitute = Rule(lambda value, _: known.get(value), (ops.parameter,))
    graph = replace(
        graph,
        inputs=tuple(value for value in graph.inputs if value not in known),
        state=tuple(state for state in graph.state if state.before not in known),
    )
    return rewrite(graph, (substitute, _pass_constants_in))


@rule(ops.cond, ops.while_loop, ops.scan)
def _pass_constants_in(value: Value, is_private: IsPrivate) -> Value | None:
    attrs = value.attrs
    if value.op is ops.scan:
        first = attrs["carried"] + attrs["sliced"]
    else:
        first = 1 if value.op is ops.cond else len(value.type.parts)
    fixed = value.args[first:]
    if not any(arg.is_constant for arg in fixed):
        return None

    def inside(body: Graph) -> Graph:
        pairs = zip(body.inputs[-len(fixed) :], fixed, strict=True)
        return specialise(body, {inner: outer for inner, outer in pairs if outer.is_constant})

    settings = {name: inside(x) if isinstance(x, Graph) else x for name, x in attrs.items()}
    return value.op(*value.args[:first], *(arg for arg in fixed if not arg.is_constant), **settings)
