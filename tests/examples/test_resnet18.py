"""The program that examples/resnet18.py builds gives PyTorch's scores with the same pretrained weights."""

import runpy

import numpy as np
import pytest
import torch
from support.cases import ROOT
from support.programs import call
from torch.nn import functional as F

pytestmark = pytest.mark.full


def scores_of(image, weights):
    def layer(x, conv, norm, stride=1):
        kernel = weights[f"{conv}.weight"]
        statistics = (weights[f"{norm}.{name}"] for name in ("running_mean", "running_var", "weight", "bias"))
        return F.batch_norm(F.conv2d(x, kernel, None, stride, kernel.shape[-1] // 2), *statistics)

    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    x = F.max_pool2d(layer((image - mean) / deviation, "conv1", "bn1", 2).relu(), 3, 2, 1)
    for block in (f"layer{stage}.{at}" for stage in (1, 2, 3, 4) for at in (0, 1)):
        stride = 2 if f"{block}.downsample.0.weight" in weights else 1
        y = layer(layer(x, f"{block}.conv1", f"{block}.bn1", stride).relu(), f"{block}.conv2", f"{block}.bn2")
        x = (y + (x if stride == 1 else layer(x, f"{block}.downsample.0", f"{block}.downsample.1", 2))).relu()
    return F.linear(x.mean((2, 3)), weights["fc.weight"], weights["fc.bias"])


def test_the_binary_matches_pytorch(tmp_path, monkeypatch):
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(str(ROOT / "examples" / "resnet18.py"), run_name="__main__")
    blots = torch.rand((1, 3, 14, 14), generator=torch.Generator().manual_seed(0))
    image = F.interpolate(blots, 224, mode="bilinear")
    np.save("image.npy", image.numpy())
    call("build/resnet18", "image.npy", "-o", "answer")
    expected = scores_of(image, load_file(hf_hub_download(example["REPOSITORY"], "model.safetensors"))).numpy()
    assert expected.std() > 0.5
    np.testing.assert_allclose(np.load("answer/out0.npy"), expected, 0, 1e-4, strict=True)
