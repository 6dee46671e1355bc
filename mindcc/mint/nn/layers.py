"""The layers whose arguments or parameters differ from those in `mindcc.nn`."""

from collections.abc import Sequence

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, int64
from mindcc._tensor.initializers import Normal, fans
from mindcc._tensor.neural import activations, convolution, images, linear, normalization, pooling
from mindcc._tensor.parameter import IfAskedFor, weights
from mindcc._tensor.settings import Sizes
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.mint.nn import functional
from mindcc.mint.nn.functions import geometry_of
from mindcc.nn.layer import reshaping
from mindcc.nn.layer.applied import Applied, Configured, Indexing, Variant
from mindcc.nn.layer.dense import clear_row
from mindcc.nn.layer.normalization import check_input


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


class _Convolution(Variant):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self._mc_geometry = geometry_of(self._mc_rank, kernel_size, stride, padding, dilation)
        window = self._mc_geometry.window
        self.kernel_size, self.stride, self.dilation = window.sizes, window.strides, window.dilations
        self.in_channels = settings.whole("in_channels", in_channels)
        self.out_channels = settings.whole("out_channels", out_channels)
        self.padding, self.groups = padding, settings.whole("groups", groups)
        self.padding_mode = settings.choice("padding_mode", padding_mode, ("zeros", "reflect", "replicate", "circular"))
        depth = settings.divisible("in_channels", in_channels, "groups", groups)
        filters = settings.divisible("out_channels", out_channels, "groups", groups)
        shape = *((in_channels, filters) if isinstance(self, ConvTranspose2d) else (out_channels, depth)), *window.sizes
        self.weight = weights(None, shape, dtype, fans(shape)[0])
        self.bias: IfAskedFor = weights(None, (out_channels,), dtype, fans(shape)[0]) if bias else None

    def construct(self, input: Tensor) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros":
            pairs = self._mc_geometry.over(input.shape[-self._mc_rank :]).padding
            input, padding = images.pad(input, [x for pair in pairs[::-1] for x in pair], self.padding_mode), 0
        convolve = (functional.conv1d, functional.conv2d, functional.conv3d)[self._mc_rank - 1]
        return convolve(input, self.weight, self.bias, self.stride, padding, self.dilation, self.groups)


class Conv1d(_Convolution, rank=1):
    """`Conv2d` along the last axis only."""


class Conv2d(_Convolution, rank=2):
    """Convolves [channels, height, width], or a batch of such. `padding` is widths, "same" or "valid"."""


class Conv3d(_Convolution, rank=3):
    """`Conv2d` over the last three axes."""


class ConvTranspose2d(_Convolution, rank=2):
    """The transpose of `Conv2d`. The weight is [inputs, outputs / groups, height, width]."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        padding_mode: str = "zeros",
        dtype: DTypeLike | None = None,
    ) -> None:
        settings.only("padding_mode", padding_mode, "zeros")
        super().__init__(in_channels, out_channels, kernel_size, stride, padding, dilation, groups, bias, dtype=dtype)
        self.output_padding = convolution.output_extras(output_padding, self._mc_geometry)

    def construct(self, input: Tensor) -> Tensor:
        options = self.stride, self.padding, self.output_padding, self.groups, self.dilation
        return convolution.conv_transpose2d(input, self.weight, self.bias, *options)


class _BatchNorm(Variant):
    """`momentum` is the share of the new statistic."""

    weight: IfAskedFor
    bias: IfAskedFor

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.num_features, self.eps = settings.whole("num_features", num_features), settings.number("eps", eps, 0)
        self.momentum = settings.share("momentum", momentum)
        self.affine, self.track_running_stats = affine, track_running_stats
        self.weight, self.bias = (weights(x, (num_features,), dtype) if affine else None for x in (1, 0))
        self.running_mean, self.running_var = (
            weights(x, (num_features,), dtype, trainable=False) if track_running_stats else None for x in (0, 1)
        )
        self.num_batches_tracked = weights(0, (), int64, trainable=False) if track_running_stats else None

    def construct(self, input: Tensor) -> Tensor:
        check_input(self, input, *self._mc_ranks)
        parameters, count = (self.running_mean, self.running_var, self.weight, self.bias), self.num_batches_tracked
        result = normalization.batch_norm(input, *parameters, self.training or count is None, self.momentum, self.eps)
        if self.training and count is not None:
            count._write(count._value + 1)
        return result


class BatchNorm1d(_BatchNorm, ranks=(2, 3)):
    """`BatchNorm2d` for [batch, channels] or [batch, channels, width]."""


class BatchNorm2d(_BatchNorm, ranks=(4,)):
    """Normalises each channel: in training by the batch's statistics, and otherwise by their running means.

    Unlike in `nn.BatchNorm2d`, `momentum` is the share of the new statistic.
    """


class BatchNorm3d(_BatchNorm, ranks=(5,)):
    """`BatchNorm2d` for [batch, channels, depth, height, width]."""


class LayerNorm(Cell):
    """Normalises over the last axes, which have `normalized_shape`, then scales and shifts each element."""

    def __init__(
        self,
        normalized_shape: Sizes,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        shape = tuple(normalized_shape) if isinstance(normalized_shape, Sequence) else (normalized_shape,)
        self.normalized_shape, self.eps, self.elementwise_affine = shape, eps, elementwise_affine
        self.weight: IfAskedFor = weights(1, shape, dtype) if elementwise_affine else None
        self.bias: IfAskedFor = weights(0, shape, dtype) if elementwise_affine and bias else None

    def construct(self, input: Tensor) -> Tensor:
        return normalization.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)


class GroupNorm(Cell):
    """Normalises each of `num_groups` runs of channels in each image, then scales and shifts each channel."""

    def __init__(
        self, num_groups: int, num_channels: int, eps: float = 1e-5, affine: bool = True, dtype: DTypeLike | None = None
    ) -> None:
        super().__init__()
        settings.divisible("num_channels", num_channels, "num_groups", settings.whole("num_groups", num_groups))
        self.num_groups, self.num_channels, self.eps, self.affine = num_groups, num_channels, eps, affine
        self.weight, self.bias = (weights(x, (num_channels,), dtype, trainable=affine) for x in (1, 0))

    def construct(self, input: Tensor) -> Tensor:
        return normalization.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)


class PReLU(Cell):
    """A leaky ReLU whose slopes, one or one for each channel, are trained."""

    def __init__(self, num_parameters: int = 1, init: float = 0.25, dtype: DTypeLike | None = None) -> None:
        super().__init__()
        self.weight = weights(init, (settings.whole("num_parameters", num_parameters),), dtype)

    def construct(self, input: Tensor) -> Tensor:
        return activations.prelu(input, self.weight)


class Embedding(Cell):
    """Looks up rows of `weight`. The row `padding_idx` starts at zero, and gets no gradient."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        settings.only("max_norm", max_norm, None)
        settings.only("scale_grad_by_freq", scale_grad_by_freq, False)
        settings.only("sparse", sparse, False)
        self.num_embeddings, self.embedding_dim, self.padding_idx = num_embeddings, embedding_dim, padding_idx
        init = Normal(1.0) if _weight is None else _weight
        self.weight = weights(init, (num_embeddings, embedding_dim), dtype, trainable=not _freeze)
        if padding_idx is not None and _weight is None:
            clear_row(self.weight, padding_idx)

    def construct(self, input: Tensor) -> Tensor:
        return linear.embedding(input, self.weight, self.padding_idx)
