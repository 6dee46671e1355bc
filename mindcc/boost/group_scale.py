"""loss_scale_group: a loss scale for each run of layers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindcc._parallel import context
from mindcc._parallel.reducing import on_any_rank
from mindcc._parallel.staging import Recording
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training import scaling as rules
from mindcc._training.rules import checked_weights, listed
from mindcc._training.updates import variable, write
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import SettingError, UnsupportedError
from mindcc.ir.ops.markers import with_gradient
from mindcc.ir.value import Value
from mindcc.nn.wrap.gradients import before_casts
from mindcc.nn.wrap.loss_scale import LossScaleManager

_SHRINKING, _GROWTH = 2**-0.5, 2**0.001


class GroupLossScaleManager(Cell, LossScaleManager):
    """A loss scale for each run of layers.

    `loss_scale_groups` are lists of parameters, from the first layers to the last. `scales` has each one's scale.
    """

    def __init__(self, init_loss_scale: float, loss_scale_groups: Sequence[Sequence[Parameter]]) -> None:
        super().__init__(auto_prefix=False)
        self.__initial = rules.checked_scale("init_loss_scale", init_loss_scale)
        self._mc_groups: dict[Parameter, int] = {}
        for at, group in enumerate(listed(loss_scale_groups)):
            self._mc_groups |= dict.fromkeys(checked_weights(group, list(self._mc_groups)), at)
        if not self._mc_groups:
            raise SettingError("`loss_scale_groups` is empty. Give it a list of parameters for each group.")
        self.scales = variable("group_loss_scales", np.full(len(loss_scale_groups), self.__initial))

    def get_loss_scale(self) -> float:
        """The scale to start from."""
        return self.__initial

    def get_update_cell(self) -> Cell:
        return self

    def construct(self, *_: Any) -> Any:
        """Refuses: only a `BoostTrainOneStepWithLossScaleCell` can move these scales."""
        raise UnsupportedError("A GroupLossScaleManager works only in a BoostTrainOneStepWithLossScaleCell.")

    def _mc_require(self, weights: Sequence[Parameter]) -> None:
        if context.stages() > 1:
            raise UnsupportedError("Grouped loss scales do not work with pipeline_stages.")
        if lacking := [weight for weight in weights if weight not in self._mc_groups]:
            raise SettingError(f"{lacking[0].name!r} is in none of the loss_scale_groups. Add it to one.")

    def _mc_scale(self, group: int) -> Value:
        return ops.reshape(ops.narrow(self.scales._value, 0, group % self.scales.size, 1), ())

    def _mc_run(self, network: Callable[..., Any], *inputs: Any) -> Any:
        """`network(*inputs)`. A cotangent in the last group's scale changes to that of each group that it reaches."""
        recording = Recording(network, inputs, self._mc_groups.keys())
        cut, last = recording.cut(self._mc_groups), self.scales.size - 1
        new, seen = {x: x for x in cut.given}, dict[tuple[Value, int], Value]()

        def seen_from(group: int | None, x: Value) -> Value:
            if group is None or cut.stages.get(x, group) == group or x.dtype not in dtypes.FLOATS:
                return new[x]
            if (x, group) not in seen:
                seen[x, group] = _rescaling(new[x], self._mc_scale(cut.stages[x]) / self._mc_scale(group))
            return seen[x, group]

        for value in cut.values:
            new[value] = value.with_args([seen_from(cut.stages.get(value), arg) for arg in value.args])
        for tensor, value in recording.writes.items():
            tensor._write(new[value])
        return recording.result([ops.cast(seen_from(last, before_casts(x)), x.dtype) for x in recording.outputs])

    def _mc_adjust(self, weights: Sequence[Parameter], gradients: Sequence[Tensor]) -> Value:
        """Moves each scale, and tells whether any group has overflowed."""
        pairs = list(zip(weights, gradients, strict=True))
        groups = ([x for weight, x in pairs if self._mc_groups[weight] == at] for at in range(self.scales.size))
        overflows = on_any_rank(ops.stack([~rules.all_finite(group)._value for group in groups], 0))
        scales = self.scales._value
        write(
            self.scales, ops.where(overflows, scales * _SHRINKING, ops.minimum(scales * _GROWTH, rules.GREATEST_SCALE))
        )
        return ops.reshape(ops.reduce(overflows, "maximum", 0), ())


def _rescaling(x: Value, ratio: Value) -> Value:
    def scale(grad: Value) -> Value:
        return ops.cast((wide := ops.widen(grad)) * ops.cast(ratio, wide.dtype), grad.dtype)

    return with_gradient([x], [x], lambda grads, *_: [grads[0] and scale(grads[0])])[0]
