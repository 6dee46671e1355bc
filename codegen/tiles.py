"""Register tiles for matrix products, chosen by a count of cycles."""

import math
from functools import cache

from mindcc.codegen.targets import Costs, Target
from mindcc.ir import dims, dtypes
from mindcc.ir.value import Value

LINE_BYTES, LINE_FLOATS = 64, 16  # of the caches
LEAST_SHARERS = 9  # tiles that share the fetching of a large panel

_ALIASING_BYTES = 1024
_MOST_ROWS = 8  # each row may need a register for its address
_MOST_VECTORS = 4
_MOST_VECTORS_OF_ONE_ROW = 8
_SLACK = 1.1
_ROWS_TO_REPAY_WIDENING = 12


def rows_collide(target: Target, pitch_bytes: dims.Dim) -> bool:
    """Whether rows that lie so far apart would all meet in a few sets of the caches."""
    return target.has_cache and pitch_bytes % _ALIASING_BYTES == 0


def most_rows(target: Target, vectors: int) -> int:
    """How many rows fit in the registers beside one row of B and one broadcast element of A."""
    return max(1, min(_MOST_ROWS, (target.registers - vectors - 1) // (vectors + target.loads_first)))


def vectors_of(target: Target, product: Value) -> int:
    """The width of the tiles of a product whose right-hand side is packed."""
    return int(product.args[1].shape[-1]) // target.lanes


@cache
def ranked_vectors(target: Target, rows: int, columns: int) -> tuple[int, ...]:
    """The widths, in vectors, that a tile can have in a product of this size. The fastest comes first."""
    widest = min(_MOST_VECTORS_OF_ONE_ROW if rows == 1 else _MOST_VECTORS, math.ceil(columns / target.lanes))
    return tuple(sorted(range(1, widest + 1), key=lambda vectors: round(cycles(target, rows, columns, vectors), 6)))


def least_cycles(target: Target, rows: int, columns: int) -> float:
    """`cycles`, at the best width."""
    return cycles(target, rows, columns, ranked_vectors(target, rows, columns)[0])


def as_good(target: Target, product: Value, few: int, many: int) -> bool:
    """Whether `product` loses little by taking its rows `few` at a time rather than `many`."""
    columns, vectors = dims.upper(product.shape[-1]), vectors_of(target, product)
    return cycles(target, few, columns, vectors) / few <= _SLACK * cycles(target, many, columns, vectors) / many


def cycles(target: Target, rows: int, columns: int, vectors: int) -> float:
    """The time for each step of depth."""
    tiles = math.ceil(rows / most_rows(target, vectors))
    short, taller = divmod(rows, tiles)
    panels, rest = divmod(math.ceil(columns / target.lanes), vectors)

    def panel(width: int) -> float:
        tall, other = (_tile_cycles(target.costs, height, width) for height in (short + 1, short))
        return taller * tall + (tiles - taller) * other

    return panels * panel(vectors) + (panel(rest) if rest else 0)


def _tile_cycles(costs: Costs, rows: int, vectors: int) -> float:
    """Loads cost a little even where they could hide: a core may be shared, and its front end with it."""
    loads = (rows + vectors) * costs.load
    return max(rows * vectors * costs.multiply_add, loads, costs.latency) + costs.crowding * loads


def repays_widening(target: Target, rows: dims.Dim) -> bool:
    """Whether so many rows share a panel of narrow weights that it had better be widened once, into memory."""
    return dims.upper(rows) >= _ROWS_TO_REPAY_WIDENING and not target.saves_memory


def evened(count: int, most: int) -> int:
    """The size of the fewest parts of at most `most` that hold `count`, chosen so that the last is not thin."""
    return math.ceil(count / math.ceil(count / most))


def largest_divisor(size: dims.Dim, most: int) -> int:
    return next((part for part in range(most, 1, -1) if size % part == 0), 1)


def level_type(target: Target) -> dtypes.DType:
    """Of the left side of an integer product."""
    return dtypes.int8 if target.has_signed_levels else dtypes.uint8


def integer_panel_width(target: Target, rows: int, columns: int) -> int:
    vectors = 4 if target.registers >= 32 or (rows == 1 and not target.saves_memory) else 2
    return target.panel_floats or target.lanes * min(vectors, math.ceil(columns / target.lanes))
