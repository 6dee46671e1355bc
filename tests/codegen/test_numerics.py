"""Special values in compiled C. Rows of 19 elements fill whole vectors and leave a tail."""

import numpy as np
import pytest
import torch
from support.graphs import case_of, compiled
from support.harness import Build
from torch.nn import functional

from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import compile_graph
from mindcc.ir import dtypes, ops

ACTIVATIONS = {
    ops.sigmoid: torch.sigmoid,
    ops.tanh: torch.tanh,
    ops.silu: functional.silu,
    ops.softplus: functional.softplus,
    lambda x: ops.gelu(x, approximate=False): functional.gelu,
    lambda x: ops.gelu(x, approximate=True): lambda x: functional.gelu(x, approximate="tanh"),
    lambda x: ops.softmax(x, axis=0): lambda x: x.softmax(0),
    lambda x: ops.softmax(ops.swap_axes(x, 0, 1) + 0, axis=1): lambda x: x.T.softmax(1),
    lambda x: ops.softmax(ops.reshape(x, (19, 6)), axis=1): lambda x: x.reshape(19, 6).softmax(1),
    lambda x: ops.log_softmax(x, axis=0): lambda x: x.log_softmax(0),
}
EXTREMES = np.repeat(np.float32([13, -13, 90, -90, 1e4, -1e4]), 19).reshape(6, 19)
ONE_NAN_A_ROW = np.where(np.eye(19), np.nan, np.arange(19) - 9).astype(np.float32)
INTEGERS = (dtypes.int8, dtypes.uint16, dtypes.int32, dtypes.int64, dtypes.uint64)
TO_CAST = np.float32([np.nan, np.inf, -np.inf, 3e9, -2.9])


def special_constants(dtype):
    """Of a float: both zeros, the least subnormal, the greatest number, infinities, and a NaN with a payload."""
    if dtype not in dtypes.FLOATS:
        return np.array(dtypes.extremes(dtype), dtype)
    bits = f"u{dtype.itemsize}"
    zero, minus_zero, infinity, minus_infinity, nan = np.array([0, -0.0, np.inf, -np.inf, np.nan], dtype).view(bits)
    return np.array([zero, minus_zero, 1, infinity - 1, infinity, minus_infinity, nan + 5], bits).view(dtype)


def constants(dtype):
    numbers = special_constants(dtype)
    return case_of(lambda: [ops.constant(numbers), *(ops.broadcast(ops.constant(x), (19,)) for x in numbers)])


def through_clips_and_pools(x):
    image = ops.reshape(x, (1, 1, 19, 19))
    settings = {"window": (1, 2), "strides": (1, 1), "padding": ((0, 0), (0, 0)), "dilations": (1, 1)}
    pools = [ops.pool(image, combiner=combiner, **settings) for combiner in ("maximum", "add")]
    totals = [ops.combine(x, combiner, axis) for combiner in ("maximum", "minimum") for axis in (0, 1)]
    return [ops.relu(x), ops.minimum(ops.maximum(-1, x), 6), *pools, *totals, ops.softmax(x, axis=1)]


def integer_pairs(dtype):
    low, high = dtypes.extremes(dtype)
    numbers = [low, high, 0, 1, 7, -1 if low else 2]
    return [(a, b) for a in numbers for b in numbers]


def integer_arithmetic(dtype):
    a, b = np.array(integer_pairs(dtype), dtype).T
    return case_of(lambda a, b: [a + b, a - b, a * b, a / b, ops.fmod(a, b), -a, ops.absolute(a)], a, b)


def logic(a, b):
    return [op(a < b, ops.equal(a, 1)) for op in (ops.bitwise_and, ops.bitwise_or, ops.bitwise_xor)]


@pytest.fixture(
    scope="module", params=[Build("generic", "gcc"), Build("avx2", "gcc", ""), Build("avx2", "clang", "")], ids=str
)
def results(request, tmp_path_factory):
    cases = {("constants", dtype): constants(dtype) for dtype in dtypes.ALL}
    cases |= {("integers", dtype): integer_arithmetic(dtype) for dtype in INTEGERS}
    cases["activations"] = case_of(lambda x: [function(x) for function in ACTIVATIONS], EXTREMES)
    cases["nan"] = case_of(through_clips_and_pools, ONE_NAN_A_ROW)
    cases["casts"] = case_of(lambda x: [ops.cast(x, dtypes.int64), ops.cast(x, dtypes.int32)], TO_CAST)
    cases["logic"] = case_of(logic, np.int32([0, 0, 1, 1]), np.int32([0, 2, 0, 2]))
    return compiled(cases, request.param, tmp_path_factory.mktemp("numerics"))


def test_constants_survive_bit_for_bit(results):
    for dtype in dtypes.ALL:
        (table, *repeated), expected = results["constants", dtype], special_constants(dtype)
        assert table.tobytes() == expected.tobytes(), dtype
        assert np.stack(repeated).tobytes() == np.repeat(expected, 19).tobytes(), dtype


def test_activations_are_close_far_from_zero(results):
    for actual, oracle in zip(results["activations"], ACTIVATIONS.values(), strict=True):
        np.testing.assert_allclose(actual, oracle(torch.tensor(EXTREMES).double()), rtol=1e-6, atol=1e-7)


def test_nan_in_gives_nan_out(results):
    relu, clipped, largest, summed, *whole_rows = map(np.isnan, results["nan"])
    where = np.isnan(ONE_NAN_A_ROW)
    assert (relu == where).all() and (clipped == where).all()
    assert (largest == where[1:] | where[:-1]).all() and (summed == largest).all()
    assert all(result.all() for result in whole_rows)


def test_integers_wrap_and_division_by_zero_gives_zero(results):
    for dtype in INTEGERS:
        low, high = dtypes.extremes(dtype)
        for (a, b), *actual in zip(integer_pairs(dtype), *results["integers", dtype], strict=True):
            quotient = b and abs(a) // abs(b) * (1 if a * b > 0 else -1)
            exact = [a + b, a - b, a * b, quotient, b and a - quotient * b, -a, abs(a)]
            assert list(map(int, actual)) == [(x - low) % (high - low + 1) + low for x in exact]


def test_any_float_can_be_cast_to_an_integer(results):
    assert [x.tolist() for x in results["casts"]] == [
        [0, 2**63 - 1, -(2**63), 3 * 10**9, -2],
        [0, -1, 0, 3 * 10**9 - 2**32, -2],
    ]


def test_logic_on_comparisons(results):
    assert [x.tolist() for x in results["logic"]] == [[0, 0, 0, 1], [0, 1, 1, 1], [0, 1, 1, 0]]


@pytest.mark.parametrize("flushing", [False, True])
def test_the_callers_floating_point_mode_is_left_as_found(flushing):
    x, tiny = np.ones(100_000, np.float32), np.float32(1e-40)
    model = compile_graph(case_of(lambda x: x * 3, x).graph, TARGETS["generic"], threads=2)
    torch.set_flush_denormal(flushing)
    try:
        assert (model.call([x]) == 3).all()
        assert ((tiny * np.float32(2)).view(np.uint32) == 0) == flushing
    finally:
        torch.set_flush_denormal(False)


def test_a_value_is_the_same_in_vectors_and_lane_by_lane():
    def whole_and_fraction(x):
        scaled = ops.sigmoid(x) * 2.0**22
        whole = ops.cast(scaled, dtypes.int32)
        return whole, scaled - ops.cast(whole, dtypes.float32), scaled

    x = np.linspace(-3, 3, 1001, dtype=np.float32)
    whole, fraction, scaled = compile_graph(case_of(whole_and_fraction, x).graph, TARGETS["generic"])(x)
    np.testing.assert_array_equal(whole + fraction, scaled)


def test_gelu_keeps_its_digits_below_zero():
    data = np.linspace(-12, 12, 4801, dtype=np.float32)
    graph = case_of(lambda x: [ops.gelu(x, approximate=False)], data).graph
    found, exact = compile_graph(graph, TARGETS["generic"])(data), functional.gelu(torch.tensor(data).double()).numpy()
    np.testing.assert_allclose(found, exact, 5e-7, 3e-7)
    np.testing.assert_allclose(found[data > -4.3], exact[data > -4.3], 1e-4, 0)
