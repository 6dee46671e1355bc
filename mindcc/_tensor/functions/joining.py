"""Joining tensors, and splitting them."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from mindcc._tensor.functions.arguments import Axes, OneOrMore, Size, as_value
from mindcc._tensor.operation import Lifted, known_as, named, operation, views
from mindcc.ir import ops
from mindcc.ir.formulas.checks import check_divides, check_positive
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.value import Value
from mindcc.primitives import layout
from mindcc.primitives.arguments import Operand
from mindcc.primitives.table import run


@known_as("Concat")
def cat(tensors: Sequence[Value], axis: int = 0) -> Value:
    """Joins tensors along an axis that they have."""
    return run(layout.concat, tensors, axis)


@operation
def stack(tensors: Sequence[Value], axis: int = 0) -> Value:
    """Joins tensors of one shape along a new axis."""
    return run(layout.stack, tensors, axis)


def _at_least(rank: int, doc: str) -> Lifted[..., OneOrMore, Any]:
    def widen(inputs: Operand | Sequence[Operand]) -> OneOrMore:
        if isinstance(inputs, Sequence):
            return tuple(map(widen, inputs))
        x = ops.with_rank(as_value(inputs), min(rank, 2))
        return ops.expand_dims(x, -1) if x.rank < rank else x

    return operation(named(f"atleast_{rank}d", widen, doc))


atleast_1d = _at_least(1, "One tensor or several, with scalars made vectors.")
atleast_2d = _at_least(2, "One tensor or several, with leading axes of length 1 up to rank 2.")
atleast_3d = _at_least(3, "`atleast_2d`, and then a last axis of length 1 up to rank 3.")


@operation
def hstack(tensors: Sequence[Value]) -> Value:
    """Joins tensors along axis 1, or vectors end to end."""
    return cat(tuple(map(atleast_1d, tensors)), int(any(x.rank > 1 for x in tensors)))


@operation
def vstack(inputs: Sequence[Value]) -> Value:
    """Joins tensors along axis 0. Vectors count as rows."""
    return cat(tuple(map(atleast_2d, inputs)), 0)


@operation
def dstack(tensors: Sequence[Value]) -> Value:
    """Joins tensors along axis 2, after `atleast_3d`."""
    return cat(tuple(map(atleast_3d, tensors)), 2)


@operation
def column_stack(tensors: Sequence[Value]) -> Value:
    """Joins tensors along axis 1. Vectors count as columns."""
    return cat([ops.reshape(x, (x.size, 1)) if x.rank < 2 else x for x in tensors], 1)


@views
def split(tensor: Value, split_size_or_sections: Size, axis: int = 0) -> tuple[Value, ...]:
    """Views of one length, of which the last may be shorter, or of the lengths listed."""
    by_lengths = isinstance(split_size_or_sections, Sequence)
    return run(layout.split if by_lengths else layout.split_by, tensor, split_size_or_sections, axis)


@views
def chunk(input: Value, chunks: int, axis: int = 0) -> tuple[Value, ...]:
    """At most `chunks` views of one length, of which the last may be shorter."""
    return run(layout.chunk, input, chunks, axis)


@operation
def tensor_split(input: Value, indices_or_sections: Axes, axis: int = 0) -> tuple[Value, ...]:
    """So many pieces, as even as can be, or those between the indices listed."""
    cuts = indices_or_sections
    if isinstance(cuts, int):
        check_positive("The number of sections", cuts)
        size, longer = divmod(int(length_of(input, axis)), cuts)
        cuts = list(accumulate(size + (at < longer) for at in range(cuts - 1)))
    return tuple(ops.slice_axis(input, axis, start, stop) for start, stop in pairwise([0, *cuts, None]))


def _splitting(name: str, axis: int) -> Lifted[..., tuple[Value, ...], Any]:
    def function(input: Value, indices_or_sections: Axes) -> tuple[Value, ...]:
        along = 0 if axis == input.rank == 1 else axis
        if isinstance(indices_or_sections, int):
            check_divides("The number of sections", indices_or_sections, length_of(input, along))
        return tensor_split(input, indices_or_sections, along)

    return operation(named(name, function, f"`tensor_split` along axis {axis}. A number of pieces must divide it."))


vsplit, hsplit, dsplit = _splitting("vsplit", 0), _splitting("hsplit", 1), _splitting("dsplit", 2)


@operation
def unstack(input_x: Value, axis: int = 0) -> tuple[Value, ...]:
    """The slices along an axis, without that axis."""
    return run(layout.unstack, input_x, axis)


@views
def unbind(input: Value, dim: int = 0) -> tuple[Value, ...]:
    """The slices along an axis, without that axis."""
    return unstack(input, dim)
