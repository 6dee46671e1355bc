"""Writes smoother.mindir beside itself: a model whose state steadies a stream of probabilities. Needs mindspore."""

from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import nn, ops


class Smoother(nn.Cell):
    def __init__(self):
        super().__init__()
        self.average = ms.Parameter(np.full((1, 10), 0.1, np.float32), name="average", requires_grad=False)

    def construct(self, probabilities):
        average = 0.75 * self.average + 0.25 * probabilities
        ops.assign(self.average, average)
        return average


if __name__ == "__main__":
    ms.set_device("CPU")
    ms.set_context(mode=ms.GRAPH_MODE)
    example = ms.Tensor(np.zeros((1, 10), np.float32))
    ms.export(Smoother(), example, file_name=str(Path(__file__).with_name("smoother")), file_format="MINDIR")
