"""The safetensors format, with two CRCs in its metadata: MindSpore's, and one that covers shapes and types too."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mindcc._checkpoint.entries import DamageError, Entries
from mindcc.ir import dtypes
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError

_CRC, _FULL_CRC, _AUTHOR = "crc_num", "mindcc_crc", "mindcc_author"
_MOST_ZEROS, _BLOCK_BYTES = 1 << 32, 1 << 20


def write(path: Path, entries: Entries, with_crc: bool, author: str = "") -> None:
    from safetensors.numpy import save

    arrays = {}
    for name, value in entries.items():
        if isinstance(value, str) or name == "__metadata__":
            raise ArgumentError(f'safetensors cannot hold {name!r}. Leave it out, or use format="ckpt".')
        arrays[name] = np.asarray(value, order="C")
    metadata = {"format": "ms"} | ({_AUTHOR: author} if author else {})
    if with_crc:
        metadata[_CRC] = _crc(arrays)
        metadata[_FULL_CRC] = _full_crc(arrays, metadata[_CRC])
    path.write_bytes(save(arrays, metadata))


def is_format_of(path: Path) -> bool:
    """It opens with the length of its header, in eight bytes, and then that JSON."""
    with path.open("rb") as file:
        return file.read(9)[4:] == b"\0\0\0\0{"


def author_of(path: Path) -> str:
    with _opened(path) as file:
        return str((file.metadata() or {}).get(_AUTHOR, ""))


def read(path: Path) -> tuple[Entries, bool]:
    """The entries, and whether a CRC has vouched for them."""
    with _opened(path) as file:
        arrays, metadata = {name: file.get_tensor(name) for name in file.offset_keys()}, file.metadata() or {}
    for name, array in arrays.items():
        if array.dtype not in dtypes.ALL:
            raise DamageError(f"{name!r} has the type {array.dtype}, which mindcc lacks")
    crc = metadata.get(_CRC, "")
    is_whole = (
        metadata[_FULL_CRC] == _full_crc(arrays, crc) if _FULL_CRC in metadata else not crc or crc == _crc(arrays)
    )
    if not is_whole:
        raise DamageError("its content does not match its CRC")
    return dict(arrays), bool(crc)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            yield file
    except (SafetensorError, TypeError, AttributeError) as error:  # the last two: a type that NumPy lacks
        raise DamageError(f"the safetensors library says: {error}") from None


def _full_crc(arrays: Mapping[str, Array], other_crc: str) -> str:
    crc = zlib.crc32(other_crc.encode())
    for name, array in sorted(arrays.items()):
        crc = zlib.crc32(json.dumps([name, array.dtype.name, array.shape]).encode(), crc)
        crc = zlib.crc32(array.ravel().view(np.uint8).data, crc)
    return str(crc)


def _crc(arrays: Mapping[str, Array]) -> str:
    crc = 0
    for name in sorted(arrays):
        crc = zlib.crc32(name.encode(), crc)
        for block in _as_checked(arrays[name]):
            crc = zlib.crc32(block, crc)
    return str(crc)


def _as_checked(array: Array) -> list[bytes | memoryview]:
    """For an integer scalar, MindSpore's CRC covers that many zero bytes, and not the number's own."""
    if array.ndim or array.dtype not in dtypes.INTEGERS or not 0 <= int(array) < _MOST_ZEROS:
        return [array.ravel().view(np.uint8).data]
    blocks, rest = divmod(int(array), _BLOCK_BYTES)
    return [*[bytes(_BLOCK_BYTES)] * blocks, bytes(rest)]
