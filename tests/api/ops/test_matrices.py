"""Decompositions, the inverse error function and two losses, with their gradients, against PyTorch."""

import numpy as np
import pytest
import torch
from torch.nn import functional

import mindcc as ms
from mindcc import Tensor, ops

RNG = np.random.default_rng(0)
SQUARE, SIDE = RNG.normal(size=(2, 5, 5)), RNG.normal(size=(2, 5, 3))
POSITIVE = SQUARE @ SQUARE.swapaxes(1, 2) + np.eye(5)
TARGETS = np.array([[3, 0, -1, 1, 1], [4, 4, 2, -1, 0]])
CASES = {
    "cholesky": (ops.cholesky, torch.linalg.cholesky, POSITIVE),
    "upper": (lambda a: ops.Cholesky(True)(a), lambda a: torch.linalg.cholesky(a, upper=True), POSITIVE),
    "inverse": (ops.inverse, torch.linalg.inv, SQUARE * (1 - np.eye(5))),
    "solve": (ops.matrix_solve, torch.linalg.solve, SQUARE, SIDE),
    "cholesky_solve": (
        lambda b: ops.cholesky_solve(b, Tensor(POSITIVE)),
        lambda b: torch.cholesky_solve(b, torch.tensor(POSITIVE)),
        SIDE,
    ),
    "erfinv": (ops.erfinv, torch.erfinv, np.array([0, 1e-12, -0.3, 0.5, 0.99, -1 + 1e-12])),
    "pdist": (ops.pdist, functional.pdist, SIDE[0]),
    "triplet": (
        lambda x: ops.TripletMarginLoss()(x[0], x[1], -x[0], Tensor(9.0)),
        lambda x: functional.triplet_margin_loss(x[0], x[1], -x[0], 9),
        SIDE,
    ),
    "multilabel": (
        lambda x: ops.MultilabelMarginLoss()(x, Tensor(TARGETS))[0],
        lambda x: functional.multilabel_margin_loss(x, torch.tensor(TARGETS)),
        SQUARE[0, :2],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_values_and_gradients(name):
    ours, theirs, *arrays = CASES[name]
    leaves = [torch.tensor(x, requires_grad=True) for x in arrays]
    (expected := theirs(*leaves)).sin().sum().backward()
    gradient = ms.grad(lambda xs: ours(*xs).sin().sum())
    both = (
        ms.jit(lambda xs: (ours(*xs), gradient(xs)))
        if name in ("cholesky", "solve")
        else lambda xs: (ours(*xs), gradient(xs))
    )
    found, slopes = both([Tensor(x) for x in arrays])
    np.testing.assert_allclose(found.asnumpy(), expected.detach(), 1e-9, 1e-20 if name == "erfinv" else 1e-12)
    for slope, leaf in zip(slopes, leaves, strict=True):
        np.testing.assert_allclose(slope.asnumpy(), leaf.grad, 1e-7, 1e-10)


def test_the_ends_of_erfinv():
    np.testing.assert_array_equal(ops.erfinv(Tensor([1.0, -1.0, 2.0])).asnumpy(), [np.inf, -np.inf, np.nan])


@pytest.mark.parametrize(
    ("function", "complaint"), [(ops.inverse, "singular"), (ops.cholesky, "not positive definite")]
)
def test_an_unfit_matrix_is_an_error(function, complaint):
    for version in (function, ms.jit(lambda x: function(x))):
        with pytest.raises(ms.Error, match=complaint):
            version(ops.ones((3, 3)))
