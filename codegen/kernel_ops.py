"""Operators that exist only to name a tuned kernel. They are float32, and never evaluated or exported."""

from mindcc.codegen.multipliers import FLOATS, Multiplier
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.attention import Step
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.operator import Primitive, bind
from mindcc.ir.ops.movement import Padding
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Type, Value

_LONGEST_ROW = 1 << 16


@ops.Elementwise
def copy(x: Value) -> Value:
    """`x`, stored densely in its own order. A constant is stored that way anyhow."""
    return x if x.is_constant else bind(copy, x.type, x)


@Primitive
def contract(a: Value, panels: Value, *, columns: Dim, multiplier: Multiplier = FLOATS) -> Value:
    """[*outer, *depth] times [*outer, panels, depth, width] gives [*outer, columns].

    Outer axes along which `panels` has length 1 are the rows of one matrix product; the others are its batch.
    Panels of int32 are the words of the `multiplier`.
    """
    type = Type(dtypes.float32, (*a.shape[: panels.rank - 3], columns))
    return bind(contract, type, a, panels, columns=columns, multiplier=multiplier)


@Primitive
def slide(
    x: Value,
    *weights: Value,
    combiner: Combiner,
    shape: Shape,
    window: tuple[int, int],
    strides: tuple[int, int],
    dilations: tuple[int, int],
    padding: Padding,
    zero: float = 0,
) -> Value:
    """Combines 2-D windows of `x - zero` by channel: a pool or, with weights [*window, channels], a convolution."""
    settings = {"window": window, "strides": strides, "dilations": dilations, "padding": padding, "zero": zero}
    return bind(slide, Type(dtypes.float32, shape), x, *weights, combiner=combiner, shape=shape, **settings)


@Primitive
def convolve(
    x: Value,
    panels: Value,
    *,
    shape: Shape,
    window: tuple[int, int],
    strides: tuple[int, int],
    dilations: tuple[int, int],
    padding: Padding,
) -> Value:
    """A 2-D convolution that reads its input unpadded. Its weights are [panels, taps * channels, width]."""
    settings = {"window": window, "strides": strides, "dilations": dilations, "padding": padding}
    return bind(convolve, Type(dtypes.float32, shape), x, panels, shape=shape, **settings)


@Primitive
def winograd(x: Value, panels: Value, *, shape: Shape, tile: tuple[int, int], padding: Padding) -> Value:
    """A convolution in tiles of `tile` pixels, with three taps on each axis where that is above 1, and else one.

    Its weights come transformed: [panels, points, channels, width]. The channels of `x` may lie on two axes, in parts
    of whole vectors.
    """
    return bind(winograd, Type(dtypes.float32, shape), x, panels, shape=shape, tile=tile, padding=padding)


@Primitive
def winograd_weights(x: Value, grad: Value, *, chunk: int, padding: Padding) -> Value:
    """A 3x3 convolution's weight gradient, for each `chunk` of its 4x4 tiles: [chunks, 3, 3, channels, filters]."""
    shape = (dims.ceil_div(tile_count(grad.shape, (4, 4)), chunk), 3, 3, x.shape[-1], grad.shape[-1])
    return bind(winograd_weights, Type(dtypes.float32, shape), x, grad, chunk=chunk, padding=padding)


@Primitive
def attention(
    q: Value, k: Value, v: Value, *others: Value, steps: tuple[Step, ...], is_guarded: bool, parts: int = 1
) -> Value:
    """As in `ir/attention.py`, on CUDA too. All have the whole batch, and the `others` are [keys, queries].

    In several `parts` of the keys, each gives its weighted sum, then its largest logit and the sum of its weights.
    """
    type = Type(dtypes.float32, (*q.shape[:-1], *((v.shape[-1],) if parts == 1 else (parts, v.shape[-1] + 2))))
    return bind(attention, type, q, k, v, *others, steps=steps, is_guarded=is_guarded, parts=parts)


@Primitive
def attention_backward(q: Value, k: Value, v: Value, *others: Value, steps: tuple[Step, ...]) -> Value:
    """`attention_gradients`."""
    shape = (*q.shape[:-2], q.shape[-2] + 2 * v.shape[-2], v.shape[-1])
    return bind(attention_backward, Type(dtypes.float32, shape), q, k, v, *others, steps=steps)


def has_few_queries(q: Value, lanes: int) -> bool:
    """Whether attention had better take its queries one by one than in the lanes of a vector."""
    return dims.upper(q.shape[-2]) <= max(lanes // 3, 1)


def points_of(outputs: int) -> int:
    """Of a Winograd tile, along one axis."""
    return outputs + 2 if outputs > 1 else 1


def tile_count(images: Shape, tile: tuple[int, int]) -> Dim:
    return images[0] * dims.ceil_div(images[1], tile[0]) * dims.ceil_div(images[2], tile[1])


def first_row_axis(value: Value) -> int | None:
    """The axis at which the rows of a softmax or a standardisation begin, or None if no row kernel can compute it."""
    axes = [axis % value.rank for axis in value.attrs.get("axes", [value.attrs.get("axis")])]
    if not axes or value.dtype != dtypes.float32:
        return None
    columns = dims.product(value.shape[axis] for axis in axes)
    return (
        min(axes) if columns == dims.product(value.shape[min(axes) :]) and dims.upper(columns) <= _LONGEST_ROW else None
    )
