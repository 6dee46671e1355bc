"""Quantised operators: the standard's, and those that ONNX Runtime's quantiser writes beside them."""

from collections.abc import Callable, Sequence
from typing import Literal

from mindcc.frontend.onnx.operators import activations, images, recurrent
from mindcc.frontend.onnx.operators.arguments import Fixed, Floats, Ints, Texts
from mindcc.frontend.onnx.operators.images import AutoPad, window_of
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ModelError
from mindcc.ir.formulas import quantization
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.formulas.finiteness import without_nan
from mindcc.ir.formulas.normalization import channel_affine
from mindcc.ir.formulas.quantization import dequantize, quantize, requantize
from mindcc.ir.value import Value


@translates("QuantizeLinear", "com.microsoft.QuantizeLinear")
def quantize_linear(
    x: Value,
    scale: Fixed,
    zero: Fixed | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: DType = dtypes.uint8,
    precision: DType | None = None,
    saturate: bool = True,
) -> Value:
    """`saturate` concerns only floats of 8 bits. The standard has a level for each infinity, and none for NaN."""
    dtype = precision or (scale.dtype if scale.dtype in dtypes.FLOATS else dtypes.float32)
    return quantize(without_nan(ops.cast(x, dtype)), ops.cast(scale, dtype), zero, axis, block_size, output_dtype)


@translates("DequantizeLinear", "com.microsoft.DequantizeLinear")
def dequantize_linear(
    x: Value,
    scale: Fixed,
    zero: Fixed | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: DType | None = None,
) -> Value:
    return dequantize(x, ops.cast(scale, output_dtype or scale.dtype), zero, axis, block_size)


@translates("DynamicQuantizeLinear")
def dynamic_quantize(x: Value) -> tuple[Value, Value, Value]:
    return quantization.dynamic_quantize(x)


@translates("MatMulInteger")
def integer_matmul(a: Value, b: Value, a_zero: Fixed | None = None, b_zero: Fixed | None = None) -> Value:
    return quantization.integer_matmul(a, b, a_zero, b_zero)


@translates("com.microsoft.MatMulIntegerToFloat")
def integer_product(
    a: Value,
    b: Value,
    a_scale: Fixed,
    b_scale: Fixed,
    a_zero: Fixed | None = None,
    b_zero: Fixed | None = None,
    bias: Value | None = None,
) -> Value:
    sums = quantization.integer_matmul(a, b, a_zero, b_zero)
    product = ops.cast(sums, a_scale.dtype) * (_lone(a_scale) * _lone(b_scale))
    return product + bias if bias else product


@translates("com.microsoft.DynamicQuantizeMatMul")
def dynamic_product(
    a: Value, b: Value, b_scale: Fixed, b_zero: Fixed | None = None, bias: Value | None = None
) -> Value:
    levels, scale, zero = quantization.dynamic_quantize(a)
    return integer_product(levels, b, scale, b_scale, zero, b_zero, bias)


@translates("com.microsoft.DynamicQuantizeLSTM")
def quantized_lstm(
    x: Value,
    w: Value,
    r: Value,
    b: Value | None,
    lengths: Value | None,
    hidden: Value | None,
    memory: Value | None,
    peepholes: Value | None,
    w_scale: Fixed,
    w_zero: Fixed,
    r_scale: Fixed,
    r_zero: Fixed,
    *,
    input_forget: bool = False,
    hidden_size: int = 0,
    direction: recurrent.Direction = "forward",
    clip: float | None = None,
    activations: Texts = (),
    activation_alpha: Floats = (),
    activation_beta: Floats = (),
) -> Sequence[Value]:
    """The whole input, and the hidden state of each step, are rounded to 8 bits over their own range."""

    def rounded(values: Value) -> Value:
        levels, scale, zero = quantization.dynamic_quantize(values)
        return (ops.cast(levels, values.dtype) - ops.cast(zero, values.dtype)) * scale

    def weights(levels: Value, scale: Value, zero: Value) -> Value:
        check_rank("Each weight", levels, 3)
        scale, zero = (ops.reshape(x, (levels.shape[0], 1, -1)) for x in (scale, zero))
        return ops.swap_axes(ops.dequantize.function(levels, scale, zero), 1, 2)

    w, r = weights(w, w_scale, w_zero), weights(r, r_scale, r_zero)
    named = activations, activation_alpha, activation_beta
    cells = recurrent.lstm_cells(x, w, r, b, peepholes, input_forget, direction, clip, named)
    return recurrent.layer(cells, x, [hidden, memory], lengths, direction, 0, rounded)


@translates("QLinearMatMul", widens=True)
def quantized_matmul(
    a: Value, a_scale: Fixed, a_zero: Fixed, b: Value, b_scale: Fixed, b_zero: Fixed, scale: Fixed, zero: Fixed
) -> Value:
    multiplier = _by_row(a_scale) * _lone(b_scale) / _by_row(scale)
    return requantize(quantization.integer_matmul(a, b, a_zero, b_zero), multiplier, _by_row(zero))


@translates("ConvInteger")
def integer_conv(
    x: Value,
    weight: Value,
    x_zero: Fixed | None = None,
    weight_zero: Fixed | None = None,
    *,
    kernel_shape: Ints = (),
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    auto_pad: AutoPad = "NOTSET",
    group: int = 1,
) -> Value:
    window = window_of(x.shape[2:], kernel_shape or weight.shape[2:], strides, dilations, pads, auto_pad)
    return quantization.integer_convolve(x, weight, x_zero, weight_zero, window, group)


@translates("QLinearConv")
def quantized_conv(
    x: Value,
    x_scale: Fixed,
    x_zero: Fixed,
    weight: Value,
    weight_scale: Fixed,
    weight_zero: Fixed,
    scale: Fixed,
    zero: Fixed,
    bias: Value | None = None,
    *,
    kernel_shape: Ints = (),
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    auto_pad: AutoPad = "NOTSET",
    group: int = 1,
) -> Value:
    window = window_of(x.shape[2:], kernel_shape or weight.shape[2:], strides, dilations, pads, auto_pad)
    total = ops.channels_last(quantization.integer_convolve(x, weight, x_zero, weight_zero, window, group))
    multiplier = ops.reshape(x_scale, ()) * _lone(weight_scale) / ops.reshape(scale, ())
    return ops.channels_first(requantize(channel_affine(total, None, bias, -1), multiplier, ops.reshape(zero, ())))


@translates("com.microsoft.QGemm")
def quantized_gemm(
    a: Value,
    a_scale: Fixed,
    a_zero: Fixed,
    b: Value,
    b_scale: Fixed,
    b_zero: Fixed,
    bias: Value | None = None,
    scale: Fixed | None = None,
    zero: Fixed | None = None,
    *,
    alpha: float = 1,
    transA: bool = False,
    transB: bool = False,
) -> Value:
    """Without a scale, its result stays in floats."""
    check_rank("Each factor", a, 2)
    check_rank("Each factor", b, 2)
    total = quantization.integer_matmul(ops.swap_axes(a, 0, transA), ops.swap_axes(b, 0, transB), a_zero, b_zero)
    total, multiplier = total + bias if bias else total, _lone(a_scale) * _lone(b_scale) * alpha
    if scale is None:
        return ops.cast(total, multiplier.dtype) * multiplier
    return requantize(total, multiplier / _lone(scale), _lone(zero) if zero else ops.scalar(0, a.dtype))


def _binary(function: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    def entry(
        a: Value,
        a_scale: Fixed,
        a_zero: Fixed | None,
        b: Value,
        b_scale: Fixed,
        b_zero: Fixed | None,
        scale: Fixed,
        zero: Fixed | None,
    ) -> Value:
        return quantize(
            function(dequantize(a, a_scale, a_zero), dequantize(b, b_scale, b_zero)), scale, zero, dtype=a.dtype
        )

    return entry


translates("com.microsoft.QLinearAdd")(_binary(ops.add))
translates("com.microsoft.QLinearMul")(_binary(ops.multiply))


@translates("com.microsoft.QLinearSigmoid")
def quantized_sigmoid(x: Value, x_scale: Fixed, x_zero: Fixed | None, scale: Fixed, zero: Fixed | None) -> Value:
    return quantize(ops.sigmoid(dequantize(x, x_scale, x_zero)), scale, zero, dtype=x.dtype)


@translates("com.microsoft.QLinearLeakyRelu")
def quantized_leaky_relu(
    x: Value, x_scale: Fixed, x_zero: Fixed | None, scale: Fixed, zero: Fixed | None, *, alpha: float = 0.01
) -> Value:
    return quantize(activations.leaky_relu(dequantize(x, x_scale, x_zero), alpha=alpha), scale, zero, dtype=x.dtype)


@translates("com.microsoft.QLinearSoftmax")
def quantized_softmax(
    x: Value, x_scale: Fixed, x_zero: Fixed | None, scale: Fixed, zero: Fixed | None, *, axis: int = -1, opset: int
) -> Value:
    """Its own attribute `opset` is that of the Softmax that it replaces, and so the model's."""
    return quantize(
        activations.softmax(dequantize(x, x_scale, x_zero), axis=axis, opset=opset), scale, zero, dtype=x.dtype
    )


@translates("com.microsoft.QLinearWhere")
def quantized_where(
    condition: Value,
    a: Value,
    a_scale: Fixed,
    a_zero: Fixed,
    b: Value,
    b_scale: Fixed,
    b_zero: Fixed,
    scale: Fixed,
    zero: Fixed,
) -> Value:
    return quantize(ops.where(condition, dequantize(a, a_scale, a_zero), dequantize(b, b_scale, b_zero)), scale, zero)


@translates("com.microsoft.QLinearGlobalAveragePool")
def quantized_global_pool(
    x: Value, x_scale: Fixed, x_zero: Fixed, scale: Fixed, zero: Fixed, *, channels_last: Literal[0] = 0
) -> Value:
    return quantize(images.global_average_pool(dequantize(x, x_scale, x_zero)), scale, zero)


@translates("com.microsoft.QLinearAveragePool")
def quantized_average_pool(
    x: Value,
    x_scale: Fixed,
    x_zero: Fixed | None,
    scale: Fixed,
    zero: Fixed | None,
    *,
    kernel_shape: Ints,
    strides: Ints = (),
    pads: Ints = (),
    auto_pad: AutoPad = "NOTSET",
    ceil_mode: bool = False,
    count_include_pad: bool = False,
    channels_last: Literal[0] = 0,
) -> Value:
    pooled = images.average_pool(
        dequantize(x, x_scale, x_zero),
        kernel_shape=kernel_shape,
        strides=strides,
        pads=pads,
        auto_pad=auto_pad,
        ceil_mode=ceil_mode,
        count_include_pad=count_include_pad,
    )
    return quantize(pooled, scale, zero, dtype=x.dtype)


@translates("com.microsoft.QLinearConcat")
def quantized_concat(scale: Fixed, zero: Fixed, *parts: Value, axis: int) -> Value:
    if len(parts) % 3:
        raise ModelError("Each part needs a scale and a zero point.")
    levels = (quantize(x, scale, zero) for x in map(dequantize, parts[::3], parts[1::3], parts[2::3]))
    return ops.concat(*levels, axis=axis)


def _lone(setting: Value) -> Value:
    return ops.reshape(setting, ()) if setting.size == 1 else setting


def _by_row(setting: Value) -> Value:
    return ops.expand_dims(setting, 1) if _lone(setting).rank == 1 else _lone(setting)
