"""Sweeps over the settings of the formulas, at fixed and at symbolic sizes."""

import itertools

import numpy as np
import pytest
import torch
from support.tracing import assert_same, check, computed, floats, integers
from torch.nn import functional

from mindcc.ir import ops
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas import arithmetic, convolution, losses, pooling, resizing
from mindcc.ir.formulas.einsum import einsum
from mindcc.ir.formulas.padding import pad_border
from mindcc.ir.formulas.sampling import grid_sample
from mindcc.ir.formulas.windows import Window

WINDOWS = list(itertools.product((1, 2, 3, 4), (1, 2, 3, 5), (7, 8, 9)))


@pytest.mark.parametrize(("size", "stride", "length"), WINDOWS)
def test_same_padding(size, stride, length):
    total = max((-(-length // stride) - 1) * stride + 2 * size - 1 - length, 0)
    window = Window((size,), (stride,), (2,), ((0, 0),))
    check(
        lambda x, w: convolution.convolve(x, w, window.padded_same(x.shape[2:]), 1),
        lambda x, w: functional.conv1d(functional.pad(x, (total // 2, total - total // 2)), w, None, stride, 0, 2),
        floats(2, 3, length),
        floats(2, 3, size),
        varying=(length,),
    )


@pytest.mark.parametrize(("size", "stride", "length"), WINDOWS)
def test_pools_that_round_up(size, stride, length):
    def pools(x, window):
        rounded = window.rounded_up(x.shape[2:])
        averages = pooling.average_pool(x, rounded), pooling.average_pool(x, rounded, window.padding)
        return pooling.max_pool_with_indices(x, rounded), averages

    def oracle(x, width):
        averages = [functional.avg_pool1d(x, size, stride, width, True, counted) for counted in (False, True)]
        return functional.max_pool1d(x, size, stride, width, ceil_mode=True, return_indices=True), averages

    for width in range(size // 2 + 1):
        window = Window((size,), (stride,), (1,), ((width, width),))
        x = floats(2, 3, length).round()
        check(lambda x, window=window: pools(x, window), lambda x, width=width: oracle(x, width), x, varying=(length,))


def test_padding_never_wins_a_maximum():
    window = Window((3,), (1,), (1,), ((1, 1),))
    _, indices = computed(lambda x: pooling.max_pool_with_indices(x, window), np.full((1, 1, 3), -np.inf, np.float32))
    assert indices.ravel().tolist() == [0, 0, 1]


@pytest.mark.parametrize("image", [(1, 1), (2, 3), (4, 5), (6, 9), (7, 20)])
def test_adaptive_pools(image):
    x = floats(2, 3, 6, 9)
    check(
        lambda x: pooling.adaptive_average_pool(x, image),
        lambda x: functional.adaptive_avg_pool2d(x, image),
        x,
        varying=(6, 9),
    )
    check(
        lambda x: pooling.adaptive_max_pool(x, image),
        lambda x: functional.adaptive_max_pool2d(x, image, True),
        x,
        varying=(6, 9),
    )
    x[0, 0, 0, 0] = np.nan
    check(lambda x: pooling.adaptive_average_pool(x, image), lambda x: functional.adaptive_avg_pool2d(x, image), x)


@pytest.mark.parametrize("image", [(1, 1), (3, 14), (12, 21), (6, 5), (13, 7)])
@pytest.mark.parametrize(
    ("resize", "alignment", "mode", "corners"),
    [
        (resizing.resize_nearest, "asymmetric", "nearest", None),
        (resizing.resize_nearest, "half_pixel", "nearest-exact", None),
        (resizing.resize_linear, "half_pixel", "bilinear", False),
        (resizing.resize_linear, "align_corners", "bilinear", True),
        (resizing.resize_cubic, "half_pixel", "bicubic", False),
        (resizing.resize_cubic, "align_corners", "bicubic", True),
    ],
)
def test_resizing(resize, alignment, mode, corners, image):
    check(
        lambda x: resize(x, image, alignment),
        lambda x: functional.interpolate(x, image, mode=mode, align_corners=corners),
        floats(2, 3, 6, 7),
        varying=(6, 7),
    )


@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize("outside", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["bilinear", "nearest"])
@pytest.mark.parametrize("image", [(6, 7), (1, 6, 7)])
def test_grid_sample(image, mode, outside, corners):
    check(
        lambda x, grid: grid_sample(x, grid, mode, outside, corners),
        lambda x, grid: functional.grid_sample(x, grid, mode, outside, corners),
        floats(2, 3, *image),
        floats(2, *[4] * len(image), len(image)) * 1.5,
        varying=(6, 7),
    )


@pytest.mark.parametrize("border", ["reflect", "symmetric", "edge", "circular"])
def test_borders(border):
    widths, mode = ((3, 0), (1, 4)), border.replace("circular", "wrap")
    check(lambda x: pad_border(x, widths, border), lambda x: np.pad(x, widths, mode), floats(6, 7), varying=(6, 7))


def test_a_reflection_wider_than_the_tensor_is_refused():
    with pytest.raises(ShapeError, match="too short"):
        pad_border(ops.constant(floats(3)), [(3, 0)], "reflect")


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("ij,jk", [(2, 5), (5, 3)]),
        ("ba", [(2, 5)]),
        ("ii", [(5, 5)]),
        ("iji->ji", [(5, 2, 5)]),
        ("iii->i", [(5, 5, 5)]),
        ("i,j->ji", [(5,), (2,)]),
        ("i,i,i->", [(5,), (5,), (5,)]),
        (",i", [(), (5,)]),
        ("ij,ij->i", [(1, 5), (3, 1)]),
        ("...qd, ...kd -> ...qk", [(2, 1, 5, 4), (3, 5, 4)]),
        ("a...,...A", [(2, 5), (5, 3)]),
        ("ab,cd,bc,e->da", [(2, 5), (3, 4), (5, 3), (2,)]),
        ("ij,jk", [(2, 0), (0, 3)]),
    ],
)
def test_einsum(equation, shapes):
    arrays = [floats(*shape) for shape in shapes]
    check(lambda *x: einsum(equation, x), lambda *x: torch.einsum(equation, *x), *arrays, varying=(5,))


@pytest.mark.parametrize("equation", ["i", "ijk", "ii", "ij->k", "ij->ii", "i1", "......", "ij,j", "ij->i->j", "ij->."])
def test_a_wrong_equation_is_refused(equation):
    with pytest.raises(ShapeError):
        einsum(equation, [ops.constant(floats(2, 3))])


@pytest.mark.parametrize("reduction", ["none", "sum", "mean"])
def test_cross_entropy(reduction):
    check(
        lambda x, y, w: losses.negative_log_likelihood(ops.log_softmax(x, axis=1), y, w, reduction, 1, 0.2)[0],
        lambda x, y, w: functional.cross_entropy(x, y, w, ignore_index=1, reduction=reduction, label_smoothing=0.2),
        floats(5, 4, 3),
        integers(5, 3, high=4),
        floats(4, low=0.5, high=2),
        varying=(5,),
    )


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, np.uint64, np.float64])
def test_floor_division_is_numpys(dtype):
    numbers = np.int64([-128, -7, -1, 0, 1, 2, 7, 127]).astype(dtype)
    a, b = numbers[:, None], numbers if dtype is np.float64 else numbers[numbers != 0]  # an integer 0 is a fault
    with np.errstate(all="ignore"):
        expected = a // b, a % b
    assert_same(computed(lambda a, b: (arithmetic.floor_divide(a, b), arithmetic.remainder(a, b)), a, b), expected)
