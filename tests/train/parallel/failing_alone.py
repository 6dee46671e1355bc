"""Runs under mpiexec: python failing_alone.py FOLDER FAULT. It strikes rank 1, and the script carries on regardless."""

import os
import signal
import sys
import threading
import time

import numpy as np
from as_a_rank import FOLDER, RANK, configure

import mindcc as ms
from mindcc import nn, ops, train

FAULT = sys.argv[2]


def label():
    """The others must not keep a step that had its share of nonsense."""
    net = nn.Dense(4, 3)
    batches = [(np.ones((2, 4), np.float32), np.int32([0, 7 if RANK == 1 and at == 2 else 1])) for at in range(5)]
    saving = train.ModelCheckpoint("net", FOLDER / str(RANK), train.CheckpointConfig(exception_save=True))
    train.Model(net, nn.CrossEntropyLoss(), nn.SGD(net.trainable_params())).train(1, batches, saving)


def callback():
    def strike(context):
        if RANK == 1:
            raise OSError("the disk is on fire")

    net, x = nn.Dense(4, 4), np.ones((2, 4), np.float32)
    with ms.eager():
        model = train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()))
        model.train(2, [(x, x)], train.LambdaCallback(on_train_step_end=strike))


def interrupt():
    """It comes while rank 1 is in a loop that never ends, and an exchange is under way."""

    @ms.jit
    def spin(x, limit):
        total, count = ops.AllReduce()(x), limit * 0
        while count < limit:
            count = ops.cos(count)
        return ops.AllReduce()(total + count)

    spin(x := ops.ones((1 << 18,)), ms.Tensor(0.5))
    if RANK == 1:
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    spin(x, ms.Tensor(2.0 if RANK == 1 else 0.5))


configure(gradients_mean=True)
try:
    globals()[FAULT]()
except BaseException as error:
    print(f"rank {RANK} caught {type(error).__name__}", flush=True)
if RANK == 1:
    time.sleep(200)
