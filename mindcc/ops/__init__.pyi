# Written by tools/api.py. Change the functions or that script, not this file.

from mindcc.ops.classes.elementwise import (
    ACos, Abs, Acosh, Add, AddN, Addcdiv, Addcmul, Angle, Asin, Asinh, Atan, Atan2, Atanh, BitwiseAnd, BitwiseOr,
    BitwiseXor, Cast, Ceil, Complex, ComplexAbs, Conj, Cos, Cosh, Digamma, Div, DivNoNan, Equal, Erf, Erfc, Exp, Expm1,
    Floor, FloorDiv, FloorMod, Greater, GreaterEqual, Igamma, Igammac, Imag, Inv, Invert, IsClose, IsFinite, IsInf,
    IsNan, Lerp, Less, LessEqual, Lgamma, Log, Log1p, LogicalAnd, LogicalNot, LogicalOr, LogicalXor, MaskedFill,
    Maximum, Minimum, Mod, Mul, MulNoNan, Neg, NotEqual, Pow, Real, RealDiv, Reciprocal, Rint, Round, Rsqrt, Select,
    Sign, Sin, Sinh, Sqrt, Square, SquaredDifference, Sub, Tan, Trunc, TruncateDiv, TruncateMod, Xdivy, Xlogy
)
from mindcc.ops.classes.effects import (
    Adam, AdamWeightDecay, ApplyGradientDescent, ApplyMomentum, Assign, AssignAdd, AssignSub, Depend, Partial, Print,
    SGD, ScatterAdd, ScatterMax, ScatterMin, ScatterMul, ScatterNdAdd, ScatterNdSub, ScatterNdUpdate, ScatterSub,
    ScatterUpdate, StopGradient
)
from mindcc.ops.classes.neural import (
    AdaptiveAvgPool2D, AdaptiveAvgPool3D, AvgPool, BCEWithLogitsLoss, BatchNorm, BiasAdd, BinaryCrossEntropy, CeLU,
    Conv2D, Conv2DBackpropInput, Conv2DTranspose, Conv3D, Conv3DTranspose, Dense, DepthToSpace, Dropout, Elu, FastGeLU,
    GeLU, HShrink, HSigmoid, HSwish, KLDivLoss, L2Loss, L2Normalize, LRN, LayerNorm, LogSoftmax, MaxPool, Mish, NLLLoss,
    PReLU, ReLU, ReLU6, ResizeBicubic, ResizeBilinear, ResizeBilinearV2, ResizeNearestNeighbor, SeLU, Sigmoid,
    SigmoidCrossEntropyWithLogits, SmoothL1Loss, SoftShrink, Softmax, SoftmaxCrossEntropyWithLogits, Softplus, Softsign,
    SpaceToDepth, SparseSoftmaxCrossEntropyWithLogits, Tanh
)
from mindcc.ops.collectives import (
    AllGather, AllReduce, Broadcast, ReduceOp, ReduceScatter
)
from mindcc.ops.classes.arrays import (
    ArgMaxWithValue, ArgMinWithValue, Argmax, Argmin, BatchMatMul, BroadcastTo, Concat, CumProd, CumSum, DType, Diag,
    Einsum, EmbeddingLookup, ExpandDims, Eye, Fill, FillV2, Flatten, Gather, GatherD, GatherNd, Ger, Identity, LinSpace,
    LpNorm, MaskedSelect, MatMul, Meshgrid, MirrorPad, NonZero, OneHot, Ones, OnesLike, Pad, Range, Rank, ReduceAll,
    ReduceAny, ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum, Reshape, ReverseSequence, ReverseV2, Roll,
    ScalarToTensor, ScatterNd, SearchSorted, Shape, Size, Slice, Sort, Split, Squeeze, Stack, StandardNormal,
    StridedSlice, TensorScatterAdd, TensorScatterMax, TensorScatterMin, TensorScatterMul, TensorScatterSub,
    TensorScatterUpdate, TensorShape, Tile, TopK, Transpose, Tril, Triu, TupleToArray, UniformInt, UniformReal, Unique,
    UnsortedSegmentMax, UnsortedSegmentMin, UnsortedSegmentProd, UnsortedSegmentSum, Unstack, Zeros, ZerosLike
)
from mindcc._tracing.gradients import (
    GradOperation, get_grad, grad, jvp, value_and_grad, vjp
)
from mindcc._tracing.custom_gradients import (
    HookBackward, InsertGradientOf, stop_gradient
)
from mindcc.ops.composite import (
    HyperMap, Map, MultitypeFuncGraph
)
from mindcc.ops.primitive import (
    Primitive
)
from mindcc.ops.functional import (
    abs, abs as absolute, accumulate_n, accumulate_n as addn, acos, acos as arccos, acosh, acosh as arccosh,
    adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d, adaptive_max_pool1d, adaptive_max_pool2d,
    adaptive_max_pool3d, add, add as tensor_add, addbmm, addcdiv, addcmul, addmm, addmv, all, amax, amin, aminmax,
    angle, any, arange, arcsin, arcsinh, arcsinh as asinh, arctan, arctan as atan, arctan2, arctan2 as atan2, arctanh,
    arctanh as atanh, argmax, argmin, argsort, argwhere, asin, assign, assign_add, assign_sub, atleast_1d, atleast_2d,
    atleast_3d, avg_pool1d, avg_pool2d, avg_pool3d, baddbmm, batch_dot, bernoulli, bias_add, bidense,
    binary_cross_entropy, binary_cross_entropy_with_logits, bincount, bitwise_and, bitwise_left_shift, bitwise_or,
    bitwise_right_shift, bitwise_xor, bmm, broadcast_to, bucketize, cast, cat, cat as concat, cdist, ceil, celu,
    channel_shuffle, chunk, clamp, clamp as clip, clip_by_global_norm, clip_by_norm, clip_by_value, column_stack,
    complex, conj, conv1d, conv2d, conv3d, conv_transpose2d, copysign, cos, cosh, cosine_embedding_loss,
    cosine_similarity, count_nonzero, cross, cross_entropy, ctc_loss, cummax, cummin, cumprod, cumsum, deepcopy,
    deg2rad, dense, diag, diag_embed, diagflat, diagonal, diff, digamma, dist, div, div as divide, dot, dropout,
    dropout1d, dropout2d, dropout3d, dsplit, dstack, dyn_shape, einsum, elu, embedding, eq, eq as equal, erf, erfc, exp,
    exp2, expand_dims, expm1, eye, fast_gelu, fill, flatten, flip, fliplr, flipud, float_power, floor, floor_div,
    floor_divide, floor_divide as floordiv, floor_mod, floor_mod as floormod, fmax, fmin, fmod, fold, frac, full,
    full_like, gather, gather_d, gather_elements, gather_nd, gaussian_nll_loss, ge, ge as greater_equal, gelu, ger, glu,
    greater, greater as gt, grid_sample, group_norm, gumbel_softmax, hamming_window, hann_window, hardshrink,
    hardsigmoid, hardswish, hardtanh, heaviside, hinge_embedding_loss, histc, hsplit, hstack, huber_loss, hypot,
    identity, igamma, igammac, imag, index_add, index_fill, index_select, inner, interpolate, interpolate as upsample,
    inv, invert, isclose, isfinite, isinf, isnan, isneginf, isposinf, kl_div, kron, l1_loss, layer_norm, ldexp, le, le
    as less_equal, leaky_relu, lerp, less, less as lt, lgamma, linspace, log, log10, log1p, log2, log_softmax,
    logaddexp, logaddexp2, logical_and, logical_not, logical_or, logical_xor, logit, logsigmoid, logspace, logsumexp,
    lp_pool1d, lp_pool2d, lrn, margin_ranking_loss, masked_fill, masked_select, matmul, matrix_band_part, matrix_norm,
    matrix_power, max, max_unpool1d, max_unpool2d, max_unpool3d, maximum, mean, median, meshgrid, min, minimum, mish,
    mixed_precision_cast, mm, moveaxis, moveaxis as movedim, mse_loss, msort, mul, mul as multiply, mul as tensor_mul,
    multi_margin_loss, multilabel_soft_margin_loss, multinomial, mv, nan_to_num, nanmean, nansum, narrow, ne, ne as
    not_equal, neg, neg as negative, nll_loss, nonzero, norm, normal, one_hot, ones, ones_like, outer, pad, permute,
    pixel_shuffle, pixel_unshuffle, polar, positive, pow, pow as pows, pow as tensor_pow, prelu, prod, quantile,
    rad2deg, rand, rand_like, randint, randint_like, randn, randn_like, random_categorical, randperm, range, ravel,
    real, reciprocal, reduce_max, reduce_mean, reduce_min, reduce_sum, relu6, remainder, renorm, repeat_elements,
    repeat_interleave, reshape, reverse, reverse_sequence, rms_norm, roll, rot90, round, rrelu, rsqrt, scalar_to_tensor,
    scatter, scatter_add, scatter_max, scatter_min, scatter_mul, scatter_nd, scatter_nd_add, scatter_nd_max,
    scatter_nd_min, scatter_nd_mul, scatter_nd_sub, scatter_nd_update, scatter_update, searchsorted, select, select as
    where, select_scatter, selu, sequence_mask, sgn, sgn as sign, shuffle, sigmoid, signbit, silu, sin, sinc, sinh,
    slice, slice_scatter, smooth_l1_loss, soft_margin_loss, softmax, softmin, softplus, softshrink, softsign, sort,
    split, sqrt, square, squeeze, stack, standard_normal, std, std_mean, strided_slice, sub, sub as tensor_sub,
    subtract, sum, swapaxes, swapdims, swiglu, t, take, tan, tanh, tanhshrink, tensor_div, tensor_dot,
    tensor_scatter_add, tensor_scatter_elements, tensor_scatter_max, tensor_scatter_min, tensor_scatter_mul,
    tensor_scatter_sub, tensor_scatter_update, tensor_split, threshold, tile, top_k, topk, trace, transpose, trapz,
    tril, tril_indices, triplet_margin_loss, triu, triu_indices, true_divide, trunc, truncate_div, truncate_mod,
    tuple_to_array, unbind, unfold, uniform, unique, unique_consecutive, unsorted_segment_max, unsorted_segment_min,
    unsorted_segment_prod, unsorted_segment_sum, unsqueeze, unstack, var, var_mean, vecdot, vector_norm, vsplit, vstack,
    xdivy, xlogy, zeros, zeros_like
)
from mindcc._tensor.neural.normalization import (
    batch_norm
)
from mindcc.ops.calling import (
    constexpr, partial
)
from mindcc._tensor.neural.convolution import (
    conv3d_transpose
)
from mindcc._tensor.functions.effects import (
    depend, print_
)
from mindcc._tensor.functions.layout import (
    dtype, is_floating_point, is_tensor, numel, rank, shape, size
)
from mindcc._tensor.functions.complex_numbers import (
    is_complex
)
from mindcc._tracing.vectorising import (
    jacfwd, jacrev, vmap
)
from mindcc._tensor.neural.pooling import (
    max_pool2d, max_pool3d
)
from mindcc._tensor.neural.images import (
    mirror_pad
)
from mindcc._tensor.neural.activations import (
    relu
)
from . import (
    composite, functional, operations
)

__all__ = [
    "ACos", "Abs", "Acosh", "Adam", "AdamWeightDecay", "AdaptiveAvgPool2D", "AdaptiveAvgPool3D", "Add", "AddN",
    "Addcdiv", "Addcmul", "AllGather", "AllReduce", "Angle", "ApplyGradientDescent", "ApplyMomentum", "ArgMaxWithValue",
    "ArgMinWithValue", "Argmax", "Argmin", "Asin", "Asinh", "Assign", "AssignAdd", "AssignSub", "Atan", "Atan2",
    "Atanh", "AvgPool", "BCEWithLogitsLoss", "BatchMatMul", "BatchNorm", "BiasAdd", "BinaryCrossEntropy", "BitwiseAnd",
    "BitwiseOr", "BitwiseXor", "Broadcast", "BroadcastTo", "Cast", "CeLU", "Ceil", "Complex", "ComplexAbs", "Concat",
    "Conj", "Conv2D", "Conv2DBackpropInput", "Conv2DTranspose", "Conv3D", "Conv3DTranspose", "Cos", "Cosh", "CumProd",
    "CumSum", "DType", "Dense", "Depend", "DepthToSpace", "Diag", "Digamma", "Div", "DivNoNan", "Dropout", "Einsum",
    "Elu", "EmbeddingLookup", "Equal", "Erf", "Erfc", "Exp", "ExpandDims", "Expm1", "Eye", "FastGeLU", "Fill", "FillV2",
    "Flatten", "Floor", "FloorDiv", "FloorMod", "Gather", "GatherD", "GatherNd", "GeLU", "Ger", "GradOperation",
    "Greater", "GreaterEqual", "HShrink", "HSigmoid", "HSwish", "HookBackward", "HyperMap", "Identity", "Igamma",
    "Igammac", "Imag", "InsertGradientOf", "Inv", "Invert", "IsClose", "IsFinite", "IsInf", "IsNan", "KLDivLoss",
    "L2Loss", "L2Normalize", "LRN", "LayerNorm", "Lerp", "Less", "LessEqual", "Lgamma", "LinSpace", "Log", "Log1p",
    "LogSoftmax", "LogicalAnd", "LogicalNot", "LogicalOr", "LogicalXor", "LpNorm", "Map", "MaskedFill", "MaskedSelect",
    "MatMul", "MaxPool", "Maximum", "Meshgrid", "Minimum", "MirrorPad", "Mish", "Mod", "Mul", "MulNoNan",
    "MultitypeFuncGraph", "NLLLoss", "Neg", "NonZero", "NotEqual", "OneHot", "Ones", "OnesLike", "PReLU", "Pad",
    "Partial", "Pow", "Primitive", "Print", "Range", "Rank", "ReLU", "ReLU6", "Real", "RealDiv", "Reciprocal",
    "ReduceAll", "ReduceAny", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceOp", "ReduceProd", "ReduceScatter",
    "ReduceSum", "Reshape", "ResizeBicubic", "ResizeBilinear", "ResizeBilinearV2", "ResizeNearestNeighbor",
    "ReverseSequence", "ReverseV2", "Rint", "Roll", "Round", "Rsqrt", "SGD", "ScalarToTensor", "ScatterAdd",
    "ScatterMax", "ScatterMin", "ScatterMul", "ScatterNd", "ScatterNdAdd", "ScatterNdSub", "ScatterNdUpdate",
    "ScatterSub", "ScatterUpdate", "SeLU", "SearchSorted", "Select", "Shape", "Sigmoid",
    "SigmoidCrossEntropyWithLogits", "Sign", "Sin", "Sinh", "Size", "Slice", "SmoothL1Loss", "SoftShrink", "Softmax",
    "SoftmaxCrossEntropyWithLogits", "Softplus", "Softsign", "Sort", "SpaceToDepth",
    "SparseSoftmaxCrossEntropyWithLogits", "Split", "Sqrt", "Square", "SquaredDifference", "Squeeze", "Stack",
    "StandardNormal", "StopGradient", "StridedSlice", "Sub", "Tan", "Tanh", "TensorScatterAdd", "TensorScatterMax",
    "TensorScatterMin", "TensorScatterMul", "TensorScatterSub", "TensorScatterUpdate", "TensorShape", "Tile", "TopK",
    "Transpose", "Tril", "Triu", "Trunc", "TruncateDiv", "TruncateMod", "TupleToArray", "UniformInt", "UniformReal",
    "Unique", "UnsortedSegmentMax", "UnsortedSegmentMin", "UnsortedSegmentProd", "UnsortedSegmentSum", "Unstack",
    "Xdivy", "Xlogy", "Zeros", "ZerosLike", "abs", "absolute", "accumulate_n", "acos", "acosh", "adaptive_avg_pool1d",
    "adaptive_avg_pool2d", "adaptive_avg_pool3d", "adaptive_max_pool1d", "adaptive_max_pool2d", "adaptive_max_pool3d",
    "add", "addbmm", "addcdiv", "addcmul", "addmm", "addmv", "addn", "all", "amax", "amin", "aminmax", "angle", "any",
    "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin", "argsort",
    "argwhere", "asin", "asinh", "assign", "assign_add", "assign_sub", "atan", "atan2", "atanh", "atleast_1d",
    "atleast_2d", "atleast_3d", "avg_pool1d", "avg_pool2d", "avg_pool3d", "baddbmm", "batch_dot", "batch_norm",
    "bernoulli", "bias_add", "bidense", "binary_cross_entropy", "binary_cross_entropy_with_logits", "bincount",
    "bitwise_and", "bitwise_left_shift", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "bmm", "broadcast_to",
    "bucketize", "cast", "cat", "cdist", "ceil", "celu", "channel_shuffle", "chunk", "clamp", "clip",
    "clip_by_global_norm", "clip_by_norm", "clip_by_value", "column_stack", "complex", "concat", "conj", "constexpr",
    "conv1d", "conv2d", "conv3d", "conv3d_transpose", "conv_transpose2d", "copysign", "cos", "cosh",
    "cosine_embedding_loss", "cosine_similarity", "count_nonzero", "cross", "cross_entropy", "ctc_loss", "cummax",
    "cummin", "cumprod", "cumsum", "deepcopy", "deg2rad", "dense", "depend", "diag", "diag_embed", "diagflat",
    "diagonal", "diff", "digamma", "dist", "div", "divide", "dot", "dropout", "dropout1d", "dropout2d", "dropout3d",
    "dsplit", "dstack", "dtype", "dyn_shape", "einsum", "elu", "embedding", "eq", "equal", "erf", "erfc", "exp", "exp2",
    "expand_dims", "expm1", "eye", "fast_gelu", "fill", "flatten", "flip", "fliplr", "flipud", "float_power", "floor",
    "floor_div", "floor_divide", "floor_mod", "floordiv", "floormod", "fmax", "fmin", "fmod", "fold", "frac", "full",
    "full_like", "gather", "gather_d", "gather_elements", "gather_nd", "gaussian_nll_loss", "ge", "gelu", "ger",
    "get_grad", "glu", "grad", "greater", "greater_equal", "grid_sample", "group_norm", "gt", "gumbel_softmax",
    "hamming_window", "hann_window", "hardshrink", "hardsigmoid", "hardswish", "hardtanh", "heaviside",
    "hinge_embedding_loss", "histc", "hsplit", "hstack", "huber_loss", "hypot", "identity", "igamma", "igammac", "imag",
    "index_add", "index_fill", "index_select", "inner", "interpolate", "inv", "invert", "is_complex",
    "is_floating_point", "is_tensor", "isclose", "isfinite", "isinf", "isnan", "isneginf", "isposinf", "jacfwd",
    "jacrev", "jvp", "kl_div", "kron", "l1_loss", "layer_norm", "ldexp", "le", "leaky_relu", "lerp", "less",
    "less_equal", "lgamma", "linspace", "log", "log10", "log1p", "log2", "log_softmax", "logaddexp", "logaddexp2",
    "logical_and", "logical_not", "logical_or", "logical_xor", "logit", "logsigmoid", "logspace", "logsumexp",
    "lp_pool1d", "lp_pool2d", "lrn", "lt", "margin_ranking_loss", "masked_fill", "masked_select", "matmul",
    "matrix_band_part", "matrix_norm", "matrix_power", "max", "max_pool2d", "max_pool3d", "max_unpool1d",
    "max_unpool2d", "max_unpool3d", "maximum", "mean", "median", "meshgrid", "min", "minimum", "mirror_pad", "mish",
    "mixed_precision_cast", "mm", "moveaxis", "movedim", "mse_loss", "msort", "mul", "multi_margin_loss",
    "multilabel_soft_margin_loss", "multinomial", "multiply", "mv", "nan_to_num", "nanmean", "nansum", "narrow", "ne",
    "neg", "negative", "nll_loss", "nonzero", "norm", "normal", "not_equal", "numel", "one_hot", "ones", "ones_like",
    "outer", "pad", "partial", "permute", "pixel_shuffle", "pixel_unshuffle", "polar", "positive", "pow", "pows",
    "prelu", "print_", "prod", "quantile", "rad2deg", "rand", "rand_like", "randint", "randint_like", "randn",
    "randn_like", "random_categorical", "randperm", "range", "rank", "ravel", "real", "reciprocal", "reduce_max",
    "reduce_mean", "reduce_min", "reduce_sum", "relu", "relu6", "remainder", "renorm", "repeat_elements",
    "repeat_interleave", "reshape", "reverse", "reverse_sequence", "rms_norm", "roll", "rot90", "round", "rrelu",
    "rsqrt", "scalar_to_tensor", "scatter", "scatter_add", "scatter_max", "scatter_min", "scatter_mul", "scatter_nd",
    "scatter_nd_add", "scatter_nd_max", "scatter_nd_min", "scatter_nd_mul", "scatter_nd_sub", "scatter_nd_update",
    "scatter_update", "searchsorted", "select", "select_scatter", "selu", "sequence_mask", "sgn", "shape", "shuffle",
    "sigmoid", "sign", "signbit", "silu", "sin", "sinc", "sinh", "size", "slice", "slice_scatter", "smooth_l1_loss",
    "soft_margin_loss", "softmax", "softmin", "softplus", "softshrink", "softsign", "sort", "split", "sqrt", "square",
    "squeeze", "stack", "standard_normal", "std", "std_mean", "stop_gradient", "strided_slice", "sub", "subtract",
    "sum", "swapaxes", "swapdims", "swiglu", "t", "take", "tan", "tanh", "tanhshrink", "tensor_add", "tensor_div",
    "tensor_dot", "tensor_mul", "tensor_pow", "tensor_scatter_add", "tensor_scatter_elements", "tensor_scatter_max",
    "tensor_scatter_min", "tensor_scatter_mul", "tensor_scatter_sub", "tensor_scatter_update", "tensor_split",
    "tensor_sub", "threshold", "tile", "top_k", "topk", "trace", "transpose", "trapz", "tril", "tril_indices",
    "triplet_margin_loss", "triu", "triu_indices", "true_divide", "trunc", "truncate_div", "truncate_mod",
    "tuple_to_array", "unbind", "unfold", "uniform", "unique", "unique_consecutive", "unsorted_segment_max",
    "unsorted_segment_min", "unsorted_segment_prod", "unsorted_segment_sum", "unsqueeze", "unstack", "upsample",
    "value_and_grad", "var", "var_mean", "vecdot", "vector_norm", "vjp", "vmap", "vsplit", "vstack", "where", "xdivy",
    "xlogy", "zeros", "zeros_like", "composite", "functional", "operations"
]

