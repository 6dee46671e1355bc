import numpy as np
import pytest
from scipy import stats
from support.graphs import case_of, compiled, evaluated
from support.harness import HAS_AVX2, Build

from mindcc.ir import dtypes, ops
from mindcc.ir.errors import DTypeError
from mindcc.ir.formulas import random

STREAM = np.array(-7), np.array(3)
COUNT = 50_000


def drawn(function, *settings, stream=STREAM):
    return evaluated(lambda seed, offset: function(seed, offset, *settings), *stream)[0]


def split_mix(state, count):
    """The generator as its authors state it, one output after another."""
    for _ in range(count):
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        yield z ^ z >> 31


def test_a_stream_is_split_mix():
    assert list(split_mix(1234567, 2)) == [6457827717110365317, 3203168211198807973]  # the published values
    *_, start = split_mix(next(split_mix(2**64 - 7, 1)), 4)
    assert drawn(random.bits, (2, 3)).ravel().tolist() == list(split_mix(start, 6))


@pytest.mark.parametrize("dtype", [dtypes.float32, dtypes.float64], ids=str)
def test_distributions(dtype):
    assert stats.kstest(drawn(random.uniform, (COUNT,), dtype), "uniform").pvalue > 0.001
    assert stats.kstest(drawn(random.normal, (COUNT,), dtype), "norm").pvalue > 0.001


@pytest.mark.parametrize("dtype", dtypes.HALVES, ids=str)
def test_uniform_never_rounds_up_to_one(dtype):
    numbers = drawn(random.uniform, (COUNT,), dtype)
    assert numbers.dtype == dtype and numbers.min() == 0 and 0.99 < numbers.max() < 1


def test_discrete_distributions():
    assert stats.chisquare(np.bincount(drawn(random.integers, (COUNT,), -3, 4) + 3)).pvalue > 0.001
    assert stats.binomtest(int(drawn(random.bernoulli, (COUNT,), 0.3).sum()), COUNT, 0.3).pvalue > 0.001
    assert not drawn(random.bernoulli, (COUNT,), 0.0).any() and drawn(random.bernoulli, (COUNT,), 1.0).all()
    order = drawn(random.permutation, 1000)
    assert sorted(order) == list(range(1000)) and abs(np.corrcoef(order, range(1000))[0, 1]) < 0.1


def test_neighbouring_streams_are_unrelated():
    streams = [drawn(random.bits, (COUNT,), stream=map(np.array, pair)) for pair in [(0, 0), (0, 1), (1, 0), (1, 1)]]
    assert len(np.unique(streams)) == 4 * COUNT
    assert np.abs(np.corrcoef(np.array(streams, float)) - np.eye(4)).max() < 0.02


def test_c_draws_the_same_numbers(tmp_path):
    def everything(*stream):
        exact = [random.bits(*stream, (999,)), random.integers(*stream, (9, 11), -5, 2**40)]
        exact += [random.uniform(*stream, (3, 9999), dtype) for dtype in dtypes.FLOATS]
        return [
            *exact,
            random.bernoulli(*stream, (999,), 0.4),
            random.permutation(*stream, 99),
            random.normal(*stream, (999,)),
        ]

    build = Build("avx2" if HAS_AVX2 else "generic", "gcc", "")
    *found, normal = compiled({"all": case_of(everything, *STREAM, threads=2)}, build, tmp_path)["all"]
    *expected, expected_normal = evaluated(everything, *STREAM)
    assert [x.tobytes() for x in found] == [x.tobytes() for x in expected]
    np.testing.assert_allclose(normal, expected_normal, atol=1e-5)


def test_types_are_checked():
    with pytest.raises(DTypeError, match="seed"):
        random.bits(ops.constant(1.0), ops.constant(0), (2,))
    with pytest.raises(DTypeError, match="uniform does not take int32"):
        random.uniform(ops.constant(1), ops.constant(0), (2,), dtypes.int32)
