"""The reductions and sorts of `mint` that differ from those in `ops`. Positions are int64."""

from typing import Any

from mindcc._tensor import functions as F
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Axes, OneOrMore, refuse_unless
from mindcc._tensor.operation import Lifted, Operation, Pair, known_as, named, operation
from mindcc.ir import dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.value import Value
from mindcc.primitives import ordering, reduction
from mindcc.primitives.table import run


def _extreme(located: Operation, plain: Operation, pairwise: Operation) -> Lifted[..., OneOrMore, Any]:
    def extreme(
        input: Value, dim: int | Value | None = None, keepdim: bool = False, *, other: Value | None = None
    ) -> OneOrMore:
        if other is not None or isinstance(dim, Value):
            return pairwise(input, dim if other is None else other)
        return plain(input) if dim is None else located(input, dim, keepdim)

    doc = f"`{plain.__name__}` of all; along `dim`, with positions; or `{pairwise.__name__}` with another tensor."
    return operation(named(located.__name__, extreme, doc))


def _spread(find: Operation) -> Operation:
    def function(input: Value, dim: Axes | None = None, *, correction: int = 1, keepdim: bool = False) -> Any:
        return find(input, dim, correction, keepdim)

    function.__annotations__["return"] = find.__annotations__["return"]
    return operation(named(find.__name__, function, f"`ops.{find.__name__}`, with `correction` for `ddof`."))


max, min = _extreme(F.max, F.amax, F.maximum), _extreme(F.min, F.amin, F.minimum)
std, var, std_mean, var_mean = map(_spread, (F.std, F.var, F.std_mean, F.var_mean))


@operation
def amax(input: Value, dim: Axes = (), keepdim: bool = False) -> Value:
    """The greatest along axes, or of all."""
    return F.amax(input, dim, keepdim)


@operation
def amin(input: Value, dim: Axes = (), keepdim: bool = False) -> Value:
    """The least along axes, or of all."""
    return F.amin(input, dim, keepdim)


@operation
def argmin(input: Value, dim: int | None = None, keepdim: bool = False) -> Value:
    """The position of the first least element along an axis, or in the flattened tensor."""
    return run(ordering.least.position_in_any, input, dim, keepdim)


@operation
def mean(input: Value, dim: Axes | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Value:
    """The means along axes, or of all."""
    return run(reduction.reduce_mean, input, dim, keepdim, dtype)


@known_as("ReduceProd")
def prod(input: Value, dim: Axes | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Value:
    """The products along axes, or of all."""
    return F.prod(input, dim, keepdim, dtype)


@operation
def nansum(input: Value, dim: Axes | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Value:
    """`sum`, in which NaN counts as 0."""
    return run(reduction.sum_numbers, input, dim, keepdim, dtype)


@operation
def all(input: Value, dim: Axes | None = None, keepdim: bool = False) -> Value:
    """Whether every element along the axes is true, or not 0."""
    return F.all(input, dim, keepdim)


@operation
def any(input: Value, dim: Axes | None = None, keepdim: bool = False) -> Value:
    """Whether some element along the axes is true, or not 0."""
    return F.any(input, dim, keepdim)


@operation
def count_nonzero(input: Value, dim: Axes | None = None) -> Value:
    """How many elements along the axes are not 0."""
    return run(reduction.count_nonzero, input, dim)


@known_as("Norm")
def norm(
    input: Value,
    p: float | str | None = "fro",
    dim: Axes | None = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
) -> Value:
    """The `p`-norms of the elements along axes, or of all. "fro" stands for 2."""
    if isinstance(p, str):
        refuse_unless("p", p, "fro")
    return F.vector_norm(input, 2 if p is None or isinstance(p, str) else p, dim, keepdim, dtype=dtype)


@known_as("CumSum")
def cumsum(input: Value, dim: int, dtype: DTypeLike | None = None) -> Value:
    """The running sums along an axis. By default, bools and integers are summed as int64."""
    return run(reduction.running_sum, input, dim, dtype)


@operation
def cummax(input: Value, dim: int) -> Pair:
    """The greatest so far along an axis, and their positions."""
    return F.cummax(input, dim)


@operation
def cummin(input: Value, dim: int) -> Pair:
    """The least so far along an axis, and their positions."""
    return run(reduction.cummin, input, dim)


@operation
def diff(input: Value, n: int = 1, dim: int = -1, prepend: Value | None = None, append: Value | None = None) -> Value:
    """Each element less the one before it, `n` times over."""
    return F.diff(input, n, dim, prepend, append)


@operation
def median(input: Value, dim: int | None = None, keepdim: bool = False) -> OneOrMore:
    """The middle element, or the lower of two: of all or, with positions, along `dim`."""
    return run(ordering.median_of_all, input) if dim is None else F.median(input, dim, keepdim)


@operation
def sort(input: Value, *, dim: int = -1, descending: bool = False, stable: bool = False) -> Pair:
    """The elements in order along an axis, and their positions. The sort is stable either way."""
    return run(ordering.sort_ext, input, dim, descending)


@operation
def argsort(input: Value, dim: int = -1, descending: bool = False, stable: bool = False) -> Value:
    """The positions that `sort` gives."""
    return run(ordering.argsort, input, dim, descending)


@operation
def topk(input: Value, k: Dim, dim: int = -1, largest: bool = True, sorted: bool = True) -> Pair:
    """The `k` greatest or least along an axis, always sorted, and their positions."""
    return run(ordering.top_k_along, input, k, dim, largest)


@operation
def histc(input: Value, bins: int = 100, min: float = 0, max: float = 0) -> Value:
    """Counts the elements in equal bins from `min` to `max` or, if those are equal, from least to greatest."""
    return F.histc(input, bins, min, max)


@operation
def bincount(input: Value, weights: Value | None = None, minlength: int = 0) -> Value:
    """How often each whole number occurs, in int64, or the sum of its `weights`. It works only eagerly."""
    return F.bincount(input, F.ones_like(input, dtype=dtypes.int64) if weights is None else weights, minlength)
