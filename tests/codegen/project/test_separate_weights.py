"""--weights separate: the file, and what a model says of a wrong one."""

import ctypes
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from support.programs import BIAS, biased, call, mindcc_command, run_executable

from mindcc.codegen.project import weights
from mindcc.codegen.statuses import STATUSES

X = np.ones((2, 3), np.float32)


class Options(ctypes.Structure):
    _fields_ = (
        ("threads", ctypes.c_int),
        ("run_tasks", ctypes.c_void_p),
        ("pool", ctypes.c_void_p),
        ("weights_path", ctypes.c_char_p),
        ("weights", ctypes.c_void_p),
        ("weights_bytes", ctypes.c_size_t),
    )


def emitted_weights(folder, name="net", **settings):
    model = biased(folder / f"{name}.mindir", **settings)
    mindcc_command("emit", model, "--target", "generic", "--weights", "separate", "-o", folder / "emitted")
    return folder / "emitted" / f"{name}.weights"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("separate")
    options = ["--target", "generic", "--weights", "separate", "--kind", "shared"]
    mindcc_command("build", biased(folder / "net.mindir"), *options, "-o", folder / "libnet.so")
    return folder


@pytest.fixture
def attempt(built):
    """Opens and runs the model. Returns what it adds to its input, or the name of the status that refuses it."""
    library = ctypes.CDLL(built / "libnet.so")

    def run(path=None, data=None, offset=0):
        memory, model, y = ctypes.create_string_buffer(1 << 16), ctypes.c_void_p(), np.zeros_like(X)
        block = np.frombuffer(bytes(offset) + (data or b""), np.uint8).copy()
        address = None if data is None else block.ctypes.data + offset
        options = Options(1, None, None, path and bytes(path), address, len(data or b""))
        status = library.net_open_with(ctypes.byref(model), memory, ctypes.c_size_t(len(memory)), ctypes.byref(options))
        if not status:
            library.net_run(model, *(ctypes.c_void_p(array.ctypes.data) for array in (X, y)))
            library.net_close(model)
        assert not path or str(path) not in Path("/proc/self/maps").read_text()
        return list(STATUSES)[status] if status else (y - X)[0].tolist()

    return run


def test_from_a_path_or_from_memory(built, attempt):
    path = built / "net.weights"
    assert attempt(path) == attempt(data=path.read_bytes()) == attempt(data=path.read_bytes(), offset=8) == list(BIAS)
    assert BIAS.tobytes() not in (built / "libnet.so").read_bytes()


def test_retrained_weights_fit(attempt, tmp_path):
    assert attempt(emitted_weights(tmp_path, bias=-BIAS)) == list(-BIAS)


@pytest.mark.parametrize(
    "settings", [{"name": "other"}, {"shape": (4, 3)}, {"shape": (40,), "bias": np.arange(40.0, dtype="f")}]
)
def test_another_models_weights_do_not(attempt, tmp_path, settings):
    assert attempt(emitted_weights(tmp_path, **settings)) == "WEIGHTS_OTHER_MODEL"


def test_every_damaged_byte_and_every_length_is_refused(built, attempt):
    good = (built / "net.weights").read_bytes()
    found = [attempt(data=good[:at] + bytes([good[at] ^ 0x80]) + good[at + 1 :]) for at in range(len(good))]
    damaged = ["WEIGHTS_DAMAGED"]
    assert found == damaged * 12 + ["WEIGHTS_OTHER_VERSION"] * 4 + ["WEIGHTS_OTHER_MODEL"] * 8 + damaged * 104
    assert [*{attempt(data=(good * 2)[:length]) for length in range(200) if length != len(good)}] == damaged
    assert attempt(data=good[:64] + good[68:72] + good[64:68] + good[72:]) == "WEIGHTS_DAMAGED"


def test_bad_paths_and_options(built, attempt, tmp_path):
    good = built / "net.weights"
    (tmp_path / "empty").touch()
    (tmp_path / "short").write_bytes(good.read_bytes()[:-1])
    os.mkfifo(tmp_path / "pipe")
    assert {attempt(tmp_path / name) for name in ("empty", "short")} == {"WEIGHTS_DAMAGED"}
    assert {attempt(tmp_path / name) for name in ("absent", "pipe", ".")} == {"WEIGHTS_UNREADABLE"}
    assert attempt() == "NULL"
    assert attempt(good, good.read_bytes()) == attempt(data=good.read_bytes(), offset=4) == "BAD_OPTION"


def test_the_format_is_as_documented(tmp_path, monkeypatch):
    """Users keep such files, and may write them."""
    monkeypatch.setattr(weights, "_PIECE_BYTES", 24)
    bias = np.random.default_rng(0).standard_normal(3000, np.float32)
    data = emitted_weights(tmp_path, shape=bias.shape, bias=bias).read_bytes()
    sums = [0] * 4
    for (carried,) in struct.iter_unpack("<I", data[64:]):
        for order in range(4):
            carried = sums[order] = (sums[order] + carried) % 2**64
    assert data[:16] == b"mindccmodel\0\1\0\0\0"
    assert struct.unpack("<5Q", data[24:64]) == (len(data) - 64, *sums)


def test_an_executable_finds_its_weights(tmp_path):
    model, program = biased(tmp_path / "net.mindir"), tmp_path / "bin" / "program"
    mindcc_command("build", model, "--target", "generic", "--weights", "separate", "-o", program)
    np.testing.assert_array_equal(run_executable([program], tmp_path, X), [X + BIAS])
    other = emitted_weights(tmp_path, bias=-BIAS)
    np.testing.assert_array_equal(run_executable([program, "--weights", other], tmp_path, X), [X - BIAS])
    complaint = call(program, tmp_path / "in0.npy", "--bench", "--weights", model, status=1).stderr
    assert f"'{model}': The weights are damaged" in complaint
