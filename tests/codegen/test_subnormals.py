"""Subnormal numbers count where a model means them, and are flushed where they would only cost time."""

import numpy as np
import pytest
from support.graphs import case_of, compiled, given, normal
from support.harness import Build

import mindcc as ms
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.ir import dtypes, ops
from mindcc.ir.graph import Graph, State

TINY = np.float32(1e-45)
FAINT = (np.arange(1, 58).reshape(3, 19) ** 3 * TINY).astype(np.float32)
X, W = np.sign(normal(3, 8)), np.sign(normal(8, 19))  # their product is exact, and has zeros
POSITIVE = np.maximum(X @ W, 0)


def layer(x):
    return ops.relu(x @ ops.constant(W))


# The function, its inputs, and its result by NumPy.
CASES = {
    "a guard": (lambda x: ops.log(x + 1e-45), [POSITIVE], np.log(POSITIVE + TINY)),
    "a guard after a product": (lambda x: ops.log(layer(x) + 1e-45), [X], np.log(POSITIVE + TINY)),
    "guards across kernels": (
        lambda x: ops.log(ops.sum(layer(x) * 0 + ops.constant(FAINT[0]), 0)),
        [X],
        np.log(3 * FAINT[0]),
    ),
    "a scale": (lambda x: x @ ops.constant(W) * 1e-45, [X], X @ W * TINY),
    "inputs": (lambda x: [ops.log(x), x > 0, x * 1e30], [FAINT], [np.log(FAINT), FAINT > 0, FAINT * np.float32(1e30)]),
    "shares": (lambda x: x / ops.sum(x, 1, keepdims=True), [FAINT], FAINT / FAINT.sum(1, keepdims=True)),
    "an underflow": (lambda x: ops.log(x * x), [np.float32([2.0**-70] * 19)], np.float32([-140 * np.log(2)] * 19)),
    "inputs beside a product": (lambda x, y: layer(x) + ops.log(y), [X, FAINT], POSITIVE + np.log(FAINT)),
    "float64": (lambda x: ops.cast(layer(x), dtypes.float64) * 1e-160 * 1e-160, [X], POSITIVE.astype("d") * 1e-320),
}


@pytest.mark.parametrize("build", [Build("generic", "clang"), Build("avx2", "gcc", "")], ids=str)
def test_subnormals_that_are_meant_count(build, tmp_path):
    cases = {name: case_of(function, *inputs, threads=2) for name, (function, inputs, _) in CASES.items()}
    for name, results in compiled(cases, build, tmp_path).items():
        expected = CASES[name][2]
        for found, wanted in zip(results, expected if isinstance(expected, list) else [expected], strict=True):
            np.testing.assert_allclose(found, wanted, 1e-6, 0, err_msg=name)


def test_a_custom_operator_runs_as_plain_c_does(tmp_path):
    (tmp_path / "tiny.c").write_text("void tiny(const float *x, float *y) { *y = *x * 0x1p-140f; }")
    tiny = ms.custom_operator(tmp_path / "tiny.c", "tiny", "float32 -> float32")
    assert float(ms.jit(lambda x: tiny(x @ x))(ms.Tensor([1.0, 1.0]))) == 2.0**-139


def unflushed(graph):
    functions = generate(graph, Options("net", TARGETS["avx2"], 1)).functions
    return [function.name for function in functions if "MC_UNFLUSHED_FLOAT_MODE" in function.source]


def test_layers_flush_although_their_weights_hold_subnormals():
    weights, scales = W.copy(), normal(19)
    weights[0], scales[:5] = TINY, TINY

    def network(x):
        hidden = ops.standardize(x @ ops.constant(weights), axes=(1,), epsilon=1e-5) * ops.constant(scales)
        return ops.log_softmax(hidden @ ops.constant(weights.T) + x, axis=1)

    assert not unflushed(case_of(network, X).graph)


def test_an_optimizer_flushes_as_its_state_decays():
    grad, moment = given(3, 19), given(3, 19)
    assert not unflushed(Graph.of([grad], [], [State(moment, moment * 0.9 + grad * grad, FAINT)]))
