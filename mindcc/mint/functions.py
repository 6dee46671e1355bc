"""The functions of `mindcc.mint`: those of `ops`, with PyTorch's argument names, defaults and index types."""

from collections.abc import Callable
from typing import Any

from mindcc._tensor.functions import sampling
from mindcc._tensor.functions.creation import evenly_spaced
from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.layout import repeat_interleave
from mindcc._tensor.functions.linear import ranked_product
from mindcc._tensor.functions.namespace import Namespace, gathered, refuse_unless, run, type_or
from mindcc._tensor.functions.ordering import asked_for, distinct
from mindcc.ir import dtypes
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.value import Value

MINT = Namespace()


def _extreme(name: str, pairwise: str) -> Callable[..., Any]:
    def extreme(input: Value, dim: Any = None, keepdim: bool = False, *, other: Any = None) -> Any:
        """Of all elements; along `dim`, with positions; or of each pair with another tensor."""
        if other is not None or isinstance(dim, Value):
            return F[pairwise](input, dim if other is None else other)
        return F[f"a{name}"](input) if dim is None else F[name](input, dim, keepdim)

    return extreme


def _spread(op_type: str) -> Callable[..., Any]:
    return lambda input, dim=None, *, correction=1, keepdim=False: run(op_type, input, dim, correction, keepdim)


def _norm(input: Value, p: Any = "fro", dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
    if isinstance(p, str):
        refuse_unless("p", p, "fro")
    return F.vector_norm(input, 2 if p in ("fro", None) else p, dim, keepdim, dtype=dtype)


def _diag(input: Value, diagonal: int = 0) -> Any:
    check_rank("The input of diag", input, 1, 2)
    return (F.diag_embed if input.rank == 1 else F.diagonal)(input, diagonal)


def _unique(
    input: Value, sorted: bool = True, return_inverse: bool = False, return_counts: bool = False, dim: Any = None
) -> Any:
    refuse_unless("dim", dim, None)
    return asked_for(distinct(input), return_inverse, return_counts)


def _where(condition: Value, input: Any = None, other: Any = None) -> Any:
    return F.nonzero(condition, as_tuple=True) if input is None and other is None else F.where(condition, input, other)


def _random_integers(*args: Any, size: Any = None, generator: Any = None, dtype: Any = None, **ends: Any) -> Value:
    """Takes (high, size) or (low, high, size)."""
    *bounds, size = args if size is None else (*args, size)
    bounds += [ends.pop(name) for name in ("low", "high") if name in ends]
    if ends or len(bounds) not in (1, 2):
        raise ArgumentError("randint takes (high, size) or (low, high, size), with `generator` and `dtype`.")
    return sampling.integers(size, generator, dtype, *[0, *bounds][-2:])


MINT.adopt(
    F,
    """
    abs acos acosh addbmm addmm addmv arange arccos arccosh arcsin arcsinh arctan arctan2 arctanh argmax asin asinh atan
    atan2 atanh baddbmm bitwise_and bitwise_or bitwise_xor broadcast_to cdist ceil clamp clip cos cosh cross cumprod div
    divide dstack einsum eq erf erfc exp exp2 expm1 eye flip float_power floor floor_divide fmod full full_like ge
    greater greater_equal gt hstack isclose isfinite isinf isneginf le lerp less less_equal log log10 log1p
    log2 logaddexp logaddexp2 logical_and logical_not logical_or logical_xor logsumexp lt masked_select matmul maximum
    minimum mm mul nan_to_num ne neg negative nonzero not_equal ones_like outer pow ravel reciprocal remainder reshape
    roll round rsqrt searchsorted sigmoid sign sin sinc sinh square sum swapaxes t take tan tanh tile tril triu trunc
    unbind unique_consecutive unsqueeze xlogy zeros_like addcdiv addcmul
    """,
)
MINT.define_views(
    permute=lambda input, dims: F.transpose(input, dims),
    transpose=lambda input, dim0, dim1: F.swapaxes(input, dim0, dim1),
    squeeze=lambda input, dim=None: F.squeeze(input, dim),
    flatten=lambda input, start_dim=0, end_dim=-1: flatten(input, start_dim, end_dim),
    narrow=lambda input, dim, start, length: F.narrow(input, dim, start, length),
    select=lambda input, dim, index: run("SelectExt", input, dim, index),
)
MINT.define(
    add=lambda input, other, *, alpha=1: run("AddExt", input, other, alpha),
    sub=lambda input, other, *, alpha=1: run("SubExt", input, other, alpha),
    sqrt=lambda input: F.sqrt(input),
    frac=lambda input: F.frac(input),
    bitwise_not=lambda input: F.invert(input),
    isnan=lambda tensor: F.isnan(tensor),
    histc=lambda input, bins=100, min=0, max=0: F.histc(input, bins, min, max),
    clone=lambda input: F.identity(input),
    where=_where,
    mean=lambda input, dim=None, keepdim=False, *, dtype=None: run("MeanExt", input, dim, keepdim, dtype),
    prod=lambda input, dim=None, keepdim=False, *, dtype=None: F.prod(input, dim, keepdim, dtype),
    nansum=lambda input, dim=None, keepdim=False, *, dtype=None: run("Nansum", input, dim, keepdim, dtype),
    all=lambda input, dim=None, keepdim=False: F.all(input, dim, keepdim),
    any=lambda input, dim=None, keepdim=False: F.any(input, dim, keepdim),
    amax=lambda input, dim=(), keepdim=False: F.amax(input, dim, keepdim),
    amin=lambda input, dim=(), keepdim=False: F.amin(input, dim, keepdim),
    max=_extreme("max", "maximum"),
    min=_extreme("min", "minimum"),
    argmin=lambda input, dim=None, keepdim=False: run("ArgMinExt", input, dim, keepdim),
    std=_spread("Std"),
    var=_spread("Var"),
    std_mean=_spread("StdMean"),
    var_mean=_spread("VarMean"),
    norm=_norm,
    count_nonzero=lambda input, dim=None: run("CountNonZero", input, dim),
    cumsum=lambda input, dim, dtype=None: run("CumsumExt", input, dim, dtype),
    cummax=lambda input, dim: run("Cummax", input, dim),
    cummin=lambda input, dim: run("Cummin", input, dim),
    diff=lambda input, n=1, dim=-1, prepend=None, append=None: F.diff(input, n, dim, prepend, append),
    median=lambda input, dim=None, keepdim=False: (
        run("MedianExt", input) if dim is None else F.median(input, dim, keepdim)
    ),
    sort=lambda input, *, dim=-1, descending=False, stable=False: run("SortExt", input, dim, descending),
    argsort=lambda input, dim=-1, descending=False, stable=False: run("ArgSort", input, dim, descending),
    topk=lambda input, k, dim=-1, largest=True, sorted=True: run("TopkExt", input, k, dim, largest),
    unique=_unique,
    bincount=lambda input, weights=None, minlength=0: F.bincount(
        input, F.ones_like(input, dtype=dtypes.int64) if weights is None else weights, minlength
    ),
    cat=lambda tensors, dim=0: F.cat(tensors, dim),
    stack=lambda tensors, dim=0: F.stack(tensors, dim),
    split=lambda tensor, split_size_or_sections, dim=0: F.split(tensor, split_size_or_sections, dim),
    chunk=lambda input, chunks, dim=0: F.chunk(input, chunks, dim),
    repeat_interleave=lambda input, repeats, dim=None, *, output_size=None: repeat_interleave(
        input, repeats, dim, output_size
    ),
    meshgrid=lambda *tensors, indexing=None: F.meshgrid(*gathered(tensors), indexing=indexing or "ij"),
    diag=_diag,
    trace=lambda input: F.sum(_diag(input)) if input.rank == 2 else F.trace(input),
    bmm=lambda input, mat2: ranked_product(input, mat2, 3, 3),
    mv=lambda input, vec: ranked_product(input, vec, 2, 1),
    dot=lambda input, other: ranked_product(input, other, 1, 1),
    gather=lambda input, dim, index: F.gather_elements(input, dim, index),
    index_select=lambda input, dim, index: F.index_select(input, dim, index),
    scatter=lambda input, dim, index, src: F.scatter(input, dim, index, src),
    scatter_add=lambda input, dim, index, src: F.tensor_scatter_elements(input, index, src, dim, "add"),
    index_add=lambda input, dim, index, source, *, alpha=1: run("IndexAddExt", input, dim, index, source, alpha),
    zeros=lambda size, *, dtype=None: F.zeros(size, dtype),
    ones=lambda size, *, dtype=None: F.ones(size, dtype),
    empty=lambda *size, dtype=None: F.zeros(gathered(size), dtype),
    empty_like=lambda input, *, dtype=None: F.zeros_like(input, dtype=dtype),
    linspace=lambda start, end, steps, *, dtype=None: evenly_spaced(start, end, steps, dtype),
    rand=lambda *size, generator=None, dtype=None: sampling.uniform(gathered(size), generator, dtype),
    randn=lambda *size, generator=None, dtype=None: sampling.normal(gathered(size), generator, dtype),
    randint=_random_integers,
    rand_like=lambda input, *, dtype=None: F.rand_like(input, dtype=dtype),
    randn_like=lambda input, *, dtype=None: F.randn_like(input, dtype=type_or(dtype, input.dtype)),
    randint_like=lambda input, *ends, dtype=None: _random_integers(
        *ends, size=input.shape, dtype=type_or(dtype, input.dtype)
    ),
    randperm=lambda n, *, generator=None, dtype=dtypes.int64: sampling.permutation(n, generator, dtype),
    normal=lambda mean=0.0, std=1.0, size=None, generator=None: sampling.normal(size or (), generator, None, mean, std),
    bernoulli=lambda input, *, generator=None: sampling.bernoulli(input, generator, input),
    multinomial=lambda input, num_samples, replacement=False, *, generator=None: sampling.multinomial(
        input, num_samples, replacement, generator
    ),
    softmax=lambda input, dim, *, dtype=None: run("Softmax", F.cast(input, type_or(dtype, input.dtype)), dim),
)
MINT.define_plain(
    equal=lambda input, other: input.shape == other.shape and bool(F.all(F.eq(input, other))),
    allclose=lambda input, other, rtol=1e-5, atol=1e-8, equal_nan=False: bool(
        F.all(F.isclose(input, other, rtol, atol, equal_nan))
    ),
)
MINT.alias(concat="cat", fix="trunc")
