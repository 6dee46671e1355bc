"""Each kernel equals the NumPy evaluation."""

import functools
import re
import shutil

import numpy as np
import pytest
from support import cuda_cases, derivatives, random_graphs
from support.cuda import pytest_sanitized, run
from support.graphs import given, graph_of, normal
from support.harness import assert_close
from support.verifier import verify

from mindcc.codegen.generate import generate, lower
from mindcc.codegen.program import Options
from mindcc.codegen.project import write
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import compile_graph
from mindcc.execution.cuda import device
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import Fault
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph

full = pytest.mark.full

# Half floats are rounded once, or twice with an epilogue. TF32 rounds each operand to 11 bits.
TOLERANCE = {dtypes.float64: 1e-12, dtypes.float32: 2e-5, dtypes.float16: 2e-3, dtypes.bfloat16: 2e-2}
TF32_TOLERANCE = 1e-3


def check(family, *settings, target="cuda", lengths=(0,)):
    (graph, size), rng = cuda_cases.graph_of(family, *settings), np.random.default_rng(0)
    shapes = [[[dims.substitute(x, {size: n}) for x in value.shape] for value in graph.inputs] for n in lengths]
    scales = [1 if value.dtype in dtypes.FLOATS else 30 for value in graph.inputs]
    calls = [
        [
            (scale * rng.normal(size=shape)).astype(x.dtype)
            for x, scale, shape in zip(graph.inputs, scales, call, strict=True)
        ]
        for call in shapes
    ]
    for n, inputs, outputs in zip(lengths, calls, run(graph, calls, target), strict=True):
        for at, (found, expected) in enumerate(zip(outputs, evaluate(graph, inputs, {size: n}), strict=True)):
            tolerance = TF32_TOLERANCE if target == "cuda-tf32" else TOLERANCE.get(expected.dtype, 0)
            assert_close(found, expected, tolerance, f"output {at}, n={n}")


def source_of(graph, target="cuda"):
    return "".join(function.source for function in generate(graph, Options("m", TARGETS[target], 1)).functions)


@pytest.mark.parametrize(
    "family", ["products", "convolutions", "reductions", "lines", "long_lines", "attention", "levels", "narrow_weights"]
)
def test_family(family):
    check(getattr(cuda_cases, family))


@full
def test_more_blocks_than_are_launched():
    check(cuda_cases.teams, lengths=(300,))


def test_ranged_sizes():
    check(cuda_cases.ranged, lengths=(0, 1, 45, 300))


@pytest.mark.parametrize("family", [cuda_cases.products, pytest.param(cuda_cases.large_tiles, marks=full)])
@pytest.mark.parametrize(
    ("dtype", "target"), [(dtypes.float16, "cuda"), (dtypes.bfloat16, "cuda"), (dtypes.float32, "cuda-tf32")], ids=str
)
def test_tensor_cores(family, dtype, target):
    assert "mc_tile<" not in source_of(cuda_cases.graph_of(family, dtype)[0], target)
    check(family, dtype, target=target)


@full
def test_every_tile():
    sources = [source_of(cuda_cases.graph_of(x)[0]) for x in (cuda_cases.large_tiles, cuda_cases.products)]
    assert len(set(re.findall(r"mc_tile<(\d+, \d+)", "".join(sources)))) >= 8
    check(cuda_cases.large_tiles)


def test_attention_is_one_kernel():
    program = generate(cuda_cases.graph_of(cuda_cases.attention)[0], Options("m", TARGETS["cuda"], 1))
    assert [step.kind for step in program.steps if step.result != "bool[9, 1]"] == ["attention"] * 5


@pytest.mark.parametrize("dtype", [dtypes.float16, pytest.param(dtypes.bfloat16, marks=full)], ids=str)
def test_attention_in_half_floats(dtype):
    assert source_of(cuda_cases.graph_of(cuda_cases.attention, dtype)[0]).count("mc_tensor_attention<") == 3
    check(cuda_cases.attention, dtype)


@pytest.mark.parametrize(
    ("family", "settings", "target"),
    [
        (cuda_cases.levels, (), "cuda"),
        pytest.param(cuda_cases.products, (dtypes.float16,), "cuda", marks=full),
        pytest.param(cuda_cases.attention, (dtypes.bfloat16,), "cuda", marks=full),
        pytest.param(cuda_cases.products, (), "cuda-tf32", marks=full),
    ],
)
@pytest.mark.usefixtures("emulator")
def test_capability_75(family, settings, target, monkeypatch):
    monkeypatch.setenv("CUDA_EMULATOR_DEVICE", "75")
    monkeypatch.setattr(device, "_device", functools.cache(device.Device))
    check(family, *settings, target=target)


def test_weights_stay_narrow():
    levels, narrow = (
        generate(cuda_cases.graph_of(x)[0], Options("m", TARGETS["cuda"], 1))
        for x in (cuda_cases.levels, cuda_cases.narrow_weights)
    )
    assert [step.kind for step in levels.steps].count("product") == 4
    assert narrow.weight_bytes < 1.1 * 128 * (70 / 2 + 70 + 2 * 30)
    graph, _ = cuda_cases.graph_of(cuda_cases.narrow_weights)
    assert generate(Graph.of(graph.inputs, graph.outputs[:3]), Options("m", TARGETS["cuda"], 1)).arena_bytes == 0


def test_a_ranged_recurrence_is_one_graph_at_its_low_end_too(emulator):
    n, w = dims.Symbol("n", 2, 512), ops.constant(normal(128, 256) / 11)
    x, h, step = given(n.dim, 128), given(256), given(256)
    body = Graph.of([h, step], [ops.tanh(h + step)])
    last = ops.scan(ops.full((256,), 0, x.dtype), x @ w, body=body, length=n.dim, carried=1, sliced=1)
    graph, replays = Graph.of([x], ops.results(last)), emulator.replays
    model = compile_graph(graph, TARGETS["cuda"])
    for length in 3, 3, 4, 4:
        (expected,) = evaluate(graph, [array := normal(length, 128)], {n: length})
        assert_close(model(array), expected, 2e-5)
    assert emulator.replays == replays + 2


def test_the_host_decides_nothing_while_a_fault_is_waiting():
    """Kernels with measured sizes do nothing then, and a loop would read a condition that nobody has written."""
    x, goes_on, total = given(64), given(dtype=bool), given()
    first = ops.sum(ops.cast(ops.true_positions(x > 0), x.dtype), 0)
    body = Graph.of([goes_on, total], [total < 5000, total * 2 + 1])
    last = ops.results(ops.while_loop(first < 5000, first, body=body))[1]
    graph = Graph.of([x], [ops.checked(last, last < 0, Fault("size", "Too large."))])
    schedule = generate(graph, Options("m", TARGETS["cuda"], 1)).schedule
    assert schedule.index("mc_read_fault") < schedule.index("mc_read_flag")


def test_indices_widen_only_when_they_must():
    small, large = (source_of(graph_of(lambda x: ops.sum(x + x, 0), given(4, n, dtype=np.int8))) for n in (9, 1 << 29))
    assert "int task" in small
    assert "int64_t task" in large
    assert "int " not in large


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=full) for seed in range(6, 400))])
def test_random_graph(seed):
    case = random_graphs.draw(seed)
    verify(lower(case.graph, TARGETS["cuda"]))
    random_graphs.check(case, run(case.graph, [inputs for inputs, _ in case.calls]))


@full
@pytest.mark.parametrize("name", derivatives.CASES)
def test_derivative(name):
    function, arrays = derivatives.CASES[name][0], derivatives.arrays_for(name, np.float32)
    (found,) = run(derivatives.traced(derivatives.gradient_of(function), arrays), [arrays])
    derivatives.assert_slopes(function, arrays, found, 1e-4)


@full
@pytest.mark.parametrize(
    ("header", "family", "settings"),
    [
        ("cuda_kernel.h", "teams", ()),
        ("cuda_lines.h", "lines", ()),
        ("cuda_product.h", "products", ()),
        ("cuda_attention.h", "attention", ()),
        ("cuda_tensor_product.h", "products", (dtypes.float16,)),
        ("cuda_tensor_attention.h", "attention", (dtypes.float16,)),
    ],
)
@pytest.mark.usefixtures("emulator")
def test_the_emulator_shows_any_missing_barrier(header, family, settings, tmp_path, monkeypatch):
    pieces = (write.RUNTIME_C / header).read_text().split("__syncthreads()")
    monkeypatch.setattr(write, "RUNTIME_C", shutil.copytree(write.RUNTIME_C, tmp_path / "headers"))
    for at in range(1, len(pieces)):
        halves = ("__syncthreads()".join(half) for half in (pieces[:at], pieces[at:]))
        (tmp_path / "headers" / header).write_text("(void)0".join(halves))
        with pytest.raises(AssertionError):
            check(getattr(cuda_cases, family), *settings, lengths=(300,))


@pytest.mark.parametrize(
    "chosen",
    [
        pytest.param(("-k", "test_family and (products or lines or attention)"), id="slice"),
        pytest.param(("-m", "", "-k", "not (sanitized or missing)"), id="all", marks=full),
    ],
)
def test_sanitized(chosen):
    pytest_sanitized(__file__, *chosen)
