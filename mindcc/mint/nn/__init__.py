"""Layers with PyTorch's arguments, defaults and parameter names."""

from mindcc._absent import refuse_absent
from mindcc.nn.layer.activations import HShrink as Hardshrink
from mindcc.nn.layer.activations import HSigmoid as Hardsigmoid
from mindcc.nn.layer.activations import HSwish as Hardswish
from mindcc.nn.layer.activations import LogSigmoid, Mish, Sigmoid, Tanh
from mindcc.nn.layer.activations import SeLU as SELU
from mindcc.nn.layer.activations import SoftShrink as Softshrink
from mindcc.nn.layer.dense import Linear
from mindcc.nn.loss.loss import BCELoss, CosineEmbeddingLoss, CrossEntropyLoss, NLLLoss, SoftMarginLoss
from mindcc.mint.nn.layers import (
    ELU, GELU, GLU, AvgPool1d, AvgPool2d, AvgPool3d, BatchNorm1d, BatchNorm2d, BatchNorm3d, BCEWithLogitsLoss, Conv1d,
    Conv2d, Conv3d, ConvTranspose2d, Dropout, Dropout2d, Embedding, Fold, GroupNorm, Hardtanh, KLDivLoss, L1Loss,
    LayerNorm, LogSoftmax, MaxPool2d, MSELoss, PReLU, ReLU, ReLU6, SiLU, SmoothL1Loss, Softmax, Threshold, Unfold,
    Upsample,
)  # fmt: skip
from mindcc.nn.layer.pooling import (
    AdaptiveAvgPool1d, AdaptiveAvgPool2d, AdaptiveAvgPool3d, AdaptiveMaxPool1d, AdaptiveMaxPool2d, MaxUnpool2d,
)  # fmt: skip
from mindcc.nn.layer.reshaping import (
    ConstantPad1d, ConstantPad2d, ConstantPad3d, Flatten, Identity, PixelShuffle, ReflectionPad1d, ReflectionPad2d,
    ReflectionPad3d, ReplicationPad1d, ReplicationPad2d, ReplicationPad3d, ZeroPad2d,
)  # fmt: skip
from mindcc.mint.nn import functional

__all__ = [
    "ELU", "GELU", "GLU", "SELU", "AdaptiveAvgPool1d", "AdaptiveAvgPool2d", "AdaptiveAvgPool3d", "AdaptiveMaxPool1d",
    "AdaptiveMaxPool2d", "AvgPool1d", "AvgPool2d", "AvgPool3d", "BCELoss", "BCEWithLogitsLoss", "BatchNorm1d",
    "BatchNorm2d", "BatchNorm3d", "ConstantPad1d", "ConstantPad2d", "ConstantPad3d", "Conv1d", "Conv2d", "Conv3d",
    "ConvTranspose2d", "CosineEmbeddingLoss", "CrossEntropyLoss", "Dropout", "Dropout2d", "Embedding", "Flatten",
    "Fold", "GroupNorm", "Hardshrink", "Hardsigmoid", "Hardswish", "Hardtanh", "Identity", "KLDivLoss", "L1Loss",
    "LayerNorm", "Linear", "LogSigmoid", "LogSoftmax", "MSELoss", "MaxPool2d", "MaxUnpool2d", "Mish", "NLLLoss",
    "PReLU", "PixelShuffle", "ReLU", "ReLU6", "ReflectionPad1d", "ReflectionPad2d", "ReflectionPad3d",
    "ReplicationPad1d", "ReplicationPad2d", "ReplicationPad3d", "SiLU", "Sigmoid", "SmoothL1Loss", "SoftMarginLoss",
    "Softmax", "Softshrink", "Tanh", "Threshold", "Unfold", "Upsample", "ZeroPad2d", "functional",
]  # fmt: skip
refuse_absent(__name__)
