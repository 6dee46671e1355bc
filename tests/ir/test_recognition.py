import math

import numpy as np
import pytest

from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Symbol
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph
from mindcc.ir.recognition import recognise
from mindcc.ir.value import Type

ROOT = math.sqrt(2 / math.pi)


def mean(x, axes=-1):
    return ops.mean(x, axes, keepdims=True)


def centred(x, axes=-1):
    return x - mean(x, axes)


def shifted(x, axis):
    return ops.exp(x - ops.reduce(x, "maximum", axis))


SPELLINGS = [
    (ops.standardize, lambda x: centred(x) / ops.sqrt(mean(centred(x) * centred(x)) + 1e-3)),
    (ops.standardize, lambda x: 1 / ops.sqrt(0.1 + mean((c := centred(x, (0, 1))) * c, (0, 1))) * c),
    (ops.softmax, lambda x: shifted(x, 0) / ops.reduce(shifted(x, 0), "add", 0)),
    (ops.gelu, lambda x: x * (ops.erf(x / 1.4142135) + 1) * 0.5),
    (ops.gelu, lambda x: (y := x * x - 1) / 2 * (1 + ops.erf(0.70710678 * y))),
    (ops.gelu, lambda x: 0.5 * x * (1 + ops.tanh(ROOT * (x + 0.044715 * (x * x * x))))),
    (ops.gelu, lambda x: x * (0.5 * (1 + ops.tanh(x * ROOT * (1 + 0.044715 * x * x))))),
    (None, lambda x: centred(x) / ops.sqrt(mean(centred(x) * centred(x), 0) + 1e-3)),
    (None, lambda x: centred(x) / ops.sqrt(mean(x * x) + 1e-3)),
    (None, lambda x: (c := centred(x)) / ops.sqrt(ops.sum(c * c, -1, keepdims=True) / 3 + 1e-3)),
    (None, lambda x: (c := x - mean(x * 2)) / ops.sqrt(mean(c * c) + 1e-3)),
    (None, lambda x: shifted(x, 0) / ops.reduce(shifted(x, 0), "add", 1)),
    (None, lambda x: x * (ops.erf(x / 1.41) + 1) * 0.5),
    (None, lambda x: -x * (ops.erf(x / 1.4142135) + 1) * 0.5),
    (None, lambda x: 0.5 * x * (1 + ops.tanh(x * math.sqrt(0.5)))),
]


@pytest.mark.parametrize("rows", [4, Symbol("n", 1, 9).dim], ids=["fixed", "ranged"])
@pytest.mark.parametrize(("composite", "formula"), SPELLINGS)
def test_only_true_spellings_are_recognised(composite, formula, rows):
    x, data = ops.parameter(Type(dtypes.float32, (rows, 4))), np.random.default_rng(0).normal(size=(4, 4))
    graph = Graph.of([x], [formula(x)])
    found = recognise(graph)
    assert found.outputs[0].op is composite if composite else found is graph
    results = (evaluate(x, [data.astype(np.float32)])[0] for x in (found, graph))
    np.testing.assert_allclose(*results, 1e-5, 1e-6)
