"""Gathering and scattering. An index out of range is a fault."""

import builtins
from collections.abc import Callable, Sequence
from typing import Any

from mindcc._tensor.functions.arguments import Indices, OneOrMore, Size, as_value, listed, refuse_unless
from mindcc._tensor.functions.creation import arange, zeros
from mindcc._tensor.functions.elementwise import sub
from mindcc._tensor.functions.joining import unstack
from mindcc._tensor.functions.logic import lt
from mindcc._tensor.functions.subscripts import assigned
from mindcc._tensor.operation import Lifted, named, operation, view
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault, UnsupportedError
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.indexing import as_int64, between
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.operator import axis_index
from mindcc.ir.ops.indexing import peek
from mindcc.ir.value import Value
from mindcc.primitives import indexing, slicing
from mindcc.primitives.arguments import Operand, to_host
from mindcc.primitives.indexing import Scatters
from mindcc.primitives.table import run


@view
def narrow(input: Value, axis: int, start: Dim | Value, length: Dim | Value) -> Value:
    """A view of `length` slices from `start` on. Its length is fixed even if only the run can tell the start."""
    first = to_host(start) if isinstance(start, Value) else start
    if not isinstance(first, Value):
        return run(slicing.narrow, input, axis, first, length)
    first = as_int64(first)
    first = ops.where(first < 0, first + length_of(input, axis), first)
    fault = Fault("index", f"A window of {length} does not lie within an axis of length {length_of(input, axis)}.")
    return ops.take(input, between(arange(length) + first, 0, length_of(input, axis) - 1, fault), axis)


@operation
def slice(input_x: Value, begin: Indices, size: Indices) -> Value:
    """The block with a start and a size on each axis. A size of -1 reaches to the end."""
    starts, sizes = (listed(unstack(x) if isinstance(x, Value) else x) for x in (begin, size))
    check_length("`begin`", starts, input_x.rank)
    check_length("`size`", sizes, input_x.rank)
    for axis, (start, given) in enumerate(zip(starts, sizes, strict=True)):
        count: Any = to_host(given) if isinstance(given, Value) else given
        input_x = narrow(input_x, axis, start, sub(input_x.shape[axis], start) if count == -1 else count)
    return input_x


@operation
def strided_slice(
    input_x: Value,
    begin: Indices,
    end: Indices,
    strides: Sequence[int],
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Value:
    """A subscript of slices. Bit `i` of a mask opens a bound of entry `i`, or makes it `...`, None or an index."""
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    return run(slicing.strided_slice, input_x, begin, end, strides, *masks)


@operation
def gather(input_params: Value, input_indices: Indices, axis: int, batch_dims: int = 0) -> Value:
    """The slices along `axis` at some indices. The first `batch_dims` axes of both go together."""
    return run(indexing.gather, input_params, as_value(input_indices), axis, batch_dims)


@operation
def gather_elements(input: Value, dim: int, index: Value) -> Value:
    """For each place of `index`, the element whose position along `dim` stands there."""
    return run(indexing.gather_elements, input, dim, as_value(index))


@operation
def gather_d(x: Value, dim: int, index: Value) -> Value:
    """The same as `gather_elements`."""
    return gather_elements(x, dim, index)


@operation
def gather_nd(input_x: Value, indices: Value) -> Value:
    """The elements or slices whose leading coordinates lie along the last axis of `indices`."""
    return run(indexing.gather_nd, input_x, as_value(indices))


@operation
def index_select(input: Value, axis: int, index: Indices) -> Value:
    """The slices along `axis` at a vector of indices."""
    return run(indexing.index_select, input, axis, as_value(index))


@operation
def take(input: Value, index: Indices) -> Value:
    """The elements at some indices into the flattened tensor."""
    return run(indexing.take, input, as_value(index))


@operation
def masked_select(input: Value, mask: Value) -> Value:
    """A vector of the elements where `mask` is true."""
    return run(indexing.masked_select, input, mask)


@operation
def argwhere(input: Value) -> Value:
    """A row of coordinates for each element that is not 0."""
    return run(indexing.nonzero, input)


@operation
def nonzero(input: Value, *, as_tuple: bool = False) -> OneOrMore:
    """`argwhere` or, with `as_tuple`, its columns."""
    return run(indexing.nonzero_by_axis, input) if as_tuple else argwhere(input)


@operation
def tensor_scatter_elements(
    input_x: Value, indices: Value, updates: Operand, axis: int = 0, reduction: str = "none"
) -> Value:
    """A copy with `updates` in the places that `gather_elements` would read, or with "add" or "multiply" combined."""
    refuse_unless("reduction", reduction, "none", "add", "multiply")
    return run(indexing.scatter_elements, input_x, as_value(indices), updates, axis, reduction)


@operation
def scatter(input: Value, axis: int, index: Value, src: Operand) -> Value:
    """A copy with `src` in the places that `gather_elements` would read."""
    return tensor_scatter_elements(input, index, src, axis)


def _tensor_scatter(name: str, scatters: Scatters, effect: str) -> Lifted[..., Value, Tensor]:
    def function(input_x: Value, indices: Value, updates: Value) -> Value:
        return run(scatters.into_copy, input_x, as_value(indices), updates)

    doc = f"A copy in which `updates` {effect} what `gather_nd` would read."
    return operation(named(f"tensor_scatter_{name}", function, doc))


tensor_scatter_update = _tensor_scatter("update", indexing.replacing, "replace")
tensor_scatter_add = _tensor_scatter("add", indexing.adding, "are added to")
tensor_scatter_sub = _tensor_scatter("sub", indexing.subtracting, "are taken from")
tensor_scatter_mul = _tensor_scatter("mul", indexing.multiplying, "multiply")
tensor_scatter_max = _tensor_scatter("max", indexing.maximising, "are lower bounds on")
tensor_scatter_min = _tensor_scatter("min", indexing.minimising, "are upper bounds on")


@operation
def scatter_nd(indices: Value, updates: Value, shape: Size) -> Value:
    """`tensor_scatter_add` into zeros of `shape`."""
    return tensor_scatter_add(zeros(shape, updates.dtype), indices, updates)


@operation
def index_fill(x: Value, axis: int, index: Indices, value: Operand) -> Value:
    """A copy with `value` in some slices along `axis`."""
    return run(indexing.index_fill, x, axis, as_value(index), value)


@operation
def select_scatter(input: Value, src: Value, axis: int, index: int) -> Value:
    """A copy with `src` as one slice along `axis`."""
    return _with_part(input, axis, index, src)


@operation
def slice_scatter(
    input: Value, src: Value, axis: int = 0, start: int | None = None, end: int | None = None, step: int = 1
) -> Value:
    """A copy with `src` in the places `start:end:step` along `axis`."""
    return _with_part(input, axis, builtins.slice(start, end, step), src)


def _with_part(x: Value, axis: int, cut: object, part: Value) -> Value:
    return assigned(x, (*[builtins.slice(None)] * axis_index(axis, x.rank), cut), part)


@operation
def unsorted_segment_sum(input_x: Value, segment_ids: Value, num_segments: Dim | Value) -> Value:
    """For each id up to `num_segments`, the sum of the slices that have it. A negative id is left out."""
    return run(indexing.unsorted_segment_sum, input_x, segment_ids, num_segments)


def _segments(name: str, primitive: Callable[..., Value], result: str) -> Lifted[..., Value, Tensor]:
    def function(x: Value, segment_ids: Value, num_segments: Dim | Value) -> Value:
        return run(primitive, x, segment_ids, num_segments)

    return operation(named(f"unsorted_segment_{name}", function, f"As `unsorted_segment_sum`, for {result}."))


unsorted_segment_prod = _segments("prod", indexing.unsorted_segment_prod, "products")
unsorted_segment_max = _segments("max", indexing.unsorted_segment_max, "the greatest elements")
unsorted_segment_min = _segments("min", indexing.unsorted_segment_min, "the least elements")


@operation
def reverse_sequence(x: Value, seq_lengths: Value, seq_dim: int, batch_dim: int = 0) -> Value:
    """Reverses the first `seq_lengths[i]` steps of each sequence `i`."""
    return run(indexing.reverse_sequence, x, seq_lengths, seq_dim=seq_dim, batch_dim=batch_dim)


@operation
def sequence_mask(lengths: Value, maxlen: Dim | None = None) -> Value:
    """For each length, a row of `maxlen` bools of which so many are true. Only eager code can do without `maxlen`."""
    if maxlen is None:
        if (known := peek.get()(lengths)) is None:
            raise UnsupportedError("Under jit, sequence_mask needs `maxlen`.")
        maxlen = int(known.max(initial=0))
    return lt(arange(maxlen, dtype=dtypes.int64), ops.expand_dims(lengths, -1))
