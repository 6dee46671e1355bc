"""The repository's own CMake project."""

import subprocess
from pathlib import Path

import pytest


@pytest.mark.full
def test_ctest_passes(tmp_path):
    subprocess.run(["cmake", "-S", Path(__file__).parents[2], "-B", tmp_path, "-DCMAKE_BUILD_TYPE=Release"], check=True)
    subprocess.run(["cmake", "--build", tmp_path], check=True)
    subprocess.run(["ctest", "--output-on-failure", "--no-tests=error"], cwd=tmp_path, check=True)
