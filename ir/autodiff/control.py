"""Derivatives of branches and loops."""

from collections.abc import Sequence
from itertools import compress

from mindcc.ir import dtypes, ops
from mindcc.ir.autodiff.rules import Cotangents, joint_vjp, or_zeros
from mindcc.ir.autodiff.scan import ReverseScan, active_inputs
from mindcc.ir.autodiff.sweep import gradients
from mindcc.ir.graph import Graph
from mindcc.ir.substitution import inline, substitute
from mindcc.ir.value import Value, next_serial


@joint_vjp(ops.cond)
def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    """The branch that was taken runs again, followed by its derivative."""
    condition, *operands = node.args
    since = next_serial()
    if_true, if_false = (
        _pull_through(node.attrs[name], operands, grads, wanted[1:]) for name in ("if_true", "if_false")
    )
    return _dealt(ops.trace_cond(condition, if_true, if_false, since), wanted)


@joint_vjp(ops.scan)
def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    return ReverseScan(node, grads, wanted).shares()


@joint_vjp(ops.while_loop)
def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    """Nothing can be kept for an unknown number of turns, so each is reached anew from the start: quadratic time."""
    body: Graph = node.attrs["body"]
    carried = len(body.outputs)
    initial, fixed = node.args[:carried], node.args[carried:]
    active = active_inputs(body, carried, wanted)
    moving = sum(active[:carried])

    def run(limit: Value | None) -> list[Value]:
        """The number of turns, and the values after them."""

        def turn(_: Value, count: Value, *values: Value) -> list[Value]:
            after = inline(body, [*values, *fixed])
            return [after[0] if limit is None else count + 1 < limit, count + 1, *after]

        start = initial[0] if limit is None else limit > 0
        return ops.trace_while(turn, [start, ops.scalar(0, dtypes.int64), *initial])[1:]

    def undo(_: Value, left: Value, *totals: Value) -> list[Value]:
        cotangents = _dealt(totals[:moving], active[:carried])
        shares = _pull_through(body, [*run(left - 1)[1:], *fixed], cotangents, active)
        sums = [old + ops.widen(new) for old, new in zip(totals[moving:], shares[moving:], strict=True)]
        return [left > 1, left - 1, *shares[:moving], *sums]

    turns = run(None)[0]
    last = compress(map(or_zeros, grads, initial), active)
    zeros = [ops.widen(or_zeros(None, x)) for x in compress(fixed, active[carried:])]
    totals = ops.trace_while(undo, [turns > 0, turns, *last, *zeros])[2:]
    return _dealt(
        [ops.cast(grad, x.dtype) for grad, x in zip(totals, compress(node.args, active), strict=True)], active
    )


def _pull_through(body: Graph, args: Sequence[Value], grads: Cotangents, wanted: Sequence[bool]) -> list[Value]:
    """The cotangents of the wanted arguments of one run of `body`."""
    shares = gradients(body.outputs, grads, list(compress(body.inputs, wanted)))
    return substitute(shares, dict(zip(body.inputs, args, strict=True)), body.sizes)


def _dealt(values: Sequence[Value], wanted: Sequence[bool]) -> Cotangents:
    """`values` at the wanted places, and None at the others."""
    remaining = iter(values)
    return [next(remaining) if is_wanted else None for is_wanted in wanted]
