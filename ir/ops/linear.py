"""Matrix products and convolutions. Images are channels-last: [batch, *image, channels]."""

from collections.abc import Sequence

import numpy as np

from mindcc.ir import dims, dtypes
from mindcc.ir.assumptions import agree
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ShapeError
from mindcc.ir.operator import Primitive, bind, check_dtype
from mindcc.ir.ops import movement
from mindcc.ir.ops.movement import Padding, pad, with_rank
from mindcc.ir.value import Type, Value


@Primitive
def matmul(a: Value, b: Value) -> Value:
    """The matrix product, by NumPy's rules. As a node, its arguments have one rank, of at least 2."""
    dtype = check_dtype("matmul", dtypes.NUMBERS, a, b)
    if not (a.rank and b.rank) or not agree(a.shape[-1], b.shape[max(b.rank - 2, 0)]):
        raise ShapeError(f"{a.type} cannot be multiplied by {b.type}: the inner sizes differ.")
    if b.rank == 1:
        return movement.squeeze(matmul(a, movement.expand_dims(b, 1)), -1)
    if a.rank == 1:
        return movement.squeeze(matmul(movement.expand_dims(a, 0), b), -2)
    shape = (*movement.common_shape(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1])
    return bind(matmul, Type(dtype, shape), with_rank(a, len(shape)), with_rank(b, len(shape)))


@matmul.evaluation
def _(a: Array, b: Array) -> Array:
    return np.asarray(_widen(a) @ _widen(b))


@Primitive
def conv(
    x: Value,
    w: Value,
    *,
    strides: Sequence[int],
    padding: Sequence[Sequence[Dim]],
    dilations: Sequence[int],
    groups: int = 1,
) -> Value:
    """Cross-correlation with weights [*window, channels / groups, filters], after padding with zeros."""
    dtype = check_dtype("conv", dtypes.NUMBERS, x, w)
    if not x.rank == w.rank == len(padding) + 2 >= 3 or groups < 1 or w.shape[-1] % groups:
        raise ShapeError(f"Weights {w.type} in {groups} groups with padding {list(padding)} do not suit {x.type}.")
    if not agree(x.shape[-1], w.shape[-2] * groups):
        raise ShapeError(f"The convolution expects {w.shape[-2] * groups} input channels but got {x.shape[-1]}.")
    x, widths = crop_to_padding(x, padding)
    window = [int(size) for size in w.shape[:-2]]
    places = movement.window_places(movement.padded_shape(x.shape[1:-1], widths), window, strides, dilations)
    type = Type(dtype, (x.shape[0], *places, w.shape[-1]))
    return bind(conv, type, x, w, strides=tuple(strides), padding=widths, dilations=tuple(dilations), groups=groups)


@conv.evaluation
def _(
    x: Array,
    w: Array,
    strides: Sequence[int],
    padding: Sequence[tuple[int, int]],
    dilations: Sequence[int],
    groups: int,
) -> Array:
    *window, depth, filters = w.shape
    patches = movement.evaluate_windows(
        movement.evaluate_pad(_widen(x), 0, [(0, 0), *padding, (0, 0)]), window, strides, dilations
    )
    places, w = patches.shape[: x.ndim - 1], _widen(w)
    total = np.zeros((int(np.prod(places)), groups, filters // groups), w.dtype)
    for tap in np.ndindex(*window):
        pixels = patches[(..., *tap, slice(None))].reshape(len(total), groups, depth)
        weights = w[tap].reshape(depth, groups, filters // groups).swapaxes(0, 1)
        total += pixels * weights[:, 0] if depth == 1 else (pixels.swapaxes(0, 1) @ weights).swapaxes(0, 1)
    return total.reshape(*places, filters)


def crop_to_padding(x: Value, padding: Sequence[Sequence[Dim]], fill: float = 0) -> tuple[Value, Padding]:
    """Pads an image at once if any width can be negative. Returns the image and the padding that is left to do."""
    if any(dims.bounds(width)[0] < 0 for pair in padding for width in pair):
        return pad(x, fill, widths=[(0, 0), *padding, (0, 0)]), ((0, 0),) * len(padding)
    return x, tuple((dims.as_dim(before), dims.as_dim(after)) for before, after in padding)


def channels_last(x: Value) -> Value:
    return movement.move_axis(x, 1, -1)


def channels_first(x: Value) -> Value:
    return movement.move_axis(x, -1, 1)


def _widen(x: Array) -> Array:
    return x.astype(dtypes.working(x.dtype), copy=False)
