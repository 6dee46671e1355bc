import numpy as np
import pytest
import scipy.fft

import mindcc as ms
import mindcc.numpy as mnp
from mindcc import nn
from mindcc._tracing.tracing import trace
from mindcc.ir import ops

NAMES = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")


def signal(shape, name="fft", dtype=np.float64):
    real, imag = np.random.default_rng(0).normal(size=(2, *shape)).astype(dtype)
    return real if name.startswith(("rfft", "ihfft")) else real + 1j * imag


def assert_near(found, expected):
    found = found.asnumpy()
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert np.abs(found - expected).max() <= 30 * np.finfo(expected.dtype).eps * np.abs(expected).max()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_any_length(dtype):
    for length in (1, 2, 3, 61, 64, 65, 67, 100, 134, 257, 1000, 4096, 67 * 71, 10007, 1 << 16):
        x = signal((2, length), dtype=dtype)
        assert_near(mnp.fft.fft(x), np.fft.fft(x))
        assert_near(mnp.fft.ifft(x.real), np.fft.ifft(x.real))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
def test_lengths_axes_and_norms(name, norm):
    x = signal((5, 6, 7), name)
    for settings in ((), (4, 0), (9, 1), (1,)):
        assert_near(*(getattr(module.fft, name)(x, *settings, norm=norm) for module in (mnp, np)))
    for suffix, settings in (("2", ()), ("n", ()), ("n", ((3, 8),)), ("2", ((7, 5), (2, 0)))):
        assert_near(*(getattr(fft, name + suffix)(x, *settings, norm=norm) for fft in (mnp.fft, scipy.fft)))


def test_shifts_and_frequencies():
    x = signal((5, 4))
    for name, axes in (("fftshift", None), ("ifftshift", None), ("fftshift", 0)):
        assert_near(getattr(mnp.fft, name)(x, axes), getattr(np.fft, name)(x, axes))
    for name, n in (("fftfreq", 7), ("fftfreq", 8), ("rfftfreq", 7)):
        assert_near(getattr(mnp.fft, name)(n, 0.1, ms.float64), getattr(np.fft, name)(n, 0.1))


@pytest.mark.parametrize("length", [1 << 14, 16381])
def test_the_work_grows_like_n_log_n(length):
    values = trace(mnp.fft.fft, [mnp.zeros(length)]).graph().values
    assert sum(x.size * x.args[0].shape[-1] for x in values if x.op is ops.matmul) < 400 * length * np.log2(length)


def test_compiled():
    def transforms(fft, z, x):
        return fft.fft(z), fft.irfft(fft.rfft(x) * 2), fft.ifft2(z[:, :6])

    z, x = signal((3, 67)), signal((2, 200), "rfft", np.float32)
    for pair in zip(ms.jit(transforms)(mnp.fft, z, x), transforms(np.fft, z, x), strict=True):
        assert_near(*pair)


def test_the_gradient_of_the_energy_is_parsevals():
    x = signal((67,), "rfft")
    slope = ms.grad(lambda x: (abs(mnp.fft.fft(x, norm="ortho")) ** 2).sum())(ms.Tensor(x))
    np.testing.assert_allclose(slope.asnumpy(), 2 * x, atol=1e-12)


def test_exported_with_an_open_batch(tmp_path):
    ms.export(lambda x: abs(mnp.fft.rfft(x)), ms.Tensor(shape=[None, 134], dtype=ms.float32), file_name=tmp_path / "m")
    x = signal((3, 134), "rfft", np.float32)
    assert_near(nn.GraphCell(ms.load(tmp_path / "m.mindir"))(ms.Tensor(x)), abs(np.fft.rfft(x)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mnp.fft.rfft([1j]), "takes a real tensor"),
        (lambda: mnp.fft.fft([1.0], 0), "must be positive"),
        (lambda: mnp.fft.fft([1.0], norm="unit"), "norm="),
        (lambda: mnp.fft.fft2([1.0]), "does not exist"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ms.Error, match=message):
        call()
