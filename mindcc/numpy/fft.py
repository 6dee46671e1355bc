"""Discrete Fourier transforms of any length.

float64 gives complex128, and every other type complex64. The length must be fixed, and takes n log n steps. Factors up
to 64 become matrix products; a length without one goes through Bluestein's convolution, which costs two transforms of
two to four times the length. A real transform costs nearly as much as a complex one.
"""

from mindcc._absent import offered
from mindcc.numpy.fourier import (
    fft, fft2, fftfreq, fftn, fftshift, hfft, hfft2, hfftn, ifft, ifft2, ifftn, ifftshift, ihfft, ihfft2, ihfftn, irfft,
    irfft2, irfftn, rfft, rfft2, rfftfreq, rfftn,
)  # fmt: skip

__all__ = offered(globals())
