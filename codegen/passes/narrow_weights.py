"""Float products whose weights stay float16, int8 or int4 in memory, and are widened in registers."""

from functools import cache

import numpy as np

from mindcc.codegen.passes.qdq import is_per_column
from mindcc.codegen.quantized_ops import WORD_NIBBLES, nibble_contract, widened
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.rewrite import IsPrivate, Rule, rule
from mindcc.ir.value import Value


def rules(target: Target) -> tuple[Rule, ...]:
    pack_nibbles = cache(_pack_nibbles)

    @rule(ops.matmul)
    def multiply_nibbles(value: Value, _: IsPrivate) -> Value | None:
        a, b = value.args
        if value.dtype != dtypes.float32 or b.op is not ops.reshape or b.size != dims.product(b.shape[-2:]):
            return None
        if a.size == 0 or b.args[0].shape[-1:] != b.shape[-1:]:
            return None
        rounds = a.op is ops.round_blocks and (a.attrs["block"],) == b.args[0].shape[1:2]
        width = target.panel_floats or target.lanes * (4 if target.registers >= 32 else 2 if rounds else 3)
        if (packed := pack_nibbles(b.args[0], width, rounds)) is None:
            return None
        words = ops.with_rank(packed[0], a.rank + 2)
        return nibble_contract(a.args[0] if rounds else a, words, packed[1], columns=b.shape[-1], rounds=rounds)

    return view_halves, multiply_halves, multiply_bytes, multiply_nibbles


@rule(ops.transpose, ops.reshape)
def view_halves(value: Value, _: IsPrivate) -> Value | None:
    (source,) = value.args
    return ops.widen_half(value.with_args(source.args)) if source.op is ops.widen_half else None


@rule(ops.matmul)
def multiply_halves(value: Value, _: IsPrivate) -> Value | None:
    a, b = value.args
    return a @ widened(b.args[0]) if b.op is ops.widen_half and b.args[0].is_constant else None


@rule(ops.matmul)
def multiply_bytes(value: Value, _: IsPrivate) -> Value | None:
    """a @ (q * s) == (a @ q) * s when s varies only by column."""
    a, b = value.args
    if value.dtype != dtypes.float32 or (levels := _signed_levels(b, 127)) is None or not is_per_column(b.args[1]):
        return None
    q = b.args[0] if levels is b.args[0].data else ops.constant(levels)
    return (a @ widened(q)) * b.args[1]


def _signed_levels(weights: Value, most: int) -> Array | None:
    """The constant levels of a `dequantize` less their zero, if they lie between `-most - 1` and `most`."""
    if weights.op is not ops.dequantize or weights.size == 0:
        return None
    q, zero = weights.args[0].data, weights.args[2].data
    if q is None or zero is None or q.dtype.itemsize > 1:
        return None
    centred = q.astype(np.int16) - zero if zero.any() else q
    return centred.astype(np.int8, copy=False) if -most - 1 <= centred.min() and centred.max() <= most else None


def _pack_nibbles(blocks: Value, width: int, rounds: bool) -> tuple[Value, Value] | None:
    """The words and the scales of `nibble_contract`, for weights [blocks, depth of a block, columns]."""
    if blocks.rank != 3 or blocks.shape[1] % WORD_NIBBLES or (levels := _signed_levels(blocks, 7)) is None:
        return None
    count, _, columns = levels.shape
    if (scales := blocks.args[1].data) is None or blocks.args[1].shape != (count, 1, columns):
        return None
    fields = levels.reshape(count, -1, WORD_NIBBLES, columns)
    words = np.zeros_like(fields[:, :, 0], np.int32, order="C")
    for at in range(WORD_NIBBLES):
        place, offset = (at % 4 * 2 + at // 4, 8) if rounds else (at, 8 * (at < WORD_NIBBLES - 1))
        words |= (fields[:, :, at].astype(np.int32) + offset) << (4 * place)
    with np.errstate(over="ignore"):
        halves = scales.astype(np.float16)
    return _panels(words.reshape(-1, columns), width), _panels(
        (halves if (halves == scales).all() else scales)[:, 0], width
    )


def _panels(array: Array, width: int) -> Value:
    padded = np.pad(array, [*[(0, 0)] * (array.ndim - 1), (0, -array.shape[-1] % width)])
    return ops.constant(np.ascontiguousarray(np.moveaxis(padded.reshape(*array.shape[:-1], -1, width), -2, 0)))
