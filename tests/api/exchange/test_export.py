"""Exported cells and functions compute what they did in Python, whoever runs the file."""

from collections import Counter

import numpy as np
import pytest
from support import exported
from support.cases import evaluator
from support.exported import MODELS, arrays, open_like, randn
from support.programs import mindcc_command, run_executable
from support.real_mindspore import run_in_mindspore

import mindcc as ms
from mindcc import Tensor, nn, ops
from mindcc._tracing.tracing import trace
from mindcc.codegen.generate import generate
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import make_options
from mindcc.frontend import mindir

each_model = pytest.mark.parametrize("make", MODELS, ids=lambda make: make.__name__)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "net.mindir"


def assert_close(found, expected, atol=1e-5):
    for got, wanted in zip(arrays(found), arrays(expected), strict=True):
        np.testing.assert_allclose(got, wanted, 1e-4, atol, strict=True)


def evaluated(path, *inputs):
    return evaluator(mindir.read(path).graph([x.shape for x in inputs]))(*arrays(inputs))


@each_model
def test_the_file_computes_the_same_from_call_to_call(make, path):
    net, inputs = make()
    ms.export(net, *inputs, file_name=path)
    run = evaluator(mindir.read(path).graph())
    for _ in range(3):
        assert_close(run(*arrays(inputs)), net(*inputs))


@each_model
def test_the_file_compiles_to_the_same_kernels(make, path):
    def kernels(graph):
        return Counter(step.kind for step in generate(graph, make_options("net", TARGETS["avx2"], 1)).steps)

    net, inputs = make()
    ms.export(net, *inputs, file_name=path)
    traced = trace(net, inputs)
    assert kernels(mindir.read(path).graph()) == kernels(traced.graph(traced.read_only))


@pytest.mark.full
def test_a_training_step_compiles_and_builds_from_its_file(path, tmp_path):
    step, inputs = exported.training_step()
    ms.export(step, *inputs, file_name=path)
    state = {entry.before.attrs["name"] for entry in mindir.read(path).graph().state}
    assert {"0.weight", "moment1.0.weight", "1.moving_mean", "generator_state"} <= state
    model = ms.compile(path, threads=1)
    losses = [model(*arrays(inputs)) for _ in range(5)]
    assert_close(losses, [step(*inputs) for _ in range(5)])
    assert losses[-1] < losses[0]
    mindcc_command("emit", path, "-o", tmp_path / "project")
    assert "net_save_state" in (tmp_path / "project" / "net.h").read_text()
    mindcc_command("build", path, "-o", tmp_path / "step")
    assert_close(run_executable([tmp_path / "step"], tmp_path, *arrays(inputs)), losses[0])


def test_inputs_keep_their_names_and_other_arguments_are_built_in(tmp_path):
    def combine(first, pair, scale):
        return (first - pair[0]) * scale, [None, 2, (pair[1],)]

    x = randn(3)
    ms.export(combine, x, (x, np.float32([1, 2])), 0.5, file_name=str(tmp_path / "v1.2"), file_format="MINDIR")
    path = tmp_path / "v1.2.mindir"
    assert [given.name for given in mindir.read(path).inputs] == ["first", "pair0", "pair1"]
    assert_close(evaluated(path, x, -x, x[:2]), [x, np.int64(2), x[:2]])


def test_an_open_batch_needs_no_warning(path, caplog):
    net, (x,) = exported.cnn()
    net.set_inputs(open_like(x, 0))
    ms.export(net, x, file_name=path)
    assert not caplog.records
    assert mindir.read(path).inputs[0].shape == (None, 3, 16, 16)
    assert_close(evaluated(path, randn(5, 3, 16, 16)), net(randn(5, 3, 16, 16)))


def test_an_open_image_has_a_least_size(path, caplog):
    net = exported.seeded(
        nn.SequentialCell(nn.Conv2d(1, 2, 5, pad_mode="valid"), nn.MaxPool2d(2, 2), nn.Conv2d(2, 2, 3, 2))
    )
    ms.export(net, Tensor(shape=[None, 1, None, None], dtype=ms.float32), file_name=path)
    assert "from 6 up on axis 2" in caplog.text
    for shape in (1, 1, 6, 31), (3, 1, 20, 9):
        assert_close(evaluated(path, randn(*shape)), net(randn(*shape)))


def test_axes_that_go_together_and_their_limit_are_found(path, caplog):
    net, (ids, is_padding) = exported.transformer()
    ms.export(net, open_like(ids, 0, 1), open_like(is_padding, 0, 1), file_name=path)
    assert "from 1 to 12 on axis 1 of 'ids'" in caplog.text
    assert_close(evaluated(path, ids[:1, :3], is_padding[:1, :3]), net(ids[:1, :3], is_padding[:1, :3]))
    with pytest.raises(ms.Error, match=r"holds for 1\.\.12 on axis 1 of 'ids', but not for 13"):
        mindir.read(path).graph([(2, 13), (2, 13)])


def test_a_recurrence_over_an_open_length(path):
    net, (x,) = exported.lstm()
    ms.export(net, open_like(x, 0, 1), file_name=path)
    assert_close(evaluated(path, randn(2, 9, 5)), net(randn(2, 9, 5)))


def test_a_branch_on_an_open_size_stays_a_branch(path):
    def scale(x):
        return x / 2 if x.shape[0] > 10 else x * 3 if x.shape[0] == 1 else x

    ms.export(scale, Tensor(shape=[None], dtype=ms.float32), file_name=path)
    for size, factor in (1, 3), (10, 1), (11, 0.5):
        assert_close(evaluated(path, randn(size)), randn(size) * factor)


def test_an_adaptive_pool_over_an_open_image(path):
    net = nn.AdaptiveAvgPool2d(3)
    ms.export(net, Tensor(shape=[1, 2, None, None], dtype=ms.float32), file_name=path)
    assert_close(evaluated(path, randn(1, 2, 8, 20)), net(randn(1, 2, 8, 20)))


@pytest.mark.parametrize(
    ("net", "x", "options", "error", "message"),
    [
        (ops.relu, randn(2), {"file_format": "AIR"}, NotImplementedError, "does not export to AIR"),
        (ops.relu, randn(2), {"file_format": "mindir"}, ValueError, 'must be "MINDIR"'),
        (ops.relu, randn(2), {"enc_key": b"0" * 16}, NotImplementedError, "does not encrypt.*enc_key"),
        (ops.relu, randn(2), {"dataset": []}, NotImplementedError, "no option `dataset`"),
        (ops.relu, randn(2), {"file_name": ""}, ValueError, "must be the path of a file"),
        (ops.relu, Tensor(shape=None, dtype=ms.float32), {}, NotImplementedError, "needs a rank"),
        (nn.ReLU, randn(2), {}, TypeError, "takes a cell or a function"),
        (lambda x: {"y": x}, randn(2), {}, NotImplementedError, "cannot return a dict"),
        (nn.Dense(3, 3), Tensor(shape=[None, 2], dtype=ms.float32), {}, ValueError, "Dense"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(net, x, options, error, message, path):
    with pytest.raises(error, match=message) as caught:
        ms.export(net, x, **{"file_name": path} | options)
    assert isinstance(caught.value, ms.Error)
    assert not list(path.parent.iterdir())


@pytest.mark.full
def test_mindspore_gets_our_numbers(tmp_path):
    calls, expected = {}, {}
    open_axes = {"cnn": (0, 2, 3), "transformer": (0, 1), "lstm": (0, 1), "control_flow": (0,), "training_step": (0,)}
    for make in MODELS:
        for kind, axes in ("fixed", ()), ("open", open_axes[make.__name__]):
            (net, inputs), path = make(), tmp_path / f"{make.__name__}_{kind}.mindir"
            ms.export(net, *(open_like(x, *axes) for x in inputs), file_name=path)
            calls[path], expected[path] = [arrays(inputs)] * 3, [arrays(net(*inputs)) for _ in range(3)]
    for path, results in run_in_mindspore(calls).items():
        assert not isinstance(results, str), f"{path.name}: {results}"
        assert_close(results, expected[path], atol=1e-4)  # MindSpore's Tanh is off by that much


def layers():
    image, line, volume = (2, 4, 8, 8), (2, 4, 9), (2, 4, 4, 5, 5)
    return [
        (nn.Conv1d(4, 6, 3), line), (nn.Conv1dTranspose(4, 6, 3, 2), line), (nn.Conv3d(4, 6, 3), volume),
        (nn.Conv3dTranspose(4, 2, 2, 2), volume), (nn.Conv2d(4, 6, 3, group=2, dilation=2), image),
        (nn.Conv2dTranspose(4, 6, 3, 2, "pad", 1, output_padding=1, group=2), image),
        (nn.MaxPool1d(3, 2), line), (nn.MaxPool2d(3, 2, "same"), image), (nn.MaxPool3d(2, 2), volume),
        (nn.AvgPool1d(3, 2), line), (nn.AvgPool2d(3, 2, "same"), image), (nn.AvgPool3d(2, 2), volume),
        (nn.AdaptiveAvgPool2d(3), image), (nn.AdaptiveMaxPool2d(3), image), (nn.GroupNorm(2, 4), image),
        (nn.LayerNorm((8,)), image), (nn.ReflectionPad2d(2), image), (nn.GELU(False), image),
        (nn.TransformerEncoderLayer(9, 3, 8).set_train(), line), (lambda x: x[x > 0], line),
        (lambda x: ops.topk(x, 3)[0], line), (lambda x: x[:, ::-2, 1:].astype(ms.bfloat16).T.float(), line),
    ]  # fmt: skip


@pytest.mark.full
def test_mindspore_gets_our_gradients(tmp_path):
    calls, expected = {}, {}
    for at, (layer, shape) in enumerate(layers()):
        weights, x = layer.trainable_params() if isinstance(layer, nn.Cell) else None, randn(*shape)
        function = ms.value_and_grad(lambda x, layer=layer: ops.sin(layer(x)).sum(), 0, weights or None)
        for axes in (), (0,) if isinstance(layer, nn.TransformerEncoderLayer) else (0, 2):
            path = tmp_path / f"{at}_{len(axes)}.mindir"
            ms.export(function, open_like(x, *axes), file_name=path)
            with ms.eager():
                calls[path], expected[path] = [arrays([x])], function(x)
            assert_close(evaluated(path, x), expected[path], atol=1e-4)
    for path, results in run_in_mindspore(calls).items():
        assert not isinstance(results, str), f"{path.name}: {results}"
        assert_close(results, expected[path], atol=1e-4)
