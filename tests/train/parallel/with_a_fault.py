"""Runs under mpiexec: python with_a_fault.py FOLDER FAULT. The fault strikes rank 1."""

import os
import signal
import sys
import time
from pathlib import Path

import numpy as np

import mindcc as ms
from mindcc import communication, dataset, nn, ops, train

FOLDER, FAULT = Path(sys.argv[1]), sys.argv[2]
if FAULT == "never join" and os.environ["PMI_RANK"] == "1":
    sys.exit(1)
communication.init()
RANK = communication.get_rank()
ms.set_seed(RANK)  # so a backup must hold each rank's own generator
dataset.config.set_seed(0)
ms.set_context(runtime_num_threads=1)
ms.set_auto_parallel_context(
    parallel_mode="data_parallel",
    gradients_mean=True,
    parameter_broadcast=True,
    enable_parallel_optimizer=True,
    parallel_optimizer_config={"parallel_optimizer_threshold": 0},
)


def strike(context):
    if RANK != 1 or context.original_args().cur_step_num != 5:
        return
    if FAULT == "raise":
        raise OSError("the disk is on fire")
    if FAULT in ("SIGKILL", "SIGTERM"):
        os.kill(os.getpid(), getattr(signal, FAULT))
    if FAULT == "wait for the launcher's signal":
        print("waiting", flush=True)
        while not on_exit._mc_was_asked:
            time.sleep(0.01)
    if FAULT == "stall":
        time.sleep(100)
    if FAULT == "exit":
        sys.exit(0)


if FAULT == "other graph":
    ms.jit(lambda x: ops.AllReduce()(x))(ops.ones((3 + 20000 * RANK,), ms.float32))
    sys.exit()

net = nn.SequentialCell(nn.Dense(4, 6), nn.BatchNorm1d(6), nn.Dropout(p=0.2), nn.Dense(6, 2))
rows = np.random.default_rng(0).normal(size=(24, 4)).astype(np.float32)
data = dataset.NumpySlicesDataset((rows, rows[:, :2]), num_shards=2, shard_id=RANK).batch(4)
if FAULT == "fewer batches":
    data = (row for row in list(data)[RANK:])
model = train.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.01))
on_exit = train.OnRequestExit(save_mindir=False, directory=FOLDER / f"exit{RANK}")
backup = train.BackupAndRestore(FOLDER, save_freq=2)
model.train(3, data, [train.LambdaCallback(on_train_step_end=strike), on_exit, backup])
ms.save_checkpoint(model.train_network, FOLDER / f"final{RANK}.ckpt")
