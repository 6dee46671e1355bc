"""Windows as a host, under Wine; and builds with MSVC's flags, by clang-cl over Wine's headers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.cases import ROOT
from support.programs import DIGITS, SEVEN, biased, call, mindcc_command

PYTHON = ROOT / "build/windows/python.exe"
TOOLS = PYTHON.parent / "Library/mingw-w64/bin"
WINE_HEADERS = Path("/usr/include/wine/wine")
EXPECTED = np.load(SEVEN.with_name("seven_expected.npy"))

WITHOUT_POSIX = """
import concurrent.futures.thread, logging, mmap, os, random, sys, threading
import cffi, filelock, numpy
del os.register_at_fork, os.fork, os.sched_getaffinity, mmap.MAP_PRIVATE, mmap.MAP_ANONYMOUS, mmap.MADV_HUGEPAGE
import mindcc
print(mindcc.compile(sys.argv[1])(numpy.ones(3, "float32")))
"""
IN_PYTHON = """
import numpy as np
import mindcc
from mindcc import nn
from mindcc.execution import processor

known = processor.extensions() & {"avx2", "fma", "f16c"}  # the GCC at hand knows no more
processor.extensions = lambda: known
for _ in "built", "cached":
    print(mindcc.compile("digits.mindir", threads=2)(np.load("seven.npy")).argmax())
net = nn.Dense(3, 1)
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.1))
losses = [float(step(mindcc.ops.ones((2, 3)), mindcc.ops.ones((2, 1)) * 5)) for _ in range(30)]
for _ in "new", "replaced":
    mindcc.save_checkpoint(net, "net.ckpt")
print(losses[-1] < 1e-4 < losses[0], sorted(mindcc.load_checkpoint("net.ckpt")))
"""
WITH_A_LIBRARY = """
import ctypes, numpy as np
from ctypes import c_size_t, c_void_p
library, memory, y = ctypes.CDLL("./digits.dll"), np.empty(1 << 22, np.uint8), np.empty(10, np.float32)
library.digits_open.restype = c_void_p
model = c_void_p(library.digits_open(memory.ctypes, c_size_t(memory.size), 2))
print(library.digits_run(model, np.load("seven.npy").ctypes, y.ctypes), y.argmax())
library.digits_close(model)
"""


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    environment = os.environ | {"WINEPREFIX": str(tmp_path_factory.mktemp("wine")), "WINEDEBUG": "-all"}
    environment |= {
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;ucrtbase=n,b",
        "PYTHONPATH": f"Z:{ROOT}",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    environment["WINEPATH"] = f"Z:{TOOLS}"
    del environment["MINDCC_CACHE"]

    def run(*command, cwd, **variables):
        return call("wine", *command, cwd=cwd, input="", errors="replace", env=environment | variables).stdout

    run("winecfg", "/v", "win10", cwd=ROOT)
    yield run
    subprocess.run(["wineserver", "-k"], env=environment, check=False)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "a földer").mkdir()
    for file in DIGITS, SEVEN:
        shutil.copy(file, folder)
    return folder


def test_a_python_without_the_names_of_posix(tmp_path):
    assert call(sys.executable, "-c", WITHOUT_POSIX, biased(tmp_path / "net.mindir", (3,))).stdout == "[11. 21. 31.]\n"


@pytest.mark.full
def test_python_on_windows(wine, folder):
    (folder / "use.py").write_text(IN_PYTHON)
    assert wine(PYTHON, "use.py", cwd=folder).splitlines() == ["7", "7", "True ['bias', 'weight']"]


@pytest.mark.full
def test_the_commands_on_windows(wine, folder):
    compiler = f"Z:{TOOLS}/gcc.exe".replace("/", "\\")
    for _ in "new", "replaced":
        wine(PYTHON, "-m", "mindcc", "emit", "digits.mindir", "-o", "project", cwd=folder)
    mindcc_command("emit", DIGITS, "-o", folder / "ours")
    assert (folder / "project/digits.h").read_bytes() == (folder / "ours/digits.h").read_bytes()
    wine(
        PYTHON,
        "-m",
        "mindcc",
        "build",
        "digits.mindir",
        "--target=avx2",
        "-o",
        "digits",
        cwd=folder,
        CC=f'"{compiler}" -g',
    )
    wine("digits.exe", "seven.npy", "-o", "answer", cwd=folder)
    np.testing.assert_allclose(np.load(folder / "answer/out0.npy"), EXPECTED, 1e-4, 1e-7)
    assert not list(folder.glob(".mindcc-draft-*"))


@pytest.mark.full
def test_a_library_from_zig_loads(wine, folder, monkeypatch):
    monkeypatch.setenv("CC", f"{sys.executable} -m ziglang cc -target x86_64-windows")
    mindcc_command("build", DIGITS, "--target", "avx2", "-o", folder / "digits.dll")
    (folder / "use.py").write_text(WITH_A_LIBRARY)
    assert wine(PYTHON, "use.py", cwd=folder).split() == ["0", "7"]


@pytest.mark.full
@pytest.mark.usefixtures("cmake_package")
@pytest.mark.parametrize("flags", ["", "/DMC_GNU=0"], ids=["clang-cl", "without GNU extensions"])
def test_msvcs_flags_give_simd_and_threads(wine, folder, flags):
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nfind_package(mindcc REQUIRED)\n"
        "mindcc_add_model(digits MODEL digits.mindir THREADS 2)\n"
    )
    tools = Path(shutil.which("clang")).resolve().parent
    settings = {
        "SYSTEM_NAME": "Windows",
        "BUILD_TYPE": "Debug",
        "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "C_COMPILER": tools / "clang-cl",
        "AR": tools / "llvm-lib",
        "C_FLAGS": f"/GS- /Zl /imsvc{WINE_HEADERS}/msvcrt /imsvc{WINE_HEADERS}/windows {flags}",
    }
    call("cmake", "-S", ".", "-B", "build", *(f"-DCMAKE_{name}={x}" for name, x in settings.items()), cwd=folder)
    call("cmake", "--build", "build", cwd=folder)
    (library,), (main,) = folder.rglob("digits.lib"), folder.rglob("source/main.c")
    link = ["x86_64-w64-mingw32-gcc", main, library, "-Wl,--defsym=__chkstk=___chkstk_ms", "-o", "digits.exe"]
    call(*link, cwd=folder)
    code = call("x86_64-w64-mingw32-objdump", "-d", library).stdout
    assert "%zmm" in code and "%ymm" in code
    assert "CreateThread" in call("x86_64-w64-mingw32-objdump", "-p", folder / "digits.exe").stdout
    wine("digits.exe", "seven.npy", "-o", "answer", "--threads", "2", cwd=folder)
    np.testing.assert_allclose(np.load(folder / "answer/out0.npy"), EXPECTED, 1e-4, 1e-7)
