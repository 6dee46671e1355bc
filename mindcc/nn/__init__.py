"""Cells: layers, containers, losses, optimizers and the wrappers of training."""

from mindcc._absent import refuse_absent
from mindcc._tracing.cell import Cell
from mindcc._exchange.graph_cell import GraphCell
from mindcc.nn.layer.activations import (
    CELU, ELU, GELU, GLU, FastGelu, Hardtanh, HShrink, HSigmoid, HSwish, LeakyReLU, LogSigmoid, LogSoftmax, Mish, PReLU,
    ReLU, ReLU6, RReLU, SeLU, Sigmoid, SiLU, Softmax, Softmax2d, Softmin, SoftShrink, Softsign, Tanh, Tanhshrink,
    Threshold, get_activation,
)  # fmt: skip
from mindcc.nn.layer.containers import CellDict, CellList, SequentialCell
from mindcc.nn.layer.convolution import Conv1d, Conv1dTranspose, Conv2d, Conv2dTranspose, Conv3d, Conv3dTranspose
from mindcc.nn.layer.dense import BiDense, Dense, Embedding, EmbeddingLookup, Linear
from mindcc.nn.layer.dropout import Dropout, Dropout1d, Dropout2d, Dropout3d
from mindcc.nn.loss.loss import (
    BCELoss, BCEWithLogitsLoss, CosineEmbeddingLoss, CrossEntropyLoss, CTCLoss, DiceLoss, GaussianNLLLoss,
    HingeEmbeddingLoss, HuberLoss, KLDivLoss, L1Loss, LossBase, MAELoss, MarginRankingLoss, MSELoss,
    MultiLabelSoftMarginLoss, MultiMarginLoss, NLLLoss, PoissonNLLLoss, RMSELoss, SmoothL1Loss, SoftMarginLoss,
    SoftmaxCrossEntropyWithLogits, TripletMarginLoss,
)  # fmt: skip
from mindcc.nn.layer.normalization import (
    LRN, BatchNorm1d, BatchNorm2d, BatchNorm3d, ClipByNorm, GroupNorm, InstanceNorm1d, InstanceNorm2d, InstanceNorm3d,
    LayerNorm, SyncBatchNorm,
)  # fmt: skip
from mindcc.nn.layer.pooling import (
    AdaptiveAvgPool1d, AdaptiveAvgPool2d, AdaptiveAvgPool3d, AdaptiveMaxPool1d, AdaptiveMaxPool2d, AdaptiveMaxPool3d,
    AvgPool1d, AvgPool2d, AvgPool3d, LPPool1d, LPPool2d, MaxPool1d, MaxPool2d, MaxPool3d, MaxUnpool1d, MaxUnpool2d,
    MaxUnpool3d,
)  # fmt: skip
from mindcc.nn.reinforcement import TensorsQueue
from mindcc.nn.layer.recurrent import GRU, LSTM, RNN, GRUCell, LSTMCell, RNNCell, TimeDistributed
from mindcc.nn.layer.reshaping import (
    ChannelShuffle, ConstantPad1d, ConstantPad2d, ConstantPad3d, Flatten, Identity, OneHot, Pad, PixelShuffle,
    PixelUnshuffle, ReflectionPad1d, ReflectionPad2d, ReflectionPad3d, ReplicationPad1d, ReplicationPad2d,
    ReplicationPad3d, Unflatten, Unfold, Upsample, ZeroPad2d,
)  # fmt: skip
from mindcc.nn.layer.transformer import (
    MultiheadAttention, Transformer, TransformerDecoder, TransformerDecoderLayer, TransformerEncoder,
    TransformerEncoderLayer,
)  # fmt: skip
from mindcc.nn import cell, loss, probability, reinforcement
from mindcc.nn.metrics import (
    F1, MAE, MSE, Accuracy, ConfusionMatrix, Fbeta, Loss, Metric, Perplexity, Precision, Recall,
    Top1CategoricalAccuracy, Top5CategoricalAccuracy, TopKCategoricalAccuracy, get_metric_fn, rearrange_inputs,
)  # fmt: skip
from mindcc.nn.optim.base import Optimizer, opt_init_args_register
from mindcc.nn.optim.optimizers import SGD, Adadelta, Adagrad, Adam, AdaMax, AdamWeightDecay, Lamb, Momentum, RMSProp
from mindcc.nn.optim.schedules import (
    CosineDecayLR, ExponentialDecayLR, InverseDecayLR, LearningRateSchedule, NaturalExpDecayLR, PolynomialDecayLR,
    WarmUpLR, cosine_decay_lr, exponential_decay_lr, inverse_decay_lr, natural_exp_decay_lr, piecewise_constant_lr,
    polynomial_decay_lr, warmup_lr,
)  # fmt: skip
from mindcc.nn.optim.curvature import thor
from mindcc.nn.wrap.feeding import GetNextSingleOp, VirtualDatasetCellTriple
from mindcc._parallel.reducing import DistributedGradReducer, PipelineGradReducer
from mindcc.nn.wrap.loss_scale import DynamicLossScaleUpdateCell, FixedLossScaleUpdateCell
from mindcc.nn.wrap.batches import GradAccumulationCell, MicroBatchInterleaved, PipelineCell
from mindcc.nn.wrap.gradients import ForwardValueAndGrad, ParameterUpdate, WithGradCell
from mindcc.nn.wrap.losses import WithEvalCell, WithLossCell
from mindcc.nn.wrap.steps import TrainOneStepCell, TrainOneStepWithLossScaleCell

__all__ = [
    "Cell", "cell", "loss", "GraphCell", "CELU", "ELU", "FastGelu", "GELU", "GLU", "HShrink", "HSigmoid", "HSwish",
    "Hardtanh", "LeakyReLU", "LogSigmoid", "LogSoftmax", "Mish", "PReLU", "RReLU", "ReLU", "ReLU6", "SeLU", "SiLU",
    "Sigmoid", "SoftShrink", "Softmax", "Softmax2d", "Softmin", "Softsign", "Tanh", "Tanhshrink", "Threshold",
    "get_activation", "MultiheadAttention", "CellDict", "CellList", "SequentialCell", "Conv1d", "Conv1dTranspose",
    "Conv2d", "Conv2dTranspose", "Conv3d", "Conv3dTranspose", "BiDense", "Dense", "Embedding", "Linear", "Dropout",
    "Dropout1d", "Dropout2d", "Dropout3d", "CTCLoss", "BCELoss", "BCEWithLogitsLoss", "CosineEmbeddingLoss",
    "CrossEntropyLoss", "DiceLoss", "GaussianNLLLoss", "HingeEmbeddingLoss", "HuberLoss", "KLDivLoss", "L1Loss",
    "LossBase", "MAELoss", "MSELoss", "MarginRankingLoss", "MultiLabelSoftMarginLoss", "MultiMarginLoss", "NLLLoss",
    "PoissonNLLLoss", "RMSELoss", "SmoothL1Loss", "SoftMarginLoss", "SoftmaxCrossEntropyWithLogits",
    "TripletMarginLoss", "BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "ClipByNorm", "GroupNorm", "InstanceNorm1d",
    "InstanceNorm2d", "InstanceNorm3d", "LRN", "LayerNorm", "AdaptiveAvgPool1d", "AdaptiveAvgPool2d",
    "AdaptiveAvgPool3d", "AdaptiveMaxPool1d", "AdaptiveMaxPool2d", "AdaptiveMaxPool3d", "AvgPool1d", "AvgPool2d",
    "AvgPool3d", "LPPool1d", "LPPool2d", "MaxPool1d", "MaxPool2d", "MaxPool3d", "MaxUnpool1d", "MaxUnpool2d",
    "MaxUnpool3d", "EmbeddingLookup", "TensorsQueue", "probability", "reinforcement", "GRU", "GRUCell", "LSTM",
    "LSTMCell", "RNN", "RNNCell", "TimeDistributed", "ChannelShuffle", "ConstantPad1d", "ConstantPad2d",
    "ConstantPad3d", "Flatten", "Identity", "OneHot", "Pad", "PixelShuffle", "PixelUnshuffle", "ReflectionPad1d",
    "ReflectionPad2d", "ReflectionPad3d", "ReplicationPad1d", "ReplicationPad2d", "ReplicationPad3d", "Unflatten",
    "Unfold", "Upsample", "ZeroPad2d", "Transformer", "TransformerDecoder", "TransformerDecoderLayer",
    "TransformerEncoder", "TransformerEncoderLayer", "Adadelta", "Adagrad", "Adam", "AdaMax", "AdamWeightDecay", "Lamb",
    "RMSProp", "Optimizer", "SGD", "Momentum", "cosine_decay_lr", "exponential_decay_lr", "inverse_decay_lr",
    "natural_exp_decay_lr", "piecewise_constant_lr", "polynomial_decay_lr", "warmup_lr", "CosineDecayLR",
    "ExponentialDecayLR", "InverseDecayLR", "LearningRateSchedule", "NaturalExpDecayLR", "PolynomialDecayLR",
    "WarmUpLR", "DynamicLossScaleUpdateCell", "FixedLossScaleUpdateCell", "GradAccumulationCell",
    "MicroBatchInterleaved", "PipelineCell", "ForwardValueAndGrad", "ParameterUpdate", "WithGradCell", "WithEvalCell",
    "WithLossCell", "TrainOneStepCell", "TrainOneStepWithLossScaleCell", "DistributedGradReducer",
    "PipelineGradReducer", "Accuracy", "ConfusionMatrix", "F1", "Fbeta", "Loss", "MAE", "MSE", "Metric", "Perplexity",
    "Precision", "Recall", "Top1CategoricalAccuracy", "Top5CategoricalAccuracy", "TopKCategoricalAccuracy",
    "get_metric_fn", "rearrange_inputs", "thor", "GetNextSingleOp",
    "VirtualDatasetCellTriple", "SyncBatchNorm", "opt_init_args_register",
]  # fmt: skip
refuse_absent(__name__)
