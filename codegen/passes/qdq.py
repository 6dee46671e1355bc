"""Turns float operators between `dequantize` and `quantize` into integer ones.

What comes out has one meaning on every target: exact sums, and then float32 operations that are each rounded. It
differs from what went in by the rounding of the scales, which now and then moves a result to the next level.
"""

from collections.abc import Callable

import numpy as np

from mindcc.codegen.indexing import matching_axes
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.ops.layers import at_least, at_most
from mindcc.ir.ops.quantization import BYTES
from mindcc.ir.rewrite import IsPrivate, Rule, rule
from mindcc.ir.value import Value

WHOLE_FLOATS = 1 << 24  # float32 holds every integer up to here
_LARGEST_BIAS = 1 << 29
_LONGEST_SUM = (1 << 30) // (255 * 255)  # which, with a bias, stays within int32 whatever its terms
_DEEPEST = 6  # operators between a `quantize` and the `dequantize`s whose scales it divides


def rules(rounds_biases: bool = False) -> tuple[Rule, ...]:
    """Unless it `rounds_biases`, a bias joins the integer sums only if it is a multiple of their scale already."""
    add_bias = rule(ops.add)(lambda value, is_private: _add_bias(value, is_private, rounds_biases))
    return (
        inline_clip,
        view_levels,
        multiply_levels,
        add_bias,
        combine_levels,
        quantize_earlier,
        drop_clip,
        divide_scales,
        keep_levels,
    )


@rule(ops.relu, at_least, at_most)
def inline_clip(value: Value, _: IsPrivate) -> Value:
    return value.op.function(*value.args)


@rule(ops.transpose, ops.reshape)
def view_levels(value: Value, _: IsPrivate) -> Value | None:
    """view(dequantize(q)) == dequantize(view(q))."""
    (source,) = value.args
    if source.op is not ops.dequantize or source.size == 0:
        return None
    q, *settings = source.args
    viewed = [ops.reshape(x, ()) if x.size == 1 else _same_view(value, ops.with_rank(x, q.rank)) for x in settings]
    return None if None in viewed else ops.dequantize(value.with_args([q]), *viewed)


@rule(ops.matmul, ops.conv)
def multiply_levels(value: Value, _: IsPrivate) -> Value | None:
    """dequantize(a) @ dequantize(b) == dequantize(a @ b), unless a scale varies along the depth."""
    if value.dtype != dtypes.float32 or not all(map(_is_bytes, value.args)):
        return None
    (a, a_scale, a_zero), (b, b_scale, b_zero) = (arg.args for arg in value.args)
    depth = dims.upper(b.shape[-2] if value.op is ops.matmul else dims.product(b.shape[:-1]))
    if not (a_scale.size == a_zero.size == 1 and is_per_column(b_scale) and is_per_column(b_zero)):
        return None
    if depth > _LONGEST_SUM:
        return None
    product = ops.integer_matmul if value.op is ops.matmul else ops.integer_conv
    total = product(a, b, ops.reshape(a_zero, ()), ops.reshape(b_zero, (-1,)), **value.attrs)
    return ops.dequantize(total, ops.reshape(a_scale, ()) * ops.reshape(b_scale, (-1,)), ops.scalar(0, dtypes.int32))


def _add_bias(value: Value, is_private: IsPrivate, rounds: bool) -> Value | None:
    """dequantize(total) + b == dequantize(total + b / scale)."""
    for sums, bias in (value.args, value.args[::-1]):
        if sums.op is not ops.dequantize or sums.shape != value.shape or not is_private(sums):
            continue
        total, scale, zero = sums.args
        if not _is_product(total) or bias.data is None or scale.data is None or bias.size != max(bias.shape, default=1):
            continue
        with np.errstate(all="ignore"):
            steps = bias.data.astype(np.float64) / scale.data
        is_on_grid = rounds or np.allclose(steps, np.rint(steps), rtol=5e-7, atol=0)
        if is_on_grid and (np.abs(steps) < _LARGEST_BIAS).all():
            return ops.dequantize(total + ops.constant(np.rint(steps), dtypes.int32), scale, zero)
    return None


@rule(ops.pool, ops.reduce)
def combine_levels(value: Value, _: IsPrivate) -> Value | None:
    """The largest number has the largest level. A sum of levels is exact, in whatever order it is taken."""
    (x,) = value.args
    if not _is_bytes(x) or x.dtype != dtypes.float32 or not (scale := _positive_number(x.args[1])):
        return None
    q, zero = x.args[::2]
    if is_max_pool(value) and zero.size == 1:
        return ops.dequantize(value.with_args([q]), *x.args[1:])
    if value.attrs["combiner"] == "add" and scale != 1:
        return value.with_args([ops.dequantize(q, ops.scalar(1, x.dtype), zero)]) * scale
    return None


@rule(ops.quantize)
def quantize_earlier(value: Value, is_private: IsPrivate) -> Value | None:
    """Rounding keeps the order of numbers, so it can come before a maximum. Then less is stored."""
    x, scale, zero = value.args
    if not (x.op in (ops.transpose, ops.reshape) or is_max_pool(x)) or not is_private(x):
        return None
    if not _positive_number(scale) or zero.size != 1:
        return None
    return x.with_args([ops.quantize(x.args[0], ops.reshape(scale, ()), ops.reshape(zero, ()))])


@rule(ops.quantize)
def drop_clip(value: Value, _: IsPrivate) -> Value | None:
    """A ReLU does nothing that saturation does not, if 0 is the lowest level."""
    x, scale, zero = value.args
    if x.op not in (ops.maximum, ops.minimum) or x.args[0].shape != x.shape or not _positive_number(scale):
        return None
    if (bound := x.args[1].data) is None or not (bound.size == zero.size == 1 and zero.is_constant):
        return None
    level = ops.quantize(*(ops.reshape(arg, ()) for arg in (x.args[1], scale, zero)))
    is_idle = level.data == dtypes.extremes(zero.dtype)[x.op is ops.minimum]
    return ops.quantize(x.args[0], scale, zero) if is_idle and not np.isnan(bound).any() else None


@rule(ops.quantize)
def divide_scales(value: Value, is_private: IsPrivate) -> Value | None:
    """quantize(f(dequantize(q, s)), t) == quantize(f(dequantize(q, s / t)), 1), where f(x) / t == f(x / t)."""
    x, scale, zero = value.args
    if x.dtype != dtypes.float32 or (number := _positive_number(scale)) in (None, 1):
        return None
    divided = _divided(x, lambda factor: factor / number, is_private, _DEEPEST)
    return divided and ops.quantize(divided, ops.scalar(1, x.dtype), zero)


@rule(ops.quantize)
def keep_levels(value: Value, _: IsPrivate) -> Value | None:
    x, scale, zero = value.args
    if not _is_bytes(x) or not _positive_number(scale) == _positive_number(x.args[1]) == 1:
        return None
    q, old_zero = x.args[::2]
    is_same = zero.data is not None and old_zero.data is not None and (zero.data == old_zero.data).all()
    return q if is_same and q.dtype == value.dtype else None


def is_per_column(setting: Value) -> bool:
    return setting.size == 1 or setting.size == setting.shape[-1]


def _divided(x: Value, divide: Callable[[Value], Value], is_private: IsPrivate, depth: int) -> Value | None:
    """`x`, with each of its scales divided, if that divides `x` itself and computes nothing twice."""
    if x.is_constant:
        return divide(x)
    if x.op is ops.dequantize:
        return ops.dequantize(x.args[0], divide(x.args[1]), x.args[2]) if x.args[1].is_constant else None
    if not depth or not is_private(x):
        return None
    if x.op in (ops.multiply, ops.divide) and x.args[1].is_constant and _follows_levels(x.args[0]):
        inner = _divided(x.args[0], divide, is_private, depth - 1)
        factor = x.args[1] if x.op is ops.multiply else 1 / x.args[1]
        return x.with_args([inner, x.args[1]]) if inner else x.args[0] * divide(factor)
    if x.op not in (ops.add, ops.subtract, ops.maximum, ops.minimum, ops.transpose, ops.reshape):
        return None
    parts = [part for arg in x.args if (part := _divided(arg, divide, is_private, depth - 1))]
    return x.with_args(parts) if len(parts) == len(x.args) else None


def _follows_levels(x: Value) -> bool:
    while x.op in (ops.multiply, ops.divide, ops.transpose, ops.reshape, ops.reduce, ops.pool):
        x = x.args[0]
    return x.op is ops.dequantize


def _same_view(view: Value, setting: Value) -> Value | None:
    """A scale or a zero that broadcasts against the argument of `view`, in a shape that does against `view`."""
    if view.op is ops.transpose:
        return view.with_args([setting])
    shape: list[Dim] = []
    for ours, theirs in matching_axes(view.shape, view.args[0].shape):
        part: Shape = setting.shape[theirs]
        if dims.product(part) != 1 and part != view.args[0].shape[theirs]:
            return None
        shape += view.shape[ours] if dims.product(part) != 1 else [1] * len(view.shape[ours])
    return ops.reshape(setting, shape)


def _is_bytes(x: Value) -> bool:
    return x.op is ops.dequantize and x.args[0].dtype in BYTES


def _is_product(total: Value) -> bool:
    while total.op in (ops.transpose, ops.reshape):
        total = total.args[0]
    return total.op in (ops.integer_matmul, ops.integer_conv)


def is_max_pool(value: Value) -> bool:
    """One that has no window of padding alone, whose maximum would be no level."""
    if value.op is not ops.pool or value.attrs["combiner"] != "maximum" or set(value.attrs["dilations"]) != {1}:
        return False
    sides = zip(value.attrs["padding"], value.attrs["window"], strict=True)
    return all(dims.upper(width) < size for widths, size in sides for width in widths)


def _positive_number(scale: Value) -> float | None:
    number = float(scale.data.item()) if scale.data is not None and scale.size == 1 else 0.0
    return number if 0 < number < np.inf else None
