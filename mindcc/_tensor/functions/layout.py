"""Shapes, and operations that move elements without looking at them."""

from collections.abc import Sequence
from typing import Literal

from mindcc._tensor import dtype as types
from mindcc._tensor.functions.arguments import Axes, Indices, Size, as_value, listed, refuse_unless
from mindcc._tensor.operation import operation, view
from mindcc._tensor.tensor import Tensor
from mindcc.ir import ops
from mindcc.ir.dims import Dim
from mindcc.ir.formulas import rearranging
from mindcc.ir.formulas.checks import check_least_rank, check_length, check_rank
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value
from mindcc.primitives import blocks, layout, scalars
from mindcc.primitives.arguments import Operand
from mindcc.primitives.table import run


def shape(input_x: Tensor) -> tuple[int, ...]:
    """The lengths of the axes."""
    return input_x.shape


def rank(input_x: Tensor) -> int:
    """The number of axes."""
    return input_x.ndim


def size(input_x: Tensor) -> int:
    """The number of elements."""
    return input_x.size


def numel(input: Tensor) -> int:
    """The number of elements."""
    return input.size


def dtype(x: Tensor) -> types.Type:
    """The element type."""
    return x.dtype


def is_tensor(obj: object) -> bool:
    """Whether `obj` is a real, dense tensor."""
    return isinstance(obj, Tensor)


def is_floating_point(input: Tensor) -> bool:
    """Whether the elements are real floats."""
    return input.dtype in types.float_type


@operation
def dyn_shape(input_x: Value) -> Value:
    """The shape, as a vector of int64."""
    return run(scalars.shape_as_tensor, input_x)


@operation
def identity(x: Operand) -> Value:
    """A copy."""
    return as_value(x)


@operation
def deepcopy(input_x: Value) -> Value:
    """A copy."""
    return as_value(input_x)


@view
def reshape(input: Value, shape: Size | Value) -> Value:
    """A view of the elements in another shape. One size may be -1, for whatever is left."""
    return run(layout.reshape, input, shape)


@view
def flatten(input: Value, order: str = "C", *, start_dim: int = 1, end_dim: int = -1) -> Value:
    """A view with a run of axes as one: by default all but the first. Order "F" first reverses the axes."""
    refuse_unless("order", order, "C", "F")
    x = ops.transpose(input, range(input.rank)[::-1]) if order == "F" else input
    return rearranging.flatten(x, 0 if x.rank < 2 and start_dim == 1 else start_dim, end_dim)


@view
def ravel(input: Value) -> Value:
    """A view of all elements as one vector."""
    return rearranging.flatten(input)


@view
def expand_dims(input_x: Value, axis: int) -> Value:
    """A view with a new axis of length 1."""
    return run(layout.expand_dims, input_x, axis)


@view
def unsqueeze(input: Value, dim: int) -> Value:
    """A view with a new axis of length 1."""
    return run(layout.expand_dims, input, dim)


@view
def squeeze(input: Value, axis: Axes | None = None) -> Value:
    """A view without the axes of length 1, or without those of them that are named."""
    return run(layout.squeeze, input, () if axis is None else axis)


@view
def transpose(input: Value, dims: Sequence[int]) -> Value:
    """A view with the axes in the order `dims`."""
    return run(layout.transpose, input, dims)


@view
def permute(input: Value, axis: Sequence[int]) -> Value:
    """A view with the axes in the order `axis`."""
    return run(layout.transpose, input, axis)


@view
def swapaxes(input: Value, axis0: int, axis1: int) -> Value:
    """A view in which two axes have changed places."""
    return run(layout.swap_axes, input, axis0, axis1)


@view
def swapdims(input: Value, dim0: int, dim1: int) -> Value:
    """A view in which two axes have changed places."""
    return run(layout.swap_axes, input, dim0, dim1)


@view
def movedim(x: Value, source: Axes, destination: Axes) -> Value:
    """A view with some axes in new places, and the others in their old order."""
    sources, targets = ([axis_index(axis, x.rank) for axis in listed(axes)] for axes in (source, destination))
    check_length("`destination`", targets, len(sources))
    order = [axis for axis in range(x.rank) if axis not in sources]
    for target, axis in sorted(zip(targets, sources, strict=True)):
        order.insert(target, axis)
    return ops.transpose(x, order)


@view
def t(input: Value) -> Value:
    """A view of a matrix, transposed. A vector or a scalar stays as it is."""
    check_rank("The input of t", input, 0, 1, 2)
    return ops.transpose(input, range(input.rank)[::-1])


@view
def broadcast_to(input: Value, shape: Size | Value) -> Value:
    """A view that repeats the tensor to `shape`. A size of -1 keeps its axis."""
    return run(layout.broadcast_to, input, shape)


@view
def diagonal(input: Value, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Value:
    """A view in which a diagonal of two axes takes their place, as the last axis."""
    return run(layout.take_diagonal, input, offset, dim1, dim2)


@operation
def tile(input: Value, dims: Size) -> Value:
    """The whole tensor, repeated along each axis as often as `dims` says."""
    return run(layout.tile, input, dims)


def repeated(x: Value, repeats: Dim | Indices, axis: int | None, output_size: int | None = None) -> Value:
    repeat = layout.repeat_each if isinstance(repeats, Dim) else layout.repeat_by_counts
    return run(repeat, x, repeats, axis, output_size)


@operation
def repeat_interleave(input: Value, repeats: Dim | Indices, axis: int | None = None) -> Value:
    """Repeats each slice along `axis` in place, or each element of the flattened tensor."""
    return repeated(input, repeats, axis)


@operation
def repeat_elements(x: Value, rep: Dim, axis: int = 0) -> Value:
    """Repeats each slice along `axis` in place, `rep` times."""
    return run(layout.repeat_each, x, rep, axis)


@operation
def flip(input: Value, dims: Axes) -> Value:
    """Reverses the order along some axes."""
    return run(layout.flip, input, dims)


@operation
def reverse(x: Value, axis: Axes) -> Value:
    """Reverses the order along some axes."""
    return flip(x, axis)


@operation
def fliplr(input: Value) -> Value:
    """Reverses the order along axis 1."""
    return flip(input, 1)


@operation
def flipud(input: Value) -> Value:
    """Reverses the order along axis 0."""
    return flip(input, 0)


@operation
def rot90(input: Value, k: int, dims: Sequence[int]) -> Value:
    """Turns the tensor by `k` right angles, from the first axis of `dims` toward the second."""
    check_length("`dims`", dims, 2)
    for _ in range(k % 4):
        input = ops.swap_axes(ops.flip(input, dims[1]), *dims)
    return input


@operation
def roll(input: Value, shifts: Size, dims: Axes | None = None) -> Value:
    """Moves elements along axes, and round from the end to the start. Without `dims`, as if the tensor were flat."""
    return run(layout.roll, input, shifts, dims)


@operation
def tril(input: Value, diagonal: Dim = 0) -> Value:
    """Matrices with zeros above a diagonal."""
    return run(layout.lower_triangle, input, diagonal)


@operation
def triu(input: Value, diagonal: Dim = 0) -> Value:
    """Matrices with zeros below a diagonal."""
    return run(layout.upper_triangle, input, diagonal)


@operation
def matrix_band_part(x: Value, lower: int | Value, upper: int | Value) -> Value:
    """Keeps so many diagonals below and above the main one, or all for a negative count. The rest become 0."""
    return run(blocks.band, x, lower, upper)


@operation
def diag(input: Value) -> Value:
    """A tensor of twice the rank, with `input` on its diagonal."""
    return run(layout.as_diagonal, input)


@operation
def diag_embed(input: Value, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Value:
    """Square matrices over `dim1` and `dim2`, with the last axis of `input` on a diagonal."""
    check_least_rank("The input of diag_embed", input, 1)
    before, after = max(-offset, 0), max(offset, 0)
    rows = ops.pad(input, widths=[(0, 0)] * (input.rank - 1) + [(before, after)])
    places = ops.iota(length=rows.shape[-1])
    matrices = ops.where(ops.equal(ops.expand_dims(places, 1) + offset, places), ops.expand_dims(rows, -1), 0)
    return movedim(matrices, (-2, -1), (dim1, dim2))


@operation
def diagflat(input: Value, offset: int = 0) -> Value:
    """A square matrix with all the elements on a diagonal."""
    return diag_embed(rearranging.flatten(input), offset)


@operation
def meshgrid(*inputs: Value, indexing: Literal["xy", "ij"] = "xy") -> tuple[Value, ...]:
    """Each vector, spread over the grid that all of them span. "xy" swaps the first two axes."""
    return run(layout.meshgrid, inputs, indexing)
