"""Blocks of an image that move to the batch and back, and the bands of matrices."""

from mindcc.ir import dims, ops
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas import rearranging
from mindcc.ir.formulas.checks import (
    check_divides,
    check_least_rank,
    check_length,
    check_positive,
    check_rank,
    check_shape,
)
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Ints
from mindcc.primitives.table import translates


def _margins(x: Value, block_shape: Ints, widths: Ints) -> list[tuple[int, int]]:
    """A pair of widths for each axis of `x`. The blocks cover its last axes."""
    check_least_rank("A tensor that is cut into blocks", x, len(block_shape) + 1)
    check_length("The widths of the margins", widths, 2 * len(block_shape))
    check_positive("`block_shape`", *block_shape)
    if min(widths, default=0) < 0:
        raise ShapeError(f"The widths of the margins cannot be negative, but are {list(widths)}.")
    return [(0, 0)] * (x.rank - len(block_shape)) + list(zip(widths[::2], widths[1::2], strict=True))


@translates("SpaceToBatchND")
def space_to_batch(x: Value, *, block_shape: Ints, paddings: Ints) -> Value:
    x = ops.pad(x, widths=_margins(x, block_shape, paddings))
    for axis in range(-1, -len(block_shape) - 1, -1):
        block, at = block_shape[axis], x.rank + axis
        check_divides("A block", block, x.shape[at])
        cut = ops.reshape(x, (*x.shape[:at], x.shape[at] // block, block, *x.shape[at + 1 :]))
        moved = ops.move_axis(cut, at + 1, 0)
        x = ops.reshape(moved, (dims.product(moved.shape[:2]), *moved.shape[2:]))
    return x


@translates("BatchToSpaceND")
def batch_to_space(x: Value, *, block_shape: Ints, crops: Ints) -> Value:
    margins = _margins(x, block_shape, crops)
    for at, block in enumerate(block_shape, x.rank - len(block_shape)):
        check_divides("A block", block, x.shape[0])
        moved = ops.move_axis(ops.reshape(x, (block, x.shape[0] // block, *x.shape[1:])), 0, at + 1)
        x = ops.reshape(moved, (*moved.shape[:at], x.shape[at] * block, *x.shape[at + 1 :]))
    return ops.pad(x, widths=[(-before, -after) for before, after in margins])


@translates("MatrixBandPart")
def band(x: Value, lower: int, upper: int) -> Value:
    """A negative count keeps all the diagonals on its side."""
    check_least_rank("The input of MatrixBandPart", x, 2)
    x = x if lower < 0 else rearranging.triangle(x, -lower, upper=True)
    return x if upper < 0 else rearranging.triangle(x, upper, upper=False)


@translates("MatrixSetDiagV3")
def set_diagonal(x: Value, diagonal: Value, k: int) -> Value:
    """`k` names one diagonal, not a band."""
    check_least_rank("The input of MatrixSetDiagV3", x, 2)
    rows, columns = x.shape[-2:]
    check_shape("`diagonal`", diagonal, (*x.shape[:-2], dims.minimum(rows + min(k, 0), columns - max(k, 0))))
    row, column = ops.expand_dims(ops.iota(length=rows), 1), ops.iota(length=columns)
    spread = ops.take(diagonal, row if k >= 0 else ops.expand_dims(column, 0), -1)
    return ops.where(ops.equal(column - row, k), spread, x)


@translates("DiagExt")
def diag(x: Value, diagonal: int = 0) -> Value:
    """A vector becomes a diagonal of a square matrix, and a matrix gives its diagonal."""
    check_rank("The input of DiagExt", x, 1, 2)
    if x.rank == 2:
        return rearranging.diagonal(x, diagonal, 0, 1)
    return set_diagonal(ops.full((x.size + abs(diagonal),) * 2, 0, x.dtype), x, diagonal)
