"""Small training runs for the tests of `Model`. As a program, it is the run that those tests kill and resume."""

import gzip
import sys

import numpy as np

import mindcc as ms
from mindcc import amp, dataset, nn

STEPS_PER_EPOCH, EPOCHS, BATCH = 5, 4, 4


def blobs(count, seed=1):
    rng = np.random.default_rng(seed)
    labels = (np.arange(count) % 3).astype(np.int32)
    return (rng.normal(size=(count, 4)) + 2 * np.eye(3, 4)[labels]).astype(np.float32), labels


def batches(count=12, shuffle=False):
    return dataset.NumpySlicesDataset(blobs(count), ["data", "label"], shuffle=shuffle).batch(BATCH)


def plain_model(rate=0.1, **options):
    """Every one of them has the same graph, which is so compiled only once."""
    ms.set_seed(0)
    network = nn.Dense(4, 3)
    optimizer = nn.Momentum(network.trainable_params(), rate, 0.5)
    return ms.Model(network, nn.CrossEntropyLoss(), optimizer, **({"metrics": {"accuracy", "loss"}} | options))


def eventful_model(seed):
    """With everything that has state: batch norm, dropout, moments, a schedule and a loss scale."""
    ms.set_seed(seed)
    network = nn.SequentialCell(nn.Dense(4, 8), nn.BatchNorm1d(8), nn.Dropout(p=0.3), nn.Dense(8, 3))
    optimizer = nn.Adam(network.trainable_params(), nn.CosineDecayLR(0.0, 0.05, 20))
    manager = amp.DynamicLossScaleManager(1024, 2, 3)
    return ms.Model(network, nn.CrossEntropyLoss(), optimizer, amp_level="O2", loss_scale_manager=manager)


def eventful_data():
    """One row is beyond float16, so that one step of each epoch overflows."""
    data, labels = blobs(STEPS_PER_EPOCH * BATCH)
    data[7] = 1e6
    return dataset.NumpySlicesDataset((data, labels), ["data", "label"]).batch(BATCH)


def state_of(model):
    found = [*model.train_network.get_parameters(), ms.default_generator.state]
    return {parameter.name: parameter.asnumpy().tobytes() for parameter in found}


def write_idx(folder, part, images, labels, zipped=True):
    folder.mkdir(exist_ok=True)
    for kind, array in (("images", images), ("labels", labels)):
        data = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype(np.uint8).tobytes()
        path = folder / f"{part}-{kind}-idx{array.ndim}-ubyte{'.gz' if zipped else ''}"
        path.write_bytes(gzip.compress(data) if zipped else data)


def main(folder, checkpoint=None):
    """Goes on from a checkpoint, or else from the folder's backup, and says each step's number as it ends."""
    model, data = eventful_model(seed=9 if checkpoint else 0), eventful_data()
    dataset.config.set_seed(0)
    callbacks = [ms.LambdaCallback(on_train_step_end=lambda run: print(run.original_args().cur_step_num, flush=True))]
    if checkpoint:
        data.set_init_step(int(ms.load_checkpoint(checkpoint, model.train_network)["step_num"]))
    else:
        callbacks.append(ms.BackupAndRestore(folder, save_freq=1, delete_checkpoint=False))
    model.train(EPOCHS, data, callbacks)
    ms.save_checkpoint(model.train_network, f"{folder}/end.ckpt")


if __name__ == "__main__":
    main(*sys.argv[1:])
