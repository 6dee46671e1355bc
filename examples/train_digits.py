"""Trains a small digit classifier in MindSpore, and writes digits.mindir and a test image, seven.npy, beside itself.

It draws its own data: each digit is a few strokes, bent, turned and blurred at random. Needs mindspore.
"""

from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import nn

HERE = Path(__file__).parent
SIDE, BATCH, STEPS = 28, 64, 400

# Pen paths on a grid 5 wide and 9 high. Each pair of figures is one point: x, then y downwards.
PATHS = [
    "20 02 06 28 46 42 20",
    "12 20 28",
    "02 10 30 42 08 48",
    "01 20 42 24 46 28 07",
    "38 30 05 45",
    "40 00 04 33 46 28 07",
    "30 04 07 28 46 34 05",
    "00 40 18",
    "20 02 46 28 06 42 20",
    "43 24 02 20 42 44 28",
]


def draw(digit, rng):
    points = np.array([[int(x) - 2, int(y) - 4] for x, y in PATHS[digit].split()]) * 2.3
    bend = np.eye(2) + rng.normal(0, 0.12, (2, 2))
    points = (points + rng.normal(0, 0.6, points.shape)) @ bend + SIDE / 2 + rng.normal(0, 1.2, 2)
    ink = np.linspace(points[:-1], points[1:], 16).reshape(-1, 2)
    rows, columns = np.mgrid[:SIDE, :SIDE]
    distance = np.hypot(columns[..., None] - ink[:, 0], rows[..., None] - ink[:, 1]).min(-1)
    image = np.clip(rng.uniform(1.3, 2.2) - distance, 0, 1) + rng.normal(0, 0.03, (SIDE, SIDE))
    return image[None].astype(np.float32)


def batch(size, rng):
    digits = rng.integers(0, 10, size, np.int32)
    return ms.Tensor(np.stack([draw(digit, rng) for digit in digits])), ms.Tensor(digits)


class Digits(nn.Cell):
    def __init__(self):
        super().__init__()
        self.scores = nn.SequentialCell(
            *(nn.Conv2d(1, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2, 2)),
            *(nn.Conv2d(8, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2, 2)),
            *(nn.Flatten(), nn.Dense(16 * 7 * 7, 10)),
        )
        self.softmax = nn.Softmax()

    def construct(self, image):
        return self.softmax(self.scores(image))


def main():
    ms.set_device("CPU")
    ms.set_context(mode=ms.GRAPH_MODE)
    ms.set_seed(0)
    rng, net = np.random.default_rng(0), Digits()
    loss = nn.WithLossCell(net.scores, nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean"))
    step = nn.TrainOneStepCell(loss, nn.Adam(net.trainable_params(), 2e-3)).set_train()
    for _ in range(STEPS):
        step(*batch(BATCH, rng))
    net.set_train(False)
    images, digits = batch(1000, rng)
    print(f"accuracy on new drawings: {np.mean(net(images).asnumpy().argmax(1) == digits.asnumpy()):.1%}")
    seven = draw(7, rng)[None]
    np.save(HERE / "seven.npy", seven)
    np.save(HERE / "seven_expected.npy", net(ms.Tensor(seven)).asnumpy())
    ms.export(net, ms.Tensor(seven), file_name=str(HERE / "digits"), file_format="MINDIR")


if __name__ == "__main__":
    main()
