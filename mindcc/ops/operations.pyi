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
from mindcc._tracing.custom_gradients import (
    HookBackward as HookBackward, InsertGradientOf as InsertGradientOf
)
from mindcc.ops.primitive import (
    Primitive as Primitive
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
    "FloatStatus", "Floor", "FloorDiv", "FloorMod", "Gather", "GatherD", "GatherNd", "GeLU", "Ger", "Greater",
    "GreaterEqual", "GridSampler2D", "GridSampler3D", "HShrink", "HSigmoid", "HSwish", "HookBackward", "IOU",
    "Identity", "Igamma", "Igammac", "Imag", "InsertGradientOf", "Inv", "Invert", "IsClose", "IsFinite", "IsInf",
    "IsNan", "KLDivLoss", "L2Loss", "L2Normalize", "LRN", "LayerNorm", "Lerp", "Less", "LessEqual", "Lgamma",
    "LinSpace", "Log", "Log1p", "LogSoftmax", "LogicalAnd", "LogicalNot", "LogicalOr", "LogicalXor", "LpNorm",
    "MaskedFill", "MaskedSelect", "MatMul", "MatrixInverse", "MatrixSolve", "MaxPool", "MaxPool3D", "Maximum",
    "Meshgrid", "Minimum", "MirrorPad", "Mish", "Mod", "Mul", "MulNoNan", "MultiMarginLoss", "MultilabelMarginLoss",
    "NLLLoss", "NMSWithMask", "Neg", "NonZero", "NotEqual", "OneHot", "Ones", "OnesLike", "PReLU", "Pad", "PadV3",
    "Partial", "Pdist", "Pow", "Primitive", "Print", "ROIAlign", "Range", "Rank", "ReLU", "ReLU6", "Real", "RealDiv",
    "Reciprocal", "ReduceAll", "ReduceAny", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceOp", "ReduceProd",
    "ReduceScatter", "ReduceSum", "Renorm", "Reshape", "ResizeBicubic", "ResizeBilinear", "ResizeBilinearV2",
    "ResizeNearestNeighbor", "ReverseSequence", "ReverseV2", "Rint", "RmsNorm", "Roll", "Round", "Rsqrt", "SGD",
    "ScalarToTensor", "ScatterAdd", "ScatterMax", "ScatterMin", "ScatterMul", "ScatterNd", "ScatterNdAdd",
    "ScatterNdSub", "ScatterNdUpdate", "ScatterSub", "ScatterUpdate", "SeLU", "SearchSorted", "Select", "Shape",
    "Sigmoid", "SigmoidCrossEntropyWithLogits", "Sign", "Sin", "Sinh", "Size", "Slice", "SmoothL1Loss",
    "SoftMarginLoss", "SoftShrink", "Softmax", "SoftmaxCrossEntropyWithLogits", "Softplus", "Softsign", "Sort",
    "SpaceToDepth", "SparseSoftmaxCrossEntropyWithLogits", "Split", "Sqrt", "Square", "SquaredDifference", "Squeeze",
    "Stack", "StandardNormal", "StopGradient", "StridedSlice", "Sub", "Tan", "Tanh", "TensorScatterAdd",
    "TensorScatterMax", "TensorScatterMin", "TensorScatterMul", "TensorScatterSub", "TensorScatterUpdate",
    "TensorShape", "Tile", "TopK", "Transpose", "Tril", "TripletMarginLoss", "Triu", "Trunc", "TruncateDiv",
    "TruncateMod", "TupleToArray", "UniformInt", "UniformReal", "Unique", "UnsortedSegmentMax", "UnsortedSegmentMin",
    "UnsortedSegmentProd", "UnsortedSegmentSum", "Unstack", "Xdivy", "Xlogy", "Zeros", "ZerosLike"
]

