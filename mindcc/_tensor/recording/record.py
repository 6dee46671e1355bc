"""What is pending, and settling it: all of it at once, since parameters are then written in place."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc._tensor import context, scope
from mindcc._tensor.recording.calls import Form, call, held, resolve
from mindcc._tensor.recording.outline import Outline, elements
from mindcc._tensor.recording.programs import Program, program_for
from mindcc._tensor.storage import give_buffers, writing_in_place
from mindcc.ir import ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import Error, UnsupportedError
from mindcc.ir.graph import Graph, symbols_of, walk
from mindcc.ir.operator import Primitive, parameter
from mindcc.ir.value import Value

if TYPE_CHECKING:
    from mindcc._tensor.parameter import Parameter
    from mindcc._tensor.tensor import Tensor

_LONGEST = 8192  # in tensors

_lock = threading.RLock()
_pending: Callable[[Parameter], Value] = attrgetter("_stored")


class _Record:
    """Each thread has one. Only the main thread lets writes wait, since another might end without settling them."""

    def __init__(self) -> None:
        self.tensors: list[weakref.ref[Tensor]] = []  # that were given a pending value
        self.written: dict[Parameter, Value | None] = {}  # each with what it had stored before
        self.cells: set[int] = set()  # that were called, and not by another
        self.sound: set[Value] = set()  # known to follow from recorded values alone
        self.trainer: object | None = None
        self.has_stepped = self.is_updating = False
        self.steps: list[object] = []  # that are running

    def settle(self, wanted: Sequence[Value] = ()) -> None:
        with _lock:
            trainer = self.steps[-1] if self.steps else self.trainer
            outputs = [*wanted, *[tensor._stored for ref in self.tensors if (tensor := ref()) is not None]]
            earlier, self.trainer, self.has_stepped = dict(self.written), None, False
            for pending in self.tensors, self.written, self.cells, self.sound:
                pending.clear()
            roots = [value for value in dict.fromkeys(outputs) if value is not None and value.data is None]
            if roots or earlier:
                _compute(roots, earlier, trainer)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.record = _main if threading.current_thread() is threading.main_thread() else _Record()


_main = _Record()
_thread = _Thread()


def is_on() -> bool:
    """Whether operations are recorded here and now."""
    active = scope.current()
    return context.may_record() if active is None else active.records


def is_recorded(value: Value) -> bool:
    """Whether a value that is not known can wait: it follows from a record, and needs nothing that a trace has."""
    if value.op in _RECORDED or (value.op is ops.result and value.args[0].op is call):
        return True
    sound = _thread.record.sound
    behind = list(walk([value], stop=lambda x: x.op is call or x in sound))
    if any(x.op is parameter or symbols_of(x) for x in behind if x.op is not call):
        return False
    for x in behind:
        if x.op in _RECORDED or not sound.isdisjoint(x.args):
            sound.add(x)
    return value in sound


def defer(tensor: Tensor) -> None:
    tensors = _thread.record.tensors
    tensors.append(weakref.ref(tensor))
    if len(tensors) > _LONGEST:
        settle()


def defer_write(weight: Parameter, stored: Value | None) -> None:
    """What NumPy shares is written at once, or at the end of the optimizer's step."""
    own = _thread.record
    own.written.setdefault(weight, stored)
    if (weight._lease or own is not _main) and not own.is_updating:
        settle()


def forget_write(weight: Parameter) -> None:
    _thread.record.written.pop(weight, None)


def take_over(*weights: Tensor) -> None:
    """Before their memory is used: another thread gets what the main thread has written to them."""
    if _thread.record is not _main and _main.written and not _main.written.keys().isdisjoint(weights):
        _main.settle()


def begin(cell: object | None = None) -> None:
    """Before a pass through a network. A record ends where a loop comes round, so that the next one is like it."""
    own = _thread.record
    if own.has_stepped or id(cell) in own.cells:
        settle()
    if cell is not None:
        own.cells.add(id(cell))


def ask_for_compilation() -> None:
    """Code that should run compiled has become part of the record."""
    _thread.record.trainer = _thread.record.trainer or ask_for_compilation


@contextmanager
def updating(optimizer: object) -> Iterator[None]:
    """Around an optimizer's step, which ends a record."""
    own = _thread.record
    own.trainer, own.is_updating = optimizer, True
    try:
        yield
    finally:
        own.trainer, own.has_stepped, own.is_updating = optimizer, True, False
        if own is not _main or any(weight._lease for weight in own.written):
            settle()


@contextmanager
def step(owner: object) -> Iterator[None]:
    """All that is computed inside is one step of `owner`: compiled at first sight, and settled at its end."""
    settle()
    steps = _thread.record.steps
    steps.append(owner)
    try:
        yield
        settle()
    finally:
        steps.pop()


def settle(*wanted: Value) -> None:
    """Computes all that is pending, and `wanted`. If that fails, no parameter changes."""
    own = _thread.record
    if wanted or own.tensors or own.written or own.cells or own.trainer:
        own.settle(wanted)


def _compute(outputs: list[Value], earlier: dict[Parameter, Value | None], trainer: object | None) -> None:
    weights = list(earlier)
    try:
        program, arrays = _prepared(outputs, weights)
        program.consider_compiling(trainer)
        if program.call is None:
            results = program.interpret(arrays)
            for value, array in zip((*outputs, *map(_pending, weights)), results, strict=True):
                resolve(value, array)
            for weight in weights:
                weight._commit()
            return
    except BaseException:
        for weight, stored in earlier.items():
            weight._stored = stored
        raise
    _run_in_place(program, arrays, outputs, earlier)


def _prepared(outputs: Sequence[Value], weights: Sequence[Parameter]) -> tuple[Program, list[Array]]:
    outline = Outline([*outputs, *map(_pending, weights)])
    program, inputs = program_for(outline, tuple([outline.place_of(weight._live_leaf()) for weight in weights]))
    return program, [elements(value) for value in inputs]


def _run_in_place(
    program: Program, arrays: list[Array], outputs: Sequence[Value], earlier: dict[Parameter, Value | None]
) -> None:
    """First the record lets go of its nodes. Only what others still hold then needs a copy of the old elements."""
    assert program.call
    weights = list(earlier)
    roots = [weakref.ref(_cut_off(value)) for value in (*outputs, *map(_pending, weights))]
    for weight, stored in earlier.items():
        weight._stored = stored
    give_buffers(weights)
    buffers: list[Any] = [weight._buffer for weight in weights]
    try:
        with writing_in_place(weights):
            for value, array in zip(outputs, program.call(arrays, buffers), strict=True):
                resolve(value, array)
    except Error:  # nothing was written, and some roots may not depend on what failed
        inputs, graph = [ops.constant(array.copy()) for array in arrays], program.form.graph
        for root, output in zip(roots, graph.outputs, strict=True):
            if held_value := root():
                alone = Form(Graph.of(graph.inputs, [output]))
                held_value.op, held_value.args = call, tuple(inputs)
                held_value.attrs = {"form": alone, "literals": alone.literals}
        raise
    for weight, root in zip(weights, roots[len(outputs) :], strict=True):
        if (after := root()) and after.data is None and weight._stored is None:
            resolve(after, np.array(weight._buffer))
            weight._stored = after


def _cut_off(value: Value) -> Value:
    value.op, value.args, value.attrs = _lost, (), {}
    return value


@Primitive
def _lost() -> Value:
    """A value while compiled code computes it, and for good if that is interrupted."""
    raise _interrupted()


@_lost.evaluation
def _() -> Array:
    raise _interrupted()


def _interrupted() -> UnsupportedError:
    return UnsupportedError("This tensor was being computed when the program was interrupted. Compute it again.")


_RECORDED = frozenset([call, held, _lost])
