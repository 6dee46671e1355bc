"""The content of a MindIR file as plain data, the same for every release."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TypeAlias

from mindcc.execution.cache import Stamp
from mindcc.ir.dtypes import Array, DType


class Token(Enum):
    """An ordering token ("monad"). It holds nothing, since running the nodes in file order keeps effects in order."""

    TOKEN = 0


@dataclass(frozen=True)
class Unreadable:
    """A value that mindcc cannot represent. That is an error only once something needs it."""

    description: str


Literal: TypeAlias = "Array | bool | int | float | str | Token | Unreadable | tuple[Literal, ...] | None"


@dataclass(frozen=True)
class TensorType:
    """None stands for an unknown size or rank. A host scalar has rank 0."""

    dtype: DType
    shape: tuple[int | None, ...] | None
    is_host_scalar: bool = False

    def __str__(self) -> str:
        sizes = "..." if self.shape is None else ", ".join("?" if size is None else str(size) for size in self.shape)
        return f"{self.dtype}[{sizes}]"


Declared: TypeAlias = "TensorType | tuple[Declared, ...] | None"


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """An operator applied to `inputs` or, if `operator` is `CALL`, a call of the first of them with the others."""

    name: str
    operator: str
    inputs: tuple[str, ...]
    attributes: Mapping[str, Literal]
    declared: Declared
    layer: str


CALL = "<call>"


@dataclass(frozen=True, eq=False)
class Function:
    """A graph of the file. Several `outputs` stand for one tuple."""

    name: str
    inputs: tuple[str, ...]
    nodes: tuple[Node, ...]
    outputs: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Module:
    """A whole file. Its constants and weights are visible in every function."""

    producer: str
    release: str
    main: Function
    input_types: tuple[TensorType, ...]
    input_comments: tuple[str, ...]
    output_type: Declared
    functions: Mapping[str, Function]
    constants: Mapping[str, Literal]
    weights: Mapping[str, Array]
    frozen: frozenset[str]  # the weights that the file calls so
    files: Mapping[Path, Stamp]

    @property
    def graphs(self) -> tuple[Function, ...]:
        return (self.main, *self.functions.values())

    def nodes(self) -> Iterator[Node]:
        return (node for function in self.graphs for node in function.nodes)

    def user_name(self, name: str) -> str:
        return name.removeprefix(f"{self.main.name}:")


def quote(name: str) -> str:
    """A name from the file, fit for a one-line message."""
    return repr(name if len(name) <= 100 else f"{name[:40]}...{name[-57:]}")
