"""Decompositions and linear systems. Matrices are the last two axes."""

from mindcc._tensor.operation import operation
from mindcc.ir import ops
from mindcc.ir.formulas import matrices
from mindcc.ir.value import Value


@operation
def cholesky(input_x: Value, upper: bool = False) -> Value:
    """The lower triangle `L` with `L @ L.T == input_x`, or its transpose. The matrix must be positive definite."""
    return ops.cast(_turned(matrices.cholesky(_turned(ops.widen(input_x), upper)), upper), input_x.dtype)


@operation
def inverse(input: Value) -> Value:
    """The inverse of a matrix. A singular one is an error."""
    return ops.cast(matrices.inverse(ops.widen(input)), input.dtype)


@operation
def matrix_solve(matrix: Value, rhs: Value, adjoint: bool = False) -> Value:
    """The `x` of `matrix @ x == rhs` or, with `adjoint`, of `matrix.T @ x == rhs`."""
    a = _turned(ops.widen(matrix), adjoint)
    return ops.cast(matrices.solve(a, ops.cast(rhs, a.dtype)), matrix.dtype)


@operation
def cholesky_solve(input: Value, input2: Value, upper: bool = False) -> Value:
    """The `x` of `a @ x == input`, where `input2` is `cholesky(a, upper)`."""
    lower = _turned(input2, upper)
    lower = ops.where(
        ops.expand_dims(ops.iota(length=lower.shape[-2]), 1) >= ops.iota(length=lower.shape[-1]), lower, 0
    )
    return matrix_solve(lower, matrix_solve(lower, input), adjoint=True)


def _turned(x: Value, is_wanted: bool) -> Value:
    return ops.swap_axes(x, -1, -2) if is_wanted else x
