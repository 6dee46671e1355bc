"""The encodings within a row."""

import struct
from collections.abc import Mapping
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from mindcc.ir.dtypes import Array

TYPES = ("int32", "int64", "float32", "float64", "string", "bytes")

# MessagePack's first bytes: of numbers, and of the lengths of texts and maps.
_NUMBERS = dict(zip(range(0xCA, 0xD4), "fdBHIQbhiq", strict=True))
_TEXTS, _MAPS = {0xD9: "B", 0xDA: "H", 0xDB: "I"}, {0xDE: "H", 0xDF: "I"}
_SHIFTS = np.array([6, 4, 2, 0], np.uint8)


class Field(NamedTuple):
    type: str
    shape: list[int] | None = None

    @property
    def is_blob(self) -> bool:
        return self.type == "bytes" or self.shape is not None

    @property
    def dtype(self) -> str:
        return "U" if self.type == "string" else self.type


def unpack(source: BinaryIO) -> Any:
    def number(code: str) -> Any:
        return struct.unpack(f">{code}", source.read(struct.calcsize(code)))[0]

    first = number("B")
    if first in _NUMBERS:
        return number(_NUMBERS[first])
    if first in _TEXTS or first >> 5 == 0b101:
        return source.read(number(_TEXTS[first]) if first in _TEXTS else first & 31).decode()
    if first in _MAPS or first >> 4 == 0b1000:
        return {unpack(source): unpack(source) for _ in range(number(_MAPS[first]) if first in _MAPS else first & 15)}
    if 0x80 <= first < 0xE0:
        raise ValueError(f"a row holds a value of the unknown kind {first:#x}")
    return first - 256 * (first >= 0xE0)


def pack(value: Mapping[str, Any] | str | float) -> bytes:
    if isinstance(value, Mapping):
        return struct.pack(">BH", 0xDE, len(value)) + b"".join(pack(name) + pack(x) for name, x in value.items())
    if isinstance(value, str):
        return struct.pack(">BI", 0xDB, len(text := value.encode())) + text
    return struct.pack(">Bq", 0xD3, value) if isinstance(value, int) else struct.pack(">Bd", 0xCB, value)


def from_blob(data: bytes, field: Field) -> bytes | Array:
    """Integers are their count, two bits for the width of each, and then each in 1, 2, 4 or 8 bytes."""
    if field.shape is None:
        return data
    if not field.type.startswith("int"):
        return np.frombuffer(data, field.type).reshape(field.shape).copy()
    count, content = int.from_bytes(data[:4]), np.frombuffer(data, np.uint8, offset=4)
    codes, digits = np.split(content, [-(-count // 4)])
    widths = 1 << (codes[:, None] >> _SHIFTS & 3).ravel()[:count].astype(np.int64)
    wide = np.zeros((len(widths), 8), np.uint8)
    wide[np.arange(8) < widths[:, None]] = digits
    spare = 64 - 8 * widths
    return np.asarray((wide.view(np.int64).ravel() << spare >> spare).astype(field.type).reshape(field.shape))


def to_blob(value: bytes | Array) -> bytes:
    if isinstance(value, bytes) or value.dtype.kind != "i":
        return value if isinstance(value, bytes) else value.tobytes()
    numbers = value.astype(np.int64).ravel()
    codes = np.searchsorted([1 << 7, 1 << 15, 1 << 31], np.where(numbers < 0, ~numbers, numbers), "right")
    widths = (np.pad(codes, (0, -len(codes) % 4)).reshape(-1, 4) << _SHIFTS).sum(1).astype(np.uint8)
    digits = numbers.view(np.uint8).reshape(-1, 8)[np.arange(8) < (1 << codes)[:, None]]
    return len(numbers).to_bytes(4) + bytes(widths) + bytes(digits)
