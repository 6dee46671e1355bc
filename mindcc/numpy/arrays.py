"""Reshaping, joining, splitting and picking."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from mindcc._tensor import functions as F
from mindcc._tensor import methods
from mindcc._tensor.blame import blamed
from mindcc._tensor.functions.arguments import Axes, OneOrMore, Size, listed, refuse_unless
from mindcc._tensor.operation import Lifted, like
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ArgumentError, Fault, ShapeError
from mindcc.ir.formulas.arithmetic import clip, remainder
from mindcc.ir.formulas.checks import check_divides, check_length
from mindcc.ir.formulas.indexing import as_int64, between, gather
from mindcc.ir.formulas.rearranging import flatten, length_of, unstack
from mindcc.ir.operator import axis_index, axis_indices
from mindcc.ir.value import Value
from mindcc.numpy.arguments import ArrayLike, Data, TensorData, array_view, as_array, flat_unless, in_common, on_arrays
from mindcc.numpy.creation import asarray, full_like
from mindcc.primitives import indexing
from mindcc.primitives.table import run


@array_view
def expand_dims(a: ArrayLike, axis: Axes) -> Value:
    """A view with new axes of length 1."""
    for place in axis_indices(axis, a.rank + len(listed(axis))):
        a = ops.expand_dims(a, place)
    return a


@array_view
def rollaxis(x: ArrayLike, axis: int, start: int = 0) -> Value:
    """A view with `axis` moved to just before the axis `start`."""
    axis, start = axis_index(axis, x.rank), start + x.rank if start < 0 else start
    return ops.move_axis(x, axis, axis_index(start - (axis < start), x.rank))


@on_arrays
def roll(a: ArrayLike, shift: Size, axis: Axes | None = None) -> Value:
    """Moves elements along axes, and round from the end to the start. Without `axis`, as if the array were flat."""
    if axis is None:
        return ops.reshape(F.roll(flatten(a), sum(listed(shift)), 0), a.shape)
    count = max(len(listed(shift)), len(listed(axis)))
    shifts, axes = ([*x] * count if len(x) == 1 else x for x in map(listed, (shift, axis)))
    return F.roll(a, shifts, axes)


def _members(arrays: Any) -> list[Value]:
    """An array stands for the sequence of its rows."""
    return in_common(*(unstack(arrays, 0) if isinstance(arrays, Value) else arrays))


def _joining(join: Callable[..., Value]) -> Lifted[[Data], Value, Tensor]:
    def function(tup: Data) -> Value:
        return join(_members(tup))

    return on_arrays(like(join, function))


hstack, vstack = _joining(F.hstack), _joining(F.vstack)
dstack, column_stack = _joining(F.dstack), _joining(F.column_stack)


@on_arrays
def concatenate(arrays: Data, axis: int | None = 0) -> Value:
    """Joins arrays along an axis or, with None, flattened."""
    members = _members(arrays)
    return F.cat([flatten(x) for x in members], 0) if axis is None else F.cat(members, axis)


def _at_least(widen: Callable[..., OneOrMore]) -> Lifted[..., OneOrMore, Any]:
    def function(*arys: Data) -> OneOrMore:
        return widen(as_array(arys[0]) if len(arys) == 1 else [as_array(x) for x in arys])

    return on_arrays(like(widen, function))


atleast_1d, atleast_2d, atleast_3d = map(_at_least, (F.atleast_1d, F.atleast_2d, F.atleast_3d))


@on_arrays
def broadcast_arrays(*args: Data) -> list[Value]:
    """The arrays, each repeated to their common shape."""
    arrays = [as_array(x) for x in args]
    return [ops.broadcast(x, ops.broadcast_shapes(*(x.shape for x in arrays))) for x in arrays]


@on_arrays
def split(x: ArrayLike, indices_or_sections: Axes, axis: int = 0) -> list[Value]:
    """`array_split`, where a number of pieces must divide the axis."""
    if isinstance(indices_or_sections, int):
        check_divides("The number of sections", indices_or_sections, length_of(x, axis))
    return list(F.tensor_split(x, indices_or_sections, axis))


def _splitting(along: Callable[..., tuple[Value, ...]]) -> Lifted[..., list[Value], Any]:
    def function(x: ArrayLike, indices_or_sections: Axes) -> list[Value]:
        return list(along(x, indices_or_sections))

    return on_arrays(like(along, function))


hsplit, vsplit, dsplit = map(_splitting, (F.hsplit, F.vsplit, F.dsplit))


@on_arrays
def repeat(a: ArrayLike, repeats: Data, axis: int | None = None) -> Value:
    """Repeats each slice along `axis` in place, or each element of the flattened array."""
    a, axis = flat_unless(a, axis)
    return F.repeat_interleave(a, repeats if isinstance(repeats, Dim) else as_array(repeats), axis)


@on_arrays
def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None) -> Value:
    """For each place of `indices`, the element whose position along `axis` stands there."""
    arr, axis = flat_unless(arr, axis)
    return gather(arr, indices, axis)


def _bounded(places: Value, length: Dim, mode: str) -> Value:
    refuse_unless("mode", mode, "clip", "wrap")
    places = as_int64(places)
    return clip(places, 0, length - 1) if mode == "clip" else remainder(places, ops.scalar(length, places.dtype))


@on_arrays
def choose(a: ArrayLike, choices: Data, mode: str = "clip") -> Value:
    """At each place, the element of the choice whose number `a` has there."""
    members = _members(choices)
    places, *members = broadcast_arrays(_bounded(a, len(members), mode), *members)
    return ops.squeeze(ops.gather(ops.stack(members, 0), ops.expand_dims(places, 0), 0), 0)


@on_arrays
def where(condition: ArrayLike, x: Data | None = None, y: Data | None = None) -> OneOrMore:
    """`x` where the condition holds, and `y` elsewhere. Without them, `nonzero`."""
    if (x is None) != (y is None):
        raise ArgumentError("where takes both `x` and `y`, or neither.")
    if x is None:
        return nonzero(condition)
    are_numbers = all(isinstance(side, int | float) for side in (x, y))
    sides = [side if isinstance(side, int | float) and not are_numbers else as_array(side, (x, y)) for side in (x, y)]
    return F.where(ops.cast(condition, dtypes.bool_), *sides)


@on_arrays
def select(condlist: Data, choicelist: Data, default: Data = 0) -> Value:
    """At each place, the choice of the first condition that holds there."""
    conditions, choices = _members(condlist), _members(choicelist)
    check_length("`choicelist`", choices, len(conditions))
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        default = where(condition, choice, default)
    return as_array(default)


def _strides(shape: Sequence[int], order: str) -> list[Dim]:
    refuse_unless("order", order, "C", "F")
    return [dims.product(shape[at + 1 :] if order == "C" else shape[:at]) for at in range(len(shape))]


@on_arrays
def unravel_index(indices: ArrayLike, shape: Size, order: str = "C") -> tuple[Value, ...]:
    """The coordinates of indices into a flattened array of `shape`."""
    fault = Fault("index", f"An index is out of range for the shape {listed(shape)}.")
    places = as_int64(between(indices, 0, dims.product(listed(shape)) - 1, fault))
    return tuple(
        ops.fmod(places / step, n) for step, n in zip(_strides(listed(shape), order), listed(shape), strict=True)
    )


@on_arrays
def ravel_multi_index(multi_index: Data, dims: Size, mode: str = "clip", order: str = "C") -> Value:
    """The inverse of `unravel_index`."""
    coordinates, shape = _members(multi_index), listed(dims)
    check_length("`multi_index`", coordinates, len(shape))
    terms = (_bounded(x, n, mode) * step for x, n, step in zip(coordinates, shape, _strides(shape, order), strict=True))
    return reduce(ops.add, terms)


def piecewise(x: TensorData, condlist: TensorData, funclist: Sequence[Any], *args: Any, **kw: Any) -> Tensor:
    """At each place, the function or number of the last condition that holds. Each function is given all of `x`."""
    x, conditions = asarray(x), list(condlist) if isinstance(condlist, list | tuple) else [condlist]
    check_length("`funclist`", funclist, len(conditions), len(conditions) + 1)
    pieces = [piece(x, *args, **kw) if callable(piece) else piece for piece in funclist]
    result = full_like(x, pieces.pop() if len(pieces) > len(conditions) else 0)
    for condition, piece in zip(conditions, pieces, strict=True):
        result = where(asarray(condition), full_like(x, piece), result)
    return result


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: TensorData, *args: Any, **kwargs: Any) -> Tensor:
    """Calls a function on each vector along `axis`, and puts its results in their place."""
    arr = asarray(arr)
    axis, lines = axis_index(axis, arr.ndim), moveaxis(arr, axis, -1)
    results: Tensor = stack([func1d(line, *args, **kwargs) for line in lines.reshape(-1, lines.shape[-1])])
    new_axes = range(results.ndim - 1)
    results = results.reshape(lines.shape[:-1] + results.shape[1:])
    return moveaxis(results, [arr.ndim - 1 + at for at in new_axes], [axis + at for at in new_axes])


def apply_over_axes(func: Callable[..., Tensor], a: TensorData, axes: Axes) -> Tensor:
    """Calls `func(a, axis)` for each axis in turn, and restores an axis that it drops."""
    a = asarray(a)
    for axis in listed(axes):
        result = func(a, axis)
        if a.ndim - result.ndim not in (0, 1):
            raise blamed(ShapeError(f"The function made rank {result.ndim} of rank {a.ndim}. It may drop one axis."))
        a = result if result.ndim == a.ndim else expand_dims(result, axis)
    return a


@array_view
def reshape(x: ArrayLike, new_shape: Size) -> Value:
    """A view of the elements in another shape."""
    return ops.reshape(x, listed(new_shape))


@array_view
def ravel(x: ArrayLike) -> Value:
    """A view of all elements as one vector."""
    return flatten(x)


@array_view
def transpose(a: ArrayLike, axes: Sequence[int] | None = None) -> Value:
    """A view with the axes in another order, by default reversed."""
    return ops.transpose(a, range(a.rank)[::-1] if axes is None else axes)


@array_view
def swapaxes(x: ArrayLike, axis1: int, axis2: int) -> Value:
    """A view in which two axes have changed places."""
    return ops.swap_axes(x, axis1, axis2)


@array_view
def moveaxis(a: ArrayLike, source: Axes, destination: Axes) -> Value:
    """A view with some axes in new places."""
    return F.movedim(a, source, destination)


@array_view
def squeeze(a: ArrayLike, axis: Axes | None = None) -> Value:
    """A view without axes of length 1. Those that are named must have that length."""
    return F.squeeze(a) if axis is None else ops.squeeze(a, axis)


@array_view
def broadcast_to(array: ArrayLike, shape: Size) -> Value:
    """A view that repeats the array to `shape`."""
    return ops.broadcast(array, listed(shape))


@array_view
def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Value:
    """A view in which a diagonal of two axes takes their place, as the last axis."""
    return F.diagonal(a, offset, axis1, axis2)


@on_arrays
def stack(arrays: Data, axis: int = 0) -> Value:
    """Joins arrays of one shape along a new axis."""
    return F.stack(_members(arrays), axis)


@on_arrays
def append(arr: Data, values: Data, axis: int | None = None) -> Value:
    """Joins two arrays along an axis or, without one, flattened."""
    return concatenate([arr, values], axis)


@on_arrays
def flip(m: ArrayLike, axis: Axes | None = None) -> Value:
    """Reverses the order along some axes, or all."""
    return ops.flip(m, axis_indices(axis, m.rank))


@on_arrays
def fliplr(m: ArrayLike) -> Value:
    """Reverses the order along axis 1."""
    return ops.flip(m, 1)


@on_arrays
def flipud(m: ArrayLike) -> Value:
    """Reverses the order along axis 0."""
    return ops.flip(m, 0)


@on_arrays
def rot90(a: ArrayLike, k: int = 1, axes: Sequence[int] = (0, 1)) -> Value:
    """Turns the array by `k` right angles, from the first of `axes` toward the second."""
    return F.rot90(a, k, axes)


@on_arrays
def tile(a: ArrayLike, reps: Size) -> Value:
    """The whole array, repeated along each axis as often as `reps` says."""
    return F.tile(a, listed(reps))


@on_arrays
def array_split(x: ArrayLike, indices_or_sections: Axes, axis: int = 0) -> list[Value]:
    """So many pieces, as even as can be, or those between the indices listed."""
    return list(F.tensor_split(x, indices_or_sections, axis))


@on_arrays
def nonzero(a: ArrayLike) -> tuple[Value, ...]:
    """For each axis, the coordinates of the elements that are not 0."""
    return run(indexing.nonzero_by_axis, a)


@on_arrays
def argwhere(a: ArrayLike) -> Value:
    """A row of coordinates for each element that is not 0."""
    return F.argwhere(a)


@on_arrays
def flatnonzero(a: ArrayLike) -> Value:
    """Where the flattened array is not 0."""
    return ops.true_positions(ops.cast(a, dtypes.bool_))


@on_arrays
def take(a: ArrayLike, indices: ArrayLike, axis: int | None = None, mode: str = "clip") -> Value:
    """The slices at some indices, which `mode` says to "clip" or "wrap" into range, or to "raise" about."""
    return methods.take(a, indices, axis, mode)


def shape(a: TensorData) -> tuple[int, ...]:
    """The lengths of the axes."""
    return asarray(a).shape


def ndim(a: TensorData) -> int:
    """The number of axes."""
    return asarray(a).ndim


def size(a: TensorData, axis: int | None = None) -> int:
    """The number of elements, or the length of one axis."""
    return asarray(a).size if axis is None else shape(a)[axis_index(axis, ndim(a))]


def array_str(a: TensorData) -> str:
    """The elements as text."""
    return str(asarray(a))
