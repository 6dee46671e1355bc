"""What every form of loss scaling shares: the test for overflow, and how the scale moves."""

from functools import reduce
from typing import Any

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor import trees
from mindcc._tensor.control import insist
from mindcc._tensor.operation import as_one_node
from mindcc._tensor.tensor import Tensor
from mindcc._training.updates import variable, write
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, Fault
from mindcc.ir.ops.markers import opaque
from mindcc.ir.value import Value

LEAST_SCALE, GREATEST_SCALE = 1.0, float(np.finfo(np.float32).max)
MOST_OVERFLOWS = 1000
TOO_MANY_OVERFLOWS = (
    f"The gradients were not finite in more than {MOST_OVERFLOWS} steps in a row, so nothing is being learnt. "
    "Look for NaN or infinity in the data and the weights; lower the learning rate or a fixed loss scale; "
    "or keep the layer that overflows in float32."
)


def all_finite(inputs: Any) -> Tensor:
    """Whether no element of the tensors in `inputs` is infinite or NaN, as a boolean scalar."""
    return Tensor._of(_are_finite([x._value for x in tensors_in(inputs) if x._typed.dtype in dtypes.FLOATS]))


@as_one_node
def _are_finite(floats: list[Value]) -> Value:
    """x - x is 0 for a finite x and NaN otherwise, and a sum is the cheapest reduction."""
    traces = (ops.cast(ops.sum(x - x), dtypes.float32) for x in map(ops.widen, floats))
    return ops.equal(reduce(ops.add, traces, ops.scalar(0, dtypes.float32)), 0)


def tensors_in(inputs: Any) -> list[Tensor]:
    found = trees.leaves(inputs)
    if strangers := [leaf for leaf in found if not isinstance(leaf, Tensor)]:
        raise ArgumentError(f"Expected a tensor or a tuple of tensors, but found a {type(strangers[0]).__name__}.")
    return found


def unscaled(value: Value, scale: Value) -> Value:
    """In at least float32. It divides, because the reciprocal of the greatest scales would be flushed to zero."""
    value = ops.widen(value)
    return value / ops.cast(scale, value.dtype)


@as_one_node
def all_unscaled(gradients: list[Value], scale: Value, verdict: Value) -> list[Value]:
    """No part of an update may be fused into the kernel of its gradient, for it could not then be done in place."""
    return [unscaled(opaque(gradient, verdict), scale) for gradient in gradients]


def next_scale(scale: Value, factor: float, overflows: Value, grows: Value) -> Value:
    grown = scale * factor
    kept = ops.where(grows & (grown <= GREATEST_SCALE), grown, scale)
    return ops.where(overflows, ops.maximum(scale / factor, LEAST_SCALE), kept)


def checked_scale(name: str, scale: Any) -> float:
    return check.finite(name, scale, LEAST_SCALE, GREATEST_SCALE)


class OverflowStreak:
    """Counts the overflows in a row, and fails once they last. It is no cell, so that its count is in no checkpoint."""

    def __init__(self) -> None:
        self._count = variable("overflows_in_a_row", 0, dtypes.int32)

    def note(self, overflows: Value) -> None:
        count = ops.where(overflows, self._count._operand() + 1, 0)
        insist(count <= MOST_OVERFLOWS, Fault("training", TOO_MANY_OVERFLOWS))
        write(self._count, count)
