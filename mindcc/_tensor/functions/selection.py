"""Gathering and scattering."""

from collections.abc import Callable
from typing import Any

from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import as_value, refuse_unless, run
from mindcc._tensor.functions.subscripts import assigned
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Fault, UnsupportedError
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.indexing import as_int64, between
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.operator import axis_index
from mindcc.ir.ops.indexing import peek
from mindcc.ir.value import Value
from mindcc.primitives.arguments import to_host

COMBINATIONS = ("Update", "Add", "Sub", "Mul", "Max", "Min")


def _narrow(input: Value, axis: int, start: Any, length: Any) -> Any:
    """Unlike a slice, it has a fixed length even if only the run can tell its start."""
    first = to_host(start) if isinstance(start, Value) else start
    if not isinstance(first, Value):
        return run("Narrow", input, axis, first, length)
    first = as_int64(first)
    first = ops.where(first < 0, first + length_of(input, axis), first)
    places = F.arange(length) + first
    fault = Fault("index", f"A window of {length} does not lie within an axis of length {length_of(input, axis)}.")
    return ops.take(input, between(places, 0, length_of(input, axis) - 1, fault), axis)


def _slice(input_x: Value, begin: Any, size: Any) -> Value:
    starts, sizes = (F.unstack(x) if isinstance(x, Value) else x for x in (begin, size))
    check_length("`begin`", starts, input_x.rank)
    check_length("`size`", sizes, input_x.rank)
    for axis, (start, count) in enumerate(zip(starts, sizes, strict=True)):
        count = to_host(count) if isinstance(count, Value) else count
        input_x = _narrow(input_x, axis, start, F.sub(input_x.shape[axis], start) if count == -1 else count)
    return input_x


def _strided_slice(
    input_x: Value,
    begin: Any,
    end: Any,
    strides: Any,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Any:
    masks = begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask
    return run("StridedSlice", input_x, begin, end, strides, *masks)


def _tensor_scatter(combination: str) -> Callable[..., Any]:
    return lambda input_x, indices, updates: run(f"TensorScatter{combination}", input_x, as_value(indices), updates)


def _segments(combination: str) -> Callable[..., Any]:
    return lambda x, segment_ids, num_segments: run(f"UnsortedSegment{combination}", x, segment_ids, num_segments)


def _scatter_elements(input_x: Value, indices: Any, updates: Any, axis: int = 0, reduction: str = "none") -> Any:
    refuse_unless("reduction", reduction, "none", "add", "multiply")
    return run("TensorScatterElements", input_x, as_value(indices), updates, axis, reduction)


def _with_part(x: Value, axis: int, cut: Any, part: Value) -> Any:
    return assigned(x, (*[slice(None)] * axis_index(axis, x.rank), cut), part)


def _sequence_mask(lengths: Value, maxlen: Any = None) -> Any:
    if maxlen is None:
        if (known := peek.get()(lengths)) is None:
            raise UnsupportedError("Under jit, sequence_mask needs `maxlen`.")
        maxlen = int(known.max(initial=0))
    return F.lt(F.arange(maxlen, dtype=dtypes.int64), ops.expand_dims(lengths, -1))


F.define_views(narrow=_narrow)
F.define(
    slice=_slice,
    strided_slice=_strided_slice,
    gather=lambda input_params, input_indices, axis, batch_dims=0: run(
        "Gather", input_params, as_value(input_indices), axis, batch_dims
    ),
    gather_elements=lambda input, dim, index: run("GatherD", input, dim, as_value(index)),
    gather_d=lambda x, dim, index: F.gather_elements(x, dim, index),
    gather_nd=lambda input_x, indices: run("GatherNd", input_x, as_value(indices)),
    index_select=lambda input, axis, index: run("IndexSelect", input, axis, as_value(index)),
    take=lambda input, index: run("Take", input, as_value(index)),
    masked_select=lambda input, mask: run("MaskedSelect", input, mask),
    nonzero=lambda input, *, as_tuple=False: run("NonZeroExt" if as_tuple else "NonZero", input),
    argwhere=lambda input: run("NonZero", input),
    scatter=lambda input, axis, index, src: _scatter_elements(input, index, src, axis),
    tensor_scatter_elements=_scatter_elements,
    scatter_nd=lambda indices, updates, shape: F.tensor_scatter_add(F.zeros(shape, updates.dtype), indices, updates),
    index_fill=lambda x, axis, index, value: run("IndexFill", x, axis, as_value(index), value),
    select_scatter=lambda input, src, axis, index: _with_part(input, axis, index, src),
    slice_scatter=lambda input, src, axis=0, start=None, end=None, step=1: _with_part(
        input, axis, slice(start, end, step), src
    ),
    unsorted_segment_sum=lambda input_x, segment_ids, num_segments: _segments("Sum")(
        input_x, segment_ids, num_segments
    ),
    reverse_sequence=lambda x, seq_lengths, seq_dim, batch_dim=0: run(
        "ReverseSequence", x, seq_lengths, seq_dim=seq_dim, batch_dim=batch_dim
    ),
    sequence_mask=_sequence_mask,
    **{f"tensor_scatter_{name.lower()}": _tensor_scatter(name) for name in COMBINATIONS},
    **{f"unsorted_segment_{name.lower()}": _segments(name) for name in ("Prod", "Max", "Min")},
)
