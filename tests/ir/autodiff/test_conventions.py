"""What finite differences cannot tell: slopes at kinks, zeros and overflows, and the rounding of half floats."""

import numpy as np
import pytest
from support.derivatives import geometry
from support.graphs import evaluated, given

from mindcc.ir import dtypes, ops
from mindcc.ir.autodiff import backward, gradients
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas import activations, arithmetic, losses
from mindcc.ir.ops.markers import stop_gradient, with_gradient


def slopes(function, x, dtype=np.float32):
    def gradient(x):
        y = function(x)
        return gradients([y], [ops.full(y.shape, 1, y.dtype)], [x])

    return evaluated(gradient, np.array(x, dtype))[0].tolist()


def pooled(x):
    return ops.pool(ops.reshape(x, (1, -1, 1)), combiner="maximum", **geometry((1,), ((0, 0),), window=(2,)))


def scattered_product(x):
    return ops.scatter(ops.full((2,), 2, x.dtype), ops.constant([0, 0, 1, 1]), x, 0, "multiply")


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (ops.relu, [-1, 0, 1], [0, 0, 1]),
        (ops.absolute, [-1, 0, 1], [-1, 0, 1]),
        (lambda x: ops.maximum(x, 0), [-1, 0, 1], [0, 0.5, 1]),
        (lambda x: ops.minimum(0, x), [-1, 0, 1], [1, 0.5, 0]),
        (activations.relu6, [0, 6, 7], [0, 1, 0]),
        (lambda x: activations.leaky_relu(x, 0.25), [-1, 0, 1], [0.25, 0.25, 1]),
        (lambda x: arithmetic.clamp(x, *(ops.scalar(n, x.dtype) for n in (0, 1))), [-1, 0, 1, 2], [0, 1, 1, 0]),
        (lambda x: ops.reduce(x, "maximum", 0), [2, 1, 2], [0.5, 0, 0.5]),
        (pooled, [1, 1, 1, 0], [1, 1, 1, 0]),
        (lambda x: ops.reduce(x, "multiply", 1), [[2, 0, 3], [0, 0, 3]], [[0, 6, 0], [0, 0, 0]]),
        (lambda x: ops.accumulate(x, "multiply", 0), [2, 0, 3], [1, 8, 0]),
        (scattered_product, [0, 3, 0, 0], [6, 0, 0, 0]),
        (lambda x: ops.power(x, ops.constant(np.float32([0, 1, 2]))), [0, 0, 0], [0, 1, 0]),
        (lambda x: ops.power(0, x), [1, 2], [0, 0]),
        (lambda x: activations.elu(x, 1.0), [1000, -1000], [1, 0]),
        (lambda x: ops.gelu(x, approximate=True), [1e10, -1e10], [1, 0]),
        (lambda x: ops.gelu(x, approximate=False), [1e10, -1e10], [1, 0]),
        (ops.softplus, [1000, -1000], [1, 0]),
        (lambda x: arithmetic.hypotenuse(x, x * 0), [0, 2], [0, 1]),
        (lambda x: arithmetic.x_log_y(x * 0, x), [0, 2], [0, 0]),
        (lambda x: losses.binary_cross_entropy(x, ops.constant(np.float32([0, 1]))), [0, 1], [1, -1]),
        (lambda x: losses.smooth_l1(x, 0), [-2, 3], [-1, 1]),
        (lambda x: x * stop_gradient(x), [2, 3], [2, 3]),
    ],
)
def test_slopes(function, x, expected):
    assert slopes(function, x) == expected


@pytest.mark.parametrize("dtype", dtypes.HALVES, ids=str)
def test_half_floats_accumulate_in_float32(dtype):
    """In their own type, a sum of ones stops growing at 2048 or 256."""
    count = 2304
    functions = [
        lambda x: ops.broadcast(x, (count,)),
        lambda x: ops.take(x, ops.full((count,), 0, dtypes.int64), 0),
        lambda x: ops.concat(*[x] * count, axis=0),
        lambda x: ops.trace_scan(lambda _: [x], [], [ops.iota(length=count)])[0],
    ]
    assert [slopes(function, [1], dtype) for function in functions] == [[count]] * len(functions)


def test_hooks_see_the_whole_cotangent_and_replace_it():
    def gradient(x):
        y = ops.sin(x)
        return backward([y * 2 + y], [ops.full((), 1, x.dtype)], [x], {y: lambda grad: grad * grad})

    assert evaluated(gradient, np.float32(0)) == [9]


def test_a_custom_gradient_works_inside_a_loop():
    def pullback(grads, inputs, outputs, wanted):
        return [grads[0] * (inputs[0] + outputs[0])]

    def function(x):
        return ops.trace_scan(lambda x, _: with_gradient([x * 2], [x], pullback), [x], [ops.iota(length=2)])[0]

    assert slopes(function, 1) == (1 + 2) * (2 + 4)


def test_what_has_no_influence_has_no_cotangent():
    x, unused = given(2), given(3)
    assert backward([ops.floor(x), x > 0, x], [x, None, None], [x, unused]) == [None, None]
    with pytest.raises(ShapeError, match=r"float32\[2\] must have that type"):
        backward([x], [unused], [x])
