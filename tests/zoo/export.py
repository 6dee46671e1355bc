"""Exports image classifiers of the mindcv library, with MindSpore's outputs. Needs mindspore and mindcv.

Weights are random, from a fixed seed. Batch norm is calibrated, or deep outputs would hardly depend on the input.
"""

import argparse
from pathlib import Path

import mindcv
import mindspore as ms
import numpy as np
from mindspore import nn, ops

ARCHITECTURES = {
    "coat_lite_tiny": 224,
    "convit_tiny": 224,
    "convnextv2_atto": 224,
    "crossvit_9": 240,
    "densenet121": 224,
    "edgenext_xx_small": 256,
    "efficientnet_b0": 224,
    "ghostnet_050": 224,
    "googlenet": 224,
    "mixnet_s": 224,
    "mnasnet_050": 224,
    "mobilenet_v3_small_100": 224,
    "mobilevit_xx_small": 256,
    "pit_ti": 224,
    "poolformer_s12": 224,
    "pvt_v2_b0": 224,
    "regnet_y_200mf": 224,
    "resnest14": 224,
    "shufflenet_v1_g3_05": 224,
    "shufflenet_v2_x0_5": 224,
    "skresnet18": 224,
    "squeezenet1_1": 224,
    "swin_tiny": 224,
    "xcit_tiny_12_p16_224": 224,
}


def randomise(net, rng):
    """The library's own initial values, such as a scale of 0 on a residual branch, would hide whole layers."""
    for param in net.trainable_params():
        values = param.asnumpy().copy()
        if param.name.endswith("temperature"):  # mindcv's XCiT scales sums over all tokens by this alone
            values = rng.uniform(0.005, 0.01, param.shape)
        elif param.name.endswith("gamma") or (values.size > 1 and np.all(values == 1)):
            values = rng.uniform(0.5, 1.0, param.shape)
        elif values.ndim == 1:
            values = rng.normal(0, 0.1, param.shape)
        else:
            gain = 2 if values.ndim == 4 else 1  # a convolution is mostly followed by ReLU
            values = rng.normal(0, (gain / np.prod(param.shape[1:])) ** 0.5, param.shape)
        param.set_data(ms.Tensor(values, param.dtype))


def calibrate(net, images):
    norms = [cell for _, cell in net.cells_and_names() if isinstance(cell, (nn.BatchNorm1d, nn.BatchNorm2d))]
    for norm in norms:
        norm.bn_train = ops.BatchNorm(is_training=True, epsilon=norm.eps, momentum=1.0)
        norm.set_train(True)
    if norms:
        net(ms.Tensor(images))
    net.set_train(False)


def write_model(name, side, stem):
    rng = np.random.default_rng(0)
    net = mindcv.create_model(name).set_train(False)
    randomise(net, rng)
    # Images differ in brightness and contrast, so that statistics taken after a global pooling do not collapse.
    images = rng.normal(rng.normal(0, 0.5, (8, 3, 1, 1)), rng.uniform(0.5, 1.5, (8, 1, 1, 1)), (8, 3, side, side))
    images = images.astype(np.float32)
    calibrate(net, images)
    x = images[:1]
    y, nudged = (net(ms.Tensor(image)).asnumpy() for image in (x, np.nextafter(x, np.float32(np.inf))))
    assert np.abs(nudged - y).max() < 5e-5 * np.abs(y).max(), f"{name} amplifies rounding too much to be an oracle"
    np.savez(f"{stem}.npz", in0=x, out0=y)
    ms.export(net, ms.Tensor(x), file_name=str(stem), file_format="MINDIR")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="default: all")
    args = parser.parse_args()
    ms.set_device("CPU")
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.names or ARCHITECTURES:
        write_model(name, ARCHITECTURES[name], args.folder / name)
        print(name, "written", flush=True)


if __name__ == "__main__":
    main()
