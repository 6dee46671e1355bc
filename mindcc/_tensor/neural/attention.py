"""Attention."""

import math

from mindcc._tensor import settings
from mindcc._tensor.neural.dropping import dropout
from mindcc._tensor.neural.typed import exact
from mindcc.ir import dtypes, ops
from mindcc.ir.assumptions import agree
from mindcc.ir.errors import DTypeError, ShapeError
from mindcc.ir.formulas.checks import check_divides, check_least_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten, repeat_each, split, triangle
from mindcc.ir.ops.layers import at_least
from mindcc.ir.value import Value

_USUAL_MASK = -1e9  # float16 makes minus infinity of it, and so NaN of a row that is all masked


@exact("BatchMatMul")
def scaled_dot_product_attention(
    query: Value,
    key: Value,
    value: Value,
    attn_mask: Value | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Value:
    """Attention. Over [..., heads, length, features]. Unlike in the layers, True in a mask allows attention."""
    for name, x in ("query", query), ("key", key), ("value", value):
        check_least_rank(f"The {name}", x, 2 + enable_gqa)
    if enable_gqa:
        check_divides("The number of key heads", int(key.shape[-3]), query.shape[-3])
        key, value = (repeat_each(x, -3, query.shape[-3] // x.shape[-3]) for x in (key, value))
    if is_causal:
        if attn_mask is not None:
            settings.reject("Give either `attn_mask` or `is_causal`.")
        attn_mask = triangle(ops.full((query.shape[-2], key.shape[-2]), True, dtypes.bool_), 0, upper=False)
    masks = [] if attn_mask is None else [~attn_mask if attn_mask.dtype == dtypes.bool_ else attn_mask]
    return _weights(query, key, masks, dropout_p, scale) @ value


@exact("BatchMatMul")
def attend_by_heads(
    projections: list[Value],
    heads: int,
    batch_first: bool,
    extra: tuple[Value, Value] | None,
    add_zero: bool,
    attn_mask: Value | None,
    padding_mask: Value | None,
    dropout_p: float,
) -> tuple[Value, Value]:
    """The joined heads, and the weights [batch, heads, queries, keys].

    `projections` are the query, the key and the value, or all three side by side. `extra` is one more key and value.
    """
    is_single = projections[0].rank == 2
    if len(projections) == 1:
        projections = list(split(projections[0], -1, [projections[0].shape[-1] // 3] * 3))
    query, key, value = (
        ops.with_rank(x, 3) if is_single or batch_first else ops.swap_axes(x, 0, 1) for x in projections
    )
    batch, queries, keys = query.shape[0], query.shape[1], key.shape[1]
    if not (agree(key.shape, value.shape) and agree(key.shape[0], batch)):
        raise ShapeError("Attention needs as many values as keys, and one batch size for both and the queries.")
    masks = []
    if attn_mask is not None:
        wanted = (batch * heads, queries, keys) if attn_mask.rank == 3 else (queries, keys)
        check_shape("The attention mask", attn_mask, wanted)
        masks.append(ops.reshape(attn_mask, (batch, heads, queries, keys)) if attn_mask.rank == 3 else attn_mask)
    if padding_mask is not None:
        check_shape("The padding mask", padding_mask, (keys,) if is_single else (batch, keys))
        masks.append(ops.reshape(padding_mask, (batch, 1, 1, keys)))
    zero = ops.scalar(0, key.dtype)
    for pair in [extra] * (extra is not None) + [(zero, zero)] * add_zero:
        key, value = (_appended(x, last) for x, last in zip((key, value), pair or (), strict=True))
        masks = [ops.pad(mask, widths=[(0, 0)] * (mask.rank - 1) + [(0, 1)]) for mask in masks]
    query, key, value = (
        ops.swap_axes(ops.reshape(x, (*x.shape[:2], heads, x.shape[2] // heads)), 1, 2) for x in (query, key, value)
    )
    weights = _weights(query, key, masks, dropout_p, None)
    joined = flatten(ops.swap_axes(weights @ value, 1, 2), 2)
    if is_single:
        return ops.squeeze(joined, 0), ops.squeeze(weights, 0)
    return joined if batch_first else ops.swap_axes(joined, 0, 1), weights


@exact()
def thirds(x: Value) -> tuple[Value, ...]:
    return split(x, 0, [x.shape[0] // 3] * 3)


@exact()
def mean_of_heads(weights: Value) -> Value:
    return ops.mean(weights, -3)


def _appended(sequences: Value, last: Value) -> Value:
    row = ops.broadcast(ops.cast(last, sequences.dtype), (sequences.shape[0], 1, sequences.shape[2]))
    return ops.concat(sequences, row, axis=1)


def _weights(query: Value, key: Value, masks: list[Value], dropout_p: float, scale: float | None) -> Value:
    """A float mask is added to the scores, and True in a bool one forbids attention."""
    if not agree(query.shape[-1], key.shape[-1]):
        raise ShapeError(f"The queries have {query.shape[-1]} features, but the keys have {key.shape[-1]}.")
    factor = 1 / ops.sqrt(ops.scalar(query.shape[-1], query.dtype)) if scale is None else scale
    # Half floats could overflow in the product, so for them the scale comes first.
    is_half = query.dtype in dtypes.HALVES
    scores = (query * factor if is_half else query) @ ops.swap_axes(key, -1, -2)
    scores = ops.widen(scores) if is_half else scores * factor
    for mask in masks:
        if mask.dtype in dtypes.INTEGERS:
            raise DTypeError(f"An attention mask must be bool or float, not {mask.dtype}. Cast it.")
        if mask.dtype == dtypes.float16:
            mask = at_least(ops.widen(mask), ops.scalar(_USUAL_MASK, dtypes.float32))
        is_bool = mask.dtype == dtypes.bool_
        scores = ops.where(mask, -math.inf, scores) if is_bool else scores + ops.cast(mask, scores.dtype)
    weights: Value = dropout(ops.cast(ops.softmax(scores, axis=scores.rank - 1), query.dtype), dropout_p)
    return weights
