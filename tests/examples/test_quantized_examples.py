"""The page on quantisation, and the Fashion-MNIST network in int8."""

import runpy

import numpy as np
import pytest
from support.cases import ROOT
from support.programs import mindcc_command

import mindcc
from mindcc import nn

EXAMPLES = ROOT / "examples"
FASHION = "/usr/share/datasets/fashion-mnist"


@pytest.mark.full
def test_fashion_mnist_loses_under_half_a_point(tmp_path):
    example = runpy.run_path(str(EXAMPLES / "fashion_mnist.py"))
    mindcc.set_seed(0)
    network, rows = example["make_network"](), example["load"](FASHION, "train")
    optimizer = nn.Adam(network.trainable_params(), nn.CosineDecayLR(0.0, 0.003, len(rows)))
    mindcc.Model(network, nn.CrossEntropyLoss(), optimizer).train(1, rows)
    batches = [image for (image, _), _ in zip(rows, range(5), strict=False)]
    mindcc.export(network.set_train(False), batches[0], file_name=tmp_path / "net")
    np.savez(tmp_path / "data.npz", [batch.asnumpy() for batch in batches])
    mindcc_command("quantize", tmp_path / "net.mindir", "--calibration", tmp_path / "data.npz")

    tests = [(image.asnumpy(), label.asnumpy()) for image, label in example["load"](FASHION, "test")]
    models = [mindcc.compile(tmp_path / f"{name}.mindir") for name in ("net", "net_int8")]
    exact, rounded = (np.mean([model(x).argmax(1) == label for x, label in tests]) for model in models)
    assert exact > 0.85 and exact - rounded < 0.005
