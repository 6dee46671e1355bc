"""Formulas that cut, repeat and reorder tensors without looking at their elements."""

from collections.abc import Sequence
from itertools import accumulate

from mindcc.ir import dims, ops
from mindcc.ir.assumptions import agree
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import OutOfRangeError, ShapeError
from mindcc.ir.formulas.checks import (
    check_divides,
    check_least_rank,
    check_parts,
    check_positive,
    check_rank,
    check_shape,
)
from mindcc.ir.formulas.windows import Window
from mindcc.ir.operator import axis_index, replace_at
from mindcc.ir.value import Value


def length_of(x: Value, axis: int) -> Dim:
    return x.shape[axis_index(axis, x.rank)]


def flatten(x: Value, first: int = 0, last: int = -1) -> Value:
    """Merges the axes from `first` to `last`, inclusive. A scalar becomes a vector."""
    x = ops.with_rank(x, 1)
    first, last = axis_index(first, x.rank), axis_index(last, x.rank)
    if first > last:
        raise ShapeError(f"Axes {first} to {last} of {x.type} cannot be flattened: they run backward.")
    return ops.reshape(x, (*x.shape[:first], dims.product(x.shape[first : last + 1]), *x.shape[last + 1 :]))


def part(x: Value, axis: int, start: Dim, size: Dim) -> Value:
    """`ops.narrow`, for a part that must lie within `x` even if it is empty."""
    if any(dims.surely_at_most(b + 1, a) for a, b in ((0, start), (0, size), (start + size, length_of(x, axis)))):
        raise ShapeError(f"{size} elements from {start} do not lie within axis {axis} of {x.type}.")
    return ops.narrow(x, axis, start, size)


def select(x: Value, axis: int, index: Dim) -> Value:
    """The slice at `index`, without `axis`. A negative index counts from the end."""
    if isinstance(index, int) and isinstance(length := length_of(x, axis), int) and not -length <= index < length:
        raise OutOfRangeError(f"The index {index} is out of range for axis {axis} of {x.type}.")
    return ops.squeeze(part(x, axis, index + length_of(x, axis) if index < 0 else index, 1), axis)


def split(x: Value, axis: int, sizes: Sequence[Dim]) -> tuple[Value, ...]:
    if dims.bounds(sum(sizes) - length_of(x, axis)) != (0, 0) and not agree(sum(sizes), length_of(x, axis)):
        raise ShapeError(f"Parts of {list(sizes)} do not add up to axis {axis} of {x.type}.")
    starts = accumulate(sizes, initial=0)
    return tuple(part(x, axis, start, size) for start, size in zip(starts, sizes, strict=False))


def split_by(x: Value, axis: int, size: Dim) -> tuple[Value, ...]:
    """Parts of `size`, and a shorter one for what is left."""
    length = length_of(x, axis)
    if length == 0:
        return (x,)
    check_positive("The size of a part", size)
    count = int(dims.ceil_div(length, size))
    check_parts("The split", count)
    return split(x, axis, [size] * (count - 1) + [length - size * (count - 1)])


def unstack(x: Value, axis: int) -> tuple[Value, ...]:
    count = int(length_of(x, axis))
    check_parts("The unstacked tensor", count)
    return tuple(select(x, axis, index) for index in range(count))


def tile(x: Value, repeats: Sequence[Dim]) -> Value:
    """`x` laid end to end along each axis, as by `numpy.tile`."""
    x = ops.with_rank(x, len(repeats))
    for axis, count in enumerate(repeats, x.rank - len(repeats)):
        x = _repeat_at(x, axis, count, axis)
    return x


def repeat_each(x: Value, axis: int, count: Dim) -> Value:
    """Each slice along `axis` `count` times in a row."""
    axis = axis_index(axis, x.rank)
    return _repeat_at(x, axis, count, axis + 1)


def _repeat_at(x: Value, axis: int, count: Dim, place: int) -> Value:
    if count == 1 or x.shape[axis] == 1:
        return ops.broadcast(x, replace_at(x.shape, axis, x.shape[axis] * count))
    spread = ops.expand_dims(x, place)
    repeated = ops.broadcast(spread, replace_at(spread.shape, place, count))
    return ops.reshape(repeated, replace_at(x.shape, axis, x.shape[axis] * count))


def roll(x: Value, axis: int, shift: Dim) -> Value:
    length = length_of(x, axis)
    if length == 0:
        return x
    if isinstance(length, int) and isinstance(shift, int):
        head, tail = split(x, axis, (length - shift % length, shift % length))
        return ops.concat(tail, head, axis=axis)
    return ops.take(x, ops.iota(length=length) - shift % length, axis)


def triangle(x: Value, diagonal: Dim | Value, upper: bool) -> Value:
    """`x` with zeros below (or else above) a diagonal of its last two axes."""
    check_least_rank("The input of a triangle", x, 2)
    offsets = ops.iota(length=x.shape[-1]) - ops.expand_dims(ops.iota(length=x.shape[-2]), 1)
    return ops.where(offsets >= diagonal if upper else offsets <= diagonal, x, 0)


def diagonal(x: Value, offset: int, first: int, second: int) -> Value:
    """The elements at `[i, i + offset]` of two axes, along a new last axis."""
    first, second = axis_index(first, x.rank), axis_index(second, x.rank)
    matrices = ops.transpose(x, (*(axis for axis in range(x.rank) if axis not in (first, second)), first, second))
    rows, columns = matrices.shape[-2:]
    count = dims.maximum(dims.minimum(rows - max(-offset, 0), columns - max(offset, 0)), 0)
    start = offset if offset >= 0 else -offset * columns
    return ops.take(flatten(matrices, -2), ops.iota(length=count) * (columns + 1) + start, -1)


def depth_to_space(x: Value, block: int, channels_outermost: bool = False) -> Value:
    """Moves channels into blocks of pixels. They are read as (row, column, channel), or with the channel first."""
    check_rank("The input of depth-to-space", x, 4)
    check_positive("The block size", block)
    check_divides("The area of a block", block * block, x.shape[1])
    batch, channels, height, width = x.shape[0], x.shape[1] // (block * block), *x.shape[2:]
    if channels_outermost:
        blocks = ops.transpose(ops.reshape(x, (batch, channels, block, block, height, width)), (0, 1, 4, 2, 5, 3))
    else:
        blocks = ops.transpose(ops.reshape(x, (batch, block, block, channels, height, width)), (0, 3, 4, 1, 5, 2))
    return ops.reshape(blocks, (batch, channels, height * block, width * block))


def space_to_depth(x: Value, block: int) -> Value:
    """The inverse of `depth_to_space`."""
    check_rank("The input of space-to-depth", x, 4)
    for size in x.shape[2:]:
        check_divides("The block size", block, size)
    batch, channels, height, width = *x.shape[:2], x.shape[2] // block, x.shape[3] // block
    blocks = ops.transpose(ops.reshape(x, (batch, channels, height, block, width, block)), (0, 3, 5, 1, 2, 4))
    return ops.reshape(blocks, (batch, block * block * channels, height, width))


def unfold(x: Value, window: Window) -> Value:
    """[batch, channels, *image] -> [batch, channels, cells of a window, places]"""
    patches = window.patches(x)
    places = dims.product(patches.shape[1 : x.rank - 1])
    return ops.swap_axes(ops.reshape(patches, (x.shape[0], places, dims.product(window.sizes), x.shape[1])), 1, 3)


def fold(columns: Value, image: Shape, window: Window) -> Value:
    """The reverse of `unfold`, in which what overlaps is summed."""
    check_rank("The columns to fold", columns, 4)
    count = dims.product(image)
    cells = unfold(ops.reshape(ops.iota(length=count) + 1, (1, 1, *image)), window)
    check_shape("The columns to fold", columns, (*columns.shape[:2], *cells.shape[2:]))
    # Cell 0 collects what lies in the padding.
    sums = ops.scatter(
        ops.full((*columns.shape[:2], count + 1), 0, columns.dtype), flatten(cells, 2), flatten(columns, 2), 2, "add"
    )
    return ops.reshape(ops.narrow(sums, 2, 1, count), (*columns.shape[:2], *image))
