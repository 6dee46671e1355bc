"""Branches, loops, state and sizes that depend on the data, as `evaluate` runs them."""

import numpy as np
import pytest
from support.graphs import evaluated, given

from mindcc.ir import dims, ops
from mindcc.ir.errors import ShapeError
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph, State
from mindcc.ir.value import next_serial


@pytest.mark.parametrize(("start", "steps"), [(1, 0), (6, 8), (27, 111)])
def test_a_branch_within_a_loop(start, steps):
    def collatz(_, n, count):
        even, since = ops.equal(ops.fmod(n, 2), 0), next_serial()
        (n,) = ops.trace_cond(even, [n / 2], [n * 3 + 1], since)
        return n > 1, n, count + 1

    assert evaluated(lambda n: ops.trace_while(collatz, [n > 1, n, n * 0])[2], np.array(start)) == [steps]


@pytest.mark.parametrize("length", [0, 4])
def test_scan_carries_stacks_and_captures(length):
    def running(x, scale):
        return ops.trace_scan(lambda total, x: (total + x * scale, total), [scale], [x])

    total, before = evaluated(running, np.arange(length), np.array(10))
    assert [*before, total] == [10, 10, 20, 40, 70][: length + 1]


def test_state_is_a_further_input_and_output():
    x, total = given(), given()
    graph = Graph.of([x], [total], [State(total, total + x, np.zeros((), np.float32))])
    assert evaluate(graph, [np.float32(2), np.float32(5)]) == [5, 7]


def test_ranged_sizes_come_from_the_inputs():
    x = given(dims.Symbol("n", 1, 9).dim)
    assert evaluate(Graph.of([x], [ops.mean(x)]), [np.float32([1, 2, 6])]) == [3]


@pytest.mark.parametrize(("count", "kept"), [(-2, 0), (2, 2), (9, 3)])
def test_a_measured_size_is_held_within_its_bound(count, kept):
    (head,) = evaluated(lambda x, count: ops.narrow(x, 0, 0, ops.measure(count, 3)), np.arange(3), np.array(count))
    assert head.tolist() == list(range(kept))


def test_types_must_agree_across_branches_and_turns():
    flag, x = given(dtype=bool), given(3)
    with pytest.raises(ShapeError, match="two branches"):
        ops.trace_cond(flag, [x], [flag], next_serial())
    with pytest.raises(ShapeError, match="after one turn"):
        ops.trace_while(lambda flag, x: (flag, ops.sum(x)), [flag, x])
    with pytest.raises(ShapeError, match="cannot leave"):
        ops.trace_scan(lambda row: [ops.true_positions(row > 0)], [], [given(2, 3)])
