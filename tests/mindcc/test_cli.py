import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from support.cases import fixture
from support.mindir_builder import Builder
from support.programs import BIAS, DIGITS, SEVEN, biased, call, mindcc_command, two_inputs

import mindcc
from mindcc._cli import bench
from mindcc._cli.main import main
from mindcc.ir import dtypes

COMMANDS = [["inspect"], ["emit", "-o", "out"], ["build", "-o", "out"], ["run", "-o", "out"], ["verify"], ["bench"]]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def one_line_refusal(capsys, *words):
    assert main(list(map(str, words))) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("mindcc: error: ")
    return line


def test_python_dash_m():
    assert call(sys.executable, "-m", "mindcc", "--version").stdout == f"mindcc {mindcc.__version__}\n"
    done = call(sys.executable, "-m", "mindcc", "inspect", "missing.mindir", status=1)
    assert done.stderr == "mindcc: error: 'missing.mindir': The file does not exist.\n"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda words: words[0])
@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "does not exist"), (b"", "empty"), (DIGITS.read_bytes()[:999], "truncated"), (b"hello" * 9, "not MindIR")],
    ids=["missing", "empty", "truncated", "foreign"],
)
def test_a_bad_file_gets_one_line(tmp_path, capsys, command, content, message):
    if content is not None:
        (tmp_path / "net.mindir").write_bytes(content)
    assert message in one_line_refusal(capsys, *command, "net.mindir")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "required: COMMAND"),
        (["build", DIGITS], "required: -o"),
        (["build", DIGITS, "-o", "x", "--kind", "dll"], "invalid choice"),
        (["inspect", DIGITS, "--fast"], "unrecognized arguments: --fast"),
        (["inspect", DIGITS, "extra"], "unrecognized arguments: extra"),
        (["inspect", DIGITS, "--threads", "-2"], "threads"),
        (["inspect", DIGITS, "--name", "a b"], "Try 'a_b'"),
        (["inspect", DIGITS, "--target", "cuda", "--tune"], "'tune' is for CPUs"),
        (["inspect", DIGITS, "--shape", "1,2"], "as in x=1,3,224,224"),
        (["inspect", DIGITS, "--shape", "x=1", "--shape", "x=2"], "twice"),
        (["run", DIGITS, "-o", "x", "--target", "generic"], "takes 1 input ('image'), but got 0"),
        (["run", DIGITS, "missing.npy", "-o", "x"], "Cannot read 'missing.npy'"),
        (["run", DIGITS, DIGITS, "-o", "x"], "not a whole .npy file"),
        (["verify", fixture("dynamic_batch").path, SEVEN], "Input 'image' expects float32[?, "),
    ],
)
def test_bad_arguments_get_one_line(capsys, words, message):
    assert message in one_line_refusal(capsys, *words)


def test_open_sizes_get_advice_on_a_line_of_its_own(capsys):
    assert main(["emit", str(fixture("dynamic_batch").path), "-o", "x"]) == 1
    assert capsys.readouterr().err.splitlines()[1] == "  --shape image=1,3,16,16"


def test_damaged_npy_files(tmp_path, capsys):
    data = SEVEN.read_bytes()
    np.save("pickled.npy", np.array([{}]), allow_pickle=True)
    for content in (b"", data[:20], data[:-1], data.replace(b"), }", b",,,,"), (tmp_path / "pickled.npy").read_bytes()):
        (tmp_path / "x.npy").write_bytes(content)
        assert "'x.npy' is not a whole .npy" in one_line_refusal(capsys, "run", DIGITS, "x.npy", "-o", "out")


def test_run(tmp_path):
    x = np.arange(6.0).reshape(2, 3)
    np.save("a ü.npy", np.asfortranarray(x))
    np.save("b.npy", x.astype(">f4"))
    path = two_inputs(tmp_path / "模型 1.mindir", (None, 3))
    mindcc_command("run", path, "a ü.npy", "-o", "new/out", "--target", "generic", "b.npy")
    np.testing.assert_array_equal([np.load(f"new/out/out{at}.npy") for at in range(2)], [x + x, x * x])


def test_bfloat16_is_float32_in_files(tmp_path):
    model = Builder()
    x = model.input("x", dtypes.bfloat16, (3,))
    model.output(model.op("Add", x, x))
    np.save("x.npy", BIAS)
    mindcc_command("run", model.save(tmp_path / "net.mindir"), "x.npy", "--target", "generic", "-o", ".")
    np.testing.assert_array_equal(np.load("out0.npy"), 2 * BIAS, strict=True)


def test_inspect(capsys):
    mindcc_command("inspect", DIGITS, "--dot", "graph.dot", "--svg", "plan.svg")
    text = capsys.readouterr().out
    for pattern in (r"image +float32\[1, 1, 28, 28\]", r"out0 +float32\[1, 10\]", "Conv2D +2", r"weights +[\d.]+ kB"):
        assert re.search(pattern, text), text
    multiply_adds = 28 * 28 * 9 * 8 + 14 * 14 * 72 * 16 + 784 * 10
    assert 1 <= int(re.search(r"FLOPs +([\d,]+)", text)[1].replace(",", "")) / (2 * multiply_adds) < 1.2
    assert 'class="edge"' in call("dot", "-Tsvg", "graph.dot").stdout
    assert ElementTree.parse("plan.svg").findall(".//{*}rect/{*}title")


def test_inspect_with_unknown_and_ranged_sizes(tmp_path, capsys):
    path = biased(tmp_path / "net.mindir", (None, 3))
    mindcc_command("inspect", path)
    assert re.search(r"(?s)float32\[\?, 3\].*--shape", capsys.readouterr().out)
    mindcc_command("inspect", path, "--shape", "x=n:1..9,3")
    assert re.search(r"(?s)out0 +float32\[n, 3\].*n +1\.\.9", capsys.readouterr().out)


def test_names_drive_neither_the_terminal_nor_the_drawings(tmp_path, capsys):
    name = '[bold]\x1b[2J"<&\\'
    model = Builder()
    x = model.input(name, np.float32, (4, 4))
    model.output(model.op("MatMul", model.op("MatMul", x, x, scope=name), x, scope=name))
    mindcc_command("inspect", model.save(tmp_path / "net.mindir"), "--dot", "graph.dot", "--svg", "plan.svg")
    assert '[bold]?[2J"<&\\' in capsys.readouterr().out
    assert "&quot;&lt;&amp;" in call("dot", "-Tsvg", "graph.dot").stdout
    ElementTree.parse("plan.svg")


@pytest.mark.parametrize("profile", [[], ["--profile"]])
def test_bench(capsys, monkeypatch, profile):
    monkeypatch.setattr(bench, "_SECONDS", 0)
    mindcc_command("bench", DIGITS, "--target", "generic", *profile)
    text = capsys.readouterr().out
    assert re.search(r"median [\d.]+ ms, minimum [\d.]+ ms, 5 runs\n$", text)
    if profile:
        assert re.search(r"(?s)GFLOP/s +of peak +GB/s.*softmax.*total.*100.0%.*peak is [\d.]+ GFLOP/s", text), text
