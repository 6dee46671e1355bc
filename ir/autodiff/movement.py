"""Derivatives of the operators that move elements: each moves the cotangent back."""

from collections.abc import Sequence

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.autodiff.accumulation import total
from mindcc.ir.autodiff.rules import Cotangents, joint_vjp, vjp
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.operator import replace_at
from mindcc.ir.ops.movement import Padding
from mindcc.ir.value import Value


@vjp(ops.reshape)
def _(grad: Value, out: Value, x: Value, *, shape: Shape) -> Value:
    return ops.reshape(grad, x.shape)


@vjp(ops.transpose)
def _(grad: Value, out: Value, x: Value, *, axes: tuple[int, ...]) -> Value:
    return ops.transpose(grad, [axes.index(axis) for axis in range(x.rank)])


@vjp(ops.broadcast)
def _(grad: Value, out: Value, x: Value, *, shape: Shape) -> Value:
    return grad


@vjp(ops.section)
def _(grad: Value, out: Value, x: Value, *, starts: Shape, steps: tuple[int, ...], shape: Shape) -> Value | None:
    if out.size == 0:
        return None
    widths = []
    for axis, (start, step, size) in enumerate(zip(starts, steps, shape, strict=True)):
        if size != 1:
            grad = _spread(grad, axis, abs(step))
            grad = ops.flip(grad, axis) if step < 0 else grad
        before = start + 1 - grad.shape[axis] if step < 0 else start
        widths.append((before, x.shape[axis] - before - grad.shape[axis]))
    return ops.pad(grad, widths=widths)


@vjp(ops.pad, by=0)
def _(grad: Value, out: Value, x: Value, fill: Value, *, widths: Padding) -> Value:
    return ops.section(grad, [before for before, _ in widths], [1] * x.rank, x.shape)


@vjp(ops.pad, by=1)
def _(grad: Value, out: Value, x: Value, fill: Value, *, widths: Padding) -> Value:
    return ops.where(ops.pad(ops.full(x.shape, False, dtypes.bool_), True, widths=widths), grad, 0)


@joint_vjp(ops.concat)
def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    (grad,), axis = grads, node.attrs["axis"]
    start: Dim = 0
    shares = []
    for part in node.args:
        shares.append(grad and ops.narrow(grad, axis, start, part.shape[axis]))
        start += part.shape[axis]
    return shares


@vjp(ops.windows)
def _(
    grad: Value, out: Value, x: Value, *, sizes: Sequence[int], strides: Sequence[int], dilations: Sequence[int]
) -> Value:
    for axis, (stride, dilation) in enumerate(zip(strides, dilations, strict=True), 1):
        taps_beside_places = ops.move_axis(grad, x.rank - 1, axis + 1)
        grad = _overlap_and_add(_spread(taps_beside_places, axis + 1, dilation), axis, stride, x.shape[axis])
    return grad


def _overlap_and_add(x: Value, axis: int, stride: int, length: Dim) -> Value:
    """Merges the axes [places, taps] at `axis` into one. Any `stride` neighbouring taps never meet one another."""
    places, taps = x.shape[axis], int(x.shape[axis + 1])
    x = _pad_axis(x, axis + 1, 0, -taps % stride)
    merged = (*x.shape[:axis], places * stride, *x.shape[axis + 2 :])
    runs = {first: ops.reshape(ops.narrow(x, axis + 1, first, stride), merged) for first in range(0, taps, stride)}
    return total([_pad_axis(run, axis, first, length - first - places * stride) for first, run in runs.items()])


def _spread(x: Value, axis: int, step: int) -> Value:
    """`x` with `step - 1` zeros after each element of `axis`."""
    if step == 1:
        return x
    padded = _pad_axis(ops.expand_dims(x, axis + 1), axis + 1, 0, step - 1)
    return ops.reshape(padded, replace_at(x.shape, axis, dims.product((x.shape[axis], step))))


def _pad_axis(x: Value, axis: int, before: Dim, after: Dim) -> Value:
    return ops.pad(x, widths=[(before, after) if at == axis else (0, 0) for at in range(x.rank)])
