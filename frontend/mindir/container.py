"""Opens a model file, and tells what it is instead when it is not MindIR."""

from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from mindcc.frontend.data_files import foreign_kind, read_message
from mindcc.frontend.mindir.schema import ModelMessage
from mindcc.ir.errors import ModelError, UnsupportedError

_NEWEST_VERSION = 3
_CIPHERS = {b"\xd8\x5e\x3a\x7f": "AES-GCM", b"\xd9\x5e\x3a\x7f": "AES-CBC", b"\xda\x5e\x3a\x7f": "SM4-CBC"}
_HEAD_BYTES = 64
_EXPORT_HINT = 'Export the model with mindcc.export, or with mindspore.export(..., file_format="MINDIR").'


def load_message(path: Path) -> Any:
    """The file's protobuf message. Errors leave it to the caller to name the file."""
    content = read_message(path, "MindIR")
    head, message = content[:_HEAD_BYTES], ModelMessage()
    if cipher := _CIPHERS.get(head[:4]):
        raise ModelError(f"The file is encrypted ({cipher}). Export the model again without enc_key.")
    try:
        message.ParseFromString(content)
    except (DecodeError, RecursionError):
        raise _unreadable(head) from None
    if not message.graph.output or _lacks_its_end(message):
        raise _unreadable(head)
    if message.mind_ir_version > _NEWEST_VERSION:
        raise UnsupportedError(
            f"The file has MindIR version {message.mind_ir_version}, and the newest known is {_NEWEST_VERSION}. "
            "Export the model with MindSpore 2.10 or older."
        )
    if message.HasField("little_endian") and not message.little_endian:
        raise UnsupportedError("The file is big-endian. Export the model on a little-endian machine.")
    return message


def _lacks_its_end(message: Any) -> bool:
    """A file cut between two fields still parses, but since release 2.0 it must end with its version."""
    return bool(message.model_version.startswith(b"2.") and not message.HasField("mind_ir_version"))


def _unreadable(head: bytes) -> ModelError:
    if head.startswith(b"\n") and (b"MindSpore" in head[:24] or b"mindcc" in head[:24] or len(head) < 24):
        return ModelError("The file is truncated or damaged. Copy or export it again.")
    if head.startswith(b"\x08"):
        return ModelError("The file is not MindIR; it looks like an ONNX model.")
    if kind := foreign_kind(head):
        return ModelError(f"The file is not MindIR; it looks like {kind}. {_EXPORT_HINT}")
    return ModelError(f"The file is not MindIR. {_EXPORT_HINT}")
