"""Models for other CPUs, called from Python under $MINDCC_EMULATOR."""

import numpy as np
import pytest
from support.cases import CORPUS, cases
from support.programs import biased, counter, mindcc_command, run_executable

import mindcc

EMULATORS = {"aarch64": "qemu-aarch64", "x86-64": "qemu-x86_64 -cpu Nehalem"}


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


@pytest.mark.full
@pytest.mark.parametrize("target", EMULATORS)
@pytest.mark.parametrize("case", cases(CORPUS), ids=str)
def test_the_corpus(case, target, monkeypatch):
    monkeypatch.setenv("MINDCC_EMULATOR", EMULATORS[target])
    case.check(mindcc.compile(case.path, target=target, threads=2))


@pytest.mark.full
@pytest.mark.parametrize("target", EMULATORS)
@pytest.mark.parametrize("case", cases(CORPUS, "models/"), ids=str)
def test_the_corpus_models_as_executables(case, target, tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-static")
    mindcc_command("build", case.path, "--target", target, "-o", tmp_path / "model")
    case.compare(run_executable([*EMULATORS[target].split(), tmp_path / "model"], tmp_path, *case.inputs))
