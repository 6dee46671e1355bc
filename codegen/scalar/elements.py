"""The generic lowering: one element of a value, as a scalar expression over stored tensors."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mindcc.codegen.buffers import Buffer
from mindcc.codegen.indexing import Index, broadcast_index, source_index
from mindcc.codegen.scalar.expression import Apply, Computed, Expression, Literal, Load, Position
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import bool_, int64
from mindcc.ir.operator import View, compact, replace_at
from mindcc.ir.value import Value


class Elements:
    """Builds the expressions of one loop body. Values in `buffers` are loaded, and all others computed in place.

    Fusion leaves a value to be computed in place only if the body needs it at one index, so `known` needs no index.
    """

    def __init__(self, buffers: Mapping[Value, Buffer], known: Mapping[Value, Expression] | None = None) -> None:
        self.buffers, self.known = buffers, dict(known or {})

    def at(self, value: Value, index: Index) -> Expression:
        if value in self.known:
            return self.known[value]
        if value.data is not None and (stored := compact(value.data)).size == 1:
            return Literal(value.dtype, stored.reshape(()))
        if value in self.buffers:
            return self.load(value, index)
        if isinstance(value.op, View):
            return self.at(value.args[0], source_index(value, index))
        if value.op is ops.iota:
            return Position(int64, index[0])
        self.known[value] = self._compute(value, index)
        return self.known[value]

    def load(self, value: Value, index: Index) -> Load:
        """The element of a value that is stored, or is a view of one that is."""
        while value not in self.buffers:
            value, index = value.args[0], source_index(value, index)
        return Load(value.dtype, self.buffers[value].address(index), self.buffers[value])

    def _compute(self, value: Value, index: Index) -> Expression:
        if value.op is ops.dimension:
            return Apply(value.dtype, "cast", (Position(int64, value.attrs["size"]),))
        if value.op is ops.gather:
            return self._gather(value, index)
        assert isinstance(value.op, ops.Elementwise), f"{value} has no element formula"
        args = tuple(self.at(arg, broadcast_index(index, arg.shape)) for arg in value.args)
        return args[0] if value.op.name == "copy" else Apply(value.dtype, value.op.name, args)

    def _gather(self, value: Value, index: Index) -> Expression:
        (x, indices), axis = value.args, value.attrs["axis"]
        place, valid = resolve_index(self.at(indices, broadcast_index(index, indices.shape)), x.shape[axis])
        return replace(self.load(x, replace_at(broadcast_index(index, x.shape), axis, place)), guard=valid)


def resolve_index(index: Expression, length: Dim) -> tuple[Dim, Expression]:
    """The position that a signed `index` stands for, and whether it lies within `length`."""
    wide = index if index.dtype == int64 else Apply(int64, "cast", (index,))
    zero, end = Literal(int64, np.zeros((), int64)), Position(int64, length)
    place = Apply(int64, "where", (Apply(bool_, "less", (wide, zero)), Apply(int64, "add", (wide, end)), wide))
    unsigned = tuple(Apply(dtypes.uint64, "cast", (side,)) for side in (place, end))
    return Computed("place", 0, length - 1, place).dim, Apply(bool_, "less", unsigned)
