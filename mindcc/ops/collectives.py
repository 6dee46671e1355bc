"""The collectives of `ops`. Every member of the group calls them in the same order, with tensors of one type."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.blame import blamed
from mindcc._tensor.exchanging import among
from mindcc._tensor.operation import unwrap
from mindcc._tensor.tensor import Tensor
from mindcc.communication.management import WORLD, get_process_group_ranks
from mindcc.ir import ops
from mindcc.ir.errors import ArgumentError, ShapeError
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value


class ReduceOp:
    """The ways in which a collective combines elements."""

    SUM, MAX, MIN, PROD = "sum", "max", "min", "prod"


_COMBINERS: dict[str, Combiner] = {"sum": "add", "max": "maximum", "min": "minimum", "prod": "multiply"}


class _Collective:
    def __init__(self, group: str) -> None:
        self.name, self.group, self._ranks = type(self).__name__, group, get_process_group_ranks(group)
        self.rank_size = len(self._ranks)

    def _operand(self, x: object, least_rank: int = 0) -> Value:
        if not isinstance(x, Tensor):
            raise blamed(ArgumentError(f"{self.name} takes a Tensor, not a {type(x).__name__}."))
        if x.ndim < least_rank:
            raise blamed(ShapeError(f"{self.name} works along the first axis, which a scalar lacks. Reshape it."))
        value: Value = unwrap(x)
        return value


class AllReduce(_Collective):
    """Combines the members' tensors, element by element."""

    def __init__(self, op: str = ReduceOp.SUM, group: str = WORLD) -> None:
        super().__init__(group)
        self.op = settings.choice("op", op, _COMBINERS)

    def __call__(self, input_x: Tensor) -> Tensor:
        x = self._operand(input_x)
        with among(self._ranks, x.rank) as group:
            return Tensor._of(group.all_reduce(x, _COMBINERS[self.op]))


class AllGather(_Collective):
    """Joins the members' tensors along the first axis."""

    def __init__(self, group: str = WORLD) -> None:
        super().__init__(group)

    def __call__(self, input_x: Tensor) -> Tensor:
        x = self._operand(input_x, 1)
        with among(self._ranks, x.rank) as group:
            return Tensor._of(ops.reshape(group.all_gather(x), (self.rank_size * x.shape[0], *x.shape[1:])))


class ReduceScatter(_Collective):
    """`AllReduce`, of whose first axis each member gets its equal part."""

    def __init__(self, op: str = ReduceOp.SUM, group: str = WORLD) -> None:
        super().__init__(group)
        self.op = settings.choice("op", op, _COMBINERS)

    def __call__(self, input_x: Tensor) -> Tensor:
        x = self._operand(input_x, 1)
        if x.shape[0] % self.rank_size != 0:
            raise blamed(ShapeError(f"The first axis of {x.type} cannot be shared among {self.rank_size} ranks."))
        rows = ops.reshape(x, (self.rank_size, x.shape[0] // self.rank_size, *x.shape[1:]))
        with among(self._ranks, x.rank) as group:
            return Tensor._of(group.reduce_scatter(rows, _COMBINERS[self.op]))


class Broadcast(_Collective):
    """Takes a tuple of tensors, and returns those of the member at the position `root_rank`."""

    def __init__(self, root_rank: int, group: str = WORLD) -> None:
        super().__init__(group)
        self.root_rank = settings.whole("root_rank", root_rank, 0)
        if root_rank >= self.rank_size:
            settings.reject(f"`root_rank` is {root_rank}, but the group has {self.rank_size} members.")

    def __call__(self, input_x: Sequence[Any]) -> tuple[Tensor, ...]:
        if not isinstance(input_x, tuple | list):
            raise blamed(ArgumentError("Broadcast takes a tuple of tensors, even for one: broadcast((x,))."))
        values = [self._operand(x) for x in input_x]
        with among(self._ranks) as group:
            return tuple(Tensor._of(group.broadcast(x, self.root_rank)) for x in values)
