"""The names of model files, and the options for them that mindcc does not have."""

import os
from collections.abc import Mapping
from pathlib import Path

from mindcc.ir.errors import ArgumentError, UnsupportedError

_ENCRYPTION = ("enc_key", "enc_mode", "dec_key", "dec_mode")


def as_path(file_name: object) -> Path:
    name = os.fspath(file_name) if isinstance(file_name, os.PathLike) else file_name
    if not isinstance(name, str) or "\0" in name or Path(name).name in ("", "..") or name.endswith(os.sep):
        raise ArgumentError(f"file_name must be the path of a file, not {file_name!r}.")
    return Path(name)


def to_write(file_name: object, suffix: str = ".mindir") -> Path:
    """The path, with the suffix added if it lacks that."""
    path = as_path(file_name)
    return path if path.name.endswith(suffix) else path.with_name(path.name + suffix)


def refuse_options(caller: str, options: Mapping[str, object]) -> None:
    for name in (name for name, setting in options.items() if setting is not None):
        if name in _ENCRYPTION:
            raise UnsupportedError(f"mindcc does not encrypt models, so {caller} takes no `{name}`.")
        raise UnsupportedError(f"{caller} has no option `{name}` in mindcc. Leave it out.")
