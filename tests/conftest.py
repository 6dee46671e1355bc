import os
import shutil
import sys
from pathlib import Path

import pytest

from mindcc.execution.identity import stand_ins
from mindcc.primitives.table import STAND_INS


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MINDCC_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("MAKEFLAGS", raising=False)  # the builds that they start are no part of an outer `make -j`
        yield


@pytest.fixture(autouse=True)
def forget_custom_operators():
    """They are registered for the whole process, and are part of the cache's keys."""
    yield
    STAND_INS.clear()
    stand_ins.clear()


@pytest.fixture
def graph_mode():
    from mindcc import GRAPH_MODE, PYNATIVE_MODE, set_context

    set_context(mode=GRAPH_MODE)
    yield
    set_context(mode=PYNATIVE_MODE)


@pytest.fixture(params=["default mode", "graph mode"])
def is_graph_mode(request):
    if request.param == "graph mode":
        request.getfixturevalue("graph_mode")
    return request.param == "graph mode"


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MINDCC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def cmake_package(monkeypatch):
    """Lets find_package(mindcc) find this checkout, and the command of this environment."""
    monkeypatch.setenv("mindcc_ROOT", str(Path(__file__).parents[1] / "cmake"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
