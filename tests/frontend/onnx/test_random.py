"""Random operators: their distributions, their independence, and the seed in Python and C."""

import numpy as np
import pytest
from scipy import stats
from support.onnx_models import saved
from support.programs import mindcc_command, run_c

import mindcc

NOISE = "g (float[n] x) => (float[n] a, float[n] b) { a = RandomNormalLike(x) b = RandomNormalLike(x) }"
X = np.zeros(4000, np.float32)


def test_distributions(tmp_path):
    text = """g (float[n] x) => (float[] a, float[] b, double[] c, int32[] d, int32[] e)
        <float[1, 3] logits = {0, 1, 2}, float chance = {0.3}> {
        a = RandomNormalLike<mean=2.0, scale=3.0>(x)
        b = RandomUniform<shape=[4000], low=-1.0, high=3.0>()
        c = RandomUniformLike<dtype=11>(x)
        chances = Add(x, chance)
        d = Bernoulli<dtype=6>(chances)
        e = Multinomial<sample_size=4000>(logits)
    }"""
    a, b, c, d, e = mindcc.compile(saved(tmp_path, text))(X)
    assert [x.dtype.name for x in (a, b, c, d, e)] == ["float32", "float32", "float64", "int32", "int32"]
    for sample, expected in ((a, stats.norm(2, 3)), (b, stats.uniform(-1, 4)), (c, stats.uniform())):
        assert stats.kstest(sample, expected.cdf).pvalue > 1e-3
    assert stats.binomtest(int(d.sum()), 4000, 0.3).pvalue > 1e-3
    chances = np.exp([0, 1, 2]) / np.exp([0, 1, 2]).sum()
    assert stats.chisquare(np.bincount(e[0]), 4000 * chances).pvalue > 1e-3


def test_nodes_calls_seeds_and_turns_are_independent(tmp_path):
    text = """g (float[n] x) => (float[] a, float[] b, float[] turns) <int64 count = {2}> {
        a = RandomNormalLike(x)
        b = RandomNormalLike(x)
        turns = Loop(count, "") <body = turn (int64 i, bool go) => (bool again, float[n] drawn) {
            again = Identity(go)
            drawn = RandomNormalLike(x)
        }>
    }"""
    model = mindcc.compile(saved(tmp_path, text))
    drawn = [*model(X), *model(X)]
    model.seed(1)
    drawn = np.vstack([*drawn, *model(X)])
    assert np.abs(np.corrcoef(drawn) - np.eye(12)).max() < 0.07


def test_a_seed_repeats_across_builds_and_files(tmp_path):
    path = saved(tmp_path, NOISE)
    mindcc_command("convert", path, "--size", "n=1..4000", "-o", tmp_path / "net.mindir")

    def calls(model, seed):
        model.seed(seed)
        return np.concatenate([model(X[:size])[0] for size in (5, 9, 100)])

    models = [
        mindcc.compile(path),
        mindcc.compile(path, sizes={"n": "1..100"}),
        mindcc.compile(tmp_path / "net.mindir"),
    ]
    first = calls(models[0], 2**64 - 1)
    for model in models:
        np.testing.assert_array_equal(calls(model, 2**64 - 1), first)
        assert not np.array_equal(calls(model, 3), first)
    with pytest.raises(mindcc.Error, match="A seed must be an integer"):
        models[0].seed(0.5)


def test_c_draws_what_python_draws(tmp_path):
    path = saved(tmp_path, NOISE)
    mindcc_command("emit", path, "--size", "n=3", "--target", "generic", "-o", tmp_path / "c")
    printed = run_c(tmp_path / "c", """
        float x[3] = {0}, a[3], b[3];
        if (net_seed(model, 7) || net_run(model, x, a, b) || net_run(model, x, a, b)) return 1;
        printf("%.9g %.9g %.9g", b[0], b[1], b[2]);
    """)  # fmt: skip
    model = mindcc.compile(path)
    model.seed(7)
    model(X[:3])
    np.testing.assert_allclose(np.float32(printed.split()), model(X[:3])[1], rtol=1e-5)
