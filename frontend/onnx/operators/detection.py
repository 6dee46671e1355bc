"""What object detectors end with."""

import math
from typing import Literal

from mindcc.frontend.onnx.operators.arguments import Fixed
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import Fault
from mindcc.ir.formulas.checks import check_rank, check_shape
from mindcc.ir.formulas.indexing import as_int64, nonzero
from mindcc.ir.formulas.rearranging import split
from mindcc.ir.value import Value


@translates("NonMaxSuppression")
def suppress(
    boxes: Value,
    scores: Value,
    most: Fixed | None = None,
    overlap: Fixed | None = None,
    least_score: Fixed | None = None,
    *,
    center_point_box: Literal[0, 1] = 0,
) -> Value:
    """The batch, class and box of each choice. Every turn takes the best box left in each class, and drops its like."""
    check_rank("The scores", scores, 3)
    batch, classes, count = scores.shape
    check_shape("The boxes", boxes, (batch, count, 4))
    if most is None or scores.size == 0:
        return ops.full((0, 3), 0, dtypes.int64)
    if overlap:
        fault = Fault("value", "The threshold of overlap must lie between 0 and 1.")
        overlap = ops.checked(overlap, (overlap >= 0) & (overlap <= 1), fault)
    most = as_int64(ops.reshape(most, ()))
    room = count if most.data is None else dims.minimum(count, max(int(most.data), 0))
    first, second = split(ops.swap_axes(boxes, 1, 2), 1, (2, 2))
    first, second = (first - second / 2, first + second / 2) if center_point_box else (first, second)
    low, high = (ops.expand_dims(pick(first, second), 1) for pick in (ops.minimum, ops.maximum))  # [batch, 1, 2, count]
    areas, places = ops.combine(high - low, "multiply", 2), ops.iota(length=count)

    def goes_on(left: Value, at: Value) -> Value:
        return ops.combine(left, "maximum") & (at < most)

    def turn(_: Value, at: Value, left: Value, chosen: Value) -> list[Value]:
        is_best = left & ops.equal(scores, ops.reduce(ops.where(left, scores, -math.inf), "maximum", 2))
        best = ops.reduce(ops.where(is_best, places, count), "minimum", 2)
        corner = ops.expand_dims(best, 2)
        sides = ops.minimum(high, ops.gather(high, corner, 3)) - ops.maximum(low, ops.gather(low, corner, 3))
        shared = ops.combine(ops.maximum(sides, 0), "multiply", 2)
        is_alike = shared / (areas + ops.gather(areas, best, 2) - shared) > (ops.reshape(overlap, ()) if overlap else 0)
        left = left & ~is_alike & ops.not_equal(places, best)
        return [goes_on(left, at + 1), at + 1, left, ops.scatter(chosen, ops.with_rank(at, 3), best, 2)]

    start, nothing = ops.scalar(0, dtypes.int64), ops.full((batch, classes, room), count, dtypes.int64)
    left = scores > ops.reshape(least_score, ()) if least_score else ops.equal(scores, scores)
    chosen = ops.trace_while(turn, [goes_on(left, start), start, left, nothing])[3]
    images, kinds, turns = nonzero(chosen < count)
    return ops.stack(
        [images, kinds, ops.take(ops.reshape(chosen, (-1,)), (images * classes + kinds) * room + turns, 0)], 1
    )
