"""The rewrite driver: applies rules to a graph until none matches, and merges values that are computed twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from mindcc.ir.graph import Graph, subgraphs, walk
from mindcc.ir.operator import Operator
from mindcc.ir.sameness import key_of
from mindcc.ir.value import Value, origin

IsPrivate = Callable[[Value], bool]
"""Tells whether a value has only one user, so that changing it does not duplicate work."""


@dataclass(frozen=True)
class Rule:
    """Gives an equal value for one whose operator is among `ops`, or None to decline. It never edits the graph."""

    function: Callable[[Value, IsPrivate], Value | None]
    ops: tuple[Operator[...] | type[Operator[...]], ...]

    def matches(self, op: Operator[...]) -> bool:
        return any(isinstance(op, wanted) if isinstance(wanted, type) else op is wanted for wanted in self.ops)


def rule(*ops: Operator[...] | type[Operator[...]]) -> Callable[[Callable[[Value, IsPrivate], Value | None]], Rule]:
    """Makes a function a rule for the given operators, or kinds of operator."""
    return lambda function: Rule(function, ops)


def rewrite(graph: Graph, rules: Sequence[Rule]) -> Graph:
    """An equal graph, bodies included, in which no rule applies. Earlier rules take precedence."""
    return _Rewriter(graph, rules).run()


class _Rewriter:
    def __init__(self, graph: Graph, rules: Sequence[Rule]) -> None:
        self.graph, self.rules = graph, rules
        self.rules_of: dict[Operator[...], list[Rule]] = {}
        self.new: dict[Value, Value] = {}
        self.by_key: dict[Hashable, Value] = {}
        self.users: Counter[Value] = Counter()
        self.bodies: dict[Graph, Graph] = {}

    def run(self) -> Graph:
        old_users = Counter([*self.graph.roots, *(arg for value in self.graph.values for arg in set(value.args))])
        for value in self.graph.values:
            new = self.settle(value)
            # A value that merely passes on its argument's replacement inherits that user, and adds its own.
            self.users[new] += old_users[value] - any(self.new[arg] is new for arg in value.args)
        return self.graph.with_values(self.new)

    def is_private(self, value: Value) -> bool:
        return self.users[value] <= 1

    def settle(self, root: Value) -> Value:
        """The final form of `root`."""
        is_ready = all(map(self.new.__contains__, root.args))  # as most are
        for value in [root] if is_ready else walk([root], stop=self.new.__contains__):
            if value not in self.new:
                final = self.improve(self.rebuild(value))
                self.new[value] = self.new[final] = final
        return self.new[root]

    def rebuild(self, value: Value) -> Value:
        args = [self.new[arg] for arg in value.args]
        if not subgraphs(value):
            return value.with_args(args)
        attrs = {name: self.body(x) if isinstance(x, Graph) else x for name, x in value.attrs.items()}
        with origin(value.origin):
            return value.op(*args, **attrs)

    def body(self, graph: Graph) -> Graph:
        """A branch may be built several times. Rewriting its bodies each time would take ages where branches nest."""
        if graph not in self.bodies:
            final = self.bodies[graph] = rewrite(graph, self.rules)
            self.bodies[final] = final
        return self.bodies[graph]

    def improve(self, value: Value) -> Value:
        if value in self.new:
            return self.new[value]
        if any(self.new.get(arg) is not arg for arg in value.args):  # its constructor made further values
            return self.settle(value.with_args([self.settle(arg) for arg in value.args]))
        key = key_of(value)
        if key not in self.by_key:
            self.by_key[key] = self.apply_rules(value)
        return self.by_key[key]

    def apply_rules(self, value: Value) -> Value:
        if value.op not in self.rules_of:
            self.rules_of[value.op] = [rule for rule in self.rules if rule.matches(value.op)]
        for rule in self.rules_of[value.op]:
            with origin(value.origin):
                better = rule.function(value, self.is_private)
            if better is not None and better is not value:
                assert better.type == value.type, f"{rule.function.__name__} turned {value} into {better}"
                return self.settle(better)
        return value
