"""Derivatives of `conv` and of its two gradients. The three are one trilinear form, so each needs only the others."""

from typing import Any

from mindcc.ir import ops
from mindcc.ir.autodiff.rules import vjp
from mindcc.ir.dims import Shape
from mindcc.ir.value import Value


@vjp(ops.conv, by=0)
def _(grad: Value, out: Value, x: Value, w: Value, **geometry: Any) -> Value:
    return ops.conv_input_grad(grad, w, image=x.shape[1:-1], **geometry)


@vjp(ops.conv, by=1)
def _(grad: Value, out: Value, x: Value, w: Value, **geometry: Any) -> Value:
    return ops.conv_weight_grad(x, grad, window=_window(w), **geometry)


@vjp(ops.conv_input_grad, by=0)
def _(grad: Value, out: Value, y: Value, w: Value, *, image: Shape, **geometry: Any) -> Value:
    return ops.conv(grad, w, **_fitted(geometry, image, y, w))


@vjp(ops.conv_input_grad, by=1)
def _(grad: Value, out: Value, y: Value, w: Value, *, image: Shape, **geometry: Any) -> Value:
    return ops.conv_weight_grad(grad, y, window=_window(w), **_fitted(geometry, image, y, w))


@vjp(ops.conv_weight_grad, by=0)
def _(grad: Value, out: Value, x: Value, y: Value, *, window: tuple[int, ...], **geometry: Any) -> Value:
    return ops.conv_input_grad(y, grad, image=x.shape[1:-1], **geometry)


@vjp(ops.conv_weight_grad, by=1)
def _(grad: Value, out: Value, x: Value, y: Value, *, window: tuple[int, ...], **geometry: Any) -> Value:
    return ops.conv(x, grad, **geometry)


def _window(w: Value) -> tuple[int, ...]:
    return tuple(map(int, w.shape[:-2]))


def _fitted(geometry: dict[str, Any], image: Shape, y: Value, w: Value) -> dict[str, Any]:
    """A transposed convolution may give any `image`. With this padding, convolving that has the places of `y`."""
    padding = []
    for axis, (before, after) in enumerate(geometry["padding"]):
        stride, span = geometry["strides"][axis], (w.shape[axis] - 1) * geometry["dilations"][axis] + 1
        spare = before + image[axis] + after - span
        fits = spare // stride + 1 == y.shape[axis + 1]
        padding.append((before, after if fits else after + (y.shape[axis + 1] - 1) * stride - spare))
    return geometry | {"padding": tuple(padding)}
