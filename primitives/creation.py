"""Tensors made from shapes and numbers."""

import math
from collections.abc import Callable

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import Fault, ShapeError, UnsupportedError
from mindcc.ir.formulas.lengths import length_from
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Operand, Real, to_host, to_value
from mindcc.primitives.promotion import common_type, in_type
from mindcc.primitives.table import translates


@translates("FillV2", "FillScalar", "FillTensor")
def fill(shape: Shape, value: Operand, dtype: DType | None = None) -> Value:
    return ops.broadcast(ops.reshape(to_value(value) if dtype is None else in_type(value, dtype), ()), shape)


@translates("Fill")
def fill_typed(dtype: DType, shape: Shape, value: Operand) -> Value:
    return fill(shape, value, dtype)


@translates("FullLike", "InplaceFillScalar", "InplaceFillTensor")
def fill_like(x: Value, value: Operand, dtype: DType | None = None) -> Value:
    return new_full(x, x.shape, value, dtype)


@translates("NewFull")
def new_full(x: Value, shape: Shape, value: Operand, dtype: DType | None = None) -> Value:
    return fill(shape, value, x.dtype if dtype is None else dtype)


def _filled_with(number: int, name: str, *further: str) -> tuple[Callable[..., Value], Callable[..., Value]]:
    @translates(name)
    def _of_shape(shape: Shape, dtype: DType | None = None) -> Value:
        return fill(shape, float(number), dtype)

    @translates(f"{name}Like", f"{name}LikeExt", *further)
    def _like(x: Value, dtype: DType | None = None) -> Value:
        return fill_like(x, number, dtype)

    @translates(f"New{name}")
    def _new(x: Value, shape: Shape, dtype: DType | None = None) -> Value:
        return new_full(x, shape, number, dtype)

    return _of_shape, _like


zeros, zeros_like = _filled_with(0, "Zeros", "InplaceZero")
ones, ones_like = _filled_with(1, "Ones")


@translates("Eye")
def eye(n: Dim, m: Dim, dtype: DType) -> Value:
    return ops.cast(ops.equal(ops.expand_dims(ops.iota(length=n), 1), ops.iota(length=m)), dtype)


@translates("Range")
def bounded_range(start: Operand, end: Operand, step: Operand, maxlen: int = 1_000_000) -> Value:
    """A length that depends on the data must not pass `maxlen`."""
    return _steps(start, end, step, common_type((start, end, step)), max(maxlen, 0))


@translates("Arange")
def arange(start: Operand, end: Operand, step: Operand, dtype: DType | None = None) -> Value:
    """A length that depends on the data is [bounded by the max length](sizes.md#lengths-that-the-data-chooses)."""
    return _steps(start, end, step, common_type((start, end, step)) if dtype is None else dtype, None)


def _steps(start: Operand, end: Operand, step: Operand, dtype: DType, bound: int | None) -> Value:
    start, end, step = (to_host(x) if isinstance(x, Value) else x for x in (start, end, step))
    exact = dtypes.float64 if common_type((start, end, step)) in dtypes.FLOATS else dtypes.int64
    cells = ops.cast(ops.iota(length=_count(start, end, step, bound)), exact)
    return ops.cast(cells * in_type(step, exact) + in_type(start, exact), dtype)


def _count(start: Operand, end: Operand, step: Operand, bound: int | None) -> Dim:
    if step == 0:
        raise ShapeError("The step of a range cannot be 0.")
    if isinstance(start, Dim) and isinstance(end, Dim) and isinstance(step, Dim):
        return dims.maximum(dims.ceil_div(end - start, step) if step > 0 else dims.ceil_div(start - end, -step), 0)
    # Floats were rounded to 32 bits on export. Rounding the quotient too keeps 0.3 / 0.1 from counting as over 3.
    first, last, gap = (in_type(x, dtypes.float64) for x in (start, end, step))
    is_float = common_type((start, end, step)) in dtypes.FLOATS
    count = ops.ceil(ops.cast((last - first) / gap, dtypes.float32 if is_float else dtypes.float64))
    if count.data is not None and math.isfinite(count.data):
        return max(int(count.data), 0)
    if count.is_constant:
        raise UnsupportedError("This range has no end. Give it finite ends.")
    if bound is None:
        endless = Fault("value", "A range has no end.")
        return length_from(ops.checked(ops.cast(count, dtypes.int64), ops.not_equal(gap, 0), endless))
    fault = Fault("value", f"A range has more than {bound} elements, or no end. Give it a larger `maxlen`.")
    fits = (count <= bound) & ops.not_equal(gap, 0)
    return ops.measure(ops.checked(ops.cast(count, dtypes.int64), fits, fault), bound)


@translates("LinSpace", "LinSpaceExt")
def linear_space(start: Real, end: Real, steps: Dim, dtype: DType | None = None) -> Value:
    first, last = (ops.expand_dims(ops.cast(x, dtypes.float64), -1) for x in (start, end))
    points = first + (last - first) * ops.cast(ops.iota(length=steps), dtypes.float64) / dims.maximum(steps - 1, 1)
    return ops.cast(points, start.dtype if dtype is None else dtype)
