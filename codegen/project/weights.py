"""Writes the weights a piece at a time, so that they are never in memory twice."""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from mindcc.codegen.program import Program
from mindcc.codegen.targets import ALIGNMENT, aligned
from mindcc.ir.dtypes import Array

_PIECE_BYTES = 1 << 22
_WORDS_PER_LINE = ALIGNMENT // 8

# runtime_c/weights_file.h reads this: the magic, the version, the model's identity, a length and a checksum.
_HEADER = struct.Struct("<12sIQQ32s")
_MAGIC, _VERSION = b"mindccmodel", 1


def write_weights(program: Program, path: Path) -> str:
    """Returns the file's SHA-256. Its length is a positive multiple of ALIGNMENT."""
    return _write(_contents(program), path)


def write_shared(program: Program, folder: Path) -> dict[Path, str]:
    """A file for each of its shared weights, with its SHA-256."""
    paths = {folder / f"shared_{at}.bin": array for at, array in enumerate(program.shared)}
    return {path: _write(_pieces(array), path) for path, array in paths.items()}


def _write(pieces: Iterable[bytes], path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for piece in pieces:
            file.write(piece)
            digest.update(piece)
    return digest.hexdigest()


def write_separate_weights(program: Program, path: Path, identity: int) -> None:
    with path.open("w+b") as file:
        file.seek(_HEADER.size)
        file.writelines(_contents(program))
        file.seek(_HEADER.size)
        sums = checksum(iter(lambda: file.read(_PIECE_BYTES), b""))
        file.seek(0)
        file.write(_HEADER.pack(_MAGIC, _VERSION, identity, stored_bytes(program), sums))


def identity_of(program: Program, name: str) -> int:
    """Equal for programs that read their weights in the same way, whatever the values of those."""
    layout = [(offset, array.dtype.name, array.shape) for offset, array in program.weights]
    code = [program.schedule, *(function.source for function in program.functions)]
    return int.from_bytes(hashlib.sha256(ascii((name, layout, code)).encode()).digest()[:8])


def stored_bytes(program: Program) -> int:
    return aligned(max(program.weight_bytes, 1))


def initializer_lines(path: Path) -> Iterator[str]:
    """A file of weights as the 64-bit words of a C array."""
    line = "  " + "%#x," * _WORDS_PER_LINE + "\n"
    with path.open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            for words in np.frombuffer(piece, "<u8").reshape(-1, _WORDS_PER_LINE).tolist():
                yield line % tuple(words)


def checksum(pieces: Iterable[bytes]) -> bytes:
    """Fletcher's, of order four: over 32-bit words, each sum adds up the one before, modulo 2**64."""
    sums = np.zeros(4, np.uint64)
    for piece in pieces:
        running = np.frombuffer(piece, "<u4").astype(np.uint64)
        for order in range(len(sums)):
            running = np.cumsum(running) + sums[order]
            sums[order] = running[-1]
    return sums.astype("<u8").tobytes()


def _contents(program: Program) -> Iterator[bytes]:
    end = 0
    for offset, array in program.weights:
        yield bytes(offset - end)
        yield from _pieces(array)
        end = offset + array.nbytes
    yield bytes(stored_bytes(program) - end)


def _pieces(array: Array) -> Iterator[bytes]:
    if array.nbytes <= _PIECE_BYTES:
        yield np.ascontiguousarray(array).tobytes()
    elif rows := _PIECE_BYTES // (array.nbytes // len(array)):
        for start in range(0, len(array), rows):
            yield from _pieces(array[start : start + rows])
    else:
        for row in array:
            yield from _pieces(row)
