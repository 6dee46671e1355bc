"""Winograd convolution: which tile size pays for a layer, and the transform of its weights.

A tile of m outputs needs m + 2 products instead of 3m. The transforms of the data are in runtime_c/winograd.h, and
use the same points.
"""

import itertools
import math

import numpy as np

from mindcc.codegen import kernel_ops, tiles
from mindcc.codegen.passes.packing import pack
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.value import Value

# With infinity. Those of F(4,3) lose a third as much to rounding as the usual 0, ±1, ±2.
_POINTS = {2: (0, 1, -1), 4: (0, math.sqrt(0.5), -math.sqrt(0.5), math.sqrt(2), -math.sqrt(2))}

_TILE_OVERHEAD = 3  # the start and the end of a register tile, in steps of depth
_CHUNK_TILES, _SMALL_LAYER = (32, 64), 64 * 64  # a larger layer has larger partial results, so it makes fewer
_MARGIN = 0.9  # direct convolution is more exact, so it wins a close call


def best_tile(target: Target, conv: Value, share: float) -> tuple[int, int] | None:
    """The fastest tile of output pixels, or None for direct convolution, which takes `share` of its time in float32."""
    w, attrs = conv.args[1], conv.attrs
    window = w.shape[:-2]
    if (
        window not in ((3, 3), (3, 1), (1, 3))
        or attrs["groups"] != 1
        or {*attrs["strides"], *attrs["dilations"]} != {1}
    ):
        return None
    if (
        dims.symbols(w.size)
        or not _windows_meet_image(conv, window)
        or (w.data is not None and not np.isfinite(w.data).all())
    ):
        return None
    batch, height, width, filters = map(dims.upper, conv.shape)
    channels, costs = int(w.shape[-2]), target.costs
    vectors = math.ceil(channels / target.lanes) + math.ceil(filters / target.lanes)

    def product_cycles(rows: int, depth: int, count: int) -> float:
        step = tiles.least_cycles(target, rows, filters)
        weight_bytes = 4 * count * depth * filters
        rate = costs.memory_bytes_per_cycle if weight_bytes > 2 * target.l2_bytes else costs.cache_bytes_per_cycle
        preparation = 0 if w.is_constant else weight_bytes
        return math.hypot(count * (depth + _TILE_OVERHEAD) * step, weight_bytes / rate) + preparation

    def winograd_cycles(tile: tuple[int, int]) -> float:
        count, points = tile_count(conv, tile), math.prod(map(kernel_ops.points_of, tile))
        return product_cycles(count, channels, points) + count * points * vectors * costs.winograd_transform

    down, across = ([*_POINTS] if taps == 3 else [1] for taps in window)
    cycles: dict[tuple[int, int] | None, float] = {
        tile: winograd_cycles(tile) for tile in itertools.product(down, across)
    }
    cycles[None] = _MARGIN * share * product_cycles(batch * height * width, int(dims.product(window)) * channels, 1)
    best, *others = sorted(cycles, key=cycles.__getitem__)
    return target.tuning.choose("algorithm", conv, best, others)


def _windows_meet_image(value: Value, window: dims.Shape) -> bool:
    """Each must hold a pixel, by which the kernels tell whether its tile has an outlier."""
    pairs = zip(value.attrs["padding"], window, strict=True)
    is_narrow = all(
        isinstance(a, int) and (max(a, dims.upper(b)) <= 2 if n == 3 else a == b == 0) for (a, b), n in pairs
    )
    return is_narrow and all(dims.bounds(size)[0] > 0 for size in value.args[0].shape[1:3])


def tile_count(conv: Value, tile: tuple[int, int]) -> int:
    return dims.upper(kernel_ops.tile_count(conv.shape, tile))


def chunk_for_weight_gradient(target: Target, value: Value) -> int | None:
    """How many tiles a task of `winograd_weights` should sum, or None if the direct product is best."""
    (x, grad), attrs = value.args, value.attrs
    if value.shape[:-2] != (3, 3) or x.shape[-1] != value.shape[-2] or {*attrs["strides"], *attrs["dilations"]} != {1}:
        return None
    if (
        dims.symbols(value.size)
        or not _windows_meet_image(value, (3, 3))
        or any(before < 0 for before, _ in attrs["padding"])
    ):
        return None
    (channels, filters), count = map(int, value.shape[-2:]), tile_count(grad, (4, 4))
    step = tiles.least_cycles(target, channels, filters)
    vectors = math.ceil(channels / target.lanes) + math.ceil(filters / target.lanes)
    wanted = _CHUNK_TILES[channels * filters > _SMALL_LAYER]
    chunk = math.ceil(count / math.ceil(count / wanted) / 4) * 4
    transforms = chunk * vectors * target.costs.winograd_transform
    cycles = math.ceil(count / chunk) * 36 * ((chunk + 2 * _TILE_OVERHEAD) * step + transforms)
    direct = dims.upper(dims.product(grad.shape[:-1])) * tiles.cycles(target, 9 * channels, filters, 2)
    return chunk if cycles < _MARGIN * direct and not target.saves_memory else None


def pack_filters(w: Value, tile: tuple[int, int], width: int) -> Value:
    """The weights of a convolution, transformed, as [panels, points, channels, width]."""
    channels, filters = w.shape[-2:]
    transform = ops.constant(np.kron(*map(_weight_transform, tile)), dtypes.float32)
    weights = ops.reshape(transform @ ops.reshape(w, (-1, channels * filters)), (-1, channels, filters))
    return kernel_ops.copy(ops.swap_axes(pack(weights, width), 0, 1))


def _weight_transform(outputs: int) -> Array:
    """Evaluates a filter at each point, over that point's Lagrange denominator."""
    if outputs == 1:
        return np.ones((1, 1))
    points = _POINTS[outputs]
    rows = [np.power(p, range(3)) / math.prod(p - q for q in points if q != p) for p in points]
    return np.array([*rows, (0, 0, 1)])
