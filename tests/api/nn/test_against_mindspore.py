"""The real MindSpore takes the same arguments, makes the same parameters and gives the same results."""

import os
import pickle
import subprocess

import numpy as np
import pytest
from support.cases import ROOT
from support.describe_layers import describe
from support.real_mindspore import PYTHON

import mindcc as ms
from mindcc._absent import offered
from mindcc._tensor import neural as functional

pytestmark = pytest.mark.full

LAYERS = [
    name
    for name in ms.nn.__all__
    if getattr(getattr(ms.nn, name), "__module__", "").startswith(
        ("mindcc.nn.layer", "mindcc.nn.loss", "mindcc.nn.reinforcement")
    )
]
NAMES = [
    *(f"nn.{name}" for name in LAYERS if name != "get_activation"),
    *(f"ops.{name}" for name in offered(vars(functional))),
    *(f"mint.nn.{name}" for name in ms.mint.nn.__all__ if name != "functional"),
]
WRONG_IN_MINDSPORE = (
    "ClipByNorm(1)",  # it leaves some rows longer than the limit
    "CTCLoss(0,'none',True)",  # it ignores `zero_infinity`
)


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """By topic, the question with MindSpore's answer and ours."""
    path = tmp_path_factory.mktemp("mindspore") / "answers"
    command = [PYTHON, "-m", "support.describe_layers", path, *NAMES]
    subprocess.run(command, cwd=path.parent, env=os.environ | {"PYTHONPATH": str(ROOT / "tests")}, check=True)
    theirs, ours = pickle.loads(path.read_bytes()), describe(ms, NAMES)
    return {topic: [(key, answer, ours[topic][key]) for key, answer in theirs[topic].items()] for topic in theirs}


def test_arguments_have_the_same_order_and_defaults(answers):
    """Ours may take more. Where MindSpore has no arguments of its own, there is nothing to compare."""
    spelt_out = [row for row in answers["arguments"] if not {"args", "auto_prefix"} & dict(row[1]).keys()]
    assert len(spelt_out) > 250
    assert [name for name, theirs, ours in spelt_out if ours[: len(theirs)] != theirs] == []


def test_parameters_have_the_same_names_shapes_and_order(answers):
    assert len(answers["parameters"]) > 180
    assert [source for source, theirs, ours in answers["parameters"] if ours != theirs] == []


def test_first_values_have_the_same_spread(answers):
    assert len(answers["spread"]) > 20
    for source, theirs, ours in answers["spread"]:
        np.testing.assert_allclose(ours, theirs, 0.15, err_msg=source)


def test_results_and_statistics_are_the_same(answers):
    assert len(answers["results"]) > 140
    for case, theirs, ours in answers["results"]:
        if any(wrong in case for wrong in WRONG_IN_MINDSPORE):
            continue
        for got, wanted in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(got, wanted, 1e-4, 1e-4, err_msg=case, strict=True)
