"""Groups, schedules, subclasses and refusals of the optimizers of `nn`."""

import copy
import math

import numpy as np
import pytest
from support.training_cases import Watch, batch, bits, mlp, running, with_loss

import mindcc as ms
from mindcc import nn, ops


def ones(name, *shape):
    return ms.Parameter(np.ones(shape or (1,), "f"), name)


def moves(optimizer, gradient=1.0):
    before = [weight.asnumpy().copy() for weight in optimizer.parameters]
    optimizer([ops.ones_like(weight) * gradient for weight in optimizer.parameters])
    return [float((old - new.asnumpy()).mean()) for old, new in zip(before, optimizer.parameters, strict=True)]


@pytest.mark.parametrize("make", [nn.SGD, nn.AdamWeightDecay])
def test_norms_decay_only_in_groups(make):
    def weights():
        return [ones("fc.bias"), ones("bn.gamma"), ones("bn.beta")]

    assert moves(make(weights(), 1.0, weight_decay=0.25), 0) == [0.25, 0, 0]
    assert moves(make([{"params": weights()}], 1.0, weight_decay=0.25), 0) == [0.25] * 3


def test_groups_have_their_own_rates_and_decays_in_the_given_order():
    a, b, c = map(ones, "abc")
    groups = [
        {"params": [a], "lr": [0.5, 0.25]},
        {"params": [b], "weight_decay": nn.WarmUpLR(1.0, 1)},
        {"params": [c], "lr": 2},
        {"order_params": [c, b, a]},
    ]
    optimizer = nn.SGD(groups, 0.125)
    assert [float(rate) for rate in optimizer.get_lr()] == [2, 0.125, 0.5]
    assert optimizer.get_lr_parameter(c).name == "learning_rate_group_2"
    assert moves(optimizer) == [2, 0.125, 0.5]
    assert moves(optimizer) == [2, 0.125 * (1 + 0.875), 0.25]


def test_centralization_takes_the_mean_out_of_wide_matrices_only():
    weights = [ones("wide", 2, 16, 3), ones("narrow", 2, 15), ones("vector", 16)]
    gradients = [np.random.default_rng(0).normal(size=weight.shape).astype("f") for weight in weights]
    nn.SGD([{"params": weights, "grad_centralization": True}], 1.0)(list(map(ms.Tensor, gradients)))
    gradients[0] -= gradients[0].mean((1, 2), keepdims=True)
    for weight, gradient in zip(weights, gradients, strict=True):
        np.testing.assert_allclose(1 - weight.asnumpy(), gradient, atol=1e-6)


def test_a_weight_that_is_frozen_later_stays():
    optimizer = nn.SGD([ones("a"), ones("b")], 0.5, weight_decay=1.0)
    optimizer.parameters[0].requires_grad = False
    assert moves(optimizer) == [0, 1]


CURVES = [
    (nn.ExponentialDecayLR(0.1, 0.5, 3), lambda t: 0.1 * 0.5 ** (t / 3)),
    (nn.ExponentialDecayLR(0.1, 0.5, 3, True), lambda t: 0.1 * 0.5 ** (t // 3)),
    (nn.NaturalExpDecayLR(0.1, 0.5, 3), lambda t: 0.1 * math.exp(-0.5 * t)),
    (nn.NaturalExpDecayLR(0.1, 0.5, 3, True), lambda t: 0.1 * math.exp(-0.5 * (t - t % 3))),
    (nn.InverseDecayLR(0.1, 0.5, 3, True), lambda t: 0.1 / (1 + 0.5 * (t // 3))),
    (nn.CosineDecayLR(0.01, 0.1, 5), lambda t: 0.01 + 0.045 * (1 + math.cos(math.pi * min(t, 5) / 5))),
    (nn.PolynomialDecayLR(0.1, 0.01, 5, 0.5), lambda t: 0.01 + 0.09 * max(1 - t / 5, 0) ** 0.5),
    (nn.PolynomialDecayLR(0.1, 0.01, 3, 2.0, True), lambda t: 0.01 + 0.09 * (1 - t / (t + -t % 3 or 3)) ** 2),
    (nn.WarmUpLR(0.1, 4), lambda t: 0.1 * min(t, 4) / 4),
]


@pytest.mark.parametrize("is_compiled", [False, True])
def test_schedules(is_compiled):
    rates = ms.jit(lambda step: [cell(step) for cell, _ in CURVES])
    with running(is_compiled):
        for step in range(10):
            found = list(map(float, rates(ms.Tensor(step, ms.int32))))
            assert found == pytest.approx([formula(step) for _, formula in CURVES], rel=1e-5)


def test_lists_change_once_an_epoch():
    assert nn.piecewise_constant_lr([1, 3], [0.5, 0.25]) == [0.5, 0.25, 0.25]
    assert nn.exponential_decay_lr(1.0, 0.25, 5, 2, 2) == [1, 1, 0.5, 0.5, 0.25]
    assert nn.natural_exp_decay_lr(1.0, 1.0, 3, 2, 2) == pytest.approx([1, 1, 1 / math.e])
    assert nn.inverse_decay_lr(1.0, 2.0, 3, 2, 2) == [1, 1, 0.5]
    assert nn.cosine_decay_lr(0.0, 1.0, 4, 1, 2) == pytest.approx([1, 0.5, 0, 0])
    assert nn.polynomial_decay_lr(1.0, 0.0, 4, 1, 2, 2.0) == [1, 0.25, 0, 0]
    assert nn.warmup_lr(1.0, 4, 1, 2) == [0, 0.5, 1, 1]


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_step_past_the_end_of_a_list_raises_and_changes_nothing(is_compiled):
    net = mlp()
    step = nn.TrainOneStepCell(with_loss(net), nn.Adam(net.trainable_params(), [0.1, 0.2]))
    with running(is_compiled):
        step(*batch()), step(*batch())
        before = bits(step)
        for _ in range(2):
            with pytest.raises(RuntimeError, match="ended, after 2 steps"):
                step(*batch())
        assert bits(step) == before
        step.optimizer.global_step.set_data(0)
        step(*batch())


def test_a_new_rate_needs_no_compilation(monkeypatch):
    watch, optimizer = Watch(monkeypatch), nn.SGD([ones("w")], 1.0)
    step = ms.jit(optimizer)
    for rate in (0.5, 2.0, 4.0):
        ops.assign(optimizer.learning_rate, rate)
        step([ms.Tensor([1.0])])
    assert (float(optimizer.parameters[0]), watch.traces) == (-5.5, 1)


class SignDescent(nn.Optimizer):
    def construct(self, gradients):
        gradients, rate = self.scale_grad(self.decay_weight(gradients)), self.get_lr()
        self.assignadd(self.global_step, self.global_step_increase_tensor)
        return self.hyper_map(lambda w, g: ops.assign_sub(w, rate * ops.sign(g)), self.parameters, gradients)


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_subclass(is_compiled):
    optimizer = SignDescent([1.0, 0.25], [ones("w", 2)])
    step, gradients = ms.jit(optimizer), (ms.Tensor([3.0, -0.1]),)
    with running(is_compiled):
        step(gradients), step(gradients)
        with pytest.raises(RuntimeError, match="ended"):
            step(gradients)
    assert optimizer.parameters[0].tolist() == [-0.25, 2.25]


def test_a_copy_goes_its_own_way():
    optimizer = nn.Momentum([ones("w")], [1.0, 1.0], 0.5)
    moves(optimizer)
    twin = copy.deepcopy(optimizer)
    assert moves(twin) == moves(optimizer) == [1.5]
    with pytest.raises(RuntimeError, match="ended"):
        moves(twin)


W = ones("w", 2)


@pytest.mark.parametrize(
    ("mistake", "kind", "message"),
    [
        (lambda: nn.SGD([]), ValueError, "empty"),
        (lambda: nn.SGD(mlp()), TypeError, "trainable_params"),
        (lambda: nn.SGD([ms.Tensor(1.0)]), TypeError, "Parameters"),
        (lambda: nn.SGD([ms.Parameter([1])]), TypeError, "Int64"),
        (lambda: nn.SGD([W], -0.1), ValueError, "learning_rate"),
        (lambda: nn.SGD([W], math.nan), ValueError, "learning_rate"),
        (lambda: nn.SGD([W], "0.1"), TypeError, "learning_rate"),
        (lambda: nn.SGD([W], []), ValueError, "empty"),
        (lambda: nn.SGD([W], nesterov=True), ValueError, "momentum"),
        (lambda: nn.SGD([W], loss_scale=math.inf), ValueError, "finite"),
        (lambda: nn.Adam([W], beta1=1.0), ValueError, "below 1"),
        (lambda: nn.Adam([W], use_lazy=True), NotImplementedError, "use_lazy"),
        (lambda: nn.SGD([{"params": [W]}, {"params": [W]}]), ValueError, "twice"),
        (lambda: nn.SGD([{"params": [W], "rate": 1}]), ValueError, "rate"),
        (lambda: nn.SGD([{"params": [W]}, W]), TypeError, "not both"),
        (lambda: nn.SGD([{"params": [W]}, {"order_params": [ones("v")]}]), ValueError, "v, w"),
        (lambda: nn.SGD([W])(()), ValueError, "got 0 gradients"),
        (lambda: nn.SGD([W])(W), TypeError, "tuple"),
        (lambda: nn.AdamWeightDecay([W])([ms.Tensor([1.0])]), ValueError, r"'w' has the shape \(2,\)"),
        (lambda: nn.piecewise_constant_lr([2, 2], [0.1, 0.1]), ValueError, "milestone"),
        (lambda: nn.CosineDecayLR(0.2, 0.1, 5), ValueError, "max_lr"),
    ],
)
def test_refusals(mistake, kind, message):
    with pytest.raises(kind, match=message) as caught:
        mistake()
    assert isinstance(caught.value, ms.Error)
