"""Discrete Fourier transforms of any length."""

from mindcc.frontend.numpy.fourier import FFT as _FUNCTIONS

__all__ = sorted(_FUNCTIONS)
globals().update(_FUNCTIONS)
