"""At a tie, an extreme that comes with a position has its gradient there, as in PyTorch and MindSpore."""

import numpy as np
import pytest
import torch
from torch.nn import functional

import mindcc as ms
from mindcc import Tensor, mint, ops

TIED = np.random.default_rng(0).integers(0, 2, (2, 3, 4, 6)).astype(np.float32)

PAIRS = {
    "max": (lambda x: ops.max(x, 1)[0], lambda x: x.max(1)[0]),
    "min": (lambda x: ops.min(x, -1, True)[0], lambda x: x.min(-1, True)[0]),
    "initial": (lambda x: ops.max(x, 1, initial=-1.0)[0], lambda x: x.max(1)[0]),
    "mint": (lambda x: mint.min(x, 2)[0], lambda x: x.min(2)[0]),
    "method": (lambda x: x.max(axis=2), lambda x: x.max(2)[0]),
    "primitive": (lambda x: ops.ArgMinWithValue(1)(x)[1], lambda x: x.min(1)[0]),
    "aminmax": (lambda x: ops.aminmax(x, axis=1)[1], lambda x: x.max(1)[0]),
    "vmap": (ms.vmap(lambda x: x.max(1)[0]), lambda x: x.max(2)[0]),
    "global pool": (lambda x: ops.adaptive_max_pool2d(x, 1), lambda x: functional.adaptive_max_pool2d(x, 1)),
    "uneven pool": (lambda x: ops.adaptive_max_pool2d(x, (3, 4)), lambda x: functional.adaptive_max_pool2d(x, (3, 4))),
    "cummax": (lambda x: ops.cummax(x, 3)[0], lambda x: x.cummax(3)[0]),
    "amax shares": (lambda x: ops.amax(x, 1), lambda x: x.amax(1)),
    "all axes share": (lambda x: x.max(), lambda x: x.max()),
    "relu6 at 0": (ops.relu6, functional.relu6),
}


@pytest.mark.parametrize("name", PAIRS)
def test_against_torch(name):
    ours, theirs = PAIRS[name]
    theirs(x := torch.tensor(TIED, requires_grad=True)).sum().backward()
    np.testing.assert_allclose(ms.grad(ours)(Tensor(TIED)).asnumpy(), x.grad, 1e-6)


def test_compiled_and_with_nan():
    gradient = ms.jit(ms.grad(lambda x: x.max(1)[0]))
    assert gradient(Tensor([[0, 2, 2], [5, np.nan, np.nan]])).tolist() == [[0, 1, 0], [0, 1, 0]]
