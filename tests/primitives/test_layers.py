"""Convolution, pooling, normalisation, products and the LSTM."""

import numpy as np
import pytest
import torch
from support.operator_cases import (
    Case,
    each,
    one_of_each,
    result_of,
    translate,
)
from support.tracing import floats, integers, parameters
from torch.nn import functional

from mindcc.ir import ops
from mindcc.ir.errors import UnsupportedError

IMAGE, VOLUME, ROW = floats(2, 4, 9, 10), floats(2, 4, 5, 9, 10), floats(2, 4, 9)
WEIGHT, VECTOR, POSITIVE = floats(6, 2, 3, 2), floats(4), floats(4, low=0.5, high=2)
GAPPY = np.where(IMAGE > 2, np.nan, IMAGE.round())
SIZES = (9, 10)


def last(x):
    return x.movedim(1, -1) if isinstance(x, torch.Tensor) else np.moveaxis(x, 1, -1)


def same_average(x):
    padded = functional.pad(x, (0, 1, 1, 1), value=torch.nan)
    return padded.unfold(2, 3, 2).unfold(3, 3, 2).nanmean((-1, -2))


def training_norm(x, gamma, beta, mean, variance):
    return functional.batch_norm(x, mean, variance, gamma, beta, True, 0.3, 1e-3), mean, variance


def layer_norm(x, gamma, beta):
    variance, mean = torch.var_mean(x, (1, 2), correction=0, keepdim=True)
    return (x - mean) / (variance + 1e-3).sqrt() * gamma + beta, mean, variance


def lstm(x, h, c, packed):
    layer = torch.nn.LSTM(4, 3, bidirectional=True)
    across, onward, bias = (part.reshape(2, 12, -1) for part in packed.split([96, 72, 24]))
    for direction, weights in enumerate(layer.all_weights):
        for weight, value in zip(weights, (across, onward, bias[..., 0], torch.zeros(2, 12)), strict=True):
            weight.data = value[direction]
    return layer(x, (h, c))


CASES = [
    Case(
        "Conv2D",
        [IMAGE, WEIGHT],
        lambda x, w: functional.conv2d(functional.pad(x, (2, 0, 1, 3)), w, None, (2, 1), 0, (1, 2), 2),
        {"stride": (1, 1, 2, 1), "dilation": (1, 2), "pad_mode": "pad", "pad": (1, 3, 2, 0), "group": 2},
        SIZES,
    ),
    Case(
        "Conv2D",
        [last(IMAGE), last(WEIGHT)],
        lambda x, w: last(
            functional.conv2d(functional.pad(x.movedim(-1, 1), (0, 0, 1, 1)), w.movedim(-1, 1), None, 2, 0, 1, 2)
        ),
        {"stride": (1, 1, 2, 2), "pad_mode": "SAME", "pad_list": (5, 5, 5, 5), "group": 2, "format": "NHWC"},
        SIZES,
    ),
    Case(
        "Conv3D",
        [VOLUME, floats(3, 4, 2, 3, 1)],
        lambda x, w: functional.conv3d(x, w, padding=1),
        {"pad_mode": "pad", "pad": 1},
    ),
    Case("Conv1DExt", [ROW[0], floats(4, 4, 3), VECTOR, (2,), (1,)], lambda x, w, b: functional.conv1d(x, w, b, 2, 1)),
    Case(
        "Conv2DPadding",
        [IMAGE, floats(3, 4, 3, 5), None, (1,), 1],
        lambda x, w: functional.conv2d(x, w, padding="same"),
    ),
    Case(
        "ConvTranspose2D",
        [IMAGE, floats(4, 2, 3, 2), VECTOR, (3, 2), (1, 0), (2, 1), 2, (2, 1)],
        lambda x, w, b: functional.conv_transpose2d(x, w, b, (3, 2), (1, 0), (2, 1), 2, (2, 1)),
        varying=SIZES,
    ),
    Case(
        "Convolution",
        [ROW, floats(4, 1, 3), None, 2, 1, 1, True, 1, 1],
        lambda x, w: functional.conv_transpose1d(x, w, None, 2, 1, 1),
    ),
    Case(
        "Conv2DTranspose Conv2DBackpropInput",
        [IMAGE, floats(4, 3, 3, 3), (2, 3, 18, 20)],
        lambda x, w: functional.conv_transpose2d(x, w, stride=2)[..., :-1, :-1],
        {"stride": 2, "pad_mode": "SAME"},
    ),
    Case(
        "Conv3DTranspose",
        [VOLUME, floats(4, 1, 3, 3, 3)],
        lambda x, w: functional.conv_transpose3d(x, w, None, 2, 1, 1),
        {"stride": 2, "pad_mode": "pad", "pad": 1, "output_padding": (1, 1, 1, 1, 1)},
    ),
    Case(
        "Conv2DBackpropFilter",
        [floats(2, 6, 4, 5), IMAGE, WEIGHT.shape],
        lambda grad, x: torch.nn.grad.conv2d_weight(x, WEIGHT.shape, grad, 2, groups=2),
        {"stride": 2, "group": 2},
    ),
    Case("MaxPool", [GAPPY], lambda x: functional.max_pool2d(x, 3, 2), {"kernel_size": 3, "strides": 2}, SIZES),
    Case(
        "MaxPool",
        [last(IMAGE), (1, 3, 2, 1), (1, 2, 1, 1), "valid", 1],
        lambda x: last(functional.max_pool2d(x.movedim(-1, 1), (3, 2), (2, 1))),
    ),
    Case("AvgPool", [IMAGE, (3, 3), (2, 2), 1, 0], same_average, varying=SIZES),
    Case(
        "MaxPool3D",
        [VOLUME],
        lambda x: functional.max_pool3d(x, 2, 3, 1, ceil_mode=True),
        {"kernel_size": 2, "strides": 3, "pad_mode": "CALCULATED", "pad_list": (1,) * 6, "ceil_mode": 1},
    ),
    Case(
        "AvgPool3D",
        [VOLUME],
        lambda x: functional.avg_pool3d(x, 3, 2, 1, True, True, 5),
        {"kernel_size": 3, "strides": 2, "pad_mode": "PAD", "pad_list": 1, "ceil_mode": True, "divisor_override": 5},
    ),
    Case("AvgPool2D", [IMAGE, 3, 2, 1, True, True], lambda x: functional.avg_pool2d(x, 3, 2, 1, True), varying=SIZES),
    Case("AvgPool1D", [ROW[0], 2, None, 1, False, False], lambda x: functional.avg_pool1d(x, 2, None, 1, False, False)),
    Case("AvgPool3DExt", [VOLUME, 2], lambda x: functional.avg_pool3d(x, 2)),
    Case("MaxPoolWithMask", [IMAGE, 3, 2, 1], lambda x: functional.max_pool2d(x, 3, 2, 1)),
    Case(
        "MaxPoolWithIndices",
        [IMAGE.round(), 3, 2, 1, (1, 2), True],
        lambda x: functional.max_pool2d(x, 3, 2, 1, (1, 2), ceil_mode=True, return_indices=True),
        varying=SIZES,
    ),
    Case(
        "MaxPoolWithArgmaxV2",
        [IMAGE],
        lambda x: functional.max_pool2d(x, 2, return_indices=True),
        {"kernel_size": (1, 1, 2, 2), "pads": (1, 1, 0, 0), "argmax_type": 4},
    ),
    Case(
        "MaxPool3DWithArgmax",
        [VOLUME],
        lambda x: functional.max_pool3d(x, 3, 2, 1, return_indices=True),
        {"ksize": 3, "strides": 2, "pads": 1, "argmax_type": "int64"},
    ),
    Case(
        "AdaptiveAvgPool2D AdaptiveAvgPool2DExt",
        [IMAGE, (4, -1)],
        lambda x: functional.adaptive_avg_pool2d(x, (4, None)),
    ),
    Case("AdaptiveAvgPool1D", [ROW, 3], lambda x: functional.adaptive_avg_pool1d(x, 3), varying=(9,)),
    Case("AdaptiveAvgPool3D", [VOLUME[0], (2, 3, 4)], lambda x: functional.adaptive_avg_pool3d(x, (2, 3, 4))),
    Case(
        "AdaptiveMaxPool2D", [IMAGE, (4, 3)], lambda x: functional.adaptive_max_pool2d(x, (4, 3), True), varying=SIZES
    ),
    Case("AdaptiveMaxPool1D", [ROW, 3], lambda x: functional.adaptive_max_pool1d(x, 3, True)),
    Case("AdaptiveMaxPool3D", [VOLUME, 1], lambda x: functional.adaptive_max_pool3d(x, 1, True)),
    Case(
        "BatchNorm",
        [last(IMAGE), VECTOR, -VECTOR, VECTOR * 2, POSITIVE, False, 1e-3, 0.1, 1],
        lambda x, g, b, m, v: (last(functional.batch_norm(x.movedim(-1, 1), m, v, g, b, eps=1e-3)), m, v, m, v),
        varying=SIZES,
    ),
    Case("BatchNormExt", [ROW, VECTOR, -VECTOR, VECTOR * 2, POSITIVE, True, 0.3, 1e-3], training_norm, varying=(9,)),
    Case("BatchNormExt", [ROW, None, None, VECTOR, POSITIVE], functional.batch_norm),
    Case("LayerNorm", [ROW, floats(9), floats(9) * 2, 1, -1, 1e-3], layer_norm, varying=(2,)),
    Case("LayerNormExt", [ROW, (4, 9)], lambda x: torch.native_layer_norm(x, (4, 9), None, None, 1e-5)),
    Case(
        "GroupNorm",
        [ROW, 2, VECTOR, POSITIVE],
        lambda x, g, b: torch.native_group_norm(x, g, b, 2, 4, 9, 2, 1e-5),
        varying=(9,),
    ),
    Case(
        "RmsNorm",
        [ROW, floats(4, 9), 1e-3],
        lambda x, g: (functional.rms_norm(x, (4, 9), g, 1e-3), ((x * x).mean((1, 2), True) + 1e-3).rsqrt()),
    ),
    Case("L2Normalize", [ROW], lambda x: functional.normalize(x, dim=-1), {"axis": -1}),
    Case(
        "LRN",
        [IMAGE],
        lambda x: functional.local_response_norm(x, 3, 0.9, 0.75, 2),
        {"depth_radius": 1, "alpha": 0.3, "beta": 0.75, "bias": 2.0},
    ),
    Case("MatMul BatchMatMul", [IMAGE, floats(4, 5, 9), True, True], lambda a, b: a.mT @ b.mT, varying=SIZES),
    Case("MatMulExt Mv", [floats(3, 4), VECTOR], torch.matmul),
    Case("Dot", [integers(5, high=9), integers(5, high=7)], torch.dot),
    Case("Mm", [floats(3, 0), floats(0, 2)], torch.mm),
    Case("Dense", [ROW, floats(4, 9), VECTOR], functional.linear),
    Case("Dense", [ROW, floats(9)], functional.linear),
    Case("BiasAdd", [last(ROW), VECTOR], torch.add, {"format": "NHWC"}),
    Case("Outer Ger", [VECTOR, floats(3)], torch.outer),
    Case("Baddbmm", [VECTOR, ROW, floats(2, 9, 4), 2, 0.5], lambda x, a, b: x.baddbmm(a, b, beta=2, alpha=0.5)),
    Case("Addmm", [VECTOR * np.nan, ROW[0], floats(9, 4), 0], lambda x, a, b: a @ b),
    Case("Addbmm", [VECTOR, ROW, floats(2, 9, 4)], torch.addbmm),
    Case("Einsum", [(ROW, IMAGE)], lambda a, b: torch.einsum("bci,bcij->jb", a, b), {"equation": "bci,bcij->jb"}),
    Case("EinsumExt", ["...i->...", (ROW,)], lambda x: x.sum(-1)),
    Case(
        "LSTM",
        [floats(7, 5, 4), floats(2, 5, 3), floats(2, 5, 3) * 2, floats(192)],
        lstm,
        {"hidden_size": 3, "bidirectional": True},
        (7, 5),
    ),
]


@each(CASES)
def test_matches_the_oracle(case):
    case.check()


@pytest.mark.full
@each(CASES)
def test_derivative(case):
    case.differentiate()


@one_of_each(CASES)
def test_nonsense_is_refused(case):
    case.damage()


@pytest.mark.parametrize(
    ("op_type", "inputs", "attributes", "name"),
    [
        ("Conv2D", [IMAGE, WEIGHT], {"mode": 0}, "mode"),
        ("Conv2D", [IMAGE, WEIGHT], {"pad_mode": 3}, "pad_mode"),
        ("Conv3D", [VOLUME, VOLUME], {"offset_x": 1}, "offset_x"),
        ("MaxPool", [IMAGE], {"kernel_size": (1, 2, 1, 1), "strides": 1}, "kernel_size"),
        ("LRN", [IMAGE], {"norm_region": "WITHIN_CHANNEL"}, "norm_region"),
        ("LSTM", [ROW] * 4, {"hidden_size": 9, "num_layers": 2}, "num_layers"),
        ("LSTM", [ROW] * 4, {"hidden_size": 9, "proj_size": 2}, "proj_size"),
        ("Embedding", [ROW, ROW, None, 1.0], {}, "max_norm"),
        ("Dropout", [ROW, 0.5], {}, "keep_prob"),
    ],
)
def test_a_setting_that_is_not_implemented_is_refused_by_name(op_type, inputs, attributes, name):
    with pytest.raises(UnsupportedError, match=f"`{name}`"):
        result_of(op_type, *inputs, **attributes)


def test_frozen_batch_norm_is_one_product_and_one_sum():
    (x,) = parameters([IMAGE])
    result = translate("BatchNorm", [x, *map(ops.constant, (VECTOR, VECTOR, VECTOR, POSITIVE))])[0]
    product, shift = result.args
    assert (result.op, product.op, product.args[0]) == (ops.add, ops.multiply, x)
    assert product.args[1].is_constant and shift.is_constant
