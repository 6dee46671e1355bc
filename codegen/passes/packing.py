"""Packs the right-hand side of a product into the panels that a register tile reads.

Packing is made of graph operations: it folds for frozen weights, and runs with each call for others.
"""

from weakref import WeakKeyDictionary

from mindcc.ir import dims, ops
from mindcc.ir.value import Value

_frozen: WeakKeyDictionary[Value, dict[int, Value]] = WeakKeyDictionary()


def pack(matrix: Value, width: int) -> Value:
    """[..., depth, columns] as [..., panels, depth, width], the last panel filled up with zeros."""
    if not matrix.is_constant:
        return _pack(matrix, width)
    packed = _frozen.setdefault(matrix, {})  # an unrolled recurrent layer uses its weights many times
    if width not in packed:
        packed[width] = _pack(matrix, width)
    return packed[width]


def _pack(matrix: Value, width: int) -> Value:
    *outer, columns = matrix.shape
    panels = dims.ceil_div(columns, width)
    padded = ops.pad(matrix, widths=[*[(0, 0)] * len(outer), (0, panels * width - columns)])
    return ops.swap_axes(ops.reshape(padded, (*outer, panels, width)), -3, -2)
