from pathlib import Path

import numpy as np
import pytest
from support.cases import ROOT, fixture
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


@pytest.mark.parametrize("sanitizer", ["address,undefined", "thread"])
def test_instances_run_side_by_side_in_exactly_their_memory(tmp_path, sanitizer):
    mindcc_command("emit", DIGITS, "--target", "generic", "--threads", 3, "--weights", "separate", "-o", tmp_path)
    sources = [Path(__file__).with_name("instances.c"), *tmp_path.glob("digits*.c"), "-lm", "-pthread"]
    flags = [f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", f"-I{tmp_path}", f"-I{DIGITS.parent}"]
    call("clang", *STRICT, *flags, *sources, "-o", tmp_path / "instances")
    call(tmp_path / "instances", tmp_path / "digits.weights")


def test_two_projects_as_subdirectories(tmp_path):
    for name in ("first", "second"):
        mindcc_command("emit", biased(tmp_path / f"{name}.mindir"), "--target", "generic", "-o", tmp_path / name)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.16)
        project(app C)
        add_subdirectory(first)
        add_subdirectory(second)
        add_executable(first app.c)
        target_link_libraries(first first::first second::second)
        set_target_properties(first PROPERTIES OUTPUT_NAME app)
    """)
    (tmp_path / "app.c").write_text(
        '#include "first.h"\n#include "second.h"\n'
        "int main(void) { return first_run(0, 0, 0) + 10 * second_run(0, 0, 0); }\n"
    )
    call(cmake_build(tmp_path) / "app", status=11)


@pytest.mark.full
def test_resnet50_without_optimisation_runs_on_a_small_stack(tmp_path, monkeypatch):
    path = ROOT / "build" / "bench" / "suite" / "resnet50.mindir"
    with np.load(path.with_suffix(".npz")) as arrays:
        x, expected = arrays["in0"], arrays["out0"]
    monkeypatch.setenv("CFLAGS", "-O0")
    mindcc_command("build", path, "--threads", 2, "-o", tmp_path / "model")
    # The limit is also the size of each further thread's stack.
    (got,) = run_executable(
        ["env", "-i", "sh", "-c", 'ulimit -s 64 && exec "$0" "$@"', tmp_path / "model"], tmp_path, x
    )
    np.testing.assert_allclose(got, expected, 0, 5e-4 * np.abs(expected).max())
