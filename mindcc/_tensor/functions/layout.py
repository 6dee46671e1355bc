"""Shapes, and operations that move elements without looking at them."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

from mindcc._tensor import dtype as types
from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import as_value, refuse_unless, run
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, ops
from mindcc.ir.formulas import rearranging
from mindcc.ir.formulas.checks import check_divides, check_least_rank, check_length, check_positive, check_rank
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.operator import axis_index, replace_at
from mindcc.ir.value import Value


def _flatten(input: Value, order: str = "C", *, start_dim: int = 1, end_dim: int = -1) -> Value:
    """A vector stays as it is."""
    refuse_unless("order", order, "C", "F")
    x = ops.transpose(input, range(input.rank)[::-1]) if order == "F" else input
    return rearranging.flatten(x, 0 if x.rank < 2 and start_dim == 1 else start_dim, end_dim)


def _move_axes(x: Value, source: Any, destination: Any) -> Value:
    sources, targets = ([axis_index(axis, x.rank) for axis in _listed(axes)] for axes in (source, destination))
    check_length("`destination`", targets, len(sources))
    order = [axis for axis in range(x.rank) if axis not in sources]
    for target, axis in sorted(zip(targets, sources, strict=True)):
        order.insert(target, axis)
    return ops.transpose(x, order)


def _listed(axes: Any) -> Sequence[Any]:
    return axes if isinstance(axes, Sequence) else [axes]


def _rotate(input: Value, k: int, dims: Sequence[int]) -> Value:
    check_length("`dims`", dims, 2)
    for _ in range(k % 4):
        input = ops.swap_axes(ops.flip(input, dims[1]), *dims)
    return input


def _split(tensor: Value, split_size_or_sections: Any, axis: int = 0) -> Any:
    op_type = "SplitWithSize" if isinstance(split_size_or_sections, Sequence) else "SplitTensor"
    return run(op_type, tensor, split_size_or_sections, axis)


def _split_at(input: Value, indices_or_sections: Any, axis: int = 0) -> tuple[Value, ...]:
    cuts = indices_or_sections
    if isinstance(cuts, int):
        check_positive("The number of sections", cuts)
        size, longer = divmod(int(length_of(input, axis)), cuts)
        cuts = list(accumulate(size + (at < longer) for at in range(cuts - 1)))
    return tuple(ops.slice_axis(input, axis, start, stop) for start, stop in pairwise([0, *cuts, None]))


def _splitting(axis: int) -> Callable[..., Any]:
    def split(input: Value, indices_or_sections: Any) -> tuple[Value, ...]:
        along = 0 if axis == input.rank == 1 else axis
        if isinstance(indices_or_sections, int):
            check_divides("The number of sections", indices_or_sections, length_of(input, along))
        return _split_at(input, indices_or_sections, along)

    return split


def _at_least(rank: int) -> Callable[..., Any]:
    def widen(inputs: Any) -> Any:
        if isinstance(inputs, Sequence):
            return tuple(map(widen, inputs))
        x = ops.with_rank(as_value(inputs), min(rank, 2))
        return ops.expand_dims(x, -1) if x.rank < rank else x

    return widen


def _column_stack(tensors: Sequence[Value]) -> Any:
    return F.cat([ops.reshape(x, (x.size, 1)) if x.rank < 2 else x for x in tensors], 1)


def repeat_interleave(x: Value, repeats: Any, axis: int | None, output_size: int | None = None) -> Any:
    op_type = "RepeatInterleaveInt" if isinstance(repeats, dims.Dim) else "RepeatInterleaveTensor"
    return run(op_type, x, repeats, axis, output_size)


def _embed_diagonal(input: Value, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Value:
    check_least_rank("The input of diag_embed", input, 1)
    before, after = max(-offset, 0), max(offset, 0)
    rows = ops.pad(input, widths=[(0, 0)] * (input.rank - 1) + [(before, after)])
    places = ops.iota(length=rows.shape[-1])
    matrices = ops.where(ops.equal(ops.expand_dims(places, 1) + offset, places), ops.expand_dims(rows, -1), 0)
    return _move_axes(matrices, (-2, -1), (dim1, dim2))


def _transpose_matrix(input: Value) -> Value:
    check_rank("The input of t", input, 0, 1, 2)
    return ops.transpose(input, range(input.rank)[::-1])


def unflatten(x: Value, dim: int, sizes: Sequence[dims.Dim]) -> Value:
    return ops.reshape(x, replace_at(x.shape, axis_index(dim, x.rank), *sizes))


F.define_plain(
    shape=lambda input_x: input_x.shape,
    rank=lambda input_x: input_x.ndim,
    size=lambda input_x: input_x.size,
    numel=lambda input: input.size,
    dtype=lambda x: x.dtype,
    is_tensor=lambda obj: isinstance(obj, Tensor),
    is_floating_point=lambda input: input.dtype in types.float_type,
)
F.define_views(
    reshape=lambda input, shape: run("Reshape", input, shape),
    flatten=_flatten,
    ravel=lambda input: rearranging.flatten(input),
    expand_dims=lambda input_x, axis: run("ExpandDims", input_x, axis),
    unsqueeze=lambda input, dim: run("ExpandDims", input, dim),
    squeeze=lambda input, axis=None: run("Squeeze", input, () if axis is None else axis),
    transpose=lambda input, dims: run("Transpose", input, dims),
    permute=lambda input, axis: run("Transpose", input, axis),
    swapaxes=lambda input, axis0, axis1: run("TransposeExt", input, axis0, axis1),
    swapdims=lambda input, dim0, dim1: run("TransposeExt", input, dim0, dim1),
    movedim=_move_axes,
    t=_transpose_matrix,
    broadcast_to=lambda input, shape: run("BroadcastTo", input, shape),
    diagonal=lambda input, offset=0, dim1=0, dim2=1: run("Diagonal", input, offset, dim1, dim2),
)
F.define(
    identity=lambda x: as_value(x),
    deepcopy=lambda input_x: as_value(input_x),
    dyn_shape=lambda input_x: run("TensorShape", input_x),
    cat=lambda tensors, axis=0: run("Concat", tensors, axis),
    stack=lambda tensors, axis=0: run("Stack", tensors, axis),
    atleast_1d=_at_least(1),
    atleast_2d=_at_least(2),
    atleast_3d=_at_least(3),
    hstack=lambda tensors: F.cat(F.atleast_1d(tensors), int(any(x.rank > 1 for x in tensors))),
    vstack=lambda inputs: F.cat(F.atleast_2d(inputs), 0),
    dstack=lambda tensors: F.cat(F.atleast_3d(tensors), 2),
    column_stack=_column_stack,
    split=_split,
    chunk=lambda input, chunks, axis=0: run("Chunk", input, chunks, axis),
    tensor_split=_split_at,
    vsplit=_splitting(0),
    hsplit=_splitting(1),
    dsplit=_splitting(2),
    unstack=lambda input_x, axis=0: run("Unstack", input_x, axis),
    unbind=lambda input, dim=0: run("Unstack", input, dim),
    tile=lambda input, dims: run("Tile", input, dims),
    repeat_interleave=lambda input, repeats, axis=None: repeat_interleave(input, repeats, axis),
    repeat_elements=lambda x, rep, axis=0: run("RepeatInterleaveInt", x, rep, axis),
    flip=lambda input, dims: run("ReverseV2", input, dims),
    reverse=lambda x, axis: run("ReverseV2", x, axis),
    fliplr=lambda input: F.flip(input, 1),
    flipud=lambda input: F.flip(input, 0),
    rot90=_rotate,
    roll=lambda input, shifts, dims=None: run("Roll", input, shifts, dims),
    tril=lambda input, diagonal=0: run("Tril", input, diagonal),
    triu=lambda input, diagonal=0: run("Triu", input, diagonal),
    matrix_band_part=lambda x, lower, upper: run("MatrixBandPart", x, lower, upper),
    diag=lambda input: run("Diag", input),
    diag_embed=_embed_diagonal,
    diagflat=lambda input, offset=0: _embed_diagonal(rearranging.flatten(input), offset),
    meshgrid=lambda *inputs, indexing="xy": run("Meshgrid", inputs, indexing),
)
F.alias(concat="cat", moveaxis="movedim")
