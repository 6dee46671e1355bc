"""Several passes over an iterator that has only one, without holding its items in memory."""

import itertools
import pickle
import tempfile
import threading
from collections.abc import Iterator
from typing import Any

from mindcc.ir.errors import ArgumentError

_MOST_IN_MEMORY, _MOST_BYTES = 16 << 20, 4 << 30


class Spooled:
    """Keeps what has been given in a temporary file. Once that is large, one pass can go on, and no other."""

    def __init__(self, items: Iterator[Any]) -> None:
        self._items, self._lock = items, threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
        self._taken = self._end = 0

    def __del__(self) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[Any]:
        place = 0
        for number in itertools.count():
            with self._lock:
                self._file.seek(place)
                if place < self._end:
                    item = pickle.load(self._file)
                elif number < self._taken:
                    raise ArgumentError("The generator is too long to be repeated. Pass the function that makes it.")
                elif (item := next(self._items, self)) is self:
                    return
                else:
                    self._taken += 1
                    if self._end < _MOST_BYTES:
                        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
                        self._end = self._file.tell()
                place = self._file.tell()
            yield item
