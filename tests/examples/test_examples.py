"""Runs the examples from a copy of the repository's root."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from support.manual import blocks, run_lines
from support.programs import STRICT, call, mindcc_command, run_example

pytestmark = pytest.mark.usefixtures("beside_examples")


def test_python(capsys):
    runpy.run_path("examples/embed.py")
    assert capsys.readouterr().out == "digit 7\n"


def test_c():
    run_lines(re.findall(r"^ {5}((?:mindcc|cc) .*?)(?: \*/)?$", Path("examples/embed.c").read_text(), re.MULTILINE))
    assert call("build/embed").stdout == "digit 7\n"
    for source in [Path("examples/embed.c").read_text(), *blocks("c-interface", "c")]:
        Path("user.c").write_text(source)
        call("cc", *STRICT, "user.c", "-Ibuild", "build/libdigits.a", "-lm", "-pthread", "-o", "user")
        call("./user")


@pytest.mark.parametrize(
    ("example", "output"),
    [
        ("two_models", "seen 7, steadied 7\n" * 3 + "seen 1, steadied 7\n" + "seen 7, steadied 7\n" * 2),
        pytest.param("cpp", "number 17\n", marks=pytest.mark.full),
        ("firmware", "digit 7\n"),
    ],
    ids=["two_models", "cpp", "firmware"],
)
@pytest.mark.usefixtures("cmake_package")
def test_cmake_applications(example, output):
    assert run_example(Path("examples", example)) == output


def test_the_demo():
    mindcc_command("run", "examples/digits.mindir", "examples/seven.npy", "-o", "build/answer")
    np.testing.assert_allclose(np.load("build/answer/out0.npy"), np.load("examples/seven_expected.npy"), 1e-4, 1e-7)
    shown = call(sys.executable, "examples/show_answer.py", "examples/seven.npy", "build/answer/out0.npy").stdout
    assert "This is a 7" in shown
