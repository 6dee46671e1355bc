"""Training steps that give the boost algorithms what they need beyond gradients."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mindcc._parallel import context
from mindcc._parallel.reducing import Reducer, share
from mindcc._tensor import scope
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._tracing.tape import traceable
from mindcc._training import scaling as rules
from mindcc._training.updates import only_if
from mindcc.boost.adasum import AdaSummed
from mindcc.boost.dim_reduce import DimReduced
from mindcc.boost.freezing import FreezeOpt, known_subset
from mindcc.boost.group_scale import GroupLossScaleManager
from mindcc.ir import ops
from mindcc.ir.ops.markers import opaque
from mindcc.nn.wrap.gradients import differentiate
from mindcc.nn.wrap.steps import TrainOneStepCell, TrainOneStepWithLossScaleCell


class _Boosted(TrainOneStepCell):
    def _mc_boost(self) -> None:
        servers = [cell.server for _, cell in self.optimizer.cells_and_names() if isinstance(cell, AdaSummed)]
        ranks = servers[0] if servers else context.replicas()
        self._mc_reducer = Reducer(
            self.weights, ranks, share(ranks), vars(self.optimizer).get("_gradient_split_groups")
        )
        self.grad_reducer = self.__reduced

    def __call__(self, *inputs: Any) -> Any:
        """Each subset of grad_freeze gets code of its own, without the gradients that it does not need."""
        if isinstance(self.optimizer, FreezeOpt) and not scope.current():
            return self._mc_specialisations.step(self.__for_subset, (self.optimizer._mc_upcoming(), *inputs), {})
        return super().__call__(*inputs)

    def __for_subset(self, subset: int, *inputs: Any) -> Any:
        knowing = known_subset.set(subset)
        try:
            return self._mc_run(*inputs)
        finally:
            known_subset.reset(knowing)

    def __reduced(self, gradients: Sequence[Tensor]) -> Any:
        first = 0 if (subset := known_subset.get()) is None else min(self.optimizer._mc_members[subset])
        unneeded = (Tensor._of(ops.full(x.shape, 0, x._typed.dtype)) for x in gradients[:first])
        return self._mc_reducer((*unneeded, *gradients[first:]), first)

    def _mc_update(self, gradients: Sequence[Tensor], loss: Any, inputs: Sequence[Any]) -> None:
        trial = loss, lambda: traceable(self.network)(*inputs), self.sens
        self.optimizer(gradients, *(trial if isinstance(self.optimizer, DimReduced) else ()))


class BoostTrainOneStepCell(_Boosted):
    """`TrainOneStepCell`, for a network and an optimizer that `AutoBoost` has processed."""

    def __init__(self, network: Callable[..., Any], optimizer: Cell, sens: float | None = None) -> None:
        super().__init__(network, optimizer, sens)
        self._mc_boost()


class BoostTrainOneStepWithLossScaleCell(_Boosted, TrainOneStepWithLossScaleCell):
    """`BoostTrainOneStepCell` with a loss scale. For a `GroupLossScaleManager`, it returns the last group's."""

    def __init__(self, network: Callable[..., Any], optimizer: Cell, scale_sense: Cell | Tensor) -> None:
        super().__init__(network, optimizer, scale_sense)
        self._mc_boost()
        if isinstance(scale_sense, GroupLossScaleManager):
            scale_sense._mc_require(self.weights)

    def construct(self, *inputs: Any) -> tuple[Any, Tensor, Tensor]:
        if not isinstance(manager := self.loss_scaling_manager, GroupLossScaleManager):
            return super().construct(*inputs)
        used = Tensor._of(manager._mc_scale(-1))
        loss, gradients = differentiate(partial(manager._mc_run, self.network), inputs, used, self.weights)
        gradients = self.grad_reducer(gradients)
        self._mc_streak.note(overflow := manager._mc_adjust(self.weights, gradients))
        scales = (manager._mc_scale(manager._mc_groups[weight]) for weight in self.weights)
        unscaled = [
            rules.unscaled(opaque(x._value, overflow), scale) for x, scale in zip(gradients, scales, strict=True)
        ]
        only_if(~overflow, lambda: self._mc_update(tuple(map(Tensor._of, unscaled)), loss, inputs))
        return loss, Tensor._of(overflow), used
