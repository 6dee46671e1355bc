"""The operators that ONNX Runtime's optimiser, quantisers and model builder write, against ONNX Runtime."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from support.onnx_models import Weight, assert_same, check, of_node, oracle
from support.programs import mindcc_command

import mindcc

rng = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _seeded():
    rng.bit_generator.state = np.random.default_rng(0).bit_generator.state


def randn(*shape):
    return rng.standard_normal(shape, np.float32)


def weight(*shape):
    return Weight(randn(*shape) / 2)


def levels(*shape, dtype=np.uint8):
    limits = ml_dtypes.iinfo(dtype)
    return rng.integers(limits.min, limits.max + 1, shape).astype(dtype)


def scales(*shape):
    return Weight(rng.uniform(0.005, 0.02, shape).astype(np.float32))


def int32(*numbers):
    return np.array(numbers, np.int32)


def microsoft(folder, name, *inputs, **settings):
    return of_node(folder, f"com.microsoft.{name}", *inputs, **settings)


FUSED = [
    ("Gelu", [randn(2, 5)], {}),
    ("BiasGelu", [randn(2, 5), weight(5)], {}),
    ("FastGelu", [randn(2, 5), weight(5)], {}),
    ("QuickGelu", [randn(2, 5)], {}),
    ("QuickGelu", [randn(2, 5)], {"alpha": 1.0}),
    ("FusedConv", [randn(1, 4, 6, 6), weight(3, 4, 3, 3), weight(3)], {"activation": "Relu", "pads": [1, 0, 1, 2]}),
    ("FusedConv", [randn(1, 4, 6, 6), weight(3, 4, 3, 3), weight(3), randn(1, 3, 4, 4)], {"activation": "Tanh"}),
    *(
        ("FusedConv", [randn(1, 4, 6, 6), weight(4, 2, 1, 1)], {"activation": x, "activation_params": y, "group": 2})
        for x, y in [("Clip", [-0.3, 0.6]), ("HardSigmoid", [0.3, 0.4]), ("LeakyRelu", [0.2])]
    ),
    ("FusedGemm", [randn(3, 4), weight(5, 4), weight(5)], {"transB": 1, "activation": "Sigmoid", "beta": 0.5}),
    ("FusedGemm", [randn(3, 4), weight(4, 5)], {"activation": "LeakyRelu", "activation_alpha": 0.3}),
    ("FusedMatMul", [randn(2, 4, 3), randn(2, 5, 4)], {"transA": 1, "transB": 1, "alpha": 0.5}),
    ("FusedMatMul", [randn(3, 2, 6, 4), randn(5, 2, 6, 4)], {"transBatchA": 1, "transBatchB": 1, "transB": 1}),
    ("SkipLayerNormalization", [randn(2, 3, 8), randn(2, 3, 8), weight(8), weight(8), weight(8)], {}),
    ("SkipLayerNormalization", [randn(2, 3, 8), randn(3, 8), weight(8)], {"outputs": (1, 0, 0, 1)}),
    ("SkipSimplifiedLayerNormalization", [randn(2, 3, 8), randn(2, 3, 8), weight(8)], {"outputs": (1, 0, 0, 1)}),
    ("SkipSimplifiedLayerNormalization", [randn(2, 3, 8), randn(2, 3, 8), weight(8), weight(8)], {"epsilon": 0.1}),
]


@pytest.mark.parametrize(("name", "inputs", "settings"), FUSED)
def test_fused(tmp_path, name, inputs, settings):
    check(*microsoft(tmp_path, name, *inputs, **settings))


@pytest.mark.parametrize(
    ("name", "inputs", "settings"),
    [
        ("SimplifiedLayerNormalization", [randn(2, 3, 8), weight(8)], {"epsilon": 0.1}),
        ("SimplifiedLayerNormalization", [randn(2, 3, 8), weight(3, 8)], {"axis": 1}),
        ("Affine", [randn(2, 3)], {"alpha": 2.0, "beta": 3.0, "version": 8}),
        ("ImageScaler", [randn(2, 3, 4, 5)], {"scale": 2.0, "bias": [1.0, 2.0, 3.0], "version": 8}),
        ("Crop", [randn(1, 2, 7, 8)], {"border": [1, 2, 3, 1], "version": 8}),
        ("Crop", [randn(1, 2, 7, 8)], {"border": [1, 2, 0, 0], "scale": [3, 4], "version": 8}),
    ],
)
def test_unofficial_ones_in_the_standard_domain(tmp_path, name, inputs, settings):
    check(*of_node(tmp_path, name, *inputs, **settings))


@pytest.mark.parametrize(("has_segments", "has_mask", "has_positions"), [(1, 1, 0), (0, 0, 0), (1, 0, 1), (0, 1, 1)])
def test_embedding(tmp_path, has_segments, has_mask, has_positions):
    ids = int32([1, 5, 2, 0], [6, 6, 3, 4])
    inputs = [
        ids,
        ids % 2 if has_segments else None,
        weight(7, 8),
        weight(9, 8),
        weight(2, 8) if has_segments else None,
    ]
    rest = [int32([1, 1, 1, 1], [1, 1, 0, 0]) if has_mask else None, ids[::-1] + 1 if has_positions else None]
    check(*microsoft(tmp_path, "EmbedLayerNormalization", *inputs, weight(8), weight(8), *rest, outputs=(1, 1, 1)))


@pytest.mark.parametrize("interleaved", [0, 1])
@pytest.mark.parametrize("positions", [np.int64([3]), np.int64([[0, 4, 2], [7, 1, 1]])])
@pytest.mark.parametrize(
    ("shape", "half", "settings"),
    [((2, 3, 16), 4, {}), ((2, 2, 3, 8), 4, {}), ((2, 3, 16), 2, {"num_heads": 2, "rotary_embedding_dim": 4})],
)
def test_rotation(tmp_path, interleaved, positions, shape, half, settings):
    inputs = randn(*shape), positions, weight(9, half), weight(9, half)
    check(*microsoft(tmp_path, "RotaryEmbedding", *inputs, interleaved=interleaved, **settings))


def masks(keys):
    flags = rng.integers(0, 2, (2, 3, keys)).astype(np.int32)
    flags[..., 0] = 1
    return {"none": None, "ends": int32(keys, 2), "keys": flags[:, 0], "pairs": flags, "starts": int32(keys, 2, 1, 0)}


@pytest.mark.parametrize("mask", ["none", "ends", "keys", "pairs", "starts"])
@pytest.mark.parametrize(("past", "is_causal"), [(0, 0), (0, 1), (2, 0), (2, 1)])
def test_attention(tmp_path, mask, past, is_causal):
    inputs = randn(2, 3, 6), weight(6, 24), weight(24), masks(past + 3)[mask], randn(2, 2, 2, past, 4) if past else None
    settings = {"num_heads": 2, "unidirectional": is_causal, "outputs": (1, 1) if past else (1,)}
    check(*microsoft(tmp_path, "Attention", *inputs, **settings))


def test_attention_with_wider_values_and_a_bias(tmp_path):
    inputs = randn(2, 3, 6), weight(6, 28), weight(28), None, None, randn(1, 2, 3, 3)
    check(*microsoft(tmp_path, "Attention", *inputs, num_heads=2, qkv_hidden_sizes=[8, 8, 12], scale=0.3))


@pytest.mark.parametrize("mask", ["none", "ends", "keys", "pairs"])
@pytest.mark.parametrize(("past", "is_causal", "has_bias"), [(0, 0, 0), (0, 1, 1), (2, 0, 1), (2, 1, 0)])
def test_multi_head_attention(tmp_path, mask, past, is_causal, has_bias):
    inputs = [randn(2, 3, 8), randn(2, 3, 8), randn(2, 3, 8), weight(24) if has_bias else None, masks(past + 3)[mask]]
    inputs += [randn(2, 2, 3, past + 3) if has_bias else None, *[randn(2, 2, past, 4) for _ in range(past)]]
    settings = {"num_heads": 2, "unidirectional": is_causal, "outputs": (1, 1, 1) if past else (1,)}
    check(*microsoft(tmp_path, "MultiHeadAttention", *inputs, **settings))


@pytest.mark.parametrize("keys", [(2, 5, 8), (2, 2, 5, 4)])
def test_cross_attention(tmp_path, keys):
    inputs = randn(2, 3, 8), randn(*keys), randn(*keys), weight(24)
    check(*microsoft(tmp_path, "MultiHeadAttention", *inputs, num_heads=2))
    with pytest.raises(mindcc.Error, match="not as many new keys as queries"):
        check(*microsoft(tmp_path, "MultiHeadAttention", *inputs, num_heads=2, unidirectional=1))


def grouped(folder, batch, past, new, *, is_packed=False, last=None, total=None, sinks=False, **settings):
    q, k, v = (randn(batch, new, 16 * heads) for heads in (4, 2, 2))
    inputs = [np.concatenate([q, k, v], 2), None, None] if is_packed else [q, k, v]
    total = total or past + new
    inputs += [randn(batch, 2, past, 16), randn(batch, 2, past, 16), int32(*last or [total - 1] * batch), int32(total)]
    inputs += [weight(32, 8), weight(32, 8)] if settings.get("do_rotary") else [None, None] if sinks else []
    inputs += [None, None, weight(4)] if sinks else []
    return microsoft(folder, "GroupQueryAttention", *inputs, num_heads=4, kv_num_heads=2, outputs=(1, 1, 1), **settings)


GROUPED = [
    {},
    {"is_packed": True, "do_rotary": 1},
    {"do_rotary": 1, "rotary_interleaved": 1, "scale": 0.1},
    {"local_window_size": 3},
    {"softcap": 2.0},
    {"smooth_softmax": 1},
    {"sinks": True},
]


@pytest.mark.parametrize("settings", GROUPED)
@pytest.mark.parametrize(("batch", "past", "new"), [(2, 0, 5), (2, 6, 1), (1, 4, 3)])
def test_grouped_attention(tmp_path, batch, past, new, settings):
    check(*grouped(tmp_path, batch, past, new, **settings))


@pytest.mark.parametrize(
    ("past", "new", "sizes"), [(6, 1, {"last": [6, 3]}), (0, 5, {"last": [4, 2]}), (9, 1, {"last": [5, 3], "total": 6})]
)
def test_grouped_sequences_of_different_lengths(tmp_path, past, new, sizes):
    """What lies beyond a sequence's end means nothing."""
    path, *inputs = grouped(tmp_path, 2, past, new, do_rotary=1, **sizes)
    found, expected = mindcc.compile(path)(*inputs), oracle(path)(*inputs)
    assert [x.shape for x in found] == [x.shape for x in expected]
    for row, last in enumerate(sizes["last"]):
        assert_same(*([x[row, ..., : last + 1, :] for x in results] for results in (found, expected)))


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize(("depth", "block"), [(64, 32), (40, 16), (96, 32)])
@pytest.mark.parametrize("has_zeros", [False, True])
def test_narrow_product(tmp_path, bits, depth, block, has_zeros):
    count = -(-depth // block)
    zeros = Weight(levels(5, -(-count * bits // 8))) if has_zeros else None
    inputs = randn(2, 3, depth), Weight(levels(5, count, block * bits // 8)), scales(5, count), zeros, None, weight(5)
    check(*microsoft(tmp_path, "MatMulNBits", *inputs, K=depth, N=5, bits=bits, block_size=block))


@pytest.mark.parametrize(("target", "level"), [("native", 0), ("native", 4), ("generic", 4), ("x86-64", 4)])
def test_narrow_products_compile_for_any_rows(tmp_path, target, level):
    inputs = randn(1, 96), Weight(levels(70, 3, 16)), scales(70, 3), None, None, weight(70)
    path, _ = microsoft(tmp_path, "MatMulNBits", *inputs, K=96, N=70, block_size=32, accuracy_level=level)
    model = mindcc.compile(path, shapes={"x0": "1..150,96"}, target=target, threads=2)
    for rows in (1, 7, 150):
        x = np.rint(randn(rows, 96) * 20).clip(-127, 127) / 16
        x[:, ::32] = 127 / 16  # so that no rounding can differ
        assert_same(model(x), oracle(path)(x))


def test_narrow_weights_stay_narrow(tmp_path):
    inputs = randn(3, 512), Weight(levels(256, 16, 16)), scales(256 * 16), Weight(randn(256 * 16) + 8)
    path, x = microsoft(tmp_path, "MatMulNBits", *inputs, K=512, N=256, block_size=32)
    assert_same(mindcc.compile(path)(x), oracle(path)(x))
    mindcc_command("emit", path, "--shape", "x0=3,512", "--weights", "separate", "-o", tmp_path / "out")
    assert (tmp_path / "out" / "net.weights").stat().st_size < 512 * 256


@pytest.mark.parametrize(("dtype", "bits"), [(np.uint8, 4), (np.uint8, 8), (ml_dtypes.int4, 4), (ml_dtypes.uint4, 4)])
@pytest.mark.parametrize("has_zeros", [False, True])
def test_narrow_table(tmp_path, dtype, bits, has_zeros):
    each = 8 // bits if dtype == np.uint8 else 1
    zeros = [Weight(levels(7, 4 // each, dtype=dtype))] * has_zeros
    inputs = Weight(levels(7, 64 // each, dtype=dtype)), np.int64([[1, 6, -2]]), scales(7, 4), *zeros
    check(*microsoft(tmp_path, "GatherBlockQuantized", *inputs, block_size=16, bits=bits))


@pytest.mark.parametrize("dtype", [ml_dtypes.int4, ml_dtypes.uint4])
def test_nibbles_in_blocks(tmp_path, dtype):
    inputs = Weight(levels(7, 5, dtype=dtype)), scales(2, 5).array, Weight(levels(2, 5, dtype=dtype))
    check(*of_node(tmp_path, "DequantizeLinear", *inputs, axis=0, block_size=4))
    with pytest.raises(mindcc.Error, match="has 4 bits"):
        mindcc.compile(of_node(tmp_path, "Transpose", inputs[0])[0])


@pytest.mark.parametrize(("dtype", "columns"), list(itertools.product([np.uint8, np.int8], [(), (5,)])))
def test_dynamic_products(tmp_path, dtype, columns):
    stored, scale, zero = (
        Weight(levels(8, 5, dtype=dtype) // 2),
        scales(*columns),
        Weight(levels(*columns, dtype=dtype) // 8),
    )
    check(*microsoft(tmp_path, "DynamicQuantizeMatMul", randn(2, 3, 8), stored, scale, zero, weight(5)))
    inputs = levels(2, 3, 8), stored, scales().array, scale, levels(), zero, weight(5)
    check(*microsoft(tmp_path, "MatMulIntegerToFloat", *inputs))


def test_quantized_attention(tmp_path):
    inputs = levels(2, 3, 6), Weight(levels(6, 24)), weight(24), scales().array, scales(), masks(3)["keys"]
    check(*microsoft(tmp_path, "QAttention", *inputs, np.uint8(120), Weight(np.uint8(130)), num_heads=2))


@pytest.mark.parametrize("columns", [(), (16,)])
def test_quantized_lstm(tmp_path, columns):
    stored = [Weight(levels(2, rows, 16, dtype=np.int8) // 2) for rows in (5, 4)]
    settings = [x for _ in stored for x in (scales(2, *columns), Weight(np.zeros((2, *columns), np.int8)))]
    inputs = randn(6, 3, 5), *stored, weight(2, 32), None, None, None, None, *settings
    sizes = {"hidden_size": 4, "direction": "bidirectional", "outputs": (1, 1, 1)}
    check(*microsoft(tmp_path, "DynamicQuantizeLSTM", *inputs, **sizes))


def test_quantized_choice_and_softmax(tmp_path):
    def rounding(zero):
        return scales(), Weight(np.uint8(zero))

    choice = randn(3, 9) > 0, levels(3, 9), *rounding(100), levels(9), *rounding(120), *rounding(90)
    check(*microsoft(tmp_path, "QLinearWhere", *choice))
    inputs = levels(3, 9), *rounding(100), Weight(np.float32(1 / 256)), Weight(np.uint8(0))
    path, x = microsoft(tmp_path, "QLinearSoftmax", *inputs, axis=1, opset=13)
    assert_same(mindcc.compile(path)(x), oracle(path)(x))
