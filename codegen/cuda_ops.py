"""Operators that exist only to name a CUDA kernel, or a way of loading. They are never evaluated or exported."""

from typing import NamedTuple

from mindcc.ir import dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.operator import Primitive, View, bind, replace_at
from mindcc.ir.ops.movement import Padding, padded_shape
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Type, Value


class Tiling(NamedTuple):
    """A block computes `rows` by `columns` results, over one of `parts` of the depth."""

    unit: str  # what multiplies, as cuda_mma.h names it; empty for float32
    rows: int
    columns: int
    parts: int


@View
def surround(x: Value, *, widths: Padding, fill: float) -> Value:
    """A `pad` that is never stored: each load tests whether it lies inside `x`."""
    if all(pair == (0, 0) for pair in widths):
        return x
    return bind(surround, Type(x.dtype, padded_shape(x.shape, widths)), x, widths=widths, fill=fill)


@View
def kept(weights: Value, *, in_nibbles: bool = False) -> Value:
    """A constant that nothing folds, and so stays as it is stored. `in_nibbles`, each byte gives two rows."""
    shape = replace_at(weights.shape, weights.rank - 2, weights.shape[-2] * (1 + in_nibbles))
    return bind(kept, Type(weights.dtype, shape), weights, in_nibbles=in_nibbles)


@View
def distinct(indices: Value) -> Value:
    """The indices of a scatter, in which no two valid ones of a line name the same place."""
    return bind(distinct, indices.type, indices)


@Primitive
def merged(x: Value, order: Value, *, axis: int, descending: bool, span: int, kept: int, length: Dim) -> Value:
    """`order` has the sorted positions of each `span` of `x`. This has those of each two, up to `kept` of them."""
    settings = {"axis": axis, "descending": descending, "span": span, "kept": kept, "length": length}
    return bind(merged, Type(order.dtype, replace_at(x.shape, axis, length)), x, order, **settings)


@Primitive
def segment_totals(terms: Value, places: Value, *, axis: int, combiner: Combiner, stride: int, reach: int) -> Value:
    """A segment has equal `places`, and ends at each multiple of `reach`.

    Its first element becomes the total of its own term and of those at multiples of `stride`.
    """
    settings = {"axis": axis, "combiner": combiner, "stride": stride, "reach": reach}
    return bind(segment_totals, terms.type, terms, places, **settings)


@Primitive
def product(a: Value, b: Value, *, outer: int, tiling: Tiling) -> Value:
    """[*outer, *depth] times [*outer, *depth, columns] gives float32 or int32 [parts, *outer, columns].

    Outer axes along which `b` has length 1 are the rows of one matrix product; the others are its batch.
    """
    type = Type(
        dtypes.float32 if a.dtype in dtypes.FLOATS else dtypes.int32, (tiling.parts, *a.shape[:outer], b.shape[-1])
    )
    return bind(product, type, a, b, outer=outer, tiling=tiling)


@Primitive
def partial_reduce(x: Value, *, combiner: Combiner, axes: tuple[int, ...], parts: int) -> Value:
    """`reduce`, for each of `parts` runs of the terms, which make a new first axis."""
    shape = (parts, *(1 if axis in axes else size for axis, size in enumerate(x.shape)))
    return bind(partial_reduce, Type(x.dtype, shape), x, combiner=combiner, axes=axes, parts=parts)
