"""Files that MindSpore exported, against the outputs that it computed."""

import numpy as np
import pytest
from support.cases import CORPUS, FIXTURES, PUBLISHED, cases, evaluator, fixture
from support.verifier import verify

from mindcc.frontend import mindir
from mindcc.ir import dims, ops
from mindcc.ir.errors import ArgumentError, Error

RECORDED = [
    *cases(FIXTURES),
    *cases(CORPUS, "graphs/", "models/", "v2."),
    *cases(PUBLISHED),
]


def each(selected):
    return pytest.mark.parametrize(
        "case", [pytest.param(c, id=c.name, marks=() if c.folder == FIXTURES else pytest.mark.full) for c in selected]
    )


@each(RECORDED)
def test_matches_mindspore(case):
    graph = mindir.read(case.path).graph([x.shape for x in case.inputs])
    verify(graph)
    case.check(evaluator(graph))


@each(case for case in RECORDED if "dynamic" in case.tags)
def test_matches_mindspore_with_symbolic_sizes(case):
    model = mindir.read(case.path)
    symbols = {}

    def open_size(size):
        # This model halves a size, so it is valid only for even ones.
        step = 2 if case.name.endswith("dynamic_shape_arithmetic") and size % 2 == 0 else 1
        count = size // step
        if size == 1:
            return 1
        return step * symbols.setdefault(count, dims.Symbol(f"n{count}", max(1, count - 2), count + 3)).dim

    shapes = [
        tuple(known or open_size(size) for size, known in zip(x.shape, given.shape or [None] * x.ndim, strict=True))
        for x, given in zip(case.inputs, model.inputs, strict=True)
    ]
    graph = model.graph(shapes)
    verify(graph)
    assert symbols
    case.check(evaluator(graph, {symbol: count for count, symbol in symbols.items()}))


@pytest.mark.full
def test_recorded_bad_files_are_refused():
    paths = [*CORPUS.glob("refuse/*.mindir"), *PUBLISHED.glob("refuse/*.mindir")]
    assert paths
    for path in paths:
        with pytest.raises(Error, match="is encrypted" if "encrypted" in path.name else "would call Python"):
            mindir.read(path)


def test_describes_the_model():
    model = mindir.read(fixture("dynamic_batch").path)
    assert model.inputs == (mindir.Input("image", np.dtype(np.float32), (None, 3, 16, 16)),)
    assert (model.release, model.files) == ("2.10.0", {})
    assert model.operators["Conv2D"] == 3
    assert not model.operators.keys() & {"Load", "UpdateState", "Depend", "MakeTuple", "Constant"}


def test_open_sizes_must_be_given():
    model = mindir.read(fixture("dynamic_batch").path)
    with pytest.raises(
        ArgumentError, match=r"'image' is float32\[\?, 3, 16, 16\], with sizes that the file leaves open"
    ):
        model.graph()
    with pytest.raises(ArgumentError, match="1 inputs"):
        model.graph([])


def test_values_know_their_layers():
    graph = mindir.read(fixture("cnn").path).graph()
    assert {"stem.0", "depthwise.0", "head"} <= {value.origin for value in graph.values}


def test_only_written_weights_are_state():
    assert not mindir.read(fixture("cnn").path).graph().state
    assert not mindir.read(fixture("while").path).graph().state
    assert {state.before.attrs["name"] for state in mindir.read(fixture("state").path).graph().state} == {
        "mean",
        "count",
    }


def test_names_stay_as_the_user_chose_them():
    model = mindir.read(fixture("odd_names").path)
    assert [given.name for given in model.inputs] == ["int", "输入"]
    assert {state.before.attrs["name"] for state in model.graph().state} == {"x:0", "x/0", "1a", "a*/b", '权重 "\\'}


def test_lists_external_files():
    assert [*mindir.read(fixture("external_weights").path).files] == [FIXTURES / "external_weights_variables/data_0"]


def test_loops_are_not_unrolled():
    graph = mindir.read(fixture("while_nested_break").path).graph()
    assert [value.op for value in graph.values].count(ops.while_loop) == 2
