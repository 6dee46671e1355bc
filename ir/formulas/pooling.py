"""Pooling of channels-first images. An index counts the cells of one channel in row-major order."""

from dataclasses import replace
from typing import Any

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.formulas.arithmetic import is_nan
from mindcc.ir.formulas.checks import check_least_rank, check_positive, check_shape
from mindcc.ir.formulas.windows import Window
from mindcc.ir.ops.markers import first_extreme
from mindcc.ir.ops.movement import Padding, padded_shape
from mindcc.ir.ops.pool_gradients import max_pool_grad, sum_pool_grad
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value


def pool(x: Value, combiner: Combiner, window: Window) -> Value:
    window.image_of(x)
    return ops.channels_first(ops.pool(ops.channels_last(x), combiner=combiner, **_geometry(window)))


def _geometry(window: Window) -> dict[str, Any]:
    return {"window": window.sizes, "strides": window.strides, "padding": window.padding, "dilations": window.dilations}


def average_pool(x: Value, window: Window, counted: Padding | None = None) -> Value:
    """The mean of each window. `counted` is the part of the padding that counts as cells; by default none does."""
    return pool(x, "add", window) * (1 / _cell_counts(x, window, counted))


def average_pool_gradient(grad: Value, x: Value, window: Window) -> Value:
    image = window.image_of(x)
    check_shape("The gradient of the pool", grad, (*x.shape[:2], *window.places(image)))
    shares = ops.channels_last(grad * (1 / _cell_counts(x, window, None)))
    return ops.channels_first(sum_pool_grad(shares, image=image, **_geometry(window)))


def _cell_counts(x: Value, window: Window, counted: Padding | None) -> Value:
    counted = counted or ((0, 0),) * len(window.sizes)
    rest = tuple(
        (before - early, dims.maximum(after - late, 0))
        for (before, after), (early, late) in zip(window.padding, counted, strict=True)
    )
    if all(pair == (0, 0) for pair in rest):
        return ops.scalar(dims.product(window.sizes), x.dtype)
    cells = ops.full((1, 1, *padded_shape(window.image_of(x), counted)), 1, x.dtype)
    return pool(cells, "add", replace(window, padding=rest))


def max_pool_with_indices(x: Value, window: Window) -> tuple[Value, Value]:
    """The maxima, and the int64 index of the first cell that holds each."""
    image = window.image_of(x)
    count = dims.product(image)
    cells = window.patches(ops.reshape(ops.iota(length=count), (1, 1, *image)), ops.scalar(count, dtypes.int64))
    patches = window.patches(x, ops.identity("maximum", x.dtype))
    taps = range(x.rank - 1, patches.rank - 1)
    return pool(x, "maximum", window), ops.channels_first(_first_maximum(patches, cells, taps, count))


def max_pool_gradient(grad: Value, x: Value, window: Window) -> Value:
    out = pool(x, "maximum", window)
    check_shape("The gradient of the pool", grad, out.shape)
    return ops.channels_first(max_pool_grad(*map(ops.channels_last, (grad, x, out)), **_geometry(window)))


def adaptive_average_pool(x: Value, image: Shape) -> Value:
    """Shrinks the last axes of `x` to `image`: window `i` spans `floor(i * n / m)` to `ceil((i + 1) * n / m)`."""
    axes = _adaptive_axes(x, image)
    if all(size == 1 for size in image):
        return ops.mean(x, axes, keepdims=True)
    if window := _even_window(x, image):
        return average_pool(x, window)
    for axis, size in zip(axes, image, strict=True):
        if size != x.shape[axis]:
            cells, ends = _adaptive_cells(x.shape[axis], size)
            trailing = (1,) * (x.rank - 1 - axis)
            inside = ops.reshape(cells < ends, (*cells.shape, *trailing))
            total = ops.sum(ops.where(inside, ops.take(x, cells, axis), 0), axis + 1)
            x = total / ops.sum(ops.cast(inside, x.dtype), 1)
    return x


def adaptive_max_pool(x: Value, image: Shape) -> tuple[Value, Value]:
    """The maxima of the windows of `adaptive_average_pool`, and their indices."""
    axes = _adaptive_axes(x, image)
    cells = ops.scalar(0, dtypes.int64)
    for axis, size in zip(axes, image, strict=True):
        places, ends = _adaptive_cells(x.shape[axis], size)
        # A short window repeats its last cell, which changes no maximum.
        cells = ops.reshape(cells, (*cells.shape, 1, 1)) * x.shape[axis] + ops.minimum(places, ends - 1)
    flat = _flat_image(x, axes.start)
    patches = ops.take(flat, cells, -1)
    taps = range(axes.start + 1, patches.rank, 2)
    indices = _first_maximum(patches, cells, taps, flat.shape[-1])
    if all(size == 1 for size in image):
        return first_extreme(x, "maximum", axes, keepdims=True), indices
    window = _even_window(x, image)
    return pool(x, "maximum", window) if window else first_extreme(patches, "maximum", taps), indices


def _adaptive_axes(x: Value, image: Shape) -> range:
    check_least_rank("The input of an adaptive pool", x, len(image))
    check_positive("Each size before and after an adaptive pool", *image, *x.shape[x.rank - len(image) :])
    return range(x.rank - len(image), x.rank)


def _even_window(x: Value, image: Shape) -> Window | None:
    """The ordinary window that does the work of an adaptive one, if there is one."""
    if x.rank != len(image) + 2:
        return None
    ratios = [dims.divide(length, size) for length, size in zip(x.shape[2:], image, strict=True)]
    if not all(isinstance(ratio, int) and rest == 0 for ratio, rest in ratios):
        return None
    sizes = tuple(int(ratio) for ratio, _ in ratios)
    return Window(sizes, sizes, (1,) * len(sizes), ((0, 0),) * len(sizes))


def _adaptive_cells(length: Dim, size: Dim) -> tuple[Value, Value]:
    """The cells [size, widest] from the start of each window on, and the ends [size, 1] of the windows."""
    widest = dims.minimum(length, dims.ceil_div(length, size) + 1)
    widest = widest if dims.is_open(widest) else dims.upper(widest)
    scaled = ops.reshape(ops.iota(length=size), (size, 1)) * length
    return scaled / size + ops.iota(length=widest), (scaled + (length + size - 1)) / size


def _first_maximum(patches: Value, cells: Value, taps: range, count: Dim) -> Value:
    wins = ops.equal(patches, ops.reduce(patches, "maximum", taps)) | is_nan(patches)
    return ops.combine(ops.where(wins, cells, count), "minimum", taps)


def _flat_image(x: Value, first: int) -> Value:
    return ops.reshape(x, (*x.shape[:first], dims.product(x.shape[first:])))
