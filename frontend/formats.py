"""Chooses the reader for a model's file."""

from pathlib import Path

from mindcc.frontend import mindir
from mindcc.frontend.model_file import ModelFile
from mindcc.ir.errors import UnsupportedError


def is_onnx(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"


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
