"""Every derivative against finite differences: evaluated, at symbolic sizes, of second order, and compiled."""

import importlib
import pkgutil

import numpy as np
import pytest
from support.cases import ROOT
from support.derivatives import CASES, N, arrays_for, assert_slopes, gradient_of, listed, scalar_of, traced
from support.graphs import compiled
from support.harness import HAS_AVX2, Build, Case
from support.tracing import leaves

import mindcc.ir
from mindcc.frontend.mindir import read
from mindcc.ir import ops
from mindcc.ir.autodiff import jvp, or_zeros
from mindcc.ir.autodiff.rules import FLAT, JOINT_RULES, RULES
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import subgraphs, symbols_of
from mindcc.ir.operator import Composite
from mindcc.ir.ops.collectives import Collective
from mindcc.ir.value import OPERATORS

# These take no floats or give none, apart from `result`, which the sweep handles itself.
WITHOUT_SLOPE = """constant parameter iota dimension argsort result equal not_equal less less_equal bitwise_and
    bitwise_or bitwise_xor bitwise_not require"""
SAMPLE = ["batch norm", "split", "take", "dense", "conv", "pool maximum", "cond", "lstm", "while_loop", "recomputed"]


def curved(name):
    """Even a linear case then has a gradient that is no constant."""
    return lambda *inputs: [ops.sin(x) for x in listed(CASES[name][0](*inputs))]


@pytest.mark.parametrize("name", CASES)
def test_first_order(name):
    function, arrays = curved(name), arrays_for(name)
    fixed, symbolic = (evaluate(traced(gradient_of(function), arrays, flag), arrays) for flag in (False, True))
    assert_slopes(function, arrays, fixed, 1e-6)
    for first, second in zip(fixed, symbolic, strict=True):
        np.testing.assert_allclose(first, second, atol=1e-12)


@pytest.mark.parametrize("name", CASES)
def test_second_order(name):
    slope, arrays = gradient_of(curved(name)), arrays_for(name)
    assert_slopes(slope, arrays, evaluate(traced(gradient_of(slope), arrays), arrays), 1e-5)


@pytest.mark.parametrize("name", CASES)
def test_forward_mode(name):
    function, arrays = CASES[name][0], arrays_for(name)
    directions = [np.cos(x * 5) for x in arrays]

    def tangents(*inputs):
        outputs = listed(function(*inputs))
        return list(map(or_zeros, jvp(outputs, inputs, list(map(ops.constant, directions))), outputs))

    graph = traced(function, arrays)
    high, low = (evaluate(graph, [x + h * d for x, d in zip(arrays, directions, strict=True)]) for h in (1e-6, -1e-6))
    for found, a, b in zip(evaluate(traced(tangents, arrays), arrays), high, low, strict=True):
        np.testing.assert_allclose(found, (a - b) / 2e-6, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize(
    ("build", "symbolic", "names"),
    [
        pytest.param(Build("generic", "gcc"), False, SAMPLE, id="sample"),
        pytest.param(Build("generic", "gcc"), False, CASES, id="all", marks=pytest.mark.full),
        pytest.param(Build("generic", "gcc"), True, CASES, id="symbolic", marks=pytest.mark.full),
        pytest.param(
            Build("avx2" if HAS_AVX2 else "generic", "gcc", ""), False, CASES, id="optimised", marks=pytest.mark.full
        ),
    ],
)
def test_compiled(build, symbolic, names, tmp_path):
    arrays, cases = {name: arrays_for(name, np.float32) for name in names}, {}
    for name, inputs in arrays.items():
        graph = traced(gradient_of(curved(name)), inputs, symbolic)
        sizes = {symbol: N for x in graph.inputs for symbol in symbols_of(x)}
        cases[name] = Case(graph, [(inputs, sizes)], threads=2, name=name)
    for name, found in compiled(cases, build, tmp_path).items():
        print(name)
        assert_slopes(curved(name), arrays[name], found, 1e-4)


@pytest.mark.parametrize("name", ["cnn", "lstm", "if_taken", "for_with_break", "dynamic_sequence"])
def test_a_loaded_graph(name):
    """In float32, as it was exported, so the step is coarse."""
    model, recorded = read(ROOT / f"tests/fixtures/{name}.mindir"), np.load(ROOT / f"tests/fixtures/{name}.npz")
    arrays = [recorded[key] for key in sorted(recorded) if "in" in key][: len(model.inputs)]
    count, names = len(arrays), list(model.weights)
    arrays += [model.weights[name] for name in names]

    def loaded(*values):
        return leaves(model.apply(values[:count], dict(zip(names, values[count:], strict=True)))[0])

    found, loss = evaluate(traced(gradient_of(loaded), arrays), arrays), traced(scalar_of(loaded), arrays)
    length = np.sqrt(sum((grad.astype(float) ** 2).sum() for grad in found))
    ends = [
        [x + (step / length * g).astype(x.dtype) for x, g in zip(arrays, found, strict=True)] for step in (1e-3, -1e-3)
    ]
    (high,), (low,) = (evaluate(loss, end) for end in ends)
    np.testing.assert_allclose((high - low) / 2e-3, length, rtol=0.01)


def test_rounded_blocks_pass_their_gradient_on():
    x = np.linspace(-1, 2, 8, dtype=np.float32)
    (slope,) = evaluate(traced(gradient_of(lambda x: ops.round_blocks(x, block=4)), [x]), [x])
    np.testing.assert_array_equal(slope, *evaluate(traced(gradient_of(lambda x: x * 1), [x]), [x]))


def operators_of(graph):
    inside = [operators_of(body) for value in graph.values for body in subgraphs(value)]
    return {value.op for value in graph.values}.union(*inside)


def test_every_operator_has_a_tested_derivative_or_needs_none():
    for module in pkgutil.walk_packages(mindcc.ir.__path__, "mindcc.ir."):
        importlib.import_module(module.name)
    own = {op for op in OPERATORS.values() if op.function.__module__.startswith("mindcc.ir.")}
    own = {op for op in own if not isinstance(op, Collective)}  # tests/train/parallel has the ranks that they need
    primitives = {op for op in own if not isinstance(op, Composite)}
    assert {op.name for op in primitives - {*RULES, *JOINT_RULES, *FLAT}} == set(WITHOUT_SLOPE.split())
    tested = {OPERATORS["custom"], OPERATORS["round_blocks"]}  # in tests/api/custom, and below
    for name, (function, *_) in CASES.items():
        tested |= operators_of(traced(function, arrays_for(name, np.float32)))
    tested |= operators_of(traced(gradient_of(CASES["recomputed"][0]), arrays_for("recomputed")))
    assert {op.name for op in own & {*RULES, *JOINT_RULES} - tested} == set()
