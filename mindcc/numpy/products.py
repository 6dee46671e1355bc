"""Products of arrays, convolution and polynomials."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.namespace import refuse_unless
from mindcc.ir import dims, ops
from mindcc.ir.errors import ArgumentError, ShapeError
from mindcc.ir.formulas.checks import check_length, check_positive, check_rank
from mindcc.ir.formulas.rearranging import flatten, select, unstack
from mindcc.ir.value import Value
from mindcc.numpy.namespace import N, as_array, as_floats, define, in_common, typed


def _dot(a: Value, b: Value) -> Any:
    return F.dot(a, b) if a.rank and b.rank else F.mul(a, b)


def _multi_dot(arrays: Sequence[Any]) -> Any:
    """In the order that takes the fewest multiplications."""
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

    def product(start: int, stop: int) -> Any:
        cut = cheapest(start, stop)[1]
        return factors[start] if cut == start else F.matmul(product(start, cut), product(cut, stop))

    return product(0, len(factors))


def _cross(a: Value, b: Value, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> Any:
    axisa, axisb, axisc = (axisa, axisb, axisc) if axis is None else (axis,) * 3
    vectors = ops.move_axis(a, axisa, -1), ops.move_axis(b, axisb, -1)
    if any(x.shape[-1] not in (2, 3) for x in vectors):
        raise ShapeError(f"cross needs vectors of 2 or 3 elements, but got {a.type} and {b.type}.")
    spatial = [ops.pad(x, widths=[(0, 0)] * (x.rank - 1) + [(0, 3 - x.shape[-1])]) for x in in_common(*vectors)]
    product = F.cross(*N.broadcast_arrays(*spatial), -1)
    return select(product, -1, 2) if all(x.shape[-1] == 2 for x in vectors) else ops.move_axis(product, -1, axisc)


def _convolve(a: Value, v: Value, mode: str = "full") -> Any:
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


def _correlate(a: Value, v: Value, mode: str = "valid") -> Any:
    """With the longer array second, NumPy swaps the two, which decides what is in the middle."""
    if dims.upper(a.size) < dims.upper(v.size):
        return ops.flip(_correlate(v, a, mode), 0)
    return _convolve(a, ops.flip(ops.with_rank(v, 1), 0), mode)


def _termwise(combine: Callable[..., Value]) -> Callable[..., Value]:
    def compute(a1: Value, a2: Value) -> Value:
        count = dims.maximum(a1.size, a2.size)
        return combine(*(ops.pad(flatten(x), widths=[(count - x.size, 0)]) for x in in_common(a1, a2)))

    return compute


def _evaluate(p: Value, x: Value) -> Any:
    total = F.zeros_like(x)
    for coefficient in unstack(p, 0):
        total = F.add(F.mul(total, x), coefficient)
    return total


def _exponents(p: Value, lowest: int) -> Value:
    check_rank("The coefficients of a polynomial", p, 1)
    return ops.cast(ops.flip(ops.iota(length=p.size), 0) + lowest, p.dtype)


def _derivative(p: Value, m: int = 1) -> Value:
    check_positive("The order of a derivative plus one", m + 1)
    for _ in range(m):
        p = ops.slice_axis(p * _exponents(p, 0), 0, None, -1)
    return p


def _integral(p: Value, m: int = 1, k: Any = None) -> Value:
    check_positive("The order of an integral plus one", m + 1)
    p = as_floats(p) if m else p
    constants = list(unstack(flatten(ops.cast(as_array(0 if k is None else k, [p]), p.dtype)), 0))
    check_length("`k`", constants, 1, m)
    for constant in constants * m if len(constants) == 1 else constants:
        p = ops.concat(p / _exponents(p, 1), flatten(constant), axis=0)
    return p


define(0, multi_dot=_multi_dot, einsum=lambda subscripts, *operands: F.einsum(subscripts, *in_common(*operands)))
define(
    1,
    trace=lambda a, offset=0, axis1=0, axis2=1, dtype=None: F.sum(F.diagonal(a, offset, axis1, axis2), -1, dtype=dtype),
    matrix_power=lambda a, n: F.matrix_power(a, n),
    polyder=_derivative,
    polyint=_integral,
)
define(
    2,
    dot=_dot,
    matmul=lambda x1, x2, dtype=None: typed(F.matmul(x1, x2), dtype),
    inner=lambda a, b: F.inner(a, b),
    outer=lambda a, b: F.mul(ops.reshape(a, (a.size, 1)), flatten(b)),
    tensordot=lambda a, b, axes=2: F.tensor_dot(a, b, axes),
    kron=lambda a, b: F.kron(a, b),
    cross=_cross,
    convolve=_convolve,
    correlate=_correlate,
    polyadd=_termwise(ops.add),
    polysub=_termwise(ops.subtract),
    polymul=lambda a1, a2: _convolve(a1, a2),
    polyval=_evaluate,
)
