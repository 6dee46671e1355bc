"""What a caller must know of a compiled model. It survives in JSON, so that a cached model needs no graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape, Symbol
from mindcc.ir.errors import Fault

if TYPE_CHECKING:
    from mindcc.ir.dtypes import DType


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
        """In the order of the axes."""
        found = (symbol for size in self.shape for symbol in sorted(dims.symbols(size), key=lambda s: s.serial))
        return list(dict.fromkeys(found))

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

    @property
    def ranged(self) -> list[Symbol]:
        """The sizes that the caller chooses, in the order of their arguments."""
        return list(dict.fromkeys(symbol for tensor in self.inputs for symbol in tensor.symbols))

    @property
    def measured(self) -> list[Symbol]:
        """The sizes of outputs that depend on the data, in the order of their arguments."""
        found = {symbol for tensor in self.outputs for symbol in tensor.symbols}
        return sorted(found.difference(self.ranged), key=lambda symbol: symbol.serial)

    def to_json(self) -> dict[str, Any]:
        symbols = self.ranged + self.measured

        def encode(tensors: Sequence[Tensor]) -> list[Any]:
            return [[x.name, x.dtype.name, [_encode(size, symbols) for size in x.shape]] for x in tensors]

        return vars(self) | {
            "symbols": [[symbol.name, *dims.bounds(symbol.dim)] for symbol in symbols],
            "inputs": encode(self.inputs),
            "outputs": encode(self.outputs),
            "faults": [list(astuple(fault)) for fault in self.faults],
        }

    @staticmethod
    def from_json(record: dict[str, Any]) -> Signature:
        symbols = [Symbol(*fields) for fields in record["symbols"]]
        inputs, outputs = (
            tuple(Tensor(name, _dtype(dtype), tuple(_decode(x, symbols) for x in shape)) for name, dtype, shape in rows)
            for rows in (record["inputs"], record["outputs"])
        )
        numbers = {name: record[name] for name in ("memory_bytes", "state_bytes", "state_layout", "ranks")}
        return Signature(inputs, outputs, **numbers, faults=tuple(Fault(*fields) for fields in record["faults"]))


def _dtype(name: str) -> DType:
    if name != "bfloat16":
        return np.dtype(name)
    from mindcc.ir.dtypes import bfloat16  # ml_dtypes can take longer to import than a large model takes to load

    return bfloat16


def _encode(size: Dim, symbols: list[Symbol]) -> list[Any]:
    def encode_atom(atom: dims.Atom) -> Any:
        if isinstance(atom, Symbol):
            return symbols.index(atom)
        return [atom.kind, _encode(atom.left, symbols), _encode(atom.right, symbols)]

    return [[factor, *map(encode_atom, monomial)] for monomial, factor in dims.terms(size)]


def _decode(terms: list[Any], symbols: list[Symbol]) -> Dim:
    def decode_atom(atom: Any) -> Dim:
        if isinstance(atom, int):
            return symbols[atom].dim
        kind, left, right = atom[0], _decode(atom[1], symbols), _decode(atom[2], symbols)
        return dims.minimum(left, right) if kind == "min" else dims.divide(left, right)[kind == "%"]

    total: Dim = sum(factor * dims.product(map(decode_atom, atoms)) for factor, *atoms in terms)
    return total
