"""Builds the C programs of this folder, with warnings as errors."""

import functools
import os
import subprocess
from pathlib import Path

import pytest
from support.harness import ARM, WASI, WASM_FLAGS

HERE = Path(__file__).parent
RUNTIME = HERE.parents[1] / "runtime_c"
STRICT = ("-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wshadow")


@pytest.fixture(scope="session")
def build_c(tmp_path_factory):
    """Compile NAME.c once per set of options, and return a function that runs it."""

    @functools.cache
    def build(name, compiler, *flags, sanitize="address,undefined"):
        program = tmp_path_factory.mktemp(name) / name
        emulator = WASI if "-msimd128" in flags else ("qemu-aarch64",) * (compiler == ARM)
        flags += WASM_FLAGS if emulator == WASI else ("-pthread",)
        if emulator:
            flags = ("-O2", "-static", *flags)
        elif sanitize:
            flags = ("-O1", f"-fsanitize={sanitize}", "-fno-sanitize-recover=all", *flags)
        command = [compiler, *STRICT, *flags, f"-I{RUNTIME}", HERE / f"{name}.c", "-o", program, "-lm"]
        built = subprocess.run(command, capture_output=True, text=True, check=False)
        assert built.returncode == 0, built.stderr

        def run(*arguments, status=0, env=None, **options):
            command = [*emulator, program, *map(str, arguments)]
            options |= {"capture_output": True, "text": True, "timeout": 900, "env": os.environ | (env or {})}
            done = subprocess.run(command, check=False, **options)
            assert done.returncode == status, done.stderr
            return done

        return run

    return build
