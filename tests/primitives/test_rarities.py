"""Blocks, bands, run-time slices and other operators that few models use."""

import itertools

import numpy as np
import pytest
import torch
from support.operator_cases import Case, each, one_of_each, result_of
from support.tracing import assert_same, floats
from torch.nn import functional

from mindcc.ir.errors import UnsupportedError

MATRIX, IMAGE = floats(5, 7), floats(8, 2, 4, 7)
SPECIAL = np.float32([np.nan, -1, 0, 2, np.inf])
WINDOW = {"ksize": (1, 1, 2, 2), "strides": (1, 1, 2, 2), "pads": (1, 1, 0, 0)}
POOLED, WINNERS = (x.numpy() for x in functional.max_pool2d(torch.tensor(IMAGE), 2, return_indices=True))


def to_batch(x):
    x = functional.pad(x, (0, 2, 1, 1))
    return torch.cat([x[..., row::2, column::3] for row in range(2) for column in range(3)])


def to_space(x):
    image = torch.zeros(1, 2, 8, 28)
    for at in range(8):
        image[0, :, at // 4 :: 2, at % 4 :: 4] = x[at]
    return image[..., 1:, 2:-3]


def grid(theta, size, align):
    return Case("AffineGrid", [theta, size, align], lambda theta: functional.affine_grid(theta, size, align))


def diagonal(length, k):
    return Case("MatrixSetDiagV3", [MATRIX, floats(length), k], lambda x, new: x.diagonal_scatter(new, k))


CASES = [
    Case("SpaceToBatchND", [IMAGE], to_batch, {"block_shape": (2, 3), "paddings": ((1, 1), (0, 2))}, varying=(8,)),
    Case("BatchToSpaceND", [IMAGE], to_space, {"block_shape": (2, 4), "crops": ((1, 0), (2, 3))}, varying=(7,)),
    Case("MatrixBandPart", [MATRIX, 1, 2], lambda x: x.triu(-1).tril(2), varying=(7,)),
    Case("MatrixBandPart", [IMAGE, -1, 0], torch.tril),
    *(diagonal(length, k) for length, k in [(5, 0), (4, 3), (3, -2)]),
    Case(
        "RepeatInterleaveTensor",
        [MATRIX, (1, 0, 3, 2, 1), 0, 7],
        lambda x: x.repeat_interleave(torch.tensor([1, 0, 3, 2, 1]), 0),
        varying=(7,),
    ),
    Case("RepeatInterleaveTensor", [MATRIX, (2,)], lambda x: x.repeat_interleave(2)),
    *(grid(floats(2, 2, 3), (2, 1, 3, 4), align) for align in (False, True)),
    grid(floats(2, 3, 4), (2, 1, 3, 1, 5), False),
    Case(
        "MaxUnpool2D",
        [floats(1, 1, 2, 1), np.int64([[[[3], [4]]]])],
        lambda x, at: functional.max_unpool2d(x, at, 2),
        WINDOW,
    ),
    Case(
        "MaxUnpool2D",
        [POOLED, WINNERS],
        lambda x, at: functional.max_unpool2d(x, at, 2, output_size=IMAGE.shape),
        WINDOW | {"output_shape": IMAGE.shape},
        varying=(8,),
    ),
    Case("Heaviside", [SPECIAL, floats(5)], torch.heaviside),
    Case("Fmax", [SPECIAL, SPECIAL[:, None]], torch.fmax),
    Case("Fmin", [SPECIAL, SPECIAL[:, None]], torch.fmin),
    Case("Cross", [MATRIX[:, :3], MATRIX[:, 4:], -1], torch.linalg.cross, varying=(5,)),
    Case("Cross", [MATRIX[:3, :3], MATRIX[2:, 4:]], lambda a, b: torch.linalg.cross(a, b, dim=0)),
    Case("StridedSlice", [MATRIX, (0, np.array(-2)), (0, 0), (1, 1), 1, 1, 0, 0, 2], lambda x, at: x[:, at]),
    Case(
        "StridedSlice",
        [MATRIX, np.int32([1, -4]), np.int32([3, 9]), (1, 2)],
        lambda x, begin, end: x[1:3, -4::2],
        varying=(7,),
    ),
    Case("SelectExt SelectExtView", [MATRIX, 0, np.array(3)], lambda x, at: x[at], varying=(5,)),
    Case("DiagExt", [MATRIX, 1], lambda x: x.diag(1)),
    Case("DiagExt", [MATRIX[0], -2], lambda x: x.diag(-2), varying=(7,)),
    Case("TensorCopySlices", [MATRIX, floats(2, 7), (1,), (3,), (1,)], lambda x, new: x.slice_scatter(new, 0, 1, 3)),
    Case(
        "SliceToIndices",
        [MATRIX, -4, 0, 2],
        lambda x: tuple(map(np.array, ([[1], [3]], 2, 7, 1, 5, 2))),
        {"init_by_none": (0, 1, 0)},
        varying=(5,),
    ),
    Case("array_len", [MATRIX], lambda x: np.array(len(x)), varying=(5,)),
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


@pytest.mark.parametrize("step", [1, 3])
def test_run_time_bounds_follow_pythons_rules(step):
    for start, stop in itertools.product((-9, -2, 0, 3, 2**63 - 1), repeat=2):
        result = result_of("StridedSlice", MATRIX, (np.array(start),), (np.array(stop),), (step,))
        assert_same([result], MATRIX[start:stop:step])


def test_run_time_bounds_cannot_go_backward():
    with pytest.raises(UnsupportedError, match="positive step"):
        result_of("StridedSlice", MATRIX, (np.array(3),), (0,), (-1,))
