"""Extremes and sorting. Of equal elements the first wins, and NaN counts as the greatest when sorting."""

from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple, TypeAlias

from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas.arithmetic import is_nan
from mindcc.ir.formulas.checks import check_least_rank, check_shape
from mindcc.ir.formulas.indexing import in_range, top_k
from mindcc.ir.formulas.rearranging import flatten, length_of, part
from mindcc.ir.ops.markers import first_extreme
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Common, Only
from mindcc.primitives.table import translates

_Extreme: TypeAlias = Literal["maximum", "minimum"]


def _find(x: Value, extreme: _Extreme, axis: int, keep_dims: bool) -> tuple[Value, Value]:
    """The extremes along `axis`, and their positions."""
    x, keep_dims = ops.with_rank(x, 1), keep_dims and x.rank > 0
    return first_extreme(x, extreme, axis, keep_dims), ops.position_of(x, extreme, axis, keep_dims)


class Searches(NamedTuple):
    position: Callable[..., Value]
    position_in_any: Callable[..., Value]
    position_and_value: Callable[..., tuple[Value, Value]]
    value_and_position: Callable[..., tuple[Value, Value]]


def _searches(extreme: _Extreme, position: str, position_ext: str, with_value: str, value_first: str) -> Searches:
    @translates(position)
    def _position(x: Value, axis: int = -1, output_type: DType = dtypes.int32) -> Value:
        return ops.cast(_find(x, extreme, axis, False)[1], output_type)

    @translates(position_ext)
    def _position_ext(x: Value, dim: int | None = None, keepdim: bool = False) -> Value:
        """Without `dim`, the position is a scalar that counts all elements in row-major order."""
        return _find(flatten(x), extreme, 0, False)[1] if dim is None else _find(x, extreme, dim, keepdim)[1]

    @translates(with_value)
    def _position_and_value(x: Value, axis: int = 0, keep_dims: bool = False) -> tuple[Value, Value]:
        return _find(x, extreme, axis, keep_dims)[::-1]

    @translates(value_first)
    def _value_and_position(x: Value, dim: int, keepdim: bool = False) -> tuple[Value, Value]:
        return _find(x, extreme, dim, keepdim)

    return Searches(_position, _position_ext, _position_and_value, _value_and_position)


greatest = _searches("maximum", "Argmax", "ArgMaxExt", "ArgMaxWithValue", "MaxDim")
least = _searches("minimum", "Argmin", "ArgMinExt", "ArgMinWithValue", "MinDim")


@translates("TopK")
def top_k_last(x: Value, k: Dim, *, sorted: bool = True) -> tuple[Value, Value]:
    """The results are sorted either way."""
    values, positions = top_k(x, k, -1)
    return values, ops.cast(positions, dtypes.int32)


@translates("TopkExt")
def top_k_along(x: Value, k: Dim, dim: int = -1, largest: bool = True, sorted: bool = True) -> tuple[Value, Value]:
    """The results are sorted either way."""
    return top_k(x, k, dim, largest)


@translates("SortExt")
def sort_ext(x: Value, dim: int = -1, descending: bool = False, stable: bool = False) -> tuple[Value, Value]:
    """The sort is stable either way."""
    rows = ops.with_rank(x, 1)
    values, positions = top_k(rows, length_of(rows, dim), dim, descending)
    return ops.reshape(values, x.shape), ops.reshape(positions, x.shape)


@translates("Sort")
def sort(x: Value, *, axis: int = -1, descending: bool = False) -> tuple[Value, Value]:
    values, positions = sort_ext(x, axis, descending)
    return values, ops.cast(positions, dtypes.int32)


@translates("ArgSort")
def argsort(x: Value, dim: int = -1, descending: bool = False, stable: bool = False) -> Value:
    """The sort is stable either way."""
    return sort_ext(x, dim, descending)[1]


@translates("MedianDim")
def median_along(x: Value, dim: int = -1, keepdim: bool = False) -> tuple[Value, Value]:
    """Of two middle elements it is the lower; with a NaN among the elements it is NaN."""
    middle = part(ops.argsort(x, dim), dim, (length_of(x, dim) - 1) // 2, 1)
    position = ops.where(ops.reduce(is_nan(x), "maximum", dim), ops.position_of(x, "maximum", dim, True), middle)
    median = ops.gather(x, position, dim)
    return (median, position) if keepdim else (ops.squeeze(median, dim), ops.squeeze(position, dim))


@translates("MedianExt")
def median_of_all(x: Value) -> Value:
    return median_along(flatten(x))[0]


@translates("Median")
def median_of(
    x: Value,
    *,
    global_median: bool = False,
    axis: int = 0,
    keep_dims: bool = False,
    ignore_nan: Annotated[bool, Only(False)] = False,
) -> tuple[Value, Value | None]:
    """A global median has no position."""
    return (median_of_all(x), None) if global_median else median_along(x, axis, keep_dims)


@translates("SearchSorted")
def search_sorted(
    sequence: Common, values: Common, sorter: Value | None = None, dtype: DType = dtypes.int64, right: bool = False
) -> Value:
    check_least_rank("The sorted sequence", sequence, 1)
    sequence = sequence if sorter is None else ops.gather(sequence, in_range(sorter, sequence.shape[-1]), -1)
    if sequence.rank > 1:
        check_shape("The values to search for", values, (*sequence.shape[:-1], *values.shape[-1:]))
        sequence = ops.expand_dims(sequence, -2)
    wanted = ops.expand_dims(values, -1)
    return ops.sum(ops.cast(~(sequence > wanted if right else sequence >= wanted), dtype), -1)
