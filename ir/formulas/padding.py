"""Padding with elements of the tensor itself."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from mindcc.ir import dims, ops
from mindcc.ir.assumptions import fits
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.operator import replace_at
from mindcc.ir.value import Value

Border: TypeAlias = Literal["reflect", "symmetric", "edge", "circular"]
"""Before `a b c` come `c b`, `b a`, `a a` or `b c`."""


def pad_border(x: Value, widths: Sequence[tuple[Dim, Dim]], border: Border) -> Value:
    """Adds `(before, after)` cells to each axis. A negative width crops, once the other end has been padded."""
    check_length(f"The padding of {x.type}", widths, x.rank)
    for axis, (before, after) in enumerate(widths):
        head = _margin(x, axis, dims.maximum(before, 0), border, at_end=False)
        tail = _margin(x, axis, dims.maximum(after, 0), border, at_end=True)
        x = ops.concat(*head, x, *tail, axis=axis)
    return ops.pad(x, widths=[(dims.minimum(before, 0), dims.minimum(after, 0)) for before, after in widths])


def _margin(x: Value, axis: int, width: Dim, border: Border, at_end: bool) -> list[Value]:
    if width == 0:
        return []
    length, skipped = x.shape[axis], int(border == "reflect")
    if not fits(1 if border == "edge" else width + skipped, length):
        raise ShapeError(f"Axis {axis} of {x.type} is too short for {border} padding of {width}.")
    if border == "edge":
        return [ops.broadcast(ops.narrow(x, axis, length - 1 if at_end else 0, 1), replace_at(x.shape, axis, width))]
    if border == "circular":
        return [ops.narrow(x, axis, 0 if at_end else length - width, width)]
    return [ops.narrow(x, axis, length - 1 - skipped if at_end else width - 1 + skipped, width, -1)]
