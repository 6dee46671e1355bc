"""What a caller must know of a compiled model. It survives in JSON, so that a cached model needs no graph."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc.ir import dims, size_text
from mindcc.ir.dims import Shape, Symbol
from mindcc.ir.errors import Fault
from mindcc.ir.given_sizes import Reading, readings, symbols_in

if TYPE_CHECKING:
    from mindcc.ir.dtypes import DType

_NUMBERS = ("memory_bytes", "state_bytes", "state_layout", "ranks", "seed_offset", "length_offset")


@dataclass(frozen=True)
class Tensor:
    name: str  # untrusted text
    dtype: DType
    shape: Shape

    @property
    def bounds(self) -> tuple[int, ...]:
        return tuple(map(dims.upper, self.shape))

    @property
    def symbols(self) -> list[Symbol]:
        return symbols_in([self.shape])

    def __str__(self) -> str:
        return f"{self.dtype}{list(self.shape)}"


@dataclass(frozen=True)
class Signature:
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    memory_bytes: int
    state_bytes: int  # of a saved state; 0 for a model that has none
    state_layout: int  # equal for models that can load each other's state
    ranks: int = 0  # the fewest in an MPI job that can run it; 0 for a model that needs no MPI
    faults: tuple[Fault, ...] = ()  # in the order of their statuses
    seed_offset: int | None = None  # in the state, of a model that draws random numbers
    length_offset: int | None = None  # in the state, of a model that can be rewound

    @cached_property
    def ranged(self) -> list[Symbol]:
        """The sizes that the caller chooses, in the order of their arguments."""
        return symbols_in(tensor.shape for tensor in self.inputs)

    @cached_property
    def readings(self) -> list[Reading]:
        return readings([tensor.shape for tensor in self.inputs])

    @cached_property
    def measured(self) -> list[Symbol]:
        """The sizes of outputs that depend on the data, in the order of their arguments."""
        found = set(symbols_in(tensor.shape for tensor in self.outputs))
        return sorted(found.difference(self.ranged), key=lambda symbol: symbol.serial)

    def to_json(self) -> dict[str, Any]:
        tensors = self.inputs + self.outputs
        return (
            {name: getattr(self, name) for name in _NUMBERS}
            | size_text.encode([x.shape for x in tensors])
            | {
                "tensors": [[x.name, x.dtype.name] for x in tensors],
                "input_count": len(self.inputs),
                "faults": [list(astuple(fault)) for fault in self.faults],
            }
        )

    @staticmethod
    def from_json(record: dict[str, Any]) -> Signature:
        rows, count = zip(record["tensors"], size_text.decode(record), strict=True), record["input_count"]
        tensors = tuple(Tensor(name, _dtype(dtype), shape) for (name, dtype), shape in rows)
        numbers, faults = {name: record[name] for name in _NUMBERS}, tuple(Fault(*x) for x in record["faults"])
        return Signature(tensors[:count], tensors[count:], **numbers, faults=faults)


def _dtype(name: str) -> DType:
    if name != "bfloat16":
        return np.dtype(name)
    from mindcc.ir.dtypes import bfloat16  # ml_dtypes can take longer to import than a large model takes to load

    return bfloat16
