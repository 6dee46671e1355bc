"""Branches and loops on tensor values give what eager mode gives."""

import contextlib
import functools

import numpy as np
import pytest
from support.captured import Evaluated, agrees, assert_same

import mindcc as ms
from mindcc._tracing.cell import Cell
from mindcc.ir import ops

VECTORS = [[3.0, 1.0], [-7.0, 2.0], [0.25, -0.5], [500.0, 0.0], [0.0, 0.0]]
ROWS = [np.arange(2 * n, dtype=np.float32).reshape(n, 2) - 2 for n in (3, 1, 6)]


def early_returns(x):
    if x.sum() > 1:
        return x * 2, 1
    if x.sum() < -1:
        return -x, 2
    return x, 3


def expressions(x):
    sign = 1 if x[0] > 0 else -1 if x[0] < 0 else 0
    return sign, 0 < x[1] <= 1 < x[0], not x[1], x[0] or x[1], x[0] > 0 and x[1] > 0, bool(x[0]), max(x[0], x[1], 1.0)


def shrink(x):
    steps = 0
    while x.abs().max() > 1:
        x, steps = x * 0.5, steps + 1
        if steps >= 5:
            break
    else:
        steps = -steps
    return x, steps


def return_from_an_endless_loop(x):
    while True:
        if x.abs().sum() < 1:
            return x
        x = x / 3


def python_numbers_stay_on_the_running_way(x):
    scales, at = [0.5, 0.25, 0.125], 0
    for _ in scales:
        if x.sum() < 1:
            break
        x, at = x * scales[at], at + 1
    return x, at


def long_range_with_a_break(x):
    for step in range(10_000):  # noqa: B007
        x = x * 0.5
        if x.abs().max() < 0.1:
            break
    return x, step


def containers(x):
    state = {"pair": (x, 1), "name": "same"}
    if x[0] > 0:
        parts = []
        for scale in (1, 2):
            parts.append(x * scale)
        state = {"pair": (parts[0] + parts[1], 2), "name": "same"}
    return state


def writes_in_place(x):
    out = x * 0
    view = out[1:]
    if x[0] > 0:
        out[1] = 5
        out = out + 1
    return out, view


def writes_after_a_merge(x):
    out = x * 0
    if x[0] > 0:
        out = out + 1
    out[0] = 7
    return out


def inside_with_and_try(x):
    with contextlib.nullcontext():
        if x[0] > 1:
            return x + 1
    try:
        if x[0] < -1:
            x = x * {}.get("absent", 3)
    except KeyError:
        x = None
    if x[1] < 0:
        try:
            x = x * {}["absent"]
        except KeyError:
            x = x - 1
    return x


def jumps_out_of_no_grad(x):
    with ms._no_grad():
        if x[0] > 1:
            return x + 1
        x = x * 2
    return x - 1


def temporaries_may_differ(x):
    if x[0] > 0:
        scratch = x[:1]
        x = x + scratch
    else:
        scratch = "unused"
    return x


def bounded_recursion(x, depth=3):
    if depth and x.sum() > 1:
        return bounded_recursion(x / 2, depth - 1)
    return x


def comprehension(x):
    return [(lambda y: y if y > 0 else -y)(item) + (1 if item > 1 else 0) for item in x]


def doubled(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return 2 * function(*args, **kwargs)

    return wrapper


@doubled
@contextlib.contextmanager(lambda: (yield))()
def decorated(x, *, limit=1):
    return x if x[0] > limit else x - 1


class Base(Cell):
    def construct(self, x):
        return x if x[0] > 0 else -x


class Derived(Base):
    __offset = 2

    def construct(self, x):
        if x[1] > 0:
            return super().construct(x) + self.__offset
        return super(Derived, self).construct(x)  # noqa: UP008


class Callable:
    def __call__(self, x):
        return x + 1 if x[0] > 0 else x


def closure(limit):
    def inner(x):
        def innermost():
            return x if x[0] > limit else x * 3

        return innermost()

    return inner


SAME_LINE = (lambda x: x if x[0] > 0 else -x), (lambda x: x + 1 if x[1] > 0 else x)


@pytest.mark.parametrize(
    "function",
    [
        early_returns,
        expressions,
        shrink,
        return_from_an_endless_loop,
        python_numbers_stay_on_the_running_way,
        long_range_with_a_break,
        containers,
        writes_in_place,
        writes_after_a_merge,
        inside_with_and_try,
        jumps_out_of_no_grad,
        temporaries_may_differ,
        bounded_recursion,
        comprehension,
        decorated,
        functools.partial(decorated, limit=-1),
        Derived(),
        Derived().construct,
        Callable(),
        closure(1),
        *SAME_LINE,
    ],
)
def test_agrees_with_eager(function):
    agrees(function, *VECTORS)


def test_early_returns_nest_without_flags():
    assert agrees(early_returns, *VECTORS).count(ops.cond) == 2


def test_range_of_a_tensor():
    def function(x, n):
        for at in range(1, n, 2):
            if at == 3:
                continue
            x = x + at
        for at in reversed(range(n)):
            x = x * 0.5 + at
        return x

    assert agrees(function, *(([1.0], n) for n in (0, 1, 2, 8, -3))).count(ops.while_loop) == 2


def over_indices(x):
    total = x[0] * 0
    for at in range(len(x)):
        last = x[at] * at
        total = total * 0.5 + last
    return total, last


def over_rows(x):
    state, total = None, 0
    for row in x:
        state = row if state is None else state * row
        total = total + row
    return state, total


@pytest.mark.parametrize("function", [over_indices, over_rows])
def test_a_counted_loop_is_a_scan(function):
    evaluated = agrees(function, *ROWS, rows=(1, 8))
    assert (evaluated.count(ops.scan), evaluated.count(ops.while_loop)) == (1, 0)


def test_conditions_on_open_sizes():
    def function(x):
        n, y = x.shape[0], x.sum()
        assert n < 100
        for holds in (n == 3, n != 6, n > 2, x.shape == (1, 2), n in (1, 6), n - 1, n < 2.5):
            y = y * 2 + 1 if holds else y * 2
        return y, min(n, 2)

    agrees(function, *ROWS, rows=(1, 8))


@pytest.mark.parametrize("dtype", [np.float16, np.int32])
def test_numbers_that_became_tensors_still_compute_like_numbers(dtype):
    def function(x):
        k, scale, flag = (-3, 0.5, True) if x > 0 else (5, 1.5, False)
        return (k / 2, 7 / k, k // 2, k % 2, k * 0.5, flag + flag, -flag, flag | False), (
            x * (k + 1),
            scale * x,
            x - flag,
        )

    evaluated = agrees(function, dtype(2), dtype(-2))
    assert [x.dtype for x in evaluated(dtype(2))[1]] == [x.asnumpy().dtype for x in function(ms.Tensor(dtype(2)))[1]]


def test_layers_with_state_and_random_numbers():
    def outcome(run):
        ms.set_seed(1)
        norm, dropout = ms.nn.BatchNorm1d(2).set_train(), ms.nn.Dropout(p=0.5).set_train()

        def function(x, n):
            for _ in range(n):
                x = x + (norm(x) if x.sum() > 6 else dropout(x))
            return x

        function = run(function)
        return [function(ms.Tensor(ROWS[0]), ms.Tensor(n)) for n in (4, 0, 2)], norm.moving_mean

    assert_same(outcome(ms.jit), outcome(lambda function: function))


def test_a_number_takes_the_type_of_the_tensor_that_it_meets():
    def function(x):
        total = 0
        while x > 1:
            total, x = total + x, x - 1
        return total

    assert Evaluated(function, np.float16(3))(np.float16(3)).dtype == np.float16


@pytest.mark.parametrize("function", [early_returns, shrink, lambda x: (inside_with_and_try(x), 0)])
def test_gradients(function):
    agrees(ms.grad(lambda x: function(x)[0] ** 2), *VECTORS)


def test_a_branch_under_vmap_is_captured_even_eagerly():
    function = ms.vmap(lambda item: item * 2 if item > 0 else -item)
    assert function(ms.Tensor([-7.0, 2.0])).tolist() == [7, 4]
    agrees(function, *VECTORS)


def test_a_tensor_is_filled_by_index_and_a_measured_size_is_looped_over():
    def function(x):
        rows, at = ms.ops.zeros((4, 2)), 0
        for item in x[x > 0]:
            while at < 4 and item > 1:
                rows[at], item, at = x * item, item / 2, at + 1
        return rows, at

    agrees(function, *VECTORS)


def test_gradient_of_a_scan_by_a_weight():
    weight = ms.Parameter([0.5, -0.25])

    def loss(x):
        state = x[0]
        for row in x:
            state = state * weight + row if row[0] > 0 else state - weight
        return state.sum()

    agrees(ms.grad(loss, 0, weight), *ROWS, rows=(1, 8))


def test_parameters_are_written_on_the_way_taken():
    class Counter(Cell):
        def __init__(self):
            super().__init__()
            self.high, self.turns = ms.Parameter(0.0), ms.Parameter(0)

        def construct(self, x):
            if x[0] <= self.high:
                return
            self.high = x[0]
            while x[0] > 1:
                x = x / 4
                self.turns += 1

    compiled, eager = Counter(), Counter()
    for x in map(ms.Tensor, VECTORS):
        assert compiled.compile_and_run(x) is eager(x) is None
        assert_same((compiled.high, compiled.turns), (eager.high, eager.turns))
    assert eager.turns == 6


def test_assert_is_checked_at_run_time():
    calls = ms.Parameter(0)

    @ms.jit
    def function(x):
        calls.set_data(calls + 1)
        while x != 4:
            assert x < 10, "it has run away"
            x = x + 2
        return x

    assert function(ms.Tensor(0)) == 4
    with pytest.raises(AssertionError, match=r"test_capture.py:\d+.*it has run away"):
        function(ms.Tensor(1))
    assert calls == 1
    assert function(ms.Tensor(2)) == 4
