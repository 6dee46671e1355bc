"""The operator that calls a C function of the user's."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeAlias

from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import Array
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.operator import Primitive, bind, check_limits
from mindcc.ir.value import Type, Value

Settings: TypeAlias = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class CFile:
    name: str
    text: str
    functions: tuple[str, ...]  # all that it defines without `static`

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


class Routine(Protocol):
    """A function that takes dense inputs, dense outputs and numbers. Its `repr` covers all that decides its results."""

    file: CFile
    name: str
    label: str  # by which a MindIR file asks for it
    parameter_types: Sequence[str]  # in C

    def infer(self, inputs: Sequence[Type], settings: Settings) -> tuple[list[Type], list[float | Dim]]:
        """The types of its outputs, and the numbers that it is called with."""

    def run(self, arrays: Sequence[Array], settings: Settings) -> list[Array]: ...

    def pull_back(self, grads: Sequence[Value], node: Value) -> Sequence[Value | None]: ...


@Primitive
def custom(*inputs: Value, routine: Routine, settings: Settings) -> Value:
    """It has several results, even if there is one."""
    outputs, _ = routine.infer([x.type for x in inputs], settings)
    for type in outputs:
        check_limits(type)
    return bind(custom, Type.several(outputs), *inputs, routine=routine, settings=settings)


def routines(graph: Graph) -> Iterator[Routine]:
    for value in graph.values:
        if value.op is custom:
            yield value.attrs["routine"]
        for body in subgraphs(value):
            yield from routines(body)
