"""The vector headers and vec_math.h, on every target."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
CPU = Path("/proc/cpuinfo").read_text().split()
AVX2 = ("-mavx2", "-mfma", "-mf16c")
AVX512 = ("-mavx512f",) if "avx512f" in CPU else (*AVX2, f"-I{HERE / 'simde'}")
FLAGS = {"portable": ("-std=c99",), "scalar": ("-std=c99",), "sse2": (), "avx2": AVX2, "avx512": AVX512, "neon": ()}
FLAGS["wasm"] = ("-msimd128",)
ARM = "aarch64-linux-gnu-gcc"

needs_avx2 = pytest.mark.skipif("avx2" not in CPU, reason="the processor lacks AVX2")
every_target = pytest.mark.parametrize(
    ("target", "compiler"),
    [
        ("portable", "gcc"),
        ("portable", "clang"),
        ("scalar", "gcc"),
        ("sse2", "gcc"),
        ("neon", ARM),
        ("wasm", "clang"),
        pytest.param("avx2", "gcc", marks=needs_avx2),
        pytest.param("avx2", "clang", marks=needs_avx2),
        pytest.param("avx512", "gcc", marks=[needs_avx2, pytest.mark.full]),
        pytest.param("avx512", "clang", marks=needs_avx2),
    ],
)


def flags(target):
    return (f'-DVECTOR_HEADER="vec_{target}.h"', *FLAGS[target])


@every_target
def test_vocabulary_agrees_with_scalar_c(build_c, target, compiler):
    build_c("vectors", compiler, *flags(target))()


@every_target
def test_conversions_agree_with_scalar_c(build_c, target, compiler):
    build_c("storage", compiler, *flags(target))()


@every_target
def test_math_keeps_its_bounds(build_c, target, compiler):
    build_c("accuracy", compiler, *flags(target))(29989 if compiler == ARM else 9973)


@pytest.mark.full
@every_target
def test_math_keeps_its_bounds_on_a_dense_sweep(build_c, target, compiler):
    build_c("accuracy", compiler, "-O2", *flags(target), sanitize=None)(1009 if compiler == ARM else 61)


@pytest.mark.parametrize(
    "command",
    [
        ("gcc", "-mavx512f", '-DVECTOR_HEADER="vec_avx512.h"'),
        ("clang", "-mavx512f", '-DVECTOR_HEADER="vec_avx512.h"'),
        ("clang", "--target=aarch64-linux-gnu", '-DVECTOR_HEADER="vec_neon.h"'),
    ],
)
@pytest.mark.parametrize("level", [pytest.param("-O0", marks=pytest.mark.full), "-O2"])
def test_real_intrinsics_compile_without_warnings(command, level, tmp_path):
    strict = ["-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", level, f"-I{ROOT / 'runtime_c'}"]
    subprocess.run([*command, *strict, "-c", HERE / "vectors.c", "-o", tmp_path / "vectors.o"], check=True)


@pytest.mark.full
def test_coefficients_come_from_the_fitting_script(monkeypatch):
    def literals(text):
        return np.array([float(number) for number in re.findall(r"\b(\d[\d.]*(?:e-\d+)?)f\b", text)])

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    fitted = literals(subprocess.check_output([sys.executable, ROOT / "tools/fit_coefficients.py"], text=True))
    shipped = literals((ROOT / "runtime_c/vec_math.h").read_text())
    assert fitted.size > 20
    assert np.isclose(fitted[:, None], shipped, rtol=1e-3, atol=0).any(axis=1).all()
