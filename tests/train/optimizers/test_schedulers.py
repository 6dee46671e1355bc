"""The groups and schedulers of `experimental.optim`, against PyTorch's."""

import copy

import numpy as np
import pytest
import torch
from support.training_cases import Watch

import mindcc as ms
from mindcc.experimental import optim

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

EPOCHS = 25
CASES = [
    ("StepLR", (3, 0.5)),
    ("MultiStepLR", ([0, 2, 2, 9], 0.5)),
    ("ExponentialLR", (0.9,)),
    ("ConstantLR", (0.5, 4)),
    ("LinearLR", (0.25, 0.75, 6)),
    ("PolynomialLR", (7, 2.0)),
    ("CosineAnnealingLR", (6, 0.01)),
    ("CosineAnnealingWarmRestarts", (3, 2, 0.01)),
    ("CosineAnnealingWarmRestarts", (4,)),
    ("LambdaLR", ([lambda epoch: 1 / (1 + epoch), lambda epoch: 0.5],)),
    ("MultiplicativeLR", (lambda epoch: 1 - 0.01 * epoch,)),
    ("CyclicLR", (0.01, [0.1, 0.2], 3, 2)),
    ("CyclicLR", (0.01, 0.1, 3, None, "triangular2")),
    ("CyclicLR", (0.01, 0.1, 3, None, "exp_range", 0.9)),
    ("CyclicLR", (0.01, 0.1, 3, None, "triangular", 1.0, lambda cycle: 1 / cycle)),
]


def ours():
    return optim.SGD([{"params": [ms.Parameter([0.0], "a")]}, {"params": [ms.Parameter([0.0], "b")], "lr": 0.5}], 0.1)


def theirs():
    return torch.optim.SGD([{"params": [torch.zeros(1)]}, {"params": [torch.zeros(1)], "lr": 0.5}], 0.1)


def path(optimizer, schedulers, arguments=((),) * EPOCHS):
    rates = []
    for given in arguments:
        rates.append([float(group["lr"]) for group in optimizer.param_groups])
        for scheduler in schedulers:
            scheduler.step(*given)
    return rates


def compare(make, *arguments):
    found, wanted = (
        path(optimizer, make(module.lr_scheduler, optimizer), *arguments)
        for module, optimizer in ((optim, ours()), (torch.optim, theirs()))
    )
    np.testing.assert_allclose(found, wanted, 1e-6, 1e-12)
    return found


@pytest.mark.parametrize(("name", "options"), CASES)
def test_against_torch_and_resumed(name, options):
    rates = compare(lambda module, optimizer: [getattr(module, name)(optimizer, *options)])
    resumed = getattr(optim.lr_scheduler, name)(optimizer := ours(), *options, last_epoch=9)
    assert list(map(float, resumed.get_last_lr())) == pytest.approx(rates[10])
    np.testing.assert_allclose(path(optimizer, [resumed])[:15], rates[10:], 1e-6, 1e-12)


def test_two_at_once():
    compare(lambda module, x: [module.ExponentialLR(x, 0.9), module.StepLR(x, 4), module.CosineAnnealingLR(x, 40)])


def test_one_after_another():
    def make(module, x):
        parts = [module.LinearLR(x, 0.1, 1.0, 4), module.ConstantLR(x, 0.5, 2), module.CosineAnnealingLR(x, 20)]
        return [module.SequentialLR(x, parts, [4, 8])]

    compare(make)


@pytest.mark.parametrize("options", [("min", 0.5, 1, 0.1, "rel", 2, [0.02, 0]), ("max", 0.5, 2, 0.1, "abs")])
def test_plateau(options):
    metrics = np.random.default_rng(0).uniform(size=(EPOCHS, 1))
    rates = compare(lambda module, x: [module.ReduceLROnPlateau(x, *options)], metrics)
    assert rates[-1][1] < 0.2


def test_compiled_steps_follow_rates_for_free_and_other_options_by_tracing(monkeypatch):
    watch, optimizer = Watch(monkeypatch), ours()
    scheduler, step, weight = optim.lr_scheduler.StepLR(optimizer, 1, 0.5), ms.jit(optimizer), optimizer.parameters[1]
    gradients = ms.Tensor([1.0]), ms.Tensor([1.0])
    for _ in range(3):
        step(gradients)
        scheduler.step()
    optimizer.param_groups[1]["lr"] = 2
    step(gradients)
    assert (float(weight), watch.traces) == (-2.875, 1)
    optimizer.param_groups[1]["maximize"] = True
    step(gradients)
    assert (float(weight), watch.traces) == (-0.875, 2)


def test_a_group_added_to_a_copy():
    optimizer = copy.deepcopy(ours())
    optimizer.add_param_group({"params": (weight := ms.Parameter([0.0], "c")), "lr": 1.0, "momentum": 0.5})
    for _ in range(2):
        optimizer([ms.Tensor([1.0])] * 3)
    assert (float(weight), optimizer.group_start_id) == (-2.5, [0, 1, 2, 3])


def test_refusals():
    with pytest.raises(ms.Error, match="experimental"):
        optim.lr_scheduler.StepLR(ms.nn.SGD([ms.Parameter([0.0])]), 1)
    with pytest.raises(ms.Error, match="outside the compiled"):
        ms.jit(optim.lr_scheduler.StepLR(ours(), 1).step)()
    with pytest.raises(ValueError, match="betas"):
        optim.Adam([ms.Parameter([0.0])], betas=(0.9, 1.0))
    with pytest.raises(ValueError, match="lr"):
        ours().param_groups[0]["lr"] = -1.0
    with pytest.raises(ms.Error, match="but mindcc does not"):
        optim.Rprop  # noqa: B018
