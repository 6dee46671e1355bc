"""A file keeps how its model is differentiated, or refuses to be; and what may be trained."""

from collections import Counter

import numpy as np
import onnx
import pytest
from support.cases import fixture
from support.exported import arrays, open_like, randn
from support.mindir_builder import Builder
from support.real_mindspore import run_in_mindspore

import mindcc as ms
from mindcc import Parameter, Tensor, nn, ops
from mindcc._tracing.tracing import trace
from mindcc.codegen.generate import generate
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import make_options
from mindcc.frontend import mindir

X = Tensor([[1.5, 1.5, -2.0]])


@pytest.fixture(autouse=True)
def eagerly_in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ms.eager():
        yield


def loaded(net, *inputs):
    ms.export(net, *inputs, file_name="net")
    return nn.GraphCell(ms.load("net.mindir"))


class StraightThrough(nn.Cell):
    def construct(self, x):
        return ops.floor(x)

    def bprop(self, x, out, dout):
        return (dout,)


class Weighted(nn.Cell):
    def __init__(self):
        super().__init__()
        self.gain, self.feedback = Parameter([2.0], "gain"), Parameter([5.0], "feedback")
        self.internal_params = [self.gain]

    def construct(self, x, count):
        return x * self.gain, count + 1

    def bprop(self, x, count, out, dout):
        return (dout[0] * self.feedback * x.shape[0], None), {self.gain: (dout[0] + out[0]).sum()}


class Symmetric(nn.Cell):
    def construct(self, x):
        return x * 3

    def bprop(self, x, out, dout):
        return (self(dout) + 1,)


def without_gradient(x):
    with ms._no_grad():
        y = x * 2
    return x * y


def in_a_branch(x):
    if x.sum() > 0:
        x = ROUNDED(x) * ops.stop_gradient(x)
    return x


ROUNDED, WEIGHTED, SYMMETRIC = StraightThrough(), Weighted(), Symmetric()
KEPT = {
    "stop_gradient": (lambda x: x * ops.stop_gradient(x), [1.5, 1.5, -2]),
    "no_grad": (without_gradient, [3, 3, -4]),
    "bprop": (lambda x: ROUNDED(x) * 2, [2, 2, 2]),
    "weights": (lambda x: WEIGHTED(x, (x > 0).astype(ms.int32))[0], [5, 5, 5]),
    "recursive": (SYMMETRIC, [4, 4, 4]),
    "branch": (in_a_branch, [1.5, 1.5, -2]),
    "inserted": (ops.InsertGradientOf(lambda grad: -grad), [-1, -1, -1]),
    "recomputed": (lambda x: ms.recompute(ops.square, x), [3, 3, -4]),
    "tie": (lambda x: x.max(1)[0], [1, 0, 0]),
}


@pytest.mark.parametrize("axes", [(), (0,)], ids=["fixed", "open"])
@pytest.mark.parametrize("name", KEPT)
def test_rules_are_kept_also_by_a_second_export(name, axes):
    function, slopes = KEPT[name]
    cell = loaded(function, open_like(X, *axes))
    for net in function, cell, loaded(cell, X):
        assert ms.grad(net)(X).tolist() == [slopes]
        assert net(X).tolist() == function(X).tolist()


@pytest.mark.parametrize("name", KEPT)
def test_rules_cost_inference_nothing(name, tmp_path):
    def kernels(graph):
        return Counter(step.kind for step in generate(graph, make_options("net", TARGETS["avx2"], 1)).steps)

    ms.export(KEPT[name][0], X, file_name="net")
    traced = trace(KEPT[name][0], [X])
    assert kernels(mindir.read(tmp_path / "net.mindir").graph()) == kernels(traced.graph(traced.read_only))


def test_a_kept_bprop_follows_the_loaded_weights_and_sizes():
    cell, x = loaded(KEPT["weights"][0], open_like(X, 0)), ops.ones((2, 3))
    cell.parameters_dict()["feedback"].set_data(7.0)
    by_x, (by_gain,) = ms.grad(cell, 0, [cell.parameters_dict()["gain"]])(x)
    assert (by_x.tolist(), by_gain.tolist()) == ([[14] * 3] * 2, [18])


def test_mindspores_own_stop_gradient(tmp_path):
    model = Builder()
    x = model.input("x", np.float32, X.shape)
    model.output(model.op("Mul", x, model.op("StopGradient", x)))
    assert ms.grad(nn.GraphCell(ms.load(model.save(tmp_path / "net.mindir"))))(X).tolist() == X.tolist()


class InPython(StraightThrough):
    def bprop(self, x, out, dout):
        return (Tensor(np.sign(dout.asnumpy())),)


class Counting(Weighted):
    def construct(self, x):
        return x * 2

    def bprop(self, x, out, dout):
        self.feedback += 1
        return (dout,)


def never(*_):
    pytest.fail("A hook has run.")


def with_cell_hook():
    (cell := nn.Tanh()).register_backward_hook(never)
    return cell


def with_parameter_hook():
    (cell := nn.Dense(3, 3)).weight.register_hook(never)
    return cell


def with_tensor_hook(x):
    y = x * 2
    z = ops.sin(y)
    y.register_hook(never)
    return z


LOST = {
    "numpy": InPython,
    "write": Counting,
    "cell hook": with_cell_hook,
    "parameter hook": with_parameter_hook,
    "tensor hook": lambda: with_tensor_hook,
    "HookBackward": lambda: ops.HookBackward(never),
}


@pytest.mark.parametrize("name", LOST)
def test_what_needs_python_runs_but_is_not_differentiated(name):
    cell = loaded(net := LOST[name](), X)
    np.testing.assert_allclose(cell(X).asnumpy(), net(X).asnumpy(), 1e-6)
    for refusing in cell, loaded(cell, X):
        with pytest.raises(ms.Error, match="cannot be differentiated through"):
            ms.grad(refusing)(X)


def test_layers_after_a_lost_rule_can_still_be_trained():
    cell = loaded(nn.SequentialCell(InPython(), nn.Dense(3, 1)), X)
    assert [x.tolist() for x in ms.grad(cell, None, cell.trainable_params())(X)] == [[[1, 1, -2]], [1]]


@pytest.mark.full
def test_mindspore_runs_the_files(tmp_path):
    nets = {name: function for name, (function, _) in KEPT.items()} | {name: make() for name, make in LOST.items()}
    calls, expected = {}, {}
    for name, net in nets.items():
        for axes in (), (0,):
            ms.export(net, open_like(X, *axes), file_name=(path := tmp_path / f"{name}{len(axes)}.mindir"))
            calls[path], expected[path] = [arrays([X])], net(X).asnumpy()
    for path, results in run_in_mindspore(calls).items():
        assert not isinstance(results, str), f"{path.name}: {results}"
        np.testing.assert_allclose(results[0][0], expected[path], atol=1e-4)


def test_a_write_to_an_input_must_be_returned():
    def remember(cache, x):
        cache[0] = x.sum()
        return cache

    with pytest.raises(ms.Error, match="changes its input 'cache' in place"):
        ms.export(lambda cache, x: remember(cache, x).sum(), ops.zeros(2), X, file_name="net")
    assert loaded(remember, ops.zeros(2), X)(ops.zeros(2), X).tolist() == [1, 0]


class Normed(nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense, self.norm, self.calls = nn.Dense(3, 3), nn.BatchNorm1d(3), Parameter([0.0], "calls")
        self.centre, self.spread = (Parameter(ops.ones(3), name, False) for name in ("centre", "spread"))
        self.dense.bias.requires_grad = False

    def construct(self, x):
        self.calls += 1
        return ops.batch_norm(self.norm(self.dense(x)), self.centre, self.spread, self.norm.gamma, self.norm.beta)


def trainable(cell):
    return {parameter.name for parameter in cell.trainable_params()}


@pytest.mark.parametrize("is_training", [False, True])
def test_only_weights_that_were_trained_are_trainable(is_training):
    cell = loaded(Normed().set_train(is_training), randn(4, 3))
    assert trainable(cell) == trainable(loaded(cell, randn(4, 3))) == {"dense.weight", "norm.gamma", "norm.beta"}


def test_statistics_are_found_in_a_file_without_marks():
    ms.export(Normed(), randn(4, 3), file_name="net")
    message = ms.load_mindir("net.mindir")
    for weight in message.graph.parameter:
        weight.ClearField("doc_string")
    ms.save_mindir(message, "net")
    assert trainable(nn.GraphCell(ms.load("net.mindir"))) == {"dense.weight", "dense.bias", "norm.gamma", "norm.beta"}


def test_statistics_are_found_in_mindspores_file_under_any_name(tmp_path):
    content = fixture("cnn").path.read_bytes().replace(b"moving_", b"stable_")
    (tmp_path / "net.mindir").write_bytes(content)
    cell = nn.GraphCell(ms.load("net.mindir"))
    assert (
        set(cell.parameters_dict()) - trainable(cell) == {x for x in cell.parameters_dict() if "stable_" in x} != set()
    )


def test_statistics_of_a_norm_that_onnx_spells_out():
    text = """
        <ir_version: 10, opset_import: ["": 20]>
        norm (float[1, 2] x) => (float[1, 2] y) <float[2] gain = {1, 2}, float[2] bn_running_var = {1, 4}> {
            deviation = Sqrt(bn_running_var)
            scale = Div(gain, deviation)
            y = Mul(x, scale)
        }
    """
    onnx.save(onnx.parser.parse_model(text), "norm.onnx")
    assert trainable(nn.GraphCell(ms.load("norm.onnx"))) == {"gain"}
