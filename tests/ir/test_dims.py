"""Symbolic sizes against Python's integers."""

import operator
import random

import pytest

from mindcc.ir import dims
from mindcc.ir.errors import ShapeError

N, M = dims.Symbol("n", 1, 12), dims.Symbol("m", 0, 7)
INDEX = dims.Symbol("i", 0, N.dim - 1)
OPERATORS = [(op, op) for op in (operator.add, operator.add, operator.sub, operator.mul)]
OPERATORS += [(dims.minimum, min), (dims.maximum, max)]


def expression(draw, points, depth):
    """A size, and its value at each point."""
    if depth == 0 or draw.random() < 0.15:
        leaf = draw.choice([N, M, INDEX, draw.randint(-4, 12), draw.choice((2, 4, 6))])
        return (leaf, [leaf] * len(points)) if isinstance(leaf, int) else (leaf.dim, [at[leaf] for at in points])
    a, lefts = expression(draw, points, depth - 1)
    if draw.random() < 0.35:
        symbolic = plain = draw.choice((operator.floordiv, operator.mod))
        b = draw.choice([1, 2, 3, 4, 6, 12, -3, N.dim, 2 * N.dim, M.dim + 1, N.dim * (M.dim + 2), -N.dim])
        rights = [dims.substitute(b, at) for at in points]
    else:
        (symbolic, plain), (b, rights) = draw.choice(OPERATORS), expression(draw, points, depth - 1)
    return symbolic(a, b), list(map(plain, lefts, rights))


@pytest.mark.parametrize("seed", range(10))
def test_values_bounds_and_proofs_hold(seed):
    draw = random.Random(seed)
    points = [{N: n, M: m, INDEX: i} for n in (1, 5, 12) for m in (0, 3, 7) for i in {0, n - 1}]
    for _ in range(40):
        (a, values), (b, others) = expression(draw, points, 4), expression(draw, points, 2)
        assert [dims.substitute(a, at) for at in points] == values, a
        assert dims.bounds(a)[0] <= min(values) <= max(values) <= dims.upper(a), a
        assert not dims.surely_at_most(a, b) or all(map(operator.le, values, others)), (a, b)
        assert not dims.surely_at_most(b, a) or all(map(operator.le, others, values)), (b, a)


def test_equal_polynomials_are_equal():
    n, m, i = N.dim, M.dim, INDEX.dim
    assert (n + m) * (n - m) == n * n - m * m
    assert dims.divide(m * n + i, n) == (m, i)
    assert dims.divide(4 * n + 7, 2) == (2 * n + 3, 1)
    assert n - n == 0


def test_an_order_is_proved_or_refused():
    assert INDEX.dim < N.dim
    assert not N.dim > 12
    with pytest.raises(ShapeError, match="only at run time"):
        bool(N.dim < 5)
    with pytest.raises(ShapeError, match="fixed number"):
        range(N.dim)
