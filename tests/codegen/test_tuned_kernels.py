"""The tuned kernels against PyTorch, at sizes that leave every kind of remainder."""

import numpy as np
import pytest
import torch
from support.graphs import case_of, normal
from support.harness import Build, Harness, assert_close
from torch.nn import functional

from mindcc.ir import ops


def product(rows, depth, columns, frozen=True):
    a, b = normal(rows, depth), normal(depth, columns)
    case = case_of(lambda a, given: a @ (ops.constant(b) if frozen else given), a, b, threads=3)
    return case, torch.tensor(a).double() @ torch.tensor(b).double(), "matmul"


def turned_product(rows, depth, columns):
    a, b = normal(rows, depth), normal(columns, depth)
    case = case_of(lambda a, b: a @ ops.swap_axes(b, 0, 1), a, b, threads=3)
    return case, torch.tensor(a).double() @ torch.tensor(b).double().T, "matmul"


def gram(rows, depth):
    a = normal(depth, rows)
    case = case_of(lambda a: ops.swap_axes(a, 0, 1) @ a, a, threads=2)
    return case, torch.tensor(a).double().T @ torch.tensor(a).double(), "transpose"


def repeated_pixels(shape, times):
    x = normal(*shape)

    def layer(x):
        wide = ops.broadcast(ops.expand_dims(x, 2), (*shape[:2], times, shape[2]))
        return ops.reshape(wide, (-1, shape[2])) * 2

    return case_of(layer, x, threads=3), torch.tensor(x).repeat_interleave(times, 1).flatten(0, 1) * 2, "elementwise"


def conv(kind, shape, filters, window, stride=1, padding=0, dilation=1, groups=1):
    x, w = normal(*shape), normal(filters, shape[1] // groups, window, window)
    settings = {"strides": [stride] * 2, "padding": [(padding, padding)] * 2, "dilations": [dilation] * 2}

    def layer(x):
        kernel = ops.constant(w.transpose(2, 3, 1, 0))
        return ops.channels_first(ops.conv(ops.channels_last(x), kernel, groups=groups, **settings))

    x64, w64 = torch.tensor(x).double(), torch.tensor(w).double()
    return case_of(layer, x, threads=2), functional.conv2d(x64, w64, None, stride, padding, dilation, groups), kind


def any_conv(kind, shape, filters, window, padding, dilation=1, dtype=np.float32):
    x, w = normal(*shape).astype(dtype), normal(filters, shape[1], *window)
    settings = {
        "strides": [1] * len(window),
        "padding": [(n, n) for n in padding],
        "dilations": [dilation] * len(window),
    }

    def layer(x):
        kernel = ops.constant(np.moveaxis(w, (0, 1), (-1, -2)))
        return ops.channels_first(ops.conv(ops.channels_last(ops.widen(x)), kernel, **settings))

    oracle = functional.conv1d if len(window) == 1 else functional.conv2d
    return (
        case_of(layer, x, threads=2),
        oracle(*(torch.tensor(a).double() for a in (x, w)), None, 1, padding, dilation),
        kind,
    )


def weight_gradient(kind, shape, filters, window, stride=1, padding=0, dilation=1, groups=1):
    x, weights = normal(*shape), (filters, shape[1] // groups, window, window)
    geometry = (stride, padding, dilation, groups)
    grad = normal(*functional.conv2d(torch.tensor(x), torch.zeros(weights), None, *geometry).shape)
    settings = {"strides": (stride,) * 2, "padding": ((padding,) * 2,) * 2, "dilations": (dilation,) * 2}

    def layer(x, grad):
        images = ops.channels_last(x), ops.channels_last(grad)
        return ops.transpose(
            ops.conv_weight_grad(*images, window=(window,) * 2, groups=groups, **settings), (3, 2, 0, 1)
        )

    expected = torch.nn.grad.conv2d_weight(torch.tensor(x).double(), weights, torch.tensor(grad).double(), *geometry)
    return case_of(layer, x, grad, threads=3), expected, kind


def embedding_gradient(entries, width, count):
    table, rows, places = normal(entries, width), normal(count, width), torch.arange(count) * 7 % entries
    case = case_of(lambda x, at, y: ops.scatter(x, at, y, 0, "add"), table, places.numpy()[:, None], rows, threads=2)
    return case, torch.tensor(table).index_add(0, places, torch.tensor(rows)), "scatter"


def transposed(shape, axes):
    x = normal(*shape)
    return case_of(lambda x: ops.transpose(x, axes) * 2, x, threads=2), torch.tensor(x).permute(axes) * 2, "transpose"


def max_pool(shape, window, stride, padding):
    settings = {"window": (window,) * 2, "strides": (stride,) * 2, "padding": ((padding,) * 2,) * 2}

    def layer(x):
        return ops.channels_first(ops.pool(ops.channels_last(x), combiner="maximum", dilations=(1, 1), **settings))

    x = normal(*shape) - 3
    return case_of(layer, x), functional.max_pool2d(torch.tensor(x), window, stride, padding), "pool"


def softmax(*shape):
    x = normal(*shape) * 5
    return case_of(lambda x: ops.softmax(x, axis=-1), x), torch.tensor(x).softmax(-1), "softmax"


def layer_norm(*shape):
    x = normal(*shape) + 1000
    case = case_of(lambda x: ops.standardize(x, axes=(1,), epsilon=1e-5), x)
    return case, functional.layer_norm(torch.tensor(x).double(), shape[1:]), "standardize"


LAYERS = [
    (product, 1, 37, 131),
    (product, 13, 1, 7),
    (product, 29, 67, 41, False),
    (product, 23, 521, 267),
    (turned_product, 15, 131, 203),
    (gram, 75, 256),
    (repeated_pixels, (3, 7, 6), 5),
    (any_conv, "elementwise", (2, 40, 53), 1, (7,), (8,), 2),
    (any_conv, "elementwise", (2, 16, 9, 10), 3, (5, 5), (4, 4)),
    (any_conv, "elementwise", (1, 24, 7, 13), 2, (2, 4), (0, 0), 1, np.float16),
    (conv, "conv", (2, 3, 23, 19), 13, 7, 2, 3),
    (conv, "conv", (1, 18, 9, 11), 15, 3, 1, 2, 2, 3),
    (conv, "conv", (1, 131, 7, 5), 70, 3, 2, 1),
    (conv, "winograd", (2, 35, 13, 18), 43, 3, 1, 1),
    (conv, "winograd", (1, 33, 29, 31), 33, 3),
    (any_conv, "winograd4x1", (2, 67, 93), 70, (3,), (1,)),
    (any_conv, "winograd4x1", (2, 64, 101), 75, (7,), (9,), 3, np.float16),
    (any_conv, "winograd4x1", (1, 48, 203), 96, (11,), (0,), 5),
    (any_conv, "winograd1x4", (1, 70, 5, 23), 67, (1, 3), (0, 2)),
    (conv, "depthwise", (2, 19, 11, 21), 19, 5, 2, 2, 1, 19),
    (conv, "depthwise", (1, 5, 3, 2), 10, 3, 1, 2, 2, 5),
    (weight_gradient, "conv", (6, 3, 13, 11), 7, 5, 2, 2),
    (weight_gradient, "conv", (2, 6, 36, 31), 32, 3, 1, 2, 2, 2),
    (weight_gradient, "conv", (3, 19, 5, 4), 21, 1),
    (weight_gradient, "winograd", (5, 19, 15, 18), 27, 3, 1, 1),
    (weight_gradient, "winograd", (2, 32, 14, 14), 40, 3),
    (weight_gradient, "reduce", (2, 9, 8, 7), 18, 3, 2, 1, 1, 9),
    (embedding_gradient, 11, 301, 40),
    (transposed, (37, 21), (1, 0)),
    (transposed, (256, 21), (1, 0)),
    (transposed, (3, 5, 2, 19), (2, 3, 0, 1)),
    (max_pool, (2, 11, 13, 19), 3, 2, 1),
    (softmax, 3, 1),
    (softmax, 5, 77),
    (layer_norm, 3, 45),
]


@pytest.fixture(scope="module", params=[Build("avx2", "clang"), Build("generic", "clang")], ids=str)
def built(request, tmp_path_factory):
    layers = [make(*settings) for make, *settings in LAYERS]
    return layers, Harness([case for case, _, _ in layers], request.param, tmp_path_factory.mktemp("tuned"))


@pytest.mark.parametrize("at", range(len(LAYERS)))
def test_layer_matches_pytorch_with_the_same_bits_each_run(built, at):
    layers, harness = built
    _, expected, kind = layers[at]
    assert any(kind in step.kind for step in harness.programs[at].steps)
    ((first,),), ((second,),) = harness.run(at), harness.run(at)
    assert_close(first, expected.float().numpy(), 5e-6)
    assert first.tobytes() == second.tobytes()
