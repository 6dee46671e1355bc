"""Reading an image at positions that come from the data."""

import itertools
from collections.abc import Sequence
from functools import reduce
from typing import Literal, TypeAlias

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.formulas.arithmetic import clip
from mindcc.ir.formulas.checks import check_least_rank, check_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten, select
from mindcc.ir.value import Value

Interpolation: TypeAlias = Literal["bilinear", "nearest"]
Outside: TypeAlias = Literal["zeros", "border", "reflection"]


def grid_sample(x: Value, grid: Value, interpolation: Interpolation, outside: Outside, align_corners: bool) -> Value:
    """Samples `x` at `grid` [batch, *places, axes], whose coordinates run from -1 to 1 and name the last axis first."""
    check_least_rank("The image to sample", x, 3)
    check_rank("The grid", grid, x.rank)
    image, places = x.shape[2:], grid.shape[1:-1]
    check_shape("The grid", grid, (x.shape[0], *places, len(image)))
    points = ops.reshape(grid, (x.shape[0], 1, dims.product(places), len(image)))
    positions = [_position(select(points, -1, -1 - at), size, outside, align_corners) for at, size in enumerate(image)]
    if interpolation == "nearest":
        result = _read(x, [ops.rint(position) for position in positions])
    else:
        corners = itertools.product(*map(_neighbours, positions))
        result = reduce(ops.add, (_weighted_read(x, corner) for corner in corners))
    return ops.reshape(result, (*x.shape[:2], *places))


def _position(coordinate: Value, size: Dim, outside: Outside, align_corners: bool) -> Value:
    span = size - 1 if align_corners else size
    position = (coordinate + 1) * 0.5 * span
    if outside == "reflection":
        within_two = ops.fmod(ops.absolute(position), dims.maximum(2 * span, 1))
        position = ops.minimum(within_two, ops.scalar(2 * span, position.dtype) - within_two)
    position = position if align_corners else position - 0.5
    # Far outside, all is zeros; holding the position there keeps the weights finite.
    return clip(position, -2, size + 1) if outside == "zeros" else clip(position, 0, size - 1)


def _neighbours(position: Value) -> list[tuple[Value, Value]]:
    """The two nearest cells, each with its weight."""
    first = ops.floor(position)
    return [(first, 1 - (position - first)), (first + 1, position - first)]


def _weighted_read(x: Value, corner: Sequence[tuple[Value, Value]]) -> Value:
    return _read(x, [cell for cell, _ in corner]) * reduce(ops.multiply, [weight for _, weight in corner])


def _read(x: Value, cells: Sequence[Value]) -> Value:
    """The pixels at whole-numbered `cells`, and 0 outside the image."""
    index, inside = ops.scalar(0, dtypes.int64), ops.scalar(True, dtypes.bool_)
    for cell, size in zip(cells, x.shape[2:], strict=True):
        index, inside = index * size + ops.cast(cell, dtypes.int64), inside & (cell >= 0) & (cell < size)
    return ops.gather(flatten(x, 2), ops.where(inside, index, dims.product(x.shape[2:])), 2)
