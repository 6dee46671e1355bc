"""Reductions and running totals. An empty or absent list of axes means all of them."""

from collections.abc import Callable

from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas import reductions
from mindcc.ir.formulas.arithmetic import is_nan
from mindcc.ir.formulas.normalization import moments
from mindcc.ir.operator import axis_indices
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Ints, Real
from mindcc.primitives.table import translates


def _axes(x: Value, axes: Ints | None) -> Ints:
    """A scalar may be reduced over axis 0 or -1."""
    found = axis_indices(axes or None, max(x.rank, 1))
    return found if x.rank else ()


def _combine(x: Value, combiner: Combiner, axes: Ints | None, keep_dims: bool) -> Value:
    if x.dtype == dtypes.bool_ and combiner in ("add", "multiply"):
        combiner = "maximum" if combiner == "add" else "minimum"
    return ops.combine(x, combiner, _axes(x, axes), keep_dims)


def _reduction(combiner: Combiner, *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Value, axis: Ints | None = None, keep_dims: bool = False) -> Value:
        return _combine(x, combiner, axis, keep_dims)

    return entry


def _logical_reduction(combiner: Combiner, *op_types: str) -> Callable[..., Value]:
    @translates(*op_types)
    def entry(x: Value, axis: Ints | None = None, keep_dims: bool = False) -> Value:
        return _combine(ops.cast(x, dtypes.bool_), combiner, axis, keep_dims)

    return entry


def _counting_reduction(combiner: Combiner, op_type: str) -> Callable[..., Value]:
    @translates(op_type)
    def entry(x: Value, dim: Ints | None = None, keepdim: bool = False, dtype: DType | None = None) -> Value:
        """Without `dtype`, bools and integers are combined as int64."""
        return _combine(_for_counting(x, dtype), combiner, dim, keepdim)

    return entry


def _for_counting(x: Value, dtype: DType | None) -> Value:
    return ops.cast(x, dtype if dtype is not None else x.dtype if x.dtype in dtypes.FLOATS else dtypes.int64)


reduce_max = _reduction("maximum", "ReduceMax", "Max")
reduce_min = _reduction("minimum", "ReduceMin", "Min")
reduce_prod = _reduction("multiply", "ReduceProd")
reduce_all = _logical_reduction("minimum", "ReduceAll")
reduce_any = _logical_reduction("maximum", "ReduceAny", "Any", "AnyExt")
sum_ext = _counting_reduction("add", "SumExt")
prod_ext = _counting_reduction("multiply", "ProdExt")


@translates("ReduceSum")
def reduce_sum(x: Value, axis: Ints | None = None, keep_dims: bool = False, skip_mode: bool = False) -> Value:
    """With `skip_mode`, an empty list of axes means none."""
    return x if skip_mode and not axis else _combine(x, "add", axis, keep_dims)


@translates("Nansum")
def sum_numbers(x: Value, dim: Ints | None = None, keepdim: bool = False, dtype: DType | None = None) -> Value:
    return _combine(_for_counting(ops.where(is_nan(x), 0, x), dtype), "add", dim, keepdim)


@translates("CountNonZero")
def count_nonzero(x: Value, dims: Ints | None = None) -> Value:
    return _combine(ops.cast(ops.cast(x, dtypes.bool_), dtypes.int64), "add", dims, False)


@translates("ReduceMean", "MeanExt")
def reduce_mean(
    x: Value, axis: Ints | None = None, keep_dims: bool = False, dtype: DType | None = None, *, declared: DType | None
) -> Value:
    """The mean of integers is truncated, unless the result is to be a float."""
    dtype = dtype if dtype is not None else x.dtype if declared is None else declared
    x = ops.cast(x, dtype if dtype in dtypes.FLOATS else dtypes.uint64 if dtype == dtypes.uint64 else dtypes.int64)
    return ops.cast(ops.mean(x, _axes(x, axis), keep_dims), dtype)


def _mean_and_variance(x: Value, axes: Ints | None, correction: float, keep_dims: bool) -> tuple[Value, Value]:
    axes = _axes(x, axes)
    mean, variance = moments(x, axes, correction)
    return (mean, variance) if keep_dims else (ops.squeeze(mean, axes), ops.squeeze(variance, axes))


@translates("VarMean")
def variance_mean(x: Real, dim: Ints | None = None, correction: int = 1, keepdim: bool = False) -> tuple[Value, Value]:
    mean, variance = _mean_and_variance(x, dim, correction, keepdim)
    return variance, mean


@translates("Var")
def reduce_variance(x: Real, dim: Ints | None = None, correction: int = 1, keepdim: bool = False) -> Value:
    return _mean_and_variance(x, dim, correction, keepdim)[1]


@translates("StdMean")
def deviation_mean(x: Real, dim: Ints | None = None, correction: int = 1, keepdim: bool = False) -> tuple[Value, Value]:
    mean, variance = _mean_and_variance(x, dim, correction, keepdim)
    return ops.sqrt(variance), mean


@translates("Std")
def deviation(x: Real, dim: Ints | None = None, correction: int = 1, keepdim: bool = False) -> Value:
    return deviation_mean(x, dim, correction, keepdim)[0]


@translates("ReduceStd")
def reduce_std(x: Real, axis: Ints = (), unbiased: bool = True, keep_dims: bool = False) -> tuple[Value, Value]:
    return deviation_mean(x, axis, unbiased, keep_dims)


@translates("LogSumExp")
def log_sum_exp(x: Real, dim: Ints, keepdim: bool = False) -> Value:
    return reductions.log_sum_exp(x, _axes(x, dim), keepdim)


@translates("LpNorm")
def lp_norm(x: Real, *, axis: Ints = (), p: float = 2, keep_dims: bool = False, epsilon: float = 1e-12) -> Value:
    """The result is at least `epsilon`."""
    return ops.maximum(reductions.norm(x, p, _axes(x, axis), keep_dims), epsilon)


@translates("Norm", "LinalgVectorNorm")
def norm(x: Value, p: float = 2, dim: Ints | None = None, keepdim: bool = False, dtype: DType | None = None) -> Value:
    x = x if dtype is None else ops.cast(x, dtype)
    return ops.cast(reductions.norm(ops.widen(x), p, _axes(x, dim), keepdim), x.dtype)


@translates("Cdist")
def distances(x: Real, y: Real, p: float = 2) -> Value:
    return reductions.norm(ops.expand_dims(x, -2) - ops.expand_dims(y, -3), p, -1, False)


def _running_total(combiner: Combiner, op_type: str) -> Callable[..., Value]:
    @translates(op_type)
    def entry(x: Value, axis: int, exclusive: bool = False, reverse: bool = False) -> Value:
        return ops.reshape(reductions.running(ops.with_rank(x, 1), combiner, axis, exclusive, reverse), x.shape)

    return entry


def _running_extreme(combiner: Combiner, *op_types: str) -> Callable[..., tuple[Value, Value]]:
    @translates(*op_types)
    def entry(x: Value, axis: int) -> tuple[Value, Value]:
        return reductions.running_extreme(x, combiner, axis)

    return entry


cum_sum = _running_total("add", "CumSum")
cum_prod = _running_total("multiply", "CumProd")
cummax = _running_extreme("maximum", "Cummax")
cummin = _running_extreme("minimum", "Cummin", "CumminExt")


@translates("CumsumExt")
def running_sum(x: Value, dim: int, dtype: DType | None = None) -> Value:
    """Without `dtype`, bools and integers are summed as int64."""
    return ops.reshape(ops.accumulate(_for_counting(ops.with_rank(x, 1), dtype), "add", dim), x.shape)
