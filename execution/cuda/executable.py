"""Calls a model that was compiled for a GPU."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc.codegen.project.signature import Signature, Tensor
from mindcc.execution import arguments, failures
from mindcc.execution.call import make_call, pointer, shape_at
from mindcc.execution.cuda import exchange
from mindcc.execution.cuda.array import DeviceArray
from mindcc.execution.cuda.device import Device, ffi
from mindcc.execution.executable import Executable, open_library, run_parameters
from mindcc.ir.errors import DTypeError

if TYPE_CHECKING:
    from mindcc.ir.dtypes import Array

_DECLARATIONS = """
    int model_open_loaded(void **model, void *weights, void *memory, size_t bytes);
    size_t model_device_bytes(void);
    int model_run(%s);
    void model_close(void *model);
    void model_watch(void *model, void *handle_signals);
    int model_reset(void *model);
    int model_save_state(void *model, void *bytes, size_t size);
    int model_load_state(void *model, void *bytes, size_t size);
    int model_lend(void *model, void *tensors);
"""


class _OpenModel:
    """As on a CPU, but the host's weights are not kept."""

    def __init__(self, library: Any, weights: Array, signature: Signature) -> None:
        device, memory, opened = Device.current(), np.empty(signature.memory_bytes, np.uint8), ffi.new("void **")
        status = library.model_open_loaded(opened, pointer(weights), pointer(memory), signature.memory_bytes)
        device.check(status, f" The model needs {library.model_device_bytes():,} bytes.")
        self.device, self.library, self.handle, self.lock = device, library, opened[0], threading.RLock()
        self.faults = signature.faults
        library.model_watch(self.handle, failures.signal_handling())
        weakref.finalize(self, lambda handle, _: library.model_close(handle), self.handle, memory).atexit = False

    def invoke(self, name: str, *parameters: object) -> None:
        with self.lock:
            status = getattr(self.library, name)(self.handle, *parameters)
        if status:
            raise self.failure(status)

    def failure(self, status: int) -> BaseException:
        return self.device.failure(status) or failures.failure(status, self.faults)


class CudaExecutable(Executable):
    """Results lie on the GPU if any input does. Each call waits for them."""

    def __init__(self, library: Path, weights: Array, signature: Signature) -> None:
        functions = open_library(library, _DECLARATIONS % run_parameters(signature))
        model = self._gpu = _OpenModel(functions, weights, signature)
        on_host = make_call(model, signature)

        def call(values: Sequence[Any]) -> Any:
            is_on_host = all(type(x) is np.ndarray or not exchange.is_on_device(x) for x in values)
            return on_host(values) if is_on_host else _call_on_device(model, signature, values)

        self.signature, self.call = signature, call

    def _invoke(self, name: str, *parameters: object) -> None:
        self._gpu.invoke(name, *parameters)

    def lend(self, tensors: Sequence[Any]) -> None:
        self._lent = tensors, np.array([tensor._address for tensor in tensors], np.uintp)
        self._invoke("model_lend", pointer(self._lent[1]))


def _call_on_device(model: _OpenModel, signature: Signature, values: Sequence[Any]) -> Any:
    if len(values) != len(signature.inputs):
        raise arguments.wrong_count(signature.inputs, values)
    inputs = [_input(model.device, tensor, value) for tensor, value in zip(signature.inputs, values, strict=True)]
    sizes = arguments.infer_sizes(signature.inputs, [x.shape for x in inputs])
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
