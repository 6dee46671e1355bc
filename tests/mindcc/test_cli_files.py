"""What commands read, and that they lose nothing when they write."""

import resource
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from support.cases import ROOT
from support.onnx_models import model_of
from support.programs import BIAS, biased, call, contents, counter, mindcc_command, two_inputs

import mindcc
from mindcc._cli import bench
from mindcc._cli.main import main
from mindcc.frontend import formats

A, B = np.float32([1, 2, 3]), np.float32([10, 30, 50])
GENERIC = ("--target", "generic")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", A)
    np.save("b.npy", B)


def harmless_refusal(capsys, *words):
    before = contents(Path())
    assert main([*map(str, words), *GENERIC]) == 1
    assert contents(Path()) == before
    return capsys.readouterr().err


def difference():
    onnx.save(model_of("g (float[3] a, float[3] b) => (float[3] y) { y = Sub(a, b) }"), "sub.onnx")
    return "sub.onnx"


def with_weights_in(location):
    model = model_of("g (float[3] x) => (float[3] y) { y = Add(x, w) }", w=BIAS)
    onnx.save(model, "net.onnx", save_as_external_data=True, location=location, size_threshold=0)
    return "net.onnx"


@pytest.mark.parametrize(
    ("location", "words"),
    [
        ("net.weights", "build --weights separate -o net"),
        ("net.h", "build -o libnet.a"),
        ("data", "build -o data"),
        ("data", "build -o link"),
        ("data", "inspect --dot data"),
        ("data", "inspect --svg link"),
        ("data.mindir", "convert -o data.mindir"),
        ("data.mindir", "quantize --weights float16 -o data.mindir"),
        ("out0.npy", "run a.npy -o ."),
        ("out1.npy", "run a.npy -o ."),
        ("data", "emit -o project --files-read data"),
    ],
)
def test_external_weights_are_never_overwritten(capsys, location, words):
    Path("link").symlink_to(location)
    command, *rest = words.split()
    message = harmless_refusal(capsys, command, with_weights_in(location), *rest)
    assert "this command reads" in message or "mindcc did not write" in message


def test_other_inputs_are_never_overwritten(capsys):
    path = biased(Path("net.mindir"), (3,))
    shutil.copy(ROOT / "examples/operators/smooth.c", ".")
    shutil.copy("a.npy", "out0.npy")
    mindcc.save_checkpoint({"calls": mindcc.Tensor(A[:1])}, "a.ckpt")
    for words in (
        ["run", path, "out0.npy", "-o", "."],
        ["build", path, "--constant", "x=a.npy", "-o", "a.npy"],
        ["build", path, "--operators", ".", "-o", "smooth.c"],
        ["convert", counter(Path("counter.mindir")), "a.ckpt", "-o", "a.ckpt"],
    ):
        assert "this command reads" in harmless_refusal(capsys, *words)


def test_emit_does_not_replace_an_earlier_file_that_the_model_now_needs(capsys):
    mindcc_command("emit", biased(Path("net.mindir")), "--weights", "separate", "-o", ".", *GENERIC)
    Path("net.weights").unlink()
    assert "this command reads" in harmless_refusal(capsys, "emit", with_weights_in("net.weights"), "-o", ".")


def test_convert_tells_a_state_by_its_content():
    path = counter(Path("net.mindir"))
    mindcc.save_checkpoint({"calls": mindcc.Tensor([7.0])}, "a.ckpt")
    mindcc_command("convert", path, "a.ckpt", "-o", "state.ckpt")
    mindcc_command("convert", path, "state.ckpt", "-o", "b.ckpt")
    assert mindcc.load_checkpoint("b.ckpt")["calls"].tolist() == [7]
    mindcc_command("convert", difference(), "-o", "NET.MINDIR")
    assert mindcc.compile("NET.MINDIR", target="generic")(A, B).tolist() == (A - B).tolist()


def test_run_leaves_none_of_an_earlier_models_outputs(capsys):
    mindcc_command("run", two_inputs(Path("two.mindir")), "a.npy", "b.npy", "-o", "out", *GENERIC)
    np.save("out/out7.npy", A)
    command = ["run", difference(), "a.npy", "b.npy", "-o", "out"]
    mindcc_command(*command, *GENERIC)
    assert sorted(map(str, contents(Path("out")))) == ["out0.npy", "out7.npy"]
    Path("out/out0.npy").rename("out/out1.npy")
    assert "not from an earlier run" in harmless_refusal(capsys, *command)


def test_run_writes_all_outputs_or_none():
    nodes = "y = Neg(x) z = Tile(x, times)"
    onnx.save(model_of(f"g (float[3] x) => (float[] y, float[] z) {{ {nodes} }}", times=np.int64([200])), "net.onnx")
    mindcc_command("run", "net.onnx", "a.npy", "-o", "out", *GENERIC)
    before, command = contents(Path("out")), [sys.executable, "-m", "mindcc", "run", "net.onnx", "b.npy", "-o", "out"]
    done = call(*command, *GENERIC, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert "Cannot write 'out/out1.npy': File too large" in done.stderr
    assert contents(Path("out")) == before


def test_an_npz_file_gives_the_inputs_by_name(monkeypatch):
    path = difference()
    np.savez("ordered.npz", A, B)
    np.savez_compressed("named.npz", b=B, a=A)
    Path("named.npz").rename("NAMED.BAK")
    np.savez("b.npz", b=B)
    monkeypatch.setattr(bench, "_SECONDS", 0)
    mindcc_command("verify", path, "NAMED.BAK", *GENERIC)
    mindcc_command("bench", path, "NAMED.BAK", *GENERIC)
    mindcc_command("run", path, "b.npz", "--constant", "a=NAMED.BAK", "-o", "0", *GENERIC)
    mindcc_command("run", path, "ordered.npz", "-o", "1", *GENERIC)
    monkeypatch.setattr(formats, "read", None)  # the cache knows the names, and which files the model has
    mindcc_command("run", path, "NAMED.BAK", "-o", "2", *GENERIC)
    mindcc_command("run", path, "NAMED.BAK", "-o", "2", *GENERIC)
    np.testing.assert_array_equal([np.load(f"{at}/out0.npy") for at in range(3)], [A - B] * 3)


def test_npz_files_that_do_not_fit(capsys):
    command = ["run", difference(), "-o", "out"]
    for arrays in ({"a": A}, {"a": A, "c": B}, {"a": A, "b": B, "c": B}):
        np.savez("x.npz", **arrays)
        assert "just the inputs ('a', 'b'), but has 'a'" in harmless_refusal(capsys, *command, "x.npz")
    assert "either one .npz" in harmless_refusal(capsys, *command, "x.npz", "b.npy")
    Path("x.npz").write_bytes(Path("x.npz").read_bytes()[:-30])
    assert "not a whole .npz" in harmless_refusal(capsys, *command, "x.npz")
