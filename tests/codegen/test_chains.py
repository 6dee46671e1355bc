"""Kernels that take turns band by band, and every plan that tuning may pick, give the evaluated result."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support.graphs import given, graph_of
from support.harness import Build, Case, Harness, assert_close

from mindcc.codegen import chains
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.codegen.tuning import Tuning
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.evaluate import evaluate


class AnyChoice(Tuning):
    def choose(self, kind, subject, default, others):
        return random.Random(f"{kind} {subject.type}").choice([default, *others])


def weights(rng, *shape):
    return ops.constant(rng.normal(0, np.prod(shape[:-1]) ** -0.5, shape), dtypes.float32)


def conv(rng, x, filters, window=1, stride=1, padding=(0, 0), dilation=1, groups=1):
    w = weights(rng, window, window, x.shape[-1] // groups, filters)
    return ops.conv(x, w, strides=[stride] * 2, padding=[padding] * 2, dilations=[dilation] * 2, groups=groups)


def random_layer(rng, x):
    window, stride, dilation = (int(rng.integers(1, end)) for end in (5, 4, 3))
    padding = tuple(rng.integers(0, window + 1, 2).tolist())
    if min(dims.bounds(size)[0] for size in x.shape[1:3]) < window * dilation:
        window, padding = 1, (0, 0)
    match rng.integers(6):
        case 0 | 1:
            return ops.relu(conv(rng, x, int(rng.integers(3, 30))))
        case 2:
            return ops.silu(conv(rng, x, x.shape[-1], window, stride, padding, dilation, groups=x.shape[-1]))
        case 3:
            settings = {"window": (window,) * 2, "strides": (stride,) * 2, "padding": (padding,) * 2}
            return ops.pool(x, combiner="maximum" if max(padding) < window else "add", dilations=(1, 1), **settings)
        case 4:
            return conv(rng, x, int(rng.integers(3, 20)), window, stride, dilation=dilation)
    return conv(rng, conv(rng, x, 12), x.shape[-1]) + x


def image_network(rng, batch, height):
    def network(x):
        for _ in range(rng.integers(2, 6)):
            x = random_layer(rng, x)
        return [x, ops.sum(x, 2)] if rng.integers(2) else x

    return graph_of(network, given(batch, height, int(rng.choice([24, 36, 47])), int(rng.integers(2, 12))))


def draw(seed):
    rng = np.random.default_rng(seed)
    low, high = 20, 33
    symbol, fixed = dims.Symbol("n", low, high), int(rng.integers(high * 3 // 4, high))
    ranged = seed % 3 == 0
    graph = image_network(rng, int(rng.integers(1, 3)), symbol.dim if ranged else fixed)
    sizes = [{symbol: size} for size in (low, fixed, high)] if ranged else [{}]
    shapes = [[[dims.substitute(n, size) for n in x.shape] for x in graph.inputs] for size in sizes]
    calls = [
        ([rng.standard_normal(x, np.float32) for x in found], size) for found, size in zip(shapes, sizes, strict=True)
    ]
    return Case(graph, calls, threads=1 + seed % 3 + seed % 2, name=f"seed {seed}")


BUILDS = [
    Build("avx2", "clang"),
    Build("generic", "clang", "thread"),
    Build("avx512", "clang"),
    Build("avx2", "gcc", ""),
]


@pytest.mark.parametrize(
    ("build", "seeds"),
    [
        (BUILDS[0], range(24)),
        (BUILDS[1], range(24, 36)),
        *(
            pytest.param(build, range(100 * at, 100 * at + 48), marks=pytest.mark.full)
            for at, build in enumerate(BUILDS, 1)
        ),
    ],
    ids=str,
)
def test_chains_under_any_choices_equal_the_evaluation(build, seeds, tmp_path, monkeypatch):
    monkeypatch.setattr(chains._Finder, "pays", lambda *_: True)
    monkeypatch.setitem(TARGETS, build.target, replace(TARGETS[build.target], l2_bytes=4096, tuning=AnyChoice()))
    cases = [draw(seed) for seed in seeds]
    harness = Harness(cases, build, tmp_path)
    kinds = [step.kind for program in harness.programs for step in program.steps]
    assert sum("_" in kind for kind in kinds) >= len(seeds) // 4
    for at, case in enumerate(cases):
        for (inputs, sizes), outputs in zip(case.calls, harness.run(at), strict=True):
            for got, expected in zip(outputs, evaluate(case.graph, inputs, sizes), strict=True):
                assert_close(got, expected, 2e-5, case.name)


@pytest.mark.parametrize(("side", "threads", "kernels"), [(60, 1, 1), (60, 16, 3), (12, 1, 3)])
def test_a_block_is_chained_only_if_a_threads_share_would_leave_the_cache(side, threads, kernels):
    rng = np.random.default_rng(0)

    def block(x):
        wide = conv(rng, ops.relu(conv(rng, x, 128)), 128, 3, padding=(1, 1), groups=128)
        return conv(rng, ops.relu(wide), 24) + x

    program = generate(graph_of(block, given(1, side, side, 24)), Options("block", TARGETS["avx2"], threads))
    assert len(program.steps) == kernels
    assert (program.arena_bytes < side * side * 128 * 4) == (kernels == 1)
