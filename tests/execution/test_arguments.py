import numpy as np
import pytest

import mindcc
from mindcc.codegen.project.signature import Tensor
from mindcc.execution.arguments import convert, infer_sizes
from mindcc.ir import dtypes
from mindcc.ir.dims import Symbol


def converted(value, dtype):
    return convert(Tensor("x", np.dtype(dtype), ()), value)


def test_a_right_array_is_not_copied():
    x = np.zeros((2, 3), np.float32)
    x.flags.writeable = False
    assert converted(x, np.float32) is x


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (np.array([1.5, np.inf, -np.inf, np.nan]), np.float32),
        (np.array([1.5, -2], np.float32), dtypes.bfloat16),
        (np.array([1.5, -2], dtypes.bfloat16), np.float32),
        (np.array([2**31 - 1, -(2**31)]), np.int32),
        (np.array([0, 255]), np.uint8),
        (np.array([2**63 - 1], np.uint64), np.int64),
        (np.array([1, 2], ">i4"), np.int32),
        ([1, 2], np.float32),
        (3, np.float32),
        (2.5, np.float16),
        (True, np.bool_),
        ([], np.int32),
        ([], np.bool_),
    ],
)
def test_values_that_fit_are_converted(value, dtype):
    array = converted(value, dtype)
    assert (array.dtype, array.shape) == (dtype, np.shape(value))
    np.testing.assert_array_equal(array.astype(np.float64), np.asarray(value).astype(np.float64))


@pytest.mark.parametrize(
    ("value", "dtype", "message"),
    [
        (np.array([0, 1e39]), np.float32, "1e\\+39 does not fit"),
        (np.array([7e4], np.float32), np.float16, "does not fit"),
        (np.array([1e39]), dtypes.bfloat16, "does not fit"),
        (np.int64(2**31), np.int32, "2147483648 does not fit"),
        (np.array([-1]), np.uint64, "-1 does not fit"),
        (np.array([2**63], np.uint64), np.int64, "does not fit"),
        (np.zeros(2, np.int32), np.float32, "expects float32, but got int32"),
        (np.zeros(2), np.int32, "expects int32, but got float64"),
        ([1.5], np.int32, "but got float64"),
        (np.zeros(2, bool), np.float32, "but got bool"),
        (np.zeros(2, np.uint8), np.bool_, "but got uint8"),
        (np.zeros(2, complex), np.float32, "but got complex128"),
        ("text", np.float32, "but got <U4"),
        (None, np.float32, "but got object"),
        ([[1], [2, 3]], np.float32, "is not an array"),
    ],
)
def test_other_values_are_refused_by_name(value, dtype, message):
    with pytest.raises(TypeError, match=f"'x'.*{message}") as caught:
        converted(value, dtype)
    assert isinstance(caught.value, mindcc.Error)


N = Symbol("n", 1, 8)
TENSORS = [Tensor("a", dtypes.float32, (N.dim, 3)), Tensor("b", dtypes.float32, (N.dim,))]


def test_sizes_come_from_the_shapes():
    assert infer_sizes(TENSORS, [(8, 3), (8,)]) == {N: 8}


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([(9, 3), (9,)], r"'a'.*n is 1\.\.8"),
        ([(0, 3), (0,)], r"'a'.*n is 1\.\.8"),
        ([(2, 4), (2,)], r"'a' expects float32\[n, 3\], but got the shape \[2, 4\]"),
        ([(2, 3), ()], "'b'"),
        ([(2, 3), (3,)], "'b'.*another axis makes n 2"),
    ],
)
def test_wrong_shapes_are_refused_by_name(shapes, message):
    with pytest.raises(ValueError, match=message):
        infer_sizes(TENSORS, shapes)
