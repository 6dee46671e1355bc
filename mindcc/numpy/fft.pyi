# Written by tools/api.py. Change the functions or that script, not this file.

import builtins
from collections.abc import Callable, Sequence
from typing import Any, Literal

from mindcc._tensor.complex import ComplexTensor
from mindcc._tensor.dtype import DTypeLike, Type
from mindcc._tensor.random import Generator
from mindcc._tensor.sparse import COOTensor, CSRTensor
from mindcc._tensor.tensor import Tensor
from mindcc.numpy.arguments import TensorData
from mindcc.numpy.fourier import (
    fftshift as fftshift, ifftshift as ifftshift
)

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "hfft2", "hfftn", "ifft", "ifft2", "ifftn", "ifftshift",
    "ihfft", "ihfft2", "ihfftn", "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn"
]

def fft(a: TensorData, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The discrete Fourier transform, of length `n` along `axis`."""
def fft2(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Tensor:
    """The discrete Fourier transform, of the lengths `s` over two axes."""
def fftfreq(n: int, d: Tensor | float = 1.0, dtype: DTypeLike | None = None) -> Tensor:
    """The frequencies of the bins of `fft`, for `n` samples that lie `d` apart."""
def fftn(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] | None = None, norm: str | None = None) -> Tensor:
    """The discrete Fourier transform, of the lengths `s` over `axes`, or over all."""
def hfft(a: TensorData, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The real spectrum of a signal whose other half is its conjugate, of length `n` along `axis`."""
def hfft2(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Tensor:
    """The real spectrum of a signal whose other half is its conjugate, of the lengths `s` over two axes."""
def hfftn(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] | None = None, norm: str | None = None) -> Tensor:
    """The real spectrum of a signal whose other half is its conjugate, of the lengths `s` over `axes`, or over all."""
def ifft(a: TensorData, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The inverse discrete Fourier transform, of length `n` along `axis`."""
def ifft2(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Tensor:
    """The inverse discrete Fourier transform, of the lengths `s` over two axes."""
def ifftn(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] | None = None, norm: str | None = None) -> Tensor:
    """The inverse discrete Fourier transform, of the lengths `s` over `axes`, or over all."""
def ihfft(a: TensorData, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """Half the signal with a real spectrum, of length `n` along `axis`."""
def ihfft2(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Tensor:
    """Half the signal with a real spectrum, of the lengths `s` over two axes."""
def ihfftn(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] | None = None, norm: str | None = None) -> Tensor:
    """Half the signal with a real spectrum, of the lengths `s` over `axes`, or over all."""
def irfft(a: TensorData, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The real signal with half a spectrum, of length `n` along `axis`."""
def irfft2(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Tensor:
    """The real signal with half a spectrum, of the lengths `s` over two axes."""
def irfftn(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] | None = None, norm: str | None = None) -> Tensor:
    """The real signal with half a spectrum, of the lengths `s` over `axes`, or over all."""
def rfft(a: TensorData, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """Half the spectrum of a real signal, of length `n` along `axis`."""
def rfft2(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Tensor:
    """Half the spectrum of a real signal, of the lengths `s` over two axes."""
def rfftfreq(n: int, d: Tensor | float = 1.0, dtype: DTypeLike | None = None) -> Tensor:
    """The frequencies of the bins of `rfft`, for `n` samples that lie `d` apart."""
def rfftn(a: TensorData, s: Sequence[int | None] | None = None, axes: Sequence[int] | None = None, norm: str | None = None) -> Tensor:
    """Half the spectrum of a real signal, of the lengths `s` over `axes`, or over all."""
