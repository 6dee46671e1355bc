"""Products and convolutions of 8-bit levels. A task is a block of rows times one panel of weights.

The rows of a block are first copied side by side. That is little beside the products, and gives a tile one loop over
words of four levels, whatever the window, the number of channels and the sign of the levels.
"""

import math
from dataclasses import dataclass

from mindcc.codegen.indexing import flatten, stride_along, unflatten
from mindcc.codegen.kernels import register_tile
from mindcc.codegen.kernels.builder import Builder, Kernel, Loop, merge_axes
from mindcc.codegen.quantized_ops import WORD_BYTES
from mindcc.codegen.scalar.elements import Elements
from mindcc.codegen.scalar.expression import Load
from mindcc.codegen.targets import Target
from mindcc.codegen.tiles import evened, level_type
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.value import Value

_OTHER_REGISTERS = 3  # a word of levels, its products, and the ones that add those up
_LEAST_TILES = 9  # that share the fetching of a large panel
_LINE_BYTES, _ALIASING_BYTES = 64, 1024


@dataclass(frozen=True)
class Gathering:
    """How one row is copied: in runs of `length` levels."""

    loops: list[Loop]
    source: str
    place: str
    length: int
    flip: str


@dataclass(frozen=True)
class Plan:
    rows: str
    height: int
    tiles: str
    blocks: str
    panels: int
    width: int
    widths: list[tuple[str, int]]  # in vectors, each with when it applies
    steps: int
    further_steps: int
    stride: int  # of the copied rows
    gathering: Gathering
    weights: str
    bias: str
    places: str
    prefetches: bool
    columns: int
    step: str
    lanes: str
    sum: str
    epilogue: str


def plan(builder: Builder) -> Kernel:
    value, scope, target = builder.anchor, builder.scope, builder.target
    (levels, weights, bias, *places), columns = value.args, value.attrs["columns"]
    groups, panels, all_steps, width, _ = map(int, weights.shape)
    rows, depth = dims.product(value.shape[:-1]), dims.upper(dims.product(levels.shape[value.rank :]))
    vectors, steps = width // target.lanes, math.ceil(depth / WORD_BYTES)
    height = evened(dims.upper(rows), _most_rows(target, vectors))
    stride = steps * WORD_BYTES + _LINE_BYTES * (depth % _ALIASING_BYTES == 0 and target.has_cache)
    tiles, stays = dims.ceil_div(rows, height), weights.type.max_bytes <= groups * target.l2_bytes // 4
    block = min(dims.upper(tiles), _tiles_per_block(target, height * (stride + columns), stays))
    blocks = dims.ceil_div(tiles, block)

    group, panel = scope.counter("group", groups), scope.counter("panel", panels)
    m, n = scope.counter("m", rows), scope.counter("n", columns)
    outer, is_float = unflatten(m.dim, value.shape[:-1]), value.dtype == dtypes.float32
    plan = Plan(
        rows=scope.dim(rows),
        height=height,
        tiles=scope.term(tiles),
        blocks=scope.term(blocks),
        panels=panels,
        width=width,
        widths=register_tile.widths(columns, width, target.lanes),
        steps=steps,
        further_steps=all_steps - steps,
        stride=stride,
        gathering=_gathering(builder, (*outer, group.dim)),
        weights=_address(builder, weights, group.dim, panel.dim),
        bias=_address(builder, bias, group.dim, panel.dim * width),
        places=_address(builder, places[0], group.dim, panel.dim) if places else "",
        prefetches=not stays and dims.upper(tiles) > 1,
        columns=columns,
        step="LANES" if is_float else "1",
        lanes=builder.live_lanes(n) if is_float else "1",
        sum="vf32 sum = vfrom_words(vload_words(total))" if is_float else "int32_t sum = *total",
        epilogue=builder.epilogue((*outer, group.dim * columns + n.dim), "sum", n if is_float else None),
    )
    kind = "integer_matmul" if levels.rank == value.rank + 1 else "integer_conv"
    tasks, flops = groups * blocks * panels, 2 * value.size * depth
    return builder.finish(kind, "integer", plan, tasks=tasks, flops=flops, scratch=block * height * stride)


def _most_rows(target: Target, vectors: int) -> int:
    return max(1, min(target.integer_rows, (target.registers - vectors - _OTHER_REGISTERS) // vectors))


def _tiles_per_block(target: Target, tile_bytes: int, weights_stay: bool) -> int:
    """If the weights stay in L2, a block and its results stay in L1. Otherwise it is they that stay in L2."""
    if not target.has_cache:
        return 1
    return (
        max(1, target.l1_bytes // 3 // tile_bytes)
        if weights_stay
        else max(_LEAST_TILES, target.l2_bytes // 2 // tile_bytes)
    )


def _gathering(builder: Builder, row: tuple[Dim, ...]) -> Gathering:
    levels, scope = builder.anchor.args[0], builder.scope
    depth = levels.shape[len(row) :]

    def load(index: tuple[Dim, ...]) -> Load:
        return Elements(builder.job.reads).load(levels, (*row, *index))

    counters, index = builder.loops("k", merge_axes(depth, lambda index: [load(index).offset]))
    source, place, length = load(index), flatten(index, depth), 1
    offset = source.offset
    if stride_along(offset, counters[-1]) == 1:
        *counters, last = counters
        offset, place = (dims.substitute(x, {last: 0}) for x in (offset, place))
        length = int(last.high) + 1
    return Gathering(
        loops=[builder.loop(symbol) for symbol in counters],
        source=f"{scope.pointer(source.buffer)} + {scope.term(offset)}",
        place=scope.dim(place),
        length=length,
        flip="0" if levels.dtype == level_type(builder.target) else "0x80",
    )


def _address(builder: Builder, value: Value, *leading: Dim) -> str:
    load = Elements(builder.job.reads).load(value, (*leading, *[0] * (value.rank - len(leading))))
    return f"{builder.scope.pointer(load.buffer)} + {builder.scope.term(load.offset)}"
