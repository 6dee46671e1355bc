"""Gradients against PyTorch's autograd, and optimizers against PyTorch's."""

import numpy as np
import torch
from support.operator_cases import (
    Case,
    each,
    one_of_each,
)
from support.tracing import floats, integers
from torch.nn import functional

X, GRAD, POSITIVE = floats(3, 4, 5) * 3, floats(3, 4, 5, low=-1, high=1), floats(3, 4, 5, low=0.1, high=0.9)
IMAGE, POOLED, VECTOR = floats(2, 3, 5, 7), floats(2, 3, 2, 3), floats(4, low=0.5, high=2)


def pullback(function, grad, *inputs):
    inputs = [torch.as_tensor(x).requires_grad_() for x in inputs]
    return torch.autograd.grad(function(*inputs), inputs, torch.as_tensor(grad))


def of_input(op_type, function, *further):
    return Case(op_type, [GRAD, X, *further], lambda grad, x, *_: pullback(function, grad, x))


def of_result(op_type, function, result_first=True, x=POSITIVE):
    y = function(torch.tensor(x)).numpy()
    expected = pullback(function, GRAD, x)
    return Case(op_type, [y, GRAD] if result_first else [GRAD, y], lambda *_: expected)


def stepped(optimizer, weight, gradient, state, **options):
    """The weight and its state after one step."""
    weight.grad = gradient
    optimizer = optimizer([weight], **options)
    optimizer.state[weight] = state
    optimizer.step()
    return [weight, *(value for name, value in optimizer.state[weight].items() if name != "step")]


def adam(weight, m, v, gradient):
    state = {"step": torch.tensor(1.0), "exp_avg": m, "exp_avg_sq": v}
    return stepped(torch.optim.Adam, weight, gradient, state, lr=0.1, betas=(0.9, 0.8), eps=0)


def adam_weight_decay(weight, m, v, gradient):
    state = {"step": torch.tensor(1e4), "exp_avg": m, "exp_avg_sq": v}  # so late that bias correction has died away
    return stepped(torch.optim.AdamW, weight, gradient, state, lr=0.1, betas=(0.9, 0.8), eps=0.01, weight_decay=0.2)


def sgd(weight, gradient, velocity, stat):
    state = {} if stat.any() else {"momentum_buffer": velocity}
    return *stepped(
        torch.optim.SGD, weight, gradient, state, lr=0.1, momentum=0.9, dampening=0.3, weight_decay=0.2
    ), stat * 0


CASES = [
    of_input("ReluGrad", torch.relu),
    of_input("ReLU6Grad", functional.relu6),
    of_input("SiLUGrad", functional.silu),
    of_input("SoftplusGrad", functional.softplus),
    of_input("HSigmoidGrad", functional.hardsigmoid),
    of_input("HSwishGrad", functional.hardswish),
    of_input("FastGeLUGrad", lambda x: x * torch.sigmoid(1.702 * x)),
    of_input("GeLUGrad", lambda x: functional.gelu(x, approximate="tanh"), X),
    of_result("SigmoidGrad", torch.sigmoid),
    of_result("TanhGrad", torch.tanh),
    of_result("SqrtGrad", torch.sqrt),
    of_result("RsqrtGrad", torch.rsqrt),
    of_result("ReciprocalGrad", torch.reciprocal),
    of_result("LogSoftmaxGrad", lambda x: x.log_softmax(-1)),
    of_result("SoftmaxBackward", lambda x: x.softmax(-1), result_first=False),
    of_result("EluGrad", functional.elu, result_first=False, x=X),
    Case("BiasAddGrad", [GRAD, 0], lambda grad: grad.sum((0, 2))),
    Case(
        "GatherDGradV2",
        [X, 1, integers(3, 4, 5, high=4), GRAD],
        lambda x, at, grad: pullback(lambda x: x.gather(1, at), grad, x),
    ),
    Case(
        "StridedSliceGrad",
        [floats(2, 5), X.shape, (1, 0), (2, 4), (1, 2), 0, 0, 0, 0, 1],
        lambda grad: pullback(lambda x: x[1, ::2], grad, X),
    ),
    Case(
        "SmoothL1LossGrad",
        [X, GRAD, floats(), 2.0, 1],
        lambda x, y, grad: pullback(lambda x: functional.smooth_l1_loss(x, y, beta=2), grad, x),
    ),
    Case(
        "BinaryCrossEntropyGrad",
        [POSITIVE, POSITIVE.round(), GRAD, None, 2],
        lambda x, y, grad: pullback(lambda x: functional.binary_cross_entropy(x, y, reduction="none"), grad, x),
    ),
    Case(
        "MaxPoolGrad",
        [IMAGE.round(), POOLED, POOLED, 3, 2],
        lambda x, _, grad: pullback(lambda x: functional.max_pool2d(x, 3, 2), grad, x),
    ),
    Case(
        "AvgPoolGrad",
        [IMAGE, POOLED, floats(2, 3, 3, 4), 3, 2, "same"],
        lambda x, _, grad: pullback(lambda x: functional.avg_pool2d(x, 3, 2, 1, count_include_pad=False), grad, x),
    ),
    *(
        Case(
            "BatchNormGrad",
            [GRAD, X, VECTOR, -VECTOR, VECTOR * 2, VECTOR, training],
            lambda grad, x, gamma, mean, variance, beta, training=training: pullback(
                lambda x, gamma, beta: functional.batch_norm(x, mean, variance, gamma, beta, training),
                grad,
                x,
                gamma,
                beta,
            ),
        )
        for training in (False, True)
    ),
    Case(
        "LayerNormGrad",
        [X, GRAD, X, X, floats(4, 5), 1, 1],
        lambda x, grad, _, __, gamma: pullback(
            lambda x, *weights: functional.layer_norm(x, (4, 5), *weights), grad, x, gamma, gamma * 0
        ),
    ),
    Case("Assign InplaceCopy", [X, GRAD], lambda _, new: new),
    Case("AssignAdd", [np.int32([3]), 1], lambda x: x + 1),
    Case("AssignSub", [X, GRAD], torch.sub),
    Case("Dropout", [X, 1.0], torch.clone),
    Case("ApplyGradientDescent", [X, 0.1, GRAD], lambda x, gradient: x - 0.1 * gradient),
    Case(
        "ApplyMomentum",
        [X, POSITIVE, 0.1, GRAD, 0.9],
        lambda x, v, gradient: stepped(
            torch.optim.SGD, x, gradient, {"momentum_buffer": v}, lr=0.1, momentum=0.9, nesterov=True
        ),
        {"use_nesterov": True},
    ),
    *(
        Case("SGD", [X, GRAD, 0.1, POSITIVE, 0.9, X * 0 + stat], sgd, {"dampening": 0.3, "weight_decay": 0.2})
        for stat in (0, 1)
    ),
    Case("Adam", [X, -GRAD, POSITIVE, 0.81, 0.64, 0.1, 0.9, 0.8, 0.0, GRAD], adam),
    Case("AdamWeightDecay", [X, -GRAD, POSITIVE, 0.1, 0.9, 0.8, 0.01, 0.2, GRAD], adam_weight_decay),
]


@each(CASES)
def test_matches_the_oracle(case):
    case.check()


@one_of_each(CASES)
def test_nonsense_is_refused(case):
    case.damage()
