"""Runs records: through NumPy at first, and compiled once that pays. The choice rests on counts, never on a clock."""

import itertools
import logging
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import is_not
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from mindcc._tensor.context import settings
from mindcc._tensor.recording.calls import Form
from mindcc._tensor.recording.outline import Known, Outline
from mindcc.ir.dims import Shape
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import BuildError
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph, State
from mindcc.ir.operator import parameter
from mindcc.ir.ops.markers import strip_markers
from mindcc.ir.value import Value

Key = TypeVar("Key", bound=Hashable)
Entry = TypeVar("Entry")

# Work is counted in elements, which take NumPy a nanosecond or two each.
_WORK_OF_A_NODE = 10_000
_WORK_WORTH_COMPILING = 300_000_000
_LEAST_RUNS = 3

# A trainer may have so many records compiled at first sight. It earns one more with each so many compiled runs.
_MOST_CREDIT, _RUNS_FOR_CREDIT = 8, 64

_log = logging.getLogger(__name__)


@dataclass
class _Used(Generic[Entry]):
    entry: Entry
    when: int = 0


class Recent(Generic[Key, Entry]):
    """A table that forgets the entry that has been unused for longest."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: dict[Key, _Used[Entry]] = {}
        self._uses = itertools.count()

    def find(self, key: Key, make: Callable[[], Entry]) -> Entry:
        """It hashes a known key only once, since that is much of its time."""
        if (found := self._entries.get(key)) is None:
            if len(self._entries) >= self._size:
                self._entries.pop(min(list(self._entries.items()), key=lambda item: item[1].when)[0], None)
            found = self._entries[key] = _Used(make())
        found.when = next(self._uses)
        return found.entry


@dataclass
class Program:
    """`form` has the record's roots: its outputs, and then the new elements of its state."""

    form: Form
    before: Sequence[int | None]  # for each tensor of the state, the input that stands for its old elements
    runs: int = 0
    call: Callable[[Sequence[Array], Sequence[Array]], Sequence[Array]] | None = None
    """Takes all inputs and the state, which it writes in place. Returns the outputs."""

    def consider_compiling(self, trainer: object | None) -> None:
        """A training step compiles at first sight, so that a run that is resumed rounds as the first did."""
        self.runs += 1
        credit = 0.0 if trainer is None else _credits.get(trainer, _MOST_CREDIT)
        if self.call:
            credit = min(credit + 1 / _RUNS_FOR_CREDIT, _MOST_CREDIT)
        elif _has_compiler and (credit >= 1 or (self.runs >= _LEAST_RUNS and self._has_paid())):
            credit = max(credit - 1, 0)
            self._compile()
        if trainer is not None:
            _credits[trainer] = credit

    def interpret(self, arrays: Sequence[Array]) -> list[Array]:
        """All roots. None shares memory with an input, which may yet be written."""
        results = evaluate(self.form.graph, arrays)
        return [x if x.base is None and not any(x is array for array in arrays) else x.copy() for x in results]

    def _has_paid(self) -> bool:
        work = sum(_WORK_OF_A_NODE + int(value.size) for value in self.form.graph.values if value.args)
        return self.runs * work >= _WORK_WORTH_COMPILING

    def _compile(self) -> None:
        global _has_compiler
        from mindcc._tensor.compiling import compile_for_tensors
        from mindcc.execution import compile, machine

        graph, count = self.form.graph, len(self.form.graph.outputs) - len(self.before)
        target = machine.resolve_target(settings.target)
        try:
            compile.backend_of(target).running_toolchain()
        except BuildError as error:
            _has_compiler = False
            _log.warning("Tensors are computed by NumPy, which is slow. %s", error)
            return
        state = [
            State(parameter(after.type) if at is None else graph.inputs[at], after, _zeros(after.shape, after.dtype))
            for at, after in zip(self.before, graph.outputs[count:], strict=True)
        ]
        others = sorted(set(range(len(graph.inputs))) - set(self.before))
        whole = strip_markers(Graph.of([graph.inputs[at] for at in others], graph.outputs[:count], state))
        executable = compile_for_tensors(whole)
        lent: list[Array] = []

        def call(arrays: Sequence[Array], buffers: Sequence[Array]) -> Sequence[Array]:
            if len(lent) != len(buffers) or any(map(is_not, buffers, lent)):
                lent[:] = buffers
                executable.lend(list(buffers))
            results = executable.call([arrays[at] for at in others])
            return results if isinstance(results, tuple) else (results,)

        self.call = call


_has_compiler = True
_credits: WeakKeyDictionary[object, float] = WeakKeyDictionary()
_known: Recent[Hashable, Known[Program]] = Recent(64)


def program_for(outline: Outline, before: tuple[int | None, ...]) -> tuple[Program, list[Value]]:
    """And its inputs."""
    known = _known.find((outline.key, before, settings._mc_stamp()), lambda: Known(outline))
    inputs = known.inputs(outline)
    if known.made is None:
        known.made = Program(Form(Graph.of(*outline.rebuilt(known.varying))), before)
    return known.made, inputs


def _zeros(shape: Shape, dtype: DType) -> Array:
    return np.broadcast_to(np.zeros((), dtype), tuple(map(int, shape)))
