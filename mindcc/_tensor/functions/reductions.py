"""Reductions, norms and running totals."""

import math
from collections.abc import Callable
from typing import Any

from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import as_value, run, type_or
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, ShapeError, UnsupportedError
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.operator import axis_indices
from mindcc.ir.value import Value
from mindcc.primitives.promotion import common_type, in_type


def _extreme(op_type: str, pairwise: Callable[..., Value]) -> Callable[..., Any]:
    def extreme(
        input: Any, axis: Any = None, keepdims: bool = False, *, initial: Any = None, where: Any = None
    ) -> Value:
        x = as_value(input)
        if where is not None and where is not True:
            if initial is None:
                raise ArgumentError("`where` needs an `initial` value, for the places at which it holds nowhere.")
            x = ops.where(ops.broadcast(as_value(where), x.shape), x, in_type(initial, x.dtype))
        result: Value = run(op_type, x, axis, keepdims)
        if initial is not None:
            return pairwise(result, in_type(initial, x.dtype))
        if x.size == 0 and result.size != 0:
            raise ShapeError(f"An empty axis of {x.type} has no extreme. Give an `initial` value.")
        return result

    return extreme


def _extreme_and_position(values: str, op_type: str) -> Callable[..., Any]:
    def find(input: Any, axis: Any = None, keepdims: bool = False, *, initial: Any = None, where: Any = None) -> Any:
        """Over all axes, the position is 0, as in MindSpore."""
        if axis is None:
            return F[values](input, initial=initial, where=where), ops.scalar(0, dtypes.int64)
        if initial is not None or where is not None:
            input = F[values](ops.expand_dims(input, -1), -1, initial=initial, where=_with_last_axis(where))
        return run(op_type, input, axis, keepdims)

    return find


def _both_extremes(input: Value, *, axis: Any = 0, keepdims: bool = False) -> tuple[Any, Any]:
    if isinstance(axis, int):
        return F.min(input, axis, keepdims)[0], F.max(input, axis, keepdims)[0]
    return F.amin(input, axis, keepdims), F.amax(input, axis, keepdims)


def _with_last_axis(mask: Any) -> Any:
    return ops.expand_dims(mask, -1) if isinstance(mask, Value) else mask


def _nan_mean(input: Value, axis: Any = None, keepdims: bool = False, *, dtype: Any = None) -> Any:
    if (wanted := type_or(dtype, input.dtype)) in dtypes.HALVES:
        return ops.cast(_nan_mean(ops.cast(input, dtypes.float32), axis, keepdims), wanted)
    total = F.nansum(input, axis, keepdims, dtype=dtype)
    return F.div(total, F.sum(~F.isnan(input), axis, keepdims))


def _vector_norm(x: Value, ord: float = 2, axis: Any = None, keepdims: bool = False, *, dtype: Any = None) -> Any:
    x = ops.cast(x, type_or(dtype, x.dtype))
    if x.dtype not in dtypes.FLOATS:
        raise ArgumentError(f"A norm needs floats, not {x.type}. Cast the tensor, or give a `dtype`.")
    return run("Norm", x, ord, axis, keepdims)


def _matrix_norm(A: Value, ord: Any = "fro", axis: Any = (-2, -1), keepdims: bool = False, *, dtype: Any = None) -> Any:
    check_length("The axes of a matrix norm", axis, 2)
    if ord == "fro":
        return _vector_norm(A, 2, axis, keepdims, dtype=dtype)
    if ord not in (1, -1, math.inf, -math.inf):
        raise UnsupportedError(f"The matrix norm ord={ord!r} is not supported. Use 'fro', 1, -1, inf or -inf.")
    summed, compared = axis if abs(ord) == 1 else axis[::-1]
    norms = (F.amax if ord > 0 else F.amin)(_vector_norm(A, 1, summed, True, dtype=dtype), compared, True)
    return norms if keepdims else ops.squeeze(norms, axis)


def _norm(A: Value, ord: Any = None, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
    """Over two axes, `ord` names a matrix norm."""
    axes = (dim,) if isinstance(dim, int) else tuple(range(A.rank) if dim is None else dim)
    if ord is None or (len(axes) == 1 and ord != "fro"):
        return _vector_norm(A, 2 if ord is None else ord, dim, keepdim, dtype=dtype)
    return _matrix_norm(A, ord, axes, keepdim, dtype=dtype)


def _renorm(input: Value, p: float, axis: int, maxnorm: float) -> Value:
    x = ops.widen(input)
    others = [at for at in range(input.rank) if at not in axis_indices(axis, input.rank)]
    norms = _vector_norm(x, p, others, True) if others else ops.absolute(x)
    return ops.cast(x * ops.where(norms > maxnorm, maxnorm / (norms + 1e-7), 1), input.dtype)


def _cosine_similarity(x1: Value, x2: Value, dim: int = 1, eps: float = 1e-8) -> Any:
    shape = ops.broadcast_shapes(x1.shape, x2.shape)
    a, b = (ops.widen(ops.broadcast(x, shape)) for x in (x1, x2))
    lengths = F.mul(*(ops.maximum(_vector_norm(x, 2, dim), eps) for x in (a, b)))
    return ops.cast(F.vecdot(a, b, axis=dim) / lengths, common_type([x1, x2]))


def _differences(x: Value, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Value:
    x = F.cat([part for part in (prepend, x, append) if part is not None], axis)
    for _ in range(n):
        later, earlier = ops.slice_axis(x, axis, 1), ops.slice_axis(x, axis, None, -1)
        x = ops.not_equal(later, earlier) if x.dtype == dtypes.bool_ else later - earlier
    return x


def _trapezoid(y: Value, x: Value | None = None, *, dx: float = 1.0, dim: int = -1) -> Any:
    if (dtype := common_type([y, x or y])) in dtypes.HALVES:
        return ops.cast(_trapezoid(ops.widen(y), x and ops.widen(x), dx=dx, dim=dim), dtype)
    if x is not None and x.rank == 1:
        x = ops.along(x, dim, y.rank)
    count = length_of(y, dim) - 1
    heights = F.add(ops.narrow(y, dim, 0, count), ops.narrow(y, dim, 1, count))
    return F.sum(F.mul(F.mul(heights, 0.5), dx if x is None else _differences(x, 1, dim)), dim)


def _running_sum(x: Value, axis: int, dtype: Any = None) -> Any:
    return run("CumsumExt", x, axis, type_or(dtype, dtypes.int32 if x.dtype == dtypes.bool_ else x.dtype))


def _running_product(input: Value, dim: int, dtype: Any = None) -> Any:
    counting = input.dtype if input.dtype in dtypes.FLOATS else dtypes.int64
    return run("CumProd", ops.cast(input, type_or(dtype, counting)), dim)


F.define(
    sum=lambda input, dim=None, keepdim=False, *, dtype=None: run("SumExt", input, dim, keepdim, dtype),
    prod=lambda input, axis=None, keep_dims=False, dtype=None: run("ProdExt", input, axis, keep_dims, dtype),
    mean=lambda x, axis=None, keep_dims=False: run("ReduceMean", x, axis, keep_dims),
    all=lambda input, axis=None, keep_dims=False: run("ReduceAll", input, axis, keep_dims),
    any=lambda input, axis=None, keep_dims=False: run("ReduceAny", input, axis, keep_dims),
    reduce_sum=lambda x, axis=(): run("ReduceSum", x, axis),
    reduce_mean=lambda x, axis=(): run("ReduceMean", x, axis),
    reduce_max=lambda x, axis=(): F.amax(x, axis),
    reduce_min=lambda x, axis=(): F.amin(x, axis),
    amax=_extreme("ReduceMax", ops.maximum),
    amin=_extreme("ReduceMin", ops.minimum),
    max=_extreme_and_position("amax", "MaxDim"),
    min=_extreme_and_position("amin", "MinDim"),
    aminmax=_both_extremes,
    argmax=lambda input, dim=None, keepdim=False: run("ArgMaxExt", input, dim, keepdim),
    argmin=lambda input, axis=None, keepdims=False: ops.cast(run("ArgMinExt", input, axis, keepdims), dtypes.int32),
    var=lambda input, axis=None, ddof=0, keepdims=False: run("Var", input, axis, ddof, keepdims),
    std=lambda input, axis=None, ddof=0, keepdims=False: run("Std", input, axis, ddof, keepdims),
    var_mean=lambda input, axis=None, ddof=0, keepdims=False: run("VarMean", input, axis, ddof, keepdims),
    std_mean=lambda input, axis=None, ddof=0, keepdims=False: run("StdMean", input, axis, ddof, keepdims),
    logsumexp=lambda input, dim, keepdim=False: run("LogSumExp", input, dim, keepdim),
    nansum=lambda input, axis=None, keepdims=False, *, dtype=None: run(
        "Nansum", input, axis, keepdims, type_or(dtype, None if input.dtype == dtypes.bool_ else input.dtype)
    ),
    nanmean=_nan_mean,
    count_nonzero=lambda x, axis=(), keep_dims=False, dtype=dtypes.int32: F.sum(
        F.ne(x, 0), axis, keep_dims, dtype=type_or(dtype, dtypes.int32)
    ),
    norm=_norm,
    vector_norm=_vector_norm,
    matrix_norm=_matrix_norm,
    renorm=_renorm,
    dist=lambda input, other, p=2: _vector_norm(F.sub(input, other), p),
    cdist=lambda x1, x2, p=2.0: run("Cdist", x1, x2, p),
    cosine_similarity=_cosine_similarity,
    cumsum=_running_sum,
    cumprod=_running_product,
    cummax=lambda input, axis: run("Cummax", input, axis),
    cummin=lambda input, axis: run("Cummin", input, axis, declared=(None, dtypes.int32)),
    diff=_differences,
    trapz=_trapezoid,
)
