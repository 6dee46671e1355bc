"""The layers without parameters whose arguments differ from those in `mindcc.nn`."""

from mindcc._tensor import settings
from mindcc._tensor.neural import activations, images, pooling
from mindcc._tensor.settings import Sizes
from mindcc._tensor.tensor import Tensor
from mindcc.mint.nn import functional
from mindcc.nn.layer import reshaping
from mindcc.nn.layer.applied import Applied, Configured, Indexing


class _MayOverwrite(Applied):
    def __init__(self, inplace: bool = False) -> None:
        super().__init__(inplace=inplace)


class ReLU(_MayOverwrite, function=activations.relu):
    """`max(x, 0)`."""


class ReLU6(_MayOverwrite, function=functional.relu6):
    """`min(max(x, 0), 6)`."""


class SiLU(_MayOverwrite, function=functional.silu):
    """`x * sigmoid(x)`."""


class ELU(Applied, function=functional.elu):
    """`x` where it is positive, and otherwise `alpha * (exp(x) - 1)`."""

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        super().__init__(alpha=alpha, inplace=inplace)


class Hardtanh(Applied, function=functional.hardtanh):
    """Holds each element between `min_val` and `max_val`."""

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> None:
        super().__init__(min_val=min_val, max_val=max_val, inplace=inplace)


class Threshold(Applied, function=functional.threshold):
    """Puts `value` in place of the elements that are at most `threshold`."""

    def __init__(self, threshold: float, value: float, inplace: bool = False) -> None:
        super().__init__(threshold=threshold, value=value, inplace=inplace)


class GELU(Applied, function=activations.gelu):
    """`x` times the normal distribution function of `x`: exactly, or with `approximate="tanh"`."""

    def __init__(self, approximate: str = "none") -> None:
        super().__init__(approximate=approximate)


class GLU(Applied, function=functional.glu):
    """`a * sigmoid(b)`, for the two halves `a` and `b` of the input along `dim`."""

    def __init__(self, dim: int = -1) -> None:
        super().__init__(dim=dim)


class Softmax(Applied, function=functional.softmax):
    """`exp(x) / sum(exp(x))` along `dim`, which is by default the last axis."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__(dim=dim)


class LogSoftmax(Applied, function=functional.log_softmax):
    """The logarithm of the softmax. Without `dim`, the axis is 0 for ranks 0, 1 and 3, and otherwise 1."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__(dim=dim)


class Unfold(Applied, function=images.unfold):
    """The windows of images, as [batch, channels * cells of a window, places]."""

    def __init__(self, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1) -> None:
        super().__init__(kernel_size=kernel_size, dilation=dilation, padding=padding, stride=stride)


class Fold(Applied, function=images.fold):
    """The reverse of `Unfold`, in which what overlaps is summed."""

    def __init__(
        self, output_size: Sizes, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1
    ) -> None:
        super().__init__(
            output_size=output_size, kernel_size=kernel_size, dilation=dilation, padding=padding, stride=stride
        )


class MaxPool2d(Indexing, function=pooling.max_pool2d):
    """The greatest element of each window. By default the stride is `kernel_size`."""

    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__(
            kernel_size=kernel_size,
            stride=stride,
            padding=padding,
            dilation=dilation,
            return_indices=return_indices,
            ceil_mode=ceil_mode,
        )


class _AvgPool(Applied):
    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__(
            kernel_size=kernel_size,
            stride=stride,
            padding=padding,
            ceil_mode=ceil_mode,
            count_include_pad=count_include_pad,
            divisor_override=divisor_override,
        )


class AvgPool1d(_AvgPool, function=functional.avg_pool1d):
    """The mean of each window of the last axis. By default the stride is `kernel_size`."""


class AvgPool2d(_AvgPool, function=functional.avg_pool2d):
    """The mean of each window of the last two axes. By default the stride is `kernel_size`."""


class AvgPool3d(_AvgPool, function=functional.avg_pool3d):
    """The mean of each window of the last three axes. By default the stride is `kernel_size`."""


class Upsample(reshaping.Upsample, function=functional.interpolate):
    """Resizes the axes after the channels, to `size` or by `scale_factor`, as `functional.interpolate` does."""


class _Dropout(Applied):
    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__(p=settings.share("p", p), inplace=inplace)

    def construct(self, input: Tensor) -> Tensor:
        return type(self)._mc_function(input, self.p, self.training, self.inplace)


class Dropout(_Dropout, function=functional.dropout):
    """In training, zeroes each element with probability `p`, and scales up the rest."""


class Dropout2d(_Dropout, function=functional.dropout2d):
    """In training, zeroes each whole channel with probability `p`, and scales up the rest."""


class _Loss(Configured):
    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        return self._mc_apply(input, target)


class MSELoss(_Loss, function=functional.mse_loss):
    """`(input - target) ** 2`."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__(reduction=reduction)


class L1Loss(_Loss, function=functional.l1_loss):
    """`abs(input - target)`."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__(reduction=reduction)


class SmoothL1Loss(_Loss, function=functional.smooth_l1_loss):
    """`d ** 2 / (2 * beta)` for a distance `d` below `beta`, and otherwise `d - beta / 2`."""

    def __init__(self, reduction: str = "mean", beta: float = 1.0) -> None:
        super().__init__(reduction=reduction, beta=beta)


class BCEWithLogitsLoss(_Loss, function=functional.binary_cross_entropy_with_logits):
    """The binary cross entropy of `sigmoid(input)`. `pos_weight` multiplies the part of the positive class."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean", pos_weight: Tensor | None = None) -> None:
        super().__init__(weight=weight, reduction=reduction, pos_weight=pos_weight)


class KLDivLoss(_Loss, function=functional.kl_div):
    """`target * (log(target) - input)`, for log-probabilities as input. `reduction` may also be "batchmean"."""

    def __init__(self, reduction: str = "mean", log_target: bool = False) -> None:
        super().__init__(reduction=reduction, log_target=log_target)
