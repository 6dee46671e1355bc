"""Hands float32 products, convolutions and pools to the tuned kernels, and prepares their operands."""

from functools import cache, partial

from mindcc.codegen import kernel_ops
from mindcc.codegen.indexing import view_strides
from mindcc.codegen.kernel_ops import contract, copy
from mindcc.codegen.multipliers import FLOATS, Multiplier
from mindcc.codegen.passes import multiplying, operands, packing, weight_gradients, winograd
from mindcc.codegen.passes.generic import conv_patches
from mindcc.codegen.passes.taps import Taps
from mindcc.codegen.quantized_ops import nibble_contract, widened
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.rewrite import IsPrivate, Rule, rule
from mindcc.ir.value import Value

_WIDEST_WINDOW, _WIDEST_STRIDE = 32, 16
_ROWS_TO_REPAY_PACKING = 24


def rules(target: Target) -> tuple[Rule, ...]:
    select = _Selector(target)
    return (
        rule(ops.matmul)(select.matmul),
        rule(ops.conv)(select.conv),
        rule(ops.conv_weight_grad)(lambda value, _: weight_gradients.select(target, value)),
        rule(nibble_contract)(select.address_rows),
        slide_pool,
        absorb_transpose,
    )


class _Selector:
    def __init__(self, target: Target) -> None:
        self.target, self.taps = target, Taps(target)
        # Weights that several layers share, such as those of an unrolled recurrence, are packed and stored once.
        self.pack_matrix = cache(packing.pack)
        self.narrowest = cache(packing.narrowest)
        self.as_words = cache(multiplying.as_words)
        self.pack_filters = cache(packing.pack_filters)
        self.pack_for_winograd = cache(winograd.pack_filters)

    def matmul(self, value: Value, _: IsPrivate) -> Value | None:
        a, b = value.args
        if value.dtype != dtypes.float32:
            return None
        a, b = operands.untangled(a), b.args[0] if b.op is widened else operands.untangled(b)
        rows = dims.upper(
            dims.product(size for size, other in zip(value.shape[:-1], (*b.shape[:-2], 1), strict=True) if other == 1)
        )
        if not b.is_constant and view_strides(b)[-2] == 1 and (rows == 1 or b.shape[-1] == 1):
            return None  # dot products of what lies in memory already: packing would cost more than they do
        if _is_better_turned(self.target, a, b):
            return copy(ops.swap_axes(ops.swap_axes(b, 0, 1) @ ops.swap_axes(a, 0, 1), 0, 1))
        b = self.narrowest(b, self.target.rounds_products) if self.target.widens_cheaply else b
        multiplier = multiplying.choose(self.target, a, b, rows, *b.shape[-2:]).multiplier
        strides, width = view_strides(a), packing.panel_width(self.target, value, rows, b.shape[-1])
        if multiplier != FLOATS:
            a, b = operands.with_adjacent_channels(a), operands.unwidened(b)
        elif None in strides or (
            dims.upper(b.shape[-1]) > 8 * self.target.lanes and (strides[-1] != 1 or operands.unwidened(a) is not a)
        ):
            a = operands.in_rows(self.target, a)
        a = ops.broadcast(operands.unwidened(a), (*value.shape[:-1], a.shape[-1]))
        panels = ops.expand_dims(self.stored(self.pack_matrix(b, width), rows, multiplier), -4)
        return contract(a, panels, columns=b.shape[-1], multiplier=multiplier)

    def stored(self, panels: Value, rows: int, multiplier: Multiplier) -> Value:
        """Panels that change from run to run are read in place if that is possible, and few rows would share a copy."""
        if multiplier != FLOATS and multiplying.is_packed(panels):
            return self.as_words(panels, multiplier)
        is_copied = rows >= _ROWS_TO_REPAY_PACKING and multiplier == FLOATS
        return copy(panels) if is_copied else operands.in_place_if_possible(panels)

    def address_rows(self, value: Value, _: IsPrivate) -> Value:
        a, *weights = value.args
        return value.with_args([a if None not in view_strides(a) and view_strides(a)[-1] == 1 else copy(a), *weights])

    def conv(self, value: Value, is_private: IsPrivate) -> Value | None:
        (x, w), groups = value.args, value.attrs["groups"]
        if value.dtype != dtypes.float32:
            return None
        if w.shape[-2] == 1 and groups > 1:
            return depthwise(value, x, w)
        pixels, filters = value.shape[:-1], w.shape[-1] // groups
        rows = dims.upper(dims.product(pixels))
        channels = ops.reshape(x, (*x.shape[:-1], groups, w.shape[-2]))
        multiplier, share = multiplying.choose(self.target, channels, w, rows, dims.product(w.shape[:-1]), filters)
        by_winograd = partial(self.by_winograd, share=share)
        cheaper = by_winograd(value, x) if value.rank > 3 else None
        if cheaper is None and multiplier == FLOATS:
            cheaper = self.taps.as_filters(value)
        if cheaper is None and value.rank == 3:
            cheaper = self.taps.in_threes(value, by_winograd)
        if cheaper is not None:
            return cheaper
        panels = self.pack_filters(w, groups, packing.panel_width(self.target, value, rows, filters))
        panels = ops.with_rank(self.stored(panels, rows, multiplier), len(pixels) + 4)
        if multiplier == FLOATS and (gated := _split_gate(value, is_private)):
            x, gate = gated
            panels = panels * ops.reshape(gate, (*gate.shape[:-1], 1, 1, gate.shape[-1], 1))
        patches = conv_patches(value, operands.image(x))
        patches = ops.move_axis(ops.reshape(patches, (*patches.shape[:-1], groups, w.shape[-2])), -2, len(pixels))
        return ops.reshape(contract(patches, panels, columns=filters, multiplier=multiplier), value.shape)

    def by_winograd(self, conv: Value, x: Value, share: float) -> Value | None:
        """`x` is its input, perhaps with the channels in parts."""
        if not (tile := winograd.best_tile(self.target, conv, share)):
            return None
        width = packing.panel_width(self.target, conv, winograd.tile_count(conv, tile), conv.shape[-1])
        x, panels = operands.with_adjacent_channels(x), self.pack_for_winograd(conv.args[1], tile, width)
        return kernel_ops.winograd(x, panels, shape=conv.shape, tile=tile, padding=conv.attrs["padding"])


@rule(ops.pool)
def slide_pool(value: Value, _: IsPrivate) -> Value | None:
    if value.dtype != dtypes.float32 or not can_slide(value, value.attrs["window"]):
        return None
    return kernel_ops.slide(operands.with_adjacent_channels(value.args[0]), shape=value.shape, **value.attrs)


@rule(ops.transpose)
def absorb_transpose(value: Value, is_private: IsPrivate) -> Value | None:
    """A product can write its outer axes in any order: attention's heads are merged again at no cost."""
    (product,), axes = value.args, value.attrs["axes"]
    if product.op is not contract or axes[-1] != value.rank - 1 or not is_private(product):
        return None
    return product.with_args(
        [ops.transpose(arg, (*axes[:-1], *range(value.rank - 1, arg.rank))) for arg in product.args]
    )


def depthwise(conv: Value, x: Value, w: Value, zero: float = 0) -> Value | None:
    window = w.shape[:-2]
    if not can_slide(conv, window):
        return None
    repeated = ops.reshape(
        ops.broadcast(ops.expand_dims(x, -1), (*x.shape, w.shape[-1] // x.shape[-1])), (*x.shape[:-1], w.shape[-1])
    )
    weights = operands.with_adjacent_channels(ops.squeeze(w, -2))
    settings = {name: conv.attrs[name] for name in ("strides", "dilations", "padding")}
    return kernel_ops.slide(
        operands.with_adjacent_channels(repeated),
        weights,
        combiner="add",
        shape=conv.shape,
        window=(int(window[0]), int(window[1])),
        zero=zero,
        **settings,
    )


def can_slide(value: Value, window: tuple[Dim, ...]) -> bool:
    if value.rank != 4 or any(dims.bounds(width)[0] < 0 for pair in value.attrs["padding"] for width in pair):
        return False
    return fits_a_row(int(window[1]), value.attrs["dilations"][1], value.attrs["strides"][1])


def fits_a_row(taps: int, dilation: int, stride: int) -> bool:
    """Whether `slide` can unroll such a window."""
    return taps * dilation <= _WIDEST_WINDOW and stride <= _WIDEST_STRIDE


def _is_better_turned(target: Target, a: Value, b: Value) -> bool:
    """If `b` changes and lies transposed, it can be the left side as it is, and only a small `a` need be packed."""
    if b.is_constant or max(a.rank, b.rank) > 2 or dims.symbols(a.size * b.size) or view_strides(b)[0] != 1:
        return False
    rows, (depth, columns) = int(a.shape[0]), map(int, b.shape)
    idle_share = -rows % target.lanes / target.lanes
    return operands.unwidened(b) is b and 2 * rows * (depth + columns) < (1 - idle_share) * depth * columns


def _split_gate(conv: Value, is_private: IsPrivate) -> tuple[Value, Value] | None:
    """The image and the gate, if a 1x1 `conv` reads `image * gate` and scaling its weights instead is less work."""
    x, w = conv.args
    if x.op is not ops.multiply or not is_private(x) or w.size != x.shape[-1] * conv.shape[-1]:
        return None
    if conv.attrs["groups"] > 1 or dims.upper(dims.product(conv.shape[1:-1])) <= dims.upper(conv.shape[-1]):
        return None
    for image, gate in (x.args, x.args[::-1]):
        if image.shape == x.shape and gate.shape == (x.shape[0], *[1] * (x.rank - 2), x.shape[-1]):
            return image, gate
    return None
