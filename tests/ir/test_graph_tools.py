"""The rewrite driver, the printer and the verifier."""

import numpy as np
import pytest
from support.graphs import given, graph_of
from support.printer import format_graph
from support.verifier import MalformedGraphError, verify

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.graph import Graph, State
from mindcc.ir.rewrite import rewrite, rule
from mindcc.ir.value import Type, Value, origin


@rule(ops.negative)
def cancel_negatives(value, is_private):
    (inner,) = value.args
    return inner.args[0] if inner.op is ops.negative and is_private(inner) else None


@rule(ops.subtract)
def subtract_as_add(value, _):
    return value.args[0] + -value.args[1]


def names(graph):
    return [value.op.name for value in graph.values if value.args]


def test_rules_apply_to_what_rules_make_and_keep_the_origin():
    with origin("layer"):
        graph = graph_of(lambda x, y: x - -y, given(3), given(3))
    graph = rewrite(graph, [subtract_as_add, cancel_negatives])
    assert (names(graph), graph.outputs[0].origin) == (["add"], "layer")


def test_a_value_with_two_users_is_not_private():
    x = given(3)
    minus = -x
    assert names(rewrite(Graph.of([x], [-minus, minus]), [cancel_negatives])) == ["negative", "negative"]


def test_rules_reach_into_bodies():
    graph = graph_of(lambda x: ops.trace_scan(lambda row: [row - row], [], [x]), given(2, 3))
    assert names(rewrite(graph, [subtract_as_add]).outputs[0].args[0].attrs["body"]) == ["negative", "add"]


def test_equal_values_merge_but_the_two_zeros_do_not():
    first, second, third = rewrite(graph_of(lambda x: [x * 0.0, x * 0.0, x * -0.0], given(3)), []).outputs
    assert first is second is not third


def test_a_long_graph_needs_no_recursion():
    x = y = given(3)
    for _ in range(3000):
        y = y - x
    assert len(names(rewrite(Graph.of([x], [y]), [subtract_as_add]))) == 3001


def test_printer():
    x, total = given(2, name="x"), given(2, name="total")
    with origin("a\nb"):
        y = ops.accumulate(x * 2, "add", 0)
    assert format_graph(Graph.of([x], [y], [State(total, x, np.zeros(2, np.float32))])).split("\n") == [
        "%0: float32[2] = input 'x'",
        "%1: float32[2] = state 'total'",
        r"%2: float32[] = constant(2.0)  # 'a\nb'",
        r"%3: float32[2] = multiply(%0, %2)  # 'a\nb'",
        r"%4: float32[2] = accumulate(%3, combiner=add, axis=0)  # 'a\nb'",
        "%1 <- %0",
        "return %4",
    ]


@pytest.mark.parametrize(
    ("words", "build"),
    [
        ("listed twice", lambda x: Graph((x, x), (x,))),
        ("not a parameter", lambda x: Graph((-x,), ())),
        ("not an input", lambda x: Graph((), (-x,))),
        ("shape rule", lambda x: Graph((x,), (Value(ops.negative, Type(dtypes.float32, (4,)), (x,)),))),
        ("not known yet", lambda x: Graph((x,), (ops.iota(length=dims.Symbol("n", 1, 2).dim),))),
        ("changes its type", lambda x: Graph((), (), (State(x, ops.sum(x), np.zeros(3, np.float32)),))),
    ],
)
def test_verifier_finds(words, build):
    with pytest.raises(MalformedGraphError, match=words):
        verify(build(given(3)))
