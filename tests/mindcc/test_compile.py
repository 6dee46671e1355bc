import numpy as np
import pytest
from support.cases import fixture
from support.mindir_builder import Builder
from support.programs import BIAS, CountingCompiler, biased, counter, two_inputs

import mindcc


def ones(*shape):
    return np.ones(shape, np.float32)


def test_the_public_names():
    assert {"Error", "__version__", "compile"} <= set(mindcc.__all__)
    assert all(hasattr(mindcc, name) for name in mindcc.__all__)


@pytest.mark.parametrize("name", ["state", "nested_outputs", "dynamic_batch"])
def test_it_matches_mindspore_before_and_after_a_reset(name):
    case = fixture(name)
    model = mindcc.compile(str(case.path), target="generic")
    case.check(model)
    model.reset()
    case.check(model)


@pytest.mark.usefixtures("empty_cache")
def test_a_size_that_varies_compiles_once_more(tmp_path, monkeypatch):
    compiler = CountingCompiler(tmp_path)
    monkeypatch.setenv("CC", str(compiler.path))
    model = mindcc.compile(path := biased(tmp_path / "net.mindir", (None, 3)), target="generic")
    path.unlink()
    for x in (ones(1, 3), ones(5, 3), ones(7, 3).tolist(), ones(1, 3)):
        np.testing.assert_array_equal(model(x), x + BIAS)
    for wrong in ([ones(2, 4)], [ones(3)], [np.ones((2, 3), int)], []):
        with pytest.raises(mindcc.Error, match="'x'"):
            model(*wrong)
    assert compiler.links == 2


def test_state_is_carried_across_shapes(tmp_path):
    model = mindcc.compile(counter(tmp_path / "net.mindir", None), target="generic")
    model.reset()
    assert [model(ones(*shape)).max() for shape in [(2,), (3, 2), (3, 2), (2,)]] == [1, 2, 3, 4]
    model.reset()
    assert model(ones(3, 2)).max() == 1


def test_models_from_one_file_do_not_share_state(tmp_path):
    a, b = (mindcc.compile(counter(tmp_path / "net.mindir"), target="generic") for _ in range(2))
    assert [model(ones(3))[0] for model in (a, a, b)] == [1, 2, 1]


def test_a_label_ties_inputs_together(tmp_path):
    model = mindcc.compile(two_inputs(tmp_path / "net.mindir"), target="generic", shapes={"a": "n", "b": ["n:1..40"]})
    for length in (1, 13, 40):
        x = np.arange(length, dtype=np.float32)
        np.testing.assert_array_equal(model(x, x), [x + x, x * x])
    for a, b in ((41, 41), (0, 0), (2, 1)):
        with pytest.raises(ValueError, match=r"expects float32\[n\]"):
            model(ones(a), ones(b))


def test_some_shapes_may_be_left_to_the_call(tmp_path):
    model = mindcc.compile(two_inputs(tmp_path / "net.mindir"), target="generic", shapes={"a": (np.int64(4),)})
    assert model(ones(4), [2])[0].tolist() == [3] * 4
    with pytest.raises(ValueError, match="'a'"):
        model(ones(5), [2])


@pytest.mark.parametrize("shape", ["4, 3", "1..4,3", "2,n:3..4"])
def test_a_size_that_the_file_fixes_cannot_be_changed(tmp_path, shape):
    with pytest.raises(ValueError, match=r"'x' is float32\[2, 3\].*Export it again"):
        mindcc.compile(biased(tmp_path / "net.mindir"), target="generic", shapes={"x": shape})


@pytest.mark.parametrize("shape", ["2,3", "2..2,3"])
def test_a_size_that_the_file_fixes_can_be_repeated(tmp_path, shape):
    assert mindcc.compile(biased(tmp_path / "net.mindir"), target="generic", shapes={"x": shape})(ones(2, 3)).shape == (
        2,
        3,
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shapes": {"c": "1"}}, "no input 'c'. It has: 'a', 'b'"),
        ({"shapes": {"a": "1,2"}}, r"'a' is float32\[\?\], so its shape cannot be \[1, 2\]"),
        ({"shapes": {"a": "-1"}}, "not valid"),
        ({"shapes": {"a": "1..x"}}, "not valid"),
        ({"shapes": {"a": (1.5,)}}, "not valid"),
        ({"shapes": {"a": 3}}, "not valid"),
        ({"shapes": {"a": "5..2"}}, "is empty"),
        ({"shapes": {"a": "0..0"}}, "only empty tensors"),
        ({"shapes": {"a": "n"}}, "has no range"),
        ({"shapes": {"a": "n:1..2", "b": "n:1..3"}}, "two ranges"),
        ({"shapes": {"a": "1..99999999999999", "b": "1"}}, "limit"),
        ({"shapes": [(1,), (1,)]}, "must map input names"),
        ({"threads": -1}, "threads"),
        ({"threads": 1.0}, "threads"),
        ({"threads": 10**6}, "threads"),
        ({"target": None}, "no target None"),
    ],
)
def test_bad_options(tmp_path, options, message):
    with pytest.raises(mindcc.Error, match=message):
        mindcc.compile(two_inputs(tmp_path / "net.mindir"), **options)


@pytest.mark.parametrize(
    "path", ["missing.mindir", "", "a\0b", "a" * 5000, 3, None, b"bytes"], ids=lambda x: repr(x)[:20]
)
def test_bad_paths(path):
    with pytest.raises(mindcc.Error):
        mindcc.compile(path)


def test_unsupported_operators_are_refused_before_any_call(tmp_path):
    model = Builder()
    model.output(model.op("Levitate", model.op("Teleport", model.input("x", np.float32, (None,)))))
    with pytest.raises(mindcc.Error, match=r"Levitate.*Teleport|Teleport.*Levitate"):
        mindcc.compile(model.save(tmp_path / "net.mindir"))
