"""grad_accumulation: one update for the mean gradient of several calls."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import settings as check
from mindcc._tensor.parameter import ParameterTuple
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training.rules import gradient_values
from mindcc._training.updates import companion, only_if, read, variable, write
from mindcc.boost.regrouping import OptimizerWrapper
from mindcc.ir import dtypes, ops
from mindcc.ops.composite import HyperMap


class Accumulating(OptimizerWrapper):
    def __init__(self, optimizer: Cell, steps: int) -> None:
        super().__init__(optimizer)
        self.__steps = steps
        self._mc_sums = ParameterTuple(companion("grad_accumulation", weight) for weight in self.parameters)
        self._mc_calls = variable("accumulation_step", 0, dtypes.int32)

    def construct(self, gradients: Sequence[Tensor]) -> None:
        pairs = zip(self._mc_sums, gradient_values(gradients, self.parameters), strict=True)
        sums, calls = [read(earlier) + x / self.__steps for earlier, x in pairs], self._mc_calls._value + 1
        is_due = calls >= self.__steps
        only_if(is_due, lambda: self.optimizer(tuple(map(Tensor._of, sums))))
        for state, value in zip((*self._mc_sums, self._mc_calls), (*sums, calls), strict=True):
            write(state, ops.where(is_due, 0, value))


class GradientAccumulation(Cell):
    """Called with a loss and its gradients, it returns the loss. Every so many calls, `optimizer` gets their mean."""

    def __init__(self, max_accumulation_step: int, optimizer: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._mc_accumulating = Accumulating(optimizer, check.whole("max_accumulation_step", max_accumulation_step))
        own = self._mc_accumulating  # libraries' subclasses use MindSpore's names for its parts
        self.optimizer, self.hyper_map, self._max_accumulation_step = optimizer, HyperMap(), max_accumulation_step
        self._grad_accumulation, self._accumulation_step = own._mc_sums, own._mc_calls

    def construct(self, loss: Any, grads: Sequence[Tensor]) -> Any:
        self._mc_accumulating(grads)
        return loss
