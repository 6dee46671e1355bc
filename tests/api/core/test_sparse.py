import numpy as np
import pytest
from scipy import sparse

import mindcc as ms
from mindcc import COOTensor, CSRTensor, Tensor, nn, ops


def matrix(seed, share=0.3):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(6, 5)) * (rng.random((6, 5)) < share)


def csr(dense):
    peer = sparse.csr_array(dense)
    return CSRTensor(peer.indptr, peer.indices, peer.data, peer.shape)


@pytest.mark.parametrize(("seed", "share"), [(0, 0.3), (1, 0.1), (2, 0), (3, 1)])
def test_like_dense(seed, share):
    a, b, full = matrix(seed, share), matrix(seed + 9), matrix(5, 1)
    x, y, peer = csr(a), csr(b), sparse.csr_array(a)
    assert [part.tolist() for part in Tensor(a).to_csr().to_tuple()[:3]] == [
        part.tolist() for part in (peer.indptr, peer.indices, peer.data)
    ]
    pairs = [
        (x, a),
        (x.to_coo(), a),
        (Tensor(a).to_coo(), a),
        (-x * 2, -2 * a),
        (x * Tensor(full), a * full),
        (x.abs(), abs(a)),
        (x / Tensor(full[0]), a / full[0]),
        (x.add(y, 2, -1), 2 * a - b),
        (x.to_coo() + y.to_coo(), a + b),
        (x.mm(Tensor(full.T)), a @ full.T),
        (x.mv(Tensor(full[0])), a @ full[0]),
        (x.sum(1), a.sum(1, keepdims=True)),
        (x.sum(0), a.sum(0, keepdims=True)),
    ]
    for found, expected in pairs:
        np.testing.assert_allclose(
            found if isinstance(found, Tensor) else found.to_dense(), expected, 1e-12, strict=True
        )


def test_entries_of_one_position_add_up():
    x = COOTensor([[1, 0], [0, 1], [1, 0]], [1.0, 2.0, -4.0], (2, 2))
    assert x.to_dense().tolist() == x.to_csr().to_dense().tolist() == [[0, 2], [-3, 0]]
    assert [part.tolist() for part in x.coalesce().to_tuple()[:2]] == [[[0, 1], [1, 0]], [2, -3]]
    assert x.abs().values.tolist() == [2, 3] and x.add(x, 5).values.tolist() == [-6]


def test_through_jit_and_grad():
    a, v = matrix(0), matrix(1, 1)[0]
    slope, doubled = ms.jit(lambda x, v: (ms.grad(lambda x: x.mv(v).sum())(x), x + x))(csr(a), Tensor(v))
    np.testing.assert_allclose(slope.values, v[csr(a).indices.asnumpy()])
    np.testing.assert_allclose(slope.to_dense(), (a != 0) * v)
    np.testing.assert_allclose(doubled.to_dense(), 2 * a)


@pytest.mark.parametrize("wrap", [lambda function: function, ms.jit], ids=["eager", "jit"])
def test_the_gradient_of_a_lookup_has_only_its_rows(wrap):
    layer = nn.EmbeddingLookup(1000, 2)
    loss = lambda ids: (layer(ids) * Tensor([1.0, 10])).sum() + layer(ids[0]).sum()  # noqa: E731
    (rows,) = wrap(ms.grad(loss, None, layer.trainable_params()))(Tensor([[7, 3], [7, 9]]))
    assert isinstance(rows, ms.RowTensor) and rows.dense_shape == (1000, 2) and rows.values.shape == (6, 2)
    assert rows.to_dense()[[3, 7, 9]].tolist() == [[2, 11], [3, 21], [1, 10]]


def test_a_lookup_clips_its_rows_and_refuses_slicing():
    layer = nn.EmbeddingLookup(2, 2, Tensor([[3.0, 4.0], [0.3, 0.4]]), "DEVICE", max_norm=1.0)
    np.testing.assert_allclose(layer(Tensor([[0, 1]])).asnumpy(), [[[0.6, 0.8], [0.3, 0.4]]], 1e-6)
    with pytest.raises(ms.Error, match="slice_mode"):
        nn.EmbeddingLookup(2, 2, slice_mode="table_row_slice")


def test_training_is_the_same_with_sparse_gradients():
    tables = []
    for is_sparse in (True, False):
        layer, ids = nn.EmbeddingLookup(5, 2, "ones", sparse=is_sparse), Tensor([1, 1, 4])
        optimizer = nn.Adam(layer.trainable_params(), 0.1)
        nn.TrainOneStepCell(layer, optimizer)(ids)
        tied = lambda ids, layer=layer: (layer(ids) @ layer.embedding_table.T).sum()  # noqa: E731
        optimizer(ms.grad(tied, None, optimizer.parameters)(ids))
        tables.append(layer.embedding_table.asnumpy().copy())
    np.testing.assert_allclose(*tables, 1e-6)
    assert (tables[0] != 1).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CSRTensor([0, 2, 1], [0], [1.0], (2, 2)), "must rise"),
        (lambda: CSRTensor([0, 1], [0], [1.0], (2, 2)), "indptr"),
        (lambda: COOTensor([[0, 2]], [1.0], (2, 2)), "outside"),
        (lambda: COOTensor([[0, 1]], [1.0, 2.0], (2, 2)), "shape"),
        (lambda: csr(matrix(0)).mv(ops.ones(6)), "5 rows"),
        (lambda: ops.exp(csr(matrix(0))), "to_dense"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ms.Error, match=message):
        call()


def test_narrow_indices_do_not_limit_the_entries_or_the_rows():
    many = ms.COOTensor(np.int8([[127, 1]] * 200), np.ones(200, np.float32), (128, 2))
    assert many.to_csr().indptr.tolist() == [0] * 128 + [200]
    tall = ms.CSRTensor(np.int8([0] * 300 + [1]), np.int8([1]), [5.0], (300, 2))
    assert tall.to_dense().tolist() == [[0, 0]] * 299 + [[0, 5]]


def test_a_numpy_factor_on_the_left():
    diagonal = ms.CSRTensor([0, 1, 2], [0, 1], [1.0, 2.0], (2, 2))
    assert (np.float32([[3, 4], [5, 6]]) * diagonal).values.tolist() == [3, 12]
    assert (np.float32(3) * diagonal).values.tolist() == [3, 6]
