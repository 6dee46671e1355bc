"""What shares a tensor's elements and what copies them, as MindSpore 2.10 has it."""

import copy

import numpy as np
import pytest

import mindcc as ms
from mindcc import Parameter, Tensor, mint, ops

SHARING = {
    "asnumpy": lambda x: x.asnumpy()[0],
    "asnumpy of a view": lambda x: x[0].asnumpy(),
    "asarray without a copy": lambda x: np.asarray(x, copy=False)[0],
    "split": lambda x: ops.split(x, 1)[0],
    "chunk": lambda x: mint.chunk(x, 2)[0],
    "unbind": lambda x: mint.unbind(x)[0],
}
COPYING = [Tensor.copy, Tensor.clone, Parameter, Tensor, copy.deepcopy, np.array, lambda x: ops.cat([x])]


@pytest.mark.parametrize("kind", [Tensor, Parameter])
@pytest.mark.parametrize("way", SHARING)
def test_writes_go_both_ways(way, kind):
    x = kind(np.zeros((2, 2), np.float32))
    row = SHARING[way](x)
    row[:] = 1
    assert (x * 2).tolist() == [[2, 2], [0, 0]]
    x.add_(2)
    assert np.ravel(row).tolist() == [3, 3]


@pytest.mark.parametrize("copied", COPYING)
def test_a_copy_is_its_own(copied):
    array = np.ones(2, np.float32)
    shared = Tensor.from_numpy(array)
    own = copied(shared)
    array[:] = 5
    assert (own.tolist(), shared.tolist()) == ([1, 1], [5, 5])


def test_shared_elements_are_read_as_they_were_at_the_call():
    array, weight = np.ones(2, np.float32), Parameter([2.0, 3.0])
    pending = Tensor.from_numpy(array) * weight
    array[:] = 0
    weight.asnumpy()[:] = 0
    assert pending.tolist() == [2, 3]


@pytest.mark.parametrize("is_shared_first", [True, False])
@pytest.mark.parametrize("kind", [Tensor, Parameter])
def test_compiled_code_sees_what_numpy_writes(kind, is_shared_first):
    captured = kind([1.0, 2.0])
    scaled = ms.jit(lambda x: x * captured)
    if not is_shared_first:
        assert scaled(Tensor(1.0)).tolist() == [1, 2]
    array = captured.asnumpy()
    for value in range(3):
        array[0] = value
        assert scaled(Tensor(1.0)).tolist() == [value, 2]
