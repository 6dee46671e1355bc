"""Lengths of vectors and matrices, and distances."""

import math
from collections.abc import Sequence

import numpy as np

from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Axes, type_or
from mindcc._tensor.functions.elementwise import mul, sub
from mindcc._tensor.functions.linear import vecdot
from mindcc._tensor.functions.reductions import amax, amin
from mindcc._tensor.operation import known_as, operation
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, UnsupportedError
from mindcc.ir.formulas.checks import check_length, check_rank
from mindcc.ir.operator import axis_indices
from mindcc.ir.value import Value
from mindcc.primitives import reduction
from mindcc.primitives.promotion import common_type
from mindcc.primitives.table import run


@operation
def vector_norm(
    x: Value, ord: float = 2, axis: Axes | None = None, keepdims: bool = False, *, dtype: DTypeLike | None = None
) -> Value:
    """The `ord`-norms of the elements along axes, or of all."""
    x = ops.cast(x, type_or(dtype, x.dtype))
    if x.dtype not in dtypes.FLOATS:
        raise ArgumentError(f"A norm needs floats, not {x.type}. Cast the tensor, or give a `dtype`.")
    return run(reduction.norm, x, ord, axis, keepdims)


@operation
def matrix_norm(
    A: Value,
    ord: float | str = "fro",
    axis: Sequence[int] = (-2, -1),
    keepdims: bool = False,
    *,
    dtype: DTypeLike | None = None,
) -> Value:
    """Frobenius's norm, or the greatest absolute sum of a column (1) or a row (inf). Their negatives take the least."""
    check_length("The axes of a matrix norm", axis, 2)
    if ord == "fro":
        return vector_norm(A, 2, axis, keepdims, dtype=dtype)
    if isinstance(ord, str) or ord not in (1, -1, math.inf, -math.inf):
        raise UnsupportedError(f"The matrix norm ord={ord!r} is not supported. Use 'fro', 1, -1, inf or -inf.")
    summed, compared = axis if abs(ord) == 1 else axis[::-1]
    norms = (amax if ord > 0 else amin)(vector_norm(A, 1, summed, True, dtype=dtype), compared, True)
    return norms if keepdims else ops.squeeze(norms, axis)


@known_as("Norm")
def norm(
    A: Value,
    ord: float | str | None = None,
    dim: Axes | None = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
) -> Value:
    """`vector_norm` or, with an `ord` and two axes, `matrix_norm`."""
    axes = (dim,) if isinstance(dim, int) else tuple(range(A.rank) if dim is None else dim)
    if ord is None or (len(axes) == 1 and not isinstance(ord, str)):
        return vector_norm(A, 2 if ord is None else ord, dim, keepdim, dtype=dtype)
    return matrix_norm(A, ord, axes, keepdim, dtype=dtype)


@known_as("Renorm")
def renorm(input: Value, p: float, axis: int, maxnorm: float) -> Value:
    """Scales down each slice along `axis` whose `p`-norm exceeds `maxnorm`."""
    x = ops.widen(input)
    others = [at for at in range(input.rank) if at not in axis_indices(axis, input.rank)]
    norms = vector_norm(x, p, others, True) if others else ops.absolute(x)
    return ops.cast(x * ops.where(norms > maxnorm, maxnorm / (norms + 1e-7), 1), input.dtype)


@operation
def dist(input: Value, other: Value, p: float = 2) -> Value:
    """The `p`-norm of the difference."""
    return vector_norm(sub(input, other), p)


@known_as("Cdist")
def cdist(x1: Value, x2: Value, p: float = 2.0) -> Value:
    """The distance, in the `p`-norm, from each row of `x1` to each row of `x2`."""
    return run(reduction.distances, x1, x2, p)


@known_as("Pdist")
def pdist(input: Value, p: float = 2.0) -> Value:
    """The distance, in the `p`-norm, between each row and each later one."""
    check_rank("The input of pdist", input, 2)
    first, second = (ops.take(input, ops.constant(at), 0) for at in np.triu_indices(int(input.shape[0]), 1))
    return vector_norm(first - second, p, 1)


@operation
def cosine_similarity(x1: Value, x2: Value, dim: int = 1, eps: float = 1e-8) -> Value:
    """The cosines between the vectors along `dim`. A length counts as at least `eps`."""
    shape = ops.broadcast_shapes(x1.shape, x2.shape)
    a, b = (ops.widen(ops.broadcast(x, shape)) for x in (x1, x2))
    lengths = mul(*(ops.maximum(vector_norm(x, 2, dim), eps) for x in (a, b)))
    return ops.cast(vecdot(a, b, axis=dim) / lengths, common_type([x1, x2]))
