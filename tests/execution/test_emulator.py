"""Models for other CPUs, called from Python under $MINDCC_EMULATOR."""

import re
import shlex

import numpy as np
import onnx
import pytest
from support.cases import CORPUS, cases
from support.harness import ARM, WASI
from support.programs import biased, counter, mindcc_command, run_executable

import mindcc

EMULATORS = {"aarch64": "qemu-aarch64", "x86-64": "qemu-x86_64 -cpu Nehalem", "wasm": shlex.join(WASI)}
ARM_CPUS = {"neon": "cortex-a72", "armdot": "neoverse-n1", "armi8mm": "max"}


@pytest.fixture
def arm(monkeypatch):
    monkeypatch.setenv("MINDCC_EMULATOR", EMULATORS["aarch64"])


@pytest.mark.usefixtures("arm")
def test_state_lasts_across_calls_and_shapes(tmp_path):
    model = mindcc.compile(counter(tmp_path / "net.mindir", (None,)), target="aarch64", threads=1)
    x = np.float32([1, 2, 3])
    x.flags.writeable = False
    assert [model(x).tolist(), model(x).tolist(), model(x[:1]).tolist()] == [[1, 2, 3], [2, 4, 6], [3]]
    model.reset()
    assert model(x).tolist() == [1, 2, 3]


@pytest.mark.usefixtures("arm")
def test_ranged_and_measured_sizes():
    x = np.float32([[0, 2], [3, 0], [4, 5]])
    model = mindcc.compile(lambda x: x.nonzero(), x, target="aarch64", threads=2, shapes={"x": "1..5,2"})
    np.testing.assert_array_equal(model(x), np.argwhere(x))


@pytest.mark.parametrize(
    ("emulator", "target", "message"),
    [
        ("no-such-emulator", "generic", "Cannot run 'no-such-emulator'"),
        ("qemu-aarch64", "generic", "ended with status"),
        ("qemu-x86_64 -cpu Nehalem", "avx2", "lacks its instructions"),
    ],
)
def test_the_wrong_emulator_is_explained(tmp_path, monkeypatch, emulator, target, message):
    monkeypatch.setenv("MINDCC_EMULATOR", emulator)
    with pytest.raises(mindcc.Error, match=message):
        mindcc.compile(biased(tmp_path / "net.mindir"), target=target, threads=1)


@pytest.mark.parametrize("compiler", [ARM, pytest.param(f"clang --target={ARM[:-4]}", marks=pytest.mark.full)])
def test_aarch64_picks_its_instructions(tmp_path, monkeypatch, compiler):
    rng = np.random.default_rng(0)
    q, w = rng.integers(-128, 128, (9, 72), np.int8), rng.integers(-128, 128, (72, 21), np.int8)
    text = '<ir_version: 10, opset_import: ["": 20]> g (int8[9, 72] q) => (int32[9, 21] y) { y = MatMulInteger(q, w) }'
    model = onnx.parser.parse_model(text)
    model.graph.initializer.append(onnx.numpy_helper.from_array(w, "w"))
    onnx.save(model, tmp_path / "net.onnx")
    monkeypatch.setenv("CC", f"{compiler} -static")
    mindcc_command("build", tmp_path / "net.onnx", "--target", "aarch64", "-o", tmp_path / "net")
    for chosen, cpu in ARM_CPUS.items():
        emulator = ["qemu-aarch64", "-cpu", cpu, "-d", "in_asm", "-D", tmp_path / "log"]
        np.testing.assert_array_equal(run_executable([*emulator, tmp_path / "net"], tmp_path, q), [q.astype(int) @ w])
        assert set(re.findall(r"IN: run_schedule_(\w+)", (tmp_path / "log").read_text())) == {chosen}


@pytest.mark.full
@pytest.mark.parametrize("target", [*EMULATORS, "armbf16"])
@pytest.mark.parametrize("case", cases(CORPUS), ids=str)
def test_the_corpus(case, target, monkeypatch):
    """`aarch64` runs on a CPU of each kind, and `armbf16` has all their instructions with weights of its own."""
    cpus = {"aarch64": ARM_CPUS.values(), "armbf16": ["max"]}.get(target, ())
    for emulator in [f"qemu-aarch64 -cpu {cpu}" for cpu in cpus] or [EMULATORS[target]]:
        monkeypatch.setenv("MINDCC_EMULATOR", emulator)
        case.check(mindcc.compile(case.path, target=target, threads=1 if target == "wasm" else 2))


@pytest.mark.full
@pytest.mark.parametrize("target", EMULATORS)
@pytest.mark.parametrize("case", cases(CORPUS, "models/"), ids=str)
def test_the_corpus_models_as_executables(case, target, tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-static")
    mindcc_command("build", case.path, "--target", target, "-o", tmp_path / "model")
    case.compare(run_executable([*shlex.split(EMULATORS[target]), tmp_path / "model"], tmp_path, *case.inputs))
