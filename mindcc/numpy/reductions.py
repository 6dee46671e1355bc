"""Sums, extremes, statistics and differences."""

import math
from collections.abc import Callable
from typing import Any

from mindcc._tensor.functions import overloads
from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.namespace import refuse_unless
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.arithmetic import clip, remainder
from mindcc.ir.formulas.checks import check_length, check_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten, length_of, part
from mindcc.ir.operator import axis_indices
from mindcc.ir.value import Value
from mindcc.numpy.namespace import N, as_array, as_floats, define, flat_unless, in_common, listed, typed


def _extreme(name: str) -> Callable[..., Any]:
    return lambda a, axis=None, keepdims=False, initial=None, where=True: F[name](
        a, axis, keepdims, initial=initial, where=where if where is True else as_array(where)
    )


def _position(name: str) -> Callable[..., Value]:
    return lambda a, axis=None, *, keepdims=False: ops.reshape(
        ops.cast(F[name](a, axis), dtypes.int64), F.amax(a, axis, keepdims).shape
    )


def _spread(name: str) -> Callable[..., Any]:
    return lambda x, axis=None, ddof=0, keepdims=False: F[name](as_floats(x), axis, ddof, keepdims)


def _running(name: str) -> Callable[..., Any]:
    return lambda a, axis=None, dtype=None: F[name](*flat_unless(a, axis), dtype)


def _without_nan(x: Value, instead: float) -> Value:
    return ops.where(F.isnan(x), instead, x) if x.dtype in dtypes.FLOATS else x


def _nan_extreme(name: str, neutral: float) -> Callable[..., Value]:
    def find(a: Value, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Value:
        found = F[name](_without_nan(a, neutral), axis, keepdims)
        if a.dtype in dtypes.FLOATS:
            found = ops.where(F.all(F.isnan(a), axis, keepdims), math.nan, found)
        return typed(found, dtype)

    return find


def _nan_spread(from_variance: Callable[[Value], Value]) -> Callable[..., Value]:
    def find(a: Value, axis: Any = None, dtype: Any = None, ddof: int = 0, keepdims: bool = False) -> Value:
        given = as_floats(typed(a, dtype))
        x = ops.widen(given)
        gaps = ops.where(F.isnan(x), 0, _without_nan(x, 0) - F.nanmean(x, axis, True))
        count = F.sum(~F.isnan(x), axis, keepdims) - ddof
        variance = ops.where(count > 0, F.div(F.sum(gaps * gaps, axis, keepdims), count), math.nan)
        return ops.cast(from_variance(variance), given.dtype)

    return find


def _average(x: Value, axis: Any = None, weights: Any = None, returned: bool = False) -> Any:
    x, weights = in_common(as_floats(x), ops.full(x.shape, 1, dtypes.int8) if weights is None else weights)
    if weights.shape != x.shape:
        if not isinstance(axis, int) or weights.shape != (length_of(x, axis),):
            raise ShapeError(f"The weights {weights.type} must have the shape of {x.type}, or of its one `axis`.")
        weights = ops.broadcast(ops.along(weights, axis, x.rank), x.shape)
    total = F.sum(ops.widen(weights), axis)
    mean = ops.cast(F.sum(ops.widen(x) * ops.widen(weights), axis) / total, x.dtype)
    return (mean, ops.cast(total, x.dtype)) if returned else mean


def _quantile(a: Value, q: Any, axis: Any = None, *, keepdims: bool = False) -> Value:
    axes = axis_indices(axis, a.rank)
    lines = flatten(F.movedim(as_floats(a), axes, range(-len(axes), 0)), -max(len(axes), 1))
    found = F.quantile(lines, q, -1)
    return ops.reshape(found, as_array(q).shape + F.amax(a, axis, keepdims).shape)


def _observations(m: Value, y: Any, rowvar: bool, dtype: Any) -> Any:
    """One row for each variable."""
    sets = in_common(*(as_floats(typed(as_array(x), dtype)) for x in (m, y) if x is not None))
    for x in sets:
        check_rank("The observations", x, 1, 2)
    return F.cat([ops.with_rank(x if rowvar else F.t(x), 2) for x in sets])


def _covariance(
    m: Value,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    dtype: Any = None,
) -> Any:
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


def _correlation(x: Value, y: Any = None, rowvar: bool = True, dtype: Any = None) -> Any:
    observations = _observations(x, y, rowvar, dtype)
    covariance = ops.with_rank(_covariance(ops.widen(observations)), 2)
    deviations = ops.sqrt(F.diagonal(covariance))
    correlation = clip(covariance / deviations / ops.expand_dims(deviations, 1), -1, 1)
    return F.squeeze(ops.cast(correlation, observations.dtype))


def _diff(a: Value, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    edge = ops.narrow(a, axis, 0, 1).shape if prepend is not None or append is not None else ()
    parts = in_common(*(x for x in (prepend, a, append) if x is not None))
    return F.diff(F.cat([x if x.rank else ops.broadcast(x, edge) for x in parts], axis), n, axis) if n else a


def _gradient(f: Value, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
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


def _unwrap(p: Value, discont: float = math.pi, axis: int = -1) -> Any:
    p = as_floats(p)
    jumps = F.diff(p, 1, axis, prepend=ops.slice_axis(p, axis, 0, 1))
    wrapped = remainder(jumps + math.pi, ops.scalar(2 * math.pi, p.dtype)) - math.pi
    wrapped = ops.where(ops.equal(wrapped, -math.pi) & (jumps > 0), math.pi, wrapped)
    return p + F.cumsum(ops.where(ops.absolute(jumps) < discont, 0, wrapped - jumps), axis)


define(
    1,
    sum=lambda a, axis=None, dtype=None, keepdims=False, initial=None: overloads.total(
        a, axis, dtype, keepdims, initial
    ),
    prod=lambda a, axis=None, dtype=None, keepdims=False: F.prod(a, axis, keepdims, dtype),
    mean=lambda a, axis=None, keepdims=False, dtype=None: typed(
        F.mean(as_floats(typed(a, dtype)), axis, keepdims), dtype
    ),
    all=lambda a, axis=None, keepdims=False: F.all(ops.cast(a, dtypes.bool_), axis, keepdims),
    any=lambda a, axis=None, keepdims=False: F.any(ops.cast(a, dtypes.bool_), axis, keepdims),
    count_nonzero=lambda x, axis=None, keepdims=False: F.sum(F.ne(x, 0), axis, keepdims),
    ptp=lambda x, axis=None, keepdims=False: F.amax(x, axis, keepdims) - F.amin(x, axis, keepdims),
    average=_average,
    quantile=_quantile,
    percentile=lambda a, q, axis=None, *, keepdims=False: _quantile(
        a, F.cast(q, dtypes.float64) / 100, axis, keepdims=keepdims
    ),
    median=lambda a, axis=None, *, keepdims=False: _quantile(a, 0.5, axis, keepdims=keepdims),
    nansum=lambda a, axis=None, dtype=None, keepdims=False: F.sum(_without_nan(a, 0), axis, keepdims, dtype=dtype),
    nanmean=lambda a, axis=None, dtype=None, keepdims=False: F.nanmean(as_floats(typed(a, dtype)), axis, keepdims),
    nanmax=_nan_extreme("amax", -math.inf),
    nanmin=_nan_extreme("amin", math.inf),
    nanvar=_nan_spread(lambda variance: variance),
    nanstd=_nan_spread(ops.sqrt),
    nancumsum=lambda a, axis=None, dtype=None: N.cumsum(_without_nan(a, 0), axis, dtype),
    norm=lambda x, ord=None, axis=None, keepdims=False: F.norm(as_floats(x), ord, axis, keepdims),
    cov=_covariance,
    corrcoef=_correlation,
    diff=_diff,
    ediff1d=lambda ary, to_end=None, to_begin=None: N.concatenate(
        [x for x in (to_begin, F.diff(flatten(ary)), to_end) if x is not None], None
    ),
    gradient=_gradient,
    trapz=lambda y, x=None, dx=1.0, axis=-1: F.trapz(y, None if x is None else as_array(x, [y]), dx=dx, dim=axis),
    unwrap=_unwrap,
    **{name: _extreme(name) for name in ("amax", "amin")},
    **{name: _position(name) for name in ("argmax", "argmin")},
    **{name: _spread(name) for name in ("std", "var")},
    **{name: _running(name) for name in ("cumsum", "cumprod")},
)
N.alias(max="amax", min="amin", sometrue="any", trapezoid="trapz")
