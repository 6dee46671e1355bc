"""Exchanges among ranks for any element type, any combiner and any size of group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.ops import collectives
from mindcc.ir.ops.collectives import REDUCED_TYPES, Collective
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Type, Value


@dataclass
class Exchanges:
    """One exchange after another within a group. The graph is the same for all members."""

    ranks: Sequence[int]
    turn: Value
    label: int = 0

    def all_reduce(self, x: Value, combiner: Combiner = "add") -> Value:
        if len(self.ranks) == 1:
            return x
        if combiner == "multiply":  # so that its derivative needs no division
            return ops.cast(ops.squeeze(ops.reduce(self.all_gather(_widened(x)), combiner, 0), 0), x.dtype)
        return ops.cast(self._next(collectives.all_reduce, _widened(x), combiner=combiner), x.dtype)

    def all_gather(self, x: Value) -> Value:
        """Along a new first axis."""
        return self._next(collectives.all_gather, x) if len(self.ranks) > 1 else ops.expand_dims(x, 0)

    def reduce_scatter(self, x: Value, combiner: Combiner = "add") -> Value:
        """`x` has a row for each member."""
        if combiner != "add" or len(self.ranks) == 1:
            return ops.take(self.all_reduce(x, combiner), self.position(), 0)
        return ops.cast(self._next(collectives.reduce_scatter, _widened(x)), x.dtype)

    def broadcast(self, x: Value, root: int) -> Value:
        return self._next(collectives.broadcast_from, x, root=root) if len(self.ranks) > 1 else x

    def position(self) -> Value:
        """This rank's place in the group, which the graph learns only when it runs."""
        if (count := len(self.ranks)) == 1:
            return ops.scalar(0, dtypes.int64)
        return ops.cast(self.reduce_scatter(ops.cast(ops.iota(length=count), dtypes.float64)) / count, dtypes.int64)

    def send(self, x: Value) -> None:
        """From the first of two ranks to the second."""
        self._next(collectives.send, x)

    def receive(self, type: Type) -> Value:
        return self._next(collectives.receive, dtype=type.dtype, shape=type.shape)

    def _next(self, op: Collective, *args: Value, **settings: Any) -> Value:
        results = ops.results(op(self.turn, *args, ranks=self.ranks, label=self.label, **settings))
        self.turn = results[0]
        return results[-1]


def joined(parts: Sequence[Value]) -> Value:
    """The elements of all `parts` as one vector."""
    return ops.concat(*(ops.reshape(part, (part.size,)) for part in parts), axis=0)


def parted(whole: Value, likes: Sequence[Value]) -> list[Value]:
    """Undoes `joined(likes)` along the last axis of `whole`."""
    parts = []
    start: Dim = 0
    for like in likes:
        part = ops.narrow(whole, whole.rank - 1, start, like.size)
        parts.append(ops.reshape(part, (*whole.shape[:-1], *like.shape)))
        start += like.size
    return parts


def fused(exchange: Callable[[Value], Value], parts: Sequence[Value]) -> list[Value]:
    """`exchange` of each of `parts`, in one message for each element type."""
    found: dict[int, Value] = {}
    for dtype in dict.fromkeys(part.dtype for part in parts):
        alike = {at: part for at, part in enumerate(parts) if part.dtype == dtype}
        found |= zip(alike, parted(exchange(joined([*alike.values()])), [*alike.values()]), strict=True)
    return [found[at] for at in range(len(parts))]


def _widened(x: Value) -> Value:
    if x.dtype in REDUCED_TYPES:
        return x
    return ops.widen(x) if x.dtype in dtypes.FLOATS else ops.cast(x, dtypes.int64)
