"""Operators that move elements without changing them."""

from collections.abc import Sequence
from contextlib import suppress
from weakref import WeakSet

import numpy as np

from mindcc.ir import dims, dtypes
from mindcc.ir.assumptions import agree, fits
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ShapeError, UndecidedError
from mindcc.ir.graph import is_measured
from mindcc.ir.operator import Primitive, View, axis_index, axis_indices, bind, check_dtype, constant, replace_at
from mindcc.ir.refinement import Fact
from mindcc.ir.value import Type, Value

Padding = tuple[tuple[Dim, Dim], ...]

BYPASSED: WeakSet[Value] = WeakSet()
"""The views that some use has merged with another, and through which not all of their gradient thus flows."""


def behind(view: Value) -> Value:
    BYPASSED.add(view)
    return view.args[0]


@View
def reshape(x: Value, shape: Sequence[Dim]) -> Value:
    """The same elements in row-major order, under another shape. One size may be -1, for "the rest"."""
    sizes = with_the_rest(tuple(map(dims.as_dim, shape)), x.size)
    if not agree(dims.product(sizes), x.size):
        raise ShapeError(f"{x.type} cannot be reshaped to {list(shape)}: the numbers of elements differ.")
    if x.op is reshape and sizes != x.shape:
        x = behind(x)
    return x if sizes == x.shape else bind(reshape, Type(x.dtype, sizes), x, shape=sizes)


def with_the_rest(sizes: Shape, total: Dim) -> Shape:
    if sizes.count(-1) != 1:
        return sizes
    at = sizes.index(-1)
    divisor: Dim = 1
    for size in replace_at(sizes, at):  # what cancels goes first, which keeps the formula short
        quotient, remainder = dims.divide(total, size)
        total, divisor = (quotient, divisor) if remainder == 0 else (total, divisor * size)
    return replace_at(sizes, at, dims.divide(total, divisor)[0])


@reshape.evaluation
def _(x: Array, shape: tuple[int, ...]) -> Array:
    return x.reshape(shape)


@View
def transpose(x: Value, axes: Sequence[int]) -> Value:
    """Axis `i` of the result is axis `axes[i]` of `x`."""
    order = tuple(axis_index(axis, x.rank) for axis in axes)
    if sorted(order) != list(range(x.rank)):
        raise ShapeError(f"{list(axes)} is not an order of the axes of {x.type}.")
    if x.op is transpose and order != tuple(range(x.rank)):
        x, order = behind(x), tuple(x.attrs["axes"][axis] for axis in order)
    if order == tuple(range(x.rank)):
        return x
    return bind(transpose, Type(x.dtype, tuple(x.shape[axis] for axis in order)), x, axes=order)


transpose.evaluation(np.transpose)


@View
def broadcast(x: Value, shape: Sequence[Dim]) -> Value:
    """`x` repeated along new leading axes, and along those of length 1."""
    sizes = tuple(map(dims.as_dim, shape))
    if not broadcasts_to(x.shape, sizes):
        raise ShapeError(f"{x.type} cannot be broadcast to {list(sizes)}.")
    x = with_rank(x, len(sizes))
    return x if sizes == x.shape else bind(broadcast, Type(x.dtype, sizes), x, shape=sizes)


@broadcast.evaluation
def _(x: Array, shape: tuple[int, ...]) -> Array:
    return np.broadcast_to(x, shape)


@View
def section(x: Value, starts: Sequence[Dim], steps: Sequence[int], shape: Sequence[Dim]) -> Value:
    """Element `i` of each axis is element `start + i * step` of `x`. Steps may be negative."""
    starts, steps, shape = tuple(map(dims.as_dim, starts)), tuple(map(int, steps)), tuple(map(dims.as_dim, shape))
    if not len(starts) == len(steps) == len(shape) == x.rank or 0 in steps:
        raise ShapeError(f"A section of {x.type} needs a start, a size and a step other than 0 for each axis.")
    for start, step, size, length in zip(starts, steps, shape, x.shape, strict=True):
        ends = (start, start + (size - 1) * step)
        pairs = [pair for end in ends for pair in ((0, end), (end + 1, length))]
        if any(dims.can_exceed(*pair, unless_zero=size) and not fits(*pair) for pair in pairs):
            raise ShapeError(f"{size} elements from {start} in steps of {step} do not lie within {x.type}.")
    if shape == x.shape and all(step == 1 or size == 1 for step, size in zip(steps, shape, strict=True)):
        return x
    return bind(section, Type(x.dtype, shape), x, starts=starts, steps=steps, shape=shape)


@section.evaluation
def _(x: Array, starts: tuple[int, ...], steps: tuple[int, ...], shape: tuple[int, ...]) -> Array:
    stepped = x[tuple(slice(start, None, step) for start, step in zip(starts, steps, strict=True))]
    return stepped[tuple(map(slice, shape))]


@View
def windows(x: Value, sizes: Sequence[int], strides: Sequence[int], dilations: Sequence[int]) -> Value:
    """Sliding windows over a channels-last tensor: [batch, *image, channels] -> [batch, *places, *sizes, channels]."""
    places = window_places(x.shape[1:-1], sizes, strides, dilations)
    type = Type(x.dtype, (x.shape[0], *places, *sizes, x.shape[-1]))
    return bind(windows, type, x, sizes=tuple(sizes), strides=tuple(strides), dilations=tuple(dilations))


@windows.evaluation
def evaluate_windows(x: Array, sizes: Sequence[int], strides: Sequence[int], dilations: Sequence[int]) -> Array:
    shape = (x.shape[0], *map(int, window_places(x.shape[1:-1], sizes, strides, dilations)), *sizes, x.shape[-1])
    steps = [*np.multiply(x.strides[1:-1], strides), *np.multiply(x.strides[1:-1], dilations)]
    return np.lib.stride_tricks.as_strided(x, shape, (x.strides[0], *steps, x.strides[-1]), writeable=False)


def window_places(image: Shape, sizes: Sequence[int], strides: Sequence[int], dilations: Sequence[int]) -> Shape:
    """How many windows fit along each axis of `image`."""
    if not 0 < len(image) == len(sizes) == len(strides) == len(dilations) or min(*sizes, *strides, *dilations) < 1:
        raise ShapeError(f"Windows over {list(image)} need a positive size, stride and dilation for each axis.")
    slack = [length - (size - 1) * dilation - 1 for length, size, dilation in zip(image, sizes, dilations, strict=True)]
    if not all(fits(0, room) for room in slack):
        raise ShapeError(f"A window of {list(sizes)} does not fit in {list(image)}. Pad more, or give a larger input.")
    return tuple(room // stride + 1 for room, stride in zip(slack, strides, strict=True))


@Primitive
def concat(*parts: Value, axis: int) -> Value:
    if not parts:
        raise ShapeError("concat needs at least one tensor.")
    dtype, axis = check_dtype("concat", dtypes.ALL, *parts), axis_index(axis, parts[0].rank)
    others = replace_at(parts[0].shape, axis)
    if not all(part.rank == parts[0].rank and agree(replace_at(part.shape, axis), others) for part in parts):
        raise ShapeError(f"{' and '.join(str(part.type) for part in parts)} differ in more than axis {axis}.")
    parts = tuple(part for part in parts if part.shape[axis] != 0) or parts[:1]
    shape = replace_at(parts[0].shape, axis, dims.simplest(dims.total(part.shape[axis] for part in parts)))
    return parts[0] if len(parts) == 1 else bind(concat, Type(dtype, shape), *parts, axis=axis)


@concat.evaluation
def _(*parts: Array, axis: int) -> Array:
    return np.concatenate(parts, axis)


@Primitive
def pad(x: Value, fill: Value | float = 0, *, widths: Sequence[Sequence[Dim]]) -> Value:
    """`x` with `(before, after)` copies of the scalar `fill` around each axis. Negative widths crop."""
    if len(widths) != x.rank or any(len(pair) != 2 for pair in widths):
        raise ShapeError(f"Padding {x.type} takes two widths for each axis, not {list(widths)}.")
    fill = reshape(fill, ()) if isinstance(fill, Value) else constant(fill, x.dtype)
    check_dtype("pad", dtypes.ALL, x, fill)
    added = tuple((dims.maximum(before, 0), dims.maximum(after, 0)) for before, after in widths)
    added = tuple((dims.as_dim(before), dims.as_dim(after)) for before, after in added)
    padded = x
    if any(pair != (0, 0) for pair in added):
        padded = bind(pad, Type(x.dtype, padded_shape(x.shape, added)), x, fill, widths=added)
    starts = [grown - before for (grown, _), (before, _) in zip(added, widths, strict=True)]
    return section(padded, starts, [1] * x.rank, padded_shape(x.shape, widths))


@pad.evaluation
def evaluate_pad(x: Array, fill: Array | float, widths: Sequence[tuple[int, int]]) -> Array:
    result = np.full([int(size) for size in padded_shape(x.shape, widths)], fill, x.dtype)
    result[tuple(slice(before, before + size) for (before, _), size in zip(widths, x.shape, strict=True))] = x
    return result


def padded_shape(shape: Sequence[Dim], widths: Sequence[Sequence[Dim]]) -> Shape:
    return tuple(dims.simplest(before + size + after) for size, (before, after) in zip(shape, widths, strict=True))


def broadcast_shapes(*shapes: Shape) -> Shape:
    """Where only the run can compare two sizes, the larger tensor has its way."""
    rank = max(map(len, shapes))
    result: list[Dim] = []
    padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]
    for axis, sizes in enumerate(zip(*padded, strict=True)):
        longer = [*set(sizes) - {1}] or [1]
        if len(longer) > 1:
            by_size = sorted(padded, key=lambda shape: -dims.upper(dims.product(shape)))
            longer = [shape[axis] for shape in by_size if shape[axis] != 1]
        common: Dim | None = longer[0]
        for other in longer[1:]:
            common = common if common is None or common == other else _broadcast_size(common, other)
        if common is None:
            raise _no_broadcast(shapes)
        result.append(common)
    return tuple(result)


def _broadcast_size(a: Dim, b: Dim) -> Dim | None:
    """Sizes of inputs are taken to be equal, unless their examples show otherwise."""
    if (is_measured(a) or is_measured(b)) and (can_be_one(a) or can_be_one(b)):
        if not (can_be_one(a) and can_be_one(b)):
            return b if can_be_one(a) else a
        larger, smaller = dims.maximum(a, b), dims.minimum(a, b)
        return dims.minimum(larger, smaller * dims.upper(larger))  # which is 0 for 0 and 1
    with suppress(UndecidedError):
        if agree(a, b):
            return b if isinstance(b, int) else a
        return a if agree(b, 1) else b if agree(a, 1) else None
    is_one = Fact(a - 1, is_equality=True)
    return b if isinstance(b, int) or (is_one.suits_example and not Fact(a - b, True).suits_example) else a


def can_be_one(size: Dim) -> bool:
    return dims.bounds(size)[0] <= 1 <= dims.upper(size)


def broadcasts_to(shape: Shape, sizes: Shape) -> bool:
    """Whether each axis has the length 1, or that of the trailing `sizes`. It is undecided if only the run can tell."""
    pairs = zip(reversed(shape), reversed(sizes), strict=False)
    return len(shape) <= len(sizes) and all(a == 1 or agree(a, b) or agree(a, 1) for a, b in pairs)


def common_shape(*shapes: Shape) -> Shape:
    """`broadcast_shapes`, for a primitive whose kernel counts on each operand fitting as it is."""
    common = broadcast_shapes(*shapes)
    if not all(shape == common or broadcasts_to(shape, common) for shape in shapes):
        raise _no_broadcast(shapes)
    return common


def _no_broadcast(shapes: Sequence[Shape]) -> ShapeError:
    return ShapeError(f"The shapes {' and '.join(str(list(shape)) for shape in shapes)} do not broadcast.")


def with_rank(x: Value, rank: int) -> Value:
    """`x` behind as many axes of length 1 as give it `rank`."""
    return x if rank == x.rank else reshape(x, (1,) * (rank - x.rank) + x.shape)


def along(x: Value, axis: int, rank: int) -> Value:
    """The elements of `x` laid along `axis` of a tensor of `rank`, ready to broadcast."""
    return reshape(x, replace_at((1,) * rank, axis_index(axis, rank), x.size))


def expand_dims(x: Value, axis: int) -> Value:
    axis = axis_index(axis, x.rank + 1)
    return reshape(x, (*x.shape[:axis], 1, *x.shape[axis:]))


def squeeze(x: Value, axes: int | Sequence[int]) -> Value:
    gone = axis_indices(axes, x.rank)
    if not all(_can_squeeze(x.shape[axis]) for axis in gone):
        raise ShapeError(f"Axes {list(gone)} of {x.type} cannot be squeezed: their length is not 1.")
    return reshape(x, [size for axis, size in enumerate(x.shape) if axis not in gone])


def _can_squeeze(size: Dim) -> bool:
    """What only the run can tell, the reshape checks."""
    try:
        return agree(size, 1)
    except UndecidedError:
        return True


def move_axis(x: Value, source: int, destination: int) -> Value:
    order = list(range(x.rank))
    moved = order.pop(axis_index(source, x.rank))
    order.insert(axis_index(destination, x.rank), moved)
    return transpose(x, order)


def swap_axes(x: Value, first: int, second: int) -> Value:
    order, first, second = list(range(x.rank)), axis_index(first, x.rank), axis_index(second, x.rank)
    order[first], order[second] = second, first
    return transpose(x, order)


def narrow(x: Value, axis: int, start: Dim, length: Dim, step: int = 1) -> Value:
    """`length` elements of one axis, from `start` on."""
    axis = axis_index(axis, x.rank)
    steps = [step if at == axis else 1 for at in range(x.rank)]
    return section(x, replace_at((0,) * x.rank, axis, start), steps, replace_at(x.shape, axis, length))


def slice_axis(x: Value, axis: int, start: Dim | None = None, stop: Dim | None = None, step: int = 1) -> Value:
    """`x[start:stop:step]` along one axis, by Python's rules."""
    if step == 0:
        raise ShapeError("The step of a slice cannot be 0.")
    length = x.shape[axis_index(axis, x.rank)]
    first, last = (0, length) if step > 0 else (length - 1, -1)

    def place(bound: Dim | None, default: Dim) -> Dim:
        if bound is None:
            return default
        low, high = (first, last) if step > 0 else (last, first)
        from_end = int(bound < 0) if is_measured(bound) else dims.minimum(dims.maximum(-bound, 0), 1)
        return dims.minimum(dims.maximum(bound + from_end * length, low), high)

    start, stop = place(start, first), place(stop, last)
    span = dims.maximum(stop - start if step > 0 else start - stop, 0)
    count = dims.simplest(dims.ceil_div(span, abs(step)))
    if step < -1 and dims.symbols(count):  # in one step, the bounds could not show that it ends within the axis
        return narrow(narrow(x, axis, start, span, -1), axis, 0, count, -step)
    return narrow(x, axis, start, count, step)


def flip(x: Value, axes: int | Sequence[int]) -> Value:
    for axis in axis_indices(axes, x.rank):
        x = slice_axis(x, axis, step=-1)
    return x


def stack(parts: Sequence[Value], axis: int) -> Value:
    return concat(*(expand_dims(part, axis) for part in parts), axis=axis)
