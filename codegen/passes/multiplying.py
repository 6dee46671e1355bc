"""Which multiplier a float product gets, where the target has others than float32's, and its weights for that one."""

import math
from typing import NamedTuple

import numpy as np

from mindcc.codegen.multipliers import FLOATS, Multiplier
from mindcc.codegen.passes import operands
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.value import Value

_ONE_PIECE = (dtypes.bfloat16, dtypes.int8)
_CONVERSION = 2.0  # cycles for a vector of one piece
_MANY_ROWS = 512


class Choice(NamedTuple):
    multiplier: Multiplier
    share: float  # of the time that float32's would take


def choose(
    target: Target, a: Value, b: Value, rows: int, depth: dims.Dim, columns: dims.Dim, *, may_pack: bool = True
) -> Choice:
    """For a product of `a` and `b` in any arrangement. The last axis of `a` is the end of its depth."""
    a, b = operands.unwidened(a), operands.unwidened(b)
    if not (isinstance(depth, int) and isinstance(columns, int)) or dims.upper(a.shape[-1]) < target.lanes:
        return Choice(FLOATS, 1)
    is_shared = target.packs_alike and b.type.max_bytes > target.l2_bytes // 4
    rows, vectors, costs = _MANY_ROWS if is_shared else rows, math.ceil(columns / target.lanes), target.costs
    are_words = may_pack and is_packed(b)

    def is_allowed(x: Multiplier) -> bool:
        if x.operand != dtypes.bfloat16 or (is_shared and x.weight_pieces > 1):
            return False
        if x.row_pieces == 1:
            return target.rounds_products or (a.dtype in _ONE_PIECE and b.dtype in _ONE_PIECE)
        return (x.weight_pieces > 1 or b.dtype in _ONE_PIECE) and _splits(b)

    def cycles(x: Multiplier) -> float:
        height = x.tile_rows or 1 + x.is_square
        products = math.ceil(rows / height) * height * x.padded(depth) * vectors * costs.multiply_add * x.cost
        converted = rows * depth / target.lanes * x.row_pieces + depth * vectors * (not are_words)
        size = x.operand.itemsize * x.weight_pieces if x != FLOATS and are_words else b.dtype.itemsize
        is_far = depth * columns * size > target.l2_bytes
        fetching = depth * columns * size / (costs.memory_bytes_per_cycle if is_far else costs.cache_bytes_per_cycle)
        return math.hypot(products + _CONVERSION * converted * (x != FLOATS), fetching)

    best = min((FLOATS, *filter(is_allowed, target.multipliers)), key=cycles)
    return Choice(best, cycles(best) / cycles(FLOATS))


def is_packed(weights: Value) -> bool:
    """Whether they become words when compiling. The kernel does that for others, and so keeps int8 in one byte."""
    return weights.is_constant and weights.dtype != dtypes.int8


def as_words(panels: Value, multiplier: Multiplier) -> Value:
    """Constant [..., depth, width] as [..., steps, width], with the pieces of each granule one after the other."""
    assert panels.data is not None
    *outer, depth, width = panels.data.shape
    rest = np.pad(panels.data.astype(np.float32), [*[(0, 0)] * len(outer), (0, -depth % multiplier.granule), (0, 0)])
    pieces = []
    for _ in range(multiplier.weight_pieces):
        with np.errstate(invalid="ignore"):
            pieces.append(rest.astype(dtypes.bfloat16))
            rest -= pieces[-1].astype(np.float32)
    pairs = np.stack([x.view(np.uint16).reshape(*outer, -1, multiplier.granule // 2, 2, width) for x in pieces], -4)
    return ops.constant(np.ascontiguousarray(pairs.swapaxes(-1, -2)).view(np.int32).reshape(*outer, -1, width))


def _splits(weights: Value) -> bool:
    """Whether they are known to stay finite as bfloat16."""
    return weights.data is not None and bool((np.abs(weights.data.astype(np.float32)) < 2.0**127).all())
