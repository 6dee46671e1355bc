"""Trains a classifier on several ranks. Killed and started again, it goes on from its backup.

mpiexec -n 2 python examples/distributed.py               each rank has half of each batch
mpiexec -n 2 python examples/distributed.py --stages 2    each rank has half of the layers
"""

import argparse

import numpy as np

import mindcc as ms
from mindcc import communication, dataset, nn, train

BATCH, PIECES = 64, 4

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--stages", type=int, choices=(1, 2), default=1)
stages = parser.parse_args().stages

communication.init()
rank, replicas = communication.get_rank(), communication.get_group_size() // stages
ms.set_auto_parallel_context(
    parallel_mode="data_parallel" if stages == 1 else "semi_auto_parallel",
    pipeline_stages=stages,
    gradients_mean=True,
)

points = np.random.default_rng(0).normal(size=(2048, 2)).astype(np.float32)
inside = (np.linalg.norm(points, axis=1) < 1.2).astype(np.int32)
rows = dataset.NumpySlicesDataset((points, inside), num_shards=replicas, shard_id=rank % replicas)

net = nn.SequentialCell(nn.Dense(2, 32), nn.ReLU(), nn.Dense(32, 32), nn.ReLU(), nn.Dense(32, 2))
loss = nn.WithLossCell(net, nn.CrossEntropyLoss())
if stages == 2:
    net.pipeline_stage, net[4].pipeline_stage = 0, 1
    loss = nn.PipelineCell(loss, PIECES)

model = train.Model(loss, optimizer=nn.Adam(net.trainable_params(), 0.01))
model.train(5, rows.batch(BATCH // replicas), train.BackupAndRestore("backup"))
if rank == 0:
    print("accuracy", (net(ms.Tensor(points)).asnumpy().argmax(1) == inside).mean())
