"""`load_mindir` and `save_mindir`: a file as a protobuf message, to look at or to change."""

import os
from functools import cache
from typing import Any

from mindcc._exchange import paths
from mindcc.frontend.mindir import schema
from mindcc.frontend.mindir.container import load_message
from mindcc.frontend.mindir.writer.files import write_message
from mindcc.ir.errors import ArgumentError, Error


def load_mindir(file_name: str | os.PathLike[str]) -> Any:
    """The file's `ModelProto`, with fields such as `graph`, `producer_name` and the dict `user_info`."""
    path = paths.as_path(file_name)
    try:
        return _message_class().FromString(load_message(path).SerializeToString())
    except Error as error:
        raise type(error)(f"{str(path)!r}: {error}") from None


def save_mindir(model: Any, file_name: str | os.PathLike[str]) -> None:
    """Writes what `load_mindir` returned to `file_name` plus ".mindir".

    Fields that mindcc does not know are kept. External weights are not copied.
    """
    if not isinstance(model, _message_class()):
        raise ArgumentError(f"save_mindir takes what load_mindir returns, not a {type(model).__name__}.")
    path = paths.to_write(file_name)
    for location in {x.external_data.location for x in model.graph.parameter if x.HasField("external_data")}:
        if not (path.parent / location).is_file():
            raise ArgumentError(f"The model's weights lie in {location!r}. Copy that beside {str(path)!r} first.")
    write_message(model, path)


@cache
def _message_class() -> Any:
    return schema.message_class(text_type="string")
