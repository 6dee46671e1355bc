"""Operators that exist only to name a CUDA kernel, or a way of loading. They are never evaluated or exported."""

from typing import NamedTuple

from mindcc.ir import dtypes
from mindcc.ir.operator import Primitive, View, bind
from mindcc.ir.ops.movement import Padding, padded_shape
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Type, Value


class Tiling(NamedTuple):
    """A block computes `rows` by `columns` results, over one of `parts` of the depth."""

    unit: str  # what multiplies, as cuda_product.h names it
    rows: int
    columns: int
    parts: int


@View
def surround(x: Value, *, widths: Padding, fill: float) -> Value:
    """A `pad` that is never stored: each load tests whether it lies inside `x`."""
    if all(pair == (0, 0) for pair in widths):
        return x
    return bind(surround, Type(x.dtype, padded_shape(x.shape, widths)), x, widths=widths, fill=fill)


@Primitive
def product(a: Value, b: Value, *, outer: int, tiling: Tiling) -> Value:
    """[*outer, *depth] times [*outer, *depth, columns] gives float32 [parts, *outer, columns].

    Outer axes along which `b` has length 1 are the rows of one matrix product; the others are its batch.
    """
    type = Type(dtypes.float32, (tiling.parts, *a.shape[:outer], b.shape[-1]))
    return bind(product, type, a, b, outer=outer, tiling=tiling)


@Primitive
def partial_reduce(x: Value, *, combiner: Combiner, axes: tuple[int, ...], parts: int) -> Value:
    """`reduce`, for each of `parts` runs of the terms, which make a new first axis."""
    shape = (parts, *(1 if axis in axes else size for axis, size in enumerate(x.shape)))
    return bind(partial_reduce, Type(x.dtype, shape), x, combiner=combiner, axes=axes, parts=parts)
