"""What the node tests leave out: older opsets, rarer settings, ranged sizes and control flow."""

import itertools

import numpy as np
import pytest
from support.cases import evaluator
from support.onnx_models import Weight, assert_same, check, of_node, oracle, randn, saved

import mindcc
from mindcc.frontend import formats
from mindcc.ir import ops
from mindcc.ir.dims import Symbol


def ints(*numbers):
    return np.array(numbers, np.int64)


def floats(*numbers):
    return np.array(numbers, np.float32)


def of_x(folder, nodes, opset=20, rank=4, outputs="float[] y", **weights):
    return saved(folder, f"g (float[{','.join('abcd'[:rank])}] x) => ({outputs}) {{ {nodes} }}", opset, **weights)


def ranged(x, low=1):
    """The shape of `x` with a range on its last axis."""
    return [(*x.shape[:-1], Symbol("n", low, 40).dim)]


IMAGE_CASES = [
    (11, "y = Softmax<axis=2>(x)", {}),
    (11, "y = LogSoftmax(x)", {}),
    (11, "y = Hardmax<axis=1>(x)", {}),
    (11, "a = ReduceMean<axes=[1]>(x) b = Squeeze<axes=[1]>(a) y = Unsqueeze<axes=[-1, 0]>(b)", {}),
    (11, "y, z = Split<axis=1, split=[1, 3]>(x)", {}),
    (9, "a = Slice<starts=[1], ends=[-1], axes=[3]>(x) y = Clip<min=-0.5, max=0.3>(a)", {}),
    (9, "y = Pad<pads=[0, 0, 1, 2, 0, 0, 2, 1], value=3.0>(x)", {}),
    (9, 'y = Upsample<mode="linear">(x, s)', {"s": floats(1, 1, 2, 1.5)}),
    (10, "y = Resize(x, s)", {"s": floats(1, 1, 0.5, 0.75)}),
    (10, "y = Resize(x, s)", {"s": floats(1, 1, 2, 1.5)}),
    (13, "y = Slice(x, a, b, c, d)", {"a": ints(-99, 99), "b": ints(-99, -99), "c": ints(2, 3), "d": ints(-1, -3)}),
    (18, "y = GroupNormalization<num_groups=2>(x, a, b)", {"a": floats(2, 3), "b": floats(4, 5)}),
    (20, 'y = Pad<mode="reflect">(x, p)', {"p": ints(0, 0, 2, -1, 0, 0, 1, 3)}),
    (20, 'y = Pad<mode="wrap">(x, p)', {"p": ints(0, 0, 2, 0, 0, 0, 1, 3)}),
    (20, 'y = Conv<auto_pad="SAME_LOWER", strides=[2, 3], group=2>(x, w, b)', {"w": randn(6, 2, 2, 4), "b": randn(6)}),
    (20, 'y = Conv<auto_pad="SAME_UPPER", strides=[2, 2]>(x, w)', {"w": randn(3, 4, 3, 3)}),
    (
        20,
        "y = ConvTranspose<strides=[2, 3], pads=[1, 0, 0, 2], output_padding=[1, 2], group=2>(x, w)",
        {"w": randn(4, 3, 3, 4)},
    ),
    (20, 'y = ConvTranspose<strides=[2, 2], auto_pad="SAME_LOWER">(x, w)', {"w": randn(4, 3, 3, 3)}),
    (
        20,
        "y = AveragePool<kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1], ceil_mode=1, count_include_pad=1>(x)",
        {},
    ),
    (20, 'y = AveragePool<kernel_shape=[2, 3], strides=[2, 2], auto_pad="SAME_LOWER">(x)', {}),
    (20, "y = MaxPool<kernel_shape=[2, 3], strides=[2, 2], ceil_mode=1>(x)", {}),
    (20, "y = LRN<size=3>(x)", {}),
    (20, 'y = Resize<mode="linear">(x, "", s)', {"s": floats(1, 1, 2, 1.5)}),
    (20, 'y = Resize<mode="nearest">(x, "", s)', {"s": floats(1, 1, 2, 3)}),
    (20, "y = Mish(x)", {}),
]


@pytest.mark.parametrize(("opset", "nodes", "weights"), IMAGE_CASES)
def test_fixed_and_ranged(tmp_path, opset, nodes, weights):
    path = of_x(tmp_path, nodes, opset, **weights)
    for x in randn(2, 4, 6, 8), randn(1, 4, 7, 9):
        check(path, x)
        if "ConvTranspose" not in nodes:
            check(path, x, shapes=ranged(x, low=6))


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("coordinates", ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"])
def test_resizing(tmp_path, mode, coordinates):
    for rounding, (given, setting) in itertools.product(
        ["round_prefer_floor", "floor", "ceil"] if mode == "nearest" else ["floor"],
        [("s", floats(1, 1, 2, 0.75)), ("s", floats(1, 1, 1.7, 0.7)), ('"", s', ints(1, 2, 1, 16))],
    ):
        settings = f'mode="{mode}", coordinate_transformation_mode="{coordinates}", nearest_mode="{rounding}"'
        check(of_x(tmp_path, f'y = Resize<{settings}>(x, "", {given})', s=setting), randn(1, 2, 5, 10))


@pytest.mark.parametrize(
    ("operator", "gates", "settings"),
    [
        ("RNN", 1, 'activations=["LeakyRelu", "Affine"], activation_alpha=[0.2, 0.5], activation_beta=[0.1]'),
        ("GRU", 3, "linear_before_reset=1"),
        ("GRU", 3, "clip=0.5"),
        ("LSTM", 4, "clip=0.5"),
        ("LSTM", 4, "input_forget=1"),
    ],
)
def test_recurrent_layers(tmp_path, operator, gates, settings):
    weights = {"w": randn(2, gates * 5, 4), "r": randn(2, gates * 5, 5) / 2, "b": randn(2, gates * 10)}
    weights |= {"n": np.array([6, 2, 4], np.int32), "h": randn(2, 3, 5)}
    more = {"c": randn(2, 3, 5)[::-1], "p": randn(2, 15)} if operator == "LSTM" else {}
    node = f'y, z = {operator}<hidden_size=5, direction="bidirectional", {settings}>(x, {", ".join(weights | more)})'
    check(of_x(tmp_path, node, rank=3, outputs="float[] y, float[] z", **weights, **more), randn(6, 3, 4))


def test_shape_arithmetic_leaves_no_work(tmp_path):
    nodes = """
        shape = Shape(x) n = Gather(shape, one) width = Gather(shape, two) half = Div(width, two)
        n1 = Unsqueeze(n, zeros) half1 = Unsqueeze(half, zeros) target = Concat<axis=0>(zeros, n1, rest, half1)
        heads = Reshape(x, target)
        wanted = Concat<axis=0>(rest, n1, rest, rest) ones = ConstantOfShape<value=int64[1]{1}>(four)
        is_kept = Equal(wanted, rest) sizes = Where(is_kept, ones, wanted)
        steps = Range(zero, n, one) column = Reshape(steps, upright) places = Cast<to=1>(column)
        spread = Expand(places, sizes) y = Add(heads, spread)
    """
    numbers = {"zero": 0, "one": 1, "two": 2, "zeros": [0], "rest": [-1], "four": [4], "upright": [-1, 1, 1]}
    x = randn(2, 7, 6)
    graph = check(of_x(tmp_path, nodes, rank=3, **numbers), x, shapes=[(2, Symbol("n", 1, 9).dim, 6)])
    assert not {ops.concat, ops.where, ops.dimension} & {value.op for value in graph.values}


def test_functions_with_attributes_and_omitted_inputs(tmp_path):
    text = """
        g (float[3] x) => (float[3] y) { a = local.outer<slope=0.5>(x) b = local.outer(a) y = local.inner(b, "", x) }
        <domain: "local", opset_import: ["": 20]>
        inner <alpha: float = 0.25> (x, low, bias) => (y) {
            a = LeakyRelu<alpha: float = @alpha>(x) b = Clip(a, low) y = Add(b, bias)
        }
        <domain: "local", opset_import: ["": 20, "local": 1]>
        outer <slope> (x) => (y) {
            low = Constant<value_float=-0.75>() y = local.inner<alpha: float = @slope>(x, low, x)
        }
    """
    model = mindcc.compile(saved(tmp_path, text))
    assert model([-1, 2, -4]).tolist() == [-1.46875, 10, -5.375]


CONTROL = """
    g (float[n, 3] x, int64 count) => (float[] branch, float[] total, float[] last, float[] trail, float[] sums) {
        zero = Constant<value_float=0.0>() limit = Constant<value_float=20.0>() five = Constant<value_int=5>()
        yes = Constant<value=bool{1}>() sum = ReduceSum<keepdims=0>(x) is_positive = Greater(sum, zero)
        branch = If(is_positive) <
            then_branch = a () => (float[] y) { y = Neg(x) }, else_branch = b () => (float[] y) { y = Mul(x, sum) }>
        total = Loop(count, "", x) <body = c (int64 i, bool go, float[] old) => (bool again, float[] new) {
            again = Identity(go) step = Cast<to=1>(i) new = Add(old, step) }>
        last, trail = Loop(five, yes, sum) <
            body = d (int64 i, bool go, float old) => (bool again, float new, float[] kept) {
                new = Add(old, old) size = Abs(new) again = Less(size, limit) kept = Mul(x, new) }>
        final, sums = Scan<num_scan_inputs=1, scan_input_directions=[1], scan_output_axes=[1], body =
            e (float old, float[3] row) => (float new, float[3] out) {
                out = Add(row, old) new = ReduceMax<keepdims=0>(out) }>(zero, x)
    }
"""


def test_branches_and_loops_in_one_ranged_build(tmp_path):
    path = saved(tmp_path, CONTROL)
    model = mindcc.compile(path, shapes={"x": "1..6,3"}, threads=1)
    for x, count in (randn(2, 3) / 10, 3), (np.abs(randn(6, 3)), 0), (-np.abs(randn(1, 3)), 7):
        assert_same(model(x, count), oracle(path)(x, np.array(count)))


def test_a_loop_whose_shapes_grow_is_unrolled(tmp_path):
    nodes = """y = Loop(count, "", x) <body = b (int64 i, bool go, float[] old) => (bool again, float[] new) {
        again = Identity(go) new = Concat<axis=0>(old, x) }>"""
    check(of_x(tmp_path, nodes, rank=1, count=3), randn(2))


def test_sizes_from_the_data(tmp_path):
    text = """g (float[2, 30, 4] boxes, float[2, 3, 30] scores, int64[1] end)
        => (int64[] kept, int64[] kinds, float[] cut) {
        kept = NonMaxSuppression(boxes, scores, most, overlap, least) kinds = Unique<sorted=0>(kept)
        cut = Slice(boxes, start, end, start) }"""
    path = saved(tmp_path, text, most=ints(7), overlap=floats(0.1), least=floats(0.2), start=ints(1))
    model = mindcc.compile(path, threads=1)
    for shift, end in (0, 4), (-1.5, -2):
        inputs = randn(2, 30, 4), randn(2, 3, 30) + shift, ints(end)
        assert_same(model(*inputs), oracle(path)(*inputs))


@pytest.mark.parametrize("form", ["QDQ", "QOperator", "dynamic"])
def test_quantised_models(tmp_path, form):
    from onnxruntime import quantization

    text = """g (float[2, 3, 8, 8] x) => (float[2, 5] y) {
        a = Conv<pads=[1, 1, 1, 1]>(x, w1, b1) b = Relu(a) c = Conv<pads=[1, 1, 1, 1], group=4>(b, w2) d = Add(b, c)
        e = Sigmoid(d) f = Mul(d, e) g = LeakyRelu(f) h = Concat<axis=1>(g, b)
        i = AveragePool<kernel_shape=[2, 2]>(h) j = MaxPool<kernel_shape=[2, 2]>(i) k = GlobalAveragePool(j)
        l = Flatten(k) m = Gemm<transB=1>(l, w3, b3) y = MatMul(m, w4) }"""
    weights = {"w1": randn(4, 3, 3, 3), "b1": randn(4), "w2": randn(4, 1, 3, 3), "w3": randn(6, 8), "b3": randn(6)}
    path, small, x = saved(tmp_path, text, **weights, w4=randn(6, 5)), tmp_path / "small.onnx", randn(2, 3, 8, 8)
    if form == "dynamic":
        quantization.quantize_dynamic(path, small, weight_type=quantization.QuantType.QUInt8)
    else:
        batches = iter([{"x": x}])
        reader = type("Reader", (), {"get_next": lambda _: next(batches, None)})()
        settings = {"activation_type": quantization.QuantType.QUInt8, "reduce_range": True, "per_channel": True}
        quantization.quantize_static(path, small, reader, quantization.QuantFormat[form], **settings)
    (expected,) = oracle(small)(x)
    np.testing.assert_allclose(mindcc.compile(small, threads=1)(x), expected, 0, np.ptp(expected) / 200, strict=True)


@pytest.mark.parametrize("ratio", [0, 2, 3])
@pytest.mark.parametrize("mode", ["half_pixel", "output_half_pixel"])
def test_regions_compile(tmp_path, ratio, mode):
    boxes = floats([0, 0, 9, 7], [2.5, 1, 4, 12], [-4, -3, 5, 5], [3, 3, 3, 3])
    settings = {"sampling_ratio": ratio, "coordinate_transformation_mode": mode, "spatial_scale": 0.8}
    inputs = randn(2, 3, 8, 9), boxes, ints(1, 0, 1, 0)
    path, *inputs = of_node(tmp_path, "RoiAlign", *inputs, output_height=2, output_width=3, **settings)
    assert_same(mindcc.compile(path)(*inputs), oracle(path)(*inputs))


def test_deformed_convolution(tmp_path):
    inputs = randn(2, 4, 7, 6), randn(6, 2, 3, 2), 2 * randn(2, 24, 4, 4), randn(6), randn(2, 12, 4, 4)
    settings = {"group": 2, "offset_group": 2, "strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 1, 0]}
    check(*of_node(tmp_path, "DeformConv", *inputs, version=22, **settings))


@pytest.mark.parametrize("size", [(1, 2, 4, 5), (3, 2, 2, 5), (1, 1, 2, 3, 4)])
@pytest.mark.parametrize("align_corners", [0, 1])
def test_affine_grid(tmp_path, size, align_corners):
    theta = randn(size[0], len(size) - 2, len(size) - 1)
    check(*of_node(tmp_path, "AffineGrid", theta, Weight(ints(*size)), align_corners=align_corners))


@pytest.mark.parametrize("length", [1, 12, 97, 400, 16001])
@pytest.mark.parametrize(("inverse", "onesided"), [(0, 0), (0, 1), (1, 0)])
def test_fourier_transforms_of_any_length(tmp_path, length, inverse, onesided):
    x = randn(2, length, 1 if onesided else 2).astype(np.float64)
    signal = x[..., 0] if onesided else x[..., 0] + 1j * x[..., 1]
    expected = (np.fft.ifft if inverse else np.fft.rfft if onesided else np.fft.fft)(signal)
    graph = formats.read(of_node(tmp_path, "DFT", x, inverse=inverse, onesided=onesided)[0]).graph([x.shape])
    assert_same(evaluator(graph)(x), [np.stack([expected.real, expected.imag], -1)], 1e-9)
    assert max(value.type.max_bytes for value in graph.values) < 2**20 + 1000 * length


def test_the_spectrum_of_a_steady_signal_has_a_phase(tmp_path):
    """Vocoders divide its two parts, so both must not cancel to 0."""
    x = np.float32(-0.115) + np.spacing(np.float32(0.115)) * np.rint(randn(1, 4000, 1))
    window = np.hanning(21)[:20].astype(np.float32)
    path, _ = of_node(tmp_path, "STFT", x, Weight(np.int64(5)), Weight(window))
    (found,) = evaluator(formats.read(path).graph([x.shape]))(x)
    expected = np.fft.rfft(np.lib.stride_tricks.sliding_window_view(x.ravel().astype(np.float64), 20)[::5] * window)
    np.testing.assert_allclose(found[0] @ [1, 1j], expected, 1e-4)


def test_sequences_of_a_known_length(tmp_path):
    nodes = """parts = SplitToSequence<axis=1, keepdims=0>(x)
        first = SequenceAt(parts, zero) fewer = SequenceErase(parts, last)
        grown = Loop(two, "", fewer) <body = turn (int64 i, bool go, seq(float[]) old) => (bool on, seq(float[]) new) {
            on = Identity(go) picked = SequenceAt(old, i) sum = Add(picked, first) new = SequenceInsert(old, sum, last)
        }>
        y = ConcatFromSequence<axis=-1, new_axis=1>(grown) z = SequenceLength(grown)"""
    numbers = {"zero": np.int64(0), "two": np.int64(2), "last": np.int64(-1)}
    check(of_x(tmp_path, nodes, rank=2, outputs="float[] y, int64 z", **numbers), randn(3, 4))


def test_a_fault_of_measured_sizes_stays_in_its_branch(tmp_path):
    text = """g (float[n] x, float[3] w, bool flag) => (float[] y) {
        kept = Cast<to=9>(x)
        rows = Compress<axis=0>(x, kept)
        y = If(flag) <then_branch = a () => (float[] z) { z = Identity(rows) },
                      else_branch = b () => (float[] z) { z = Add(rows, w) }>
    }"""
    for x, flag in ((floats(1, 0, 2, 0), True), (floats(1, 0, 2, 3), False)):
        check(saved(tmp_path, text), x, floats(1, 2, 3), np.array(flag))
