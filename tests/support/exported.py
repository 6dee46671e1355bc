"""Models defined with mindcc.nn, for the tests of exporting. Each maker returns a cell and a list of inputs."""

import numpy as np

import mindcc as ms
from mindcc import Tensor, nn, ops


def randn(*shape, seed=0):
    return Tensor(np.random.default_rng(seed).normal(size=shape).astype(np.float32))


def seeded(net):
    for at, parameter in enumerate(net.trainable_params()):
        parameter.set_data(randn(*parameter.shape, seed=at + 1) * 0.3 + int(parameter.name.endswith("gamma")))
    return net


def arrays(result):
    """The tensors of a nested result."""
    if isinstance(result, tuple | list):
        return [array for part in result for array in arrays(part)]
    return [np.asarray(result)]


def open_like(x, *axes):
    return Tensor(shape=[None if axis in axes else size for axis, size in enumerate(x.shape)], dtype=x.dtype)


def mlp():
    return seeded(nn.SequentialCell(nn.Dense(4, 8), nn.Tanh(), nn.Dense(8, 3))), [randn(5, 4)]


def cnn():
    layers = [
        nn.Conv2d(3, 8, 3, stride=2, has_bias=True), nn.BatchNorm2d(8), nn.ReLU(),
        nn.MaxPool2d(3, 2, pad_mode="pad", padding=1), nn.Conv2d(8, 8, 3, group=8), nn.ReLU6(),
        nn.Conv2dTranspose(8, 4, 2, stride=2), nn.AvgPool2d(2, 2), nn.MaxPool2d(2, 2), nn.AdaptiveAvgPool2d(1),
        nn.Flatten(), nn.Dense(4, 5), nn.Softmax(),
    ]  # fmt: skip
    return seeded(nn.SequentialCell(layers)), [randn(2, 3, 16, 16)]


class Encoder(nn.Cell):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(20, 16)
        self.places = ms.Parameter(randn(12, 16))
        layer = nn.TransformerEncoderLayer(16, 4, 32, activation="gelu", batch_first=True)
        self.body, self.head = nn.TransformerEncoder(layer, 2), nn.Dense(16, 20)

    def construct(self, ids, is_padding):
        x = self.words(ids) + self.places[: ids.shape[1]]
        logits = self.head(self.body(x, src_key_padding_mask=is_padding))
        return logits, logits.argmax(-1)


def transformer():
    ids = np.random.default_rng(0).integers(0, 20, (2, 7)).astype(np.int32)
    return seeded(Encoder()), [Tensor(ids), Tensor(np.arange(7) >= np.array([[7], [5]]))]


def lstm():
    return seeded(nn.LSTM(5, 6, 2, batch_first=True, bidirectional=True)), [randn(3, 4, 5)]


class Halving(nn.Cell):
    def __init__(self):
        super().__init__()
        self.step, self.turns = nn.Dense(4, 4), ms.Parameter(Tensor(0, ms.int32), requires_grad=False)

    def construct(self, x):
        while x.abs().sum() > 1:
            x = ops.sin(self.step(x)) * 0.01 + x * 0.5
            self.turns += 1
            if self.turns % 7 == 0:
                break
        if x.sum() > 0:
            return x * 3, self.turns * 1
        return self.step(x), self.turns * 2


def control_flow():
    return seeded(Halving()), [randn(2, 4) * 2]


def training_step():
    layers = [
        nn.Conv2d(1, 4, 3),
        nn.BatchNorm2d(4),
        nn.ReLU(),
        nn.MaxPool2d(2, 2),
        nn.Conv2d(4, 4, 3),
        nn.AvgPool2d(2, 2),
    ]
    net = seeded(nn.SequentialCell(*layers, nn.Flatten(), nn.Dropout(p=0.25), nn.Dense(16, 3)))
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.Adam(net.trainable_params(), 0.01))
    return step.set_train(), [randn(6, 1, 8, 8), Tensor(np.int32([0, 1, 2, 2, 1, 0]))]


MODELS = [cnn, transformer, lstm, control_flow, training_step]
