"""An ONNX model as a cell, and as MindIR."""

import numpy as np
import pytest
import torch
from support.onnx_models import assert_same, oracle, randn, saved
from support.programs import mindcc_command
from torch.nn import functional as F

import mindcc as ms
from mindcc import Tensor, nn
from mindcc._cli.main import main
from mindcc.frontend import formats

NET = """g (float[batch, 2, 4, 4] x) => (float[batch, 3] y) {
    a = Conv<pads=[1, 1, 1, 1]>(x, w, b) c = BatchNormalization(a, gamma, beta, mean, variance) d = Relu(c)
    scales = Concat<axis=0>(kept, grown) e = Resize(d, "", scales) f = MaxPool<kernel_shape=[3, 3], strides=[3, 3]>(e)
    g = Reshape(f, flat) h = Mul(g, half) i = Gemm<transB=1>(h, dense) y = LogSoftmax(i) }"""
LEARNED = {"w": randn(3, 2, 3, 3), "b": randn(3), "gamma": randn(3) + 1, "beta": -randn(3), "dense": randn(3, 12) / 4}
FIXED = {"mean": randn(3) / 2, "variance": randn(3) ** 2 + 1, "half": np.float32(0.5), "flat": [0, -1]}
FIXED |= {"kept": np.ones(2, np.float32), "grown": np.full(2, 2, np.float32)}


@pytest.fixture
def path(tmp_path):
    return saved(tmp_path, NET, **LEARNED, **FIXED)


def in_torch(x, w, b, gamma, beta, dense):
    statistics = (torch.tensor(FIXED[name]) for name in ("mean", "variance"))
    image = F.batch_norm(F.conv2d(x, w, b, padding=1), *statistics, gamma, beta).relu()
    return F.linear(F.max_pool2d(F.interpolate(image, scale_factor=2), 3).flatten(1) / 2, dense).log_softmax(1)


@pytest.mark.parametrize("converted", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_step_of_training_is_pytorchs(path, converted):
    if converted:
        mindcc_command("convert", path, "--shape", "x=1..8,2,4,4", "-o", path := path.with_suffix(".mindir"))
    net, x, target = nn.GraphCell(ms.load(path)), randn(5, 2, 4, 4), randn(5, 3)
    assert [parameter.name for parameter in net.trainable_params()] == list(LEARNED)
    nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.1))(
        Tensor(x), Tensor(target)
    )
    weights = [torch.tensor(weight, requires_grad=True) for weight in LEARNED.values()]
    F.mse_loss(in_torch(torch.tensor(x), *weights), torch.tensor(target)).backward()
    expected = [(weight - 0.1 * weight.grad).detach().numpy() for weight in weights]
    assert_same([parameter.asnumpy() for parameter in net.trainable_params()], expected)


def test_the_converted_file_has_mindspores_operators_and_open_sizes(path):
    mindcc_command("convert", path, "--shape", "x=1..8,2,4,4", "-o", converted := path.with_suffix(".mindir"))
    model = formats.read(converted)
    assert model.inputs[0].declared == "float32[batch, 2, 4, 4]"
    assert model.operators["Conv2D"] == 1
    assert_same(ms.compile(converted)(randn(3, 2, 4, 4)), oracle(path)(randn(3, 2, 4, 4)))


@pytest.mark.parametrize(("name", "cause"), [("net.mindir", "--size batch="), ("other.onnx", "must end in .mindir")])
def test_what_convert_refuses(path, capsys, name, cause):
    assert main(["convert", str(path), "-o", str(path.with_name(name))]) == 1
    assert cause in capsys.readouterr().err
    assert not path.with_name(name).exists()
