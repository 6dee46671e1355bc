"""A custom operator has the derivative that its user gave it."""

from collections.abc import Sequence

from mindcc.ir import ops
from mindcc.ir.autodiff.rules import Cotangents, joint_vjp, or_zeros
from mindcc.ir.custom import Routine, custom
from mindcc.ir.value import Value


@joint_vjp(custom)
def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    routine: Routine = node.attrs["routine"]
    shares = routine.pull_back(list(map(or_zeros, grads, ops.results(node))), node)
    return [share if is_wanted else None for share, is_wanted in zip(shares, wanted, strict=True)]
