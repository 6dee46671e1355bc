import numpy as np
import pytest
import torch
from scipy import special

import mindcc as ms
from mindcc import Tensor, nn, ops
from mindcc._tracing.tracing import trace
from mindcc.ir import ops as ir

X = np.concatenate([np.random.default_rng(0).uniform(-30, 30, 200), np.geomspace(1e-30, 1e30, 61), [1, 2, 9.999, 10]])


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-12), (np.float32, 1e-6)])
def test_the_gamma_functions(dtype, tolerance):
    x = np.append(X, [0, -3, np.inf, np.nan]).astype(dtype)
    for ours, peer in ((ops.lgamma, special.gammaln), (ops.digamma, special.digamma)):
        np.testing.assert_allclose(ours(Tensor(x)).asnumpy(), peer(x.astype(float)), tolerance, 1e-13)
    a, x = abs(x[:100]), np.append(abs(x[100:198]), [0, np.inf]).astype(dtype)
    for ours, peer in ((ops.igamma, special.gammainc), (ops.igammac, special.gammaincc)):
        np.testing.assert_allclose(
            ours(Tensor(a), Tensor(x)).asnumpy(), peer(a, x, dtype=float), max(tolerance, 1e-9), 1e-37
        )


def test_their_gradients_compiled():
    first, second = ms.jit(lambda x: (ms.grad(ops.lgamma)(x), ms.grad(ops.digamma)(x)))(Tensor(X))
    np.testing.assert_allclose(first.asnumpy(), special.digamma(X), 1e-11)
    np.testing.assert_allclose(second.asnumpy(), special.polygamma(1, X), 1e-11)


VIEWS = [lambda x: x[1], lambda x: x[1:3, :, 2:4], lambda x: x.T[2].reshape(-1)[3:9], lambda x: x[:, None, -1]]


@pytest.mark.parametrize("view", [*VIEWS, lambda x: x[::2, ::-1], lambda x: x[2:2], lambda x: x.diagonal()])
def test_writes_through_views(view):
    places = np.arange(60).reshape(4, 3, 5)
    x = Tensor(places)
    view(x).add_(100)
    assert x.tolist() == (places + 100 * np.isin(places, view(places))).tolist()


@pytest.mark.parametrize("view", VIEWS)
def test_writes_through_slices_need_no_scatter(view):
    graph = trace(lambda x: view(y := x * 2).add_(1) is None or y, [ops.ones((4, 3, 5))]).graph()
    assert ir.scatter not in {value.op for value in graph.values}


def test_open_sizes_take_part_in_float_arithmetic(tmp_path):
    def scaled(x):
        n = x.shape[1]
        x[:, 1:].mul_(n**2)
        return x * n**-0.5 + 1 / n + (0.5 - n) * 0.25 + n / x.shape[0] + 2**n + 7.5 // n, x.half() * (n / 2)

    ms.export(lambda x: scaled(x.copy()), Tensor(shape=[None, None], dtype=ms.float32), file_name=tmp_path / "m")
    x = ops.arange(6.0).reshape(2, 3)
    for found, expected in zip(nn.GraphCell(ms.load(tmp_path / "m.mindir"))(x), scaled(x.copy()), strict=True):
        np.testing.assert_allclose(found.asnumpy(), expected.asnumpy(), 1e-6, strict=True)


def test_spellings_of_older_releases():
    x = np.random.default_rng(0).normal(size=(1, 2, 3, 4)).astype(np.float32)
    expected = torch.nn.functional.interpolate(torch.tensor(x), (5, 7), mode="bilinear", align_corners=True)
    np.testing.assert_allclose(ops.ResizeBilinear((5, 7), align_corners=True)(Tensor(x)), expected, atol=1e-6)
    widths = ((0, 0), (1, 0), (0, 2), (3, 1))
    np.testing.assert_array_equal(ops.pad(Tensor(x), widths), np.pad(x, widths))
    with pytest.raises(ValueError, match="must have 4 entries"):
        ops.pad(Tensor(x), widths[1:])
