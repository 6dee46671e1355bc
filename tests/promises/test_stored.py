"""What a release has stored opens in every later one, and means what PyTorch says that it should."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from promises.write_stored import FIRST, ROWS, SECOND, TARGETS, batches, network, trainer
from support.cases import ROOT
from support.programs import STRICT, call

import mindcc as ms
from mindcc import train
from mindcc.codegen.targets import TARGETS as BUILDS
from mindcc.execution.compile import compile_graph
from mindcc.frontend import mindir

STORED = Path(__file__).with_name("stored")
WEIGHTS = {"0.weight": FIRST, "0.bias": np.ones(8, "f4"), "2.weight": SECOND, "2.bias": np.zeros(2, "f4")}


def twin(steps):
    """The network after some steps, and their losses."""
    net = torch.nn.Sequential(torch.nn.Linear(32, 8), torch.nn.GELU(), torch.nn.Linear(8, 2))
    net.load_state_dict({name: torch.tensor(x) for name, x in WEIGHTS.items()})
    optimizer, losses = torch.optim.SGD(net.parameters(), 0.01, 0.9), []
    for step in range(steps):
        rows = slice(step % 2 * 4, step % 2 * 4 + 4)
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(net(torch.tensor(ROWS[rows])), torch.tensor(TARGETS[rows]))
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return net.requires_grad_(False), losses


def assert_trained(parameters, steps):
    for name, expected in twin(steps)[0].state_dict().items():
        np.testing.assert_allclose(parameters[name].asnumpy(), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "error"), {"net": 1e-5, "net_float16": 1e-3, "net_int8": 0.01, "calibrated": 0.03, "net_int4": 0.1}.items()
)
def test_models(name, error):
    expected = twin(0)[0](torch.tensor(ROWS)).numpy()
    assert np.linalg.norm(ms.compile(STORED / f"{name}.mindir")(ROWS) - expected) < error * np.linalg.norm(expected)


def test_a_training_step():
    step = ms.compile(STORED / "step.mindir")
    losses = [step(ROWS[at : at + 4], TARGETS[at : at + 4])[0] for at in (0, 4, 0)]
    np.testing.assert_allclose(losses, twin(3)[1], 1e-5)


def test_checkpoints():
    assert_trained(ms.load_checkpoint(STORED / "net.safetensors"), 0)
    assert_trained(saved := ms.load_checkpoint(STORED / "net.ckpt", crc_check=True), 0)
    assert (int(saved["epoch"]), saved["remark"]) == (7, "kept")


def test_a_backup(tmp_path):
    shutil.copy(STORED / "backup.ckpt", tmp_path)
    trainer(net := network()).train(2, batches(), train.BackupAndRestore(tmp_path))
    assert_trained(net.parameters_dict(), 4)


def test_a_state(tmp_path):
    train.state_to_checkpoint(STORED / "step.mindir", STORED / "step.state", tmp_path / "step.ckpt")
    assert_trained(ms.load_checkpoint(tmp_path / "step.ckpt"), 2)


def test_a_state_in_c():
    step = compile_graph(mindir.read(STORED / "step.mindir").graph(), BUILDS["generic"])
    step.load_state(bytearray((STORED / "step.state").read_bytes()))
    np.testing.assert_allclose(step(ROWS[:4], TARGETS[:4])[0], twin(3)[1][2], 1e-5)


def test_a_strategy():
    assert train.get_parameter_redundancy(STORED / "strategy.ckpt")["0.weight"] == ((0, 1),)


def test_separate_weights(tmp_path):
    """They are packed for the code that came with them, so only their header and checksum outlast a release."""
    (tmp_path / "check.c").write_text(
        """#include "weights_file.h"
        int main(int count, char **words) {
          mc_view file;
          mc_weights_header header;
          if (count != 2 || !mc_map_file(words[1], &file)) return 9;
          memcpy(&header, file.start, sizeof header);
          return (int)mc_check_weights(file, header.model, header.bytes);
        }"""
    )
    call("cc", *STRICT, f"-I{ROOT / 'runtime_c'}", tmp_path / "check.c", "-o", tmp_path / "check")
    call(tmp_path / "check", STORED / "net.weights")
