"""Dropout layers. They act only in training."""

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float32
from mindcc._tensor.neural import dropping
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.nn.layer.applied import Applied


class Dropout(Cell):
    """In training, zeroes elements at random and scales up the rest. The first argument is the share that is kept.

    Pass the share to drop as `p`. The result has the input's type.
    """

    def __init__(self, keep_prob: float = 0.5, p: float | None = None, dtype: DTypeLike = float32) -> None:
        super().__init__()
        settings.only("dtype", dtype, float32)
        self.keep_prob = settings.share("keep_prob", keep_prob) if p is None else keep_prob
        self.p = p if p is None else settings.share("p", p)

    def construct(self, x: Tensor) -> Tensor:
        return dropping.dropout(x, 1 - self.keep_prob if self.p is None else self.p, self.training)

    def extend_repr(self) -> str:
        return f"keep_prob={self.keep_prob}" if self.p is None else f"p={self.p}"


class _ChannelDropout(Applied):
    def __init__(self, p: float = 0.5) -> None:
        super().__init__(p=settings.share("p", p))

    def construct(self, x: Tensor) -> Tensor:
        return type(self)._mc_function(x, self.p, self.training)


class Dropout1d(_ChannelDropout, function=dropping.dropout1d):
    """In training, zeroes each whole channel of [..., channels, width] with probability `p`, and scales up the rest."""


class Dropout2d(_ChannelDropout, function=dropping.dropout2d):
    """`Dropout1d` for [channels, height, width], or a batch of such."""


class Dropout3d(_ChannelDropout, function=dropping.dropout3d):
    """`Dropout1d` for [channels, depth, height, width], or a batch of such."""
