import numpy as np
import pytest
from support.derivatives import CASES, arrays_for, gradient_of, inputs_for, listed, traced
from support.graphs import given
from support.verifier import verify

from mindcc.ir import dims, ops
from mindcc.ir.batching import batched
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.evaluate import evaluate
from mindcc.ir.formulas.indexing import masked_select
from mindcc.ir.graph import Graph


@pytest.mark.parametrize("name", [name for name in CASES if name != "masked select"])
def test_a_batch_gives_what_its_examples_do(name):
    """For values and gradients, with each argument batched alone, and then all."""
    arrays = arrays_for(name)

    def function(*inputs):
        return [*listed(CASES[name][0](*inputs)), *gradient_of(CASES[name][0])(*inputs)]

    single, size = traced(function, arrays), dims.Symbol("size", 1, 4).dim
    for chosen in {*((at,) for at in range(len(arrays))), tuple(range(len(arrays)))}:
        examples = [[x * scale if at in chosen else x for at, x in enumerate(arrays)] for scale in (1, -0.8)]
        inputs = inputs_for(arrays)
        batches = {inputs[at]: given(size, *arrays[at].shape, dtype=np.float64) for at in chosen}
        graph = Graph.of([batches.get(x, x) for x in inputs], batched(function(*inputs), batches))
        verify(graph)
        stacked = [np.stack(xs) if at in chosen else xs[0] for at, xs in enumerate(zip(*examples, strict=True))]
        for found, *expected in zip(evaluate(graph, stacked), *(evaluate(single, x) for x in examples), strict=True):
            np.testing.assert_allclose(found, np.stack(expected), atol=1e-10)


def test_layers_need_no_loop():
    x, w = given(2, 6, 6, 3), given(3, 3, 3, 4)
    image = ops.relu(ops.conv(x, w, strides=(1, 1), padding=((1, 1),) * 2, dilations=(1, 1)))
    (result,) = batched([ops.softmax(ops.mean(image, (1, 2)), axis=-1)], {x: given(7, *x.shape)})
    assert ops.scan not in {value.op for value in Graph.of([], [result]).values}


def test_a_size_cannot_differ_between_examples():
    x = given(4)
    with pytest.raises(UnsupportedError, match="no size can depend on the data"):
        batched([ops.sum(masked_select(x, x > 0))], {x: given(3, 4)})
