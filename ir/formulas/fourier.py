"""The discrete Fourier transform of any length, in n log n.

Complex signals are real tensors of [batch, 2, length] here: the real parts, then the imaginary ones. A real signal may
leave the second row out.
"""

import numpy as np

from mindcc.ir import dims, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.value import Value

_LONGEST_PRODUCT = 64  # up to here, a transform is one matrix product


def transform(z: Value, inverse: bool = False) -> Value:
    """The sums along the last axis of [..., 1 or 2, length], without any scaling."""
    *batch, rows, length = z.shape
    spectrum = _transform(ops.reshape(z, (dims.product(batch), rows, length)), int(length), 1 if inverse else -1)
    return ops.reshape(spectrum, (*batch, 2, length))


def _transform(z: Value, length: int, sign: int) -> Value:
    if length <= _LONGEST_PRODUCT:
        return _as_product(z, length, sign)
    factors = [factor for factor in range(2, _LONGEST_PRODUCT + 1) if length % factor == 0]
    if not factors:
        return _as_convolution(z, length, sign)
    return _in_two_steps(z, min(factors, key=lambda factor: abs(factor * factor - length)), length, sign)


def _as_product(z: Value, length: int, sign: int) -> Value:
    batch, rows, _ = z.shape
    roots = _roots(np.outer(np.arange(length), np.arange(length)), length, sign)
    matrix = np.block([[roots.real, roots.imag], [-roots.imag, roots.real]])[: int(rows) * length]
    return ops.reshape(ops.reshape(z, (batch, rows * length)) @ ops.constant(matrix, z.dtype), (batch, 2, length))


def _in_two_steps(z: Value, height: int, length: int, sign: int) -> Value:
    """Cooley and Tukey's: the signal as a matrix is transformed down its columns, turned, and then along its rows."""
    (batch, rows, _), width = z.shape, length // height
    columns = transform(ops.transpose(ops.reshape(z, (batch, rows, height, width)), (0, 3, 1, 2)), sign > 0)
    turned = _times(columns, _roots(np.outer(np.arange(width), np.arange(height)), length, sign))
    spectrum = transform(ops.swap_axes(turned, 1, 3), sign > 0)
    return ops.reshape(ops.transpose(spectrum, (0, 2, 3, 1)), (batch, 2, length))


def _as_convolution(z: Value, length: int, sign: int) -> Value:
    """Bluestein's: as 2jk = j² + k² - (k - j)², the transform is a convolution, which may have any greater length."""
    padded = 1 << (2 * length - 2).bit_length()
    chirp = _roots(np.arange(length) ** 2, 2 * length, sign)
    kernel = np.concatenate([chirp, np.zeros(padded - 2 * length + 1), chirp[:0:-1]]).conj()
    signal = ops.pad(_times(z, chirp), widths=[(0, 0), (0, 0), (0, padded - length)])
    convolved = transform(_times(transform(signal), np.fft.fft(kernel) / padded), inverse=True)
    return _times(ops.narrow(convolved, -1, 0, length), chirp)


def _roots(powers: Array, order: int, sign: int) -> Array:
    """Powers of a root of unity. Those on an axis are exact."""
    roots = np.exp(sign * 2j * np.pi * (powers % order) / order)
    return np.asarray(np.where(4 * powers % order == 0, roots.round(), roots))


def _times(z: Value, factors: Array) -> Value:
    def rows(first: Array, second: Array) -> Value:
        return ops.constant(np.stack([first, second], -2), z.dtype)

    if z.shape[-2] == 1:
        return z * rows(factors.real, factors.imag)
    return z * rows(factors.real, factors.real) + ops.flip(z, -2) * rows(-factors.imag, factors.imag)
