"""A loaded file is a cell like any other."""

import copy

import numpy as np
import pytest
from support import exported
from support.cases import cases, fixture
from support.exported import arrays, open_like, randn

import mindcc as ms
from mindcc import Parameter, Tensor, nn


def loaded(net, *inputs, folder):
    ms.export(net, *inputs, file_name=folder / "net")
    return nn.GraphCell(ms.load(folder / "net.mindir"))


def assert_close(found, expected):
    for got, wanted in zip(arrays(found), arrays(expected), strict=True):
        np.testing.assert_allclose(got, wanted, 1e-4, 1e-5, strict=True)


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(
            case, id=case.name, marks=() if case.name in ("cnn", "state", "while_writes") else pytest.mark.full
        )
        for case in cases()
    ],
)
def test_mindspores_files_run_and_keep_their_state(case):
    cell = nn.GraphCell(ms.load(case.path))
    case.check(lambda *inputs: [x for x in arrays(cell(*map(Tensor, inputs))) if x.dtype != object])


def test_it_runs_eagerly_too():
    case = fixture("while_writes")
    cell = nn.GraphCell(ms.load(case.path))
    with ms.eager():
        case.check(lambda *inputs: arrays(cell(*map(Tensor, inputs))))


def test_weights_are_parameters_of_each_cell_on_its_own():
    case = fixture("state")
    graph = ms.load(case.path)
    first, second = nn.GraphCell(graph), nn.GraphCell(graph)
    assert list(first.parameters_dict()) == ["mean", "scale", "count"]
    assert [parameter.name for parameter in first.trainable_params()] == ["scale"]
    first(*case.inputs)
    third = copy.deepcopy(first)
    first(*case.inputs)
    assert [int(cell.parameters_dict()["count"]) for cell in (first, second, third)] == [2, 0, 1]


def test_params_init_and_later_changes_are_seen(tmp_path):
    net, (x,) = exported.mlp()
    graph, before = loaded(net, x, folder=tmp_path).graph, net(x)
    bias = net[2].bias
    cell = nn.GraphCell(graph, {"2.bias": Parameter(bias + 1)})
    assert_close(nn.GraphCell(graph, {**cell.parameters_dict(), "step": Tensor(0)})(x), before + 1)
    with pytest.raises(TypeError, match=r"no weight called '2\.bais'"):
        nn.GraphCell(graph, {"2.bais": bias})
    assert_close(cell(x), before + 1)
    cell.parameters_dict()["2.bias"].set_data(bias + 2)
    assert_close(cell(x), before + 2)
    with pytest.raises(ValueError, match=r"'2\.bias' is float32\[3\], but params_init has float32\[2\]"):
        nn.GraphCell(graph, {"2.bias": randn(2)})


@pytest.mark.parametrize("make", [exported.cnn, exported.lstm], ids=lambda make: make.__name__)
def test_it_has_the_gradients_of_the_original(make, tmp_path):
    def gradients(net, weights):
        def loss(x):
            result = net(x)
            return ((result[0] if isinstance(result, tuple) else result) ** 2).sum()

        return ms.grad(loss, 0, weights)(x)

    net, (x,) = make()
    cell = loaded(net, x, folder=tmp_path)
    weights = [cell.parameters_dict()[parameter.name] for parameter in net.trainable_params()]
    with ms.eager():
        assert_close(gradients(cell, weights), gradients(net, net.trainable_params()))


def test_it_is_fine_tuned_inside_another_cell_and_exported_again(tmp_path):
    def tuned(body):
        net = nn.SequentialCell(body, exported.seeded(nn.Dense(3, 1)))
        step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.1))
        return net, [step(x, randn(5, 1)) for _ in range(4)]

    original, (x,) = exported.mlp()
    net, losses = tuned(loaded(original, open_like(x, 0), folder=tmp_path))
    assert_close(losses, tuned(original)[1])
    again = loaded(net, open_like(x, 0), folder=tmp_path)
    assert sorted(again.parameters_dict()) == sorted(net.parameters_dict())
    assert "0.0.weight" in again.parameters_dict()
    assert_close(again(x[:2]), net(x[:2]))


@pytest.mark.parametrize(
    ("inputs", "error", "message"),
    [
        ([], TypeError, "takes 1 inputs"),
        ([randn(6, 4)], ValueError, r"float32\[5, 4\] in the file, but got float32\[6, 4\]"),
        ([randn(5, 4).astype(ms.float16)], TypeError, "Cast it"),
        (["x"], TypeError, "must be a tensor"),
    ],
)
def test_inputs_must_fit_the_file(inputs, error, message, tmp_path):
    net, (x,) = exported.mlp()
    with pytest.raises(error, match=message):
        loaded(net, x, folder=tmp_path)(*inputs)


def test_what_cannot_be_loaded_is_refused(tmp_path):
    with pytest.raises(ms.Error, match="does not exist"):
        ms.load(tmp_path / "none.mindir")
    with pytest.raises(ms.Error, match="does not exist"):
        ms.load_mindir(tmp_path / "none.mindir")
    with pytest.raises(NotImplementedError, match="dec_key"):
        ms.load(fixture("cnn").path, dec_key=b"0" * 16)
    with pytest.raises(TypeError, match=r"what mindcc\.load returns"):
        nn.GraphCell("net.mindir")
    with pytest.raises(TypeError, match="what load_mindir returns"):
        ms.save_mindir(ms.load(fixture("cnn").path), tmp_path / "net")
    with pytest.raises(ms.Error, match="Copy that beside"):
        ms.save_mindir(ms.load_mindir(fixture("external_weights").path), tmp_path / "net")


def test_a_message_is_changed_and_saved_with_all_that_we_do_not_read(tmp_path):
    case = fixture("cnn")
    message = ms.load_mindir(case.path)
    assert message.producer_name == "MindSpore"
    assert message.ByteSize() == case.path.stat().st_size
    message.user_info["classes"] = "cat dog"
    ms.save_mindir(message, tmp_path / "net")
    assert dict(ms.load_mindir(tmp_path / "net.mindir").user_info) == {"classes": "cat dog"}
    with ms.eager():
        case.check(lambda x: arrays(nn.GraphCell(ms.load(tmp_path / "net.mindir"))(x)))
