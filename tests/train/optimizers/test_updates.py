"""Each optimizer against PyTorch or a statement in NumPy, and compiled against eager."""

from functools import partial

import numpy as np
import pytest
import torch
from support.training_cases import assert_close, running, snapshot

import mindcc as ms
from mindcc import nn
from mindcc.experimental import optim

STEPS, SHAPES = 8, [(3, 17), (5,), ()]
rng = np.random.default_rng(0)
WEIGHTS = [rng.normal(size=shape).astype("f") for shape in SHAPES]
GRADIENTS = [[rng.normal(size=shape).astype("f") for shape in SHAPES] for _ in range(STEPS)]


def parameters(dtype=ms.float32):
    return [ms.Parameter(ms.Tensor(weight, dtype), f"w{at}") for at, weight in enumerate(WEIGHTS)]


def by_torch(name, **options):
    weights = [torch.tensor(weight, dtype=torch.float64) for weight in WEIGHTS]
    optimizer = getattr(torch.optim, name)(weights, **options)
    for gradients in GRADIENTS:
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.grad = torch.tensor(gradient, dtype=torch.float64)
        optimizer.step()
    return [weight.numpy() for weight in weights]


def by_numpy(rule, **options):
    """`rule` takes a weight and its gradients, and yields the weight after each."""
    found = []
    for at, weight in enumerate(WEIGHTS):
        steps = rule(weight.astype(float), (gradients[at].astype(float) for gradients in GRADIENTS), **options)
        found.append(list(steps)[-1])
    return found


def adam(w, gradients, nesterov=False, amsgrad=False):
    m = v = top = 0
    for t, g in enumerate(gradients, 1):
        m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g
        top = np.maximum(top, v) if amsgrad else v
        w = w - 0.1 * (1 - 0.99**t) ** 0.5 / (1 - 0.9**t) * (0.9 * m + 0.1 * g if nesterov else m) / (top**0.5 + 0.1)
        yield w


def decoupled_adam(w, gradients, is_lamb=False):
    m = v = 0
    for t, g in enumerate(gradients, 1):
        m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g
        d = (m / (1 - 0.9**t) / ((v / (1 - 0.99**t)) ** 0.5 + 0.1) if is_lamb else m / (v**0.5 + 0.1)) + 0.2 * w
        w = w - 0.1 * d * (np.linalg.norm(w) / np.linalg.norm(d) if is_lamb else 1)
        yield w


def rms_prop(w, gradients, centered=False):
    s, mean, a = 1, 0, 0
    for t, g in enumerate(gradients, 1):
        s, mean = 0.9 * s + 0.1 * g * g, 0.9 * mean + 0.1 * g
        a = 0.5 * a + 0.1 / t * g / np.sqrt(s - centered * mean**2 + 0.1)
        yield (w := w - a)


def ada_max(w, gradients):
    m = u = 0
    for t, g in enumerate(gradients, 1):
        m, u = 0.9 * m + 0.1 * g, np.maximum(0.99 * u, abs(g))
        yield (w := w - 0.1 / (1 - 0.9**t) * m / (u + 0.1))


ADAM = {"learning_rate": 0.1, "beta2": 0.99, "eps": 0.1}
RMS = {"learning_rate": [0.1 / t for t in range(1, STEPS + 1)], "momentum": 0.5, "epsilon": 0.1}
SGD = {"lr": 0.1, "momentum": 0.9, "weight_decay": 0.1}
CASES = {
    "SGD": (nn.SGD, partial(by_torch, "SGD", lr=0.1)),
    "SGD dampened": (
        partial(nn.SGD, momentum=0.9, dampening=0.3, weight_decay=0.1),
        partial(by_torch, "SGD", dampening=0.3, **SGD),
    ),
    "SGD Nesterov": (
        partial(nn.SGD, momentum=0.9, nesterov=True, weight_decay=0.1),
        partial(by_torch, "SGD", nesterov=True, **SGD),
    ),
    "Momentum": (lambda p: nn.Momentum(p, 0.1, 0.9, 0.1), partial(by_torch, "SGD", **SGD)),
    "Momentum Nesterov": (
        lambda p: nn.Momentum(p, 0.1, 0.9, 0.1, use_nesterov=True),
        partial(by_torch, "SGD", nesterov=True, **SGD),
    ),
    "Momentum scaled": (lambda p: nn.Momentum(p, 0.4, 0.9, 0.025, loss_scale=4), partial(by_torch, "SGD", **SGD)),
    "Adam": (partial(nn.Adam, **ADAM), partial(by_numpy, adam)),
    "Adam Nesterov": (partial(nn.Adam, use_nesterov=True, **ADAM), partial(by_numpy, adam, nesterov=True)),
    "Adam AMSGrad": (partial(nn.Adam, use_amsgrad=True, **ADAM), partial(by_numpy, adam, amsgrad=True)),
    "AdamWeightDecay": (partial(nn.AdamWeightDecay, weight_decay=0.2, **ADAM), partial(by_numpy, decoupled_adam)),
    "Lamb": (partial(nn.Lamb, weight_decay=0.2, **ADAM), partial(by_numpy, decoupled_adam, is_lamb=True)),
    "AdaMax": (partial(nn.AdaMax, **ADAM), partial(by_numpy, ada_max)),
    "RMSProp": (partial(nn.RMSProp, **RMS), partial(by_numpy, rms_prop)),
    "RMSProp centered": (partial(nn.RMSProp, centered=True, **RMS), partial(by_numpy, rms_prop, centered=True)),
    "Adagrad": (
        lambda p: nn.Adagrad(p, 0.3, 0.1),
        partial(by_torch, "Adagrad", lr=0.1, initial_accumulator_value=0.3, eps=0),
    ),
    "Adadelta": (partial(nn.Adadelta, epsilon=0.01), partial(by_torch, "Adadelta", eps=0.01)),
}
for name, options in [
    ("SGD", {"momentum": 0.9, "dampening": 0.2, "maximize": True}),
    ("SGD", {"momentum": 0.9, "nesterov": True}),
    ("Adam", {"eps": 0.1}),
    ("Adam", {"betas": (0.0, 0.5), "amsgrad": True}),
    ("AdamW", {"eps": 0.1, "maximize": True}),
    ("Adamax", {"eps": 0.1}),
    ("RAdam", {"betas": (0.9, 0.99), "eps": 0.1}),
    ("RAdam", {}),
    ("Adagrad", {"lr_decay": 0.2, "initial_accumulator_value": 0.5, "eps": 0.1}),
    ("Adadelta", {"eps": 0.1}),
    ("RMSprop", {"eps": 0.1}),
    ("RMSprop", {"alpha": 0.9, "momentum": 0.5, "centered": True}),
]:
    CASES[f"optim.{name} {' '.join(options)}"] = (
        partial(getattr(optim, name), lr=0.1, weight_decay=0.1, **options),
        partial(by_torch, name, lr=0.1, weight_decay=0.1, **options),
    )


def run(optimizers, dtype=ms.float32):
    @ms.jit
    def step(gradients):
        for optimizer in optimizers:
            optimizer(gradients)

    for gradients in GRADIENTS:
        step([ms.Tensor(gradient, dtype) for gradient in gradients])
    return optimizers


@pytest.fixture(scope="module")
def compiled():
    return dict(zip(CASES, run([make(parameters()) for make, _ in CASES.values()]), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_against_an_oracle_and_compiled_against_eager(case, compiled):
    make, oracle = CASES[case]
    with running(False):
        (optimizer,) = run([make(parameters())])
    for weight, wanted in zip(optimizer.parameters, oracle(), strict=True):
        np.testing.assert_allclose(weight.asnumpy(), wanted, 2e-5, 2e-5)
    assert_close(snapshot(compiled[case]), snapshot(optimizer), 2e-5, 2e-5)


@pytest.mark.parametrize(("dtype", "tolerance"), [(ms.float16, 5e-3), (ms.float64, 2e-5)], ids=str)
@pytest.mark.parametrize("case", CASES)
def test_weights_of_other_types_have_state_of_at_least_float32(case, dtype, tolerance):
    make, oracle = CASES[case]
    with running(False):
        (optimizer,) = run([make(parameters(dtype))], dtype)
    for weight, wanted in zip(optimizer.parameters, oracle(), strict=True):
        assert weight.dtype is dtype
        np.testing.assert_allclose(weight.asnumpy(), wanted, tolerance, tolerance)
    assert all(state.dtype is not ms.float16 for state in optimizer.untrainable_params())


@pytest.mark.parametrize(
    ("case", "names"),
    [
        ("SGD", "momentum accum.w0 stat.w0"),
        ("Momentum", "momentum moments.w0"),
        ("Adam AMSGrad", "beta1_power beta2_power moment1.w0 moment2.w0 vhat.w0"),
        ("AdamWeightDecay", "adam_m.w0 adam_v.w0"),
        ("Lamb", "lamb_m.w0 lamb_v.w0"),
        ("AdaMax", "beta1_power moment1.w0 moment2.w0"),
        ("RMSProp centered", "mean_grad.w0 mean_square.w0 moment.w0"),
        ("Adagrad", "accum.w0"),
        ("Adadelta", "accum.w0 accum_update.w0"),
    ],
)
def test_state_has_mindspores_names(case, names):
    assert set(snapshot(CASES[case][0](parameters()[:1]))) == {"global_step", "learning_rate", "w0", *names.split()}


def test_experimental_state_has_mindspores_names():
    assert set(snapshot(optim.SGD(parameters()[:1], 0.1))) == {"w0", "accum.w0", "stat.w0"}
    assert set(snapshot(optim.AdamW(parameters()[:1]))) == {"w0", "exp_avg.w0", "exp_avg_sq.w0", "state_step"}
