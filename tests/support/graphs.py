"""Short ways to trace, evaluate and compile a function of arrays."""

import numpy as np
from support.harness import Case, Harness
from support.verifier import verify

from mindcc.ir import ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph
from mindcc.ir.value import Type, Value


def given(*shape, dtype=np.float32, name=""):
    return ops.parameter(Type(np.dtype(dtype), shape), name)


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def graph_of(function, *inputs):
    outputs = function(*inputs)
    graph = Graph.of(inputs, [outputs] if isinstance(outputs, Value) else outputs)
    verify(graph)
    return graph


def case_of(function, *arrays, threads=1):
    graph = graph_of(function, *(given(*array.shape, dtype=array.dtype) for array in arrays))
    return Case(graph, [(arrays, {})], threads)


def evaluated(function, *arrays):
    return evaluate(case_of(function, *arrays).graph, arrays)


def compiled(cases, build, folder):
    """For each of the named `cases`, the outputs of its first call."""
    harness = Harness(list(cases.values()), build, folder)
    return {name: harness.run(at)[0] for at, name in enumerate(cases)}
