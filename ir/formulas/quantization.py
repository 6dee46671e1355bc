"""Quantised tensors and their products. A missing zero point is 0. Images are channels-first."""

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas.checks import check_positive, check_rank, check_shape
from mindcc.ir.formulas.convolution import filters_last
from mindcc.ir.formulas.windows import Window
from mindcc.ir.operator import axis_index, replace_at
from mindcc.ir.ops import quantization
from mindcc.ir.ops.quantization import requantize as requantize
from mindcc.ir.value import Value


def quantize(
    x: Value, scale: Value, zero: Value | None, axis: int = 1, block: int = 0, dtype: DType = dtypes.uint8
) -> Value:
    """The scale and the zero are one number, one for each index of `axis`, or one for each `block` along it."""
    zero = _or_zero(zero, dtype)
    return quantization.quantize(x, _spread(scale, x, axis, block), _spread(zero, x, axis, block))


def dequantize(q: Value, scale: Value, zero: Value | None, axis: int = 1, block: int = 0) -> Value:
    """The inverse of `quantize`."""
    zero = _or_zero(zero, q.dtype)
    if block > 0 and scale.size != 1 and q.shape[axis_index(axis, q.rank)] % block == 0:
        axis = axis_index(axis, q.rank)
        blocks = ops.reshape(q, replace_at(q.shape, axis, q.shape[axis] // block, block))
        scale, zero = (ops.reshape(x, ()) if x.size == 1 else ops.expand_dims(x, axis + 1) for x in (scale, zero))
        return ops.reshape(quantization.dequantize(blocks, scale, zero), q.shape)
    return quantization.dequantize(q, _spread(scale, q, axis, block), _spread(zero, q, axis, block))


def dynamic_quantize(x: Value) -> tuple[Value, Value, Value]:
    """`x` as uint8 over its own range, widened to hold 0; with the scale and the zero."""
    low = ops.minimum(ops.combine(x, "minimum", None), 0)
    high = ops.maximum(ops.combine(x, "maximum", None), 0)
    scale = ops.where(ops.equal(low, high), 1, (high - low) / 255)
    zero = quantization.quantize(-low, scale, ops.scalar(0, dtypes.uint8))
    return quantization.quantize(x, scale, zero), scale, zero


def integer_matmul(a: Value, b: Value, a_zero: Value | None = None, b_zero: Value | None = None) -> Value:
    """`(a - a_zero) @ (b - b_zero)` in int32. A zero of rank 1 goes with the rows of `a`, or the columns of `b`."""
    a_zero, b_zero = _or_zero(a_zero, a.dtype), _or_zero(b_zero, b.dtype)
    return quantization.integer_matmul(a, b, ops.expand_dims(a_zero, 1) if a_zero.rank == 1 else a_zero, b_zero)


def integer_convolve(
    x: Value, weight: Value, x_zero: Value | None, weight_zero: Value | None, window: Window, groups: int
) -> Value:
    """`convolve(x - x_zero, weight - weight_zero)` in int32. The weights may have a zero for each filter."""
    window.image_of(x)
    x_zero, weight_zero = _or_zero(x_zero, x.dtype), _or_zero(weight_zero, weight.dtype)
    check_rank("The zero point of the input", x_zero, 0)
    check_rank("The zero point of the weight", weight_zero, 0, 1)
    total = quantization.integer_conv(
        ops.channels_last(x),
        filters_last(weight, window),
        x_zero,
        weight_zero,
        strides=window.strides,
        padding=window.padding,
        dilations=window.dilations,
        groups=groups,
    )
    return ops.channels_first(total)


def _or_zero(zero: Value | None, dtype: DType) -> Value:
    if zero is None:
        return ops.scalar(0, dtype)
    return ops.reshape(zero, ()) if zero.size == 1 else zero


def _spread(setting: Value, x: Value, axis: int, block: int) -> Value:
    """A scale or a zero in a shape that broadcasts against `x`."""
    if setting.size == 1:
        return ops.reshape(setting, ())
    axis = axis_index(axis, x.rank)
    if not block:
        check_shape("A scale or zero point", setting, (x.shape[axis],))
        return ops.along(setting, axis, x.rank)
    check_positive("The block size", block)
    check_shape("A scale or zero point", setting, replace_at(x.shape, axis, dims.ceil_div(x.shape[axis], block)))
    return ops.take(setting, ops.divide(ops.iota(length=x.shape[axis]), block), axis)
