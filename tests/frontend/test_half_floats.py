"""No intermediate of a norm, a softmax or a reduction overflows float16, in a file or in a formula of ours."""

import numpy as np
import pytest
import torch
from support.graphs import evaluated, given, graph_of, normal
from support.onnx_models import oracle, saved

import mindcc as ms
import mindcc.numpy as mnp
from mindcc import Tensor, nn, ops
from mindcc.frontend import formats
from mindcc.ir import dtypes
from mindcc.ir import ops as ir_ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.formulas.arithmetic import is_finite
from mindcc.ir.widening import widen_graph, widen_values

X = (normal(3, 96) * [[1], [300], [1]] + [[0], [0], [900]]).astype(np.float16)
X[0, 7] = 800

# From `x` to `y`. Each overflows if every step is rounded.
ONNX_SPELLINGS = {
    "layer norm": "m = ReduceMean(x, last) c = Sub(x, m) s = Pow(c, two) v = ReduceMean(s, last) "
    "e = Add(v, eps) d = Sqrt(e) y = Div(c, d)",
    "rms norm": "s = Mul(x, x) t = ReduceSum(s, last) v = Div(t, count) e = Add(v, eps) d = Sqrt(e) "
    "r = Reciprocal(d) y = Mul(x, r)",
    "variance from two means": "s = Mul(x, x) a = ReduceMean(s, last) m = ReduceMean(x, last) b = Mul(m, m) "
    "v = Add(a, b) r = Pow(v, minus_half) y = Mul(x, r)",
    "unit length": "t = ReduceSumSquare(x, last) n = Sqrt(t) c = Clip(n, eps) shape = Shape(x) "
    "e = Expand(c, shape) y = Div(x, e)",
    "distance": "n = Neg(x) d = Sub(x, n) s = Pow(d, two) t = ReduceSum(s, last) y = Sqrt(t)",
    "mean": "t = ReduceSum(x, last) y = Div(t, count)",
    "running mean": "axis = Squeeze(last) t = CumSum(x, axis) y = Div(t, count)",
    "softmax": "z = Div(x, scale) e = Exp(z) t = ReduceSum(e, last) y = Div(e, t)",
    "log-sum-exp": "z = Div(x, scale) e = Exp(z) t = ReduceSum(e, last) y = Log(t)",
    "masked scores": "t = Transpose(x) s = MatMul(x, t) z = Mul(s, count) m = Sub(least, z) y = Softmax(m)",
    "spelled masked scores": "z = Div(x, scale) s = Sub(z, count) m = Add(s, least) p = ReduceMax(m, last) "
    "d = Sub(m, p) e = Exp(d) t = ReduceSum(e, last) y = Div(e, t)",
    "log-softmax of scores": "s = Mul(x, count) m = Sub(least, s) l = LogSoftmax(m) y = Exp(l)",
    "in a branch": "y = If(yes) <then_branch = a () => (float16[3, 96] p) { s = Mul(x, x) t = ReduceSum(s, last) "
    "d = Sqrt(t) p = Div(x, d) }, else_branch = b () => (float16[3, 96] q) { q = Identity(x) }>",
}
NUMBERS = {"two": 2, "eps": 1e-3, "count": 96, "minus_half": -0.5, "scale": 32, "least": -65504}


def onnx_file(folder, name, dtype):
    body = f"top = ReduceMax<keepdims = 0>(x) yes = Greater(top, eps) {ONNX_SPELLINGS[name]}"
    text = f"net (float16[3, 96] x) => (float16[?, ?] y) {{ {body} }}"
    numbers = {name: dtype(number) for name, number in NUMBERS.items()}
    return saved(folder, text if dtype is np.float16 else text.replace("float16", "float"), last=[-1], **numbers)


def assert_near(found, exact):
    assert found.dtype == np.float16 and np.isfinite(exact).all()
    np.testing.assert_allclose(found, exact, 5e-3, 2e-3 * abs(exact).max())


@pytest.mark.parametrize("name", ONNX_SPELLINGS)
def test_onnx_spellings_match_their_float32_twins(name, tmp_path):
    (exact,) = oracle(onnx_file(tmp_path, name, np.float32))(X.astype(np.float32))
    path = onnx_file(tmp_path, name, np.float16)
    assert_near(evaluate(formats.read(path).graph(), [X])[0], exact)
    if name in ("layer norm", "unit length", "masked scores"):
        assert_near(ms.compile(path, threads=1)(X), exact)


class Spelled(nn.Cell):
    def construct(self, x):
        centred = x - x.mean(-1, keep_dims=True)
        weights = ops.exp(x / 32)
        return (
            centred / ops.sqrt(ops.square(centred).mean(-1, keep_dims=True) + 1e-3),
            x * ops.rsqrt((x * x).sum(-1, keepdims=True)),
            weights / weights.sum(-1, keepdims=True),
        )


def test_mindir_spellings_match_pytorch(tmp_path):
    ms.export(Spelled(), Tensor(X), file_name=str(tmp_path / "net"), file_format="MINDIR")
    x, path = torch.tensor(X).double(), str(tmp_path / "net.mindir")
    exact = torch.layer_norm(x, (96,), eps=1e-3), torch.nn.functional.normalize(x), (x / 32).softmax(-1)
    for results in ms.compile(path, threads=1)(X), nn.GraphCell(ms.load(path))(Tensor(X)):
        for found, expected in zip(results, exact, strict=True):
            assert_near(np.asarray(found), expected.numpy())


def test_a_spelled_layer_norm_gets_its_kernel(tmp_path):
    graph = formats.read(onnx_file(tmp_path, "layer norm", np.float16)).graph()
    assert [value.op for value in graph.values] == [ir_ops.parameter, ir_ops.cast, ir_ops.standardize, ir_ops.cast]


def test_a_gradient_that_overflows_is_still_seen_to():
    def step(grad):
        total = ir_ops.sum(grad, -1)
        return widen_values([is_finite(total), ir_ops.widen(total) / 1024])

    finite, unscaled = evaluated(step, X)
    assert finite.tolist() == np.isfinite(unscaled).tolist() == [True, True, False]


def test_the_tensors_around_a_norm_stay_two_bytes_wide():
    def block(x, w):
        stream = x + x @ w
        normed = stream / ir_ops.sqrt(ir_ops.sum(stream * stream, -1, keepdims=True))
        return stream + ir_ops.relu(normed @ w)

    graph = widen_graph(graph_of(block, given(3, 8, dtype=np.float16), given(8, 8, dtype=np.float16)))
    wide = {value.op for value in graph.values if value.dtype == dtypes.float32}
    assert wide == {ir_ops.cast, ir_ops.multiply, ir_ops.reduce, ir_ops.sqrt, ir_ops.divide}


FORMULAS = {
    "norm": (lambda x: ops.norm(x, dim=1), lambda x: np.linalg.norm(x, axis=1)),
    "std": (lambda x: ops.std(x, 1), lambda x: x.std(1)),
    "renorm": (lambda x: ops.renorm(x, 1, 0, 2.0), lambda x: 2 * x / abs(x).sum(1, keepdims=True)),
    "nanmean": (lambda x: ops.nanmean(x, 1), lambda x: x.mean(1)),
    "trapz": (lambda x: ops.trapz(x[2:] * 64, dx=1e-3), lambda x: (x[2:, 1:] + x[2:, :-1]).sum(1) * 32e-3),
    "average": (lambda x: mnp.average(x, 1), lambda x: x.mean(1)),
    "nanstd": (lambda x: mnp.nanstd(x, 1), lambda x: x.std(1)),
    "nanvar": (lambda x: mnp.nanvar(x[0]), lambda x: x[0].var()),
    "cov": (lambda x: mnp.cov(x[::2]), lambda x: np.cov(x[::2])),
    "corrcoef": (mnp.corrcoef, np.corrcoef),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_our_formulas_round_once(name):
    ours, exact = FORMULAS[name]
    assert_near(ours(Tensor(X)).asnumpy(), exact(X.astype(np.float64)))
