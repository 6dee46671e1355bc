"""Turns a convolution into a cheaper one, by grouping the taps of its rows in another way."""

from collections.abc import Callable
from functools import cache, reduce

from mindcc.codegen import tiles
from mindcc.codegen.passes import operands
from mindcc.codegen.targets import Target
from mindcc.ir import dims, ops
from mindcc.ir.value import Value

_MOST_ADDED_TAPS = 16
_ADDING_CYCLES = 3  # to store a vector of one tap's results, and to add it
_MARGIN = 0.8  # the parts also need memory


class Taps:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.threes, self.spread = cache(_threes), cache(_spread)  # shared weights stay shared

    def in_threes(self, conv: Value, by_winograd: Callable[[Value, Value], Value | None]) -> Value | None:
        """A line is an image with a column for each phase of the dilation, and each three taps are further channels.

        Taps that are left over are added directly: a zero in their place would carry a NaN beyond its windows.
        """
        if not self.is_plain(conv):
            return None
        (x, w), attrs = conv.args, conv.attrs
        (taps, channels, filters), (batch, length, _) = map(int, w.shape), conv.shape
        (parts, rest), (step,), ((before, after),) = divmod(taps, 3), attrs["dilations"], attrs["padding"]
        if not parts or (parts > 1 and any(channels % each.lanes for each in self.target.instruction_sets)):
            return None
        rows, (threes, last_taps) = dims.ceil_div(length, step), self.threes(w)
        widths = [(0, 0), (before, after + rows * step - length), (0, 0)]
        padded = ops.pad(ops.widen(operands.with_adjacent_channels(x)), widths=widths)
        image = ops.reshape(padded, (batch, rows + taps - 1, step, channels))
        image = ops.windows(ops.narrow(image, 1, 0, rows + 3 * parts - 1), (parts, 1), (1, 1), (3, 1))
        merged = ops.reshape(image, (*image.shape[:3], parts * channels))
        short = ops.conv(merged, threes, strides=(1, 1), padding=[(0, 0)] * 2, dilations=(1, 1))
        result = by_winograd(short, ops.squeeze(image, 4) if parts > 1 else merged)
        if result is None:
            return None
        result = ops.narrow(ops.reshape(result, (batch, rows * step, filters)), 1, 0, length)
        if not rest:
            return result
        last = ops.narrow(padded, 1, 3 * parts * step, length + (rest - 1) * step)
        return result + ops.conv(last, last_taps, strides=[1], padding=[(0, 0)], dilations=[step])

    def as_filters(self, conv: Value) -> Value | None:
        """A few filters leave lanes idle. So each tap of a row gets filters of its own, whose results are added up."""
        if not (self.is_plain(conv) and self.filters_pay(conv)):
            return None
        (x, w), attrs, (*_, width, filters) = conv.args, conv.attrs, conv.shape
        *padding, sides = attrs["padding"]
        parts = ops.conv(x, self.spread(w), **{**attrs, "padding": (*padding, (0, 0))})
        parts = ops.pad(parts, widths=[*[(0, 0)] * (x.rank - 2), sides, (0, 0)])
        shifted = (
            ops.narrow(ops.narrow(parts, -1, tap * filters, filters), -2, tap * attrs["dilations"][-1], width)
            for tap in range(int(w.shape[-3]))
        )
        return reduce(ops.add, shifted)

    def is_plain(self, conv: Value) -> bool:
        is_dense = conv.attrs["groups"] == 1 and conv.attrs["strides"][-1] == 1
        is_known = not dims.symbols(conv.args[1].size) and dims.bounds(conv.size)[0] > 0
        return is_dense and is_known and not self.target.saves_memory

    def filters_pay(self, conv: Value) -> bool:
        (x, w), target = conv.args, self.target
        taps, filters = int(w.shape[-3]), int(w.shape[-1])
        if not 1 < taps <= _MOST_ADDED_TAPS or dims.bounds(x.size)[0] < 1:
            return False
        rows, depth = dims.upper(dims.product(conv.shape[:-2])), int(w.size) // (taps * filters)
        inputs, outputs = (rows * dims.upper(image.shape[-2]) for image in (x, conv))

        def cycles(pixels: int, columns: int) -> float:
            return depth * tiles.least_cycles(target, pixels, columns)

        adding = outputs * taps * int(dims.ceil_div(filters, target.lanes)) * _ADDING_CYCLES
        return cycles(inputs, taps * filters) + adding < _MARGIN * taps * cycles(outputs, filters)


def _threes(w: Value) -> tuple[Value, Value]:
    """A line's weights as those of a 3x1 window, and the taps that are left over."""
    (parts, rest), (channels, filters) = divmod(int(w.shape[0]), 3), w.shape[1:]
    threes = ops.swap_axes(ops.reshape(ops.narrow(w, 0, 0, 3 * parts), (parts, 3, channels, filters)), 0, 1)
    return ops.reshape(threes, (3, 1, -1, filters)), ops.narrow(w, 0, 3 * parts, rest)


def _spread(w: Value) -> Value:
    *window, taps, channels, filters = w.shape
    return ops.reshape(ops.swap_axes(w, -3, -2), (*window, 1, channels, taps * filters))
