"""What `mindcc quantize` leaves in float32, and whether its report is true. NumPy computes what is expected."""

import numpy as np
import pytest
from support.graphs import normal
from support.quantizing import Quantized, relative_error

from mindcc.ir import ops
from mindcc.quantizer import trials
from mindcc.quantizer.deviation import Deviation

BOARDS, FILTER = normal(40, 16, 8, 8), normal(1, 16, 1, 1)
LEGAL = np.random.default_rng(0).random((40, 64)) < 0.7
SCORES = (BOARDS * FILTER).sum(1).reshape(40, 64)
ROWS, FIRST, SECOND, THIRD = normal(60, 32), normal(32, 64) / 6, normal(64, 48) / 8, normal(48, 10) / 7
PLAYER = "(float[1, 16, 8, 8] board, bool[1, 64] legal) => ({}) {{ image = Conv(board, w) scores = Flatten(image) {} }}"
LAYERS = "(float[1, 32] x) => (float[1, 10] y) { a = MatMul(x, u) b = MatMul(a, v) y = MatMul(b, w) }"


@pytest.fixture
def quantized(tmp_path, capsys):
    return Quantized(tmp_path, capsys)


@pytest.mark.parametrize("fill", [-100, -1e9, -np.inf])
def test_masked_scores_still_choose_the_best(fill, quantized):
    text = PLAYER.format("int64[1, 1] move", "masked = Where(legal, scores, fill) move = ArgMax<axis = 1>(masked)")
    model = quantized(text, {"w": FILTER, "fill": fill}, board=BOARDS, legal=LEGAL)
    wrong = np.count_nonzero(model.run(BOARDS, LEGAL)[:, 0] != np.where(LEGAL, SCORES, fill).argmax(1))
    assert wrong <= 2 and f"{wrong} of 40 changed" in model.report
    assert model.count(ops.integer_conv) == 1


@pytest.mark.parametrize("fill", [-1e4, -3.4e38, -np.inf])
def test_a_masked_tensor_stays_float_and_its_layer_does_not(fill, quantized):
    text = PLAYER.format("float[1, 1] best", "masked = Where(legal, scores, fill) best = ReduceMax(masked)")
    model = quantized(text, {"w": FILTER, "fill": fill}, board=BOARDS, legal=LEGAL)
    assert relative_error(model.run(BOARDS, LEGAL)[:, 0], np.where(LEGAL, SCORES, fill).max(1)) < 0.02
    assert list(model.kept) == ["masked"] and model.count(ops.integer_conv) == 1


@pytest.mark.parametrize("fill", [-30, -1e4, -1e9, -np.inf])
@pytest.mark.parametrize("is_added", [False, True])
def test_a_mask_in_the_output_does_not_hide_its_error(fill, is_added, quantized):
    fill = 100 * fill if is_added else fill
    masking = "mask = Where(legal, zero, fill) y = Add(scores, mask)" if is_added else "y = Where(legal, scores, fill)"
    text = PLAYER.format("float[1, 64] y", masking)
    model = quantized(text, {"w": FILTER, "fill": fill, "zero": 0}, board=BOARDS, legal=LEGAL)
    assert model.reported == pytest.approx(relative_error(model.run(BOARDS, LEGAL)[LEGAL], SCORES[LEGAL]), abs=1e-4)


def test_a_mask_of_infinities_may_be_an_input(quantized):
    text = "(float[1, 32] x, float[1, 64] mask) => (float[1, 64] y) { a = MatMul(x, u) b = Add(a, mask) y = Relu(b) }"
    masks = np.where(LEGAL, 0, -np.inf).astype(np.float32)
    model = quantized(text, {"u": FIRST}, x=ROWS[:40], mask=masks)
    assert 0 < relative_error(model.run(ROWS[:40], masks), np.maximum(ROWS[:40] @ FIRST + masks, 0)) < 0.02


def test_the_layer_that_reads_an_outlier_stays_float(quantized):
    factors = np.where(np.arange(64) == 5, 300, 1)
    weights = {"u": FIRST * factors, "v": SECOND / factors[:, None], "w": THIRD}
    model = quantized(LAYERS, weights, x=ROWS)
    assert list(model.kept) == ["b"] and model.count(ops.integer_matmul) == 2
    assert model.reported == pytest.approx(relative_error(model.run(ROWS), ROWS @ FIRST @ SECOND @ THIRD), abs=1e-4)
    assert model.reported < 0.03


def test_a_layer_whose_small_error_is_magnified_stays_float(quantized):
    """Its result is an offset, which the next step takes away, and a signal that rounding the input would lose."""
    text = "(float[1, 32] x) => (float[1, 48] y) { a = MatMul(x, u) b = Sub(a, offset) y = MatMul(b, v) }"
    model = quantized(text, {"u": FIRST, "v": SECOND, "offset": 400 * FIRST.sum(0)}, x=ROWS + 400)
    assert list(model.kept) == ["a"] and relative_error(model.run(ROWS + 400), ROWS @ FIRST @ SECOND) < 0.02


def test_a_layer_whose_rounding_would_cause_a_fault_stays_float(quantized):
    text = """(float[1, 32] x) => (float[1, 64] y) {
        a = MatMul(x, u) b = Sub(a, offset) at = Cast<to = 7>(b) y = Gather(table, at)
    }"""
    table = np.arange(1, 7)
    model = quantized(text, {"u": FIRST, "table": table, "offset": 4000 * FIRST.sum(0)}, x=ROWS + 4000)
    assert list(model.kept) == ["a"] and np.mean(model.run(ROWS + 4000) == table[(ROWS @ FIRST).astype(int)]) > 0.99


def test_a_model_that_magnifies_every_error_stays_int8_and_is_reported(quantized):
    steps = " ".join(f"a{at} = MatMul(x{at}, w{at}) x{at + 1} = Sin(a{at})" for at in range(24))
    weights = {f"w{at}": w * 0.34 for at, w in enumerate(normal(24, 32, 32))}
    model = quantized(f"(float[1, 32] x0) => (float[1, 32] x24) {{ {steps} }}", weights, x0=ROWS[:8])
    assert model.count(ops.integer_matmul) == 24
    assert model.reported > 0.2 and "comes from many layers" in model.report


def test_a_costly_model_is_tried_on_a_part_of_the_calls_and_calibrated_on_all(quantized, monkeypatch):
    monkeypatch.setattr(trials, "_WORK_OF_A_STAGE", 1)
    rows = ROWS * np.where(np.arange(60) == 59, 1e3, 1).astype(np.float32)[:, None]
    text = "(float[1, 32] x) => (float[1, 64] y) { a = MatMul(x, u) y = Tanh(a) }"
    model = quantized(text, {"u": FIRST}, x=rows)
    assert "compared on 16 of the 60 calls" in model.report
    assert list(model.kept) == ["a"] and "nothing is quantised" in model.report


@pytest.mark.parametrize("options", [(), ("--weights", "int4")])
@pytest.mark.parametrize(("names", "kept"), [(["net[b]"], "b"), (["*a]", "net[y]"], "ay"), (["net*"], "aby")])
def test_layers_are_kept_by_name(options, names, kept, quantized):
    weights = {"u": FIRST, "v": SECOND, "w": THIRD}
    model = quantized(LAYERS, weights, *options, *(f"--keep={name}" for name in names), x=ROWS)
    assert "".join(model.kept) == kept
    floats = [x.args[1].data for x in model.graph.values if x.op is ops.matmul and x.args[1].is_constant]
    assert [w.shape for w in floats] == [weights["uvw"["aby".index(name)]].shape for name in kept]


def test_a_kept_convolution_reads_floats_beside_one_that_does_not(quantized):
    text = "(float[1, 16, 8, 8] x) => (float[1, 1, 8, 8] a, float[1, 1, 8, 8] b) { a = Conv(x, v) b = Conv(x, w) }"
    model = quantized(text, {"v": FILTER, "w": -FILTER}, "--keep", "net[a]", x=BOARDS)
    assert relative_error(model.run(BOARDS).reshape(40, 64), SCORES) < 1e-6 and model.count(ops.integer_conv) == 1


def test_a_name_that_matches_nothing_is_refused(quantized):
    model = quantized(LAYERS, {"u": FIRST, "v": SECOND, "w": THIRD}, "--keep", "net", status=1, x=ROWS)
    assert "'net[a]', 'net[b]', 'net[y]'" in model.report and not (model.folder / "small.mindir").exists()


@pytest.mark.parametrize(
    ("kind", "weights", "reason"),
    [
        ("float16", SECOND * 1e6, "too large"),
        ("int4", SECOND * 1e7, "too large"),
        ("float16", SECOND * 1e-8, "would err"),
        ("int4", SECOND * 1e-8, "would err"),
        ("int8", SECOND * 1e-20, "would err"),
        ("int8", np.where(SECOND > 0.3, -1e9, SECOND), "would err"),
        ("int8", np.where(SECOND > 0.3, np.inf, SECOND), "NaN or infinity"),
        ("float16", np.where(SECOND > 0.3, np.nan, SECOND), "NaN or infinity"),
    ],
)
def test_weights_that_the_narrow_type_cannot_hold_stay_float(kind, weights, reason, quantized):
    model = quantized(LAYERS, {"u": FIRST, "v": weights, "w": THIRD}, "--weights", kind)
    assert list(model.kept) == ["b"] and reason in model.kept["b"]
    (exact,) = [x.args[1].data for x in model.graph.values if x.op is ops.matmul and x.args[1].is_constant]
    np.testing.assert_array_equal(exact, weights.astype(np.float32))


@pytest.mark.parametrize("kind", ["int8", "int4"])
def test_with_data_narrow_weights_that_do_harm_stay_float(kind, quantized):
    factors = np.where(np.arange(64) == 5, 1e-3, 1)
    weights = {"u": FIRST * factors, "v": SECOND / factors[:, None], "w": THIRD}
    model = quantized(LAYERS, weights, "--weights", kind, x=ROWS)
    assert list(model.kept) == ["b"] and relative_error(model.run(ROWS), ROWS @ FIRST @ SECOND @ THIRD) < 0.15


@pytest.mark.parametrize(
    ("exact", "found", "error"),
    [
        ([3, 4, np.nan, -np.inf], [3.3, 4.4, np.nan, -np.inf], 0.1),
        ([1.0, 2], [1, np.nan], np.inf),
        ([1, np.nan], [1, 2], np.inf),
        ([1, -np.inf], [1, -3e38], np.inf),
        ([0.0, 0.0], [0.0, 0.0], 0),
        ([0.999, 1e-4, 1e-5, 1e-6, 1e-7], [0.999, 2e-4, 2e-5, 2e-6, 2e-7], 1e-4),
        ([True, False, True, True], [True, True, True, True], 0.25),
        ([1.0, 2.0], [1.0], 1),
    ],
)
def test_the_measure_of_error(exact, found, error):
    assert Deviation.of(np.array(exact), np.array(found)).error() == pytest.approx(error, rel=0.01)
