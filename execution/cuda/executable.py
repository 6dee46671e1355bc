"""Calls a model that was compiled for a GPU."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc.codegen.project.signature import Signature, Tensor
from mindcc.execution import arguments
from mindcc.execution.call import pointer, shape_at
from mindcc.execution.cuda import exchange
from mindcc.execution.cuda.array import DeviceArray
from mindcc.execution.cuda.device import Device, ffi
from mindcc.execution.executable import Executable, OpenModel
from mindcc.ir.errors import DTypeError

if TYPE_CHECKING:
    from mindcc.ir.dtypes import Array


class _Turn:
    """Takes the place of a model's lock, and also selects its GPU."""

    def __init__(self, device: Device) -> None:
        self._device, self._lock, self._entered = device, threading.RLock(), list[ExitStack]()

    def __enter__(self) -> None:
        with ExitStack() as stack:
            stack.enter_context(self._lock)
            stack.enter_context(self._device.selected())
            self._entered.append(stack.pop_all())

    def __exit__(self, *_: object) -> None:
        self._entered.pop().close()


class _OpenModel(OpenModel):
    declarations = """
        int model_open_loaded(void **model, void *weights, void *memory, size_t bytes);
        size_t model_device_bytes(void);
        int model_lend(void *model, void *tensors);
    """

    def open(self, weights: Sequence[Array], memory_bytes: int, threads: int) -> tuple[Any, object]:
        """The host's weights are not kept."""
        self.device, memory, opened = Device.current(), np.empty(memory_bytes, np.uint8), ffi.new("void **")
        self.lock = _Turn(self.device)
        with self.lock:
            status = self.library.model_open_loaded(opened, pointer(weights[0]), pointer(memory), memory_bytes)
        self.device.check(status, f" The model needs {self.library.model_device_bytes():,} bytes.")
        return opened[0], memory

    def failure(self, status: int) -> BaseException:
        return self.device.failure(status) or super().failure(status)


class CudaExecutable(Executable):
    """Results lie on the GPU if any input does. Each call waits for them."""

    model_type = _OpenModel
    _model: _OpenModel

    def __init__(self, library: Path, weights: Sequence[Array], signature: Signature, threads: int) -> None:
        super().__init__(library, weights, signature, threads)
        model, on_host = self._model, self.call

        def call(values: Sequence[Any]) -> Any:
            is_on_host = all(type(x) is np.ndarray or not exchange.is_on_device(x) for x in values)
            return on_host(values) if is_on_host else _call_on_device(model, signature, values)

        self.call = call

    def lend(self, tensors: Sequence[Any]) -> None:
        self._lent = tensors, np.array([tensor._address for tensor in tensors], np.uintp)
        self._model.invoke("model_lend", pointer(self._lent[1]))


def _call_on_device(model: _OpenModel, signature: Signature, values: Sequence[Any]) -> Any:
    if len(values) != len(signature.inputs):
        raise arguments.wrong_count(signature.inputs, values)
    inputs = [_input(model.device, tensor, value) for tensor, value in zip(signature.inputs, values, strict=True)]
    sizes = arguments.infer_sizes(signature.inputs, [x.shape for x in inputs], signature.readings)
    outputs = [DeviceArray(model.device, x.dtype, shape_at(x, sizes)) for x in signature.outputs]
    counts = [ffi.new("int64_t *") for _ in signature.measured]
    addresses = [ffi.cast("void *", x) for x in (*(x.address for x in inputs), *(x._address for x in outputs))]
    model.invoke("model_run", *(sizes[symbol] for symbol in signature.ranged), *addresses, *counts)
    sizes |= {symbol: count[0] for symbol, count in zip(signature.measured, counts, strict=True)}
    for output, tensor in zip(outputs, signature.outputs, strict=True):
        output.shape = shape_at(tensor, sizes)
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _input(device: Device, tensor: Tensor, value: Any) -> exchange.Borrowed:
    if exchange.is_on_device(value):
        array = exchange.borrow(value)
        if array.dtype != tensor.dtype:
            raise DTypeError(
                f"Input {tensor.name!r} expects {tensor.dtype}, but got {array.dtype}. Cast it on the GPU."
            )
        if array.stream != exchange.DEFAULT_STREAM:
            device.wait(array.stream)
        if 0 not in array.shape:  # an empty one may have no address
            return array
        value = np.empty(array.shape, array.dtype)
    host = arguments.convert(tensor, value)
    return exchange.Borrowed(host.ctypes.data, host.dtype, host.shape, exchange.DEFAULT_STREAM, host)
