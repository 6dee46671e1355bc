"""What the primitives do with sizes that only the run can compare: they bring them to one, and require that it is so.

The run goes on until its faults are looked at. So what is fitted has a result for any sizes, as zeros or a cut.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import Fault
from mindcc.ir.operator import Operator, axis_index, replace_at
from mindcc.ir.ops import indexing, linear, movement
from mindcc.ir.ops.creation import dimension, iota
from mindcc.ir.ops.elementwise import Elementwise, equal, minimum
from mindcc.ir.ops.faults import checked
from mindcc.ir.value import OPERATORS, Value


def resized(x: Value, axis: int, size: Dim) -> Value:
    """`x`, cut or filled up with zeros to `size`. It costs nothing if `x` is known to be long enough."""
    if dims.surely_at_most(size, x.shape[axis]):
        return movement.narrow(x, axis, 0, size)
    return movement.pad(x, widths=[(0, size - x.shape[at] if at == axis else 0) for at in range(x.rank)])


def fitted(x: Value, axis: int, size: Dim, may_stretch: bool = False) -> Value:
    """`x`, provided that `axis` has that `size` or, if it `may_stretch`, the size 1."""
    length = x.shape[axis]
    if dims.bounds(length - size) == (0, 0):
        return resized(x, axis, size)
    is_equal = equal(dimension(size=length - size), 0)
    fault = Fault("size", f"Two sizes that must be equal differ: {length!r} and {size!r}.")
    if not (may_stretch and movement.can_be_one(length)):
        return checked(resized(x, axis, size), is_equal, fault)
    stretched = indexing.take(x, minimum(iota(length=size), length - 1), axis)
    return checked(stretched, is_equal | equal(dimension(size=length), 1), fault)


def _to_broadcast(x: Value, shape: Shape, but: int | None = None) -> Value:
    """`x`, in which each axis `but` one has the length 1, or that of the trailing axes of `shape`."""
    for axis, size in zip(reversed(range(x.rank)), reversed(shape), strict=False):
        if axis != but and x.shape[axis] not in (1, size):
            x = fitted(x, axis, size, may_stretch=True)
    return x


def _elementwise(op: Operator[...], *operands: Any, **settings: Any) -> Value:
    shape = movement.broadcast_shapes(*(x.shape for x in operands if isinstance(x, Value)))
    return op.function(*(_to_broadcast(x, shape) if isinstance(x, Value) else x for x in operands), **settings)


def _broadcast(x: Value, shape: Sequence[Dim]) -> Value:
    return movement.broadcast.function(_to_broadcast(x, tuple(shape)), shape)


def _gather(x: Value, indices: Value, axis: int) -> Value:
    axis = axis_index(axis, x.rank)
    shape = movement.broadcast_shapes(replace_at(x.shape, axis, 1), indices.shape)
    return indexing.gather.function(_to_broadcast(x, shape, but=axis), _to_broadcast(indices, shape), axis)


def _matmul(a: Value, b: Value) -> Value:
    inner, batch = max(b.rank - 2, 0), movement.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    if b.is_constant or isinstance(b.shape[inner], int):
        a = fitted(a, a.rank - 1, b.shape[inner])
    else:
        b = fitted(b, inner, a.shape[-1])
    return linear.matmul.function(*(_to_broadcast(x, (*batch, *x.shape[-2:])) for x in (a, b)))


def _concat(*parts: Value, axis: int) -> Value:
    model, along = max(parts, key=lambda part: part.type.max_bytes), axis_index(axis, parts[0].rank)
    for at in (at for at in range(model.rank) if at != along):
        parts = tuple(fitted(part, at, model.shape[at]) if part.rank == model.rank else part for part in parts)
    return movement.concat.function(*parts, axis=axis)


def _reshape(x: Value, shape: Sequence[Dim]) -> Value:
    for axis, size in enumerate(x.shape):
        x = fitted(x, axis, dims.simplest(size))
    sizes = movement.with_the_rest(tuple(map(dims.simplest, map(dims.as_dim, shape))), x.size)
    if dims.product(sizes) != x.size:
        x = fitted(movement.reshape.function(x, (x.size,)), 0, dims.product(sizes))
    return movement.reshape.function(x, sizes)


def _section(x: Value, starts: Sequence[Dim], steps: Sequence[int], shape: Sequence[Dim]) -> Value:
    for axis, (start, step, size) in enumerate(zip(starts, steps, shape, strict=True)):
        if (start, step, size) != (0, 1, x.shape[axis]):
            places, fault = iota(length=size) * step + start, Fault("size", f"A part does not lie within {x.type}.")
            x = checked(indexing.take(x, places, axis), (places >= 0) & (places < x.shape[axis]), fault)
    return x


def _holding(x: Value, window: Sequence[Dim], padding: Sequence[Sequence[Dim]], dilations: Sequence[int]) -> Value:
    """The image `x`, provided that it holds a window."""
    for axis, (size, widths, dilation) in enumerate(zip(window, padding, dilations, strict=True), 1):
        least, length = (size - 1) * dilation + 1 - dims.total(widths), x.shape[axis]
        if not dims.surely_at_most(least, length):
            fault = Fault("size", f"A window of {size} does not fit in {length!r}.")
            x = checked(resized(x, axis, dims.maximum(length, least)), dimension(size=length - least) >= 0, fault)
    return x


def _conv(x: Value, w: Value, **settings: Any) -> Value:
    return linear.conv.function(_holding(x, w.shape[:-2], settings["padding"], settings["dilations"]), w, **settings)


linear.conv.fit = _conv
movement.broadcast.fit, movement.concat.fit, movement.reshape.fit = _broadcast, _concat, _reshape
movement.section.fit, indexing.gather.fit, linear.matmul.fit = _section, _gather, _matmul
for _op in (op for op in OPERATORS.values() if isinstance(op, Elementwise)):
    _op.fit = partial(_elementwise, _op)
