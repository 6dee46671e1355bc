"""Matrix products and direct convolutions of float32, which differ only in how a row of A is addressed.

A is never packed: a tile broadcasts its elements from wherever they lie. A task is a block of rows times one panel.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mindcc.codegen import c_syntax, tiles
from mindcc.codegen.indexing import Index, base_of, counters_of, flatten, split_terms, unflatten, view_strides
from mindcc.codegen.kernels import blocked, register_tile
from mindcc.codegen.kernels.builder import Builder, Kernel, merge_axes
from mindcc.codegen.kernels.register_tile import RegisterTile
from mindcc.codegen.multipliers import FLOATS
from mindcc.codegen.scalar import spelling
from mindcc.codegen.scalar.elements import Elements
from mindcc.codegen.scalar.expression import Load, operations
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim, Symbol

_BYTES_AHEAD = 4096
_DEEP, _WIDE = 2048, 256
_SOME_SHARERS = 2  # taken for granted where the rows vary
_LONGEST_DIRECT_EPILOGUE = 4  # operations; a longer one would compete with the sums for registers


@dataclass(frozen=True)
class Plan:
    rows: str
    tiles: str
    blocks: str
    panels: str
    vectors: int
    row: str
    row_type: str
    tile: RegisterTile
    next_panel: str
    depth: str
    lanes: str
    end: str  # of the columns, if a staged tile can reach beyond it
    epilogue: str
    prefetches: list[str]  # the addresses that the epilogue will need, of tensors that are too large for L2
    staged: bool  # the epilogue reads the sums from memory


def plan(builder: Builder) -> Kernel:
    contraction = _Contraction(builder)
    return blocked.plan(builder) if contraction.had_better_be_blocked() else contraction.plan()


class _Contraction:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.scope, self.target = builder, builder.scope, builder.target
        self.a, self.b = builder.anchor.args
        self.outer, self.columns = builder.anchor.shape[:-1], builder.anchor.shape[-1]
        self.depth = self.a.shape[len(self.outer) :]
        self.panels, self.width = self.b.shape[-3], int(self.b.shape[-1])
        self.vectors = self.width // self.target.lanes
        self.panel_bytes = 4 * self.width * dims.upper(dims.product(self.depth))
        self.weights_are_small = self.panel_bytes * dims.upper(self.panels) <= self.target.l2_bytes // 4

        row_axes, self.is_banded = self.choose_row_axes(), builder.job.is_banded
        self.row_shape = tuple(size if axis in row_axes else 1 for axis, size in enumerate(self.outer))
        self.batch_shape = tuple(1 if axis in row_axes else size for axis, size in enumerate(self.outer))
        self.rows = dims.product(self.row_shape)
        self.height = tiles.most_rows(self.target, self.vectors)
        self.tiles = dims.ceil_div(self.rows, self.height)
        self.blocks = self.tiles if self.is_banded else dims.ceil_div(self.tiles, self.tiles_per_block())

    def had_better_be_blocked(self) -> bool:
        """If many rows meet weights that must be widened, or a depth so long that they would leave L2."""
        if self.builder.anchor.attrs["multiplier"] != FLOATS:
            return True
        depth, rows = dims.product(self.depth), self.rows
        if self.is_banded or dims.symbols(depth * self.columns) or not tiles.repays_widening(self.target, rows):
            return False
        if self.b.dtype != dtypes.float32:
            return self.b.is_constant
        is_dense = view_strides(self.b)[-2:] == [self.width, 1] and view_strides(self.a)[-1] == 1
        is_deep = dims.upper(depth) >= _DEEP and dims.upper(self.columns) >= _WIDE and not self.weights_are_small
        return is_dense and is_deep

    @property
    def is_ragged(self) -> bool:
        """Whether only the run knows which lanes of a tile are stored. Compilers would then spill its sums."""
        if not isinstance(self.columns, int):
            return self.columns % self.width != 0
        return self.columns % self.target.lanes != 0 and self.panels > 1

    def load_a(self, outer: Index, depth: Index) -> Load:
        return Elements(self.builder.job.reads).load(self.a, (*outer, *depth))

    def choose_row_axes(self) -> Sequence[int]:
        """All axes that share B; or, if those take divisions and B is small, only the last run that needs none."""
        first = 2 if self.builder.job.is_banded else 0
        shared = [axis for axis, size in enumerate(self.outer) if axis >= first and self.b.shape[axis] == 1 != size]
        _, anywhere = counters_of(self.a.shape)

        def offsets(rows: Index) -> list[Dim]:
            index = tuple(rows[shared.index(axis)] if axis in shared else at for axis, at in enumerate(anywhere))
            outer = index[: len(self.outer)]
            return [self.load_a(outer, index[len(outer) :]).offset, *self.builder.store_offsets((*outer, 0))]

        run = shared[len(shared) - len(merge_axes(tuple(self.outer[axis] for axis in shared), offsets)[-1]) :]
        few, many = (dims.upper(dims.product(self.outer[axis] for axis in axes)) for axes in (run, shared))
        return run if self.weights_are_small and tiles.as_good(self.target, self.builder.anchor, few, many) else shared

    def tiles_per_block(self) -> int:
        """Small weights are streamed for each tile. Large ones are used for as many rows as half of L2 holds."""
        row_bytes = min(self.panel_bytes // self.width, base_of(self.a).type.max_bytes // dims.upper(self.rows) + 1)
        fitting = max(tiles.LEAST_SHARERS, self.target.l2_bytes // 2 // (row_bytes * self.height))
        others = [min(count, dims.upper(self.tiles)) for count in (1, fitting // 3, fitting, 2 * fitting)]
        usual = others[0 if self.weights_are_small else 2]
        return self.target.tuning.choose("block", self.builder.anchor, usual, others)

    def sharers(self) -> int:
        """The fewest tiles that read one panel in a row, or 0 if the weights need no prefetching."""
        if self.weights_are_small or self.is_banded or self.b.dtype != dtypes.float32 or self.tiles == 1:
            return 0
        return (
            self.tiles // self.blocks if isinstance(self.tiles, int) and isinstance(self.blocks, int) else _SOME_SHARERS
        )

    def plan(self) -> Kernel:
        builder, scope = self.builder, self.scope
        batch, m = scope.counter("batch", dims.product(self.batch_shape)), scope.counter("m", self.rows)
        panel, j, n = (
            scope.counter("panel", self.panels),
            scope.counter("j", self.width),
            scope.counter("n", self.columns),
        )
        batch_index = unflatten(batch.dim, self.batch_shape)
        outer = tuple(x + y for x, y in zip(batch_index, unflatten(m.dim, self.row_shape), strict=True))
        steps, depth = builder.loops("k", merge_axes(self.depth, lambda depth: [self.load_a(outer, depth).offset]))

        a = self.load_a(outer, depth)
        row_offset, step_offset = split_terms(a.offset, steps)
        row = f"{scope.pointer(a.buffer)} + {scope.term(row_offset)}"
        b_outer = tuple(0 if size == 1 else at for at, size in zip(batch_index, self.b.shape, strict=False))
        b = Elements(builder.job.reads).load(self.b, (*b_outer, panel.dim, flatten(depth, self.depth), j.dim))
        load_b = self.read_ahead(b) + builder.declare("b", b, j)

        splat = f"{spelling.vector_access('splat', a.dtype)}(row[r][{scope.dim(step_offset)}])"
        operands = register_tile.Operands(splat, load_b, self.width)
        heights = register_tile.heights(self.rows, self.height)
        work = operations(store.value for store in builder.stores((*outer, n.dim), "sum", n))
        staged = self.is_ragged or len(work) > _LONGEST_DIRECT_EPILOGUE or any(x.is_costly for x in work)
        plan = Plan(
            rows=scope.dim(self.rows),
            tiles=scope.term(self.tiles),
            blocks=scope.term(self.blocks),
            panels=scope.term(self.panels),
            vectors=self.vectors,
            row=f"mc_opaque({row})" if len(steps) > 1 and self.vectors > 1 else row,
            row_type=c_syntax.storage_type(a.dtype),
            tile=register_tile.register_tile(builder, steps, heights, operands, self.sharers()),
            next_panel=self.next_panel(b, panel, [*steps, j]),
            depth=scope.dim(dims.product(self.depth)),
            lanes=builder.live_lanes(n),
            end=scope.dim(self.columns) if staged and self.columns % self.width != 0 else "",
            epilogue=builder.epilogue((*outer, n.dim), "sum", n),
            prefetches=builder.far_addresses((*outer, n.dim), [m, n]),
            staged=staged,
        )
        tasks = dims.product(self.batch_shape) * self.blocks * self.panels
        flops = 2 * builder.anchor.size * dims.product(self.depth)
        kind = "matmul" if len(self.depth) == 1 else "conv"
        return builder.finish(kind, "contraction", plan, tasks=tasks, flops=flops)

    def read_ahead(self, b: Load) -> str:
        """A line of narrow weights takes so many instructions that the core would have too few lines under way."""
        size = b.dtype.itemsize
        if size == 4 or self.weights_are_small or not self.b.is_constant:
            return ""
        offset = self.scope.dim(b.offset * size + _BYTES_AHEAD)
        return f"if (j % {tiles.LINE_BYTES // size} == 0) mc_prefetch({self.scope.pointer(b.buffer)}, {offset});\n"

    def next_panel(self, b: Load, panel: Symbol, within: Sequence[Symbol]) -> str:
        start = dims.substitute(split_terms(b.offset, within)[0], {panel: (panel.dim + 1) % self.panels})
        return f"{self.scope.pointer(b.buffer)}, {self.scope.dim(start)}"
