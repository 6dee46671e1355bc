from pathlib import Path

import numpy as np
import pytest
from support.cases import fixture
from support.mindir_builder import Builder
from support.programs import BIAS, DIGITS, SEVEN, STRICT, biased, call, counter, mindcc_command, run_executable

from mindcc.codegen.project import write

SANITIZE = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def cmake_build(folder, compiler="gcc"):
    flags = f"-DCMAKE_C_FLAGS={' '.join(STRICT)}"
    configured = call("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_C_COMPILER={compiler}", flags)
    assert configured.stderr + call("cmake", "--build", folder / "build").stderr == ""
    return folder / "build"


def plain_build(folder, *flags):
    call("gcc", *STRICT, *flags, f"-I{folder}", *folder.glob("*.c"), "-o", folder / "program", "-lm", "-pthread")
    return folder / "program"


@pytest.mark.parametrize(("compiler", "target"), [("gcc", "native"), ("clang", "native"), ("clang", "generic")])
def test_cmake_builds_it_without_a_warning(tmp_path, compiler, target):
    mindcc_command("emit", DIGITS, "--target", target, "-o", folder := tmp_path / "my 模型, v2")
    assert (folder / "digits_weights.bin").exists() == (target != "generic")
    (probabilities,) = run_executable([cmake_build(folder, compiler) / "digits"], tmp_path, np.load(SEVEN))
    np.testing.assert_allclose(probabilities, np.load(SEVEN.with_name("seven_expected.npy")), 1e-4, 1e-7)
    assert (folder / "build" / "libdigits.a").exists()


def test_cmake_rebuilds_when_the_weights_change(tmp_path):
    mindcc_command("emit", biased(tmp_path / "test.mindir"), "--threads", 1, "-o", folder := tmp_path / "project")
    cmake_build(folder)
    weights = folder / "test_weights.bin"
    weights.write_bytes(weights.read_bytes().replace(BIAS.tobytes(), (-BIAS).tobytes()))
    (y,) = run_executable([cmake_build(folder) / "test"], tmp_path, np.zeros((2, 3), np.float32))
    np.testing.assert_array_equal(y[0], -BIAS)


def test_the_interface_keeps_its_promises(tmp_path):
    net, other = counter(tmp_path / "net.mindir", (None,)), tmp_path / "other.mindir"
    other.write_bytes(counter(other).read_bytes().replace(b"calls", b"turns"))
    mindcc_command("emit", net, "--target", "generic", "--threads", 3, "--shape", "x=n:1..4", "-o", tmp_path / "net")
    mindcc_command("emit", other, "--target", "generic", "-o", tmp_path / "other")
    driver, includes = Path(__file__).with_name("interface.c"), [f"-I{tmp_path}/net", f"-I{tmp_path}/other"]
    sources = [*tmp_path.glob("net/net*.c"), *tmp_path.glob("other/other*.c")]
    call("gcc", *STRICT, *SANITIZE, *includes, driver, *sources, "-o", tmp_path / "driver", "-lm", "-pthread")
    call(tmp_path / "driver")
    call("clang", "-x", "c++", "-std=c++11", *STRICT[1:], *includes, "-c", driver, "-o", tmp_path / "driver.o")
    assert " U net_open\n" in call("nm", tmp_path / "driver.o").stdout


@pytest.mark.parametrize("stem", ["main", "frame", "int", "mc", "x", "a*模型 $(b);"])
def test_names_never_become_code(tmp_path, stem):
    names = ["x:0", "x/0", "int", "1a", "a*/b", "main", "mc", "frame", "model", "errno", "out0", "输入", '"??/\n%s\\']
    model = Builder()
    inputs = [model.input(name, np.float32, (None,)) for name in names]
    model.output(*(model.op("Add", x, x, scope=name) for x, name in zip(inputs, names, strict=True)))
    labels = ["t", "int", "model", "尺寸", "大小"]
    shapes = [f"--shape={name}={labels[at % 5]}:1..4" for at, name in enumerate(names)]
    mindcc_command(
        "emit", model.save(tmp_path / f"{stem}.mindir"), *shapes, "--target", "generic", "-o", tmp_path / "c"
    )
    outputs = run_executable([plain_build(tmp_path / "c")], tmp_path, *np.arange(len(names), dtype="f")[:, None])
    np.testing.assert_array_equal(np.ravel(outputs), 2 * np.arange(len(names)))


def test_measured_sizes_come_back_from_the_executable(tmp_path):
    case = fixture("nonzero")
    mindcc_command("emit", case.path, "--target", "generic", "-o", tmp_path / "c")
    case.compare(run_executable([plain_build(tmp_path / "c", *SANITIZE)], tmp_path, *case.inputs))


def test_a_model_without_inputs_or_kernels(tmp_path):
    model = Builder()
    model.output(model.constant(np.zeros((0, 2), np.int8)))
    mindcc_command("emit", model.save(tmp_path / "net.mindir"), "--target", "generic", "-o", tmp_path / "c")
    assert run_executable([plain_build(tmp_path / "c")], tmp_path)[0].shape == (0, 2)


def test_kernels_spread_over_a_few_files(tmp_path, monkeypatch):
    monkeypatch.setattr(write, "_SMALL_FILE_BYTES", 100)
    mindcc_command("emit", DIGITS, "--target", "generic", "-o", tmp_path / "c")
    assert 2 <= len(list(tmp_path.glob("c/digits_kernels_*.c"))) <= 4
    assert run_executable([plain_build(tmp_path / "c")], tmp_path, np.load(SEVEN))[0].argmax() == 7


def test_the_weights_assemble_for_mach_o(tmp_path):
    mindcc_command("emit", biased(tmp_path / "net.mindir"), "--target", "aarch64", "-o", folder := tmp_path / "c")
    call("clang", "--target=arm64-apple-macos11", "-ffreestanding", "-c", "net_weights.c", cwd=folder)
    assert BIAS.tobytes() in (folder / "net_weights.o").read_bytes()
