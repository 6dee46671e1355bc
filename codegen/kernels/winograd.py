"""Winograd convolution. A group of image tiles is transformed once, and stays in the cache for all filters."""

from dataclasses import dataclass

from mindcc.codegen import tiles
from mindcc.codegen.kernels import register_tile
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.kernels.register_tile import RegisterTile, Variant
from mindcc.codegen.scalar.elements import Elements
from mindcc.ir import dims
from mindcc.ir.dims import Dim


@dataclass(frozen=True)
class Plan:
    size: tuple[int, int]
    count: str
    down: str
    across: str
    groups: str
    group_size: int
    channel_stride: int
    point_stride: int
    panels: int
    width: int
    top: int
    left: int
    height: str
    source_width: str
    channels: int
    channel_lanes: str
    load: str
    tile: RegisterTile
    variants: list[Variant]
    weights: str
    matrix_bytes: int
    output_height: str
    output_width: str
    filters: int
    lanes: str
    epilogue: str


def plan(builder: Builder) -> Kernel:
    value, scope, target = builder.anchor, builder.scope, builder.target
    (image, weights), size = value.args, value.attrs["tile"]
    (batch, height, width, filters), (panels, points, channels, panel_width) = value.shape, map(int, weights.shape)
    down, across = dims.ceil_div(height, size[0]), dims.ceil_div(width, size[1])
    count, vectors = batch * down * across, panel_width // target.lanes
    most_rows = tiles.most_rows(target, vectors)
    channel_stride = -(-channels // target.lanes) * target.lanes
    group_size = _group_size(builder, dims.upper(count), most_rows, 4 * points * (channel_stride + panel_width))
    point_stride = _odd_lines(group_size * channel_stride)

    b, y, x, n = (scope.counter(name, extent) for name, extent in zip("byxn", value.shape, strict=True))
    source = [
        scope.counter(name, extent) for name, extent in zip(("source_y", "source_x", "c"), image.shape[1:], strict=True)
    ]
    taps = [
        scope.counter(name, extent) for name, extent in zip(("panel", "point", "k", "j"), weights.shape, strict=True)
    ]
    load = builder.declare("pixel", builder.element(image, (b.dim, *(symbol.dim for symbol in source))), source[2])
    weight = Elements(builder.job.reads).load(weights, tuple(symbol.dim for symbol in taps))
    sharers = -(-group_size // most_rows)
    tile = register_tile.register_tile(
        builder, taps[2:3], vectors, "k", builder.declare("b", weight, taps[3]), 4 * panel_width / sharers
    )
    groups = dims.ceil_div(count, group_size)
    plan = Plan(
        size=size,
        count=scope.dim(count),
        down=scope.term(down),
        across=scope.term(across),
        groups=scope.term(groups),
        group_size=group_size,
        channel_stride=channel_stride,
        point_stride=point_stride,
        panels=panels,
        width=panel_width,
        top=value.attrs["padding"][0][0],
        left=value.attrs["padding"][1][0],
        height=scope.dim(image.shape[1]),
        source_width=scope.dim(image.shape[2]),
        channels=channels,
        channel_lanes=builder.live_lanes(source[2]),
        load=load,
        tile=tile,
        variants=register_tile.variants(
            _heights(count, group_size, most_rows), register_tile.panel_widths(builder, filters, vectors)
        ),
        weights=scope.pointer(weight.buffer),
        matrix_bytes=4 * channels * panel_width,
        output_height=scope.dim(height),
        output_width=scope.dim(width),
        filters=int(filters),
        lanes=builder.live_lanes(n),
        epilogue=builder.epilogue((b.dim, y.dim, x.dim, n.dim), "result", n),
    )
    scratch = 4 * points * (point_stride + group_size * panel_width)
    flops = 2 * value.size * 9 * channels  # counted as direct, so that speeds compare
    return builder.finish(
        f"winograd{size[0]}x{size[1]}", "winograd", plan, tasks=groups * panels, flops=flops, scratch=scratch
    )


def _group_size(builder: Builder, count: int, most_rows: int, bytes_per_tile: int) -> int:
    """As many tiles as half of L2 holds; but enough to repay the fetching of weights that L2 does not."""
    l2_bytes, weight_bytes = builder.target.l2_bytes, builder.anchor.args[1].type.max_bytes
    fitting = l2_bytes // 2 // bytes_per_tile // most_rows * most_rows
    size = max(fitting, most_rows * (1 if weight_bytes <= l2_bytes // 2 else 3))
    return -(-count // -(-count // size))


def _heights(count: Dim, group_size: int, most_rows: int) -> list[int]:
    if not isinstance(count, int):
        return list(range(min(most_rows, group_size), 0, -1))
    groups = -(-count // group_size)
    sizes = {count // groups, -(-count // groups)}
    return sorted({height for size in sizes for height in register_tile.row_counts(size, most_rows)}, reverse=True)


def _odd_lines(floats: int) -> int:
    """Rounds up to an odd number of cache lines, so that the points of a tile fall into different sets."""
    return (-(-floats // 16) | 1) * 16
