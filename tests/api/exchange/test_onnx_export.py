"""ONNX Runtime runs what we export."""

import numpy as np
import onnx
import pytest
from support import random_graphs
from support.cases import BENCH_MODELS
from support.harness import assert_close
from support.onnx_models import oracle

import mindcc as ms
from mindcc import Tensor, nn, ops
from mindcc.frontend.onnx import writer
from mindcc.ir.ops.markers import strip_markers


def randn(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def exported(net, folder, *inputs):
    ms.export(net, *inputs, file_name=folder / "net", file_format="ONNX")
    onnx.checker.check_model(folder / "net.onnx", full_check=True)
    return oracle(folder / "net.onnx")


def test_convolutions_keep_their_usual_layout_and_sizes_stay_open(tmp_path):
    layers = [
        nn.Conv2d(3, 8, 3, 2),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.MaxPool2d(2, 2),
        nn.Conv2d(8, 4, 3, group=2),
        nn.AvgPool2d(2),
    ]
    net = nn.SequentialCell(layers)
    run = exported(net, tmp_path, Tensor(shape=[None, 3, None, 17], dtype=ms.float32))
    assert "Transpose" not in [node.op_type for node in onnx.load(tmp_path / "net.onnx").graph.node]
    for x in randn(1, 3, 16, 17), randn(3, 3, 21, 17):
        assert_close(run(x)[0], net(Tensor(x)).asnumpy(), 1e-5)


def halving(x):
    while x.abs().max() > 1:
        x = x / 2
    return x if x.sum() > 0 else -x, ops.masked_select(x, x > 0)


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        (lambda: nn.LSTM(4, 5, 2, bidirectional=True), (40, 2, 4)),
        (lambda: nn.TransformerEncoderLayer(8, 2, 16, activation="gelu"), (5, 2, 8)),
        (
            lambda: nn.SequentialCell(nn.Conv2dTranspose(2, 4, 3, 2), nn.GroupNorm(2, 4), nn.Upsample((9, 7))),
            (1, 2, 4, 3),
        ),
        (lambda: halving, (7,)),
        (lambda: ops.inverse, (2, 3, 3)),
    ],
)
def test_layers_and_loops(make, shape, tmp_path):
    net, x = make(), randn(*shape) * 3
    expected = net(Tensor(x))
    expected = [*expected[:1], *expected[1]] if isinstance(net, nn.LSTM) else expected
    pairs = zip(
        exported(net, tmp_path, Tensor(x))(x),
        expected if isinstance(expected, list | tuple) else [expected],
        strict=True,
    )
    for found, wanted in pairs:
        assert_close(found, wanted.asnumpy(), 1e-5)


def test_a_bad_index_still_fails(tmp_path):
    run = exported(net := nn.Embedding(5, 3), tmp_path, Tensor([0, 4]))
    assert_close(run(np.array([4, 1]))[0], net(Tensor([4, 1])).asnumpy(), 0)
    with pytest.raises(Exception, match="out of data bounds"):
        run(np.array([5, 1]))


def test_state_is_refused(tmp_path):
    with pytest.raises(ms.Error, match=r"no state. Call set_train\(False\)"):
        exported(nn.BatchNorm1d(2).set_train(), tmp_path, Tensor(randn(3, 2)))
    assert not list(tmp_path.iterdir())


def is_for_onnxruntime(case):
    """Its pools and scatters pass over NaN and infinities, its sums saturate, and its Python has no bfloat16."""
    graph = case.graph
    takes_extremes = any(x.op.name in ("pool", "scatter") for x in graph.values)
    has_extremes = not all(np.isfinite(x).all() for inputs, _ in case.calls for x in inputs)
    has_bfloat16 = any(x.dtype.name == "bfloat16" for x in (*graph.inputs, *graph.outputs))
    adds_integers = any(x.attrs.get("combiner") == "add" and x.dtype.kind == "i" for x in graph.values)
    integers = [x for inputs, _ in case.calls for x in inputs if x.dtype.kind == "i"]
    may_saturate = adds_integers and any((x == np.iinfo(x.dtype).max).any() for x in integers)
    return not (graph.state or has_bfloat16 or (takes_extremes and has_extremes) or may_saturate)


@pytest.mark.parametrize("count", [150, pytest.param(1500, marks=pytest.mark.full)])
def test_random_graphs(count, tmp_path):
    """ONNX Runtime lacks many operators for the rarer types, and says so."""
    compared = 0
    for case in (case for case in map(random_graphs.draw, range(count)) if is_for_onnxruntime(case)):
        writer.write(strip_markers(case.graph), tmp_path / "net.onnx")
        try:
            run = oracle(tmp_path / "net.onnx")
        except Exception as error:
            assert any(words in str(error) for words in ("NOT_IMPLEMENTED", "Type Error", "unsupported type")), (
                case.name
            )
            continue
        random_graphs.check(case, [run(*inputs) for inputs, _ in case.calls])
        compared += 1
    assert compared > count / 5


@pytest.mark.full
@pytest.mark.parametrize("path", BENCH_MODELS, ids=lambda path: path.stem)
def test_the_suite(path, tmp_path):
    ms.convert_model(path, tmp_path / "net.onnx", "ONNX")
    with np.load(path.with_suffix(".npz")) as arrays:
        assert_close(oracle(tmp_path / "net.onnx")(arrays["in0"])[0], arrays["out0"], 1e-4)
