"""Graphs that reach each CUDA kernel in each of its forms. A family is one graph, so that it takes one build."""

import runpy

import numpy as np
from support.cases import ROOT
from support.graphs import given

import mindcc
from mindcc import amp, nn
from mindcc._tracing.standalone import Standalone
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Symbol
from mindcc.ir.formulas.indexing import top_k
from mindcc.ir.graph import Graph

STEPS = runpy.run_path(str(ROOT / "benchmarks/training_steps.py"))
SAME = {"strides": (1, 1), "padding": ((1, 1), (1, 1)), "dilations": (1, 1)}
ODD = {"strides": (2, 1), "padding": ((1, 0), (2, 1)), "dilations": (1, 2)}


def products(x, dtype=dtypes.float32):
    def of(*shape):
        return x(*shape, dtype=dtype)

    yield ops.relu(of(2100, 45) @ of(45, 37) + of(37))
    yield ops.transpose(ops.transpose(of(3, 33, 20), (0, 2, 1)) @ ops.transpose(of(1, 18, 33), (0, 2, 1)), (0, 2, 1))
    yield of(9, 1100) @ of(1100, 17)  # in parts
    yield ops.conv(of(2, 9, 8, 6), of(3, 2, 3, 20), groups=2, **ODD)
    yield of(70, 136) @ of(136, 72)  # in chunks of 16 bytes, each way round
    yield ops.swap_axes(of(2, 104, 40), 1, 2) @ ops.swap_axes(of(2, 37, 104), 1, 2)
    yield ops.conv(of(1, 7, 6, 16), of(3, 3, 16, 24), **SAME)


def large_tiles(x, dtype=dtypes.float32):
    for rows, columns in ((13800, 60), (6900, 64), (3300, 60), (27, 6900), (13800, 12), (6900, 9), (9, 6900)):
        yield x(rows, 35, dtype=dtype) @ x(35, columns, dtype=dtype)
    yield x(1500, 104, dtype=dtype) @ x(104, 1096, dtype=dtype)


def levels(x):
    u8, i8, rng = dtypes.uint8, dtypes.int8, np.random.default_rng(0)

    def weights(dtype, *shape):
        return ops.constant(rng.integers(0, 256, shape).astype(dtype))

    zeros = ops.scalar(131, u8), ops.scalar(0, i8)
    yield ops.integer_matmul(x(2, 37, 208, dtype=u8), weights(i8, 208, 70), *zeros)
    yield ops.integer_matmul(x(1, 1100, dtype=i8), weights(u8, 1100, 9), x(dtype=i8), weights(u8, 9))
    yield ops.integer_matmul(x(2, 19, 45, dtype=u8), x(2, 45, 21, dtype=u8), x(19, 1, dtype=u8), zeros[0])
    yield ops.integer_conv(x(2, 9, 8, 32, dtype=u8), weights(i8, 3, 2, 16, 20), *zeros, groups=2, **ODD)


def narrow_weights(x):
    rng = np.random.default_rng(0)
    nibbles, scales = rng.integers(-8, 8, (4, 32, 70), np.int8), rng.random((4, 1, 70), np.float32)
    zero, halves = ops.scalar(0, dtypes.int8), ops.constant(rng.normal(size=(128, 30)), dtypes.float16)
    int4 = ops.reshape(ops.dequantize(ops.constant(nibbles), ops.constant(scales), zero), (128, 70))
    int8 = ops.dequantize(ops.constant(rng.integers(-128, 128, (128, 70), np.int8)), ops.constant(scales[0]), zero)
    for rows in 1, 20:
        yield from (x(rows, 128) @ w for w in (int4, int8, ops.widen_half(halves)))


def convolutions(x):
    yield ops.conv(ops.channels_last(x(1, 3, 10, 11)), x(3, 3, 3, 8), **SAME)
    yield ops.conv(x(2, 7, 9, 5), x(3, 3, 1, 10), groups=5, **ODD) + x(10)
    yield ops.conv_input_grad(x(2, 4, 9, 8), x(3, 2, 5, 8), image=(9, 8), **ODD)
    yield ops.conv_weight_grad(x(2, 9, 8, 6), x(2, 4, 9, 20), window=(3, 2), groups=2, **ODD)
    yield ops.conv_weight_grad(x(2, 50, 50, 3), x(2, 50, 50, 3), window=(3, 3), groups=3, **SAME)
    yield ops.pool(x(2, 9, 8, 3), combiner="maximum", window=(3, 2), **ODD)
    yield ops.pool(x(1, 5, 6, 9), combiner="minimum", window=(2, 2), **ODD | {"padding": ((1, 1), (-1, 1))})


def reductions(x):
    yield ops.sum(x(37, 300), 1)
    yield ops.sum(x(300, 37), 0)
    yield ops.combine(x(3000, 2), "maximum", 0)
    yield ops.sum(x(3, 7001), (0, 1))
    yield ops.combine(x(5, 900, dtype=dtypes.int8), "minimum", 1)
    yield ops.sum(x(700, 9, dtype=dtypes.float64), 0)
    yield ops.softmax(x(11, 77), axis=1)
    yield ops.softmax(x(2, 3000), axis=1)
    yield ops.standardize(x(3, 1500), axes=(1,), epsilon=1e-5)
    yield ops.standardize(x(9, 6, 7) + 100, axes=(1, 2), epsilon=1e-5) * x(6, 7)


def lines(x):
    yield ops.accumulate(x(2, 1500, dtype=dtypes.int32), "add", 1)
    yield ops.accumulate(x(20, 7), "maximum", 0)
    yield ops.argsort(x(3, 777, dtype=dtypes.int8), 1, descending=True)
    yield ops.argsort(x(5, 21), 0)
    yield ops.scatter(x(100, 3), x(30, 3, dtype=dtypes.int8), x(30, 3), 0, "add")
    yield ops.scatter(x(4, 9), x(4, 50, dtype=dtypes.int8), x(4, 50), 1)
    yield ops.pad(x(4, 5), 2.0, widths=((1, 0), (2, 3)))


def teams(x):
    """With more blocks than a ranged kernel launches, too."""
    yield from reductions(x)
    yield ops.accumulate(x(x.size.dim * 14, 513, dtype=dtypes.int32), "add", 1)


def long_lines(x):
    yield ops.accumulate(x(9001, dtype=dtypes.int32), "add", 0)
    yield ops.accumulate(x(5000, 2), "maximum", 0)
    yield ops.argsort(x(2, 5003, dtype=dtypes.int8), 1, descending=True)
    yield ops.argsort(ops.sqrt(x(2100, 2)), 0)  # with NaNs
    yield from top_k(x(2, 7000, dtype=dtypes.int8), 5, 1)
    yield from top_k(x(4500), 1500, 0, largest=False)
    yield ops.scatter(x(50, 3), x(3000, 1, dtype=dtypes.int8), x(3000, 3), 0, "add")
    yield ops.scatter(
        x(2, 2, dtype=dtypes.int32), x(2, 700, dtype=dtypes.int8), x(2, 700, dtype=dtypes.int32), 1, "maximum"
    )
    yield ops.scatter(x(2, 40), x(2, 300, dtype=dtypes.int8), x(2, 300), 1)
    yield ops.scatter(x(3), ops.cast(x(900) > 2, dtypes.int32), x(900), 0, "add")


def attention(x, dtype=dtypes.float32):
    def of(*shape):
        return x(*shape, dtype=dtype)

    def attend(q, k, v, logits):
        return ops.softmax(logits(q @ ops.swap_axes(k, -1, -2)), axis=-1) @ v

    future = ops.constant(np.triu(np.ones((70, 70), bool), 1)[:, ::-1].copy())  # the first keys are the masked ones
    yield attend(of(2, 70, 12), of(2, 70, 12), of(2, 70, 40), lambda s: ops.where(future, -np.inf, s * 0.3))
    yield attend(of(2, 3, 5, 128), of(1, 3, 33, 128), of(1, 3, 33, 128), lambda s: s / 11 + of(2, 1, 1, 33))
    yield attend(of(140, 64), of(90, 64), of(90, 64), lambda s: s / 8)
    yield attend(*(ops.widen(of(n, 16)) for n in (20, 40, 40)), lambda s: s)
    weights = ops.softmax(ops.where(x(9, 1) > 0, -np.inf, x(9, 8) @ x(8, 20)), axis=-1)
    yield ops.where(ops.not_equal(weights, weights), 0, weights) @ x(20, 8)


def ranged(x):
    n = x.size.dim
    yield x(n, 20) @ x(20, 30)
    yield x(12, n) @ x(n, 12)
    yield ops.softmax(x(n, 8) @ x(8, n + 1), axis=-1) @ x(n + 1, 8)
    yield ops.sum(x(n, 40), (0, 1))
    yield ops.conv(x(1, n + 2, 5, 3), x(3, 3, 3, 8), **SAME)
    yield ops.argsort(x(2, n), 1)
    yield ops.scatter(x(n, 2), x(5, 2, dtype=dtypes.int8), x(5, 2), 0)
    yield ops.scatter(x(9, 2), x(n, 1, dtype=dtypes.int8), x(n, 2), 0, "add")
    yield ops.accumulate(x(9 * n, dtype=dtypes.int32), "add", 0)
    yield ops.argsort(x(7 * n), 0)
    yield ops.narrow(ops.argsort(x(n + 5), 0), 0, n, 5)
    yield ops.true_positions(x(8 * n) > 1)
    yield ops.concat(x(n, 8), x(3, 8), axis=0) * 2


class Inputs:
    """Calling it declares an input."""

    def __init__(self):
        self.values, self.size = [], Symbol("n", 0, 700)

    def __call__(self, *shape, dtype=dtypes.float32):
        self.values.append(given(*shape, dtype=dtype))
        return self.values[-1]


def graph_of(family, *settings):
    inputs = Inputs()
    outputs = list(family(inputs, *settings))
    return Graph.of(inputs.values, outputs), inputs.size


def benchmark_step(name, level):
    """One of the training benchmark's steps, as a graph."""
    net, shape = STEPS["cell_network"](mindcc, name), STEPS["WORKLOADS"][name]
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    step = amp.build_train_network(net, nn.Momentum(net.trainable_params(), 0.01, 0.9), loss, level)
    examples = np.zeros(shape, np.float32), np.zeros(shape[0], np.int32)
    return Standalone.of(step, examples).graph([x.shape for x in examples])
