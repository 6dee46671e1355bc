"""`state=`: a model that keeps its pairs gives what ONNX Runtime gives when they are handed back."""

import numpy as np
import pytest
from support.onnx_models import assert_same, oracle, randn, saved
from support.programs import mindcc_command, run_c

import mindcc

STATE = {"past.*": "present.*"}
SIZES = {"new": "1..4", "past": "0..6"}
DECODER = """g (float[2, new, 8] x, %s float[2, past, 8] "past.k", float[2, past, 8] "past.v")
    => (float[] y, float[] "present.k", float[] "present.v") {
    v = Tanh(x)
    "present.k" = Concat<axis=1>("past.k", x)
    "present.v" = Concat<axis=1>("past.v", v)
    keys = Transpose<perm=[0, 2, 1]>("present.k")
    raw = MatMul(x, keys)
    scores = %s
    weights = Softmax(scores)
    y = MatMul(weights, "present.v")
}"""
PLAIN, MASKED = DECODER % ("", "Identity(raw)"), DECODER % ('float["past + new"] mask,', "Add(raw, mask)")


class Twin:
    """Calls both, and compares them."""

    def __init__(self, path, first, state=STATE, **options):
        self.model, self.oracle = mindcc.compile(path, state=state, **options), oracle(path)
        self.state = first

    def __call__(self, *inputs):
        expected, *self.state = self.oracle(*inputs, *self.state)
        assert_same(self.model(*inputs), [expected])


def decoder(folder, text=PLAIN, **options):
    return Twin(saved(folder, text), [np.zeros((2, 0, 8), np.float32)] * 2, sizes=SIZES, **options)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_cache_grows_and_is_rewound_saved_and_reset(tmp_path, threads):
    twin = decoder(tmp_path, threads=threads)
    model, empty = twin.model, twin.model.save_state()
    assert ([x.name for x in model.inputs], [x.name for x in model.outputs]) == (["x"], ["y"])
    twin(randn(2, 3, 8))
    at_three = model.save_state(), twin.state
    twin(randn(2, 1, 8))
    twin(randn(2, 2, 8))
    model.rewind(3)
    assert model.save_state() == at_three[0]  # nothing of the later steps is left
    twin.state = at_three[1]
    twin(randn(2, 4, 8))
    model.reset()
    assert model.save_state() == empty
    model.load_state(at_three[0])
    twin.state = at_three[1]
    twin(randn(2, 2, 8))
    with pytest.raises(mindcc.Error, match="no 6 entries to go back to"):
        model.rewind(6)


def test_a_call_beyond_the_range_leaves_the_state_whole(tmp_path):
    twin = decoder(tmp_path)
    for count in (4, 2, 4):
        twin(randn(2, count, 8))
    before = twin.model.save_state()
    with pytest.raises(mindcc.Error, match="is longer than its range"):
        twin.model(randn(2, 1, 8))
    assert twin.model.save_state() == before


def test_a_mask_must_cover_the_state(tmp_path):
    twin = decoder(tmp_path, MASKED)
    twin(randn(2, 3, 8), randn(3))
    with pytest.raises(mindcc.Error, match="has another length than the past that the inputs ask for"):
        twin.model(randn(2, 1, 8), randn(3))
    twin(randn(2, 1, 8), randn(4))


def test_the_models_own_positions_bound_it(tmp_path):
    text = """g (float[new] x, float[past] "past.x") => (float[] y, float[] "present.x") <int64[1] zero = {0}> {
        "present.x" = Concat<axis=0>("past.x", x)
        total = Shape("present.x")
        places = Slice(table, zero, total)
        y = Add("present.x", places)
    }"""
    twin = Twin(saved(tmp_path, text, table=randn(7)), [randn(0)], sizes={"past": "0..6", "new": "1..4"})
    twin(randn(4))
    with pytest.raises(mindcc.Error, match="the model's positions"):
        twin.model(randn(4))
    twin(randn(3))


def test_fixed_state_and_a_sliding_window(tmp_path):
    text = """g (float[new] x, float[1] "past.sum", float[past] "past.tail")
        => (float[] y, float[] "present.sum", float[] "present.tail") <int64[1] start = {-3}, int64[1] end = {99}> {
        joined = Concat<axis=0>("past.tail", x)
        "present.tail" = Slice(joined, start, end)
        y = Add(joined, "past.sum")
        "present.sum" = ReduceSum(y)
    }"""
    twin = Twin(saved(tmp_path, text), [np.zeros(1, np.float32), randn(0)], sizes={"new": "1..4", "past": "0..3"})
    for count in (1, 1, 4, 2):
        twin(randn(count))
    with pytest.raises(mindcc.Error, match="can be rewound"):
        twin.model.rewind(1)


def test_a_branch_that_returns_an_empty_constant_keeps_the_state(tmp_path):
    text = """g (float[1, new] x, bool is_later, float[1, past] "past.x") => (float[] y, float[] "present.x") {
        y, "present.x" = If(is_later) <
            then_branch = a () => (float[] y1, float[] p1) { y1 = ReduceSum("past.x") p1 = Identity(nothing) },
            else_branch = b () => (float[] y2, float[] p2) { p2 = Neg(x) y2 = ReduceSum(x) }>
    }"""
    model = mindcc.compile(saved(tmp_path, text, nothing=randn(0, 1)), state=STATE, sizes=SIZES)
    for first in (np.float32([[1, 2, 4]]), np.float32([[8]])):
        assert [model(first, later).item() for later in (False, True, True)] == [first.sum() * x for x in (1, -1, -1)]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"state": {"old.*": "present.*"}}, "No input is named like the state 'old.*'. The model has: 'x', "),
        ({"state": {"past.*": "next.*"}}, "'past.k' has no output 'next.k'"),
        ({"state": {"past.*": "present.k"}}, "one . each"),
        ({"state": {"past.k": "present.k", "past.v": "present.k"}}, "in two pairs"),
        ({"state": ["past"]}, "must map inputs to outputs"),
        ({"sizes": {"new": 1, "past": 3}}, "If it grows, give that size a range from 0"),
        ({"sizes": {"new": 1, "past": "1..3"}}, "one with a range from 0"),
        ({"sizes": None}, "--size new=1..256 --size past=0..256"),
    ],
)
def test_refusals(tmp_path, options, problem):
    with pytest.raises(mindcc.Error, match=problem):
        mindcc.compile(saved(tmp_path, PLAIN), **{"state": STATE, "sizes": SIZES} | options)


def test_from_c(tmp_path, capsys):
    path = saved(tmp_path, PLAIN.replace('"past.', '"past_key_values.'))
    mindcc_command("inspect", path)
    assert "--state 'past_key_values.*=present.*'" in capsys.readouterr().out
    sizes = "--size", "new=1..4", "--size", "past=0..100000", "--target", "generic"
    mindcc_command("emit", path, "--state", "past_key_values.*=present.*", *sizes, "-o", tmp_path / "c")
    assert (tmp_path / "c" / "net_weights.c").stat().st_size < 4000  # an empty cache is not stored
    statements = """
        float ones[16], twos[16], y[NET_OUTPUT0_ELEMENTS];
        for (int i = 0; i < 16; i++) ones[i] = 0.1f, twos[i] = 0.2f;
        if (net_run(model, 1, ones, y) || net_run(model, 1, ones, y) || net_rewind(model, 1)) return 1;
        if (net_rewind(model, 2) != NET_STATUS_BAD_SIZE || net_run(model, 1, twos, y)) return 1;
        printf("%.9g", y[15]);
    """
    ones = np.full((2, 1, 8), 0.1, np.float32)
    expected = oracle(path)(2 * ones, ones, np.tanh(ones))[0]
    assert float(run_c(tmp_path / "c", statements)) == pytest.approx(expected[1, 0, 7], rel=1e-5)
