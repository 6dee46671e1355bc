"""The memory of tensors that compiled code writes in place, or that NumPy shares."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from mindcc._tensor import scope
from mindcc._tensor.context import settings
from mindcc.ir.dtypes import Array
from mindcc.ir.value import Value

if TYPE_CHECKING:
    from mindcc._tensor.tensor import Tensor

Lease = Callable[[], object]
"""Gives None once no array shares the memory any more."""

exposed: list[weakref.ref[Tensor]] = []
"""Tensors that compiled code has built in, and that NumPy has shared since."""


class _Owner:
    """The base of the arrays that share some memory. NumPy keeps it alive for as long as any of them."""

    def __init__(self, memory: Array) -> None:
        self.memory, self.__array_interface__ = memory, memory.reshape(-1).view(np.uint8).__array_interface__


def lease(memory: Array, running: Lease | None) -> tuple[Array, Lease]:
    """An array over `memory`. A lease that is still `running` covers it too."""
    owner = running and running()
    if running and owner is not None and not isinstance(owner, _Owner):
        return memory.view(), running
    owner = owner or _Owner(memory)
    return np.asarray(owner).view(memory.dtype).reshape(memory.shape), weakref.ref(owner)


def have_same_bytes(a: Array, b: Array) -> bool:
    kind = f"u{a.itemsize}"
    return bool((a.view(kind) == b.view(kind)).all())


def look_at_exposed() -> None:
    """Before compiled code is chosen: what NumPy has changed, or still can, is built in no longer."""
    while exposed:
        if (tensor := exposed.pop()()) is not None:
            tensor._own_value()
            if tensor._lease:
                tensor._thaw()


def give_buffers(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Returns those that had theirs on another device. Code that works on the old one is out of date."""
    on_host = settings.device_target == "CPU"
    lacking = [x for x in tensors if x._buffer is None or isinstance(x._buffer, np.ndarray) != on_host]
    moved = [tensor for tensor in lacking if tensor._buffer is not None]
    if lacking:
        from mindcc.execution import machine
        from mindcc.execution.traced import lendable_copies

        arrays = [tensor._array() for tensor in lacking]
        for tensor, buffer in zip(
            lacking, lendable_copies(arrays, machine.resolve_target(settings.target)), strict=True
        ):
            tensor._buffer, tensor._stored, tensor._lease = buffer, None, None
    for tensor in tensors:
        tensor._is_lent = True
    for tensor in moved:
        tensor._restamp()
    return moved


@contextmanager
def writing_in_place(tensors: Sequence[Tensor]) -> Iterator[None]:
    """Around a compiled call that writes their buffers. What signal handlers write meanwhile counts afterwards."""
    for tensor in tensors:
        if tensor._leaf and tensor._leaf():
            tensor._release_leaf()
    postponed: list[tuple[Tensor, Value]] = []
    token = scope.postponed.set(postponed)
    try:
        yield
    finally:  # an interrupt may arrive after the state is written
        scope.postponed.reset(token)
        for tensor in tensors:
            tensor._stored = None
        for tensor, value in postponed:
            tensor._store(value)
