"""The GPU apart from any model: whether there is one, and its memory. A small C library speaks to CUDA for this."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from typing import Any

import _cffi_backend

from mindcc.codegen.statuses import GPU_STATUSES, NUMBERS
from mindcc.execution import machine
from mindcc.execution.cache import Cache
from mindcc.execution.cuda.nvcc import Nvcc
from mindcc.execution.executable import open_library
from mindcc.ir.errors import DeviceError

ffi = _cffi_backend.FFI()

_DECLARATIONS = """
    int device_find(int *device, int *capability);
    int device_count(int *count);
    int device_swap(int *device);
    int device_wait_for_all(void);
    int device_allocate(uintptr_t *block, size_t bytes);
    int device_free(uintptr_t block);
    int device_copy(uintptr_t to, uintptr_t from, size_t bytes);
    int device_wait(uintptr_t stream);
    char *device_strerror(int status);
"""
_MOST_SPARE_BLOCKS, _LARGEST_SPARE_BYTES = 16, 16 << 20


class Device:
    """One GPU. It is a thread's current one only while it is `selected`, so that other libraries keep theirs."""

    def __init__(self, nvcc: Nvcc, wanted: int | None) -> None:
        """Unless one is `wanted`, it is the thread's current one."""
        from mindcc.codegen.project.write import copy_runtime
        from mindcc.codegen.render import render

        with Cache().scratch() as folder:
            (folder / "device.c").write_text(render("cuda/device.c.jinja"))
            copy_runtime(folder, ["device.c"])
            self._library: Any = open_library(nvcc.cached_binary(folder, {"device.c": ()}), _DECLARATIONS)
        count, number, capability = (ffi.new("int *", 0) for _ in range(3))
        self.check(self._library.device_count(count))
        if wanted is not None and wanted >= count[0] > 0:
            raise DeviceError(f"There is no GPU {wanted}: the driver sees {count[0]}. Check $CUDA_VISIBLE_DEVICES.")
        self.number = wanted or 0
        with nullcontext() if wanted is None else self.selected():
            status = self._library.device_find(number, capability)
        self.number, self.capability = int(number[0]), int(capability[0])
        self.check(status, f" This one has {self.capability / 10}." * bool(self.capability))
        self._spare: deque[tuple[int, int]] = deque()

    @staticmethod
    def current() -> Device:
        return _device(Nvcc.find(), machine.chosen.gpu)

    @contextmanager
    def selected(self) -> Iterator[None]:
        number = ffi.new("int *", self.number)
        self.check(self._library.device_swap(number))
        try:
            yield
        finally:
            if number[0] != self.number:
                self.check(self._library.device_swap(number))

    def check(self, status: int, detail: str = "") -> None:
        if error := self.failure(status, detail):
            raise error

    def failure(self, status: int, detail: str = "") -> DeviceError | None:
        """None for a status that is not the device's."""
        if NUMBERS["CUDA"] < status < NUMBERS["FAULT"]:
            meaning = os.fsdecode(ffi.string(self._library.device_strerror(status)))
            return DeviceError(f"CUDA failed with error {status - NUMBERS['CUDA']}: {meaning}.{detail}")
        return next(
            (DeviceError(text + detail) for name, text in GPU_STATUSES.items() if NUMBERS[name] == status), None
        )

    def allocate(self, size: int) -> int:
        """A block that was freed lately is used again: that is quicker, and lets a recorded graph serve again."""
        with self.selected():
            for spare in reversed(self._spare.copy()):
                if spare[0] == size:
                    self.check(self._library.device_wait_for_all())  # another library's stream may still be reading it
                    with suppress(ValueError):  # another thread took it
                        self._spare.remove(spare)
                        return spare[1]
            block = ffi.new("uintptr_t *")
            self.check(self._library.device_allocate(block, max(size, 1)), f" A tensor needs {size:,} bytes.")
            return int(block[0])

    def free(self, size: int, block: int) -> None:
        """It runs in finalisers, and so takes no lock."""
        if size <= _LARGEST_SPARE_BYTES:
            self._spare.append((size, block))
            if len(self._spare) <= _MOST_SPARE_BLOCKS:
                return
            _, block = self._spare.popleft()
        self.check(self._library.device_free(block))

    def copy(self, to: int, source: int, size: int) -> None:
        with self.selected():
            self.check(self._library.device_copy(to, source, size))

    def wait(self, stream: int) -> None:
        with self.selected():
            self.check(self._library.device_wait(stream))


_device = cache(Device)
