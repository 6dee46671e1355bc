"""Runs a model with some of its sites rounded, on as many calls as are affordable, beside the original."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import repeat

import numpy as np

from mindcc.ir import dims, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import Error
from mindcc.ir.graph import Graph
from mindcc.ir.value import Value
from mindcc.quantizer.calibration import Sample, observe
from mindcc.quantizer.deviation import Deviation
from mindcc.quantizer.layers import Scheme, Site

# Work is about a nanosecond of NumPy's. It is counted, not timed, so that every machine makes the same choices.
_WORK_OF_A_STAGE = 8e9
_WORK_OF_A_VALUE, _PRODUCTS_PER_WORK = 10_000, 25
_FEWEST_CALLS, _CALLS_FOR_LAYERS = 16, 8


class Trials:
    """`calls` are a fair choice of the samples, and so is each start of them. With state, they keep their order."""

    def __init__(self, scheme: Scheme, samples: Sequence[Sample]) -> None:
        self._scheme, self._graph = scheme, scheme.graph
        self._work = _work(self._graph, samples[0])
        order = range(len(samples)) if self._graph.state else np.random.default_rng(0).permutation(len(samples))
        self.calls = [samples[at] for at in order[: self.affordable(1, _FEWEST_CALLS)]]
        self._exact = list(_outputs(self._graph, self.calls))
        self._known: dict[tuple[frozenset[Site], Sequence[int]], tuple[list[Deviation], list[float]]] = {}

    def affordable(self, trials: int, fewest: int) -> int:
        """The number of calls for each of so many trials."""
        return max(int(_WORK_OF_A_STAGE / self._work / max(trials, 1)), fewest)

    def outputs(self, sites: Collection[Site], calls: Sequence[int] | None = None) -> list[Deviation]:
        """Of each output, with `sites` rounded, in the calls of these numbers; by default in all."""
        return self._run(sites, calls)[0]

    def worst_calls(self, sites: Collection[Site], count: int) -> Sequence[int]:
        """The numbers of those that suffer most, unless each needs the state from those before it."""
        errors = self._run(sites, None)[1]
        numbers = range(len(errors))
        return tuple(numbers if self._graph.state else sorted(numbers, key=lambda at: -errors[at]))[:count]

    def own_errors(self, sites: Collection[Site]) -> dict[Site, float]:
        """What each does to its own result, when all before it is exact."""
        twins = {site: self._scheme.rebuild(site.value, list(site.value.args), {site}) for site in sites}
        return self._inner_errors(twins, self.affordable(16, 1))

    def layer_errors(self, sites: Collection[Site]) -> dict[Site, float]:
        """Of each layer's result, with `sites` rounded."""
        new = self._scheme.counterparts(sites)
        return self._inner_errors({layer: new[layer.value] for layer in self._scheme.layers}, _CALLS_FOR_LAYERS, new)

    def _run(self, sites: Collection[Site], calls: Sequence[int] | None) -> tuple[list[Deviation], list[float]]:
        """The deviation of each output, and the error of each call."""
        numbers = tuple(at for at in calls or range(len(self.calls)) if at < len(self.calls))
        if (key := (frozenset(sites), numbers)) not in self._known:
            rounded = self._graph.with_values(self._scheme.counterparts(sites))
            totals, errors = [Deviation() for _ in rounded.outputs], []
            for at, found in zip(numbers, _attempts(rounded, [self.calls[at] for at in numbers]), strict=False):
                parts = list(map(Deviation.of, self._exact[at], found))
                totals = [total + part for total, part in zip(totals, parts, strict=True)]
                errors.append(max((part.error() for part in parts), default=0))
            self._known[key] = totals, errors
        return self._known[key]

    def _inner_errors(
        self, twins: Mapping[Site, Value], count: int, new: Mapping[Value, Value] | None = None
    ) -> dict[Site, float]:
        """`twins` belong to the graph of the `new` values, or else hang on the original's."""
        calls, totals = self.calls[: min(count, _CALLS_FOR_LAYERS)], dict.fromkeys(twins, Deviation())
        graph = self._graph.with_values(new) if new else self._graph
        graph = Graph(graph.inputs, tuple(twins.values()), graph.state, graph.sizes)
        originals = observe(self._graph, calls, [site.value for site in twins])
        for exact, found in zip(originals, _outputs(graph, calls), strict=True):
            for site, array in zip(twins, found, strict=True):
                totals[site] += Deviation.of(exact[site.value], array)
        return {site: total.error() for site, total in totals.items()}


def _outputs(graph: Graph, calls: Sequence[Sample]) -> Iterator[list[Array]]:
    return ([seen[value] for value in graph.outputs] for seen in observe(graph, calls, graph.outputs))


def _attempts(graph: Graph, calls: Sequence[Sample]) -> Iterator[list[Array]]:
    """Rounding may cause a fault, as when it pushes an index out of range. From then on, nothing is right."""
    try:
        yield from _outputs(graph, calls)
    except Error:
        yield from repeat([np.empty(0)] * len(graph.outputs))


def _work(graph: Graph, sample: Sample) -> float:
    """Of one call. A size that depends on the data counts as its bound."""
    pairs = zip(graph.inputs, sample, strict=True)
    lengths = {size: length for value, array in pairs for size, length in zip(value.shape, array.shape, strict=True)}
    given = {symbol: length for size, length in lengths.items() for symbol in dims.symbols(size) if symbol.dim == size}

    def elements(shape: dims.Shape) -> int:
        return dims.upper(dims.substitute(dims.product(shape), given))

    work = 0.0
    for value in graph.values:
        work += _WORK_OF_A_VALUE + (0 if value.is_constant else elements(value.shape))
        if value.op in (ops.conv, ops.matmul):
            w = value.args[1].shape
            depth = elements(w[:-1] if value.op is ops.conv else w[-2:-1])
            work += elements(w) + elements(value.shape) * depth / _PRODUCTS_PER_WORK
    return work
