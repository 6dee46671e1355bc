"""Loss scalers, for a training step that the user writes. Skipping the update is then the user's job."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from mindcc._tensor import settings as check
from mindcc._tensor import trees
from mindcc._tensor.tensor import Tensor
from mindcc._training import scaling as rules
from mindcc._training.updates import read, scalar, variable, write
from mindcc.ir import dtypes, ops
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Value


class LossScaler(ABC):
    """Multiplies a loss and divides its gradients, in a step of your own, so that float16 keeps the small ones."""

    @abstractmethod
    def scale(self, inputs: Any) -> Any:
        """A tensor, or each of a tuple, times the scale."""

    @abstractmethod
    def unscale(self, inputs: Any) -> Any:
        """A tensor, or each of a tuple, over the scale."""

    @abstractmethod
    def adjust(self, grads_finite: Tensor | bool) -> bool:
        """Takes the verdict of `all_finite`, and tells whether this scaler's scale ever changes."""


class _Scaler(LossScaler):
    """Computes in float32, and rounds each result to the type of its tensor."""

    def __init__(self, scale_value: float) -> None:
        self.scale_value = variable("scale_value", rules.checked_scale("scale_value", scale_value))

    def scale(self, inputs: Any) -> Any:
        return _mapped(lambda x: read(x) * ops.cast(read(self.scale_value), read(x).dtype), inputs)

    def unscale(self, inputs: Any) -> Any:
        return _mapped(lambda x: rules.unscaled(x._value, read(self.scale_value)), inputs)


class StaticLossScaler(_Scaler):
    """A scaler whose scale stays `scale_value`."""

    def adjust(self, grads_finite: Tensor | bool) -> bool:
        return False


class DynamicLossScaler(_Scaler):
    """Divides the scale by `scale_factor` on overflow, and multiplies it after `scale_window` good steps in a row."""

    def __init__(self, scale_value: float, scale_factor: float, scale_window: int) -> None:
        super().__init__(scale_value)
        self.scale_factor = check.finite("scale_factor", scale_factor, 1)
        self.scale_window = check.whole("scale_window", scale_window)
        self.counter = variable("counter", 0, dtypes.int32)
        self.__streak = rules.OverflowStreak()

    def adjust(self, grads_finite: Tensor | bool) -> bool:
        overflows, good_steps = ~scalar("grads_finite", grads_finite, dtypes.bool_), self.counter._value + 1
        self.__streak.note(overflows)
        grows = good_steps >= self.scale_window
        write(self.scale_value, rules.next_scale(read(self.scale_value), self.scale_factor, overflows, grows))
        write(self.counter, ops.where(overflows | grows, 0, good_steps))
        return True


def _mapped(function: Callable[[Tensor], Value], inputs: Any) -> Any:
    for tensor in rules.tensors_in(inputs):
        check_dtype("A loss scaler", dtypes.FLOATS, tensor._value)
    return trees.map_leaves(lambda x: Tensor._of(ops.cast(function(x), x._typed.dtype)), inputs)


def _grad_scale_map(scale_value: Tensor, inputs: Any) -> Any:
    """Each tensor of `inputs` times the scale. Libraries import it from MindSpore's `amp`."""
    return trees.map_leaves(lambda x: x * scale_value.astype(x.dtype), inputs)
