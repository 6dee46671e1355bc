"""Graphs that are written as MindIR mean the same to our reader and to MindSpore."""

import contextlib
import json
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from support import random_graphs
from support.cases import CORPUS, FIXTURES, PUBLISHED, cases, evaluator, fixture
from support.real_mindspore import run_in_mindspore
from support.tracing import floats
from support.verifier import verify

from mindcc.codegen.generate import generate
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import make_options
from mindcc.frontend import mindir
from mindcc.frontend.mindir import own, vocabulary
from mindcc.frontend.mindir.schema import ModelMessage
from mindcc.frontend.mindir.writer import write
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import BuildError, Error, ModelError, ShapeError, UnsupportedError
from mindcc.ir.evaluate import evaluate, evaluate_each
from mindcc.ir.formulas import random
from mindcc.ir.graph import Graph, State, subgraphs
from mindcc.ir.value import OPERATORS, Type


@pytest.fixture
def path(tmp_path):
    return tmp_path / "net.mindir"


def graph_of(case):
    return mindir.read(case.path).graph([x.shape for x in case.inputs])


def parameter(*shape, dtype=dtypes.float32, name=""):
    return ops.parameter(Type(dtype, shape), name)


def change_notes(path, change):
    message = ModelMessage.FromString(path.read_bytes())
    for primitive in message.primitives:
        for attribute in primitive.attribute:
            if attribute.name == b"mindcc":
                attribute.s = json.dumps(change(primitive.op_type, json.loads(attribute.s))).encode()
    path.write_bytes(message.SerializeToString())


def without_notes(path):
    """Leaves our reader with the formulas that MindSpore runs."""
    change_notes(path, lambda op_type, note: note | {"version": 0} if op_type == b"Depend" else note)


def kernels(graph):
    return Counter((step.kind, step.flops) for step in generate(graph, make_options("net", TARGETS["avx2"], 1)).steps)


def seeds(quick, thorough):
    return pytest.mark.parametrize("seeds", [quick, pytest.param(thorough, marks=pytest.mark.full)], ids=str)


@seeds(range(150), range(150, 3000))
def test_random_graphs_come_back(seeds, path):
    for case in map(random_graphs.draw, seeds):
        graph = mindir.read(write(case.graph, path)).graph([x.shape for x in case.graph.inputs])
        verify(graph)
        state, results = [entry.initial for entry in graph.state], []
        for inputs, sizes in case.calls:
            found = evaluate(graph, [*inputs, *state], sizes)
            results.append(found[: len(graph.outputs)])
            state = found[len(graph.outputs) :]
        random_graphs.check(case, results)


@seeds(range(150), range(150, 3000))
def test_the_formulas_for_mindspore_are_right(seeds, path):
    for case in map(random_graphs.draw, seeds):
        if not any(graph.sizes for graph in nested(case.graph)):  # without its note, each use would measure anew
            without_notes(write(case.graph, path))
            del case.calls[1:]
            inputs = case.calls[0][0]
            random_graphs.check(case, [evaluator(mindir.read(path).graph([x.shape for x in inputs]))(*inputs)])


def nested(graph):
    return [graph, *(inner for value in graph.values for body in subgraphs(value) for inner in nested(body))]


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case.name, marks=() if case.folder == FIXTURES else pytest.mark.full)
        for case in (*cases(), *cases(CORPUS), *cases(PUBLISHED))
    ],
)
def test_recorded_cases_come_back(case, path):
    case.check(evaluator(mindir.read(write(graph_of(case), path)).graph()))


@pytest.mark.parametrize("name", ["cnn", "transformer", "lstm", "while_nested_break", "if_taken", "training_step"])
def test_the_kernels_stay_the_same(name, path):
    graph = graph_of(fixture(name))
    assert kernels(mindir.read(write(graph, path)).graph()) == kernels(graph)


def test_layers_keep_their_names_and_get_mindspores_operators(path):
    model = mindir.read(write(graph_of(fixture("cnn")), path))
    assert model.operators["Conv2D"] == 3
    assert "Transpose" not in model.operators
    assert {"stem.0", "depthwise.0", "head"} <= {value.origin for value in model.graph().values}
    operators = mindir.read(write(graph_of(fixture("transformer")), path)).operators
    assert {"LayerNorm", "Softmax", "BatchMatMul", "MatMul"} <= operators.keys()


def test_weights_that_are_only_read_fold_and_the_others_are_state(path):
    x, scale, total, unused = (parameter(3, name=name) for name in ("x", "scale", "total", "unused"))
    ones = np.ones(3, np.float32)
    state = [State(scale, scale, 2 * ones), State(total, total + x * scale, ones), State(unused, unused, ones)]
    model = mindir.read(write(Graph.of([x], [total], state), path))
    assert list(model.weights) == ["scale", "total"]
    assert [entry.before.attrs["name"] for entry in model.graph().state] == ["total"]
    run = evaluator(model.graph())
    assert [run(ones)[0][0] for _ in range(3)] == [1, 3, 5]


def test_names_that_collide_are_told_apart(path):
    x, first, second = (parameter(name="a") for _ in range(3))
    state = [State(weight, weight, np.float32(number)[...]) for weight, number in ((first, 2), (second, 3))]
    graph = mindir.read(write(Graph.of([x], [(x + first) * second], state), path)).graph()
    assert evaluate(graph, [np.float32(1)]) == [9]


def test_outputs_are_nested(path):
    x = parameter(2)
    model = mindir.read(write(Graph.of([x], [x, -x]), path, nesting=(1, (None, 0, (1,)), ())))
    result, _ = model.apply([ops.constant(np.float32([1, 2]))], {})
    assert repr(result) == "({0}, (None, {0}, ({0},)), ())".format("<constant float32[2]>")
    assert [result[0].data[0], result[1][1].data[0]] == [-1, 1]


def test_open_sizes_hold_only_within_their_ranges(path):
    n = dims.Symbol("n", 2, 9).dim
    x, y = parameter(n, name="x"), parameter(n, name="y")
    model = mindir.read(write(Graph.of([x, y], [ops.mean(ops.slice_axis(x + y, 0, stop=20))]), path))
    assert [given.shape for given in model.inputs] == [(None,), (None,)]
    assert evaluate(model.graph([(4,), (4,)]), [np.arange(4, dtype=np.float32)] * 2) == [3]
    with pytest.raises(ShapeError, match=r"holds for 2\.\.9 on axis 0 of 'x', but not for 30"):
        model.graph([(30,), (30,)])
    with pytest.raises(ShapeError, match="one size on axis 0 of 'x' and axis 0 of 'y'"):
        model.graph([(4,), (5,)])


def test_the_bytes_are_always_the_same(path):
    assert len({write(graph_of(fixture("while_writes")), path).read_bytes() for _ in range(2)}) == 1


def test_a_repeated_element_is_stored_once(path):
    x = parameter(500, 500)
    assert write(Graph.of([x], [x + ops.full(x.shape, 2, x.dtype)]), path).stat().st_size < 1000


def test_large_weights_go_beside_the_graph_and_replace_earlier_ones(path):
    for name in "lstm", "cnn":
        written = write(graph_of(fixture(name)), path, max_inline_bytes=100)
        model = mindir.read(written)
        fixture(name).check(evaluator(model.graph()))
        assert written.name == "net_graph.mindir"
        assert list(model.files) == list((path.parent / "net_variables").iterdir())


def test_a_failed_write_leaves_the_earlier_file(path):
    before = write(graph_of(fixture("cnn")), path).read_bytes()
    x = parameter(2)
    with pytest.raises(UnsupportedError, match="not the length of any input's axis"):
        write(Graph.of([x], [ops.iota(length=dims.Symbol("n", 1, 5).dim)]), path)
    assert path.read_bytes() == before
    with pytest.raises(BuildError, match="not a regular file"):
        write(Graph.of([x], [x]), path.parent)


def own_operator(path):
    x = parameter(2, 3, dtype=dtypes.uint64)
    return write(Graph.of([x], [ops.accumulate(x, "maximum", 1)]), path)


def test_what_mindspore_cannot_say_is_our_own_operator(path):
    assert mindir.read(own_operator(path)).operators == {"mindcc.accumulate": 1}
    assert b'{"operator":"accumulate","operands":1,"settings":{"combiner":"maximum","axis":1},"version":1}' in (
        path.read_bytes()
    )


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"version": 2}, UnsupportedError, "version 2 of mindcc's own"),
        ({"settings": {"combiner": "system", "axis": 1}}, ModelError, "'system' is not a valid setting"),
        ({"settings": {"combiner": "add", "axis": 0.5}}, ModelError, "0.5 is not a valid setting"),
        ({"settings": {"combiner": "add", "axis": 7}}, ShapeError, "Axis 7"),
        ({"settings": {}}, ModelError, "not valid"),
        ({"operands": 0}, Error, "accumulate"),
        ({"operator": "scan"}, ModelError, "not valid"),
        ({"surprise": 1}, ModelError, "is damaged"),
    ],
)
def test_a_damaged_note_is_refused(change, error, message, path):
    change_notes(own_operator(path), lambda _, note: note | change)
    with pytest.raises(error, match=message):
        mindir.read(path).graph()


def test_version_1_of_the_settings_stays_as_it_is():
    """Files hold these names. If one changes its name or meaning, `vocabulary.VERSION` must go up."""
    geometry = "strides padding dilations"
    pinned = {
        "gather": "axis", "scatter": "axis combiner", "reduce": "combiner axes", "accumulate": "combiner axis",
        "argsort": "axis descending", "section": "starts steps shape", "pad": "widths", "iota": "length",
        "windows": "sizes strides dilations", "conv": f"{geometry} groups", "pool": f"combiner window {geometry}",
        "conv_input_grad": f"image {geometry} groups", "conv_weight_grad": f"window {geometry} groups",
        "standardize": "axes epsilon", "gelu": "approximate", "softmax": "axis", "log_softmax": "axis",
        "stop_gradient": "", "found_first": "axes", "custom_gradient": "count",
    }  # fmt: skip
    assert vocabulary.VERSION == 1
    for name, settings in pinned.items():
        code = vocabulary.OPERATORS[name].function.__code__
        assert set(settings.split()) <= set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]), name


def test_every_operator_that_a_graph_can_hold_has_a_stored_name():
    defined = {op for op in OPERATORS.values() if op.function.__module__.startswith(ops.__name__)}
    assert {op.name for op in defined - vocabulary.STORED_NAMES.keys()} == {"cond", "result", "watch", "opaque"}


def failures(results, check):
    found = []
    for path, outputs in results.items():
        try:
            assert not isinstance(outputs, str), outputs
            check(path, outputs)
        except AssertionError as failure:
            found.append(f"{path.name}: {str(failure)[:500]}")
    return "\n".join(found)


@pytest.mark.full
def test_mindspore_runs_the_recorded_cases(tmp_path):
    written = {
        write(graph_of(case), tmp_path / f"{at}.mindir"): case for at, case in enumerate(cases() + cases(CORPUS))
    }
    for name in "cnn", "lstm":
        written[write(graph_of(fixture(name)), tmp_path / f"{name}.mindir", max_inline_bytes=100)] = fixture(name)

    def check(path, calls):
        for call, outputs in enumerate(calls, 1):
            case = written[path]
            if "Tanh" in mindir.read(path).operators:  # MindSpore's is off by up to 1e-4, but its `LSTM` is not
                case = replace(case, atol=max(case.atol, 1e-4))
            case.compare(outputs, call)

    assert not failures(run_in_mindspore({path: [x.inputs] * x.calls for path, x in written.items()}), check)


def is_ordinary(graph, inputs, sizes):
    """Whether a call stays clear of where MindSpore's outcomes are not ours, as docs/export.md lists it."""
    for inner in nested(graph):
        for value in inner.values:
            is_trapping = value.op in (ops.divide, ops.fmod, ops.power) and value.dtype in dtypes.INTEGERS
            is_rounded = value.op is ops.expm1 and value.dtype == dtypes.float64
            if is_trapping or is_rounded or value.dtype in (dtypes.uint64, dtypes.bfloat16):
                return False
    found = evaluate_each(graph, [*inputs, *(entry.initial for entry in graph.state)], sizes)
    arrays = [array for _, array in found if not isinstance(array, list)]
    return all(x.size and (abs(x.astype(float)) < 1e9).all() for x in arrays)


@pytest.mark.full
def test_mindspore_runs_random_graphs(tmp_path):
    written = {}
    for case in map(random_graphs.draw, range(600)):
        del case.calls[1:]
        if is_ordinary(case.graph, *case.calls[0]):
            written[write(case.graph, tmp_path / f"{case.name}.mindir")] = case
    assert len(written) > 200
    results = run_in_mindspore({path: [case.calls[0][0]] for path, case in written.items()})
    assert not failures(results, lambda path, outputs: random_graphs.check(written[path], outputs))


@pytest.mark.full
def test_mindspore_draws_our_random_numbers(path):
    x, offset = parameter(40, 50), parameter(dtype=dtypes.int64, name="offset")
    kept = random.bernoulli(ops.constant(7), offset, x.shape, 0.75)
    graph = Graph.of([x], [ops.where(kept, x, 0)], [State(offset, offset + 1, np.array(3))])
    calls, run = [[floats(40, 50)]] * 2, evaluator(graph)
    np.testing.assert_array_equal(run_in_mindspore({write(graph, path): calls})[path], [run(*x) for x in calls])


@seeds(range(60), range(60, 1500))
def test_any_note_gives_a_sound_graph_or_an_error(seeds, path):
    strange = [-1, 0, 1, 2, 7, 2**70, True, None, "add", "x", 0.5, [], [0], [[1, 1]], {"size": 0}, {"dtype": "int8"}]

    def damaged(entry):
        if isinstance(entry, dict):
            return {name: damaged(part) for name, part in entry.items()}
        if draw.random() < 0.04:
            return draw.choice([*strange, draw.choice(sorted(own.NAMES))])
        return [damaged(part) for part in entry] if isinstance(entry, list) else entry

    for seed in seeds:
        draw, graph = Random(seed), random_graphs.draw(seed).graph
        change_notes(write(graph, path), lambda _, note: damaged(note))
        with contextlib.suppress(Error):
            verify(mindir.read(path).graph([x.shape for x in graph.inputs]))
