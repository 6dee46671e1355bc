"""`bprop`, backward hooks and recomputation."""

from contextlib import nullcontext

import numpy as np
import pytest

import mindcc as ms
from mindcc import ops
from mindcc._tensor.operation import operation
from mindcc._tensor.random import draw
from mindcc._tracing.cell import Cell
from mindcc.ir.formulas.random import uniform

X, W = np.float32([[1, 2], [3, -4]])


@pytest.fixture(params=["eager", "jit"])
def wrap(request):
    return ms.jit if request.param == "jit" else lambda function: function


class Scale(Cell):
    def __init__(self):
        super().__init__()
        self.w = ms.Parameter(W)

    def construct(self, x):
        return x * self.w


def listed(*tensors):
    return [tensor.tolist() for tensor in tensors]


def test_bprop(wrap):
    class Pair(Cell):
        def construct(self, a, factor, b):
            return a * factor, b * 1, a.argmax()

        def bprop(self, a, factor, b, out, dout):
            return dout[0] * a * a + out[0], None, dout[1] + factor

    class Own(Scale):
        def __init__(self):
            super().__init__()
            self.internal_params = [self.w]

        def bprop(self, x, out, dout):
            return (dout * self.w * 2,), {self.w: dout * x * 3}

    pair, own = Pair(), Own()
    slope = ms.grad(lambda a, b: pair(a, 5, b)[0] * 2, (0, 1))

    @wrap
    def gradients(x):
        by_input, by_weight = ms.grad(own, 0, own.w)(x)
        return *slope(x, x), ms.grad(lambda a: slope(a, x)[0])(x), by_input, by_weight

    second = 4 * X + (X * X + 5 * X)  # `out` is differentiated by `bprop` again
    assert listed(*gradients(ms.Tensor(X))) == listed(2 * X * X + 5 * X, X * 0 + 5, second, 2 * W, 3 * X)


def test_hooks_change_gradients_until_they_are_removed(wrap):
    net, x = Scale(), ms.Tensor(X)
    gradient = wrap(ms.grad(net, 0, net.w))
    assert listed(*gradient(x)) == listed(W, X)
    handles = [
        net.register_backward_pre_hook(lambda cell, outputs: (outputs[0] * 2,)),
        net.register_backward_hook(lambda cell, inputs, outputs: (inputs[0] + outputs[0],)),
        net.w.register_hook(lambda grad: grad + 1),
        net.w.register_hook(lambda grad: grad * 10),
        x.register_hook(lambda grad: -grad),
    ]
    assert listed(*gradient(x)) == listed(-(2 * W + 2), (2 * X + 1) * 10)
    for handle in handles:
        handle.remove()
    assert listed(*gradient(x)) == listed(W, X)


def test_hooks_within_a_function(wrap):
    def late(a):
        inner = a * a
        early = inner * 3
        inner.register_hook(lambda grad: grad * grad)
        return early + inner

    def on_a_view(a):
        column = a.reshape(2, 1)
        column.register_hook(lambda grad: grad * 7)
        return column.reshape(1, 2)

    def operators(a):
        first, second = ops.HookBackward(lambda grads: grads[::-1])(a * 2, a * 3)
        return ops.InsertGradientOf(lambda grad: grad * 10)(first) + second

    functions = late, on_a_view, operators, lambda a: ms.recompute(on_a_view, a)
    found = wrap(lambda x: [ms.grad(function)(x) for function in functions])(ms.Tensor(X))
    assert listed(*found) == [[32, 64], [7, 7], [32, 32], [7, 7]]


def test_a_hook_sees_the_uses_of_its_tensor_and_no_others(wrap):
    def function(x):
        same, late = x.reshape(x.shape), x.reshape(2, 1)
        same.register_hook(lambda grad: grad * 10)
        total = (late * 100).sum()
        late.register_hook(lambda grad: grad * 2)
        return total + same.sum() + x.sum()

    assert wrap(ms.grad(function))(ms.Tensor(X)).tolist() == [211, 211]


@pytest.mark.parametrize("is_recomputed", [False, True])
def test_a_hook_that_would_miss_a_use_is_refused(is_recomputed, wrap):
    def function(x):
        column = x.reshape(2, 1)
        used = column * 2 if is_recomputed else column.reshape(1, 2)
        column.register_hook(lambda grad: grad * 7)
        return used

    gradient = ms.grad(lambda x: ms.recompute(function, x) if is_recomputed else function(x))
    mode = ms.eager() if wrap(gradient) is gradient else nullcontext()
    with mode, pytest.raises(ms.Error, match="would miss the earlier uses"):
        wrap(gradient)(ms.Tensor(X))
    if not is_recomputed:  # a record keeps each use apart
        assert gradient(ms.Tensor(X)).tolist() == [7, 7]


def test_a_backward_hook_runs_even_if_no_input_needs_a_gradient():
    net, seen = Scale(), []
    net.register_backward_hook(lambda cell, inputs, outputs: seen.append((cell, inputs, outputs[0].tolist())))
    ms.grad(lambda a: net(a) * 3, None, net.w)(ms.Tensor(X))
    assert seen == [(net, (None,), [3, 3])]


def test_a_compiled_hook_can_write_a_parameter_but_not_read_values():
    net, total = Scale(), ms.Parameter(X * 0)
    handle = net.w.register_hook(lambda grad: total.set_data(total + grad) * 0)
    step = ms.jit(ms.grad(net, None, net.w))
    assert listed(step(ms.Tensor(X)), step(ms.Tensor(X)), total) == listed(X * 0, X * 0, 2 * X)
    handle.remove()
    net.w.register_hook(lambda grad: print(grad.asnumpy()))
    with pytest.raises(ms.Error, match="only at run time"):
        step(ms.Tensor(X))


def test_recomputation_repeats_neither_writes_nor_random_draws(wrap):
    class Noisy(Scale):
        def __init__(self):
            super().__init__()
            self.calls = ms.Parameter(0, requires_grad=False)

        def construct(self, x):
            self.calls = self.calls + 1
            return (x * self.w * noise()) ** 2

    noise, results = operation(lambda: uniform(*draw(), (2,))), []
    for net in Noisy(), Noisy():
        if results:
            net.recompute()
        ms.manual_seed(0)
        value, gradients = wrap(ms.value_and_grad(lambda a, net=net: net(net(a)), 0, net.w))(ms.Tensor(X))
        results.append(listed(value, *gradients))
        assert net.calls.item() == 2
    np.testing.assert_allclose(*results, rtol=1e-5)


def test_bad_input():
    class Wrong(Cell):
        def construct(self, a, b):
            return a * b

        def bprop(self, a, b, out, dout):
            return self.answer(dout)

    net, x = Wrong(), ms.Tensor(X)
    for net.answer, message in [
        (lambda dout: (dout,), "gave 1 gradients, but must give 2"),
        (lambda dout: (dout, dout.reshape(2, 1)), r"gradient 1 has the shape \[2, 1\]"),
        (lambda dout: (dout, "text"), "must be a tensor"),
    ]:
        with pytest.raises(ms.Error, match=message):
            ms.grad(net)(x, x)
    with pytest.raises(ms.Error, match="no option output_recompute=True"):
        net.recompute(output_recompute=True)
