"""Parameters that no single rank has in full: shards of optimizer state, and what belongs to a pipeline stage."""

from collections.abc import Iterable, Sequence
from typing import Any

from mindcc._parallel import context
from mindcc._tensor.exchanging import among
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc.communication.management import job
from mindcc.ir import ops
from mindcc.ir.value import Value

Named = list[tuple[str, Any]]


def stage_of(thing: object) -> int | None:
    """An optimizer's state lies where its weight does."""
    if not isinstance(thing, Parameter):
        return None
    return thing._stage if thing._follows is None else thing._follows._stage


def is_elsewhere(thing: object) -> bool:
    return (stage := stage_of(thing)) is not None and stage != context.stage()


def is_spread(things: Iterable[object]) -> bool:
    return any(_is_shard(thing) or stage_of(thing) is not None for thing in things)


def local(named: Named) -> Named:
    return [(name, thing) for name, thing in named if not is_elsewhere(thing)]


def integrated(named: Named) -> Named:
    """With everything whole. If anything `is_spread`, all ranks must call it."""
    own = [(name, _whole(thing)) for name, thing in local(named)]
    if not (staged := {name for name, thing in named if stage_of(thing) is not None}):
        return own
    arrays = {name: thing._array() for name, thing in own if name in staged}
    stages = job().from_each("joining of the stages' parameters", arrays, context.pipeline())
    others = {name: Tensor._over(x) for stage in stages for name, x in stage.items() if name not in arrays}
    return [*own, *others.items()]


def own_part(parameter: Parameter, given: Value) -> Value:
    """This rank's rows, if `parameter` is a shard of something like `given`."""
    if not _is_shard(parameter) or given.shape != whole_shape(parameter):
        return given
    rows = parameter.shape[0]
    return ops.narrow(given, 0, rows * context.replicas().index(context.rank()), rows)


def whole_shape(parameter: Parameter) -> tuple[int, ...]:
    return (parameter.shape[0] * parameter._shards, *parameter.shape[1:]) if _is_shard(parameter) else parameter.shape


def broadcast(parameters: Iterable[Parameter], ranks: Sequence[int], root: int) -> None:
    for parameter in parameters:
        with among(ranks, parameter.name) as group:
            received = group.broadcast(parameter._value, root)
        parameter._write(received)


def _is_shard(thing: object) -> bool:
    return isinstance(thing, Parameter) and thing._shards > 1


def _whole(thing: Any) -> Any:
    if not _is_shard(thing):
        return thing
    with among(context.replicas(), thing.name) as group:
        return Tensor._of(ops.reshape(group.all_gather(thing._value), whole_shape(thing)))
