"""Cuts a graph by its weights: each value belongs to the latest stage that anything it is made from belongs to."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from mindcc._tensor import trees
from mindcc._tensor.scope import Scope
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.tape import traceable, values_of
from mindcc.execution.mpi import label_of
from mindcc.ir import ops
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas.exchanges import Exchanges
from mindcc.ir.graph import walk
from mindcc.ir.ops.collectives import Collective
from mindcc.ir.ops.markers import watch
from mindcc.ir.substitution import substitute
from mindcc.ir.value import Value


class Crossing(NamedTuple):
    value: Value
    source: int
    destination: int


class Cut:
    """What depends on nothing `placed` has no stage, and is computed wherever it is needed."""

    def __init__(self, roots: Sequence[Value], placed: Mapping[Value, int], since: int = 0) -> None:
        def is_given(value: Value) -> bool:
            return value in placed or value.serial < since

        order = list(walk(roots, stop=is_given))
        self.given, self.values = [*filter(is_given, order)], [x for x in order if not is_given(x)]
        self.stages = dict(placed)
        crossings: dict[Crossing, None] = {}
        for value in self.values:
            if sources := {arg: self.stages[arg] for arg in value.args if arg in self.stages}:
                self.stages[value] = stage = max(sources.values())
                crossings |= {Crossing(arg, source, stage): None for arg, source in sources.items() if source < stage}
        self.crossings = list(crossings)


class Recording(Scope):
    """One call of `network`, in which each of `weights` that it reads is a variable. Its writes are held back."""

    def __init__(self, network: Callable[..., Any], inputs: Sequence[Any], weights: Collection[Tensor]) -> None:
        super().__init__()
        self._weights = weights
        self.variables: dict[Tensor, Value] = {}
        with self:
            self.leaves, self.structure = trees.flatten(values_of(traceable(network)(*inputs)))
        self.outputs = [leaf for leaf in self.leaves if isinstance(leaf, Value)]

    def read_outer(self, tensor: Tensor) -> Value:
        if tensor in self._weights and tensor not in self.variables:
            self.variables[tensor] = watch(super().read_outer(tensor))
            self.variables[tensor].serial = self.since  # it is older than any branch or loop that is first to read it
        return self.variables.get(tensor) or super().read_outer(tensor)

    def cut(self, stages: Mapping[Any, int]) -> Cut:
        placed = {variable: stages[weight] for weight, variable in self.variables.items()}
        return Cut([*self.outputs, *self.writes.values()], placed, self.since + 1)

    def result(self, outputs: Sequence[Value]) -> Any:
        """What the network returned, with other `outputs`."""
        remaining = map(Tensor._of, outputs)
        return trees.unflatten(self.structure, [next(remaining) if isinstance(x, Value) else x for x in self.leaves])


@dataclass
class Line:
    """One stage's connections to the others."""

    ranks: Sequence[int]  # by stage
    stage: int
    turn: Value

    @contextmanager
    def among(self, stages: Sequence[int], *subject: object) -> Iterator[Exchanges]:
        yield (group := Exchanges([self.ranks[stage] for stage in stages], self.turn, label_of(subject)))
        self.turn = group.turn

    def from_its_stage(self, value: Value, stage: int | None) -> Value:
        """`value` as `stage` has it. On the other stages, only its type matters."""
        if stage is None:
            return value
        with self.among(range(len(self.ranks)), "result") as group:
            return group.broadcast(value if stage == self.stage else ops.full(value.shape, 0, value.dtype), stage)


class Part:
    """One stage's part of a cut graph. Making it receives what it needs, and sends what it has made."""

    def __init__(self, cut: Cut, line: Line, wanted: Sequence[Value], subject: object) -> None:
        if any(isinstance(value.op, Collective) for value in cut.values):
            raise UnsupportedError("A network that has collectives of its own cannot be cut into pipeline stages.")
        self.cut, self.line, self.subject = cut, line, subject
        self.received: dict[int, Value] = {}  # by the number of the crossing
        for at, (value, source, destination) in enumerate(cut.crossings):
            if destination == line.stage:
                with line.among((source, destination), subject, at) as group:
                    self.received[at] = watch(group.receive(value.type))
        given = {x: x for x in cut.given} | {cut.crossings[at].value: x for at, x in self.received.items()}
        leaving = {at: crossing.value for at, crossing in enumerate(cut.crossings) if crossing.source == line.stage}
        roots = [*leaving.values(), *filter(self.has, wanted)]
        self.own = dict(zip(roots, substitute(roots, given), strict=True))
        self.sent = {at: self.own[value] for at, value in leaving.items()}
        for at, value in self.sent.items():
            with line.among((line.stage, cut.crossings[at].destination), subject, at) as group:
                group.send(value)

    def has(self, value: Value) -> bool:
        return self.cut.stages.get(value, self.line.stage) == self.line.stage

    def written(self, name: str, stage: int | None, value: Value) -> Value | None:
        """What this stage writes to the tensor `name` of `stage`, for which the whole graph has `value`."""
        if (source := self.cut.stages.get(value, stage)) != stage:
            raise UnsupportedError(f"Stage {source} writes to {name!r}, which is not its own. Move that to the stage.")
        return self.own.get(value) if self.has(value) else None
