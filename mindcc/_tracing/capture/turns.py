"""The body of a loop as a graph. Python runs it again and again, until all that changes between turns is known."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import control
from mindcc._tensor.blame import users_line
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.capture.flow import RUNNING, Activation
from mindcc._tracing.capture.merging import IRRELEVANT, Merger, State, Unsettled, slot_types
from mindcc.ir import dtypes, ops
from mindcc.ir.graph import Graph, close
from mindcc.ir.value import Type, Value, next_serial


class Turns:
    """The body runs between `open` and `close`. With `is_entered`, the loop is sure to make a turn."""

    def __init__(self, activation: Activation, is_entered: bool) -> None:
        self._activation, self._is_entered, self._since = activation, is_entered, next_serial()
        self._outer, self._merger = control.active(), Merger(self._since, users_line())
        self._pattern = self._entry = self._initial = activation.state()
        self._defined = [name for name, x in self._entry[RUNNING].items() if not isinstance(x, Unsettled)]
        self._written: dict[Tensor, Value] = {}  # with what they held before the loop

    def open(self) -> None:
        self._activation.restore(self._entry)
        self._region, self._stale = control.Region(), self._count_stale()
        self._activation.open.append(self._region)
        self._inputs = [
            ops.parameter(x) for x in (*(x.type for x in self._written.values()), *slot_types(self._pattern))
        ]
        self._region.writes.update(zip(self._written, self._inputs, strict=False))
        variables = self._merger.fill(self._pattern, self._inputs[len(self._written) :])[RUNNING]
        self._activation.restore({RUNNING: variables})

    def close(self) -> bool:
        """Whether this run stands for every turn."""
        ending = self._activation.state()
        self._activation.open.pop()
        if self._is_entered and self._pattern is self._entry:
            new = {name: IRRELEVANT for name in ending.get(RUNNING, ()) if name not in self._defined}
            self._pattern = self._entry | {RUNNING: self._entry[RUNNING] | new}
            self._initial = self._pattern
        pattern, writes = self._merger.join(self._pattern, ending), self._region.writes
        is_final = pattern is self._pattern and len(writes) == len(self._written) and self._stale == self._count_stale()
        if is_final:
            self._outputs = [*writes.values(), *self._merger.values(pattern, ending)]
        self._region.close()
        self._pattern, self._written = pattern, {tensor: self._outer.read(tensor) for tensor in writes}
        return is_final

    @property
    def has_lost_a_variable(self) -> bool:
        return any(isinstance(self._pattern[RUNNING][name], Unsettled) for name in self._defined)

    def abandon(self) -> None:
        self._activation.restore(self._entry)

    def as_scan(self, index: Value, indices: Value) -> None:
        finals = []
        if self._inputs:
            body, captured = self._body([*self._inputs, index], self._outputs)
            settings: dict[str, Any] = {"length": indices.shape[0], "carried": len(self._inputs), "sliced": 1}
            finals = ops.results(ops.scan(*self._starts(), indices, *captured, body=body, **settings))
        self._activation.restore(self._finish(finals))

    def as_while(self, starts: Value, goes_on: Value, counter: Sequence[Value] = (), is_endless: bool = False) -> None:
        """`counter` is its first value, its parameter and its next value. An endless loop ends only by a jump."""
        inputs = [ops.parameter(Type(dtypes.bool_, ())), *counter[1:2], *self._inputs]
        body, captured = self._body(inputs, [goes_on, *counter[2:], *self._outputs])
        finals = ops.results(ops.while_loop(starts, *counter[:1], *self._starts(), *captured, body=body))
        state = self._finish(finals[len(finals) - len(self._inputs) :])
        if is_endless and len(state) > 2:
            del state[RUNNING]
        self._activation.restore(state)

    def _body(self, inputs: Sequence[Value], outputs: Sequence[Value]) -> tuple[Graph, list[Value]]:
        (body,), captured = close([Graph.of(inputs, outputs, since=self._region.since)], self._region.since)
        return body, captured

    def _starts(self) -> list[Value]:
        return [*self._written.values(), *self._merger.values(self._pattern, self._initial)]

    def _finish(self, finals: Sequence[Value]) -> State:
        for tensor, value in zip(self._written, finals, strict=False):
            self._outer.write(tensor, value)
        return self._merger.fill(self._pattern, finals[len(self._written) :])

    def _count_stale(self) -> int:
        return sum(tensor < self._since for tensor in self._outer.sharing.stale)
