"""MindSpore's .ckpt: a run of protobuf records, one for each tensor or piece of one, and an optional CRC.

MindSpore skips fields that it does not know. Such fields announce the CRC, so that a file without it is known to be
cut; name the file's author; and hold the tensors without elements, which MindSpore's files lack.

The wire format is read and written directly: the protobuf library would copy each tensor twice, and stops at 2 GB.
"""

import math
import zlib
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mindcc._checkpoint.entries import DamageError, Entries
from mindcc._tensor.dtype import public_type
from mindcc.ir import dtypes
from mindcc.ir.dtypes import Array

PIECE_BYTES = 512 << 20

_TYPES = {str(public_type(dtype)): dtype for dtype in dtypes.ALL}
_TEXT, _ENCODING = "str", "utf-32-le"
_CRC_MARK, _CRC_BYTES = b"crc_num", 10

_OPENING_BYTES = 256  # enough for the notice and the author

_VARINT, _DELIMITED, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}
_ENTRY, _NOTICE, _AUTHOR, _EMPTY_ENTRY = 1, 1000, 1001, 1002  # the field numbers of a file,
_NAME, _TENSOR = 1, 2  # of an entry,
_DIMS, _TYPE, _CONTENT = 1, 2, 3  # and of a tensor


class _Piece(NamedTuple):
    name: str
    dims: tuple[int, ...]
    type: str
    content: memoryview


def write(path: Path, entries: Entries, with_crc: bool, author: str = "") -> None:
    opening = (_text(_NOTICE, "ends in a CRC") if with_crc else b"") + (_text(_AUTHOR, author) if author else b"")
    crc = 0
    with path.open("wb") as file:
        for part in chain([opening], *map(_encode, entries, entries.values())):
            file.write(part)
            crc = zlib.crc32(part, crc) if with_crc else 0
        if with_crc:
            file.write(_CRC_MARK + crc.to_bytes(_CRC_BYTES))


def author_of(path: Path) -> str:
    with path.open("rb") as file:
        fields = _fields(memoryview(file.read(_OPENING_BYTES)))
    first = next((field for field in fields if field[0] != _NOTICE), None)
    return _decoded(_bytes(dict([first]), _AUTHOR), "utf-8") if first and first[0] == _AUTHOR else ""


def read(path: Path) -> tuple[Entries, bool]:
    """The entries, and whether a CRC has vouched for them."""
    data, at, pieces, needs_crc = memoryview(path.read_bytes()), 0, [], False
    while at < len(data) and data[at : at + len(_CRC_MARK)] != _CRC_MARK:
        number, record, at = _field(data, at)
        if number not in (_ENTRY, _NOTICE, _AUTHOR, _EMPTY_ENTRY) or isinstance(record, int):
            raise DamageError("it holds something other than tensors")
        needs_crc |= number == _NOTICE
        if number in (_ENTRY, _EMPTY_ENTRY):
            pieces.append(_decode(record))
    if (trailer := data[at:]) and trailer != _CRC_MARK + zlib.crc32(data[:at]).to_bytes(_CRC_BYTES):
        raise DamageError("its content does not match its CRC")
    if needs_crc and not trailer:
        raise DamageError("it is cut short")
    if not data:
        raise DamageError("it is empty")
    entries: Entries = {}
    for name, neighbours in groupby(pieces, lambda piece: piece.name):
        if name in entries:
            raise DamageError(f"it holds {name!r} twice")
        entries[name] = _join(list(neighbours))
    return entries, bool(trailer)


def _encode(name: str, value: Array | str) -> Iterator[bytes | memoryview]:
    if isinstance(value, str):
        dims, kind, content = (0,), _TEXT, memoryview((value or "\0").encode(_ENCODING))
    else:
        dims, kind, content = value.shape, str(public_type(value.dtype)), value.ravel().view(np.uint8).data
    typed = b"".join(_varint(_DIMS << 3) + _varint(size) for size in dims) + _text(_TYPE, kind)
    for start in range(0, len(content) or 1, PIECE_BYTES):
        piece = content[start : start + PIECE_BYTES]
        head = typed + _opening(_CONTENT, len(piece))
        head = _text(_NAME, name) + _opening(_TENSOR, len(head) + len(piece)) + head
        yield _opening(_ENTRY if content else _EMPTY_ENTRY, len(head) + len(piece)) + head
        yield piece


def _text(number: int, text: str) -> bytes:
    return _opening(number, len(text.encode())) + text.encode()


def _opening(number: int, length: int) -> bytes:
    return _varint(number << 3 | _DELIMITED) + _varint(length)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _decode(record: memoryview) -> _Piece:
    entry = dict(_fields(record))
    name = _decoded(_bytes(entry, _NAME), "utf-8")
    if _TENSOR not in entry:
        raise DamageError(f"{name!r} is not a plain tensor")
    fields, dims = list(_fields(_bytes(entry, _TENSOR))), []
    for number, value in fields:
        if number == _DIMS:
            dims += [value] if isinstance(value, int) else _packed(value)
    tensor = dict(fields)
    return _Piece(name, tuple(dims), _decoded(_bytes(tensor, _TYPE), "utf-8"), _bytes(tensor, _CONTENT))


def _join(pieces: list[_Piece]) -> Array | str:
    name, dims, kind, content = pieces[0]
    if any((piece.dims, piece.type) != (dims, kind) for piece in pieces):
        raise DamageError(f"the pieces of {name!r} differ in shape or type")
    if len(pieces) > 1:
        content = memoryview(b"".join(piece.content for piece in pieces))
    if kind == _TEXT:
        return _decoded(content, _ENCODING).rstrip("\0")
    if kind not in _TYPES:
        raise DamageError(f"{name!r} has the type {kind!r}, which mindcc lacks")
    dims = () if dims == (0,) and content else dims
    if len(content) != math.prod(dims) * _TYPES[kind].itemsize:
        raise DamageError(f"{name!r} has {len(content)} bytes, which do not make {kind}{list(dims)}")
    try:
        stored = np.frombuffer(content, np.uint8 if _TYPES[kind] == dtypes.bool_ else _TYPES[kind]).reshape(dims)
    except ValueError:
        raise DamageError(f"{name!r} has an impossible shape") from None
    return stored.astype(_TYPES[kind])


def _bytes(message: dict[int, int | memoryview], number: int) -> memoryview:
    if not isinstance(found := message.get(number), memoryview):
        raise DamageError("an entry is incomplete")
    return found


def _decoded(raw: memoryview, encoding: str) -> str:
    try:
        return str(raw, encoding)
    except UnicodeDecodeError:
        raise DamageError("a name or a string is not text") from None


def _fields(message: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    at = 0
    while at < len(message):
        number, value, at = _field(message, at)
        yield number, value


def _field(data: memoryview, at: int) -> tuple[int, int | memoryview, int]:
    """The number and the value of the field at `at`, and where it ends."""
    key, at = _read_varint(data, at)
    number, wire_type = divmod(key, 8)
    if wire_type == _VARINT:
        return number, *_read_varint(data, at)
    if wire_type != _DELIMITED and wire_type not in _FIXED_BYTES:
        raise DamageError("it is not made of protobuf records")
    length, at = _read_varint(data, at) if wire_type == _DELIMITED else (_FIXED_BYTES[wire_type], at)
    if at + length > len(data):
        raise DamageError("it ends in the middle of an entry")
    return number, data[at : at + length], at + length


def _packed(data: memoryview) -> list[int]:
    values, at = [], 0
    while at < len(data):
        value, at = _read_varint(data, at)
        values.append(value)
    return values


def _read_varint(data: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, at + count + 1
    raise DamageError("it ends in the middle of a number")
