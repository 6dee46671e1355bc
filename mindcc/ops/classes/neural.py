"""The primitives of neural networks."""

from collections.abc import Sequence

from mindcc._tensor import functions as F
from mindcc._tensor.functions.arguments import Axes
from mindcc._tensor.functions.sampling import draw_bernoulli
from mindcc._tensor.operation import Pair, operation
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import SettingError
from mindcc.ir.value import Value
from mindcc.ops.primitive import Several, Single, joined_seed
from mindcc.primitives import (
    activations,
    convolution,
    layout,
    linear,
    losses,
    normalization,
    padding,
    pooling,
    resizing,
)


@operation
def _dropout(x: Value, *, keep_prob: float, Seed0: int, Seed1: int) -> Pair:
    if not 0 < keep_prob <= 1:
        raise SettingError(f"`keep_prob` must be above 0 and at most 1, but is {keep_prob}.")
    mask = draw_bernoulli(x, joined_seed(Seed0, Seed1), keep_prob)
    return ops.where(ops.cast(mask, dtypes.bool_), F.div(x, keep_prob), 0), mask


class Sigmoid(Single, runs=activations.sigmoid):
    """`1 / (1 + exp(-x))`."""


class Tanh(Single, runs=activations.tanh):
    """The hyperbolic tangent."""


class ReLU(Single, runs=activations.relu):
    """`max(x, 0)`."""


class ReLU6(Single, runs=activations.relu6):
    """Holds the elements between 0 and 6."""


class PReLU(Single, runs=activations.prelu):
    """Takes `x, slopes`, and multiplies what is negative by one slope, or by its channel's."""


class Elu(Single, runs=activations.elu):
    """`x` above 0, and else `alpha * (exp(x) - 1)`."""

    alpha: float = 1.0


class CeLU(Single, runs=activations.celu):
    """`x` above 0, and else `alpha * (exp(x / alpha) - 1)`."""

    alpha: float = 1.0


class SeLU(Single, runs=activations.selu):
    """The ELU whose constants keep a mean of 0 and a variance of 1."""


class GeLU(Single, runs=activations.tanh_gelu):
    """`x` times the normal distribution function, approximated with tanh."""


class FastGeLU(Single, runs=activations.fast_gelu):
    """`x * sigmoid(1.702 * x)`."""


class Mish(Single, runs=activations.mish):
    """`x * tanh(softplus(x))`."""


class HSigmoid(Single, runs=activations.hard_sigmoid):
    """`x / 6 + 0.5`, held between 0 and 1."""


class HSwish(Single, runs=activations.hard_swish):
    """`x` times its `HSigmoid`."""


class Softplus(Single, runs=activations.plain_softplus):
    """`log(1 + exp(x))`."""


class Softsign(Single, runs=activations.softsign):
    """`x / (1 + abs(x))`."""


class HShrink(Single, runs=activations.hard_shrink):
    """Sets to 0 what lies within `lambd` of it."""

    lambd: float = 0.5


class SoftShrink(Single, runs=activations.soft_shrink):
    """Moves each element by `lambd` toward 0, but not past it."""

    lambd: float = 0.5


class Softmax(Single, runs=activations.softmax):
    """Probabilities along an axis, in proportion to the exponentials."""

    axis: int = -1


class LogSoftmax(Single, runs=activations.log_softmax):
    """The logarithms of `Softmax`."""

    axis: int = -1


class Dense(Single, runs=linear.dense):
    """`x @ weight.T + bias`, for the inputs `x, weight, bias`."""


class BiasAdd(Single, runs=linear.bias_add):
    """Takes `x, bias`, and adds one number to each channel."""

    data_format: str = "NCHW"


class Conv2D(Single, runs=convolution.conv):
    """Takes `x, weight`, and convolves images. The weights must have `out_channel` filters of `kernel_size`."""

    out_channel: int
    kernel_size: Axes
    mode: int = 1
    pad_mode: str = "valid"
    pad: Axes = 0
    stride: Axes = 1
    dilation: Axes = 1
    group: int = 1
    data_format: str = "NCHW"


class Conv3D(Single, runs=convolution.conv):
    """`Conv2D` for volumes."""

    out_channel: int
    kernel_size: Axes
    mode: int = 1
    pad_mode: str = "valid"
    pad: Axes = 0
    stride: Axes = 1
    dilation: Axes = 1
    group: int = 1
    data_format: str = "NCDHW"


class _Transposed(Single):
    out_channel: int
    kernel_size: Axes
    pad_mode: str = "valid"
    pad: Axes = 0
    pad_list: Axes | None = None
    mode: int = 1
    stride: Axes = 1
    dilation: Axes = 1
    group: int = 1
    data_format: str = "NCHW"


class Conv2DTranspose(_Transposed, runs=convolution.conv_input_gradient):
    """Takes `x, weight, shape`, and gives the gradient of a `Conv2D` by its input of that shape."""


class Conv2DBackpropInput(_Transposed, runs=convolution.conv_input_gradient):
    """The same as `Conv2DTranspose`."""


class Conv3DTranspose(Single, runs=convolution.conv3d_transposed):
    """Takes `x, weight`, and gives the gradient of a `Conv3D` by its input."""

    in_channel: int
    out_channel: int
    kernel_size: Axes
    mode: int = 1
    pad_mode: str = "valid"
    pad: Axes = 0
    stride: Axes = 1
    dilation: Axes = 1
    group: int = 1
    output_padding: Axes = 0
    data_format: str = "NCDHW"


class _Pool(Single):
    kernel_size: Axes = 1
    strides: Axes = 1
    pad_mode: str = "valid"
    data_format: str = "NCHW"


class MaxPool(_Pool, runs=pooling.max_pool):
    """The greatest element of each window of an image."""


class MaxPool3D(Single, runs=pooling.max_pool3d):
    """The greatest element of each window of a volume."""

    kernel_size: Axes = 1
    strides: Axes = 1
    pad_mode: str = "VALID"
    pad_list: Axes = 0
    ceil_mode: bool | None = None
    data_format: str = "NCDHW"


class RmsNorm(Several, runs=normalization.rms_norm):
    """Takes `x, gamma`. Gives `x` over the root of its mean square, times `gamma`; and 1 over that root."""

    epsilon: float = 1e-6


class PadV3(Single, runs=padding.pad_v3):
    """Takes `x, paddings` and perhaps a value. The widths begin with the last axis."""

    mode: str = "constant"
    paddings_contiguous: bool = True


class AvgPool(_Pool, runs=pooling.average_pool):
    """The mean of each window of an image, without its padding."""


class AdaptiveAvgPool2D(Single, runs=pooling.adaptive_avg_pool2d):
    """The means of the windows that shrink an image to `output_size`."""

    output_size: Axes


class AdaptiveAvgPool3D(Single, runs=pooling.adaptive_avg_pool3d):
    """The means of the windows that shrink a volume to `output_size`."""

    output_size: Axes


class _ResizeTo(Single):
    size: Sequence[int]
    align_corners: bool = False
    half_pixel_centers: bool = False


class ResizeNearestNeighbor(_ResizeTo, runs=resizing.nearest):
    """Resizes images to `size`, by the nearest pixel."""


class ResizeBilinear(_ResizeTo, runs=resizing.bilinear):
    """Resizes images to `size`, by linear interpolation."""


class ResizeBilinearV2(Single, runs=resizing.bilinear):
    """Takes `x, size`, and resizes images by linear interpolation."""

    align_corners: bool = False
    half_pixel_centers: bool = False


class ResizeBicubic(Single, runs=resizing.bicubic):
    """Takes `x, size`, and resizes images by cubic interpolation."""

    align_corners: bool = False
    half_pixel_centers: bool = False


class DepthToSpace(Single, runs=layout.depth_to_space):
    """Spreads channels over blocks of pixels."""

    block_size: int


class SpaceToDepth(Single, runs=layout.space_to_depth):
    """Gathers blocks of pixels into channels."""

    block_size: int


class BatchNorm(Several, runs=normalization.batch_norm):
    """Takes `x, gamma, beta, mean, variance`. The first result is `x`, normalised. Training updates the last two."""

    is_training: bool = False
    epsilon: float = 1e-05
    momentum: float = 0.1
    data_format: str = "NCHW"


class LayerNorm(Several, runs=normalization.layer_norm):
    """Takes `x, gamma, beta`, and gives the normalised `x`, its means and its variances."""

    begin_norm_axis: int = 1
    begin_params_axis: int = 1
    epsilon: float = 1e-07


class L2Normalize(Single, runs=normalization.l2_normalize):
    """Divides by the root of the sum of squares along axes, where that sum counts as at least `epsilon`."""

    axis: Axes = 0
    epsilon: float = 0.0001


class LRN(Single, runs=normalization.local_response_norm):
    """Divides by `(bias + alpha * s) ** beta`, where `s` sums the squares of nearby channels."""

    depth_radius: int = 5
    bias: float = 1.0
    alpha: float = 1.0
    beta: float = 0.5
    norm_region: str = "ACROSS_CHANNELS"


class Dropout(Several, calls=_dropout):
    """Keeps each element with probability `keep_prob`, scaled to keep the mean. It also gives the mask."""

    keep_prob: float = 0.5
    Seed0: int = 0
    Seed1: int = 0


class L2Loss(Single, runs=losses.half_sum_of_squares):
    """Half the sum of squares."""


class SmoothL1Loss(Single, runs=losses.smooth_l1):
    """Takes `x, target`. Differences count by their squares below `beta`, and by their sizes above."""

    beta: float = 1.0
    reduction: str = "none"


class _Loss(Single):
    reduction: str = "mean"


class BinaryCrossEntropy(_Loss, runs=losses.binary_cross_entropy):
    """The cross entropy of `probabilities, target, weight`."""


class BCEWithLogitsLoss(_Loss, runs=losses.binary_cross_entropy_with_logits):
    """The binary cross entropy of `logits, target, weight, pos_weight`."""


class SigmoidCrossEntropyWithLogits(Single, runs=losses.sigmoid_cross_entropy):
    """The binary cross entropy of each element of `logits, target`."""


class KLDivLoss(_Loss, runs=losses.kl_divergence):
    """The Kullback-Leibler divergence, for the inputs `log_probabilities, target`."""


class NLLLoss(Several, runs=losses.negative_log_likelihood):
    """Takes `log_probabilities, labels, weight`, and gives the loss and the total weight."""

    reduction: str = "mean"
    ignore_index: int = -100


class SoftmaxCrossEntropyWithLogits(Several, runs=losses.softmax_cross_entropy):
    """Takes `logits, targets`, and gives the loss of each row and its gradient."""


class SparseSoftmaxCrossEntropyWithLogits(Single, runs=losses.sparse_softmax_cross_entropy):
    """Takes `logits, labels`, and gives the mean loss or, with `is_grad`, its gradient."""

    is_grad: bool = False
