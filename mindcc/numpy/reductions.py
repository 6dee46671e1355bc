"""Sums, extremes, statistics and differences."""

import math
from collections.abc import Callable
from typing import Any

from mindcc._tensor import functions as F
from mindcc._tensor import methods
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Axes, OneOrMore, listed, refuse_unless
from mindcc._tensor.operation import Lifted, like, named
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.arithmetic import clip, remainder
from mindcc.ir.formulas.checks import check_length, check_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten, length_of, part
from mindcc.ir.operator import axis_indices
from mindcc.ir.value import Value
from mindcc.numpy.arguments import (
    ArrayLike,
    Data,
    as_array,
    as_floats,
    flat_unless,
    in_common,
    on_arrays,
    on_arrays_as,
    typed,
)
from mindcc.numpy.arrays import concatenate
from mindcc.primitives.arguments import Operand


def _extreme(find: Callable[..., Value]) -> Lifted[..., Value, Tensor]:
    def function(
        a: ArrayLike,
        axis: Axes | None = None,
        keepdims: bool = False,
        initial: Operand | None = None,
        where: Data = True,
    ) -> Value:
        return find(a, axis, keepdims, initial=initial, where=where if where is True else as_array(where))

    return on_arrays(like(find, function))


def _position(find: Callable[..., Value], extreme: str) -> Lifted[..., Value, Tensor]:
    def function(a: ArrayLike, axis: int | None = None, *, keepdims: bool = False) -> Value:
        return ops.reshape(ops.cast(find(a, axis), dtypes.int64), F.amax(a, axis, keepdims).shape)

    return on_arrays(named(find.__name__, function, f"Where the first {extreme} element is, along an axis or in all."))


def _spread(find: Callable[..., Value]) -> Lifted[..., Value, Tensor]:
    def function(x: ArrayLike, axis: Axes | None = None, ddof: int = 0, keepdims: bool = False) -> Value:
        return find(as_floats(x), axis, ddof, keepdims)

    return on_arrays(like(find, function))


def _running(total: Callable[..., Value], kind: str) -> Lifted[..., Value, Tensor]:
    def function(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Value:
        return total(*flat_unless(a, axis), dtype)

    return on_arrays_as(kind)(like(total, function))


amax, amin = _extreme(F.amax), _extreme(F.amin)
argmax, argmin = _position(F.argmax, "greatest"), _position(F.argmin, "least")
std, var = _spread(F.std), _spread(F.var)
cumsum, cumprod = _running(F.cumsum, "CumSum"), _running(F.cumprod, "CumProd")


def _without_nan(x: Value, instead: float) -> Value:
    return ops.where(F.isnan(x), instead, x) if x.dtype in dtypes.FLOATS else x


def _nan_extreme(name: str, extreme: Callable[..., Value], neutral: float) -> Lifted[..., Value, Tensor]:
    def find(a: ArrayLike, axis: Axes | None = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Value:
        found = extreme(_without_nan(a, neutral), axis, keepdims)
        if a.dtype in dtypes.FLOATS:
            found = ops.where(F.all(F.isnan(a), axis, keepdims), math.nan, found)
        return typed(found, dtype)

    return on_arrays(named(f"nan{name}", find, f"`{name}` of the elements that are not NaN, if there are any."))


def _nan_spread(name: str, from_variance: Callable[[Value], Value]) -> Lifted[..., Value, Tensor]:
    def find(
        a: ArrayLike, axis: Axes | None = None, dtype: DTypeLike | None = None, ddof: int = 0, keepdims: bool = False
    ) -> Value:
        given = as_floats(typed(a, dtype))
        x = ops.widen(given)
        gaps = ops.where(F.isnan(x), 0, _without_nan(x, 0) - F.nanmean(x, axis, True))
        count = F.sum(~F.isnan(x), axis, keepdims) - ddof
        variance = ops.where(count > 0, F.div(F.sum(gaps * gaps, axis, keepdims), count), math.nan)
        return ops.cast(from_variance(variance), given.dtype)

    return on_arrays(named(f"nan{name}", find, f"`{name}` of the elements that are not NaN."))


nanmax, nanmin = _nan_extreme("max", F.amax, -math.inf), _nan_extreme("min", F.amin, math.inf)
nanvar, nanstd = _nan_spread("var", lambda variance: variance), _nan_spread("std", ops.sqrt)


@on_arrays
def average(x: ArrayLike, axis: Axes | None = None, weights: Data | None = None, returned: bool = False) -> OneOrMore:
    """The weighted means and, if `returned`, the sums of the weights."""
    x, weights = in_common(as_floats(x), ops.full(x.shape, 1, dtypes.int8) if weights is None else weights)
    if weights.shape != x.shape:
        if not isinstance(axis, int) or weights.shape != (length_of(x, axis),):
            raise ShapeError(f"The weights {weights.type} must have the shape of {x.type}, or of its one `axis`.")
        weights = ops.broadcast(ops.along(weights, axis, x.rank), x.shape)
    total = F.sum(ops.widen(weights), axis)
    mean = ops.cast(F.sum(ops.widen(x) * ops.widen(weights), axis) / total, x.dtype)
    return (mean, ops.cast(total, x.dtype)) if returned else mean


@on_arrays
def quantile(a: ArrayLike, q: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Value:
    """The values below which the shares `q` of the elements lie, interpolated linearly."""
    axes = axis_indices(axis, a.rank)
    lines = flatten(F.movedim(as_floats(a), axes, range(-len(axes), 0)), -max(len(axes), 1))
    found = F.quantile(lines, q, -1)
    return ops.reshape(found, as_array(q).shape + F.amax(a, axis, keepdims).shape)


def _observations(m: Value, y: Any, rowvar: bool, dtype: Any) -> Value:
    """One row for each variable."""
    sets = in_common(*(as_floats(typed(as_array(x), dtype)) for x in (m, y) if x is not None))
    for x in sets:
        check_rank("The observations", x, 1, 2)
    return F.cat([ops.with_rank(x if rowvar else F.t(x), 2) for x in sets])


@on_arrays
def cov(
    m: ArrayLike,
    y: Data | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Data | None = None,
    aweights: Data | None = None,
    dtype: DTypeLike | None = None,
) -> Value:
    """The covariances of variables, which are the rows or, without `rowvar`, the columns."""
    observations = _observations(m, y, rowvar, dtype)
    x = ops.widen(observations)
    counts, trusts = (
        ops.full(x.shape[1:], 1, x.dtype) if given is None else ops.cast(as_array(given, [x]), x.dtype)
        for given in (fweights, aweights)
    )
    weights = counts * trusts
    check_shape("The weights", weights, x.shape[1:])
    total = ops.sum(weights)
    gaps = x - ops.sum(x * weights, 1, keepdims=True) / total
    freedom = total - (int(not bias) if ddof is None else ddof) * ops.sum(weights * trusts) / total
    return F.squeeze(ops.cast((gaps * weights) @ F.t(gaps) / ops.maximum(freedom, 0), observations.dtype))


@on_arrays
def corrcoef(x: ArrayLike, y: Data | None = None, rowvar: bool = True, dtype: DTypeLike | None = None) -> Value:
    """Pearson's correlations of the variables that `cov` takes."""
    observations = _observations(x, y, rowvar, dtype)
    covariance = ops.with_rank(cov(ops.widen(observations)), 2)
    deviations = ops.sqrt(F.diagonal(covariance))
    correlation = clip(covariance / deviations / ops.expand_dims(deviations, 1), -1, 1)
    return F.squeeze(ops.cast(correlation, observations.dtype))


@on_arrays
def diff(a: ArrayLike, n: int = 1, axis: int = -1, prepend: Data | None = None, append: Data | None = None) -> Value:
    """Each element less the one before it, `n` times over. `prepend` and `append` lengthen the axis first."""
    edge = ops.narrow(a, axis, 0, 1).shape if prepend is not None or append is not None else ()
    parts = in_common(*(x for x in (prepend, a, append) if x is not None))
    return F.diff(F.cat([x if x.rank else ops.broadcast(x, edge) for x in parts], axis), n, axis) if n else a


@on_arrays
def gradient(f: ArrayLike, *varargs: Data, axis: Axes | None = None, edge_order: int = 1) -> OneOrMore:
    """The slopes along each axis, by central differences. `varargs` are the spacings, or the places of the samples."""
    refuse_unless("edge_order", edge_order, 1)
    axes = range(f.rank) if axis is None else listed(axis)
    check_length("The spacings", varargs, 0, 1, len(axes))
    spacings = varargs if len(varargs) > 1 else (varargs or (1,)) * len(axes)
    slopes = [_slope(as_floats(f), at, spacing) for at, spacing in zip(axes, spacings, strict=True)]
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


def _slope(f: Value, axis: int, spacing: Any) -> Value:
    """Inside, the slopes to the two neighbours are weighted each by the distance to the other."""
    count = length_of(f, axis) - 1
    given = F.cast(spacing, f.dtype)
    steps = ops.along(F.diff(given) if given.rank else ops.broadcast(given, (count,)), axis, f.rank)
    slopes = F.diff(f, 1, axis) / steps
    (left, right), (before, after) = ([part(x, axis, at, count - 1) for at in (0, 1)] for x in (slopes, steps))
    inner = (left * after + right * before) / (before + after)
    return ops.concat(part(slopes, axis, 0, 1), inner, part(slopes, axis, count - 1, 1), axis=axis)


@on_arrays
def unwrap(p: ArrayLike, discont: float = math.pi, axis: int = -1) -> Value:
    """Angles with whole turns added, so that no step of at least `discont` is longer than π."""
    p = as_floats(p)
    jumps = F.diff(p, 1, axis, prepend=ops.slice_axis(p, axis, 0, 1))
    wrapped = remainder(jumps + math.pi, ops.scalar(2 * math.pi, p.dtype)) - math.pi
    wrapped = ops.where(ops.equal(wrapped, -math.pi) & (jumps > 0), math.pi, wrapped)
    return p + F.cumsum(ops.where(ops.absolute(jumps) < discont, 0, wrapped - jumps), axis)


@on_arrays_as("SumExt")
def sum(
    a: ArrayLike,
    axis: Axes | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
) -> Value:
    """The sums along axes, or of all."""
    return methods.sum(a, axis, dtype, keepdims, initial)


@on_arrays_as("ReduceProd")
def prod(a: ArrayLike, axis: Axes | None = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Value:
    """The products along axes, or of all."""
    return F.prod(a, axis, keepdims, dtype)


@on_arrays
def mean(a: ArrayLike, axis: Axes | None = None, keepdims: bool = False, dtype: DTypeLike | None = None) -> Value:
    """The means along axes, or of all. Integers give floats."""
    return typed(F.mean(as_floats(typed(a, dtype)), axis, keepdims), dtype)


@on_arrays
def all(a: ArrayLike, axis: Axes | None = None, keepdims: bool = False) -> Value:
    """Whether every element along the axes is true, or not 0."""
    return F.all(a, axis, keepdims)


@on_arrays
def any(a: ArrayLike, axis: Axes | None = None, keepdims: bool = False) -> Value:
    """Whether some element along the axes is true, or not 0."""
    return F.any(a, axis, keepdims)


@on_arrays
def count_nonzero(x: ArrayLike, axis: Axes | None = None, keepdims: bool = False) -> Value:
    """How many elements along the axes are not 0."""
    return F.sum(F.ne(x, 0), axis, keepdims)


@on_arrays
def ptp(x: ArrayLike, axis: Axes | None = None, keepdims: bool = False) -> Value:
    """The greatest less the least, along axes."""
    return methods.ptp(x, axis, keepdims)


@on_arrays
def percentile(a: ArrayLike, q: Operand, axis: Axes | None = None, *, keepdims: bool = False) -> Value:
    """`quantile`, for shares in percent."""
    return quantile(a, F.cast(q, dtypes.float64) / 100, axis, keepdims=keepdims)


@on_arrays
def median(a: ArrayLike, axis: Axes | None = None, *, keepdims: bool = False) -> Value:
    """The middle elements along axes, or the mean of two."""
    return quantile(a, 0.5, axis, keepdims=keepdims)


@on_arrays
def nansum(a: ArrayLike, axis: Axes | None = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Value:
    """`sum`, in which NaN counts as 0."""
    return F.sum(_without_nan(a, 0), axis, keepdims, dtype=dtype)


@on_arrays
def nanmean(a: ArrayLike, axis: Axes | None = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Value:
    """`mean` of the elements that are not NaN."""
    return F.nanmean(as_floats(typed(a, dtype)), axis, keepdims)


@on_arrays
def nancumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None) -> Value:
    """`cumsum`, in which NaN counts as 0."""
    return cumsum(_without_nan(a, 0), axis, dtype)


@on_arrays_as("Norm")
def norm(x: ArrayLike, ord: float | str | None = None, axis: Axes | None = None, keepdims: bool = False) -> Value:
    """The norms of vectors or, with an `ord` and two axes, of matrices."""
    return F.norm(as_floats(x), ord, axis, keepdims)


@on_arrays
def ediff1d(ary: ArrayLike, to_end: Data | None = None, to_begin: Data | None = None) -> Value:
    """The differences in the flattened array, between `to_begin` and `to_end`."""
    return concatenate([x for x in (to_begin, F.diff(flatten(ary)), to_end) if x is not None], None)


@on_arrays
def trapz(y: ArrayLike, x: Data | None = None, dx: float = 1.0, axis: int = -1) -> Value:
    """The integral by trapezoids, of samples at the places `x`, or `dx` apart."""
    return F.trapz(y, None if x is None else as_array(x, [y]), dx=dx, dim=axis)
