"""Weights that stay narrow in a GPU's memory, and products of 8-bit levels on its tensor cores."""

from collections.abc import Callable
from functools import cache

import numpy as np

from mindcc.codegen.cuda.multiplying import convolution, matrix_product
from mindcc.codegen.cuda_ops import kept
from mindcc.codegen.indexing import base_of
from mindcc.codegen.passes.qdq import is_per_column
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import int8, int32
from mindcc.ir.rewrite import IsPrivate, Rule, rule
from mindcc.ir.value import Value


def weight_rules() -> tuple[Rule, ...]:
    narrowest = cache(_narrowest)

    @rule(ops.matmul)
    def keep_weights(value: Value, _: IsPrivate) -> Value | None:
        """One row widens them as it loads. For more, each run does so once, into the arena."""
        a, b = value.args
        widened = base_of(b)
        if widened.op not in (ops.dequantize, ops.widen_half) or not widened.args[0].is_constant or not b.size:
            return None
        return a @ _viewed_alike(b, widened, narrowest(widened)) if widened.rank > 1 else None

    return (keep_weights,)


def integer_rules() -> tuple[Rule, ...]:
    signed = cache(_signed)

    @rule(ops.integer_matmul)
    def multiply_levels(value: Value, _: IsPrivate) -> Value | None:
        """The kernel multiplies the levels as they are, so what the zeros add is taken off again."""
        a, b, a_zero, b_zero = value.args
        if min(a.rank, b.rank) < 2 or 0 in (a.size, b.size):
            return None
        if a_zero.shape[-1:] not in ((), (1,)) or b_zero.shape[-2:-1] not in ((), (1,)):
            return None
        (b, rest), a_zero = signed(b, b_zero), ops.cast(a_zero, int32)
        left, right = (ops.with_rank(x, value.rank) for x in (a, b))
        stored = _along_depth(right, lambda x: ops.swap_axes(x, -1, -2), lambda x: ops.swap_axes(x, -1, -2))
        sums = matrix_product(value, left, stored) - a_zero * ops.reduce(ops.cast(right, int32), "add", -2)
        return sums if rest is None else sums - rest * ops.reduce(ops.cast(left, int32) - a_zero, "add", -1)

    @rule(ops.integer_conv)
    def convolve_levels(value: Value, _: IsPrivate) -> Value | None:
        (x, w, x_zero, w_zero), attrs = value.args, value.attrs
        if x_zero.size != 1 or not is_per_column(w_zero) or 0 in (x.size, w.size) or w.shape[-1] == attrs["groups"]:
            return None
        (w, rest), x_zero = signed(w, w_zero), ops.reshape(x_zero, ())
        if rest is not None:
            return None
        padded = ops.pad(x, x_zero, widths=[(0, 0), *attrs["padding"], (0, 0)])
        patches = ops.windows(padded, [*map(int, w.shape[:-2])], attrs["strides"], attrs["dilations"])
        stored = _along_depth(w, lambda x: ops.move_axis(x, -1, 0), lambda x: ops.move_axis(x, 0, -1))
        totals = ops.sum(ops.cast(w, int32), range(w.rank - 1))
        return convolution(value, patches, stored) - ops.cast(x_zero, int32) * totals

    return multiply_levels, convolve_levels


def _narrowest(widened: Value) -> Value:
    q, *settings = widened.args
    assert q.data is not None
    if q.dtype.itemsize > 1 or q.shape[-2] % 2 or int(q.data.max()) - (low := int(q.data.min())) > 15:
        return widened.with_args([kept(q), *settings])
    nibbles = (q.data.astype(np.int16) - low).astype(np.uint8)
    levels = kept(ops.constant(nibbles[..., 0::2, :] | nibbles[..., 1::2, :] << 4), in_nibbles=True)
    return widened.with_args([ops.cast(levels, q.dtype) + low, *settings])


def _viewed_alike(view: Value, old: Value, new: Value) -> Value:
    return new if view is old else view.with_args([_viewed_alike(view.args[0], old, new)])


def _signed(q: Value, zero: Value) -> tuple[Value, Value | None]:
    """Levels in int8, and their zero unless that is 0."""
    if q.data is not None and zero.data is not None:
        centred = q.data.astype(np.int16) - zero.data
        if centred.min() >= -128 and centred.max() <= 127:
            return ops.constant(centred, int8), None
    middle = 128 * (q.dtype == dtypes.uint8)
    return ops.cast(ops.cast(q, int32) - middle, int8), ops.cast(zero, int32) - middle


def _along_depth(weights: Value, turn: Callable[[Value], Value], back: Callable[[Value], Value]) -> Value:
    """The tensor cores take bytes only so."""
    return back(kept(turn(weights))) if weights.is_constant else weights
