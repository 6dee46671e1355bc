"""The primitive classes of `mindcc.ops`."""

from mindcc._absent import offered, refuse_absent
from mindcc._tracing.custom_gradients import HookBackward, InsertGradientOf
from mindcc.ops.classes.arrays import (
    ArgMaxWithValue, ArgMinWithValue, Argmax, Argmin, BatchMatMul, BroadcastTo, Concat, CumProd, CumSum, DType, Diag,
    Einsum, EmbeddingLookup, ExpandDims, Eye, Fill, FillV2, Flatten, Gather, GatherD, GatherNd, Ger, Identity, LinSpace,
    LpNorm, MaskedSelect, MatMul, Meshgrid, MirrorPad, NonZero, OneHot, Ones, OnesLike, Pad, Range, Rank, ReduceAll,
    ReduceAny, ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum, Reshape, ReverseSequence, ReverseV2, Roll,
    ScalarToTensor, ScatterNd, SearchSorted, Shape, Size, Slice, Sort, Split, Squeeze, Stack, StandardNormal,
    StridedSlice, TensorScatterAdd, TensorScatterMax, TensorScatterMin, TensorScatterMul, TensorScatterSub,
    TensorScatterUpdate, TensorShape, Tile, TopK, Transpose, Tril, Triu, TupleToArray, UniformInt, UniformReal, Unique,
    UnsortedSegmentMax, UnsortedSegmentMin, UnsortedSegmentProd, UnsortedSegmentSum, Unstack, Zeros, ZerosLike,
)  # fmt: skip
from mindcc.ops.classes.effects import (
    Adam, AdamWeightDecay, ApplyGradientDescent, ApplyMomentum, Assign, AssignAdd, AssignSub, Depend, Partial, Print,
    SGD, ScatterAdd, ScatterMax, ScatterMin, ScatterMul, ScatterNdAdd, ScatterNdSub, ScatterNdUpdate, ScatterSub,
    ScatterUpdate, StopGradient,
)  # fmt: skip
from mindcc.ops.classes.elementwise import (
    ACos, Abs, Acosh, Add, AddN, Addcdiv, Addcmul, Angle, Asin, Asinh, Atan, Atan2, Atanh, BitwiseAnd, BitwiseOr,
    BitwiseXor, Cast, Ceil, Complex, ComplexAbs, Conj, Cos, Cosh, Digamma, Div, DivNoNan, Equal, Erf, Erfc, Exp, Expm1,
    Floor, FloorDiv, FloorMod, Greater, GreaterEqual, Igamma, Igammac, Imag, Inv, Invert, IsClose, IsFinite, IsInf,
    IsNan, Lerp, Less, LessEqual, Lgamma, Log, Log1p, LogicalAnd, LogicalNot, LogicalOr, LogicalXor, MaskedFill,
    Maximum, Minimum, Mod, Mul, MulNoNan, Neg, NotEqual, Pow, Real, RealDiv, Reciprocal, Rint, Round, Rsqrt, Select,
    Sign, Sin, Sinh, Sqrt, Square, SquaredDifference, Sub, Tan, Trunc, TruncateDiv, TruncateMod, Xdivy, Xlogy,
)  # fmt: skip
from mindcc.ops.classes.neural import (
    AdaptiveAvgPool2D, AdaptiveAvgPool3D, AvgPool, BCEWithLogitsLoss, BatchNorm, BiasAdd, BinaryCrossEntropy, CeLU,
    Conv2D, Conv2DBackpropInput, Conv2DTranspose, Conv3D, Conv3DTranspose, Dense, DepthToSpace, Dropout, Elu, FastGeLU,
    GeLU, HShrink, HSigmoid, HSwish, KLDivLoss, L2Loss, L2Normalize, LRN, LayerNorm, LogSoftmax, MaxPool, Mish, NLLLoss,
    PReLU, ReLU, ReLU6, ResizeBicubic, ResizeBilinear, ResizeBilinearV2, ResizeNearestNeighbor, SeLU, Sigmoid,
    SigmoidCrossEntropyWithLogits, SmoothL1Loss, SoftShrink, Softmax, SoftmaxCrossEntropyWithLogits, Softplus, Softsign,
    SpaceToDepth, SparseSoftmaxCrossEntropyWithLogits, Tanh,
)  # fmt: skip
from mindcc.ops.classes.distances import (
    Cdist, Cholesky, Cross, MatrixInverse, MatrixSolve, MultilabelMarginLoss, MultiMarginLoss, Pdist, Renorm,
    SoftMarginLoss, TripletMarginLoss,
)  # fmt: skip
from mindcc.ops.classes.elementwise import AllFinite, Erfinv, FloatStatus
from mindcc.ops.classes.neural import MaxPool3D, PadV3, RmsNorm
from mindcc.ops.classes.vision import IOU, CTCLoss, GridSampler2D, GridSampler3D, NMSWithMask, ROIAlign
from mindcc.ops.collectives import AllGather, AllReduce, Broadcast, ReduceOp, ReduceScatter
from mindcc.ops.primitive import Primitive

__all__ = offered(globals())
refuse_absent(__name__, "mindcc.ops")
