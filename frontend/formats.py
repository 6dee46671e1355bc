"""Chooses the reader for a model's file."""

from pathlib import Path

from mindcc.execution.files import starts_with
from mindcc.frontend import mindir
from mindcc.frontend.model_file import ModelFile
from mindcc.ir.errors import UnsupportedError

_ONNX_START = b"\x08"  # the tag of its first field, a number. MindIR's is a string.


def is_onnx(path: Path) -> bool:
    """By its name, or else by its content: the files in a model hub's store have no suffix."""
    return path.suffix.lower() == ".onnx" or starts_with(path, _ONNX_START)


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
