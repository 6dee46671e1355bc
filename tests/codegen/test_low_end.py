"""The schedule for the low end of a range, against the evaluation of the one graph."""

import numpy as np
import pytest
from support.graphs import given, graph_of, normal
from support.harness import Build, Case, Harness, assert_close

from mindcc.codegen.generate import generate
from mindcc.codegen.low_end import low_end
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import compile_graph
from mindcc.ir import ops
from mindcc.ir.dims import Symbol
from mindcc.ir.errors import Fault
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph, State

PAST = Symbol("past", 0, 40)
NEW = Symbol("new", 1, 48 - PAST.dim)
SIDE = Symbol("side", 3, 400)
DENSE, FILTERS = ops.constant(normal(100, 700)), ops.constant(normal(3, 3, 48, 48))


def attend(x, cache):
    keys = ops.concat(cache, x, axis=0)
    mixed = ops.softmax(x @ ops.swap_axes(keys, 0, 1), axis=1) @ keys @ DENSE
    return mixed, ops.take(mixed, ops.true_positions(ops.sum(x, 1) > 0), 0)


def convolve(x):
    return ops.conv(x, FILTERS, strides=(1, 1), padding=((1, 1), (1, 1)), dilations=(1, 1))


@pytest.mark.parametrize("threads", [1, 3])
def test_both_schedules_are_right_on_both_sides_of_the_choice(tmp_path, threads):
    decoder = graph_of(attend, given(NEW.dim, 100), given(PAST.dim, 100))
    image = graph_of(convolve, given(1, SIDE.dim, 4, 48))
    assert [low_end(x).ranges for x in (decoder, image)] == [{NEW: (1, 1)}, {SIDE: (3, 80)}]
    points = (1, 0), (2, 40), (1, 40), (9, 3), (1, 2)
    steps = [([normal(new, 100), normal(past, 100)], {NEW: new, PAST: past}) for new, past in points]
    images = [([normal(1, side, 4, 48)], {SIDE: side}) for side in (3, 80, 81)]
    cases = [Case(decoder, steps, threads), Case(image, images, threads)]
    harness = Harness(cases, Build("generic", "gcc"), tmp_path)
    for at, case in enumerate(cases):
        for got, (inputs, _) in zip(harness.run(at), case.calls, strict=True):
            for ours, expected in zip(got, evaluate(case.graph, inputs), strict=True):
                assert_close(ours, expected, 1e-4)


def test_they_share_weights_state_and_status():
    x, total = given(Symbol("n", 1, 9).dim, 100), given(700, name="total")
    sums = ops.checked(ops.sum(x @ DENSE, 0), ops.dimension(size=x.shape[0]) < 9, Fault("value", "Too many."))
    graph = Graph.of([x], [total + sums], [State(total, total + sums, np.zeros(700, "f"))])
    assert generate(graph, Options("net", TARGETS["avx2"], 1)).weight_bytes < 1.1 * DENSE.type.max_bytes
    model, expected = compile_graph(graph, TARGETS["generic"]), 0
    for rows in (1, 4, 1):
        expected += (normal(rows, 100) @ DENSE.data).sum(0)
        assert_close(model(normal(rows, 100)), expected, 1e-4)
        with pytest.raises(ValueError, match="Too many"):
            model(normal(9, 100))
