"""Resizing, one axis at a time. The tables of positions and weights fold when the sizes are fixed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal, TypeAlias

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas.arithmetic import clip
from mindcc.ir.formulas.checks import check_least_rank, check_positive
from mindcc.ir.value import Value

Alignment: TypeAlias = Literal["asymmetric", "align_corners", "half_pixel"]
"""Cell `i` of `m` lies at `i * n / m`, `i * (n - 1) / (m - 1)` or `(i + 0.5) * n / m - 0.5` among `n`."""

_TABLE_PHASES = 1024  # the length of the table in which MindSpore looks up the weights of ResizeBicubic


@dataclass(frozen=True)
class _Axis:
    """An axis that goes from `length` to `size` cells. A `scale` takes the place of `size / length`."""

    axis: int
    length: Dim
    size: Dim
    scale: float | None
    alignment: Alignment

    def is_magnified_by(self, factor: Dim) -> bool:
        return self.length * factor == self.size and self.scale in (None, factor)

    def positions(self, dtype: DType) -> Value:
        """Where the new cells lie, when the old cell `i` spans `i` to `i + 1` (for half pixels) or lies at `i`."""
        cells = ops.cast(ops.iota(length=self.size), dtype)
        if self.alignment == "align_corners":
            return cells * (ops.scalar(self.length - 1, dtype) / dims.maximum(self.size - 1, 1))
        step = 1 / self.scale if self.scale else ops.scalar(self.length, dtype) / self.size
        return (cells + 0.5 if self.alignment == "half_pixel" else cells) * step

    def centres(self, dtype: DType) -> Value:
        return self.positions(dtype) - 0.5 if self.alignment == "half_pixel" else self.positions(dtype)

    def read(self, x: Value, cells: Value) -> Value:
        return ops.take(x, clip(ops.cast(cells, dtypes.int64), 0, self.length - 1), self.axis)

    def blend(self, x: Value, first: Value, weights: Sequence[Value]) -> Value:
        taps = (self.read(x, first + tap) * ops.along(weight, self.axis, x.rank) for tap, weight in enumerate(weights))
        return reduce(ops.add, taps)


def resize_nearest(x: Value, image: Shape, alignment: Alignment, scales: Sequence[float] | None = None) -> Value:
    """Resizes the last axes of `x` to `image`. Positions round down, or to the nearest when corners are aligned."""
    axes = _axes(x, image, alignment, scales)
    factors = [axis.size // axis.length for axis in axes]
    if alignment != "align_corners" and all(map(_Axis.is_magnified_by, axes, factors)):
        leading = x.shape[: x.rank - len(image)]
        spread = ops.reshape(x, (*leading, *(size for axis in axes for size in (axis.length, 1))))
        sizes = (size for axis, factor in zip(axes, factors, strict=True) for size in (axis.length, factor))
        return ops.reshape(ops.broadcast(spread, (*leading, *sizes)), (*leading, *image))

    def resize(x: Value, axis: _Axis) -> Value:
        positions = axis.positions(dtypes.float32)
        if alignment == "asymmetric" and axis.scale is None and dims.symbols(rest := axis.size % axis.length):
            # A ranged axis may turn out to be magnified too, and 41 * (1 / 41) is less than 1 in float32.
            cells = ops.cast(ops.iota(length=axis.size), dtypes.float64)
            repeated = ops.cast(ops.floor((cells + 0.5) * axis.length / axis.size), dtypes.float32)
            positions = ops.where(ops.scalar(rest, dtypes.int64) > 0, positions, repeated)
        return axis.read(x, positions + 0.5 if alignment == "align_corners" else positions)

    return _each_axis(resize, x, axes)


def resize_linear(x: Value, image: Shape, alignment: Alignment, scales: Sequence[float] | None = None) -> Value:
    def resize(x: Value, axis: _Axis) -> Value:
        centres = ops.maximum(axis.centres(x.dtype), 0)
        first = ops.floor(centres)
        return axis.blend(x, first, (1 - (centres - first), centres - first))

    return _each_axis(resize, x, _axes(x, image, alignment, scales))


def resize_cubic(
    x: Value,
    image: Shape,
    alignment: Alignment,
    scales: Sequence[float] | None = None,
    coefficient: float = -0.75,
    exclude_outside: bool = False,
    phases: int | None = None,
) -> Value:
    """Keys' cubic convolution. Taps outside the image repeat its border, or are left out and the rest rescaled.

    With `phases`, positions are rounded to that many steps per cell, as by kernels that look their weights up.
    """

    def resize(x: Value, axis: _Axis) -> Value:
        centres = axis.centres(x.dtype)
        centres = ops.rint(centres * phases) / phases if phases else centres
        first = ops.floor(centres) - 1
        weights = [cubic_weight(ops.absolute(first + tap - centres), coefficient) for tap in range(4)]
        if exclude_outside:
            inside = [(first + tap >= 0) & (first + tap < axis.length) for tap in range(4)]
            weights = [ops.where(kept, weight, 0) for kept, weight in zip(inside, weights, strict=True)]
            total = reduce(ops.add, weights)
            weights = [weight / total for weight in weights]
        return axis.blend(x, first, weights)

    return _each_axis(resize, x, _axes(x, image, alignment, scales))


def resize_cubic_by_table(x: Value, image: Shape, alignment: Alignment, scales: Sequence[float] | None = None) -> Value:
    """MindSpore's ResizeBicubic. With half pixels the coefficient is -0.5, and taps outside the image are left out."""
    is_centred = alignment == "half_pixel"
    return resize_cubic(x, image, alignment, scales, -0.5 if is_centred else -0.75, is_centred, _TABLE_PHASES)


def cubic_weight(distance: Value, coefficient: float) -> Value:
    near = ((coefficient + 2) * distance - (coefficient + 3)) * distance * distance + 1
    far = (((distance - 5) * distance + 8) * distance - 4) * coefficient
    return ops.where(distance <= 1, near, far)


def _axes(x: Value, image: Shape, alignment: Alignment, scales: Sequence[float] | None) -> list[_Axis]:
    check_least_rank("The input of a resize", x, len(image))
    first = x.rank - len(image)
    check_positive("Each size before and after a resize", *x.shape[first:], *image)
    return [
        _Axis(first + at, x.shape[first + at], size, scales[at] if scales else None, alignment)
        for at, size in enumerate(image)
    ]


def _each_axis(resize: Callable[[Value, _Axis], Value], x: Value, axes: Sequence[_Axis]) -> Value:
    """Goes from the last axis to the first, so that the costly gather within rows meets the fewest rows."""
    return reduce(resize, [axis for axis in reversed(axes) if not axis.is_magnified_by(1)], x)
