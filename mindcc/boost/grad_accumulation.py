"""`GradientAccumulation`, and the pieces from which libraries make their own."""

from mindcc._tensor.functions import assign, assign_add, zeros_like
from mindcc._tensor.tensor import Tensor
from mindcc.boost.accumulation import GradientAccumulation

__all__ = ["GradientAccumulation", "gradient_accumulation_op", "gradient_clear_op"]


def gradient_accumulation_op(accumulation_step: int, cumulative_grad: Tensor, grad: Tensor) -> Tensor:
    """Adds `grad / accumulation_step` to `cumulative_grad`, in place."""
    return assign_add(cumulative_grad, grad / accumulation_step)


def gradient_clear_op(cumulative_grad: Tensor) -> Tensor:
    """Sets it to zeros, in place."""
    return assign(cumulative_grad, zeros_like(cumulative_grad))
