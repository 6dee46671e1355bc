"""What serves graphs that come from Python: `concrete`, `fingerprint` and `specialise`."""

import numpy as np

from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Symbol
from mindcc.ir.eager import concrete
from mindcc.ir.evaluate import evaluate
from mindcc.ir.fingerprint import fingerprint
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.ops.markers import watch
from mindcc.ir.specialise import specialise
from mindcc.ir.value import Type


def vector(size=2, dtype=dtypes.float32):
    return ops.parameter(Type(dtype, (size,)))


def repeated(x, step):
    return ops.trace_scan(lambda total, _: [step(total)], [x], [ops.iota(length=3)])[0]


def test_concrete_knows_what_depends_on_no_input():
    x = watch(ops.constant([1, 2], dtypes.float32))
    assert concrete(repeated(x, lambda total: total * x)).tolist() == [1, 16]
    assert concrete(x + vector()) is None
    assert concrete(ops.iota(length=Symbol("n", 1, 4).dim)) is None


def test_fingerprints_tell_apart_just_the_graphs_that_differ():
    def graphs():
        for size in (2, 3, Symbol("n", 1, 4).dim, Symbol("n", 1, 5).dim, Symbol("m", 1, 4).dim):
            x, y = vector(size), vector(size)
            loops = [repeated(x, lambda total, k=k: total * k) for k in (2, 3)]
            for outputs in ([x - y], [y - x], [x * 0.0], [x * -0.0], [x, y], [y, x], *([loop] for loop in loops)):
                yield Graph.of([x, y], outputs)
        for data in (np.eye(2, k=1), np.eye(2, k=1).T, np.zeros(2, np.int32), np.zeros(2, np.float32)):
            yield Graph.of([], [ops.constant(data)])

    first, second = ([fingerprint(graph) for graph in graphs()] for _ in range(2))
    assert first == second
    assert len(set(first)) == len(first)


def test_specialise_reaches_into_loops():
    x, w = vector(), vector()
    graph = Graph.of([x, w], [repeated(x, lambda total: total * ops.sqrt(w))])
    special = specialise(graph, {w: ops.constant([1, 4], dtypes.float32)})
    (body,) = [body for value in special.values for body in subgraphs(value)]
    assert ops.sqrt not in [value.op for value in body.values]
    assert evaluate(special, [np.ones(2, np.float32)])[0].tolist() == [1, 8]
