"""Derivatives of `gather` and `scatter`, each of which is the other's."""

from mindcc.ir import dtypes, ops
from mindcc.ir.autodiff.rules import or_zeros, sum_to, vjp
from mindcc.ir.operator import replace_at
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value


@vjp(ops.gather)
def _(grad: Value, out: Value, x: Value, indices: Value, *, axis: int) -> Value:
    length = x.shape[axis]
    if out.shape[axis] == 1:  # as when a loss picks each sample's class: a comparison fuses, a scatter does not
        places = ops.cast(indices, dtypes.int64)
        places = ops.where(places < 0, places + length, places)
        return ops.where(ops.equal(_positions(x, axis), places), grad, 0)
    zeros = ops.full(replace_at(out.shape, axis, length), 0, dtypes.working(x.dtype))
    return ops.cast(sum_to(ops.scatter(zeros, indices, ops.widen(grad), axis, "add"), x.shape), x.dtype)


@vjp(ops.scatter, by=0)
def _(
    grad: Value, out: Value, x: Value, indices: Value, updates: Value, *, axis: int, combiner: Combiner | None
) -> Value:
    match combiner:
        case "add":
            return grad
        case None:
            return ops.scatter(grad, indices, or_zeros(None, updates), axis)
        case "multiply":
            return ops.scatter(grad, indices, updates, axis, "multiply")
    return ops.where(ops.equal(x, out), _share_of_a_tie(grad, out, x, indices, updates, axis), 0)


@vjp(ops.scatter, by=2)
def _(
    grad: Value, out: Value, x: Value, indices: Value, updates: Value, *, axis: int, combiner: Combiner | None
) -> Value:
    match combiner:
        case "add":
            return ops.gather(grad, indices, axis)
        case None:
            turns = _positions(updates, axis)
            last = ops.scatter(ops.full(x.shape, 0, turns.dtype), indices, turns, axis)
            return ops.where(ops.equal(ops.gather(last, indices, axis), turns), ops.gather(grad, indices, axis), 0)
        case "multiply":
            return _times_other_updates(grad * x, indices, updates, axis)
    shares = ops.gather(_share_of_a_tie(grad, out, x, indices, updates, axis), indices, axis)
    return ops.where(ops.equal(updates, ops.gather(out, indices, axis)), shares, 0)


def _positions(x: Value, axis: int) -> Value:
    return ops.along(ops.iota(length=x.shape[axis]), axis, x.rank)


def _share_of_a_tie(grad: Value, out: Value, x: Value, indices: Value, updates: Value, axis: int) -> Value:
    wins = ops.cast(ops.equal(updates, ops.gather(out, indices, axis)), dtypes.int32)
    winners = ops.scatter(ops.cast(ops.equal(x, out), dtypes.int32), indices, wins, axis, "add")
    return grad / ops.cast(winners, grad.dtype)


def _times_other_updates(x: Value, indices: Value, updates: Value, axis: int) -> Value:
    """For each update, the element of `x` at its place times the other updates of that place."""
    is_zero = ops.equal(updates, 0)
    factors, own_zeros = ops.where(is_zero, 1, updates), ops.cast(is_zero, dtypes.int32)
    zeros = ops.scatter(ops.full(x.shape, 0, dtypes.int32), indices, own_zeros, axis, "add")
    products = ops.gather(ops.scatter(x, indices, factors, axis, "multiply"), indices, axis)
    return ops.where(ops.gather(zeros, indices, axis) > own_zeros, 0, products / factors)
