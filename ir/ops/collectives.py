"""Operators by which the ranks of an MPI job exchange tensors. `ranks` lists a group by its numbers in the whole job.

Each takes a *turn*, a float scalar that is always 0, and has the next turn as its first result. So exchanges happen in
the order in which they were written, on every rank, whatever the passes do. Partners must agree on `label`, which tells
apart exchanges that look alike.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ArgumentError, ShapeError, TrainingError
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.operator import Primitive, bind, check_dtype, check_limits
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Type, Value

TURN = Type(dtypes.float32, ())
REDUCED_TYPES = (dtypes.float32, dtypes.float64, dtypes.int32, dtypes.int64, dtypes.uint64)
_MOST_BYTES = _MOST_RANKS = 2**31 - 1  # MPI counts in an int


class Collective(Primitive[...]):
    transport: Callable[..., Array | None] | None = None
    """Carries one out on arrays, as `transport(op, *arrays, **attrs)`. It is set when the process joins its job."""

    def exchange(self, arrays: Sequence[Array], **attrs: Any) -> list[Array]:
        if Collective.transport is None:
            raise TrainingError(f"{self.name} needs the other ranks. Call communication.init() first, under mpiexec.")
        received = Collective.transport(self, *arrays[1:], **attrs)
        return [arrays[0]] if received is None else [arrays[0], received]


@Collective
def all_reduce(turn: Value, x: Value, *, combiner: Combiner, ranks: Sequence[int], label: int) -> Value:
    check_dtype("all_reduce", REDUCED_TYPES, x)
    if combiner not in ("add", "maximum", "minimum"):
        raise ArgumentError(f"all_reduce cannot combine by {combiner!r}.")
    return _bind(all_reduce, [x.type], turn, x, combiner=combiner, ranks=ranks, label=label)


@Collective
def all_gather(turn: Value, x: Value, *, ranks: Sequence[int], label: int) -> Value:
    """Each member's `x`, along a new first axis."""
    return _bind(all_gather, [Type(x.dtype, (len(ranks), *x.shape))], turn, x, ranks=ranks, label=label)


@Collective
def reduce_scatter(turn: Value, x: Value, *, ranks: Sequence[int], label: int) -> Value:
    """Member `i` gets the sum of everyone's `x[i]`."""
    check_dtype("reduce_scatter", REDUCED_TYPES, x)
    if x.shape[:1] != (len(ranks),):
        raise ShapeError(f"{x.type} has no row for each of {len(ranks)} ranks.")
    return _bind(reduce_scatter, [Type(x.dtype, x.shape[1:])], turn, x, ranks=ranks, label=label)


@Collective
def broadcast_from(turn: Value, x: Value, *, root: int, ranks: Sequence[int], label: int) -> Value:
    """The `x` of the member at the position `root`."""
    if type(root) is not int or not 0 <= root < len(ranks):
        raise ArgumentError(f"A group of {len(ranks)} ranks has no member {root!r} to broadcast from.")
    return _bind(broadcast_from, [x.type], turn, x, root=root, ranks=ranks, label=label)


@Collective
def send(turn: Value, x: Value, *, ranks: Sequence[int], label: int) -> Value:
    """From the first of two `ranks` to the second. It does not wait for `receive`, and has no result but the turn."""
    return _bind(send, [], turn, x, ranks=ranks, label=label)


@Collective
def receive(turn: Value, *, dtype: DType, shape: Sequence[Dim], ranks: Sequence[int], label: int) -> Value:
    return _bind(receive, [Type(dtype, tuple(shape))], turn, dtype=dtype, shape=tuple(shape), ranks=ranks, label=label)


@Collective
def own_position(turn: Value, *, ranks: Sequence[int], label: int) -> Value:
    """This rank's place among `ranks`, as int64[1]. Nothing is sent, so the others need not ask too."""
    return _bind(own_position, [Type(dtypes.int64, (1,))], turn, ranks=ranks, label=label)


def _bind(op: Collective, results: Sequence[Type], *args: Value, ranks: Sequence[int], **attrs: Any) -> Value:
    are_numbers = all(type(rank) is int and 0 <= rank < _MOST_RANKS for rank in ranks)
    if not (are_numbers and len(set(ranks)) == len(ranks) >= 2) or (op in (send, receive) and len(ranks) > 2):
        raise ArgumentError(f"{op.name} cannot take place among the ranks {ranks!r:.80}.")
    if args[0].type != TURN:
        raise ShapeError(f"The turn of {op.name} must be {TURN}, not {args[0].type}.")
    for type_ in (*results, *(arg.type for arg in args)):
        check_limits(type_)
        if not any(map(dims.is_open, type_.shape)) and type_.max_bytes > _MOST_BYTES:
            raise ShapeError(f"{op.name} moves less than 2 GiB at a time, but got {type_}. Exchange it in parts.")
    return bind(op, Type.several([TURN, *results]), *args, ranks=tuple(ranks), **attrs)


def describe(op: Collective, dtype: DType, ranks: Sequence[int], label: int, **attrs: Any) -> str:
    """What partners compare before they trust an exchange, together with its number of elements."""
    mark = zlib.crc32(repr((tuple(ranks), int(label), attrs.get("combiner"), attrs.get("root"))).encode())
    return f"{'transfer' if op in (send, receive) else op.name} {mark:08x} of {dtype}"


def exchanges_in(graph: Graph) -> Iterator[Value]:
    for value in graph.values:
        if isinstance(value.op, Collective):
            yield value
        for body in subgraphs(value):
            yield from exchanges_in(body)


def partners(graph: Graph) -> list[int]:
    """All ranks that take part in any exchange of `graph`."""
    return sorted({rank for value in exchanges_in(graph) for rank in value.attrs["ranks"]})
