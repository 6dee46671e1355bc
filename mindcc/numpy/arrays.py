"""Reshaping, joining, splitting and picking."""

from collections.abc import Callable, Sequence
from typing import Any

from mindcc._tensor.blame import blamed
from mindcc._tensor.functions import overloads
from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.namespace import refuse_unless
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import ArgumentError, Fault, ShapeError
from mindcc.ir.formulas.arithmetic import clip, remainder
from mindcc.ir.formulas.checks import check_divides, check_length
from mindcc.ir.formulas.indexing import as_int64, between, gather
from mindcc.ir.formulas.rearranging import flatten, length_of, unstack
from mindcc.ir.operator import axis_index, axis_indices
from mindcc.ir.value import Value
from mindcc.numpy.namespace import N, as_array, define, define_views, flat_unless, in_common, listed


def _expand_dims(a: Value, axis: Any) -> Value:
    for place in axis_indices(axis, a.rank + len(listed(axis))):
        a = ops.expand_dims(a, place)
    return a


def _roll_axis(x: Value, axis: int, start: int = 0) -> Value:
    axis, start = axis_index(axis, x.rank), start + x.rank if start < 0 else start
    return ops.move_axis(x, axis, axis_index(start - (axis < start), x.rank))


def _roll(a: Value, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return ops.reshape(F.roll(flatten(a), sum(listed(shift)), 0), a.shape)
    count = max(len(listed(shift)), len(listed(axis)))
    shifts, axes = (listed(x) * count if len(listed(x)) == 1 else x for x in (shift, axis))  # type: ignore[operator]
    return F.roll(a, shifts, axes)


def _members(arrays: Any) -> list[Value]:
    """An array stands for the sequence of its rows."""
    return in_common(*(unstack(arrays, 0) if isinstance(arrays, Value) else arrays))


def _joining(name: str) -> Callable[..., Any]:
    return lambda tup: F[name](_members(tup))


def _concatenate(arrays: Any, axis: int | None = 0) -> Any:
    members = _members(arrays)
    return F.cat([flatten(x) for x in members], 0) if axis is None else F.cat(members, axis)


def _at_least(name: str) -> Callable[..., Any]:
    return lambda *arys: F[name](as_array(arys[0]) if len(arys) == 1 else [as_array(x) for x in arys])


def _broadcast_arrays(*args: Any) -> list[Value]:
    arrays = [as_array(x) for x in args]
    return [ops.broadcast(x, ops.broadcast_shapes(*(x.shape for x in arrays))) for x in arrays]


def _split(x: Value, indices_or_sections: Any, axis: int = 0) -> list[Value]:
    if isinstance(indices_or_sections, int):
        check_divides("The number of sections", indices_or_sections, length_of(x, axis))
    return list(F.tensor_split(x, indices_or_sections, axis))


def _splitting(name: str) -> Callable[..., Any]:
    return lambda x, indices_or_sections: list(F[name](x, indices_or_sections))


def _repeat(a: Value, repeats: Any, axis: int | None = None) -> Any:
    a, axis = flat_unless(a, axis)
    return F.repeat_interleave(a, repeats if isinstance(repeats, dims.Dim) else as_array(repeats), axis)


def _take_along_axis(arr: Value, indices: Value, axis: int | None) -> Value:
    arr, axis = flat_unless(arr, axis)
    return gather(arr, indices, axis)


def _bounded(places: Value, length: dims.Dim, mode: str) -> Value:
    refuse_unless("mode", mode, "clip", "wrap")
    places = as_int64(places)
    return clip(places, 0, length - 1) if mode == "clip" else remainder(places, ops.scalar(length, places.dtype))


def _choose(a: Value, choices: Any, mode: str = "clip") -> Value:
    members = _members(choices)
    places, *members = _broadcast_arrays(_bounded(a, len(members), mode), *members)
    return ops.squeeze(ops.gather(ops.stack(members, 0), ops.expand_dims(places, 0), 0), 0)


def _where(condition: Value, x: Any = None, y: Any = None) -> Any:
    if (x is None) != (y is None):
        raise ArgumentError("where takes both `x` and `y`, or neither.")
    if x is None:
        return N.nonzero(condition)
    are_numbers = all(isinstance(side, int | float) for side in (x, y))
    sides = [side if isinstance(side, int | float) and not are_numbers else as_array(side, (x, y)) for side in (x, y)]
    return F.where(ops.cast(condition, dtypes.bool_), *sides)


def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    conditions, choices = _members(condlist), _members(choicelist)
    check_length("`choicelist`", choices, len(conditions))
    for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
        default = _where(condition, choice, default)
    return default


def _strides(shape: Sequence[int], order: str) -> list[dims.Dim]:
    refuse_unless("order", order, "C", "F")
    return [dims.product(shape[at + 1 :] if order == "C" else shape[:at]) for at in range(len(shape))]


def _unravel(indices: Value, shape: Any, order: str = "C") -> tuple[Value, ...]:
    fault = Fault("index", f"An index is out of range for the shape {listed(shape)}.")
    places = as_int64(between(indices, 0, dims.product(listed(shape)) - 1, fault))
    return tuple(
        ops.fmod(places / step, n) for step, n in zip(_strides(listed(shape), order), listed(shape), strict=True)
    )


def _ravel_index(multi_index: Any, dims: Any, mode: str = "clip", order: str = "C") -> Any:
    coordinates, shape = _members(multi_index), listed(dims)
    check_length("`multi_index`", coordinates, len(shape))
    return sum(
        _bounded(x, n, mode) * step for x, n, step in zip(coordinates, shape, _strides(shape, order), strict=True)
    )


def _piecewise(x: Any, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Any:
    """Each function is given all of `x`, so it must work element by element."""
    x, conditions = N.asarray(x), list(condlist) if isinstance(condlist, list | tuple) else [condlist]
    check_length("`funclist`", funclist, len(conditions), len(conditions) + 1)
    pieces = [piece(x, *args, **kw) if callable(piece) else piece for piece in funclist]
    result = N.full_like(x, pieces.pop() if len(pieces) > len(conditions) else 0)
    for condition, piece in zip(conditions, pieces, strict=True):
        result = N.where(condition, N.full_like(x, piece), result)
    return result


def _apply_along_axis(func1d: Callable[..., Any], axis: int, arr: Any, *args: Any, **kwargs: Any) -> Any:
    arr = N.asarray(arr)
    axis, lines = axis_index(axis, arr.ndim), N.moveaxis(arr, axis, -1)
    results = N.stack([func1d(line, *args, **kwargs) for line in lines.reshape(-1, lines.shape[-1])])
    new_axes = range(results.ndim - 1)
    results = results.reshape(lines.shape[:-1] + results.shape[1:])
    return N.moveaxis(results, [arr.ndim - 1 + at for at in new_axes], [axis + at for at in new_axes])


def _apply_over_axes(func: Callable[..., Any], a: Any, axes: Any) -> Any:
    a = N.asarray(a)
    for axis in listed(axes):
        result = func(a, axis)
        if a.ndim - result.ndim not in (0, 1):
            raise blamed(ShapeError(f"The function made rank {result.ndim} of rank {a.ndim}. It may drop one axis."))
        a = result if result.ndim == a.ndim else N.expand_dims(result, axis)
    return a


define_views(
    reshape=lambda x, new_shape: ops.reshape(x, listed(new_shape)),
    ravel=lambda x: flatten(x),
    transpose=lambda a, axes=None: ops.transpose(a, range(a.rank)[::-1] if axes is None else axes),
    swapaxes=lambda x, axis1, axis2: ops.swap_axes(x, axis1, axis2),
    moveaxis=lambda a, source, destination: F.movedim(a, source, destination),
    rollaxis=_roll_axis,
    expand_dims=_expand_dims,
    squeeze=lambda a, axis=None: F.squeeze(a) if axis is None else ops.squeeze(a, axis),
    broadcast_to=lambda array, shape: ops.broadcast(array, listed(shape)),
    diagonal=lambda a, offset=0, axis1=0, axis2=1: F.diagonal(a, offset, axis1, axis2),
)
define(
    0,
    concatenate=_concatenate,
    stack=lambda arrays, axis=0: F.stack(_members(arrays), axis),
    append=lambda arr, values, axis=None: _concatenate([arr, values], axis),
    broadcast_arrays=_broadcast_arrays,
    select=_select,
    ravel_multi_index=_ravel_index,
    **{name: _joining(name) for name in ("hstack", "vstack", "dstack", "column_stack")},
    **{name: _at_least(name) for name in ("atleast_1d", "atleast_2d", "atleast_3d")},
)
define(
    1,
    flip=lambda m, axis=None: ops.flip(m, axis_indices(axis, m.rank)),
    fliplr=lambda m: ops.flip(m, 1),
    flipud=lambda m: ops.flip(m, 0),
    rot90=lambda a, k=1, axes=(0, 1): F.rot90(a, k, axes),
    roll=_roll,
    tile=lambda a, reps: F.tile(a, listed(reps)),
    repeat=_repeat,
    split=_split,
    array_split=lambda x, indices_or_sections, axis=0: list(F.tensor_split(x, indices_or_sections, axis)),
    choose=_choose,
    where=_where,
    nonzero=lambda a: F.nonzero(a, as_tuple=True),
    argwhere=lambda a: F.argwhere(a),
    flatnonzero=lambda a: ops.true_positions(ops.cast(a, dtypes.bool_)),
    unravel_index=_unravel,
    **{name: _splitting(name) for name in ("hsplit", "vsplit", "dsplit")},
)
define(
    2,
    take=lambda a, indices, axis=None, mode="clip": overloads.take(a, indices, axis, mode),
    take_along_axis=_take_along_axis,
)
N.define_plain(
    shape=lambda a: N.asarray(a).shape,
    ndim=lambda a: N.asarray(a).ndim,
    size=lambda a, axis=None: N.asarray(a).size if axis is None else N.shape(a)[axis_index(axis, N.ndim(a))],
    array_str=lambda a: str(N.asarray(a)),
    piecewise=_piecewise,
    apply_along_axis=_apply_along_axis,
    apply_over_axes=_apply_over_axes,
)
