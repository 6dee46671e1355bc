"""The integer kernels give PyTorch's integers on every target, and narrow weights the products of their floats."""

import numpy as np
import pytest
import torch
from support.graphs import case_of, given, graph_of, normal
from support.harness import ARM, Build, Case, Harness, assert_close, variants_of
from torch.nn import functional

from mindcc.codegen.generate import generate
from mindcc.codegen.passes import integer_weights
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.ir import dims, ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.formulas import convolution, pooling, quantization
from mindcc.ir.formulas.windows import Window
from mindcc.ir.graph import Graph, State
from mindcc.ir.operator import constant

U8, I8 = np.uint8, np.int8


BUILDS = [
    Build("avx2", "clang"),
    Build("cortex-m4", "clang"),
    *(
        pytest.param(build, marks=pytest.mark.full)
        for build in (
            Build("avx2", "gcc", ""),
            Build("generic", "gcc", ""),
            Build("avx512", "clang"),
            Build("avx512vnni", "clang"),
            Build("amx", "gcc", ""),
            Build("avxvnni", "clang"),
            *(Build(name, ARM, "") for name in ("neon", "armdot", "armi8mm")),
            Build("wasm", "clang", ""),
        )
    ),
]


def levels(dtype, *shape):
    """Of the whole range, with many at its ends."""
    rng, (low, high) = np.random.default_rng(shape), (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return rng.integers(low - 40, high + 40, shape).clip(low, high).astype(dtype)


def window_of(size, stride=1, padding=0, dilation=1):
    return Window((size,) * 2, (stride,) * 2, (dilation,) * 2, ((padding,) * 2,) * 2)


def centred(q, zero):
    return torch.tensor(q.astype(np.float64) - zero)


def product(a, b, a_zero, b_zero, frozen=True):
    def layer(a, given_b, zero):
        return quantization.integer_matmul(a, constant(b) if frozen else given_b, zero, constant(b_zero))

    expected = centred(a, a_zero[:, None] if a_zero.ndim else a_zero) @ centred(b, b_zero)
    return case_of(layer, a, b, np.array(a_zero), threads=2), expected.int().numpy()


def conv(x, filters, x_zero, size, stride=1, padding=0, dilation=1, groups=1, w_zero=I8(0), out=None):  # noqa: B008
    """With an `out` zero, it is requantised."""
    w, bias = levels(w_zero.dtype, filters, x.shape[1] // groups, size, size), levels(I8, filters, 1, 1) * np.int32(99)
    total = functional.conv2d(centred(x, x_zero), centred(w, w_zero), None, stride, padding, dilation, groups)
    expected = total.int().numpy() + bias
    multiplier = np.float32(150 / np.abs(expected).max()) * np.linspace(1, 2, filters, dtype=np.float32)[:, None, None]

    def layer(x):
        window = window_of(size, stride, padding, dilation)
        total = quantization.integer_convolve(x, constant(w), constant(x_zero), constant(w_zero), window, groups)
        total += constant(bias)
        return total if out is None else ops.requantize(total, constant(multiplier), constant(out))

    if out is not None:
        expected = nearest(expected.astype(np.float32) * multiplier, out)
    return case_of(layer, x, threads=3), expected


def nearest(x, zero):
    limits = np.iinfo(zero.dtype)
    return np.clip(np.nan_to_num(np.rint(x) + zero, nan=-999), limits.min, limits.max).astype(zero.dtype)


def rounding(zero):
    x = np.array([*np.arange(-300, 300) / 2, np.nan, np.inf, -np.inf, 3e9, -3e9, 5e6, 0.49999997], np.float32)
    return case_of(lambda x: ops.quantize(x, constant(np.float32(1)), constant(zero)), x), nearest(x, zero)


def biased_rounding():
    """The bias must not be rounded on its own."""
    x, bias = np.eye(4, dtype=np.float32) * np.float32(0.3), np.full(4, 0.4, np.float32)

    def layer(x):
        total = x @ constant(np.eye(4, dtype=np.float32)) + constant(bias)
        return ops.quantize(total, constant(np.float32(1)), constant(U8(3)))

    return case_of(layer, x), nearest(x + bias, U8(3))


def max_pool(x):
    def layer(x):
        real = ops.dequantize(x, constant(np.float32(0.3)), constant(x.dtype.type(7)))
        pooled = pooling.pool(real, "maximum", window_of(3, 2, 1))
        return ops.quantize(pooled, constant(np.float32(0.3)), constant(x.dtype.type(7)))

    return case_of(layer, x), functional.max_pool2d(centred(x, 0), 3, 2, 1).numpy().astype(x.dtype)


def integer_cases():
    brightest, extremes = np.full((7, 72), 255, U8), np.tile(np.array([127, -128], I8), (72, 9))
    return {
        "saturating pairs": product(brightest, extremes, U8(0), I8(0)),
        "lowest pairs": product(np.full((3, 72), -128, I8), extremes, I8(127), I8(0)),
        "one row": product(levels(U8, 1, 131), levels(I8, 131, 77), U8(9), I8(0)),
        "zeros by row and column": product(levels(U8, 2, 13, 30), levels(U8, 30, 21), levels(U8, 13), levels(U8, 21)),
        "large weights": product(levels(I8, 23, 1024), levels(I8, 1024, 150), I8(-3), I8(0)),
        "two activations": product(levels(U8, 2, 5, 300), levels(I8, 2, 300, 9), U8(200), I8(-100), frozen=False),
        "first layer": conv(levels(U8, 2, 3, 17, 15), 24, U8(120), 7, 2, 3, out=U8(0)),
        "dilated": conv(levels(I8, 1, 10, 9, 9), 19, I8(-5), 3, 1, 2, 2, out=I8(3)),
        "grouped": conv(levels(U8, 1, 12, 6, 7), 30, U8(1), 3, 1, 1, groups=3, w_zero=U8(100), out=U8(77)),
        "sums": conv(levels(U8, 1, 16, 5, 5), 9, U8(255), 1, 2),
        "depthwise": conv(levels(U8, 2, 19, 9, 11), 19, U8(131), 3, 2, 1, groups=19, out=U8(0)),
        "depthwise sums": conv(levels(I8, 1, 4, 7, 7), 8, I8(-128), 5, 1, 2, groups=4, w_zero=U8(3)),
        "unsigned rounding": rounding(U8(0)),
        "odd zero": rounding(U8(127)),
        "signed rounding": rounding(I8(-1)),
        "biased rounding": biased_rounding(),
        "pool": max_pool(levels(I8, 1, 11, 9, 9)),
    }


def narrow_product(rows, depth, columns, kind, extremes=()):
    a, q = normal(*rows, depth), levels(I8, depth, columns)
    for row, number in enumerate(extremes):
        a[row, 3 * row] = number
    scales = np.abs(normal(depth // 16, 1, columns)) / 50

    def weights():
        if kind == "float16":
            return ops.transpose(ops.widen_half(constant(q.T / np.float16(9))), (1, 0))
        if kind == "int8":
            return quantization.dequantize(constant(q), constant(scales[0, 0]), None)
        return quantization.dequantize(constant(q // 16), constant(scales[:, 0]), None, 0, 16)

    floats = {"float16": q / np.float16(9), "int8": q * scales[0], "int4": q // 16 * scales[:, 0].repeat(16, 0)}[kind]
    expected = np.maximum(a.astype(np.float64) @ floats.astype(np.float64), 0).astype(np.float32)
    return case_of(lambda a: ops.relu(a @ weights()), a, threads=2), expected


def narrow_cases():
    sizes = [((1,), 96, 101), ((2, 11), 32, 13)]
    return {(kind, size): narrow_product(*size, kind) for kind in ("float16", "int8", "int4") for size in sizes}


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_kernels(build, tmp_path):
    cases = integer_cases() | narrow_cases()
    harness = Harness([case for case, _ in cases.values()], build, tmp_path)
    for at, (name, (_, expected)) in enumerate(cases.items()):
        assert_close(harness.run(at)[0][0], expected, 3e-6 * (expected.dtype == np.float32), str(name))


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_int4_weights_meet_infinities_and_huge_numbers_as_their_floats_do(build, tmp_path):
    extremes = [np.inf, -np.inf, np.nan, 3e38, -3e38, np.inf, 1]
    with np.errstate(invalid="ignore"):
        case, expected = narrow_product((len(extremes),), 32, 101, "int4", extremes)
    ((found,),) = Harness([case], build, tmp_path).run(0)
    assert np.isinf(expected[:2]).any() and np.isfinite(expected[3:5]).all()
    np.testing.assert_allclose(found, expected, 3e-6, 3e-6)


@pytest.mark.full
@pytest.mark.parametrize("build", [*variants_of("x86-64", "clang"), *variants_of("aarch64", ARM, "")[1:]], ids=str)
def test_each_instruction_set_reads_the_shared_weights(build, tmp_path):
    test_kernels(build, tmp_path)


def test_the_formulas_give_the_same_integers():
    for name, (case, expected) in integer_cases().items():
        assert_close(evaluate(case.graph, case.calls[0][0])[0], expected, 0, name)


@pytest.mark.parametrize(("kind", "bits"), [("float16", 16), ("int8", 8), ("int4", 6)])
def test_narrow_weights_stay_narrow(kind, bits):
    case, _ = narrow_product((1,), 1024, 192, kind)
    assert generate(case.graph, Options("net", TARGETS["avx2"], 1)).weight_bytes <= 1.01 * 1024 * 192 * bits / 8


def test_a_product_with_a_reshaped_scalar_is_no_narrow_one():
    def layer(q, factor):
        return ops.dequantize(q, constant(np.float32(2)), constant(U8(1))) @ ops.reshape(factor, (1, 1))

    program = generate(graph_of(layer, given(3, 1, dtype=U8), given()), Options("net", TARGETS["avx2"], 1))
    assert "int4_matmul" not in [step.kind for step in program.steps]


def test_only_steps_that_could_overflow_are_split():
    weights = np.full((1, 40, 16), 64, I8)
    weights[0, 21, 3] = 65
    panels, order, risky = integer_weights.pack(weights, 8, 4, 128)
    assert (panels.shape, risky) == ((1, 2, 10, 8), 1)
    assert order[0].tolist() == [[0, 1, 2, 3, 4, 6, 7, 8, 9, 5], [*range(10)]]
    assert panels.view(I8).sum() == weights.sum()


def fake(x, scale, zero):
    settings = constant(np.float32(scale)), constant(zero)
    return ops.dequantize(ops.quantize(x, *settings), *settings)


def test_a_residual_block_between_quantize_and_dequantize(tmp_path):
    w, scales = levels(I8, 8, 8, 3, 3), np.linspace(1, 2, 8, dtype=np.float32) / 900

    def block(x):
        x = fake(x, 0.03, U8(128))
        weights = quantization.dequantize(constant(w), constant(scales), None, 0)
        bias = quantization.dequantize(constant(np.arange(8, dtype=np.int32) * 999), constant(scales * 0.03), None, 0)
        y = convolution.convolve(x, weights, window_of(3, padding=1), 1) + ops.along(bias, 1, 4)
        return ops.quantize(ops.relu(y + x), constant(np.float32(0.02)), constant(U8(0)))

    case = case_of(block, normal(2, 8, 12, 12))
    harness = Harness([case], Build("avx2", "clang"), tmp_path)
    assert [step.kind for step in harness.programs[0].steps if "conv" in step.kind] == ["integer_conv"]
    errors = np.abs(harness.run(0)[0][0].astype(int) - evaluate(case.graph, case.calls[0][0])[0])
    assert errors.max() <= 1 and errors.mean() < 0.002


def test_dynamic_quantisation_at_any_length(tmp_path):
    length, w = dims.Symbol("n", 1, 40), levels(I8, 36, 20)

    def layer(x):
        q, scale, zero = quantization.dynamic_quantize(x)
        return ops.cast(quantization.integer_matmul(q, constant(w), zero), x.dtype) * scale

    graph = graph_of(layer, given(length.dim, 36))
    case = Case(graph, [([normal(n, 36)], {length: n}) for n in (1, 6, 40)], threads=2)
    harness = Harness([case], Build("avx2", "clang"), tmp_path)
    assert "integer_matmul" in [step.kind for step in harness.programs[0].steps]
    for (inputs, _), (found,) in zip(case.calls, harness.run(0), strict=True):
        assert_close(found, evaluate(graph, inputs)[0], 0)


def cache_graph(read):
    row, place, old = given(1, 64), given(1, 1, dtype=np.int32), given(500, 64)
    new = ops.scatter(old, place, row + read(old), 0)
    return Graph.of([row, place], [ops.sum(new, 0)], [State(old, new, np.ones((500, 64), np.float32))])


@pytest.mark.parametrize("read", [lambda _: 1, lambda old: ops.narrow(old, 0, 3, 1)])
def test_a_cache_is_updated_in_place_even_if_the_update_reads_it(read, tmp_path):
    graph, calls = cache_graph(read), [[normal(1, 64), np.array([[at]], np.int32)] for at in (3, 499, 500, 3)]
    harness = Harness([Case(graph, [(call, {}) for call in calls], threads=2)], Build("avx2", "clang"), tmp_path)
    (scatter,) = [step for step in harness.programs[0].steps if step.kind == "scatter"]
    assert scatter.flops == 64 and harness.programs[0].arena_bytes < 1000
    state = graph.state[0].initial
    for call, (found,) in zip(calls, harness.run(0), strict=True):
        expected, state = evaluate(graph, [*call, state])
        assert_close(found, expected, 1e-6)
