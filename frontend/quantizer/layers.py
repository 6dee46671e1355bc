"""Chooses the layers and the tensors to quantise, and rebuilds the graph around them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from mindcc.codegen.passes import layout, qdq, simplify
from mindcc.frontend.quantizer import weights
from mindcc.frontend.quantizer.calibration import Sample, observe
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ModelError, UnsupportedError
from mindcc.ir.graph import Graph
from mindcc.ir.operator import Composite, View
from mindcc.ir.ops.markers import drop_marker
from mindcc.ir.rewrite import rewrite
from mindcc.ir.value import Value, origin

_ROUNDINGS = {"float16": weights.as_halves, "int8": weights.as_bytes, "int4": weights.as_nibbles}
_SMALLEST_TABLE = 4096  # a smaller one saves nothing, and may well hold numbers that must stay exact


class Layer(NamedTuple):
    """A layer once it is rounded. `weights` are what its own now stand for."""

    result: Value
    weights: Value


@dataclass(frozen=True)
class Quantization:
    """`rounded` still computes in floats, and has a counterpart for each of the `layers` of `original`."""

    original: Graph
    rounded: Graph
    layers: Mapping[Value, Layer]
    result: Graph


def to_integers(graph: Graph, samples: Sequence[Sample]) -> Quantization:
    """Products and convolutions take uint8 activations, over the range that `samples` show, and int8 weights."""
    graph, layers = _prepared(graph), dict[Value, Layer]()
    chosen = _required({value for value in graph.values if _has_weights(value)})
    rounded_weights = cache(lambda w, in_pairs: weights.as_bytes(_finite(w), in_pairs))
    stored = _stored_as_levels(graph, chosen)
    ranges = _ranges(graph, samples, {*stored, *(layer.args[0] for layer in chosen)})

    def rebuild(value: Value, args: list[Value]) -> Value:
        if value in chosen:
            x, w = value.args
            is_depthwise = value.op is ops.conv and w.shape[-2] == 1 < value.attrs["groups"]
            args[0] = args[0] if _behind_moves(x) in stored else _rounded(args[0], *ranges[x])
            args[1] = rounded_weights(w, not is_depthwise)
        new = value.with_args(args)
        if value in chosen:
            layers[value] = Layer(new, args[1])
        return _rounded(new, *ranges[value]) if value in stored else new

    rounded = _rebuilt(graph, rebuild)
    return Quantization(graph, rounded, layers, rewrite(rounded, qdq.rules(rounds_biases=True)))


def to_narrow_weights(graph: Graph, kind: str) -> Quantization:
    """Matrix products and lookups stay float32, with weights of this `kind`. Tables take 8 bits at least."""
    graph, layers = _prepared(graph), dict[Value, Layer]()
    chosen = _required({x for x in graph.values if (x.op is ops.matmul and _has_weights(x)) or _is_lookup(x)})

    @cache
    def rounded_weights(w: Value) -> tuple[Value, Value | None]:
        rest, shared = weights.without_shared_column(_finite(w)) if kind != "float16" else (_finite(w), None)
        return _ROUNDINGS[kind](rest), None if shared is None else ops.constant(shared)

    def rebuild(value: Value, args: list[Value]) -> Value:
        if value not in chosen:
            return value.with_args(args)
        if value.op is ops.gather:
            layers[value] = Layer(*weights.lookup(_finite(args[0]), args[1], value.attrs["axis"], kind == "float16"))
            return layers[value].result
        a, (w, shared) = args[0], rounded_weights(args[1])
        if shared is None:
            layers[value] = Layer(a @ w, w)
        else:  # the sum comes first, so that adding it is the product's epilogue
            layers[value] = Layer(ops.reduce(a * ops.swap_axes(shared, -1, -2), "add", -1) + a @ w, w + shared)
        return layers[value].result

    rounded = _rebuilt(graph, rebuild)
    return Quantization(graph, rounded, layers, rounded)


def _prepared(graph: Graph) -> Graph:
    """With batch norms folded into their layers."""
    graph = rewrite(graph, (drop_marker, qdq.inline_clip, *layout.RULES))
    return rewrite(graph, (*simplify.RULES, *layout.RULES))


def _rebuilt(graph: Graph, rebuild: Callable[[Value, list[Value]], Value]) -> Graph:
    new: dict[Value, Value] = {}
    for value in graph.values:
        with origin(value.origin):
            new[value] = rebuild(value, [new[arg] for arg in value.args])
    return graph.with_values(new)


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
    if table.data is None or not is_by_slice:
        return False
    return table.data.size >= _SMALLEST_TABLE and bool(np.isfinite(table.data).all())


def _required(layers: set[Value]) -> set[Value]:
    if not layers:
        raise UnsupportedError(
            "The model has no layer to quantise: one with float32 weights that it does not change, outside loops and "
            "branches. --weights takes only matrix products and lookups. "
            "After mixed precision, call net.to_float(mindcc.float32) before the export."
        )
    return layers


def _stored_as_levels(graph: Graph, layers: set[Value]) -> set[Value]:
    """The images that all their readers take as levels: what convolutions read, and what else would wait in memory.

    Other tensors are rounded only for the layer that reads them, so a transformer's residual path stays exact.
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
    return stored - set(graph.roots)


def _latest_layer(value: Value, follows: set[Value]) -> Value:
    while value.op is not ops.conv:
        value = [arg for arg in value.args if arg in follows][-1]
    return value


def _behind_moves(value: Value) -> Value:
    """The value whose elements `value` merely picks, so that both can have the same levels."""
    while value.op in (ops.transpose, ops.reshape) or qdq.is_max_pool(value):
        value = value.args[0]
    return value


def _ranges(graph: Graph, samples: Sequence[Sample], watched: set[Value]) -> dict[Value, tuple[float, float]]:
    """Each holds 0, which padding needs."""
    ranges = dict.fromkeys(watched, (0.0, 0.0))
    for seen in observe(graph, samples, watched):
        for value, array in seen.items():
            low, high = float(array.min(initial=ranges[value][0])), float(array.max(initial=ranges[value][1]))
            if not np.isfinite([low, high]).all():
                raise ModelError(f"On the calibration data, {value.origin!r} gives NaN or infinity. Check its scaling.")
            ranges[value] = low, high
    return ranges


def _rounded(x: Value, low: float, high: float) -> Value:
    step = max((high - low) / 255, 1e-15) if high > low else 1
    scale, zero = ops.scalar(step, dtypes.float32), ops.scalar(round(-low / step), dtypes.uint8)
    return ops.dequantize(ops.quantize(x, scale, zero), scale, zero)


def _finite(w: Value) -> Array:
    assert w.data is not None
    if not np.isfinite(w.data).all():
        raise ModelError(f"Weights {w.type} hold NaN or infinity, which no integer stands for. Check the checkpoint.")
    return w.data
