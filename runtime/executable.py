"""Calls a compiled model through cffi."""

import math
import os
import threading
import weakref
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import _cffi_backend
import cffi
import numpy as np

from mindcc.codegen.project.signature import Signature
from mindcc.ir import dims
from mindcc.ir.dims import Symbol
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ArgumentError, BuildError
from mindcc.runtime import arguments, memory

NAME = "model"
Result: TypeAlias = Array | tuple[Array, ...]
Call: TypeAlias = Callable[[Sequence[Any]], Result]

_DECLARATIONS = """
    void *model_open_with(void *weights, void *memory, size_t bytes, int threads);
    int model_run(%s);
    void model_close(void *model);
    char *model_strerror(int status);
    int model_reset(void *model);
    int model_save_state(void *model, void *bytes, size_t size);
    int model_load_state(void *model, void *bytes, size_t size);
    int model_profile(void *model, void *seconds);
"""
_DENSE_AND_ALIGNED = 0x101  # NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_ALIGNED
_REMEMBERED_SHAPES = 1024

# The same function as `cffi.FFI.from_buffer`, without a Python frame around it.
_pointer: Callable[[Any], Any] = _cffi_backend.FFI().from_buffer


def open_library(path: Path, declarations: str) -> Any:
    ffi = cffi.FFI()
    ffi.cdef(declarations)
    try:
        return ffi.dlopen(str(path))
    except OSError as error:
        raise BuildError(
            f"The compiled model cannot be loaded. $CC must build for this machine, and $MINDCC_CACHE must lie on a "
            f"file system that allows programs. The loader says: {str(error).partition('.  Additionally')[0]}"
        ) from None


class _OpenModel:
    """The C model and all that it points at. It is closed once nothing can call it any more."""

    def __init__(self, library: Any, weights: Array, memory_bytes: int, threads: int) -> None:
        arena = memory.allocate(memory_bytes)
        self.library, self.lock = library, threading.Lock()
        self.pointer = library.model_open_with(_pointer(weights), _pointer(arena), memory_bytes, threads)
        if not self.pointer:
            raise BuildError("The compiled model refused to open: this CPU lacks its instructions.")
        closer = weakref.finalize(self, _close, library, self.pointer, (weights, arena))
        closer.atexit = False  # a daemon thread may be inside a run

    def invoke(self, function: Callable[..., int], *parameters: object) -> None:
        with self.lock:
            status = function(self.pointer, *parameters)
        if status:
            raise ArgumentError(os.fsdecode(_cffi_backend.FFI().string(self.library.model_strerror(status))))


def _close(library: Any, pointer: Any, kept_until_now: object) -> None:
    library.model_close(pointer)


class Executable:
    """One open model. Any number of threads may call it; they take turns."""

    def __init__(self, library: Path, weights: Array, signature: Signature, threads: int) -> None:
        pointers = ["void *"] * (len(signature.inputs) + len(signature.outputs) + len(signature.measured))
        parameters = ", ".join(["void *", *["int64_t"] * len(signature.ranged), *pointers])
        self.signature = signature
        self._model = _OpenModel(
            open_library(library, _DECLARATIONS % parameters), weights, signature.memory_bytes, threads
        )
        self.call = _general_call(self._model, signature)
        if len(signature.inputs) == len(signature.outputs) == 1 and not (signature.ranged or signature.measured):
            self.call = _one_to_one_call(self._model, signature, otherwise=self.call)

    def __call__(self, *values: object) -> Result:
        return self.call(values)

    def reset(self) -> None:
        if self.signature.state_bytes:
            self._model.invoke(self._model.library.model_reset)

    def save_state(self) -> bytearray:
        state = bytearray(self.signature.state_bytes)
        self._model.invoke(self._model.library.model_save_state, _pointer(state), len(state))
        return state

    def load_state(self, state: bytearray) -> None:
        self._model.invoke(self._model.library.model_load_state, _pointer(state), len(state))

    def profile(self, steps: int) -> tuple[Array, int]:
        """For a model built to be profiled: where its steps add up their seconds from now on, and its thread count."""
        self._seconds = np.zeros(steps)
        return self._seconds, self._model.library.model_profile(self._model.pointer, _pointer(self._seconds))


def _one_to_one_call(model: _OpenModel, signature: Signature, otherwise: Call) -> Call:
    """The commonest call, with no loop and no lookup in it: a small model runs in microseconds."""
    (dtype, shape), (output_dtype, output_shape) = ((x.dtype, x.bounds) for x in signature.inputs + signature.outputs)
    run, empty, ndarray = model.library.model_run, np.empty, np.ndarray

    def call(values: Sequence[Any]) -> Result:
        x = values[0] if len(values) == 1 else None
        if type(x) is not ndarray or x.dtype is not dtype or x.shape != shape or ~x.flags.num & _DENSE_AND_ALIGNED:
            return otherwise(values)
        output = empty(output_shape, output_dtype)
        with model.lock:
            run(model.pointer, _pointer(x), _pointer(output))
        return output

    return call


def _general_call(model: _OpenModel, signature: Signature) -> Call:
    """Its checks are those of the C function, which therefore cannot refuse."""
    inputs, measured = signature.inputs, signature.measured
    dtypes = [tensor.dtype for tensor in inputs]
    run, empty, ndarray = model.library.model_run, np.empty, np.ndarray

    @lru_cache(_REMEMBERED_SHAPES)
    def plan(*shapes: tuple[int, ...]) -> tuple[dict[Symbol, int], list[Any], list[tuple[tuple[int, ...], DType]]]:
        sizes = arguments.infer_sizes(inputs, shapes)
        types = [(tuple(dims.upper(dims.substitute(n, sizes)) for n in x.shape), x.dtype) for x in signature.outputs]
        return sizes, [model.pointer, *(sizes[symbol] for symbol in signature.ranged)], types

    def call(values: Sequence[Any]) -> Result:
        if len(values) != len(dtypes):
            raise arguments.wrong_count(inputs, values)
        shapes, pointers, outputs = [], [], []
        for at, x in enumerate(values):
            if type(x) is not ndarray or x.dtype is not dtypes[at] or ~x.flags.num & _DENSE_AND_ALIGNED:
                x = arguments.convert(inputs[at], x)
            shapes.append(x.shape)
            pointers.append(_pointer(x))
        sizes, leading, types = plan(*shapes)
        for shape, dtype in types:
            outputs.append(output := empty(shape, dtype))
            pointers.append(_pointer(output))
        if measured:
            counts = np.zeros((len(measured), 1), np.int64)
            pointers += map(_pointer, counts)
        with model.lock:
            run(*leading, *pointers)
        if measured:
            sizes = sizes | dict(zip(measured, counts.ravel().tolist(), strict=True))
            outputs = [_cut(array, x.shape, sizes) for array, x in zip(outputs, signature.outputs, strict=True)]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    return call


def _cut(array: Array, shape: dims.Shape, sizes: dict[Symbol, int]) -> Array:
    """An output at its actual shape, which fills the start of an array that was allocated at its bound."""
    actual = tuple(dims.upper(dims.substitute(size, sizes)) for size in shape)
    return array if actual == array.shape else array.ravel()[: math.prod(actual)].reshape(actual).copy()
