"""Products of matrices and tensors."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import gathered, run
from mindcc.ir import dims, ops
from mindcc.ir.errors import ShapeError, UnsupportedError
from mindcc.ir.formulas.checks import check_least_rank, check_rank, check_shape
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value


def ranked_product(a: Value, b: Value, first_rank: int, second_rank: int) -> Any:
    check_rank("The first factor", a, first_rank)
    check_rank("The second factor", b, second_rank)
    return F.matmul(a, b)


def _contract(a: Value, b: Value, axes_of_a: Any, axes_of_b: Any, batch_rank: int = 0) -> Value:
    """Sums over pairs of axes. The result has the batch axes, then the other axes of `a`, then those of `b`."""
    (left, kept_a, summed_a), (right, kept_b, summed_b) = (
        _as_matrices(x, axes, batch_rank) for x, axes in ((a, axes_of_a), (b, axes_of_b))
    )
    if summed_a != summed_b:
        raise ShapeError(f"Axes of {summed_a} in {a.type} cannot be summed against axes of {summed_b} in {b.type}.")
    product = F.matmul(left, ops.swap_axes(right, -1, -2))
    return ops.reshape(product, (*product.shape[:batch_rank], *kept_a, *kept_b))


def _as_matrices(x: Value, axes: Any, batch_rank: int) -> tuple[Value, list[dims.Dim], list[dims.Dim]]:
    summed = [axis_index(axis, x.rank) for axis in (axes if isinstance(axes, Sequence) else [axes])]
    kept = [axis for axis in range(batch_rank, x.rank) if axis not in summed]
    rows, columns = ([x.shape[axis] for axis in group] for group in (kept, summed))
    moved = ops.transpose(x, [*range(batch_rank), *kept, *summed])
    return ops.reshape(moved, (*x.shape[:batch_rank], dims.product(rows), dims.product(columns))), rows, columns


def _tensor_dot(x1: Value, x2: Value, axes: Any) -> Value:
    first, second = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    return _contract(x1, x2, first, second)


def _batch_dot(x1: Value, x2: Value, axes: Any = None) -> Value:
    first, second = (-1, max(x2.rank - 2, 1)) if axes is None else (axes, axes) if isinstance(axes, int) else axes
    product = _contract(x1, x2, first, second, batch_rank=1)
    return ops.expand_dims(product, 1) if product.rank == 1 else product


def _batched_product(input_x: Value, mat2: Value) -> Any:
    check_least_rank("The first factor of bmm", input_x, 2)
    check_least_rank("The second factor of bmm", mat2, 2)
    return F.matmul(input_x, mat2)


def _kronecker(input: Value, other: Value) -> Value:
    a, b = ops.with_rank(input, other.rank), ops.with_rank(other, input.rank)
    outer = ops.reshape(a, [size for length in a.shape for size in (length, 1)])
    inner = ops.reshape(b, [size for length in b.shape for size in (1, length)])
    return ops.reshape(F.mul(outer, inner), [m * n for m, n in zip(a.shape, b.shape, strict=True)])


def _matrix_power(input: Value, n: int) -> Any:
    check_least_rank("The input of matrix_power", input, 2)
    check_shape("The input of matrix_power", input, (*input.shape[:-1], input.shape[-2]))
    if n < 0:
        raise UnsupportedError(f"n={n} is not supported, as it needs an inverse. Use a power that is not negative.")
    if n < 2:
        return input if n else ops.broadcast(F.eye(input.shape[-1], dtype=input.dtype), input.shape)
    squared = _matrix_power(input @ input, n // 2)
    return squared @ input if n % 2 else squared


F.define(
    matmul=lambda input, other: run("MatMulExt", input, other),
    bmm=_batched_product,
    mm=lambda input, mat2: ranked_product(input, mat2, 2, 2),
    mv=lambda mat, vec: ranked_product(mat, vec, 2, 1),
    dot=lambda input, other: _contract(input, other, -1, max(other.rank - 2, 0)),
    inner=lambda input, other: _contract(input, other, -1, -1) if input.rank and other.rank else F.mul(input, other),
    vecdot=lambda x, y, *, axis=-1: F.reduce_sum(F.mul(x, y), axis),
    outer=lambda input, vec2: run("Outer", input, vec2),
    ger=lambda input, vec2: run("Ger", input, vec2),
    tensor_dot=_tensor_dot,
    batch_dot=_batch_dot,
    kron=_kronecker,
    matrix_power=_matrix_power,
    einsum=lambda equation, *operands: run("EinsumExt", equation, gathered(operands)),
    addmm=lambda input, mat1, mat2, *, beta=1, alpha=1: run("Addmm", input, mat1, mat2, beta, alpha),
    addmv=lambda input, mat, vec, *, beta=1, alpha=1: run("Addmv", input, mat, vec, beta, alpha),
    addbmm=lambda input, batch1, batch2, *, beta=1, alpha=1: run("Addbmm", input, batch1, batch2, beta, alpha),
    baddbmm=lambda input, batch1, batch2, beta=1, alpha=1: run("Baddbmm", input, batch1, batch2, beta, alpha),
    cross=lambda input, other, dim=None: run("Cross", input, other, *([] if dim is None else [dim])),
    trace=lambda input: run("Trace", input),
)
