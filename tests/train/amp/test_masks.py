"""A mask value beyond float16 gives what it gives in float32, on a row that is all padding too."""

import numpy as np
import pytest
from support.exported import randn, seeded

import mindcc as ms
from mindcc import Tensor, amp, mint, nn, ops

PADDED = np.zeros((2, 4, 4), bool)
PADDED[0, 3, :] = PADDED[0, :, 3] = True


def assigned(scores, padded):
    scores[padded] = -1e9
    return scores


MASKINGS = {
    "masked_fill": lambda scores, padded: scores.masked_fill(padded, -1e9),
    "a tensor": lambda scores, padded: scores.masked_fill(padded, Tensor(-1e9, ms.float32)),
    "where": lambda scores, padded: ops.where(padded, -(2**32) + 1, scores),
    "added": lambda scores, padded: scores + padded.astype(scores.dtype) * -1e9,
    "cast": lambda scores, padded: scores + (padded.astype(ms.float32) * -1e9).astype(scores.dtype),
    "widened": lambda scores, padded: scores.masked_fill(padded, -1e9).astype(ms.float32),
    "subtracted": lambda scores, padded: scores - 1e9 * padded.astype(scores.dtype),
    "full": lambda scores, padded: mint.where(padded, ops.full_like(scores, -1e9), scores),
    "primitive": lambda scores, padded: ops.MaskedFill()(scores, padded, Tensor(-1e9, ms.float32)),
    "assigned": assigned,
}


class Attention(nn.Cell):
    def __init__(self, mask, weigh=lambda scores: ops.softmax(scores, -1)):
        super().__init__()
        self.query, self.mask, self.weigh = nn.Dense(8, 8), mask, weigh

    def construct(self, x, padded):
        query = self.query(x)
        return self.weigh(self.mask(ops.matmul(query, query.swapaxes(1, 2)) / 8, padded))


def assert_as_in_float32(make, level, *inputs):
    expected = seeded(make())(*inputs).asnumpy()
    net = amp.auto_mixed_precision(seeded(make()), level)
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(net(*inputs).asnumpy(), expected, 1e-2, 1e-2)
    return net


@pytest.mark.parametrize("level", ["auto", "O1", "O2", "O3"])
@pytest.mark.parametrize("masking", MASKINGS)
def test_a_masked_softmax_and_its_gradient_stay_finite(masking, level):
    inputs = randn(2, 4, 8), Tensor(PADDED)
    net = assert_as_in_float32(lambda: Attention(MASKINGS[masking]), level, *inputs)
    if masking == "added":
        gradient = ms.jit(ms.grad(lambda x: (net(x, inputs[1]) * x[..., :4]).sum()))(inputs[0])
        assert np.isfinite(gradient.asnumpy()).all()


@pytest.mark.parametrize("masking", sorted(MASKINGS.keys() - {"cast", "assigned"}))
def test_auto_keeps_the_mask_value_itself(masking):
    assert_as_in_float32(lambda: Attention(MASKINGS[masking], ops.abs), "auto", randn(2, 4, 8), Tensor(PADDED))


class Attend(nn.Cell):
    def construct(self, x, mask):
        return mint.nn.functional.scaled_dot_product_attention(x, x, x, mask)


@pytest.mark.parametrize("level", ["auto", "O2"])
def test_attention_takes_such_a_mask(level):
    assert_as_in_float32(Attend, level, randn(2, 4, 8), Tensor(PADDED * np.float32(-1e9)))
