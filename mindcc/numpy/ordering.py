"""Sorting, searching, sets and histograms."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.ordering import asked_for, distinct
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas.arithmetic import clip
from mindcc.ir.formulas.checks import check_length, check_positive, check_rank, check_shape
from mindcc.ir.formulas.indexing import scatter_or_drop, take
from mindcc.ir.formulas.rearranging import flatten, select, unstack
from mindcc.ir.value import Value
from mindcc.numpy.namespace import N, as_array, as_floats, define, flat_unless, in_common, known, listed


def _search(a: Value, v: Value, side: str = "left", sorter: Any = None) -> Value:
    """By bisection. NaN counts as the greatest."""
    if side not in ("left", "right"):
        raise ArgumentError(f'`side` must be "left" or "right", not {side!r}.')
    check_rank("The sorted array", a, 1)
    a, v = in_common(a if sorter is None else take(a, as_array(sorter), 0), v)
    count = ops.full(v.shape, 0, dtypes.int64)
    for bit in reversed(range(dims.upper(a.size).bit_length())):
        further = count + (1 << bit)
        last = ops.take(a, further - 1, 0)
        is_passed = _precedes(last, v) if side == "left" else ~_precedes(v, last)
        count = ops.where((further <= a.size) & is_passed, further, count)
    return count


def _precedes(a: Value, b: Value) -> Value:
    return (a < b) | (ops.not_equal(b, b) & ops.equal(a, a))


def _digitize(x: Value, bins: Value, right: bool = False) -> Value:
    side = "left" if right else "right"
    is_falling = select(bins, 0, -1) < select(bins, 0, 0)
    return ops.where(
        is_falling, ops.scalar(bins.size, dtypes.int64) - _search(ops.flip(bins, 0), x, side), _search(bins, x, side)
    )


def _interpolate(x: Value, xp: Value, fp: Value, left: Any = None, right: Any = None) -> Any:
    x, xp, fp = in_common(as_floats(x), xp, fp)
    check_shape("`fp`", fp, xp.shape)
    passed = _search(xp, x, "right")
    below, above = (clip(places, 0, xp.size - 1) for places in (passed - 1, passed))
    (start, end), (first, last) = ([ops.take(y, places, 0) for places in (below, above)] for y in (xp, fp))
    is_inside = (end > start) & (x > start)
    found = first + ops.where(is_inside, (x - start) / ops.where(is_inside, end - start, 1) * (last - first), 0)
    found = found if left is None else F.where(x < select(xp, 0, 0), left, found)
    found = found if right is None else F.where(x > select(xp, 0, -1), right, found)
    return ops.where(F.isnan(x), x, found)


def _is_in(element: Value, test_elements: Value, invert: bool = False) -> Value:
    x, members = in_common(element, N.sort(test_elements, None))
    places = _search(members, x)
    found = (places < members.size) & ops.equal(ops.take(members, places, 0), x)
    return ~found if invert else found


def _check_known(name: str, *arrays: Value) -> None:
    for x in arrays:
        known(name, x)


def _intersection(ar1: Value, ar2: Value, assume_unique: bool = False, return_indices: bool = False) -> Any:
    """`assume_unique` could only save time."""
    _check_known("intersect1d", ar1, ar2)
    arrays = [flatten(x) for x in in_common(ar1, ar2)]
    common = distinct(F.masked_select(arrays[0], _is_in(arrays[0], arrays[1])))[0]
    orders = [ops.argsort(x, 0) for x in arrays]
    firsts = [ops.take(order, _search(x, common, sorter=order), 0) for x, order in zip(arrays, orders, strict=True)]
    return (common, *firsts) if return_indices else common


def _difference(ar1: Value, ar2: Value, assume_unique: bool = False) -> Any:
    _check_known("setdiff1d", ar1, ar2)
    members = flatten(ar1) if assume_unique else distinct(ar1)[0]
    return F.masked_select(members, _is_in(members, ar2, invert=True))


def _tally(bins: Value, weights: Any, count: dims.Dim) -> Value:
    """What falls outside is not counted."""
    weights = ops.scalar(1, dtypes.int64) if weights is None else flatten(as_floats(as_array(weights)))
    return scatter_or_drop(ops.full((count,), 0, weights.dtype), ops.where(bins < 0, count, bins), weights, 0, "add")


def _bin_count(x: Value, weights: Any = None, minlength: int = 0, length: int | None = None) -> Value:
    check_rank("The input of bincount", x, 1)
    if length is None:
        elements = known("bincount without `length`", x)
        if elements.min(initial=0) < 0:
            raise ArgumentError(f"bincount cannot count the negative number {elements.min()}.")
        length = max(int(elements.max()) + 1 if elements.size else 0, minlength)
    return _tally(x if x.dtype in dtypes.FLOATS else ops.cast(x, dtypes.int64), weights, length)


def _edges(a: Value, bins: Any = 10, range: Any = None, weights: Any = None) -> Any:
    if isinstance(bins, str):
        raise ArgumentError(f"bins={bins!r} is not supported. Give their number, or their edges.")
    if not isinstance(bins, int):
        check_rank("The edges of bins", as_array(bins), 1)
        return as_array(bins, [a])
    check_positive("The number of bins", bins)
    if range is not None and range[0] > range[1]:
        raise ArgumentError(f"The range of a histogram cannot fall, but is {range}.")
    ends = range if range is not None else (0, 1) if a.size == 0 else (F.amin(a), F.amax(a))
    low, high = (F.cast(end, dtypes.float64) for end in ends)
    margin = ops.cast(ops.equal(low, high), low.dtype) / 2
    return N.linspace(low - margin, high + margin, bins + 1, dtype=as_floats(a).dtype)


def _histogram(
    columns: Sequence[Value], bins: Any, ranges: Any, weights: Any, density: bool
) -> tuple[Any, list[Value]]:
    bins, ranges = [bins] * len(columns) if isinstance(bins, int) else bins, ranges or [None] * len(columns)
    check_length("`bins`", listed(bins), len(columns))
    check_length("`range`", ranges, len(columns))
    edges = [_edges(*entry) for entry in zip(columns, bins, ranges, strict=True)]
    cells, is_inside, volumes = ops.scalar(0, dtypes.int64), ops.scalar(True, dtypes.bool_), ops.scalar(1, dtypes.int8)
    for x, own in zip(columns, edges, strict=True):
        cells = cells * (own.size - 1) + ops.minimum(_search(own, x, "right"), own.size - 1) - 1
        is_inside &= F.ge(x, select(own, 0, 0)) & F.le(x, select(own, 0, -1))
        volumes = F.mul(ops.expand_dims(volumes, -1), F.diff(own))
    counts = ops.reshape(_tally(ops.where(is_inside, cells, -1), weights, volumes.size), volumes.shape)
    return F.div(F.div(counts, F.sum(counts)), volumes) if density else counts, edges


def _histogram_1d(a: Value, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False) -> Any:
    counts, edges = _histogram([flatten(a)], [bins], [range], weights, density)
    return counts, *edges


def _histogram_2d(
    x: Value, y: Value, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False
) -> Any:
    is_pair = isinstance(bins, list | tuple) and len(bins) == 2
    counts, edges = _histogram([x, y], bins if is_pair else [bins] * 2, range, weights, density)
    return as_floats(counts), *edges


def _histogram_dd(sample: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False) -> Any:
    """An array has a row for each point, and a list has an array for each coordinate."""
    points = F.t(sample) if isinstance(sample, Value) else as_array(sample)
    counts, edges = _histogram(unstack(ops.with_rank(points, 2), 0), bins, range, weights, density)
    return as_floats(counts), edges


define(0, histogramdd=_histogram_dd)
define(
    1,
    sort=lambda a, axis=-1: F.sort(*flat_unless(a, axis))[0],
    argsort=lambda a, axis=-1: ops.argsort(*flat_unless(a, axis)),
    unique=lambda x, return_inverse=False, return_counts=False: asked_for(distinct(x), return_inverse, return_counts),
    bincount=_bin_count,
    histogram=_histogram_1d,
    histogram_bin_edges=_edges,
)
define(
    2,
    searchsorted=_search,
    digitize=_digitize,
    isin=_is_in,
    in1d=lambda ar1, ar2, invert=False: _is_in(flatten(ar1), ar2, invert),
    intersect1d=_intersection,
    setdiff1d=_difference,
    union1d=lambda ar1, ar2: distinct(N.concatenate([ar1, ar2], None))[0],
    histogram2d=_histogram_2d,
)
define(3, interp=_interpolate)
