"""Gathering and scattering."""

import math
from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple, TypeAlias

from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import Fault
from mindcc.ir.formulas import indexing
from mindcc.ir.formulas.arithmetic import greatest_finite, scaled
from mindcc.ir.formulas.checks import check_least_rank, check_length, check_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Common, Format, Ints, Only, Operand, Tensors, Wide
from mindcc.primitives.data import Storage
from mindcc.primitives.promotion import in_type
from mindcc.primitives.table import overwrite, translates

_Reduce: TypeAlias = Literal["none", "add", "multiply"]


@translates("Gather", "GatherV2", "SparseGatherV2")
def gather(x: Value, indices: Value, axis: int, batch_dims: int = 0) -> Value:
    return indexing.take_batched(x, indices, axis, batch_dims + indices.rank if batch_dims < 0 else batch_dims)


@translates("IndexSelect")
def index_select(x: Value, dim: int, index: Value) -> Value:
    return indexing.take(x, flatten(index), dim)


@translates("Take")
def take(x: Value, index: Value) -> Value:
    return indexing.take(flatten(x), index, 0)


@translates("Embedding")
def embedding(
    indices: Value,
    weight: Value,
    padding_idx: int | None = None,
    max_norm: Annotated[float, Only(None)] | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
) -> Value:
    """The other settings bear only on the gradient."""
    return indexing.look_up(weight, indices)


@translates("EmbeddingLookup")
def embedding_lookup(table: Value, indices: Value, offset: int = 0) -> Value:
    """The table is one part of a larger one, from the row `offset` on. An index outside it reads 0."""
    check_least_rank("The table of EmbeddingLookup", table, 1)
    return ops.take(table, _without_negatives(indexing.as_int64(indices) - offset, table.shape[0]), 0)


def _without_negatives(indices: Value, length: Dim) -> Value:
    return ops.where(indices < 0, length, indices)


@translates("GatherD")
def gather_elements(x: Value, dim: int, index: Value) -> Value:
    return indexing.gather_elements(x, index, dim)


@translates("GatherNd", "GatherNdExt")
def gather_nd(x: Value, indices: Value) -> Value:
    return indexing.gather_nd(x, indices)


@translates("ScatterNd")
def scatter_nd(indices: Value, updates: Value, shape: Shape) -> Value:
    return indexing.scatter_nd(ops.full(shape, 0, updates.dtype), indices, updates, "add")


class Scatters(NamedTuple):
    """The forms of one way to combine updates. The last two write their first input."""

    into_copy: Callable[..., Value]
    by_coordinates: Callable[..., Storage]
    by_rows: Callable[..., Storage]


def _scatters(suffix: str, combiner: Combiner | None, negated: bool = False) -> Scatters:
    def prepared(updates: Value, x: Value) -> Value:
        return ops.cast(-updates if negated else updates, x.dtype)

    @translates(f"TensorScatter{suffix}")
    def _copy(x: Value, indices: Value, updates: Value) -> Value:
        return indexing.scatter_nd(x, indices, prepared(updates, x), combiner)

    @translates(f"ScatterNd{suffix}")
    def _by_coordinates(x: Storage, indices: Value, updates: Value) -> Storage:
        return overwrite(x, _copy(x.read(), indices, updates))

    @translates(f"Scatter{suffix}")
    def _by_rows(x: Storage, indices: Value, updates: Value) -> Storage:
        return overwrite(x, indexing.scatter_slices(x.read(), indices, prepared(updates, x.read()), 0, combiner))

    return Scatters(_copy, _by_coordinates, _by_rows)


replacing = _scatters("Update", None)
adding = _scatters("Add", "add")
subtracting = _scatters("Sub", "add", negated=True)
multiplying = _scatters("Mul", "multiply")
maximising = _scatters("Max", "maximum")
minimising = _scatters("Min", "minimum")


@translates("TensorScatterElements")
def scatter_elements(x: Value, indices: Value, updates: Operand, axis: int = 0, reduce: _Reduce = "none") -> Value:
    return indexing.scatter_elements(x, indices, in_type(updates, x.dtype), axis, None if reduce == "none" else reduce)


@translates("Scatter", "ScatterValue", "InplaceScatterSrc", "InplaceScatterValue")
@translates("InplaceScatterSrcReduce", "InplaceScatterValueReduce")
def scatter(x: Value, dim: int, index: Value, src: Operand, reduce: _Reduce = "none") -> Value:
    return scatter_elements(x, index, src, dim, reduce)


@translates("ScatterAddExt", "InplaceScatterAdd")
def scatter_add(x: Value, dim: int, index: Value, src: Value) -> Value:
    return scatter_elements(x, index, src, dim, "add")


@translates("IndexAddExt", "InplaceIndexAddExt")
def index_add(x: Wide, dim: int, index: Value, source: Wide, alpha: Operand = 1) -> Value:
    return indexing.scatter_slices(x, flatten(index), scaled(source, in_type(alpha, x.dtype)), dim, "add")


@translates("IndexFillScalar", "IndexFillTensor", "InplaceIndexFillScalar", "InplaceIndexFillTensor")
@translates("IndexFill", "InplaceIndexCopy")
def index_fill(x: Value, dim: int, index: Value, value: Operand) -> Value:
    return indexing.scatter_slices(x, flatten(index), in_type(value, x.dtype), dim)


def _segments(combiner: Combiner, op_type: str) -> Callable[..., Value]:
    @translates(op_type)
    def entry(x: Value, segment_ids: Value, num_segments: Dim) -> Value:
        """A negative id is left out. An empty segment has the type's least or greatest finite value as its extreme."""
        check_shape("`segment_ids`", segment_ids, x.shape[: segment_ids.rank])
        start = ops.identity(combiner, x.dtype)
        start = math.copysign(greatest_finite(x.dtype), start) if math.isinf(start) else start
        empty = ops.full((num_segments, *x.shape[segment_ids.rank :]), start, x.dtype)
        ids = indexing.as_int64(segment_ids)
        ids = ops.checked(ids, ids < num_segments, Fault("index", f"An id is too large for {num_segments} segments."))
        return indexing.scatter_or_drop(empty, _without_negatives(ids, num_segments), x, 0, combiner)

    return entry


unsorted_segment_sum = _segments("add", "UnsortedSegmentSum")
unsorted_segment_prod = _segments("multiply", "UnsortedSegmentProd")
unsorted_segment_max = _segments("maximum", "UnsortedSegmentMax")
unsorted_segment_min = _segments("minimum", "UnsortedSegmentMin")


@translates("OneHot", "OneHotExt")
def one_hot(indices: Value, depth: Dim, on_value: Common, off_value: Common, axis: int = -1) -> Value:
    """An index that is negative or too large gives `off_value` throughout."""
    return ops.where(indexing.one_hot(indices, depth, axis), on_value, off_value)


@translates("MaskedSelect")
def masked_select(x: Value, mask: Value) -> Value:
    return indexing.masked_select(x, mask)


@translates("MaskedScatter", "InplaceMaskedScatter")
def masked_scatter(x: Value, mask: Value, source: Value) -> Value:
    return indexing.masked_scatter(x, mask, source)


@translates("NonZero")
def nonzero(x: Value) -> Value:
    check_least_rank("The input of NonZero", x, 1)
    return ops.stack(indexing.nonzero(x), 1)


@translates("NonZeroExt")
def nonzero_by_axis(x: Value) -> Tensors:
    return tuple(indexing.nonzero(ops.with_rank(x, 1)))


@translates("ReverseSequence")
def reverse_sequence(x: Value, seq_lengths: Value, *, seq_dim: int, batch_dim: int = 0) -> Value:
    return indexing.reverse_sequences(x, seq_lengths, seq_dim, batch_dim)


@translates("MaxUnpool2D")
def max_unpool(
    x: Value,
    argmax: Value,
    *,
    ksize: Ints,
    strides: Ints,
    pads: Ints,
    output_shape: Ints = (),
    data_format: Annotated[Format, Only("nchw")] = "nchw",
) -> Value:
    check_rank("The input of MaxUnpool2D", x, 4)
    check_shape("`argmax`", argmax, x.shape)
    check_length("`output_shape`", output_shape, 0, 4)
    for setting in ksize, strides, pads:
        check_length("A setting of the window", setting, 4)
    image = output_shape[2:] or [(x.shape[at] - 1) * strides[at] - 2 * pads[at] + ksize[at] for at in (2, 3)]
    empty = ops.full((*x.shape[:2], dims.product(image)), 0, x.dtype)
    return ops.reshape(indexing.scatter_elements(empty, flatten(argmax, 2), flatten(x, 2), 2), (*x.shape[:2], *image))
