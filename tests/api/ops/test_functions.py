"""The tables of expressions against PyTorch and NumPy: eagerly, compiled, and differentiated."""

import numpy as np
import pytest
import torch
from support.tensor_cases import ARRAYS, LIKE_NUMPY, LIKE_PYTORCH, assert_same, evaluate, in_framework, plain

import mindcc as ms
from mindcc import mint, ops
from mindcc._tensor.trees import leaves

SMOOTH = ("x", "y", "m", "s", "t", "w", "v", "u")
BATCHES = 8


def ours(expression, tensors):
    return evaluate(expression, tensors, ms=ms, ops=ops, mint=mint)


def our_tensors():
    return {name: ms.Tensor(array) for name, array in ARRAYS.items()}


def torch_tensors():
    return {name: torch.tensor(array) for name, array in ARRAYS.items()}


@pytest.mark.parametrize("expression", LIKE_PYTORCH)
def test_like_pytorch(expression):
    assert_same(in_framework(ms, expression), plain(evaluate(expression, torch_tensors(), mint=torch)), expression)


@pytest.mark.parametrize("expression", LIKE_NUMPY)
def test_like_numpy(expression):
    assert_same(in_framework(ms, expression), evaluate(LIKE_NUMPY[expression], ARRAYS, np=np), expression, types=False)


@pytest.mark.parametrize("batch", [0, *(pytest.param(at, marks=pytest.mark.full) for at in range(1, BATCHES))])
def test_compiled(batch):
    expressions = [case for case in [*LIKE_PYTORCH, *LIKE_NUMPY][batch::BATCHES] if "bincount" not in case]
    results = ms.jit(lambda tensors: [ours(case, tensors) for case in expressions])(our_tensors())
    for expression, result in zip(expressions, results, strict=True):
        assert_same(plain(result), in_framework(ms, expression), expression)


def weighted_total(result, floats, constant):
    parts = [part for part in leaves(result) if part.dtype in floats]
    weights = [np.cos(np.arange(np.prod(part.shape)), dtype=np.float32).reshape(part.shape) for part in parts]
    return sum((part * constant(weight)).sum() for part, weight in zip(parts, weights, strict=True))


def test_gradients():
    compared = 0
    for expression in LIKE_PYTORCH:
        theirs = torch_tensors()
        variables = [theirs[name].requires_grad_() for name in SMOOTH]
        try:
            total = weighted_total(evaluate(expression, theirs, mint=torch), [torch.float32], torch.tensor)
            expected = torch.autograd.grad(total, variables, materialize_grads=True)
        except (RuntimeError, TypeError):  # PyTorch has no derivative
            continue

        def function(*values, expression=expression):
            tensors = our_tensors() | dict(zip(SMOOTH, values, strict=True))
            return weighted_total(ours(expression, tensors), [ms.float32], ms.Tensor)

        found = ms.grad(function, tuple(range(len(SMOOTH))))(*(ms.Tensor(ARRAYS[name]) for name in SMOOTH))
        assert_same(plain(found), plain(expected), expression)
        compared += 1
    assert compared > 230
