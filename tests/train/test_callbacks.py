"""The callbacks that watch, steer and save."""

import os
import re
import signal
import zlib
from types import SimpleNamespace

import numpy as np
import pytest
from support.trainings import batches, plain_model, state_of
from tensorboardX.proto.event_pb2 import Event

import mindcc as ms
from mindcc import nn, train
from mindcc.train.callback import checkpointing


class Scripted(train.Metric):
    def __init__(self, values):
        self.values = iter(values)

    def clear(self):
        pass

    def update(self, *inputs):
        pass

    def eval(self):
        return next(self.values)


def at_step(number, action):
    return ms.LambdaCallback(on_train_step_end=lambda run: run.original_args().cur_step_num == number and action(run))


def fit_with_scores(scores, callback):
    """The rate and the state after each epoch."""
    model, log = plain_model(rate=1.0, metrics={"score": Scripted(scores)}), []

    def note(run):
        log.append((float(run.original_args().optimizer.learning_rate), state_of(model)))

    model.fit(len(scores), batches(4), batches(4), callbacks=[callback, ms.LambdaCallback(on_train_epoch_end=note)])
    return log


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def events_in(folder):
    data, events = next(folder.glob("*tfevents*")).read_bytes(), []
    while data:
        end = 12 + int.from_bytes(data[:8], "little")
        events.append(Event.FromString(data[12:end]))
        data = data[end + 4 :]
    return {(event.step, value.tag): value for event in events for value in event.summary.value}


def test_the_order_of_events_and_a_stop():
    seen = []
    every = {x: lambda _, x=x: seen.append(x[3:]) for x in dir(ms.Callback) if x.startswith("on_")}
    older = type("Older", (ms.Callback,), {"step_end": lambda *_: seen.append("older")})()
    stop = at_step(1, ms.RunContext.request_stop)
    plain_model().fit(3, batches(), batches(4), callbacks=[ms.LambdaCallback(**every), older, stop])
    assert " ".join(seen) == (
        "train_begin train_epoch_begin train_step_begin train_step_end older eval_begin eval_epoch_begin "
        "eval_step_begin eval_step_end eval_epoch_end eval_end train_epoch_end train_end"
    )


def test_monitors(capsys):
    history, flops = ms.History(), ms.FlopsUtilizationCollector(computility=1e9)
    plain_model().fit(2, batches(), batches(), [2], [history, ms.LossMonitor(2), ms.TimeMonitor(), flops])
    shown = capsys.readouterr().out
    losses = re.findall(r"epoch: (\d) step: (\d), loss is (\S+)", shown)
    assert [place for *place, _ in losses] == [["1", "2"], ["2", "1"], ["2", "3"]]
    assert (history.epoch, history.history["net_output"][1]) == ({"epoch": [1, 2]}, float(losses[2][2]))
    assert len(history.history["accuracy"]) == shown.count("Eval result") == shown.count("Eval epoch time") == 1
    assert shown.count("Train epoch time") == shown.count("Train: ") == 2
    assert flops.flops >= 2 * 2 * (4 * 4 * 3)  # the product, and the gradient of its weights
    assert flops.utilization > 0


def test_a_loss_that_is_not_finite_is_an_error():
    with pytest.raises(ValueError, match="nan at epoch: 1 step: 1"):
        plain_model().train(1, batches().map(lambda x: x * np.nan), ms.LossMonitor(0))


def test_early_stopping():
    stopping = ms.EarlyStopping("score", min_delta=0.5, patience=2, restore_best_weights=True)
    log = fit_with_scores([1, 0, 2, 2.4, 2.5, 9], stopping)
    assert (len(log), stopping.stopped_epoch) == (5, 5)
    assert log[4] == log[2] != log[3]
    assert len(fit_with_scores([5, 4, 3, 2], ms.EarlyStopping("score", patience=2, mode="min", baseline=3.5))) == 2
    with pytest.raises(ms.Error, match="Choose among loss, score, eval_loss"):
        fit_with_scores([1], ms.EarlyStopping("acc"))


def test_early_stopping_waits_for_an_epoch_that_is_no_better():
    assert len(fit_with_scores([1, 2, 3, 3, 4], ms.EarlyStopping("score"))) == 4


@pytest.mark.parametrize(("name", "epochs"), {"val_loss": 3, "RMSE": 3, "top1_error": 3, "power": 2}.items())
def test_the_name_of_a_metric_tells_which_way_is_better(name, epochs):
    history = ms.History()
    model = plain_model(metrics={name: Scripted([3, 2, 1])})
    model.fit(3, batches(4), batches(4), callbacks=[ms.EarlyStopping(name), history])
    assert len(history.history[name]) == epochs


def test_so_does_its_class():
    stopping = ms.EarlyStopping("fit")
    plain_model(metrics={"fit": train.Loss()}).fit(3, batches(), batches(), callbacks=stopping)
    assert stopping.stopped_epoch == 0


def test_plateaus_and_schedulers():
    plateau = ms.ReduceLROnPlateau("score", factor=0.5, patience=1, cooldown=2, min_lr=0.1875)
    assert [rate for rate, _ in fit_with_scores([1] * 7, plateau)] == [1, 0.5, 0.5, 0.25, 0.25, 0.1875, 0.1875]
    scheduler = ms.LearningRateScheduler(lambda rate, step: rate / 2**step)
    assert [rate for rate, _ in fit_with_scores([1] * 2, scheduler)] == [1 / 2, 1 / 8]
    with pytest.raises(ms.Error, match="not a list or a schedule"):
        plain_model(rate=[0.1]).fit(1, batches(), batches(), callbacks=plateau)


@pytest.mark.parametrize("options", [{}, {"async_save": True, "format": "safetensors", "crc_check": True}])
def test_which_checkpoints_are_kept(tmp_path, options):
    config = ms.CheckpointConfig(4, keep_checkpoint_max=2, append_info=["step_num", {"epoch_num": 10}], **options)
    saver, model, suffix = ms.ModelCheckpoint("a+b", tmp_path, config), plain_model(), config.format
    model.train(3, batches(), saver)
    model.train(1, batches(), saver)
    assert names_in(tmp_path) == [f"a+b{name}.{suffix}" for name in ("-3_2", "-3_3", "_1-1_3")]
    saved = ms.load_checkpoint(saver.latest_ckpt_file_name)
    assert (int(saved.pop("step_num")), int(saved.pop("epoch_num"))) == (3, 11)
    assert {name: x.asnumpy().tobytes() for name, x in saved.items()}.items() <= state_of(model).items()
    assert "moments.weight" in saved


@pytest.mark.parametrize("suffix", ["ckpt", "safetensors"])
def test_files_of_others_are_neither_replaced_nor_deleted(tmp_path, suffix):
    def intrude(_):
        for name in ("c-1_1", "c-1_3"):
            ms.save_checkpoint({"other": 1}, tmp_path / name, format=suffix)

    saver = ms.ModelCheckpoint("c", tmp_path, ms.CheckpointConfig(keep_checkpoint_max=1, format=suffix))
    plain_model().train(2, batches(), [saver, at_step(1, intrude)])
    assert names_in(tmp_path) == [f"{name}.{suffix}" for name in ("c-1_1", "c-1_3", "c_1-2_3")]
    assert [list(ms.load_checkpoint(tmp_path / name)) for name in names_in(tmp_path)[:2]] == [["other"]] * 2


def test_two_savers_with_one_prefix_keep_apart(tmp_path):
    configs = [ms.CheckpointConfig(keep_checkpoint_max=most, async_save=True) for most in (2, 1)]
    plain_model().train(1, batches(), [ms.ModelCheckpoint("c", tmp_path, config) for config in configs])
    assert names_in(tmp_path) == ["c-1_2.ckpt", "c-1_3.ckpt", "c_1-1_3.ckpt"]


def test_checkpoints_by_the_clock(tmp_path, monkeypatch):
    clock = [0]
    monkeypatch.setattr(checkpointing, "time", SimpleNamespace(monotonic=lambda: 20 * len(clock)))
    config = ms.CheckpointConfig(save_checkpoint_seconds=30, keep_checkpoint_per_n_minutes=1)
    tick = ms.LambdaCallback(on_train_step_begin=clock.append)
    plain_model().train(1, batches(48), [tick, ms.ModelCheckpoint("c", tmp_path, config)])
    assert names_in(tmp_path) == ["c-1_10.ckpt", "c-1_12.ckpt", "c-1_2.ckpt", "c-1_6.ckpt"]


def test_a_checkpoint_at_an_exception(tmp_path):
    saver = ms.ModelCheckpoint("c", tmp_path, ms.CheckpointConfig(100, exception_save=True))
    with pytest.raises(ZeroDivisionError):
        plain_model().train(2, batches(), [saver, at_step(4, lambda _: 1 / 0)])
    assert names_in(tmp_path) == ["c-2_1_breakpoint.ckpt"]


def test_a_request_to_exit(tmp_path):
    model, earlier = plain_model(), signal.getsignal(signal.SIGUSR1)
    ask = at_step(2, lambda _: os.kill(os.getpid(), signal.SIGUSR1))
    model.train(5, batches(), [ask, ms.OnRequestExit(directory=tmp_path, sig=signal.SIGUSR1)])
    assert int(ms.load_checkpoint(tmp_path / "Net_train.ckpt")["global_step"]) == 2
    assert signal.getsignal(signal.SIGUSR1) is earlier
    batch = next(iter(batches()))
    exported = nn.GraphCell(ms.load(tmp_path / "Net_train.mindir"))
    assert float(exported(*batch)) == pytest.approx(float(model.train_network(*batch)))


def test_summary_record(tmp_path):
    with ms.SummaryRecord(tmp_path) as record:
        record.add_value("scalar", "s", ms.Tensor(0.5))
        record.add_value("histogram", "h", [1, 2, 2, np.nan])
        record.add_value("tensor", "t", np.eye(2))
        record.add_value("image", "i", np.array([[[[0, 1], [0.2, 0]]]]))
        record.record(3)
    values = events_in(tmp_path)
    histogram, png = values[3, "h"].histo, values[3, "i"].image.encoded_image_string
    assert (values[3, "s"].simple_value, histogram.sum, sum(histogram.bucket)) == (0.5, 5, 3)
    assert values[3, "t"].tensor.tensor_content == np.eye(2).tobytes()
    assert zlib.decompress(png.partition(b"IDAT")[2]) == bytes([0, 0, 255, 0, 51, 0])
    with pytest.raises(ms.Error, match="closed"):
        record.record(4)


def test_summary_collector(tmp_path):
    history, wishes = ms.History(), {"histogram_regular": "b"}
    collector = ms.SummaryCollector(tmp_path, 3, collect_specified_data=wishes)
    plain_model().fit(1, batches(), batches(), callbacks=[collector, history])
    values = events_in(tmp_path)
    tags = {(step, f"{name}/auto") for step in (1, 3) for name in ("loss", "bias")}
    assert values.keys() == tags | {(3, "accuracy/eval"), (3, "loss/eval")}
    assert values[3, "loss/auto"].simple_value == history.history["net_output"][0]
