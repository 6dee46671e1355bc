"""The steps of a schedule. Every thread goes through all of them, and takes its share of each kernel's tasks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from mindcc.codegen.buffers import Buffer, Storage
from mindcc.codegen.kernels.builder import Kernel
from mindcc.ir.dims import Dim, Symbol


@dataclass(frozen=True, eq=False)
class Call:
    kernel: Kernel
    shared: bool  # among all threads; otherwise the first does it alone
    scratch: Storage | None
    cycles: int = 0  # roughly, on one thread
    pieces: int = 1  # of each thread's share, with a poll after each

    @property
    def touches(self) -> list[tuple[Storage, bool]]:
        """Each storage that it uses, with whether it is written."""
        used = [(buffer.storage, written) for buffer, written in self.kernel.buffers]
        return [*used, (self.scratch, True)] if self.scratch else used


@dataclass(frozen=True)
class Barrier:
    pass


@dataclass(frozen=True)
class Poll:
    """A barrier at which a cancelled run ends. About `cycles` have passed since the last."""

    cycles: int


@dataclass(frozen=True)
class Gate:
    """Ends a run whose status tells of a fault. No state is written before it."""


@dataclass(frozen=True)
class Measure:
    """Gives `symbol` the value in `source`."""

    source: Buffer
    symbol: Symbol
    formula: Dim | None = None  # of other sizes, if it is just that


@dataclass(frozen=True)
class Branch:
    source: Buffer
    bodies: tuple[Sequence[Step], Sequence[Step]]


@dataclass(frozen=True)
class While:
    source: Buffer
    bodies: tuple[Sequence[Step]]


@dataclass(frozen=True)
class Repeat:
    turn: Symbol
    length: Dim
    bodies: tuple[Sequence[Step]]


@dataclass(frozen=True)
class Choice:
    """Of two whole runs, the second if each of the symbols is within its range."""

    ranges: Mapping[Symbol, tuple[int, int]]
    bodies: tuple[Sequence[Step], Sequence[Step]]


Step = Call | Barrier | Poll | Gate | Measure | Branch | While | Repeat | Choice


def flattened(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        if isinstance(step, Branch | While | Repeat | Choice):
            for body in step.bodies:
                yield from flattened(body)


def calls(steps: Sequence[Step]) -> list[Call]:
    return [step for step in flattened(steps) if isinstance(step, Call)]
