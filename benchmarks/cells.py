"""The layers that the benchmark's models need beyond MindSpore's own."""

import mindspore as ms
from mindspore import nn, ops


def seq(*cells):
    return nn.SequentialCell([cell for cell in cells if cell is not None])


class Residual(nn.Cell):
    def __init__(self, body, shortcut=None):
        super().__init__()
        self.body = body
        self.shortcut = nn.Identity() if shortcut is None else shortcut

    def construct(self, x):
        return self.body(x) + self.shortcut(x)


class Gate(nn.Cell):
    """Squeeze and excitation."""

    def __init__(self, channels, squeezed):
        super().__init__()
        self.body = seq(
            nn.Conv2d(channels, squeezed, 1, has_bias=True),
            nn.SiLU(),
            nn.Conv2d(squeezed, channels, 1, has_bias=True),
            nn.Sigmoid(),
        )

    def construct(self, x):
        return x * self.body(x.mean((2, 3), keep_dims=True))


class GlobalPool(nn.Cell):
    def construct(self, x):
        return x.mean((2, 3))


class Attention(nn.Cell):
    def __init__(self, width, heads):
        super().__init__()
        self.heads, self.scale = heads, (width // heads) ** -0.5
        self.q, self.k, self.v, self.out = (nn.Dense(width, width) for _ in range(4))

    def construct(self, x):
        batch, length, width = x.shape
        split = (batch, length, self.heads, width // self.heads)
        q = self.q(x).reshape(split).transpose(0, 2, 1, 3)
        k = self.k(x).reshape(split).transpose(0, 2, 3, 1)
        v = self.v(x).reshape(split).transpose(0, 2, 1, 3)
        mixed = ops.matmul(ops.softmax(ops.matmul(q, k) * self.scale, -1), v)
        return self.out(mixed.transpose(0, 2, 1, 3).reshape(batch, length, width))


class Skip(nn.Cell):
    """A U-Net's bridge: the input and the body's result, side by side."""

    def __init__(self, body):
        super().__init__()
        self.body = body

    def construct(self, x):
        return ops.cat((x, self.body(x)), 1)


class Recurrent(nn.Cell):
    """Stacked LSTMs over [time, batch, features], from a state of zeros."""

    def __init__(self, features, hidden, layers):
        super().__init__()
        self.lstm = nn.LSTM(features, hidden, layers)

    def construct(self, x):
        return self.lstm(x)[0]


class Tokens(nn.Cell):
    """One image's patches as a sequence, after a class token, with learned positions."""

    def __init__(self, width, patches):
        super().__init__()
        self.first = ms.Parameter(ops.zeros((1, 1, width)))
        self.positions = ms.Parameter(ops.zeros((1, patches + 1, width)))

    def construct(self, x):
        patches = x.reshape(1, x.shape[1], -1).transpose(0, 2, 1)
        return ops.cat((self.first, patches), 1) + self.positions


class FirstToken(nn.Cell):
    def construct(self, x):
        return x[:, 0]
