"""What flows along the edges of a MindIR graph while it is translated."""

from typing import TypeAlias

from mindcc.ir import dims
from mindcc.ir.value import Value


class Storage:
    """Writable memory: a weight, or a tensor that an `Inplace…` operator overwrites."""

    def __init__(self, content: Value) -> None:
        self.content = content

    def read(self) -> Value:
        return self.content

    def write(self, value: Value) -> None:
        self.content = value


Datum: TypeAlias = "Value | Storage | bool | int | float | dims.Formula | str | tuple[Datum, ...] | None"
"""Host scalars stay Python numbers, and lists are tuples."""
