"""Scalar expressions. They form a DAG, and compare by identity."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from mindcc.codegen.buffers import Buffer
from mindcc.ir import dims
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.dtypes import Array, DType


@dataclass(frozen=True, eq=False)
class Expression:
    dtype: DType

    @property
    def children(self) -> tuple[Expression, ...]:
        return ()

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        """The counters and sizes on which it depends."""
        return frozenset().union(*(child.symbols for child in self.children), self._own_symbols)

    @property
    def _own_symbols(self) -> frozenset[Symbol]:
        return frozenset()


@dataclass(frozen=True, eq=False)
class Literal(Expression):
    number: Array


@dataclass(frozen=True, eq=False)
class Variable(Expression):
    """A C variable of the template, such as an accumulator. It is a vector if it varies with `along`."""

    name: str
    along: Symbol | None = None

    @property
    def _own_symbols(self) -> frozenset[Symbol]:
        return frozenset([self.along] if self.along else [])


@dataclass(frozen=True, eq=False)
class Apply(Expression):
    """The elementwise primitive called `op`."""

    op: str
    args: tuple[Expression, ...]

    @property
    def is_costly(self) -> bool:
        """Whether it takes a dozen instructions and several constants, rather than one or two."""
        return self.op in ("exp", "log", "tanh", "erf", "sigmoid", "sin", "cos")

    @property
    def children(self) -> tuple[Expression, ...]:
        return self.args


@dataclass(frozen=True, eq=False)
class Computed(Symbol):
    """An index that comes from the data. Its bounds hold only under the guard of the load that uses it."""

    expression: Expression


@dataclass(frozen=True, eq=False)
class Position(Expression):
    """An index or a size, as a number."""

    offset: Dim

    @property
    def children(self) -> tuple[Expression, ...]:
        return tuple(symbol.expression for symbol in computed_in(self.offset))

    @property
    def _own_symbols(self) -> frozenset[Symbol]:
        return dims.symbols(self.offset)


@dataclass(frozen=True, eq=False)
class Load(Position):
    """The element of `buffer` at `offset`. Where `guard` fails, nothing is read and the result is 0."""

    buffer: Buffer
    guard: Expression | None = None

    @property
    def children(self) -> tuple[Expression, ...]:
        return (*super().children, *([self.guard] if self.guard else []))


@dataclass(frozen=True)
class Store:
    buffer: Buffer
    offset: Dim
    value: Expression


def computed_in(offset: Dim) -> list[Computed]:
    found = (symbol for symbol in dims.symbols(offset) if isinstance(symbol, Computed))
    return sorted(found, key=lambda symbol: symbol.serial)


def nodes(roots: Iterable[Expression]) -> Iterator[Expression]:
    """Each of `roots` and of their descendants, once."""
    seen, pending = set(), list(roots)
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += node.children
            yield node


def operations(roots: Iterable[Expression]) -> list[Apply]:
    return [node for node in nodes(roots) if isinstance(node, Apply)]


def offsets(roots: Iterable[Expression]) -> list[Dim]:
    return [node.offset for node in nodes(roots) if isinstance(node, Position)]
