"""`mindcc quantize`, from a float32 file to a compiled model."""

import re

import numpy as np
import onnx
import pytest
from support.cases import ROOT
from support.graphs import given, graph_of, normal
from support.harness import ARM, Build, Case, Harness, assert_close
from support.quantizing import onnx_model, relative_error

import mindcc
from mindcc._cli.main import main
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.frontend import mindir
from mindcc.frontend.mindir.writer import files, write
from mindcc.ir import ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph, State

IMAGES = normal(6, 3, 16, 16)


def conv(x, filters, size, groups=1, stride=1):
    w = normal(size, size, x.shape[-1] // groups, filters)
    settings = {"strides": (stride,) * 2, "padding": ((size // 2,) * 2,) * 2, "dilations": (1, 1), "groups": groups}
    return ops.conv(x, ops.constant(w / np.float32(np.sqrt(w.size / filters))), **settings) + ops.constant(
        normal(filters) / 9
    )


def network(x):
    """With a pool, a projected and a plain shortcut, a depthwise layer and a mean."""
    x = ops.relu(conv(ops.channels_last(x), 16, 3))
    x = ops.pool(x, combiner="maximum", window=(2, 2), strides=(2, 2), padding=((0, 0),) * 2, dilations=(1, 1))
    x = ops.relu(conv(ops.relu(conv(x, 20, 1)), 24, 3) + conv(x, 24, 1))
    x += conv(ops.minimum(ops.relu(conv(x, 24, 3, groups=24)), 6), 24, 1)
    return ops.mean(x, (1, 2)) @ ops.constant(normal(24, 10))


def language_model(tokens):
    """The columns of its last layer have much in common."""
    hidden = ops.take(ops.constant(normal(300, 64)), tokens, 0) @ ops.constant(normal(64, 64) / 8)
    return ops.tanh(hidden) @ ops.constant(normal(64, 300) + normal(64, 1))


@pytest.fixture
def model(tmp_path):
    return write(graph_of(network, given(2, 3, 16, 16, name="x")), tmp_path / "net.mindir")


def quantize(model, *options, **arrays):
    if arrays:
        np.savez(model.with_name("data.npz"), **arrays)
        options = (*options, "--calibration", model.with_name("data.npz"))
    return main(["quantize", *map(str, (model, *options))])


def test_int8_is_close_and_its_report_is_true(model, capsys):
    assert quantize(model, x=IMAGES) == 0
    graphs = [mindir.read(path).graph() for path in (model, model.with_name("net_int8.mindir"))]
    expected, found = (np.concatenate([evaluate(graph, [x])[0] for x in np.split(IMAGES, 3)]) for graph in graphs)
    *_, last_layer, output, _ = lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 10 and "[24, 10]" in last_layer
    assert float(output.split()[-1][:-1]) / 100 == pytest.approx(relative_error(found, expected), abs=1e-3)
    assert relative_error(found, expected) < 0.02


@pytest.mark.parametrize(
    "build",
    [
        Build("avx2", "clang"),
        *(
            pytest.param(build, marks=pytest.mark.full)
            for build in (
                Build("generic", "gcc", ""),
                Build("cortex-m4", "clang"),
                Build("neon", ARM, ""),
                Build("wasm", "clang", ""),
            )
        ),
    ],
    ids=str,
)
def test_each_target_gives_the_bits_of_the_evaluation(model, build, tmp_path):
    quantize(model, x=IMAGES)
    graph, x = mindir.read(model.with_name("net_int8.mindir")).graph(), 1.5 * IMAGES[:2]
    harness = Harness([Case(graph, [([x], {})], threads=2)], build, tmp_path)
    assert_close(harness.run(0)[0][0], evaluate(graph, [x])[0], 0)
    check, *inner, _ = steps = harness.programs[0].steps
    assert check.kind == "reduce"
    assert sum(step.kind.startswith("integer") for step in steps) == 6
    assert not any("float32" in step.result for step in inner)


def test_its_own_weights_need_no_further_steps(model):
    quantize(model, x=IMAGES)
    program = generate(mindir.read(model.with_name("net_int8.mindir")).graph(), Options("net", TARGETS["avx2"], 1))
    assert not any("places" in function.source for function in program.functions)


@pytest.mark.parametrize(("kind", "error", "bits"), [("float16", 1e-3, 16), ("int8", 0.02, 9), ("int4", 0.15, 8)])
def test_narrow_weights(kind, error, bits, tmp_path):
    graph, tokens = graph_of(language_model, given(60, dtype=np.int32)), np.arange(4, 300, 5, dtype=np.int32)
    path, result = write(graph, tmp_path / "words.mindir"), tmp_path / "small.mindir"
    assert quantize(path, "--weights", kind, "-o", result) == 0
    assert result.stat().st_size < 4096 + (2 * 300 + 64) * 64 * bits / 8
    (rounded,) = evaluate(mindir.read(result).graph(), [tokens])
    assert 0 < relative_error(rounded, evaluate(graph, [tokens])[0]) < error
    assert_close(mindcc.compile(result)(tokens), rounded, 1e-5)


def test_state_passes_through_calibration_and_stays_state(tmp_path):
    x, old = given(1, 8, name="x"), given(1, 8, name="total")
    graph = Graph.of([x], [(old + x) @ ops.constant(normal(8, 4))], [State(old, old + x, np.zeros((1, 8), np.float32))])
    path, ones = write(graph, tmp_path / "sum.mindir"), np.ones((5, 1, 8), np.float32)
    quantize(path, x=ones)
    compiled = mindcc.compile(tmp_path / "sum_int8.mindir")
    assert_close([compiled(x) for x in ones][-1], 5 * ones[0] @ normal(8, 4), 0.02)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": IMAGES[:3]}, "is [3, 3, 16, 16], but the input is [2, 3, 16, 16]"),
        ({"x": IMAGES.transpose(0, 2, 3, 1)}, "but the input is"),
        ({"x": IMAGES[:0]}, "but the input is"),
        ({"x": IMAGES[0, 0, 0, 0]}, "but the input is"),
        ({"x": np.where(IMAGES > 3, np.nan, IMAGES)}, "holds NaN or infinity"),
        ({"x": IMAGES * np.float32(7e37)}, "gives NaN or infinity"),
        ({"x": IMAGES.astype(np.int32)}, "expects float32"),
        ({"x": np.array([None])}, "not a whole .npz file"),
        ({"images": IMAGES, "labels": IMAGES}, "named after each input ('x')"),
        ({}, "Give --calibration"),
    ],
)
def test_bad_data_is_refused(model, arrays, message, capsys):
    assert quantize(model, **arrays) == 1
    assert message in capsys.readouterr().err
    assert not model.with_name("net_int8.mindir").exists()


def test_other_refusals(model, capsys):
    quantize(model, x=IMAGES)
    for path, options, message in [
        (model, ("--calibration", ROOT / "examples/seven.npy"), "not a whole .npz file"),
        (model, ("--calibration", model.with_name("none.npz")), "Cannot read"),
        (model, ("--weights", "int8", "-o", model), "is the model itself"),
        (model, ("--weights", "int8", "-o", model.with_suffix(".onnx")), "should end in .mindir"),
        (model.with_name("net_int8.mindir"), ("--weights", "int4"), "no layer to quantise"),
    ]:
        assert quantize(path, *options) == 1
        assert message in capsys.readouterr().err


def test_no_file_that_is_read_is_overwritten(model, tmp_path, capsys, monkeypatch):
    np.savez(data := tmp_path / "data.npz", x=IMAGES)
    (link := tmp_path / "link.mindir").symlink_to(data)
    (twin := tmp_path / "twin.mindir").hardlink_to(model)
    large = write(mindir.read(model).graph(), tmp_path / "large.mindir", max_inline_bytes=100)
    monkeypatch.setattr(files, "MAX_INLINE_BYTES", 100)
    outer = onnx_model("(float[1, 64] x) => (float[1, 8] y) { y = MatMul(x, w) }", {"w": normal(64, 8)})
    onnx.save(outer, tmp_path / "outer.onnx", save_as_external_data=True, location="outer_int8.mindir")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for words in [
        (model, "--calibration", data, "-o", link),
        (model, "--calibration", data, "-o", twin),
        (large, "--calibration", data, "-o", tmp_path / "large.mindir"),
        (tmp_path / "outer.onnx", "--weights", "int8"),
    ]:
        assert quantize(*words) == 1
        assert re.search("the model itself|this command reads", capsys.readouterr().err)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
