import os
import shutil
import sys

import numpy as np
import pytest
from support.cases import ROOT
from support.programs import DIGITS, SEVEN, call, run_example, run_executable

pytestmark = pytest.mark.full


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_works_when_installed_outside_the_checkout(tmp_path, monkeypatch, way):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    call(sys.executable, "-m", "venv", "env")
    scripts, source = tmp_path / "env" / "bin", f"git+{ROOT.as_uri()}"
    if way == "wheel":
        call("git", "-c", "core.symlinks=false", "clone", ROOT, "clone")  # as on Windows
        call(scripts / "pip", "wheel", "--no-deps", "./clone", "-w", "wheels")
        (source,) = tmp_path.glob("wheels/*.whl")
    call(scripts / "pip", "install", source)
    (package,) = tmp_path.glob("env/lib/*/site-packages/mindcc")
    assert next(package.parent.glob("mindcc-*/top_level.txt")).read_text() == "mindcc\n"
    stages = [link.name for link in (ROOT / "mindcc").iterdir() if link.is_symlink()]
    tracked = call("git", "ls-tree", "-r", "--name-only", "HEAD", *stages, cwd=ROOT).stdout.split()
    assert [name for name in tracked if not (package / name).is_file()] == []

    assert run_executable([scripts / "mindcc", "run", DIGITS], tmp_path, np.load(SEVEN))[0].argmax() == 7
    call(scripts / "mindcc", "emit", DIGITS, "-o", "project")
    call("cmake", "-S", "project", "-B", "built")
    call("cmake", "--build", "built")
    assert run_executable([tmp_path / "built" / "digits"], tmp_path, np.load(SEVEN))[0].argmax() == 7

    shutil.copytree(ROOT / "examples", "examples")
    folder = call(scripts / "mindcc", "--cmake-dir").stdout.strip()
    call("cmake", "-S", "examples/firmware", "-B", "cross", "--toolchain=cortex-m4.cmake", f"-Dmindcc_DIR={folder}")
    monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)
    assert run_example(tmp_path / "examples" / "cpp") == "number 17\n"
    for built in ("cross", "build/cpp"):
        assert f"MINDCC_EXECUTABLE:FILEPATH={scripts}/mindcc\n" in (tmp_path / built / "CMakeCache.txt").read_text()
