"""Register tiles for matrix products, chosen by a count of cycles."""

from functools import cache

from mindcc.codegen.targets import Target

MAX_ROWS = 12
_MAX_VECTORS_OF_ONE_ROW = 8
# Per cycle, a core does two multiply-adds and a little under two loads; a multiply-add takes four cycles.
_FMA_CYCLES, _LOAD_CYCLES, _LATENCY = 0.5, 0.55, 4.4


def most_rows(target: Target, vectors: int) -> int:
    """How many rows fit in the registers beside one row of B and one broadcast element of A."""
    return max(1, min(MAX_ROWS, (target.registers - vectors - 1) // vectors))


@cache
def best_vectors(target: Target, rows: int, columns: int) -> int:
    """The width of a tile, in vectors, for a product of this many rows and columns."""
    widest = min(_MAX_VECTORS_OF_ONE_ROW if rows == 1 else 4, -(-columns // target.lanes))
    return min(range(1, widest + 1), key=lambda vectors: round(cycles(target, rows, columns, vectors), 6))


def cycles(target: Target, rows: int, columns: int, vectors: int) -> float:
    """The time for each step of depth."""
    tiles = -(-rows // most_rows(target, vectors))
    short, taller = divmod(rows, tiles)
    panels, rest = divmod(-(-columns // target.lanes), vectors)

    def panel(width: int) -> float:
        return taller * _tile_cycles(short + 1, width) + (tiles - taller) * _tile_cycles(short, width)

    return panels * panel(vectors) + (panel(rest) if rest else 0)


def _tile_cycles(rows: int, vectors: int) -> float:
    return max(rows * vectors * _FMA_CYCLES, (rows + vectors) * _LOAD_CYCLES, _LATENCY)
