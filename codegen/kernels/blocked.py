"""The blocked product, for every type of element. A task is a block of rows times one panel of weights.

The rows of a block are first copied side by side, as operands of the multiplier. That is little beside the products,
and gives a tile one loop over words, whatever the window and the type. A long depth goes in chunks, so that the copies
and a panel stay in L2. Weights that are not stored as the multiplier's words become such, a chunk of a panel at a time.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from mindcc.codegen import c_syntax, tiles
from mindcc.codegen.indexing import flatten, stride_along, unflatten, view_strides
from mindcc.codegen.kernels import register_tile
from mindcc.codegen.kernels.builder import Builder, Kernel, merge_axes
from mindcc.codegen.multipliers import FLOATS, WORD_BYTES, Multiplier
from mindcc.codegen.quantized_ops import WORD_NIBBLES, integer_contract, nibble_contract
from mindcc.codegen.scalar.elements import Elements
from mindcc.codegen.scalar.expression import Load
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.value import Value

_OTHER_REGISTERS = 3  # a word of levels, its products, and the ones that add those up
_SQUARE_REGISTERS, _MOST_PAIRS = 4, 6  # for two steps of a vector of columns, before and after they are paired
_ANY_PAIR = 256
_JOINED_PANELS = 4
_LONGEST_STEPS, _CHUNK_STEPS = 1024, 512
_GROUP_COLUMNS = 1024  # share the copy of a chunk, and keep their sums in scratch memory


class Stretch(NamedTuple):
    name: str
    begin: str
    end: str
    step: str


class Gathering(NamedTuple):
    """How a chunk of one row is copied. The last loop takes a vector of floats, or a run of levels, at a time."""

    loops: list[Stretch]
    place: str
    source: str  # declares the floats `a`, or is the levels' address
    flip: str
    tail: tuple[int, int]  # the place and the number of zeros that fill up the last chunk


class Preparing(NamedTuple):
    """How weights become words. `load` declares `b`, or `words` of nibbles, of which `block_rows` share a `scale`."""

    load: str
    block_rows: int = 0
    load_scale: str = ""


class Ahead(NamedTuple):
    """Where the chunk `next_chunk` of the panel `next_panel` is stored."""

    address: str
    step_bytes: int
    lines: int  # that a tile fetches in each step


@dataclass(frozen=True)
class Plan:
    multiplier: Multiplier
    operand: str
    total: str
    rows: str
    heights: list[int]
    tiles: str
    blocks: str
    block_rows: int
    panels: int
    group: int  # of panels
    width: int
    widths: list[tuple[str, int]]  # in vectors, each with when it applies
    depth: int
    chunks: int
    chunk_steps: int
    steps: int
    unroll: int
    risky_steps: int
    step_words: int  # between the weights of successive steps, and of neighbouring vectors
    vector_words: int
    plane: int  # between the pieces of a copied row
    stride: int
    gathering: Gathering
    preparing: Preparing | None
    weights: str
    start: str
    order: str
    order_type: str
    ahead: Ahead | None
    columns: int
    lanes: str
    sum: str
    epilogue: str


def plan(builder: Builder) -> Kernel:
    return _Product(builder).plan()


class _Product:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.scope, self.target, value = builder, builder.scope, builder.target, builder.anchor
        self.a, self.b, *self.others = value.args
        self.multiplier: Multiplier = value.attrs.get("multiplier", FLOATS)
        self.of_levels, self.of_nibbles = value.op is integer_contract, value.op is nibble_contract
        self.columns = int(value.attrs["columns"])
        self.outer = self.a.shape[: self.b.rank - 3]
        self.depth = int(dims.product(self.a.shape[len(self.outer) :]))
        self.steps = self.multiplier.padded(self.depth) // self.multiplier.per_word
        is_words = self.b.dtype == (dtypes.float32 if self.multiplier == FLOATS else dtypes.int32)
        self.prepares = self.of_nibbles or not is_words
        self.order = self.others[1:] if self.of_levels and self.target.pair_limit < _ANY_PAIR else []
        # The panels of a portable target may be just one vector wide here. A tile then takes several.
        is_thin = (
            self.b.shape[-1] == self.target.lanes and self.target.registers >= 32 and not (self.prepares or self.order)
        )
        is_thin = is_thin and view_strides(self.b)[-3:-1] == [dims.product(self.b.shape[-2:]), self.b.shape[-1]]
        self.joined = min(_JOINED_PANELS, int(self.b.shape[-3])) if is_thin and not self.multiplier.tile_rows else 1
        self.panels, self.width = math.ceil(int(self.b.shape[-3]) / self.joined), int(self.b.shape[-1]) * self.joined

        self.batch_shape = self.b.shape[:-3]
        row_shape = tuple(size if other == 1 else 1 for size, other in zip(self.outer, self.batch_shape, strict=True))
        self.rows = dims.product(row_shape)
        self.batch = unflatten(self.scope.counter("batch", dims.product(self.batch_shape)).dim, self.batch_shape)
        within = unflatten(self.scope.counter("m", self.rows).dim, row_shape)
        self.row = tuple(x + y for x, y in zip(self.batch, within, strict=True))
        self.runs = merge_axes(self.a.shape[len(self.outer) :], lambda at: [self.load(self.a, *self.row, *at).offset])
        self.chunk = self.chunk_depth()
        self.chunks = math.ceil(self.depth / self.chunk)
        self.chunk_steps = self.multiplier.padded(self.chunk) // self.multiplier.per_word

    def load(self, value: Value, *leading: Dim) -> Load:
        return Elements(self.builder.job.reads).load(value, (*leading, *[0] * (value.rank - len(leading))))

    def which_chunk(self, name: str) -> Dim:
        return self.scope.counter(name, self.chunks).dim if self.chunks > 1 else 0

    def chunk_depth(self) -> int:
        """Some turns of the outermost loop over the depth. A panel that one tile reads alone need stay nowhere."""
        if self.steps <= _LONGEST_STEPS or self.order or not self.target.has_cache or self.panels == 1:
            return self.depth
        if dims.upper(self.rows) <= self.height:
            return self.depth
        turn = self.depth // int(dims.product(self.runs[0]))
        unit = math.lcm(turn, self.multiplier.granule, tiles.LINE_BYTES // WORD_BYTES)
        units = tiles.evened(math.ceil(self.depth / unit), max(_CHUNK_STEPS * self.multiplier.per_word // unit, 1))
        return min(units * unit, self.depth)

    @property
    def height(self) -> int:
        if self.multiplier.tile_rows:
            return 2 * self.multiplier.tile_rows
        target, vectors = self.target, self.width // self.target.lanes
        if self.multiplier.is_square:
            pairs = (target.registers - _SQUARE_REGISTERS) // (2 * vectors + 1)
            return 2 * tiles.evened(math.ceil(dims.upper(self.rows) / 2), min(max(pairs, 1), _MOST_PAIRS))
        if not self.of_levels:
            return tiles.evened(dims.upper(self.rows), tiles.most_rows(target, vectors))
        most = min(target.integer_rows, (target.registers - vectors - _OTHER_REGISTERS) // vectors)
        return tiles.evened(dims.upper(self.rows), max(most, 1))

    def heights(self) -> list[int]:
        """The last tile goes over rows that are not there, unless that would waste more than a fiftieth."""
        if not isinstance(self.rows, int) or self.multiplier.tile_rows or self.target.saves_memory:
            return [self.height]
        last = self.rows % self.height + self.rows % 2 * self.multiplier.is_square
        return [self.height, last] if last and 50 * (self.height - last) > self.rows else [self.height]

    def tiles_per_block(self, row_bytes: int, weights_stay: bool) -> int:
        """If the weights stay in L2, a block and its results stay in L1. Otherwise it is they that stay in L2."""
        target, tile_bytes = self.target, self.height * (row_bytes + self.columns * (self.chunks == 1))
        if not target.has_cache:
            return 1
        if weights_stay and not self.prepares:
            return max(1, target.l1_bytes // 3 // tile_bytes)
        least = 2 if self.multiplier.tile_rows else tiles.LEAST_SHARERS
        fitting = max(least, target.l2_bytes // (2 if self.chunks == 1 else 3) // tile_bytes)
        return target.tuning.choose("block", self.builder.anchor, fitting, [max(fitting // 2, 1), 2 * fitting])

    def plan(self) -> Kernel:
        builder, scope, multiplier, value = self.builder, self.scope, self.multiplier, self.builder.anchor
        plane = self.chunk_steps * multiplier.per_word
        row_bytes = plane * multiplier.row_pieces * multiplier.operand.itemsize
        row_bytes += tiles.LINE_BYTES * tiles.rows_collide(self.target, row_bytes)
        stays = self.b.type.max_bytes <= dims.upper(dims.product(self.batch_shape)) * self.target.l2_bytes // 4
        count = dims.ceil_div(self.rows, self.height)
        block = tiles.evened(dims.upper(count), self.tiles_per_block(row_bytes, stays))
        blocks = dims.ceil_div(count, block)
        group = tiles.evened(self.panels, max(_GROUP_COLUMNS // self.width, 1)) if self.chunks > 1 else self.panels

        panel, chunk = scope.counter("panel", self.panels), self.which_chunk("chunk")
        n, is_float = scope.counter("n", self.columns), value.dtype == dtypes.float32
        index = (*self.row[:-1], self.row[-1] * self.columns + n.dim) if self.of_levels else (*self.row, n.dim)
        floats = "vfrom_words(vload_words(total))" if self.of_levels else "vload(total)"
        plan = Plan(
            multiplier=multiplier,
            operand=c_syntax.storage_type(multiplier.operand),
            total="int32_t" if self.of_levels else "float",
            rows=scope.dim(self.rows),
            heights=self.heights(),
            tiles=scope.term(count),
            blocks=scope.term(blocks),
            block_rows=block * self.height,
            panels=self.panels,
            group=group,
            width=self.width,
            widths=register_tile.widths(self.columns, self.width, self.target.lanes),
            depth=self.depth,
            chunks=self.chunks,
            chunk_steps=self.chunk_steps,
            steps=self.steps,
            unroll=1 if self.target.loads_first else 4 if multiplier == FLOATS else 2,
            risky_steps=value.attrs["risky"] if self.order else 0,
            step_words=self.width // self.joined,
            vector_words=self.target.lanes * (int(self.b.shape[-2]) if self.joined > 1 else 1),
            plane=plane,
            stride=row_bytes // multiplier.operand.itemsize,
            gathering=self.gathering(chunk),
            preparing=self.preparing(panel) if self.prepares else None,
            weights="" if self.prepares else self.builder.address(self.stored(panel, chunk)),
            start=self.builder.address(self.load(self.others[0], self.row[-1], panel.dim * self.width))
            if self.of_levels
            else "",
            order=self.builder.address(self.load(self.order[0], self.row[-1], panel.dim)) if self.order else "",
            order_type=c_syntax.storage_type(self.order[0].dtype) if self.order else "",
            ahead=None if stays or (dims.upper(count) == 1 and not multiplier.tile_rows) else self.ahead(block),
            columns=self.columns,
            lanes=builder.live_lanes(n) if is_float else "",
            sum=f"vf32 sum = {floats}" if is_float else "int32_t sum = *total",
            epilogue=builder.epilogue(index, "sum", n if is_float else None),
        )
        scratch = plan.block_rows * row_bytes + WORD_BYTES * self.width * (
            self.chunk_steps * self.prepares + plan.block_rows * group * (self.chunks > 1)
        )
        kind = "matmul" if self.a.rank == len(self.outer) + 1 else "conv"
        kind = f"{'integer_' * self.of_levels}{'int4_' * self.of_nibbles}{kind}"
        tasks, flops = dims.product(self.batch_shape) * blocks * self.panels, 2 * value.size * self.depth
        kernel = builder.finish(kind, "blocked", plan, tasks=tasks, flops=flops, scratch=scratch)
        return replace(kernel, headers=(multiplier.header,)) if multiplier.header else kernel

    def gathering(self, chunk: Dim) -> Gathering:
        builder, scope, shape = self.builder, self.scope, self.a.shape[len(self.outer) :]
        counters, index = builder.loops("k", self.runs)
        source, last = self.load(self.a, *self.row, *index), counters[-1]
        run = str(last.high + 1) if stride_along(source.offset, last) == 1 else "1"
        loops = [Stretch(x.name, "0", str(x.high + 1), "1") for x in counters]
        loops[-1] = loops[-1]._replace(step=run if self.of_levels else "LANES")
        if self.chunks > 1:
            turns = self.chunk * (int(counters[0].high) + 1) // self.depth
            loops[0] = loops[0]._replace(begin=f"chunk * {turns}", end=f"mc_min((chunk + 1) * {turns}, {loops[0].end})")
        rest = self.depth - (self.chunks - 1) * self.chunk
        return Gathering(
            loops,
            place=scope.dim(flatten(index, shape) - chunk * self.chunk),
            source=self.builder.address(source) if self.of_levels else builder.declare("a", source, last),
            flip="0" if self.a.dtype == tiles.level_type(self.target) else "0x80",
            tail=(rest, 0 if self.of_levels else self.multiplier.padded(rest) - rest),
        )

    def preparing(self, panel: Symbol) -> Preparing:
        k, j = self.scope.counter("k", self.b.shape[-2]), self.scope.counter("j", self.width)
        b = self.load(self.b, *self.batch, panel.dim, k.dim, j.dim)
        if not self.of_nibbles:
            return Preparing(self.builder.declare("b", b, j))
        blocks = self.others[0].shape[1]
        scale = self.load(self.others[0], panel.dim, self.scope.counter("k_block", blocks).dim, j.dim)
        words = f"const vi32 words = vload_words({self.builder.address(b)});"
        return Preparing(words, int(self.b.shape[-2] // blocks), self.builder.declare("scale", scale, j))

    def stored(self, panel: Symbol, chunk: Dim) -> Load:
        """Where a chunk of a panel begins."""
        rows = self.chunk // WORD_NIBBLES if self.of_nibbles else self.chunk
        rows = rows if self.prepares else self.chunk_steps * self.multiplier.weight_pieces
        return self.load(self.b, *self.batch, panel.dim * self.joined, chunk * rows)

    def ahead(self, block: int) -> Ahead:
        panel, chunk = self.scope.counter("next_panel", self.panels), self.which_chunk("next_chunk")
        step_bytes = math.ceil(int(self.b.shape[-2]) * self.width * self.b.dtype.itemsize / self.steps)
        sharers = block if isinstance(self.rows, int) else min(block, 2 if self.multiplier == FLOATS else 4)
        return Ahead(
            self.builder.address(self.stored(panel, chunk)),
            step_bytes,
            math.ceil(step_bytes / sharers / tiles.LINE_BYTES),
        )
