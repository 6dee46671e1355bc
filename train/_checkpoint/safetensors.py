"""The safetensors format, with the CRC that MindSpore keeps in its metadata."""

import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mindcc.ir import dtypes
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError
from mindcc.train._checkpoint.entries import DamageError, Entries

_CRC = "crc_num"
_MOST_ZEROS, _BLOCK_BYTES = 1 << 32, 1 << 20


def write(path: Path, entries: Entries, with_crc: bool) -> None:
    from safetensors.numpy import save

    arrays = {}
    for name, value in entries.items():
        if isinstance(value, str) or name == "__metadata__":
            raise ArgumentError(f'safetensors cannot hold {name!r}. Leave it out, or use format="ckpt".')
        arrays[name] = np.asarray(value, order="C")
    path.write_bytes(save(arrays, {"format": "ms"} | ({_CRC: _crc(arrays)} if with_crc else {})))


def read(path: Path) -> tuple[Entries, bool]:
    """The entries, and whether a CRC has vouched for them."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            arrays, metadata = {name: file.get_tensor(name) for name in file.offset_keys()}, file.metadata() or {}
    except (SafetensorError, TypeError, AttributeError) as error:  # the last two: a type that NumPy lacks
        raise DamageError(f"the safetensors library says: {error}") from None
    for name, array in arrays.items():
        if array.dtype not in dtypes.ALL:
            raise DamageError(f"{name!r} has the type {array.dtype}, which mindcc lacks")
    if _CRC in metadata and metadata[_CRC] != _crc(arrays):
        raise DamageError("its content does not match its CRC")
    return dict(arrays), _CRC in metadata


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
