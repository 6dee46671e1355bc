"""The ways to quantise a graph: which of its layers and tensors can be rounded, and the graph in which some are."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from mindcc.codegen.passes import layout, qdq, simplify
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ModelError, UnsupportedError
from mindcc.ir.formulas import finiteness
from mindcc.ir.graph import Graph
from mindcc.ir.operator import Composite, View
from mindcc.ir.ops.markers import drop_marker
from mindcc.ir.rewrite import rewrite
from mindcc.ir.value import Value
from mindcc.quantizer import weights
from mindcc.quantizer.calibration import Sample, observe, rebuilt

_ROUNDINGS = {"float16": weights.as_halves, "int8": weights.as_bytes, "int4": weights.as_nibbles}
_SMALLEST_TABLE = 4096  # a smaller one saves nothing, and may well hold numbers that must stay exact


class Site(NamedTuple):
    """What can be rounded or not, on its own: the operands of a layer, or a tensor for all who read it."""

    value: Value
    is_layer: bool = True

    @property
    def name(self) -> str:
        return self.value.origin or self.value.attrs.get("name") or self.value.op.name

    @property
    def weights(self) -> Array:
        data = self.value.args[self.value.op is not ops.gather].data
        assert self.is_layer and data is not None
        return data


class Scheme(ABC):
    """`graph` is the original, with batch norms folded."""

    is_coarse = False

    def __init__(self, graph: Graph) -> None:
        self.graph = _prepared(graph)
        self.layers = [Site(value) for value in self.graph.values if self.is_layer(value)]
        if not self.layers:
            raise UnsupportedError(
                "The model has no layer to quantise: one with float32 weights that it does not change, outside loops "
                "and branches. --weights takes only matrix products and lookups. "
                "After mixed precision, call net.to_float(mindcc.float32) before the export."
            )

    @abstractmethod
    def is_layer(self, value: Value) -> bool: ...

    @abstractmethod
    def rounded_weights(self, layer: Value) -> Value:
        """What the layer's weights stand for, once they are rounded."""

    @abstractmethod
    def rebuild(self, value: Value, args: list[Value], sites: Collection[Site]) -> Value:
        """`value` on new arguments, in the graph that rounds `sites`."""

    def sites(self, kept: Collection[Site] = ()) -> list[Site]:
        """What is rounded if `kept` stay float32, in order."""
        return [layer for layer in self.layers if layer not in kept]

    def calibrate(self, sites: Collection[Site], samples: Sequence[Sample]) -> list[Site]:
        """Learns what it takes to round `sites`. Gives those that cannot be, because they meet NaN or infinity."""
        return []

    def refine(self, sites: Collection[Site], samples: Sequence[Sample]) -> bool:
        """Rounds anew to suit the samples, if it can. They flatter the result, so harm must be judged before."""
        return False

    def counterparts(self, sites: Collection[Site]) -> dict[Value, Value]:
        """What each value of `graph` becomes if `sites` are rounded. All still compute in floats."""
        return rebuilt(self.graph, partial(self.rebuild, sites=set(sites)))

    def result(self, sites: Collection[Site]) -> Graph:
        return self.graph.with_values(self.counterparts(sites))


class Integers(Scheme):
    """Products and convolutions take uint8 activations, over the range that calibration shows, and int8 weights."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._stored = _stored_as_levels(self.graph, [layer.value for layer in self.layers])
        self._ranges: dict[Value, tuple[float, float]] = {}
        self._as_bytes = cache(lambda w, in_pairs: weights.as_bytes(w.data, in_pairs))

    def is_layer(self, value: Value) -> bool:
        return _has_weights(value)

    def rounded_weights(self, layer: Value) -> Value:
        w = layer.args[1]
        is_depthwise = layer.op is ops.conv and w.shape[-2] == 1 < layer.attrs["groups"]
        return self._as_bytes(w, not is_depthwise)

    def rebuild(self, value: Value, args: list[Value], sites: Collection[Site], checks: bool = False) -> Value:
        """With `checks`, no NaN or infinity becomes a level unnoticed."""

        def rounded(x: Value, like: Value) -> Value:
            return _rounded(finiteness.finite(x) if checks else x, *self._ranges[like])

        if Site(value) not in sites:
            new = value.with_args(args)
        elif Site(_behind_moves(value.args[0]), is_layer=False) in sites:
            new = value.with_args([args[0], self.rounded_weights(value)])
        elif checks and value.op is ops.matmul and finiteness.follows_cache(args[0]):
            levels = _rounded(args[0], *self._ranges[value.args[0]])
            new = finiteness.zero_or_nan(args[0]) + levels @ self.rounded_weights(value)
        else:
            new = value.with_args([rounded(args[0], value.args[0]), self.rounded_weights(value)])
        return rounded(new, value) if Site(value, is_layer=False) in sites else new

    def sites(self, kept: Collection[Site] = ()) -> list[Site]:
        """A layer that is kept reads floats."""
        layers = super().sites(kept)
        stored = self._stored & _stored_as_levels(self.graph, [layer.value for layer in layers])
        stored -= {_behind_moves(site.value.args[0]) if site.is_layer else site.value for site in kept}
        chosen = {*layers, *(Site(value, is_layer=False) for value in stored)}
        return [site for value in self.graph.values for site in (Site(value), Site(value, False)) if site in chosen]

    def calibrate(self, sites: Collection[Site], samples: Sequence[Sample]) -> list[Site]:
        """Each range holds 0, which padding needs."""
        tensors = {site: site.value.args[0] if site.is_layer else site.value for site in sites}
        self._ranges = ranges = dict.fromkeys(tensors.values(), (0.0, 0.0))
        for seen in observe(self.graph, samples, ranges):
            for value, array in seen.items():
                low, high = ranges[value]
                ranges[value] = float(array.min(initial=low)), float(array.max(initial=high))
        for site, value in tensors.items():
            if site.is_layer and not ranges[value][1] < np.inf:
                raise ModelError(
                    f"On the calibration data, {value.origin!r} gives NaN or infinity. "
                    f"Check its scaling and its weights, or --keep {site.name!r}, which reads it."
                )
        return [site for site, value in tensors.items() if not np.isfinite(ranges[value]).all()]

    def result(self, sites: Collection[Site]) -> Graph:
        new = rebuilt(self.graph, partial(self.rebuild, sites=set(sites), checks=True))
        return rewrite(self.graph.with_values(new), qdq.rules(rounds_biases=True))


class NarrowWeights(Scheme):
    """Matrix products and lookups stay float32, with weights of this `kind`. Tables take 8 bits at least."""

    def __init__(self, graph: Graph, kind: str) -> None:
        super().__init__(graph)
        self._kind, self.is_coarse = kind, kind == "int4"
        self._moments: dict[Value, Array] = {}
        self._matrix = cache(self._round_matrix)
        self._table = cache(lambda table, axis: weights.as_table(table.data, axis, kind == "float16"))

    def is_layer(self, value: Value) -> bool:
        return (value.op is ops.matmul and _has_weights(value)) or _is_lookup(value)

    def rounded_weights(self, layer: Value) -> Value:
        if layer.op is ops.gather:
            return self._table(layer.args[0], layer.attrs["axis"])
        w, shared = self._matrix(layer.args[1])
        return w if shared is None else w + shared

    def rebuild(self, value: Value, args: list[Value], sites: Collection[Site]) -> Value:
        if Site(value) not in sites:
            return value.with_args(args)
        if value.op is ops.gather:
            return weights.lookup(self.rounded_weights(value), args[1], value.attrs["axis"])
        a, (w, shared) = args[0], self._matrix(value.args[1])
        if shared is None:
            return a @ w
        return ops.reduce(a * ops.swap_axes(shared, -1, -2), "add", -1) + a @ w  # the sum first, for an epilogue

    def refine(self, sites: Collection[Site], samples: Sequence[Sample]) -> bool:
        products = [site.value.args for site in sites if site.value.op is ops.matmul and self._kind == "int4"]
        for seen in observe(self.graph, samples, [a for a, _ in products]) if products else ():
            for a, w in products:
                rows = seen[a].reshape(-1, seen[a].shape[-1]).astype(np.float64)
                rows = rows[np.isfinite(rows).all(1)]
                self._moments[w] = self._moments.get(w, 0) + rows.T @ rows
        self._moments = {w: moments for w, moments in self._moments.items() if moments.any()}
        if self._moments:
            self._matrix.cache_clear()
        return bool(self._moments)

    def _round_matrix(self, w: Value) -> tuple[Value, Value | None]:
        assert w.data is not None
        rest, shared = (w.data, None) if self._kind == "float16" else weights.without_shared_column(w.data)
        rounded = weights.as_nibbles(rest, self._moments[w]) if w in self._moments else _ROUNDINGS[self._kind](rest)
        return rounded, None if shared is None else ops.constant(shared)


def _prepared(graph: Graph) -> Graph:
    """With batch norms folded into their layers."""
    graph = rewrite(graph, (drop_marker, qdq.inline_clip, *layout.RULES))
    return rewrite(graph, (*simplify.RULES, *layout.RULES))


def _has_weights(value: Value) -> bool:
    if value.op not in (ops.conv, ops.matmul) or value.dtype != dtypes.float32:
        return False
    x, w = value.args
    return (
        w.is_constant and 0 not in (x.size, w.size) and (value.op is ops.conv or w.size == dims.product(w.shape[-2:]))
    )


def _is_lookup(value: Value) -> bool:
    if value.op is not ops.gather or value.dtype != dtypes.float32:
        return False
    (table, indices), axis = value.args, value.attrs["axis"]
    is_by_slice = indices.size == indices.shape[axis] and table.size != table.shape[axis]
    return is_by_slice and table.data is not None and table.data.size >= _SMALLEST_TABLE


def _stored_as_levels(graph: Graph, layers: Collection[Value]) -> set[Value]:
    """The images that all their readers take as levels: what convolutions read, and what else would wait in memory.

    Other tensors are rounded only for the layer that reads them, so a transformer's residual path stays exact. So do
    scores that are compared, which levels would tie.
    """
    stored = {_behind_moves(layer.args[0]) for layer in layers if layer.op is ops.conv}
    follows = {layer for layer in layers if layer.op is ops.conv}
    for value in graph.values:
        sources = [arg for arg in value.args if arg in follows and _behind_moves(arg) not in stored]
        if value.op in (ops.pool, ops.reduce):
            stored.update(map(_behind_moves, sources))
        elif isinstance(value.op, ops.Elementwise | View | Composite) and value.dtype == dtypes.float32:
            whole = [arg for arg in sources if arg.size == value.size]
            if value.op is ops.add and len({_latest_layer(arg, follows) for arg in whole}) == 2:
                stored.add(whole[0])
            follows.update([value] if whole else [])
    compared = {_behind_moves(arg) for value in graph.values if value.dtype not in dtypes.FLOATS for arg in value.args}
    return stored - compared - set(graph.roots)


def _latest_layer(value: Value, follows: set[Value]) -> Value:
    while value.op is not ops.conv:
        value = [arg for arg in value.args if arg in follows][-1]
    return value


def _behind_moves(value: Value) -> Value:
    """The value whose elements `value` merely picks, so that both can have the same levels."""
    while value.op in (ops.transpose, ops.reshape) or qdq.is_max_pool(value):
        value = value.args[0]
    return value


def _rounded(x: Value, low: float, high: float) -> Value:
    step = max((high - low) / 255, 1e-15) if high > low else 1
    scale, zero = ops.scalar(step, dtypes.float32), ops.scalar(round(-low / step), dtypes.uint8)
    return ops.dequantize(ops.quantize(x, scale, zero), scale, zero)
