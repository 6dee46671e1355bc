"""Chooses the reader for a model's file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mindcc.execution.files import starts_with
from mindcc.frontend import mindir
from mindcc.frontend.mindir.obfuscation import is_obfuscated
from mindcc.frontend.model_file import ModelFile
from mindcc.ir.errors import UnsupportedError

_ONNX_START = b"\x08"  # the tag of its first field, a number. MindIR's is a string.


def is_onnx(path: Path) -> bool:
    """By its name, or else by its content: the files in a model hub's store have no suffix."""
    return path.suffix.lower() == ".onnx" or starts_with(path, _ONNX_START)


def read(path: Path, may_be_obfuscated: bool = False) -> ModelFile:
    if is_onnx(path):
        with needing_onnx(f"Reading {str(path)!r}"):
            from mindcc.frontend import onnx
        return onnx.read(path)
    if is_obfuscated((model := mindir.read(path)).weights) and not may_be_obfuscated:
        raise UnsupportedError(
            f"{str(path)!r} is obfuscated. Use nn.GraphCell(mindcc.load(FILE), obf_random_seed=SEED)."
        )
    return model


@contextmanager
def needing_onnx(job: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "onnx":
            raise
        raise UnsupportedError(f"{job} needs the onnx package: pip install 'mindcc[onnx]'.") from None
