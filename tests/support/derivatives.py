"""Functions to differentiate, between them using every differentiable operator, and finite differences."""

import numpy as np
from support.verifier import verify

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.autodiff import gradients, recomputed
from mindcc.ir.errors import Fault
from mindcc.ir.evaluate import evaluate
from mindcc.ir.formulas import activations, arithmetic, indexing, losses, recurrent, reductions
from mindcc.ir.graph import Graph
from mindcc.ir.ops.markers import first_extreme, watch
from mindcc.ir.ops.pool_gradients import max_pool_grad, sum_pool_grad
from mindcc.ir.value import Type, Value, next_serial

N = 5
"""An axis of this length is also tried as a symbol."""


def geometry(strides, padding, dilations=None, **others):
    return {"strides": strides, "padding": padding, "dilations": dilations or (1,) * len(strides), **others}


def places(*rows):
    return ops.constant(np.array(rows))


def branch(a, b):
    condition, since = ops.sum(a) > ops.sum(b), next_serial()
    return ops.trace_cond(condition, [ops.sin(a) * b, a], [b * b, b], since)


def measuring_branch(a, b):
    condition, since = ops.sum(a * a) > 0, next_serial()
    return ops.trace_cond(condition, [ops.sum(ops.sin(indexing.masked_select(a * b, a > 0)))], [ops.sum(b)], since)


def recurrence(h, x, w, b):
    def step(h, count, x):
        h = ops.tanh(ops.cast(count, h.dtype) * 0.1 + h @ ops.swap_axes(w, 0, 1) + x @ (w * w) + b)
        return h, count + 1, h * h, w

    h, _, *stacks = ops.trace_scan(step, [h, ops.scalar(0, dtypes.int64)], [x])
    return h, *stacks


def late_dependence(x, w):
    start = ops.full(w.shape, 1, w.dtype)
    return ops.trace_scan(lambda a, b, x: (a * b + x, ops.sin(b * w)), [start, start], [x])[0]


def nested_scans(x, w):
    def row(total, row):
        since = next_serial()
        (inner,) = ops.trace_scan(lambda total, cell: [ops.sin(total * w + cell)], [total], [row])
        return ops.trace_cond(ops.sum(row) > 0, [inner], [total * w], since)

    return ops.trace_scan(row, [w], [x])


def measuring_scan(x, w):
    return ops.trace_scan(lambda a, x: [ops.sum(ops.sin(indexing.masked_select(x * w, x > 0) + a))], [w], [x])


def growth(x, w):
    def turn(_, x):
        x = x * (w * w + 1.3)
        return ops.sum(x * x) < 200, x

    return ops.trace_while(turn, [ops.sum(x * x) < 200, x])[1]


def recomputing(x, w):
    for _ in range(2):
        since = next_serial()
        (x,) = recomputed([ops.tanh(ops.sin(x @ w) @ w)], since)
    return x


def _unary(op):
    return (lambda x: op(ops.tanh(x) * 0.4 + (1.5 if op is ops.acosh else 0.5))), (N, 3)


def _pool(combiner, window, *settings):
    return lambda x: ops.pool(x, combiner=combiner, window=window, **geometry(*settings))


def _scatter(combiner):
    indices = places([0, 3, 1], [0, -1, 9], [2, 3, 1])
    return (lambda x, updates: ops.scatter(x, indices, updates, 0, combiner)), (4, 3), (3, 3)


def _max_pool_grad(grad, x):
    settings = geometry((2,), ((1, 0),), window=(3,))
    return max_pool_grad(grad, x, ops.pool(x, combiner="maximum", **settings), **settings)


_UNARY = "sqrt exp expm1 log log1p sigmoid erf erfc sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
_COMBINERS = ("add", "multiply", "maximum", "minimum")
_STRIDED = geometry((2, 1), ((1, 0), (2, 1)), (1, 2), groups=2)

CASES = {
    **{name: _unary(getattr(ops, name)) for name in _UNARY.split()},
    **{name: (getattr(ops, name), (N, 3)) for name in ("negative", "absolute", "relu", "silu", "softplus")},
    **{
        name: (getattr(ops, name), (N, 1), (3,))
        for name in ("add", "subtract", "multiply", "divide", "fmod", "maximum", "minimum", "atan2")
    },
    "power": (lambda a, b: [ops.power(a * a + 0.5, b), ops.power(a, 3)], (N, 3), ()),
    "clamp": (lambda x, low: [arithmetic.clamp(x, low, low + 1), activations.relu6(x * 6)], (N, 3), (3,)),
    "where": (lambda a, b: ops.where(a > 0, a * a, b), (N, 3), (3,)),
    "cast": (lambda x: ops.cast(ops.cast(x, dtypes.float64) * 2, x.dtype) * ops.cast(x > 0, x.dtype), (N,)),
    "steps": (lambda x: [x * op(x * 3) for op in (ops.floor, ops.ceil, ops.trunc, ops.rint)], (N,)),
    "watch": (lambda x: watch(x) * x, (N,)),
    "gelu": (lambda x: [ops.gelu(x, approximate=flag) for flag in (False, True)], (N, 3)),
    "softmax": (lambda x: [ops.softmax(x, axis=0), ops.softmax(x, axis=-1)], (N, 3)),
    "log_softmax": (lambda x: ops.log_softmax(x, axis=1), (N, 3, 2)),
    "layer norm": (lambda x, w: ops.standardize(x, axes=(1,), epsilon=1e-3) * w, (N, 6), (6,)),
    "batch norm": (lambda x, w: ops.standardize(x, axes=(0, 2), epsilon=1e-3) * w, (N, 3, 2), (3, 1)),
    "views": (lambda x: ops.broadcast(ops.reshape(ops.transpose(x, (2, 0, 1)), (-1, 1)), (2, x.size, 2)), (N, 2, 3)),
    "slices": (
        lambda x: [ops.slice_axis(ops.slice_axis(x, 0, 1, None, 2), 1, None, None, step) for step in (-3, -1, 2, 9)],
        (N, 7),
    ),
    "reversed slice": (lambda x: [ops.slice_axis(x, 0, step=-2), ops.slice_axis(x, 0, 3)], (N, 2)),
    "split": (lambda x: [ops.narrow(x, 1, *span) for span in ((1, 2), (4, 2), (1, 2), (2, 3), (0, 0))], (N, 7)),
    "pad": (lambda x, fill: ops.pad(x, fill, widths=[(1, 2), (-1, 1)]), (N, 3), ()),
    "concat": (lambda a, b: ops.concat(a, b, a, axis=0), (N, 3), (2, 3)),
    "windows": (lambda x: ops.windows(x, (3, 2), (2, 3), (1, 2)), (2, N, 7, 2)),
    "first extreme": (lambda x: first_extreme(x, "maximum", (0, 2)), (N, 3, 2)),
    **{f"reduce {name}": (lambda x, name=name: ops.reduce(x, name, (0, 2)), (N, 3, 2)) for name in _COMBINERS},
    **{f"accumulate {name}": (lambda x, name=name: ops.accumulate(x, name, 1), (2, N)) for name in _COMBINERS},
    "take": (lambda x: ops.take(x, places([0, -1], [0, 9]), 0), (N, 3)),
    "pick": (lambda x: ops.gather(x, places([0], [-1], [9]), 1), (3, N)),
    "broadcast gather": (lambda x: ops.gather(x, places([0, 1], [1, 1], [2, 0]), 1), (1, 3)),
    **{f"scatter {name}": _scatter(name) for name in (None, *_COMBINERS)},
    "masked select": (lambda x: ops.sum(ops.sin(indexing.masked_select(x, x > 0))), (N, 3)),
    "sort": (lambda x: indexing.top_k(x, 2, 1)[0], (N, 4)),
    "matmul": (ops.matmul, (N, 4), (4, 3)),
    "matmul vectors": (lambda a, v: [a @ v, v @ ops.swap_axes(a, 0, 1), v @ v], (N, 4), (4,)),
    "dense": (lambda x, w: x @ ops.swap_axes(w, 0, 1), (N, 2, 4), (3, 4)),
    "matmul broadcast": (ops.matmul, (N, 1, 2, 4), (3, 4, 2)),
    "attention scores": (lambda q, k: q @ ops.swap_axes(k, 1, 2), (2, N, 4), (2, N, 4)),
    "conv": (lambda x, w: ops.conv(x, w, **_STRIDED), (2, N, 4, 4), (3, 2, 2, 2)),
    "conv 1-D": (lambda x, w: ops.conv(x, w, **geometry((3,), ((0, 0),))), (N, 9, 2), (2, 2, 3)),
    "depthwise": (lambda x, w: ops.conv(x, w, **geometry((1, 1), ((1, 1),) * 2, groups=2)), (N, 3, 3, 2), (3, 3, 1, 2)),
    "conv_input_grad": (lambda y, w: ops.conv_input_grad(y, w, image=(6, 4), **_STRIDED), (N, 3, 5, 2), (3, 2, 2, 2)),
    "overlong transposed conv": (
        lambda y, w: ops.conv_input_grad(y, w, image=(11,), **geometry((2,), ((1, 1),), (3,))),
        (N, 3, 2),
        (2, 2, 2),
    ),
    "conv_weight_grad": (
        lambda x, y: ops.conv_weight_grad(x, y, window=(3, 2), **_STRIDED),
        (N, 6, 3, 4),
        (N, 3, 4, 2),
    ),
    **{f"pool {name}": (_pool(name, (3, 2), (2, 1), ((1, 1), (1, 0)), (1, 2)), (2, N, 4, 2)) for name in _COMBINERS},
    **{
        f"tiling pool {name}": (_pool(name, (2, 2), (2, 2), ((0, 0),) * 2), (2, N, 4, 3)) for name in ("add", "maximum")
    },
    **{f"sparse pool {name}": (_pool(name, (2,), (3,), ((0, 0),)), (N, 9, 2)) for name in ("add", "maximum")},
    **{
        f"global pool {name}": (_pool(name, (3, 2), (1, 1), ((0, 0),) * 2), (N, 3, 4, 2)) for name in ("add", "maximum")
    },
    "max_pool_grad": (_max_pool_grad, (N, 3, 2), (N, 6, 2)),
    "sum_pool_grad": (lambda y: sum_pool_grad(y, image=(6,), **geometry((2,), ((1, 0),), window=(3,))), (N, 3, 2)),
    "activations": (
        lambda x: [activations.selu(x), activations.mish(x), activations.hard_swish(x * 3), activations.celu(x, 0.5)],
        (N, 3),
    ),
    "norms": (lambda x: [reductions.norm(x, order, 1, False) for order in (1, 2, 3, np.inf)], (N, 3)),
    "log_sum_exp": (lambda x: [reductions.log_sum_exp(x, 1, False), arithmetic.log_add_exp(x, x * 2)], (N, 3)),
    "cross entropy": (
        lambda x: losses.negative_log_likelihood(ops.log_softmax(x, axis=1), places(0, 2, 1), None, "mean", 1, 0.1)[0],
        (3, N),
    ),
    "cond": (lambda a, b: [*branch(a, b), *branch(b, a)], (N,), (N,)),
    "cond with a measured size": (measuring_branch, (N,), (N,)),
    "scan": (recurrence, (2, 3), (N, 2, 3), (3, 3), (3,)),
    "scan whose carry depends late": (late_dependence, (N, 3), (3,)),
    "nested scans": (nested_scans, (N, 3), ()),
    "scan with a measured size": (measuring_scan, (3, N), ()),
    "lstm": (recurrent.lstm, (N, 2, 3), (2, 2), (2, 2), (8, 3), (8, 2), (8,)),
    "while_loop": (growth, (N,), ()),
    "while_loop without a turn": (lambda x, w: growth(x * x + 20, w), (N,), ()),
    "checked": (lambda x: ops.checked(x, x < 1e9, Fault("value", "Too large.")) * x, (N, 3)),
    "recomputed": (recomputing, (N, 3), (3, 3)),
}


def arrays_for(name, dtype=np.float64):
    rng = np.random.default_rng(list(name.encode()))
    return [np.asarray(rng.standard_normal(shape), np.float32).astype(dtype) for shape in CASES[name][1:]]


def inputs_for(arrays, symbolic=False):
    n = dims.Symbol("n", N - 2, N + 2).dim if symbolic else N
    return [ops.parameter(Type(x.dtype, tuple(n if size == N else size for size in x.shape))) for x in arrays]


def listed(outputs):
    return [outputs] if isinstance(outputs, Value) else list(outputs)


def scalar_of(function):
    """A number that depends on every element that `function` gives, each in another way."""

    def loss(*inputs):
        total = 0
        for at, output in enumerate(listed(function(*inputs))):
            ramp = ops.cast(ops.reshape(ops.iota(length=output.size), output.shape), output.dtype)
            total = ops.sum(ops.sin(ramp * 1.7 + (at + 1)) * output) + total
        return total

    return loss


def gradient_of(function):
    def gradient(*inputs):
        loss = scalar_of(function)(*inputs)
        return gradients([loss], [ops.scalar(1, loss.dtype)], inputs)

    return gradient


def traced(function, arrays, symbolic=False):
    inputs = inputs_for(arrays, symbolic)
    graph = Graph.of(inputs, listed(function(*inputs)))
    verify(graph)
    return graph


def assert_slopes(function, arrays, found, tolerance):
    """`found` is the gradient of `scalar_of(function)`, by central differences along random directions in float64."""
    arrays, rng, step = [x.astype(np.float64) for x in arrays], np.random.default_rng(0), 1e-6
    graph = traced(scalar_of(function), arrays)
    assert [x.shape for x in found] == [x.shape for x in arrays]
    for at, grad in enumerate(found):
        for direction in rng.standard_normal((2, *grad.shape)):
            ends = [[*arrays[:at], arrays[at] + sign * step * direction, *arrays[at + 1 :]] for sign in (1, -1)]
            (high,), (low,) = (evaluate(graph, end) for end in ends)
            terms = grad.astype(np.float64) * direction
            assert abs(terms.sum() - (high - low) / (2 * step)) <= tolerance * (1 + np.linalg.norm(terms)), at
