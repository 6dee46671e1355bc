"""Products of matrices and tensors."""

from collections.abc import Sequence

from mindcc._tensor.functions.arguments import Axes, gathered, listed
from mindcc._tensor.functions.creation import eye
from mindcc._tensor.functions.elementwise import mul
from mindcc._tensor.operation import known_as, operation
from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ShapeError, UnsupportedError
from mindcc.ir.formulas.checks import check_least_rank, check_rank, check_shape
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value
from mindcc.primitives import layout, linear, reduction
from mindcc.primitives.arguments import Operand
from mindcc.primitives.table import run


@known_as("MatMulExt")
def matmul(input: Value, other: Value) -> Value:
    """The product of matrices or vectors. Axes before the last two are broadcast."""
    return run(linear.matrix_product, input, other)


def ranked_product(a: Value, b: Value, first_rank: int, second_rank: int) -> Value:
    check_rank("The first factor", a, first_rank)
    check_rank("The second factor", b, second_rank)
    return matmul(a, b)


@known_as("MatMul")
def mm(input: Value, mat2: Value) -> Value:
    """The product of two matrices."""
    return ranked_product(input, mat2, 2, 2)


@known_as("Mv")
def mv(mat: Value, vec: Value) -> Value:
    """A matrix times a vector."""
    return ranked_product(mat, vec, 2, 1)


@known_as("BatchMatMul")
def bmm(input_x: Value, mat2: Value) -> Value:
    """The products of two stacks of matrices."""
    check_least_rank("The first factor of bmm", input_x, 2)
    check_least_rank("The second factor of bmm", mat2, 2)
    return matmul(input_x, mat2)


def _contract(a: Value, b: Value, axes_of_a: Axes, axes_of_b: Axes, batch_rank: int = 0) -> Value:
    """Sums over pairs of axes. The result has the batch axes, then the other axes of `a`, then those of `b`."""
    (left, kept_a, summed_a), (right, kept_b, summed_b) = (
        _as_matrices(x, axes, batch_rank) for x, axes in ((a, axes_of_a), (b, axes_of_b))
    )
    if summed_a != summed_b:
        raise ShapeError(f"Axes of {summed_a} in {a.type} cannot be summed against axes of {summed_b} in {b.type}.")
    product = matmul(left, ops.swap_axes(right, -1, -2))
    return ops.reshape(product, (*product.shape[:batch_rank], *kept_a, *kept_b))


def _as_matrices(x: Value, axes: Axes, batch_rank: int) -> tuple[Value, list[Dim], list[Dim]]:
    summed = [axis_index(axis, x.rank) for axis in listed(axes)]
    kept = [axis for axis in range(batch_rank, x.rank) if axis not in summed]
    rows, columns = ([x.shape[axis] for axis in group] for group in (kept, summed))
    moved = ops.transpose(x, [*range(batch_rank), *kept, *summed])
    return ops.reshape(moved, (*x.shape[:batch_rank], dims.product(rows), dims.product(columns))), rows, columns


@known_as("Dot")
def dot(input: Value, other: Value) -> Value:
    """Sums products over the last axis of `input` and the last but one, or only, axis of `other`."""
    return _contract(input, other, -1, max(other.rank - 2, 0))


@operation
def inner(input: Value, other: Value) -> Value:
    """Sums products over the last axes of both."""
    return _contract(input, other, -1, -1) if input.rank and other.rank else mul(input, other)


@operation
def vecdot(x: Value, y: Value, *, axis: int = -1) -> Value:
    """The dot products of the vectors along `axis`."""
    return run(reduction.reduce_sum, mul(x, y), axis)


@operation
def tensor_dot(x1: Value, x2: Value, axes: int | Sequence[Axes]) -> Value:
    """Sums products over two lists of axes, or over so many of the last of `x1` and the first of `x2`."""
    first, second = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    return _contract(x1, x2, first, second)


@operation
def batch_dot(x1: Value, x2: Value, axes: Axes | None = None) -> Value:
    """`dot` for each sample along axis 0, or the same over the `axes` given."""
    first, second = (-1, max(x2.rank - 2, 1)) if axes is None else (axes, axes) if isinstance(axes, int) else axes
    product = _contract(x1, x2, first, second, batch_rank=1)
    return ops.expand_dims(product, 1) if product.rank == 1 else product


@operation
def outer(input: Value, vec2: Value) -> Value:
    """The matrix of all products of the elements of two vectors."""
    return run(linear.outer, input, vec2)


@known_as("Ger")
def ger(input: Value, vec2: Value) -> Value:
    """The same as `outer`."""
    return outer(input, vec2)


@operation
def kron(input: Value, other: Value) -> Value:
    """The Kronecker product: a copy of `other` for each element of `input`, scaled by it."""
    a, b = ops.with_rank(input, other.rank), ops.with_rank(other, input.rank)
    coarse = ops.reshape(a, [size for length in a.shape for size in (length, 1)])
    fine = ops.reshape(b, [size for length in b.shape for size in (1, length)])
    return ops.reshape(mul(coarse, fine), [m * n for m, n in zip(a.shape, b.shape, strict=True)])


@operation
def matrix_power(input: Value, n: int) -> Value:
    """Square matrices to a power that is not negative."""
    check_least_rank("The input of matrix_power", input, 2)
    check_shape("The input of matrix_power", input, (*input.shape[:-1], input.shape[-2]))
    if n < 0:
        raise UnsupportedError(f"n={n} is not supported, as it needs an inverse. Use a power that is not negative.")
    if n < 2:
        return input if n else ops.broadcast(eye(input.shape[-1], dtype=input.dtype), input.shape)
    squared = matrix_power(input @ input, n // 2)
    return squared @ input if n % 2 else squared


@known_as("Einsum")
def einsum(equation: str, *operands: Value | Sequence[Value]) -> Value:
    """Sums of products in Einstein's notation, such as "bij,bjk->bik"."""
    return run(linear.einsum_ext, equation, gathered(operands))


@known_as("Addmm")
def addmm(input: Value, mat1: Value, mat2: Value, *, beta: Operand = 1, alpha: Operand = 1) -> Value:
    """`beta * input + alpha * (mat1 @ mat2)`."""
    return run(linear.add_product, input, mat1, mat2, beta, alpha)


@known_as("Addmv")
def addmv(input: Value, mat: Value, vec: Value, *, beta: Operand = 1, alpha: Operand = 1) -> Value:
    """`beta * input + alpha * (mat @ vec)`."""
    return run(linear.add_product, input, mat, vec, beta, alpha)


@known_as("Baddbmm")
def baddbmm(input: Value, batch1: Value, batch2: Value, beta: Operand = 1, alpha: Operand = 1) -> Value:
    """`beta * input + alpha * (batch1 @ batch2)`."""
    return run(linear.add_product, input, batch1, batch2, beta, alpha)


@known_as("Addbmm")
def addbmm(input: Value, batch1: Value, batch2: Value, *, beta: Operand = 1, alpha: Operand = 1) -> Value:
    """`baddbmm`, with the products summed over the batch first."""
    return run(linear.add_products, input, batch1, batch2, beta, alpha)


@known_as("Cross")
def cross(input: Value, other: Value, dim: int | None = None) -> Value:
    """The cross products of the vectors along `dim`, by default the first axis of length 3."""
    return run(linear.cross, input, other, *([] if dim is None else [dim]))


@operation
def trace(input: Value) -> Value:
    """The sum of a matrix's diagonal."""
    return run(layout.trace, input)
