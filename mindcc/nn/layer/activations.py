"""Activations as cells."""

import numpy as np

from mindcc._tensor import settings
from mindcc._tensor.dtype import float32
from mindcc._tensor.initializers import Init
from mindcc._tensor.neural import activations, dropping
from mindcc._tensor.parameter import weights
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir.dtypes import Array
from mindcc.ir.formulas.checks import check_rank
from mindcc.nn.layer.applied import Applied, Plain


class ReLU(Plain, function=activations.relu):
    """`max(x, 0)`."""


class ReLU6(Plain, function=activations.relu6):
    """`min(max(x, 0), 6)`."""


class SeLU(Plain, function=activations.selu):
    """`1.0507 * x` where `x` is positive, and otherwise `1.0507 * 1.6733 * (exp(x) - 1)`."""


class FastGelu(Plain, function=activations.fast_gelu):
    """`x * sigmoid(1.702 * x)`, a rough form of `GELU`."""


class Sigmoid(Plain, function=activations.sigmoid):
    """`1 / (1 + exp(-x))`."""


class Tanh(Plain, function=activations.tanh):
    """The hyperbolic tangent."""


class Tanhshrink(Plain, function=activations.tanhshrink):
    """`x - tanh(x)`."""


class LogSigmoid(Plain, function=activations.logsigmoid):
    """`log(sigmoid(x))`, without overflow."""


class SiLU(Plain, function=activations.silu):
    """`x * sigmoid(x)`."""


class Mish(Plain, function=activations.mish):
    """`x * tanh(log(1 + exp(x)))`."""


class HSigmoid(Plain, function=activations.hardsigmoid):
    """`relu6(x + 3) / 6`."""


class HSwish(Plain, function=activations.hardswish):
    """`x * relu6(x + 3) / 6`."""


class Softsign(Plain, function=activations.softsign):
    """`x / (1 + abs(x))`."""


class LeakyReLU(Applied, function=activations.leaky_relu):
    """`x` where it is positive, and otherwise `alpha * x`. The default slope is 0.2, not PyTorch's 0.01."""

    def __init__(self, alpha: float = 0.2) -> None:
        super().__init__(alpha=alpha)


class ELU(Applied, function=activations.elu):
    """`x` where it is positive, and otherwise `alpha * (exp(x) - 1)`."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__(alpha=alpha)


class CELU(Applied, function=activations.celu):
    """`x` where it is positive, and otherwise `alpha * (exp(x / alpha) - 1)`."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__(alpha=alpha)


class SoftShrink(Applied, function=activations.softshrink):
    """Moves each element toward 0 by `lambd`, but not past it."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__(lambd=lambd)


class HShrink(Applied, function=activations.hardshrink):
    """Zeroes the elements whose size is at most `lambd`."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__(lambd=lambd)


class _AlongAxis(Applied):
    def __init__(self, axis: int = -1) -> None:
        super().__init__(axis=axis)


class GLU(_AlongAxis, function=activations.glu):
    """`a * sigmoid(b)`, for the two halves `a` and `b` of the input along `axis`."""


class Softmax(_AlongAxis, function=activations.softmax):
    """`exp(x) / sum(exp(x))` along `axis`."""


class Softmin(_AlongAxis, function=activations.softmin):
    """The softmax of `-x` along `axis`."""


class LogSoftmax(_AlongAxis, function=activations.log_softmax):
    """`x - log(sum(exp(x)))` along `axis`, without overflow."""


class Hardtanh(Applied, function=activations.hardtanh):
    """Holds each element between `min_val` and `max_val`."""

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0) -> None:
        super().__init__(min_val=min_val, max_val=max_val)


class Threshold(Applied, function=activations.threshold):
    """Puts `value` in place of the elements that are at most `threshold`."""

    def __init__(self, threshold: float, value: float) -> None:
        super().__init__(threshold=threshold, value=value)


class RReLU(Applied, function=dropping.rrelu):
    """A leaky ReLU whose slopes are drawn between `lower` and `upper` in every call, also outside training."""

    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3) -> None:
        super().__init__(lower=lower, upper=upper)


class GELU(Applied):
    """`x` times the normal distribution function of `x`. By default it takes the tanh form, unlike `ops.gelu`."""

    def __init__(self, approximate: bool = True) -> None:
        super().__init__(approximate=settings.flag("approximate", approximate))

    def construct(self, x: Tensor) -> Tensor:
        return activations.gelu(x, "tanh" if self.approximate else "none")


class Softmax2d(Plain):
    """A softmax over the channels of images [channels, height, width], or of a batch of them."""

    def construct(self, x: Tensor) -> Tensor:
        check_rank("The input of Softmax2d", x._value, 3, 4)
        return activations.softmax(x, -3)


class PReLU(Cell):
    """A leaky ReLU whose slopes `w`, one or one for each channel, are trained."""

    def __init__(self, channel: int = 1, w: Init | list[float] | Array = 0.25) -> None:
        super().__init__()
        init = Tensor(w, float32) if isinstance(w, list | np.ndarray) else w
        self.w = weights(init, (settings.whole("channel", channel),), float32)
        self.w.name = "a"  # until a parent names it by its path

    def construct(self, x: Tensor) -> Tensor:
        return activations.prelu(x, self.w)


_BY_NAME: dict[str, type[Cell]] = {"fast_gelu": FastGelu} | {
    kind.__name__.lower(): kind
    for kind in (
        *(ReLU, ReLU6, LeakyReLU, PReLU, RReLU, ELU, CELU, SeLU, GELU, GLU, SiLU, Mish, Sigmoid, LogSigmoid, HSigmoid),
        *(HSwish, Tanh, Tanhshrink, Hardtanh, Softsign, SoftShrink, HShrink, Softmax, Softmax2d, Softmin, LogSoftmax),
    )
}


def get_activation(name: str | None) -> Cell | None:
    """A new cell with default settings, by its name in lower case."""
    return None if name is None else _BY_NAME[settings.choice("activation", name, _BY_NAME)]()
