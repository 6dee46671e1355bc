import numpy as np
import pytest
from support import cases
from support.graphs import given, graph_of, normal
from support.programs import mindcc_command

import mindcc
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.execution import tune
from mindcc.ir import ops
from mindcc.ir.value import origin


def convolution(x):
    return ops.conv(x, ops.constant(normal(3, 3, 32, 32)), strides=(1, 1), padding=[(1, 1)] * 2, dilations=(1, 1))


def test_the_faster_plan_wins_and_is_remembered(monkeypatch, tmp_path):
    monkeypatch.setenv("MINDCC_CACHE", str(tmp_path))
    races = []

    def race_that_direct_convolution_wins(*trials):
        races.append(trials)
        return [np.array([1.0 if step.kind.startswith("wino") else 0.1 for step in x.program.steps]) for x in trials]

    monkeypatch.setattr(tune, "_race", race_that_direct_convolution_wins)
    with origin("layer"):
        graph = graph_of(convolution, given(1, 4, 4, 32))
    options = Options("net", TARGETS["generic"], 1)

    def kinds(options):
        return [step.kind for step in generate(graph, options).steps]

    assert kinds(options)[0].startswith("winograd")
    assert "conv" in kinds(tune.tuned(graph, options, 1))
    races.clear()
    assert "conv" in kinds(tune.tuned(graph, options, 1))
    assert not races
    assert kinds(options)[0].startswith("winograd"), "only a build that asks for tuning gets it"


@pytest.mark.full
def test_a_tuned_model_gives_the_right_answer():
    case = cases.fixture("cnn")
    case.check(mindcc.compile(case.path, threads=1, tune=True))
    mindcc_command("verify", case.path, "--threads", "1", "--tune")


def test_a_while_loop_is_refused():
    with pytest.raises(mindcc.Error, match="while loop cannot be tuned"):
        mindcc.compile(cases.fixture("while").path, tune=True)
