"""Constants, shapes, and tensors that are made from those."""

import math
from functools import partial

from mindcc.frontend.onnx.operators.arguments import Fixed, Floats, Ints, of_lengths, read_sizes, size_tensor
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import Fault, ModelError, ShapeError
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.formulas.lengths import length_from
from mindcc.ir.known_sizes import sizes_or_scalars
from mindcc.ir.value import Value


@translates("Constant")
def constant(
    *,
    value: Value | None = None,
    value_int: int | None = None,
    value_ints: Ints | None = None,
    value_float: float | None = None,
    value_floats: Floats | None = None,
) -> Value:
    lists = (
        (value_int, dtypes.int64),
        (value_ints, dtypes.int64),
        (value_float, dtypes.float32),
        (value_floats, dtypes.float32),
    )
    if found := value or next((ops.constant(given, dtype) for given, dtype in lists if given is not None), None):
        return found
    raise ModelError("It lacks its `value`. Export the model again.")


@translates("ConstantOfShape")
def constant_of_shape(shape: Fixed, *, value: Value | None = None) -> Value:
    return of_lengths(shape, partial(ops.broadcast, ops.reshape(value, ()) if value else ops.scalar(0, dtypes.float32)))


@translates("Shape")
def shape_of(x: Value, *, start: int = 0, end: int | None = None) -> Value:
    return size_tensor(x.shape[start:end])


@translates("Size")
def size_of(x: Value) -> Value:
    return ops.scalar(x.size, dtypes.int64)


@translates("OptionalHasElement")
def has_element(x: Value | None = None) -> Value:
    return ops.constant(x is not None)


@translates("EyeLike")
def eye_like(x: Value, *, dtype: DType | None = None, k: int = 0) -> Value:
    check_rank("The input", x, 2)
    offsets = ops.iota(length=x.shape[1]) - ops.expand_dims(ops.iota(length=x.shape[0]), 1)
    return ops.cast(ops.equal(offsets, k), dtype or x.dtype)


@translates("Range", widens=True)
def count(start: Fixed, limit: Fixed, delta: Fixed, *, stash_type: int = 1) -> Value:
    start, limit, delta = (ops.reshape(x, ()) for x in (start, limit, delta))
    return start + ops.cast(ops.iota(length=_length(start, limit, delta)), start.dtype) * delta


def _length(start: Value, limit: Value, delta: Value) -> Dim:
    if start.dtype in dtypes.FLOATS and start.data is not None and limit.data is not None and delta.data is not None:
        turns = (float(limit.data) - float(start.data)) / float(delta.data) if delta.data else math.nan
        if not math.isfinite(turns):
            raise ShapeError("The range has no end.")
        return max(math.ceil(turns), 0)
    if delta.data is not None and not delta.data:
        raise ShapeError("The range has no end.")
    whole = [_as_integer(x) for x in (start, limit, delta)]
    sizes = [size for x in whole if x for size in (read_sizes(x) if x.is_constant else sizes_or_scalars(x))]
    match sizes:
        case [int() | dims.Formula() as first, int() | dims.Formula() as last, int() | dims.Formula() as step]:
            span = dims.ceil_div(last - first, step) if step > 0 else dims.ceil_div(first - last, -step)
            return dims.maximum(span, 0)
        case [0, Value() as end, 1]:
            return length_from(end)
    start, limit, gap = (ops.cast(x, dtypes.float64) for x in (start, limit, delta))
    steps = ops.checked(ops.ceil((limit - start) / gap), ops.not_equal(gap, 0), Fault("value", "A range has no end."))
    return length_from(ops.cast(steps, dtypes.int64))


def _as_integer(x: Value) -> Value | None:
    """The whole number that a float was made from."""
    if x.dtype not in dtypes.FLOATS or (x.data is not None and float(x.data).is_integer()):
        return x
    return x.args[0] if x.op is ops.cast and x.args[0].dtype in dtypes.INTEGERS else None
