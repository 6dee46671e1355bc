"""Models as PyTorch's exporter writes them, with open sizes and no simplifier."""

import warnings

import pytest
import torch
from support.cases import evaluator
from support.onnx_models import assert_same, randn
from torch import nn
from torch.nn import functional as F

from mindcc.frontend import formats
from mindcc.ir.dims import Symbol


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.places, self.project, self.norm = nn.Embedding(40, 8), nn.Linear(8, 24), nn.LayerNorm(8)

    def forward(self, x):
        batch, length, width = x.shape
        x = x + self.places(torch.arange(length)).expand(batch, -1, -1)
        q, k, v = (part.view(batch, length, 2, -1).transpose(1, 2) for part in self.project(x).chunk(3, -1))
        later = torch.arange(length)[None] > torch.arange(length)[:, None]
        weights = (q @ k.transpose(2, 3) / q.size(-1) ** 0.5).masked_fill(later, -torch.inf).softmax(-1)
        x = F.gelu(self.norm((weights @ v).transpose(1, 2).reshape(batch, length, width)), approximate="tanh")
        return torch.cat([x[:, -1:], x[:, 1:].flip(1), x[:, ::2].cumsum(1)], 1)


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.gru = nn.LSTM(8, 5, 2, batch_first=True, bidirectional=True), nn.GRU(10, 4, batch_first=True)

    def forward(self, x):
        return self.gru(self.lstm(x)[0])[0]


class Segmenter(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.Sequential(nn.ReflectionPad2d(1), nn.Conv2d(1, 4, 3, 2), nn.GroupNorm(2, 4), nn.Hardswish())
        self.up = nn.Sequential(nn.ConvTranspose2d(4, 4, 2, 2), nn.PReLU(4), nn.PixelShuffle(2), nn.MaxPool2d(2))

    def forward(self, x):
        image = x[:, None].clone()
        image[:, :, :1] = 0
        mask = F.interpolate(self.up(self.down(image)), image.shape[2:], mode="bilinear")
        return F.interpolate(F.pad(mask * image, (1, 0, 0, 2)), scale_factor=2).flatten(1)


@pytest.mark.parametrize("opset", [11, 20])
@pytest.mark.parametrize("kind", [Decoder, Recurrent, Segmenter])
def test_one_graph_for_all_sizes(tmp_path, kind, opset):
    torch.manual_seed(0)
    net, path = kind().eval(), tmp_path / "net.onnx"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        axes = {"input_names": ["x"], "dynamic_axes": {"x": {0: "batch", 1: "length"}}}
        torch.onnx.export(net, torch.zeros(2, 6, 8), path, opset_version=opset, dynamo=False, **axes)
    run = evaluator(formats.read(path).graph([(Symbol("b", 1, 4).dim, Symbol("n", 2, 40).dim, 8)]))
    for x in randn(1, 2, 8), randn(3, 11, 8):
        assert_same(run(x), [net(torch.tensor(x)).detach().numpy()])
