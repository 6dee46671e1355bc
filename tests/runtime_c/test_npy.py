"""npy.h, through a model that copies its input, against NumPy."""

import io
import itertools

import numpy as np
import pytest

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(array), version)
    return stream.getvalue()


def headed(text):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + bytes(64)


def shaped(shape):
    return headed(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")


@pytest.fixture
def feed(build_c, tmp_path):
    def run(content, model, status):
        (tmp_path / "in.npy").write_bytes(content)
        return build_c("models", "clang")("in.npy", "-o", "out", env={"MODEL": model}, cwd=tmp_path, status=status)

    return run


@pytest.fixture
def copy(feed, tmp_path):
    def run(content, model):
        feed(content, model, 0)
        return np.load(tmp_path / "out/out0.npy")

    return run


@pytest.fixture
def refusal(feed):
    def run(content, model):
        (line,) = feed(content, model, 1).stderr.splitlines()
        assert line.startswith(f"net: error: input 'x' expects {model.split()[0]}[")
        return line

    return run


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, *FLOATS])
def test_every_dtype_in_every_order(copy, dtype):
    array = np.random.default_rng(0).integers(0, 2 if dtype == "bool" else 120, (13, 17, 19)).astype(dtype)
    for bytes_order, axes_order in itertools.product("<>", "CF"):
        stored = array.astype(array.dtype.newbyteorder(bytes_order), order=axes_order)
        assert_same(copy(saved(stored), f"{dtype} 3"), array)


@pytest.mark.parametrize("shape", [(), (0,), (5,), (3, 0, 2), (2, 3) + (1,) * 30])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_shapes_and_versions(copy, shape, version):
    array = np.random.default_rng(0).standard_normal(shape).astype("float32")
    assert_same(copy(saved(array, version), f"float32 {len(shape)}"), array)


def test_headers_of_other_writers(copy):
    content = headed('{ "shape" : ( 2L , 3L ) ,"fortran_order":True,"descr":"=f4"}\n')
    assert_same(copy(content, "float32 2"), np.zeros((2, 3), "float32"))


def test_any_nonzero_byte_is_true(copy):
    assert copy(saved(np.uint8([0, 1, 2, 255]).view(bool)), "bool 1").view("uint8").tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(INTEGERS, 2)))
def test_integers_convert_exactly_when_they_fit(copy, refusal, source, target):
    given, wanted = np.iinfo(source), np.iinfo(target)
    values = [max(given.min, wanted.min), 0, 1, min(given.max, wanted.max)]
    assert_same(copy(saved(np.array(values, source)), f"{target} 1"), np.array(values, target))
    for value in (wanted.min - 1, wanted.max + 1):
        if given.min <= value <= given.max:
            assert f"value {value}, which does not fit" in refusal(saved(np.array([0, value], source)), f"{target} 1")


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(FLOATS, 2)))
def test_floats_round_as_in_numpy(copy, source, target):
    array = np.array([0.1, -1 / 3, 1e-7, 1 + 2**-11 + 2**-40, 65504, np.inf, -np.inf, np.nan], source)
    assert_same(copy(saved(array), f"{target} 1"), array.astype(target))


def test_bfloat16_travels_as_float32(copy):
    given = np.float32([1.5, 1 + 2**-8, 1 + 3 * 2**-8, -np.inf, np.nan])
    assert_same(copy(saved(given), "bfloat16 1"), np.float32([1.5, 1, 1 + 2**-6, -np.inf, np.nan]))


@pytest.mark.parametrize(("value", "target"), [(65520, "float16"), (-1e39, "float32"), (3.4e38, "bfloat16")])
def test_floats_that_overflow_are_refused(refusal, value, target):
    assert "which does not fit" in refusal(saved(np.float64([value])), f"{target} 1")


@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        ("int32", "float32", "holds int32[2]"),
        ("float32", "int32", "holds float32[2]"),
        ("bool", "uint8", "holds bool[2]"),
        ("uint8", "bool", "holds uint8[2]"),
        ("complex64", "float32", "holds dtype '<c8' [2]"),
        ("U3", "bool", "holds dtype '<U3' [2]"),
        ("object", "int64", "holds dtype '|O' [2]"),
        ("i4,f4", "float32", "holds records with fields"),
    ],
)
def test_other_kinds_are_refused(refusal, source, target, words):
    assert words in refusal(saved(np.zeros(2, source)), f"{target} 1")


GOOD = saved(np.zeros(3, "float32"))
DAMAGED = {
    "is empty": [b""],
    "is not a .npy file": [b"PK", b"1"],
    "ends within its header": [GOOD[:3], GOOD[:7], GOOD[:9], GOOD[:60]],
    "ends within its values": [GOOD[:-1], saved(np.zeros(3))[:-1]],
    "version 4.0": [GOOD[:6] + b"\4" + GOOD[7:]],
    "longer than 64 KiB": [b"\x93NUMPY\2\0\xff\xff\xff\xff"],
    "damaged header": [headed(""), headed("{'descr"), headed("{}"), shaped("(-1,)"), shaped("(3,), 'shape': (3,)")],
    "more than 32 axes": [shaped((1,) * 33)],
    "too large": [shaped((10**30,)), shaped((2**32, 2**32)), shaped((0, 2**40, 2**40))],
    "out of range": [shaped((2**50,))],
}


@pytest.mark.parametrize("words", DAMAGED)
def test_damaged_files(refusal, words):
    for content in DAMAGED[words]:
        assert words in refusal(content, "float32 1")


@pytest.mark.parametrize("rounds", [20_000, pytest.param(2_000_000, marks=pytest.mark.full)])
def test_mutated_files(build_c, rounds):
    build_c("fuzz_npy", "gcc")(rounds)
