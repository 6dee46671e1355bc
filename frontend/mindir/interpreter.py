"""Runs a module's nodes in file order on symbolic tensors, which builds the graph.

A call is inlined. A tail call is a jump instead: it is handed back as an outcome, and taken up by the innermost piece
of code that may run its target. So code after a loop or a join is traced once, and adds nothing to the nesting.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from mindcc.frontend.mindir import own
from mindcc.frontend.mindir.application import apply_operator, check_declared, in_context
from mindcc.frontend.mindir.calls import CallGraph
from mindcc.frontend.mindir.items import Closure, Item, describe
from mindcc.frontend.mindir.loops import Loop
from mindcc.frontend.mindir.memory import Cell, Memory, Place
from mindcc.frontend.mindir.outcomes import RETURN, Outcome, branch, surely, without
from mindcc.frontend.mindir.plumbing import ROLES, Role
from mindcc.frontend.mindir.records import Function, Literal, Module, Node, Unreadable, quote
from mindcc.frontend.mindir.routing import route
from mindcc.ir import ops
from mindcc.ir.errors import Error, Fault, FaultKind, ModelError, UnsupportedError
from mindcc.ir.formulas.finiteness import refusing_nan
from mindcc.ir.value import Value, next_serial, origin

Scope = Callable[[Function], bool]
"""Tells which functions belong to the innermost loop, apart from its header."""

_BRANCH_DEPTH = 8
_FAULT_KINDS: dict[str, FaultKind] = {
    "AssertionError": "assertion",
    "IndexError": "index",
    "ZeroDivisionError": "division",
}


class Interpreter:
    def __init__(
        self, module: Module, calls: CallGraph, memory: Memory, weights: Mapping[str, Cell], checks_types: bool
    ) -> None:
        self.module, self.calls, self.memory, self.checks_types = module, calls, memory, checks_types
        functions = {name: Closure(function) for name, function in module.functions.items()}
        self.shared: dict[str, Item] = {**weights, **functions}
        self.running: set[Function] = set()
        self.passed = Cell(memory, ops.constant(True))  # follows from the conditions that avoid each `raise`

    def call(self, closure: Closure) -> Item:
        def anywhere(_: Function) -> bool:
            return True

        with self.memory.budget.nested():
            return self.follow(self.jump(closure, anywhere), anywhere, joins=True)[RETURN].payload

    def follow(self, outcome: Outcome, scope: Scope, joins: bool) -> Outcome:
        """Takes the jumps that stay within `scope`. A branch leaves `joins` to the code that sees all ways to them."""
        while ready := [f for f in outcome if f and scope(f) and (joins or f not in self.calls.joins)]:
            self.memory.budget.spend(len(outcome))
            target = min(ready, key=self.calls.order.__getitem__)
            enter = partial(self.enter, target, outcome[target].payload, scope)
            if len(outcome) == 1:
                outcome = enter()
            else:
                outcome = branch(self.memory, outcome[target].guard, enter, partial(without, outcome, target))
        return outcome

    def jump(self, closure: Closure, scope: Scope) -> Outcome:
        if isinstance(closure.target, Function):
            return surely(closure.target, closure.arguments)
        choice = closure.target
        for at, option in enumerate(choice.options if len(choice.options) == 2 else ()):
            if fault := self.raised_by(option):
                is_first, other = choice.is_among_first(1), choice.options[1 - at]
                with origin(choice.layer):
                    self.passed.write(ops.provided(self.passed.read(), ops.holds(is_first if at else ~is_first, fault)))
                return self.jump(Closure(other.target, other.arguments + closure.arguments), scope)

        def among(first: int, stop: int) -> Outcome:
            self.memory.budget.spend(1 + len(closure.arguments))
            if stop - first > 1:
                middle = (first + stop) // 2
                return branch(
                    self.memory,
                    choice.is_among_first(middle),
                    partial(among, first, middle),
                    partial(among, middle, stop),
                )
            option = choice.options[first]
            arguments = option.arguments + closure.arguments
            if isinstance(option.target, Function) and self.belongs_in_branch(option.target, scope):
                return self.follow(self.enter(option.target, arguments, scope), scope, joins=False)
            return self.jump(Closure(option.target, arguments), scope)

        with origin(choice.layer):
            return among(0, len(choice.options))

    def raised_by(self, option: Closure) -> Fault | None:
        """What one side of a branch is sure to raise, as that of an `assert` is."""
        nodes = option.target.nodes if isinstance(option.target, Function) else ()
        raising = next((node for node in nodes if ROLES.get(node.operator) is Role.RAISE), None)
        if raising is None:
            return None
        kind, *words = self.words([raising, *(node for node in nodes if node.name in raising.inputs)]) or ["an error"]
        return Fault(_FAULT_KINDS.get(kind, "value"), f"The model raises {kind}: {quote(' '.join(words))}.")

    def words(self, nodes: Sequence[Node]) -> list[str]:
        texts = (self.module.constants.get(name) for node in nodes for name in node.inputs)
        return [text for text in texts if isinstance(text, str) and text != "None"]

    def belongs_in_branch(self, function: Function, scope: Scope) -> bool:
        """If not, it runs after the branch under a condition of its own. That keeps a long chain of `if`s flat."""
        can_go_on = function not in self.calls.joins and self.memory.budget.depth <= _BRANCH_DEPTH
        return scope(function) and (can_go_on or function in self.calls.ends)

    def enter(self, function: Function, arguments: Item, scope: Scope) -> Outcome:
        if function not in self.calls.loops:
            return self.run(function, arguments, scope)
        inside = self.calls.loops[function].__contains__

        def turn(arguments: Item) -> Outcome:
            return self.follow(self.run(function, arguments, inside), inside, joins=True)

        with origin("while"):
            return Loop(self.memory, function, arguments, turn).run()

    def run(self, function: Function, arguments: Item, scope: Scope) -> Outcome:
        """Runs the nodes of `function`, up to its result or its tail call."""
        assert isinstance(arguments, tuple)
        if len(arguments) != len(function.inputs):
            raise ModelError(f"{quote(function.name)} takes {len(function.inputs)} arguments, not {len(arguments)}.")
        if function in self.running:
            raise UnsupportedError(
                f"{quote(function.name)} is recursive, and goes on after calling itself. Write it as a while loop."
            )
        self.memory.budget.spend(1 + len(arguments) // 8)
        names = dict(zip(function.inputs, arguments, strict=True))
        tail_call = self.calls.tail_calls[function]
        self.running.add(function)
        for node in function.nodes:
            if node is tail_call:
                break
            with origin(node.layer):
                names[node.name] = self.run_node(node, names)
        self.running.remove(function)
        if tail_call:
            return self.jump(self.callee(tail_call, names), scope)
        results = tuple(self.look_up(name, names) for name in function.outputs)
        return surely(RETURN, results[0] if len(results) == 1 else results)

    def run_node(self, node: Node, names: dict[str, Item]) -> Item:
        self.memory.budget.spend(1 + len(node.inputs) // 8)
        role = ROLES.get(node.operator)
        if role is Role.CALL:
            return self.call(self.callee(node, names))
        if role is Role.RAISE:
            raise self.reached_raise(node)
        items: list[Item] = []
        try:
            items = self.operands(_needed_inputs(node, role), names)
            if role is Role.OWN:
                return self.apply_own(node, items)
            result = route(self.memory, role, node, items) if role else apply_operator(self.memory, node, items)
            if self.checks_types and role in (None, Role.GET_ITEM):
                check_declared(result, node.declared)
        except Error as error:
            raise in_context(error, node, items) from error.__cause__
        return result

    def apply_own(self, node: Node, items: Sequence[Item]) -> Item:
        """`items` are the tuple of operands and, for a loop, its body."""

        def body(*values: Value) -> list[Value]:
            if not isinstance(function := items[-1], Closure):
                raise ModelError("It lacks its body.")
            with self.memory.tentatively(next_serial()) as changes:
                results = _tensors(self.call(Closure(function.target, tuple(Cell(self.memory, x) for x in values))))
            if changes:
                raise ModelError("Its body writes to memory outside the loop.")
            return results

        note = own.Note.parse(node.attributes.get(own.ATTRIBUTE))
        result = own.rebuild(note, _tensors(items[0] if items else None), body)
        if isinstance(result, Value) and result.op is ops.quantize:
            result = refusing_nan(result)
        return Cell(self.memory, result) if isinstance(result, Value) else tuple(Cell(self.memory, x) for x in result)

    def callee(self, node: Node, names: dict[str, Item]) -> Closure:
        items = self.operands(node.inputs, names)
        if not items or not isinstance(items[0], Closure):
            raise ModelError(f"The node {quote(node.name)} calls {describe(tuple(items[:1]))}, which is no function.")
        return Closure(items[0].target, (*items[0].arguments, *items[1:]))

    def operands(self, inputs: Sequence[str], names: dict[str, Item]) -> list[Item]:
        """A repeated constant is copied, because the exporter merges the equal starts of two counters."""
        items, seen = [], set()
        for name in inputs:
            items.append(self.look_up(name, {} if name in seen and name in self.module.constants else names))
            seen.add(name)
        return items

    def look_up(self, name: str, names: dict[str, Item]) -> Item:
        if name not in names:
            # Each run of a function gets its own copy of a constant, in case it overwrites it.
            names[name] = self.shared[name] if name in self.shared else self.constant(self.module.constants[name])
        return names[name]

    def constant(self, literal: Literal) -> Item:
        if isinstance(literal, tuple):
            self.memory.budget.spend(len(literal) // 8)
            return tuple(map(self.constant, literal))
        if isinstance(literal, Unreadable):
            raise UnsupportedError(literal.description)
        return Cell(self.memory, ops.constant(literal)) if isinstance(literal, np.ndarray) else literal

    def reached_raise(self, node: Node) -> Error:
        return UnsupportedError(
            f"With these shapes, the model reaches a Python `raise` ({quote(' '.join(self.words([node])))}) at "
            f"{quote(node.layer)}. Give it shapes that it accepts."
        )


def _tensors(item: Item) -> list[Value]:
    if not isinstance(item, tuple) or not all(isinstance(part, Place) for part in item):
        raise ModelError(f"A tuple of tensors is needed, not {describe(item)}.")
    return [part.read() for part in item if isinstance(part, Place)]


def _needed_inputs(node: Node, role: Role | None) -> Sequence[str]:
    if role in (Role.UPDATE_STATE, Role.PRINT):
        return ()
    return node.inputs[:1] if role in (Role.DEPEND, Role.LOAD) else node.inputs
