"""Initializers draw from the distributions that they name."""

import math

import numpy as np
import pytest
import torch
from scipy import stats

import mindcc as ms
from mindcc import nn
from mindcc.common import initializer as init

SHAPE, FAN_IN, FAN_OUT = (40, 10, 3, 3), 90, 360


def within(bound):
    return stats.uniform(-bound, 2 * bound)


def drawn(how, shape=SHAPE):
    ms.set_seed(0)
    return init.initializer(how, shape).asnumpy()


@pytest.mark.parametrize(
    ("how", "law"),
    [
        ("normal", stats.norm(0, 0.01)),
        ("uniform", within(0.07)),
        ("xavier_uniform", within(math.sqrt(6 / (FAN_IN + FAN_OUT)))),
        (init.XavierNormal(2), stats.norm(0, 2 * math.sqrt(2 / (FAN_IN + FAN_OUT)))),
        (init.HeUniform(math.sqrt(5)), within(FAN_IN**-0.5)),
        (init.HeNormal(mode="fan_out", nonlinearity="tanh"), stats.norm(0, 5 / 3 * FAN_OUT**-0.5)),
        (init.TruncatedNormal(2, 1), stats.truncnorm(-1.5, 0.5, 1, 2)),
        (init.TruncatedNormal(1, 0, 4, 6), stats.truncnorm(4, 6)),
        (init.VarianceScaling(FAN_IN), stats.truncnorm(-2, 2, 0, 1 / stats.truncnorm(-2, 2).std())),
    ],
)
def test_distribution(how, law):
    assert stats.kstest(drawn(how).ravel(), law.cdf).pvalue > 0.01


def test_structured_values():
    np.testing.assert_array_equal(drawn(init.Dirac(2), (6, 2, 3, 3)), torch.nn.init.dirac_(torch.empty(6, 2, 3, 3), 2))
    np.testing.assert_array_equal(drawn("identity", (2, 3)), np.eye(2, 3))
    assert ((drawn(init.Sparse(0.25), (8, 5)) == 0).sum(0) == 2).all()
    wide, tall = drawn(init.Orthogonal(2), (3, 2, 4)).reshape(3, 8), drawn("orthogonal", (5, 3))
    np.testing.assert_allclose([wide @ wide.T / 4, tall.T @ tall], [np.eye(3)] * 2, atol=1e-6)


def test_a_subclass_fills_the_array():
    class Counting(init.Initializer):
        def _initialize(self, arr):
            arr.flat = range(arr.size)

    assert nn.Dense(2, 2, Counting(), 7, dtype=ms.float16).weight.tolist() == [[0, 1], [2, 3]]


def test_layers_differ_from_each_other_but_repeat_with_the_seed():
    def two_layers():
        ms.set_seed(3)
        return [nn.Dense(2, 2).weight.tolist() for _ in range(2)]

    first, second = two_layers()
    assert first != second and two_layers() == [first, second]


def test_the_padding_row_starts_at_zero():
    assert (nn.Embedding(3, 2, padding_idx=1).embedding_table.asnumpy() == 0).all(1).tolist() == [False, True, False]
