"""The evaluation of each operator against PyTorch, and what their constructors refuse."""

import numpy as np
import pytest
import torch
from support.graphs import case_of, evaluated, given, normal
from torch.nn import functional

from mindcc.ir import dims, ops
from mindcc.ir.errors import DTypeError, ModelError, ShapeError

X, Y = normal(3, 4, 5), normal(4, 1)
INDICES = np.random.default_rng(0).integers(0, 4, (3, 6, 5))
UNARY = "absolute acos acosh asin asinh atan atanh ceil cos cosh erf erfc exp expm1 floor log log1p negative sigmoid"
UNARY += " sin sinh sqrt tan tanh trunc"
BINARY = "add subtract multiply divide fmod maximum minimum atan2 less less_equal not_equal"
PAIRS = {
    "rint": (ops.rint, torch.round),
    "power": (lambda x: ops.power(x, 3), lambda x: x**3),
    "where": (lambda x: ops.where(x > 0, x, 2), lambda x: torch.where(x > 0, x, 2)),
    "cast": (lambda x: ops.cast(x * 9, np.int8), lambda x: (x * 9).to(torch.int8)),
    "silu": (ops.silu, functional.silu),
    "softplus": (ops.softplus, functional.softplus),
    "gelu": (lambda x: ops.gelu(x, approximate=True), lambda x: functional.gelu(x, approximate="tanh")),
    "softmax": (lambda x: ops.softmax(x, axis=1), lambda x: x.softmax(1)),
    "log_softmax": (lambda x: ops.log_softmax(x, axis=0), lambda x: x.log_softmax(0)),
    "norm": (lambda x: ops.standardize(x, axes=(1, 2), epsilon=1e-5), lambda x: functional.layer_norm(x, (4, 5))),
    "mean": (lambda x: ops.mean(x, (0, -1)), lambda x: x.mean((0, -1))),
    "product": (lambda x: ops.combine(x, "multiply", 1), lambda x: x.prod(1)),
    "accumulate": (lambda x: ops.accumulate(x, "maximum", 1), lambda x: x.cummax(1).values),
    "argsort": (lambda x: ops.argsort(ops.rint(x), 2, True), lambda x: x.round().argsort(stable=True, descending=True)),
    "position": (lambda x: ops.position_of(ops.rint(x), "minimum", 1), lambda x: x.round().argmin(1)),
    "pad": (
        lambda x: ops.pad(x, 7, widths=[(0, 0), (2, -1), (-2, 1)]),
        lambda x: functional.pad(x, (-2, 1, 2, -1), value=7),
    ),
    "slice": (lambda x: ops.slice_axis(x, 2, -2, -9, -2), lambda x: x[..., [3, 1]]),
    "stack": (lambda x: ops.stack([x, -x], -2), lambda x: torch.stack([x, -x], -2)),
    "windows": (lambda x: ops.windows(x, [2], [2], [1]), lambda x: x.unfold(1, 2, 2).transpose(2, 3)),
    "matmul": (lambda x: ops.swap_axes(x, 1, 2) @ x, lambda x: x.mT @ x),
    "gather": (lambda x: ops.gather(x, ops.constant(INDICES), 1), lambda x: x.gather(1, torch.tensor(INDICES))),
    "scatter": (
        lambda x: ops.scatter(x, ops.constant(INDICES), ops.constant(normal(3, 6, 5)), 1, "add"),
        lambda x: x.scatter_add(1, torch.tensor(INDICES), torch.tensor(normal(3, 6, 5))),
    ),
    "true_positions": (lambda x: ops.true_positions(x > 0), lambda x: (x > 0).flatten().nonzero()[:, 0]),
}
PAIRS |= {name: (getattr(ops, name), getattr(torch, name)) for name in UNARY.split()}


def assert_matches(actual, expected):
    torch.testing.assert_close(torch.tensor(actual.copy()), expected, equal_nan=True)


@pytest.mark.parametrize("name", PAIRS)
def test_function_of_one_tensor(name):
    ours, theirs = PAIRS[name]
    assert_matches(*evaluated(ours, X), theirs(torch.tensor(X)))


@pytest.mark.parametrize("name", BINARY.split())
def test_binary_operator_broadcasts(name):
    assert_matches(*evaluated(getattr(ops, name), X, Y), getattr(torch, name)(torch.tensor(X), torch.tensor(Y)))


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize(("stride", "padding", "dilation", "groups"), [(1, 0, 1, 1), (2, 1, 2, 2), (3, 2, 1, 4)])
def test_convolution_and_its_gradients(rank, stride, padding, dilation, groups):
    image, window, to_ours = (7, 6, 5)[:rank], (3, 2, 2)[:rank], (*range(2, rank + 2), 1, 0)
    x = torch.tensor(normal(2, 4, *image), dtype=torch.float64, requires_grad=True)
    w = torch.tensor(normal(8, 4 // groups, *window), dtype=torch.float64, requires_grad=True)
    y = getattr(functional, f"conv{rank}d")(x, w, None, stride, padding, dilation, groups)
    y.backward(y.sin())
    settings = {"strides": (stride,) * rank, "padding": ((padding,) * 2,) * rank, "dilations": (dilation,) * rank}
    settings["groups"] = groups

    def all_three(x, w, grad):
        by_input = ops.conv_input_grad(grad, w, image=image, **settings)
        return ops.conv(x, w, **settings), by_input, ops.conv_weight_grad(x, grad, window=window, **settings)

    operands = (x.movedim(1, -1), w.permute(to_ours), y.sin().movedim(1, -1))
    expected = (y.movedim(1, -1), x.grad.movedim(1, -1), w.grad.permute(to_ours))
    for actual, wanted in zip(evaluated(all_three, *(t.detach().numpy() for t in operands)), expected, strict=True):
        assert_matches(actual, wanted)


@pytest.mark.parametrize(
    ("window", "stride", "padding", "groups"),
    [(2, 2, 0, 1), (4, 2, 1, 2), (4, 2, 3, 1), (12, 6, 3, 4), (7, 5, 6, 2), (3, 5, 0, 1)],
)
def test_a_transposed_convolution_with_even_or_many_phases_is_one_convolution(window, stride, padding, groups):
    x, w = normal(2, 4, 5, 3), normal(4, 3, window, window)
    expected = functional.conv_transpose2d(
        *(torch.tensor(t).double() for t in (x, w)), None, stride, padding, 1, groups
    )
    settings = {"strides": (stride,) * 2, "padding": ((padding,) * 2,) * 2, "dilations": (1, 1), "groups": groups}

    def layer(x, w):
        return ops.conv_input_grad.function(x, w, image=tuple(expected.shape[2:]), **settings)

    operands = x.transpose(0, 2, 3, 1).astype(float), w.transpose(2, 3, 1, 0).astype(float)
    assert sum(value.op is ops.conv for value in case_of(layer, *operands).graph.values) == 1
    assert_matches(evaluated(layer, *operands)[0], expected.movedim(1, -1))


def test_a_fraction_is_not_silently_cut_to_an_integer():
    with pytest.raises(TypeError, match="fraction"):
        given(3, dtype=np.int32) * 0.5


@pytest.mark.parametrize("length", [0, dims.Symbol("n", 0, 5).dim])
def test_the_gradient_by_an_image_that_may_be_empty(length):
    settings = {"strides": (1,), "padding": ((1, 1),), "dilations": (1,)}
    assert ops.conv_input_grad(given(1, length + 1, 3), given(2, 4, 3), image=(length,), **settings).shape[1] == length


def test_an_index_out_of_range_reads_zero_and_writes_nothing():
    def both(x, indices):
        return ops.gather(x, indices, 0), ops.scatter(x, indices, indices, 0)

    read, written = evaluated(both, np.int64([5, 6, 7]), np.int64([-1, 3, -4, -(2**63), 0]))
    assert (read.tolist(), written.tolist()) == ([7, 0, 0, 0, 5], [0, 6, -1])


@pytest.mark.parametrize(
    ("error", "words", "build"),
    [
        (ShapeError, "do not broadcast", lambda: given(2, 3) + given(2)),
        (ShapeError, "inner sizes", lambda: given(2, 3) @ given(2, 3)),
        (ShapeError, "cannot be reshaped", lambda: ops.reshape(given(2, 3), (4, -1))),
        (ShapeError, "do not lie within", lambda: ops.narrow(given(5), 0, 3, 3)),
        (ShapeError, "does not exist", lambda: ops.sum(given(5), 1)),
        (DTypeError, "one element type", lambda: given(2) + given(2, dtype=np.int32)),
        (DTypeError, "does not take", lambda: ops.exp(given(2, dtype=np.int32))),
        (ModelError, "limit", lambda: ops.broadcast(given(), (1 << 20, 1 << 20))),
    ],
)
def test_refusals(error, words, build):
    with pytest.raises(error, match=words):
        build()
