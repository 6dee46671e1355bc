"""The benchmark's models, each with the shape of its input."""

from itertools import pairwise

from cells import Attention, FirstToken, Gate, GlobalPool, Recurrent, Residual, Skip, Tokens, seq
from mindspore import nn


def conv(cin, cout, kernel, stride=1, group=1, act=nn.ReLU):
    layer = nn.Conv2d(cin, cout, kernel, stride, pad_mode="pad", padding=kernel // 2, group=group)
    return seq(layer, nn.BatchNorm2d(cout, momentum=0.0), act() if act else None)


def separable(cin, cout, stride=1):
    return seq(conv(cin, cin, 3, stride, cin), conv(cin, cout, 1))


def resnet_stages(cin, stages, bottleneck=False):
    blocks = []
    for index, (width, count) in enumerate(stages):
        for repeat in range(count):
            stride = 2 if index and not repeat else 1
            if bottleneck:
                cout = 4 * width
                body = seq(conv(cin, width, 1), conv(width, width, 3, stride), conv(width, cout, 1, act=None))
            else:
                cout = width
                body = seq(conv(cin, width, 3, stride), conv(width, width, 3, act=None))
            shortcut = None if (cin, stride) == (cout, 1) else conv(cin, cout, 1, stride, act=None)
            blocks += [Residual(body, shortcut), nn.ReLU()]
            cin = cout
    return blocks


def resnet(counts, bottleneck):
    stages = resnet_stages(64, zip((64, 128, 256, 512), counts, strict=True), bottleneck)
    pool = nn.MaxPool2d(3, 2, pad_mode="same")
    return seq(conv(3, 64, 7, 2), pool, *stages, GlobalPool(), nn.Dense(2048 if bottleneck else 512, 1000))


def inverted_net(stages, act, gated):
    cin, blocks = 32, []
    for expand, cout, count, first_stride, kernel in stages:
        for repeat in range(count):
            stride, mid = 1 if repeat else first_stride, cin * expand
            body = seq(
                conv(cin, mid, 1, act=act) if expand > 1 else None,
                conv(mid, mid, kernel, stride, mid, act),
                Gate(mid, cin // 4) if gated else None,
                conv(mid, cout, 1, act=None),
            )
            blocks.append(Residual(body) if (cin, stride) == (cout, 1) else body)
            cin = cout
    head = (conv(cin, 1280, 1, act=act), GlobalPool(), nn.Dense(1280, 1000))
    return seq(conv(3, 32, 3, 2, act=act), *blocks, *head)


def lenet5():
    return seq(
        nn.Conv2d(1, 6, 5, pad_mode="valid", has_bias=True), nn.ReLU(), nn.MaxPool2d(2, 2),
        nn.Conv2d(6, 16, 5, pad_mode="valid", has_bias=True), nn.ReLU(), nn.MaxPool2d(2, 2),
        nn.Flatten(), nn.Dense(400, 120), nn.ReLU(), nn.Dense(120, 84), nn.ReLU(), nn.Dense(84, 10),
    )  # fmt: skip


def autoencoder():
    sizes = (640, 128, 128, 128, 128, 8, 128, 128, 128, 128)
    return seq(*(seq(nn.Dense(a, b), nn.ReLU()) for a, b in pairwise(sizes)), nn.Dense(128, 640))


def dscnn():
    stem = nn.Conv2d(1, 64, (10, 4), 2, pad_mode="pad", padding=(4, 5, 1, 1))
    body = (separable(64, 64) for _ in range(4))
    return seq(stem, nn.BatchNorm2d(64, momentum=0.0), nn.ReLU(), *body, GlobalPool(), nn.Dense(64, 12))


def resnet8():
    return seq(conv(3, 16, 3), *resnet_stages(16, [(16, 1), (32, 1), (64, 1)]), GlobalPool(), nn.Dense(64, 10))


def mobilenetv1_025():
    widths = (8, 16, 32, 32, 64, 64, 128, 128, 128, 128, 128, 128, 256, 256)
    strides = (1, 2, 1, 2, 1, 2, 1, 1, 1, 1, 1, 2, 1)
    body = (separable(*pair, stride) for pair, stride in zip(pairwise(widths), strides, strict=True))
    return seq(conv(3, 8, 3, 2), *body, GlobalPool(), nn.Dense(256, 2))


def minilm():
    def norm():
        return nn.LayerNorm((384,), epsilon=1e-5)

    def layer():
        mlp = seq(nn.Dense(384, 1536), nn.GELU(approximate=True), nn.Dense(1536, 384))
        return seq(Residual(Attention(384, 12)), norm(), Residual(mlp), norm())

    return seq(nn.Embedding(30522, 384), norm(), *(layer() for _ in range(6)))


def unet():
    def double(cin, cout):
        return seq(conv(cin, cout, 3), conv(cout, cout, 3))

    def levels_below(width):
        deeper = levels_below(2 * width) if width < 128 else None
        up = nn.Conv2dTranspose(2 * width, width, 2, 2, pad_mode="valid", has_bias=True)
        return seq(Skip(seq(nn.MaxPool2d(2, 2), double(width, 2 * width), deeper, up)), double(2 * width, width))

    return seq(double(3, 32), levels_below(32), nn.Conv2d(32, 2, 1, has_bias=True))


def lstm():
    return seq(Recurrent(128, 256, layers=2), nn.Dense(256, 64))


def vit_tiny():
    def norm():
        return nn.LayerNorm((192,), epsilon=1e-5)

    def layer():
        mlp = seq(norm(), nn.Dense(192, 768), nn.GELU(approximate=True), nn.Dense(768, 192))
        return seq(Residual(seq(norm(), Attention(192, 3))), Residual(mlp))

    patches = nn.Conv2d(3, 192, 16, 16, pad_mode="valid", has_bias=True)
    return seq(patches, Tokens(192, 196), *(layer() for _ in range(12)), norm(), FirstToken(), nn.Dense(192, 1000))


# Stages: expansion, channels, repeats, stride, kernel.
MOBILENET_V2 = [(1, 16, 1, 1, 3), (6, 24, 2, 2, 3), (6, 32, 3, 2, 3), (6, 64, 4, 2, 3),
                (6, 96, 3, 1, 3), (6, 160, 3, 2, 3), (6, 320, 1, 1, 3)]  # fmt: skip
EFFICIENTNET_B0 = [(1, 16, 1, 1, 3), (6, 24, 2, 2, 3), (6, 40, 2, 2, 5), (6, 80, 3, 2, 3),
                   (6, 112, 3, 1, 5), (6, 192, 4, 2, 5), (6, 320, 1, 1, 3)]  # fmt: skip
IMAGE = (1, 3, 224, 224)
SUITE = {
    "lenet5": (lenet5, (1, 1, 32, 32)),
    "autoencoder": (autoencoder, (1, 640)),
    "dscnn": (dscnn, (1, 1, 49, 10)),
    "resnet8": (resnet8, (1, 3, 32, 32)),
    "mobilenetv1_025": (mobilenetv1_025, (1, 3, 96, 96)),
    "resnet18": (lambda: resnet((2, 2, 2, 2), False), IMAGE),
    "resnet50": (lambda: resnet((3, 4, 6, 3), True), IMAGE),
    "mobilenetv2": (lambda: inverted_net(MOBILENET_V2, nn.ReLU6, False), IMAGE),
    "efficientnet_b0": (lambda: inverted_net(EFFICIENTNET_B0, nn.SiLU, True), IMAGE),
    "minilm": (minilm, (1, 128)),
}
EXTRA = {
    "unet": (unet, (1, 3, 128, 128)),
    "lstm": (lstm, (100, 1, 128)),
    "vit_tiny": (vit_tiny, IMAGE),
    "resnet18_batch16": (lambda: resnet((2, 2, 2, 2), False), (16, 3, 224, 224)),
}
GROUPS = {"suite": SUITE, "extra": EXTRA}
