import numpy as np
import pytest
from scipy import stats

import mindcc as ms
from mindcc import Tensor, mint, ops

COUNT = 4000
WEIGHTS = np.array([0, 1, 3, 0, 6], np.float32)


@pytest.fixture(autouse=True)
def seeded():
    ms.set_seed(0)


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda: ops.rand(COUNT), stats.uniform()),
        (lambda: ops.uniform((COUNT,), Tensor(-1.0), Tensor(3.0)), stats.uniform(-1, 4)),
        (lambda: ops.zeros(COUNT).uniform_(2, 5), stats.uniform(2, 3)),
        (lambda: ops.UniformReal()((COUNT,)), stats.uniform()),
        (lambda: mint.randn_like(ops.zeros(COUNT)), stats.norm()),
        (lambda: ops.normal((COUNT,), 1, 2), stats.norm(1, 2)),
        (lambda: mint.normal(ops.ones(COUNT), 3.0), stats.norm(1, 3)),
        (lambda: ops.StandardNormal(1, 2)((COUNT,)), stats.norm()),
    ],
)
def test_continuous_laws(draw, law):
    assert stats.kstest(draw().asnumpy(), law.cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    ("draw", "weights"),
    [
        (lambda: ops.randint(1, 4, (COUNT,)), [0, 1, 1, 1]),
        (lambda: mint.randint(3, (COUNT,)), [1, 1, 1]),
        (lambda: mint.randint_like(ops.zeros(COUNT), 1, 3), [0, 1, 1]),
        (lambda: ops.UniformInt()((COUNT,), Tensor(1), Tensor(3)), [0, 1, 1]),
        (lambda: ops.bernoulli(ops.zeros(COUNT), 0.25), [3, 1]),
        (lambda: ops.Dropout(0.25)(ops.ones(COUNT))[0], [3, 0, 0, 0, 1]),
        (lambda: ops.multinomial(Tensor(WEIGHTS), COUNT), WEIGHTS),
        (lambda: mint.multinomial(Tensor(WEIGHTS).expand(COUNT, 5), 2)[:, 0], WEIGHTS),
        (lambda: ops.gumbel_softmax(Tensor(WEIGHTS).log().expand(COUNT, 5), hard=True).nonzero()[:, 1], WEIGHTS),
        (lambda: ops.random_categorical(Tensor(WEIGHTS[None]).log(), COUNT)[0], WEIGHTS),
    ],
)
def test_discrete_laws(draw, weights):
    counts, shares = np.bincount(draw().asnumpy().astype(int)), np.divide(weights, sum(weights), dtype=float)
    assert ((counts > 0) == (shares > 0)).all()
    assert stats.chisquare(counts[shares > 0], COUNT * shares[shares > 0]).pvalue > 1e-3


def test_draws_without_replacement():
    assert sorted(mint.multinomial(Tensor(WEIGHTS), 3).tolist()) == [1, 2, 4]
    for order in ops.randperm(50), ops.randperm(50, seed=3), mint.randperm(50), ops.shuffle(ops.arange(50)):
        assert sorted(order.tolist()) == list(range(50)) != order.tolist()


def test_compiled_draws_are_the_eager_ones():
    generator = ms.Generator()

    def draw(weights):
        own = {"generator": generator}
        return mint.rand(2, 3, **own), mint.randint(9, (4,), **own), mint.multinomial(weights, 2, **own)

    runs = []
    for function in draw, ms.jit(draw):
        generator.manual_seed(1)
        runs.append([[x.tolist() for x in function(Tensor(WEIGHTS))] for _ in range(2)])
    assert runs[0] == runs[1] and runs[0][0] != runs[0][1]
