"""The benchmark's models, which `make check-full` has MindSpore write first, give MindSpore's answers."""

import re

import numpy as np
import pytest
from support.cases import BENCH_MODELS, ROOT
from support.programs import mindcc_command, run_executable

import mindcc

pytestmark = pytest.mark.full


@pytest.mark.parametrize("path", BENCH_MODELS, ids=lambda path: path.stem)
def test_from_python_and_as_a_binary(tmp_path, path):
    with np.load(path.with_suffix(".npz")) as arrays:
        x, expected = arrays["in0"], arrays["out0"]
    mindcc_command("build", path, "-o", tmp_path / "model")
    for got in (mindcc.compile(path, threads=1)(x), *run_executable([tmp_path / "model"], tmp_path, x)):
        np.testing.assert_allclose(got, expected, 0, 5e-4 * np.abs(expected).max(), strict=True)


@pytest.mark.parametrize("target", ["avx2", "avx512"])
@pytest.mark.parametrize("threads", [1, 16])
def test_resnet50_needs_a_small_arena(capsys, target, threads):
    mindcc_command("inspect", ROOT / "build/bench/suite/resnet50.mindir", "--target", target, "--threads", threads)
    assert float(re.search(r"^arena +([\d.]+) MB", capsys.readouterr().out, re.MULTILINE)[1]) < 12
