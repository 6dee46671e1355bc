"""Calls a compiled model through cffi."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cffi
import numpy as np

from mindcc.codegen.project.signature import Signature
from mindcc.execution import failures, machine, memory
from mindcc.execution.call import Result, make_call, pointer
from mindcc.execution.described import Described
from mindcc.execution.emulator import EmulatedLibrary
from mindcc.ir.errors import ArgumentError, BuildError

if TYPE_CHECKING:
    from mindcc.ir.dtypes import Array

NAME = "model"

_DECLARATIONS = """
    int model_run(%s);
    void model_close(void *model);
    void model_watch(void *model, void *handle_signals);
    int model_reset(void *model);
    int model_seed(void *model, int64_t seed);
    int model_rewind(void *model, int64_t length);
    int model_save_state(void *model, void *bytes, size_t size);
    int model_load_state(void *model, void *bytes, size_t size);
"""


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


class OpenModel:
    """The C model and all that it points at. It is closed once nothing can call it any more."""

    declarations = """
        void *model_open_loaded(void *weights, void *memory, size_t bytes, int threads);
        void model_lend(void *model, void *tensors);
        void model_share(void *model, void *weights);
        int model_profile(void *model, void *seconds);
    """

    def __init__(self, path: Path, weights: Sequence[Array], signature: Signature, threads: int) -> None:
        pointers = ["void *"] * (len(signature.inputs) + len(signature.outputs) + len(signature.measured))
        parameters = ", ".join(["void *", *["int64_t"] * len(signature.ranged), *pointers])
        declarations, emulator = self.declarations + _DECLARATIONS % parameters, machine.emulator()
        self.library: Any = EmulatedLibrary(emulator, path) if emulator else open_library(path, declarations)
        self.lock: AbstractContextManager[object] = threading.RLock()
        self.faults = signature.faults
        self.handle, kept = self.open(weights, signature.memory_bytes, threads)
        self.library.model_watch(self.handle, failures.signal_handling())
        closer = weakref.finalize(self, _close, self.library, self.handle, kept)
        closer.atexit = False  # a daemon thread may be inside a run
        _open_models.add(self)

    def open(self, weights: Sequence[Array], memory_bytes: int, threads: int) -> tuple[Any, object]:
        """The handle, and what must live as long as it does. All `weights` but the first are shared ones."""
        arena, shared = memory.allocate(memory_bytes), np.array([x.ctypes.data for x in weights[1:]], np.uintp)
        if not (handle := self.library.model_open_loaded(pointer(weights[0]), pointer(arena), memory_bytes, threads)):
            raise BuildError("The compiled model refused to open: this CPU lacks its instructions.")
        if len(shared):
            self.library.model_share(handle, pointer(shared))
        return handle, (weights, arena, shared)

    def invoke(self, name: str, *parameters: object) -> None:
        with self.lock:
            status = getattr(self.library, name)(self.handle, *parameters)
        if status:
            raise self.failure(status)

    def failure(self, status: int) -> BaseException:
        return failures.failure(status, self.faults)


_open_models: weakref.WeakSet[OpenModel] = weakref.WeakSet()


def _renew_locks() -> None:
    """A thread that was inside a call when the process forked does not exist in the child, to release its lock."""
    for model in _open_models:
        model.lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)


def _close(library: Any, handle: Any, kept_until_now: object) -> None:
    library.model_close(handle)


class Executable:
    """One open model. Any number of threads may call it; they take turns."""

    model_type = OpenModel

    def __init__(self, library: Path, weights: Sequence[Array], signature: Signature, threads: int) -> None:
        self.signature = signature
        if signature.ranks:
            from mindcc.execution import mpi

            mpi.join().require(signature.ranks)
        self._model = self.model_type(library, weights, signature, threads)
        self.call = make_call(self._model, signature)

    def __call__(self, *values: object) -> Result:
        return self.call(values)

    def reset(self) -> None:
        if self.signature.state_bytes:
            self._model.invoke("model_reset")

    def seed(self, seed: int) -> None:
        if self.signature.seed_offset is not None:
            self._model.invoke("model_seed", (seed + 2**63) % 2**64 - 2**63)

    def rewind(self, length: int) -> None:
        try:
            self._model.invoke("model_rewind", length)
        except ArgumentError:
            raise ArgumentError(f"The state has no {length} entries to go back to. Give an earlier length.") from None

    @cached_property
    def tensors(self) -> tuple[tuple[Described, ...], tuple[Described, ...]]:
        """Its inputs and its outputs."""
        return tuple(map(Described.of, self.signature.inputs)), tuple(map(Described.of, self.signature.outputs))

    def save_state(self) -> bytearray:
        if state := bytearray(self.signature.state_bytes):
            self._model.invoke("model_save_state", pointer(state), len(state))
        return state

    def load_state(self, state: bytearray) -> None:
        if self.signature.state_bytes:
            self._model.invoke("model_load_state", pointer(state or bytearray(1)), len(state))
        elif state:
            raise ArgumentError("The model has no state. Compile it as the one that has saved this was compiled.")

    def lend(self, tensors: Sequence[Any]) -> None:
        """For a model that borrows its state: the dense arrays that it reads and updates from now on."""
        self._lent = tensors, np.array([tensor.ctypes.data for tensor in tensors], np.uintp)
        self._model.library.model_lend(self._model.handle, pointer(self._lent[1]))

    def profile(self, steps: int) -> tuple[Array, int]:
        """For a model built to be profiled: where its steps add up their seconds from now on, and its thread count."""
        self._seconds = np.zeros(steps)
        return self._seconds, self._model.library.model_profile(self._model.handle, pointer(self._seconds))
