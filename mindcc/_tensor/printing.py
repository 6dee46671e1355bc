"""The file that takes what `ops.Print` shows: messages of protobuf as in MindSpore, which read as one."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from mindcc._tensor.dtype import bool_, number_type, numpy_type
from mindcc._tensor.tensor import Tensor
from mindcc.execution.files import explained
from mindcc.frontend.mindir.schema import declare
from mindcc.ir.errors import DataError

_MESSAGES = {
    "Print": "1 value Value[]",
    "Value": "1 desc text; 2 tensor Tensor",
    "Tensor": "1 dims int64[]; 2 tensor_type text; 3 tensor_content bytes",
}
_TYPES = {str(dtype): numpy_type(dtype) for dtype in (bool_, *number_type)}


@cache
def _message_class() -> Any:
    return declare(_MESSAGES, "Print", "string")


def append(path: str, things: Sequence[object]) -> None:
    message = _message_class()()
    for thing in things:
        if isinstance(thing, Tensor | int | float):
            x = Tensor(thing)
            stored = {"dims": x.shape, "tensor_type": str(x.dtype), "tensor_content": x._array().tobytes()}
            message.value.add(tensor=stored)
        else:
            message.value.add(desc=str(thing))
    with explained(f"write {path!r}"), Path(path).open("ab") as file:
        file.write(message.SerializeToString())


def parse_print(print_file_name: str | os.PathLike[str]) -> list[Tensor | str]:
    """All that has been printed to the file of the setting `print_file_path`, in order."""
    with explained(f"read {str(print_file_name)!r}"):
        content = Path(print_file_name).read_bytes()
    try:
        return [
            _restored(x.tensor) if x.HasField("tensor") else x.desc for x in _message_class().FromString(content).value
        ]
    except (DecodeError, KeyError, ValueError):
        raise DataError(
            f"{str(print_file_name)!r} is damaged, or was not written by Print. Run the script again."
        ) from None


def _restored(stored: Any) -> Tensor:
    return Tensor(np.frombuffer(stored.tensor_content, _TYPES[stored.tensor_type]).reshape(stored.dims))
