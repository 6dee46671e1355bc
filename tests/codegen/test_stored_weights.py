"""Weights take fewer bytes wherever that changes no result."""

import numpy as np
import pytest
from support.graphs import given, graph_of
from support.harness import Build, Case, Harness, assert_close

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.evaluate import evaluate

COUNT, DEPTH = 1100, 250


@pytest.mark.parametrize(
    ("dtype", "build"),
    [
        (dtypes.bfloat16, Build("avx2", "clang")),
        (dtypes.float16, Build("avx512", "gcc", "")),
        (dtypes.float32, Build("avx2", "gcc")),
    ],
)
def test_a_tied_table_is_stored_once_and_as_narrow_as_it_is(tmp_path, dtype, build):
    rng, rows = np.random.default_rng(0), dims.Symbol("rows", 1, 40)
    table = rng.standard_normal((COUNT, DEPTH), np.float32).astype(dtype).astype(np.float32)

    def model(ids):
        return ops.tanh(ops.take(ops.constant(table), ids, 0)) @ ops.constant(table.T.copy())

    graph = graph_of(model, given(rows.dim, dtype=dtypes.int64))
    calls = [([rng.integers(-COUNT - 99, COUNT + 99, n)], {rows: n}) for n in (1, 5, 40)]
    harness = Harness([Case(graph, calls, threads=2)], build, tmp_path)
    assert harness.programs[0].weight_bytes < 1.1 * table.size * dtype.itemsize
    for (inputs, sizes), (found,) in zip(calls, harness.run(0), strict=True):
        assert_close(found, evaluate(graph, inputs, sizes)[0], 2e-5, "")
