from xml.etree import ElementTree

import numpy as np
import pytest

import mindcc as ms
from mindcc import nn
from mindcc.train import SummaryCollector, SummaryLandscape


def test_the_landscape_of_a_linear_fit(tmp_path):
    x = np.random.default_rng(0).normal(size=(12, 3)).astype(np.float32)
    y = x @ np.float32([[1], [-2], [0.5]])
    net, batches = nn.Dense(3, 1, "zeros", has_bias=False), [(x[:8], y[:8]), (x[4:], y[4:])]
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1), metrics={"loss"})
    landscape, parts = SummaryLandscape(tmp_path), lambda: (model, net, batches, None)
    with pytest.raises(ms.Error, match="holds no run"):
        landscape.gen_landscapes_with_multi_process(parts)
    wishes = {"collect_landscape": {"landscape_size": 4, "num_samples": 8}}
    model.train(4, batches, SummaryCollector(tmp_path, collect_specified_data=wishes))
    trained = net.weight.asnumpy().copy()
    landscape.gen_landscapes_with_multi_process(parts)

    found = np.load(tmp_path / "landscape.npz")
    weights = trained + np.stack(np.meshgrid(found["x"], found["y"]), -1) @ found["directions"]
    np.testing.assert_allclose(found["loss"], ((weights @ x[:8].T - y[:8, 0]) ** 2).mean(-1), 1e-4)
    np.testing.assert_allclose(trained[0] + found["path"][0] @ found["directions"], 0, atol=0.02)
    assert found["path"].shape == (5, 2) and (net.weight.asnumpy() == trained).all()
    assert len(ElementTree.parse(tmp_path / "landscape.svg").findall("{*}rect")) == 16
    landscape.clean_ckpt()
    assert not list(tmp_path.glob("landscape/*"))
