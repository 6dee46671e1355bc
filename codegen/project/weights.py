"""Writes the weights a piece at a time, so that they are never in memory twice."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mindcc.codegen.program import ALIGNMENT, Program
from mindcc.ir.dtypes import Array

_PIECE_BYTES = 1 << 22
_WORDS_PER_LINE = ALIGNMENT // 8


def write_weights(program: Program, path: Path) -> str:
    """Returns the file's SHA-256. Its length is a positive multiple of ALIGNMENT."""
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for piece in _contents(program):
            file.write(piece)
            digest.update(piece)
    return digest.hexdigest()


def initializer_lines(path: Path) -> Iterator[str]:
    """A file of weights as the 64-bit words of a C array."""
    line = "  " + "%#x," * _WORDS_PER_LINE + "\n"
    with path.open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            for words in np.frombuffer(piece, "<u8").reshape(-1, _WORDS_PER_LINE).tolist():
                yield line % tuple(words)


def _contents(program: Program) -> Iterator[bytes]:
    end = 0
    for offset, array in program.weights:
        yield bytes(offset - end)
        yield from _pieces(array)
        end = offset + array.nbytes
    yield bytes(-(-max(program.weight_bytes, end, 1) // ALIGNMENT) * ALIGNMENT - end)


def _pieces(array: Array) -> Iterator[bytes]:
    if array.nbytes <= _PIECE_BYTES:
        yield np.ascontiguousarray(array).tobytes()
    elif rows := _PIECE_BYTES // (array.nbytes // len(array)):
        for start in range(0, len(array), rows):
            yield from _pieces(array[start : start + rows])
    else:
        for row in array:
            yield from _pieces(row)
