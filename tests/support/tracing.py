"""Runs a function of values on arrays, and compares the results with an oracle's."""

import numpy as np
import torch
from support.verifier import verify

from mindcc.ir import dims, ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph
from mindcc.ir.value import Type, Value


def run(graph, arrays):
    """The one place at which the tests of formulas and operators compute anything."""
    return evaluate(graph, arrays)


def floats(*shape, low=None, high=None):
    """Seeded by its arguments: normal numbers, or uniform ones between the bounds."""
    rng = np.random.default_rng([*shape, len(shape), low is None])
    return np.asarray(rng.standard_normal(shape) if low is None else rng.uniform(low, high, shape), np.float32)


def integers(*shape, low=0, high, dtype=np.int64):
    return np.asarray(np.random.default_rng([*shape, high]).integers(low, high, shape), dtype)


def leaves(tree):
    return [leaf for part in tree for leaf in leaves(part)] if isinstance(tree, tuple | list) else [tree]


def parameters(arrays, varying=()):
    """An axis whose length is in `varying` gets a range of lengths around that."""
    sizes = {length: dims.Symbol(f"n{length}", max(length - 2, 1), length + 3).dim for length in varying}
    return [ops.parameter(Type(x.dtype, tuple(sizes.get(length, length) for length in x.shape))) for x in arrays]


def computed(function, *arrays, varying=()):
    """The leaves of what `function` returns, as arrays."""
    inputs = parameters(arrays, varying)
    outputs = leaves(function(*inputs))
    assert all(isinstance(output, Value) for output in outputs)
    graph = Graph.of(inputs, outputs)
    verify(graph)
    return run(graph, arrays)


def assert_same(found, expected, tolerance=2e-5):
    expected = [x.detach().numpy() if isinstance(x, torch.Tensor) else np.asarray(x) for x in leaves(expected)]
    assert [(x.dtype, x.shape) for x in found] == [(x.dtype, x.shape) for x in expected]
    for got, wanted in zip(found, expected, strict=True):
        if wanted.dtype.kind in "biu":
            np.testing.assert_array_equal(got, wanted)
        else:
            np.testing.assert_allclose(got.astype(float), wanted.astype(float), rtol=tolerance, atol=tolerance)


def check(function, oracle, *arrays, varying=(), tolerance=2e-5):
    """`function` agrees with `oracle`, a function of PyTorch's tensors, at fixed and at symbolic sizes."""
    expected = oracle(*map(torch.tensor, arrays))
    for lengths in {(), tuple(varying)}:
        assert_same(computed(function, *arrays, varying=lengths), expected, tolerance)
