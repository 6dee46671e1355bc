"""`grad` and its relatives, against derivatives worked out by hand."""

import copy

import numpy as np
import pytest

import mindcc as ms
from mindcc import ops
from mindcc._tensor import trees
from mindcc._tracing.cell import Cell

X, Y, W = np.float32([[1, 2], [3, -4], [0.5, 2]])


@pytest.fixture(params=["eager", "jit"])
def run(request):
    return (lambda f, *args: f(*args)) if request.param == "eager" else (lambda f, *args: ms.jit(f)(*args))


def tensors():
    return ms.Tensor(X), ms.Tensor(Y)


def assert_tree(found, expected):
    leaves, structure = trees.flatten(found)
    assert structure == trees.flatten(expected)[1]
    for got, wanted in zip(leaves, trees.leaves(expected), strict=True):
        if isinstance(got, ms.Tensor):
            np.testing.assert_allclose(got.asnumpy(), np.asarray(wanted, np.float32), rtol=1e-5, strict=True)
        else:
            assert got == wanted


class Scale(Cell):
    def __init__(self):
        super().__init__()
        self.w, self.unused = ms.Parameter(W), ms.Parameter(W)
        self.calls = ms.Parameter(0.0, requires_grad=False)

    def construct(self, x, y=1):
        self.calls = self.calls + 1
        return x * self.w * y


def test_the_forms_of_the_result(run):
    net = Scale()
    weights, zero = net.trainable_params(), X * 0

    def forms(x, y):
        with_ids = ms.grad(net, (1, 0), weights, return_ids=True)(x, y)
        return {
            "first": ms.grad(net)(x, y=y),
            "lone position": ms.grad(net, (1,))(x, y),
            "lone weight": ms.grad(net, None, net.w)(x, y),
            "both": ms.value_and_grad(net, (0, 1), weights)(x, y),
            "ids": with_ids,
            "picked": (ms.get_grad(with_ids, 0), ms.get_grad(with_ids, net.w)),
            "aux": ms.grad(lambda a: (a * a, a * 3, "text"), has_aux=True)(x),
            "value and aux": ms.value_and_grad(lambda a: (a * a, a * 3), has_aux=True)(x),
            "several outputs": ms.grad(lambda a: (a * a, {"b": a * 3}, a > 0, 7))(x),
            "nested input": ms.grad(lambda pair: pair[0] * pair[1][0])((x, [y])),
            "one tensor twice": ms.grad(lambda a, b: a * a * b * x, (0, 1))(x, x),
            "sens": ms.grad(net, sens_param=True)(x, y),
            "all": ops.GradOperation(get_all=True)(net)(x, 2.0),
            "list": ops.GradOperation(get_by_list=True, sens_param=True)(net, ms.ParameterTuple(weights))(x, sens=3),
            "frozen": ms.grad(lambda a: a * net.calls, None, [net.calls])(x),
            "weight as input": ms.grad(net, 0, [net.w])(net.w),
        }

    assert_tree(
        run(forms, *tensors()),
        {
            "first": W * Y,
            "lone position": X * W,
            "lone weight": X * Y,
            "both": (X * W * Y, ((W * Y, X * W), (X * Y, zero))),
            "ids": (((1, X * W), (0, W * Y)), (("w", X * Y), ("unused", zero))),
            "picked": (W * Y, X * Y),
            "aux": (2 * X, (3 * X, "text")),
            "value and aux": ((X * X, 3 * X), 2 * X),
            "several outputs": 2 * X + 3,
            "nested input": (Y, [X]),
            "one tensor twice": (2 * X**3, X**3),
            "sens": W * Y,
            "all": (2 * W,),
            "list": (3 * X, zero),
            "frozen": (0,),
            "weight as input": (2 * W, (2 * W,)),
        },
    )
    assert net.calls.item() == 9


def test_higher_orders_and_other_modes(run):
    net = Scale()

    def pair(a, b):
        return a * a * b, (a + b).sum()

    def modes(x, y):
        value, pull_back, aux = ms.vjp(lambda a: (net(a) * a, a), x, weights=[net.w], has_aux=True)
        return {
            "third": ms.grad(ms.grad(ms.grad(lambda a: a**4)))(x),
            "inner and outer differ": ms.grad(lambda a: a * ms.grad(lambda b: a * b)(a))(x),
            "penalty": ms.grad(lambda a: ms.grad(net)(a) ** 2, None, net.w)(x),
            "vjp": (value, pull_back(y), pull_back(x)[0], aux),
            "jvp": ms.jvp(pair, (x, y), (y, x)),
            "hessian times vector": ms.jvp(ms.grad(lambda a: a**3), x, y)[1],
            "jacrev": ms.jacrev(pair, (0, 1))(x, y),
            "jacfwd": ms.jacfwd(pair, (0, 1))(x, y),
            "with aux": ms.jacfwd(pair, 1, has_aux=True)(x, y),
            "hessian": ms.jacfwd(ms.jacrev(lambda a: a.sum() ** 2 + (a**3).sum()))(x),
        }

    jacobians = (np.diag(2 * X * Y), np.diag(X * X)), (np.ones(2), np.ones(2))
    assert_tree(
        run(modes, *tensors()),
        {
            "third": 24 * X,
            "inner and outer differ": 2 * X,
            "penalty": 2 * W,
            "vjp": (X * X * W, ((2 * X * W * Y,), (X * X * Y,)), (2 * X * X * W,), X),
            "jvp": (pair(X, Y), (2 * X * Y * Y + X**3, (X + Y).sum())),
            "hessian times vector": 6 * X * Y,
            "jacrev": jacobians,
            "jacfwd": jacobians,
            "with aux": (np.diag(X * X), (X + Y).sum()),
            "hessian": 2 + np.diag(6 * X),
        },
    )


def test_vmap(run):
    net, batch = Scale(), np.float32([[1, 2], [3, 4], [5, 7]])

    def mapped(batch, y):
        return (
            ms.vmap(lambda a, b: (a.sum() * b, b), (0, None), (1, None))(batch, y),
            ms.vmap(lambda a: a - a.mean(), 1, 1)(batch),
            ms.vmap(ms.vmap(lambda a: a * a))(batch),
            ms.vmap(ms.grad(lambda a: net(a) ** 2, None, net.w))(batch),
            ms.grad(ms.vmap(lambda a: a.sum() ** 2))(batch),
        )

    sums = batch.sum(1, keepdims=True)
    assert_tree(
        run(mapped, ms.Tensor(batch), ms.Tensor(Y)),
        (((sums * Y).T, Y), batch - batch.mean(0), batch**2, 2 * batch**2 * W, 2 * sums * np.ones(2)),
    )


def test_stopping_and_writing(run):
    net = Scale()

    def detached(a):
        with ms._no_grad():
            square, view = a * a, a.reshape(2, 1)
        return square * a + view.reshape(2) + ops.stop_gradient((a, a))[1]

    def renormalising(a):
        before = net(a)
        with ms._no_grad():
            net.w[:] = net.w * 2
        return before + net(a * a)

    def in_place(a):
        a[0] = a[1] * 3
        return a * a

    def all_of_them(x, y):
        return ms.grad(detached)(x), ms.grad(renormalising, None, net.w)(x), ms.grad(in_place)(y), y

    assert_tree(run(all_of_them, *tensors()), (X * X, X + X * X, np.float32([0, -80]), np.float32([-12, -4])))
    assert_tree(net.w, 2 * W)


def test_python_sees_values_while_differentiating_eagerly():
    def halved_until_small(a):
        while a.sum().item() > 1:
            a = a / 2
        return a

    assert_tree(ms.grad(halved_until_small)(ms.Tensor(X)), np.float32([0.25, 0.25]))


def test_the_gradient_of_a_compiled_function_is_traced_once_for_each_closure():
    traces, factor = [], 2

    @ms.jit
    def scaled(a):
        traces.append(None)
        return a * a * factor

    slope = ms.grad(scaled)
    assert_tree([slope(x) for x in tensors()], [4 * X, 4 * Y])
    factor = 3
    assert_tree(slope(ms.Tensor(X)), 6 * X)
    assert len(traces) == 2


def test_an_eager_function_around_compiled_code_is_compiled_once(empty_cache):
    square = ms.jit(lambda a: a * a)
    slope, entries = ms.grad(lambda a, b: square(a) * b.sum().item()), []
    for b in X, X * 2:
        assert_tree(slope(ms.Tensor(Y), ms.Tensor(b)), 2 * Y * b.sum())
        entries.append(set(empty_cache.rglob("*.json")))
    assert entries[0] == entries[1] != set()


def test_captured_branches_and_loops(run):
    net = Scale()
    net.register_backward_hook(lambda cell, inputs, outputs: (inputs[0] * 10,))

    def winding(a):
        while a.abs().sum() < 6:
            a = net(a) if a[1] > 0 else a * a
        a.register_hook(lambda grad: grad * 2)
        with ms._no_grad():
            if a[0] > 100:
                return a * 0
        return a

    def stepping(a):
        while a.abs().sum() < 6:
            a = net(a) if a[1] > 0 else a * a
            a.register_hook(lambda grad: grad * 2)
        return a

    x = np.float32([1, -1.5])  # becomes x * x, then x * x * W, then x * x * W * W
    found = run(lambda x: (ms.grad(stepping, 0, net.w)(x), ms.grad(winding)(x)), ms.Tensor(x))
    assert_tree(found, ((1600 * x * W * W, (2 + 40) * x * x * W), 400 * x * W * W))


def test_a_copied_cell_differentiates_its_own_layers():
    holder = Cell()
    holder.net = Scale()
    holder.slope = ms.grad(holder.net)
    twin = copy.deepcopy(holder)
    twin.net.w.set_data(Y)
    assert_tree((holder.slope(ms.Tensor(X)), twin.slope(ms.Tensor(X))), (W, Y))


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda x: ms.grad(3), TypeError, "function or a cell"),
        (lambda x: ms.grad(abs, None), ValueError, "nothing to differentiate by"),
        (lambda x: ms.grad(abs, -1), ValueError, "position from 0 on"),
        (lambda x: ms.grad(abs, 1)(x), ValueError, "has 1 positional"),
        (lambda x: ms.grad(abs)(2.0), TypeError, "Only a Tensor"),
        (lambda x: ms.grad(abs)(ms.Tensor([1])), TypeError, "int64 has no gradient"),
        (lambda x: ms.grad(abs, None, [x]), TypeError, "must be a Parameter"),
        (lambda x: ms.grad(abs, has_aux=1), TypeError, "True or False"),
        (lambda x: ms.grad(abs, has_aux=True)(x), ValueError, "two or more outputs"),
        (lambda x: ms.grad(abs, sens_param=True)(x, ms.Tensor([1.0] * 3)), ValueError, r"shape \[3\]"),
        (lambda x: ms.vjp(abs, x)[1](x, x), ValueError, "2 entries for 1 outputs"),
        (lambda x: ms.get_grad(ms.grad(abs, return_ids=True)(x), 1), ValueError, "no gradient for 1"),
        (lambda x: ms.vmap(max)(x, ms.Tensor([1.0])), ValueError, "one length"),
        (lambda x: ms.vmap(abs, (0, 0))(x), ValueError, "tuple of 1"),
        (lambda x: ms.vmap(abs, 0, None)(x), ValueError, "out_axes cannot be None"),
        (lambda x: ms.vmap(lambda a: x.__setitem__(0, a))(x), NotImplementedError, "cannot be written"),
    ],
)
def test_bad_input(attempt, error, message):
    with pytest.raises(error, match=message) as raised:
        attempt(ms.Tensor(X))
    assert isinstance(raised.value, ms.Error) and "test_gradients.py" in str(raised.value)
