"""Defines ResNet-18, loads weights that were trained on ImageNet, and builds a program that classifies images.

    pip install huggingface_hub
    python examples/resnet18.py
    build/resnet18 image.npy -o build/answer

An image is float32 [1, 3, 224, 224]: RGB from 0 to 1. The answer holds a score for each of ImageNet's 1000 classes.
"""

import subprocess
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

import mindcc as ms
from mindcc import nn, ops

REPOSITORY = "timm/resnet18.a1_in1k"
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of the colours in ImageNet
TORCH_NAMES = {"gamma": "weight", "beta": "bias", "moving_mean": "running_mean", "moving_variance": "running_var"}


def conv(inputs, outputs, size, stride=1):
    return nn.Conv2d(inputs, outputs, size, stride, pad_mode="pad", padding=size // 2)


class Block(nn.Cell):
    def __init__(self, inputs, outputs, stride=1):
        super().__init__()
        self.conv1, self.bn1 = conv(inputs, outputs, 3, stride), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = conv(outputs, outputs, 3), nn.BatchNorm2d(outputs)
        shortcut = [] if stride == 1 else [conv(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs)]
        self.downsample = nn.SequentialCell(shortcut)

    def construct(self, x):
        y = ops.relu(self.bn1(self.conv1(x)))
        return ops.relu(self.bn2(self.conv2(y)) + self.downsample(x))


def stage(inputs, outputs, stride):
    return nn.SequentialCell(Block(inputs, outputs, stride), Block(outputs, outputs))


class ResNet18(nn.Cell):
    def __init__(self):
        super().__init__()
        self.mean, self.deviation = (ms.Tensor(colours).reshape(3, 1, 1) for colours in (MEAN, DEVIATION))
        self.conv1, self.bn1 = conv(3, 64, 7, 2), nn.BatchNorm2d(64)
        self.pool = nn.MaxPool2d(3, 2, pad_mode="pad", padding=1)
        self.layer1, self.layer2 = stage(64, 64, 1), stage(64, 128, 2)
        self.layer3, self.layer4 = stage(128, 256, 2), stage(256, 512, 2)
        self.fc = nn.Dense(512, 1000)

    def construct(self, image):
        x = self.pool(ops.relu(self.bn1(self.conv1((image - self.mean) / self.deviation))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(x.mean((2, 3)))


def load_pretrained(net):
    """The layers are named as in PyTorch, so only the parameters of batch norm need translating."""
    weights = load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
    for parameter in net.get_parameters():
        layer, _, name = parameter.name.rpartition(".")
        parameter.set_data(weights[f"{layer}.{TORCH_NAMES.get(name, name)}"])
    return net


def main():
    Path("build").mkdir(exist_ok=True)
    image = ms.Tensor(shape=(1, 3, 224, 224), dtype=ms.float32)
    ms.export(load_pretrained(ResNet18()), image, file_name="build/resnet18", file_format="MINDIR")
    subprocess.run(
        [sys.executable, "-m", "mindcc", "build", "build/resnet18.mindir", "-o", "build/resnet18"], check=True
    )


if __name__ == "__main__":
    main()
