"""What the markers mean to differentiation, and recomputation, which is a custom gradient."""

from collections.abc import Sequence
from itertools import compress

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


@vjp(ops.provided, by=1)
def _(grad: Value, out: Value, passed: Value, x: Value) -> Value:
    return ops.provided(passed, grad)


@joint_vjp(custom_gradient)
def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    count, pullback = node.attrs["count"], node.attrs["pullback"]
    inputs = node.args[count:]
    if not any(wanted[count:]):
        return [None] * len(wanted)
    return [*[None] * count, *pullback(grads, inputs, ops.results(node), wanted[count:])]


def recomputed(outputs: Sequence[Value], since: int) -> list[Value]:
    """`outputs`, whose derivative computes the values from serial `since` on again, instead of keeping them."""

    def is_input(value: Value) -> bool:
        return value.op is ops.parameter or (value.serial < since and not value.is_constant and not value.type.parts)

    def pullback(grads: Cotangents, given: Sequence[Value], _: object, wanted: Sequence[bool]) -> Cotangents:
        again = [opaque(x, *filter(None, grads)) for x in given]
        wrt = list(compress(again, wanted))
        shares = backward(substitute(outputs, dict(zip(inputs, again, strict=True))), grads, wrt)
        found = {x: share for x, share in zip(wrt, shares, strict=True) if share}
        # All are finished before any is used, or the gradients of weights would keep what was recomputed to the end.
        return [opaque(found[x], *found.values()) if x in found else None for x in again]

    inputs = [value for value in walk(outputs, stop=is_input) if is_input(value)]
    return with_gradient(outputs, inputs, pullback)
