"""Refuses to run another stage's layer outside its pipeline, once training has left this rank's copy of it behind."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from mindcc._tensor import places, scope
from mindcc._tensor.parameter import Parameter
from mindcc._tracing.cell import Cell
from mindcc.ir import ops
from mindcc.ir.errors import TrainingError

_STEPS = Parameter._of(ops.constant(np.zeros((), np.int64)))
vars(_STEPS).update(name="pipeline_steps", _requires_grad=False, _is_volatile=True, _is_replayed=False, _mc_born=-1)


def guard(network: Cell, elsewhere: Collection[Parameter]) -> None:
    """`elsewhere` are the weights that other ranks train."""
    for weight in elsewhere:
        weight._clock = _STEPS
        weight._as_of = weight._now()
    for _, cell in network.cells_and_names():
        if own := tuple(x for x in cell.get_parameters(expand=False) if x in elsewhere):
            cell.register_forward_pre_hook(_Guard(own))


def count_step() -> None:
    _STEPS._write(_STEPS._value + 1)


@dataclass(eq=False)
class _Guard:
    weights: tuple[Parameter, ...]

    def __call__(self, cell: Cell, inputs: object) -> None:
        if places.is_within_pipeline.get():
            return
        scope.depend_on(self)
        if stale := self._mc_stamp():
            raise TrainingError(
                f"Another stage has trained {stale[0]!r}, so this rank's copy is out of date. Call the network through "
                "its PipelineCell, or save a checkpoint and load it. Model.train leaves all ranks up to date."
            )

    def _mc_stamp(self) -> tuple[str, ...]:
        return tuple(x.name for x in self.weights if x._as_of != x._now())
