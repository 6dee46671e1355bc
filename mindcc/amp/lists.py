"""Which layers and operators run in which precision. Operators go by the names of MindSpore's primitives."""

from mindcc import ops
from mindcc.nn.layer import convolution, dense, normalization, recurrent

_WHITE_CELLS = (
    convolution.Conv1d, convolution.Conv2d, convolution.Conv3d,
    convolution.Conv1dTranspose, convolution.Conv2dTranspose, convolution.Conv3dTranspose,
    dense.Dense, recurrent.LSTMCell, recurrent.RNNCell, recurrent.GRUCell,
)  # fmt: skip
_WHITE_PRIMITIVES = (
    ops.Conv2D, ops.Conv3D, ops.Conv2DTranspose, ops.Conv3DTranspose, ops.Conv2DBackpropInput,
    ops.MatMul, ops.BatchMatMul, ops.PReLU, ops.ReLU, ops.Ger,
)  # fmt: skip

_LOWERED = """
    Conv2D Conv3D Conv2DTranspose Conv3DTranspose Convolution Conv2DExt Conv3DExt ConvTranspose2D MatMul MatMulExt
    BatchMatMul BatchMatMulExt PReLU Einsum Dense Addmm Addbmm Addmv Baddbmm Mv
"""
_RAISED = """
    Pow ACos Asin Cosh Sinh Tan Erfinv Exp Expm1 Log Log1p Log2 Log10 Reciprocal Rsqrt Softplus SoftplusExt Softmax
    LogSoftmax LogSoftmaxExt LayerNorm LayerNormExt BatchNorm BatchNormExt GroupNorm KLDivLoss SmoothL1Loss
    MultilabelMarginLoss SoftMarginLoss TripletMarginLoss MultiMarginLoss BCEWithLogitsLoss L1LossExt MSELossExt
    NLLLoss NLLLoss2d Pdist Cdist Renorm Norm ReduceProd ProdExt SumExt CumProd CumSum CumsumExt
"""
_PROMOTED = "Addcdiv Addcmul Cross Dot GridSampler2D GridSampler3D BiasAdd AddN Concat"
_MASKING = "MaskedFill Select Add Sub Mul masked_fill where select add sub mul full_like"

LOWERED, RAISED, PROMOTED = (frozenset(names.split()) for names in (_LOWERED, _RAISED, _PROMOTED))
"""Level "auto" casts the operands of these to the low type, to float32, and to the widest among them."""

MASKING = frozenset(_MASKING.split())
"""The primitives and functions that bring a mask value into a tensor."""


def get_white_list() -> list[type]:
    """The classes of the cells and primitives that level O1 runs in the low type, as a new list."""
    return [*_WHITE_CELLS, *_WHITE_PRIMITIVES]


def get_black_list() -> list[type]:
    """The classes of the cells that level O2 keeps in float32, as a new list."""
    return [normalization.BatchNorm1d, normalization.BatchNorm2d, normalization.BatchNorm3d, normalization.LayerNorm]
