"""Reshaping, joining and splitting."""

from typing import Annotated, Literal

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas import rearranging
from mindcc.ir.formulas.checks import (
    check_divides,
    check_least_rank,
    check_length,
    check_parts,
    check_positive,
    check_rank,
)
from mindcc.ir.formulas.rearranging import flatten, length_of
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Format, Ints, Only, Tensors, Wide
from mindcc.primitives.geometry import from_format, symmetric_window, to_format
from mindcc.primitives.promotion import common_type
from mindcc.primitives.table import translates


@translates("Identity", "TensorMove", "Contiguous", "Clone", "Copy")
def identity(x: Value) -> Value:
    return x


@translates("StopGradient")
def detached(x: Value) -> Value:
    return stop_gradient(x) if x.dtype in dtypes.FLOATS else x


@translates("Reshape", "View")
def reshape(x: Value, shape: Shape) -> Value:
    return ops.reshape(x, shape)


@translates("ViewAs")
def reshape_as(x: Value, other: Value) -> Value:
    return ops.reshape(x, other.shape)


@translates("Flatten")
def flatten_samples(x: Value) -> Value:
    check_least_rank("The input of Flatten", x, 1)
    return ops.reshape(x, (x.shape[0], dims.product(x.shape[1:])))


@translates("FlattenExt")
def flatten_axes(x: Value, start_dim: int = 0, end_dim: int = -1) -> Value:
    return flatten(x, start_dim, end_dim)


@translates("ExpandDims", "ExpandDimsView")
def expand_dims(x: Value, axis: int) -> Value:
    return ops.expand_dims(x, axis)


@translates("Squeeze")
def squeeze(x: Value, axis: Ints = ()) -> Value:
    """A named axis whose length is not 1 stays. One build serves either that or the length 1."""
    named = axis or range(x.rank)
    return ops.squeeze(x, [at for at in named if not length_of(x, at) - 1]) if x.rank else x


@translates("Transpose", "TransposeView")
def transpose(x: Value, perm: Ints) -> Value:
    return ops.transpose(x, perm)


@translates("TransposeExt", "TransposeExtView")
def swap_axes(x: Value, dim0: int, dim1: int) -> Value:
    return ops.swap_axes(x, dim0, dim1) if x.rank else x


@translates("TExt")
def transpose_matrix(x: Value) -> Value:
    check_rank("The input of TExt", x, 0, 1, 2)
    return swap_axes(x, 0, -1)


@translates("BroadcastTo", "BroadcastToView", "DynamicBroadcastTo")
def broadcast_to(x: Value, shape: Shape) -> Value:
    """A size of -1 keeps that of the input."""
    kept = zip(reversed(shape), (*reversed(x.shape), *(-1,) * len(shape)), strict=False)
    return ops.broadcast(x, [old if new == -1 else new for new, old in kept][::-1])


@translates("ExpandAs")
def broadcast_as(x: Value, other: Value) -> Value:
    return ops.broadcast(x, other.shape)


@translates("Tile", "Repeat")
def tile(x: Value, multiples: Shape) -> Value:
    if any(dims.upper(count) < 0 for count in multiples):
        raise ShapeError(f"`multiples` cannot be negative, but is {list(multiples)}.")
    return rearranging.tile(x, multiples)


@translates("RepeatInterleaveInt")
def repeat_each(x: Value, repeats: Dim, dim: int | None = None, output_size: Dim | None = None) -> Value:
    result = rearranging.repeat_each(flatten(x) if dim is None else x, dim or 0, repeats)
    if output_size not in (None, length_of(result, dim or 0)):
        raise ShapeError(f"`output_size` is {output_size}, but the repeats give {result.type}.")
    return result


@translates("RepeatInterleaveTensor")
def repeat_by_counts(x: Value, repeats: Ints, dim: int | None = None, output_size: Dim | None = None) -> Value:
    if len(repeats) == 1:
        return repeat_each(x, repeats[0], dim, output_size)
    x, axis = flatten(x) if dim is None else x, dim or 0
    check_length("`repeats`", repeats, int(length_of(x, axis)))
    if min(repeats, default=0) < 0 or output_size not in (None, sum(repeats)):
        raise ShapeError(f"`repeats` cannot be negative, and must add up to any `output_size` ({output_size}).")
    parts = rearranging.split(x, axis, [1] * len(repeats))
    repeated = [rearranging.repeat_each(part, axis, count) for part, count in zip(parts, repeats, strict=True)]
    return ops.concat(*repeated, axis=axis) if repeated else x


@translates("Concat")
def concat(tensors: Tensors, axis: int = 0) -> Value:
    dtype = common_type(tensors)
    return ops.concat(*(ops.cast(x, dtype) for x in tensors), axis=axis)


@translates("Stack", "StackExt", "Pack")
def stack(tensors: Tensors, axis: int = 0) -> Value:
    return concat(tuple(ops.expand_dims(x, axis) for x in tensors), axis)


@translates("Unstack", "Unpack", "UnstackExtView")
def unstack(x: Value, axis: int = 0) -> Tensors:
    return rearranging.unstack(x, axis)


@translates("Split")
def split_evenly(x: Value, axis: int = 0, output_num: int = 1) -> Tensors:
    check_parts("The split", output_num)
    check_divides("`output_num`", output_num, length_of(x, axis))
    return rearranging.split(x, axis, [length_of(x, axis) // output_num] * output_num)


@translates("SplitTensor", "SplitTensorView")
def split_by(x: Value, split_size: Dim, dim: int = 0) -> Tensors:
    return rearranging.split_by(x, dim, split_size)


@translates("SplitWithSize", "SplitWithSizeView")
def split(x: Value, split_size: Shape, dim: int = 0) -> Tensors:
    return rearranging.split(x, dim, split_size)


@translates("Chunk", "ChunkView")
def chunk(x: Value, chunks: int, dim: int = 0) -> Tensors:
    check_positive("`chunks`", chunks)
    if length_of(x, dim) % chunks == 0:
        return split_evenly(x, dim, chunks)
    return rearranging.split_by(x, dim, dims.ceil_div(length_of(x, dim), chunks))


@translates("ReverseV2")
def flip(x: Value, axis: Ints) -> Value:
    return ops.flip(x, axis)


@translates("Roll")
def roll(x: Value, shifts: Shape, dims: Ints | None = None) -> Value:
    """Without `dims`, the flattened tensor is rolled."""
    check_length("`shifts`", shifts, len(dims or (0,)))
    result = x if dims else flatten(x)
    for axis, shift in zip(dims or (0,), shifts, strict=True):
        result = rearranging.roll(result, axis, shift)
    return ops.reshape(result, x.shape)


@translates("Tril", "TrilExt")
def lower_triangle(x: Value, diagonal: Dim = 0) -> Value:
    return rearranging.triangle(x, diagonal, upper=False)


@translates("Triu")
def upper_triangle(x: Value, diagonal: Dim = 0) -> Value:
    return rearranging.triangle(x, diagonal, upper=True)


@translates("Diagonal", "DiagonalView")
def take_diagonal(x: Value, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Value:
    return rearranging.diagonal(x, offset, dim1, dim2)


@translates("Trace", "TraceExt")
def trace(x: Value, *, declared: DType | None) -> Value:
    check_rank("The input of a trace", x, 2)
    return ops.sum(ops.cast(rearranging.diagonal(x, 0, 0, 1), x.dtype if declared is None else declared))


@translates("Diag")
def as_diagonal(x: Value) -> Value:
    cells = ops.iota(length=x.size)
    return ops.reshape(ops.where(ops.equal(ops.expand_dims(cells, 1), cells), flatten(x), 0), x.shape + x.shape)


@translates("ChannelShuffle")
def channel_shuffle(x: Value, *, group: int) -> Value:
    check_least_rank("The input of ChannelShuffle", x, 2)
    check_divides("`group`", group, x.shape[1])
    grouped = ops.reshape(x, (x.shape[0], group, x.shape[1] // group, *x.shape[2:]))
    return ops.reshape(ops.swap_axes(grouped, 1, 2), x.shape)


@translates("Meshgrid")
def meshgrid(tensors: Tensors, indexing: Literal["ij", "xy"] = "xy") -> Tensors:
    shape = [x.size for x in tensors]
    grids = [ops.broadcast(ops.along(x, axis, len(shape)), shape) for axis, x in enumerate(tensors)]
    return tuple(ops.swap_axes(grid, 0, 1) if indexing == "xy" and len(shape) > 1 else grid for grid in grids)


@translates("DepthToSpace")
def depth_to_space(x: Value, *, block_size: int, data_format: Format = "nchw") -> Value:
    return to_format(rearranging.depth_to_space(from_format(x, data_format), block_size), data_format)


@translates("SpaceToDepth")
def space_to_depth(x: Value, *, block_size: int, data_format: Format = "nchw") -> Value:
    return to_format(rearranging.space_to_depth(from_format(x, data_format), block_size), data_format)


@translates("PixelShuffle")
def pixel_shuffle(x: Value, upscale_factor: int) -> Value:
    check_least_rank("The input of PixelShuffle", x, 3)
    batch = ops.reshape(x, (dims.product(x.shape[:-3]), *x.shape[-3:]))
    result = rearranging.depth_to_space(batch, upscale_factor, channels_outermost=True)
    return ops.reshape(result, (*x.shape[:-3], *result.shape[1:]))


@translates("Im2Col")
def image_to_columns(
    x: Value,
    *,
    ksizes: Ints,
    strides: Ints = (1,),
    dilations: Ints = (1,),
    pads: Ints = (0,),
    padding_mode: Annotated[str, Only("CALCULATED")] = "CALCULATED",
) -> Value:
    check_length("`pads`", pads, 1, 2)
    return rearranging.unfold(x, symmetric_window(ksizes, strides, pads, dilations, 2))


@translates("Im2ColExt")
def unfold(x: Value, kernel_size: Ints, dilation: Ints = (1,), padding: Ints = (0,), stride: Ints = (1,)) -> Value:
    check_rank("The input of Im2ColExt", x, 3, 4)
    columns = rearranging.unfold(ops.with_rank(x, 4), symmetric_window(kernel_size, stride, padding, dilation, 2))
    return flatten(columns, 1 if x.rank == 4 else 0, 2)


@translates("Col2Im")
def columns_to_image(
    x: Wide, output_size: Shape, *, kernel_size: Ints, dilation: Ints = (1,), padding: Ints = (0,), stride: Ints = (1,)
) -> Value:
    check_length("`output_size`", output_size, 2)
    return rearranging.fold(x, output_size, symmetric_window(kernel_size, stride, padding, dilation, 2))


@translates("Col2ImExt")
def fold(
    x: Wide, output_size: Shape, kernel_size: Ints, dilation: Ints = (1,), padding: Ints = (0,), stride: Ints = (1,)
) -> Value:
    check_rank("The input of Col2ImExt", x, 2, 3)
    window, batch = symmetric_window(kernel_size, stride, padding, dilation, 2), ops.with_rank(x, 3)
    columns = ops.reshape(batch, (batch.shape[0], -1, dims.product(window.sizes), batch.shape[2]))
    result = rearranging.fold(columns, output_size * 2 if len(output_size) == 1 else output_size, window)
    return result if x.rank == 3 else ops.squeeze(result, 0)
