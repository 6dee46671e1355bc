"""Winograd convolution. A group of image tiles is transformed once, and stays in the cache for all filters."""

import math
from dataclasses import dataclass

from mindcc.codegen import tiles
from mindcc.codegen.kernel_ops import points_of, tile_count
from mindcc.codegen.kernels import register_tile
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.kernels.register_tile import RegisterTile
from mindcc.codegen.scalar.elements import Elements
from mindcc.codegen.tiles import evened
from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape, Symbol

_LEAST_PARTS = 4  # register tiles that share the fetching of weights which do not stay in L2


@dataclass(frozen=True)
class Axis:
    """Only a tile's first `before` inputs, and those from `inputs_inside` on, can lie in the padding."""

    outputs: int  # of one tile
    tiles: str
    before: int
    source_length: str
    inputs_inside: int
    length: str
    outputs_inside: int
    middle_can_precede: bool  # whether a tile's two middle inputs can begin before the image

    @property
    def points(self) -> int:
        return points_of(self.outputs)

    @property
    def point_step(self) -> int:
        """Between points that together hold every input, in such a way that no set of equal inputs cancels in all."""
        return 5 if self.outputs == 4 else 1


@dataclass(frozen=True)
class Image:
    """How the input is cut into tiles, and where their transforms go: [points, tiles, channels], with these strides."""

    down: Axis
    across: Axis
    channels: int
    channel_lanes: str
    channel_stride: int
    point_stride: int
    load: str


@dataclass(frozen=True)
class Plan:
    image: Image
    count: str
    groups: str
    group_size: int
    weights: str
    panels: int
    width: int
    most_rows: int
    tile: RegisterTile
    filters: int
    lanes: str
    epilogue: str


def plan(builder: Builder) -> Kernel:
    value, scope, target = builder.anchor, builder.scope, builder.target
    weights, size = value.args[1], value.attrs["tile"]
    panels, points, channels, width = map(int, weights.shape)
    count = tile_count(value.shape, size)
    most_rows = tiles.most_rows(target, tiles.vectors_of(target, value))
    channel_stride = math.ceil(channels / target.lanes) * target.lanes
    group_size = _group_size(builder, dims.upper(count), most_rows, 4 * points * (channel_stride + width))
    groups = dims.ceil_div(count, group_size)

    b, y, x, n = map(scope.counter, "byxn", value.shape)
    panel, point, k, j = map(scope.counter, ("panel", "point", "k", "j"), weights.shape)
    weight = Elements(builder.job.reads).load(weights, (panel.dim, point.dim, k.dim, j.dim))
    stays = weights.type.max_bytes <= target.l2_bytes // 4
    sharers = 0 if stays else math.ceil(min(group_size, max(dims.bounds(count)[0], 1)) / most_rows)
    heights = _heights(count, group_size, most_rows)
    operands = register_tile.Operands("vsplat(row[r][k])", builder.declare("b", weight, j), width)
    plan = Plan(
        image=plan_image(builder, value.shape, size, b, group_size, channel_stride),
        count=scope.dim(count),
        groups=scope.term(groups),
        group_size=group_size,
        weights=scope.pointer(weight.buffer),
        panels=panels,
        width=width,
        most_rows=most_rows,
        tile=register_tile.register_tile(builder, [k], heights, operands, sharers),
        filters=int(value.shape[3]),
        lanes=builder.live_lanes(n),
        epilogue=builder.epilogue((b.dim, y.dim, x.dim, n.dim), "result", n),
    )
    scratch = 4 * points * (plan.image.point_stride + max((group_size + 1) * width, channel_stride))
    flops = 2 * value.size * math.prod(3 for x in size if x > 1) * channels  # counted as direct, so that speeds compare
    kind = f"winograd{size[0]}x{size[1]}"
    return builder.finish(kind, "winograd", plan, tasks=groups * panels, flops=flops, scratch=scratch)


def plan_image(
    builder: Builder, result: Shape, tile: tuple[int, int], b: Symbol, group_size: int, channel_stride: int
) -> Image:
    """Of the anchor's first argument, for a convolution whose result has the shape `result`."""
    image, scope = builder.anchor.args[0], builder.scope
    source_y, source_x = map(scope.counter, ("source_y", "source_x"), image.shape[1:3])
    channels, before = int(dims.product(image.shape[3:])), ""
    along = c = scope.counter("c", channels)
    index = [b.dim, source_y.dim, source_x.dim, c.dim]
    if image.rank == 5:
        part, along = map(scope.counter, ("part", "channel"), image.shape[3:])
        index[3:] = part.dim, along.dim
        before = f"const mc_index part = c / {image.shape[4]}, channel = c % {image.shape[4]};\n"
    return Image(
        down=_axis(builder, 0, tile[0], result[1]),
        across=_axis(builder, 1, tile[1], result[2]),
        channels=channels,
        channel_lanes=builder.live_lanes(c),
        channel_stride=channel_stride,
        point_stride=odd_lines(group_size * channel_stride),
        load=before + builder.declare("pixel", builder.element(image, tuple(index)), along),
    )


def _axis(builder: Builder, axis: int, outputs: int, length: Dim) -> Axis:
    value, scope = builder.anchor, builder.scope
    before, source_length = value.attrs["padding"][axis][0], value.args[0].shape[axis + 1]
    count = dims.ceil_div(length, outputs)
    last = (count - 1) * outputs
    inside = [max(dims.bounds(room)[0], 0) for room in (source_length + before - last, length - last)]
    can_precede = before > outputs // 2 or dims.bounds(source_length)[0] < 2
    source = scope.dim(source_length), inside[0]
    return Axis(outputs, scope.term(count), before, *source, scope.dim(length), inside[1], can_precede)


def _group_size(builder: Builder, count: int, most_rows: int, bytes_per_tile: int) -> int:
    """As many tiles as half of L2 holds, evened out. If the weights stay in L2, each thread gets as many groups."""
    room = builder.target.l2_bytes // 2
    weights_stay = builder.anchor.args[1].type.max_bytes <= room
    parts = max(room // bytes_per_tile // most_rows, 1 if weights_stay else _LEAST_PARTS)
    sizes = [evened(count, n * most_rows) for n in (parts, math.ceil(parts / 2), 2 * parts)]
    if weights_stay:
        share = math.ceil(count / builder.job.threads)
        sizes = [evened(count, max(most_rows, evened(share, size))) for size in sizes]
    return builder.target.tuning.choose("block", builder.anchor, sizes[0], sizes[1:])


def _heights(count: Dim, group_size: int, most_rows: int) -> list[int]:
    if not isinstance(count, int):
        return list(range(min(most_rows, group_size), 0, -1))
    groups = math.ceil(count / group_size)
    sizes = {count // groups, math.ceil(count / groups)}
    return sorted({height for size in sizes for height in register_tile.heights(size, most_rows)}, reverse=True)


def odd_lines(floats: int) -> int:
    """Rounds up to an odd number of cache lines, so that the points of a tile fall into different sets."""
    return (math.ceil(floats / tiles.LINE_FLOATS) | 1) * tiles.LINE_FLOATS
