"""What a checkpoint holds, whatever its format."""

from typing import TypeAlias

from mindcc.ir.dtypes import Array
from mindcc.ir.errors import Error

Entries: TypeAlias = dict[str, Array | str]


class CheckpointError(Error, ValueError):
    """A checkpoint is missing, damaged or foreign."""


class MismatchError(Error, RuntimeError):
    """A checkpoint does not fit the network."""


class DamageError(Exception):
    """What a format's reader found wrong, as the end of a sentence."""
