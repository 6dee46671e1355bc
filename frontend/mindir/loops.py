"""Turns a function that leads back to a call of itself into a `while_loop`.

One turn is traced in the hope that no argument and no memory changes. Whatever does change is made a variable of the
loop, and the turn is traced again, until nothing more turns up.
"""

from collections.abc import Callable

from mindcc.frontend.mindir.items import Item, Number, are_same, is_older, leaves, map_leaves
from mindcc.frontend.mindir.memory import Cell, Memory, Place, unreadable
from mindcc.frontend.mindir.outcomes import (
    Jump,
    Outcome,
    Trace,
    check_same_structure,
    common_type,
    trace,
    without,
    zeros,
)
from mindcc.frontend.mindir.records import Function, quote
from mindcc.ir import ops
from mindcc.ir.errors import ModelError
from mindcc.ir.graph import Graph, close
from mindcc.ir.value import Type, Value, next_serial


class Loop:
    """`turn` runs `header` for some arguments, up to the next call of it or to a jump out of the loop."""

    def __init__(self, memory: Memory, header: Function, arguments: Item, turn: Callable[[Item], Outcome]) -> None:
        self.memory, self.header, self.arguments, self.turn = memory, header, arguments, turn
        self.entering = list(leaves(arguments))
        self.start = next_serial()
        self.varying: dict[int, Cell] = {}  # by the argument's position: the initial content, and all it may alias
        self.written: dict[Cell, bool] = {}  # whether it stays readable

    def run(self) -> Outcome:
        aliases_known = False
        while True:
            writes_before = self.memory.write_count
            attempt = _Attempt(self)
            if self.header not in attempt.trace.outcome:
                if not (self.varying or self.written):
                    return self.pass_once(attempt.trace)
                raise ModelError(f"The loop {quote(self.header.name)} has no consistent form.")
            # A write can tell what it touches only after a trace has shown what the next turn's arguments alias.
            grew = self.generalize(attempt)
            if not grew and (aliases_known or self.memory.write_count == writes_before):
                return attempt.build()
            aliases_known = not grew

    def pass_once(self, only: Trace) -> Outcome:
        for cell, content in only.changes.items():
            self.memory.set(cell, content)
        return only.outcome

    def generalize(self, attempt: "_Attempt") -> bool:
        """Notes what the turn changed, and tells whether that is news."""
        before = len(self.varying), dict(self.written)
        again = attempt.trace.outcome[self.header].payload
        check_same_structure(self.arguments, again)
        for at, (first, following) in enumerate(zip(self.entering, leaves(again), strict=True)):
            if at not in self.varying and not are_same(first, following):
                self.varying[at] = self.initial_cell(first, common_type(first, following))
            if at in self.varying:
                common_type(self.varying[at], following)
                if isinstance(following, Place):
                    self.varying[at].may_be(following)
        for cell, content in attempt.trace.changes.items():
            self.written[cell] = bool(content and cell.current) and self.written.get(cell, True)
        return before != (len(self.varying), self.written)

    def initial_cell(self, leaf: Item, type: Type) -> Cell:
        if isinstance(leaf, Place):
            return Cell(self.memory, leaf.read(), [leaf])
        assert isinstance(leaf, Number)
        return Cell(self.memory, ops.scalar(leaf, type.dtype))


class _Attempt:
    """One trace of a turn, with parameters for what is known to change."""

    def __init__(self, loop: Loop) -> None:
        self.loop, self.memory = loop, loop.memory
        self.since = next_serial()
        self.arguments = {at: ops.parameter(cell.type) for at, cell in loop.varying.items()}
        self.contents = {cell: ops.parameter(cell.type) for cell, readable in loop.written.items() if readable}
        self.trace = trace(self.memory, loop.start, self.run_turn)
        self.variables: list[tuple[Value, Value, Value, Cell | None]] = []
        self.exported: dict[Place, Cell] = {}

    def run_turn(self) -> Outcome:
        for cell in self.loop.written:
            self.memory.set(cell, self.contents.get(cell))
        given = (
            Cell(self.memory, self.arguments[at], [self.loop.varying[at]]) if at in self.arguments else leaf
            for at, leaf in enumerate(self.loop.entering)
        )
        return self.loop.turn(map_leaves(lambda _: next(given), self.loop.arguments))

    def build(self) -> Outcome:
        again, exits = self.trace.outcome[self.loop.header], without(self.trace.outcome, self.loop.header)
        if not exits:
            raise ModelError(f"The loop {quote(self.loop.header.name)} never ends.")
        self.variables.append((ops.parameter(again.guard.type), ops.constant(True), again.guard, None))
        following = list(leaves(again.payload))
        for at, parameter in self.arguments.items():
            content = self.trace.content(following[at], parameter.type)
            if content is None:
                raise unreadable(parameter.type)
            self.variables.append((parameter, self.loop.varying[at].content, content, None))
        for cell in self.loop.written:
            if content := self.trace.changes.get(cell):
                before = self.contents.get(cell) or ops.parameter(cell.type)
                self.variables.append((before, cell.current or zeros(cell.type), content, cell))
            else:
                self.memory.set(cell, None)
        guards = {target: self.keep_last(jump.guard.type, jump.guard) for target, jump in exits.items()}
        payloads = {target: map_leaves(self.export, jump.payload) for target, jump in exits.items()}
        self.emit()
        return {target: Jump(guards[target].read(), payloads[target]) for target in exits}

    def export(self, leaf: Item) -> Item:
        if is_older(leaf, self.loop.start):
            return leaf
        type = common_type(leaf)
        if not isinstance(leaf, Place):
            return self.keep_last(type, self.trace.content(leaf, type))
        if leaf not in self.exported:
            self.exported[leaf] = self.keep_last(type, self.trace.contents[leaf])
            self.exported[leaf].may_be(leaf)
        return self.exported[leaf]

    def keep_last(self, type: Type, content: Value | None) -> Cell:
        """A cell that is going to hold what `content` was in the last turn."""
        cell = Cell(self.memory, content or zeros(type))
        cell.current = content
        if content and not content.is_constant and content.serial >= self.since:
            self.variables.append((ops.parameter(type), zeros(type), content, cell))
        return cell

    def emit(self) -> None:
        parameters, initial, following, cells = zip(*self.variables, strict=True)
        (body,), captured = close([Graph.of(parameters, following, since=self.since)], self.since)
        for cell, final in zip(cells, ops.results(ops.while_loop(*initial, *captured, body=body)), strict=True):
            if cell:
                self.memory.set(cell, final)
