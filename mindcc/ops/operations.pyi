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
from mindcc._tracing.custom_gradients import (
    HookBackward, InsertGradientOf
)
from mindcc.ops.primitive import (
    Primitive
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
    "Flatten", "Floor", "FloorDiv", "FloorMod", "Gather", "GatherD", "GatherNd", "GeLU", "Ger", "Greater",
    "GreaterEqual", "HShrink", "HSigmoid", "HSwish", "HookBackward", "Identity", "Igamma", "Igammac", "Imag",
    "InsertGradientOf", "Inv", "Invert", "IsClose", "IsFinite", "IsInf", "IsNan", "KLDivLoss", "L2Loss", "L2Normalize",
    "LRN", "LayerNorm", "Lerp", "Less", "LessEqual", "Lgamma", "LinSpace", "Log", "Log1p", "LogSoftmax", "LogicalAnd",
    "LogicalNot", "LogicalOr", "LogicalXor", "LpNorm", "MaskedFill", "MaskedSelect", "MatMul", "MaxPool", "Maximum",
    "Meshgrid", "Minimum", "MirrorPad", "Mish", "Mod", "Mul", "MulNoNan", "NLLLoss", "Neg", "NonZero", "NotEqual",
    "OneHot", "Ones", "OnesLike", "PReLU", "Pad", "Partial", "Pow", "Primitive", "Print", "Range", "Rank", "ReLU",
    "ReLU6", "Real", "RealDiv", "Reciprocal", "ReduceAll", "ReduceAny", "ReduceMax", "ReduceMean", "ReduceMin",
    "ReduceOp", "ReduceProd", "ReduceScatter", "ReduceSum", "Reshape", "ResizeBicubic", "ResizeBilinear",
    "ResizeBilinearV2", "ResizeNearestNeighbor", "ReverseSequence", "ReverseV2", "Rint", "Roll", "Round", "Rsqrt",
    "SGD", "ScalarToTensor", "ScatterAdd", "ScatterMax", "ScatterMin", "ScatterMul", "ScatterNd", "ScatterNdAdd",
    "ScatterNdSub", "ScatterNdUpdate", "ScatterSub", "ScatterUpdate", "SeLU", "SearchSorted", "Select", "Shape",
    "Sigmoid", "SigmoidCrossEntropyWithLogits", "Sign", "Sin", "Sinh", "Size", "Slice", "SmoothL1Loss", "SoftShrink",
    "Softmax", "SoftmaxCrossEntropyWithLogits", "Softplus", "Softsign", "Sort", "SpaceToDepth",
    "SparseSoftmaxCrossEntropyWithLogits", "Split", "Sqrt", "Square", "SquaredDifference", "Squeeze", "Stack",
    "StandardNormal", "StopGradient", "StridedSlice", "Sub", "Tan", "Tanh", "TensorScatterAdd", "TensorScatterMax",
    "TensorScatterMin", "TensorScatterMul", "TensorScatterSub", "TensorScatterUpdate", "TensorShape", "Tile", "TopK",
    "Transpose", "Tril", "Triu", "Trunc", "TruncateDiv", "TruncateMod", "TupleToArray", "UniformInt", "UniformReal",
    "Unique", "UnsortedSegmentMax", "UnsortedSegmentMin", "UnsortedSegmentProd", "UnsortedSegmentSum", "Unstack",
    "Xdivy", "Xlogy", "Zeros", "ZerosLike"
]

