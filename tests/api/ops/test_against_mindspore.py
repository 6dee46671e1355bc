"""Element types, defaults and return conventions, against the real MindSpore."""

import pickle
import re
import subprocess

import pytest
from support import tensor_cases
from support.real_mindspore import PYTHON
from support.tensor_cases import LIKE_MINDSPORE, LIKE_NUMPY, LIKE_PYTORCH, assert_same, in_framework

import mindcc as ms
from mindcc._absent import offered
from mindcc._tensor import functions

pytestmark = pytest.mark.full

PRIMITIVES = [name for name, x in vars(ms.ops).items() if hasattr(x, "_mc_compute")]
VALUES = [*LIKE_PYTORCH, *LIKE_NUMPY, *LIKE_MINDSPORE]
SIGNATURES = [
    *(f"signature_of(ops.{name})" for name in [*offered(vars(functions)), *PRIMITIVES]),
    *(f"signature_of(mint.{name})" for name in offered(vars(ms.mint))),
]


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mindspore")
    (folder / "asked").write_bytes(pickle.dumps([*VALUES, *SIGNATURES]))
    subprocess.run([PYTHON, "-P", tensor_cases.__file__, "asked", "answers"], cwd=folder, check=True)
    return pickle.loads((folder / "answers").read_bytes())


def test_values(answers):
    """MindSpore has no kernels for the CPU for much of `mint`, and misses the sign of -0.0."""
    answered = [case for case in VALUES if not isinstance(answers[case], Exception) and case != "odd.signbit()"]
    assert set(answered) >= set(LIKE_MINDSPORE) and len(answered) > 620
    for case in answered:
        assert_same(in_framework(ms, case), answers[case], case)


def test_signatures(answers):
    """We lack a few last options, such as `device`. Those that MindSpore takes in C++ have no signature."""
    answered = [case for case in SIGNATURES if isinstance(answers[case], str) and not answers[case].startswith("args=")]
    assert len(answered) > 600
    theirs = {case: re.sub(r" (device|num|compute_mode)=\w+$", "", answers[case]) for case in answered}
    assert {case: in_framework(ms, case) for case in answered} == theirs
