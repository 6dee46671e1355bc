"""Writes a group of the benchmark's models. Needs mindspore and onnx.

NAME.mindir is exported by MindSpore itself, and NAME.onnx has the same weights, which are random, from a fixed seed.
NAME.npz holds an input (in0) and MindSpore's output for it (out0).
"""

import argparse
from pathlib import Path

import mindspore as ms
import numpy as np
import onnx
from architectures import GROUPS
from mindspore import nn
from onnx_twin import to_onnx


def randomise(net, rng):
    """Weights that keep activations near 1."""
    for name, param in net.parameters_and_names():
        if name.endswith("gamma"):
            value = rng.uniform(0.7, 1.3, param.shape)
        elif len(param.shape) == 1:
            value = rng.normal(0, 0.05, param.shape)
        else:
            value = rng.normal(0, (1.3 / np.prod(param.shape[1:])) ** 0.5, param.shape)
        param.set_data(ms.Tensor(value.astype(np.float32)))


def write_model(net, shape, stem, unknown_axis):
    rng = np.random.default_rng(0)
    randomise(net, rng)
    first = net[0]
    takes_tokens = isinstance(first, nn.Embedding)
    x = rng.integers(0, first.vocab_size, shape, np.int32) if takes_tokens else rng.normal(size=shape).astype("f")
    if any(isinstance(cell, nn.BatchNorm2d) for _, cell in net.cells_and_names()):
        # One training pass sets batch norm's statistics, or deep outputs would hardly depend on the input.
        net.set_train(True)(ms.Tensor(np.concatenate([x[:2], x[:2, ..., ::-1]])))
    y = net.set_train(False)(ms.Tensor(x)).asnumpy()
    example = ms.Tensor(x)
    if unknown_axis is not None:
        example = ms.Tensor(
            shape=[None if at == unknown_axis else n for at, n in enumerate(shape)], dtype=example.dtype
        )
    ms.export(net, example, file_name=str(stem), file_format="MINDIR")
    onnx.save(to_onnx(net, x, y), f"{stem}.onnx")
    np.savez(f"{stem}.npz", in0=x, out0=y)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="default: the whole group")
    parser.add_argument("--group", choices=GROUPS, default="suite")
    parser.add_argument("--unknown-axis", type=int, help="leave this size of the input open, for ranged.py")
    args = parser.parse_args()
    ms.set_device("CPU")
    ms.set_context(mode=ms.GRAPH_MODE)
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.names or GROUPS[args.group]:
        build, shape = GROUPS[args.group][name]
        write_model(build(), shape, args.folder / name, args.unknown_axis)
        print(name, "written", flush=True)


if __name__ == "__main__":
    main()
