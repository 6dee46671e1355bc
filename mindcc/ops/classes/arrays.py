"""Primitives that make, rearrange, index, reduce and multiply tensors."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import functions as F
from mindcc._tensor.dtype import DTypeLike, int32, int64
from mindcc._tensor.functions.arguments import Axes
from mindcc.ops.primitive import Primitive, Several, Single, joined_seed
from mindcc.primitives import creation, indexing, layout, linear, ordering, padding, reduction, scalars, slicing


def _integers(shape: Any, low: Any, high: Any, seed: int, seed2: int) -> Any:
    return F.uniform(shape, low, high, joined_seed(seed, seed2), int32)


class Shape(Primitive, calls=F.shape):
    """The lengths of the axes."""


class Rank(Primitive, runs=scalars.rank):
    """The number of axes."""


class Size(Primitive, runs=scalars.element_count):
    """The number of elements."""


class DType(Primitive, calls=F.dtype):
    """The element type."""


class TensorShape(Single, runs=scalars.shape_as_tensor):
    """The shape, as a vector of int64."""


class Identity(Single, runs=layout.identity):
    """A copy."""


class TupleToArray(Single, calls=F.tuple_to_array):
    """Numbers as a vector of float32, or of int32 if all are integers."""


class ScalarToTensor(Single, calls=F.scalar_to_tensor):
    """A number as a tensor without axes."""


class Tril(Single, runs=layout.lower_triangle):
    """Matrices with zeros above a diagonal."""

    diagonal: int = 0


class Triu(Single, runs=layout.upper_triangle):
    """Matrices with zeros below a diagonal."""

    diagonal: int = 0


class Unique(Several, calls=F.unique):
    """The distinct elements as they first appear, and which of them each element is."""


class Ger(Single, runs=linear.outer):
    """The matrix of all products of the elements of two vectors."""


class Concat(Single, runs=layout.concat):
    """Joins a tuple of tensors along an axis that they have."""

    axis: int = 0


class Stack(Single, runs=layout.stack):
    """Joins tensors of one shape along a new axis."""

    axis: int = 0


class Unstack(Several, runs=layout.unstack):
    """The slices along an axis, without that axis."""

    axis: int = 0


class Squeeze(Single, runs=layout.squeeze):
    """Drops the axes of length 1, or those of them that are named."""

    axis: Axes = ()


class Zeros(Single, runs=creation.zeros):
    """Takes `shape, dtype`, and gives zeros."""


class Ones(Single, runs=creation.ones):
    """Takes `shape, dtype`, and gives ones."""


class ZerosLike(Single, runs=creation.zeros_like):
    """Zeros in the shape and type of the input."""


class OnesLike(Single, runs=creation.ones_like):
    """Ones in the shape and type of the input."""


class Fill(Single, runs=creation.fill_typed):
    """Takes `dtype, shape, value`, and gives that value throughout."""


class FillV2(Single, runs=creation.fill):
    """Takes `shape, value`, and gives that value throughout, in its type."""


class Eye(Single, runs=creation.eye):
    """Takes `rows, columns, dtype`, and gives ones on the diagonal and zeros elsewhere."""


class Range(Single, runs=creation.bounded_range):
    """Takes `start, end, step`. A length that depends on the data must not pass `maxlen`."""

    maxlen: int = 1_000_000


class LinSpace(Single, runs=creation.linear_space):
    """Takes `start, end, count`, and gives evenly spaced numbers with both ends among them."""


class _Draw(Single):
    seed: int = 0
    seed2: int = 0


class StandardNormal(_Draw, calls=lambda shape, seed, seed2: F.standard_normal(shape, joined_seed(seed, seed2))):
    """Takes a shape, and draws from the standard normal distribution."""


class UniformReal(_Draw, calls=lambda shape, seed, seed2: F.rand(shape, seed=joined_seed(seed, seed2))):
    """Takes a shape, and draws floats evenly from 0 up to 1."""


class UniformInt(_Draw, calls=_integers):
    """Takes `shape, low, high`, and draws int32 evenly from `low` up to, but without, `high`."""


class Reshape(Single, runs=layout.reshape):
    """Takes `x, shape`. One size may be -1, for whatever is left."""


class Flatten(Single, runs=layout.flatten_samples):
    """Makes one axis of all but the first."""


class ExpandDims(Single, runs=layout.expand_dims):
    """Takes `x, axis`, and adds an axis of length 1 there."""


class Transpose(Single, runs=layout.transpose):
    """Takes `x, order`, and puts the axes in that order."""


class BroadcastTo(Single, runs=layout.broadcast_to):
    """Repeats the input to `shape`. A size of -1 keeps its axis."""

    shape: Sequence[int]


class Tile(Single, runs=layout.tile):
    """Takes `x, counts`, and repeats the whole tensor so often along each axis."""


class Split(Several, runs=layout.split_evenly):
    """`output_num` equal pieces along an axis."""

    axis: int = 0
    output_num: int = 1


class ReverseV2(Single, runs=layout.flip):
    """Reverses the order along some axes."""

    axis: Axes


class ReverseSequence(Single, runs=indexing.reverse_sequence):
    """Takes `x, lengths`, and reverses so many first steps of each sequence."""

    seq_dim: int
    batch_dim: int = 0


class Roll(Single, runs=layout.roll):
    """Moves elements along axes, and round from the end to the start."""

    shifts: Axes
    dims: Axes | None = None


class Diag(Single, runs=layout.as_diagonal):
    """A tensor of twice the rank, with the input on its diagonal."""


class Meshgrid(Several, runs=layout.meshgrid):
    """Takes a tuple of vectors, and spreads each over the grid that all span."""

    indexing: str = "xy"


class Pad(Single, runs=padding.pad):
    """Adds zeros, with a pair of widths for each axis."""

    paddings: Sequence[Sequence[int]]


class MirrorPad(Single, runs=padding.mirror_pad):
    """Takes `x, paddings`, and mirrors it at its ends: "SYMMETRIC" repeats the edge, and "REFLECT" does not."""

    mode: str = "REFLECT"


class Slice(Single, runs=slicing.slice_by_sizes):
    """Takes `x, begin, size`, and gives that block. A size of -1 reaches to the end."""


class StridedSlice(Single, runs=slicing.strided_slice):
    """Takes `x, begin, end, strides`, as `strided_slice` does."""

    begin_mask: int = 0
    end_mask: int = 0
    ellipsis_mask: int = 0
    new_axis_mask: int = 0
    shrink_axis_mask: int = 0


class Gather(Single, runs=indexing.gather):
    """Takes `x, indices, axis`, and gives those slices."""

    batch_dims: int = 0


class GatherD(Single, runs=indexing.gather_elements):
    """Takes `x, axis, index`, as `gather_elements` does."""


class GatherNd(Single, runs=indexing.gather_nd):
    """Takes `x, indices`, whose last axis holds leading coordinates."""


class EmbeddingLookup(Single, runs=indexing.embedding_lookup):
    """Takes `table, indices, offset`, and gives the rows at `indices - offset`, or zeros outside the table."""


class MaskedSelect(Single, runs=indexing.masked_select):
    """Takes `x, mask`, and gives a vector of the elements where the mask is true."""


class NonZero(Single, runs=indexing.nonzero):
    """A row of coordinates for each element that is not 0."""


class OneHot(Single, runs=indexing.one_hot):
    """Takes `indices, depth, on, off`, and gives `on` at each index along a new axis, and `off` elsewhere."""

    axis: int = -1


class ScatterNd(Single, calls=F.scatter_nd):
    """Takes `indices, updates, shape`, and adds the updates into zeros."""


class TensorScatterUpdate(Single, runs=indexing.replacing.into_copy):
    """`tensor_scatter_update` of `x, indices, updates`."""


class TensorScatterAdd(Single, runs=indexing.adding.into_copy):
    """`tensor_scatter_add` of `x, indices, updates`."""


class TensorScatterSub(Single, runs=indexing.subtracting.into_copy):
    """`tensor_scatter_sub` of `x, indices, updates`."""


class TensorScatterMul(Single, runs=indexing.multiplying.into_copy):
    """`tensor_scatter_mul` of `x, indices, updates`."""


class TensorScatterMax(Single, runs=indexing.maximising.into_copy):
    """`tensor_scatter_max` of `x, indices, updates`."""


class TensorScatterMin(Single, runs=indexing.minimising.into_copy):
    """`tensor_scatter_min` of `x, indices, updates`."""


class UnsortedSegmentSum(Single, runs=indexing.unsorted_segment_sum):
    """Takes `x, ids, count`, and sums the slices of each id. A negative id is left out."""


class UnsortedSegmentProd(Single, runs=indexing.unsorted_segment_prod):
    """As `UnsortedSegmentSum`, for products."""


class UnsortedSegmentMax(Single, runs=indexing.unsorted_segment_max):
    """As `UnsortedSegmentSum`, for the greatest elements."""


class UnsortedSegmentMin(Single, runs=indexing.unsorted_segment_min):
    """As `UnsortedSegmentSum`, for the least elements."""


class ReduceSum(Single, runs=reduction.reduce_sum):
    """Takes `x, axes`, and gives the sums. No axes stand for all or, with `skip_mode`, for none."""

    keep_dims: bool = False
    skip_mode: bool = False


class _Reduction(Single):
    keep_dims: bool = False


class ReduceMean(_Reduction, runs=reduction.reduce_mean):
    """Takes `x, axes`, and gives the means."""


class ReduceProd(_Reduction, runs=reduction.reduce_prod):
    """Takes `x, axes`, and gives the products."""


class ReduceMax(_Reduction, runs=reduction.reduce_max):
    """Takes `x, axes`, and gives the greatest elements."""


class ReduceMin(_Reduction, runs=reduction.reduce_min):
    """Takes `x, axes`, and gives the least elements."""


class ReduceAll(_Reduction, runs=reduction.reduce_all):
    """Takes `x, axes`, and tells whether every element along them is true."""


class ReduceAny(_Reduction, runs=reduction.reduce_any):
    """Takes `x, axes`, and tells whether some element along them is true."""


class LpNorm(Single, runs=reduction.lp_norm):
    """The `p`-norms along axes, but at least `epsilon`."""

    axis: Axes
    p: int = 2
    keep_dims: bool = False
    epsilon: float = 1e-12


class _Running(Single):
    exclusive: bool = False
    reverse: bool = False


class CumSum(_Running, runs=reduction.cum_sum):
    """Takes `x, axis`, and gives running sums. An `exclusive` one leaves its own element out."""


class CumProd(_Running, runs=reduction.cum_prod):
    """Takes `x, axis`, and gives running products. An `exclusive` one leaves its own element out."""


class _Search(Single):
    axis: int = -1
    output_type: DTypeLike = int32


class Argmax(_Search, runs=ordering.greatest.position):
    """The positions of the first greatest elements along an axis."""


class Argmin(_Search, runs=ordering.least.position):
    """The positions of the first least elements along an axis."""


class _SearchWithValue(Several):
    axis: int = 0
    keep_dims: bool = False


class ArgMaxWithValue(_SearchWithValue, runs=ordering.greatest.position_and_value):
    """The positions of the greatest elements along an axis, and then those elements."""


class ArgMinWithValue(_SearchWithValue, runs=ordering.least.position_and_value):
    """The positions of the least elements along an axis, and then those elements."""


class Sort(Several, runs=ordering.sort):
    """The elements in order along an axis, and their int32 positions."""

    axis: int = -1
    descending: bool = False


class TopK(Several, runs=ordering.top_k_last):
    """Takes `x, k`, and gives the greatest along the last axis, always sorted, and their int32 positions."""

    sorted: bool = True


class SearchSorted(Single, runs=ordering.search_sorted):
    """Takes `sequence, values`, and tells where each would go: before its equals, or with `right` after them."""

    dtype: DTypeLike = int64
    right: bool = False


class _Product(Single):
    transpose_a: bool = False
    transpose_b: bool = False


class MatMul(_Product, runs=linear.matmul):
    """The product of two matrices, either of which may be transposed first."""


class BatchMatMul(_Product, runs=linear.matmul):
    """`MatMul` over the last two axes."""


class Einsum(Single, runs=linear.einstein_sum):
    """Takes a tuple of tensors, and gives the sums of products that `equation` names."""

    equation: str
