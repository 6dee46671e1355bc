"""Layers and functions as source text, which mindcc and MindSpore can both evaluate, each with its twin in PyTorch.

This module imports none of the three, so that MindSpore's Python can use it too.
"""

import re
import zlib
from typing import NamedTuple

import numpy as np

_rng = np.random.default_rng(0)


class Case(NamedTuple):
    """`ours` is a cell or a function. `twin` is a module, or a function of the inputs and then the parameters."""

    ours: str
    twin: str
    inputs: tuple
    training: bool = False

    def __str__(self):
        return re.sub(r"\s+", "", self.ours) + "-training" * self.training


def normal(*shape):
    return _rng.standard_normal(shape).astype(np.float32)


def shares(*shape):
    return _rng.uniform(0.05, 0.95, shape).astype(np.float32)


def leaves(tree):
    return [leaf for part in tree for leaf in leaves(part)] if isinstance(tree, tuple | list) else [tree]


def converted(tree, convert):
    if isinstance(tree, tuple):
        return tuple(converted(part, convert) for part in tree)
    return convert(tree) if isinstance(tree, np.ndarray) else tree


def seeded(name, shape):
    """The value that a test gives to the parameter `name`."""
    values = np.random.default_rng(zlib.crc32(name.encode())).normal(0, 0.4, shape)
    return (np.abs(values) + 0.5 if "var" in name else values).astype(np.float32)


def build(case, framework):
    """The callable of `case` in mindcc or MindSpore, and its parameters."""
    made = eval(case.ours, {name: getattr(framework, name) for name in ("nn", "ops", "mint", "Tensor")})
    if not isinstance(made, framework.nn.Cell):
        return made, []
    for parameter in made.get_parameters():
        if parameter.shape:
            parameter.set_data(framework.Tensor(seeded(parameter.name, parameter.shape)))
    return made.set_train(case.training), list(made.get_parameters())


ROWS, SIGNAL, IMAGE, VOLUME = normal(5, 4) * 2, normal(2, 4, 9), normal(2, 4, 7, 6), normal(2, 4, 5, 4, 5)
PIXELS, OTHER, THIRD, SOFT = normal(2, 7, 6, 4), normal(5, 4), normal(5, 4), shares(5, 4)
LABELS, SIGNS = np.array([0, 3, 1, 2, 3], np.int32), np.sign(normal(5, 4))
STEPS, MEMORY = normal(5, 2, 4), normal(3, 2, 4)
FUTURE, PADDED = np.triu(np.ones((5, 5), bool), 1), np.arange(5) >= np.array([[5], [3]])
WEIGHT = "Tensor([1.0, 2.0, 0.5, 1.5])"


def _cases(inputs, pairs, training=False):
    """A twin of None is spelt as ours is."""
    inputs = inputs if isinstance(inputs, tuple) else (inputs,)
    return [Case(ours, twin or ours.replace("mint.", ""), inputs, training) for ours, twin in pairs.items()]


def _alike(inputs, *sources, training=False):
    return _cases(inputs, dict.fromkeys(sources), training)


ACTIVATIONS = [
    *_alike(ROWS, "nn.ReLU()", "nn.ReLU6()", "nn.ELU()", "nn.SiLU()", "nn.Mish()", "nn.Sigmoid()", "nn.GLU()"),
    *_alike(ROWS, "nn.LogSigmoid()", "nn.Tanh()", "nn.Softsign()"),
    *_alike(ROWS, "nn.Tanhshrink()", "nn.CELU(0.7)", "nn.Hardtanh(-0.5, 2.0)", "nn.Threshold(0.3, -2.0)"),
    *_alike(ROWS, "nn.PReLU(4)"),
    *_alike(IMAGE, "nn.Softmax2d()", "nn.Softmax(1)", "nn.Softmin(-1)", "nn.LogSoftmax(2)", "nn.PReLU()"),
    *_cases(ROWS, {
        "nn.LeakyReLU()": "nn.LeakyReLU(0.2)", "nn.GELU()": "nn.GELU('tanh')", "nn.GELU(False)": "nn.GELU()",
        "nn.SeLU()": "nn.SELU()", "nn.HSigmoid()": "nn.Hardsigmoid()", "nn.HSwish()": "nn.Hardswish()",
        "nn.SoftShrink()": "nn.Softshrink()", "nn.HShrink()": "nn.Hardshrink()", "ops.gelu": "F.gelu",
        "nn.FastGelu()": "lambda x: x * torch.sigmoid(1.702 * x)",
        "nn.get_activation('logsoftmax')": "nn.LogSoftmax(-1)",
        "lambda x: ops.softplus(x, 2, 3)": "nn.Softplus(2, 3)", "mint.nn.functional.leaky_relu": "F.leaky_relu",
        "mint.nn.GELU()": None, "mint.nn.LogSoftmax(0)": None, "mint.nn.functional.normalize": "F.normalize",
    }),
]  # fmt: skip

DENSE = [
    *_cases(SIGNAL, {
        "nn.Dense(9, 3)": "nn.Linear(9, 3)", "mint.nn.Linear(9, 3, False)": None,
        "nn.Dense(9, 3, activation='tanh')": "lambda x, w, b: F.linear(x, w, b).tanh()",
        "nn.TimeDistributed(nn.Dense(9, 3), 1)": "F.linear", "nn.TimeDistributed(nn.Dense(9, 3), 1, 0)": "F.linear",
    }),
    *_cases((ROWS, OTHER), {"nn.BiDense(4, 4, 3)": "nn.Bilinear(4, 4, 3)", "ops.dense": "F.linear"}),
    *_cases(LABELS, {
        "nn.Embedding(4, 3, padding_idx=3)": "F.embedding", "mint.nn.Embedding(4, 3, -1)": None,
        "lambda x: ops.one_hot(x, 4)": "lambda x: F.one_hot(x, 4)",
        "nn.OneHot(0, 4)": "lambda x: F.one_hot(x, 4).T.float()",
    }),
]  # fmt: skip

CONVOLUTIONS = [
    *_cases(IMAGE, {
        "nn.Conv2d(4, 3, 3)": "nn.Conv2d(4, 3, 3, padding=1, bias=False)",
        "nn.Conv2d(4, 6, (2, 3), 2, group=2, has_bias=True)":
            "lambda x, w, b: F.conv2d(F.pad(x, (0, 1, 0, 1)), w, b, 2, groups=2)",
        "nn.Conv2d(4, 3, 3, 1, 'pad', (0, 1, 2, 1), 2)": "lambda x, w: F.conv2d(F.pad(x, (2, 1, 0, 1)), w, dilation=2)",
        "nn.Conv2dTranspose(4, 2, 3, 2)": "lambda x, w: F.conv_transpose2d(x, w, stride=2)[..., :-1, :-1]",
        "nn.Conv2dTranspose(4, 2, 2, 3, 'valid')": "lambda x, w: F.conv_transpose2d(x, w, stride=3, output_padding=1)",
        "nn.Conv2dTranspose(4, 6, 4, 2, 'pad', 1, group=2, has_bias=True)": "nn.ConvTranspose2d(4, 6, 4, 2, 1, 0, 2)",
        "nn.Conv2dTranspose(4, 2, 3, 2, 'pad', 1, 1)":
            "lambda x, w: F.pad(F.conv_transpose2d(x, w, None, 2, 1), (0, 1, 0, 1))",
        "mint.nn.Conv2d(4, 2, 3, 2, (1, 2))": None, "mint.nn.ConvTranspose2d(4, 2, 3, 2, 1, 1)": None,
        "mint.nn.Conv2d(4, 2, (3, 2), padding='same', padding_mode='reflect')": None,
    }),
    *_cases(PIXELS, {
        "nn.Conv2d(4, 3, 3, data_format='NHWC', has_bias=True)":
            "lambda x, w, b: F.conv2d(x.movedim(3, 1), w.movedim(3, 1), b, padding=1).movedim(1, 3)",
    }),
    *_cases(SIGNAL, {
        "nn.Conv1d(4, 3, 3, 2, 'pad', 2, has_bias=True)": "nn.Conv1d(4, 3, 3, 2, 2)", "mint.nn.Conv1d(4, 2, 3)": None,
        "nn.Conv1dTranspose(4, 3, 4, 2, 'pad', 1)": "nn.ConvTranspose1d(4, 3, 4, 2, 1, bias=False)",
    }),
    *_cases(VOLUME, {
        "nn.Conv3d(4, 2, 3, has_bias=True)": "nn.Conv3d(4, 2, 3, padding=1)",
        "nn.Conv3dTranspose(4, 2, 3, 2, 'pad', 1, output_padding=1)":
            "nn.ConvTranspose3d(4, 2, 3, 2, 1, 1, bias=False)",
    }),
    *_cases((IMAGE, normal(3, 4, 2, 3), normal(3)), {
        "lambda x, w, b: ops.conv2d(x, w, b, 2, 'pad', (1, 2))": "lambda x, w, b: F.conv2d(x, w, b, 2, (1, 2))",
    }),
    *_cases((SIGNAL, normal(3, 4, 2)), {"ops.conv1d": "F.conv1d"}),
]  # fmt: skip

POOLS = [
    *_cases(IMAGE, {
        "nn.MaxPool2d(2)": "nn.MaxPool2d(2, 1)",
        "nn.MaxPool2d(3, 2, 'same')": "lambda x: F.max_pool2d(F.pad(x, (0, 1, 1, 1), value=-torch.inf), 3, 2)",
        "nn.MaxPool2d(3, 2, 'pad', 1, 1, True, True)": "nn.MaxPool2d(3, 2, 1, 1, True, True)",
        "nn.AvgPool2d(3, 1, 'same')": "nn.AvgPool2d(3, 1, 1, count_include_pad=False)",
        "nn.AvgPool2d(3, 2, 'pad', 1, True)": "nn.AvgPool2d(3, 2, 1, True)",
        "nn.AvgPool2d(2, 2, 'pad', divisor_override=3)": "nn.AvgPool2d(2, divisor_override=3)",
        "lambda x: ops.max_pool2d(x, 2)": "nn.MaxPool2d(2)", "lambda x: ops.avg_pool2d(x, 2)": "nn.AvgPool2d(2, 1)",
        "lambda x: nn.MaxUnpool2d(2)(*ops.max_pool2d(x[:, :, 1:], 2, return_indices=True))":
            "lambda x: F.max_unpool2d(*F.max_pool2d(x[:, :, 1:], 2, return_indices=True), 2)",
    }),
    *_alike(IMAGE, "nn.AdaptiveAvgPool2d((3, None))", "nn.AdaptiveAvgPool2d(1)", "nn.AdaptiveMaxPool2d((3, 2), True)"),
    *_alike(IMAGE, "nn.LPPool2d(2, 2)", "mint.nn.AvgPool2d(3)", "mint.nn.MaxPool2d(2)"),
    *_alike(SIGNAL, "nn.MaxPool1d(3, 2)", "nn.AvgPool1d(3, 2)", "nn.AdaptiveAvgPool1d(3)", "nn.AdaptiveMaxPool1d(3)"),
    *_alike(VOLUME, "nn.MaxPool3d(2, 2)", "nn.AvgPool3d(2, 2)", "nn.AdaptiveAvgPool3d(2)"),
    *_cases(VOLUME, {"nn.AvgPool3d(3, 1, 'same')": "nn.AvgPool3d(3, 1, 1)"}),
    *_cases(PIXELS, {
        "nn.MaxPool2d(2, 2, data_format='NHWC')": "lambda x: F.max_pool2d(x.movedim(3, 1), 2).movedim(1, 3)",
    }),
]  # fmt: skip

NORMS = [
    *(
        case
        for training in (False, True)
        for x, rank in ((ROWS, 1), (SIGNAL, 1), (IMAGE, 2), (VOLUME, 3))
        for case in _alike(x, f"nn.BatchNorm{rank}d(4, {x.ndim}e-3)", training=training)
    ),
    *_alike(IMAGE, "mint.nn.BatchNorm2d(4, momentum=0.3)", training=True),
    *_alike(IMAGE, "nn.GroupNorm(2, 4)", "mint.nn.GroupNorm(4, 4)", "mint.nn.LayerNorm((7, 6))"),
    *_cases(IMAGE, {
        "nn.LayerNorm((6,))": "nn.LayerNorm(6, 1e-7)", "nn.LayerNorm((7, 6), 2, 2)": "nn.LayerNorm((7, 6), 1e-7)",
        "nn.LRN(1, 2.0, 0.1, 0.75)": "nn.LocalResponseNorm(3, 0.3, 0.75, 2.0)",
        "lambda x: nn.ClipByNorm(1)(x, Tensor([2.0]))": "lambda x: x * 2 / x.norm(dim=1, keepdim=True).clamp(min=2)",
    }),
    *_cases(IMAGE, {"nn.InstanceNorm2d(4)": "nn.InstanceNorm2d(4, affine=True, track_running_stats=True)"}, True),
    *_cases((ROWS, normal(4)), {"lambda x, g: ops.rms_norm(x, g)[0]": "lambda x, g: F.rms_norm(x, (4,), g, 1e-6)"}),
]  # fmt: skip

RESHAPING = [
    *_alike(IMAGE, "nn.Flatten()", "nn.Flatten(0, 2)", "nn.Unflatten(3, (2, 3))", "nn.Identity()"),
    *_alike(IMAGE, "nn.PixelShuffle(2)"),
    *_alike(IMAGE, "nn.ZeroPad2d((1, 0, 2, -1))", "nn.ConstantPad1d(2, 0.5)", "nn.ReflectionPad2d((1, 2, 3, 0))"),
    *_alike(IMAGE, "nn.ReplicationPad2d(2)", "nn.ChannelShuffle(2)", "nn.Upsample((10, 4))"),
    *_alike(IMAGE, "mint.nn.Unfold(2, 1, 1, 2)"),
    *_alike(IMAGE, "nn.Upsample((9, 11), None, 'bilinear', True)", "mint.nn.Upsample((9, 4), mode='bicubic')"),
    *_alike(IMAGE, "nn.Upsample(None, 1.5, 'bilinear')", "nn.Upsample((3, 4), mode='area')", "nn.Upsample(None, 2.0)"),
    *_alike(IMAGE, "nn.Upsample((10, 4), mode='nearest-exact')"),
    *_alike(SIGNAL, "nn.Upsample(13, mode='linear')", "mint.nn.Fold(4, 2)"),
    *_alike(VOLUME, "nn.Upsample((6, 3, 7), mode='trilinear')", "nn.ReplicationPad3d(1)"),
    *_alike(normal(2, 3, 4, 6), "nn.PixelUnshuffle(2)"),
    *_cases(IMAGE, {
        "nn.Upsample((14, 12), mode='bicubic')": "lambda x: F.interpolate(x, (14, 12), mode='bicubic', antialias=True)",
        "nn.Pad(((0, 0), (0, 0), (1, 2), (2, 0)), 'REFLECT')": "nn.ReflectionPad2d((2, 0, 1, 2))",
        "lambda x: ops.pad(x, (1, 2, 0, 1), 'circular')": "nn.CircularPad2d((1, 2, 0, 1))",
        "nn.Unfold((1, 2, 2, 1), (1, 2, 2, 1), (1, 1, 1, 1))":
            "lambda x: F.unfold(x, 2, stride=2).reshape(2, 4, 4, 3, 3).transpose(1, 2).flatten(1, 2)",
    }),
    *_cases((IMAGE, shares(2, 3, 3, 2)), {"ops.grid_sample": "lambda x, g: F.grid_sample(x, g, align_corners=False)"}),
]  # fmt: skip

SEQUENCES = [
    *_alike(STEPS, "nn.LSTM(4, 3, 2, bidirectional=True)", "nn.GRU(4, 3, 2, True, True, bidirectional=True)"),
    *_alike(STEPS, "nn.RNN(4, 3, nonlinearity='relu')", "nn.LSTM(4, 3, 1, False)"),
    *_alike((STEPS, normal(2, 2, 3)), "nn.GRU(4, 3, 2)", "nn.RNN(4, 3, bidirectional=True)"),
    *_alike((ROWS, normal(5, 3)), "nn.GRUCell(4, 3)", "nn.RNNCell(4, 3, False)"),
    *_alike((ROWS, (normal(5, 3), normal(5, 3))), "nn.LSTMCell(4, 3)"),
    *_cases((STEPS, None, np.array([2, 5], np.int32)), {
        f"nn.{kind}(4, 3, 2, bidirectional=True, dropout=0.5)": f"Packed(nn.{kind}(4, 3, 2, bidirectional=True))"
        for kind in ("LSTM", "GRU")
    }),
    *_alike((STEPS, STEPS * 2, STEPS + 1, PADDED, True, FUTURE), "nn.MultiheadAttention(4, 2)"),
    *_alike(
        (STEPS, STEPS * 2, STEPS + 1, None, True, normal(4, 5, 5)), "nn.MultiheadAttention(4, 2, 0.0, True, True, True)"
    ),
    *_alike(
        (MEMORY, normal(3, 4, 5), normal(3, 4, 6)), "nn.MultiheadAttention(4, 1, kdim=5, vdim=6, batch_first=True)"
    ),
    *_alike((ROWS, OTHER, THIRD, None, True, None, False), "nn.MultiheadAttention(4, 2, 0.0, False)"),
    *_alike((STEPS, FUTURE, PADDED), "nn.TransformerEncoderLayer(4, 2, 6, 0.1, 'gelu', norm_first=True)"),
    *_alike((STEPS, MEMORY, FUTURE), "nn.TransformerDecoderLayer(4, 2, 6)"),
    *_alike((MEMORY, STEPS, None, FUTURE), "nn.Transformer(4, 2, 2, 1, 6)"),
    *_cases((IMAGE, normal(2, 2, 5, 6), normal(2, 2, 5, 3)), {
        "lambda *x: mint.nn.functional.scaled_dot_product_attention(*x, is_causal=True, enable_gqa=True)":
            "lambda *x: F.scaled_dot_product_attention(*x, is_causal=True, enable_gqa=True)",
    }),
]  # fmt: skip

LOSSES = [
    *_alike((ROWS, OTHER), "nn.MSELoss()", "nn.L1Loss(reduction='sum')", "nn.HuberLoss(delta=0.5)"),
    *_alike((ROWS, OTHER), "mint.nn.SmoothL1Loss()"),
    *_cases((ROWS, OTHER), {
        "nn.SmoothL1Loss(2.0)": "nn.SmoothL1Loss(reduction='none', beta=2.0)", "nn.MAELoss()": "nn.L1Loss()",
        "nn.RMSELoss()": "lambda x, y: F.mse_loss(x, y).sqrt()",
    }),
    *_alike(
        (ROWS, LABELS), f"nn.CrossEntropyLoss({WEIGHT}, ignore_index=3)", f"nn.NLLLoss({WEIGHT}, reduction='none')"
    ),
    *_alike((ROWS, LABELS), f"nn.CrossEntropyLoss({WEIGHT}, ignore_index=1, label_smoothing=0.2)"),
    *_alike((ROWS, LABELS.astype(np.int64)), f"nn.MultiMarginLoss(2, weight={WEIGHT})"),
    *_alike((IMAGE, _rng.integers(0, 4, (2, 7, 6), np.int32)), "nn.CrossEntropyLoss()"),
    *_cases((ROWS, LABELS), {"nn.SoftmaxCrossEntropyWithLogits(True)": "nn.CrossEntropyLoss(reduction='none')"}),
    *_alike((ROWS, SOFT), f"nn.CrossEntropyLoss({WEIGHT}, label_smoothing=0.1)", "nn.KLDivLoss(reduction='batchmean')"),
    *_alike((ROWS, SOFT), f"nn.BCEWithLogitsLoss(pos_weight={WEIGHT})", "nn.MultiLabelSoftMarginLoss()"),
    *_alike((ROWS, SOFT * 4), "nn.PoissonNLLLoss(full=True)"),
    *_alike((shares(5, 4), SOFT), "nn.BCELoss(Tensor([[1.0, 2.0, 0.5, 1.5]] * 5))"),
    *_cases((ROWS, SOFT), {"nn.DiceLoss()": "lambda x, y: 1 - 2 * (x * y).sum() / ((x * x + y * y).sum() + 1e-5)"}),
    *_alike((ROWS, OTHER, SOFT), "nn.GaussianNLLLoss(full=True)"),
    *_cases((ROWS, SIGNS), {"nn.SoftMarginLoss()": "lambda x, y: F.softplus(-x * y).mean()"}),
    *_alike((ROWS, SIGNS), "nn.HingeEmbeddingLoss(0.5)"),
    *_alike((ROWS, OTHER, SIGNS), "nn.MarginRankingLoss(0.5)"),
    *_alike((ROWS, OTHER, SIGNS[:, 0].astype(np.int32)), "nn.CosineEmbeddingLoss(0.1)"),
    *_cases((normal(6, 4, 5), np.array([[1, 1, 2], [4, 3, 0], [2, 2, 2], [0, 0, 0]], np.int32)), {
        f"lambda x, y: nn.CTCLoss(0, {how!r}, True)(ops.log_softmax(x), y, (6, 4, 4, 3), (3, 2, 3, 0))":
            f"lambda x, y: F.ctc_loss(x.log_softmax(2), y, (6, 4, 4, 3), (3, 2, 3, 0), 0, {how!r}, True)"
        for how in ("mean", "none")
    }),
    *_alike((ROWS, OTHER, THIRD), "nn.TripletMarginLoss(swap=True)"),
]  # fmt: skip

GROUPS = {
    "activations": ACTIVATIONS + DENSE + LOSSES,
    "windows": CONVOLUTIONS + POOLS,
    "norms": NORMS + RESHAPING,
    "sequences": SEQUENCES,
}
CASES = [case for group in GROUPS.values() for case in group]
