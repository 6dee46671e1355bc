"""Training steps after `set_device("GPU")`: the same as on the CPU, with their state on the device."""

import copy
import importlib

import numpy as np
import pytest
from support.cases import ROOT
from support.cuda_cases import STEPS

import mindcc
from mindcc import Tensor, amp, nn

pytestmark = pytest.mark.usefixtures("gpu")


def make_step(level="O0", **options):
    rng = np.random.default_rng(0)
    net = nn.SequentialCell(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Flatten(), nn.Dense(288, 10))
    for parameter in net.trainable_params():
        parameter.set_data(Tensor(rng.normal(0, 0.1, parameter.shape).astype(np.float32)))
    optimizer = nn.Momentum(net.trainable_params(), 0.05, 0.9)
    step = amp.build_train_network(net, optimizer, nn.CrossEntropyLoss(), level, **options)
    batch = Tensor(rng.normal(size=(8, 3, 6, 6)).astype(np.float32)), Tensor(rng.integers(0, 10, 8).astype(np.int32))
    return net, lambda: step(*batch)


def weights(net):
    return np.concatenate([x.asnumpy().astype(np.float32).ravel() for x in net.trainable_params()])


def test_state_stays_on_the_device_until_it_is_read(emulator):
    mindcc.set_context(mode=mindcc.GRAPH_MODE)
    net, step = make_step()
    step()
    sent, fetched, launches = emulator.bytes_in, emulator.bytes_out, emulator.launches
    step()
    batch_bytes = 4 * (8 * 3 * 6 * 6 + 8)
    assert (emulator.bytes_in, emulator.bytes_out, emulator.launches) == (sent + batch_bytes, fetched + 8, launches)
    assert weights(net).nbytes == emulator.bytes_out - fetched - 8  # the loss and the status
    twin, before = copy.deepcopy(net), weights(net)
    step()
    assert weights(twin).tolist() == before.tolist() != weights(net).tolist()


def test_steps_can_change_devices_and_be_written_between():
    def train(mode, *devices):
        (net, step), losses = make_step(), []
        for at, device in enumerate(devices):
            mindcc.set_context(mode=mode, device_target=device)
            losses.append(float(step()))
            if at == 1:
                net[4].bias.set_data(Tensor(np.arange(10, dtype=np.float32)))
        return np.concatenate([losses, weights(net)])

    expected = train(mindcc.PYNATIVE_MODE, *["CPU"] * 5)
    np.testing.assert_allclose(train(mindcc.GRAPH_MODE, "GPU", "GPU", "GPU", "CPU", "GPU"), expected, atol=2e-5)


def test_an_o2_step_skips_overflows_and_lowers_its_scale():
    def train(mode, device):
        mindcc.set_context(mode=mode, device_target=device)
        net, step = make_step("O2", loss_scale_manager=amp.DynamicLossScaleManager(2.0**30, 128, 1000))
        start, history = weights(net), []
        for _ in range(5):
            loss, overflow, scale = step()
            history.append((float(loss), bool(overflow), float(scale), bool((weights(net) == start).all())))
        return np.array(history), weights(net)

    (found, trained), (expected, reference) = train(mindcc.GRAPH_MODE, "GPU"), train(mindcc.PYNATIVE_MODE, "CPU")
    assert found[:, 1].tolist() == found[:, 3].tolist() == [1, 1, 0, 0, 0]
    np.testing.assert_array_equal(found[:, 1:], expected[:, 1:])
    np.testing.assert_allclose(found[:, 0], expected[:, 0], atol=1e-2)
    np.testing.assert_allclose(trained, reference, atol=5e-3)


@pytest.mark.full
@pytest.mark.parametrize("name", STEPS["WORKLOADS"])
def test_the_benchmarks_steps_follow_pytorch(name):
    rng, shape = np.random.default_rng(0), STEPS["WORKLOADS"][name]
    batch = rng.normal(size=shape).astype(np.float32), rng.integers(0, 10, shape[0])
    ours, theirs = STEPS["cell_step"]("mindcc", name, *batch, 0, "GPU"), STEPS["torch_step"]("torch", name, *batch, 1)
    np.testing.assert_allclose([ours() for _ in range(3)], [theirs() for _ in range(3)], rtol=1e-3)


@pytest.mark.full
@pytest.mark.usefixtures("emulator")
def test_the_gpu_benchmark_compares_equal_answers(monkeypatch, capsys):
    import torch

    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(torch, "compile", lambda network, **_: network)
    benchmark = importlib.import_module("gpu")
    monkeypatch.setattr(benchmark, "median_milliseconds", lambda call: 1.0)
    monkeypatch.setattr(benchmark, "PRODUCT_SIDE", 96)
    assert benchmark.compare("cpu")
    assert capsys.readouterr().out.count("| 1.00 |") == 9
