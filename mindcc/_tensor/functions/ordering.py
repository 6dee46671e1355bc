"""Sorting, and what follows from it: ranks, distinct elements and counts."""

from typing import Any

from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import as_value, refuse_unless, run
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, Fault, UnsupportedError
from mindcc.ir.formulas.arithmetic import interpolate, is_nan
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.formulas.indexing import as_int64, scatter_or_drop
from mindcc.ir.formulas.rearranging import flatten, length_of
from mindcc.ir.ops.indexing import peek
from mindcc.ir.value import Value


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


def asked_for(results: tuple[Value, Value, Value], return_inverse: bool, return_counts: bool) -> Any:
    wanted = tuple(x for x, is_wanted in zip(results, (True, return_inverse, return_counts), strict=True) if is_wanted)
    return wanted if len(wanted) > 1 else wanted[0]


def _runs(x: Value) -> tuple[Value, Value, Value]:
    """Where each run of equal elements starts, the run of each element, and the lengths of the runs."""
    places = ops.iota(length=x.size)
    is_start = ops.equal(places, 0) | ops.not_equal(x, ops.take(x, places - 1, 0))
    starts, groups = ops.true_positions(is_start), ops.accumulate(ops.cast(is_start, dtypes.int64), "add", 0) - 1
    return starts, groups, _tally(groups, ops.scalar(1, dtypes.int64), starts.size)


def _tally(bins: Value, weights: Value, count: Any) -> Value:
    return scatter_or_drop(ops.full((count,), 0, weights.dtype), bins, weights, 0, "add")


def _unique(input: Value) -> tuple[Value, Value]:
    values, groups, _ = distinct(flatten(input), is_sorted=False)
    return values, ops.cast(groups, dtypes.int64 if input.dtype == dtypes.int64 else dtypes.int32)


def _unique_consecutive(
    input: Value, return_inverse: bool = False, return_counts: bool = False, dim: Any = None
) -> Any:
    refuse_unless("dim", dim, None)
    starts, groups, counts = _runs(flatten(input))
    results = ops.take(flatten(input), starts, 0), ops.reshape(groups, input.shape), counts
    return asked_for(results, return_inverse, return_counts)


def _bin_count(input: Value, weights: Value | None = None, minlength: int = 0) -> Value:
    check_rank("The input of bincount", input, 1)
    if (known := peek.get()(input)) is None:
        raise UnsupportedError("The length of bincount's result has no bound under jit. Use unsorted_segment_sum.")
    if known.min(initial=0) < 0:
        raise ArgumentError(f"bincount cannot count the negative number {known.min()}.")
    weights = ops.scalar(1, dtypes.float32) if weights is None else weights
    return _tally(as_int64(input), weights, max(int(known.max()) + 1 if known.size else 0, minlength))


def _histogram(input: Value, bins: int = 100, min: float = 0.0, max: float = 0.0) -> Value:
    if min > max or bins < 1:
        raise ArgumentError(f"A histogram needs bins, and `min` <= `max`; not {bins} bins from {min} to {max}.")
    x = ops.cast(flatten(input), dtypes.float64)
    low, high = (F.amin(x), F.amax(x)) if min == max else (ops.scalar(end, x.dtype) for end in (min, max))
    margin = ops.cast(ops.equal(low, high), x.dtype)
    low, high = low - margin, high + margin
    places = ops.minimum(ops.cast((x - low) * bins / (high - low), dtypes.int64), bins - 1)
    counts = _tally(ops.where((x >= low) & (x <= high), places, bins), ops.scalar(1, dtypes.int64), bins)
    return ops.cast(counts, input.dtype)


def _quantile(input: Value, q: Any, axis: int | None = None, keepdims: bool = False) -> Value:
    shares = F.cast(q, input.dtype)
    check_rank("`q`", shares, 0, 1)
    shares = ops.checked(shares, (shares >= 0) & (shares <= 1), Fault("value", "`q` must lie between 0 and 1."))
    rows = flatten(input) if axis is None else ops.move_axis(input, axis, -1)
    ordered, places = F.sort(rows)[0], ops.cast(flatten(shares), dtypes.float64) * (length_of(rows, -1) - 1)
    below, above = (ops.take(ordered, ops.cast(f(places), dtypes.int64), -1) for f in (ops.floor, ops.ceil))
    found = interpolate(below, above, ops.cast(places - ops.floor(places), input.dtype))
    found = ops.where(ops.reduce(is_nan(rows), "maximum", -1), float("nan"), found)
    return ops.reshape(ops.move_axis(found, -1, 0), shares.shape + F.amax(input, axis, keepdims).shape)


def _search_sorted(
    sorted_sequence: Value,
    values: Any,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Value | None = None,
) -> Any:
    refuse_unless("side", side, None, "right", *([] if right else ["left"]))
    dtype = dtypes.int32 if out_int32 else dtypes.int64
    return run("SearchSorted", sorted_sequence, values, sorter, dtype, right or side == "right")


F.define(
    sort=lambda input_x, axis=-1, descending=False: run("Sort", input_x, axis=axis, descending=descending),
    argsort=lambda input, axis=-1, descending=False: F.sort(input, axis, descending)[1],
    msort=lambda input: F.sort(input, 0)[0],
    topk=lambda input, k, dim=None, largest=True, sorted=True: run(
        "TopkExt", input, k, -1 if dim is None else dim, largest, sorted, declared=(None, dtypes.int32)
    ),
    top_k=lambda input_x, k, sorted=True: F.topk(input_x, k),
    median=lambda input, axis=-1, keepdims=False: run("MedianDim", input, axis, keepdims),
    quantile=_quantile,
    searchsorted=_search_sorted,
    bucketize=lambda input, boundaries, *, right=False: _search_sorted(
        as_value(boundaries), input, out_int32=True, right=right
    ),
    unique=_unique,
    unique_consecutive=_unique_consecutive,
    bincount=_bin_count,
    histc=_histogram,
)
