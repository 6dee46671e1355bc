"""`jit` with sizes that vary between calls, between the ways of a branch, or with the data."""

import numpy as np
import pytest

import mindcc as ms
from mindcc import Tensor, nn, ops
from mindcc._tracing import specialisations


@pytest.fixture
def traces(monkeypatch):
    found, trace = [], specialisations.trace
    monkeypatch.setattr(specialisations, "trace", lambda *args: found.append(args[3]) or trace(*args))
    return found


def normal(*shape):
    return Tensor(np.random.default_rng(shape).standard_normal(shape, np.float32))


def check(compiled, function, *inputs):
    got, expected = compiled(*inputs).asnumpy(), function(*inputs).asnumpy()
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-5)


def test_dynamic_compiles_once_more_and_again_when_a_size_outgrows_that(traces):
    def step(x, cache, mask):
        return (ops.cat([cache, x]) * mask[:, None]).sum(0)

    compiled = ms.jit(step, dynamic=1)
    for new, past in [(3, 0), *((1, past) for past in range(3, 100))]:
        check(compiled, step, normal(new, 2), normal(past, 2), normal(past + new))
    assert len(traces) == 3


def test_declared_open_sizes_get_a_range_while_a_cell_trains(traces, graph_mode):
    net = nn.Dense(3, 2)
    net.set_inputs(Tensor(shape=[None, 3], dtype=ms.float32))
    for rows in (2, 5, 9, 1):
        x = normal(rows, 3).asnumpy()
        np.testing.assert_allclose(
            net(Tensor(x)), x @ net.weight.asnumpy().T + net.bias.asnumpy(), rtol=1e-4, atol=1e-6
        )
    assert len(traces) <= 3


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x + y,
        lambda x, y: x * int(x.shape[0]) + y.sum(),
        lambda x, y: x * {2: 1.0, 3: 2.0, 4: 3.0}[x.shape[0]] + y.sum(),
        lambda x, y: x + y if x.sum() < 100 else x,
        lambda x, y: x.sum() + y if x.shape[0] == 3 else y,
    ],
)
def test_dynamic_never_changes_a_result(function):
    compiled = ms.jit(function, dynamic=1)
    for a, b in (2, 2), (3, 3), (4, 1), (3, 1), (4, 4):
        check(compiled, function, normal(a), normal(b))


def test_selections_by_one_mask_combine():
    def scaled(x, y):
        keep = x > 0
        y = y.copy()
        y[keep] = x[keep] * y[keep]
        return y[keep] + x[keep]

    check(ms.jit(scaled), scaled, normal(7), normal(1, 7)[0])


def test_a_branch_gives_a_size_and_a_gradient():
    def head(x, wide):
        y = x[x > 0] * 2 if wide else x[:2]
        return y * y

    def slope(x, wide):
        return ms.grad(lambda x: head(x, wide).sum())(x)

    for function in (head, slope):
        compiled = ms.jit(function)
        for wide in (True, False):
            check(compiled, function, normal(7), Tensor(wide))


def test_a_range_to_a_tensor_grows_as_it_must():
    counted = ms.jit(lambda end: ops.arange(end))
    assert [counted(Tensor(end)).shape for end in (3, 5000, 0)] == [(3,), (5000,), (0,)]
