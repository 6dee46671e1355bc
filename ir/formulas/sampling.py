"""Reading an image at positions that come from the data."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal, TypeAlias

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.formulas.arithmetic import clip
from mindcc.ir.formulas.checks import check_least_rank, check_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten, select, unstack
from mindcc.ir.formulas.resizing import cubic_weight
from mindcc.ir.value import Value

Interpolation: TypeAlias = Literal["bilinear", "nearest", "bicubic"]
Outside: TypeAlias = Literal["zeros", "border", "reflection"]

_KEYS = -0.75  # the coefficient of the cubic


def grid_sample(x: Value, grid: Value, interpolation: Interpolation, outside: Outside, align_corners: bool) -> Value:
    """Samples `x` at `grid` [batch, *places, axes], whose coordinates run from -1 to 1 and name the last axis first."""
    check_least_rank("The image to sample", x, 3)
    check_rank("The grid", grid, x.rank)
    image, places = x.shape[2:], grid.shape[1:-1]
    check_shape("The grid", grid, (x.shape[0], *places, len(image)))
    points = ops.reshape(grid, (x.shape[0], 1, dims.product(places), len(image)))
    axes = [_Axis(size, outside, align_corners) for size in image]
    taps = [axis.taps(select(points, -1, -1 - at), interpolation) for at, axis in enumerate(axes)]
    result = _read(x, [cell for ((cell, _),) in taps]) if interpolation == "nearest" else _blended(x, taps)
    return ops.reshape(result, (*x.shape[:2], *places))


def between_cells(x: Value, positions: Sequence[Value]) -> Value:
    """Samples `x` linearly, with zeros around it. Each axis has `positions` [batch, 1, places], counted in cells."""
    held = (clip(position, -2, size + 1) for position, size in zip(positions, x.shape[2:], strict=True))
    return _blended(x, [*map(_neighbours, held)])


def affine_grid(theta: Value, batch: Dim, image: Shape, align_corners: bool) -> Value:
    """The grid at which `grid_sample` reads an image that the matrices `theta` have moved."""
    check_shape("`theta`", theta, (batch, len(image), len(image) + 1))
    *columns, grid = (ops.reshape(x, (batch, *[1] * len(image), len(image))) for x in unstack(theta, 2))
    for axis, (length, column) in enumerate(zip(image, reversed(columns), strict=True), 1):
        centred = ops.cast(ops.iota(length=length) * 2 + 1 - length, theta.dtype)
        places = centred / (dims.maximum(length - 1, 1) if align_corners else length)
        grid = grid + ops.along(places, axis, grid.rank) * column
    return grid


@dataclass(frozen=True)
class _Axis:
    size: Dim
    outside: Outside
    align_corners: bool

    @property
    def span(self) -> Dim:
        return self.size - 1 if self.align_corners else self.size

    def taps(self, coordinate: Value, interpolation: Interpolation) -> list[tuple[Value, Value]]:
        """The cells around `coordinate`, each with its weight."""
        distance = (coordinate + 1) * 0.5 * self.span
        if interpolation == "bicubic":  # each tap is brought within the image by itself
            margin = 0 if self.align_corners else 0.5
            edges = [ops.floor(distance - margin) + (tap + margin) for tap in range(-1, 3)]
            return [(self.position(edge), cubic_weight(ops.absolute(edge - distance), _KEYS)) for edge in edges]
        position = self.position(distance)
        if interpolation == "nearest":
            return [(ops.rint(position), ops.scalar(1, position.dtype))]
        return _neighbours(position)

    def position(self, distance: Value) -> Value:
        """Among the cells, of what lies at `distance` from where the coordinate is -1."""
        if self.outside == "reflection":
            within_two = ops.fmod(ops.absolute(distance), dims.maximum(2 * self.span, 1))
            distance = ops.minimum(within_two, ops.scalar(2 * self.span, distance.dtype) - within_two)
        position = distance if self.align_corners else distance - 0.5
        # Far outside, all is zeros; holding the position there keeps the weights finite.
        return clip(position, -2, self.size + 1) if self.outside == "zeros" else clip(position, 0, self.size - 1)


def _neighbours(position: Value) -> list[tuple[Value, Value]]:
    first = ops.floor(position)
    return [(first, 1 - (position - first)), (first + 1, position - first)]


def _blended(x: Value, taps: Sequence[Sequence[tuple[Value, Value]]]) -> Value:
    return reduce(ops.add, (_weighted_read(x, corner) for corner in itertools.product(*taps)))


def _weighted_read(x: Value, corner: Sequence[tuple[Value, Value]]) -> Value:
    return _read(x, [cell for cell, _ in corner]) * reduce(ops.multiply, [weight for _, weight in corner])


def _read(x: Value, cells: Sequence[Value]) -> Value:
    """The pixels at whole-numbered `cells`, and 0 outside the image."""
    index, inside = ops.scalar(0, dtypes.int64), ops.scalar(True, dtypes.bool_)
    for cell, size in zip(cells, x.shape[2:], strict=True):
        index, inside = index * size + ops.cast(cell, dtypes.int64), inside & (cell >= 0) & (cell < size)
    return ops.gather(flatten(x, 2), ops.where(inside, index, dims.product(x.shape[2:])), 2)
