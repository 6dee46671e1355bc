"""A run that is saved, stopped or killed goes on to the very same bits, in Python and in C."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from support import trainings
from support.programs import call, mindcc_command
from support.trainings import EPOCHS, batches, blobs, eventful_data, eventful_model, plain_model, state_of

import mindcc as ms
from mindcc import nn, train
from mindcc._cli.main import main
from mindcc._shapes import Request
from mindcc._source import Recipe, Source
from mindcc.execution.machine import resolve_target

PROGRAM = [sys.executable, "-P", trainings.__file__]


def saved_state(path):
    return {name: x.asnumpy().tobytes() for name, x in ms.load_checkpoint(path).items()}


def uninterrupted(**options):
    model = eventful_model(0)
    model.train(EPOCHS, eventful_data(), **options)
    return state_of(model)


@pytest.mark.parametrize(("name", "done"), [("run-2_5", 10), pytest.param("run-3_2", 12, marks=pytest.mark.full)])
def test_twenty_steps_equal_some_and_a_new_process(tmp_path, name, done):
    skipped, config = [], ms.CheckpointConfig(2, keep_checkpoint_max=10, append_info=["step_num"])
    note = ms.LambdaCallback(on_train_step_end=lambda run: skipped.append(bool(run.original_args().net_outputs[1])))
    expected = uninterrupted(callbacks=[note, ms.ModelCheckpoint("run", tmp_path, config)])
    assert any(skipped[:done])
    assert any(skipped[done:])
    assert call(*PROGRAM, tmp_path, tmp_path / name).stdout.split() == [str(x) for x in range(done + 1, 21)]
    assert saved_state(tmp_path / "end") == expected


@pytest.mark.parametrize("kills", [2, pytest.param(15, marks=pytest.mark.full)])
def test_a_killed_run_goes_on(tmp_path, kills):
    """A step is announced just before it is saved, so most kills fall into a save."""
    expected, rng, announced = uninterrupted(), np.random.default_rng(0), 0
    for _ in range(kills):
        with subprocess.Popen([*PROGRAM, tmp_path], stdout=subprocess.PIPE, text=True) as child:
            steps = [child.stdout.readline() for _ in range(rng.integers(1, 5 if kills < 5 else 3))]
            time.sleep(rng.uniform(0, 0.003))
            child.kill()
            steps = [int(line) for line in (*steps, *child.stdout) if line]
        assert not steps or steps[0] in (announced, announced + 1)
        announced = max(steps, default=announced)
    call(*PROGRAM, tmp_path)
    assert saved_state(tmp_path / "end") == expected
    assert not list(tmp_path.glob("*/backup.ckpt"))


@pytest.mark.parametrize("options", [{}, {"dataset_sink_mode": True, "sink_size": 3}])
@pytest.mark.parametrize("asked_at", [3, 5, 6])
def test_a_run_that_was_asked_to_exit_goes_on(tmp_path, options, asked_at):
    def ask(run):
        if run.original_args().cur_step_num >= asked_at:
            signal.raise_signal(signal.SIGUSR1)

    expected, leave = uninterrupted(**options), ms.OnRequestExit(False, False, sig=signal.SIGUSR1)
    callbacks = [ms.LambdaCallback(on_train_step_end=ask), leave, ms.BackupAndRestore(tmp_path)]
    eventful_model(0).train(EPOCHS, eventful_data(), callbacks, **options)
    assert ms.check_checkpoint(tmp_path / "backup.ckpt")
    model = eventful_model(seed=1)
    model.train(EPOCHS, eventful_data(), ms.BackupAndRestore(tmp_path), **options)
    assert state_of(model) == expected
    assert not list(tmp_path.iterdir())


def test_a_foreign_backup_is_refused(tmp_path):
    plain_model().train(1, batches(), ms.BackupAndRestore(tmp_path, delete_checkpoint=False))
    with pytest.raises(ms.Error, match="another training"):
        eventful_model(0).train(2, batches(), ms.BackupAndRestore(tmp_path))


def test_random_numbers_go_with_the_optimizer(tmp_path):
    def draw():
        return [ms.ops.rand(2, seed=seed).tolist() for seed in (None, 7)]

    model = plain_model()
    draw()
    ms.save_checkpoint(model.train_network, tmp_path / "step")
    following = draw()
    ms.load_checkpoint(tmp_path / "step", model.predict_network)
    assert draw() != following
    ms.load_checkpoint(tmp_path / "step", model.train_network.optimizer)
    assert draw() == following


def test_the_rates_of_an_experimental_optimizer_are_saved(tmp_path):
    first, second = (ms.experimental.optim.AdamW([ms.Parameter(1.0, "w")], lr=0.5) for _ in range(2))
    first.param_groups[0]["lr"] = 0.25
    ms.save_checkpoint(first, tmp_path / "adam")
    ms.load_checkpoint(tmp_path / "adam", second)
    assert float(second.param_groups[0]["lr"]) == 0.25


@pytest.fixture
def exported(tmp_path):
    model, batch = eventful_model(0), blobs(4)
    ms.export(model.train_network, *batch, file_name=tmp_path / "step")
    return model, batch, tmp_path / "step.mindir"


def test_between_c_and_python(exported, tmp_path):
    model, batch, path = exported
    in_c = Recipe(Source(path, Request(), {}), resolve_target("native"), None, False).build([x.shape for x in batch])
    in_c(*batch)
    in_c(*batch)
    (tmp_path / "c.state").write_bytes(in_c.save_state())
    train.state_to_checkpoint(path, tmp_path / "c.state", tmp_path / "c.ckpt")
    saved = ms.load_checkpoint(tmp_path / "c.ckpt")
    assert ms.load_param_into_net(model.train_network, saved)[0] == []
    assert (int(saved["global_step"]), int(saved["generator_state"][1])) == (2, 2)
    assert float(model.train_network(*batch)[0]) == pytest.approx(float(in_c(*batch)[0]), rel=1e-5)

    ms.save_checkpoint(model.train_network, tmp_path / "python.ckpt")
    mindcc_command("convert", path, tmp_path / "python.ckpt", "-o", tmp_path / "python.state")
    in_c.reset()
    in_c.load_state((tmp_path / "python.state").read_bytes())
    assert float(model.train_network(*batch)[0]) == pytest.approx(float(in_c(*batch)[0]), rel=1e-5)
    mindcc_command("convert", path, tmp_path / "python.state", "-o", tmp_path / "again.safetensors")
    assert saved_state(tmp_path / "python.ckpt").items() <= saved_state(tmp_path / "again.safetensors").items()


def test_states_that_do_not_fit(exported, tmp_path, capsys):
    model, _, path = exported
    state, checkpoint = tmp_path / "state", tmp_path / "step.ckpt"
    ms.save_checkpoint(model.train_network, checkpoint)
    train.checkpoint_to_state(path, checkpoint, state)
    whole = state.read_bytes()
    for data, complaint in (
        (b"other", "not a saved state"),
        (whole[:12] + b"\3" + whole[13:], "another version"),
        (whole[:12] + b"\1" + whole[13:], "cut short"),
        (whole[:40] + bytes([whole[40] ^ 1]) + whole[41:], "damaged"),
        (whole[:-32], "cut short"),
        (whole[:16] + bytes(8) + whole[24:], "another model"),
        (whole[:-1], "cut short"),
    ):
        state.write_bytes(data)
        assert main(["convert", str(path), str(state), "-o", str(tmp_path / "new.ckpt")]) == 1
        assert complaint in capsys.readouterr().err
    for given, complaint in (({"other": 1}, "none of the model's state"), ({"0.bias": 1.0}, r"is float32\[8\]")):
        ms.save_checkpoint(given, checkpoint)
        with pytest.raises(ms.Error, match=complaint):
            train.checkpoint_to_state(path, checkpoint, state)


def test_a_frozen_weight_cannot_come_from_a_state(tmp_path):
    network = nn.Dense(4, 3)
    step = nn.TrainOneStepCell(nn.WithLossCell(network, nn.CrossEntropyLoss()), nn.SGD([network.bias]))
    ms.export(step, *blobs(4), file_name=tmp_path / "step")
    network.weight.set_data(0)
    ms.save_checkpoint(step, tmp_path / "step")
    with pytest.raises(ms.Error, match="changes 'weight'"):
        train.checkpoint_to_state(tmp_path / "step.mindir", tmp_path / "step.ckpt", tmp_path / "state")
