"""The weight gradient of a 3x3 convolution, by Winograd's algorithm run backward.

A chunk of tiles of the input and of the gradient is transformed once. At each point, their product is summed over those
tiles; the 36 sums then give the nine taps.
"""

import math
from dataclasses import dataclass

from mindcc.codegen import tiles
from mindcc.codegen.kernel_ops import tile_count
from mindcc.codegen.kernels import register_tile
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.kernels.register_tile import RegisterTile
from mindcc.codegen.kernels.winograd import Image, odd_lines, plan_image
from mindcc.ir import ops

_TILE, _POINTS = (4, 4), 36


@dataclass(frozen=True)
class Plan:
    image: Image
    count: str
    chunk: int
    filters: int
    lanes: str
    filter_stride: int
    point_stride: int
    load: str
    load_pixel: str  # one channel of it
    parts: int  # into which the channels are cut, one for each register tile
    most_rows: int
    panels: int
    width: int
    tile: RegisterTile
    epilogue: str


def plan(builder: Builder) -> Kernel:
    value, scope, target = builder.anchor, builder.scope, builder.target
    grad, chunk, (channels, filters) = value.args[1], value.attrs["chunk"], map(int, value.shape[-2:])
    vectors = tiles.ranked_vectors(target, channels, filters)[0]
    width, most_rows = vectors * target.lanes, tiles.most_rows(target, vectors)
    parts, panels = math.ceil(channels / most_rows), math.ceil(filters / width)
    channel_stride, filter_stride = odd_lines(channels), odd_lines(filters)

    b, y, x, n = map(scope.counter, "byxn", grad.shape)
    index = [*map(scope.counter, ("chunk", "tap_y", "tap_x", "c"), value.shape), n]
    image = value.args[0]
    source = [b, *map(scope.counter, ("source_y", "source_x", "c"), image.shape[1:])]
    load_b = f"const vf32 b = vload(distributed + k * {filter_stride} + j);"
    operands = register_tile.Operands(f"vsplat(spread[k * {channel_stride} + r])", load_b, width)
    heights = register_tile.heights(channels, most_rows)
    plan = Plan(
        image=plan_image(builder, grad.shape, _TILE, b, chunk, channel_stride),
        count=scope.dim(tile_count(grad.shape, _TILE)),
        chunk=chunk,
        filters=filters,
        lanes=builder.live_lanes(n),
        filter_stride=filter_stride,
        point_stride=odd_lines(chunk * filter_stride),
        load=builder.declare("gradient", builder.element(grad, (b.dim, y.dim, x.dim, n.dim)), n),
        load_pixel=builder.declare("pixel", builder.element(ops.widen(image), tuple(symbol.dim for symbol in source))),
        parts=parts,
        most_rows=most_rows,
        panels=panels,
        width=width,
        tile=register_tile.register_tile(builder, [scope.counter("k", chunk)], heights, operands, sharers=0),
        epilogue=builder.epilogue(tuple(symbol.dim for symbol in index), "result", n),
    )
    scratch = 4 * _POINTS * (plan.image.point_stride + plan.point_stride + (most_rows + 1) * width + channel_stride)
    flops = 2 * grad.size * 9 * channels  # counted as direct, so that speeds compare
    tasks = value.shape[0] * panels
    return builder.finish("winograd_weights", "winograd_weights", plan, tasks=tasks, flops=flops, scratch=scratch)
