"""Rows times 4-bit weights. A task is some rows times one panel.

Float rows go one by one. A weight is masked out of its word and converted where it lies, 16 ** place times too large.
The row is first divided by as much, so a weight costs three operations and no shift. Rows that may be rounded to
8 bits, block by block, are multiplied in tiles of integers.
"""

from dataclasses import dataclass, replace

from mindcc.codegen import tiles
from mindcc.codegen.indexing import unflatten
from mindcc.codegen.kernels import blocked
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.kernels.register_tile import heights
from mindcc.codegen.scalar.elements import Elements
from mindcc.ir import dims

_FLOAT_ROWS, _ROUNDED_ROWS = 8, 128  # that share the fetching of a panel
_HIGHEST_TILE, _OTHER_REGISTERS = 8, 3


@dataclass(frozen=True)
class Plan:
    rows: str
    panels: int
    blocks: int
    steps: int
    vectors: int
    columns: str
    load: str
    words: str
    load_scale: str
    lanes: str
    epilogue: str
    height: int
    groups: str = ""  # the rest is for rounded rows
    most_rows: int = 0
    heights: tuple[int, ...] = ()


def plan(builder: Builder) -> Kernel:
    value, scope, target = builder.anchor, builder.scope, builder.target
    (a, words, scales), rounds = value.args, value.attrs["rounds"]
    (panels, blocks, width), rows, depth = map(int, scales.shape), dims.product(value.shape[:-1]), int(a.shape[-1])
    if not rounds and tiles.repays_widening(target, rows):
        return blocked.plan(builder)
    m, k, n = scope.counter("m", rows), scope.counter("k", depth), scope.counter("n", value.shape[-1])
    panel, block, j = map(scope.counter, ("panel", "block", "j"), scales.shape)
    outer, elements, vectors = unflatten(m.dim, value.shape[:-1]), Elements(builder.job.reads), width // target.lanes
    tile_rows = min(max((target.registers - vectors - _OTHER_REGISTERS) // vectors, 1), _HIGHEST_TILE)
    plan = Plan(
        rows=scope.term(rows),
        panels=panels,
        blocks=blocks,
        steps=int(words.shape[-2]) // blocks,
        vectors=vectors,
        columns=scope.dim(value.shape[-1]),
        load=builder.declare("a", builder.element(a, (*outer, k.dim)), k if rounds else None),
        words=scope.pointer(elements.load(words, (0,) * words.rank).buffer),
        load_scale=builder.declare("scale", elements.load(scales, (panel.dim, block.dim, j.dim)), j),
        lanes=builder.live_lanes(n),
        epilogue=builder.epilogue((*outer, n.dim), "total" if rounds else "totals[v]", n),
        height=1 if target.saves_memory else min(tile_rows if rounds else _FLOAT_ROWS, dims.upper(rows)),
    )
    flops = 2 * value.size * depth
    if not rounds:
        tasks, scratch = dims.ceil_div(rows, plan.height) * panels, 4 * plan.height * (depth + blocks)
        return builder.finish("int4_matmul", "nibbles", plan, tasks=tasks, flops=flops, scratch=scratch)
    most_rows = plan.height if target.saves_memory else tiles.evened(dims.upper(rows), _ROUNDED_ROWS)
    groups, scratch = dims.ceil_div(rows, most_rows), most_rows * (depth + 8 * blocks)
    occurring = heights(rows, plan.height) if groups == 1 else range(plan.height, 0, -1)
    plan = replace(plan, groups=scope.term(groups), most_rows=most_rows, heights=tuple(occurring))
    return builder.finish("int4_matmul", "block_levels", plan, tasks=groups * panels, flops=flops, scratch=scratch)
