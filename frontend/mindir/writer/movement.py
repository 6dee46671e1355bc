"""Operators that move elements, or make them from sizes. Reshapes and transposes are left, so that they can cancel."""

from mindcc.frontend.mindir.writer.dialect import MOVABLE, call, noted, type_id
from mindcc.frontend.mindir.writer.elementwise import widened
from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim
from mindcc.ir.operator import compact, mentions_symbols, replace_at
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value

_SPELLED_OUT_BYTES = 256
_MOST_AXES = 8  # beyond which BroadcastTo crashes


@rule(ops.constant)
def repetitive_constant(value: Value, _: IsPrivate) -> Value | None:
    assert value.data is not None
    if value.data.nbytes <= _SPELLED_OUT_BYTES or compact(value.data).size == value.data.size:
        return None
    once = ops.constant(compact(value.data))
    return call("BroadcastTo", value.type, once, value.shape) if value.rank <= _MOST_AXES else None


@rule(ops.reshape, ops.transpose, ops.broadcast, ops.concat, ops.section)
def move_wider(value: Value, _: IsPrivate) -> Value | None:
    return None if value.dtype in MOVABLE else widened(value, value.dtype)


@rule(ops.broadcast, ops.section)
def drop_unit_axes(value: Value, _: IsPrivate) -> Value | None:
    """The gradients of 3-D layers have more axes than MindSpore's kernels take, but some are of length 1."""
    (x,) = value.args
    units = [axis for axis in range(x.rank) if x.shape[axis] == value.shape[axis] == 1]
    if x.rank <= _MOST_AXES or not units:
        return None
    attrs = {name: [n for axis, n in enumerate(entries) if axis not in units] for name, entries in value.attrs.items()}
    return ops.reshape(value.op(ops.squeeze(x, units), **attrs), value.shape)


@rule(ops.broadcast)
def broadcast(value: Value, _: IsPrivate) -> Value | None:
    return call("BroadcastTo", value.type, value.args[0], value.shape) if value.rank <= _MOST_AXES else None


@rule(ops.concat)
def concat(value: Value, _: IsPrivate) -> Value:
    return call("Concat", value.type, value.args, value.attrs["axis"])


@rule(ops.section)
def reversed_section(value: Value, _: IsPrivate) -> Value | None:
    """MindSpore's CPU kernel gets some negative strides wrong, so such an axis is reversed first."""
    (x,), starts, steps = value.args, list(value.attrs["starts"]), value.attrs["steps"]
    if not (backward := tuple(axis for axis, step in enumerate(steps) if step < 0)):
        return None
    for axis in backward:
        starts[axis] = x.shape[axis] - 1 - starts[axis]
    flipped = call("ReverseV2", x.type, x, backward)
    return noted(value, ops.section(flipped, starts, [*map(abs, steps)], value.shape))


@rule(ops.section)
def section(value: Value, _: IsPrivate) -> Value:
    """Bounds that are open need a note: a reader clamps them, and would arrive at other formulas for the sizes."""
    (x,), starts, steps = value.args, value.attrs["starts"], value.attrs["steps"]
    ends: list[Dim] = []
    end_mask = 0
    for axis, (start, step, size) in enumerate(zip(starts, steps, value.shape, strict=True)):
        is_whole = mentions_symbols(size) and size == x.shape[axis] and step == 1
        ends.append(0 if is_whole else start + dims.maximum((size - 1) * step + 1, 0))
        end_mask |= is_whole << axis
    sliced = call("StridedSlice", value.type, x, starts, ends, steps, 0, end_mask, 0, 0, 0)
    cut = tuple(length for axis, length in enumerate(x.shape) if not end_mask >> axis & 1)
    return noted(value, sliced) if mentions_symbols((starts, tuple(ends), cut)) else sliced


@rule(ops.pad)
def pad(value: Value, _: IsPrivate) -> Value:
    (x, fill), widths = value.args, value.attrs["widths"]
    is_zero = fill.data is not None and not any(fill.data.tobytes())
    if is_zero and value.dtype in MOVABLE and not mentions_symbols(widths):
        return call("Pad", value.type, x, paddings=widths)
    for axis, pair in enumerate(widths):
        spare = [int(isinstance(width, dims.Formula)) for width in pair]  # MindSpore cannot broadcast to size 0
        before, after = (
            ops.broadcast(fill, replace_at(x.shape, axis, a + b)) for a, b in zip(pair, spare, strict=True)
        )
        x = ops.narrow(ops.concat(before, x, after, axis=axis), axis, spare[0], value.shape[axis])
    return noted(value, x)


@rule(ops.windows)
def windows(value: Value, _: IsPrivate) -> Value:
    """Each axis of the image is gathered into the two axes of its places and its taps."""
    x, rank = value.args[0], value.args[0].rank - 2
    for at in reversed(range(rank)):
        places = ops.expand_dims(ops.iota(length=value.shape[1 + at]) * value.attrs["strides"][at], 1)
        x = ops.take(x, places + ops.iota(length=value.attrs["sizes"][at]) * value.attrs["dilations"][at], 1 + at)
    return noted(value, ops.transpose(x, (0, *range(1, 2 * rank, 2), *range(2, 2 * rank + 1, 2), -1)))


@rule(ops.iota)
def iota(value: Value, _: IsPrivate) -> Value:
    return noted(value, call("Range", value.type, 0, value.size, 1, min(dims.upper(value.size), 2**31 - 2) + 1))


@rule(ops.dimension)
def dimension(value: Value, _: IsPrivate) -> Value:
    return call("ScalarToTensor", value.type, value.attrs["size"], type_id(value.dtype))


RULES = (
    repetitive_constant,
    move_wider,
    drop_unit_axes,
    broadcast,
    concat,
    reversed_section,
    section,
    pad,
    windows,
    iota,
    dimension,
)
