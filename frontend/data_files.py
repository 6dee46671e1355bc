"""Reads a model's file, and the files of weights beside it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mindcc.execution.cache import Stamp, stamp_of
from mindcc.ir.errors import ModelError

_MAX_FILE_BYTES = 2**31 - 1  # protobuf's own limit
_FOREIGN_STARTS = {
    b"PK\3\4": "a zip archive",
    b"\x1f\x8b": "a gzip archive",
    b"\x93NUMPY": "a NumPy array",
    b"version https://git-lfs": "a Git LFS pointer",
}


def read_message(path: Path, format: str) -> bytes:
    """Errors leave it to the caller to name the file."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise ModelError(f"This is {'a directory' if path.is_dir() else 'a device or pipe'}, not a model's file.")
        if size == 0:
            raise ModelError("The file is empty.")
        if size > _MAX_FILE_BYTES:
            raise ModelError(f"The file is larger than 2 GiB, which no {format} file is: large weights lie beside it.")
        return path.read_bytes()
    except (FileNotFoundError, ValueError):
        raise ModelError("The file does not exist.") from None
    except OSError as error:
        raise ModelError(f"The file cannot be read: {error.strerror}.") from None


def foreign_kind(head: bytes) -> str | None:
    """What a file that starts with `head` is, if it is a common thing to mistake for a model."""
    return next((kind for start, kind in _FOREIGN_STARTS.items() if head.startswith(start)), None)


class DataFiles:
    """The files that `model` may name: relative to its folder, and lying within that.

    If the model is a link, as in the cache of a model hub, the folder that it leads to is the model's too.
    `used` has each path as the model spells it, since a link on the way may lead elsewhere tomorrow.
    """

    def __init__(self, model: Path) -> None:
        self._folder = model.absolute().parent
        self._allowed = self._folder.resolve(), model.resolve().parent
        self._bytes_taken: dict[Path, int] = {}
        self.used: dict[Path, Stamp] = {}

    @contextmanager
    def opened(self, location: str, offset: int, length: int, subject: str) -> Iterator[BinaryIO]:
        """The file, once it is sure to hold that range. `subject` begins each error."""
        path = None if "\0" in location else Path(os.path.realpath(self._folder / location))
        if path is None or not any(map(path.is_relative_to, self._allowed)):
            raise ModelError(f"{subject}, which lies outside the model's folder.")
        try:
            if not path.is_file():
                raise ModelError(f"{subject}, which is missing. Keep the weights beside the model.")
            size = path.stat().st_size
            if offset < 0 or offset + length > size:
                raise ModelError(f"{subject} at bytes {offset}..{offset + length}, but it has {size}.")
            # Otherwise a small model could fill the memory by naming one range many times.
            self._bytes_taken[path] = self._bytes_taken.get(path, 0) + length
            if self._bytes_taken[path] > size:
                raise ModelError(f"{subject}, where it overlaps other weights.")
            with path.open("rb") as file:
                stamp = stamp_of(os.fstat(file.fileno()))
                if self.used.setdefault(self._folder / location, stamp) != stamp:
                    raise ModelError(f"{subject}, which changed while it was read. Try again.")
                yield file
        except OSError as error:
            raise ModelError(f"{subject}, which cannot be read: {error.strerror}.") from None
