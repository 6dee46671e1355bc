# Written by tools/api.py. Change the functions or that script, not this file.

from mindcc.ops.classes.elementwise import (
    ACos as ACos, Abs as Abs, Acosh as Acosh, Add as Add, AddN as AddN, Addcdiv as Addcdiv, Addcmul as Addcmul,
    AllFinite as AllFinite, Angle as Angle, Asin as Asin, Asinh as Asinh, Atan as Atan, Atan2 as Atan2, Atanh as Atanh,
    BitwiseAnd as BitwiseAnd, BitwiseOr as BitwiseOr, BitwiseXor as BitwiseXor, Cast as Cast, Ceil as Ceil,
    Complex as Complex, ComplexAbs as ComplexAbs, Conj as Conj, Cos as Cos, Cosh as Cosh, Digamma as Digamma,
    Div as Div, DivNoNan as DivNoNan, Equal as Equal, Erf as Erf, Erfc as Erfc, Erfinv as Erfinv, Exp as Exp,
    Expm1 as Expm1, FloatStatus as FloatStatus, Floor as Floor, FloorDiv as FloorDiv, FloorMod as FloorMod,
    Greater as Greater, GreaterEqual as GreaterEqual, Igamma as Igamma, Igammac as Igammac, Imag as Imag, Inv as Inv,
    Invert as Invert, IsClose as IsClose, IsFinite as IsFinite, IsInf as IsInf, IsNan as IsNan, Lerp as Lerp,
    Less as Less, LessEqual as LessEqual, Lgamma as Lgamma, Log as Log, Log1p as Log1p, LogicalAnd as LogicalAnd,
    LogicalNot as LogicalNot, LogicalOr as LogicalOr, LogicalXor as LogicalXor, MaskedFill as MaskedFill,
    Maximum as Maximum, Minimum as Minimum, Mod as Mod, Mul as Mul, MulNoNan as MulNoNan, Neg as Neg,
    NotEqual as NotEqual, Pow as Pow, Real as Real, RealDiv as RealDiv, Reciprocal as Reciprocal, Rint as Rint,
    Round as Round, Rsqrt as Rsqrt, Select as Select, Sign as Sign, Sin as Sin, Sinh as Sinh, Sqrt as Sqrt,
    Square as Square, SquaredDifference as SquaredDifference, Sub as Sub, Tan as Tan, Trunc as Trunc,
    TruncateDiv as TruncateDiv, TruncateMod as TruncateMod, Xdivy as Xdivy, Xlogy as Xlogy
)
from mindcc.ops.classes.effects import (
    Adam as Adam, AdamWeightDecay as AdamWeightDecay, ApplyGradientDescent as ApplyGradientDescent,
    ApplyMomentum as ApplyMomentum, Assign as Assign, AssignAdd as AssignAdd, AssignSub as AssignSub, Depend as Depend,
    Partial as Partial, Print as Print, SGD as SGD, ScatterAdd as ScatterAdd, ScatterMax as ScatterMax,
    ScatterMin as ScatterMin, ScatterMul as ScatterMul, ScatterNdAdd as ScatterNdAdd, ScatterNdSub as ScatterNdSub,
    ScatterNdUpdate as ScatterNdUpdate, ScatterSub as ScatterSub, ScatterUpdate as ScatterUpdate,
    StopGradient as StopGradient
)
from mindcc.ops.classes.neural import (
    AdaptiveAvgPool2D as AdaptiveAvgPool2D, AdaptiveAvgPool3D as AdaptiveAvgPool3D, AvgPool as AvgPool,
    BCEWithLogitsLoss as BCEWithLogitsLoss, BatchNorm as BatchNorm, BiasAdd as BiasAdd,
    BinaryCrossEntropy as BinaryCrossEntropy, CeLU as CeLU, Conv2D as Conv2D,
    Conv2DBackpropInput as Conv2DBackpropInput, Conv2DTranspose as Conv2DTranspose, Conv3D as Conv3D,
    Conv3DTranspose as Conv3DTranspose, Dense as Dense, DepthToSpace as DepthToSpace, Dropout as Dropout, Elu as Elu,
    FastGeLU as FastGeLU, GeLU as GeLU, HShrink as HShrink, HSigmoid as HSigmoid, HSwish as HSwish,
    KLDivLoss as KLDivLoss, L2Loss as L2Loss, L2Normalize as L2Normalize, LRN as LRN, LayerNorm as LayerNorm,
    LogSoftmax as LogSoftmax, MaxPool as MaxPool, MaxPool3D as MaxPool3D, Mish as Mish, NLLLoss as NLLLoss,
    PReLU as PReLU, PadV3 as PadV3, ReLU as ReLU, ReLU6 as ReLU6, ResizeBicubic as ResizeBicubic,
    ResizeBilinear as ResizeBilinear, ResizeBilinearV2 as ResizeBilinearV2,
    ResizeNearestNeighbor as ResizeNearestNeighbor, RmsNorm as RmsNorm, SeLU as SeLU, Sigmoid as Sigmoid,
    SigmoidCrossEntropyWithLogits as SigmoidCrossEntropyWithLogits, SmoothL1Loss as SmoothL1Loss,
    SoftShrink as SoftShrink, Softmax as Softmax, SoftmaxCrossEntropyWithLogits as SoftmaxCrossEntropyWithLogits,
    Softplus as Softplus, Softsign as Softsign, SpaceToDepth as SpaceToDepth,
    SparseSoftmaxCrossEntropyWithLogits as SparseSoftmaxCrossEntropyWithLogits, Tanh as Tanh
)
from mindcc.ops.collectives import (
    AllGather as AllGather, AllReduce as AllReduce, Broadcast as Broadcast, ReduceOp as ReduceOp,
    ReduceScatter as ReduceScatter
)
from mindcc.ops.classes.arrays import (
    ArgMaxWithValue as ArgMaxWithValue, ArgMinWithValue as ArgMinWithValue, Argmax as Argmax, Argmin as Argmin,
    BatchMatMul as BatchMatMul, BroadcastTo as BroadcastTo, Concat as Concat, CumProd as CumProd, CumSum as CumSum,
    DType as DType, Diag as Diag, Einsum as Einsum, EmbeddingLookup as EmbeddingLookup, ExpandDims as ExpandDims,
    Eye as Eye, Fill as Fill, FillV2 as FillV2, Flatten as Flatten, Gather as Gather, GatherD as GatherD,
    GatherNd as GatherNd, Ger as Ger, Identity as Identity, LinSpace as LinSpace, LpNorm as LpNorm,
    MaskedSelect as MaskedSelect, MatMul as MatMul, Meshgrid as Meshgrid, MirrorPad as MirrorPad, NonZero as NonZero,
    OneHot as OneHot, Ones as Ones, OnesLike as OnesLike, Pad as Pad, Range as Range, Rank as Rank,
    ReduceAll as ReduceAll, ReduceAny as ReduceAny, ReduceMax as ReduceMax, ReduceMean as ReduceMean,
    ReduceMin as ReduceMin, ReduceProd as ReduceProd, ReduceSum as ReduceSum, Reshape as Reshape,
    ReverseSequence as ReverseSequence, ReverseV2 as ReverseV2, Roll as Roll, ScalarToTensor as ScalarToTensor,
    ScatterNd as ScatterNd, SearchSorted as SearchSorted, Shape as Shape, Size as Size, Slice as Slice, Sort as Sort,
    Split as Split, Squeeze as Squeeze, Stack as Stack, StandardNormal as StandardNormal, StridedSlice as StridedSlice,
    TensorScatterAdd as TensorScatterAdd, TensorScatterMax as TensorScatterMax, TensorScatterMin as TensorScatterMin,
    TensorScatterMul as TensorScatterMul, TensorScatterSub as TensorScatterSub,
    TensorScatterUpdate as TensorScatterUpdate, TensorShape as TensorShape, Tile as Tile, TopK as TopK,
    Transpose as Transpose, Tril as Tril, Triu as Triu, TupleToArray as TupleToArray, UniformInt as UniformInt,
    UniformReal as UniformReal, Unique as Unique, UnsortedSegmentMax as UnsortedSegmentMax,
    UnsortedSegmentMin as UnsortedSegmentMin, UnsortedSegmentProd as UnsortedSegmentProd,
    UnsortedSegmentSum as UnsortedSegmentSum, Unstack as Unstack, Zeros as Zeros, ZerosLike as ZerosLike
)
from mindcc.ops.classes.vision import (
    CTCLoss as CTCLoss, GridSampler2D as GridSampler2D, GridSampler3D as GridSampler3D, IOU as IOU,
    NMSWithMask as NMSWithMask, ROIAlign as ROIAlign
)
from mindcc.ops.classes.distances import (
    Cdist as Cdist, Cholesky as Cholesky, Cross as Cross, MatrixInverse as MatrixInverse, MatrixSolve as MatrixSolve,
    MultiMarginLoss as MultiMarginLoss, MultilabelMarginLoss as MultilabelMarginLoss, Pdist as Pdist, Renorm as Renorm,
    SoftMarginLoss as SoftMarginLoss, TripletMarginLoss as TripletMarginLoss
)
from mindcc._tracing.gradients import (
    GradOperation as GradOperation, get_grad as get_grad, grad as grad, jvp as jvp, value_and_grad as value_and_grad,
    vjp as vjp
)
from mindcc._tracing.custom_gradients import (
    HookBackward as HookBackward, InsertGradientOf as InsertGradientOf, stop_gradient as stop_gradient
)
from mindcc.ops.composite import (
    HyperMap as HyperMap, Map as Map, MultitypeFuncGraph as MultitypeFuncGraph
)
from mindcc.ops.primitive import (
    Primitive as Primitive
)
from mindcc.ops.functional import (
    abs as abs, abs as absolute, accumulate_n as accumulate_n, accumulate_n as addn, acos as acos, acos as arccos,
    acosh as acosh, acosh as arccosh, adaptive_avg_pool1d as adaptive_avg_pool1d,
    adaptive_avg_pool2d as adaptive_avg_pool2d, adaptive_avg_pool3d as adaptive_avg_pool3d,
    adaptive_max_pool1d as adaptive_max_pool1d, adaptive_max_pool2d as adaptive_max_pool2d,
    adaptive_max_pool3d as adaptive_max_pool3d, add as add, add as tensor_add, addbmm as addbmm, addcdiv as addcdiv,
    addcmul as addcmul, addmm as addmm, addmv as addmv, all as all, amax as amax, amin as amin, aminmax as aminmax,
    angle as angle, any as any, arange as arange, arcsin as arcsin, arcsinh as arcsinh, arcsinh as asinh,
    arctan as arctan, arctan as atan, arctan2 as arctan2, arctan2 as atan2, arctanh as arctanh, arctanh as atanh,
    argmax as argmax, argmin as argmin, argsort as argsort, argwhere as argwhere, asin as asin, assign as assign,
    assign_add as assign_add, assign_sub as assign_sub, atleast_1d as atleast_1d, atleast_2d as atleast_2d,
    atleast_3d as atleast_3d, avg_pool1d as avg_pool1d, avg_pool2d as avg_pool2d, avg_pool3d as avg_pool3d,
    baddbmm as baddbmm, batch_dot as batch_dot, bernoulli as bernoulli, bias_add as bias_add, bidense as bidense,
    binary_cross_entropy as binary_cross_entropy, binary_cross_entropy_with_logits as binary_cross_entropy_with_logits,
    bincount as bincount, bitwise_and as bitwise_and, bitwise_left_shift as bitwise_left_shift,
    bitwise_or as bitwise_or, bitwise_right_shift as bitwise_right_shift, bitwise_xor as bitwise_xor, bmm as bmm,
    broadcast_to as broadcast_to, bucketize as bucketize, cast as cast, cat as cat, cat as concat, cdist as cdist,
    ceil as ceil, celu as celu, channel_shuffle as channel_shuffle, cholesky as cholesky,
    cholesky_solve as cholesky_solve, chunk as chunk, clamp as clamp, clamp as clip,
    clip_by_global_norm as clip_by_global_norm, clip_by_norm as clip_by_norm, clip_by_value as clip_by_value,
    column_stack as column_stack, complex as complex, conj as conj, conv1d as conv1d, conv2d as conv2d,
    conv3d as conv3d, conv_transpose2d as conv_transpose2d, copysign as copysign, cos as cos, cosh as cosh,
    cosine_embedding_loss as cosine_embedding_loss, cosine_similarity as cosine_similarity,
    count_nonzero as count_nonzero, cross as cross, cross_entropy as cross_entropy, ctc_loss as ctc_loss,
    cummax as cummax, cummin as cummin, cumprod as cumprod, cumsum as cumsum, deepcopy as deepcopy, deg2rad as deg2rad,
    dense as dense, diag as diag, diag_embed as diag_embed, diagflat as diagflat, diagonal as diagonal, diff as diff,
    digamma as digamma, dist as dist, div as div, div as divide, dot as dot, dropout as dropout, dropout1d as dropout1d,
    dropout2d as dropout2d, dropout3d as dropout3d, dsplit as dsplit, dstack as dstack, dyn_shape as dyn_shape,
    einsum as einsum, elu as elu, embedding as embedding, eq as eq, eq as equal, erf as erf, erfc as erfc,
    erfinv as erfinv, exp as exp, exp2 as exp2, expand_dims as expand_dims, expm1 as expm1, eye as eye,
    fast_gelu as fast_gelu, fill as fill, flatten as flatten, flip as flip, fliplr as fliplr, flipud as flipud,
    float_power as float_power, floor as floor, floor_div as floor_div, floor_divide as floor_divide,
    floor_divide as floordiv, floor_mod as floor_mod, floor_mod as floormod, fmax as fmax, fmin as fmin, fmod as fmod,
    fold as fold, frac as frac, full as full, full_like as full_like, gather as gather, gather_d as gather_d,
    gather_elements as gather_elements, gather_nd as gather_nd, gaussian_nll_loss as gaussian_nll_loss, ge as ge,
    ge as greater_equal, gelu as gelu, ger as ger, glu as glu, greater as greater, greater as gt,
    grid_sample as grid_sample, group_norm as group_norm, gumbel_softmax as gumbel_softmax,
    hamming_window as hamming_window, hann_window as hann_window, hardshrink as hardshrink, hardsigmoid as hardsigmoid,
    hardswish as hardswish, hardtanh as hardtanh, heaviside as heaviside, hinge_embedding_loss as hinge_embedding_loss,
    histc as histc, hsplit as hsplit, hstack as hstack, huber_loss as huber_loss, hypot as hypot, identity as identity,
    igamma as igamma, igammac as igammac, imag as imag, index_add as index_add, index_fill as index_fill,
    index_select as index_select, inner as inner, interpolate as interpolate, interpolate as upsample, inv as inv,
    inverse as inverse, invert as invert, iou as iou, isclose as isclose, isfinite as isfinite, isinf as isinf,
    isnan as isnan, isneginf as isneginf, isposinf as isposinf, kl_div as kl_div, kron as kron, l1_loss as l1_loss,
    layer_norm as layer_norm, ldexp as ldexp, le as le, le as less_equal, leaky_relu as leaky_relu, lerp as lerp,
    less as less, less as lt, lgamma as lgamma, linspace as linspace, log as log, log10 as log10, log1p as log1p,
    log2 as log2, log_softmax as log_softmax, logaddexp as logaddexp, logaddexp2 as logaddexp2,
    logical_and as logical_and, logical_not as logical_not, logical_or as logical_or, logical_xor as logical_xor,
    logit as logit, logsigmoid as logsigmoid, logspace as logspace, logsumexp as logsumexp, lp_pool1d as lp_pool1d,
    lp_pool2d as lp_pool2d, lrn as lrn, margin_ranking_loss as margin_ranking_loss, masked_fill as masked_fill,
    masked_select as masked_select, matmul as matmul, matrix_band_part as matrix_band_part, matrix_norm as matrix_norm,
    matrix_power as matrix_power, matrix_solve as matrix_solve, max as max, max_unpool1d as max_unpool1d,
    max_unpool2d as max_unpool2d, max_unpool3d as max_unpool3d, maximum as maximum, mean as mean, median as median,
    meshgrid as meshgrid, min as min, minimum as minimum, mish as mish, mixed_precision_cast as mixed_precision_cast,
    mm as mm, moveaxis as moveaxis, moveaxis as movedim, mse_loss as mse_loss, msort as msort, mul as mul,
    mul as multiply, mul as tensor_mul, multi_margin_loss as multi_margin_loss,
    multilabel_margin_loss as multilabel_margin_loss, multilabel_soft_margin_loss as multilabel_soft_margin_loss,
    multinomial as multinomial, mv as mv, nan_to_num as nan_to_num, nanmean as nanmean, nansum as nansum,
    narrow as narrow, ne as ne, ne as not_equal, neg as neg, neg as negative, nll_loss as nll_loss, nonzero as nonzero,
    norm as norm, normal as normal, one_hot as one_hot, ones as ones, ones_like as ones_like, outer as outer,
    pad as pad, pdist as pdist, permute as permute, pixel_shuffle as pixel_shuffle, pixel_unshuffle as pixel_unshuffle,
    polar as polar, positive as positive, pow as pow, pow as pows, pow as tensor_pow, prelu as prelu, prod as prod,
    quantile as quantile, rad2deg as rad2deg, rand as rand, rand_like as rand_like, randint as randint,
    randint_like as randint_like, randn as randn, randn_like as randn_like, random_categorical as random_categorical,
    randperm as randperm, range as range, ravel as ravel, real as real, reciprocal as reciprocal,
    reduce_max as reduce_max, reduce_mean as reduce_mean, reduce_min as reduce_min, reduce_sum as reduce_sum,
    relu6 as relu6, remainder as remainder, renorm as renorm, repeat_elements as repeat_elements,
    repeat_interleave as repeat_interleave, reshape as reshape, reverse as reverse,
    reverse_sequence as reverse_sequence, rms_norm as rms_norm, roll as roll, rot90 as rot90, round as round,
    rrelu as rrelu, rsqrt as rsqrt, scalar_to_tensor as scalar_to_tensor, scatter as scatter,
    scatter_add as scatter_add, scatter_max as scatter_max, scatter_min as scatter_min, scatter_mul as scatter_mul,
    scatter_nd as scatter_nd, scatter_nd_add as scatter_nd_add, scatter_nd_max as scatter_nd_max,
    scatter_nd_min as scatter_nd_min, scatter_nd_mul as scatter_nd_mul, scatter_nd_sub as scatter_nd_sub,
    scatter_nd_update as scatter_nd_update, scatter_update as scatter_update, searchsorted as searchsorted,
    select as select, select as where, select_scatter as select_scatter, selu as selu, sequence_mask as sequence_mask,
    sgn as sgn, sgn as sign, shuffle as shuffle, sigmoid as sigmoid, signbit as signbit, silu as silu, sin as sin,
    sinc as sinc, sinh as sinh, slice as slice, slice_scatter as slice_scatter, smooth_l1_loss as smooth_l1_loss,
    soft_margin_loss as soft_margin_loss, softmax as softmax, softmin as softmin, softplus as softplus,
    softshrink as softshrink, softsign as softsign, sort as sort, split as split, sqrt as sqrt, square as square,
    squeeze as squeeze, stack as stack, standard_normal as standard_normal, std as std, std_mean as std_mean,
    strided_slice as strided_slice, sub as sub, sub as tensor_sub, subtract as subtract, sum as sum,
    swapaxes as swapaxes, swapdims as swapdims, swiglu as swiglu, t as t, take as take, tan as tan, tanh as tanh,
    tanhshrink as tanhshrink, tensor_div as tensor_div, tensor_dot as tensor_dot,
    tensor_scatter_add as tensor_scatter_add, tensor_scatter_elements as tensor_scatter_elements,
    tensor_scatter_max as tensor_scatter_max, tensor_scatter_min as tensor_scatter_min,
    tensor_scatter_mul as tensor_scatter_mul, tensor_scatter_sub as tensor_scatter_sub,
    tensor_scatter_update as tensor_scatter_update, tensor_split as tensor_split, threshold as threshold, tile as tile,
    top_k as top_k, topk as topk, trace as trace, transpose as transpose, trapz as trapz, tril as tril,
    tril_indices as tril_indices, triplet_margin_loss as triplet_margin_loss, triu as triu,
    triu_indices as triu_indices, true_divide as true_divide, trunc as trunc, truncate_div as truncate_div,
    truncate_mod as truncate_mod, tuple_to_array as tuple_to_array, unbind as unbind, unfold as unfold,
    uniform as uniform, unique as unique, unique_consecutive as unique_consecutive,
    unsorted_segment_max as unsorted_segment_max, unsorted_segment_min as unsorted_segment_min,
    unsorted_segment_prod as unsorted_segment_prod, unsorted_segment_sum as unsorted_segment_sum,
    unsqueeze as unsqueeze, unstack as unstack, var as var, var_mean as var_mean, vecdot as vecdot,
    vector_norm as vector_norm, vsplit as vsplit, vstack as vstack, xdivy as xdivy, xlogy as xlogy, zeros as zeros,
    zeros_like as zeros_like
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
from . import (
    composite as composite, functional as functional, operations as operations
)

__all__ = [
    "ACos", "Abs", "Acosh", "Adam", "AdamWeightDecay", "AdaptiveAvgPool2D", "AdaptiveAvgPool3D", "Add", "AddN",
    "Addcdiv", "Addcmul", "AllFinite", "AllGather", "AllReduce", "Angle", "ApplyGradientDescent", "ApplyMomentum",
    "ArgMaxWithValue", "ArgMinWithValue", "Argmax", "Argmin", "Asin", "Asinh", "Assign", "AssignAdd", "AssignSub",
    "Atan", "Atan2", "Atanh", "AvgPool", "BCEWithLogitsLoss", "BatchMatMul", "BatchNorm", "BiasAdd",
    "BinaryCrossEntropy", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Broadcast", "BroadcastTo", "CTCLoss", "Cast",
    "Cdist", "CeLU", "Ceil", "Cholesky", "Complex", "ComplexAbs", "Concat", "Conj", "Conv2D", "Conv2DBackpropInput",
    "Conv2DTranspose", "Conv3D", "Conv3DTranspose", "Cos", "Cosh", "Cross", "CumProd", "CumSum", "DType", "Dense",
    "Depend", "DepthToSpace", "Diag", "Digamma", "Div", "DivNoNan", "Dropout", "Einsum", "Elu", "EmbeddingLookup",
    "Equal", "Erf", "Erfc", "Erfinv", "Exp", "ExpandDims", "Expm1", "Eye", "FastGeLU", "Fill", "FillV2", "Flatten",
    "FloatStatus", "Floor", "FloorDiv", "FloorMod", "Gather", "GatherD", "GatherNd", "GeLU", "Ger", "GradOperation",
    "Greater", "GreaterEqual", "GridSampler2D", "GridSampler3D", "HShrink", "HSigmoid", "HSwish", "HookBackward",
    "HyperMap", "IOU", "Identity", "Igamma", "Igammac", "Imag", "InsertGradientOf", "Inv", "Invert", "IsClose",
    "IsFinite", "IsInf", "IsNan", "KLDivLoss", "L2Loss", "L2Normalize", "LRN", "LayerNorm", "Lerp", "Less", "LessEqual",
    "Lgamma", "LinSpace", "Log", "Log1p", "LogSoftmax", "LogicalAnd", "LogicalNot", "LogicalOr", "LogicalXor", "LpNorm",
    "Map", "MaskedFill", "MaskedSelect", "MatMul", "MatrixInverse", "MatrixSolve", "MaxPool", "MaxPool3D", "Maximum",
    "Meshgrid", "Minimum", "MirrorPad", "Mish", "Mod", "Mul", "MulNoNan", "MultiMarginLoss", "MultilabelMarginLoss",
    "MultitypeFuncGraph", "NLLLoss", "NMSWithMask", "Neg", "NonZero", "NotEqual", "OneHot", "Ones", "OnesLike", "PReLU",
    "Pad", "PadV3", "Partial", "Pdist", "Pow", "Primitive", "Print", "ROIAlign", "Range", "Rank", "ReLU", "ReLU6",
    "Real", "RealDiv", "Reciprocal", "ReduceAll", "ReduceAny", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceOp",
    "ReduceProd", "ReduceScatter", "ReduceSum", "Renorm", "Reshape", "ResizeBicubic", "ResizeBilinear",
    "ResizeBilinearV2", "ResizeNearestNeighbor", "ReverseSequence", "ReverseV2", "Rint", "RmsNorm", "Roll", "Round",
    "Rsqrt", "SGD", "ScalarToTensor", "ScatterAdd", "ScatterMax", "ScatterMin", "ScatterMul", "ScatterNd",
    "ScatterNdAdd", "ScatterNdSub", "ScatterNdUpdate", "ScatterSub", "ScatterUpdate", "SeLU", "SearchSorted", "Select",
    "Shape", "Sigmoid", "SigmoidCrossEntropyWithLogits", "Sign", "Sin", "Sinh", "Size", "Slice", "SmoothL1Loss",
    "SoftMarginLoss", "SoftShrink", "Softmax", "SoftmaxCrossEntropyWithLogits", "Softplus", "Softsign", "Sort",
    "SpaceToDepth", "SparseSoftmaxCrossEntropyWithLogits", "Split", "Sqrt", "Square", "SquaredDifference", "Squeeze",
    "Stack", "StandardNormal", "StopGradient", "StridedSlice", "Sub", "Tan", "Tanh", "TensorScatterAdd",
    "TensorScatterMax", "TensorScatterMin", "TensorScatterMul", "TensorScatterSub", "TensorScatterUpdate",
    "TensorShape", "Tile", "TopK", "Transpose", "Tril", "TripletMarginLoss", "Triu", "Trunc", "TruncateDiv",
    "TruncateMod", "TupleToArray", "UniformInt", "UniformReal", "Unique", "UnsortedSegmentMax", "UnsortedSegmentMin",
    "UnsortedSegmentProd", "UnsortedSegmentSum", "Unstack", "Xdivy", "Xlogy", "Zeros", "ZerosLike", "abs", "absolute",
    "accumulate_n", "acos", "acosh", "adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d",
    "adaptive_max_pool1d", "adaptive_max_pool2d", "adaptive_max_pool3d", "add", "addbmm", "addcdiv", "addcmul", "addmm",
    "addmv", "addn", "all", "amax", "amin", "aminmax", "angle", "any", "arange", "arccos", "arccosh", "arcsin",
    "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin", "argsort", "argwhere", "asin", "asinh", "assign",
    "assign_add", "assign_sub", "atan", "atan2", "atanh", "atleast_1d", "atleast_2d", "atleast_3d", "avg_pool1d",
    "avg_pool2d", "avg_pool3d", "baddbmm", "batch_dot", "batch_norm", "bernoulli", "bias_add", "bidense",
    "binary_cross_entropy", "binary_cross_entropy_with_logits", "bincount", "bitwise_and", "bitwise_left_shift",
    "bitwise_or", "bitwise_right_shift", "bitwise_xor", "bmm", "broadcast_to", "bucketize", "cast", "cat", "cdist",
    "ceil", "celu", "channel_shuffle", "cholesky", "cholesky_solve", "chunk", "clamp", "clip", "clip_by_global_norm",
    "clip_by_norm", "clip_by_value", "column_stack", "complex", "concat", "conj", "constexpr", "conv1d", "conv2d",
    "conv3d", "conv3d_transpose", "conv_transpose2d", "copysign", "cos", "cosh", "cosine_embedding_loss",
    "cosine_similarity", "count_nonzero", "cross", "cross_entropy", "ctc_loss", "cummax", "cummin", "cumprod", "cumsum",
    "deepcopy", "deg2rad", "dense", "depend", "diag", "diag_embed", "diagflat", "diagonal", "diff", "digamma", "dist",
    "div", "divide", "dot", "dropout", "dropout1d", "dropout2d", "dropout3d", "dsplit", "dstack", "dtype", "dyn_shape",
    "einsum", "elu", "embedding", "eq", "equal", "erf", "erfc", "erfinv", "exp", "exp2", "expand_dims", "expm1", "eye",
    "fast_gelu", "fill", "flatten", "flip", "fliplr", "flipud", "float_power", "floor", "floor_div", "floor_divide",
    "floor_mod", "floordiv", "floormod", "fmax", "fmin", "fmod", "fold", "frac", "full", "full_like", "gather",
    "gather_d", "gather_elements", "gather_nd", "gaussian_nll_loss", "ge", "gelu", "ger", "get_grad", "glu", "grad",
    "greater", "greater_equal", "grid_sample", "group_norm", "gt", "gumbel_softmax", "hamming_window", "hann_window",
    "hardshrink", "hardsigmoid", "hardswish", "hardtanh", "heaviside", "hinge_embedding_loss", "histc", "hsplit",
    "hstack", "huber_loss", "hypot", "identity", "igamma", "igammac", "imag", "index_add", "index_fill", "index_select",
    "inner", "interpolate", "inv", "inverse", "invert", "iou", "is_complex", "is_floating_point", "is_tensor",
    "isclose", "isfinite", "isinf", "isnan", "isneginf", "isposinf", "jacfwd", "jacrev", "jvp", "kl_div", "kron",
    "l1_loss", "layer_norm", "ldexp", "le", "leaky_relu", "lerp", "less", "less_equal", "lgamma", "linspace", "log",
    "log10", "log1p", "log2", "log_softmax", "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or",
    "logical_xor", "logit", "logsigmoid", "logspace", "logsumexp", "lp_pool1d", "lp_pool2d", "lrn", "lt",
    "margin_ranking_loss", "masked_fill", "masked_select", "matmul", "matrix_band_part", "matrix_norm", "matrix_power",
    "matrix_solve", "max", "max_pool2d", "max_pool3d", "max_unpool1d", "max_unpool2d", "max_unpool3d", "maximum",
    "mean", "median", "meshgrid", "min", "minimum", "mirror_pad", "mish", "mixed_precision_cast", "mm", "moveaxis",
    "movedim", "mse_loss", "msort", "mul", "multi_margin_loss", "multilabel_margin_loss", "multilabel_soft_margin_loss",
    "multinomial", "multiply", "mv", "nan_to_num", "nanmean", "nansum", "narrow", "ne", "neg", "negative", "nll_loss",
    "nonzero", "norm", "normal", "not_equal", "numel", "one_hot", "ones", "ones_like", "outer", "pad", "partial",
    "pdist", "permute", "pixel_shuffle", "pixel_unshuffle", "polar", "positive", "pow", "pows", "prelu", "print_",
    "prod", "quantile", "rad2deg", "rand", "rand_like", "randint", "randint_like", "randn", "randn_like",
    "random_categorical", "randperm", "range", "rank", "ravel", "real", "reciprocal", "reduce_max", "reduce_mean",
    "reduce_min", "reduce_sum", "relu", "relu6", "remainder", "renorm", "repeat_elements", "repeat_interleave",
    "reshape", "reverse", "reverse_sequence", "rms_norm", "roll", "rot90", "round", "rrelu", "rsqrt",
    "scalar_to_tensor", "scatter", "scatter_add", "scatter_max", "scatter_min", "scatter_mul", "scatter_nd",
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

