"""Cells: layers, containers, losses, optimizers and the wrappers of training."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.core.cell import Cell
from mindcc.frontend.exchange.graph_cell import GraphCell
from mindcc.frontend.nn.activations import (
    CELU,
    ELU,
    GELU,
    GLU,
    FastGelu,
    Hardtanh,
    HShrink,
    HSigmoid,
    HSwish,
    LeakyReLU,
    LogSigmoid,
    LogSoftmax,
    Mish,
    PReLU,
    ReLU,
    ReLU6,
    RReLU,
    SeLU,
    Sigmoid,
    SiLU,
    Softmax,
    Softmax2d,
    Softmin,
    SoftShrink,
    Softsign,
    Tanh,
    Tanhshrink,
    Threshold,
    get_activation,
)
from mindcc.frontend.nn.attention import MultiheadAttention
from mindcc.frontend.nn.containers import CellDict, CellList, SequentialCell
from mindcc.frontend.nn.convolution import Conv1d, Conv1dTranspose, Conv2d, Conv2dTranspose, Conv3d, Conv3dTranspose
from mindcc.frontend.nn.dense import BiDense, Dense, Embedding, EmbeddingLookup, Linear
from mindcc.frontend.nn.dropout import Dropout, Dropout1d, Dropout2d, Dropout3d
from mindcc.frontend.nn.losses import (
    BCELoss,
    BCEWithLogitsLoss,
    CosineEmbeddingLoss,
    CrossEntropyLoss,
    CTCLoss,
    DiceLoss,
    GaussianNLLLoss,
    HingeEmbeddingLoss,
    HuberLoss,
    KLDivLoss,
    L1Loss,
    LossBase,
    MAELoss,
    MarginRankingLoss,
    MSELoss,
    MultiLabelSoftMarginLoss,
    MultiMarginLoss,
    NLLLoss,
    PoissonNLLLoss,
    RMSELoss,
    SmoothL1Loss,
    SoftMarginLoss,
    SoftmaxCrossEntropyWithLogits,
    TripletMarginLoss,
)
from mindcc.frontend.nn.normalization import (
    LRN,
    BatchNorm1d,
    BatchNorm2d,
    BatchNorm3d,
    ClipByNorm,
    GroupNorm,
    InstanceNorm1d,
    InstanceNorm2d,
    InstanceNorm3d,
    LayerNorm,
)
from mindcc.frontend.nn.pooling import (
    AdaptiveAvgPool1d,
    AdaptiveAvgPool2d,
    AdaptiveAvgPool3d,
    AdaptiveMaxPool1d,
    AdaptiveMaxPool2d,
    AdaptiveMaxPool3d,
    AvgPool1d,
    AvgPool2d,
    AvgPool3d,
    LPPool1d,
    LPPool2d,
    MaxPool1d,
    MaxPool2d,
    MaxPool3d,
    MaxUnpool1d,
    MaxUnpool2d,
    MaxUnpool3d,
)
from mindcc.frontend.nn.queue import TensorsQueue
from mindcc.frontend.nn.recurrent import GRU, LSTM, RNN, GRUCell, LSTMCell, RNNCell, TimeDistributed
from mindcc.frontend.nn.reshaping import (
    ChannelShuffle,
    ConstantPad1d,
    ConstantPad2d,
    ConstantPad3d,
    Flatten,
    Identity,
    OneHot,
    Pad,
    PixelShuffle,
    PixelUnshuffle,
    ReflectionPad1d,
    ReflectionPad2d,
    ReflectionPad3d,
    ReplicationPad1d,
    ReplicationPad2d,
    ReplicationPad3d,
    Unflatten,
    Unfold,
    Upsample,
    ZeroPad2d,
)
from mindcc.frontend.nn.transformer import (
    Transformer,
    TransformerDecoder,
    TransformerDecoderLayer,
    TransformerEncoder,
    TransformerEncoderLayer,
)
from mindcc.nn import cell, loss, probability, reinforcement
from mindcc.train._metrics import (
    F1,
    MAE,
    MSE,
    Accuracy,
    ConfusionMatrix,
    Fbeta,
    Loss,
    Metric,
    Perplexity,
    Precision,
    Recall,
    Top1CategoricalAccuracy,
    Top5CategoricalAccuracy,
    TopKCategoricalAccuracy,
    get_metric_fn,
    rearrange_inputs,
)
from mindcc.train._optimizers.adaptive import Adadelta, Adagrad, Adam, AdaMax, AdamWeightDecay, Lamb, RMSProp
from mindcc.train._optimizers.base import Optimizer
from mindcc.train._optimizers.descent import SGD, Momentum
from mindcc.train._optimizers.rate_lists import (
    cosine_decay_lr,
    exponential_decay_lr,
    inverse_decay_lr,
    natural_exp_decay_lr,
    piecewise_constant_lr,
    polynomial_decay_lr,
    warmup_lr,
)
from mindcc.train._optimizers.schedules import (
    CosineDecayLR,
    ExponentialDecayLR,
    InverseDecayLR,
    LearningRateSchedule,
    NaturalExpDecayLR,
    PolynomialDecayLR,
    WarmUpLR,
)
from mindcc.train._parallel.reducing import DistributedGradReducer, PipelineGradReducer
from mindcc.train._scaling.managers import DynamicLossScaleUpdateCell, FixedLossScaleUpdateCell
from mindcc.train._wrappers.batches import GradAccumulationCell, MicroBatchInterleaved, PipelineCell
from mindcc.train._wrappers.gradients import ForwardValueAndGrad, ParameterUpdate, WithGradCell
from mindcc.train._wrappers.losses import WithEvalCell, WithLossCell
from mindcc.train._wrappers.steps import TrainOneStepCell, TrainOneStepWithLossScaleCell

__all__ = [  # noqa: RUF022
    "Cell", "cell", "loss", "GraphCell",
    "CELU", "ELU", "FastGelu", "GELU", "GLU", "HShrink", "HSigmoid", "HSwish", "Hardtanh", "LeakyReLU", "LogSigmoid",
    "LogSoftmax", "Mish", "PReLU", "RReLU", "ReLU", "ReLU6", "SeLU", "SiLU", "Sigmoid", "SoftShrink", "Softmax",
    "Softmax2d", "Softmin", "Softsign", "Tanh", "Tanhshrink", "Threshold", "get_activation",
    "MultiheadAttention",
    "CellDict", "CellList", "SequentialCell",
    "Conv1d", "Conv1dTranspose", "Conv2d", "Conv2dTranspose", "Conv3d", "Conv3dTranspose",
    "BiDense", "Dense", "Embedding", "Linear",
    "Dropout", "Dropout1d", "Dropout2d", "Dropout3d",
    "CTCLoss",
    "BCELoss", "BCEWithLogitsLoss", "CosineEmbeddingLoss", "CrossEntropyLoss", "DiceLoss", "GaussianNLLLoss",
    "HingeEmbeddingLoss", "HuberLoss", "KLDivLoss", "L1Loss", "LossBase", "MAELoss", "MSELoss", "MarginRankingLoss",
    "MultiLabelSoftMarginLoss", "MultiMarginLoss", "NLLLoss", "PoissonNLLLoss", "RMSELoss", "SmoothL1Loss",
    "SoftMarginLoss", "SoftmaxCrossEntropyWithLogits", "TripletMarginLoss",
    "BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "ClipByNorm", "GroupNorm", "InstanceNorm1d", "InstanceNorm2d",
    "InstanceNorm3d", "LRN", "LayerNorm",
    "AdaptiveAvgPool1d", "AdaptiveAvgPool2d", "AdaptiveAvgPool3d", "AdaptiveMaxPool1d", "AdaptiveMaxPool2d",
    "AdaptiveMaxPool3d", "AvgPool1d", "AvgPool2d", "AvgPool3d", "LPPool1d", "LPPool2d", "MaxPool1d", "MaxPool2d",
    "MaxPool3d", "MaxUnpool1d", "MaxUnpool2d", "MaxUnpool3d",
    "EmbeddingLookup", "TensorsQueue", "probability", "reinforcement",
    "GRU", "GRUCell", "LSTM", "LSTMCell", "RNN", "RNNCell", "TimeDistributed",
    "ChannelShuffle", "ConstantPad1d", "ConstantPad2d", "ConstantPad3d", "Flatten", "Identity", "OneHot", "Pad",
    "PixelShuffle", "PixelUnshuffle", "ReflectionPad1d", "ReflectionPad2d", "ReflectionPad3d", "ReplicationPad1d",
    "ReplicationPad2d", "ReplicationPad3d", "Unflatten", "Unfold", "Upsample", "ZeroPad2d",
    "Transformer", "TransformerDecoder", "TransformerDecoderLayer", "TransformerEncoder", "TransformerEncoderLayer",
    "Adadelta", "Adagrad", "Adam", "AdaMax", "AdamWeightDecay", "Lamb", "RMSProp", "Optimizer", "SGD", "Momentum",
    "cosine_decay_lr", "exponential_decay_lr", "inverse_decay_lr", "natural_exp_decay_lr", "piecewise_constant_lr",
    "polynomial_decay_lr", "warmup_lr",
    "CosineDecayLR", "ExponentialDecayLR", "InverseDecayLR", "LearningRateSchedule", "NaturalExpDecayLR",
    "PolynomialDecayLR", "WarmUpLR",
    "DynamicLossScaleUpdateCell", "FixedLossScaleUpdateCell", "GradAccumulationCell", "MicroBatchInterleaved",
    "PipelineCell", "ForwardValueAndGrad", "ParameterUpdate", "WithGradCell", "WithEvalCell", "WithLossCell",
    "TrainOneStepCell", "TrainOneStepWithLossScaleCell", "DistributedGradReducer", "PipelineGradReducer",
    "Accuracy", "ConfusionMatrix", "F1", "Fbeta", "Loss", "MAE", "MSE", "Metric", "Perplexity", "Precision", "Recall",
    "Top1CategoricalAccuracy", "Top5CategoricalAccuracy", "TopKCategoricalAccuracy", "get_metric_fn",
    "rearrange_inputs",
]  # fmt: skip
__getattr__ = _refusing(__name__)
