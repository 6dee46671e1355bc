"""Loss-scale managers, which follow the scale on the host, and the cells that move it inside a compiled step."""

from typing import Any

from mindcc._tensor import settings as check
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training import scaling as rules
from mindcc._training.resumable import Resumable
from mindcc._training.updates import scalar, variable, write
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import TrainingError, UnsupportedError


class FixedLossScaleUpdateCell(Cell):
    """Keeps the loss scale of a step as it is. Called as `cell(scale, overflow)`, it returns `overflow`."""

    def __init__(self, loss_scale_value: float) -> None:
        super().__init__()
        self.loss_scale_value = rules.checked_scale("loss_scale_value", loss_scale_value)

    def get_loss_scale(self) -> float:
        """The scale."""
        return self.loss_scale_value

    def construct(self, loss_scale: Tensor, overflow: Tensor | bool) -> Any:
        return overflow


class DynamicLossScaleUpdateCell(Cell):
    """Called as `cell(scale, overflow)`, it moves the parameter `scale` as `DynamicLossScaler` would."""

    def __init__(self, loss_scale_value: float, scale_factor: float, scale_window: int) -> None:
        super().__init__()
        self.loss_scale_value = rules.checked_scale("loss_scale_value", loss_scale_value)
        self.scale_factor = check.finite("scale_factor", scale_factor, 1)
        self.scale_window = check.whole("scale_window", scale_window)
        self.cur_iter = variable("current_iterator_step", 1, dtypes.int32)
        self.last_overflow_iter = variable("last_overflow_iterator_step", 0, dtypes.int32)

    def get_loss_scale(self) -> float:
        """The scale to start from."""
        return self.loss_scale_value

    def construct(self, loss_scale: Tensor, overflow: Tensor | bool) -> Any:
        overflows = scalar("overflow", overflow, dtypes.bool_)
        step, mark = self.cur_iter._operand(), self.last_overflow_iter._operand()
        grows = step - mark >= self.scale_window
        write(loss_scale, rules.next_scale(scalar("The loss scale", loss_scale), self.scale_factor, overflows, grows))
        write(self.last_overflow_iter, ops.where(overflows | grows, step, mark))
        write(self.cur_iter, step + 1)
        return overflow


class LossScaleManager(Resumable):
    """Tells `build_train_network` and `Model` how to scale the loss."""

    def get_loss_scale(self) -> float:
        """The present scale."""
        raise UnsupportedError(f"{type(self).__name__} must define get_loss_scale.")

    def update_loss_scale(self, overflow: Tensor | bool) -> None:
        """Learns whether a step has overflowed. `Model.train` calls it after each."""

    def get_drop_overflow_update(self) -> bool:
        """Whether a step whose gradients are not finite is skipped."""
        return self.get_update_cell() is not None

    def get_update_cell(self) -> Cell | None:
        """The cell that moves the scale inside a step.

        Without one, no step is skipped, and the optimizer's `loss_scale` must undo the scale.
        """
        return None


class FixedLossScaleManager(LossScaleManager):
    """One scale for all steps. Those that overflow are skipped, unless `drop_overflow_update` is False."""

    def __init__(self, loss_scale: float = 128.0, drop_overflow_update: bool = True) -> None:
        self.__loss_scale = rules.checked_scale("loss_scale", loss_scale)
        self.__drops = check.flag("drop_overflow_update", drop_overflow_update)

    def get_loss_scale(self) -> float:
        return self.__loss_scale

    def get_update_cell(self) -> Cell | None:
        return FixedLossScaleUpdateCell(self.__loss_scale) if self.__drops else None


class DynamicLossScaleManager(LossScaleManager):
    """Divides the scale by `scale_factor` on overflow, and multiplies it after `scale_window` good steps in a row."""

    def __init__(self, init_loss_scale: float = 2**24, scale_factor: float = 2, scale_window: int = 2000) -> None:
        self.loss_scale = rules.checked_scale("init_loss_scale", init_loss_scale)
        self.scale_factor = check.finite("scale_factor", scale_factor, 1)
        self.scale_window = check.whole("scale_window", scale_window)
        self._mc_good_steps = self.__overflows = 0  # in a row

    def get_loss_scale(self) -> float:
        return self.loss_scale

    def update_loss_scale(self, overflow: Tensor | bool) -> None:
        self._mc_good_steps, self.__overflows = (0, self.__overflows + 1) if overflow else (self._mc_good_steps + 1, 0)
        grown = self.loss_scale * self.scale_factor
        if self.__overflows:
            self.loss_scale = max(self.loss_scale / self.scale_factor, rules.LEAST_SCALE)
        elif self._mc_good_steps % self.scale_window == 0 and grown <= rules.GREATEST_SCALE:
            self.loss_scale = grown
        if self.__overflows > rules.MOST_OVERFLOWS:
            self.__overflows = 0
            raise TrainingError(rules.TOO_MANY_OVERFLOWS)

    def get_update_cell(self) -> Cell:
        return DynamicLossScaleUpdateCell(self.loss_scale, self.scale_factor, self.scale_window)
