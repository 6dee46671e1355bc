"""Keeps an object with large arrays out of memory, until it is needed again."""

import mmap
import pickle
import tempfile
import weakref
from itertools import accumulate
from typing import Generic, TypeVar

from mindcc.codegen.targets import aligned

Thing = TypeVar("Thing")


class Aside(Generic[Thing]):
    """Its arrays lie in a file without a name, which ends with this object or with the process."""

    def __init__(self, thing: Thing) -> None:
        buffers: list[pickle.PickleBuffer] = []
        self._rest = pickle.dumps(thing, pickle.HIGHEST_PROTOCOL, buffer_callback=buffers.append)
        self._sizes = [buffer.raw().nbytes for buffer in buffers]
        self._starts = list(accumulate(map(aligned, self._sizes), initial=0))
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        with open(self._file.fileno(), "wb", closefd=False) as file:
            for buffer, start in zip(buffers, self._starts, strict=False):
                file.seek(start)
                file.write(buffer.raw())
            file.truncate(self._starts[-1] + 1)

    def copy(self) -> Thing:
        """Its arrays are read-only, and take memory only while they are in use."""
        whole = memoryview(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ))
        buffers = [whole[start : start + size] for start, size in zip(self._starts, self._sizes, strict=False)]
        thing: Thing = pickle.loads(self._rest, buffers=buffers)
        return thing
