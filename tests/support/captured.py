"""Runs a function of tensors eagerly, and traced with NumPy evaluating its graph, which needs no C compiler."""

import numpy as np
from support.verifier import verify

from mindcc import Tensor
from mindcc._tensor import trees
from mindcc._tracing.tracing import Output, trace
from mindcc.ir.dims import Symbol
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import subgraphs


class Evaluated:
    """With `rows`, the first size of each input that has one is any within that range."""

    def __init__(self, function, *examples, rows=None):
        size = rows and Symbol("n", *rows).dim
        tensors = [Tensor(example) for example in examples]
        shapes = [(size, *x.shape[1:]) if rows and x.ndim else x.shape for x in tensors]
        self.traced = trace(function, tensors, shapes=shapes)
        self.graph = self.traced.graph()
        verify(self.graph)

    def __call__(self, *inputs):
        state = [entry.initial for entry in self.graph.state]
        arrays = evaluate(self.graph, [*(Tensor(x).asnumpy() for x in inputs), *state])
        self.state = dict(zip(self.traced.state, arrays[len(self.graph.outputs) :], strict=True))
        return trees.map_leaves(lambda x: arrays[x.index] if isinstance(x, Output) else x, self.traced.result)

    def count(self, op, graph=None):
        values = (graph or self.graph).values
        return sum((x.op is op) + sum(self.count(op, inner) for inner in subgraphs(x)) for x in values)


def assert_same(found, expected):
    (found, structure), (expected, wanted) = trees.flatten(found), trees.flatten(expected)
    assert structure == wanted
    for a, b in zip(found, expected, strict=True):
        if isinstance(b, str | None):
            assert a == b
        else:
            assert np.shape(a) == np.shape(b)
            np.testing.assert_allclose(np.asarray(a), np.asarray(b), rtol=1e-5, atol=1e-6)


def agrees(function, *cases, rows=None):
    """Checks one trace against eager runs. A case is one input, or a tuple of them."""
    cases = [case if isinstance(case, tuple) else (case,) for case in cases]
    evaluated = Evaluated(function, *cases[0], rows=rows)
    for case in cases:
        assert_same(evaluated(*case), function(*map(Tensor, case)))
    return evaluated
