"""Trains a classifier of sounds, and exports it with its spectrogram as one model: a waveform in, a verdict out.

python examples/spectrogram.py build
mindcc build build/sounds.mindir -o build/sounds
build/sounds build/rising.npy -o build/verdict
"""

import sys
from pathlib import Path

import numpy as np

import mindcc as ms
import mindcc.numpy as mnp
from mindcc import nn, ops

KINDS = ("steady", "rising", "falling", "noise")
RATE, LENGTH = 8000, 2000  # a quarter of a second
WINDOW, HOP = 200, 100


def sound(kind, rng):
    """A whistle of some pitch and loudness in a little noise, or noise alone."""
    time = np.arange(LENGTH) / RATE
    sweep = {"rising": 1, "falling": -1}.get(kind, 0) * rng.uniform(5000, 9000)  # hertz per second
    phase = 2 * np.pi * (rng.uniform(1300, 2700) * time + sweep * (time - time.mean()) ** 2 / 2)
    wave = rng.normal(size=LENGTH) if kind == "noise" else np.sin(phase) + rng.normal(0, 0.1, LENGTH)
    return (wave * rng.uniform(0.3, 1)).astype(np.float32)


def spectrogram(waves):
    """[batch, samples] -> [batch, frames, frequencies], compressed by a logarithm."""
    places = mnp.arange(0, LENGTH - WINDOW + 1, HOP)[:, None] + mnp.arange(WINDOW)
    return mnp.log1p(abs(mnp.fft.rfft(waves[:, places] * mnp.hanning(WINDOW))))


class Listener(nn.Cell):
    def __init__(self):
        super().__init__()
        self.slopes = nn.Conv2d(1, 16, (3, 9), stride=(1, 2), pad_mode="valid", has_bias=True)
        self.head = nn.Dense(16, len(KINDS))

    def construct(self, waves):
        found = ops.relu(self.slopes(spectrogram(waves)[:, None]))
        return self.head(found.amax(3).mean(2))


def main(folder):
    ms.set_seed(0)
    rng, net = np.random.default_rng(0), Listener()
    learner = nn.WithLossCell(net, nn.CrossEntropyLoss())
    step = ms.jit(nn.TrainOneStepCell(learner, nn.Adam(net.trainable_params(), 0.02)))
    labels = np.arange(16, dtype=np.int32) % len(KINDS)
    for _ in range(150):
        loss = step(np.stack([sound(KINDS[label], rng) for label in labels]), labels)
    print(f"loss {loss:.4f}")

    folder.mkdir(parents=True, exist_ok=True)
    ms.export(lambda waves: ops.softmax(net(waves)), mnp.zeros((1, LENGTH)), file_name=folder / "sounds")
    for kind in KINDS:
        np.save(folder / f"{kind}.npy", sound(kind, rng)[None])


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build"))
