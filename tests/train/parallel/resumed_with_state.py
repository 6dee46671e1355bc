"""On several ranks with shards of the optimizer: one series of checkpoints, from which the best weights come back."""

import sys
from pathlib import Path

import numpy as np

import mindcc as ms
from mindcc import communication, nn, train

FOLDER = Path(sys.argv[1])
communication.init()
ms.set_auto_parallel_context(
    parallel_mode="data_parallel",
    enable_parallel_optimizer=True,
    parallel_optimizer_config={"parallel_optimizer_threshold": 0},
)
ROWS = np.random.default_rng(communication.get_rank()).normal(size=(4, 4)).astype(np.float32)


def final_state(*callbacks, checkpoint=None, initial_epoch=0):
    ms.set_seed(0)
    net = nn.Dense(4, 2)
    model = train.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.01))
    if checkpoint:
        ms.load_checkpoint(checkpoint, model.train_network)
    stopping = train.EarlyStopping("loss", min_delta=100, patience=3, restore_best_weights=True)
    with ms.eager():
        model.train(9, [(ROWS, ROWS[:, :2])], [*callbacks, stopping], initial_epoch=initial_epoch)
    assert stopping.stopped_epoch == 4
    return [x.tolist() for x in model.train_network.get_parameters()]


straight = final_state(train.ModelCheckpoint("c", FOLDER, train.CheckpointConfig(keep_checkpoint_max=3)))
ms.ops.AllReduce()(ms.Tensor([0.0]))  # all have saved
assert sorted(path.name for path in FOLDER.glob("c*")) == [f"c-{epoch}_1.ckpt" for epoch in (2, 3, 4)]
assert final_state(checkpoint=FOLDER / "c-2_1.ckpt", initial_epoch=2) == straight
print("passed")
