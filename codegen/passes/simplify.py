"""Algebra that removes work. Folding a scale into weights changes rounding, by about one unit in the last place."""

import numpy as np

from mindcc.codegen.indexing import base_of
from mindcc.ir import dtypes, ops
from mindcc.ir.operator import compact
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value

_GREATEST_DIVISOR = 2.0**100  # its reciprocal is still a normal number


@rule(ops.Elementwise)
def drop_broadcast(value: Value, _: IsPrivate) -> Value | None:
    """f(broadcast(x), y) == broadcast(f(x, y)): operands broadcast by themselves."""
    if not any(arg.op is ops.broadcast for arg in value.args):
        return None
    args = [arg.args[0] if arg.op is ops.broadcast else arg for arg in value.args]
    return ops.broadcast(value.with_args(args), value.shape)


@rule(ops.multiply)
def fold_scale_into_weights(value: Value, is_private: IsPrivate) -> Value | None:
    """(x @ w + b) * s == x @ (w * s) + b * s when s varies only by column. This is how batch norm disappears."""
    for operand, scale in (value.args, value.args[::-1]):
        product, bias = _split_bias(operand, is_private)
        if not (_is_frozen_product(product, is_private) and is_private(operand) and _is_per_column(scale, product)):
            continue
        x, weights = product.args
        scaled = weights * ops.reshape(scale, (-1,))
        if _is_finite(scaled):
            product = product.with_args([x, scaled])
            return product if bias is None else product + bias * scale
    return None


@rule(ops.add)
def merge_biases(value: Value, is_private: IsPrivate) -> Value | None:
    """(x @ w + a) + b == x @ w + (a + b)."""
    biased, shift = value.args
    product, bias = _split_bias(biased, is_private)
    if bias is not None and _is_frozen_product(product, is_private) and _is_per_column(shift, product):
        return product + (bias + shift)
    return None


@rule(ops.divide)
def scale_by_reciprocal(value: Value, _: IsPrivate) -> Value | None:
    """(q @ k) / c == (q @ k) * (1 / c). After a sum as short as attention's, a division would be much of the work."""
    product, divisor = value.args
    if product.op is not ops.matmul or value.dtype != dtypes.float32 or divisor.data is None or divisor.rank:
        return None
    return product * (1 / divisor) if 1 <= abs(divisor.data) <= _GREATEST_DIVISOR else None


@rule(ops.add)
def compute_mask_first(value: Value, _: IsPrivate) -> Value | None:
    """scores + mask == mask + scores. Arguments are computed in order, and an epilogue reads only what came before."""
    scores, mask = value.args
    product = scores.args[0] if scores.op in (ops.multiply, ops.divide) else scores
    is_computed = isinstance(base_of(mask).op, ops.Elementwise)
    return (
        mask + scores if product.op is ops.matmul and is_computed and mask.size != scores.size == value.size else None
    )


@rule(ops.cast)
def drop_round_trip(value: Value, _: IsPrivate) -> Value | None:
    """Widening a float loses nothing, so a cast that follows may as well start from the narrow one."""
    (wide,) = value.args
    if wide.op is ops.cast and wide.dtype == dtypes.float32 and wide.args[0].dtype in dtypes.HALVES:
        return ops.cast(wide.args[0], value.dtype)
    return None


def _split_bias(value: Value, is_private: IsPrivate) -> tuple[Value, Value | None]:
    match value:
        case Value(ops.add, (product, bias)) if is_private(value) and _is_per_column(bias, product):
            return product, bias
    return value, None


def _is_frozen_product(value: Value, is_private: IsPrivate) -> bool:
    if value.op not in (ops.conv, ops.matmul) or value.dtype != dtypes.float32:
        return False
    return value.args[1].is_constant and is_private(value) and is_private(value.args[1])


def _is_per_column(operand: Value, product: Value) -> bool:
    fits = operand.size == 1 or (product.rank > 0 and operand.size == operand.shape[-1] == product.shape[-1])
    return operand.is_constant and fits and operand.rank <= product.rank and _is_finite(operand)


def _is_finite(value: Value) -> bool:
    return value.data is not None and bool(np.isfinite(compact(value.data)).all())


RULES = (
    drop_broadcast,
    drop_round_trip,
    fold_scale_into_weights,
    merge_biases,
    scale_by_reciprocal,
    compute_mask_first,
)
