"""A NaN, an infinity or a huge pixel stays within its windows, although Winograd's transforms mix a whole tile."""

import itertools

import numpy as np
import pytest
import torch
from support.graphs import case_of, normal
from support.harness import Build, Harness
from torch.nn import functional

from mindcc.codegen.passes import winograd
from mindcc.ir import ops

MARKS = (np.nan, np.inf, -3.4e38, 1e9, -9999)
CHANNELS, FILTERS = 19, 21
# The tile, the image, its padding and its type. The sizes leave every kind of remainder.
LAYERS = [
    ((4, 4), (13, 14), 1, np.float32),
    ((4, 2), (9, 7), 2, np.float32),
    ((2, 4), (7, 11), 0, np.float32),
    ((2, 2), (1, 6), 1, np.float32),
    ((4, 4), (8, 7), 1, np.float16),
]


def marked_images(size, dtype):
    """For each mark, a batch: noise with it at each pixel in turn, along an edge and in a region; and zeros with it."""
    pixels = list(itertools.product(*map(range, size)))
    for mark in MARKS if dtype == np.float32 else (np.nan, -np.inf, 65504):
        x = normal(len(pixels) + 5, *size, CHANNELS).clip(-3, 3)
        x[-2:] = 0
        for at, pixel in enumerate(pixels):
            x[(at, *pixel, at % CHANNELS)] = mark
        if abs(mark) < 1e30:
            x[-5, -1], x[-4, :, 0], x[-3, 3:, 4:], x[-2, :, 3:] = mark, mark, mark, mark
        x[-1, size[0] // 2, size[1] // 2, -1] = mark
        yield x.astype(dtype)


def planar(x):
    return torch.tensor(x.astype(np.float64)).permute(0, 3, 1, 2)


def settings(padding):
    return {"strides": (1, 1), "padding": ((padding, padding),) * 2, "dilations": (1, 1), "groups": 1}


def convolution(size, padding, dtype):
    w, batches = normal(3, 3, CHANNELS, FILTERS) / 8, list(marked_images(size, dtype))
    case = case_of(lambda x: ops.conv(ops.widen(x), ops.constant(w), **settings(padding)), batches[0], threads=2)
    case.calls = [([x], {}) for x in batches]

    def oracle(x, change):
        weights = change(torch.tensor(w).double().permute(3, 2, 0, 1))
        return functional.conv2d(change(planar(x)), weights, padding=padding).permute(0, 2, 3, 1).numpy()

    return case, oracle


def line(size, taps, dilation):
    w, reach = normal(taps, 16, FILTERS) / 8, dilation * (taps // 2)
    batches = [x[:, 0, :, -16:] for x in marked_images(size, np.float32)]
    settings = {"strides": [1], "padding": [(reach, reach)], "dilations": [dilation]}
    case = case_of(lambda x: ops.conv(x, ops.constant(w), **settings), batches[0], threads=2)
    case.calls = [([x], {}) for x in batches]

    def oracle(x, change):
        x, weights = change(torch.tensor(x).double().mT), change(torch.tensor(w).double().permute(2, 1, 0))
        return functional.conv1d(x, weights, padding=reach, dilation=dilation).mT.numpy()

    return case, oracle


def weight_gradient(size, padding, dtype):
    """Each call has marks in the corners, and in a region from which no gradient comes."""
    x, grad = normal(3, *size, CHANNELS), normal(3, size[0] + 2 * padding - 2, size[1] + 2 * padding - 2, FILTERS)
    grad[1, :5, :5] = 0
    case = case_of(
        lambda x, grad: ops.conv_weight_grad(ops.widen(x), grad, window=(3, 3), **settings(padding)),
        x.astype(dtype),
        grad,
        threads=2,
    )
    case.calls = []
    for mark in (np.nan, -1e37, 1e9) if dtype == np.float32 else (65504,):
        x[0, 0, 0, 0] = x[2, -1, -1, 1] = x[0, -1, :, 2] = x[2, :, 0, 3] = mark
        x[1, :3, :3, 4] = 1 if np.isnan(mark) else mark
        case.calls.append(([x.astype(dtype), grad], {}))

    def oracle(x, grad, change):
        shape = (FILTERS, CHANNELS, 3, 3)
        found = torch.nn.grad.conv2d_weight(change(planar(x)), shape, change(planar(grad)), padding=padding)
        return found.permute(2, 3, 1, 0).numpy()

    return case, oracle


@pytest.mark.parametrize(
    "build", [Build("avx2", "clang"), pytest.param(Build("avx512", "gcc", ""), marks=pytest.mark.full)], ids=str
)
def test_each_result_is_as_exact_as_its_own_terms_allow(build, tmp_path, monkeypatch):
    tiles = {size: tile for tile, size, *_ in LAYERS}
    monkeypatch.setattr(
        winograd,
        "best_tile",
        lambda _, conv, share: tiles[conv.args[0].shape[1:3]] if conv.args[1].shape[1] == 3 else (4, 1),
    )
    monkeypatch.setattr(winograd, "chunk_for_weight_gradient", lambda *_: 8)
    layers = [convolution(*layer[1:]) for layer in LAYERS] + [weight_gradient(*LAYERS[at][1:]) for at in (0, 2, 4)]
    layers += [line((1, 37), 7, 2), line((1, 21), 3, 1)]
    harness = Harness([case for case, _ in layers], build, tmp_path)
    for at, (case, oracle) in enumerate(layers):
        assert any("winograd" in step.kind for step in harness.programs[at].steps)
        for (inputs, _), (found,) in zip(case.calls, harness.run(at), strict=True):
            exact, terms = oracle(*inputs, lambda x: x), oracle(*inputs, torch.abs)
            finite = np.isfinite(exact)
            np.testing.assert_array_equal(found[~finite], exact[~finite], f"layer {at}")
            # A weight that happens to be small makes its term no more exact.
            allowed = 3e-6 * np.where(finite, terms, 0).max(-1, keepdims=True) + np.zeros(exact.shape)
            assert (abs(found[finite] - exact[finite]) <= allowed[finite]).all(), f"layer {at}"
