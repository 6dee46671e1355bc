"""A few float rows times 4-bit weights. A task is those times one panel, which it goes through row by row.

A weight is masked out of its word and converted where it lies, 16 ** place times too large. The row is first divided
by as much, so a weight costs three operations and no shift.
"""

from dataclasses import dataclass

from mindcc.codegen import tiles
from mindcc.codegen.indexing import unflatten
from mindcc.codegen.kernels import block_levels, blocked
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.scalar.elements import Elements
from mindcc.ir import dims

_ROWS = 8  # that share the fetching of a panel


@dataclass(frozen=True)
class Plan:
    rows: str
    height: int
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


def plan(builder: Builder) -> Kernel:
    value, scope, target = builder.anchor, builder.scope, builder.target
    a, words, scales = value.args
    (panels, blocks, width), rows, depth = map(int, scales.shape), dims.product(value.shape[:-1]), a.shape[-1]
    if value.attrs["rounds"]:
        return block_levels.plan(builder)
    if tiles.repays_widening(target, rows):
        return blocked.plan(builder)
    m, k, n = scope.counter("m", rows), scope.counter("k", depth), scope.counter("n", value.shape[-1])
    panel, block, j = map(scope.counter, ("panel", "block", "j"), scales.shape)
    outer, elements = unflatten(m.dim, value.shape[:-1]), Elements(builder.job.reads)
    plan = Plan(
        rows=scope.dim(rows),
        height=1 if target.saves_memory else min(_ROWS, dims.upper(rows)),
        panels=panels,
        blocks=blocks,
        steps=int(words.shape[-2]) // blocks,
        vectors=width // target.lanes,
        columns=scope.dim(value.shape[-1]),
        load=builder.declare("a", builder.element(a, (*outer, k.dim))),
        words=scope.pointer(elements.load(words, (0,) * words.rank).buffer),
        load_scale=builder.declare("scale", elements.load(scales, (panel.dim, block.dim, j.dim)), j),
        lanes=builder.live_lanes(n),
        epilogue=builder.epilogue((*outer, n.dim), "totals[v]", n),
    )
    tasks, scratch = dims.ceil_div(rows, plan.height) * panels, 4 * plan.height * (depth + blocks)
    return builder.finish("int4_matmul", "nibbles", plan, tasks=tasks, flops=2 * value.size * depth, scratch=scratch)
