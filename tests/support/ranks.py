"""Starts MPI jobs on this machine, and holds the networks that they and a single process both train."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np

import mindcc as ms
from mindcc import nn, ops

TESTS = Path(__file__).parents[1]
MPIEXEC = Path(sys.executable).with_name("mpiexec")
ROWS = 16


def start(*words, **variables):
    paths = os.pathsep.join(map(str, [TESTS.parent, TESTS]))
    environment = os.environ | {"PYTHONPATH": paths, "MINDCC_MPI_TIMEOUT": "300", **variables}
    output = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([MPIEXEC, *map(str, words)], env=environment, **output)


def finish(job, succeeds=True):
    """What it printed."""
    try:
        printed, _ = job.communicate(timeout=400)
    except subprocess.TimeoutExpired:
        job.send_signal(signal.SIGKILL)  # its helpers then end the ranks
        raise
    assert (job.returncode == 0) == succeeds, printed
    return printed


def launch(count, script, *arguments, succeeds=True, **variables):
    """Runs a script that lies beside the tests of distribution."""
    job = start("-n", count, sys.executable, TESTS / "train" / "parallel" / script, *arguments, **variables)
    return finish(job, succeeds)


class Net(nn.Cell):
    """Four layers, with a residual that passes over the third, and a weight that the first and the last share."""

    def __init__(self, seed=0, width=8):
        super().__init__()
        self.a, self.b, self.c, self.d = nn.Dense(4, 8), nn.Dense(8, width), nn.Dense(width, 8), nn.Dense(8, 4)
        rng = np.random.default_rng(seed)
        for parameter in self.get_parameters():
            parameter.set_data(ms.Tensor(rng.normal(0, 0.4, parameter.shape), ms.float32))

    def construct(self, x):
        early = ops.tanh(self.a(x))
        late = self.c(ops.relu(self.b(early))) + early
        return self.d(late) + late @ self.a.weight


def batch(step, shard=0, shards=1):
    rows = np.random.default_rng(step).normal(size=(ROWS, 8)).astype(np.float32)[shard::shards]
    return ms.Tensor(rows[:, :4]), ms.Tensor(np.sin(rows[:, :4]) + 0.1 * rows[:, 4:])


def weights(cell):
    return {x.name: x.asnumpy().copy() for x in cell.get_parameters()}


def assert_close(found, expected, tolerance=2e-5):
    assert found.keys() <= expected.keys()
    for name in found:
        np.testing.assert_allclose(found[name], expected[name], tolerance, tolerance, err_msg=name)
