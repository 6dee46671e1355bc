"""What the markers mean to differentiation, and recomputation, which is a custom gradient."""

from collections.abc import Sequence

from mindcc.ir import ops
from mindcc.ir.autodiff.rules import Cotangents, joint_vjp, vjp
from mindcc.ir.autodiff.sweep import backward
from mindcc.ir.graph import walk
from mindcc.ir.ops.markers import custom_gradient, opaque, watch, with_gradient
from mindcc.ir.substitution import substitute
from mindcc.ir.value import Value


@vjp(watch)
@vjp(opaque)
def _pass_on(grad: Value, out: Value, *args: Value) -> Value:
    return grad


@joint_vjp(custom_gradient)
def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    count, pullback = node.attrs["count"], node.attrs["pullback"]
    inputs = node.args[count:]
    if not any(wanted[count:]):
        return [None] * len(wanted)
    if isinstance(pullback, _Recomputation):
        return [*[None] * count, *pullback(grads, inputs, (), wanted[count:])]
    return [*[None] * count, *pullback(grads, inputs, ops.results(node))]


def recomputed(outputs: Sequence[Value], since: int) -> list[Value]:
    """`outputs`, whose derivative computes the values from serial `since` on again, instead of keeping them."""

    def is_input(value: Value) -> bool:
        return value.op is ops.parameter or (value.serial < since and not value.is_constant and not value.type.parts)

    inputs = [value for value in walk(outputs, stop=is_input) if is_input(value)]
    return with_gradient(outputs, inputs, _Recomputation(inputs, outputs))


class _Recomputation:
    def __init__(self, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
        self.inputs, self.outputs = inputs, outputs

    def __call__(
        self, grads: Cotangents, inputs: Sequence[Value], outputs: Sequence[Value], wanted: Sequence[bool] = ()
    ) -> Cotangents:
        arrived = [grad for grad in grads if grad is not None]
        again = [opaque(x, *arrived) for x in inputs]
        wrt = [x for x, is_wanted in zip(again, wanted, strict=True) if is_wanted]
        shares = backward(substitute(self.outputs, dict(zip(self.inputs, again, strict=True))), grads, wrt)
        found = {x: share for x, share in zip(wrt, shares, strict=True) if share is not None}
        # All are finished before any is used, or the gradients of weights would keep what was recomputed to the end.
        return [opaque(found[x], *found.values()) if x in found else None for x in again]
