"""ONNX Runtime's attention operators. Within them, tensors are [batch, heads, positions, features]."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from mindcc.frontend.onnx.operators.arguments import Fixed, Ints
from mindcc.frontend.onnx.operators.fused import plus
from mindcc.frontend.onnx.operators.quantization import integer_product
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.assumptions import agree
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault, ModelError, UndecidedError, UnsupportedError
from mindcc.ir.formulas.checks import check_divides, check_length, check_rank, check_shape
from mindcc.ir.formulas.indexing import as_int64, between, look_up
from mindcc.ir.formulas.lengths import length_from
from mindcc.ir.formulas.rearranging import flatten, part, split, unstack
from mindcc.ir.known_sizes import sizes_or_scalars
from mindcc.ir.ops.fitting import resized
from mindcc.ir.value import Value


@translates("com.microsoft.RotaryEmbedding", widens=True)
def rotary_embedding(
    x: Value,
    positions: Value,
    cos: Fixed,
    sin: Fixed,
    *,
    interleaved: bool = False,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
    is_packed_batching: Literal[0] = 0,
    scale: float = 1,
) -> Value:
    """A single position is that of the first token."""
    check_rank("The input", x, 3, 4)
    check_rank("The table of cosines", cos, 2)
    if scale != 1:
        raise UnsupportedError(f"Its scale is {scale}, of which ONNX Runtime takes no notice. Set it to 1.")
    heads = x if x.rank == 4 else _as_heads(x, num_heads or int(x.shape[2] // (2 * cos.shape[1])))
    if positions.rank < 2:
        positions = ops.with_rank(as_int64(ops.reshape(positions, ())) + ops.iota(length=heads.shape[2]), 2)
    cos, sin = (part(table, 1, 0, rotary_embedding_dim // 2 or table.shape[1]) for table in (cos, sin))
    result = _rotated(heads, positions, cos, sin, interleaved)
    return result if x.rank == 4 else _merged(result)


@translates("com.microsoft.MultiHeadAttention", widens=True)
def multi_head_attention(
    query: Value,
    key: Value,
    value: Value,
    bias: Value | None = None,
    mask: Value | None = None,
    attention_bias: Value | None = None,
    past_key: Value | None = None,
    past_value: Value | None = None,
    *,
    num_heads: int,
    scale: float = 0,
    mask_filter_value: float = -10000,
    unidirectional: bool = False,
) -> tuple[Value, Value, Value]:
    """Keys and values that are in heads already, as an encoder's cached ones are, take no bias."""
    check_rank("The queries", query, 3)
    biases: Sequence[Value | None] = [None] * 3
    if bias:
        biases = split(bias, 0, (query.shape[2], query.shape[2], bias.size - 2 * query.shape[2]))
    q, k, v = (
        x if x.rank == 4 else _as_heads(plus(x, b), num_heads) for x, b in zip((query, key, value), biases, strict=True)
    )
    if unidirectional and not agree(q.shape[2], k.shape[2]):
        raise UnsupportedError("It is causal, but has not as many new keys as queries. Give it a mask instead.")
    k, v = (ops.concat(past, x, axis=2) if past else x for past, x in ((past_key, k), (past_value, v)))
    return _masked_attention(q, k, v, scale, mask, mask_filter_value, attention_bias, unidirectional), k, v


@translates("com.microsoft.Attention", widens=True)
def attention(
    x: Value,
    weights: Value,
    bias: Value | None = None,
    mask: Value | None = None,
    past: Value | None = None,
    attention_bias: Value | None = None,
    *,
    num_heads: int,
    qkv_hidden_sizes: Ints = (),
    scale: float = 0,
    mask_filter_value: float = -10000,
    unidirectional: bool = False,
    do_rotary: Literal[0] = 0,
    past_present_share_buffer: Literal[0] = 0,
) -> tuple[Value, Value]:
    """Each third of the weights is a product of its own, which writes its heads where they are needed."""
    check_rank("The weights", weights, 2)
    check_length("The sizes of queries, keys and values", qkv_hidden_sizes, 0, 3)
    sizes = qkv_hidden_sizes or (weights.shape[1] // 3,) * 3
    parts = zip(split(weights, 1, sizes), split(bias, 0, sizes) if bias else [None] * 3, strict=True)
    q, k, v = _with_past([_as_heads(plus(x @ w, b), num_heads) for w, b in parts], past)
    result = _masked_attention(q, k, v, scale, mask, mask_filter_value, attention_bias, unidirectional)
    return result, ops.stack([k, v], 0) if k.shape == v.shape else k


@translates("com.microsoft.QAttention")
def quantized_attention(
    x: Value,
    weights: Value,
    bias: Value,
    x_scale: Fixed,
    weight_scale: Fixed,
    mask: Value | None = None,
    x_zero: Fixed | None = None,
    weight_zero: Fixed | None = None,
    past: Value | None = None,
    *,
    num_heads: int,
    scale: float = 0,
    mask_filter_value: float = -10000,
    unidirectional: bool = False,
    do_rotary: Literal[0] = 0,
    past_present_share_buffer: Literal[0] = 0,
) -> tuple[Value, Value]:
    projected = integer_product(x, weights, x_scale, weight_scale, x_zero, weight_zero, bias)
    q, k, v = _with_past([_as_heads(third, num_heads) for third in split(projected, -1, [bias.size // 3] * 3)], past)
    result = _masked_attention(q, k, v, scale, mask, mask_filter_value, None, unidirectional)
    return result, ops.stack([k, v], 0)


@translates("com.microsoft.GroupQueryAttention", widens=True)
def grouped_attention(
    query: Value,
    key: Value | None,
    value: Value | None,
    past_key: Value | None,
    past_value: Value | None,
    last_positions: Value,
    total_length: Value,
    cos: Fixed | None = None,
    sin: Fixed | None = None,
    position_ids: Value | None = None,
    attention_bias: Value | None = None,
    sinks: Value | None = None,
    *,
    num_heads: int,
    kv_num_heads: int,
    scale: float = 0,
    softcap: float = 0,
    local_window_size: int = -1,
    do_rotary: bool = False,
    rotary_interleaved: bool = False,
    smooth_softmax: int = 0,
    qk_output: Literal[0] = 0,
) -> tuple[Value, Value, Value]:
    """Each sequence ends at its own last position. A prompt is padded on the right, and a cache may have spare room."""
    check_rank("The queries", query, 3)
    check_divides("The number of heads of keys", kv_num_heads, num_heads)
    if key and value:
        q, k, v = _as_heads(query, num_heads), _as_heads(key, kv_num_heads), _as_heads(value, kv_num_heads)
    else:
        q, k, v = split(_as_heads(query, num_heads + 2 * kv_num_heads), 1, (num_heads, kv_num_heads, kv_num_heads))
    (batch, _, new, _), (given,) = q.shape, sizes_or_scalars(as_int64(ops.reshape(total_length, ())))
    total, stored = length_from(given) if isinstance(given, Value) else given, past_key.shape[2] if past_key else 0
    with suppress(UndecidedError):
        total = stored + new if not dims.surely_at_most(total, stored) and agree(total, stored + new) else total
    room, fault = dims.maximum(total, stored), Fault("index", "The last position of a sequence lies outside its cache.")
    ends = between(ops.reshape(as_int64(last_positions), (batch, 1)), 0, room - 1, fault) + 1
    before = between(ops.where(ops.equal(ops.scalar(total - new, dtypes.int64), 0), 0, ends - new), 0, stored, fault)
    positions = before + ops.iota(length=new)
    if do_rotary:
        if cos is None or sin is None:
            raise ModelError("It lacks the tables of its rotation. Export the model again.")
        q, k = (_rotated(x, position_ids or positions, cos, sin, rotary_interleaved) for x in (q, k))
    k, v = (_extended(past, x, positions, room) for past, x in ((past_key, k), (past_value, v)))
    keys, places = ops.iota(length=room), ops.reshape(positions, (batch, 1, new, 1))
    is_seen = (keys <= places) & (keys > places - local_window_size) if local_window_size >= 0 else keys <= places
    scores = _scores(q, k, scale)
    scores = plus(ops.tanh(scores / softcap) * softcap if softcap else scores, attention_bias)
    scores = ops.where(is_seen, scores, -math.inf)
    if sinks is None and smooth_softmax <= 0:
        return _mixed(ops.softmax(scores, axis=3), v), k, v
    sink = ops.broadcast(ops.along(sinks, 1, 4) if sinks else ops.scalar(0, scores.dtype), (*scores.shape[:3], 1))
    return _mixed(part(ops.softmax(ops.concat(scores, sink, axis=3), axis=3), 3, 0, room), v), k, v


def _extended(past: Value | None, new: Value, positions: Value, room: Dim) -> Value:
    cache = resized(past or part(new, 2, 0, 0), 2, room)
    return ops.scatter(cache, ops.reshape(positions, (new.shape[0], 1, new.shape[2], 1)), new, 2)


def _with_past(heads: Sequence[Value], past: Value | None) -> Sequence[Value]:
    if past is None:
        return heads
    check_shape("The past", past, (2, *past.shape[1:]))
    return heads[0], *(ops.concat(old, new, axis=2) for old, new in zip(unstack(past, 0), heads[1:], strict=True))


def _masked_attention(
    q: Value, k: Value, v: Value, scale: float, mask: Value | None, penalty: float, bias: Value | None, is_causal: bool
) -> Value:
    """`mask` has each sequence's end, the ends and then the starts, or a flag for each key or each pair."""
    (batch, _, count, _), keys = q.shape, ops.iota(length=k.shape[2])
    scores = plus(_scores(q, k, scale), bias)
    if mask:
        check_rank("The mask", mask, 1, 2, 3)
        if mask.rank == 1:
            ends, *starts = unstack(ops.reshape(as_int64(mask), (-1, batch, 1)), 0)
            mask = (keys < ends) & (keys >= starts[0]) if starts else keys < ends
        rows = mask.shape[1] if mask.rank == 3 else 1
        is_kept = mask if mask.dtype == dtypes.bool_ else mask > 0
        is_kept = ops.reshape(is_kept, (mask.shape[0], 1, rows, mask.shape[-1]))
        scores += ops.where(is_kept, ops.scalar(0, scores.dtype), penalty)
    if is_causal:
        last = ops.expand_dims(ops.iota(length=count), 1) + (k.shape[2] - count)
        scores = ops.where(keys <= last, scores, -math.inf)
    return _mixed(ops.softmax(scores, axis=3), v)


def _scores(q: Value, k: Value, scale: float) -> Value:
    return q @ ops.swap_axes(_for_each_head(k, q), 2, 3) * (scale or int(q.shape[3]) ** -0.5)


def _mixed(weights: Value, v: Value) -> Value:
    return _merged(weights @ _for_each_head(v, weights))


def _for_each_head(x: Value, queries: Value) -> Value:
    """A view, in which the heads of a group are the same."""
    check_rank("A tensor of heads", x, 4)
    (batch, groups, *matrix), heads = x.shape, queries.shape[1]
    repeated = ops.broadcast(ops.expand_dims(x, 2), (batch, groups, heads // groups, *matrix))
    return ops.reshape(repeated, (batch, heads, *matrix))


def _as_heads(x: Value, count: int) -> Value:
    check_rank("A tensor of queries, keys or values", x, 3)
    check_divides("The number of heads", count, x.shape[2])
    return ops.swap_axes(ops.reshape(x, (*x.shape[:2], count, x.shape[2] // count)), 1, 2)


def _merged(heads: Value) -> Value:
    return flatten(ops.swap_axes(heads, 1, 2), 2)


def _rotated(x: Value, positions: Value, cos: Value, sin: Value, is_interleaved: bool) -> Value:
    """Turns pairs of the leading features, which are neighbours or lie half of those apart."""
    check_rank("The positions", positions, 2)
    check_rank("The table of cosines", cos, 2)
    half, axis = cos.shape[1], 4 if is_interleaved else 3
    turned, rest = split(x, 3, (2 * half, x.shape[3] - 2 * half))
    pairs = ops.reshape(turned, (*x.shape[:3], *((half, 2) if is_interleaved else (2, half))))
    cos, sin = (ops.expand_dims(ops.expand_dims(look_up(table, positions), 1), axis) for table in (cos, sin))
    signs = ops.along(ops.constant([-1, 1], x.dtype), axis, 5)
    return ops.concat(flatten(pairs * cos + ops.flip(pairs, axis) * (sin * signs), 3), rest, axis=3)
