"""Callbacks, schedulers and loss-scale managers resume with their step, as if the run had never stopped."""

import signal
from contextlib import suppress

import numpy as np
import pytest
from support.trainings import batches, plain_model

import mindcc as ms
from mindcc import amp, nn, train
from mindcc.experimental import optim
from mindcc.experimental.optim import lr_scheduler

EPOCHS, STEPS = 8, 3
BOTH_ORDERS = pytest.mark.parametrize("order", [1, -1])


class CrashError(Exception):
    pass


class Tally(ms.Callback):
    """Counts the steps of each epoch."""

    def on_train_begin(self, run_context):
        self.counts = []

    def on_train_epoch_begin(self, run_context):
        self.counts.append(0)

    def on_train_step_end(self, run_context):
        self.counts[-1] += 1

    def get_resume_state(self):
        return {"counts": self.counts}


class Training:
    """Only its first epoch counts as better: the rate falls in the third and the fifth, and the sixth is the last."""

    def __init__(self, order, *others):
        self.model, self.history, self.tally, self.rates = plain_model(), ms.History(), Tally(), {}
        self.stopping = ms.EarlyStopping(min_delta=100, patience=5, restore_best_weights=True)
        plateau = ms.ReduceLROnPlateau("loss", factor=0.5, patience=2, min_delta=100)
        steering = [ms.LearningRateScheduler(self.rate_at), self.stopping, plateau]
        self.callbacks = [self.history, self.tally, *steering, *others][::order]

    def rate_at(self, rate, step):
        self.rates[step] = rate
        return rate * (1 - step / 100)

    def run(self, data=None, **options):
        with suppress(CrashError):
            self.model.fit(EPOCHS, data or batches(), batches(), callbacks=self.callbacks, **options)
        return self

    def outcome(self):
        weights = [x.tolist() for x in self.model.predict_network.get_parameters()]
        return weights, self.history.epoch, self.history.history, self.tally.counts, self.stopping.stopped_epoch


def before_step(number, action):
    return ms.LambdaCallback(on_train_step_begin=lambda run: run.original_args().cur_step_num == number and action())


def crash():
    raise CrashError


def assert_alike(resumed, straight):
    assert resumed.outcome() == straight.outcome()
    assert resumed.rates.items() <= straight.rates.items()
    assert resumed.stopping.stopped_epoch == 6


@BOTH_ORDERS
@pytest.mark.parametrize(("frequency", "step"), [("epoch", 11), (1, 12), (2, 7)])
def test_after_a_crash(tmp_path, order, frequency, step):
    def keepers(folder):
        config = ms.CheckpointConfig(5, keep_checkpoint_max=3)
        return ms.ModelCheckpoint("c", folder, config), ms.BackupAndRestore(folder, frequency)

    straight = Training(order, *keepers(tmp_path / "straight")).run()
    Training(order, *keepers(tmp_path / "resumed"), before_step(step, crash)).run()
    resumed = Training(order, *keepers(tmp_path / "resumed")).run()
    assert_alike(resumed, straight)
    assert 1 not in resumed.rates
    assert sorted(x.name for x in (tmp_path / "resumed").iterdir()) == ["c-4_1.ckpt", "c-5_3.ckpt", "c-6_3.ckpt"]


@BOTH_ORDERS
@pytest.mark.parametrize(("step", "is_sunk"), [(8, False), (9, False), (6, True)])
def test_after_a_request_to_exit(tmp_path, order, step, is_sunk):
    ask = before_step(step, lambda: signal.raise_signal(signal.SIGUSR1))
    leave, options = ms.OnRequestExit(False, False, sig=signal.SIGUSR1), {"dataset_sink_mode": is_sunk}
    assert Training(order, ms.BackupAndRestore(tmp_path), ask, leave).run(**options).stopping.stopped_epoch == 0
    assert_alike(Training(order, ms.BackupAndRestore(tmp_path)).run(**options), Training(order).run(**options))


@BOTH_ORDERS
@pytest.mark.parametrize("suffix", ["ckpt", "safetensors"])
def test_from_a_file(tmp_path, order, suffix):
    config = ms.CheckpointConfig(keep_checkpoint_max=20, format=suffix)
    straight = Training(order, ms.ModelCheckpoint("c", tmp_path, config)).run()
    for name, done in (("c-3_3", 9), ("c-4_2", 11), ("c-6_3", 18)):
        resumed, data = Training(order), batches()
        saved = ms.load_checkpoint(tmp_path / f"{name}.{suffix}")
        assert "resume_state" not in ms.load_param_into_net(resumed.model.train_network, saved)[1]
        data.set_init_step(done if done % STEPS else 0)
        assert_alike(resumed.run(data, initial_epoch=done // STEPS), straight)


def test_a_step_that_is_saved_after_its_run_holds_the_state_for_a_run_that_goes_on(tmp_path):
    model = plain_model()
    model.train(2, batches(), ms.History())
    ms.save_checkpoint(model.train_network, tmp_path / "step")
    for into, start, expected in (
        ("train_network", 2, [1, 2, 3]),
        ("predict_network", 2, [3]),
        ("train_network", 0, [1, 2, 3]),
    ):
        model, history = plain_model(), ms.History()
        ms.load_checkpoint(tmp_path / "step", getattr(model, into))
        model.train(3, batches(), history, initial_epoch=start)
        assert history.epoch["epoch"] == expected


def test_what_a_state_may_hold(tmp_path):
    class Keeper(ms.Callback):
        def __init__(self, kept):
            self.kept = kept

        def get_resume_state(self):
            return {"kept": self.kept}

    kept = [None, True, 2**70, -np.inf, "é\0", (np.float16(2), {3: np.eye(2, dtype="i1")}), ms.Tensor([1], ms.bfloat16)]
    plain_model().train(1, batches(), [Keeper(kept), ms.BackupAndRestore(tmp_path, delete_checkpoint=False)])
    plain_model().train(2, batches(), [keeper := Keeper(None), ms.BackupAndRestore(tmp_path)])
    assert repr(keeper.kept) == repr(kept)
    with pytest.raises(ms.Error, match="cannot hold a set"):
        plain_model().train(1, batches(), [Keeper({1}), ms.BackupAndRestore(tmp_path)])
    with pytest.raises(ms.Error, match="not as mindcc wrote it"):
        ms.load_param_into_net(plain_model().train_network, {"resume_state": ms.Tensor([1], ms.uint8)})


def test_a_manager_resumes_with_the_scale_of_its_step(tmp_path):
    for epochs in (1, 2):
        model = plain_model(loss_scale_manager=(manager := amp.DynamicLossScaleManager(4, 2, 2)))
        model.train(epochs, batches(), ms.BackupAndRestore(tmp_path, delete_checkpoint=False))
    assert manager.get_loss_scale() == float(model.train_network.scale_sense) == 32


def test_a_manager_with_a_state_of_its_own(tmp_path):
    class Counting(amp.FixedLossScaleManager):
        steps = 0

        def update_loss_scale(self, overflow):
            self.steps += 1

        def get_resume_state(self):
            return {"steps": self.steps}

    for epochs in (1, 2):
        backup, manager = ms.BackupAndRestore(tmp_path, delete_checkpoint=False), Counting()
        plain_model(loss_scale_manager=manager).train(epochs, batches(), backup)
    assert manager.steps == 2 * STEPS


SCHEDULES = {
    "chained": lambda x: [lr_scheduler.StepLR(x, 2, 0.7), lr_scheduler.LinearLR(x), lr_scheduler.StepLR(x, 3, 0.9)],
    "closed": lambda x: [lr_scheduler.CosineAnnealingWarmRestarts(x, 5)],
    "plateau": lambda x: [lr_scheduler.ReduceLROnPlateau(x, patience=1, cooldown=1)],
    "sequence": lambda x: [
        lr_scheduler.SequentialLR(x, [lr_scheduler.LinearLR(x), lr_scheduler.CosineAnnealingLR(x, 9)], [2])
    ],
}


def fresh_optimizer():
    return optim.SGD([ms.Parameter(1.0, "w")], lr=0.3)


def rates_of(optimizer, schedulers, epochs):
    found = []
    for _ in range(epochs):
        found.append(float(optimizer.lrs[0]))
        for scheduler in schedulers:
            scheduler.step(*[-1.0] * isinstance(scheduler, lr_scheduler.ReduceLROnPlateau))
    return found


@pytest.mark.parametrize("is_made_first", [True, False])
@pytest.mark.parametrize("schedule", SCHEDULES.values(), ids=SCHEDULES)
def test_schedulers(tmp_path, schedule, is_made_first):
    first, second = fresh_optimizer(), fresh_optimizer()
    rates_of(first, running := schedule(first), 3)
    ms.save_checkpoint(first, tmp_path / "sgd")
    early = schedule(second) if is_made_first else None
    ms.load_checkpoint(tmp_path / "sgd", second)
    expected = rates_of(first, running, 6)
    assert rates_of(second, early or schedule(second), 6) == expected
    assert len(set(expected)) > 1


@pytest.mark.parametrize("is_made_first", [True, False])
def test_an_epoch_that_is_named_wins_over_the_checkpoint(tmp_path, is_made_first):
    first, second = fresh_optimizer(), fresh_optimizer()
    rates_of(first, running := [lr_scheduler.ExponentialLR(first, 0.5)], 2)
    ms.save_checkpoint(first, tmp_path / "sgd")
    early = lr_scheduler.ExponentialLR(second, 0.5, last_epoch=2) if is_made_first else None
    ms.load_checkpoint(tmp_path / "sgd", second)
    resumed = early or lr_scheduler.ExponentialLR(second, 0.5, last_epoch=2)
    assert rates_of(second, [resumed], 2) == rates_of(first, running, 3)[1:] == pytest.approx([0.3 / 8, 0.3 / 16])


@pytest.mark.parametrize("event", ["on_train_epoch_begin", "on_train_step_end", "on_train_epoch_end"])
def test_a_scheduler_that_a_later_callback_steps(tmp_path, event):
    def final_rate(*others):
        ms.set_seed(0)
        net = nn.Dense(4, 3)
        optimizer = optim.SGD(net.trainable_params(), lr=0.3)
        scheduler = lr_scheduler.CosineAnnealingLR(optimizer, 20)
        callbacks = [
            ms.BackupAndRestore(tmp_path, 1),
            ms.LambdaCallback(**{event: lambda _: scheduler.step()}),
            *others,
        ]
        with suppress(CrashError):
            train.Model(net, nn.CrossEntropyLoss(), optimizer).train(3, batches(), callbacks)
        return float(optimizer.lrs[0]), net.weight.tolist()

    straight = final_rate()
    for step in (4, 6):
        final_rate(before_step(step, crash))
    assert final_rate() == straight


def test_a_landscape_keeps_the_epochs_before_the_crash(tmp_path):
    for others in ([before_step(7, crash)], []):
        collector = ms.SummaryCollector(tmp_path, collect_specified_data={"collect_landscape": {"unit": "epoch"}})
        with suppress(CrashError):
            plain_model().train(3, batches(), [collector, ms.BackupAndRestore(tmp_path), *others])
    assert len(list((tmp_path / "landscape").iterdir())) == 4
