"""Arrays in NumPy's files: those that a command is given, and those that `run` leaves."""

from __future__ import annotations

import os
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from mindcc.execution.files import explained, replacing_all, starts_with, vet, write_npy
from mindcc.ir.errors import ArgumentError

if TYPE_CHECKING:
    from mindcc.ir.dtypes import Array

Content: TypeAlias = "Array | dict[str, Array]"

_DAMAGE = (
    ValueError, EOFError, TypeError, SyntaxError, OverflowError, MemoryError, RuntimeError,
    tokenize.TokenError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


def read(path: Path) -> Content:
    """An .npy file's array, or an .npz file's by name. The content tells which it is."""
    kind = ".npy"
    try:
        with path.open("rb") as file:
            if not file.peek(2).startswith(b"PK"):
                return np.asarray(np.lib.format.read_array(file, allow_pickle=False))
            kind = ".npz"
            with np.lib.npyio.NpzFile(file) as archive:
                return {name: np.asarray(archive[name]) for name in archive}
    except OSError as error:
        raise ArgumentError(f"Cannot read {str(path)!r}: {error.strerror or error}.") from None
    except _DAMAGE as error:
        reason = " ".join(str(error).split())
        raise ArgumentError(f"{str(path)!r} is not a whole {kind} file of numbers ({reason}).") from None


def read_constant(path: Path, name: str) -> Array:
    content = read(path)
    if isinstance(content, dict) and name not in content:
        raise ArgumentError(f"{str(path)!r} has no array {name!r}. It has: {_listed(list(content))}.")
    return content[name] if isinstance(content, dict) else content


def in_order(contents: Sequence[Content], input_names: Callable[[], Sequence[str]]) -> list[Array]:
    """One array for each input. An .npz file has them by name or, as `numpy.savez` does with none, by number."""
    match contents:
        case [dict(archive)]:
            names = input_names()
            for keys in (names, [f"arr_{at}" for at in range(len(names))]):
                if archive.keys() == set(keys):
                    return [archive[key] for key in keys]
            raise ArgumentError(
                f"The .npz file must hold just the inputs ({_listed(names)}), but has {_listed(list(archive))}."
            )
    arrays = [content for content in contents if not isinstance(content, dict)]
    if len(arrays) < len(contents):
        raise ArgumentError("Give either one .npz file with all the inputs, or an .npy file for each.")
    return arrays


def write_outputs(folder: Path, outputs: Sequence[Array]) -> None:
    """All of them or none. They take the place of all that an earlier run has left."""
    paths = [folder / f"out{at}.npy" for at in range(len(outputs))]
    surplus = list(takewhile(os.path.lexists, (folder / f"out{at}.npy" for at in count(len(outputs)))))
    for path in surplus:
        vet(path)
    # A run leaves an unbroken series of arrays.
    if surplus and not all(starts_with(path, np.lib.format.MAGIC_PREFIX) for path in paths + surplus):
        raise ArgumentError(
            f"{str(surplus[0])!r} would pass for an output, but is not from an earlier run. Choose another folder."
        )
    with replacing_all(paths) as drafts:
        for path, draft, output in zip(paths, drafts, outputs, strict=True):
            with explained(f"write {str(path)!r}"):
                write_npy(draft, output.astype(np.float32) if output.dtype.name == "bfloat16" else output)
    for path in reversed(surplus):
        with explained(f"remove the earlier output {str(path)!r}"):
            path.unlink()


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names)) or "none"
