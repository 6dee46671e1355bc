"""Sorting, searching, sets and histograms."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import functions as F
from mindcc._tensor.functions.arguments import OneOrMore, listed
from mindcc._tensor.functions.ordering import asked_for, distinct
from mindcc._tensor.operation import Pair
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas.arithmetic import clip
from mindcc.ir.formulas.checks import check_length, check_positive, check_rank, check_shape
from mindcc.ir.formulas.indexing import scatter_or_drop, take
from mindcc.ir.formulas.rearranging import flatten, select, unstack
from mindcc.ir.value import Value
from mindcc.numpy.arguments import ArrayLike, Data, as_array, as_floats, flat_unless, in_common, known, on_arrays
from mindcc.numpy.arrays import concatenate
from mindcc.numpy.creation import linspace
from mindcc.primitives.arguments import Operand


@on_arrays
def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: Data | None = None) -> Value:
    """Where each of `v` would go into the sorted `a`, on that `side` of its equals. NaN counts as the greatest."""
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


@on_arrays
def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Value:
    """The number of the bin that each element lies in, for edges that rise or fall."""
    side = "left" if right else "right"
    is_falling = select(bins, 0, -1) < select(bins, 0, 0)
    return ops.where(
        is_falling,
        ops.scalar(bins.size, dtypes.int64) - searchsorted(ops.flip(bins, 0), x, side),
        searchsorted(bins, x, side),
    )


@on_arrays
def interp(
    x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: Operand | None = None, right: Operand | None = None
) -> Value:
    """The line through the points `xp`, `fp`, at `x`. Outside them it is level, or `left` and `right`."""
    x, xp, fp = in_common(as_floats(x), xp, fp)
    check_shape("`fp`", fp, xp.shape)
    passed = searchsorted(xp, x, "right")
    below, above = (clip(places, 0, xp.size - 1) for places in (passed - 1, passed))
    (start, end), (first, last) = ([ops.take(y, places, 0) for places in (below, above)] for y in (xp, fp))
    is_inside = (end > start) & (x > start)
    found = first + ops.where(is_inside, (x - start) / ops.where(is_inside, end - start, 1) * (last - first), 0)
    found = found if left is None else F.where(x < select(xp, 0, 0), left, found)
    found = found if right is None else F.where(x > select(xp, 0, -1), right, found)
    return ops.where(F.isnan(x), x, found)


@on_arrays
def isin(element: ArrayLike, test_elements: ArrayLike, invert: bool = False) -> Value:
    """Which elements occur among `test_elements`."""
    x, members = in_common(element, sort(test_elements, None))
    places = searchsorted(members, x)
    found = (places < members.size) & ops.equal(ops.take(members, places, 0), x)
    return ~found if invert else found


def _check_known(name: str, *arrays: Value) -> None:
    for x in arrays:
        known(name, x)


@on_arrays
def intersect1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False) -> OneOrMore:
    """The elements that both arrays have, in order; if asked, also where they first occur. It works only eagerly."""
    _check_known("intersect1d", ar1, ar2)
    arrays = [flatten(x) for x in in_common(ar1, ar2)]
    common = distinct(F.masked_select(arrays[0], isin(arrays[0], arrays[1])))[0]
    orders = [ops.argsort(x, 0) for x in arrays]
    firsts = [
        ops.take(order, searchsorted(x, common, sorter=order), 0) for x, order in zip(arrays, orders, strict=True)
    ]
    return (common, *firsts) if return_indices else common


@on_arrays
def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Value:
    """The distinct elements of `ar1` that `ar2` lacks. It works only eagerly."""
    _check_known("setdiff1d", ar1, ar2)
    members = flatten(ar1) if assume_unique else distinct(ar1)[0]
    return F.masked_select(members, isin(members, ar2, invert=True))


def _tally(bins: Value, weights: Any, count: Dim) -> Value:
    """What falls outside is not counted."""
    weights = ops.scalar(1, dtypes.int64) if weights is None else flatten(as_floats(as_array(weights)))
    return scatter_or_drop(ops.full((count,), 0, weights.dtype), ops.where(bins < 0, count, bins), weights, 0, "add")


@on_arrays
def bincount(x: ArrayLike, weights: Data | None = None, minlength: int = 0, length: int | None = None) -> Value:
    """How often each whole number occurs, or the sum of its `weights`. Compiled code needs `length`."""
    check_rank("The input of bincount", x, 1)
    if length is None:
        elements = known("bincount without `length`", x)
        if elements.min(initial=0) < 0:
            raise ArgumentError(f"bincount cannot count the negative number {elements.min()}.")
        length = max(int(elements.max()) + 1 if elements.size else 0, minlength)
    return _tally(x if x.dtype in dtypes.FLOATS else ops.cast(x, dtypes.int64), weights, length)


@on_arrays
def histogram_bin_edges(
    a: ArrayLike, bins: int | Data = 10, range: Sequence[Any] | None = None, weights: Data | None = None
) -> Value:
    """The edges that `histogram` uses."""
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
    return linspace(low - margin, high + margin, bins + 1, dtype=as_floats(a).dtype)


def _histogram(
    columns: Sequence[Value], bins: Any, ranges: Any, weights: Any, density: bool
) -> tuple[Any, list[Value]]:
    bins, ranges = [bins] * len(columns) if isinstance(bins, int) else bins, ranges or [None] * len(columns)
    check_length("`bins`", listed(bins), len(columns))
    check_length("`range`", ranges, len(columns))
    edges = [histogram_bin_edges(*entry) for entry in zip(columns, bins, ranges, strict=True)]
    cells, is_inside, volumes = ops.scalar(0, dtypes.int64), ops.scalar(True, dtypes.bool_), ops.scalar(1, dtypes.int8)
    for x, own in zip(columns, edges, strict=True):
        cells = cells * (own.size - 1) + ops.minimum(searchsorted(own, x, "right"), own.size - 1) - 1
        is_inside &= F.ge(x, select(own, 0, 0)) & F.le(x, select(own, 0, -1))
        volumes = F.mul(ops.expand_dims(volumes, -1), F.diff(own))
    counts = ops.reshape(_tally(ops.where(is_inside, cells, -1), weights, volumes.size), volumes.shape)
    return F.div(F.div(counts, F.sum(counts)), volumes) if density else counts, edges


@on_arrays
def histogram(
    a: ArrayLike,
    bins: int | Data = 10,
    range: Sequence[Any] | None = None,
    weights: Data | None = None,
    density: bool = False,
) -> Pair:
    """The counts in so many equal bins, or between the edges given; and the edges."""
    counts, edges = _histogram([flatten(a)], [bins], [range], weights, density)
    return counts, edges[0]


@on_arrays
def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: int | Data = 10,
    range: Sequence[Any] | None = None,
    weights: Data | None = None,
    density: bool = False,
) -> tuple[Value, ...]:
    """`histogram` of points in a plane, with the edges of each axis."""
    is_pair = isinstance(bins, list | tuple) and len(bins) == 2
    counts, edges = _histogram([x, y], bins if is_pair else [bins] * 2, range, weights, density)
    return as_floats(counts), *edges


@on_arrays
def histogramdd(
    sample: Data,
    bins: int | Data = 10,
    range: Sequence[Any] | None = None,
    weights: Data | None = None,
    density: bool = False,
) -> tuple[Value, list[Value]]:
    """`histogram` in any number of axes. An array has a row for each point, and a list an array for each coordinate."""
    points = F.t(sample) if isinstance(sample, Value) else as_array(sample)
    counts, edges = _histogram(unstack(ops.with_rank(points, 2), 0), bins, range, weights, density)
    return as_floats(counts), edges


@on_arrays
def sort(a: ArrayLike, axis: int | None = -1) -> Value:
    """The elements in order along an axis or, with None, flattened."""
    return F.sort(*flat_unless(a, axis))[0]


@on_arrays
def argsort(a: ArrayLike, axis: int | None = -1) -> Value:
    """The positions of the elements in sorted order. The sort is stable."""
    return ops.argsort(*flat_unless(a, axis))


@on_arrays
def unique(x: ArrayLike, return_inverse: bool = False, return_counts: bool = False) -> OneOrMore:
    """The distinct elements in order; if asked, also which of them each element is, and their counts."""
    return asked_for(distinct(x), return_inverse, return_counts)


@on_arrays
def in1d(ar1: ArrayLike, ar2: ArrayLike, invert: bool = False) -> Value:
    """`isin`, flattened."""
    return isin(flatten(ar1), ar2, invert)


@on_arrays
def union1d(ar1: ArrayLike, ar2: ArrayLike) -> Value:
    """The distinct elements of both arrays, in order."""
    return distinct(concatenate([ar1, ar2], None))[0]
