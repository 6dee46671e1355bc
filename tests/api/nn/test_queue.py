from collections import deque

import numpy as np
import pytest

import mindcc as ms
from mindcc import Tensor
from mindcc.nn.reinforcement import TensorsQueue


@pytest.mark.parametrize("wrap", [lambda function: function, ms.jit], ids=["eager", "jit"])
def test_like_a_deque(wrap):
    queue, peer, rng = TensorsQueue(ms.float32, ((2,), ()), 3), deque(), np.random.default_rng(0)

    @wrap
    def step(is_put, x):
        if is_put:
            queue.put((x, x.sum()))
            return x, x.sum()
        return queue.pop()

    for is_put, x in zip(rng.random(60) < 0.5, rng.integers(0, 99, (60, 2)).astype(np.float32), strict=True):
        if len(peer) == (3 if is_put else 0):
            with pytest.raises(RuntimeError, match="is full or closed" if is_put else "is empty"):
                step(Tensor(is_put), Tensor(x))
        else:
            expected = peer.append(x) or x if is_put else peer.popleft()
            assert [part.tolist() for part in step(Tensor(is_put), Tensor(x))] == [expected.tolist(), expected.sum()]
        assert queue.size().item() == len(peer)


def test_clearing_closing_and_bad_elements():
    queue = TensorsQueue(ms.int64, [(1,)], 2)
    queue.put([Tensor([1])])
    assert queue.get()[0].tolist() == [1] and queue.size() == 1 and queue.clear() and queue.size() == 0
    for element, message in (([Tensor([1.0])], "element type"), ([Tensor(1)], "shape"), (Tensor([1]), "tuple of 1")):
        with pytest.raises(ms.Error, match=message):
            queue.put(element)
    queue.close()
    with pytest.raises(RuntimeError, match="closed"):
        queue.put([Tensor([1])])
    with pytest.raises(ms.Error, match="size"):
        TensorsQueue(ms.int64, [(1,)])
