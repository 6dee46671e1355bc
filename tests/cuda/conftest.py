import pytest
from support.cuda import HAS_GPU, STAND_IN, Emulator

import mindcc


@pytest.fixture(autouse=True)
def nvcc(monkeypatch):
    if not HAS_GPU:
        monkeypatch.setenv("NVCC", str(STAND_IN))


@pytest.fixture
def emulator(monkeypatch):
    """For tests that count calls or make them fail, even where there is a GPU."""
    monkeypatch.setenv("NVCC", str(STAND_IN))
    emulator = Emulator()
    yield emulator
    emulator.fail_after(-1)


@pytest.fixture
def gpu():
    mindcc.set_device("GPU")
    yield
    mindcc.set_context(device_target="CPU", device_id=0, mode=mindcc.PYNATIVE_MODE)
