"""Composites of quantised tensors: an integer `q` stands for the real number `(q - zero) * scale`.

Scales and zeros broadcast against the tensor. Images are channels-last.
"""

from collections.abc import Sequence
from typing import Any

from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ShapeError
from mindcc.ir.operator import Composite, check_dtype, parameter
from mindcc.ir.ops.elementwise import absolute, cast, divide, equal, maximum, minimum, rint, where
from mindcc.ir.ops.layers import widen
from mindcc.ir.ops.linear import conv, matmul
from mindcc.ir.ops.movement import broadcasts_to, reshape, stack
from mindcc.ir.ops.reduction import reduce
from mindcc.ir.value import Value

BYTES = (dtypes.int8, dtypes.uint8)
LEVELS = (*BYTES, dtypes.int16, dtypes.uint16)
_LEAST_NORMAL = 2.0**-126


class Quantized(Composite[...]):
    """Files hold it as it is, never as its formula."""


class Widening(Quantized):
    """It leaves constant weights as small as they are, for a kernel to widen them in its registers."""

    def __call__(self, *args: Any, **attrs: Any) -> Value:
        if args[0].rank < 2 or not args[0].is_constant:
            return super().__call__(*args, **attrs)
        return Value(self, self.function(parameter(args[0].type), *args[1:], **attrs).type, args, attrs)


@Quantized
def quantize(x: Value, scale: Value, zero: Value) -> Value:
    """The nearest level, in the type of `zero`. Ties go to even, and NaN to the lowest level."""
    check_dtype("quantize", dtypes.FLOATS, x, scale)
    _check_fits("quantize", x, scale, zero)
    return _nearest_level(widen(x / scale), zero)


@Quantized
def requantize(total: Value, multiplier: Value, zero: Value) -> Value:
    """The level nearest to int32 sums times `multiplier`. With one float32 product, every target rounds it alike."""
    check_dtype("The sums of requantize", [dtypes.int32], total)
    _check_fits("requantize", total, multiplier, zero)
    return _nearest_level(cast(total, dtypes.float32) * multiplier, zero)


@Quantized
def round_blocks(x: Value, *, block: int) -> Value:
    """Each `block` of the last axis, rounded to 127 steps on either side of 0. Its greatest element sets the step."""
    check_dtype("round_blocks", [dtypes.float32], x)
    blocks = reshape(x, (*x.shape[:-1], x.shape[-1] // block, block))
    step = reduce(absolute(blocks), "maximum", -1) / 127
    return reshape(rint(blocks * where(step >= _LEAST_NORMAL, 1 / step, 0)) * step, x.shape)


@Widening
def dequantize(q: Value, scale: Value, zero: Value) -> Value:
    """The real numbers, in the type of `scale`."""
    check_dtype("dequantize", (*LEVELS, dtypes.int32), q, zero)
    check_dtype("The scale of dequantize", dtypes.FLOATS, scale)
    _check_fits("dequantize", q, scale, zero)
    wide = widen(scale)
    return cast(cast(_centred(q, zero), wide.dtype) * wide, scale.dtype)


@Widening
def widen_half(x: Value) -> Value:
    """Half floats as float32."""
    check_dtype("widen_half", dtypes.HALVES, x)
    return widen(x)


@Widening
def unpack_nibbles(packed: Value) -> Value:
    """Each byte of the last axis as two int8 numbers from -8 to 7: its low half, then its high half, less 8."""
    check_dtype("unpack_nibbles", [dtypes.uint8], packed)
    halves = stack([packed & 15, divide(packed, 16)], -1)
    return reshape(cast(halves, dtypes.int8) - 8, (*packed.shape[:-1], dims.product(halves.shape[-2:])))


@Quantized
def integer_matmul(a: Value, b: Value, a_zero: Value, b_zero: Value) -> Value:
    """`(a - a_zero) @ (b - b_zero)` of 8-bit matrices, in int32."""
    _check_bytes("integer_matmul", (a, a_zero), (b, b_zero))
    return matmul(_centred(a, a_zero), _centred(b, b_zero))


@Quantized
def integer_conv(
    x: Value,
    w: Value,
    x_zero: Value,
    w_zero: Value,
    *,
    strides: Sequence[int],
    padding: Sequence[Sequence[Dim]],
    dilations: Sequence[int],
    groups: int,
) -> Value:
    """`conv(x - x_zero, w - w_zero)` of 8-bit tensors, in int32."""
    _check_bytes("integer_conv", (x, x_zero), (w, w_zero))
    centred = _centred(x, x_zero), _centred(w, w_zero)
    return conv(*centred, strides=strides, padding=padding, dilations=dilations, groups=groups)


def _nearest_level(x: Value, zero: Value) -> Value:
    check_dtype("The zero point", LEVELS, zero)
    low, high = dtypes.extremes(zero.dtype)
    level = where(equal(x, x), rint(x) + cast(zero, x.dtype), low)
    return cast(minimum(maximum(level, low), high), zero.dtype)


def _centred(q: Value, zero: Value) -> Value:
    return cast(q, dtypes.int32) - cast(zero, dtypes.int32)


def _check_fits(name: str, x: Value, *others: Value) -> None:
    for other in others:
        if not broadcasts_to(other.shape, x.shape):
            raise ShapeError(f"In {name}, a scale or zero point of {other.type} does not suit {x.type}.")


def _check_bytes(name: str, *operands: tuple[Value, Value]) -> None:
    for q, zero in operands:
        check_dtype(name, BYTES, q, zero)
        _check_fits(name, q, zero)
