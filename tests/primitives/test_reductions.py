"""Reductions, ordering and losses."""

import numpy as np
import pytest
import torch
from support.operator_cases import (
    FLOAT32,
    FLOAT64,
    INT64,
    Case,
    each,
    one_of_each,
)
from support.tracing import floats, integers
from torch.nn import functional

X, MATRIX = floats(3, 5, 7), floats(5, 7)
TIES, GAPPY = X.round(), np.where(X > 1.5, np.nan, X)
SMALL, CHANCES = integers(5, 7, low=-100, high=100, dtype=np.int8), floats(5, 7, low=0, high=1)
LABELS, WEIGHTS = np.int64([0, 6, 2, 2, 3]), floats(7, low=0.5, high=2)


def top_three(x):
    values, positions = x.sort(descending=True, stable=True)
    return values[..., :3], positions[..., :3].int()


CASES = [
    Case("ReduceSum SumExt", [X, (0, -1), True], lambda x: x.sum((0, 2), True), varying=(7,)),
    Case("ReduceSum", [X, (), False, True], torch.clone),
    Case("ReduceSum", [floats(), 0], torch.clone),
    Case("ReduceSum", [floats(3, 0), 1], lambda x: x.sum(1)),
    Case("SumExt", [SMALL], torch.sum),
    Case("SumExt", [X > 0, 1, False, FLOAT32], lambda x: x.float().sum(1)),
    Case("ReduceProd ProdExt", [X, 1], lambda x: x.prod(1)),
    Case("ReduceMax", [GAPPY, 1], lambda x: x.amax(1), varying=(5,)),
    Case("ReduceMin Min", [SMALL], torch.min),
    Case("ReduceAll", [TIES, 0], lambda x: x.all(0)),
    Case("ReduceAny AnyExt", [X > 1, 1, True], lambda x: x.any(1, True)),
    Case("ReduceMean MeanExt", [X, (1, 2)], lambda x: x.mean((1, 2)), varying=(5, 7)),
    Case("ReduceMean", [SMALL, 1], lambda x: x.float().mean(1).to(torch.int8)),
    Case("MeanExt", [SMALL, None, False, FLOAT64], lambda x: x.double().mean()),
    Case("Nansum", [GAPPY, 1], lambda x: x.nansum(1)),
    Case("CountNonZero", [TIES, 1], lambda x: x.count_nonzero(1)),
    Case("Var", [X, 1, 2, True], lambda x: x.var(1, correction=2, keepdim=True), varying=(5,)),
    Case("Std", [X], torch.std),
    Case("VarMean", [X, 0], lambda x: torch.var_mean(x, 0)),
    Case("StdMean ReduceStd", [X, (0, 2), False], lambda x: torch.std_mean(x, (0, 2), correction=0)),
    Case("LogSumExp", [np.float32([[1e4, 1e4], [-np.inf] * 2, [np.inf, 0]]), 1], lambda x: x.logsumexp(1)),
    *(Case("Norm LinalgVectorNorm", [TIES, p, 1], lambda x, p=p: x.norm(p, 1)) for p in (0, 1, 2, 3, np.inf, -np.inf)),
    Case("LpNorm", [X], lambda x: x.norm(1, 0).clamp(2), {"axis": 0, "p": 1, "epsilon": 2.0}),
    Case("Cdist", [X, MATRIX, 1.0], lambda x, y: torch.cdist(x, y, 1)),
    Case("CumSum", [X, 1, True, True], lambda x: x.flip(1).cumsum(1).flip(1) - x, varying=(5,)),
    Case("CumProd", [X, -1], lambda x: x.cumprod(-1)),
    Case("CumsumExt", [SMALL, 0], lambda x: x.cumsum(0)),
    Case("Cummax", [TIES, 1], lambda x: x.cummax(1)),
    Case("Cummin CumminExt", [GAPPY, 2], lambda x: x.cummin(2)),
    Case("Argmax", [TIES, 1], lambda x: x.argmax(1).int(), varying=(5,)),
    Case("Argmin", [GAPPY, 1, INT64], lambda x: x.argmin(1)),
    Case("ArgMaxExt", [TIES], torch.argmax),
    Case("ArgMinExt", [TIES, 0, True], lambda x: x.argmin(0, True)),
    Case("ArgMaxWithValue", [TIES, 2], lambda x: tuple(x.max(2))[::-1]),
    Case("ArgMinWithValue", [TIES, 0, True], lambda x: tuple(x.min(0, True))[::-1]),
    Case("MinDim", [SMALL, 0, True], lambda x: x.min(0, True)),
    Case("MaxDim", [floats(), 0], lambda x: x.max(0)),
    Case("TopK", [TIES, 3], top_three, varying=(7,)),
    Case("TopkExt", [X, 2, 1, False], lambda x: x.topk(2, 1, False)),
    Case("SortExt", [GAPPY, 1, True], lambda x: x.sort(dim=1, descending=True, stable=True)),
    Case("Sort", [X], lambda x: (x.sort(0)[0], x.argsort(0).int()), {"axis": 0}),
    Case("ArgSort", [TIES], lambda x: x.argsort(stable=True)),
    Case("MedianDim", [GAPPY[:, 1:], 1], lambda x: x.median(1)),
    Case("MedianExt", [MATRIX[1:]], torch.median),
    Case("Median", [X], torch.median, {"global_median": True}),
    Case(
        "SearchSorted",
        [np.sort(TIES), TIES[..., :2], None, INT64, True],
        lambda x, y: torch.searchsorted(x, y, right=True),
    ),
    Case("MSELossExt", [MATRIX, CHANCES, 0], lambda x, y: functional.mse_loss(x, y, reduction="sum")),
    Case("L1LossExt", [MATRIX, CHANCES], functional.l1_loss, varying=(5,)),
    Case("SmoothL1Loss", [MATRIX, CHANCES, 0.5, "mean"], lambda x, y: functional.smooth_l1_loss(x, y, beta=0.5)),
    Case("SoftMarginLoss", [MATRIX, np.sign(CHANCES - 0.5)], functional.soft_margin_loss),
    Case("L2Loss", [X], lambda x: x.square().sum() / 2),
    Case("BinaryCrossEntropy", [CHANCES.round(1), CHANCES[::-1].copy(), WEIGHTS], functional.binary_cross_entropy),
    Case(
        "BCEWithLogitsLoss",
        [MATRIX * 90, CHANCES, WEIGHTS, WEIGHTS * 2, 2],
        lambda x, y, w, p: functional.binary_cross_entropy_with_logits(x, y, w, reduction="none", pos_weight=p),
    ),
    Case(
        "SigmoidCrossEntropyWithLogits",
        [MATRIX, CHANCES],
        lambda x, y: functional.binary_cross_entropy_with_logits(x, y, reduction="none"),
    ),
    Case(
        "KLDivLoss",
        [MATRIX, CHANCES.round(1)],
        lambda x, y: functional.kl_div(x, y, reduction="batchmean"),
        {"reduction": "batchmean"},
    ),
    Case("KLDiv", [MATRIX, CHANCES, 0, True], lambda x, y: functional.kl_div(x, y, reduction="sum", log_target=True)),
    Case(
        "NLLLoss",
        [MATRIX, LABELS, WEIGHTS, 1, 2],
        lambda x, y, w: (functional.nll_loss(x, y, w, ignore_index=2), w[y[y != 2]].sum()),
        varying=(5,),
    ),
    Case(
        "SoftmaxCrossEntropyWithLogits",
        [MATRIX, CHANCES],
        lambda x, y: (functional.cross_entropy(x, y, reduction="none"), x.softmax(1) - y),
    ),
    Case("SparseSoftmaxCrossEntropyWithLogits", [MATRIX, LABELS], functional.cross_entropy, varying=(5,)),
    Case(
        "SparseSoftmaxCrossEntropyWithLogits",
        [MATRIX, LABELS],
        torch.func.grad(functional.cross_entropy),
        {"is_grad": True},
    ),
]


@each(CASES)
def test_matches_the_oracle(case):
    case.check()


@pytest.mark.full
@each(CASES)
def test_derivative(case):
    case.differentiate()


@one_of_each(CASES)
def test_nonsense_is_refused(case):
    case.damage()
