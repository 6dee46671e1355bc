"""Runs the examples, and the code in the manual, from a copy of the repository's root."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from support.cases import ROOT
from support.programs import STRICT, call, mindcc_command, run_example


@pytest.fixture(autouse=True)
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert found
    return found


def run_lines(lines):
    for words in map(shlex.split, lines):
        mindcc_command(*words[1:]) if words[0] == "mindcc" else call(*words)


def test_python(capsys):
    runpy.run_path("examples/embed.py")
    assert capsys.readouterr().out == "digit 7\n"
    for block in blocks("python.md", "python"):
        exec(block, {})


@pytest.mark.parametrize("page", ["jit.md", "custom-operators.md"])
def test_pages_whose_source_is_captured(page):
    Path("page.py").write_text("\n".join(blocks(page, "python")))
    runpy.run_path("page.py")


def test_the_page_on_the_web(monkeypatch):
    monkeypatch.setenv("CC", "clang")
    run_lines(blocks("web.md", "sh"))
    Path("page.mjs").write_text("".join(blocks("web.md", "js")))
    assert call("node", "page.mjs").stdout == "1 by 10\n"


def test_exporting():
    for block in blocks("export.md", "python"):
        exec(block, {})


def test_c():
    run_lines(re.findall(r"^ {5}((?:mindcc|cc) .*?)(?: \*/)?$", Path("examples/embed.c").read_text(), re.MULTILINE))
    assert call("build/embed").stdout == "digit 7\n"
    for source in [Path("examples/embed.c").read_text(), *blocks("c-interface.md", "c")]:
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


@pytest.mark.full
@pytest.mark.usefixtures("cmake_package")
def test_the_page_on_embedding():
    call("sh", "-ec", "".join(blocks("embedding.md", "sh")))
    head = "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app embed.c)\n"
    Path("examples/CMakeLists.txt").write_text(head + "".join(blocks("embedding.md", "cmake")))
    call("cmake", "-S", "examples", "-B", "app")
    call("cmake", "--build", "app")
    assert call("app/app").stdout == "digit 7\n"


def test_the_command_line_and_the_demo():
    run_lines("".join(blocks("cli.md", "sh")).splitlines())
    np.testing.assert_allclose(np.load("build/answer/out0.npy"), np.load("examples/seven_expected.npy"), 1e-4, 1e-7)
    shown = call(sys.executable, "examples/show_answer.py", "examples/seven.npy", "build/answer/out0.npy").stdout
    assert "This is a 7" in shown


def test_the_readme():
    run_lines(line.partition("#")[0] for line in "".join(blocks("../README.md", "sh")).splitlines())
    assert np.load("build/answer/out0.npy").argmax() == 7
    for block in blocks("../README.md", "python"):
        exec(block, {})
