"""Resize and Upsample give ONNX Runtime's sizes and cells, for fixed sizes and for ranges."""

import numpy as np
import pytest
from support.cases import evaluator
from support.onnx_models import assert_same, oracle, saved

import mindcc
from mindcc.frontend import formats
from mindcc.ir.dims import Symbol

SCALES = [0.3, 1 / 3, 0.5, 0.53, 0.6, 0.7, 0.9, 1, 1.1, 1.2, 1.5, 1.7, 2, 3]
COORDINATES = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
RARE_COORDINATES = {11: ["tf_half_pixel_for_nn"], 13: [], 19: ["half_pixel_symmetric"]}
ROUNDINGS = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
# At these heights, the product with 0.53, 0.7 or 0.9 lies just beside a whole number.
HEIGHTS = [10, 20, 30, 90, 100, 200, 300]


def resize(folder, opset, node, **weights):
    return saved(folder, f"g (float[1, 2, h, w] x) => (float[] y) {{ y = {node} }}", opset, **weights)


def random_resize(rng, folder, opset):
    mode = rng.choice(["nearest", "nearest", "linear", *["cubic"] * (opset > 10)])
    choices = [scale for scale in (*SCALES, *rng.uniform(0.3, 3, 3)) if scale >= 1 or opset > 9]
    scales = np.float32([1, 1, *rng.choice(choices, 2)])
    if opset < 11:
        return resize(folder, opset, f'{"Resize" if opset == 10 else "Upsample"}<mode="{mode}">(x, s)', s=scales)
    coordinates, rounding = rng.choice(COORDINATES + RARE_COORDINATES[opset]), rng.choice(ROUNDINGS)
    head = f'Resize<mode="{mode}", coordinate_transformation_mode="{coordinates}", nearest_mode="{rounding}">'
    # From sizes, ONNX Runtime makes a rounded scale, with which it misses cells that the standard hits exactly.
    if mode == "nearest" or rng.random() < 0.7:
        return resize(folder, opset, f"{head}(x, none, s)", s=scales, none=np.float32([]))
    sizes = np.int64([1, 2, *rng.integers(1, 40, 2)])
    return resize(folder, opset, f"{head}(x, none, none, s)", s=sizes, none=np.float32([]))


@pytest.mark.parametrize("count", [12, pytest.param(300, marks=pytest.mark.full)])
@pytest.mark.parametrize("opset", [9, 10, 11, 13, 19])
def test_random_resizes(tmp_path, opset, count):
    rng = np.random.default_rng(opset)
    for _ in range(count):
        model, expected = formats.read(path := random_resize(rng, tmp_path, opset)), oracle(path)
        ranged = evaluator(model.graph([(1, 2, Symbol("h", 10, 300).dim, Symbol("w", 11, 40).dim)]))
        for height in (rng.choice(HEIGHTS), rng.integers(11, 40)):
            x = rng.standard_normal((1, 2, height, rng.integers(11, 40)), np.float32)
            assert_same(ranged(x), expected(x), 3e-4)
            assert_same(evaluator(model.graph([x.shape]))(x), expected(x), 3e-4)


@pytest.mark.parametrize(
    ("opset", "node", "scales"),
    [
        (10, "Resize(x, s)", (0.7, 1.7)),
        (19, 'Resize<nearest_mode="floor">(x, "", s)', (0.53, 1.1)),
        (19, 'Resize<mode="linear">(x, "", s)', (0.59, 2**0.5)),
    ],
)
def test_a_compiled_range(tmp_path, opset, node, scales):
    path, rng = resize(tmp_path, opset, node, s=np.float32([1, 1, *scales])), np.random.default_rng(0)
    model, expected = mindcc.compile(path, threads=1, shapes={"x": "1,2,2..1000,1..40"}), oracle(path)
    for height in (2, *HEIGHTS, 900, 1000):
        x = rng.standard_normal((1, 2, height, rng.integers(1, 41)), np.float32)
        assert_same(model(x), expected(x), 3e-4)
