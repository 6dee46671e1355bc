"""Reductions and running totals. Without an axis, a reduction covers all of them."""

from collections.abc import Callable
from functools import partial

from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Axes, as_value, type_or
from mindcc._tensor.functions.elementwise import add, div, mul
from mindcc._tensor.functions.joining import cat
from mindcc._tensor.functions.logic import isnan, ne
from mindcc._tensor.operation import Lifted, Pair, known_as, named, operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, ShapeError
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.value import Value
from mindcc.primitives import ordering, reduction
from mindcc.primitives.arguments import Operand
from mindcc.primitives.ordering import Searches
from mindcc.primitives.promotion import common_type, in_type
from mindcc.primitives.table import run


@known_as("SumExt")
def sum(input: Value, dim: Axes | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Value:
    """The sums along axes. By default, bools and integers are summed as int64."""
    return run(reduction.sum_ext, input, dim, keepdim, dtype)


@known_as("ReduceProd")
def prod(input: Value, axis: Axes | None = None, keep_dims: bool = False, dtype: DTypeLike | None = None) -> Value:
    """The products along axes. By default, bools and integers are multiplied as int64."""
    return run(reduction.prod_ext, input, axis, keep_dims, dtype)


@operation
def mean(x: Value, axis: Axes | None = None, keep_dims: bool = False) -> Value:
    """The means along axes. Those of integers are truncated."""
    return run(reduction.reduce_mean, x, axis, keep_dims)


@operation
def all(input: Value, axis: Axes | None = None, keep_dims: bool = False) -> Value:
    """Whether every element along the axes is true, or not 0."""
    return run(reduction.reduce_all, input, axis, keep_dims)


@operation
def any(input: Value, axis: Axes | None = None, keep_dims: bool = False) -> Value:
    """Whether some element along the axes is true, or not 0."""
    return run(reduction.reduce_any, input, axis, keep_dims)


@operation
def nansum(input: Value, axis: Axes | None = None, keepdims: bool = False, *, dtype: DTypeLike | None = None) -> Value:
    """The sums along axes, in which NaN counts as 0."""
    return run(
        reduction.sum_numbers,
        input,
        axis,
        keepdims,
        type_or(dtype, None if input.dtype == dtypes.bool_ else input.dtype),
    )


@operation
def nanmean(input: Value, axis: Axes | None = None, keepdims: bool = False, *, dtype: DTypeLike | None = None) -> Value:
    """The means along axes, of the elements that are not NaN."""
    if (wanted := type_or(dtype, input.dtype)) in dtypes.HALVES:
        return ops.cast(nanmean(ops.cast(input, dtypes.float32), axis, keepdims), wanted)
    return div(nansum(input, axis, keepdims, dtype=dtype), sum(~isnan(input), axis, keepdims))


@operation
def count_nonzero(x: Value, axis: Axes = (), keep_dims: bool = False, dtype: DTypeLike = dtypes.int32) -> Value:
    """How many elements along the axes are not 0."""
    return sum(ne(x, 0), axis, keep_dims, dtype=type_or(dtype, dtypes.int32))


@operation
def logsumexp(input: Value, dim: Axes, keepdim: bool = False) -> Value:
    """The logarithms of the sums of exponentials along axes, without overflow."""
    return run(reduction.log_sum_exp, input, dim, keepdim)


def _extreme(
    name: str, primitive: Callable[..., Value], pairwise: Callable[..., Value], doc: str
) -> Lifted[..., Value, Tensor]:
    def extreme(
        input: Value,
        axis: Axes | None = None,
        keepdims: bool = False,
        *,
        initial: Operand | None = None,
        where: Operand | None = None,
    ) -> Value:
        x = as_value(input)
        if where is not None and where is not True:
            if initial is None:
                raise ArgumentError("`where` needs an `initial` value, for the places at which it holds nowhere.")
            x = ops.where(ops.broadcast(as_value(where), x.shape), x, in_type(initial, x.dtype))
        result = run(primitive, x, axis, keepdims)
        if initial is not None:
            return pairwise(result, in_type(initial, x.dtype))
        if x.size == 0 and result.size != 0:
            raise ShapeError(f"An empty axis of {x.type} has no extreme. Give an `initial` value.")
        return result

    return operation(named(name, extreme, doc))


def _located(name: str, extreme: Callable[..., Value], searches: Searches) -> Lifted[..., Pair, tuple[Tensor, Tensor]]:
    def find(
        input: Value,
        axis: int | None = None,
        keepdims: bool = False,
        *,
        initial: Operand | None = None,
        where: Operand | None = None,
    ) -> Pair:
        if axis is None:
            return extreme(input, initial=initial, where=where), ops.scalar(0, dtypes.int64)
        if initial is not None or where is not None:
            mask = ops.expand_dims(where, -1) if isinstance(where, Value) else where
            input = extreme(ops.expand_dims(input, -1), -1, initial=initial, where=mask)
        return run(searches.value_and_position, input, axis, keepdims)

    return operation(named(name, find, f"`a{name}`, and the positions along `axis`. Without one, the position is 0."))


amax = _extreme(
    "amax", reduction.reduce_max, ops.maximum, "The greatest along axes, of `initial` and what `where` picks."
)
amin = _extreme("amin", reduction.reduce_min, ops.minimum, "The least along axes, of `initial` and what `where` picks.")
max, min = _located("max", amax, ordering.greatest), _located("min", amin, ordering.least)


@operation
def aminmax(input: Value, *, axis: Axes | None = 0, keepdims: bool = False) -> Pair:
    """The least and the greatest along an axis."""
    if isinstance(axis, int):
        return min(input, axis, keepdims)[0], max(input, axis, keepdims)[0]
    return amin(input, axis, keepdims), amax(input, axis, keepdims)


@operation
def argmax(input: Value, dim: int | None = None, keepdim: bool = False) -> Value:
    """The int64 position of the first greatest element along an axis, or in the flattened tensor."""
    return run(ordering.greatest.position_in_any, input, dim, keepdim)


@operation
def argmin(input: Value, axis: int | None = None, keepdims: bool = False) -> Value:
    """The int32 position of the first least element along an axis, or in the flattened tensor."""
    return ops.cast(run(ordering.least.position_in_any, input, axis, keepdims), dtypes.int32)


def _dropping_axes(name: str, reduce: Callable[..., Value], doc: str) -> Lifted[..., Value, Tensor]:
    def function(x: Value, axis: Axes = ()) -> Value:
        return reduce(x, axis)

    return operation(named(name, function, doc))


reduce_sum = _dropping_axes(
    "reduce_sum", partial(run, reduction.reduce_sum), "The sums along axes, in the tensor's type."
)
reduce_mean = _dropping_axes("reduce_mean", mean, "The means along axes.")
reduce_max = _dropping_axes("reduce_max", amax, "The greatest along axes.")
reduce_min = _dropping_axes("reduce_min", amin, "The least along axes.")


@operation
def var(input: Value, axis: Axes | None = None, ddof: int = 0, keepdims: bool = False) -> Value:
    """The variances along axes. Their sums are divided by `ddof` less than the count."""
    return run(reduction.reduce_variance, input, axis, ddof, keepdims)


@operation
def std(input: Value, axis: Axes | None = None, ddof: int = 0, keepdims: bool = False) -> Value:
    """The roots of `var`."""
    return run(reduction.deviation, input, axis, ddof, keepdims)


@operation
def var_mean(input: Value, axis: Axes | None = None, ddof: int = 0, keepdims: bool = False) -> Pair:
    """`var`, and the means."""
    return run(reduction.variance_mean, input, axis, ddof, keepdims)


@operation
def std_mean(input: Value, axis: Axes | None = None, ddof: int = 0, keepdims: bool = False) -> Pair:
    """`std`, and the means."""
    return run(reduction.deviation_mean, input, axis, ddof, keepdims)


@known_as("CumSum")
def cumsum(x: Value, axis: int, dtype: DTypeLike | None = None) -> Value:
    """The running sums along an axis. By default, bools are counted in int32."""
    return run(reduction.running_sum, x, axis, type_or(dtype, dtypes.int32 if x.dtype == dtypes.bool_ else x.dtype))


@known_as("CumProd")
def cumprod(input: Value, dim: int, dtype: DTypeLike | None = None) -> Value:
    """The running products along an axis. By default, bools and integers are multiplied as int64."""
    counting = input.dtype if input.dtype in dtypes.FLOATS else dtypes.int64
    return run(reduction.cum_prod, ops.cast(input, type_or(dtype, counting)), dim)


@operation
def cummax(input: Value, axis: int) -> Pair:
    """The greatest so far along an axis, and their int64 positions."""
    return run(reduction.cummax, input, axis)


@operation
def cummin(input: Value, axis: int) -> Pair:
    """The least so far along an axis, and their int32 positions."""
    return run(reduction.cummin, input, axis, declared=(None, dtypes.int32))


@operation
def diff(x: Value, n: int = 1, axis: int = -1, prepend: Value | None = None, append: Value | None = None) -> Value:
    """Each element less the one before it, `n` times over. `prepend` and `append` lengthen the axis first."""
    x = cat([part for part in (prepend, x, append) if part is not None], axis)
    for _ in range(n):
        later, earlier = ops.slice_axis(x, axis, 1), ops.slice_axis(x, axis, None, -1)
        x = ops.not_equal(later, earlier) if x.dtype == dtypes.bool_ else later - earlier
    return x


@operation
def trapz(y: Value, x: Value | None = None, *, dx: float = 1.0, dim: int = -1) -> Value:
    """The integral by trapezoids, of samples at the places `x`, or `dx` apart."""
    if (dtype := common_type([y, x or y])) in dtypes.HALVES:
        return ops.cast(trapz(ops.widen(y), x and ops.widen(x), dx=dx, dim=dim), dtype)
    if x is not None and x.rank == 1:
        x = ops.along(x, dim, y.rank)
    count = length_of(y, dim) - 1
    heights = add(ops.narrow(y, dim, 0, count), ops.narrow(y, dim, 1, count))
    return sum(mul(mul(heights, 0.5), dx if x is None else diff(x, 1, dim)), dim)
