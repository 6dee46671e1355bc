"""Compiled training steps of random networks give the losses and the moments of the NumPy evaluation."""

import random

import numpy as np
import pytest
from support import random_graphs
from support.harness import ARM, Build, Case, Harness

import mindcc as ms
from mindcc import amp, nn
from mindcc._tracing.tracing import trace


class Residual(nn.Cell):
    def __init__(self, *layers):
        super().__init__()
        self.body = nn.SequentialCell(*layers)

    def construct(self, x):
        return x + self.body(x)


class Tokens(nn.Cell):
    def construct(self, x):
        return x.flatten(start_dim=2).swapaxes(1, 2)


def layers(rng, shape, smooth):
    """Rounding to half floats would move values across kinks, so those networks are `smooth`."""
    activation = rng.choice([nn.Tanh, nn.GELU, nn.SiLU] + [nn.ReLU] * 3 * (not smooth))
    channels, side = shape[1], min(shape[2:])
    for _ in range(rng.randint(1, 3)):
        filters, stride = rng.choice([5, 8, 16, 19, 32]), rng.choice([1, 1, 2])
        groups = rng.choice([count for count in (1, 1, 2, channels) if channels % count == filters % count == 0])
        conv = nn.Conv2d(channels, filters, rng.choice([1, 3, 3, 3, (2, 5)]), stride, group=groups)
        if smooth and conv.weight.size == filters:
            # A norm cancels a filter of one weight. What is left of its gradient is rounding, divided by that weight.
            conv.weight.set_data(conv.weight + 0.25 * conv.weight.sign())
        yield conv
        norm = rng.choice([nn.BatchNorm2d(filters), nn.BatchNorm2d(filters), nn.GroupNorm(1, filters), nn.Identity()])
        yield from (norm, activation())
        channels, side = filters, -(-side // stride)
        if rng.random() < 0.4:
            yield Residual(nn.Conv2d(channels, channels, 3, group=rng.choice([1, channels])), activation())
        if side >= 6 and rng.random() < 0.5:
            yield (nn.AvgPool2d if smooth else nn.MaxPool2d)(rng.choice([2, 3]), 2, pad_mode="same")
            side = -(-side // 2)
    if rng.random() < 0.4:
        yield from (Tokens(), nn.TransformerEncoderLayer(channels, 1, 70, 0.0, "gelu", batch_first=True))
    yield nn.Flatten()


def draw(seed):
    rng = random.Random(seed)
    ms.set_seed(seed)
    shape = (rng.choice([2, 3, 7]), rng.choice([1, 3, 16]), rng.randint(6, 20), rng.randint(6, 20))
    level = rng.choice(["O0", "O0", "O1", "O2"])
    arrays = np.random.default_rng(seed).standard_normal(shape, np.float32), np.arange(shape[0], dtype=np.int32)
    batch = [ms.Tensor(array) for array in arrays]
    network = nn.SequentialCell(list(layers(rng, shape, smooth=level != "O0")))
    network.append(nn.Dense(network(batch[0]).shape[1], 10))
    optimizer = nn.Momentum(network.trainable_params(), 0.001, 0.9, weight_decay=rng.choice([0.0, 0.1]))
    manager = rng.choice([None, amp.FixedLossScaleManager(64.0)])
    step = amp.build_train_network(network, optimizer, nn.CrossEntropyLoss(), level, loss_scale_manager=manager)

    def step_and_moments(x, labels):
        return step(x, labels), [moment * 10 for moment in optimizer.moments]

    graph = trace(step_and_moments, batch).graph()
    tolerances = [1e-4 if level == "O0" else 1e-2] * len(graph.outputs)
    return Case(graph, [(arrays, {})] * 2, rng.choice([1, 3]), f"seed {seed}, {level}", tolerances)


LONG_RUNS = [Build("avx2", "clang")] * 3 + [Build("generic", "clang", "thread"), Build("avx2", "gcc", "")]
LONG_RUNS += [Build("avx512", "clang"), Build("neon", ARM, ""), Build("wasm", "clang", "")]


@pytest.mark.parametrize(
    ("build", "seeds"),
    [
        (Build("avx2", "clang"), range(3)),
        *(
            pytest.param(build, range(10 * at, 10 * at + (8 if build.sanitize else 2)), marks=pytest.mark.full)
            for at, build in enumerate(LONG_RUNS, 1)
        ),
    ],
    ids=str,
)
def test_compiled_equals_evaluated(build, seeds, tmp_path):
    cases = [draw(seed) for seed in seeds]
    harness = Harness(cases, build, tmp_path)
    for at, case in enumerate(cases):
        random_graphs.check(case, harness.run(at))
