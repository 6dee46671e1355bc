"""A second graph for the low end of a model's ranges, which gets plans of its own.

Plans are chosen for the largest sizes. One token or a small image wants others: no packing, no chains, no Winograd.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.errors import Error
from mindcc.ir.given_sizes import symbols_in
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.substitution import resized, substitute
from mindcc.ir.value import Value

_LEAST_SPREAD = 4  # of a range that is worth two plans
_SMALL_IMAGE = 16
_LEAST_WEIGHT_BYTES = 64 << 10  # of all products: with less, a call is too short to gain


@dataclass(frozen=True)
class LowEnd:
    """`graph` serves where each of the symbols lies from one number to another."""

    graph: Graph
    ranges: Mapping[Symbol, tuple[int, int]]


def low_end(graph: Graph) -> LowEnd | None:
    products = list(_products(graph))
    if sum(product.args[1].type.max_bytes for product in products) < _LEAST_WEIGHT_BYTES:
        return None
    given = symbols_in(value.shape for value in graph.inputs)
    rows = symbols_in(product.shape[:-1] for product in products)
    sides = symbols_in(product.shape[1:-1] for product in products if product.op is ops.conv)
    ranges = {x: ends for x in given if x in rows and (ends := _low_range(x, is_side=x in sides))}
    try:
        narrowed = _within(graph, ranges) if ranges else None
    except Error:  # what only the run can tell may be impossible there
        return None
    return LowEnd(narrowed, ranges) if narrowed and set(narrowed.faults) <= set(graph.faults) else None


def _products(graph: Graph) -> Iterator[Value]:
    """Those with weights."""
    for value in graph.values:
        if value.op in (ops.matmul, ops.conv) and not dims.symbols(value.args[1].size):
            yield value
        for body in subgraphs(value):
            yield from _products(body)


def _low_range(symbol: Symbol, is_side: bool) -> tuple[int, int] | None:
    low, high = max(symbol.low, 1), dims.upper(symbol.dim)
    end = 1 if low == 1 and not is_side else math.isqrt(max(low, _SMALL_IMAGE) * high)
    end = dims.value_at(symbol.stepped, {symbol: end})
    return (low, end) if low <= end <= high // _LEAST_SPREAD else None


def _within(graph: Graph, ranges: Mapping[Symbol, tuple[int, int]]) -> Graph:
    """It measures its own symbols from those of `graph`, and at the end the measured ones of `graph` from its own."""
    new: dict[Symbol, Dim] = {}
    sizes: list[tuple[Symbol, Value]] = []
    for old in sorted(symbols_in(value.shape for value in graph.inputs), key=lambda symbol: symbol.serial):
        low, high = ranges.get(old) or (old.low, dims.substitute(old.high, new))
        if low == high:
            new[old] = low
        elif (low, high) != (old.low, old.high):
            sizes.append((symbol := old.but(low=low, high=high), ops.dimension(size=old.dim)))
            new[old] = symbol.dim
    inputs = {x: ops.parameter(replace(x.type, shape=resized(x.shape, new)), x.attrs["name"]) for x in graph.inputs}
    counts = [ops.dimension(size=symbol.dim) for symbol, _ in graph.sizes]
    values = substitute([*graph.results, *counts], inputs, graph.sizes, new)
    outputs, afters = values[: len(graph.outputs)], values[len(graph.outputs) : len(graph.results)]
    state = [replace(entry, after=after) for entry, after in zip(graph.state, afters, strict=True)]
    counts = values[len(graph.results) :]
    own = Graph.of([*inputs.values()], [*outputs, *counts], state).sizes
    reported = zip((symbol for symbol, _ in graph.sizes), counts, strict=True)
    return Graph(tuple(inputs.values()), tuple(outputs), tuple(state), (*sizes, *own, *reported))
