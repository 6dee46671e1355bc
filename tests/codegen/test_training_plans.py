"""What the code generator makes of a training step: updates in place, few stored tensors, two bytes for half floats."""

import numpy as np
import pytest

import mindcc as ms
from mindcc import amp, nn
from mindcc._tracing.tracing import trace
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS


def program_of(network, *shape, level="O0"):
    optimizer = nn.Momentum(network.trainable_params(), 0.1, 0.9)
    step = amp.build_train_network(network, optimizer, nn.CrossEntropyLoss(), level=level)
    batch = ms.Tensor(np.zeros(shape, np.float32)), ms.Tensor(np.zeros(shape[0], np.int32))
    return generate(trace(step, batch).graph(), Options("net", TARGETS["avx2"], 1))


def convolutional(blocks):
    layers = [nn.Conv2d(3, 16, 3)]
    for _ in range(blocks):
        layers += [nn.BatchNorm2d(16), nn.ReLU(), nn.Conv2d(16, 16, 3)]
    return nn.SequentialCell([*layers, nn.MaxPool2d(4, 4), nn.Flatten(), nn.Dense(16 * 36, 10)])


def test_weights_are_updated_in_the_kernel_of_their_gradient():
    program = program_of(nn.SequentialCell(nn.Dense(40, 96), nn.ReLU(), nn.Dense(96, 80), nn.Dense(80, 10)), 32, 40)
    writers = [(step.kind, step.result) for step in program.steps if "float32[80, 96]" in step.result]
    assert writers == [("matmul", "float32[80, 96], float32[80, 96]")]


def test_a_block_keeps_only_the_input_of_its_norm_and_of_its_convolution():
    few, many = (program_of(convolutional(blocks), 32, 3, 24, 24).arena_bytes for blocks in (2, 5))
    assert (many - few) / 3 == pytest.approx(2 * (32 * 24 * 24 * 16 * 4), rel=0.05)


def test_half_floats_take_two_bytes():
    single, half = (program_of(convolutional(2), 32, 3, 24, 24, level=level).arena_bytes for level in ("O0", "O2"))
    assert half < 0.65 * single


def test_gelu_keeps_its_result_and_its_slope():
    program = program_of(nn.SequentialCell(nn.Dense(40, 96), nn.GELU(), nn.Dense(96, 10)), 256, 40)
    first = next(step for step in program.steps if step.kind == "matmul")
    assert first.result == "float32[256, 96], float32[256, 96]"


def test_a_small_batch_is_packed_rather_than_the_weights():
    program = program_of(nn.SequentialCell(nn.Dense(400, 320), nn.ReLU(), nn.Dense(320, 10)), 16, 400)
    assert program.arena_bytes < 400 * 320 * 4 / 2
