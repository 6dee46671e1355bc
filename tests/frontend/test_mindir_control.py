"""Branches, loops, state and in-place writes, in graphs built by hand."""

import logging
import random

import numpy as np
import pytest
from support.cases import evaluator
from support.mindir_builder import TOKEN, Builder
from support.verifier import verify

from mindcc.frontend import mindir
from mindcc.ir import dims, ops
from mindcc.ir.errors import ModelError, ShapeError, UnsupportedError

f32 = np.float32


@pytest.fixture
def translate(tmp_path):
    def run(model, shapes=None):
        graph = mindir.read(model.save(tmp_path / "net.mindir")).graph(shapes)
        verify(graph)
        return graph

    return run


def returning(model, compute, *inputs):
    function, *names = model.function(*inputs)
    function.output(compute(function, *names))
    return function


def identity(model):
    return returning(model, lambda f, x: x, "x")


def test_host_counter_is_carried(translate):
    model = Builder()
    (header, x, count), (body, body_x, body_count) = model.function("x", "count"), model.function("x", "count")
    header.output(header.branch(header.op("Less", x, f32(100)), (body, x, count), (identity(model), count)))
    body.output(body.call(header, body.op("Add", body_x, body_x), body.op("ScalarAdd", body_count, 1)))
    model.output(model.call(header, model.input("x"), 0))
    run = evaluator(translate(model))
    assert [run(f32(start))[0] for start in (200, 60, 1)] == [0, 1, 7]


def test_loops_in_a_row_do_not_nest(translate):
    model = Builder()
    following = identity(model)
    for bound in range(100, 0, -1):
        header, x = model.function("x")
        body = returning(model, lambda f, x, header=header: f.call(header, f.op("Add", x, f32(0.5))), "x")
        header.output(header.branch(header.op("Less", x, f32(bound)), (body, x), (following, x)))
        following = header
    model.output(model.call(following, model.input("x")))
    assert evaluator(translate(model))(f32(0.25)) == [100.25]


def test_code_after_a_join_is_traced_once(translate):
    model = Builder()
    following = identity(model)
    for _ in range(100):
        up, down = (
            returning(model, lambda f, x, step=step, to=following: f.call(to, f.op("Add", x, f32(step))), "x")
            for step in (3, -2)
        )
        following = returning(model, lambda f, x, a=up, b=down: f.branch(f.op("Less", x, f32(0)), (a, x), (b, x)), "x")
    model.output(model.call(following, model.input("x")))
    graph = translate(model)
    assert [value.op for value in graph.values].count(ops.cond) == 100
    assert evaluator(graph)(f32(-1000)) == [-700]


def test_long_chain_of_early_exits_stays_flat(translate):
    model = Builder()
    following = identity(model)
    for _ in range(200):
        test, x = model.function("x")
        more = returning(model, lambda f, x, to=following: f.call(to, f.op("Add", x, f32(1))), "x")
        leave = returning(model, lambda f, x: f.op("Neg", x), "x")
        test.output(test.branch(test.op("Less", x, f32(150)), (more, x), (leave, x)))
        following = test
    model.output(model.call(following, model.input("x")))
    run = evaluator(translate(model))
    assert [run(f32(start))[0] for start in (0.5, 170, -100)] == [-150.5, -170, 100]


def test_counters_that_start_from_one_constant_are_distinct(translate):
    model = Builder()
    (header, turn, total), (body, *counters) = model.function("turn", "total"), model.function("turn", "total")
    header.output(header.branch(header.op("Less", turn, f32(4)), (body, turn, total), (identity(model), total)))
    steps = zip(counters, (1, 10), strict=True)
    body.output(body.call(header, *(body.op("InplaceAddsExt", counter, step, 1, TOKEN) for counter, step in steps)))
    zero = model.constant(f32(0))
    model.output(model.call(header, zero, zero))
    run = evaluator(translate(model))
    assert run() == run() == [40]


def test_switch_layer_wraps_and_checks_its_index(translate):
    model = Builder()
    x, index = model.input("x"), model.input("index", np.int32)
    layers = [returning(model, lambda f, x, k=k: f.op("Mul", x, f32(k)), "x") for k in range(50)]
    model.output(model.call(model.op("switch_layer", index, model.op("MakeTuple", *layers)), x))
    run = evaluator(translate(model))
    assert [run(f32(1), np.int32(at))[0] for at in (0, 17, 49, -1, -50)] == [0, 17, 49, 49, 0]
    for at in 50, -51:
        with pytest.raises(IndexError):
            run(f32(1), np.int32(at))


def test_tuple_is_indexed_at_run_time(translate):
    model = Builder()
    model.output(model.op("TupleGetItem", (10, 20, 30), model.input("index", np.int32)))
    run = evaluator(translate(model))
    assert [run(np.int32(at))[0] for at in (0, 2, -2)] == [10, 30, 20]
    with pytest.raises(IndexError):
        run(np.int32(3))


@pytest.mark.parametrize("step", [1, 3, -2])
def test_range_with_run_time_ends(translate, step):
    model = Builder()
    start, stop, index = (model.input(name, np.int32) for name in ("start", "stop", "index"))
    numbers = model.op("make_range", start, stop, step)
    model.output(model.op("sequence_len", numbers), model.op("TupleGetItem", numbers, index))
    run = evaluator(translate(model))
    for ends in (0, 7), (7, 0), (-4, 5), (5, -4), (2, 2):
        expected = range(*ends, step)
        for at in range(-len(expected), len(expected)):
            assert run(*np.int32([*ends, at])) == [len(expected), expected[at]]
        with pytest.raises(IndexError):
            run(*np.int32([*ends, len(expected)]))


@pytest.mark.parametrize("condition", [False, True, "of the data"])
def test_raise(translate, condition):
    model = Builder()
    x = model.input("x")
    failing = returning(model, lambda f: f.op("raise", "AssertionError", "too large", TOKEN))
    test = condition if isinstance(condition, bool) else model.op("Less", f32(9), x)
    model.output(model.branch(test, (failing,), (identity(model), x)))
    if condition is True:
        with pytest.raises(UnsupportedError, match=r"raise.*AssertionError too large"):
            translate(model)
        return
    run = evaluator(translate(model))
    assert run(f32(4)) == [4]
    if condition:
        with pytest.raises(AssertionError, match="too large"):
            run(f32(10))


def test_print_is_dropped_with_one_warning(translate, caplog):
    model = Builder()
    x = model.input("x")
    model.output(model.op("Depend", x, model.op("Print", x, model.op("Print", "text", TOKEN))))
    with caplog.at_level(logging.WARNING):
        assert evaluator(translate(model))(f32(4)) == [4]
    assert len(caplog.records) == 1


def test_recursion_that_is_no_loop_is_refused(translate):
    model = Builder()
    header, x = model.function("x")
    deeper = returning(model, lambda f, x: f.op("Mul", x, f.call(header, f.op("Sub", x, f32(1)))), "x")
    header.output(header.branch(header.op("Less", f32(1), x), (deeper, x), (identity(model), x)))
    model.output(model.call(header, model.input("x")))
    with pytest.raises(UnsupportedError, match="recursive"):
        translate(model)


def test_endless_loop_is_refused(translate):
    model = Builder()
    header, x = model.function("x")
    header.output(header.call(header, header.op("Neg", x)))
    model.output(model.call(header, model.input("x")))
    with pytest.raises(ModelError, match="never ends"):
        translate(model)


def test_branches_may_give_two_sizes_but_not_two_ranks(translate):
    def choice(shape):
        model = Builder()
        x, y = model.input("x", f32, (2,)), model.input("y", f32, shape)
        model.output(model.branch(model.input("c", bool), (identity(model), x), (identity(model), y)))
        return translate(model)

    run = evaluator(choice((3,)))
    assert [run(f32([1, 2]), f32([3, 4, 5]), np.array(c))[0].tolist() for c in (True, False)] == [[1, 2], [3, 4, 5]]
    with pytest.raises(ShapeError, match=r"float32\[2\] or float32\[3, 1\]"):
        choice((3, 1))


def test_state_is_the_same_for_all_shapes(tmp_path):
    model = Builder()
    x, total = model.input("x", f32, (None,)), model.weight("total", f32(0))
    model.weight("frozen", f32(1))
    adding = returning(model, lambda f, w: f.op("Load", f.op("AssignAdd", w, f32(1), TOKEN), TOKEN), "w")
    is_long = model.op("ScalarGt", model.op("TupleGetItem", model.op("Shape", x), 0), 4)
    model.output(model.branch(is_long, (adding, total), (identity(model), total)))
    loaded = mindir.read(model.save(tmp_path / "net.mindir"))
    for size in (1, 9, dims.Symbol("n", 1, 9).dim):
        assert [state.before.attrs["name"] for state in loaded.graph([(size,)]).state] == ["total"]


def test_writes_pass_both_ways_between_a_tensor_and_its_views(translate):
    model = Builder()
    x = model.input("x", f32, (2, 4))
    halves = model.op("ChunkView", model.op("TransposeView", x, (1, 0), TOKEN), 2, 0, TOKEN)
    first, second = (model.op("TupleGetItem", halves, at) for at in range(2))
    before = model.op("Load", second, TOKEN)
    model.op("InplaceMuls", second, 10, TOKEN)
    model.op("InplaceAddsExt", x, 1, 1, TOKEN)
    model.output(before, x, first, second)
    given = np.arange(8, dtype=f32).reshape(2, 4)
    final = given * f32([1, 1, 10, 10]) + 1
    outputs = evaluator(translate(model))(argument := given.copy())
    np.testing.assert_equal([*outputs, argument], [given.T[2:], final, final.T[:2], final.T[2:], given])


def test_write_that_depends_on_the_path_is_refused(translate):
    model = Builder()
    x, y = model.input("x"), model.input("y")
    either = model.branch(model.input("c", bool), (identity(model), x), (identity(model), y))
    model.op("InplaceMuls", either, 2, TOKEN)
    model.output(x)
    with pytest.raises(UnsupportedError, match="depends on the path"):
        translate(model)


class RandomProgram:
    """Blocks that compute on three variables and a weight, and jump anywhere until their fuel is spent."""

    def __init__(self, seed):
        draw = random.Random(seed)
        kinds = ["add", "add", "store", *(["in_place", "alias"] if seed % 2 else [])]
        count = draw.randint(1, 6)
        self.blocks = [
            {
                "steps": [
                    (draw.choice(kinds), draw.randrange(3), draw.randrange(3)) for _ in range(draw.randint(0, 3))
                ],
                "tested": draw.randrange(3),
                "targets": [draw.randint(0, count) if draw.random() < 0.5 else at + 1 for _ in range(2)],
            }
            for at in range(count)
        ]

    def run(self, variables, fuel, weight):
        variables, at = [np.array(x) for x in variables], 0
        while at < len(self.blocks) and fuel > 0:
            for kind, a, b in (block := self.blocks[at])["steps"]:
                if kind == "add":
                    variables[a] = np.array(variables[a] + variables[b] + weight)
                elif kind == "alias":
                    variables[a] = variables[b]
                else:
                    (weight if kind == "store" else variables[a])[...] += variables[b]
            at, fuel = block["targets"][int(variables[block["tested"]] % 3 != 0)], fuel - 1
        return [*variables, weight]

    def build(self):
        model, names = Builder(), ("fuel", "w", "a", "b", "c")
        end = returning(model, lambda f, _, w, *rest: f.op("MakeTuple", *rest, f.op("Load", w, TOKEN)), *names)
        gates = [model.function(*names) for _ in self.blocks]
        targets = [*(gate[0] for gate in gates), end]
        for block, (gate, *given) in zip(self.blocks, gates, strict=True):
            body, fuel, weight, *variables = model.function(*names)
            gate.output(gate.branch(gate.op("Less", np.int64(0), given[0]), (body, *given), (end, *given)))
            for kind, a, b in block["steps"]:
                if kind == "add":
                    variables[a] = body.op("Add", body.op("Add", variables[a], variables[b]), weight)
                elif kind == "alias":
                    variables[a] = variables[b]
                else:
                    body.op("InplaceAddExt", weight if kind == "store" else variables[a], variables[b], 1, TOKEN)
            passed = (body.op("Sub", fuel, np.int64(1)), weight, *variables)
            holds = body.op("Equal", body.op("FloorMod", variables[block["tested"]], np.int64(3)), np.int64(0))
            body.output(body.branch(holds, *((targets[at], *passed) for at in block["targets"])))
        fuel, *variables = (model.input(name, np.int64) for name in ("fuel", "a", "b", "c"))
        model.output(model.call(targets[0], fuel, model.weight("w", np.int64(1)), *variables))
        return model


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 1000), marks=pytest.mark.full)], ids=len)
def test_random_programs_match_python(translate, seeds):
    refused = []
    for seed in seeds:
        program, weight = RandomProgram(seed), np.array(1)
        try:
            run = evaluator(translate(program.build()))
        except UnsupportedError as error:
            assert seed % 2 and "depends on the path" in str(error), seed
            refused.append(seed)
            continue
        for fuel, *variables in np.random.default_rng(seed).integers(0, 9, (4, 4)):
            assert run(fuel, *variables) == program.run(variables, fuel, weight), seed
    assert len(refused) < len(seeds) / 4
