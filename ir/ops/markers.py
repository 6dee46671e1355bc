"""Identities that speak to differentiation. They never fold, and `strip_markers` removes them before a graph is run."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, TypeAlias

from mindcc.ir import dtypes
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import Graph
from mindcc.ir.operator import Primitive, View, axis_indices
from mindcc.ir.ops.control import result, results
from mindcc.ir.ops.creation import full
from mindcc.ir.ops.movement import squeeze
from mindcc.ir.ops.reduction import Axes, reduce
from mindcc.ir.rewrite import IsPrivate, rewrite, rule
from mindcc.ir.substitution import inline
from mindcc.ir.value import Type, Value

Pullback: TypeAlias = Callable[
    [Sequence[Value | None], Sequence[Value], Sequence[Value], Sequence[bool]], Sequence[Value | None]
]
"""`(grads, inputs, outputs, wanted)`: from the cotangents of the outputs to those of the inputs. None is zero."""

is_exporting: ContextVar[bool] = ContextVar("is_exporting", default=False)


@dataclass(frozen=True)
class Recorded:
    """A pullback that a file can hold: a graph from `(*grads, *outputs, *inputs)` to a share for each input."""

    graph: Graph

    def __call__(
        self, grads: Sequence[Value | None], inputs: Sequence[Value], outputs: Sequence[Value], _: object
    ) -> Sequence[Value]:
        filled = (grad or full(output.shape, 0, output.dtype) for grad, output in zip(grads, outputs, strict=True))
        return inline(self.graph, [*filled, *outputs, *inputs])


def unrecorded(grads: object, inputs: object, outputs: Sequence[Value], wanted: object) -> Sequence[Value]:
    """Stands in for a pullback that a file could not hold."""
    raise UnsupportedError(
        f"The loaded graph cannot be differentiated through {outputs[0].origin!r}: its file lacks a gradient hook, or "
        "a custom gradient that needs Python. Differentiate the original cell, or export it without that."
    )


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


@Marker
def found_first(extremes: Value, x: Value, *, axes: tuple[int, ...]) -> Value:
    """The `extremes` of `x` over `axes`. The first element that equals one gets its whole gradient."""
    if extremes.is_constant or x.dtype not in dtypes.FLOATS:
        return extremes
    return Value(found_first, extremes.type, (extremes, x), {"axes": axis_indices(axes, x.rank)})


def first_extreme(x: Value, combiner: Literal["maximum", "minimum"], axes: Axes, keepdims: bool = False) -> Value:
    """`combine`, for extremes that come with a position: elements that tie do not share the gradient."""
    axes = axis_indices(axes, x.rank)
    extremes = found_first(reduce(x, combiner, axes), x, axes=axes)
    return extremes if keepdims else squeeze(extremes, axes)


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


def strip_markers(graph: Graph) -> Graph:
    """An equal graph without markers, unless it is being exported: a file keeps them."""
    return graph if is_exporting.get() else rewrite(graph, [drop_marker])


@rule(Marker, result)
def drop_marker(value: Value, _: IsPrivate) -> Value | None:
    if value.op is not result:
        return value.args[0]
    (several,) = value.args
    return several.args[int(value.attrs["index"])] if several.op is custom_gradient else None
