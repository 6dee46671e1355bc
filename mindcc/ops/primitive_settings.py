"""The arguments of the constructors of primitives, each written as the signature of a function that does nothing."""

from collections.abc import Callable

from mindcc._tensor.dtype import int32, int64

_WITHOUT_SETTINGS = """
    ACos Abs Acosh Add AddN Addcdiv Addcmul ApplyGradientDescent Asin Asinh Assign AssignAdd AssignSub Atan Atan2 Atanh
    BitwiseAnd BitwiseOr BitwiseXor Cast Ceil Cos Cosh DType Dense Depend Diag Div DivNoNan EmbeddingLookup Equal Erf
    Erfc Exp ExpandDims Expm1 Eye FastGeLU Fill FillV2 Flatten Floor FloorDiv FloorMod GatherD GatherNd GeLU Ger Greater
    GreaterEqual HSigmoid HSwish Identity Inv Invert IsFinite IsInf IsNan L2Loss Lerp Less LessEqual LinSpace Log Log1p
    LogicalAnd LogicalNot LogicalOr LogicalXor MaskedFill MaskedSelect Maximum Minimum Mish Mod Mul MulNoNan Neg NonZero
    NotEqual Ones OnesLike PReLU Partial Pow Rank ReLU ReLU6 RealDiv Reciprocal Reshape Rint Round Rsqrt ScalarToTensor
    ScatterNd SeLU Select Shape Sigmoid SigmoidCrossEntropyWithLogits Sign Sin Sinh Size Slice
    SoftmaxCrossEntropyWithLogits Softplus Softsign Sqrt Square SquaredDifference StopGradient Sub Tan Tanh
    TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterMul TensorScatterSub TensorScatterUpdate TensorShape
    Tile Transpose Trunc TruncateDiv TruncateMod TupleToArray Unique UnsortedSegmentMax UnsortedSegmentMin
    UnsortedSegmentProd UnsortedSegmentSum Xdivy Xlogy Zeros ZerosLike
    Angle Complex ComplexAbs Conj Digamma Igamma Igammac Imag Lgamma Print Real
"""

SETTINGS: dict[str, Callable[..., object]] = {
    _WITHOUT_SETTINGS: lambda: (),
    "Adam": lambda use_locking=False, use_nesterov=False: (),
    "AdamWeightDecay ScatterAdd ScatterMax ScatterMin ScatterMul ScatterSub": lambda use_locking=False: (),
    "AdaptiveAvgPool2D AdaptiveAvgPool3D": lambda output_size: (),
    "ApplyMomentum": lambda use_nesterov=False, use_locking=False, gradient_scale=1.0: (),
    "ArgMaxWithValue ArgMinWithValue": lambda axis=0, keep_dims=False: (),
    "Argmax Argmin": lambda axis=-1, output_type=int32: (),
    "AvgPool MaxPool": lambda kernel_size=1, strides=1, pad_mode="valid", data_format="NCHW": (),
    "BCEWithLogitsLoss BinaryCrossEntropy KLDivLoss": lambda reduction="mean": (),
    "BatchMatMul MatMul": lambda transpose_a=False, transpose_b=False: (),
    "BatchNorm": lambda is_training=False, epsilon=1e-5, momentum=0.1, data_format="NCHW": (),
    "BiasAdd": lambda data_format="NCHW": (),
    "BroadcastTo": lambda shape: (),
    "CeLU Elu": lambda alpha=1.0: (),
    "Concat Stack Unstack": lambda axis=0: (),
    "Conv2D": (
        lambda out_channel, kernel_size, mode=1, pad_mode="valid", pad=0, stride=1, dilation=1, group=1,
        data_format="NCHW": ()
    ),
    "Conv2DBackpropInput Conv2DTranspose": (
        lambda out_channel, kernel_size, pad_mode="valid", pad=0, pad_list=None, mode=1, stride=1, dilation=1, group=1,
        data_format="NCHW": ()
    ),
    "Conv3D": (
        lambda out_channel, kernel_size, mode=1, pad_mode="valid", pad=0, stride=1, dilation=1, group=1,
        data_format="NCDHW": ()
    ),
    "Conv3DTranspose": (
        lambda in_channel, out_channel, kernel_size, mode=1, pad_mode="valid", pad=0, stride=1, dilation=1, group=1,
        output_padding=0, data_format="NCDHW": ()
    ),
    "CumProd CumSum": lambda exclusive=False, reverse=False: (),
    "DepthToSpace SpaceToDepth": lambda block_size: (),
    "Dropout": lambda keep_prob=0.5, Seed0=0, Seed1=0: (),
    "Einsum": lambda equation: (),
    "Gather": lambda batch_dims=0: (),
    "HShrink SoftShrink": lambda lambd=0.5: (),
    "IsClose": lambda rtol=1e-5, atol=1e-8, equal_nan=False: (),
    "L2Normalize": lambda axis=0, epsilon=1e-4: (),
    "LRN": lambda depth_radius=5, bias=1.0, alpha=1.0, beta=0.5, norm_region="ACROSS_CHANNELS": (),
    "LayerNorm": lambda begin_norm_axis=1, begin_params_axis=1, epsilon=1e-7: (),
    "LogSoftmax OneHot Softmax": lambda axis=-1: (),
    "LpNorm": lambda axis, p=2, keep_dims=False, epsilon=1e-12: (),
    "Meshgrid": lambda indexing="xy": (),
    "MirrorPad": lambda mode="REFLECT": (),
    "NLLLoss": lambda reduction="mean", ignore_index=-100: (),
    "Pad": lambda paddings: (),
    "Range": lambda maxlen=1_000_000: (),
    "ReduceAll ReduceAny ReduceMax ReduceMean ReduceMin ReduceProd": lambda keep_dims=False: (),
    "ReduceSum": lambda keep_dims=False, skip_mode=False: (),
    "ResizeBicubic ResizeBilinearV2": lambda align_corners=False, half_pixel_centers=False: (),
    "ResizeBilinear ResizeNearestNeighbor": lambda size, align_corners=False, half_pixel_centers=False: (),
    "ReverseSequence": lambda seq_dim, batch_dim=0: (),
    "ReverseV2": lambda axis: (),
    "Roll": lambda shifts, dims=None: (),
    "SGD": lambda dampening=0.0, weight_decay=0.0, nesterov=False: (),
    "ScatterNdAdd ScatterNdSub": lambda use_locking=False: (),
    "ScatterNdUpdate ScatterUpdate": lambda use_locking=True: (),
    "SearchSorted": lambda dtype=int64, right=False: (),
    "SmoothL1Loss": lambda beta=1.0, reduction="none": (),
    "Sort": lambda axis=-1, descending=False: (),
    "SparseSoftmaxCrossEntropyWithLogits": lambda is_grad=False: (),
    "Split": lambda axis=0, output_num=1: (),
    "Squeeze": lambda axis=(): (),
    "StandardNormal UniformInt UniformReal": lambda seed=0, seed2=0: (),
    "StridedSlice": lambda begin_mask=0, end_mask=0, ellipsis_mask=0, new_axis_mask=0, shrink_axis_mask=0: (),
    "TopK": lambda sorted=True: (),
    "Tril Triu": lambda diagonal=0: (),
}  # fmt: skip
