"""The innermost loops of every matrix product: a few rows times a few vectors of columns, summed in registers."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindcc.codegen import tiles
from mindcc.codegen.kernels.builder import Builder, Loop
from mindcc.ir import dims
from mindcc.ir.dims import Dim, Symbol

_UNROLLED_STEPS = (4, 3, 5, 2, 7)
_LINE_BYTES = 64


@dataclass(frozen=True)
class RegisterTile:
    """Sums, over `loops`, the element `a` of each row times the vector `b`, which `load_b` declares."""

    rows: int
    vectors: int
    loops: list[Loop]
    unroll: int
    a: str
    load_b: str
    prefetches: list[str]


@dataclass(frozen=True)
class Variant:
    """A size of tile, and when it applies. The last of a list has no condition."""

    condition: str
    rows: int
    vectors: int


def register_tile(
    builder: Builder, counters: Sequence[Symbol], vectors: int, a: str, load_b: str, ahead: float
) -> RegisterTile:
    """With each step of depth, the tile prefetches `ahead` bytes, from its argument `upcoming` on."""
    depth = counters[-1].high + 1
    unroll = next((steps for steps in _UNROLLED_STEPS if depth % steps == 0), 1)
    done: Dim = 0
    for symbol in counters:
        done = done * (symbol.high + 1) + symbol.dim
    pace = -int(-ahead // 1)
    lines = range(0, pace * unroll, _LINE_BYTES)
    prefetches = [builder.scope.dim(done * pace + line) for line in lines]
    loops = [builder.loop(symbol) for symbol in counters]
    return RegisterTile(tiles.most_rows(builder.target, vectors), vectors, loops, unroll, a, load_b, prefetches)


def row_counts(rows: Dim, most: int) -> list[int]:
    """The heights that occur when `rows` are cut evenly into tiles of at most `most`, the commonest first."""
    low, high = dims.bounds(rows)
    counts = range(max(low, 1), min(high, max(low, 1) + most * most) + 1)
    heights = {
        height for count in counts for tiles in [-(-count // most)] for height in (count // tiles, -(-count // tiles))
    }
    return sorted(heights, reverse=True)


def variants(heights: Sequence[int], widths: Sequence[tuple[str, int]]) -> list[Variant]:
    """Every height in every width. Each width comes with its condition, but for the last."""
    return [
        Variant(" && ".join(filter(None, (is_wide, f"rows == {height}" * (height != heights[-1])))), height, vectors)
        for is_wide, vectors in widths
        for height in heights
    ]


def panel_widths(builder: Builder, columns: Dim, vectors: int) -> list[tuple[str, int]]:
    """The last panel may need fewer vectors than the others."""
    if not isinstance(columns, int):
        return [("", vectors)]
    full, rest = divmod(-(-columns // builder.target.lanes), vectors)
    return [(f"panel < {full}", vectors), ("", rest)] if full and rest else [("", rest or vectors)]
