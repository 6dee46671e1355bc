"""The default mode: Python runs at every call, and what repeats runs compiled."""

import gc
import inspect
import random
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import mindcc as ms
from mindcc import Parameter, Tensor, nn, ops, train
from mindcc._tensor import compiling
from mindcc._tensor import tensor as tensor_module
from mindcc._tensor.recording import programs, record
from mindcc.ir import eager

X = np.linspace(-1, 1, 8, dtype=np.float32).reshape(4, 2)


@pytest.fixture
def compilations(monkeypatch):
    """Grows by the graph of each record that is compiled."""
    found, compile = [], compiling.compile_borrowing
    record.settle()
    monkeypatch.setattr(programs, "_known", programs.Recent(64))
    monkeypatch.setattr(
        compiling, "compile_borrowing", lambda graph, *rest: found.append(graph) or compile(graph, *rest)
    )
    return found


class Trainer:
    def __init__(self, gain=lambda: 1.0):
        ms.set_seed(0)
        self.net = nn.SequentialCell(nn.Dense(2, 3), nn.Tanh(), nn.Dense(3, 1))
        self.optimizer = nn.Momentum(self.net.trainable_params(), 0.1, 0.9)
        self.gradient = ms.value_and_grad(lambda x: (self.net(x) ** 2).mean() * gain(), None, self.optimizer.parameters)

    def step(self, x=X):
        loss, gradients = self.gradient(Tensor(x))
        self.optimizer(gradients)
        return loss

    def losses(self, count):
        return [self.step().item() for _ in range(count)]


def eagerly(function):
    with ms.eager():
        return function()


def test_a_step_is_one_program_from_its_first_call(compilations):
    trainer = Trainer()
    losses = trainer.losses(1)
    assert len(compilations) == 1 and len(compilations[0].outputs) == 1
    assert losses + trainer.losses(5) == pytest.approx(eagerly(lambda: Trainer().losses(6)), rel=1e-5)
    assert len(compilations) == 1


def test_a_step_whose_loss_is_not_read_is_that_program_too(compilations):
    trainer = Trainer()
    losses = [trainer.step() for _ in range(6)]
    assert [loss.item() for loss in losses] == Trainer().losses(6)
    assert len(compilations) == 1


def test_a_step_copies_no_weight(monkeypatch):
    trainer, copied = Trainer(), []
    trainer.losses(2)
    monkeypatch.setattr(tensor_module, "release", copied.append)
    gc.disable()
    try:
        trainer.losses(2)
    finally:
        gc.enable()
    assert copied == []


def test_a_scaled_step_multiplies_nothing_in_numpy(monkeypatch):
    net = nn.Dense(64, 64)
    scale = nn.DynamicLossScaleUpdateCell(8, 2, 100)
    step = nn.TrainOneStepWithLossScaleCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params()), scale)
    seen, compute = [], eager.compute
    monkeypatch.setattr(eager, "compute", lambda value, *rest: seen.extend(value.args) or compute(value, *rest))
    first, second = (float(step(ops.ones((8, 64)), ops.zeros((8, 64)))[0]) for _ in range(2))
    assert second < first
    assert not [x for x in seen if not x.type.parts and x.size > 64]


def test_a_number_that_changes_becomes_an_input(compilations):
    def run():
        gains = iter(np.linspace(0.3, 2, 12).tolist())
        return Trainer(lambda: next(gains)).losses(12)

    assert run() == pytest.approx(eagerly(run), rel=1e-5)
    assert 1 <= len(compilations) <= 2


def test_code_that_runs_once_starts_no_compiler(compilations):
    trainer = Trainer()
    assert trainer.net(Tensor(X)).shape == (4, 1)
    assert trainer.gradient(Tensor(X))[0].item() == pytest.approx(eagerly(lambda: Trainer().losses(1))[0])
    assert compilations == []


def test_inference_is_compiled_once_that_pays(compilations):
    net, x = nn.Dense(512, 512), Tensor(np.ones((2048, 512), np.float32))
    results = [net(x).asnumpy()[0].copy() for _ in range(200)]
    assert len(compilations) == 1
    np.testing.assert_allclose(results[-1], results[0], atol=1e-5)


def test_shapes_that_never_repeat_stop_compiling(compilations, monkeypatch):
    monkeypatch.setattr(programs, "_MOST_CREDIT", 2)

    def run():
        trainer = Trainer()
        return [trainer.step(np.ones((rows, 2), np.float32)).item() for rows in range(1, 80)]

    assert run() == pytest.approx(eagerly(run), rel=1e-3, abs=1e-6)
    assert len(compilations) == 2 and len(programs._known._entries) == 64


def test_a_result_that_is_never_read_keeps_no_history(monkeypatch):
    monkeypatch.setattr(record, "_LONGEST", 64)
    monkeypatch.setattr(programs, "_WORK_WORTH_COMPILING", np.inf)
    weight, total, sizes = Parameter([1.0]), Tensor([0.0]), []
    tracemalloc.start()
    for _ in range(3):
        for _ in range(650):
            total = total + weight
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert total.item() == 1950 and sizes[2] - sizes[1] < 20_000


def test_training_runs_without_a_compiler(tmp_path):
    script = f"import numpy as np, mindcc as ms\nfrom mindcc import Tensor, nn\nX = np.float32({X.tolist()})\n"
    script += f"{inspect.getsource(Trainer)}\nprint(Trainer().losses(3)[-1])"
    environment = {"CC": str(tmp_path / "none"), "MINDCC_CACHE": str(tmp_path), "PYTHONPATH": ":".join(sys.path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert float(done.stdout) == pytest.approx(Trainer().losses(3)[-1], rel=1e-5)
    assert done.stderr.count("computed by NumPy") == 1


def test_errors_come_from_their_line():
    weight = Parameter(X)
    for error, wrong in [
        (ValueError, lambda: (weight * 2) @ weight),
        (IndexError, lambda: (weight * 2)[4]),
        (IndexError, lambda: ops.gather(weight * 2, Tensor([7]), 0)),
    ]:
        with pytest.raises(error):
            wrong()


def test_a_fault_names_its_line_and_changes_no_weight():
    trainer, rows = Trainer(), Parameter([3], requires_grad=False)

    def loss(x):
        return ops.gather(trainer.net(x), rows * 1, 0).sum()

    trainer.gradient = ms.value_and_grad(loss, None, trainer.optimizer.parameters)
    trainer.losses(1)
    before = [np.array(weight) for weight in trainer.optimizer.get_parameters()]
    rows.set_data([4])
    with pytest.raises(IndexError, match=rf"test_recording.py\D+{loss.__code__.co_firstlineno + 1}\b"):
        trainer.losses(1)
    assert all(map(np.array_equal, before, trainer.optimizer.get_parameters()))
    rows.set_data([0])
    assert np.isfinite(trainer.losses(1))


class EitherPath(nn.Cell):
    def __init__(self):
        super().__init__()
        self.left, self.right = (nn.Dense(2, 1, weight_init="zeros", bias_init="zeros") for _ in range(2))
        self.settings, self.calls = SimpleNamespace(gains=[1.0]), []

    def construct(self, x):
        self.calls.append(x.shape)
        return (self.left if random.random() < 0.5 else self.right)(x) * self.settings.gains[0]


@pytest.mark.parametrize("can_record", [True, False], ids=["recorded", "as on a GPU"])
@pytest.mark.parametrize("is_sunk", [False, True])
def test_a_model_runs_python_at_each_step(monkeypatch, is_sunk, can_record):
    def run():
        random.seed(0)
        net = EitherPath()
        halve = train.LambdaCallback(on_train_epoch_end=lambda _: net.settings.gains.insert(0, 0.5))
        model = train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1))
        model.train(2, [(X, np.ones((4, 1), np.float32))] * 5, halve, dataset_sink_mode=is_sunk)
        return [len(net.calls), net.left.bias.item(), net.right.bias.item()]

    if not can_record:
        monkeypatch.setattr("mindcc._tensor.context.may_record", lambda: False)
    found = run()
    assert found == pytest.approx(eagerly(run)) and found[0] == 10 and all(found)


def test_threads_keep_their_records_apart():
    trainers, expected = [Trainer() for _ in range(4)], Trainer().losses(40)
    with ThreadPoolExecutor(3) as pool:
        others = pool.map(lambda trainer: trainer.losses(40), trainers[1:])
        assert [trainers[0].losses(40), *others] == [pytest.approx(expected, rel=1e-4)] * 4


@pytest.mark.parametrize("use", ["call", "jit", "train", "share"])
def test_another_thread_sees_a_step_that_is_pending(use):
    def run():
        trainer, found = Trainer(), []
        net = ms.jit(trainer.net) if use == "jit" else trainer.net
        uses = {"train": trainer.step, "share": trainer.net[0].bias.asnumpy}
        with ThreadPoolExecutor(1) as pool:
            for _ in range(4):
                trainer.step()
                found.append(pool.submit(lambda: uses.get(use, lambda: net(Tensor(X)))().sum().item()).result())
        return [*found, trainer.net[0].bias.sum().item()]

    assert run() == pytest.approx(eagerly(run), rel=1e-4)
