"""On random graphs with checks and state, compiled code fails when the evaluation does, and keeps its state then."""

from collections import Counter

import numpy as np
import pytest
from support.cuda import HAS_GPU, STAND_IN
from support.graphs import given

import mindcc
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import compile_graph
from mindcc.ir import ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.formulas import arithmetic, indexing
from mindcc.ir.graph import Graph, State
from mindcc.ir.value import next_serial

SHAPE = (4, 600)  # large enough to be shared among threads


def grown(rng, values, depth):
    """`values`, and some more that follow from them. All are int64 of SHAPE."""
    values = list(values)

    def any_of():
        return values[rng.integers(len(values))]

    def small(x, count):
        return ops.fmod(ops.reshape(ops.section(x, (1, 5), (1, 1), (1, 1)), ()), count)

    def branch(a, b):
        condition, since = small(a, 2) > 0, next_serial()
        return ops.trace_cond(condition, *(grown(rng, [a, b], depth + 1)[-1:] for _ in range(2)), since)[0]

    def counted(a, b):
        return ops.trace_scan(lambda x, at: grown(rng, [x + at, b], depth + 1)[-1:], [a], [ops.iota(length=2)])[0]

    def open_ended(a, b):
        def turn(_, left, x):
            return [left > 1, left - 1, grown(rng, [x, b], depth + 1)[-1]]

        return ops.trace_while(turn, [small(b, 3) > 0, small(b, 3), a])[2]

    steps = [
        lambda a, b: a * 3 + b,
        lambda a, b: a + indexing.take(b, small(a, 5), 0),
        lambda a, b: indexing.scatter_slices(a, small(b, 5), small(b, 97), 0, "add"),
        lambda a, b: a + arithmetic.divide(b, small(a, 7)),
        lambda a, b: ops.concat(ops.narrow(a, 0, 1, 3), ops.narrow(b, 0, 0, 1), axis=0),
        *[branch, counted, open_ended] * (depth < 2),
    ]
    for _ in range(2 if depth else 6):
        values.append(steps[rng.integers(len(steps))](any_of(), any_of()))
    return values


@pytest.mark.parametrize(("target", "threads"), [("generic", 2), ("cuda", 1)])
@pytest.mark.parametrize("seeds", [range(5), pytest.param(range(5, 60), marks=pytest.mark.full)], ids=["few", "many"])
def test_compiled_fails_as_evaluated(target, threads, seeds, monkeypatch):
    if not HAS_GPU:
        monkeypatch.setenv("NVCC", str(STAND_IN))
    outcomes = Counter()
    for seed in seeds:
        rng = np.random.default_rng(seed)
        x, *kept = (given(*SHAPE, dtype=np.int64, name=name) for name in "xabc")
        made = grown(rng, [x, *kept], 0)[4:]
        state = [rng.integers(1, 99, SHAPE) for _ in kept]
        written = [State(old, made[rng.integers(len(made))], start) for old, start in zip(kept, state, strict=True)]
        graph = Graph.of([x], [made[-1], made[-2]], written)
        model = compile_graph(graph, TARGETS[target], threads)
        for inputs in rng.integers(-50, 50, (25, 1, *SHAPE)):
            try:
                first, second, *state = evaluate(graph, [*inputs, *state])
            except mindcc.Error:
                outcomes["failed"] += 1
                with pytest.raises((IndexError, ZeroDivisionError)):
                    model(*inputs)
            else:
                outcomes["passed"] += 1
                np.testing.assert_array_equal(model(*inputs), [first, second], f"seed {seed}")
            assert model.save_state()[24:-32] == b"".join(part.tobytes() for part in state), seed
    assert min(outcomes["failed"], outcomes["passed"]) > 10
