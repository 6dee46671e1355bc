# Written by tools/api.py. Change the functions or that script, not this file.

import builtins
from collections.abc import Callable, Sequence
from typing import Any, Literal

from mindcc._tensor.complex import ComplexTensor
from mindcc._tensor.dtype import DTypeLike, Type
from mindcc._tensor.random import Generator
from mindcc._tensor.sparse import COOTensor, CSRTensor
from mindcc._tensor.tensor import Tensor
from mindcc.numpy.arguments import TensorData
from mindcc._tracing.gradients import (
    GradOperation as GradOperation, get_grad as get_grad, grad as grad, jvp as jvp, value_and_grad as value_and_grad,
    vjp as vjp
)
from mindcc._tracing.custom_gradients import (
    HookBackward as HookBackward, InsertGradientOf as InsertGradientOf, stop_gradient as stop_gradient
)
from mindcc._tensor.neural.normalization import (
    batch_norm as batch_norm
)
from mindcc.ops.calling import (
    constexpr as constexpr, partial as partial
)
from mindcc._tensor.neural.convolution import (
    conv3d_transpose as conv3d_transpose
)
from mindcc._tensor.functions.effects import (
    depend as depend, print_ as print_
)
from mindcc._tensor.functions.layout import (
    dtype as dtype, is_floating_point as is_floating_point, is_tensor as is_tensor, numel as numel, rank as rank,
    shape as shape, size as size
)
from mindcc._tensor.functions.complex_numbers import (
    is_complex as is_complex
)
from mindcc._tracing.vectorising import (
    jacfwd as jacfwd, jacrev as jacrev, vmap as vmap
)
from mindcc._tensor.neural.pooling import (
    max_pool2d as max_pool2d, max_pool3d as max_pool3d
)
from mindcc._tensor.neural.images import (
    mirror_pad as mirror_pad
)
from mindcc._tensor.neural.activations import (
    relu as relu
)

__all__ = [
    "GradOperation", "HookBackward", "InsertGradientOf", "abs", "absolute", "accumulate_n", "acos", "acosh",
    "adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d", "adaptive_max_pool1d", "adaptive_max_pool2d",
    "adaptive_max_pool3d", "add", "addbmm", "addcdiv", "addcmul", "addmm", "addmv", "addn", "all", "amax", "amin",
    "aminmax", "angle", "any", "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh",
    "argmax", "argmin", "argsort", "argwhere", "asin", "asinh", "assign", "assign_add", "assign_sub", "atan", "atan2",
    "atanh", "atleast_1d", "atleast_2d", "atleast_3d", "avg_pool1d", "avg_pool2d", "avg_pool3d", "baddbmm", "batch_dot",
    "batch_norm", "bernoulli", "bias_add", "bidense", "binary_cross_entropy", "binary_cross_entropy_with_logits",
    "bincount", "bitwise_and", "bitwise_left_shift", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "bmm",
    "broadcast_to", "bucketize", "cast", "cat", "cdist", "ceil", "celu", "channel_shuffle", "cholesky",
    "cholesky_solve", "chunk", "clamp", "clip", "clip_by_global_norm", "clip_by_norm", "clip_by_value", "column_stack",
    "complex", "concat", "conj", "constexpr", "conv1d", "conv2d", "conv3d", "conv3d_transpose", "conv_transpose2d",
    "copysign", "cos", "cosh", "cosine_embedding_loss", "cosine_similarity", "count_nonzero", "cross", "cross_entropy",
    "ctc_loss", "cummax", "cummin", "cumprod", "cumsum", "deepcopy", "deg2rad", "dense", "depend", "diag", "diag_embed",
    "diagflat", "diagonal", "diff", "digamma", "dist", "div", "divide", "dot", "dropout", "dropout1d", "dropout2d",
    "dropout3d", "dsplit", "dstack", "dtype", "dyn_shape", "einsum", "elu", "embedding", "eq", "equal", "erf", "erfc",
    "erfinv", "exp", "exp2", "expand_dims", "expm1", "eye", "fast_gelu", "fill", "flatten", "flip", "fliplr", "flipud",
    "float_power", "floor", "floor_div", "floor_divide", "floor_mod", "floordiv", "floormod", "fmax", "fmin", "fmod",
    "fold", "frac", "full", "full_like", "gather", "gather_d", "gather_elements", "gather_nd", "gaussian_nll_loss",
    "ge", "gelu", "ger", "get_grad", "glu", "grad", "greater", "greater_equal", "grid_sample", "group_norm", "gt",
    "gumbel_softmax", "hamming_window", "hann_window", "hardshrink", "hardsigmoid", "hardswish", "hardtanh",
    "heaviside", "hinge_embedding_loss", "histc", "hsplit", "hstack", "huber_loss", "hypot", "identity", "igamma",
    "igammac", "imag", "index_add", "index_fill", "index_select", "inner", "interpolate", "inv", "inverse", "invert",
    "iou", "is_complex", "is_floating_point", "is_tensor", "isclose", "isfinite", "isinf", "isnan", "isneginf",
    "isposinf", "jacfwd", "jacrev", "jvp", "kl_div", "kron", "l1_loss", "layer_norm", "ldexp", "le", "leaky_relu",
    "lerp", "less", "less_equal", "lgamma", "linspace", "log", "log10", "log1p", "log2", "log_softmax", "logaddexp",
    "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor", "logit", "logsigmoid", "logspace",
    "logsumexp", "lp_pool1d", "lp_pool2d", "lrn", "lt", "margin_ranking_loss", "masked_fill", "masked_select", "matmul",
    "matrix_band_part", "matrix_norm", "matrix_power", "matrix_solve", "max", "max_pool2d", "max_pool3d",
    "max_unpool1d", "max_unpool2d", "max_unpool3d", "maximum", "mean", "median", "meshgrid", "min", "minimum",
    "mirror_pad", "mish", "mixed_precision_cast", "mm", "moveaxis", "movedim", "mse_loss", "msort", "mul",
    "multi_margin_loss", "multilabel_margin_loss", "multilabel_soft_margin_loss", "multinomial", "multiply", "mv",
    "nan_to_num", "nanmean", "nansum", "narrow", "ne", "neg", "negative", "nll_loss", "nonzero", "norm", "normal",
    "not_equal", "numel", "one_hot", "ones", "ones_like", "outer", "pad", "partial", "pdist", "permute",
    "pixel_shuffle", "pixel_unshuffle", "polar", "positive", "pow", "pows", "prelu", "print_", "prod", "quantile",
    "rad2deg", "rand", "rand_like", "randint", "randint_like", "randn", "randn_like", "random_categorical", "randperm",
    "range", "rank", "ravel", "real", "reciprocal", "reduce_max", "reduce_mean", "reduce_min", "reduce_sum", "relu",
    "relu6", "remainder", "renorm", "repeat_elements", "repeat_interleave", "reshape", "reverse", "reverse_sequence",
    "rms_norm", "roll", "rot90", "round", "rrelu", "rsqrt", "scalar_to_tensor", "scatter", "scatter_add", "scatter_max",
    "scatter_min", "scatter_mul", "scatter_nd", "scatter_nd_add", "scatter_nd_max", "scatter_nd_min", "scatter_nd_mul",
    "scatter_nd_sub", "scatter_nd_update", "scatter_update", "searchsorted", "select", "select_scatter", "selu",
    "sequence_mask", "sgn", "shape", "shuffle", "sigmoid", "sign", "signbit", "silu", "sin", "sinc", "sinh", "size",
    "slice", "slice_scatter", "smooth_l1_loss", "soft_margin_loss", "softmax", "softmin", "softplus", "softshrink",
    "softsign", "sort", "split", "sqrt", "square", "squeeze", "stack", "standard_normal", "std", "std_mean",
    "stop_gradient", "strided_slice", "sub", "subtract", "sum", "swapaxes", "swapdims", "swiglu", "t", "take", "tan",
    "tanh", "tanhshrink", "tensor_add", "tensor_div", "tensor_dot", "tensor_mul", "tensor_pow", "tensor_scatter_add",
    "tensor_scatter_elements", "tensor_scatter_max", "tensor_scatter_min", "tensor_scatter_mul", "tensor_scatter_sub",
    "tensor_scatter_update", "tensor_split", "tensor_sub", "threshold", "tile", "top_k", "topk", "trace", "transpose",
    "trapz", "tril", "tril_indices", "triplet_margin_loss", "triu", "triu_indices", "true_divide", "trunc",
    "truncate_div", "truncate_mod", "tuple_to_array", "unbind", "unfold", "uniform", "unique", "unique_consecutive",
    "unsorted_segment_max", "unsorted_segment_min", "unsorted_segment_prod", "unsorted_segment_sum", "unsqueeze",
    "unstack", "upsample", "value_and_grad", "var", "var_mean", "vecdot", "vector_norm", "vjp", "vmap", "vsplit",
    "vstack", "where", "xdivy", "xlogy", "zeros", "zeros_like"
]

def abs(input: Tensor | float) -> Tensor:
    """The absolute values."""
def absolute(input: Tensor | float) -> Tensor:
    """The absolute values."""
def accumulate_n(x: Sequence[Tensor]) -> Tensor:
    """The sum of several tensors."""
def acos(input: Tensor | float) -> Tensor:
    """The inverse cosine."""
def acosh(input: Tensor | float) -> Tensor:
    """The inverse hyperbolic cosine."""
def adaptive_avg_pool1d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """The means of the windows that give `output_size`."""
def adaptive_avg_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """The means of the windows that give `output_size`."""
def adaptive_avg_pool3d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """The means of the windows that give `output_size`."""
def adaptive_max_pool1d(input: Tensor, output_size: int | Sequence[int | None], return_indices: bool = False) -> Tensor | Any:
    """The greatest in the windows that give `output_size`."""
def adaptive_max_pool2d(input: Tensor, output_size: int | Sequence[int | None], return_indices: bool = False) -> Tensor | Any:
    """The greatest in the windows that give `output_size`."""
def adaptive_max_pool3d(input: Tensor, output_size: int | Sequence[int | None], return_indices: bool = False) -> Tensor | Any:
    """The greatest in the windows that give `output_size`."""
def add(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The sums."""
def addbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Tensor | float = 1, alpha: Tensor | float = 1) -> Tensor:
    """`baddbmm`, with the products summed over the batch first."""
def addcdiv(input: Tensor | float, tensor1: Tensor | float, tensor2: Tensor | float, value: Tensor | float = 1) -> Tensor:
    """`input + value * tensor1 / tensor2`."""
def addcmul(input: Tensor | float, tensor1: Tensor | float, tensor2: Tensor | float, value: Tensor | float = 1) -> Tensor:
    """`input + value * tensor1 * tensor2`."""
def addmm(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Tensor | float = 1, alpha: Tensor | float = 1) -> Tensor:
    """`beta * input + alpha * (mat1 @ mat2)`."""
def addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: Tensor | float = 1, alpha: Tensor | float = 1) -> Tensor:
    """`beta * input + alpha * (mat @ vec)`."""
def addn(x: Sequence[Tensor]) -> Tensor:
    """The sum of several tensors."""
def all(input: Tensor, axis: int | Sequence[int] | None = None, keep_dims: bool = False) -> Tensor:
    """Whether every element along the axes is true, or not 0."""
def amax(input: Tensor, axis: int | Sequence[int] | None = None, keepdims: bool = False, *, initial: Tensor | float | None = None, where: Tensor | float | None = None) -> Tensor:
    """The greatest along axes, of `initial` and what `where` picks."""
def amin(input: Tensor, axis: int | Sequence[int] | None = None, keepdims: bool = False, *, initial: Tensor | float | None = None, where: Tensor | float | None = None) -> Tensor:
    """The least along axes, of `initial` and what `where` picks."""
def aminmax(input: Tensor, *, axis: int | Sequence[int] | None = 0, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The least and the greatest along an axis."""
def angle(input: Tensor | float | ComplexTensor) -> Tensor:
    """The angles from the positive real axis. That of a real number is 0 or π."""
def any(input: Tensor, axis: int | Sequence[int] | None = None, keep_dims: bool = False) -> Tensor:
    """Whether some element along the axes is true, or not 0."""
def arange(start: Tensor | float = 0, end: Tensor | float | None = None, step: Tensor | float = 1, *, dtype: DTypeLike | None = None) -> Tensor:
    """The numbers from `start` in steps up to, but without, `end`. A lone argument is the end."""
def arccos(input: Tensor | float) -> Tensor:
    """The inverse cosine."""
def arccosh(input: Tensor | float) -> Tensor:
    """The inverse hyperbolic cosine."""
def arcsin(x: Tensor | float) -> Tensor:
    """The inverse sine."""
def arcsinh(input: Tensor | float) -> Tensor:
    """The inverse hyperbolic sine."""
def arctan(input: Tensor | float) -> Tensor:
    """The inverse tangent."""
def arctan2(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The angles, from -π to π, of points given as y and then x."""
def arctanh(input: Tensor | float) -> Tensor:
    """The inverse hyperbolic tangent."""
def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The int64 position of the first greatest element along an axis, or in the flattened tensor."""
def argmin(input: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The int32 position of the first least element along an axis, or in the flattened tensor."""
def argsort(input: Tensor, axis: int = -1, descending: bool = False) -> Tensor:
    """The positions that `sort` gives."""
def argwhere(input: Tensor) -> Tensor:
    """A row of coordinates for each element that is not 0."""
def asin(input: Tensor | float) -> Tensor:
    """The inverse sine."""
def asinh(input: Tensor | float) -> Tensor:
    """The inverse hyperbolic sine."""
def assign(variable: Tensor, value: Tensor | float) -> Tensor:
    """Writes `value` to `variable`, in place. A lone element is repeated."""
def assign_add(variable: Tensor, value: Tensor | float) -> Tensor:
    """Adds `value` to `variable`, in place. A lone element is repeated."""
def assign_sub(variable: Tensor, value: Tensor | float) -> Tensor:
    """Takes `value` from `variable`, in place. A lone element is repeated."""
def atan(input: Tensor | float) -> Tensor:
    """The inverse tangent."""
def atan2(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The angles, from -π to π, of points given as y and then x."""
def atanh(input: Tensor | float) -> Tensor:
    """The inverse hyperbolic tangent."""
def atleast_1d(inputs: Tensor | float | Sequence[Tensor | float]) -> Tensor | Any:
    """One tensor or several, with scalars made vectors."""
def atleast_2d(inputs: Tensor | float | Sequence[Tensor | float]) -> Tensor | Any:
    """One tensor or several, with leading axes of length 1 up to rank 2."""
def atleast_3d(inputs: Tensor | float | Sequence[Tensor | float]) -> Tensor | Any:
    """`atleast_2d`, and then a last axis of length 1 up to rank 3."""
def avg_pool1d(input_x: Tensor, kernel_size: int | Sequence[int] = 1, stride: int | Sequence[int] = 1, padding: int | Sequence[int] = 0, ceil_mode: bool = False, count_include_pad: bool = True, divisor_override: int | None = 0) -> Tensor:
    """The mean of each window. The stride is 1 unless it is given."""
def avg_pool2d(input_x: Tensor, kernel_size: int | Sequence[int] = 1, stride: int | Sequence[int] = 1, padding: int | Sequence[int] = 0, ceil_mode: bool = False, count_include_pad: bool = True, divisor_override: int | None = 0) -> Tensor:
    """The mean of each window. The stride is 1 unless it is given."""
def avg_pool3d(input_x: Tensor, kernel_size: int | Sequence[int] = 1, stride: int | Sequence[int] = 1, padding: int | Sequence[int] = 0, ceil_mode: bool = False, count_include_pad: bool = True, divisor_override: int | None = 0) -> Tensor:
    """The mean of each window. The stride is 1 unless it is given."""
def baddbmm(input: Tensor, batch1: Tensor, batch2: Tensor, beta: Tensor | float = 1, alpha: Tensor | float = 1) -> Tensor:
    """`beta * input + alpha * (batch1 @ batch2)`."""
def batch_dot(x1: Tensor, x2: Tensor, axes: int | Sequence[int] | None = None) -> Tensor:
    """`dot` for each sample along axis 0, or the same over the `axes` given."""
def bernoulli(input: Tensor, p: Tensor | float = 0.5, seed: int | None = None) -> Tensor:
    """Ones with probability `p`, and else zeros, in the shape and type of `input`."""
def bias_add(input_x: Tensor, bias: Tensor) -> Tensor:
    """Adds `bias` along axis 1."""
def bidense(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input1 @ weight[i] @ input2 + bias[i]` for each output `i`."""
def binary_cross_entropy(logits: Tensor, labels: Tensor, weight: Tensor | None = None, reduction: str = 'mean') -> Tensor:
    """The cross entropy of labels and predictions. Despite their name, `logits` are probabilities."""
def binary_cross_entropy_with_logits(input: Tensor, target: Tensor, weight: Tensor | None = None, pos_weight: Tensor | None = None, reduction: str = 'mean') -> Tensor:
    """The binary cross entropy of the sigmoid of `input`. `pos_weight` weighs the positive targets."""
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each whole number occurs, or the sum of its `weights`. It works only eagerly."""
def bitwise_and(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The bits that both operands have."""
def bitwise_left_shift(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Moves bits toward the high end."""
def bitwise_or(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The bits that either operand has."""
def bitwise_right_shift(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Moves bits toward the low end, and keeps the sign."""
def bitwise_xor(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The bits that just one operand has."""
def bmm(input_x: Tensor, mat2: Tensor) -> Tensor:
    """The products of two stacks of matrices."""
def broadcast_to(input: Tensor, shape: int | Sequence[int] | Tensor) -> Tensor:
    """A view that repeats the tensor to `shape`. A size of -1 keeps its axis."""
def bucketize(input: Tensor, boundaries: Tensor | Sequence[float], *, right: bool = False) -> Tensor:
    """How many of the rising `boundaries` lie below each element, or with `right` not above it, in int32."""
def cast(input: Tensor | float, dtype: DTypeLike) -> Tensor:
    """The elements in another type. A Python float keeps all its digits on the way to float64."""
def cat(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Joins tensors along an axis that they have."""
def cdist(x1: Tensor, x2: Tensor, p: float = 2.0) -> Tensor:
    """The distance, in the `p`-norm, from each row of `x1` to each row of `x2`."""
def ceil(input: Tensor | float) -> Tensor:
    """Rounds up."""
def celu(x: Tensor, alpha: float = 1.0) -> Tensor:
    """`x` above 0, and else `alpha * (exp(x / alpha) - 1)`."""
def channel_shuffle(x: Tensor, groups: int) -> Tensor:
    """Deals the channels out, taking one from each group in turn."""
def cholesky(input_x: Tensor, upper: bool = False) -> Tensor:
    """The lower triangle `L` with `L @ L.T == input_x`, or its transpose. The matrix must be positive definite."""
def cholesky_solve(input: Tensor, input2: Tensor, upper: bool = False) -> Tensor:
    """The `x` of `a @ x == input`, where `input2` is `cholesky(a, upper)`."""
def chunk(input: Tensor, chunks: int, axis: int = 0) -> tuple[Tensor, ...]:
    """At most `chunks` views of one length, of which the last may be shorter."""
def clamp(input: Tensor | float, min: Tensor | float | None = None, max: Tensor | float | None = None) -> Tensor:
    """Holds the elements within the bounds that are given."""
def clip(input: Tensor | float, min: Tensor | float | None = None, max: Tensor | float | None = None) -> Tensor:
    """Holds the elements within the bounds that are given."""
def clip_by_global_norm(x: Tensor | Sequence[Tensor], clip_norm: float | Tensor = 1.0, use_norm: None = None) -> Tensor | Any:
    """Scales one tensor or several down together, until their joint Euclidean norm is at most `clip_norm`."""
def clip_by_norm(x: Tensor | Sequence[Tensor], max_norm: Tensor | float, norm_type: float | str = 2.0, error_if_nonfinite: bool = False) -> Tensor | Any:
    """Scales one tensor or several down together, until their joint norm is at most `max_norm`."""
def clip_by_value(x: Tensor | Sequence[Tensor], clip_value_min: Tensor | float | None = None, clip_value_max: Tensor | float | None = None) -> Tensor | Any:
    """Holds each element of one tensor or several within bounds."""
def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    """Joins tensors along axis 1. Vectors count as columns."""
def complex(real: Tensor | float, imag: Tensor | float) -> ComplexTensor:
    """Complex numbers from their parts: complex128 if either is float64, and else complex64."""
def concat(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Joins tensors along an axis that they have."""
def conj(input: Tensor) -> Tensor:
    """The same numbers, with their imaginary parts negated."""
def conv1d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int | Sequence[int] = 1, pad_mode: str = 'valid', padding: int | Sequence[int] = 0, dilation: int | Sequence[int] = 1, groups: int = 1) -> Tensor:
    """Convolves a batch. `weight` is [filters, channels / groups, *window]."""
def conv2d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int | Sequence[int] = 1, pad_mode: str = 'valid', padding: int | Sequence[int] = 0, dilation: int | Sequence[int] = 1, groups: int = 1) -> Tensor:
    """Convolves a batch. `weight` is [filters, channels / groups, *window]."""
def conv3d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int | Sequence[int] = 1, pad_mode: str = 'valid', padding: int | Sequence[int] = 0, dilation: int | Sequence[int] = 1, groups: int = 1) -> Tensor:
    """Convolves a batch. `weight` is [filters, channels / groups, *window]."""
def conv_transpose2d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: int | Sequence[int] = 1, padding: int | Sequence[int] = 0, output_padding: int | Sequence[int] = 0, groups: int = 1, dilation: int | Sequence[int] = 1) -> Tensor:
    """The gradient of a convolution by its input. `weight` is [channels, filters / groups, height, width]."""
def copysign(x: Tensor | float, other: Tensor | float) -> Tensor:
    """Floats with the sizes of the first operand and the signs of the second."""
def cos(input: Tensor | float) -> Tensor:
    """The cosine of radians."""
def cosh(input: Tensor | float) -> Tensor:
    """The hyperbolic cosine."""
def cosine_embedding_loss(input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: str = 'mean') -> Tensor:
    """1 less the cosine where the target is 1, and its excess over `margin` where that is -1; reduced."""
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-08) -> Tensor:
    """The cosines between the vectors along `dim`. A length counts as at least `eps`."""
def count_nonzero(x: Tensor, axis: int | Sequence[int] = (), keep_dims: bool = False, dtype: DTypeLike = ...) -> Tensor:
    """How many elements along the axes are not 0."""
def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """The cross products of the vectors along `dim`, by default the first axis of length 3."""
def cross_entropy(input: Tensor, target: Tensor, weight: Tensor | None = None, ignore_index: int | None = -100, reduction: str = 'mean', label_smoothing: float = 0.0) -> Tensor:
    """`nll_loss` of the `log_softmax`.

    The classes lie along axis 1. `target` holds their indices, or probabilities in the shape of `input`."""
def ctc_loss(log_probs: Tensor, targets: Tensor, input_lengths: Tensor | Sequence[int], target_lengths: Tensor | Sequence[int], blank: int = 0, reduction: str = 'mean', zero_infinity: bool = False) -> tuple[Tensor, Tensor]:
    """Connectionist temporal classification. The loss, and the forward variables [batch, time, 2 * labels + 1].

    `log_probs` is [time, batch, classes] and `targets` [batch, labels]. A mean first divides by `target_lengths`."""
def cummax(input: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """The greatest so far along an axis, and their int64 positions."""
def cummin(input: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """The least so far along an axis, and their int32 positions."""
def cumprod(input: Tensor, dim: int, dtype: DTypeLike | None = None) -> Tensor:
    """The running products along an axis. By default, bools and integers are multiplied as int64."""
def cumsum(x: Tensor, axis: int, dtype: DTypeLike | None = None) -> Tensor:
    """The running sums along an axis. By default, bools are counted in int32."""
def deepcopy(input_x: Tensor) -> Tensor:
    """A copy."""
def deg2rad(x: Tensor | float) -> Tensor:
    """Radians for degrees."""
def dense(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`."""
def diag(input: Tensor) -> Tensor:
    """A tensor of twice the rank, with `input` on its diagonal."""
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Square matrices over `dim1` and `dim2`, with the last axis of `input` on a diagonal."""
def diagflat(input: Tensor, offset: int = 0) -> Tensor:
    """A square matrix with all the elements on a diagonal."""
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A view in which a diagonal of two axes takes their place, as the last axis."""
def diff(x: Tensor, n: int = 1, axis: int = -1, prepend: Tensor | None = None, append: Tensor | None = None) -> Tensor:
    """Each element less the one before it, `n` times over. `prepend` and `append` lengthen the axis first."""
def digamma(input: Tensor | float) -> Tensor:
    """The slope of `lgamma`."""
def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """The `p`-norm of the difference."""
def div(input: Tensor | float, other: Tensor | float, *, rounding_mode: Literal['trunc', 'floor'] | None = None) -> Tensor:
    """The quotients. Unless they are to be rounded, integers give float32."""
def divide(input: Tensor | float, other: Tensor | float, *, rounding_mode: Literal['trunc', 'floor'] | None = None) -> Tensor:
    """The quotients. Unless they are to be rounded, integers give float32."""
def dot(input: Tensor, other: Tensor) -> Tensor:
    """Sums products over the last axis of `input` and the last but one, or only, axis of `other`."""
def dropout(input: Tensor, p: float = 0.5, training: bool = True, seed: int | None = None) -> Tensor:
    """Zeroes each element with probability `p`, and scales the others to keep the mean."""
def dropout1d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """As `dropout`, for whole channels."""
def dropout2d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """As `dropout`, for whole channels."""
def dropout3d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """As `dropout`, for whole channels."""
def dsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """`tensor_split` along axis 2. A number of pieces must divide it."""
def dstack(tensors: Sequence[Tensor]) -> Tensor:
    """Joins tensors along axis 2, after `atleast_3d`."""
def dyn_shape(input_x: Tensor) -> Tensor:
    """The shape, as a vector of int64."""
def einsum(equation: str, *operands: Tensor | Sequence[Tensor]) -> Tensor:
    """Sums of products in Einstein's notation, such as "bij,bjk->bik"."""
def elu(input_x: Tensor, alpha: float = 1.0) -> Tensor:
    """`x` above 0, and else `alpha * (exp(x) - 1)`."""
def embedding(input: Tensor, weight: Tensor, padding_idx: int | None = None, max_norm: float | None = None, norm_type: float = 2.0, scale_grad_by_freq: bool = False) -> Tensor:
    """The rows of `weight` at `input`. The row `padding_idx` gets no gradient."""
def eq(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Which elements are equal."""
def equal(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Which elements are equal."""
def erf(input: Tensor | float) -> Tensor:
    """Gauss's error function."""
def erfc(input: Tensor | float) -> Tensor:
    """1 less the error function, exact in the tail too."""
def erfinv(input: Tensor) -> Tensor:
    """The inverse of `erf`."""
def exp(input: Tensor | float) -> Tensor:
    """e to the power of each element."""
def exp2(input: Tensor | float) -> Tensor:
    """2 to the power of each element."""
def expand_dims(input_x: Tensor, axis: int) -> Tensor:
    """A view with a new axis of length 1."""
def expm1(input: Tensor | float) -> Tensor:
    """The exponential less 1, exact near 0 too."""
def eye(n: int, m: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """A matrix of `n` rows and `m` or `n` columns, with ones on its diagonal and zeros elsewhere."""
def fast_gelu(x: Tensor) -> Tensor:
    """`x * sigmoid(1.702 * x)`."""
def fill(type: DTypeLike, shape: int | Sequence[int], value: Tensor | float) -> Tensor:
    """`full`, with the element type first."""
def flatten(input: Tensor, order: str = 'C', *, start_dim: int = 1, end_dim: int = -1) -> Tensor:
    """A view with a run of axes as one: by default all but the first. Order "F" first reverses the axes."""
def flip(input: Tensor, dims: int | Sequence[int]) -> Tensor:
    """Reverses the order along some axes."""
def fliplr(input: Tensor) -> Tensor:
    """Reverses the order along axis 1."""
def flipud(input: Tensor) -> Tensor:
    """Reverses the order along axis 0."""
def float_power(input: Tensor | float, exponent: Tensor | float) -> Tensor:
    """The powers, in float64."""
def floor(input: Tensor | float) -> Tensor:
    """Rounds down."""
def floor_div(x: Tensor | float, y: Tensor | float) -> Tensor:
    """The quotients, rounded down."""
def floor_divide(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The quotients, rounded down."""
def floor_mod(x: Tensor | float, y: Tensor | float) -> Tensor:
    """The remainders, with the sign of `y`."""
def floordiv(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The quotients, rounded down."""
def floormod(x: Tensor | float, y: Tensor | float) -> Tensor:
    """The remainders, with the sign of `y`."""
def fmax(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The greater of each pair. A number wins over NaN."""
def fmin(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The lesser of each pair. A number wins over NaN."""
def fmod(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The remainders, with the sign of the dividend."""
def fold(input: Tensor, output_size: int | Sequence[int] | Tensor, kernel_size: int | Sequence[int], dilation: int | Sequence[int] = 1, padding: int | Sequence[int] = 0, stride: int | Sequence[int] = 1) -> Tensor:
    """The reverse of `unfold`, in which what overlaps is summed."""
def frac(x: Tensor | float) -> Tensor:
    """What `trunc` cuts off."""
def full(size: int | Sequence[int] | Tensor, fill_value: Tensor | float, *, dtype: DTypeLike | None = None) -> Tensor:
    """A tensor of one value throughout, by default in that value's type."""
def full_like(input: Tensor, fill_value: Tensor | float, *, dtype: DTypeLike | None = None) -> Tensor:
    """One value throughout, in the shape and by default the type of `input`."""
def gather(input_params: Tensor, input_indices: Tensor | Sequence[int], axis: int, batch_dims: int = 0) -> Tensor:
    """The slices along `axis` at some indices. The first `batch_dims` axes of both go together."""
def gather_d(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """The same as `gather_elements`."""
def gather_elements(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """For each place of `index`, the element whose position along `dim` stands there."""
def gather_nd(input_x: Tensor, indices: Tensor) -> Tensor:
    """The elements or slices whose leading coordinates lie along the last axis of `indices`."""
def gaussian_nll_loss(x: Tensor, target: Tensor, var: Tensor, full: bool = False, eps: float = 1e-06, reduction: str = 'mean') -> Tensor:
    """Minus the log-density of `target` under normal distributions; with their constant only if `full`."""
def ge(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where the first operand is at least the second."""
def gelu(input: Tensor, approximate: str = 'none') -> Tensor:
    """`x` times the normal distribution function, which "tanh" approximates."""
def ger(input: Tensor, vec2: Tensor) -> Tensor:
    """The same as `outer`."""
def glu(x: Tensor, axis: int = -1) -> Tensor:
    """The first half of an axis, times the sigmoid of the second."""
def greater(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where the first operand is greater than the second."""
def greater_equal(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where the first operand is at least the second."""
def grid_sample(input: Tensor, grid: Tensor, mode: str = 'bilinear', padding_mode: str = 'zeros', align_corners: bool | None = None) -> Tensor:
    """Reads images or volumes at the places in `grid`, whose coordinates run from -1 to 1, with x first."""
def group_norm(input: Tensor, num_groups: int, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-05) -> Tensor:
    """Brings each sample's groups of channels to mean 0 and variance 1; then scales and shifts each channel."""
def gt(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where the first operand is greater than the second."""
def gumbel_softmax(logits: Tensor, tau: float = 1.0, hard: bool = False, dim: int = -1) -> Tensor:
    """The softmax of logits with Gumbel noise, at the temperature `tau`. If `hard`, one-hot with the same gradient."""
def hamming_window(window_length: int, periodic: bool = True, alpha: float = 0.54, beta: float = 0.46, *, dtype: DTypeLike | None = None) -> Tensor:
    """`alpha - beta * cos` over one turn. A periodic window leaves the turn's last point out."""
def hann_window(window_length: int, periodic: bool = True, *, dtype: DTypeLike | None = None) -> Tensor:
    """The `hamming_window` that falls to 0 at its ends, by default in float64."""
def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """Sets to 0 what lies within `lambd` of it."""
def hardsigmoid(input: Tensor) -> Tensor:
    """`x / 6 + 0.5`, held between 0 and 1."""
def hardswish(input: Tensor) -> Tensor:
    """`x * hardsigmoid(x)`."""
def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0) -> Tensor:
    """Holds the elements between `min_val` and `max_val`."""
def heaviside(input: Tensor | float, values: Tensor | float) -> Tensor:
    """1 above zero, 0 below, and the second operand at zero."""
def hinge_embedding_loss(inputs: Tensor, targets: Tensor, margin: float = 1.0, reduction: str = 'mean') -> Tensor:
    """The input where the target is 1, and what it lacks of `margin` where that is -1; reduced."""
def histc(input: Tensor, bins: int = 100, min: float = 0.0, max: float = 0.0) -> Tensor:
    """Counts the elements in equal bins from `min` to `max` or, if those are equal, from least to greatest."""
def hsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """`tensor_split` along axis 1. A number of pieces must divide it."""
def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Joins tensors along axis 1, or vectors end to end."""
def huber_loss(input: Tensor, target: Tensor, reduction: str = 'mean', delta: float = 1.0) -> Tensor:
    """`smooth_l1_loss` with `delta` for `beta`, times `delta`."""
def hypot(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The root of the sum of both squares, which do not overflow on the way."""
def identity(x: Tensor | float) -> Tensor:
    """A copy."""
def igamma(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The regularised lower incomplete gamma function, of the shape `input`."""
def igammac(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The regularised upper incomplete gamma function, of the shape `input`."""
def imag(input: Tensor | float | ComplexTensor) -> Tensor:
    """The imaginary parts, which for a real tensor are 0."""
def index_add(x: Tensor, indices: Tensor | Sequence[int], y: Tensor, axis: int, use_lock: bool = True, check_index_bound: bool = True) -> Tensor:
    """Adds `y` to slices of `x` in place. Indices are always checked."""
def index_fill(x: Tensor, axis: int, index: Tensor | Sequence[int], value: Tensor | float) -> Tensor:
    """A copy with `value` in some slices along `axis`."""
def index_select(input: Tensor, axis: int, index: Tensor | Sequence[int]) -> Tensor:
    """The slices along `axis` at a vector of indices."""
def inner(input: Tensor, other: Tensor) -> Tensor:
    """Sums products over the last axes of both."""
def interpolate(input: Tensor, size: int | Sequence[int] | Tensor | None = None, scale_factor: float | Sequence[float] | None = None, mode: str = 'nearest', align_corners: bool | None = None, recompute_scale_factor: bool | None = None) -> Tensor:
    """Resizes the axes after the channels, to `size` or by `scale_factor`."""
def inv(x: Tensor | float) -> Tensor:
    """One over each element."""
def inverse(input: Tensor) -> Tensor:
    """The inverse of a matrix. A singular one is an error."""
def invert(x: Tensor | float) -> Tensor:
    """Flips each bit."""
def iou(anchor_boxes: Tensor, gt_boxes: Tensor, mode: str = 'iou') -> Tensor:
    """[gt_boxes, anchor_boxes]: their overlap over their union or, for "iof", over the former. Both edges count."""
def isclose(input: Tensor | float, other: Tensor | float, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> Tensor:
    """Where the operands are equal, or differ by at most `atol + rtol * abs(other)`."""
def isfinite(input: Tensor | float) -> Tensor:
    """Which elements are neither NaN nor infinite."""
def isinf(input: Tensor | float) -> Tensor:
    """Which elements are infinite."""
def isnan(input: Tensor | float) -> Tensor:
    """Which elements are NaN."""
def isneginf(input: Tensor | float) -> Tensor:
    """Which elements are minus infinity."""
def isposinf(input: Tensor | float) -> Tensor:
    """Which elements are plus infinity."""
def kl_div(logits: Tensor, labels: Tensor, reduction: str = 'mean', *, log_target: bool = False) -> Tensor:
    """The Kullback-Leibler divergence.

    `logits` are log-probabilities. "batchmean" divides the sum by the length of the first axis."""
def kron(input: Tensor, other: Tensor) -> Tensor:
    """The Kronecker product: a copy of `other` for each element of `input`, scaled by it."""
def l1_loss(input: Tensor, target: Tensor, reduction: str = 'mean') -> Tensor:
    """The absolute differences, reduced."""
def layer_norm(input: Tensor, normalized_shape: int | Sequence[int], weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-05) -> Tensor:
    """Brings the last axes, of `normalized_shape`, to mean 0 and variance 1; then scales and shifts."""
def ldexp(x: Tensor | float, other: Tensor | float) -> Tensor:
    """The first operand times 2 to the power of the second."""
def le(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where the first operand is at most the second."""
def leaky_relu(input: Tensor, alpha: float = 0.2) -> Tensor:
    """Multiplies what is negative by a slope."""
def lerp(input: Tensor | float, end: Tensor | float, weight: Tensor | float) -> Tensor:
    """The points that lie the share `weight` of the way from `input` to `end`."""
def less(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where the first operand is less than the second."""
def less_equal(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where the first operand is at most the second."""
def lgamma(input: Tensor | float) -> Tensor:
    """The logarithm of the gamma function's absolute value."""
def linspace(start: Tensor | float, end: Tensor | float, steps: int | Tensor) -> Tensor:
    """`steps` evenly spaced numbers, with both ends among them."""
def log(input: Tensor | float) -> Tensor:
    """The natural logarithm."""
def log10(input: Tensor | float) -> Tensor:
    """The logarithm to base 10."""
def log1p(input: Tensor | float) -> Tensor:
    """The logarithm of 1 more than each element, exact near 0 too."""
def log2(input: Tensor | float) -> Tensor:
    """The logarithm to base 2."""
def log_softmax(logits: Tensor, axis: int = -1) -> Tensor:
    """The logarithms of `softmax`, without overflow."""
def logaddexp(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The logarithm of the sum of both exponentials, without overflow."""
def logaddexp2(input: Tensor | float, other: Tensor | float) -> Tensor:
    """`logaddexp` to base 2."""
def logical_and(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where both operands are true, or not 0."""
def logical_not(input: Tensor | float) -> Tensor:
    """Which elements are false, or 0."""
def logical_or(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where either operand is true, or not 0."""
def logical_xor(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where just one operand is true, or not 0."""
def logit(input: Tensor | float, eps: float | None = None) -> Tensor:
    """The inverse of `sigmoid`. With `eps`, the input is first held that far from 0 and 1."""
def logsigmoid(x: Tensor) -> Tensor:
    """The logarithm of `sigmoid`, without overflow."""
def logspace(start: Tensor | float, end: Tensor | float, steps: int, base: float = 10, *, dtype: DTypeLike = ...) -> Tensor:
    """`base` to the powers that `linspace` gives."""
def logsumexp(input: Tensor, dim: int | Sequence[int], keepdim: bool = False) -> Tensor:
    """The logarithms of the sums of exponentials along axes, without overflow."""
def lp_pool1d(x: Tensor, norm_type: float, kernel_size: int | Sequence[int], stride: int | Sequence[int] | None = None, ceil_mode: bool = False) -> Tensor:
    """The `norm_type`-th root of the sum of such powers in each window."""
def lp_pool2d(x: Tensor, norm_type: float, kernel_size: int | Sequence[int], stride: int | Sequence[int] | None = None, ceil_mode: bool = False) -> Tensor:
    """The `norm_type`-th root of the sum of such powers in each window."""
def lrn(x: Tensor, depth_radius: int = 5, bias: float = 1.0, alpha: float = 1.0, beta: float = 0.5, norm_region: str = 'ACROSS_CHANNELS') -> Tensor:
    """Divides by `(bias + alpha * s) ** beta`, where `s` sums the squares of the channels within `depth_radius`."""
def lt(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Where the first operand is less than the second."""
def margin_ranking_loss(input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: str = 'mean') -> Tensor:
    """`max(0, margin - target * (input1 - input2))`, reduced."""
def masked_fill(input_x: Tensor, mask: Tensor, value: Tensor | float) -> Tensor:
    """The tensor with `value` wherever `mask` is true."""
def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """A vector of the elements where `mask` is true."""
def matmul(input: Tensor, other: Tensor) -> Tensor:
    """The product of matrices or vectors. Axes before the last two are broadcast."""
def matrix_band_part(x: Tensor, lower: int | Tensor, upper: int | Tensor) -> Tensor:
    """Keeps so many diagonals below and above the main one, or all for a negative count. The rest become 0."""
def matrix_norm(A: Tensor, ord: float | str = 'fro', axis: Sequence[int] = (-2, -1), keepdims: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """Frobenius's norm, or the greatest absolute sum of a column (1) or a row (inf). Their negatives take the least."""
def matrix_power(input: Tensor, n: int) -> Tensor:
    """Square matrices to a power that is not negative."""
def matrix_solve(matrix: Tensor, rhs: Tensor, adjoint: bool = False) -> Tensor:
    """The `x` of `matrix @ x == rhs` or, with `adjoint`, of `matrix.T @ x == rhs`."""
def max(input: Tensor, axis: int | None = None, keepdims: bool = False, *, initial: Tensor | float | None = None, where: Tensor | float | None = None) -> tuple[Tensor, Tensor]:
    """`amax`, and the positions along `axis`. Without one, the position is 0."""
def max_unpool1d(x: Tensor, indices: Tensor, kernel_size: int | Sequence[int], stride: int | Sequence[int] | None = None, padding: int | Sequence[int] = 0, output_size: tuple[int, ...] | None = None) -> Tensor:
    """Zeros, but for the elements of `x` at the `indices` of a max pool."""
def max_unpool2d(x: Tensor, indices: Tensor, kernel_size: int | Sequence[int], stride: int | Sequence[int] | None = None, padding: int | Sequence[int] = 0, output_size: tuple[int, ...] | None = None) -> Tensor:
    """Zeros, but for the elements of `x` at the `indices` of a max pool."""
def max_unpool3d(x: Tensor, indices: Tensor, kernel_size: int | Sequence[int], stride: int | Sequence[int] | None = None, padding: int | Sequence[int] = 0, output_size: tuple[int, ...] | None = None) -> Tensor:
    """Zeros, but for the elements of `x` at the `indices` of a max pool."""
def maximum(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The greater of each pair. NaN wins."""
def mean(x: Tensor, axis: int | Sequence[int] | None = None, keep_dims: bool = False) -> Tensor:
    """The means along axes. Those of integers are truncated."""
def median(input: Tensor, axis: int = -1, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The middle elements along an axis, or the lower of two, and their positions."""
def meshgrid(*inputs: Tensor, indexing: Literal['xy', 'ij'] = 'xy') -> tuple[Tensor, ...]:
    """Each vector, spread over the grid that all of them span. "xy" swaps the first two axes."""
def min(input: Tensor, axis: int | None = None, keepdims: bool = False, *, initial: Tensor | float | None = None, where: Tensor | float | None = None) -> tuple[Tensor, Tensor]:
    """`amin`, and the positions along `axis`. Without one, the position is 0."""
def minimum(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The lesser of each pair. NaN wins."""
def mish(x: Tensor) -> Tensor:
    """`x * tanh(softplus(x))`."""
def mixed_precision_cast(dst_dtype: DTypeLike, x: Any) -> Any:
    """Casts the float tensors in `x`, which may be a nested sequence, and leaves the rest."""
def mm(input: Tensor, mat2: Tensor) -> Tensor:
    """The product of two matrices."""
def moveaxis(x: Tensor, source: int | Sequence[int], destination: int | Sequence[int]) -> Tensor:
    """A view with some axes in new places, and the others in their old order."""
def movedim(x: Tensor, source: int | Sequence[int], destination: int | Sequence[int]) -> Tensor:
    """A view with some axes in new places, and the others in their old order."""
def mse_loss(input: Tensor, target: Tensor, reduction: str = 'mean') -> Tensor:
    """The squared differences, reduced."""
def msort(input: Tensor) -> Tensor:
    """The elements in order along axis 0."""
def mul(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The products, element by element."""
def multi_margin_loss(input: Tensor, target: Tensor, p: int = 1, margin: float = 1, weight: Tensor | None = None, reduction: str = 'mean') -> Tensor:
    """By how much the other classes' scores come within `margin` of the label's, to the power `p`."""
def multilabel_margin_loss(input: Tensor, target: Tensor, reduction: str = 'mean') -> Tensor:
    """By how much other classes' scores come within 1 of those that `target` lists, up to its first -1."""
def multilabel_soft_margin_loss(input: Tensor, target: Tensor, weight: Tensor | None = None, reduction: str = 'mean') -> Tensor:
    """The mean over the classes of `binary_cross_entropy_with_logits`, reduced."""
def multinomial(input: Tensor, num_samples: int, replacement: bool = True, seed: int | None = None) -> Tensor:
    """For each row of weights, int32 positions drawn in proportion to them."""
def multiply(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The products, element by element."""
def mv(mat: Tensor, vec: Tensor) -> Tensor:
    """A matrix times a vector."""
def nan_to_num(input: Tensor, nan: float | None = None, posinf: float | None = None, neginf: float | None = None) -> Tensor:
    """Replaces NaN and the infinities: by default with 0, and with the greatest and least finite numbers."""
def nanmean(input: Tensor, axis: int | Sequence[int] | None = None, keepdims: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """The means along axes, of the elements that are not NaN."""
def nansum(input: Tensor, axis: int | Sequence[int] | None = None, keepdims: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """The sums along axes, in which NaN counts as 0."""
def narrow(input: Tensor, axis: int, start: int | Tensor, length: int | Tensor) -> Tensor:
    """A view of `length` slices from `start` on. Its length is fixed even if only the run can tell the start."""
def ne(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Which elements differ."""
def neg(input: Tensor | float) -> Tensor:
    """The negated elements."""
def negative(input: Tensor | float) -> Tensor:
    """The negated elements."""
def nll_loss(inputs: Tensor, target: Tensor, weight: Tensor | None = None, ignore_index: int | None = -100, reduction: str = 'mean', label_smoothing: float = 0.0) -> Tensor:
    """Minus the log-probabilities of the labels. The classes lie along axis 1."""
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Tensor | Any:
    """`argwhere` or, with `as_tuple`, its columns."""
def norm(A: Tensor, ord: float | str | None = None, dim: int | Sequence[int] | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """`vector_norm` or, with an `ord` and two axes, `matrix_norm`."""
def normal(shape: int | Sequence[int], mean: Tensor | float, stddev: Tensor | float, seed: int | None = None) -> Tensor:
    """Floats from normal distributions, whose parameters are broadcast with `shape`."""
def not_equal(input: Tensor | float, other: Tensor | float) -> Tensor:
    """Which elements differ."""
def one_hot(indices: Tensor, depth: int, on_value: Tensor | float = 1, off_value: Tensor | float = 0, axis: int = -1) -> Tensor:
    """Marks each index along a new axis. An index out of range gives a row of `off_value`."""
def ones(shape: int | Sequence[int] | Tensor, dtype: DTypeLike | None = None) -> Tensor:
    """Ones, by default in float32."""
def ones_like(input: Tensor | float, *, dtype: DTypeLike | None = None) -> Tensor:
    """Ones in the shape, and by default the type, of `input`."""
def outer(input: Tensor, vec2: Tensor) -> Tensor:
    """The matrix of all products of the elements of two vectors."""
def pad(input_x: Tensor, padding: int | Sequence[int] | Tensor | Sequence[Sequence[int]], mode: str = 'constant', value: Tensor | float | None = None) -> Tensor:
    """Adds margins. `padding` has two widths for each of the last axes, from the very last on. Negative widths crop.

    As in older releases, it may instead have a pair of widths for every axis, from the first on."""
def pdist(input: Tensor, p: float = 2.0) -> Tensor:
    """The distance, in the `p`-norm, between each row and each later one."""
def permute(input: Tensor, axis: Sequence[int]) -> Tensor:
    """A view with the axes in the order `axis`."""
def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """Spreads runs of channels over square blocks of pixels."""
def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    """The inverse of `pixel_shuffle`."""
def polar(abs: Tensor | float, angle: Tensor | float) -> ComplexTensor:
    """Complex numbers from their lengths and angles."""
def positive(input: Tensor | float) -> Tensor:
    """The elements as they are."""
def pow(input: Tensor | float, exponent: Tensor | float) -> Tensor:
    """The powers. That of an integer to a negative exponent is rounded toward zero."""
def pows(input: Tensor | float, exponent: Tensor | float) -> Tensor:
    """The powers. That of an integer to a negative exponent is rounded toward zero."""
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """Multiplies what is negative by a slope. `weight` holds one slope, or one for each channel along axis 1."""
def prod(input: Tensor, axis: int | Sequence[int] | None = None, keep_dims: bool = False, dtype: DTypeLike | None = None) -> Tensor:
    """The products along axes. By default, bools and integers are multiplied as int64."""
def quantile(input: Tensor, q: Tensor | float, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The values below which the shares `q` of the elements lie, interpolated linearly."""
def rad2deg(x: Tensor | float) -> Tensor:
    """Degrees for radians."""
def rand(*size: int | Sequence[int], dtype: DTypeLike | None = None, seed: int | None = None) -> Tensor:
    """Floats drawn evenly from 0 up to 1."""
def rand_like(input: Tensor, seed: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    """`rand` in the shape, and by default the type, of `input`."""
def randint(low: int, high: int, size: int | Sequence[int], seed: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    """Integers drawn evenly from `low` up to, but without, `high`."""
def randint_like(input: Tensor, low: int, high: int, seed: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    """`randint` in the shape, and by default the type, of `input`."""
def randn(*size: int | Sequence[int], dtype: DTypeLike | None = None, seed: int | None = None) -> Tensor:
    """Floats from the standard normal distribution."""
def randn_like(input: Tensor, seed: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    """`randn` in the shape of `input`, by default in float32."""
def random_categorical(logits: Tensor, num_sample: int, seed: int = 0, dtype: DTypeLike = ...) -> Tensor:
    """For each row of logits, positions drawn by its softmax, with replacement."""
def randperm(n: int | Tensor, seed: int = 0, offset: int = 0, dtype: DTypeLike = ...) -> Tensor:
    """The numbers below `n` in a random order. A seed other than 0 or -1 repeats it for the same offset."""
def range(start: Tensor | float, end: Tensor | float, step: Tensor | float, maxlen: int = 1000000) -> Tensor:
    """`arange`, whose length may depend on the data, up to `maxlen`."""
def ravel(input: Tensor) -> Tensor:
    """A view of all elements as one vector."""
def real(input: Tensor | float | ComplexTensor) -> Tensor:
    """The real parts."""
def reciprocal(input: Tensor | float) -> Tensor:
    """One over each element."""
def reduce_max(x: Tensor, axis: int | Sequence[int] = ()) -> Tensor:
    """The greatest along axes."""
def reduce_mean(x: Tensor, axis: int | Sequence[int] = ()) -> Tensor:
    """The means along axes."""
def reduce_min(x: Tensor, axis: int | Sequence[int] = ()) -> Tensor:
    """The least along axes."""
def reduce_sum(x: Tensor, axis: int | Sequence[int] = ()) -> Tensor:
    """The sums along axes, in the tensor's type."""
def relu6(x: Tensor) -> Tensor:
    """Holds the elements between 0 and 6."""
def remainder(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The remainders, with the sign of the divisor."""
def renorm(input: Tensor, p: float, axis: int, maxnorm: float) -> Tensor:
    """Scales down each slice along `axis` whose `p`-norm exceeds `maxnorm`."""
def repeat_elements(x: Tensor, rep: int, axis: int = 0) -> Tensor:
    """Repeats each slice along `axis` in place, `rep` times."""
def repeat_interleave(input: Tensor, repeats: int | Tensor | Sequence[int], axis: int | None = None) -> Tensor:
    """Repeats each slice along `axis` in place, or each element of the flattened tensor."""
def reshape(input: Tensor, shape: int | Sequence[int] | Tensor) -> Tensor:
    """A view of the elements in another shape. One size may be -1, for whatever is left."""
def reverse(x: Tensor, axis: int | Sequence[int]) -> Tensor:
    """Reverses the order along some axes."""
def reverse_sequence(x: Tensor, seq_lengths: Tensor, seq_dim: int, batch_dim: int = 0) -> Tensor:
    """Reverses the first `seq_lengths[i]` steps of each sequence `i`."""
def rms_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-06) -> tuple[Tensor, Tensor]:
    """Divides the last axes by their root mean square, and scales them.

    It also gives one over that root."""
def roll(input: Tensor, shifts: int | Sequence[int], dims: int | Sequence[int] | None = None) -> Tensor:
    """Moves elements along axes, and round from the end to the start. Without `dims`, as if the tensor were flat."""
def rot90(input: Tensor, k: int, dims: Sequence[int]) -> Tensor:
    """Turns the tensor by `k` right angles, from the first axis of `dims` toward the second."""
def round(input: Tensor | float, *, decimals: int = 0) -> Tensor:
    """Rounds to `decimals` places. Ties go to even."""
def rrelu(input: Tensor, lower: float = 0.125, upper: float = 0.3333333333333333) -> Tensor:
    """A leaky ReLU whose slopes are drawn between `lower` and `upper`."""
def rsqrt(input: Tensor | float) -> Tensor:
    """One over the square root."""
def scalar_to_tensor(input_x: float, dtype: DTypeLike = ...) -> Tensor:
    """A number as a tensor without axes."""
def scatter(input: Tensor, axis: int, index: Tensor, src: Tensor | float) -> Tensor:
    """A copy with `src` in the places that `gather_elements` would read."""
def scatter_add(input_x: Tensor, indices: Tensor | Sequence[int], updates: Tensor) -> Tensor:
    """Adds `updates` to the rows at `indices`, in place."""
def scatter_max(input_x: Tensor, indices: Tensor | Sequence[int], updates: Tensor) -> Tensor:
    """Puts `updates` as lower bounds on the rows at `indices`, in place."""
def scatter_min(input_x: Tensor, indices: Tensor | Sequence[int], updates: Tensor) -> Tensor:
    """Puts `updates` as upper bounds on the rows at `indices`, in place."""
def scatter_mul(input_x: Tensor, indices: Tensor | Sequence[int], updates: Tensor) -> Tensor:
    """Multiplies `updates` into the rows at `indices`, in place."""
def scatter_nd(indices: Tensor, updates: Tensor, shape: int | Sequence[int]) -> Tensor:
    """`tensor_scatter_add` into zeros of `shape`."""
def scatter_nd_add(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_add` in place. It never needs a lock."""
def scatter_nd_max(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_max` in place. It never needs a lock."""
def scatter_nd_min(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_min` in place. It never needs a lock."""
def scatter_nd_mul(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_mul` in place. It never needs a lock."""
def scatter_nd_sub(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_sub` in place. It never needs a lock."""
def scatter_nd_update(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_update` in place. It never needs a lock."""
def scatter_update(input_x: Tensor, indices: Tensor | Sequence[int], updates: Tensor) -> Tensor:
    """Writes `updates` to the rows at `indices`, in place."""
def searchsorted(sorted_sequence: Tensor, values: Tensor | float, *, out_int32: bool = False, right: bool = False, side: str | None = None, sorter: Tensor | None = None) -> Tensor:
    """Where each value would go into a sorted sequence: before its equals, or with `right` after them."""
def select(condition: Tensor | float, input: Tensor | float, other: Tensor | float) -> Tensor:
    """`input` where the condition holds, and `other` elsewhere."""
def select_scatter(input: Tensor, src: Tensor, axis: int, index: int) -> Tensor:
    """A copy with `src` as one slice along `axis`."""
def selu(input_x: Tensor) -> Tensor:
    """The ELU whose constants keep a mean of 0 and a variance of 1."""
def sequence_mask(lengths: Tensor, maxlen: int | None = None) -> Tensor:
    """For each length, a row of `maxlen` bools of which so many are true. Only eager code can do without `maxlen`."""
def sgn(input: Tensor | float) -> Tensor:
    """-1, 0 or 1, by the sign of each element."""
def shuffle(x: Tensor, seed: int | None = None) -> Tensor:
    """The rows in a random order."""
def sigmoid(input: Tensor | float) -> Tensor:
    """`1 / (1 + exp(-x))`."""
def sign(input: Tensor | float) -> Tensor:
    """-1, 0 or 1, by the sign of each element."""
def signbit(input: Tensor | float) -> Tensor:
    """Which elements are negative. -0.0 is."""
def silu(input: Tensor) -> Tensor:
    """`x * sigmoid(x)`."""
def sin(input: Tensor | float) -> Tensor:
    """The sine of radians."""
def sinc(input: Tensor | float) -> Tensor:
    """`sin(πx) / (πx)`, which is 1 at 0."""
def sinh(input: Tensor | float) -> Tensor:
    """The hyperbolic sine."""
def slice(input_x: Tensor, begin: Tensor | Sequence[int], size: Tensor | Sequence[int]) -> Tensor:
    """The block with a start and a size on each axis. A size of -1 reaches to the end."""
def slice_scatter(input: Tensor, src: Tensor, axis: int = 0, start: int | None = None, end: int | None = None, step: int = 1) -> Tensor:
    """A copy with `src` in the places `start:end:step` along `axis`."""
def smooth_l1_loss(input: Tensor, target: Tensor, beta: float = 1.0, reduction: str = 'none') -> Tensor:
    """`d * d / (2 * beta)` for a difference `d` below `beta`, and else `abs(d) - beta / 2`; reduced."""
def soft_margin_loss(input: Tensor, target: Tensor, reduction: str = 'mean') -> Tensor:
    """`log(1 + exp(-input * target))` for targets of 1 and -1, reduced."""
def softmax(input: Tensor, axis: int = -1, *, dtype: DTypeLike | None = None) -> Tensor:
    """Probabilities along an axis, in proportion to the exponentials. Half floats are summed in float32."""
def softmin(x: Tensor, axis: int = -1, *, dtype: DTypeLike | None = None) -> Tensor:
    """The `softmax` of the negated input."""
def softplus(input: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
    """`log(1 + exp(beta * x)) / beta`, or `x` where `beta * x` exceeds `threshold`."""
def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """Moves each element by `lambd` toward 0, but not past it."""
def softsign(x: Tensor) -> Tensor:
    """`x / (1 + abs(x))`."""
def sort(input_x: Tensor, axis: int = -1, descending: bool = False) -> tuple[Tensor, Tensor]:
    """The elements in order along an axis, and their int32 positions. The sort is stable."""
def split(tensor: Tensor, split_size_or_sections: int | Sequence[int], axis: int = 0) -> tuple[Tensor, ...]:
    """Views of one length, of which the last may be shorter, or of the lengths listed."""
def sqrt(x: Tensor | float) -> Tensor:
    """The square roots."""
def square(input: Tensor | float) -> Tensor:
    """Each element times itself."""
def squeeze(input: Tensor, axis: int | Sequence[int] | None = None) -> Tensor:
    """A view without the axes of length 1, or without those of them that are named."""
def stack(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Joins tensors of one shape along a new axis."""
def standard_normal(shape: int | Sequence[int] | Tensor, seed: int | None = None) -> Tensor:
    """`randn` in float32."""
def std(input: Tensor, axis: int | Sequence[int] | None = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The roots of `var`."""
def std_mean(input: Tensor, axis: int | Sequence[int] | None = None, ddof: int = 0, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """`std`, and the means."""
def strided_slice(input_x: Tensor, begin: Tensor | Sequence[int], end: Tensor | Sequence[int], strides: Sequence[int], begin_mask: int = 0, end_mask: int = 0, ellipsis_mask: int = 0, new_axis_mask: int = 0, shrink_axis_mask: int = 0) -> Tensor:
    """A subscript of slices. Bit `i` of a mask opens a bound of entry `i`, or makes it `...`, None or an index."""
def sub(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The first operand less the second."""
def subtract(input: Tensor | float, other: Tensor | float, *, alpha: Tensor | float = 1) -> Tensor:
    """The first operand less `alpha` times the second."""
def sum(input: Tensor, dim: int | Sequence[int] | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """The sums along axes. By default, bools and integers are summed as int64."""
def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    """A view in which two axes have changed places."""
def swapdims(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """A view in which two axes have changed places."""
def swiglu(input: Tensor, dim: int = -1) -> Tensor:
    """The second half of an axis, times the `silu` of the first."""
def t(input: Tensor) -> Tensor:
    """A view of a matrix, transposed. A vector or a scalar stays as it is."""
def take(input: Tensor, index: Tensor | Sequence[int]) -> Tensor:
    """The elements at some indices into the flattened tensor."""
def tan(input: Tensor | float) -> Tensor:
    """The tangent of radians."""
def tanh(input: Tensor | float) -> Tensor:
    """The hyperbolic tangent."""
def tanhshrink(input: Tensor) -> Tensor:
    """`x - tanh(x)`."""
def tensor_add(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The sums."""
def tensor_div(x: Tensor | float, y: Tensor | float) -> Tensor:
    """`div`, without rounding."""
def tensor_dot(x1: Tensor, x2: Tensor, axes: int | Sequence[int | Sequence[int]]) -> Tensor:
    """Sums products over two lists of axes, or over so many of the last of `x1` and the first of `x2`."""
def tensor_mul(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The products, element by element."""
def tensor_pow(input: Tensor | float, exponent: Tensor | float) -> Tensor:
    """The powers. That of an integer to a negative exponent is rounded toward zero."""
def tensor_scatter_add(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy in which `updates` are added to what `gather_nd` would read."""
def tensor_scatter_elements(input_x: Tensor, indices: Tensor, updates: Tensor | float, axis: int = 0, reduction: str = 'none') -> Tensor:
    """A copy with `updates` in the places that `gather_elements` would read, or with "add" or "multiply" combined."""
def tensor_scatter_max(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy in which `updates` are lower bounds on what `gather_nd` would read."""
def tensor_scatter_min(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy in which `updates` are upper bounds on what `gather_nd` would read."""
def tensor_scatter_mul(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy in which `updates` multiply what `gather_nd` would read."""
def tensor_scatter_sub(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy in which `updates` are taken from what `gather_nd` would read."""
def tensor_scatter_update(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy in which `updates` replace what `gather_nd` would read."""
def tensor_split(input: Tensor, indices_or_sections: int | Sequence[int], axis: int = 0) -> tuple[Tensor, ...]:
    """So many pieces, as even as can be, or those between the indices listed."""
def tensor_sub(input: Tensor | float, other: Tensor | float) -> Tensor:
    """The first operand less the second."""
def threshold(input: Tensor, thr: float, value: float) -> Tensor:
    """`value` in place of each element that is not above the threshold."""
def tile(input: Tensor, dims: int | Sequence[int]) -> Tensor:
    """The whole tensor, repeated along each axis as often as `dims` says."""
def top_k(input_x: Tensor, k: int, sorted: bool = True) -> tuple[Tensor, Tensor]:
    """`topk` along the last axis."""
def topk(input: Tensor, k: int, dim: int | None = None, largest: bool = True, sorted: bool = True) -> tuple[Tensor, Tensor]:
    """The `k` greatest or least along `dim` or the last axis, always sorted, and their int32 positions."""
def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal."""
def transpose(input: Tensor, dims: Sequence[int]) -> Tensor:
    """A view with the axes in the order `dims`."""
def trapz(y: Tensor, x: Tensor | None = None, *, dx: float = 1.0, dim: int = -1) -> Tensor:
    """The integral by trapezoids, of samples at the places `x`, or `dx` apart."""
def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    """Matrices with zeros above a diagonal."""
def tril_indices(row: int, col: int, offset: int = 0, *, dtype: DTypeLike = ...) -> Tensor:
    """The rows, and below them the columns, of what `tril` keeps."""
def triplet_margin_loss(anchor: Tensor, positive: Tensor, negative: Tensor, margin: Tensor | float = 1.0, p: float = 2, eps: float = 1e-06, swap: bool = False, reduction: str = 'mean') -> Tensor:
    """By how much `negative` is less than `margin` further from `anchor` than `positive` is; reduced."""
def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    """Matrices with zeros below a diagonal."""
def triu_indices(row: int, col: int, offset: int = 0, *, dtype: DTypeLike = ...) -> Tensor:
    """The rows, and below them the columns, of what `triu` keeps."""
def true_divide(dividend: Tensor | float, divisor: Tensor | float) -> Tensor:
    """`div`, without rounding."""
def trunc(input: Tensor | float) -> Tensor:
    """Rounds toward zero."""
def truncate_div(x: Tensor | float, y: Tensor | float) -> Tensor:
    """The quotients, rounded toward zero."""
def truncate_mod(x: Tensor | float, y: Tensor | float) -> Tensor:
    """The remainders, with the sign of `x`."""
def tuple_to_array(input_x: Sequence[float]) -> Tensor:
    """Numbers as a vector of float32, or of int32 if all are integers."""
def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """The slices along an axis, without that axis."""
def unfold(input: Tensor, kernel_size: int | Sequence[int], dilation: int | Sequence[int] = 1, padding: int | Sequence[int] = 0, stride: int | Sequence[int] = 1) -> Tensor:
    """The windows of images, as columns:

    [batch, channels, height, width] -> [batch, channels * cells of a window, places]"""
def uniform(shape: int | Sequence[int] | Tensor, minval: Tensor | float, maxval: Tensor | float, seed: int | None = None, dtype: DTypeLike = ...) -> Tensor:
    """Floats or integers drawn evenly from `minval` up to, but without, `maxval`."""
def unique(input: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct elements as they first appear, and which of them each element is."""
def unique_consecutive(input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: None = None) -> Tensor | Any:
    """One element of each run of equal ones; if asked, also the run of each element, and the lengths of the runs."""
def unsorted_segment_max(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """As `unsorted_segment_sum`, for the greatest elements."""
def unsorted_segment_min(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """As `unsorted_segment_sum`, for the least elements."""
def unsorted_segment_prod(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """As `unsorted_segment_sum`, for products."""
def unsorted_segment_sum(input_x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """For each id up to `num_segments`, the sum of the slices that have it. A negative id is left out."""
def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """A view with a new axis of length 1."""
def unstack(input_x: Tensor, axis: int = 0) -> tuple[Tensor, ...]:
    """The slices along an axis, without that axis."""
def upsample(input: Tensor, size: int | Sequence[int] | Tensor | None = None, scale_factor: float | Sequence[float] | None = None, mode: str = 'nearest', align_corners: bool | None = None, recompute_scale_factor: bool | None = None) -> Tensor:
    """Resizes the axes after the channels, to `size` or by `scale_factor`."""
def var(input: Tensor, axis: int | Sequence[int] | None = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The variances along axes. Their sums are divided by `ddof` less than the count."""
def var_mean(input: Tensor, axis: int | Sequence[int] | None = None, ddof: int = 0, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """`var`, and the means."""
def vecdot(x: Tensor, y: Tensor, *, axis: int = -1) -> Tensor:
    """The dot products of the vectors along `axis`."""
def vector_norm(x: Tensor, ord: float = 2, axis: int | Sequence[int] | None = None, keepdims: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """The `ord`-norms of the elements along axes, or of all."""
def vsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """`tensor_split` along axis 0. A number of pieces must divide it."""
def vstack(inputs: Sequence[Tensor]) -> Tensor:
    """Joins tensors along axis 0. Vectors count as rows."""
def where(condition: Tensor | float, input: Tensor | float, other: Tensor | float) -> Tensor:
    """`input` where the condition holds, and `other` elsewhere."""
def xdivy(x: Tensor | float, y: Tensor | float) -> Tensor:
    """`x / y`, which is 0 where `x` is."""
def xlogy(input: Tensor | float, other: Tensor | float) -> Tensor:
    """`input * log(other)`, which is 0 where `input` is."""
def zeros(size: int | Sequence[int] | Tensor, dtype: DTypeLike | None = None) -> Tensor:
    """Zeros, by default in float32."""
def zeros_like(input: Tensor | float, *, dtype: DTypeLike | None = None) -> Tensor:
    """Zeros in the shape, and by default the type, of `input`."""
