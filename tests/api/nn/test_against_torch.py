"""Every layer gives PyTorch's results, statistics and gradients."""

import re
import warnings
from typing import NamedTuple

import numpy as np
import pytest
import torch
from support.layer_cases import CASES, GROUPS, build, converted, leaves

import mindcc as ms

TORCH_NAMES = {
    "gamma": "weight",
    "beta": "bias",
    "a": "weight",
    "mean": "running_mean",
    "variance": "running_var",
    "moving_mean": "running_mean",
}
TORCH_NAMES |= {"moving_variance": "running_var", "dense1": "linear1", "dense2": "linear2"}


class Packed(NamedTuple):
    """A recurrent module that takes the lengths of its sequences."""

    module: torch.nn.Module

    def __call__(self, x, hx, lengths):
        y, states = self.module(torch.nn.utils.rnn.pack_padded_sequence(x, lengths, enforce_sorted=False), hx)
        return torch.nn.utils.rnn.pad_packed_sequence(y)[0], states


def to_torch(x):
    return torch.tensor(x, dtype=torch.int64 if x.dtype.kind == "i" else None, requires_grad=x.dtype.kind == "f")


def float_positions(case):
    return tuple(at for at, x in enumerate(case.inputs) if isinstance(x, np.ndarray) and x.dtype.kind == "f")


def expected_of(case, parameters):
    """The results, the gradients of the sum of their sines, and the parameters that are not trained."""
    twin = eval(
        case.twin, {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "Tensor": torch.tensor, "Packed": Packed}
    )
    module, inputs = getattr(twin, "module", twin), converted(case.inputs, to_torch)
    if isinstance(module, torch.nn.Module):
        state = module.train(case.training).state_dict(keep_vars=True)
        paths = [re.sub(r"\w+", lambda word: TORCH_NAMES.get(word[0], word[0]), p.name) for p in parameters]
        weights = [state[path.removeprefix("bn2d.")] for path in paths]
        for weight, parameter in zip(weights, parameters, strict=True):
            weight.data.copy_(torch.tensor(parameter.asnumpy()).reshape(weight.shape))
        results = leaves(twin(*inputs))
    else:
        weights = [to_torch(parameter.asnumpy()) for parameter in parameters]
        results = leaves(twin(*inputs, *weights))
    pairs = list(zip(weights, parameters, strict=True))
    sources = [inputs[at] for at in float_positions(case)] + [w for w, p in pairs if p.requires_grad]
    total = sum(result.sin().sum() for result in results if result.is_floating_point())
    gradients = torch.autograd.grad(total, sources, materialize_grads=True) if sources else ()
    return [
        [x.detach().numpy() for x in part]
        for part in (results, gradients, [w for w, p in pairs if not p.requires_grad])
    ]


class Trial:
    def __init__(self, case):
        self.case, (self.layer, self.parameters) = case, build(case, ms)
        self.inputs = converted(case.inputs, ms.Tensor)
        with warnings.catch_warnings(action="ignore"):
            self.expected = expected_of(case, self.parameters)

    def run(self, *inputs):
        def objective(*inputs):
            results = leaves(self.layer(*inputs))
            return sum(ms.ops.sin(x).sum() for x in results if x.dtype == ms.float32), *results

        positions, weights = float_positions(self.case), [p for p in self.parameters if p.requires_grad]
        if not (positions or weights):
            return leaves(self.layer(*inputs)), []
        outputs, gradients = ms.value_and_grad(objective, positions or None, weights or None, has_aux=True)(*inputs)
        return outputs[1:], leaves(gradients)

    def check(self, results, gradients):
        assert [x.shape for x in results] == [x.shape for x in self.expected[0]], self.case
        found = *results, *gradients, *(p for p in self.parameters if not p.requires_grad)
        for at, (got, wanted) in enumerate(zip(found, leaves(self.expected), strict=True)):
            assert got.asnumpy().dtype == wanted.dtype, self.case
            tolerance = 2e-5 * max(1, np.abs(wanted).max())
            np.testing.assert_allclose(
                got.asnumpy().reshape(wanted.shape), wanted, 1e-4, tolerance, err_msg=f"{self.case} {at}"
            )


@pytest.mark.parametrize("case", CASES, ids=str)
def test_eager(case):
    trial = Trial(case)
    trial.check(*trial.run(*trial.inputs))


def check_compiled(cases):
    trials = list(map(Trial, cases))
    step = ms.jit(lambda inputs: [trial.run(*given) for trial, given in zip(trials, inputs, strict=True)])
    for trial, found in zip(trials, step([trial.inputs for trial in trials]), strict=True):
        trial.check(*found)


def test_a_sample_compiled():
    check_compiled(CASES[::40])


@pytest.mark.full
@pytest.mark.parametrize("group", GROUPS)
def test_all_compiled(group):
    check_compiled(GROUPS[group])


@pytest.mark.parametrize("case", [case for case in CASES if float_positions(case)[:1] == (0,)], ids=str)
def test_half_precision_stays_half_and_close(case):
    trial = Trial(case._replace(inputs=converted(case.inputs, rounded)))
    if isinstance(trial.layer, ms.nn.Cell):
        trial.layer.to_float(ms.float16)
    inputs = converted(trial.case.inputs, lambda x: ms.Tensor(x, ms.float16 if x.dtype.kind == "f" else None))
    for got, wanted in zip(leaves(trial.layer(*inputs)), trial.expected[0], strict=True):
        assert got.dtype == (ms.float16 if wanted.dtype.kind == "f" else ms.int64)
        np.testing.assert_allclose(got.asnumpy(), wanted, 1e-2, 1e-2)


def rounded(x):
    return x.astype(np.float16).astype(x.dtype) if x.dtype.kind == "f" else x
