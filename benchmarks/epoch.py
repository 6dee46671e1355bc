"""Times an epoch of ResNet-18 from a folder of JPEGs, loader included, beside MindSpore and PyTorch.

Each framework runs in a process of its own, on all usable cores. Pictures are decoded, cropped at random, flipped and
normalised; the first epoch, which compiles, is shown apart.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

CLASSES, BATCH, SIDE = 4, 16, 224
MEAN, DEVIATION = [124.0, 116.0, 104.0], [58.0, 57.0, 57.0]
CORES = len(os.sched_getaffinity(0))


def write_pictures(folder, count):
    rng = np.random.default_rng(0)
    for at in range(count):
        (place := folder / f"class{at % CLASSES}").mkdir(exist_ok=True)
        Image.fromarray(rng.integers(256, size=(94, 125, 3), dtype=np.uint8)).resize((500, 375)).save(
            place / f"{at}.jpg"
        )


def mindspore_epoch(folder):
    import mindspore as ms
    from architectures import resnet
    from mindspore import dataset, nn
    from mindspore.dataset import vision

    changes = [vision.RandomCropDecodeResize(SIDE), vision.RandomHorizontalFlip(), vision.Normalize(MEAN, DEVIATION)]
    pictures = dataset.ImageFolderDataset(folder, num_parallel_workers=CORES)
    pictures = pictures.map([*changes, vision.HWC2CHW()], "image", num_parallel_workers=CORES).batch(BATCH, True)
    net = resnet((2, 2, 2, 2), False)
    model = ms.Model(net, nn.CrossEntropyLoss(), nn.Momentum(net.trainable_params(), 0.01, 0.9))
    return lambda: model.train(1, pictures, dataset_sink_mode=False)


def mindcc_epoch(folder):
    import mindcc

    mindcc.alias_mindspore()
    return mindspore_epoch(folder)


class Pictures:
    """What torchvision's ImageFolder, RandomResizedCrop and the rest do with Pillow."""

    def __init__(self, folder):
        self.paths = sorted(Path(folder).glob("*/*.jpg"))

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, at):
        picture = Image.open(self.paths[at]).convert("RGB")
        share = random.uniform(0.08, 1) ** 0.5
        width, height = (int(share * size) for size in picture.size)
        left, top = random.randint(0, picture.width - width), random.randint(0, picture.height - height)
        picture = picture.crop((left, top, left + width, top + height)).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        levels = np.asarray(picture, np.float32)[:, :: random.choice([1, -1])]
        return ((levels - np.float32(MEAN)) / np.float32(DEVIATION)).transpose(2, 0, 1), int(
            self.paths[at].parent.name[-1]
        )


def torch_epoch(folder):
    import torch
    from torch import nn

    def conv(cin, cout, kernel, stride=1):
        return nn.Sequential(nn.Conv2d(cin, cout, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(cout))

    class Block(nn.Module):
        def __init__(self, cin, cout):
            super().__init__()
            self.body = nn.Sequential(conv(cin, cout, 3, cout // cin), nn.ReLU(True), conv(cout, cout, 3))
            self.shortcut = nn.Identity() if cin == cout else conv(cin, cout, 1, 2)

        def forward(self, x):
            return (self.body(x) + self.shortcut(x)).relu_()

    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)
    net = nn.Sequential(conv(3, 64, 7, 2), nn.ReLU(True), nn.MaxPool2d(3, 2, 1), *map(Block, widths, widths[1:]), *head)
    optimizer = torch.optim.SGD(net.parameters(), 0.01, 0.9)
    loader = torch.utils.data.DataLoader(Pictures(folder), BATCH, True, num_workers=CORES, persistent_workers=True)

    def epoch():
        for pictures, labels in loader:
            optimizer.zero_grad()
            nn.functional.cross_entropy(net(pictures), labels).backward()
            optimizer.step()

    return epoch


FRAMEWORKS = {"mindcc": mindcc_epoch, "torch": torch_epoch, "mindspore": mindspore_epoch}


def seconds(epoch):
    start = time.perf_counter()
    epoch()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=256)
    parser.add_argument("--frameworks", type=lambda text: text.split(","), default=FRAMEWORKS)
    parser.add_argument("--mindspore-python", default=".venv-mindspore/bin/python")
    parser.add_argument("--worker", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.worker:
        epoch = FRAMEWORKS[args.worker[0]](args.worker[1])
        first, *later = (seconds(epoch) for _ in range(3))
        print(f"{args.worker[0]:10} first epoch {first:7.1f} s, later {min(later):7.1f} s", flush=True)
        return
    with tempfile.TemporaryDirectory() as folder:
        write_pictures(Path(folder), args.pictures)
        for name in args.frameworks:
            python = args.mindspore_python if name == "mindspore" else sys.executable
            subprocess.run([python, __file__, "--worker", name, folder], check=True)


if __name__ == "__main__":
    main()
