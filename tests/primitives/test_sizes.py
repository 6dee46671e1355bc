"""Creation, host numbers, and sizes that are computed with tensors."""

import numpy as np
import pytest
import torch
from support.operator_cases import (
    FLOAT16,
    FLOAT32,
    INT32,
    INT64,
    Case,
    each,
    one_of_each,
    result_of,
)
from support.tracing import check, computed, floats

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.value import Type, Value
from mindcc.primitives import lookup

X = floats(5, 7)
N, M = dims.Symbol("n", 1, 40).dim, dims.Symbol("m", 2, 9).dim

CASES = [
    Case("FillV2 FillTensor", [(2, 3), floats()], lambda x: x.expand(2, 3)),
    Case("Fill", [INT32, (2,), 7], lambda: np.int32([7, 7])),
    Case("FullLike InplaceFillScalar", [X, 2], lambda x: torch.full_like(x, 2), varying=(5,)),
    Case("NewFull", [X, (2,), 3], lambda x: x.new_full((2,), 3)),
    Case("Zeros", [(2, 0)], lambda: torch.zeros(2, 0)),
    Case("OnesLike OnesLikeExt", [X, INT64], lambda x: torch.ones_like(x).long()),
    Case("ZerosLike ZerosLikeExt InplaceZero", [X], torch.zeros_like),
    Case("Ones", [(2,), INT32], lambda: np.int32([1, 1])),
    Case("NewOnes", [X > 0, (2,)], lambda x: x.new_ones(2)),
    Case("Eye", [2, 3, FLOAT16], lambda: torch.eye(2, 3).half()),
    Case("Range Arange", [9, -2, -3], lambda: torch.arange(9, -2, -3)),
    Case("Range", [0.0, float(np.float32(0.3)), float(np.float32(0.1))], lambda: np.float32([0, 0.1, 0.2])),
    Case("Range", [np.array(2), np.array(11), np.array(4), 20], torch.arange),
    Case("Arange", [3, 1, 1, FLOAT32], lambda: torch.zeros(0)),
    Case("LinSpace LinSpaceExt", [floats(), 3, 5], lambda start: torch.linspace(start, 3, 5)),
    Case("Shape", [X], lambda x: list(x.shape), varying=(5,)),
    Case("TensorShape DynamicShape", [X], lambda x: np.array(x.shape), varying=(5,)),
    Case("Size", [X], torch.numel, varying=(5,)),
    Case("Rank", [X], torch.Tensor.dim),
    Case("ScalarToTensor ScalarCast", [2.7, INT64], lambda: 2),
    Case("TupleToTensor ListToTensor", [(1, 2), FLOAT32], lambda: np.float32([1, 2])),
    Case("TensorToTuple TensorToList", [floats(3)], torch.unbind),
    Case("TensorToScalar", [floats(1)], torch.squeeze),
    Case("ScalarAdd", [floats(), 2], lambda x: x + 2),
    Case("ScalarFloorDiv", [-7, 2], lambda: -4),
    Case("ScalarMod", [7, -2], lambda: -1),
    Case("ScalarUsub", [7], lambda: -7),
    Case("shape_mul", [(2, 3, 4)], lambda: 24),
    Case("sequence_len", [(2, "a")], lambda: 2),
    Case("TupleToList ListToTuple", [(2, 3)], lambda: (2, 3)),
    Case("InSequence", [3, (1, np.array(3))], lambda _: True),
    Case("tuple_equal list_equal", [(1, 2), (1, np.array(3))], lambda _: False),
    Case("is_", [np.array(False), False], lambda _: True),
    Case("is_not", [0, None], lambda: True),
]


@each(CASES)
def test_matches_the_oracle(case):
    case.check()


@one_of_each(CASES)
def test_nonsense_is_refused(case):
    case.damage()


def host(op_type, *inputs, **attributes):
    return lookup(op_type)(inputs, attributes, None)


@pytest.mark.parametrize(
    ("op_type", "inputs", "expected"),
    [
        ("ScalarMul", (N, M), N * M),
        ("ScalarSub", (N, N), 0),
        ("ScalarFloorDiv", (-N, 4), -N // 4),
        ("ScalarMod", (N - 5, M), (N - 5) % M),
        ("ScalarPow", (N, 2), N * N),
        ("ScalarMin", (N, 8), dims.minimum(N, 8)),
        ("ScalarDiv", (7, 2), 3.5),
        ("ScalarFloorDiv", (7, 0), 0),
        ("ScalarMul", (2**62, 4), 0),
        ("ScalarGt", (M, 1), True),
        ("ScalarEq", (N, -2), False),
        ("ScalarLe", (N, 40), True),
        ("ScalarGe", (1, M), False),
        ("ScalarMax", (M, 1), M),
        ("ScalarUadd", (M,), M),
        ("ScalarBool", (M,), True),
        ("ScalarLog", (1,), 0.0),
        ("BoolNot", (True,), False),
        ("InSequence", (-2, (N, 3)), False),
        ("tuple_equal", ((N, 3), (N, 3)), True),
        ("JoinedStr", ("got ", N, (1, 2)), "got n?"),
    ],
)
def test_host_numbers_stay_on_the_host(op_type, inputs, expected):
    result = host(op_type, *inputs)
    assert (type(result), result) == (type(expected), expected)


def test_a_comparison_that_the_bounds_leave_open_is_made_at_run_time():
    assert computed(lambda x: host("ScalarLt", x.shape[0], 6), X, varying=(5,)) == [True]
    assert computed(lambda x: host("ScalarLt", x.shape[0], 5), X, varying=(5,)) == [False]


def test_a_shape_is_recovered_from_tensor_arithmetic():
    shape = host("TensorShape", ops.parameter(Type(dtypes.float32, (N, M, 6))))
    count = host("ReduceProd", host("StridedSlice", shape, (0,), (2,), (1,)), (), True)
    half = host("FloorDiv", host("Cast", host("Gather", shape, ops.constant([-1]), 0), INT32), 2)
    assert host("Zeros", host("Concat", (count, half, host("Maximum", half, 5)))).shape == (N * M, 3, 5)


def test_a_size_is_followed_through_floats_that_are_exact():
    def scaled(factor):
        product = host("Mul", host("TupleToTensor", (N, M), INT64), ops.constant(np.float32(factor)))
        return host("TensorToTuple", host("Cast", host("TruncateDiv", product, 1.0), INT64))

    sizes = host("Zeros", scaled(1.5)).shape
    assert all(dims.substitute(sizes[0], dict.fromkeys(N.symbols, n)) == int(n * 1.5) for n in range(1, 41))
    with pytest.raises(UnsupportedError, match="`shape` of Zeros"):
        host("Zeros", scaled(0.7))


def test_a_range_over_a_symbolic_size():
    check(lambda x: host("Range", 1, x.shape[1], 2), lambda x: torch.arange(1, 7, 2), X, varying=(7,))


def test_a_size_that_comes_from_data_is_refused():
    with pytest.raises(UnsupportedError, match="`shape` of Reshape"):
        result_of("Reshape", X, np.int64([7, 5]))
    with pytest.raises(UnsupportedError, match="nothing bounds it"):
        result_of("Arange", 0, np.array(3), 1)


def test_a_chain_of_squarings_does_not_blow_up():
    size = dims.Symbol("bit", 0, 1).dim
    for _ in range(40):
        size = host("ScalarMul", size, size)
    assert isinstance(size, Value)
