"""Products of arrays, convolution and polynomials."""

from collections.abc import Sequence
from functools import cache

from mindcc._tensor import functions as F
from mindcc._tensor import methods
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Axes, refuse_unless
from mindcc.ir import dims, ops
from mindcc.ir.errors import ArgumentError, ShapeError
from mindcc.ir.formulas.checks import check_length, check_positive, check_rank
from mindcc.ir.formulas.rearranging import flatten, select, unstack
from mindcc.ir.value import Value
from mindcc.numpy.arguments import ArrayLike, Data, as_array, as_floats, in_common, on_arrays, on_arrays_as, typed
from mindcc.numpy.arrays import broadcast_arrays
from mindcc.primitives import linear
from mindcc.primitives.table import run


@on_arrays_as("Dot")
def dot(a: ArrayLike, b: ArrayLike) -> Value:
    """Sums products over the last axis of `a` and the last but one, or only, axis of `b`."""
    return F.dot(a, b) if a.rank and b.rank else F.mul(a, b)


@on_arrays
def multi_dot(arrays: Sequence[Data]) -> Value:
    """The product of several matrices, in the order that takes the fewest multiplications."""
    factors = in_common(*arrays)
    if len(factors) < 2:
        raise ArgumentError("multi_dot needs at least two arrays.")
    for at, x in enumerate(factors):
        check_rank("A factor of multi_dot", x, *((1, 2) if at in (0, len(factors) - 1) else (2,)))
    rows = [ops.with_rank(factors[0], 2).shape[0], *(x.shape[0] for x in factors[1:])]
    sizes = [dims.upper(size) for size in (*rows, dims.product(factors[-1].shape[1:]))]

    @cache
    def cheapest(start: int, stop: int) -> tuple[int, int]:
        """The cost, and where to cut."""
        return min(
            (
                (cheapest(start, cut)[0] + cheapest(cut, stop)[0] + sizes[start] * sizes[cut] * sizes[stop], cut)
                for cut in range(start + 1, stop)
            ),
            default=(0, start),
        )

    def product(start: int, stop: int) -> Value:
        cut = cheapest(start, stop)[1]
        return factors[start] if cut == start else F.matmul(product(start, cut), product(cut, stop))

    return product(0, len(factors))


@on_arrays_as("Cross")
def cross(
    a: ArrayLike, b: ArrayLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Value:
    """The cross products of vectors of 2 or 3 elements."""
    axisa, axisb, axisc = (axisa, axisb, axisc) if axis is None else (axis,) * 3
    vectors = ops.move_axis(a, axisa, -1), ops.move_axis(b, axisb, -1)
    if any(x.shape[-1] not in (2, 3) for x in vectors):
        raise ShapeError(f"cross needs vectors of 2 or 3 elements, but got {a.type} and {b.type}.")
    spatial = [ops.pad(x, widths=[(0, 0)] * (x.rank - 1) + [(0, 3 - x.shape[-1])]) for x in in_common(*vectors)]
    product = run(linear.cross, *broadcast_arrays(*spatial), -1)
    return select(product, -1, 2) if all(x.shape[-1] == 2 for x in vectors) else ops.move_axis(product, -1, axisc)


@on_arrays
def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> Value:
    """The convolution of two vectors: wherever they meet ("full"), as long as the longer ("same"), or "valid"."""
    refuse_unless("mode", mode, "full", "same", "valid")
    a, v = (ops.with_rank(x, 1) for x in in_common(a, v))
    for x in a, v:
        check_rank("An input of a convolution", x, 1)
        check_positive("The length of an input of a convolution", x.size)
    signal, taps = (a, v) if dims.upper(a.size) >= dims.upper(v.size) else (v, a)
    count = int(taps.size)
    margins = {"full": (count - 1, count - 1), "same": (count // 2, (count - 1) // 2), "valid": (0, 0)}[mode]
    frames = ops.windows(ops.reshape(ops.pad(signal, widths=[margins]), (1, -1, 1)), [count], [1], [1])
    return F.matmul(ops.reshape(frames, frames.shape[1:3]), ops.flip(taps, 0))


@on_arrays
def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> Value:
    """`convolve`, without the reversal of `v`."""
    if dims.upper(a.size) < dims.upper(v.size):  # NumPy swaps the two, which decides what is in the middle
        return ops.flip(correlate(v, a, mode), 0)
    return convolve(a, ops.flip(ops.with_rank(v, 1), 0), mode)


def _aligned(a1: Value, a2: Value) -> list[Value]:
    count = dims.maximum(a1.size, a2.size)
    return [ops.pad(flatten(x), widths=[(count - x.size, 0)]) for x in in_common(a1, a2)]


@on_arrays
def polyadd(a1: ArrayLike, a2: ArrayLike) -> Value:
    """The sum of two polynomials."""
    return ops.add(*_aligned(a1, a2))


@on_arrays
def polysub(a1: ArrayLike, a2: ArrayLike) -> Value:
    """The difference of two polynomials."""
    return ops.subtract(*_aligned(a1, a2))


@on_arrays
def polyval(p: ArrayLike, x: ArrayLike) -> Value:
    """The values of a polynomial, whose coefficients begin with that of the highest power."""
    total = F.zeros_like(x)
    for coefficient in unstack(p, 0):
        total = F.add(F.mul(total, x), coefficient)
    return total


def _exponents(p: Value, lowest: int) -> Value:
    check_rank("The coefficients of a polynomial", p, 1)
    return ops.cast(ops.flip(ops.iota(length=p.size), 0) + lowest, p.dtype)


@on_arrays
def polyder(p: ArrayLike, m: int = 1) -> Value:
    """The `m`-th derivative of a polynomial."""
    check_positive("The order of a derivative plus one", m + 1)
    for _ in range(m):
        p = ops.slice_axis(p * _exponents(p, 0), 0, None, -1)
    return p


@on_arrays
def polyint(p: ArrayLike, m: int = 1, k: Data | None = None) -> Value:
    """The `m`-th integral of a polynomial, with the constants `k`."""
    check_positive("The order of an integral plus one", m + 1)
    p = as_floats(p) if m else p
    constants = list(unstack(flatten(ops.cast(as_array(0 if k is None else k, [p]), p.dtype)), 0))
    check_length("`k`", constants, 1, m)
    for constant in constants * m if len(constants) == 1 else constants:
        p = ops.concat(p / _exponents(p, 1), flatten(constant), axis=0)
    return p


@on_arrays_as("Einsum")
def einsum(subscripts: str, *operands: Data) -> Value:
    """Sums of products in Einstein's notation."""
    return F.einsum(subscripts, *in_common(*operands))


@on_arrays
def trace(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None) -> Value:
    """The sums along a diagonal of two axes."""
    return methods.trace(a, offset, axis1, axis2, dtype)


@on_arrays
def matrix_power(a: ArrayLike, n: int) -> Value:
    """Square matrices to a power that is not negative."""
    return F.matrix_power(a, n)


@on_arrays_as("MatMulExt")
def matmul(x1: ArrayLike, x2: ArrayLike, dtype: DTypeLike | None = None) -> Value:
    """The product of matrices or vectors. Axes before the last two are broadcast."""
    return typed(F.matmul(x1, x2), dtype)


@on_arrays
def inner(a: ArrayLike, b: ArrayLike) -> Value:
    """Sums products over the last axes of both."""
    return F.inner(a, b)


@on_arrays
def outer(a: ArrayLike, b: ArrayLike) -> Value:
    """The matrix of all products of the elements of two arrays."""
    return F.mul(ops.reshape(a, (a.size, 1)), flatten(b))


@on_arrays
def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[Axes] = 2) -> Value:
    """Sums products over two lists of axes, or over so many of the last of `a` and the first of `b`."""
    return F.tensor_dot(a, b, axes)


@on_arrays
def kron(a: ArrayLike, b: ArrayLike) -> Value:
    """The Kronecker product."""
    return F.kron(a, b)


@on_arrays
def polymul(a1: ArrayLike, a2: ArrayLike) -> Value:
    """The product of two polynomials."""
    return convolve(a1, a2)
