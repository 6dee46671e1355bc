"""Index arithmetic, against NumPy's own views."""

import random

import numpy as np
import pytest
from support.graphs import given

from mindcc.codegen import indexing
from mindcc.ir import dims, ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph
from mindcc.ir.operator import View


def random_view(x, draw):
    match draw.randrange(5):
        case 0:
            return ops.transpose(x, draw.sample(range(x.rank), x.rank))
        case 1:
            first = draw.choice([size for size in range(1, x.size + 1) if x.size % size == 0])
            return ops.reshape(x, draw.sample([first, x.size // first, 1], 3))
        case 2:
            return ops.slice_axis(x, draw.randrange(x.rank), step=draw.choice((2, -1, -2)))
        case 3:
            return ops.broadcast(x, [2 if size == 1 else size for size in x.shape])
    return ops.windows(x, [min(2, x.shape[1])], [2], [1]) if x.rank == 3 else x


@pytest.mark.parametrize("seed", range(40))
def test_a_chain_of_views_reads_the_right_elements(seed):
    draw, x = random.Random(seed), given(4, 3, 6, dtype=np.int64)
    view = x
    for _ in range(4):
        view = random_view(view, draw)
    (expected,) = evaluate(Graph.of([x], [view]), [np.arange(72).reshape(x.shape)])
    counters = [indexing.counter(f"i{axis}", size) for axis, size in enumerate(view.shape)]
    value, index = view, tuple(counter.dim for counter in counters)
    while isinstance(value.op, View):
        value, index = value.args[0], indexing.source_index(value, index)
    offset = indexing.flatten(index, x.shape)
    for place in np.ndindex(*view.shape):
        assert dims.substitute(offset, dict(zip(counters, place, strict=True))) == expected[place]
    for axis, stride in enumerate(indexing.view_strides(view)):
        assert stride is None or (np.diff(expected, axis=axis) == stride).all()


@pytest.mark.parametrize("shape", [(2, 3, 5), (1, 7, 1, 4), (dims.Symbol("n", 1, 9).dim, 3, 4)])
def test_flatten_undoes_unflatten_without_dividing(shape):
    flat = indexing.counter("flat", dims.product(shape)).dim
    assert indexing.flatten(indexing.unflatten(flat, shape), shape) == flat


def test_strides_of_views():
    x = given(4, 3, 6)
    assert indexing.view_strides(ops.transpose(ops.flip(x, 1), (2, 0, 1))) == [1, 18, -6]
    assert indexing.view_strides(ops.reshape(ops.swap_axes(x, 0, 1), (12, 6))) == [None, 1]
