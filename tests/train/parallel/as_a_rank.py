"""What the scripts that run under mpiexec share. Importing it joins the job. Their first argument is a folder."""

import sys
from pathlib import Path

from support.ranks import Net, batch, weights

import mindcc as ms
from mindcc import communication, nn

communication.init()
ms.set_context(runtime_num_threads=2)
RANK, SIZE, FOLDER = communication.get_rank(), communication.get_group_size(), Path(sys.argv[1])
SHARDED = {"enable_parallel_optimizer": True, "parallel_optimizer_config": {"parallel_optimizer_threshold": 0}}
STEPS = 3


def configure(**settings):
    ms.reset_auto_parallel_context()
    if settings:
        ms.set_auto_parallel_context(**{"parallel_mode": "data_parallel", "gradients_mean": True, **settings})


def adam(parameters):
    return nn.Adam(parameters, 0.02, weight_decay=0.1)


def momentum(parameters):
    return nn.Momentum(parameters, 0.05, 0.9, weight_decay=0.1)


def step_of(net, optimizer=adam, wrap=lambda cell: cell, scale=None):
    loss = wrap(nn.WithLossCell(net, nn.MSELoss()))
    if scale is None:
        return nn.TrainOneStepCell(loss, optimizer(net.trainable_params()))
    return nn.TrainOneStepWithLossScaleCell(loss, optimizer(net.trainable_params()), scale)


def alone(optimizer=adam, steps=STEPS, wrap=lambda cell: cell):
    """The state of one process after it has trained on whole batches, and its losses."""
    configure()
    step = step_of(Net(), optimizer, wrap)
    with ms.eager():
        losses = [float(step(*batch(at))) for at in range(steps)]
    return weights(step), losses


def in_stages(count):
    def wrap(cell):
        stages = {f"_backbone.{name}": at * count // 4 for at, name in enumerate("abcd")}
        return nn.PipelineCell(cell, 4, stages)

    return wrap
