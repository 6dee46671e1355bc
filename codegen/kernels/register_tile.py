"""The innermost loops of every matrix product: a few rows times a few vectors of columns, summed in registers.

Each size of tile is a C function that is never inlined. Its loop needs nearly every register, and compilers spill the
sums as soon as they can hoist something of the epilogue out of a loop around it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mindcc.codegen import tiles
from mindcc.codegen.indexing import flatten
from mindcc.codegen.kernels.builder import Builder, Loop
from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape, Symbol

_UNROLLED_STEPS = (4, 3, 5, 2, 7)
_MOST_UNROLLED = 28
_SUMS_IN_FLIGHT = 8  # with fewer, each multiply-add waits for the one before


@dataclass(frozen=True)
class Size:
    """A size of tile, and when it applies. A small one keeps each sum in several `ways`."""

    condition: str
    rows: int
    vectors: int
    ways: int
    prefetches: int  # for each unrolled run of steps; a single row reads B as fast as it can come anyhow


class Operands(NamedTuple):
    a: str  # an element of row `r`, in every lane
    load_b: str  # declares the vector `b`
    width: int  # of a panel of B


@dataclass(frozen=True)
class RegisterTile:
    """Sums `a` times `b` over `loops`."""

    sizes: list[Size]
    loops: list[Loop]
    rolled: int  # how many of the loops stay loops
    unroll: int  # steps of the innermost that are taken at once
    a: str
    load_b: str
    steps_done: str

    @property
    def prefetches(self) -> bool:
        return any(size.prefetches for size in self.sizes)


def register_tile(
    builder: Builder, counters: Sequence[Symbol], heights: Sequence[int], operands: Operands, sharers: int
) -> RegisterTile:
    """Unless `sharers` is 0, that many tiles or more read one panel of B, and each prefetches its share of the next."""
    extents = tuple(symbol.high + 1 for symbol in counters)
    may_unroll = not builder.target.loads_first
    unroll = next((steps for steps in _UNROLLED_STEPS if may_unroll and extents[-1] % steps == 0), 1)
    cases = widths(builder.anchor.shape[-1], operands.width, builder.target.lanes)
    row_bytes = 4 * operands.width

    def size(is_wide: str, vectors: int, rows: int) -> Size:
        is_high = f"rows == {rows}" if rows != heights[-1] else ""
        room = tiles.most_rows(builder.target, vectors) // rows
        ways = min(unroll, room) if rows * vectors < _SUMS_IN_FLIGHT else 1
        sharing = sharers if rows >= heights[0] - 1 else min(sharers, 1)  # only a few rows are cut into low tiles
        prefetches = math.ceil(row_bytes * unroll / sharing / tiles.LINE_BYTES) if sharing else 0
        return Size(" && ".join(filter(None, (is_wide, is_high))), rows, vectors, ways, prefetches if rows > 1 else 0)

    return RegisterTile(
        sizes=[size(*width, rows) for width in cases for rows in heights],
        loops=[builder.loop(symbol) for symbol in counters],
        rolled=_rolled_loops(extents) if extents[-1] == unroll and may_unroll else len(extents),
        unroll=unroll,
        a=operands.a,
        load_b=operands.load_b,
        steps_done=builder.scope.term(flatten([symbol.dim for symbol in counters], extents)),
    )


def _rolled_loops(extents: Shape) -> int:
    """Short inner loops, such as those over a first layer's taps and colours, are unrolled whole."""
    return sum(dims.upper(dims.product(extents[at:])) > _MOST_UNROLLED for at in range(len(extents)))


def heights(rows: Dim, most: int) -> list[int]:
    """The heights that occur when `rows` are cut evenly into tiles of at most `most`."""
    low, high = max(dims.bounds(rows)[0], 1), dims.upper(rows)
    cuts = [(count, math.ceil(count / most)) for count in range(low, min(high, low + most * most) + 1)]
    return sorted({round_(count / parts) for count, parts in cuts for round_ in (math.floor, math.ceil)}, reverse=True)


def widths(columns: Dim, width: int, lanes: int) -> list[tuple[str, int]]:
    """The vectors that panels of `width` need, each with when it applies: the last panel may need fewer."""
    vectors = width // lanes
    if not isinstance(columns, int):
        return [("", vectors)]
    full, rest = divmod(math.ceil(columns / lanes), vectors)
    return [(f"panel < {full}", vectors), ("", rest)] if full and rest else [("", rest or vectors)]
