"""Hands integer products, depthwise convolutions and pools of 8-bit tensors to the tuned kernels."""

from functools import cache

import numpy as np

from mindcc.codegen import kernel_ops
from mindcc.codegen.kernel_ops import copy
from mindcc.codegen.multipliers import LEVELS, Multiplier
from mindcc.codegen.passes import integer_weights, operands, select
from mindcc.codegen.passes.qdq import WHOLE_FLOATS, is_per_column
from mindcc.codegen.quantized_ops import integer_contract, saturate
from mindcc.codegen.targets import Target
from mindcc.codegen.tiles import integer_panel_width, level_type
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import Array, float32, int32
from mindcc.ir.ops.quantization import BYTES
from mindcc.ir.rewrite import IsPrivate, Rule, rule
from mindcc.ir.value import Value

_MIDDLE = {dtypes.int8: 0, dtypes.uint8: 128}
ROWS_FOR_TILES = 4
_EXACT_DEPTH = WHOLE_FLOATS // (255 * 255)  # float32 sums so many products of levels without rounding
_Packed = tuple[Value, Value, int]  # what `integer_weights` makes, as constants


def rules(target: Target) -> tuple[Rule, ...]:
    selector = _Selector(target)
    return (
        rule(ops.integer_matmul)(selector.matmul),
        rule(ops.integer_conv)(selector.conv),
        sum_as_floats,
        start_from_bias,
        convert_sums,
        pool_levels,
    )


class _Selector:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.packed = cache(self.pack)  # weights that several layers share are stored once

    def matmul(self, value: Value, _: IsPrivate) -> Value | None:
        a, b, a_zero, b_zero = value.args
        if not (b.is_constant and b.rank >= 2 and b.size == dims.product(b.shape[-2:]) != 0 != a.size):
            return None
        if not (is_per_column(b_zero) and a_zero.shape[-1:] in ((), (1,)) and b_zero.is_constant):
            return None
        levels = ops.reshape(operands.with_adjacent_channels(a), (*value.shape[:-1], 1, a.shape[-1]))
        return self.product(levels, value.rank, b, a_zero, b_zero, 1)

    def conv(self, value: Value, _: IsPrivate) -> Value | None:
        (x, w, x_zero, w_zero), attrs = value.args, value.attrs
        if not (w.is_constant and w_zero.is_constant and is_per_column(w_zero) and x_zero.size == 1):
            return None
        if 0 in (x.size, w.size):
            return None
        groups, window = attrs["groups"], [int(size) for size in w.shape[:-2]]
        if w.shape[-2] == 1 and groups > 1 and (sums := self.depthwise(value)):
            return ops.cast(sums, int32)
        padded = ops.pad(operands.with_adjacent_channels(x), x_zero, widths=[(0, 0), *attrs["padding"], (0, 0)])
        patches = ops.windows(padded, window, attrs["strides"], attrs["dilations"])
        patches = ops.move_axis(ops.reshape(patches, (*patches.shape[:-1], groups, w.shape[-2])), -2, value.rank - 1)
        return self.product(patches, value.rank, w, ops.reshape(x_zero, ()), w_zero, groups)

    def depthwise(self, conv: Value) -> Value | None:
        x, w, x_zero, w_zero = conv.args
        if x_zero.data is None or dims.upper(dims.product(w.shape[:-1])) > _EXACT_DEPTH:
            return None
        weights = _centred(w, w_zero)
        is_small = self.target.saves_memory and _fits_int8(weights)
        return select.depthwise(
            conv, x, ops.constant(weights, dtypes.int8 if is_small else float32), x_zero.data.item()
        )

    def product(self, levels: Value, rank: int, w: Value, zero: Value, w_zero: Value, groups: int) -> Value:
        """The kernel multiplies the levels as they are, so what the zeros add is taken off again."""
        rows, columns = dims.upper(dims.product(levels.shape[: rank - 1])), int(w.shape[-1]) // groups
        width, multiplier = integer_panel_width(self.target, rows, columns), self.multiplier(w)
        (panels, order, risky), totals, rest = self.packed(w, w_zero, groups, width, multiplier.granule)
        bias = ops.constant(np.zeros((groups, int(panels.shape[1] * panels.shape[3])), int32))
        panels, multiplier = ops.with_rank(panels, rank + 3), multiplier if rows >= ROWS_FOR_TILES else LEVELS
        tables = [bias, order] if risky else [bias]
        sums = integer_contract(
            levels, panels, *tables, columns=columns, dtype=int32, multiplier=multiplier, risky=risky
        )
        seen_zero = ops.cast(zero, int32) + (_MIDDLE[level_type(self.target)] - _MIDDLE[levels.dtype])
        sums -= seen_zero * totals
        if rest is None:
            return sums
        ones = ops.full((*w.shape[:-1], groups), 1, dtypes.int8)
        level_sums = self.product(levels, rank, ones, zero, ops.scalar(0, dtypes.int8), groups)
        shares = ops.expand_dims(level_sums, -1) * ops.reshape(rest, (groups, columns))
        return sums + ops.reshape(shares, sums.shape)

    def multiplier(self, w: Value) -> Multiplier:
        """A matrix unit takes weights of which its granule wastes at most a half. `vdot` can read those too."""
        depth = int(dims.product(w.shape[:-1]))
        suitable = (x for x in self.target.multipliers if x.operand in BYTES and x.padded(depth) <= 2 * depth)
        return next(suitable, LEVELS)

    def pack(self, w: Value, zero: Value, groups: int, width: int, granule: int) -> tuple[_Packed, Value, Value | None]:
        """The packed weights and the columns' sums; and what each column's weights lack, if int8 is too small."""
        weights, rest = _centred(w, zero).reshape(-1, int(w.shape[-1])), None
        if not _fits_int8(weights):
            lack = np.minimum(weights.min(0) + 128, 0) + np.maximum(weights.max(0) - 127, 0)
            weights, rest = weights - lack, ops.constant(lack, int32)
        split = weights.astype(np.int8).reshape(len(weights), groups, -1).swapaxes(0, 1)
        panels, order, risky = integer_weights.pack(split, width, granule, self.target.pair_limit)
        return (ops.constant(panels), ops.constant(order), risky), ops.constant(weights.sum(0), int32), rest


@rule(ops.integer_matmul)
def sum_as_floats(value: Value, _: IsPrivate) -> Value | None:
    """A product of two activations goes to the float kernel, in runs that are short enough to be exact."""
    if min(x.rank for x in value.args[:2]) < 2:
        return None
    a, b = (
        ops.cast(q, float32) - ops.cast(zero, float32) for q, zero in zip(value.args[:2], value.args[2:], strict=True)
    )
    depth = a.shape[-1]
    if not depth or (dims.symbols(depth) and dims.upper(depth) > _EXACT_DEPTH):
        return None
    if dims.upper(depth) <= _EXACT_DEPTH:
        return ops.cast(a @ b, int32)
    runs = [(start, min(start + _EXACT_DEPTH, int(depth))) for start in range(0, int(depth), _EXACT_DEPTH)]
    first, *others = (ops.cast(ops.slice_axis(a, -1, *run) @ ops.slice_axis(b, -2, *run), int32) for run in runs)
    return sum(others, first)


@rule(ops.add, ops.subtract)
def start_from_bias(value: Value, is_private: IsPrivate) -> Value | None:
    sums, bias = value.args
    if sums.op is not integer_contract or sums.type != value.type or value.dtype != int32:
        return None
    if not (is_private(sums) and is_per_column(bias)):
        return None
    levels, panels, old, *order = sums.args
    columns = sums.attrs["columns"]
    bias = ops.reshape(ops.broadcast(ops.reshape(bias, (-1,)), sums.shape[-1:]), (old.shape[0], columns))
    bias = value.op(old, ops.pad(bias, widths=[(0, 0), (0, old.shape[1] - columns)]))
    return sums.with_args([levels, panels, copy(bias), *order])


@rule(ops.cast)
def convert_sums(value: Value, is_private: IsPrivate) -> Value | None:
    """Sums that are only wanted as floats never leave the vector registers as integers."""
    (sums,) = value.args
    if value.dtype != float32 or sums.dtype != int32:
        return None
    if sums.op is integer_contract and is_private(sums):
        return integer_contract(*sums.args, **{**sums.attrs, "dtype": float32})
    bias = None
    if sums.op is ops.add and sums.args[1].data is not None and (np.abs(sums.args[1].data / WHOLE_FLOATS) <= 1).all():
        sums, bias = sums.args
    match sums:
        case Value(ops.cast, (Value(kernel_ops.slide, (levels, *_)) as exact,)) if levels.dtype in BYTES:
            return exact if bias is None else exact + ops.cast(bias, float32)
    return None


@rule(ops.pool)
def pool_levels(value: Value, _: IsPrivate) -> Value | None:
    """The float kernel reads the levels themselves."""
    x, zero = value.args[0], 0.0
    if x.op is ops.subtract and x.dtype == float32 and (taken := x.args[1].data) is not None and taken.size == 1:
        x, zero = x.args[0], taken.item()
    if x.op is ops.cast and x.dtype == float32:
        x = x.args[0]
    elif value.attrs["combiner"] not in ("maximum", "minimum"):
        return None
    if x.dtype not in BYTES or x.size == 0 or zero % 1 or not select.can_slide(value, value.attrs["window"]):
        return None
    result = kernel_ops.slide(operands.with_adjacent_channels(x), shape=value.shape, zero=zero, **value.attrs)
    return result if value.dtype == float32 else saturate(result, value.dtype)


def _centred(w: Value, zero: Value) -> Array:
    assert w.data is not None and zero.data is not None
    return np.asarray(w.data.astype(np.int16) - zero.data.reshape(-1))


def _fits_int8(weights: Array) -> bool:
    return bool(weights.min() >= -128 and weights.max() <= 127)
