"""Graphs: functions from `(inputs, state)` to `(outputs, state)`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from mindcc.ir import dims
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import Fault
from mindcc.ir.operator import parameter
from mindcc.ir.value import Type, Value

SEED = "mindcc.seed"
"""The name of the state from which a file's random operators draw: a seed, and the number of calls since."""
LENGTH = "mindcc.length"
"""The name of the state that holds the length of a cache, if a caller may cut that back."""


@dataclass(frozen=True, eq=False)
class State:
    """A tensor that lasts from call to call: the parameter `before` holds what `after` was in the previous one."""

    before: Value
    after: Value
    initial: Array
    extent: tuple[int, int] | None = None  # of one that grows: the axis, and the position of the state with its length


@dataclass(frozen=True, eq=False)
class MeasuredSize(dims.Symbol):
    """A size that depends on the data. `count` is its value as first traced; `Graph.sizes` has the current one."""

    count: Value


def is_measured(size: dims.Dim, since: int = 0) -> bool:
    """Whether it depends on the data: at all, or within the branch or loop that began at serial `since`."""
    return any(isinstance(symbol, MeasuredSize) and symbol.count.serial >= since for symbol in dims.symbols(size))


def without_inner_sizes(type: Type, since: int) -> Type:
    """For what one way of a branch gives in the place of a tensor that only the other way has."""
    return Type(type.dtype, tuple(0 if is_measured(size, since) else size for size in type.shape))


@dataclass(frozen=True, eq=False)
class Graph:
    """`inputs` are parameters. Each entry of `sizes` gives a symbol the value of an int64 scalar, oldest first."""

    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]
    state: tuple[State, ...] = ()
    sizes: tuple[tuple[dims.Symbol, Value], ...] = ()
    names: tuple[str, ...] = ()  # that a file gives its outputs; no pass keeps them

    @staticmethod
    def of(inputs: Sequence[Value], outputs: Sequence[Value], state: Sequence[State] = (), since: int = 0) -> Graph:
        """A freshly traced graph. It measures the data-dependent sizes whose counts have serials from `since` on."""
        graph = Graph(tuple(inputs), tuple(outputs), tuple(state))
        given = {symbol for value in inputs for symbol in symbols_of(value)}
        while True:
            used = {symbol for value in graph.values for symbol in symbols_of(value)} - given
            measured = [symbol for symbol in used if isinstance(symbol, MeasuredSize) and symbol.count.serial >= since]
            if len(measured) == len(graph.sizes):
                return graph
            measured.sort(key=lambda symbol: symbol.serial)
            graph = replace(graph, sizes=tuple((symbol, symbol.count) for symbol in measured))

    @property
    def parameters(self) -> tuple[Value, ...]:
        return (*self.inputs, *(state.before for state in self.state))

    @property
    def results(self) -> tuple[Value, ...]:
        return (*self.outputs, *(state.after for state in self.state))

    @property
    def roots(self) -> tuple[Value, ...]:
        """What must be computed. Sizes come first, so that each is known before the values that it shapes."""
        return (*(count for _, count in self.sizes), *self.results)

    @cached_property
    def values(self) -> list[Value]:
        """Every value in use, each after its arguments."""
        return list(walk(self.roots))

    @cached_property
    def free_symbols(self) -> frozenset[dims.Symbol]:
        """The symbols that it uses without measuring them."""
        return frozenset().union(*map(symbols_of, self.values)) - {symbol for symbol, _ in self.sizes}

    @cached_property
    def faults(self) -> tuple[Fault, ...]:
        """All that it can end with. A compiled model knows each by its position here."""
        found: list[Fault] = []
        for setting in (setting for value in self.values for setting in value.attrs.values()):
            found += setting.faults if isinstance(setting, Graph) else [setting] * isinstance(setting, Fault)
        return tuple(dict.fromkeys(found))

    def with_values(self, new: Mapping[Value, Value]) -> Graph:
        """The same interface, with each root replaced by its entry in `new`."""
        return Graph(
            self.inputs,
            tuple(new[value] for value in self.outputs),
            tuple(replace(state, after=new[state.after]) for state in self.state),
            tuple((symbol, new[count]) for symbol, count in self.sizes),
        )


def walk(roots: Iterable[Value], stop: Callable[[Value], bool] = lambda _: False) -> Iterator[Value]:
    """`roots` and what they depend on, arguments first. It does not look behind values for which `stop` holds."""
    seen: set[Value] = set()
    stack: list[tuple[Value | None, Iterator[Value]]] = [(None, iter(roots))]
    while stack:
        for value in stack[-1][1]:
            if value not in seen:
                seen.add(value)
                stack.append((value, iter(() if stop(value) else value.args)))
                break
        else:
            if done := stack.pop()[0]:
                yield done


def subgraphs(value: Value) -> list[Graph]:
    return [setting for setting in value.attrs.values() if isinstance(setting, Graph)]


def symbols_of(value: Value) -> set[dims.Symbol]:
    """The symbols that must be known before `value` can be computed."""

    def inside(setting: object) -> set[dims.Symbol]:
        match setting:
            case dims.Formula():
                return set(setting.symbols)
            case tuple():
                return set().union(*map(inside, setting))
            case Graph():
                return set(setting.free_symbols)
        return set()

    return inside((value.shape, *value.attrs.values()))


def close(graphs: Sequence[Graph], since: int) -> tuple[list[Graph], list[Value]]:
    """Makes `graphs` self-contained: values older than serial `since` become further inputs, the same for each.

    Returns the closed graphs and the captured values.
    """

    def is_outer(value: Value) -> bool:
        return value.serial < since and not value.is_constant

    walks = [list(walk(graph.roots, stop=is_outer)) for graph in graphs]
    captured = list(dict.fromkeys(value for values in walks for value in values if is_outer(value)))
    closed = []
    for graph, values in zip(graphs, walks, strict=True):
        new = {value: parameter(value.type) for value in captured}
        inputs = (*graph.inputs, *new.values())
        for value in values:
            if value not in new:
                new[value] = value.with_args([new[arg] for arg in value.args])
        closed.append(replace(graph.with_values(new), inputs=inputs))
    return closed, captured
