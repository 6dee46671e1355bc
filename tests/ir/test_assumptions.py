"""What a trace needs of its sizes becomes part of them, or else a check by the run."""

import numpy as np
import pytest
from support.verifier import verify

from mindcc.ir import dims, dtypes, ops, size_text
from mindcc.ir.assumptions import assuming, conditionally
from mindcc.ir.dims import Steps, Symbol
from mindcc.ir.errors import Fault, LengthError, ShapeError, UndecidedError
from mindcc.ir.evaluate import evaluate
from mindcc.ir.formulas.lengths import length_from
from mindcc.ir.given_sizes import describe, symbols_in
from mindcc.ir.graph import Graph
from mindcc.ir.value import Type, next_serial


def traced(function, *sizes, max_length=None):
    def trace(shapes):
        inputs = [ops.parameter(Type(dtypes.float32, shape)) for shape in shapes]
        return Graph.of(inputs, [function(*inputs)])

    graph = assuming(trace, [size if isinstance(size, tuple) else (size,) for size in sizes], max_length)
    verify(graph)
    return graph


def size(name, low, high, **settings):
    return Symbol(name, low, high, **settings).dim


def ranges(graph):
    return {symbol.name: describe(symbol) for symbol in symbols_in(x.shape for x in graph.inputs)}


def run(graph, *arrays):
    return evaluate(graph, [np.float32(array) for array in arrays])[0].tolist()


def positive(x):
    return ops.take(x, ops.true_positions(x > 0), 0)


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda x: ops.narrow(x, 0, 5, 1), "6..32"),
        (lambda x: ops.pad(x, widths=[(-2, -2)]), "4..32"),
        (lambda x: ops.full([x.size - 4], 0, x.dtype), "4..32"),
        (lambda x: x + ops.slice_axis(ops.full([20], 1, x.dtype), 0, 0, x.size), "1..20"),
        (lambda x: ops.reshape(x, (-1, 4)), "4..32, a multiple of 4"),
        (lambda x: ops.reshape(ops.slice_axis(x, 0, 1), (-1, 4)), "1..29, a multiple of 4 plus 1"),
        (lambda x: ops.reshape(ops.slice_axis(x, 0, step=3), (-1, 2)), "4..30, a multiple of 6 or up to 2 less"),
    ],
)
def test_a_range_shrinks_to_what_fits_and_needs_no_check(build, expected):
    graph = traced(build, size("n", 1, 32))
    assert (ranges(graph), graph.faults) == ({"n": expected}, ())


def test_a_size_that_follows_from_others_goes():
    sizes = size("past", 0, 30), size("new", 1, 8), size("total", 1, 32)
    graph = traced(lambda past, new, mask: ops.concat(past, new, axis=0) * mask, *sizes)
    assert (str(graph.inputs[2].type), graph.faults) == ("float32[past + new]", ())
    assert ranges(graph) == {"past": "0..30", "new": "1..8, at most min(-past + 32, 8)"}


def test_both_sides_of_an_image_get_steps():
    def blocks(x):
        return ops.reshape(x, (x.shape[0] // 2, 2, x.shape[1] // 3, 3))

    graph = traced(blocks, (size("h", 1, 9), size("w", 1, 9)))
    assert (ranges(graph), graph.faults) == ({"h": "2..8, a multiple of 2", "w": "3..9, a multiple of 3"}, ())


def test_a_range_of_which_one_size_fits_is_refused():
    with pytest.raises(ShapeError, match="needs n to be 4"):
        traced(lambda x, w: x * w, size("n", 2, 8), 4)


def test_an_example_decides_what_the_ranges_do_not():
    def halved(x):
        return x * 2 if x.size < 5 else x

    with pytest.raises(UndecidedError):
        traced(halved, size("n", 1, 9))
    assert [ranges(traced(halved, size("n", 1, 9, example=at))) for at in (3, 7)] == [{"n": "1..4"}, {"n": "5..9"}]
    graph = traced(ops.add, size("a", 1, 9, example=5), size("b", 1, 9, example=1))
    assert [x.shape for x in graph.inputs][1] == (1,)


@pytest.mark.parametrize(
    ("build", "result"),
    [
        (ops.add, [4, 6]),
        (lambda x, y: ops.reshape(ops.expand_dims(x, 0) @ y, (1,)), [11]),
        (lambda x, y: ops.reshape(x, y.shape), [1, 2]),
        (lambda x, y: ops.sum(ops.stack([x, y], 0), 0), [4, 6]),
        (lambda x, y: ops.broadcast(x, y.shape), [1, 2]),
    ],
)
def test_what_a_branch_needs_is_checked_there(build, result):
    def within(x, y):
        with conditionally():
            return build(x, y)

    graph = traced(within, size("a", 1, 9), size("b", 1, 9))
    assert (ranges(graph), run(graph, [1, 2], [3, 4])) == ({"a": "1..9", "b": "1..9"}, result)
    with pytest.raises(ShapeError, match="must be equal"):
        run(graph, [1, 2], [3, 4, 5])


def test_equal_counts_are_one_size():
    graph = traced(lambda x: positive(x) * positive(x), 5)
    assert (len(graph.sizes), graph.faults, run(graph, [1, -2, 3, 0, 2])) == (1, (), [1, 9, 4])


def test_counts_broadcast_as_the_data_has_it():
    graph = traced(lambda x, y: positive(x) + positive(y), 3, 3)
    assert run(graph, [1, 2, 0], [0, 10, 20]) == [11, 22]
    assert run(graph, [1, 2, 3], [0, 10, 0]) == run(graph, [0, 10, 0], [1, 2, 3]) == [11, 12, 13]
    assert run(graph, [0, 0, 0], [0, 10, 0]) == []
    with pytest.raises(ShapeError, match="must be equal"):
        run(graph, [1, 2, 3], [0, 10, 20])


def test_a_count_that_must_not_be_small_is_checked_once():
    graph = traced(lambda x: ops.narrow(positive(x), 0, 1, 1), 3)
    assert run(graph, [4, 0, 5]) == [5]
    with pytest.raises(ShapeError, match="under 2"):
        run(graph, [4, 0, 0])


def test_a_count_within_one_branch_is_not_measured_for_another():
    def twice(x, flags):
        def head(flag):
            since = next_serial()
            with conditionally():
                taken = ops.sum(positive(ops.checked(x, x < 9, fault)))
            return ops.trace_cond(flag > 0, [taken], [ops.sum(x)], since)[0]

        return head(ops.narrow(flags, 0, 0, 1)) + head(ops.narrow(flags, 0, 1, 1))

    fault = Fault("value", "Too large.")
    assert run(traced(twice, 2, 2), [10, -1], [0, 0]) == 18


def test_a_branch_gives_a_size():
    def choose(x, flag):
        since = next_serial()
        with conditionally():
            chosen = positive(x)
        return ops.trace_cond(flag > 0, [chosen], [ops.concat(x, x, axis=0)], since)[0]

    graph = traced(choose, size("n", 1, 4), ())
    assert [run(graph, [1, -2, 3], flag) for flag in (1, 0)] == [[1, 3], [1, -2, 3, 1, -2, 3]]


def test_a_free_length_is_never_cut():
    def frames(x):
        return ops.iota(length=length_from(ops.sum(ops.cast(x, dtypes.int64))))

    graph = traced(frames, 2, max_length=5)
    assert run(graph, [2, 3]) == [0, 1, 2, 3, 4]
    with pytest.raises(LengthError, match="over 5"):
        run(graph, [3, 3])
    bounded = traced(lambda x: ops.iota(length=length_from(ops.minimum(ops.cast(x, dtypes.int64), 3))), ())
    assert (bounded.faults, run(bounded, 9)) == ((), [0, 1, 2])


def test_sizes_that_rise_in_even_steps_have_one_form():
    n = size("n", 1, 500)
    assert ((n - 1) // 2 + 1 - 1) // 2 + 1 == (n + 3) // 4
    assert dims.simplest(n + (7 - n % 7) % 7) == 7 * ((n + 6) // 7)
    assert dims.simplest(dims.minimum(n, 3) + dims.maximum(n - 3, 0)) == n


def test_shapes_come_back_from_text():
    h, past = Symbol("h w", 29, 640, steps=Steps(32, 29, 4)), Symbol("past", 0, 9)
    new = Symbol("new", 1, 10 - past.dim)
    shapes = [(3, h.stepped), (past.dim + new.dim, past.dim, -new.dim + 20 // (2 * new.dim))]
    back = size_text.decode(size_text.encode(shapes))
    assert [[*map(str, shape)] for shape in back] == [[*map(str, shape)] for shape in shapes]
    assert [*map(describe, symbols_in(back))] == [*map(describe, symbols_in(shapes))]
