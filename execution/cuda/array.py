"""Arrays in a GPU's memory."""

from __future__ import annotations

import math
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc.execution.cuda import exchange

if TYPE_CHECKING:
    from mindcc.execution.cuda.device import Device
    from mindcc.ir.dtypes import Array, DType


class DeviceArray:
    """A dense array on the GPU. Other libraries take it without a copy, and `numpy.asarray` brings it to the host."""

    def __init__(self, device: Device, dtype: DType, shape: tuple[int, ...]) -> None:
        self._device, self.dtype, self.shape = device, dtype, shape
        self._address = device.allocate(self.nbytes)
        weakref.finalize(self, device.free, self.nbytes, self._address).atexit = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __array__(self, dtype: DType | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("An array on the GPU cannot reach the host without a copy.")
        array = np.empty(self.shape, self.dtype)
        self._device.copy(array.ctypes.data, self._address, self.nbytes)
        return array.astype(dtype or self.dtype, copy=False)

    def __setitem__(self, everything: object, elements: object) -> None:
        if everything is not Ellipsis:
            raise IndexError("An array on the GPU can only be written as a whole, as in `array[...] = elements`.")
        array = np.asarray(np.broadcast_to(np.asarray(elements, self.dtype), self.shape), order="C")
        self._device.copy(self._address, array.ctypes.data, self.nbytes)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return exchange.interface(self._address if self.nbytes else 0, self.dtype, self.shape) | {"stream": None}

    def __dlpack_device__(self) -> tuple[int, int]:
        return exchange.DLPACK_CUDA, self._device.number

    def __dlpack__(
        self, *, stream: object = None, max_version: object = None, dl_device: object = None, copy: bool | None = None
    ) -> object:
        """Its elements are always ready, so no stream needs to wait."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("This array is only lent where it lies. For a copy on the host, use numpy.asarray.")
        borrowed = exchange.Borrowed(self._address, self.dtype, self.shape, exchange.DEFAULT_STREAM, self)
        return exchange.as_dlpack(borrowed, self._device.number)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is an array on the host."""
        return np.array, (np.asarray(self),)

    def __repr__(self) -> str:
        return f"DeviceArray({self.dtype}{list(self.shape)})"
