"""Derivatives are what a training step runs, so their form matters as well as their values."""

from collections import Counter

import numpy as np
from support.derivatives import geometry, scalar_of
from support.graphs import case_of, compiled, evaluated, given, normal
from support.harness import Build

from mindcc.codegen import kernel_ops
from mindcc.codegen.generate import generate, lower
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.ir import ops
from mindcc.ir.autodiff import gradients, recomputed
from mindcc.ir.formulas.recurrent import lstm
from mindcc.ir.graph import Graph
from mindcc.ir.value import next_serial, origin


def step(function, inputs, wrt=None):
    loss = scalar_of(function)(*inputs)
    return Graph.of(inputs, [loss, *gradients([loss], [ops.scalar(1, loss.dtype)], wrt or inputs)])


def counts(graph):
    return Counter(value.op for value in graph.values)


def test_frozen_layers_cost_nothing():
    x, first, last = given(4, 8), given(8, 8), given(8, 8)
    assert counts(step(lambda x, a, b: ops.relu(x @ a) @ b, [x, first, last], [last]))[ops.matmul] == 3


def test_the_gradient_of_shared_weights_is_one_product_in_their_own_layout():
    x, w = given(3, 5, 8), given(6, 8)
    gradient = step(lambda x, w: x @ ops.swap_axes(w, 0, 1), [x, w]).outputs[2]
    assert gradient.op is ops.matmul and [arg.shape for arg in gradient.args] == [(6, 15), (15, 8)]


def test_relu_does_not_keep_its_argument():
    x = given(8)
    assert [value.op for value in step(ops.relu, [x]).values if x in value.args] == [ops.relu]


def test_batch_norm_needs_two_sums_each_way():
    x, gamma, beta = given(4, 6, 6, 8), given(8), given(8)
    y = ops.standardize(x, axes=(0, 1, 2), epsilon=1e-5) * gamma + beta
    seed = given(*y.shape)
    graph = Graph.of([x, gamma, beta, seed], [y, *gradients([y], [seed], [x, gamma, beta])])
    assert counts(lower(graph, TARGETS["generic"]))[ops.reduce] <= 4


def test_pooling_scatters_nothing_and_a_split_comes_back_as_one_concatenation():
    def pool(x):
        return ops.sin(ops.pool(x, combiner="maximum", window=(2, 2), **geometry((2, 2), ((0, 0),) * 2)))

    def split(x):
        return [ops.sin(ops.narrow(x, 1, start, 4)) for start in (0, 4, 8)]

    assert not {ops.scatter, ops.pad} & {*counts(lower(step(pool, [given(2, 8, 8, 4)]), TARGETS["generic"]))}
    assert step(split, [given(2, 12)]).outputs[1].op is ops.concat


def test_a_recurrence_runs_once_each_way_and_its_weights_wait_until_the_end():
    inputs = [given(*shape) for shape in [(7, 4, 8), (4, 16), (4, 16), (64, 8), (64, 16), (64,)]]
    graph = lower(step(lstm, inputs), TARGETS["generic"])
    bodies = [value.attrs["body"] for value in graph.values if value.op is ops.scan]
    assert [counts(body)[kernel_ops.contract] for body in bodies] == [1, 1]


def test_derivatives_belong_to_their_layers():
    x, w = given(4, 4), given(4, 4)
    with origin("dense"):
        y = x @ w
    assert {grad.origin for grad in gradients([y], [x], [x, w])} == {"dense"}


def test_recomputation_shrinks_the_arena(tmp_path):
    def network(recomputes):
        def gradient(x, *weights):
            for w in weights:
                since = next_serial()
                for _ in range(5):
                    x = ops.tanh(x @ w)
                (x,) = recomputed([x], since) if recomputes else [x]
            return [ops.sum(x), *gradients([x], [x], weights)]

        return gradient

    arrays = [normal(512, 16), *(normal(16, 16) * (0.2 + at / 50) for at in range(6))]
    plain, frugal = (case_of(network(flag), *arrays) for flag in (False, True))
    sizes = [generate(case.graph, Options("model", TARGETS["generic"], 1)).arena_bytes for case in (plain, frugal)]
    assert sizes[1] < 0.55 * sizes[0]
    found = compiled({"frugal": frugal}, Build("generic", "gcc"), tmp_path)["frugal"]
    for got, expected in zip(found, evaluated(network(False), *arrays), strict=True):
        np.testing.assert_allclose(got, expected, rtol=1e-3, atol=1e-3)
