"""The blocked product with each multiplier, against float64. Without the instructions, a model of them runs."""

import numpy as np
import pytest
import torch
from support.graphs import case_of, normal
from support.harness import ARM, STRICT, Build, Harness
from support.programs import call
from torch.nn import functional

import mindcc
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.project.layout import Weights
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import write
from mindcc.execution.machine import resolve_target
from mindcc.ir import dtypes, ops

ROUNDING, SMALL_CACHE = {"rounds_products": True}, {"l2_bytes": 64 << 10}


def rounded(x):
    return x.astype(dtypes.bfloat16).astype(np.float32)


def product(a, b, frozen=True, **settings):
    """The case, the exact result, and the sum of its terms' sizes."""
    case = case_of(lambda a, given: a @ (ops.constant(b) if frozen else given), a, b, threads=3)
    case.settings = settings
    a, b = ((rounded(x) if "rounds_products" in settings else x).astype(np.float64) for x in (a, b))
    with np.errstate(invalid="ignore"):
        return case, a @ b, abs(a) @ abs(b)


def conv(shape, filters, window, stride=1, groups=1, **settings):
    x, w = normal(*shape), normal(filters, shape[1] // groups, *window)
    geometry = {"strides": [stride] * len(window), "padding": [(1, 1)] * len(window), "dilations": [1] * len(window)}

    def layer(x):
        kernel = ops.constant(w.transpose(*range(2, w.ndim), 1, 0))
        return ops.channels_first(ops.conv(ops.channels_last(x), kernel, groups=groups, **geometry))

    case, function = case_of(layer, x, threads=2), getattr(functional, f"conv{len(window)}d")
    case.settings = settings
    x, w = (torch.tensor(rounded(y) if "rounds_products" in settings else y).double() for y in (x, w))
    return case, *(function(a, b, None, stride, 1, 1, groups).numpy() for a, b in ((x, w), (x.abs(), w.abs())))


def check(trials, build, folder, marks):
    """Each trial's kernels must show its mark."""
    harness = Harness([case for case, *_ in trials], build, folder)
    for at, (_, expected, size) in enumerate(trials):
        assert marks[at % len(marks)] in "".join(x.source for x in harness.programs[at].functions), at
        ((found,),), finite = harness.run(at), np.isfinite(expected)
        np.testing.assert_array_equal(found[~finite], expected[~finite], str(at))
        assert (abs(found[finite] - expected[finite]) <= 3e-6 * size[finite] + 1e-35).all(), at


@pytest.mark.parametrize(
    "build",
    [
        Build("avx2", "clang"),
        *(pytest.param(Build("avx512", "gcc", "", within), marks=pytest.mark.full) for within in ("", "x86-64")),
    ],
    ids=str,
)
def test_a_long_depth_goes_in_chunks(build, tmp_path):
    trials = [
        product(normal(77, 2101), normal(2101, 261), **SMALL_CACHE),
        product(normal(2, 75, 2050), normal(2, 2050, 256), frozen=False),
        product(normal(13, 1100), rounded(normal(1100, 1061))),
        conv((1, 240, 9, 9), 257, (3, 3), stride=2),
    ]
    check(trials, build, tmp_path, ["so_far"])


@pytest.mark.parametrize(
    ("build", "mark"),
    [
        (Build("avx512bf16", "clang"), "vdot_halves"),
        (Build("amx", "clang"), "mc_tiles_of_halves"),
        pytest.param(Build("armbf16", ARM, ""), "vsquare_halves", marks=pytest.mark.full),
        (Build("armbf16", ARM, "", "aarch64"), "vsquare_halves"),
    ],
    ids=str,
)
def test_rounded_products_are_the_exact_ones_of_rounded_operands(build, mark, tmp_path):
    trials = [
        product(normal(49, 131), normal(131, 75), **ROUNDING),
        product(normal(70, 2101), normal(2101, 100), **ROUNDING, **SMALL_CACHE),
        product(normal(2, 45, 2055), normal(2, 2055, 70), frozen=False, **ROUNDING),
        conv((2, 42, 13, 11), 96, (3, 3), stride=2, groups=2, **ROUNDING),
    ]
    check(trials, build, tmp_path, [mark])


def test_panels_that_are_one_and_the_same_are_not_joined(tmp_path):
    a, b = normal(12, 2048), normal(2048, 16)
    case = case_of(
        lambda a, b: a @ ops.reshape(ops.broadcast(ops.expand_dims(b, 1), (2048, 16, 16)), (2048, 256)), a, b
    )
    a, b = a.astype(np.float64), np.tile(b, 16)
    check([(case, a @ b, abs(a) @ abs(b))], Build("avx512", "clang", within="x86-64"), tmp_path, ["APART = 16 "])


def test_pieces_are_as_accurate_as_float32_on_any_data(tmp_path):
    x, w, scales = normal(192, 160), normal(160, 256), 10 ** np.rint(2 * normal(160))
    wild = x.copy()
    wild[5, 7], wild[6, 8], wild[7, 9], wild[8] = np.inf, -np.inf, np.nan, 0
    wild[9] *= 1e-25
    wild[10, 0] = np.finfo(np.float32).max
    trials = [
        product(wild, w / 8),
        product(wild, rounded(w / 8)),
        product(x * scales, w / scales[:, None]),
        product(x, np.eye(160, 256, dtype=np.float32) * np.float32(1.1)),
    ]
    check(trials, Build("amx", "gcc", ""), tmp_path, ["mc_put_pieces"])


def test_products_of_bfloat16s_need_no_leave_to_round(tmp_path):
    a, b = (normal(*shape).astype(dtypes.bfloat16) for shape in ((64, 96), (96, 80)))
    case = case_of(lambda a, b: ops.widen(a) @ ops.widen(b), a, b)
    a, b = a.astype(np.float64), b.astype(np.float64)
    check([(case, a @ b, abs(a) @ abs(b))], Build("avx512bf16", "gcc", ""), tmp_path, ["vdot_halves"])


@pytest.mark.parametrize(
    ("build", "mark"),
    [
        (Build("amx", "clang"), "of_levels"),
        (Build("armi8mm", ARM, ""), "vsquare_levels"),
        (Build("avx512vnni", "clang", within="x86-64"), "VECTORS = 4"),
    ],
    ids=str,
)
def test_levels_on_larger_tiles(build, mark, tmp_path):
    rng = np.random.default_rng(0)
    pairs = [
        (rng.integers(0, 256, (m, k), np.uint8), rng.integers(-128, 128, (k, n), np.int8))
        for m, k, n in [(37, 131, 75), (45, 4200, 130)]
    ]
    zeros = ops.scalar(3, dtypes.uint8), ops.scalar(0, dtypes.int8)
    cases = [case_of(lambda a, b=b: ops.integer_matmul(a, ops.constant(b), *zeros), a, threads=2) for a, b in pairs]
    exact = [(a.astype(np.int64) - 3) @ b for a, b in pairs]
    check([(case, y, 0 * y) for case, y in zip(cases, exact, strict=True)], build, tmp_path, [mark])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("target", "wanted"),
    [("avxvnni", {"vpdpbusd"}), ("avx512bf16", {"vpdpbusd", "vdpbf16ps"}), ("amx", {"tdpbusd", "tdpbf16ps"})],
)
def test_a_project_asks_for_its_instructions_without_flags(target, wanted, compiler, tmp_path):
    """Int8 weights that are packed for VNNI would overflow without it."""
    zeros = ops.scalar(0, dtypes.uint8), ops.scalar(0, dtypes.int8)
    floats, levels = ops.constant(normal(128, 64)), ops.constant(np.full((128, 64), 127, np.int8))
    case = case_of(
        lambda x, q: [x @ floats, ops.integer_matmul(q, levels, *zeros)], normal(64, 128), np.ones((64, 128), np.uint8)
    )
    project = write(case.graph, Options("net", resolve_target(target, "bfloat16"), 1), tmp_path, Weights.SEPARATE)
    call(compiler, "-O1", *STRICT, "-c", *project.kernel_sources, *project.other_sources, cwd=tmp_path)
    assert wanted <= set(call("objdump", "-d", *tmp_path.glob("*.o")).stdout.split())


def test_default_products_round_nothing():
    case, *_ = product(normal(200, 256), normal(256, 256))
    program = generate(case.graph, Options("net", TARGETS["avx512bf16"], 1))
    assert "halves" not in "".join(function.source for function in program.functions)


def test_lines_and_volumes_get_the_kernels_of_images(tmp_path):
    trials = [
        conv((2, 19, 300), 19, (31,), groups=19),
        conv((1, 8, 90), 16, (40,), 2, 8),
        conv((2, 16, 3, 12, 13), 32, (2, 3, 3)),
    ]
    check(trials, Build("avx2", "clang"), tmp_path, ["TAPS = 31", "TAPS = 1 ", "POINTS"])


def test_the_option_rounds_large_weights_on_any_cpu():
    x, w = normal(1, 512), normal(512, 512)
    layer = mindcc.nn.Dense(512, 512, mindcc.Tensor(w), has_bias=False)
    found = mindcc.compile(layer, mindcc.Tensor(x), precision="bfloat16")(x)
    assert 1e-4 < abs(found - x @ w.T).max() / abs(found).max() < 1e-2
    with pytest.raises(mindcc.Error, match="no precision 'half'"):
        mindcc.compile(layer, mindcc.Tensor(x), precision="half")
