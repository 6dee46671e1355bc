"""Chooses the reader for a model's file."""

from contextlib import suppress
from pathlib import Path

from mindcc.frontend import mindir
from mindcc.frontend.model_file import ModelFile
from mindcc.ir.errors import UnsupportedError

_ONNX_START = b"\x08"  # the tag of its first field, a number. MindIR's is a string.


def is_onnx(path: Path) -> bool:
    """By its name, or else by its content: the files in a model hub's store have no suffix."""
    if path.suffix.lower() == ".onnx":
        return True
    with suppress(OSError, ValueError):  # the reader says what is wrong
        if path.is_file():
            with path.open("rb") as file:
                return file.read(1) == _ONNX_START
    return False


def read(path: Path) -> ModelFile:
    if not is_onnx(path):
        return mindir.read(path)
    try:
        from mindcc.frontend import onnx
    except ModuleNotFoundError as error:
        if error.name != "onnx":
            raise
        raise UnsupportedError(f"Reading {str(path)!r} needs the onnx package: pip install 'mindcc[onnx]'.") from None
    return onnx.read(path)
