"""Resizing and sampling."""

import math
from collections.abc import Callable
from typing import Annotated, Literal

from mindcc.ir.dims import Shape
from mindcc.ir.errors import ModelError
from mindcc.ir.formulas import sampling
from mindcc.ir.formulas.checks import check_length, check_rank
from mindcc.ir.formulas.resizing import Alignment, resize_cubic, resize_cubic_by_table, resize_linear, resize_nearest
from mindcc.ir.formulas.sampling import Outside, grid_sample
from mindcc.ir.formulas.scaled_sizes import scaled_length
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Floats, Format, Only, Real
from mindcc.primitives.table import translates


@translates("ResizeNearestNeighbor", "ResizeNearestNeighborV2")
def nearest(
    x: Value,
    size: Shape,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
    *,
    data_format: Annotated[Format, Only("nchw")] = "nchw",
) -> Value:
    return resize_nearest(x, _image(x, size, 2), _alignment(align_corners, half_pixel_centers))


@translates("ResizeBilinear", "ResizeBilinearV2")
def bilinear(x: Real, size: Shape, align_corners: bool = False, half_pixel_centers: bool = False) -> Value:
    return resize_linear(x, _image(x, size, 2), _alignment(align_corners, half_pixel_centers))


@translates("ResizeBicubic")
def bicubic(x: Real, size: Shape, align_corners: bool = False, half_pixel_centers: bool = False) -> Value:
    """With half-pixel centres the coefficient is -0.5 instead of -0.75, and taps outside the image are left out."""
    return resize_cubic_by_table(x, _image(x, size, 2), _alignment(align_corners, half_pixel_centers))


@translates("ResizeLinear1D")
def linear(x: Real, size: Shape, coordinate_transformation_mode: Alignment = "align_corners") -> Value:
    return resize_linear(x, _image(x, size, 1), coordinate_transformation_mode)


def _nearest_upsample(op_type: str, rank: int) -> Callable[..., Value]:
    @translates(op_type)
    def entry(x: Value, output_size: Shape | None = None, scales: Floats | None = None) -> Value:
        return resize_nearest(x, _scaled_image(x, output_size, scales, rank), "asymmetric", scales)

    return entry


def _smooth_upsample(
    op_type: str, rank: int, resize: Callable[[Value, Shape, Alignment, Floats | None], Value]
) -> Callable[..., Value]:
    @translates(op_type)
    def entry(
        x: Real, output_size: Shape | None = None, scales: Floats | None = None, align_corners: bool = False
    ) -> Value:
        image = _scaled_image(x, output_size, scales, rank)
        return resize(x, image, _alignment(align_corners, not align_corners), None if align_corners else scales)

    return entry


upsample_nearest1d = _nearest_upsample("UpsampleNearest1D", 1)
upsample_nearest2d = _nearest_upsample("UpsampleNearest2D", 2)
upsample_nearest3d = _nearest_upsample("UpsampleNearest3D", 3)
upsample_linear1d = _smooth_upsample("UpsampleLinear1D", 1, resize_linear)
upsample_bilinear2d = _smooth_upsample("UpsampleBilinear2D", 2, resize_linear)
upsample_trilinear3d = _smooth_upsample("UpsampleTrilinear3D", 3, resize_linear)
upsample_bicubic2d = _smooth_upsample("UpsampleBicubic2D", 2, resize_cubic)


@translates("GridSampler2D", "GridSampler3D")
def sample_grid(
    x: Real,
    grid: Real,
    interpolation_mode: Literal["bilinear", "nearest"] = "bilinear",
    padding_mode: Outside = "zeros",
    align_corners: bool = False,
) -> Value:
    check_rank("The input of the grid sampler", x, 4, 5)
    return grid_sample(x, grid, interpolation_mode, padding_mode, align_corners)


@translates("AffineGrid")
def affine_grid(theta: Real, output_size: Shape, align_corners: bool = False) -> Value:
    check_length("`output_size`", output_size, 4, 5)
    return sampling.affine_grid(theta, output_size[0], output_size[2:], align_corners)


def _alignment(align_corners: bool, half_pixel_centers: bool) -> Alignment:
    if align_corners and half_pixel_centers:
        raise ModelError("`align_corners` and `half_pixel_centers` cannot both be set.")
    return "align_corners" if align_corners else "half_pixel" if half_pixel_centers else "asymmetric"


def _image(x: Value, size: Shape, rank: int) -> Shape:
    check_rank("The input of the resize", x, rank + 2)
    check_length("The new size", size, rank)
    return size


def _scaled_image(x: Value, size: Shape | None, scales: Floats | None, rank: int) -> Shape:
    if bool(size) == bool(scales) or not all(0 < scale < math.inf for scale in scales or ()):
        raise ModelError(f"Either `output_size` or positive `scales` must be given, but they are {size} and {scales}.")
    if scales:
        check_length("`scales`", scales, rank)
        size = tuple(map(scaled_length, x.shape[2:], scales))
    return _image(x, size or (), rank)
