"""Gathers, scatters, reductions and sorting. MindSpore raises for an index out of range, so none may reach it."""

from mindcc.frontend.mindir.writer.dialect import ARITHMETIC, MOVABLE, call, noted
from mindcc.frontend.mindir.writer.elementwise import widened
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.operator import replace_at
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Type, Value

_REDUCTIONS = {"multiply": "ReduceProd", "maximum": "ReduceMax", "minimum": "ReduceMin"}
_SCATTERS = {"multiply": "TensorScatterMul", "maximum": "TensorScatterMax", "minimum": "TensorScatterMin"}


@rule(ops.gather)
def gather(value: Value, _: IsPrivate) -> Value | None:
    if value.dtype not in MOVABLE:
        return widened(value, value.dtype)
    (x, indices), axis = value.args, value.attrs["axis"]
    places, valid = _resolve(indices, x.shape[axis])
    places = ops.where(valid, places, 0)
    if places.size == places.shape[axis]:
        picked = call("Gather", value.type, x, ops.reshape(places, (places.size,)), axis, 0)
    else:
        x = ops.broadcast(x, replace_at(value.shape, axis, x.shape[axis]))
        picked = call("GatherD", value.type, x, axis, ops.broadcast(places, value.shape))
    if valid.data is not None and valid.data.all():
        return picked if places.size == places.shape[axis] else noted(value, picked)
    return noted(value, ops.where(valid, picked, 0))


@rule(ops.scatter)
def scatter(value: Value, _: IsPrivate) -> Value | None:
    """Updates that have no place go to a further slice, which is then cut off."""
    (x, indices, updates), axis, combiner = value.args, value.attrs["axis"], value.attrs["combiner"]
    if value.dtype not in (ARITHMETIC if combiner else MOVABLE):
        return widened(value, value.dtype)
    places, valid = _resolve(indices, x.shape[axis])
    places = ops.where(valid, places, x.shape[axis])
    longer = ops.pad(x, widths=[(0, int(at == axis)) for at in range(x.rank)])
    if combiner in _SCATTERS:
        grid = [ops.along(ops.iota(length=size), at, x.rank) for at, size in enumerate(places.shape)]
        grid[axis] = places
        coordinates = ops.stack([ops.reshape(ops.broadcast(part, places.shape), (places.size,)) for part in grid], 1)
        longer = call(_SCATTERS[combiner], longer.type, longer, coordinates, ops.reshape(updates, (updates.size,)))
    else:
        longer = call("TensorScatterElements", longer.type, longer, places, updates, axis, int(combiner == "add"))
    return noted(value, ops.narrow(longer, axis, 0, x.shape[axis]))


def _resolve(indices: Value, length: Dim) -> tuple[Value, Value]:
    places = ops.cast(indices, dtypes.int64)
    places = ops.where(places < 0, places + length, places)
    return places, (places >= 0) & (places < length)


@rule(ops.reduce)
def reduce(value: Value, _: IsPrivate) -> Value | None:
    (x,), axes, combiner = value.args, value.attrs["axes"], value.attrs["combiner"]
    if value.dtype == dtypes.bool_:
        return call("ReduceAny" if combiner == "maximum" else "ReduceAll", value.type, x, axes, True)
    if value.dtype not in ARITHMETIC or (value.dtype == dtypes.float16 and combiner in ("add", "multiply")):
        return widened(value, value.dtype)
    if combiner == "add":
        return call("ReduceSum", value.type, x, axes, True, False)
    return call(_REDUCTIONS[combiner], value.type, x, axes, True)


@rule(ops.accumulate)
def accumulate(value: Value, _: IsPrivate) -> Value | None:
    (x,), axis, combiner = value.args, value.attrs["axis"], value.attrs["combiner"]
    if value.dtype not in ARITHMETIC or value.dtype == dtypes.float16:
        return widened(value, value.dtype)
    if combiner in ("add", "multiply"):
        return call("CumSum" if combiner == "add" else "CumProd", value.type, x, axis, False, False)
    positions = Type(dtypes.int64 if combiner == "maximum" else dtypes.int32, x.shape)
    return ops.result(
        call("Cummax" if combiner == "maximum" else "Cummin", Type.several([x.type, positions]), x, axis), 0
    )


@rule(ops.argsort)
def argsort(value: Value, _: IsPrivate) -> Value | None:
    (x,) = value.args
    if x.dtype not in ARITHMETIC:
        return widened(value, x.dtype)
    both = call("Sort", Type.several([x.type, Type(dtypes.int32, x.shape)]), x, **value.attrs)
    return noted(value, ops.cast(ops.result(both, 1), dtypes.int64))


RULES = (gather, scatter, reduce, accumulate, argsort)
