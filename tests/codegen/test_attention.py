"""Attention's kernels, for every way of spelling it that they take, against the evaluated graph and PyTorch."""

import math

import numpy as np
import pytest
import torch
from support.graphs import given, graph_of
from support.harness import Build, Case, Harness, assert_close

import mindcc as ms
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.autodiff.sweep import gradients
from mindcc.ir.evaluate import evaluate

LOWEST = float(np.finfo(np.float32).min)


def ahead(scores):
    queries, keys = scores.shape[-2:]
    return ops.iota(length=keys), ops.expand_dims(ops.iota(length=queries), 1) + (keys - queries)


def causal(scores, _):
    keys, own = ahead(scores)
    return ops.where(keys <= own, scores * 0.3, -math.inf)


def windowed(scores, _):
    keys, own = ahead(scores)
    return scores / 3 + ops.where((keys <= own) & (keys > own - 20), ops.scalar(0, dtypes.float32), LOWEST)


def regrouped(scores, bias):
    flat = ops.reshape(scores, (dims.product(scores.shape[:2]), *scores.shape[2:]))
    return ops.reshape(flat * 0.2 + bias, scores.shape)


MASKS = {
    "none": lambda scores, _: scores,
    "causal": causal,
    "windowed": windowed,
    "regrouped": regrouped,
    "stored": lambda scores, bias: scores * 0.2 + ops.where(bias > 0.2, LOWEST, bias),
    "keys": lambda scores, bias: ops.where(ops.narrow(bias, 0, 0, 1) > 0, -1e9, scores),
    "capped": lambda scores, bias: causal(ops.tanh(scores * 0.1) * 9, bias),
    "falling": lambda scores, bias: bias - scores,
    "blind": lambda scores, bias: ops.where(bias > -1, -math.inf, scores),
    "hopeless": lambda scores, bias: ops.where(ops.narrow(bias, 1, 0, 1) > 0, -math.inf, scores),
}


def attention(mask, is_guarded=False):
    def layer(q, k, v, bias):
        batch, _, heads, _ = q.shape
        q, k, v = (ops.swap_axes(x, 1, 2) for x in (q, k, v))
        k, v = (
            ops.reshape(
                ops.broadcast(ops.expand_dims(x, 2), (batch, x.shape[1], heads // x.shape[1], *x.shape[2:])),
                (batch, heads, *x.shape[2:]),
            )
            for x in (k, v)
        )
        weights = ops.softmax(MASKS[mask](q @ (ops.swap_axes(k, 2, 3) * 0.5), bias), axis=3)
        weights = ops.where(ops.not_equal(weights, weights), 0, weights) if is_guarded else weights
        return ops.swap_axes(weights @ v, 1, 2)

    return layer


def draw(seed, is_backward):
    rng, mask = np.random.default_rng(seed), list(MASKS)[seed % (6 if is_backward else len(MASKS))]
    most = int(rng.integers(257, 280) if is_backward else rng.choice([1, 3, 17, 70, 100]))
    symbol = dims.Symbol("n", 1, most)
    queries = symbol.dim if seed % 4 == 1 and most > 1 else most
    keys, (groups, each, batch) = queries + int(rng.integers(0, 90)), rng.integers(1, 3, 3).tolist()
    depth, width = rng.choice([3, 16, 40, 64], 2).tolist()
    shapes = [(queries, groups * each, depth), (keys, groups, depth), (keys, groups, depth if is_backward else width)]
    layer = attention(mask, is_guarded=seed % 2 and not is_backward)

    def step(q, k, v, bias):
        result = layer(q, k, v, bias)
        return [result, *gradients([result], [ops.sin(result)], [q, k, v])]

    graph = graph_of(step if is_backward else layer, *(given(batch, *x) for x in shapes), given(queries, keys))
    calls = [
        ([rng.standard_normal([dims.substitute(n, size) for n in x.shape], np.float32) for x in graph.inputs], size)
        for size in ([{}] if queries == most else [{symbol: n} for n in (1, most // 2, most)])
    ]
    return Case(graph, calls, threads=1 + seed % 3, name=f"seed {seed}, {mask}")


BUILDS = [Build("avx2", "clang"), Build("generic", "clang", "thread"), Build("avx512", "gcc", "")]


@pytest.mark.parametrize("at", [0, 1, pytest.param(2, marks=pytest.mark.full)])  # SIMDe is slow to compile
@pytest.mark.parametrize(
    ("is_backward", "count"), [(False, 10), (True, 2), pytest.param(False, 45, marks=pytest.mark.full)]
)
def test_it_gives_the_evaluated_result(tmp_path, at, is_backward, count):
    cases = [draw(seed, is_backward) for seed in range(at * count, (at + 1) * count)]
    harness = Harness(cases, BUILDS[at], tmp_path)
    for number, (case, program) in enumerate(zip(cases, harness.programs, strict=True)):
        kinds = {step.kind for step in program.steps}
        assert kinds & {"attention", "attention_backward", "softmax"} == {
            "attention",
            *["attention_backward"] * is_backward,
        }
        for (inputs, sizes), outputs in zip(case.calls, harness.run(number), strict=True):
            for got, expected in zip(outputs, evaluate(case.graph, inputs, sizes), strict=True):
                assert_close(got, expected, 2e-5, case.name)


@pytest.mark.parametrize("build", BUILDS[:2])
def test_threads_share_one_query(tmp_path, build):
    rng, keys, cases = np.random.default_rng(0), dims.Symbol("keys", 0, 1000), []
    for mask, is_guarded in ("stored", False), ("blind", True):
        operands = given(1, 1, 1, 20), *(given(1, keys.dim, 1, 20) for _ in range(2)), given(1, keys.dim)
        graph = graph_of(attention(mask, is_guarded), *operands)
        sizes = [{keys: count} for count in (1, 2, 777, 1000)]
        calls = [
            ([rng.standard_normal([dims.substitute(n, at) for n in x.shape], np.float32) for x in operands], at)
            for at in sizes
        ]
        cases.append(Case(graph, calls, threads=3))
    harness = Harness(cases, build, tmp_path)
    for number, case in enumerate(cases):
        assert [x.result for x in harness.programs[number].steps if x.kind == "attention"] == [
            "float32[1, 1, 1, 3, 22]"
        ]
        for (inputs, sizes), (found,) in zip(case.calls, harness.run(number), strict=True):
            assert_close(found, evaluate(case.graph, inputs, sizes)[0], 2e-5)


def test_long_causal_attention_and_its_gradient_are_pytorchs():
    q, k, v = np.random.default_rng(0).standard_normal((3, 2, 300, 24), np.float32)

    def loss(q, k, v):
        hidden = ms.ops.arange(300)[:, None] < ms.ops.arange(300)
        return (ms.ops.softmax((q @ k.swapaxes(1, 2) / 24**0.5).masked_fill(hidden, -math.inf)) @ v).sin().sum()

    leaves = [torch.tensor(x, requires_grad=True) for x in (q, k, v)]
    torch.nn.functional.scaled_dot_product_attention(*leaves, is_causal=True).sin().sum().backward()
    gradient = ms.grad(loss, (0, 1, 2))
    for found in (ms.compile(gradient, q, k, v)(q, k, v), [x.asnumpy() for x in gradient(*map(ms.Tensor, (q, k, v)))]):
        for got, leaf in zip(found, leaves, strict=True):
            np.testing.assert_allclose(got, leaf.grad.numpy(), 1e-4, 1e-5)


def test_its_memory_grows_linearly():
    def arena(length):
        def step(q, k, v):
            result = attention("causal")(q, k, v, None)
            return gradients([result], [result], [q, k, v])

        graph = graph_of(step, *(given(1, length, 2, 64) for _ in range(3)))
        return generate(graph, Options("net", TARGETS["avx2"], 1)).arena_bytes

    assert arena(16384) <= 4.1 * arena(4096)
