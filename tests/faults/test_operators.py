"""Each operator that has invalid inputs refuses them: eagerly, compiled, and from an exported file."""

import numpy as np
import pytest
from support.onnx_models import oracle, saved

import mindcc as ms
import mindcc.numpy as mnp
from mindcc import Tensor, mint, nn, ops
from mindcc._tracing.tracing import trace

X = Tensor(np.arange(12, dtype=np.float32).reshape(3, 4))
WHOLE = Tensor([7, -7])
EMBEDDING, RNN = nn.Embedding(3, 2), nn.RNN(4, 2)


def written(key, value):
    x = X.copy()
    x[key] = value
    return x


def asserting(i):
    assert i < 3
    return X


# Each takes an int64 scalar: one that is valid, and then those that are not.
CASES = {
    "subscript": (lambda i: X[i], -3, [3, -4], IndexError),
    "subscripts": (lambda i: X[i[None], i[None] - 1], 2, [3, -4], IndexError),
    "assignment": (lambda i: written(i, 1.0), -3, [3, -4], IndexError),
    "assignment_to_rows": (lambda i: written(i[None], 1.0), 2, [3], IndexError),
    "assignment_to_a_slice": (lambda i: written(slice(i, None), X[:2]), 1, [0, 2], ValueError),
    "assignment_to_a_mask": (lambda i: written(i > X, X[0]), 4, [3, 5], ValueError),
    "gather": (lambda i: ops.gather(X, i[None], 1), 3, [4, -5, 2**62], IndexError),
    "gather_elements": (lambda i: ops.gather_elements(X, 0, i.reshape(1, 1)), 2, [3], IndexError),
    "gather_nd": (lambda i: ops.gather_nd(X, ops.stack([i * 0, i])), 3, [4, -5], IndexError),
    "narrow": (lambda i: X.narrow(1, i, 2), 2, [3, -1, -5], IndexError),
    "scatter": (lambda i: ops.tensor_scatter_add(X, i.reshape(1, 1), X[:1]), 2, [3], IndexError),
    "scatter_elements": (lambda i: mint.scatter(X, 1, i.reshape(1, 1), X[:1, :1]), 3, [4], IndexError),
    "index_fill": (lambda i: ops.index_fill(X, 0, i[None], 1.0), 2, [3], IndexError),
    "masked_scatter": (lambda i: X.masked_scatter(i > X, X[0]), 4, [5], IndexError),
    "segments": (lambda i: ops.unsorted_segment_sum(X[:1], i[None], 2), -1, [2], IndexError),
    "take_along_axis": (lambda i: mnp.take_along_axis(X, i.reshape(1, 1), 0), 2, [3], IndexError),
    "unravel": (lambda i: mnp.unravel_index(i[None], (2, 3))[0], 5, [6, -1], IndexError),
    "unpool": (lambda i: ops.max_unpool1d(X[None, :1, :1], i.reshape(1, 1, 1), 2), 1, [2], IndexError),
    "reverse_sequence": (lambda i: ops.reverse_sequence(X[:1], i[None], 1), 4, [5, -1], IndexError),
    "sequence_length": (lambda i: RNN(X[:, None], None, i[None])[0], 3, [4, -1], IndexError),
    "embedding": (lambda i: EMBEDDING(i[None]), 2, [3, -1], IndexError),
    "label": (lambda i: ops.cross_entropy(X[:1], i[None]), 3, [4, -1], IndexError),
    "gradient_by_label": (lambda i: ms.grad(ops.cross_entropy)(X[:1], i[None]), -100, [4], IndexError),
    "margin_label": (lambda i: ops.multi_margin_loss(X[:1], i[None]), 3, [4], IndexError),
    "ctc_label": (lambda i: ops.ctc_loss(-X[:, None], i.reshape(1, 1), (3,), (1,))[0], 3, [4], IndexError),
    "floor_division": (lambda i: WHOLE // i, 2, [0], ZeroDivisionError),
    "remainder": (lambda i: WHOLE % i, -2, [0], ZeroDivisionError),
    "fmod": (lambda i: ops.fmod(WHOLE, i), 2, [0], ZeroDivisionError),
    "truncated_division": (lambda i: ops.div(WHOLE, i, rounding_mode="trunc"), 2, [0], ZeroDivisionError),
    "range": (lambda i: ops.range(i * 0, i, Tensor(1), 5).sum(), 5, [6], ValueError),
    "quantile": (lambda i: ops.quantile(X, i.float()), 1, [2], ValueError),
    "probability": (lambda i: ops.bernoulli(X, i.float()), 1, [2], ValueError),
    "clipped_norm": (lambda i: ops.clip_by_norm(X / i, 1.0, error_if_nonfinite=True), 1, [0], ValueError),
    "sparse": (lambda i: ms.COOTensor(i.tile((1, 2)), X[0, :1], (2, 2)).to_dense(), 1, [2, -1], ValueError),
    "vmap": (lambda i: ms.vmap(lambda at: X[at])(ops.stack([i * 0, i])), 2, [3], IndexError),
    "assert": (asserting, 2, [3], AssertionError),
}
# Known ends make a range a constant, and a slice a view, with errors of their own.
EAGER = [name for name in CASES if name not in ("range", "narrow", "assert")]


def all_cases(numbers):
    return [function(numbers[at]) for at, (function, *_) in enumerate(CASES.values())]


@pytest.fixture(scope="module", params=["jit", "exported"])
def compiled(request, tmp_path_factory):
    if request.param == "jit":
        jitted = ms.jit(all_cases)
        return lambda numbers: jitted(Tensor(numbers))
    path = tmp_path_factory.mktemp("faults") / "all.mindir"
    ms.export(all_cases, ops.zeros(len(CASES), ms.int64), file_name=path)
    return ms.compile(path, threads=2)


@pytest.mark.parametrize("name", CASES)
def test_compiled(compiled, name):
    (function, valid, strays, error), at = CASES[name], list(CASES).index(name)
    numbers = np.int64([case[1] for case in CASES.values()])
    for stray in strays:
        with pytest.raises(error) as caught:
            compiled(np.where(np.arange(len(numbers)) == at, stray, numbers))
        assert isinstance(caught.value, ms.Error)
    np.testing.assert_allclose(np.asarray(compiled(numbers)[at]), function(Tensor(valid)).asnumpy(), 1e-5, 1e-6)


@pytest.mark.parametrize("name", EAGER)
def test_eager(name):
    function, _, strays, error = CASES[name]
    for stray in strays:
        with pytest.raises(error) as caught:
            function(Tensor(stray))
        assert isinstance(caught.value, ms.Error)


def test_what_the_framework_defines_is_kept():
    one_hot, looked_up, quotient = ms.jit(
        lambda i: (ops.one_hot(i, 3), ops.EmbeddingLookup()(X, i, 0), X[0, 1] / (i - 9))
    )(Tensor([9]))
    assert one_hot.tolist() == [[0, 0, 0]] and not looked_up.any() and quotient.tolist() == [np.inf]


def test_empty_selections():
    def product(x, at):
        total = x[0]
        for factor in x[x > 5]:
            total = total * x[at] * factor
        return total

    @ms.jit
    def harmless(x, at):
        chosen = x[x > 5]
        return ms.grad(product)(x, at), (ops.arange(chosen.shape[0]) + 1) % chosen.shape[0]

    assert [part.tolist() for part in harmless(X[0], Tensor(9))] == [[1, 0, 0, 0], []]
    with pytest.raises(IndexError):
        harmless(X[2], Tensor(9))
    with pytest.raises(ValueError, match="empty axis"):
        ms.jit(lambda x: x[x > 5].argmax())(X[0])
    with pytest.raises(IndexError):
        ops.embedding(Tensor([0]), X[:0])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x[x[:, 0].argmax()],
        lambda x: x[x[:, 0].argsort()],
        lambda x: x[x[0].long().clamp(-3, 2)],
        lambda x: x.long() // 4 + x.long() % ops.maximum(x.long(), 1),
    ],
)
def test_what_cannot_fail_is_not_checked(function):
    assert not trace(function, [X]).graph().faults


@pytest.mark.parametrize(
    ("node", "valid", "stray", "error"),
    [
        ("Gather(x, i)", -3, 3, IndexError),
        ("GatherElements(x, i)", 2, -4, IndexError),
        ("ScatterElements(x, i, i)", 2, 3, IndexError),
        ("Div(x, i)", -2, 0, ZeroDivisionError),
        ("Mod(x, i)", -2, 0, ZeroDivisionError),
    ],
)
def test_onnx(tmp_path, node, valid, stray, error):
    path = saved(tmp_path, f"net (int64[3] x, int64[1] i) => (int64[?] y) {{ [stem] y = {node} }}")
    model, x = ms.compile(path, threads=1), np.int64([5, -7, 9])
    with pytest.raises(error, match="stem"):
        model(x, [stray])
    np.testing.assert_array_equal(model(x, [valid]), oracle(path)(x, np.int64([valid]))[0])
