"""Builds many graphs as one C program, and runs each in a process of its own.

Every tensor has a heap block of its exact size, and all other memory starts as garbage.
"""

import os
import re
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pytest

from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.project.layout import C_FLAGS
from mindcc.codegen.targets import TARGETS
from mindcc.execution.machine import missing_features
from mindcc.ir import dims, dtypes
from mindcc.ir.graph import Graph

ROOT = Path(__file__).parents[2]
ARM = "aarch64-linux-gnu-gcc"
HAS_AVX2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
HAS_AVX512 = not missing_features(TARGETS["avx512"])
STRICT = ("-Wall", "-Wextra", "-pedantic", "-Werror")
INSTRUCTION_SETS = {x.name: x for target in TARGETS.values() for x in target.instruction_sets}
WASI = ("node", "--no-warnings", "--no-turbo-fast-api-calls", str(ROOT / "tests/support/wasi.mjs"))
WASM_FLAGS = ("--target=wasm32-wasi", "-Wl,-z,stack-size=1048576")

PRELUDE = """
#define MC_MAX_THREADS 4
#include "pool.h"
#include <stdio.h>
#include <stdlib.h>
{hints}
#include "{header}"
#include "kernel.h"
enum {{ MOST = 512 }};
typedef struct {{
  unsigned char *weights, *state, *arena;
  void *inputs[MOST], *outputs[MOST];
  int64_t sizes[MOST];
}} call;
"""
# Without forced inlining and unrolling, a sanitized build is many times quicker.
NO_HINTS = "#undef UNROLL\n#define UNROLL\n#undef MC_INLINE\n#define MC_INLINE static inline __attribute__((unused))"
ENTRY = """
static void enter_{at}(mc_pool *pool, call *run) {{
  frame_{at} frame = {{.weights = run->weights, .state = run->state, .arena = run->arena}};
  memcpy(frame.inputs, run->inputs, sizeof frame.inputs);
  memcpy(frame.outputs, run->outputs, sizeof frame.outputs);
  memcpy(frame.sizes, run->sizes, sizeof frame.sizes);
  mc_pool_run(pool, run_schedule_{at}, &frame);
  memcpy(run->sizes, frame.sizes, sizeof frame.sizes);
}}
"""


@dataclass(frozen=True)
class Build:
    """Without a sanitizer, the C is optimised as it is for users."""

    target: str
    compiler: str
    sanitize: str = "address,undefined"
    within: str = ""  # the portable target whose weights it reads

    def __str__(self):
        name = f"{self.target}-of-{self.within}" if self.within else self.target
        return f"{name}-{self.compiler}-{self.sanitize.split(',')[0] or 'optimised'}"

    @property
    def instruction_set(self):
        return INSTRUCTION_SETS[self.target]

    @property
    def planned(self):
        return replace(TARGETS[self.within], variants=(self.instruction_set,)) if self.within else self.instruction_set

    @property
    def is_modelled(self):
        return self.target in ("avx512bf16", "amx") and bool(missing_features(self.instruction_set))

    @property
    def header(self):
        return ROOT / "tests/runtime_c/matrix_model.h" if self.is_modelled else self.instruction_set.header

    @property
    def flags(self):
        flags = [*C_FLAGS, *STRICT, f"-I{ROOT / 'runtime_c'}"]
        if self.target.startswith(("avx", "amx")) and missing_features(self.instruction_set):
            flags += [*TARGETS["avx2"].flags, f"-I{ROOT / 'tests/runtime_c/simde'}"]
        else:
            flags += self.instruction_set.flags
        if self.sanitize:
            flags += ["-O0", f"-fsanitize={self.sanitize}", "-fno-sanitize-recover=all"]
        if self.target == "wasm":
            return [*flags, *WASM_FLAGS]
        flags += ["-DMC_INDEX=int32_t"] * (self.target == "cortex-m4")
        return [*flags, "-pthread", *["-static"] * (self.compiler == ARM)]

    @property
    def emulator(self):
        return WASI if self.target == "wasm" else ("qemu-aarch64",) * (self.compiler == ARM)


def variants_of(portable, compiler, sanitize="address,undefined"):
    return [Build(variant.name, compiler, sanitize, portable) for variant in TARGETS[portable].variants]


@dataclass
class Case:
    """Each of `calls` is the inputs of one run, with the values of the ranged sizes."""

    graph: Graph
    calls: list
    threads: int = 1
    name: str = ""
    tolerances: list = field(default_factory=list)
    settings: dict = field(default_factory=dict)  # of the target


class Harness:
    def __init__(self, cases, build, folder):
        if build.target.startswith(("avx", "amx")) and not HAS_AVX2:
            pytest.skip("the processor lacks AVX2")
        self.cases, self.build, self.path = cases, build, folder / "harness"
        self.programs = [self.generate(at) for at in range(len(cases))]
        (folder / "harness.c").write_text(self.source())
        command = [build.compiler, *build.flags, folder / "harness.c", "-o", self.path, "-lm"]
        built = subprocess.run(command, capture_output=True, text=True, check=False)
        assert built.returncode == 0, built.stderr[:4000]

    def generate(self, at):
        case = self.cases[at]
        try:
            target = replace(self.build.planned, **case.settings)
            return generate(case.graph, Options(f"graph{at}", target, case.threads))
        except Exception as error:
            error.add_note(case.name)
            raise

    def source(self):
        parts = [PRELUDE.format(hints=NO_HINTS * bool(self.build.sanitize), header=self.build.header)]
        for at, program in enumerate(self.programs):
            parts += [f'#include "{header}"' for function in program.functions for header in function.headers]
            parts += [f"/* {self.cases[at].name} */", *(function.source for function in program.functions)]
            parts += [re.sub(r"\b(frame|run_schedule|run_part_\d+)\b", rf"\1_{at}", program.schedule)]
            parts += [ENTRY.format(at=at)]
        entries = ", ".join(f"enter_{at}" for at in range(len(self.programs)))
        parts += [f"static void (*const programs[])(mc_pool *, call *) = {{{entries}}};"]
        return "\n".join([*parts, Path(__file__).with_suffix(".c").read_text()])

    def run(self, at):
        """The outputs of each call of one case."""
        case, program = self.cases[at], self.programs[at]
        command = [*self.build.emulator, self.path, str(at), str(case.threads)]
        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "atexit_sleep_ms=0"}
        request = b"".join(_request(case, program))
        done = subprocess.run(command, input=request, capture_output=True, timeout=300, env=environment, check=False)
        assert done.returncode == 0, f"{case.name}: {done.stderr.decode()[:1500]}"
        position, results = 0, []
        for _, given in case.calls:
            found = np.frombuffer(done.stdout, np.int64, len(program.sizes), position)
            sizes, position = dict(zip(program.sizes, found.tolist(), strict=True)) | given, position + found.nbytes
            results.append([])
            for value in case.graph.outputs:
                shape = [dims.substitute(size, sizes) for size in value.shape]
                results[-1].append(np.ndarray(shape, value.dtype, done.stdout, position))
                position += _room(value, given)
        return results


def _request(case, program):
    weights = bytearray(program.weight_bytes)
    for offset, array in program.weights:
        weights[offset : offset + array.nbytes] = array.tobytes()
    yield from (_numbers(len(weights), program.state_bytes, program.arena_bytes), weights, _numbers(len(case.calls)))
    for inputs, sizes in case.calls:
        yield _numbers(len(program.sizes), len(inputs), len(case.graph.outputs))
        yield _numbers(*(sizes.get(symbol, -1) for symbol in program.sizes))
        for array in inputs:
            yield from (_numbers(array.nbytes), array.tobytes())
        yield _numbers(*(_room(value, sizes) for value in case.graph.outputs))


def _room(value, sizes):
    """The bytes of an output: its own, unless they depend on the data."""
    size = dims.substitute(value.size, sizes)
    return size * value.dtype.itemsize if isinstance(size, int) else value.type.max_bytes


def _numbers(*numbers):
    return np.array(numbers, np.int64).tobytes()


def assert_close(actual, expected, tolerance, name=""):
    """`tolerance` is a part of the largest expected element, or of 1: a sum's error does not shrink with the sum."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), name
    if expected.dtype in dtypes.FLOATS:
        actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    if tolerance == 0:
        np.testing.assert_array_equal(actual, expected, err_msg=name)
    else:
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale, err_msg=name)
