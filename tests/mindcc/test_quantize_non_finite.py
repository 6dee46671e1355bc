"""No NaN or infinity becomes an ordinary number in a quantised model, and the checks for them are few."""

import numpy as np
import onnx
import pytest
from support.cases import ROOT
from support.graphs import given, normal
from support.quantizing import Quantized, onnx_model, relative_error

import mindcc
from mindcc._cli.main import main
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.frontend import formats
from mindcc.frontend.mindir.writer import write
from mindcc.ir import ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph, State

IMAGES, ROWS = normal(8, 4, 16, 16), normal(30, 32)
FILTERS = {"u": normal(16, 4, 3, 3) / 6, "v": normal(2, 16, 3, 3) / 12, "mean": 0.5}
MATRICES = {"u": normal(32, 64) / 6, "v": normal(64, 10) / 8}
POOL = "MaxPool<kernel_shape = [2, 2], strides = [2, 2]>"
NETWORK = f"""(float[1, 4, 16, 16] x) => (float[1, 2, 5, 5] y) {{
    centred = Sub(x, mean) a = Conv(centred, u) b = Relu(a) c = {POOL}(b) y = Conv(c, v)
}}"""


@pytest.fixture
def quantized(tmp_path, capsys):
    return Quantized(tmp_path, capsys)


def with_one(number, array):
    array = array.copy()
    array.flat[37 % array.size] = number
    return array


def test_a_compiled_model_refuses_them_and_then_runs_on(quantized):
    model = quantized(NETWORK, FILTERS, x=IMAGES)
    compiled = mindcc.compile(model.folder / "small.mindir", threads=2)
    for number in np.nan, np.inf, -np.inf:
        with pytest.raises(mindcc.Error, match="meets NaN or infinity"):
            compiled(with_one(number, IMAGES[:1]))
    huge = with_one(3e38, IMAGES[:1])
    np.testing.assert_array_equal(compiled(huge), model.run(huge))


@pytest.mark.parametrize("options", [(), ("--keep", "net[a]")])
def test_only_the_input_is_checked_and_no_image_is_stored_for_it(options, quantized):
    model = quantized(NETWORK, FILTERS, *options, x=IMAGES)
    assert model.count(ops.require) == 1
    assert generate(model.graph, Options("net", TARGETS["cortex-m4"], 1)).arena_bytes < 14 * 14 * 16 * 4
    with pytest.raises(mindcc.Error, match="meets NaN"):
        model.run(with_one(np.nan, IMAGES[:1]))


def test_a_window_of_a_max_pool_does_not_drop_nan(quantized):
    text = f"(float[1, 4, 16, 16] x) => (float[1, 16, 6, 6] y) {{ a = {POOL}(x) y = Conv(a, u) }}"
    with pytest.raises(mindcc.Error, match="meets NaN"):
        quantized(text, FILTERS, x=IMAGES).run(with_one(np.nan, IMAGES[:1]))


def test_a_max_pool_may_drop_the_infinities_of_a_mask(quantized):
    text = f"(float[1, 4, 16, 16] x) => (float[1, 16, 6, 6] y) {{ a = {POOL}(x) y = Conv(a, u) }}"
    masked = np.where(np.arange(16) % 2, IMAGES, -np.inf)
    model = quantized(text, FILTERS, x=masked)
    (exact,) = evaluate(formats.read(model.folder / "net.onnx").graph(), [masked[:1]])
    assert model.count(ops.integer_conv) == 1 and relative_error(model.run(masked[:1]), exact) < 0.02


@pytest.mark.parametrize("step", ["Sqrt(shifted)", "Log(shifted)", "Pow(shifted, half)"])
def test_nan_that_arises_between_layers_is_noticed(step, quantized):
    text = f"""(float[1, 32] x, float[1] shift) => (float[1, 10] y) {{
        a = MatMul(x, u) shifted = Add(a, shift) b = {step} y = MatMul(b, v)
    }}"""
    model = quantized(text, MATRICES | {"half": 0.5}, x=ROWS, shift=np.full(30, 9, np.float32))
    with pytest.raises(mindcc.Error, match=r"net\[y\]"):
        model.run(ROWS[:1], np.zeros(1, np.float32))


@pytest.mark.parametrize(
    ("cleaning", "number"), [("bad = IsNaN(x) clean = Where(bad, low, x)", np.nan), ("clean = Max(x, low)", -np.inf)]
)
def test_a_model_that_replaces_them_itself_takes_them(cleaning, number, quantized):
    text = f"(float[1, 32] x) => (float[1, 64] y) {{ {cleaning} y = MatMul(clean, u) }}"
    model = quantized(text, MATRICES | {"low": -2.5}, x=ROWS)
    assert relative_error(model.run(with_one(number, ROWS[:1])), with_one(-2.5, ROWS[:1]) @ MATRICES["u"]) < 0.02


def test_a_layer_after_a_cache_gives_nan_so_that_the_cache_is_still_written_in_place(tmp_path):
    row, place, old = given(1, 32, name="row"), given(1, 1, dtype=np.int32, name="place"), given(500, 32, name="cache")
    new = ops.scatter(old, place, row, 0)
    y = ops.relu(ops.reduce(new, "add", 0) @ ops.constant(MATRICES["u"])) @ ops.constant(MATRICES["v"])
    path = write(Graph.of([row, place], [y], [State(old, new, np.zeros((500, 32), np.float32))]), tmp_path / "a.mindir")
    np.savez(tmp_path / "data.npz", row=ROWS, place=np.zeros((30, 1), np.int32))
    assert main(["quantize", str(path), "--calibration", str(tmp_path / "data.npz")]) == 0
    graph, first = formats.read(tmp_path / "a_int8.mindir").graph(), np.zeros((1, 1), np.int32)
    assert generate(graph, Options("net", TARGETS["avx2"], 1)).arena_bytes < old.type.max_bytes / 10
    compiled = mindcc.compile(tmp_path / "a_int8.mindir")
    assert relative_error(compiled(ROWS[:1], first), np.maximum(ROWS[:1] @ MATRICES["u"], 0) @ MATRICES["v"]) < 0.03
    assert np.isnan(compiled(with_one(np.nan, ROWS[:1]), first)).all()


def test_a_file_without_checks_refuses_nan():
    graph = formats.read(ROOT / "tests/promises/stored/calibrated.mindir").graph()
    with pytest.raises(mindcc.Error, match="meets NaN"):
        evaluate(graph, [with_one(np.nan, ROWS[:8])])


@pytest.mark.parametrize("is_converted", [False, True])
def test_quantize_linear_saturates_infinities_and_refuses_nan(is_converted, tmp_path):
    text = f"(float[1, 1, 2, 6] x) => (uint8[1, 1, 1, 3] y) {{ a = {POOL}(x) y = QuantizeLinear(a, scale) }}"
    onnx.save(onnx_model(text, {"scale": 0.5}), path := tmp_path / "net.onnx")
    if is_converted:
        assert main(["convert", str(path), "-o", str(path.with_suffix(".mindir"))]) == 0
    compiled = mindcc.compile(path.with_suffix(".mindir") if is_converted else path)
    x = np.tile(np.array([np.inf, 0, -np.inf, -np.inf, 1, 2], np.float32), (1, 1, 2, 1))
    assert compiled(x).ravel().tolist() == [255, 0, 4]
    with pytest.raises(mindcc.Error, match="meets NaN"):
        compiled(with_one(np.nan, x))
