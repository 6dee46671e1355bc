"""Usage: python with_mindcv.py FOLDER, in which mindcv lies."""

import sys
from pathlib import Path

import files
import numpy as np

import mindcc as ms

ms.alias_mindspore()
sys.path.append(sys.argv[1])
import mindcv  # noqa: E402
from mindcv.utils.train_step import TrainStep  # noqa: E402

ms.set_seed(0)
folder = files.image_folder(Path(sys.argv[1], "data", "train"))
for policy in ("randaug-m9-mstd0.5", "autoaug", "trivialaugwide", "3a", None):
    options = {"auto_augment": policy, "color_jitter": 0.4, "re_prob": 0.5, "interpolation": "bicubic"}
    steps = mindcv.create_transforms("imagenet", 16, is_training=True, **options)
    source = mindcv.create_dataset(root=str(Path(folder).parent), split="train", num_parallel_workers=2)
    ((images, labels),) = mindcv.create_loader(source, 12, is_training=True, transform=steps, num_classes=2, mixup=0.2)
    assert (images.shape, labels.shape) == ((12, 3, 16, 16), (12, 2))

for at, name in enumerate(("adamw", "lion", "nadam", "adan", "momentum")):
    net = ms.nn.SequentialCell([ms.nn.Conv2d(3, 4, 3, 4), ms.nn.BatchNorm2d(4), ms.nn.Flatten(), ms.nn.Dense(64, 2)])
    rates = mindcv.create_scheduler(3, "cosine_decay", lr=0.003, warmup_epochs=1, decay_epochs=3, num_epochs=4)
    optimizer = mindcv.create_optimizer(net.trainable_params(), name, rates, weight_decay=0.01)
    scale = ms.nn.DynamicLossScaleUpdateCell(128, 2, 100) if at % 2 else ms.Tensor(1.0)
    cell = ms.nn.WithLossCell(net, mindcv.create_loss("CE"))
    step = TrainStep(cell, optimizer, scale, ema=True, clip_grad=True, gradient_accumulation_steps=1 + at // 3)
    losses = [float(np.ravel(step.set_train()(images, labels))[0]) for _ in range(8)]
    print(name, "fell" if losses[-1] < losses[0] else losses)
