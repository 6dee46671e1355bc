"""Resizing, and sampling at positions that come from the data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal, TypeAlias

from mindcc.frontend.onnx.operators.arguments import Fixed, Floats, Ints, Sizes, read_floats
from mindcc.frontend.onnx.operators.layout import axes_of
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ModelError, ShapeError
from mindcc.ir.formulas import resizing
from mindcc.ir.formulas.arithmetic import clip
from mindcc.ir.formulas.checks import check_length, check_parts, check_positive
from mindcc.ir.formulas.rearranging import unstack
from mindcc.ir.formulas.scaled_sizes import scaled_length
from mindcc.ir.value import Value

Mode: TypeAlias = Literal["nearest", "linear", "cubic"]
Rounding: TypeAlias = Literal["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
Coordinates: TypeAlias = Literal[
    "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "tf_half_pixel_for_nn",
    "align_corners", "asymmetric", "tf_crop_and_resize",
]  # fmt: skip

_TIE = 1e-6  # a position so near to the middle between two cells counts as that


@dataclass(frozen=True)
class _Axis:
    """It goes from `length` to `size` cells. A `scale` takes the place of `size / length`."""

    axis: int
    length: Dim
    size: Dim
    scale: float | None
    region: Value | None  # its start and end

    @property
    def factor(self) -> int | None:
        """By which whole number it grows, if it does."""
        factor = self.size // self.length
        is_whole = isinstance(factor, int) and factor * self.length == self.size and self.scale in (None, factor)
        return int(factor) if is_whole else None

    def positions(self, coordinates: Coordinates, precision: DType) -> Value:
        """Where the new cells lie, when the old cell `i` lies at `i`.

        Arithmetic with a scale rounds to `precision` where ONNX Runtime's does: that decides which cell is nearest.
        """
        cells = ops.cast(ops.iota(length=self.size), dtypes.float64)
        length, size = (ops.scalar(count, dtypes.float64) for count in (self.length, self.size))

        def rounded(x: Value) -> Value:
            return ops.cast(ops.cast(x, precision), dtypes.float64) if self.scale else x

        def shrunk(x: Value) -> Value:
            return x / self.scale if self.scale else x * length / size

        if self.region:
            start, end = unstack(self.region, 0)
            return (start + ops.where(size > 1, cells / (size - 1), 0.5) * (end - start)) * (length - 1)
        centres = rounded(shrunk(cells + 0.5)) - 0.5
        lost = rounded(1 - rounded(size / rounded(length * self.scale))) if self.scale else 0
        stays = ops.equal(length * self.scale if self.scale else size, length)  # a ranged axis may turn out to
        return {
            "half_pixel": centres,
            "half_pixel_symmetric": rounded(length / 2 * lost) + shrunk(cells + 0.5) - 0.5,
            "pytorch_half_pixel": ops.where(size > 1, centres, 0),
            "tf_half_pixel_for_nn": ops.where(stays, cells, centres + 0.5),
            "align_corners": cells * (length - 1) / ops.maximum(size - 1, 1),
            "asymmetric": shrunk(cells),
        }[coordinates]

    def read(self, x: Value, cells: Value) -> Value:
        return ops.take(x, clip(ops.cast(cells, dtypes.int64), 0, self.length - 1), self.axis)


@translates("Resize", widens=True)
def resize(
    x: Value,
    roi: Fixed | None = None,
    scales: Floats = (),
    sizes: Sizes = (),
    *,
    mode: Mode = "nearest",
    coordinate_transformation_mode: Coordinates = "half_pixel",
    nearest_mode: Rounding = "round_prefer_floor",
    cubic_coeff_a: float = -0.75,
    exclude_outside: bool = False,
    extrapolation_value: float = 0,
    antialias: bool = False,
    axes: Ints | None = None,
    keep_aspect_ratio_policy: Literal["stretch", "not_larger", "not_smaller"] = "stretch",
    opset: int,
) -> Value:
    if opset < 11:  # its second input is the scales
        return upsample(x, read_floats(roi), mode=mode)
    coordinates = coordinate_transformation_mode
    region = roi if coordinates == "tf_crop_and_resize" else None
    if coordinates == "tf_crop_and_resize" and (roi is None or roi.size == 0):
        raise ModelError("It lacks its `roi`. Export the model again.")
    plan = _plan(x, axes_of(x, axes), scales, sizes, keep_aspect_ratio_policy, region)
    if mode == "nearest" and _repeats_cells(plan, coordinates, nearest_mode):
        image = [x.shape[axis] for axis in range(x.rank)]
        for axis in plan:
            image[axis.axis] = axis.size
        first = min((axis.axis for axis in plan), default=x.rank)
        return resizing.resize_nearest(x, tuple(image[first:]), "asymmetric")
    dtype = x.dtype
    x = x if mode == "nearest" or dtype in dtypes.FLOATS else ops.cast(x, dtypes.float32)
    inside = []
    for axis in sorted(plan, key=lambda axis: -axis.axis):  # the costly gather within rows then meets the fewest rows
        positions = axis.positions(coordinates, dtypes.float32 if mode == "nearest" else dtypes.float64)
        if mode == "nearest":
            x = axis.read(x, _nearest(positions, nearest_mode))
        else:
            x = _blend(x, axis, positions, cubic_coeff_a if mode == "cubic" else None, exclude_outside, antialias)
        inside.append(ops.along((positions >= 0) & (positions <= axis.length - 1), axis.axis, x.rank))
    x = ops.where(reduce(ops.bitwise_and, inside), x, extrapolation_value) if region and inside else x
    return x if x.dtype == dtype else ops.cast(clip(ops.rint(x), *dtypes.extremes(dtype)), dtype)


@translates("Upsample", widens=True)
def upsample(x: Value, scales: Floats, *, mode: Mode = "nearest") -> Value:
    """The nearest cell is the next one along an axis that shrinks, and the previous one along an axis that grows."""

    def apply(x: Value, scales: Floats, rounding: Rounding) -> Value:
        return resize(
            x, None, scales, mode=mode, coordinate_transformation_mode="asymmetric", nearest_mode=rounding, opset=11
        )

    if mode != "nearest":
        return apply(x, scales, "floor")
    shrunk = apply(x, tuple(min(scale, 1.0) for scale in scales), "ceil")
    return apply(shrunk, tuple(max(scale, 1.0) for scale in scales), "floor")


def _plan(x: Value, axes: list[int], scales: Floats, sizes: Sizes, policy: str, roi: Value | None) -> list[_Axis]:
    """The axes that change."""
    lengths = [x.shape[axis] for axis in axes]
    check_length("Either the scales or the sizes", (*scales, *sizes), len(axes))
    check_length("Either the scales or the sizes", sizes or scales, len(axes))
    check_positive("Each size before and after a resize", *lengths, *sizes)
    if not all(0 < scale < math.inf for scale in scales):
        raise ShapeError(f"The scales {list(scales)} must be positive.")
    if scales:
        sizes = tuple(map(scaled_length, lengths, scales))
    elif policy != "stretch" and sizes:
        ratios = [int(size) / int(length) for size, length in zip(sizes, lengths, strict=True)]
        scales = (min(ratios) if policy == "not_larger" else max(ratios),) * len(axes)
        sizes = tuple(int(scales[0] * int(length) + 0.5) for length in lengths)
    regions: Sequence[Value | None] = [None] * len(axes)
    if roi:
        regions = unstack(ops.reshape(ops.cast(roi, dtypes.float64), (2, len(axes))), 1)
    plan = map(_Axis, axes, lengths, sizes, scales or (None,) * len(axes), regions)
    return [axis for axis in plan if axis.factor != 1 or roi]


def _repeats_cells(plan: list[_Axis], coordinates: Coordinates, rounding: Rounding) -> bool:
    is_centred = coordinates in ("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel") and "round" in rounding
    return (is_centred or (coordinates, rounding) == ("asymmetric", "floor")) and all(axis.factor for axis in plan)


def _nearest(positions: Value, rounding: Rounding) -> Value:
    positions = ops.cast(positions, dtypes.float32)  # a scale such as 0.7 means the tie that it just misses
    if rounding in ("floor", "ceil"):
        return ops.floor(positions) if rounding == "floor" else ops.ceil(positions)
    below = ops.floor(positions)
    beyond = positions - below - 0.5
    return ops.where(beyond > _TIE if rounding == "round_prefer_floor" else beyond >= -_TIE, below + 1, below)


def _blend(
    x: Value, axis: _Axis, positions: Value, cubic: float | None, exclude_outside: bool, antialias: bool
) -> Value:
    """A linear or cubic filter. Against aliasing, it is as much wider as the axis shrinks."""
    scale = min(axis.scale or int(axis.size) / int(axis.length), 1) if antialias else 1
    radius = 1 if cubic is None else 2
    reach = math.ceil(min(radius / scale, 2**40))
    check_parts("The filter", 16 * reach)
    cells = [ops.floor(positions) + tap for tap in range(1 - reach, reach + 1)]
    distances = [ops.minimum(ops.absolute(cell - positions) * scale, radius) for cell in cells]
    weights = [1 - far if cubic is None else resizing.cubic_weight(far, cubic) for far in distances]
    if exclude_outside:
        pairs = zip(cells, weights, strict=True)
        weights = [ops.where((cell >= 0) & (cell < axis.length), weight, 0) for cell, weight in pairs]
    total = reduce(ops.add, weights)
    shares = [ops.along(ops.cast(weight / total, x.dtype), axis.axis, x.rank) for weight in weights]
    return reduce(ops.add, (axis.read(x, cell) * share for cell, share in zip(cells, shares, strict=True)))
