"""Building values again from other arguments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mindcc.ir import dims
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.graph import Graph, MeasuredSize, symbols_of, walk
from mindcc.ir.operator import parameter
from mindcc.ir.value import Value, next_serial, origin


def inline(graph: Graph, args: Sequence[Value], roots: Sequence[Value] | None = None) -> list[Value]:
    """The results of `graph` for `args`, or other `roots` in it, as values of the caller.

    All are made anew, even those that need no argument: an older value would run outside the branch being traced.
    """
    given = dict(zip(graph.parameters, args, strict=True))
    return substitute(graph.results if roots is None else roots, given, graph.sizes, is_anew=True)


def substitute(
    roots: Sequence[Value],
    given: Mapping[Value, Value],
    sizes: Sequence[tuple[Symbol, Value]] = (),
    symbols: Mapping[Symbol, Dim] | None = None,
    is_anew: bool = False,
) -> list[Value]:
    """`roots`, with the values in `given` and the `symbols` replaced. Each of `sizes` is measured anew."""
    new, symbols = dict(given), dict(symbols or {})
    for value in walk([*(count for _, count in sizes), *roots], stop=given.__contains__):
        if value not in new:
            new[value] = _rebuilt(value, [new[arg] for arg in value.args], symbols, is_anew)
        for symbol, count in sizes:
            if count is value:
                # A node of its own, so that the graph now being traced is the one to measure it.
                fresh = new[value] + 0
                size = MeasuredSize(symbol.name, symbol.low, dims.substitute(symbol.high, symbols), fresh)
                symbols[symbol] = size.dim if fresh.data is None else int(fresh.data)
    return [new[root] for root in roots]


def _rebuilt(value: Value, args: Sequence[Value], symbols: Mapping[Symbol, Dim], is_anew: bool) -> Value:
    if symbols and not symbols_of(value).isdisjoint(symbols):
        with origin(value.origin):
            return value.op(*args, **{name: resized(setting, symbols) for name, setting in value.attrs.items()})
    if is_anew and not value.is_constant and tuple(args) == value.args:
        with origin(value.origin):
            return Value(value.op, value.type, value.args, value.attrs)
    return value.with_args(args)


def resized(setting: Any, symbols: Mapping[Symbol, Dim]) -> Any:
    match setting:
        case dims.Formula():
            return dims.substitute(setting, symbols)
        case tuple():
            return tuple(resized(part, symbols) for part in setting)
        case Graph():
            since = next_serial()
            inputs = {x: parameter(replace(x.type, shape=resized(x.shape, symbols))) for x in setting.inputs}
            outputs = substitute(setting.outputs, inputs, setting.sizes, symbols)
            return Graph.of([*inputs.values()], outputs, since=since)
    return setting
