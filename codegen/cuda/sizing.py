"""How work is cut up for a GPU. The figures are those of an A100, and none of them has been tuned by measuring."""

import math
from itertools import product

from mindcc.codegen.cuda_ops import Tiling
from mindcc.ir import dtypes
from mindcc.ir.value import Value

BLOCK, WARP = 256, 32  # threads, as in cuda_kernel.h
BUSY_THREADS = 1 << 16  # about what keeps every processor at work
MOST_RIVALS = 64  # updates of a line, among which each thread of a scatter looks for those of its own place

_UNITS = {x: f"MC_{x.name.upper()}" for x in (*dtypes.HALVES, dtypes.uint8, dtypes.int8)}
_PROCESSORS = 108
_TILES = ((128, 64), (64, 64), (64, 32), (32, 64))
_FLOAT_TILES = (*_TILES, (32, 32), (128, 16), (64, 16), (16, 64), (16, 16))
_TENSOR_TILES = ((128, 128), *_TILES)  # each of eight warps has whole squares of 16
_SHORTEST_PART = 64
# Costs count the multiply-adds that a processor could have done instead.
_LOAD_COST, _LATENCY_COST, _LAUNCH_COST, _TENSOR_CORE_GAIN = 24, 2000, 250_000, 8


def unit_for(*operands: Value) -> str:
    """The tensor cores that take these as they are stored, if any do."""
    first, *others = (x.dtype for x in operands)
    return (
        _UNITS.get(first, "") if all(x == (dtypes.int8 if first in dtypes.INTEGERS else first) for x in others) else ""
    )


def tiling(unit: str, batch: int, rows: int, depth: int, columns: int) -> Tiling:
    """Few tiles leave processors idle, unless the depth is split too, at the price of a kernel that adds the parts."""

    def cost(choice: Tiling) -> float:
        blocks = batch * choice.parts * math.ceil(rows / choice.rows) * math.ceil(columns / choice.columns)
        multiplying = choice.rows * choice.columns / (_TENSOR_CORE_GAIN if unit else 1)
        step = math.ceil(blocks / _PROCESSORS) * (multiplying + _LOAD_COST * (choice.rows + choice.columns))
        adding = _LAUNCH_COST + _LOAD_COST * choice.parts * batch * rows * columns / _PROCESSORS
        return (step + _LATENCY_COST) * depth / choice.parts + adding * (choice.parts > 1)

    splits = [1 << power for power in range(max(depth // _SHORTEST_PART, 1).bit_length())]
    tiles = _TENSOR_TILES if unit else _FLOAT_TILES
    return min((Tiling(unit, *tile, parts) for tile, parts in product(tiles, splits)), key=cost)


def team_size(results: int, terms: int, adjacent: bool) -> int:
    """How many threads share the terms of one result. They are `adjacent` if those terms are."""
    if terms <= (4 if adjacent else WARP):
        return 1
    wanted = max(BUSY_THREADS // results, terms // 256, WARP if adjacent else 1)
    most = BLOCK if adjacent else BLOCK // min(results, 8)  # eight floats are what memory delivers at once
    return 1 << min(wanted, most, terms // 2).bit_length() - 1


def reduction_parts(results: int, terms: int) -> int:
    """Into how many a reduction is cut, to occupy more than a few blocks, or to lose less to rounding."""
    return 1 if terms <= 4096 else max(min(terms // 256, 4096 // results), terms >> 16, 1)
