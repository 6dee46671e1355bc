import numpy as np
import pytest

import mindcc as ms
from mindcc import Tensor

SOURCE = np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5)


def random_key(rng):
    """Index arrays have two elements, so that they broadcast."""
    key, axis, has_mask = [], 0, False
    skip_at = rng.integers(8)
    while axis < 4 and rng.random() < 0.85:
        if len(key) == skip_at:
            key.append(...)
            axis += int(rng.integers(0, 4 - axis))
        length, kind = SOURCE.shape[axis], rng.integers(7)
        if kind == 0:
            key.append(None)
            continue
        if kind == 1:
            key.append(int(rng.integers(-length, length)))
        elif kind == 2:
            key.append(rng.permutation(length)[:2].reshape([(2,), (2, 1)][rng.integers(2)]) - length * rng.integers(2))
        elif kind == 3 and not has_mask:
            shape = SOURCE.shape[axis : axis + rng.integers(1, 3)]
            key.append(rng.permutation(np.prod(shape)).reshape(shape) < 2)
            axis, has_mask = axis + len(shape) - 1, True
        else:
            start, stop = (None if rng.random() < 0.5 else int(rng.integers(-6, 7)) for _ in range(2))
            key.append(slice(start, stop, [None, 1, 2, -1, -2][rng.integers(5)]))
        axis += 1
    if any(entry is ... for entry in key):
        key += [slice(None)] * (4 - axis)
    return tuple(key)


def with_tensors(key):
    return tuple(Tensor(entry) if isinstance(entry, np.ndarray) else entry for entry in key)


def cases(seed, count):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        key = random_key(rng)
        shape = SOURCE[key].shape[rng.integers(3) :]
        value = rng.normal(size=[size if rng.random() < 0.7 else 1 for size in shape]).astype(np.float32)
        written = SOURCE.copy()
        written[key] = value
        yield key, value, written


def read_and_write(x, key, value):
    y = x.copy()
    y[key] = value
    return x[key], y


def test_random_keys():
    for key, value, written in cases(0, 600):
        found = read_and_write(Tensor(SOURCE), with_tensors(key), Tensor(value))
        np.testing.assert_array_equal(found[0], SOURCE[key], str(key), strict=True)
        np.testing.assert_array_equal(found[1], written, str(key), strict=True)


def test_random_keys_compiled():
    def is_broadcast_by_the_run(key):
        arrays = [entry for entry in key if isinstance(entry, np.ndarray)]
        return len(arrays) > 1 and any(array.dtype == bool for array in arrays)

    chosen = [case for case in cases(1, 40) if not is_broadcast_by_the_run(case[0])]
    compiled = ms.jit(lambda x, calls: [read_and_write(x, *call) for call in calls])
    results = compiled(Tensor(SOURCE), [(with_tensors(key), Tensor(value)) for key, value, _ in chosen])
    for (key, _, written), found in zip(chosen, results, strict=True):
        np.testing.assert_array_equal(found[0], SOURCE[key], str(key), strict=True)
        np.testing.assert_array_equal(found[1], written, str(key), strict=True)


@pytest.mark.parametrize("key", [True, False, (0, True), [], [[0, 1], [1, 1]], [True, False], np.int64(1), (..., [4])])
def test_unusual_keys(key):
    expected = SOURCE.copy()
    expected[key] = 7
    found = read_and_write(Tensor(SOURCE), key, 7)
    np.testing.assert_array_equal(found[0], SOURCE[key], strict=True)
    np.testing.assert_array_equal(found[1], expected, strict=True)


def test_positions_that_only_the_run_knows():
    def move(x, at):
        y = x * 1
        y[at] = x[at - 1]
        y[1:, at : at + 2] = x[:1, :2]
        y[:at, 0] = -1
        return y, x[at:], x[:, at : at + 2].sum(), x[at, at]

    compiled, source = ms.jit(move), SOURCE[0, 0]
    for at in (0, 1, 3, -3):
        for found, expected in zip(compiled(Tensor(source), Tensor(at)), move(source, at), strict=True):
            np.testing.assert_array_equal(found, expected, strict=True)


def test_masked_updates_compiled():
    def update(x):
        y = x * 1
        y[y > 110] *= 2
        y[y < 5] = 0
        return y

    np.testing.assert_array_equal(ms.jit(update)(Tensor(SOURCE)), update(SOURCE))


def test_views_are_written_through():
    def write(x):
        y = x * 1
        row = y[1, ::-1].reshape(3, 20)[2] if isinstance(x, Tensor) else y[1, 0].reshape(20)
        row[3:5] = -1
        y[1, 0, 3] += 100
        y[[0]][...] = 0
        return y, row

    for function in write, ms.jit(write):
        for found, expected in zip(function(Tensor(SOURCE)), write(SOURCE), strict=True):
            np.testing.assert_array_equal(found, expected)


def test_gradients_of_reads_and_writes():
    def function(x, value):
        y = x * 2
        y[1:3] = value
        y[Tensor([0])] = y[3]
        return y[[0, 0, 1]].sum()

    of_x, of_value = ms.grad(function, (0, 1))(Tensor([1.0, 2, 3, 4]), Tensor([5.0, 6]))
    assert (of_x.tolist(), of_value.tolist()) == ([0, 0, 0, 4], [1, 0])


@pytest.mark.parametrize(
    "key",
    [2, -3, (0, 3), [0, 2], Tensor([-3]), (0,) * 5, (..., ...), 1.0, "a", Tensor([1.0]), [True], ([0, 1], [0, 1, 2])],
    ids=repr,
)
def test_bad_keys(key):
    for use in lambda x: x[key], lambda x: x.__setitem__(key, 0):
        with pytest.raises(IndexError, match=r"test_subscripts\.py") as caught:
            use(Tensor(SOURCE))
        assert isinstance(caught.value, ms.Error)


@pytest.mark.parametrize("key", [0, slice(1, None), [0, 1], SOURCE > 3])
def test_a_value_that_does_not_fit(key):
    x = Tensor(SOURCE)
    with pytest.raises(ms.Error, match="broadcast"):
        x[key] = Tensor([1.0, 2, 3])
    np.testing.assert_array_equal(x, SOURCE)
