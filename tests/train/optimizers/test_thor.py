"""THOR against its formulas in PyTorch."""

import numpy as np
import torch
from torch.nn import functional

import mindcc as ms
from mindcc import nn, train

RATE, DAMPING, MOMENTUM, SCALE, FREQUENCY = 0.05, 0.04, 0.9, 8.0, 2


def by_hand(weights, batches):
    weights = [torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in weights]
    moments, inverses = [0] * 3, {}
    for step, (x, labels) in enumerate(batches):
        x = torch.tensor(x).double()
        first = functional.conv2d(x, weights[0], stride=2, padding=1)
        second = (hidden := first.tanh().flatten(1)) @ weights[1].T
        loss = functional.cross_entropy(second + weights[2], torch.tensor(labels).long())
        *grads, by_first, by_second = torch.autograd.grad(loss, [*weights, first, second])
        patches = functional.unfold(x, 3, padding=1, stride=2).mT.flatten(0, 1)
        for at, (a, g) in enumerate([(patches, by_first.flatten(2).mT.flatten(0, 1)), (hidden.detach(), by_second)]):
            if step % FREQUENCY == 0:
                inverses[at] = [
                    (m + DAMPING**0.5 * torch.eye(len(m))).inverse() for m in (g.T @ g * len(x), a.T @ a / len(a))
                ]
            grads[at] = (inverses[at][0] @ grads[at].flatten(1) @ inverses[at][1]).reshape(grads[at].shape)
        moments = [MOMENTUM * moment + grad for moment, grad in zip(moments, grads, strict=True)]
        weights = [
            (weight - RATE * moment).detach().requires_grad_() for weight, moment in zip(weights, moments, strict=True)
        ]
    return [x.detach().numpy() for x in weights]


def test_steps(is_graph_mode):
    rng = np.random.default_rng(0)
    batches = [
        (rng.standard_normal((6, 2, 4, 4), np.float32), rng.integers(3, size=6, dtype=np.int32)) for _ in range(3)
    ]
    net, loss = (
        nn.SequentialCell(nn.Conv2d(2, 3, 3, 2, "pad", 1), nn.Tanh(), nn.Flatten(), nn.Dense(12, 3)),
        nn.CrossEntropyLoss(),
    )
    expected = by_hand([x.asnumpy().copy() for x in net.trainable_params()], batches)
    train.ConvertNetUtils().convert_to_thor_net(net)
    schedules = ms.Tensor([RATE] * 3), ms.Tensor([DAMPING] * 3)
    optimizer = nn.thor(net, *schedules, MOMENTUM, loss_scale=SCALE, batch_size=6, frequency=FREQUENCY)
    manager = ms.FixedLossScaleManager(SCALE, drop_overflow_update=False)
    model = train.ConvertModelUtils.convert_to_thor_model(None, net, loss, optimizer, loss_scale_manager=manager)
    model.train(1, batches)
    for found, wanted in zip(net.trainable_params(), expected, strict=True):
        np.testing.assert_allclose(found.asnumpy(), wanted, 1e-4, 1e-5)
