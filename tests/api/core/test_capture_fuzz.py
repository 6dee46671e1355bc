"""Random programs give the same results eagerly, traced, and compiled."""

import runpy

import numpy as np
import pytest
from support.captured import Evaluated, assert_same
from support.random_programs import Writer

import mindcc as ms


def load(seed, folder):
    (path := folder / "program.py").write_text(Writer(seed).program())
    program, p = runpy.run_path(str(path))["program"], ms.Parameter([0.0, 0.0])
    return lambda x, n: program(x, n, p), p


def cases(seed):
    rng = np.random.default_rng(seed)
    return [(rng.integers(-6, 7, 2).astype(np.float32) / 2, n) for n in (0, 1, 2, 3, 2)]


@pytest.mark.parametrize("seed", [*range(40), *(pytest.param(n, marks=pytest.mark.full) for n in range(40, 600))])
def test_traced_as_eager(seed, tmp_path):
    function, p = load(seed, tmp_path)
    evaluated = Evaluated(function, *cases(seed)[0])
    for x, n in cases(seed):
        p.set_data(0)
        expected = function(ms.Tensor(x), ms.Tensor(n))
        assert_same(evaluated(x, n), expected)
        assert_same(evaluated.state.get(p, np.zeros(2)), p)


@pytest.mark.parametrize("seed", [3, *(pytest.param(n, marks=pytest.mark.full) for n in range(600, 620))])
def test_compiled_as_eager(seed, tmp_path):
    function, p = load(seed, tmp_path)
    compiled = ms.jit(function)
    for x, n in cases(seed):
        p.set_data(0)
        expected = function(ms.Tensor(x), ms.Tensor(n)), p.asnumpy().copy()
        p.set_data(0)
        assert_same((compiled(ms.Tensor(x), ms.Tensor(n)), p), expected)


@pytest.mark.parametrize("seed", [*range(5), *(pytest.param(n, marks=pytest.mark.full) for n in range(5, 60))])
def test_gradients_traced_as_eager(seed, tmp_path):
    function, p = load(seed, tmp_path)
    gradient = ms.grad(lambda x, n: sum(vector * vector for vector in function(x, n)[:3]))
    evaluated = Evaluated(gradient, *cases(seed)[0])
    for x, n in cases(seed):
        p.set_data(0)
        assert_same(evaluated(x, n), gradient(ms.Tensor(x), ms.Tensor(n)))
