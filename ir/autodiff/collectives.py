"""The derivative of an exchange is that of the sum of all ranks' objectives, and is an exchange itself.

The cotangent of a turn is a turn, so the backward exchanges take place in the reverse order.
"""

from collections.abc import Callable, Sequence

from mindcc.ir import ops
from mindcc.ir.autodiff.rules import Cotangents, joint_vjp, or_zeros
from mindcc.ir.formulas.exchanges import Exchanges
from mindcc.ir.ops.collectives import Collective, all_gather, all_reduce, broadcast_from, reduce_scatter
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value

_Rule = Callable[[Exchanges, Value, Value], Value]


def _derivative(op: Collective) -> Callable[[_Rule], None]:
    def register(rule: _Rule) -> None:
        @joint_vjp(op)
        def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
            if not wanted[1]:
                return [grads[0], None]
            turn, out = ops.results(node)
            group = Exchanges(node.attrs["ranks"], grads[0] or stop_gradient(turn), ~node.attrs["label"])
            share = rule(group, or_zeros(grads[1], out), node)
            return [group.turn, share]

    return register


@_derivative(all_reduce)
def _(group: Exchanges, grad: Value, node: Value) -> Value:
    total = group.all_reduce(grad)
    if node.attrs["combiner"] == "add":
        return total
    is_chosen = ops.cast(ops.equal(node.args[1], ops.result(node, 1)), grad.dtype)
    return total * is_chosen / ops.maximum(group.all_reduce(is_chosen), 1)


@_derivative(all_gather)
def _(group: Exchanges, grad: Value, node: Value) -> Value:
    return group.reduce_scatter(grad)


@_derivative(reduce_scatter)
def _(group: Exchanges, grad: Value, node: Value) -> Value:
    return group.all_gather(grad)


@_derivative(broadcast_from)
def _(group: Exchanges, grad: Value, node: Value) -> Value:
    return ops.where(ops.equal(group.position(), node.attrs["root"]), group.all_reduce(grad), 0)
