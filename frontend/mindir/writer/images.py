"""Convolutions and pools. MindSpore's are channels-first: the transposes around them cancel those of the front end."""

import math
from collections.abc import Sequence
from typing import Any

from mindcc.codegen.passes.generic import conv_as_sum
from mindcc.frontend.mindir.writer.dialect import call, is_call, noted
from mindcc.frontend.mindir.writer.elementwise import widened
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.windows import Window
from mindcc.ir.operator import mentions_symbols
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value

_NATIVE = (dtypes.float16, dtypes.float32)


@rule(ops.conv)
def conv(value: Value, is_private: IsPrivate) -> Value | None:
    (x, w), groups = value.args, value.attrs["groups"]
    if value.dtype == dtypes.bfloat16:
        return widened(value, value.dtype)
    if value.dtype not in _NATIVE or value.rank > 5 or mentions_symbols(w.shape):
        return noted(value, conv_as_sum.function(value, is_private) or value)
    image, window = ops.channels_first(x), _window(value, w.shape[:-2])
    padded, planar = _planar(image), _planar_window(window)
    needs_note = value.rank == 3
    if mentions_symbols(planar.padding) and not _is_same(planar, padded.shape[2:]):
        padded, planar, needs_note = *_pad_first(padded, planar, 0), True
    result = call(
        "Conv3D" if value.rank == 5 else "Conv2D",
        _planar(ops.channels_first(value)).type,
        padded,
        _planar(_filters_first(w)),
        **_conv_attributes(planar, w.shape[-1], groups),
    )
    result = ops.reshape(result, ops.channels_first(value).shape)
    return ops.channels_last(noted(value, result, image) if needs_note else result)


@rule(ops.conv_input_grad)
def conv_input_grad(value: Value, _: IsPrivate) -> Value | None:
    grad, w = value.args
    if not (window := _gradient_window(value, value, w, grad)):
        return None
    type, attributes = (
        _planar(ops.channels_first(value)).type,
        _conv_attributes(window, w.shape[-1], value.attrs["groups"]),
    )
    image = ops.channels_first(grad)
    result = call("Conv2DBackpropInput", type, _planar(image), _planar(_filters_first(w)), type.shape, **attributes)
    result = ops.reshape(result, ops.channels_first(value).shape)
    return ops.channels_last(noted(value, result, image) if value.rank == 3 else result)


@rule(ops.conv_weight_grad)
def conv_weight_grad(value: Value, _: IsPrivate) -> Value | None:
    x, grad = value.args
    if value.rank != 4 or not (window := _gradient_window(value, x, value, grad)):
        return None
    type, attributes = (
        _filters_first(value).type,
        _conv_attributes(window, value.shape[-1], value.attrs["groups"]),
    )
    result = call(
        "Conv2DBackpropFilter", type, ops.channels_first(grad), ops.channels_first(x), type.shape, **attributes
    )
    return ops.transpose(result, (2, 3, 1, 0))


def _gradient_window(value: Value, x: Value, w: Value, grad: Value) -> Window | None:
    """The window, if MindSpore has the gradients of a convolution of `x` by `w` that gives the shape of `grad`."""
    if value.dtype not in _NATIVE or value.rank > 4 or mentions_symbols((w.shape, value.attrs["padding"])):
        return None
    try:
        window = _window(value, w.shape[:-2])
        return _planar_window(window) if window.places(x.shape[1:-1]) == grad.shape[1:-1] else None
    except ShapeError:  # negative padding, or an image that is smaller than the window
        return None


def _conv_attributes(window: Window, filters: Dim, groups: int) -> dict[str, Any]:
    rank = len(window.sizes)
    widths = tuple(width for pair in window.padding for width in pair)
    pad_mode = "same" if mentions_symbols(widths) else "pad" if any(widths) else "valid"
    widths = (0,) * len(widths) if pad_mode == "same" else widths
    attributes = {"kernel_size": window.sizes, "mode": 1, "out_channel": filters, "group": groups, "groups": groups}
    attributes |= {"pad_mode": pad_mode, "pad": widths, "pad_list": widths, "format": "NCDHW" if rank == 3 else "NCHW"}
    strides, dilations = (1, 1, *window.strides), (1, 1, *window.dilations)
    if rank == 3:
        return attributes | {"strides": strides, "dilations": dilations, "offset_x": 0}
    return attributes | {"stride": strides, "dilation": dilations}


@rule(ops.pool)
def pool(value: Value, _: IsPrivate) -> Value | None:
    combiner, sizes = value.attrs["combiner"], value.attrs["window"]
    is_cropped = any(dims.bounds(width)[0] < 0 for pair in value.attrs["padding"] for width in pair)
    if value.dtype not in _NATIVE or combiner not in ("add", "maximum") or value.rank > 4 or is_cropped:
        return None
    if set(value.attrs["dilations"]) != {1}:
        return None
    image, window = ops.channels_first(value.args[0]), _planar_window(_window(value, sizes))
    padded, type = _planar(image), _planar(ops.channels_first(value)).type
    is_padded = any(pair != (0, 0) for pair in window.padding)
    is_same = is_padded and combiner == "maximum" and _is_same(window, padded.shape[2:])
    if not is_same:
        padded, window = _pad_first(padded, window, ops.identity(combiner, value.dtype))
    if combiner == "maximum":
        settings = {"kernel_size": (1, 1, *window.sizes), "strides": (1, 1, *window.strides), "format": "NCHW"}
        result = call("MaxPool", type, padded, pad_mode="SAME" if is_same else "VALID", **settings)
    else:
        result = call("AvgPool", type, padded, window.sizes, window.strides, 2, 0) * math.prod(sizes)
    result = ops.reshape(result, ops.channels_first(value).shape)
    return ops.channels_last(noted(value, result, image) if value.rank == 3 or is_padded != is_same else result)


@rule(ops.multiply)
def average_pool(value: Value, _: IsPrivate) -> Value | None:
    """(average * n) * (1 / n) == average. Our average is a sum that is scaled, and MindSpore has only the average."""
    match value.args:
        case (total, share) if is_call(total, "Mul") and is_call(total.args[0], "AvgPool") and share.rank == 0:
            average, count = total.args
            if share.data is not None and share.data == (1 / count).data:
                return average
    return None


def _window(value: Value, sizes: Sequence[Dim]) -> Window:
    settings = value.attrs
    return Window(tuple(map(int, sizes)), tuple(settings["strides"]), tuple(settings["dilations"]), settings["padding"])


def _is_same(window: Window, image: Shape) -> bool:
    return window.padding == window.padded_same(image).padding


def _pad_first(x: Value, window: Window, fill: float) -> tuple[Value, Window]:
    unpadded = Window(window.sizes, window.strides, window.dilations, ((0, 0),) * len(window.sizes))
    return ops.pad(x, fill, widths=[(0, 0), (0, 0), *window.padding]), unpadded


def _planar(x: Value) -> Value:
    """A sequence as an image of one row."""
    return ops.expand_dims(x, 2) if x.rank == 3 else x


def _planar_window(window: Window) -> Window:
    if len(window.sizes) > 1:
        return window
    return Window((1, *window.sizes), (1, *window.strides), (1, *window.dilations), ((0, 0), *window.padding))


def _filters_first(w: Value) -> Value:
    return ops.transpose(w, (-1, -2, *range(w.rank - 2)))


RULES = (conv, conv_input_grad, conv_weight_grad, pool, average_pool)
