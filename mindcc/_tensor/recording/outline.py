"""What records that can run the same code have in common, and the graph that they stand for.

A record's *leaves* are its data. Its *literals* are the numbers that Python gave to operations, and the constants that
those made. Literals are built in, until one turns out to change; from then on it is an input too.
"""

import itertools
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter
from typing import Generic, TypeVar

from mindcc._tensor.recording.calls import call, held, stand_in
from mindcc.ir.dtypes import Array
from mindcc.ir.operator import compact
from mindcc.ir.ops.control import result
from mindcc.ir.ops.markers import Marker, custom_gradient
from mindcc.ir.value import Value, origin

Made = TypeVar("Made")

_LITERAL = None  # in place of an argument's number
_DTYPE_AND_SHAPE = attrgetter("type.dtype", "type.shape")


class _Numbers(dict[Value, int]):
    """What is no node becomes a leaf when it is first looked up."""

    leaves: list[Value]
    keeps_markers: bool

    def __missing__(self, value: Value) -> int:
        if value.args and not self.keeps_markers and (inner := _unmarked(value)) is not value:
            self[value] = self[inner]
        else:
            self.leaves.append(value)
            self[value] = -len(self.leaves)
        return self[value]


class Outline:
    """Of what lies behind `roots`. Leaves are numbered down from -1, and nodes up from 0, in order of creation."""

    def __init__(self, roots: Sequence[Value], is_leaf: Callable[[Value], bool] | None = None) -> None:
        """With `is_leaf` it stops at further values, and keeps the markers, which running does without."""
        self.leaves: list[Value] = []
        self.literals: list[tuple[Value, ...]] = []  # of each node
        self.nodes = _nodes(roots, is_leaf)
        self._arguments: list[tuple[int | None, ...]] = []
        self._numbers = numbers = _Numbers(zip(self.nodes, itertools.count()))
        numbers.leaves, numbers.keeps_markers = self.leaves, is_leaf is not None
        number, heads = numbers.__getitem__, list[Hashable]()
        for node in self.nodes:
            literals: tuple[Value, ...]
            arguments: tuple[int | None, ...]
            if node.op is result:
                head, literals, arguments = node.attrs["index"], (), (numbers[node.args[0]],)
            elif node.op is call:
                head, literals, arguments = node.attrs["form"], node.attrs["literals"], tuple(map(number, node.args))
            else:
                literals = tuple([arg for arg in node.args if _is_uniform(arg)])
                arguments = tuple([_LITERAL if arg in literals else number(arg) for arg in node.args])
                head = node.op, tuple(node.attrs.items()), tuple([x.type for x in literals])
            heads.append(head)
            self.literals.append(literals)
            self._arguments.append(arguments)
        self._roots = tuple(map(number, roots))
        self.key = (tuple(heads), tuple(self._arguments), self._roots, tuple(map(_DTYPE_AND_SHAPE, self.leaves)))

    def place_of(self, value: Value | None) -> int | None:
        """Among the leaves."""
        number = self._numbers.get(value, 0) if value else 0
        return -number - 1 if number < 0 else None

    def rebuilt(self, varying: Sequence[tuple[int, int]]) -> tuple[list[Value], list[Value]]:
        """Inputs for the leaves and then the `varying` literals; and the roots over them, with all calls inlined."""
        inputs = [stand_in(x) for x in (*self.leaves, *(self.literals[node][at] for node, at in varying))]
        replaced = dict(zip(varying, inputs[len(self.leaves) :], strict=True))
        made: list[Value | list[Value]] = []

        def find(number: int) -> Value:
            found = inputs[-number - 1] if number < 0 else made[number]
            assert isinstance(found, Value)
            return found

        for place, (node, arguments) in enumerate(zip(self.nodes, self._arguments, strict=True)):
            literals = [replaced.get((place, at), literal) for at, literal in enumerate(self.literals[place])]
            if node.op is result and isinstance(parts := made[arguments[0] or 0], list):
                made.append(parts[node.attrs["index"]])
                continue
            rest = iter(literals)
            args = [next(rest) if number is _LITERAL else find(number) for number in arguments]
            with origin(node.origin):
                if node.op is call:
                    results = node.attrs["form"].inlined(args, literals)
                    made.append(results if node.type.parts else results[0])
                else:
                    made.append(node.op(*args, **node.attrs))
        return inputs, [find(number) for number in self._roots]


class Known(Generic[Made]):
    """What has been `made` for one outline. It is forgotten when a literal that is built into it changes."""

    def __init__(self, outline: Outline) -> None:
        self._literals = outline.literals
        self.made: Made | None = None
        # A number that is data to one node, such as a gradient, has changed before.
        data = set(outline.leaves)
        self.varying = [(i, j) for i, group in enumerate(self._literals) for j, x in enumerate(group) if x in data]

    def inputs(self, outline: Outline) -> list[Value]:
        """The leaves of `outline`, and then its literals that vary."""
        for node, (now, then) in enumerate(zip(outline.literals, self._literals, strict=True)):
            if now is not then:
                for at, (new, old) in enumerate(zip(now, then, strict=True)):
                    if new is not old and (node, at) not in self.varying and _bytes(new) != _bytes(old):
                        self.varying.append((node, at))
                        self.made = None
        return [*outline.leaves, *(outline.literals[node][at] for node, at in self.varying)]


def elements(leaf: Value) -> Array:
    array: Array = leaf.attrs["array"] if leaf.data is None else leaf.data
    return array


def _nodes(roots: Sequence[Value], is_leaf: Callable[[Value], bool] | None) -> list[Value]:
    nodes: set[Value] = set()
    stack = list(roots)
    for value in stack:
        op = value.op
        if op is held or value.data is not None or value in nodes or (is_leaf and is_leaf(value)):
            continue
        is_plain = is_leaf or op is call or (op is result and value.args[0].op is call)
        if is_plain or (inner := _unmarked(value)) is value:
            nodes.add(value)
            stack += value.args
        else:
            stack.append(inner)
    return sorted(nodes, key=attrgetter("serial"))


def _unmarked(value: Value) -> Value:
    while True:
        if isinstance(value.op, Marker):
            value = value.args[0]
        elif value.op is result and value.args[0].op is custom_gradient:
            value = value.args[0].args[value.attrs["index"]]
        else:
            return value


def _is_uniform(value: Value) -> bool:
    return value.data is not None and (value.data.size == 1 or not any(value.data.strides))


def _bytes(literal: Value) -> tuple[object, bytes]:
    stored = compact(elements(literal))
    return stored.shape, stored.tobytes()
