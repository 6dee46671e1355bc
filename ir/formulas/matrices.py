"""Decompositions and linear systems, as loops over the columns. Matrices are the last two axes."""

from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Fault
from mindcc.ir.formulas.checks import check_least_rank, check_shape
from mindcc.ir.operator import check_dtype
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value

_INDEFINITE = Fault("value", "The matrix is not positive definite. Add a small multiple of the identity.")
_SINGULAR = Fault("value", "The matrix is singular, or holds NaN. Add a small multiple of the identity.")


def cholesky(a: Value) -> Value:
    """The lower triangle whose product with its transpose is `a`, of which only the lower triangle is read."""
    rows = _rows_of(a)
    mirrored = (a + ops.swap_axes(a, -1, -2)) * 0.5  # which makes the gradient symmetric
    a = stop_gradient(a) + (mirrored - stop_gradient(mirrored))

    def turn(rest: Value, at: Value) -> tuple[Value, Value, Value]:
        column = _line(rest, at, -1)
        pivot = _line(column, at, -2)
        column = ops.where(rows >= at, column / ops.sqrt(pivot), 0)
        return rest - column * ops.swap_axes(column, -1, -2), ops.squeeze(column, -1), pivot

    _, columns, pivots = ops.trace_scan(turn, [a], [ops.iota(length=a.shape[-1])])
    return ops.checked(ops.move_axis(columns, 0, -1), pivots > 0, _INDEFINITE)


def solve(a: Value, b: Value) -> Value:
    """The `x` of `a @ x == b`, by Gauss and Jordan's elimination. Each column's largest element is its pivot."""
    rows, size = _rows_of(a), a.shape[-1]
    check_least_rank("The right-hand side", b, 2)
    check_shape("The right-hand side", b, (*b.shape[:-2], size, b.shape[-1]))
    batch = ops.broadcast_shapes(a.shape[:-2], b.shape[:-2])

    def turn(system: Value, at: Value) -> tuple[Value, Value]:
        sizes = ops.where(rows >= at, ops.absolute(stop_gradient(_line(system, at, -1))), -1)
        is_largest = ops.equal(sizes, ops.reduce(sizes, "maximum", -2))
        best = ops.reduce(ops.where(is_largest, rows, size), "minimum", -2)
        chosen, swapped = ops.gather(system, best, -2), ops.where(ops.equal(rows, best), _line(system, at, -2), system)
        pivot = _line(chosen, at, -1)
        return ops.where(
            ops.equal(rows, at), chosen / pivot, swapped - _line(swapped, at, -1) * (chosen / pivot)
        ), pivot

    system = ops.concat(*(ops.broadcast(x, (*batch, *x.shape[-2:])) for x in (a, b)), axis=-1)
    system, pivots = ops.trace_scan(turn, [system], [ops.iota(length=size)])
    return ops.checked(ops.narrow(system, -1, size, b.shape[-1]), ops.absolute(pivots) > 0, _SINGULAR)


def inverse(a: Value) -> Value:
    return solve(a, ops.cast(ops.equal(_rows_of(a), ops.iota(length=a.shape[-1])), a.dtype))


def _rows_of(a: Value) -> Value:
    """The number of each row of square matrices."""
    check_dtype("A matrix", dtypes.FLOATS, a)
    check_least_rank("A matrix", a, 2)
    check_shape("A square matrix", a, (*a.shape[:-1], a.shape[-2]))
    return ops.expand_dims(ops.iota(length=a.shape[-1]), 1)


def _line(x: Value, at: Value, axis: int) -> Value:
    return ops.gather(x, ops.with_rank(at, x.rank), axis)
