"""Runs graphs through the CUDA back end: on the emulator, or with MINDCC_TEST_GPU=1 on this machine's GPU."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import compile_graph
from mindcc.execution.cuda.array import DeviceArray
from mindcc.execution.cuda.device import Device

ROOT = Path(__file__).parents[2]
STAND_IN = ROOT / "tests/cuda/emulator/nvcc"
HAS_GPU = bool(os.environ.get("MINDCC_TEST_GPU"))
COUNTS = ("launches", "replays", "bytes_in", "bytes_out", "held", "waits")

needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU, and MINDCC_TEST_GPU=1")


def on_device(array):
    array = np.asarray(array)
    copy = DeviceArray(Device.current(), array.dtype, array.shape)
    copy[...] = array
    return copy


def several(result):
    return [np.asarray(x) for x in (result if isinstance(result, tuple) else [result])]


def run(graph, calls, target="cuda"):
    """The outputs of each call. Every tensor has a block of its exact size, which a sanitizer watches."""
    model = compile_graph(graph, TARGETS[target])
    return [several(model(*map(on_device, inputs))) for inputs in calls]


class Emulator:
    """The emulator's counters, and its switch for failures."""

    def __init__(self):
        Device.current()  # loads it
        maps = Path("/proc/self/maps").read_text().splitlines()
        self._library = ctypes.CDLL(next(line.split(maxsplit=5)[5] for line in maps if "libemulator-" in line))

    def __getattr__(self, name):
        return (ctypes.c_int64 * len(COUNTS)).in_dll(self._library, "emulated_counts")[COUNTS.index(name)]

    def fail_after(self, calls):
        """Returns what was left of the previous count: below 0 if that failure has happened."""
        counter = ctypes.c_int.in_dll(self._library, "emulated_calls_until_failure")
        left, counter.value = counter.value, calls
        return left


def pytest_sanitized(*arguments):
    """Runs tests in a Python that can load code built with ASan and UBSan."""
    asan = subprocess.run(["gcc", "-print-file-name=libasan.so"], capture_output=True, text=True, check=True).stdout
    environment = os.environ | {
        "LD_PRELOAD": asan.strip(),
        "ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0",
        "CUDA_EMULATOR_SANITIZE": "address,undefined",
        "MINDCC_TEST_GPU": "",
    }
    command = [sys.executable, "-m", "pytest", "-q", "-x", "--capture=sys", "-p", "no:cacheprovider", *arguments]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[:3000]
