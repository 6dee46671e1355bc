"""Identities that speak to differentiation. They never fold, and `strip_markers` removes them before a graph is run."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from mindcc.ir.graph import Graph
from mindcc.ir.operator import Primitive, View
from mindcc.ir.ops.control import result, results
from mindcc.ir.rewrite import IsPrivate, rewrite, rule
from mindcc.ir.value import Type, Value

Pullback: TypeAlias = Callable[
    [Sequence[Value | None], Sequence[Value], Sequence[Value], Sequence[bool]], Sequence[Value | None]
]
"""`(grads, inputs, outputs, wanted)`: from the cotangents of the outputs to those of the inputs. None is zero."""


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


@Primitive
def custom_gradient(*values: Value, count: int, pullback: Pullback) -> Value:
    """The first `count` of `values`, as several results whose cotangents `pullback` hands to the other values."""
    types = Type.several([value.type for value in values[:count]])
    return Value(custom_gradient, types, values, {"count": count, "pullback": pullback})


def with_gradient(outputs: Sequence[Value], inputs: Sequence[Value], pullback: Pullback) -> list[Value]:
    """`outputs`, differentiated by `pullback` instead of by how they were computed."""
    if all(value.is_constant for value in (*outputs, *inputs)):
        return list(outputs)
    return results(custom_gradient(*outputs, *inputs, count=len(outputs), pullback=pullback))


@View
def opaque(x: Value, *after: Value) -> Value:
    """`x`, as a value that no pass knows to be `x`, and whose users run later than `after`. It is not a marker."""
    return x if x.is_constant else Value(opaque, x.type, (x, *after))


@opaque.evaluation
def _(x: object, *after: object) -> object:
    return x


def strip_markers(graph: Graph, *, for_export: bool = False) -> Graph:
    """An equal graph without markers. Only a code generator has a use for `opaque`."""
    return rewrite(graph, [drop_marker, _drop_opaque] if for_export else [drop_marker])


@rule(Marker, result)
def drop_marker(value: Value, _: IsPrivate) -> Value | None:
    if value.op is not result:
        return value.args[0]
    (several,) = value.args
    return several.args[int(value.attrs["index"])] if several.op is custom_gradient else None


@rule(opaque)
def _drop_opaque(value: Value, _: IsPrivate) -> Value:
    return value.args[0]
