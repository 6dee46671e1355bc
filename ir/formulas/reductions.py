"""Reductions and running totals that take more than one step."""

import math

from mindcc.ir import dtypes, ops
from mindcc.ir.formulas.arithmetic import is_infinite, is_nan, power
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.operator import axis_index
from mindcc.ir.ops.reduction import Axes, Combiner
from mindcc.ir.value import Value


def norm(x: Value, order: float, axes: Axes, keepdims: bool) -> Value:
    """The vector norm of any order: 0 counts the elements other than 0, and the infinities find the extremes."""
    if order == 0:
        return ops.sum(ops.cast(ops.cast(x, dtypes.bool_), x.dtype), axes, keepdims)
    if math.isinf(order):
        return ops.combine(ops.absolute(x), "maximum" if order > 0 else "minimum", axes, keepdims)
    total = ops.sum(power(x if order == 2 else ops.absolute(x), ops.scalar(order, x.dtype)), axes, keepdims)
    return power(total, ops.scalar(1 / order, x.dtype))


def log_sum_exp(x: Value, axes: Axes, keepdims: bool) -> Value:
    peak = ops.reduce(x, "maximum", axes)
    shift = ops.where(is_infinite(peak), 0, peak)
    total = ops.sum(ops.exp(x - shift), axes, keepdims)
    return ops.log(total) + ops.reshape(shift, total.shape)


def running(x: Value, combiner: Combiner, axis: int, exclusive: bool = False, reverse: bool = False) -> Value:
    """`ops.accumulate`, perhaps without each element itself, and perhaps from the end."""
    if reverse:
        return ops.flip(running(ops.flip(x, axis), combiner, axis, exclusive), axis)
    if exclusive:
        axis = axis_index(axis, x.rank)
        widths = [(1, -1) if at == axis else (0, 0) for at in range(x.rank)]
        x = ops.pad(x, ops.identity(combiner, x.dtype), widths=widths)
    return ops.accumulate(x, combiner, axis)


def running_extreme(x: Value, combiner: Combiner, axis: int) -> tuple[Value, Value]:
    """The running maximum or minimum, and the last int64 position at which each was met."""
    extremes = ops.accumulate(x, combiner, axis)
    steps = ops.along(ops.iota(length=length_of(x, axis)), axis, x.rank)
    return extremes, ops.accumulate(ops.where(ops.equal(x, extremes) | is_nan(x), steps, 0), "maximum", axis)
