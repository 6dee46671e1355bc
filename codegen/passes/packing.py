"""Packs the right-hand side of a product into the panels that a register tile reads.

Packing is made of graph operations: it folds for frozen weights, and runs with each call for others.
"""

import numpy as np

from mindcc.codegen import tiles
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.value import Value

_LARGE_BYTES = 256 << 10
_MANY_ROWS = 840  # which tiles of any height divide


def panel_width(target: Target, product: Value, rows: int, columns: dims.Dim) -> int:
    """The width of the best tile for a `product` of this size."""
    if target.panel_floats:
        return target.panel_floats
    if target.packs_alike and product.args[1].type.max_bytes > target.l2_bytes // 4:
        rows = _MANY_ROWS
    best, *others = tiles.ranked_vectors(target, rows, dims.upper(columns))
    return target.lanes * target.tuning.choose("width", product, best, others[:2])


def narrowest(weights: Value, may_round: bool) -> Value:
    """Large weights in two bytes, if that changes none. Most language models were trained so, and then widened."""
    data = weights.data
    if data is None or data.dtype != dtypes.float32 or data.nbytes < _LARGE_BYTES or not all(data.strides):
        return weights
    if may_round:
        return ops.constant(data.astype(dtypes.bfloat16))
    with np.errstate(over="ignore"):
        for dtype in (dtypes.bfloat16, dtypes.float16):
            if (data.flat[:64].astype(dtype) == data.flat[:64]).all() and (
                (narrow := data.astype(dtype)) == data
            ).all():
                return ops.constant(narrow)
    return weights


def pack(matrix: Value, width: int) -> Value:
    """[..., depth, columns] as [..., panels, depth, width], the last panel filled up with zeros."""
    *outer, columns = matrix.shape
    panels = dims.ceil_div(columns, width)
    padded = ops.pad(matrix, widths=[*[(0, 0)] * len(outer), (0, panels * width - columns)])
    return ops.swap_axes(ops.reshape(padded, (*outer, panels, width)), -3, -2)


def pack_filters(w: Value, groups: int, width: int) -> Value:
    """A convolution's weights as [groups, panels, taps * channels, width]."""
    split = ops.reshape(w, (dims.product(w.shape[:-1]), groups, w.shape[-1] // groups))
    return pack(ops.swap_axes(split, 0, 1), width)
