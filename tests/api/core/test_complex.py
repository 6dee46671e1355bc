import pickle

import numpy as np
import pytest

import mindcc as ms
import mindcc.numpy as mnp
from mindcc import Tensor, mint, ops

RNG = np.random.default_rng(0)
Z, W = RNG.normal(size=(2, 3, 4)) + 1j * RNG.normal(size=(2, 3, 4))
X = RNG.normal(size=4)

CALLS = """
    z + w; x - z; z * w; z * x; 2 / z; z / w; z / (1 + 2j); x * 1j; 1j - x; 3 - z; -z; z ** 3; z ** -2; z ** 0; z ** 0.5
    2 ** z; z ** w; x ** 1j; z @ w.T; x @ z.T; abs(z); z == w; z != z; x == 1j; z[1]; z[::-1, [0, 2]]; z.reshape(2, 6)
    z.T; z.ravel(); z.sum(); z.mean(axis=0); z.conj(); z.copy(); z.swapaxes(0, 1); np.real(z); np.imag(z); np.imag(x)
    np.angle(z); np.exp(z); np.log(z); np.sqrt(z); np.square(z); np.reciprocal(z); np.concatenate([z, w], 1)
    np.stack([z[0], x]); np.where(x > 0, z, 2); np.roll(z, 1, 1); np.flip(z); np.dot(z, w.T); np.outer(z, x)
    np.cumsum(z); np.split(z, 3)[1]; np.ones_like(z); np.zeros_like(z); np.array([z, w]); np.multiply(z, [1j, 2, 3, 4])
    np.expand_dims(z, 0); np.tile(z, 2)
""".replace("\n", ";").split(";")
CALLS = [call.strip() for call in CALLS if call.strip()]


def evaluate(calls, module, z, w, x):
    return [eval(call, {"np": module, "z": z, "w": w, "x": x}) for call in calls]


def assert_agree(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours.asnumpy().dtype, ours.shape) == (theirs.dtype, theirs.shape)
        np.testing.assert_allclose(ours.asnumpy(), theirs, 1e-12)


@pytest.mark.parametrize("call", CALLS)
def test_like_numpy(call):
    assert_agree(evaluate([call], mnp, *map(Tensor, (Z, W, X))), evaluate([call], np, Z, W, X))


def test_through_jit():
    run = ms.jit(lambda *args: evaluate(CALLS[::4], mnp, *args))
    for args in ((Z, Tensor(W), X), (W, Tensor(Z), X)):
        assert_agree(run(*args), evaluate(CALLS[::4], np, *map(np.asarray, args)))


def test_through_a_loop_and_vmap():
    @ms.jit
    def escape(z):
        while abs(z) < 100:
            z = z * z + 1j
        return z

    assert escape(Tensor(1 + 1j)).item() == escape.__wrapped__(1 + 1j)
    assert_agree([ms.vmap(lambda z: z.sum())(Tensor(Z))], [Z.sum(1)])


def test_making_and_writing():
    z = Tensor([1, 2j])
    made = (
        z,
        Tensor([1.0], ms.complex128),
        ops.complex(Tensor(1.0), Tensor(2.0)),
        Tensor(X).astype(ms.complex64),
        z.astype(ms.complex128),
    )
    assert [str(x.dtype) for x in made] == ["Complex64", "Complex128", "Complex64", "Complex64", "Complex128"]
    z[0] = 3 + 4j
    z[1:][0] = 5
    assert pickle.loads(pickle.dumps(z)).tolist() == [3 + 4j, 5] and z.is_complex() and ops.Real()(z).tolist() == [3, 5]
    assert (Tensor(3e30 + 4e30j) / Tensor(3e30 + 4e30j)).item() == pytest.approx(1)


def test_gradients_are_by_each_part():
    assert_agree([ms.grad(lambda z: (abs(z) ** 2).sum())(Tensor(Z))], [2 * Z])
    assert ms.grad(lambda z: abs(z).sum())(Tensor([0j])).tolist() == [0]


@pytest.mark.parametrize(
    "call",
    [
        ops.sin,
        ops.relu,
        ops.sort,
        mint.tanh,
        mnp.amax,
        ms.Parameter,
        ms.nn.Dense(4, 2),
        ms.grad(lambda z: z * z),
        lambda z: z < z,
        lambda z: z.astype(ms.float32),
        lambda z: z.sum(initial=1),
        lambda z: z.add_(1),
        lambda z: ops.div(z, z, rounding_mode="floor"),
        lambda z: ops.zeros(2, ms.complex64),
        lambda z: ops.pad(z, (1, 1)),
        lambda z: Tensor(X)[z],
        lambda z: ops.where(z, 1, 2),
        lambda z: mint.add(z, z, alpha=1j),
        lambda z: z.sum(dtype=ms.int32),
        lambda z: mnp.add(z, z, dtype=ms.float32),
        lambda z: Tensor(X).copy_(z[0]),
        lambda z: Tensor(X).__setitem__(0, 1j),
    ],
)
def test_all_else_refuses(call):
    with pytest.raises(ms.Error, match=r"[Cc]omplex|imaginary"):
        call(Tensor(Z))


@pytest.mark.parametrize("exponent", [0.0, 0.5, 1 + 1j, np.array([0j, 2j]), np.array([2 - 1j, 0])])
def test_powers_of_zero(exponent):
    z = np.array([0, 1 + 2j])
    found = Tensor(z) ** (Tensor(exponent) if isinstance(exponent, np.ndarray) else exponent)
    np.testing.assert_allclose(found.asnumpy(), z**exponent)
