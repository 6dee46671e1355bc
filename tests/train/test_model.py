"""`Model` and data sinking: against PyTorch, against each other, and by the calls that they make."""

import io
import sys

import numpy as np
import pytest
import torch
from support.training_cases import Watch
from support.trainings import BATCH, batches, blobs, eventful_data, eventful_model, plain_model, state_of

import mindcc as ms
from mindcc import nn
from mindcc._tracing.compiled import Compiled


@pytest.fixture
def c_calls(monkeypatch):
    calls, run = [], Compiled.__call__
    monkeypatch.setattr(Compiled, "__call__", lambda self, inputs: calls.append(self) or run(self, inputs))
    return calls


def weights(model):
    return np.concatenate([x.asnumpy().ravel() for x in model.predict_network.trainable_params()])


def pairs(count=12):
    return list(zip(*(np.split(x, range(BATCH, count, BATCH)) for x in blobs(count)), strict=True))


@pytest.mark.parametrize("is_sunk", [False, True])
def test_against_pytorch(is_sunk):
    model, twin = plain_model(), torch.nn.Linear(4, 3)
    twin.load_state_dict({x.name: torch.tensor(x.asnumpy()) for x in model.predict_network.get_parameters()})
    optimizer = torch.optim.SGD(twin.parameters(), 0.1, 0.5)
    for data, labels in pairs(14) * 2:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(twin(torch.tensor(data)), torch.tensor(labels).long()).backward()
        optimizer.step()
    model.train(2, batches(14), dataset_sink_mode=is_sunk)
    data, labels = blobs(12)
    scores = twin(torch.tensor(data)).detach()
    np.testing.assert_allclose(model.predict(ms.Tensor(data)).asnumpy(), scores, atol=1e-5)
    loss = torch.nn.functional.cross_entropy(scores, torch.tensor(labels).long()).item()
    expected = {"accuracy": (scores.argmax(1).numpy() == labels).mean(), "loss": loss}
    assert model.eval(batches(), dataset_sink_mode=is_sunk) == pytest.approx(expected, rel=1e-5)


def test_a_step_is_one_call_of_the_same_code(is_graph_mode, monkeypatch):
    watch = Watch(monkeypatch)
    plain_model().fit(2, batches(), batches(8), callbacks=ms.LearningRateScheduler(lambda rate, step: rate / 2))
    assert (watch.calls, len(watch.graphs)) == (2 * (3 + 2), 2)


def test_a_sunk_epoch_is_one_call(c_calls, graph_mode):
    sunk, plain, steps = plain_model(), plain_model(), []
    note = ms.LambdaCallback(on_train_step_end=lambda run: steps.append(run.original_args().cur_step_num))
    sunk.train(3, batches(shuffle=True), note, dataset_sink_mode=True, sink_size=5)
    assert (len(c_calls), len(set(c_calls)), steps) == (3, 1, [5, 10, 15])
    plain.train(5, batches(shuffle=True))
    np.testing.assert_allclose(weights(sunk), weights(plain), atol=1e-6)


def test_sinking_carries_every_kind_of_state():
    ends = []
    for is_sunk in (False, True):
        model = eventful_model(0)
        model.train(2, eventful_data(), dataset_sink_mode=is_sunk)
        ends.append([x.asnumpy().copy() for x in (*model.train_network.get_parameters(), ms.default_generator.state)])
        assert model.train_network.optimizer.global_step.tolist() == [8]
    for plain, sunk in zip(*ends, strict=True):
        np.testing.assert_allclose(sunk, plain, atol=1e-6)


def test_data_sink(c_calls, graph_mode):
    total, scale = ms.Parameter(0.0, "total"), ms.Parameter(1.0, "scale")

    def add(x):
        total.set_data(total + x * scale)
        return {"x": x, "total": total}

    step = ms.data_sink(add, [1.0, 2.0, 3.0], sink_size=2)
    assert {name: float(x) for name, x in step().items()} == {"x": 2, "total": 3}
    scale.set_data(10.0)
    assert (float(step()["x"]), float(total), len(c_calls)) == (1, 43, 2)
    with ms.eager():
        assert (float(step()["total"]), len(c_calls)) == (93, 2)


def test_any_iterable_is_a_dataset():
    models = [plain_model() for _ in range(3)]
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(*map(torch.tensor, blobs(12))), BATCH)
    for model, data in zip(models, (batches(), loader, iter(pairs())), strict=True):
        model.train(1, data)
    assert state_of(models[0]) == state_of(models[1]) == state_of(models[2])
    with pytest.raises(ms.Error, match="used up"):
        models[0].train(2, iter(pairs()))


def test_the_order_of_an_epoch_does_not_depend_on_how_it_was_reached():
    def labels_seen(*calls):
        model, data, seen = plain_model(), batches(shuffle=True), []
        note = ms.LambdaCallback(on_train_step_end=lambda x: seen.append(x.original_args().train_dataset_element[1]))
        for epoch, initial in calls:
            next(iter(data))
            model.train(epoch, data, note, initial_epoch=initial)
        return [x.tolist() for x in seen]

    both = labels_seen((2, 0))
    assert both[:3] != both[3:]
    assert (labels_seen((1, 0), (1, 0)), labels_seen((2, 1))) == (both, both[3:])


def test_it_switches_between_training_and_evaluation():
    network, modes = nn.Dense(4, 3), []
    model = ms.Model(network, nn.CrossEntropyLoss(), nn.SGD(network.trainable_params()), {"acc"})

    def note(run):
        modes.append(network.training)
        model.predict(ms.Tensor(blobs(1)[0]))

    with ms.eager():
        model.fit(2, batches(8), batches(4), callbacks=ms.LambdaCallback(on_train_step_end=note, on_eval_step_end=note))
    assert modes == [True, True, False] * 2


def test_a_whole_step_and_an_own_evaluation():
    reference, parts = plain_model(), plain_model()
    metrics = {"accuracy": ms.Accuracy(), "loss": ms.Loss()}
    model = ms.Model(parts.train_network, eval_network=parts.eval_network, eval_indexes=[0, 1, 2], metrics=metrics)
    for one in (reference, model):
        one.train(1, batches())
    assert model.eval(batches()) == reference.eval(batches())


def test_the_manager_follows_the_scale():
    model = eventful_model(0)
    scales = []

    def note(run):
        scales.append(
            (run.original_args().loss_scale_mananger.get_loss_scale(), float(model.train_network.scale_sense))
        )

    model.train(2, eventful_data(), ms.LambdaCallback(on_train_step_end=note))
    on_the_host, compiled = zip(*scales, strict=True)
    assert on_the_host == compiled
    assert len(set(compiled)) > 1


def test_dataset_helper():
    helper = ms.DatasetHelper(batches(), sink_size=2)
    assert [labels.tolist() for _ in range(2) for _, labels in helper] == [x.tolist() for _, x in (pairs() * 2)[:4]]
    assert helper.types_shapes() == ([ms.float32, ms.int32], [(4, 4), (4,)])
    assert len(list(ms.DatasetHelper(batches(), dataset_sink_mode=False))) == 3


def test_progress_is_shown_only_on_a_terminal(monkeypatch, capsys):
    plain_model().train(1, batches())
    assert capsys.readouterr() == ("", "")
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    plain_model().fit(1, batches(), batches())
    assert "Epoch 1" in terminal.getvalue()
    assert sys.stderr is terminal


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda: plain_model(boost_level="O3"), "boost_level"),
        (lambda: plain_model(amp_level="O4"), "amp_level"),
        (lambda: plain_model(learning_rate=1), "learning_rate"),
        (lambda: plain_model(metrics=None).eval(batches()), "no metrics"),
        (lambda: ms.Model(nn.ReLU(), metrics={"acc"}), "loss_fn"),
        (lambda: plain_model().train(0, batches()), "epoch"),
        (lambda: plain_model().train(2, batches(), initial_epoch=2), "initial_epoch"),
        (lambda: plain_model().train(1, 5), "iterable"),
        (lambda: plain_model().train(1, []), "no batch"),
        (lambda: plain_model().train(1, batches().project("data")), "has 1 columns"),
        (lambda: plain_model().eval([(1, 2, 3)]), "has 3 columns"),
        (lambda: plain_model().train(1, batches(), ms.LossMonitor), "subclass of Callback"),
    ],
)
def test_refusals(mistake, complaint):
    with pytest.raises(ms.Error, match=complaint):
        mistake()
