"""Compiled C equals the NumPy evaluation, on random graphs."""

import pytest
from support import random_graphs
from support.harness import ARM, HAS_AVX512, Build, Harness
from support.verifier import verify

from mindcc.codegen.generate import lower
from mindcc.codegen.targets import TARGETS

SANITIZED = [Build(target, compiler) for target in ("generic", "avx2") for compiler in ("clang", "gcc")]
GENERIC_CLANG, GENERIC_GCC, AVX2_CLANG, AVX2_GCC = SANITIZED
AVX512, THREADS = Build("avx512", "clang"), Build("generic", "clang", "thread")
OPTIMISED = [Build("avx2", "gcc", ""), Build("avx2", "clang", ""), Build("neon", ARM, ""), Build("wasm", "clang", "")]


def batches(first_seed, sizes, *marks):
    for build, count in sizes:
        yield pytest.param(build, range(first_seed, first_seed + count), id=f"{build}-{first_seed}", marks=marks)
        first_seed += count


QUICK = [(GENERIC_GCC, 20), (AVX2_CLANG, 50), (THREADS, 20), (AVX512, 6), (OPTIMISED[0], 10), (OPTIMISED[2], 6)]
TWO_THOUSAND = [(build, 100) for build in [AVX2_CLANG, GENERIC_CLANG] * 7 + [AVX2_GCC, GENERIC_GCC, AVX512] * 2]
OTHERS = [(THREADS, 100), *((build, 30) for build in OPTIMISED)]
OTHERS += [(Build("avx512", compiler, ""), 60) for compiler in ("gcc", "clang") if HAS_AVX512]


@pytest.mark.parametrize(
    ("build", "seeds"), [*batches(0, QUICK), *batches(1000, TWO_THOUSAND + OTHERS, pytest.mark.full)]
)
def test_compiled_equals_evaluated(build, seeds, tmp_path):
    cases = [random_graphs.draw(seed) for seed in seeds]
    for case in cases:
        verify(case.graph)
        verify(lower(case.graph, TARGETS[build.target]))
    harness, failures = Harness(cases, build, tmp_path), []
    for at, case in enumerate(cases):
        try:
            random_graphs.check(case, harness.run(at))
        except AssertionError as failure:
            failures.append(str(failure))
    assert not failures, "\n".join(failures)
