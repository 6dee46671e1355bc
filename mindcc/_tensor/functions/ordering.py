"""Sorting, and what follows from it: ranks, distinct elements and counts."""

from collections.abc import Sequence

from mindcc._tensor.functions.arguments import OneOrMore, as_value, refuse_unless
from mindcc._tensor.functions.elementwise import cast
from mindcc._tensor.functions.reductions import amax, amin
from mindcc._tensor.operation import Pair, operation
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ArgumentError, Fault, UnsupportedError
from mindcc.ir.formulas.arithmetic import interpolate, is_nan
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.formulas.indexing import as_int64, scatter_or_drop
from mindcc.ir.formulas.rearranging import flatten, length_of
from mindcc.ir.ops.indexing import peek
from mindcc.ir.value import Value
from mindcc.primitives import ordering
from mindcc.primitives.arguments import Operand
from mindcc.primitives.table import run


def distinct(x: Value, is_sorted: bool = True) -> tuple[Value, Value, Value]:
    """The distinct elements, sorted or as they first appear; which of them each element is; and their counts."""
    flat = flatten(x)
    order = ops.argsort(flat, 0)
    starts, groups, counts = _runs(ops.take(flat, order, 0))
    firsts, groups = ops.take(order, starts, 0), ops.take(groups, ops.argsort(order, 0), 0)
    if not is_sorted:
        turns = ops.argsort(firsts, 0)
        firsts, counts = ops.take(firsts, turns, 0), ops.take(counts, turns, 0)
        groups = ops.take(ops.argsort(turns, 0), groups, 0)
    return ops.take(flat, firsts, 0), ops.reshape(groups, x.shape), counts


def asked_for(results: tuple[Value, Value, Value], return_inverse: bool, return_counts: bool) -> OneOrMore:
    wanted = tuple(x for x, is_wanted in zip(results, (True, return_inverse, return_counts), strict=True) if is_wanted)
    return wanted if len(wanted) > 1 else wanted[0]


def _runs(x: Value) -> tuple[Value, Value, Value]:
    """Where each run of equal elements starts, the run of each element, and the lengths of the runs."""
    places = ops.iota(length=x.size)
    is_start = ops.equal(places, 0) | ops.not_equal(x, ops.take(x, places - 1, 0))
    starts, groups = ops.true_positions(is_start), ops.accumulate(ops.cast(is_start, dtypes.int64), "add", 0) - 1
    return starts, groups, _tally(groups, ops.scalar(1, dtypes.int64), starts.size)


def _tally(bins: Value, weights: Value, count: Dim) -> Value:
    return scatter_or_drop(ops.full((count,), 0, weights.dtype), bins, weights, 0, "add")


@operation
def unique(input: Value) -> Pair:
    """The distinct elements as they first appear, and which of them each element is."""
    values, groups, _ = distinct(flatten(input), is_sorted=False)
    return values, ops.cast(groups, dtypes.int64 if input.dtype == dtypes.int64 else dtypes.int32)


@operation
def unique_consecutive(
    input: Value, return_inverse: bool = False, return_counts: bool = False, dim: None = None
) -> OneOrMore:
    """One element of each run of equal ones; if asked, also the run of each element, and the lengths of the runs."""
    refuse_unless("dim", dim, None)
    starts, groups, counts = _runs(flatten(input))
    results = ops.take(flatten(input), starts, 0), ops.reshape(groups, input.shape), counts
    return asked_for(results, return_inverse, return_counts)


@operation
def bincount(input: Value, weights: Value | None = None, minlength: int = 0) -> Value:
    """How often each whole number occurs, or the sum of its `weights`. It works only eagerly."""
    check_rank("The input of bincount", input, 1)
    if (known := peek.get()(input)) is None:
        raise UnsupportedError("The length of bincount's result has no bound under jit. Use unsorted_segment_sum.")
    if known.min(initial=0) < 0:
        raise ArgumentError(f"bincount cannot count the negative number {known.min()}.")
    weights = ops.scalar(1, dtypes.float32) if weights is None else weights
    return _tally(as_int64(input), weights, max(int(known.max()) + 1 if known.size else 0, minlength))


@operation
def histc(input: Value, bins: int = 100, min: float = 0.0, max: float = 0.0) -> Value:
    """Counts the elements in equal bins from `min` to `max` or, if those are equal, from least to greatest."""
    if min > max or bins < 1:
        raise ArgumentError(f"A histogram needs bins, and `min` <= `max`; not {bins} bins from {min} to {max}.")
    x = ops.cast(flatten(input), dtypes.float64)
    low, high = (amin(x), amax(x)) if min == max else (ops.scalar(end, x.dtype) for end in (min, max))
    margin = ops.cast(ops.equal(low, high), x.dtype)
    low, high = low - margin, high + margin
    places = ops.minimum(ops.cast((x - low) * bins / (high - low), dtypes.int64), bins - 1)
    counts = _tally(ops.where((x >= low) & (x <= high), places, bins), ops.scalar(1, dtypes.int64), bins)
    return ops.cast(counts, input.dtype)


@operation
def quantile(input: Value, q: Value | float, axis: int | None = None, keepdims: bool = False) -> Value:
    """The values below which the shares `q` of the elements lie, interpolated linearly."""
    shares = cast(q, input.dtype)
    check_rank("`q`", shares, 0, 1)
    shares = ops.checked(shares, (shares >= 0) & (shares <= 1), Fault("value", "`q` must lie between 0 and 1."))
    rows = flatten(input) if axis is None else ops.move_axis(input, axis, -1)
    ordered, places = sort(rows)[0], ops.cast(flatten(shares), dtypes.float64) * (length_of(rows, -1) - 1)
    below, above = (ops.take(ordered, ops.cast(f(places), dtypes.int64), -1) for f in (ops.floor, ops.ceil))
    found = interpolate(below, above, ops.cast(places - ops.floor(places), input.dtype))
    found = ops.where(ops.reduce(is_nan(rows), "maximum", -1), float("nan"), found)
    return ops.reshape(ops.move_axis(found, -1, 0), shares.shape + amax(input, axis, keepdims).shape)


@operation
def searchsorted(
    sorted_sequence: Value,
    values: Operand,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Value | None = None,
) -> Value:
    """Where each value would go into a sorted sequence: before its equals, or with `right` after them."""
    refuse_unless("side", side, None, "right", *([] if right else ["left"]))
    dtype = dtypes.int32 if out_int32 else dtypes.int64
    return run(ordering.search_sorted, sorted_sequence, values, sorter, dtype, right or side == "right")


@operation
def sort(input_x: Value, axis: int = -1, descending: bool = False) -> Pair:
    """The elements in order along an axis, and their int32 positions. The sort is stable."""
    return run(ordering.sort, input_x, axis=axis, descending=descending)


@operation
def argsort(input: Value, axis: int = -1, descending: bool = False) -> Value:
    """The positions that `sort` gives."""
    return sort(input, axis, descending)[1]


@operation
def msort(input: Value) -> Value:
    """The elements in order along axis 0."""
    return sort(input, 0)[0]


@operation
def topk(input: Value, k: Dim, dim: int | None = None, largest: bool = True, sorted: bool = True) -> Pair:
    """The `k` greatest or least along `dim` or the last axis, always sorted, and their int32 positions."""
    return run(
        ordering.top_k_along, input, k, -1 if dim is None else dim, largest, sorted, declared=(None, dtypes.int32)
    )


@operation
def top_k(input_x: Value, k: Dim, sorted: bool = True) -> Pair:
    """`topk` along the last axis."""
    return topk(input_x, k)


@operation
def median(input: Value, axis: int = -1, keepdims: bool = False) -> Pair:
    """The middle elements along an axis, or the lower of two, and their positions."""
    return run(ordering.median_along, input, axis, keepdims)


@operation
def bucketize(input: Value, boundaries: Value | Sequence[float], *, right: bool = False) -> Value:
    """How many of the rising `boundaries` lie below each element, or with `right` not above it, in int32."""
    return searchsorted(as_value(boundaries), input, out_int32=True, right=right)
