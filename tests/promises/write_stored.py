"""Writes one small file of each stored format. Never replace one that is here: a new version gets a further file.

Usage: python write_stored.py FOLDER
"""

import os
import shutil
import sys
from pathlib import Path

import numpy as np

import mindcc as ms
from mindcc import amp, dataset, nn, train
from mindcc._cli.main import main

ROWS = np.sin(np.arange(8 * 32, dtype=np.float32)).reshape(8, 32)
TARGETS = np.cos(np.arange(8 * 2, dtype=np.float32)).reshape(8, 2)
FIRST = np.sin(np.arange(8 * 32, dtype=np.float32) ** 2).reshape(8, 32) / 4
SECOND = np.cos(np.arange(2 * 8, dtype=np.float32) ** 2).reshape(2, 8)


def network():
    first, second = nn.Dense(32, 8, ms.Tensor(FIRST), "ones"), nn.Dense(8, 2, ms.Tensor(SECOND), "zeros")
    return nn.SequentialCell(first, nn.GELU(approximate=False), second)


def trainer(net):
    optimizer, manager = nn.Momentum(net.trainable_params(), 0.01, 0.9), amp.DynamicLossScaleManager(1024)
    return train.Model(net, nn.MSELoss(), optimizer, loss_scale_manager=manager)


def batches():
    return dataset.NumpySlicesDataset((ROWS, TARGETS), shuffle=False).batch(4)


def command(line):
    assert main(line.split()) == 0


def write():
    net = network()
    ms.export(net, ms.Tensor(ROWS), file_name="net")
    ms.save_checkpoint(net, "net.ckpt", append_dict={"epoch": 7, "remark": "kept"}, crc_check=True)
    ms.save_checkpoint(net, "net.safetensors", format="safetensors")
    np.savez("samples.npz", ROWS)
    command("quantize net.mindir --calibration samples.npz -o calibrated.mindir")
    for kind in ("float16", "int8", "int4"):
        command(f"quantize net.mindir --weights {kind}")
    command("emit net.mindir --target generic --weights separate -o project")
    shutil.move("project/net.weights", ".")
    shutil.rmtree("project")
    Path("samples.npz").unlink()

    model = trainer(net)
    ms.export(model.train_network, ms.Tensor(ROWS[:4]), ms.Tensor(TARGETS[:4]), file_name="step")
    model.train(1, batches(), train.BackupAndRestore(".", delete_checkpoint=False))
    train.checkpoint_to_state("step.mindir", "backup.ckpt", "step.state")

    ms.set_auto_parallel_context(parallel_mode="data_parallel", device_num=2)
    ms.set_auto_parallel_context(strategy_ckpt_config={"save_file": "strategy.ckpt"})
    trainer(network())


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    write()
