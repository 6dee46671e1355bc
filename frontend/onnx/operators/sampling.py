"""Operators that read an image between its cells, at places that come from the data."""

from typing import Literal

from mindcc.frontend.onnx.operators.arguments import Ints, Sizes
from mindcc.frontend.onnx.operators.images import window_of
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, ops
from mindcc.ir.formulas import regions, sampling
from mindcc.ir.formulas.checks import check_divides, check_length, check_shape
from mindcc.ir.formulas.normalization import channel_affine
from mindcc.ir.formulas.rearranging import flatten, unstack
from mindcc.ir.value import Value


@translates("GridSample", widens=True)
def grid_sample(
    x: Value,
    grid: Value,
    *,
    mode: Literal["linear", "bilinear", "nearest", "cubic", "bicubic"] = "linear",
    padding_mode: sampling.Outside = "zeros",
    align_corners: bool = False,
) -> Value:
    interpolation: sampling.Interpolation = (
        "nearest" if mode == "nearest" else "bicubic" if "cubic" in mode else "bilinear"
    )
    return sampling.grid_sample(x, grid, interpolation, padding_mode, align_corners)


@translates("AffineGrid", widens=True)
def affine_grid(theta: Value, size: Sizes, *, align_corners: bool = False) -> Value:
    check_length("The size", size, 4, 5)
    return sampling.affine_grid(theta, size[0], size[2:], align_corners)


@translates("DeformConv", widens=True)
def deformable_conv(
    x: Value,
    weight: Value,
    offsets: Value,
    bias: Value | None = None,
    mask: Value | None = None,
    *,
    kernel_shape: Ints = (),
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    group: int = 1,
    offset_group: int = 1,
) -> Value:
    """Each tap of each window is moved by an offset of its own. The taps are then a matrix, as for any convolution."""
    window = window_of(x.shape[2:], kernel_shape or weight.shape[2:], strides, dilations, pads, "NOTSET")
    (batch, channels), places, taps = x.shape[:2], window.places(x.shape[2:]), dims.product(window.sizes)
    check_divides("The number of groups of offsets", offset_group, channels)
    check_divides("The number of groups", group, weight.shape[0])
    rank, images = len(places), batch * offset_group
    check_shape("The offsets", offsets, (batch, offset_group * taps * rank, *places))
    moves = unstack(ops.reshape(offsets, (images, *window.sizes, rank, *places)), 1 + rank)
    positions = []
    for axis, moved in enumerate(moves):
        tap = ops.along(ops.iota(length=window.sizes[axis]) * window.dilations[axis], 1 + axis, moved.rank)
        start = ops.along(ops.iota(length=places[axis]) * window.strides[axis], 1 + rank + axis, moved.rank)
        positions.append(
            ops.expand_dims(flatten(moved + ops.cast(start + tap - window.padding[axis][0], x.dtype), 1), 1)
        )
    columns = sampling.between_cells(ops.reshape(x, (images, channels // offset_group, *x.shape[2:])), positions)
    columns = columns * ops.reshape(mask, (images, 1, columns.shape[2])) if mask else columns
    columns = ops.reshape(columns, (batch, group, channels // group * taps, dims.product(places)))
    result = ops.reshape(weight, (group, weight.shape[0] // group, -1)) @ columns
    return channel_affine(ops.reshape(result, (batch, weight.shape[0], *places)), None, bias)


@translates("RoiAlign", widens=True)
def roi_align(
    x: Value,
    boxes: Value,
    images: Value,
    *,
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1,
    mode: Literal["avg", "max"] = "avg",
    coordinate_transformation_mode: Literal["half_pixel", "output_half_pixel"] | None = None,
    opset: int,
) -> Value:
    is_centred = (coordinate_transformation_mode or ("half_pixel" if opset >= 16 else "")) == "half_pixel"
    corners, bins = boxes * spatial_scale - 0.5 * is_centred, (output_height, output_width)
    return regions.align(x, corners, images, bins, sampling_ratio, mode, not is_centred)
