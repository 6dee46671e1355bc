"""Derivatives of reductions and running totals. Those of products divide by nothing, so zeros do no harm."""

from mindcc.ir import dims, ops
from mindcc.ir.autodiff.rules import in_working_type, or_zeros, vjp
from mindcc.ir.formulas.arithmetic import is_nan
from mindcc.ir.formulas.reductions import running, running_extreme
from mindcc.ir.ops.markers import found_first
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value


@vjp(ops.reduce)
def _(grad: Value, out: Value, x: Value, *, combiner: Combiner, axes: tuple[int, ...]) -> Value:
    if combiner == "add":
        return ops.broadcast(grad, x.shape)
    return (_of_product if combiner == "multiply" else _of_extreme)(grad, out, x, axes=axes)


@in_working_type
def _of_extreme(grad: Value, out: Value, x: Value, *, axes: tuple[int, ...]) -> Value:
    """Ties share equally."""
    wins = ops.equal(x, out) | is_nan(x)
    return ops.where(wins, grad / ops.reduce(ops.cast(wins, grad.dtype), "add", axes), 0)


@vjp(found_first, by=1)
def _(grad: Value, out: Value, extremes: Value, x: Value, *, axes: tuple[int, ...]) -> Value:
    count = dims.product(x.shape[axis] for axis in axes)
    steps = ops.reshape(ops.iota(length=count), [size if at in axes else 1 for at, size in enumerate(x.shape)])
    first = ops.reduce(ops.where(ops.equal(x, extremes) | is_nan(x), steps, count), "minimum", axes)
    return ops.where(ops.equal(steps, first), grad, 0)


@in_working_type
def _of_product(grad: Value, out: Value, x: Value, *, axes: tuple[int, ...]) -> Value:
    order = [*axes, *(axis for axis in range(x.rank) if axis not in axes)]
    moved = ops.transpose(x, order)
    lines = ops.reshape(moved, (dims.product(moved.shape[: len(axes)]), *moved.shape[len(axes) :]))
    others = running(lines, "multiply", 0, exclusive=True) * running(lines, "multiply", 0, exclusive=True, reverse=True)
    return grad * ops.transpose(ops.reshape(others, moved.shape), [order.index(axis) for axis in range(x.rank)])


@vjp(ops.accumulate)
@in_working_type
def _(grad: Value, out: Value, x: Value, *, combiner: Combiner, axis: int) -> Value:
    if combiner == "add":
        return running(grad, "add", axis, reverse=True)
    if combiner == "multiply":
        return running(x, "multiply", axis, exclusive=True) * _weighted_tails(grad, x, axis)
    return ops.scatter(or_zeros(None, x), running_extreme(x, combiner, axis)[1], grad, axis, "add")


def _weighted_tails(grad: Value, x: Value, axis: int) -> Value:
    """tails[i] = grad[i] + x[i + 1] * tails[i + 1]"""

    def step(later: Value, grad: Value, x: Value) -> tuple[Value, Value]:
        tail = grad + later
        return tail * x, tail

    sequences = [ops.flip(ops.move_axis(value, axis, 0), 0) for value in (grad, x)]
    _, tails = ops.trace_scan(step, [ops.full(sequences[0].shape[1:], 0, x.dtype)], sequences)
    return ops.move_axis(ops.flip(tails, 0), 0, axis)
