"""Operators that move elements, or make them from sizes. Reshapes and transposes are left, so that they can cancel."""

from mindcc.frontend.mindir.writer.dialect import MOVABLE, call, noted, type_id
from mindcc.frontend.mindir.writer.elementwise import widened
from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim
from mindcc.ir.operator import compact, mentions_symbols, replace_at
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value

_SPELLED_OUT_BYTES = 256


@rule(ops.constant)
def repetitive_constant(value: Value, _: IsPrivate) -> Value | None:
    assert value.data is not None
    if value.data.nbytes <= _SPELLED_OUT_BYTES or compact(value.data).size == value.data.size:
        return None
    return call("BroadcastTo", value.type, ops.constant(compact(value.data)), value.shape)


@rule(ops.broadcast)
def broadcast(value: Value, _: IsPrivate) -> Value:
    return call("BroadcastTo", value.type, value.args[0], value.shape)


@rule(ops.concat)
def concat(value: Value, _: IsPrivate) -> Value:
    return call("Concat", value.type, value.args, value.attrs["axis"])


@rule(ops.section)
def section(value: Value, _: IsPrivate) -> Value | None:
    """MindSpore's CPU kernel gets some negative strides wrong, so an axis is reversed first."""
    (x,), starts, steps = value.args, value.attrs["starts"], value.attrs["steps"]
    if backward := tuple(axis for axis, step in enumerate(steps) if step < 0):
        if value.dtype not in MOVABLE:
            return widened(value, value.dtype)
        starts = [
            size - 1 - start if step < 0 else start for start, step, size in zip(starts, steps, x.shape, strict=True)
        ]
        return noted(
            value, ops.section(call("ReverseV2", x.type, x, backward), starts, [*map(abs, steps)], value.shape)
        )
    spans = zip(starts, steps, value.shape, strict=True)
    ends: list[Dim] = [start + dims.maximum((size - 1) * step + 1, 0) for start, step, size in spans]
    to_the_end = [axis for axis in range(x.rank) if ends[axis] == x.shape[axis] and mentions_symbols(ends[axis])]
    ends = [0 if axis in to_the_end else end for axis, end in enumerate(ends)]
    sliced = call("StridedSlice", value.type, x, starts, ends, steps, 0, sum(1 << axis for axis in to_the_end), 0, 0, 0)
    is_cut = [
        mentions_symbols((old, new, start)) and old != new
        for old, new, start in zip(x.shape, value.shape, starts, strict=True)
    ]
    return noted(value, sliced) if any(is_cut) or mentions_symbols(starts) else sliced


@rule(ops.pad)
def pad(value: Value, _: IsPrivate) -> Value:
    (x, fill), widths = value.args, value.attrs["widths"]
    is_zero = fill.data is not None and not any(fill.data.tobytes())
    if is_zero and value.dtype in MOVABLE and not mentions_symbols(widths):
        return call("Pad", value.type, x, paddings=widths)
    for axis, pair in enumerate(widths):
        before, after = (ops.broadcast(fill, replace_at(x.shape, axis, width)) for width in pair)
        x = ops.concat(before, x, after, axis=axis)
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


RULES = (repetitive_constant, broadcast, concat, section, pad, windows, iota, dimension)
