"""How traced code ends, and the merging of the two ways in which a branch can go.

Code ends by returning or by a tail call. Which of these happens may be known only at run time, so an `Outcome` lists
all that can, each with the condition under which it does. Exactly one of the conditions holds.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from mindcc.frontend.mindir.items import (
    Choice,
    Closure,
    Item,
    Number,
    are_same,
    describe,
    have_same_structure,
    host_dtype,
    is_older,
    leaves,
    map_leaves,
)
from mindcc.frontend.mindir.memory import Cell, Changes, Memory, Place
from mindcc.frontend.mindir.records import Function
from mindcc.ir import ops
from mindcc.ir.assumptions import conditionally
from mindcc.ir.errors import ShapeError, UnsupportedError
from mindcc.ir.graph import without_inner_sizes
from mindcc.ir.value import Type, Value, next_serial

RETURN = None
Target: TypeAlias = Function | None


@dataclass(frozen=True)
class Jump:
    """`payload` is the result for `RETURN`, and else the tuple of arguments."""

    guard: Value
    payload: Item


Outcome: TypeAlias = dict[Target, Jump]


def surely(target: Target, payload: Item) -> Outcome:
    return {target: Jump(ops.constant(True), payload)}


def without(outcome: Outcome, target: Target) -> Outcome:
    """What is left of `outcome` once `target` is ruled out."""
    rest = {other: jump for other, jump in outcome.items() if other is not target}
    return rest if len(rest) != 1 else next(surely(other, jump.payload) for other, jump in rest.items())


@dataclass(frozen=True)
class Trace:
    """A piece of code that was run and then undone: its outcome, what that held at the end, and its writes."""

    outcome: Outcome
    contents: Mapping[Place, Value | None]
    changes: Changes

    def content(self, leaf: Item, type: Type) -> Value | None:
        if isinstance(leaf, Place):
            return self.contents[leaf]
        assert isinstance(leaf, Number)
        return ops.full(type.shape, leaf, type.dtype)


def trace(memory: Memory, since: int, code: Callable[[], Outcome]) -> Trace:
    with memory.budget.nested(), conditionally(), memory.tentatively(since) as changes:
        outcome = code()
        found = [leaf for jump in outcome.values() for leaf in leaves(jump.payload)]
        for leaf in found:
            memory.budget.spend()
            if isinstance(leaf, Closure) and not is_older(leaf, since):
                found += leaves(leaf.captured)
        contents = {leaf: leaf.peek() for leaf in found if isinstance(leaf, Place)}
    return Trace(outcome, contents, changes)


def common_type(*alternatives: Item) -> Type:
    """The type of a tensor that can hold any of `alternatives`."""
    listed = " or ".join(map(describe, alternatives))
    types = {leaf.type for leaf in alternatives if isinstance(leaf, Place)}
    numbers = [leaf for leaf in alternatives if isinstance(leaf, Number)]
    if not all(isinstance(leaf, Place | Number) for leaf in alternatives):
        raise UnsupportedError(f"A branch or loop passes on {listed}. Only tensors and numbers can vary at run time.")
    type = next(iter(types)) if types else Type(host_dtype(*numbers), ())
    loses_fraction = type.dtype.kind in "biu" and any(isinstance(number, float) for number in numbers)
    if len(types) > 1 or loses_fraction or (numbers and type.shape):
        raise ShapeError(f"A branch or loop gives {listed}, depending on the path taken. These must have one type.")
    return type


def check_same_structure(first: Item, second: Item) -> None:
    if not have_same_structure(first, second):
        raise ShapeError(f"A branch or loop gives {describe(first)} or {describe(second)}, which must look alike.")


def zeros(type: Type) -> Value:
    """Fills the place of a value that nobody will look at."""
    return ops.full(type.shape, 0, type.dtype)


def branch(
    memory: Memory, condition: Value, if_true: Callable[[], Outcome], if_false: Callable[[], Outcome]
) -> Outcome:
    """Runs one of two pieces of code, by the bool scalar `condition`."""
    if condition.data is not None:
        return if_true() if condition.data else if_false()
    since = next_serial()
    return _Merger(memory, condition, since, trace(memory, since, if_true), trace(memory, since, if_false)).merge()


class _Merger:
    """Collects the pairs of values to choose between, so that one `cond` can give them all."""

    def __init__(self, memory: Memory, condition: Value, since: int, first: Trace, second: Trace) -> None:
        self.memory, self.condition, self.since, self.first, self.second = memory, condition, since, first, second
        self.waiting: list[tuple[Cell, Value | None, Value | None]] = []
        self.merged: dict[tuple[Place | None, Place | None], Cell] = {}

    def merge(self) -> Outcome:
        targets = dict.fromkeys([*self.first.outcome, *self.second.outcome])
        payloads = {target: self.payload(target) for target in targets}
        guards = {target: self.guard(target) for target in targets if len(targets) > 1}
        for cell in self.first.changes | self.second.changes:
            first, second = (side.changes.get(cell, cell.current) for side in (self.first, self.second))
            self.waiting.append((cell, first, second))
        self.choose_all()
        if not guards:
            return surely(*payloads.popitem())
        return {target: Jump(guards[target].read(), payload) for target, payload in payloads.items()}

    def choose_all(self) -> None:
        pairs = list(dict.fromkeys((a, b) for _, a, b in self.waiting if a and b and not self.is_settled(a, b)))
        results = []
        if pairs:
            results = ops.trace_cond(self.condition, [a for a, _ in pairs], [b for _, b in pairs], self.since)
        chosen: dict[tuple[Value | None, Value | None], Value] = dict(zip(pairs, results, strict=True))
        for cell, first, second in self.waiting:
            cell.type = chosen[first, second].type if (first, second) in chosen else cell.type
            self.memory.set(cell, chosen.get((first, second), first) if first and second else None)

    def is_settled(self, first: Value, second: Value) -> bool:
        return first is second and self.is_outer(first)

    def is_outer(self, value: Value) -> bool:
        return value.is_constant or value.serial < self.since

    def guard(self, target: Target) -> Cell:
        first, second = (
            side.outcome[target].guard if target in side.outcome else ops.constant(False)
            for side in (self.first, self.second)
        )
        if first.data is not None and second.data is not None and first.data != second.data:
            return Cell(self.memory, self.condition if first.data else ~self.condition)
        return self.choose(first.type, first, second)

    def payload(self, target: Target) -> Item:
        first, second = self.first.outcome.get(target), self.second.outcome.get(target)
        if first and second:
            check_same_structure(first.payload, second.payload)
            others = leaves(second.payload)
            return map_leaves(lambda leaf: self.either(leaf, next(others)), first.payload)
        side = self.first if first else self.second
        return self.all_from(side, side.outcome[target].payload)

    def either(self, first: Item, second: Item) -> Item:
        if are_same(first, second) and is_older(first, self.since):
            return first
        if isinstance(first, Closure) and isinstance(second, Closure):  # as in the gradient of a branch
            options = self.closure_from(self.first, first), self.closure_from(self.second, second)
            return Closure(Choice(Cell(self.memory, self.condition), options, "if"))
        if isinstance(first, Place) and isinstance(second, Place):
            is_alike = (first.type.dtype, len(first.type.shape)) == (second.type.dtype, len(second.type.shape))
            type = first.type if is_alike else common_type(first, second)
            if (first, second) not in self.merged:
                contents = self.first.contents[first], self.second.contents[second]
                self.merged[first, second] = self.choose(type, *contents, first, second)
            return self.merged[first, second]
        type = common_type(first, second)
        return self.choose(type, self.first.content(first, type), self.second.content(second, type), first, second)

    def only_from(self, side: Trace, leaf: Item) -> Item:
        """A leaf that matters only if `side` is taken."""
        if is_older(leaf, self.since):
            return leaf
        if isinstance(leaf, Closure):
            return self.closure_from(side, leaf)
        type = common_type(leaf)
        content = side.content(leaf, type)
        filler = content if content and self.is_outer(content) else zeros(without_inner_sizes(type, self.since))
        contents = (content, filler) if side is self.first else (filler, content)
        if not isinstance(leaf, Place):
            return self.choose(type, *contents)
        if (leaf, None) not in self.merged:
            self.merged[leaf, None] = self.choose(type, *contents, leaf)
        return self.merged[leaf, None]

    def closure_from(self, side: Trace, closure: Closure) -> Closure:
        if is_older(closure, self.since):
            return closure
        with self.memory.budget.nested():
            return closure.capturing(self.all_from(side, closure.captured))

    def all_from(self, side: Trace, item: Item) -> Item:
        return map_leaves(lambda leaf: self.only_from(side, leaf), item)

    def choose(self, type: Type, first: Value | None, second: Value | None, *sources: Item) -> Cell:
        """A cell that is going to hold one of the two values."""
        cell = Cell(self.memory, first or zeros(type), [leaf for leaf in sources if isinstance(leaf, Place)])
        self.waiting.append((cell, first, second))
        return cell
