"""Matrix products and direct convolutions, which differ only in how a row of A is addressed.

A is never packed: a tile broadcasts its elements from wherever they lie. A task is a block of rows times one panel.
"""

from dataclasses import dataclass

from mindcc.codegen import tiles
from mindcc.codegen.indexing import Index, base_of, counter, flatten, split_terms, unflatten
from mindcc.codegen.kernels import register_tile
from mindcc.codegen.kernels.builder import Builder, Kernel, merge_axes
from mindcc.codegen.kernels.register_tile import RegisterTile, Variant
from mindcc.codegen.scalar.elements import Elements
from mindcc.codegen.scalar.expression import Load
from mindcc.ir import dims
from mindcc.ir.dims import Dim


@dataclass(frozen=True)
class Plan:
    rows: str
    tiles: str
    blocks: str
    panels: str
    width: int
    row: str
    tile: RegisterTile
    variants: list[Variant]
    next_panel: str
    share_floats: int
    lanes: str
    epilogue: str


def plan(builder: Builder) -> Kernel:
    return _Contraction(builder).plan()


class _Contraction:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.scope, self.target = builder, builder.scope, builder.target
        self.a, self.b = builder.anchor.args
        self.outer, self.columns = builder.anchor.shape[:-1], builder.anchor.shape[-1]
        self.depth = self.a.shape[len(self.outer) :]
        self.width = int(self.b.shape[-1])
        self.vectors = self.width // self.target.lanes
        self.panel_bytes = 4 * self.width * dims.upper(dims.product(self.depth))
        self.weight_bytes = self.panel_bytes * dims.upper(self.b.shape[-3])
        self.row_axes = self.choose_row_axes()

    def load(self, outer: Index, depth: Index) -> Load:
        return Elements(self.builder.job.reads).load(self.a, (*outer, *depth))

    def choose_row_axes(self) -> list[int]:
        """All axes that share B; or, if that takes divisions and B is small, only the last run that needs none."""
        shared = [axis for axis, size in enumerate(self.outer) if self.b.shape[axis] == 1 and size != 1]
        anywhere = [counter("at", size).dim for size in self.a.shape]

        def offsets(rows: Index) -> list[Dim]:
            index = tuple(rows[shared.index(axis)] if axis in shared else at for axis, at in enumerate(anywhere))
            outer = index[: len(self.outer)]
            return [self.load(outer, index[len(outer) :]).offset, *self.builder.store_offsets((*outer, 0))]

        run = merge_axes(tuple(self.outer[axis] for axis in shared), offsets)[-1]
        if self.weight_bytes > self.target.l2_bytes // 4:
            return shared
        few, every = dims.upper(dims.product(run)), dims.upper(dims.product(self.outer[axis] for axis in shared))
        cost = [tiles.cycles(self.target, rows, dims.upper(self.columns), self.vectors) / rows for rows in (few, every)]
        return shared[len(shared) - len(run) :] if cost[0] <= 1.1 * cost[1] else shared

    def tiles_per_block(self, tile_rows: int, rows: int) -> int:
        """Small weights are streamed for each tile. Large ones are used for as many rows as L2 holds."""
        if self.weight_bytes <= self.target.l2_bytes // 4:
            return 1
        row_bytes = min(self.panel_bytes // self.width, -(-base_of(self.a).type.max_bytes // rows))
        return max(_LEAST_TILES, self.target.l2_bytes // 2 // (row_bytes * tile_rows))

    def plan(self) -> Kernel:
        builder, scope = self.builder, self.scope
        row_shape = tuple(size if axis in self.row_axes else 1 for axis, size in enumerate(self.outer))
        batch_shape = tuple(1 if axis in self.row_axes else size for axis, size in enumerate(self.outer))
        rows, panels = dims.product(row_shape), self.b.shape[-3]
        batch, m = scope.counter("batch", dims.product(batch_shape)), scope.counter("m", rows)
        panel, j, n = scope.counter("panel", panels), scope.counter("j", self.width), scope.counter("n", self.columns)
        batch_index = unflatten(batch.dim, batch_shape)
        outer = tuple(x + y for x, y in zip(batch_index, unflatten(m.dim, row_shape), strict=True))
        counters, depth = builder.loops("k", merge_axes(self.depth, lambda depth: [self.load(outer, depth).offset]))

        a = self.load(outer, depth)
        row_offset, step_offset = split_terms(a.offset, counters)
        b_outer = tuple(0 if size == 1 else at for at, size in zip(batch_index, self.b.shape, strict=False))
        b = Elements(builder.job.reads).load(self.b, (*b_outer, panel.dim, flatten(depth, self.depth), j.dim))

        height = tiles.most_rows(self.target, self.vectors)
        tile_count = dims.ceil_div(rows, height)
        blocks = dims.ceil_div(tile_count, self.tiles_per_block(height, max(dims.upper(rows), 1)))
        sharers = max(1, dims.upper(tile_count) // max(dims.upper(blocks), 1))
        prefetching = self.weight_bytes > self.target.l2_bytes // 4 and sharers > 1
        row = f"{scope.pointer(a.buffer)} + ({scope.dim(row_offset)})"
        ahead = 4 * self.width / sharers if prefetching else 0
        tile = register_tile.register_tile(
            builder, counters, self.vectors, scope.dim(step_offset), builder.declare("b", b, j), ahead
        )
        exact = self.columns % (self.target.lanes if isinstance(self.columns, int) else self.width) == 0
        plan = Plan(
            rows=scope.dim(rows),
            tiles=scope.term(tile_count),
            blocks=scope.term(blocks),
            panels=scope.term(panels),
            width=self.width,
            row=row,
            tile=tile,
            variants=register_tile.variants(
                register_tile.row_counts(rows, height), register_tile.panel_widths(builder, self.columns, self.vectors)
            ),
            next_panel=f"{scope.pointer(b.buffer)} + {scope.dim(dims.substitute(split_terms(b.offset, [*counters, j])[0], {panel: (panel.dim + 1) % panels}))}"
            if prefetching
            else "",
            share_floats=self.panel_bytes // 4 // sharers,
            lanes="LANES" if exact else f"mc_min(LANES, {scope.dim(self.columns)} - n)",
            epilogue=builder.epilogue((*outer, n.dim), "sums[r][v]", n),
        )
        kind = "matmul" if len(self.depth) == 1 else "conv"
        flops = 2 * builder.anchor.size * dims.product(self.depth)
        return builder.finish(kind, "contraction", plan, tasks=dims.product(batch_shape) * blocks * panels, flops=flops)


_LEAST_TILES = 9
