"""Identities that speak to differentiation. They never fold, and `strip_markers` removes them before a graph is used."""

from mindcc.ir.graph import Graph
from mindcc.ir.operator import Primitive
from mindcc.ir.rewrite import IsPrivate, rewrite, rule
from mindcc.ir.value import Value


class Marker(Primitive[...]):
    """Its result has the elements of its first argument."""

    evaluate = staticmethod(lambda x, *others, **attrs: x)


@Marker
def watch(x: Value) -> Value:
    """Something to differentiate by. What is computed from it stays a graph, even if `x` is a constant."""
    return Value(watch, x.type, (x,))


@Marker
def stop_gradient(x: Value) -> Value:
    return x if x.is_constant else Value(stop_gradient, x.type, (x,))


def strip_markers(graph: Graph) -> Graph:
    return rewrite(graph, [_drop_marker])


@rule(Marker)
def _drop_marker(value: Value, is_private: IsPrivate) -> Value:
    return value.args[0]
