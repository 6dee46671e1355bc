"""This rank's place among those that train together, for the operations whose result depends on it."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import NamedTuple

from mindcc._tensor import scope
from mindcc._tensor.parameter import Parameter
from mindcc.ir import dtypes, ops
from mindcc.ir.ops import collectives
from mindcc.ir.value import Value

KNOWN_REPLICA = "replica_number"


class Place(NamedTuple):
    rank: int
    replicas: range  # the ranks that have its stage, and other data
    pipeline: range  # the ranks that have its data, by stage


# The module that holds the settings replaces both. A process that trains alone has no place.
is_parallel: Callable[[], bool] = lambda: False  # noqa: E731
find: Callable[[], Place | None] = lambda: None  # noqa: E731

is_within_pipeline = ContextVar("is_within_pipeline", default=False)
"""Whether a `PipelineCell` is running its network, which is written as if one rank had all of it."""


def replica() -> Value | None:
    """This rank's number among its replicas, if it has any.

    What is differentiated in compiled code asks for it at run time, so that one exported step can serve all ranks.
    Other code needs no MPI for it.
    """
    if (place := find()) is None or len(place.replicas) == 1:
        return None
    if scope.is_compiling() and len(place.pipeline) == 1 and any(x.differentiates for x in scope.enclosing()):
        return position_among(place.replicas)
    return known_replica(place.replicas.index(place.rank))._value


def position_among(ranks: range) -> Value:
    return ops.result(collectives.own_position(ops.scalar(0, dtypes.float32), ranks=ranks, label=0), 1)


@cache
def known_replica(number: int) -> Parameter:
    """It is no constant, so that all ranks trace the same graph. It counts as older than any trace."""
    parameter = Parameter._of(ops.constant([number], dtypes.int64))
    vars(parameter).update(name=KNOWN_REPLICA, _requires_grad=False, _mc_born=-1)
    return parameter


def stages_apart() -> range | None:
    """The ranks of this one's pipeline, where a sequence of gradients is only one stage's part of them."""
    place = find()
    return place.pipeline if place and len(place.pipeline) > 1 and not is_within_pipeline.get() else None
