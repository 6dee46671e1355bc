"""Gives replicas the same parameters before they train. `comparing` then sees to it that they stay the same."""

from collections.abc import Iterable, Sequence

from mindcc._parallel import agreement, context, placement
from mindcc._tensor import scope
from mindcc._tensor.parameter import Parameter
from mindcc.communication.management import job
from mindcc.dataset import config as seeds
from mindcc.execution import mpi
from mindcc.ir import dtypes
from mindcc.ir.errors import TrainingError


def align(parameters: Iterable[Parameter], ranks: Sequence[int] | None = None, is_start: bool = False) -> None:
    """Each parameter gets the value of the replica that has set it most often, as by loading it.

    If there is none, the first has its way with the weights; and at the start, with frozen ones too.
    """
    if scope.current() or not (context.in_company() if ranks is None else mpi.current):
        return
    listed, ranks = list(dict.fromkeys(parameters)), context.replicas() if ranks is None else ranks
    own = [x for x in listed if not placement.is_elsewhere(x)]
    agreement.require_same("parameters", [f"{x.name}: {x.dtype}{list(x.shape)}" for x in own], ranks)
    _require_stages_alike(listed)
    rows = job().from_each("comparison of the weights", [(x._edits, agreement.digest(x._array())) for x in own], ranks)
    for parameter, *column in zip(own, *rows, strict=True):
        edits, digests = zip(*column, strict=True)
        editor = edits.index(max(edits)) if len(set(edits)) > 1 else None
        if parameter._shards > 1 and editor is not None:
            raise _partly_loaded(parameter.name, ranks[editor], "The optimizer's state is in shards")
        if len(set(digests)) > 1 and (editor is not None or _is_weight(parameter, is_start)):
            placement.broadcast([parameter], ranks, 0 if context.setting("parameter_broadcast") else editor or 0)
        parameter._edits = max(edits)
    if context.in_company():
        seeds.agree_on(job().from_each("comparison of the seeds", seeds.get_seed(), context.everyone()))


def _is_weight(parameter: Parameter, counts_frozen: bool) -> bool:
    """An optimizer's own numbers are not: ranks that differ in their rates must hear of it."""
    is_frozen = not parameter._is_volatile and parameter._typed.dtype in dtypes.FLOATS
    return parameter.requires_grad or (counts_frozen and is_frozen)


def _require_stages_alike(parameters: Sequence[Parameter]) -> None:
    if context.stages() == 1:
        return
    edits = {(x.name, x._stage): x._edits for x in parameters if x._stage is not None}
    stages = job().from_each("comparison of the stages", edits, context.pipeline())
    for rank, counts in zip(context.pipeline(), stages, strict=True):
        for (name, stage), count in counts.items():
            if count > stages[stage].get((name, stage), count):
                raise _partly_loaded(name, rank, f"It belongs to stage {stage}")


def _partly_loaded(name: str, rank: int, reason: str) -> TrainingError:
    return TrainingError(f"Rank {rank} has set {name!r}, but not all others have. {reason}, so load it on every rank.")
