"""The nodes that only records have: a `call` of a small graph, and the elements that a parameter has `held`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from mindcc.ir import autodiff, ops
from mindcc.ir.autodiff.rules import Cotangents, joint_vjp
from mindcc.ir.custom import custom
from mindcc.ir.dtypes import Array
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.operator import Primitive, parameter
from mindcc.ir.ops.markers import watch
from mindcc.ir.substitution import substitute
from mindcc.ir.value import Type, Value, current_origin, origin


@dataclass(frozen=True, eq=False)
class Form:
    """A closed graph. Each call of it brings `literals` of its own, in place of those that it was traced with."""

    graph: Graph
    literals: tuple[Value, ...] = ()

    @cached_property
    def type(self) -> Type:
        types = [output.type for output in self.graph.outputs]
        return types[0] if len(types) == 1 else Type.several(types)

    @cached_property
    def calls_users_code(self) -> bool:
        """Then so may its derivative."""
        return _has_custom(self.graph)

    def inlined(self, args: Sequence[Value], literals: Sequence[Value]) -> list[Value]:
        """Its results. Values of its own belong to the layer that is current."""
        new = dict(zip((*self.graph.inputs, *self.literals), (*args, *literals), strict=True))
        if self.graph.sizes:
            return substitute(self.graph.outputs, new, self.graph.sizes)
        for value in self.graph.values:
            if value not in new:
                with origin(value.origin or current_origin()):
                    new[value] = value.op(*[new[x] for x in value.args], **value.attrs) if value.args else value
        return [new[output] for output in self.graph.outputs]


@Primitive
def call(*args: Value, form: Form, literals: tuple[Value, ...]) -> Value:
    return Value(call, form.type, args, {"form": form, "literals": literals})


def results_of(node: Value) -> list[Value]:
    """Of a call. This is `ops.results`, without its checks."""
    parts = node.type.parts
    return [Value(ops.result, part, (node,), {"index": at}) for at, part in enumerate(parts)] if parts else [node]


@call.evaluation
def _(*arrays: Array, form: Form, literals: tuple[Value, ...]) -> Any:
    graph = form.graph
    if literals is not form.literals:
        graph = Graph.of(graph.inputs, form.inlined(graph.inputs, literals))
    results = evaluate(graph, arrays)
    return results if form.type.parts else results[0]


@joint_vjp(call)
def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    args = [watch(arg) if is_wanted else arg for arg, is_wanted in zip(node.args, wanted, strict=True)]
    variables = [arg for arg, is_wanted in zip(args, wanted, strict=True) if is_wanted]
    shares = iter(autodiff.backward(node.attrs["form"].inlined(args, node.attrs["literals"]), grads, variables))
    return [next(shares) if is_wanted else None for is_wanted in wanted]


_type_of = lru_cache(4096)(Type)


@Primitive
def held(*, array: Array) -> Value:
    """Elements that never fold. `array` may be memory that compiled code writes, so `release` it before that."""
    return Value(held, _type_of(array.dtype, array.shape), (), {"array": array})


@held.evaluation
def _(array: Array) -> Array:
    return array.copy()


def resolve(value: Value, array: Array) -> None:
    """Makes a pending value the constant that it has turned out to be, for all who hold it."""
    value.data, value.op, value.args, value.attrs = array, ops.constant, (), {}


def release(leaf: Value) -> None:
    if leaf.op is held:
        resolve(leaf, leaf.attrs["array"].copy())


def stand_in(value: Value) -> Value:
    return parameter(value.type)


def _has_custom(graph: Graph) -> bool:
    return any(value.op is custom or any(map(_has_custom, subgraphs(value))) for value in graph.values)
