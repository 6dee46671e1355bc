"""The gradients of `pool`. Each pixel looks at the few windows that cover it, so nothing is scattered.

Along each axis, a pixel is `block * stride + phase` in the padded image. The windows that can cover it are `block` and
some before it, and which of their taps it is depends only on its phase. Windows that do not overlap leave just one.
"""

import math

import numpy as np

from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Shape
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.operator import Composite, constant
from mindcc.ir.ops import reduction
from mindcc.ir.ops.elementwise import equal, where
from mindcc.ir.ops.movement import Padding, broadcast, pad, reshape, windows
from mindcc.ir.value import Value

Sizes = tuple[int, ...]

_MOST_TAPS = 1 << 24  # float32 tells no more apart


@Composite
def max_pool_grad(
    grad: Value, x: Value, out: Value, *, window: Sizes, strides: Sizes, padding: Padding, dilations: Sizes
) -> Value:
    """Gives each element of `grad` to the first cell of its window in `x` that holds the maximum, `out`."""
    rank, dtype = len(window), dtypes.float64 if x.dtype == dtypes.float64 else dtypes.float32
    patches = windows(
        pad(x, reduction.identity("maximum", x.dtype), widths=[(0, 0), *padding, (0, 0)]), window, strides, dilations
    )
    peaks = reshape(out, (*out.shape[:-1], *[1] * rank, out.shape[-1]))
    taps = _taps(grad.shape[1:-1], window, strides, dilations)
    # Taps are numbered in floats, which the kernels have vectors of.
    numbers = constant(np.arange(math.prod(window)).reshape(*window, 1), dtype)
    winners = reduction.combine(where(patches < peaks, math.inf, numbers), "minimum", range(rank + 1, 2 * rank + 1))
    wins = equal(_covering(winners, taps), constant(taps, dtype))
    return _as_image(where(wins, _covering(grad, taps), 0), x.shape[1:-1], padding)


@Composite
def sum_pool_grad(
    grad: Value, *, image: Shape, window: Sizes, strides: Sizes, padding: Padding, dilations: Sizes
) -> Value:
    """Gives each element of `grad` to every cell of its window, in an input of the spatial shape `image`."""
    taps = _taps(grad.shape[1:-1], window, strides, dilations)
    shares = _covering(grad, taps)
    if (taps < 0).any():
        return _as_image(where(constant(taps >= 0), shares, 0), image, padding)
    shape = [size if length == 1 else length for size, length in zip(shares.shape, taps.shape, strict=True)]
    return _as_image(broadcast(shares, shape), image, padding)


def _taps(places: Shape, window: Sizes, strides: Sizes, dilations: Sizes) -> Array:
    """[1, (1, phase) for each axis, *covering windows, 1]: the number of the tap that falls on a pixel, or -1."""
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(window, dilations, strict=True)]
    # A lone window, as in global pooling, overlaps nothing whatever its stride.
    strides = tuple(span if count == 1 else stride for count, span, stride in zip(places, spans, strides, strict=True))
    reaches = [-(-span // stride) for span, stride in zip(spans, strides, strict=True)]
    if math.prod((*strides, *reaches)) > _MOST_TAPS:
        raise UnsupportedError(f"A pool of {list(window)} with strides {list(strides)} is too large to differentiate.")
    taps = np.full((*strides, *reaches), -1)
    behind, phases = np.divmod(np.indices(window).reshape(len(window), -1).T * dilations, strides)
    taps[(*phases.T, *(np.subtract(reaches, 1) - behind).T)] = np.arange(math.prod(window))
    return taps.reshape(1, *(size for stride in strides for size in (1, stride)), *reaches, 1)


def _covering(pooled: Value, taps: Array) -> Value:
    """[batch, (block, 1) for each axis, *covering windows, channels]"""
    rank = pooled.rank - 2
    reaches = taps.shape[-1 - rank : -1]
    padded = pad(pooled, widths=[(0, 0), *((reach - 1, reach - 1) for reach in reaches), (0, 0)])
    views = windows(padded, reaches, [1] * rank, [1] * rank)
    blocks = [size for count in views.shape[1 : rank + 1] for size in (count, 1)]
    return reshape(views, (pooled.shape[0], *blocks, *reaches, pooled.shape[-1]))


def _as_image(shares: Value, image: Shape, padding: Padding) -> Value:
    rank = len(image)
    summed = reduction.sum(shares, range(2 * rank + 1, 3 * rank + 1))
    covered = [dims.product(summed.shape[at : at + 2]) for at in range(1, 2 * rank, 2)]
    widths = [
        (-before, before + size - length) for (before, _), size, length in zip(padding, image, covered, strict=True)
    ]
    return pad(reshape(summed, (shares.shape[0], *covered, shares.shape[-1])), widths=[(0, 0), *widths, (0, 0)])
