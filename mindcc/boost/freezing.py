"""grad_freeze: some steps leave the early layers alone, and so need only the end of the backward pass."""

from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training.updates import only_if, variable, write
from mindcc.boost.regrouping import regrouped
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import SettingError

known_subset: ContextVar[int | None] = ContextVar("known_subset", default=None)
"""While a step is traced for one subset alone: its number."""

_LEAST_BLOCK = 3


class FreezeOpt(Cell):
    """Step `t` updates the parameters `train_parameter_groups[train_strategy[t]]`, by that group's own copy of `opt`.

    By default there is one group of all. The strategy repeats, and is by default a round through the groups.
    """

    def __init__(
        self,
        opt: Cell,
        train_parameter_groups: Sequence[Sequence[Parameter]] | None = None,
        train_strategy: Tensor | ArrayLike | None = None,
    ) -> None:
        super().__init__(auto_prefix=False)
        self.parameters = check.instance("opt", opt, Cell).parameters
        positions = {weight: at for at, weight in enumerate(self.parameters)}
        self.opts: list[Cell] = []
        self._mc_members: list[list[int]] = []
        for at, group in enumerate(train_parameter_groups or [self.parameters]):
            if not group or any(weight not in positions for weight in group):
                raise SettingError(f"Group {at} of train_parameter_groups must be some of the optimizer's parameters.")
            self.opts.append(regrouped(opt, {weight: weight for weight in group}, f"subset{at}."))
            self._mc_members.append([positions[weight] for weight in group])
            self.insert_child_to_cell(f"subset{at}", self.opts[-1])
        self.__strategy = np.asarray(range(len(self.opts)) if train_strategy is None else train_strategy)
        if (
            self.__strategy.ndim != 1
            or not {*self.__strategy.tolist()} <= {*range(len(self.opts))}
            or not len(self.__strategy)
        ):
            raise SettingError(f"train_strategy must be a list of numbers from 0 to {len(self.opts) - 1}.")
        self._mc_step = variable("freeze_step", 0, dtypes.int32)

    def _mc_upcoming(self) -> int:
        return int(self.__strategy[int(self._mc_step) % len(self.__strategy)])

    def construct(self, gradients: Sequence[Tensor]) -> None:
        """Updates the group whose turn it is.

        Unless the subset is known, all gradients are computed and all updates too, of which one takes effect.
        """
        step = self._mc_step._value
        if (subset := known_subset.get()) is not None:
            self.__update(subset, gradients)
        else:
            chosen = ops.take(ops.constant(self.__strategy, dtypes.int32), ops.fmod(step, len(self.__strategy)), 0)
            for subset in np.unique(self.__strategy).tolist():
                only_if(ops.equal(chosen, subset), partial(self.__update, subset, gradients))
        write(self._mc_step, step + 1)

    def __update(self, subset: int, gradients: Sequence[Tensor]) -> None:
        self.opts[subset](tuple(gradients[at] for at in self._mc_members[subset]))


class GradientFreeze:
    """Chooses ever shorter tails of the parameters, and an order in which the whole trains `freeze_p` of the time."""

    def __init__(self, param_groups: int, freeze_type: int, freeze_p: float, total_steps: int) -> None:
        self._groups, self._steps = check.whole("param_groups", param_groups), check.whole("total_steps", total_steps)
        self._type, self._p = check.choice("freeze_type", freeze_type, (0, 1)), check.fraction("freeze_p", freeze_p)

    def split_parameters_groups(self, net: Cell, freeze_para_groups_number: int) -> list[list[Parameter]]:
        """So many tails of the trainable parameters, each cut at the start of a block. The first has them all."""
        weights, starts = net.trainable_params(), [0]
        for at, weight in enumerate(weights):
            if "bn" not in weight.name and "bias" not in weight.name and at - starts[-1] >= _LEAST_BLOCK:
                starts.append(at)
        stride = len(starts) // check.whole("freeze_para_groups_number", freeze_para_groups_number)
        return [weights[starts[at * stride] :] for at in range(freeze_para_groups_number)]

    def generate_freeze_index_sequence(
        self, parameter_groups_number: int, freeze_strategy: int, freeze_p: float, total_steps: int
    ) -> list[int]:
        """The group of each step. It is the same in every process, so that ranks and resumed runs agree."""
        count, length = parameter_groups_number, max(int(1.01 * total_steps), 1)
        if count == 1:
            return [0] * length
        if check.choice("freeze_strategy", freeze_strategy, (0, 1)) == 0:
            cycle = [0] * int(freeze_p * (count - 1) / (1 - freeze_p)) + [*range(1, count)]
            return cycle * -(-length // len(cycle))
        chances = np.arange(count - 1, 0, -1)
        draws = iter(np.random.default_rng(0).choice(range(1, count), length, p=chances / chances.sum()).tolist())
        sequence, frozen = [0], 0
        while len(sequence) < length:
            sequence.append(next(draws) if frozen / len(sequence) < 1 - freeze_p else 0)
            frozen += sequence[-1] > 0
        return sequence

    def freeze_generate(self, network: Cell, optimizer: Cell) -> tuple[Cell, FreezeOpt]:
        """The network as it is, and a `FreezeOpt` that follows this plan."""
        trained = set(optimizer.parameters)
        groups = [[x for x in group if x in trained] for group in self.split_parameters_groups(network, self._groups)]
        groups[0] = list(optimizer.parameters)  # also those of a loss
        sequence = self.generate_freeze_index_sequence(self._groups, self._type, self._p, self._steps)
        return network, FreezeOpt(optimizer, groups, sequence)
