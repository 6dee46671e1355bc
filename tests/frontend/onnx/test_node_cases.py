"""ONNX's own node tests: each either passes at its own tolerance, or is refused with an error of ours."""

import random
from contextlib import suppress

import pytest
from support.harness import Build, Case, Harness
from support.onnx_cases import node_cases

import mindcc
from mindcc.frontend import formats
from mindcc.ir.dims import Symbol
from mindcc.ir.evaluate import evaluate

OPTIMISED = Build("avx2", "gcc", sanitize="")
BATCH = 100


def accepted(cases, folder):
    for case in cases:
        try:
            graph, *rest = case.read(folder)
            if not graph.state:  # random numbers differ from runtime to runtime
                yield case, graph, *rest
        except mindcc.Error as error:
            assert str(error).endswith("."), error


def wrong_in_c(found, folder):
    harness = Harness(
        [Case(graph, [(inputs, {})], name=case.name) for case, graph, inputs, _ in found], OPTIMISED, folder
    )
    for at, (case, *_) in enumerate(found):
        try:
            case.check(harness.run(at)[0])
        except AssertionError as error:
            yield str(error)


def test_a_slice_in_numpy(tmp_path):
    found = list(accepted(random.Random(0).sample(node_cases(), 400), tmp_path))
    for case, graph, inputs, _ in found:
        case.check(evaluate(graph, inputs))
    assert len(found) >= 360


@pytest.mark.parametrize("count", [60, pytest.param(None, marks=pytest.mark.full)])
def test_with_a_range_on_every_axis(tmp_path, count):
    """As Python builds them once sizes have varied. What such a graph refuses goes to a build for the one size."""
    cases, served = random.Random(2).sample(node_cases(), count or len(node_cases())), 0
    for case, _, inputs, constants in accepted(cases, tmp_path):
        model = formats.read(tmp_path / "case.onnx")
        model.bind({name: case.inputs[name] for name in constants})
        shapes = [[Symbol("n", min(n, 1), n + 3, example=n).dim for n in x.shape] for x in inputs]
        with suppress(mindcc.Error):
            case.check(evaluate(model.graph(shapes, max_length=32), inputs))
            served += 1
    assert served >= 0.85 * len(cases)


def test_a_slice_in_c(tmp_path):
    found = list(accepted(random.Random(1).sample(node_cases(), 30), tmp_path))
    assert len(found) >= 25
    assert not list(wrong_in_c(found, tmp_path))


@pytest.mark.full
def test_all_in_c(tmp_path):
    found = list(accepted(node_cases(), tmp_path))
    wrong = [error for at in range(0, len(found), BATCH) for error in wrong_in_c(found[at : at + BATCH], tmp_path)]
    bound = [inputs for _, _, inputs, constants in found if constants]
    print(f"{len(found) - len(wrong)} of {len(node_cases())} pass, {len(bound)} of them with constants=")
    print(f"{bound.count([])} of those have no input left")
    assert not wrong, "\n".join(wrong)
    assert len(found) >= 0.9 * len(node_cases())
