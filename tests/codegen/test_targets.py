"""The plans for x86-64, whose instruction sets share their weights, and for a microcontroller."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import random_graphs
from support.cases import CORPUS, cases, fixture
from support.graphs import case_of, given, graph_of, normal
from support.harness import Build, Case, Harness, assert_close, variants_of
from torch.nn import functional

import mindcc
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.schedule import ordering
from mindcc.codegen.targets import TARGETS
from mindcc.frontend import mindir
from mindcc.ir import ops
from mindcc.ir.graph import Graph, State

X86, M4 = TARGETS["x86-64"], TARGETS["cortex-m4"]


def check_random_graphs(build, seeds, folder):
    drawn = [random_graphs.draw(seed) for seed in seeds]
    harness = Harness(drawn, build, folder)
    for at, case in enumerate(drawn):
        random_graphs.check(case, harness.run(at))


def conv(shape, filters, window, strides=(1, 1), padding=(0, 0), dilations=(1, 1)):
    x, w = normal(*shape), normal(filters, shape[1], *window)
    settings = {"strides": strides, "padding": [(width, width) for width in padding], "dilations": dilations}

    def layer(x):
        return ops.channels_first(ops.conv(ops.channels_last(x), ops.constant(w.transpose(2, 3, 1, 0)), **settings))

    expected = functional.conv2d(torch.tensor(x).double(), torch.tensor(w).double(), None, strides, padding, dilations)
    return case_of(layer, x), expected.float().numpy()


def check_convolutions(build, folder):
    layers = [
        conv((2, 3, 11, 9), 13, (5, 2), (2, 1), (3, 1)),
        conv((1, 35, 13, 10), 37, (3, 3), padding=(1, 1)),
        conv((1, 5, 9, 12), 17, (2, 3), (1, 3), (4, 0), (3, 2)),
        conv((1, 19, 3, 5), 21, (1, 1)),
    ]
    harness = Harness([case for case, _ in layers], build, folder)
    for at, (_, expected) in enumerate(layers):
        assert_close(harness.run(at)[0][0], expected, 5e-6)


every_float_variant = pytest.mark.parametrize(
    "build", [x for x in variants_of("x86-64", "clang") if not x.instruction_set.refines], ids=str
)


@every_float_variant
def test_each_instruction_set_reads_the_shared_weights(build, tmp_path):
    check_convolutions(build, tmp_path)


@pytest.mark.full
@every_float_variant
def test_random_graphs_for_each_instruction_set(build, tmp_path):
    check_random_graphs(build, range(5000, 5100), tmp_path)


def test_three_instruction_sets_take_one_copy_of_the_weights():
    graph = graph_of(lambda x: x @ ops.constant(normal(64, 48)), given(9, 64))
    program = generate(graph, Options("net", X86, 1))
    assert {function.target.name for function in program.functions} == {"sse2", "avx2", "avx512"}
    assert program.weight_bytes == 4 * 64 * 48


@pytest.mark.parametrize(
    ("target", "with_levels", "rounds", "owners"),
    [
        ("x86-64", True, False, {"avx512vnni": 1, "avx512": 2, "avxvnni": 1, "avx2": 2, "sse2": 2}),
        ("aarch64", False, False, {"neon": 1}),
        ("aarch64", False, True, {"armbf16": 1, "neon": 1}),
        ("aarch64", True, False, {"armi8mm": 1, "armdot": 1, "neon": 2}),
    ],
)
def test_further_instructions_get_only_the_kernels_that_use_them(target, with_levels, rounds, owners):
    def layers(x, q):
        zeros = ops.scalar(0, q.dtype), ops.scalar(0, q.dtype)
        levels = ops.integer_matmul(q, ops.constant(np.full((256, 48), 100, np.int8)), *zeros)
        return [x @ ops.constant(normal(256, 96)), *[levels] * with_levels]

    graph = graph_of(layers, given(90, 256), given(9, 256, dtype=np.int8))
    program = generate(graph, Options("net", replace(TARGETS[target], rounds_products=rounds), 1))
    assert Counter(function.target.name for function in program.functions) == owners
    assert [x.name for x in program.routines.values()] == [*owners]


@pytest.mark.parametrize(("length", "is_wide"), [(1021, False), (50021, True)])
def test_indices_are_wide_where_32_bits_might_not_do(length, is_wide):
    """No tensor in memory is large."""
    graph = graph_of(lambda x: ops.sum(ops.reshape(x - ops.transpose(x, (1, 0)), (-1,)), 0), given(length, 1))
    assert generate(graph, Options("net", M4, 1)).has_wide_indices == is_wide


def test_convolutions_for_a_microcontroller(tmp_path):
    check_convolutions(Build("cortex-m4", "clang"), tmp_path)


@pytest.mark.parametrize("seeds", [[*range(8), 6076], pytest.param(range(6000, 6150), marks=pytest.mark.full)])
def test_random_graphs_for_a_microcontroller(seeds, tmp_path):
    check_random_graphs(Build("cortex-m4", "clang"), seeds, tmp_path)


@pytest.fixture
def contrary_order(monkeypatch):
    """Takes the last kernel that the search believes ready, which shows any dependence that it has missed."""

    def latest_first(graph, groups, *places):
        search = ordering._Search(groups, *places)
        prefix = search.start
        while prefix.ready:
            prefix = search.extend(prefix, prefix.ready.bit_length() - 1)
        return list(groups) if graph.sizes else [groups[at] for at in prefix.order]

    monkeypatch.setattr(ordering, "for_least_memory", latest_first)


@pytest.mark.full
@pytest.mark.usefixtures("contrary_order")
def test_any_order_that_the_search_allows_is_right(tmp_path):
    check_random_graphs(Build("cortex-m4", "clang"), range(7000, 7200), tmp_path)


@pytest.mark.usefixtures("contrary_order")
@pytest.mark.parametrize("name", ["lstm", "gradient_of_if"])
def test_what_reads_a_loop_or_a_branch_stays_after_it(name, tmp_path):
    case = fixture(name)
    harness = Harness(
        [Case(mindir.read(case.path).graph(), [(case.inputs, {})])], Build("cortex-m4", "clang"), tmp_path
    )
    case.compare(harness.run(0)[0])


@pytest.mark.full
@pytest.mark.parametrize("case", cases(CORPUS, "graphs/", "models/", "ops/conv"), ids=str)
def test_the_corpus_as_planned_for_a_microcontroller(case, monkeypatch):
    monkeypatch.setitem(TARGETS, M4.name, replace(M4, architecture=None))
    case.check(mindcc.compile(case.path, target=M4.name, threads=1))


def arena_bytes(graph):
    return generate(graph, Options("net", M4, 1)).arena_bytes


def product(x, columns, seed):
    return x @ ops.constant(normal(x.shape[-1], columns) + seed)


def test_the_order_takes_least_memory(monkeypatch):
    """The branch with the large intermediate must go first, before the other's result is waiting."""

    def branches(x):
        return product(x, 64, 0) @ product(ops.tanh(product(x, 64, 1)), 4, 2)

    graph, square, narrow = graph_of(branches, given(64, 64)), 4 * 64 * 64, 4 * 64 * 4
    assert arena_bytes(graph) == square + narrow
    monkeypatch.setattr(ordering, "for_least_memory", lambda graph, groups, *_: groups)
    assert arena_bytes(graph) >= 2 * square


def test_state_is_read_before_it_is_replaced():
    """Otherwise the new value would have to wait in the arena."""
    x, old = given(64, 64), given(64, 64)
    new = product(x, 64, 0)
    graph = Graph.of([x], [new * 2, ops.sum(old, 0)], [State(old, new, normal(64, 64))])
    assert arena_bytes(graph) == 0


def test_padding_takes_no_memory():
    def twice(x):
        for _ in range(2):
            x = ops.conv(x, ops.constant(normal(3, 3, 8, 8)), strides=(1, 1), padding=[(1, 1)] * 2, dilations=(1, 1))
        return x

    assert arena_bytes(graph_of(twice, given(1, 4, 4, 8))) == 4 * 4 * 4 * 8
