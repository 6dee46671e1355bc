"""4-bit weights times rows that may be rounded to 8 bits, block by block. A task is some rows times one panel."""

from dataclasses import dataclass

from mindcc.codegen import tiles
from mindcc.codegen.indexing import unflatten
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.kernels.register_tile import heights
from mindcc.codegen.quantized_ops import WORD_NIBBLES
from mindcc.codegen.scalar.elements import Elements
from mindcc.ir import dims

_MOST_ROWS = 128  # that are rounded together, and share the fetching of a panel


@dataclass(frozen=True)
class Plan:
    rows: str
    groups: str
    most_rows: int
    height: int
    heights: list[int]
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
    (panels, blocks, width), rows, depth = map(int, scales.shape), dims.product(value.shape[:-1]), int(a.shape[-1])
    m, k, n = scope.counter("m", rows), scope.counter("k", depth), scope.counter("n", value.shape[-1])
    panel, block, j = map(scope.counter, ("panel", "block", "j"), scales.shape)
    outer, elements = unflatten(m.dim, value.shape[:-1]), Elements(builder.job.reads)
    vectors = width // target.lanes
    height = 1 if target.saves_memory else min(max((target.registers - vectors - 3) // vectors, 1), dims.upper(rows), 8)
    most_rows = height if target.saves_memory else tiles.evened(dims.upper(rows), _MOST_ROWS)
    groups = dims.ceil_div(rows, most_rows)
    plan = Plan(
        rows=scope.term(rows),
        groups=scope.term(groups),
        most_rows=most_rows,
        height=height,
        heights=heights(rows, height) if groups == 1 else list(range(height, 0, -1)),
        panels=panels,
        blocks=blocks,
        steps=depth // blocks // WORD_NIBBLES,
        vectors=vectors,
        columns=scope.dim(value.shape[-1]),
        load=builder.declare("a", builder.element(a, (*outer, k.dim)), k),
        words=scope.pointer(elements.load(words, (0,) * words.rank).buffer),
        load_scale=builder.declare("scale", elements.load(scales, (panel.dim, block.dim, j.dim)), j),
        lanes=builder.live_lanes(n),
        epilogue=builder.epilogue((*outer, n.dim), "total", n),
    )
    flops, scratch = 2 * value.size * depth, most_rows * (depth + 8 * blocks)
    return builder.finish("int4_matmul", "block_levels", plan, tasks=groups * panels, flops=flops, scratch=scratch)
