"""Random models with related, ranged and data-dependent sizes, against ONNX Runtime."""

import itertools
import random
import subprocess

import numpy as np
import onnx
import pytest
from support.harness import STRICT
from support.sized_graphs import INPUTS, MAX_LENGTH, RANGES, answers, inputs_of, random_model

import mindcc
from mindcc._cli.main import main
from mindcc.codegen.project.signature import Tensor
from mindcc.execution.arguments import infer_sizes
from mindcc.frontend import formats
from mindcc.ir.dims import Symbol
from mindcc.ir.errors import ShapeError, UndecidedError
from mindcc.ir.evaluate import evaluate

ALL_LENGTHS = list(itertools.product(*(range(low, high + 1) for low, high in RANGES.values())))


def saved(seed, folder):
    onnx.save(model := random_model(seed), path := folder / "net.onnx")
    expected = answers(model, ALL_LENGTHS)
    return path, expected, [lengths for lengths in ALL_LENGTHS if expected[lengths] is not None]


def ranged_graph(path, example=(None,) * 3):
    symbols = [Symbol(name, *ends, example=at) for (name, ends), at in zip(RANGES.items(), example, strict=True)]
    try:
        return formats.read(path).graph([*((symbol.dim, 2) for symbol in symbols), ()], MAX_LENGTH)
    except UndecidedError:
        return None


def outcome(graph, lengths):
    """None if it refuses them, at the door or by a fault."""
    inputs = inputs_of(lengths)
    try:
        infer_sizes([Tensor("", x.dtype, x.shape) for x in graph.inputs], [x.shape for x in inputs])
        return evaluate(graph, inputs)
    except ShapeError:
        return None


def assert_same(got, expected, lengths):
    assert expected is not None, f"{lengths} should be refused"
    for ours, theirs in zip(got, expected, strict=True):
        assert ours.shape == theirs.shape, lengths
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4, err_msg=str(lengths))


def some(lengths, count, seed):
    return random.Random(seed).sample(lengths, min(count, len(lengths)))


@pytest.mark.parametrize("seed", [*range(40), *(pytest.param(x, marks=pytest.mark.full) for x in range(40, 400))])
def test_a_ranged_graph_is_right_or_refuses_and_another_serves(tmp_path, seed):
    path, expected, valid = saved(seed, tmp_path)
    try:
        graph = ranged_graph(path)
    except ShapeError:
        graph = None
    for lengths in some(ALL_LENGTHS, 12, seed) + some(valid, 12, seed) if graph else ():
        if (got := outcome(graph, lengths)) is not None:
            assert_same(got, expected[lengths], lengths)
    for lengths in some(valid, 2, seed):
        got = (graph := ranged_graph(path, lengths)) and outcome(graph, lengths)
        got = got or outcome(formats.read(path).graph([x.shape for x in inputs_of(lengths)], MAX_LENGTH), lengths)
        assert_same(got, expected[lengths], lengths)


@pytest.mark.parametrize("seed", [*range(3), *(pytest.param(x, marks=pytest.mark.full) for x in range(3, 40))])
def test_a_program_is_clean_at_both_ends_and_one_step_outside(tmp_path, seed):
    for attempt in itertools.count(1000 * seed):
        path, expected, valid = saved(attempt, tmp_path)
        options = [f"--size={name}={low}..{high}" for name, (low, high) in RANGES.items()]
        options += [f"--max-length={MAX_LENGTH}", "--target=generic", "--threads=1"]
        if valid and not main(["emit", str(path), "-o", str(tmp_path / "c"), *options]):
            break
    sources = [str(source) for source in (tmp_path / "c").glob("*.c")]
    flags = ["-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", *STRICT]
    subprocess.run(["gcc", *flags, *sources, "-lm", "-pthread", "-o", tmp_path / "net"], check=True)
    graph = ranged_graph(path)
    taken = [lengths for lengths in some(valid, 60, seed) if outcome(graph, lengths)]
    ends = [end(taken, key=lambda lengths: lengths[at]) for at in range(3) for end in (min, max) if taken]
    corners = itertools.product(*RANGES.values())
    beside = [(*x[:at], x[at] + step, *x[at + 1 :]) for x in ends for at in range(3) for step in (-1, 1)]
    for lengths in (x for x in dict.fromkeys([*ends, *corners, *beside]) if min(x) >= 0):
        files = [tmp_path / f"{name}.npy" for name in (*INPUTS, "flag")]
        for file, array in zip(files, inputs_of(lengths), strict=True):
            np.save(file, array)
        done = subprocess.run([tmp_path / "net", *files, "-o", tmp_path / "out"], capture_output=True, text=True)
        if outcome(graph, lengths) is None:
            assert (done.returncode, done.stderr[:12], done.stderr.count("\n")) == (1, "net: error: ", 1), done.stderr
        else:
            assert not done.returncode, done.stderr
            got = [np.load(tmp_path / "out" / f"out{at}.npy") for at in range(len(graph.outputs))]
            assert_same(got, expected.get(lengths) or answers(onnx.load(path), [lengths])[lengths], lengths)


@pytest.mark.parametrize("seed", [0, *(pytest.param(x, marks=pytest.mark.full) for x in range(1, 16))])
def test_python_takes_all_that_the_model_does(tmp_path, seed):
    path, expected, valid = next(found for x in itertools.count(500 + 20 * seed) if (found := saved(x, tmp_path))[2])
    model = mindcc.compile(path, threads=1)
    for lengths in some(valid, 6, seed):
        assert_same(model(*inputs_of(lengths)), expected[lengths], lengths)
