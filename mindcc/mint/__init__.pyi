# Written by tools/api.py. Change the functions or that script, not this file.

import builtins
from collections.abc import Callable, Sequence
from typing import Any, Literal

from mindcc._tensor.complex import ComplexTensor
from mindcc._tensor.dtype import DTypeLike, Type
from mindcc._tensor.random import Generator
from mindcc._tensor.sparse import COOTensor, CSRTensor
from mindcc._tensor.tensor import Tensor
from mindcc.numpy.arguments import TensorData
from mindcc.ops.functional import (
    abs as abs, acos as acos, acos as arccos, acosh as acosh, acosh as arccosh, addbmm as addbmm, addcdiv as addcdiv,
    addcmul as addcmul, addmm as addmm, addmv as addmv, arange as arange, arcsin as arcsin, arcsinh as arcsinh,
    arcsinh as asinh, arctan as arctan, arctan as atan, arctan2 as arctan2, arctan2 as atan2, arctanh as arctanh,
    arctanh as atanh, argmax as argmax, asin as asin, baddbmm as baddbmm, bitwise_and as bitwise_and,
    bitwise_or as bitwise_or, bitwise_xor as bitwise_xor, broadcast_to as broadcast_to, cdist as cdist, ceil as ceil,
    clamp as clamp, clamp as clip, cos as cos, cosh as cosh, cross as cross, cumprod as cumprod, div as div,
    div as divide, dstack as dstack, einsum as einsum, eq as eq, erf as erf, erfc as erfc, exp as exp, exp2 as exp2,
    expm1 as expm1, eye as eye, flip as flip, float_power as float_power, floor as floor, floor_divide as floor_divide,
    fmod as fmod, full as full, full_like as full_like, ge as ge, ge as greater_equal, greater as greater,
    greater as gt, hstack as hstack, isclose as isclose, isfinite as isfinite, isinf as isinf, isneginf as isneginf,
    le as le, le as less_equal, lerp as lerp, less as less, less as lt, log as log, log10 as log10, log1p as log1p,
    log2 as log2, logaddexp as logaddexp, logaddexp2 as logaddexp2, logical_and as logical_and,
    logical_not as logical_not, logical_or as logical_or, logical_xor as logical_xor, logsumexp as logsumexp,
    masked_select as masked_select, matmul as matmul, maximum as maximum, minimum as minimum, mm as mm, mul as mul,
    nan_to_num as nan_to_num, ne as ne, ne as not_equal, neg as neg, neg as negative, nonzero as nonzero,
    ones_like as ones_like, outer as outer, pow as pow, ravel as ravel, reciprocal as reciprocal,
    remainder as remainder, reshape as reshape, roll as roll, round as round, rsqrt as rsqrt,
    searchsorted as searchsorted, sgn as sign, sigmoid as sigmoid, sin as sin, sinc as sinc, sinh as sinh,
    square as square, sum as sum, swapaxes as swapaxes, t as t, take as take, tan as tan, tanh as tanh, tile as tile,
    tril as tril, triu as triu, trunc as fix, trunc as trunc, unbind as unbind,
    unique_consecutive as unique_consecutive, unsqueeze as unsqueeze, xlogy as xlogy, zeros_like as zeros_like
)
from mindcc._tensor.functions.pytorch import (
    allclose as allclose
)
from mindcc.mint.functions import (
    equal as equal
)
from . import (
    nn as nn, optim as optim
)

__all__ = [
    "abs", "acos", "acosh", "add", "addbmm", "addcdiv", "addcmul", "addmm", "addmv", "all", "allclose", "amax", "amin",
    "any", "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin",
    "argsort", "asin", "asinh", "atan", "atan2", "atanh", "baddbmm", "bernoulli", "bincount", "bitwise_and",
    "bitwise_not", "bitwise_or", "bitwise_xor", "bmm", "broadcast_to", "cat", "cdist", "ceil", "chunk", "clamp", "clip",
    "clone", "concat", "cos", "cosh", "count_nonzero", "cross", "cummax", "cummin", "cumprod", "cumsum", "diag", "diff",
    "div", "divide", "dot", "dstack", "einsum", "empty", "empty_like", "eq", "equal", "erf", "erfc", "exp", "exp2",
    "expm1", "eye", "fix", "flatten", "flip", "float_power", "floor", "floor_divide", "fmod", "frac", "full",
    "full_like", "gather", "ge", "greater", "greater_equal", "gt", "histc", "hstack", "index_add", "index_select",
    "isclose", "isfinite", "isinf", "isnan", "isneginf", "le", "lerp", "less", "less_equal", "linspace", "log", "log10",
    "log1p", "log2", "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor", "logsumexp",
    "lt", "masked_select", "matmul", "max", "maximum", "mean", "median", "meshgrid", "min", "minimum", "mm", "mul",
    "multinomial", "mv", "nan_to_num", "nansum", "narrow", "ne", "neg", "negative", "nonzero", "norm", "normal",
    "not_equal", "ones", "ones_like", "outer", "permute", "pow", "prod", "rand", "rand_like", "randint", "randint_like",
    "randn", "randn_like", "randperm", "ravel", "reciprocal", "remainder", "repeat_interleave", "reshape", "roll",
    "round", "rsqrt", "scatter", "scatter_add", "searchsorted", "select", "sigmoid", "sign", "sin", "sinc", "sinh",
    "softmax", "sort", "split", "sqrt", "square", "squeeze", "stack", "std", "std_mean", "sub", "sum", "swapaxes", "t",
    "take", "tan", "tanh", "tile", "topk", "trace", "transpose", "tril", "triu", "trunc", "unbind", "unique",
    "unique_consecutive", "unsqueeze", "var", "var_mean", "where", "xlogy", "zeros", "zeros_like", "nn", "optim"
]

def add(input: Tensor | float, other: Tensor | float, *, alpha: Tensor | float = 1) -> Tensor:
    """`input + alpha * other`."""
def all(input: Tensor, dim: int | Sequence[int] | None = None, keepdim: bool = False) -> Tensor:
    """Whether every element along the axes is true, or not 0."""
def amax(input: Tensor, dim: int | Sequence[int] = (), keepdim: bool = False) -> Tensor:
    """The greatest along axes, or of all."""
def amin(input: Tensor, dim: int | Sequence[int] = (), keepdim: bool = False) -> Tensor:
    """The least along axes, or of all."""
def any(input: Tensor, dim: int | Sequence[int] | None = None, keepdim: bool = False) -> Tensor:
    """Whether some element along the axes is true, or not 0."""
def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The position of the first least element along an axis, or in the flattened tensor."""
def argsort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    """The positions that `sort` gives."""
def bernoulli(input: Tensor, *, generator: Generator | None = None) -> Tensor:
    """Ones with the probabilities in `input`, and else zeros."""
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each whole number occurs, in int64, or the sum of its `weights`. It works only eagerly."""
def bitwise_not(input: Tensor) -> Tensor:
    """Flips each bit."""
def bmm(input: Tensor, mat2: Tensor) -> Tensor:
    """The products of two batches of matrices."""
def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Joins tensors along an axis that they have."""
def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """At most `chunks` views of one length, of which the last may be shorter."""
def clone(input: Tensor) -> Tensor:
    """A copy."""
def concat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Joins tensors along an axis that they have."""
def count_nonzero(input: Tensor, dim: int | Sequence[int] | None = None) -> Tensor:
    """How many elements along the axes are not 0."""
def cummax(input: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """The greatest so far along an axis, and their positions."""
def cummin(input: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """The least so far along an axis, and their positions."""
def cumsum(input: Tensor, dim: int, dtype: DTypeLike | None = None) -> Tensor:
    """The running sums along an axis. By default, bools and integers are summed as int64."""
def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    """A diagonal of a matrix, or the matrix with a vector there."""
def diff(input: Tensor, n: int = 1, dim: int = -1, prepend: Tensor | None = None, append: Tensor | None = None) -> Tensor:
    """Each element less the one before it, `n` times over."""
def dot(input: Tensor, other: Tensor) -> Tensor:
    """The dot product of two vectors."""
def empty(*size: int | Sequence[int], dtype: DTypeLike | None = None) -> Tensor:
    """The same as `zeros`."""
def empty_like(input: Tensor, *, dtype: DTypeLike | None = None) -> Tensor:
    """The same as `zeros_like`."""
def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """A view with a run of axes as one, by default all."""
def frac(input: Tensor) -> Tensor:
    """What `trunc` cuts off."""
def gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """For each place of `index`, the element whose position along `dim` stands there."""
def histc(input: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    """Counts the elements in equal bins from `min` to `max` or, if those are equal, from least to greatest."""
def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Tensor | float = 1) -> Tensor:
    """A copy with `alpha * source` added to some slices along `dim`."""
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """The slices along `dim` at a vector of indices."""
def isnan(tensor: Tensor) -> Tensor:
    """Which elements are NaN."""
def linspace(start: Tensor | float, end: Tensor | float, steps: int, *, dtype: DTypeLike | None = None) -> Tensor:
    """`steps` evenly spaced numbers, with both ends among them."""
def max(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None) -> Tensor | Any:
    """`amax` of all; along `dim`, with positions; or `maximum` with another tensor."""
def mean(input: Tensor, dim: int | Sequence[int] | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """The means along axes, or of all."""
def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor | Any:
    """The middle element, or the lower of two: of all or, with positions, along `dim`."""
def meshgrid(*tensors: Tensor | Sequence[Tensor], indexing: Literal['xy', 'ij'] | None = None) -> tuple[Tensor, ...]:
    """Each vector, spread over the grid that all of them span. "xy" swaps the first two axes."""
def min(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None) -> Tensor | Any:
    """`amin` of all; along `dim`, with positions; or `minimum` with another tensor."""
def multinomial(input: Tensor, num_samples: int, replacement: bool = False, *, generator: Generator | None = None) -> Tensor:
    """For each row of weights, int64 positions drawn in proportion to them."""
def mv(input: Tensor, vec: Tensor) -> Tensor:
    """A matrix times a vector."""
def nansum(input: Tensor, dim: int | Sequence[int] | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """`sum`, in which NaN counts as 0."""
def narrow(input: Tensor, dim: int, start: int | Tensor, length: int) -> Tensor:
    """A view of `length` slices from `start` on."""
def norm(input: Tensor, p: float | str | None = 'fro', dim: int | Sequence[int] | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """The `p`-norms of the elements along axes, or of all. "fro" stands for 2."""
def normal(mean: Tensor | float = 0.0, std: Tensor | float = 1.0, size: int | Sequence[int] | None = None, generator: Generator | None = None) -> Tensor:
    """Floats from normal distributions, whose parameters are broadcast with `size`."""
def ones(size: int | Sequence[int], *, dtype: DTypeLike | None = None) -> Tensor:
    """Ones, by default in float32."""
def permute(input: Tensor, dims: Sequence[int]) -> Tensor:
    """A view with the axes in the order `dims`."""
def prod(input: Tensor, dim: int | Sequence[int] | None = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """The products along axes, or of all."""
def rand(*size: int | Sequence[int], generator: Generator | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Floats drawn evenly from 0 up to 1."""
def rand_like(input: Tensor, *, dtype: DTypeLike | None = None) -> Tensor:
    """`rand` in the shape, and by default the type, of `input`."""
def randint(*args: Any, size: Any = None, generator: Generator | None = None, dtype: DTypeLike | None = None, **ends: int) -> Tensor:
    """Integers drawn evenly below `high`. It takes `(high, size)` or `(low, high, size)`."""
def randint_like(input: Tensor, *ends: int, dtype: DTypeLike | None = None) -> Tensor:
    """`randint` in the shape, and by default the type, of `input`."""
def randn(*size: int | Sequence[int], generator: Generator | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """Floats from the standard normal distribution."""
def randn_like(input: Tensor, *, dtype: DTypeLike | None = None) -> Tensor:
    """`randn` in the shape, and by default the type, of `input`."""
def randperm(n: int, *, generator: Generator | None = None, dtype: DTypeLike = ...) -> Tensor:
    """The numbers below `n` in a random order."""
def repeat_interleave(input: Tensor, repeats: int | Tensor | Sequence[int], dim: int | None = None, *, output_size: int | None = None) -> Tensor:
    """Repeats each slice along `dim` in place, or each element of the flattened tensor."""
def scatter(input: Tensor, dim: int, index: Tensor, src: Tensor | float) -> Tensor:
    """A copy with `src` in the places that `gather` would read."""
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """A copy with `src` added in the places that `gather` would read."""
def select(input: Tensor, dim: int, index: int | Tensor) -> Tensor:
    """A view of one slice along `dim`, without that axis."""
def softmax(input: Tensor, dim: int, *, dtype: DTypeLike | None = None) -> Tensor:
    """Probabilities along `dim`, in proportion to the exponentials."""
def sort(input: Tensor, *, dim: int = -1, descending: bool = False, stable: bool = False) -> tuple[Tensor, Tensor]:
    """The elements in order along an axis, and their positions. The sort is stable either way."""
def split(tensor: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
    """Views of one length, of which the last may be shorter, or of the lengths listed."""
def sqrt(input: Tensor) -> Tensor:
    """The square roots."""
def squeeze(input: Tensor, dim: int | Sequence[int] | None = None) -> Tensor:
    """A view without the axes of length 1, or without those of them that are named."""
def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Joins tensors of one shape along a new axis."""
def std(input: Tensor, dim: int | Sequence[int] | None = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    """`ops.std`, with `correction` for `ddof`."""
def std_mean(input: Tensor, dim: int | Sequence[int] | None = None, *, correction: int = 1, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    """`ops.std_mean`, with `correction` for `ddof`."""
def sub(input: Tensor | float, other: Tensor | float, *, alpha: Tensor | float = 1) -> Tensor:
    """`input - alpha * other`."""
def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> tuple[Tensor, Tensor]:
    """The `k` greatest or least along an axis, always sorted, and their positions."""
def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal. Integers are summed as int64."""
def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """A view in which two axes have changed places."""
def unique(input: Tensor, sorted: bool = True, return_inverse: bool = False, return_counts: bool = False, dim: None = None) -> Tensor | Any:
    """The distinct elements, always sorted; if asked, also which of them each element is, and their counts."""
def var(input: Tensor, dim: int | Sequence[int] | None = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    """`ops.var`, with `correction` for `ddof`."""
def var_mean(input: Tensor, dim: int | Sequence[int] | None = None, *, correction: int = 1, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    """`ops.var_mean`, with `correction` for `ddof`."""
def where(condition: Tensor, input: Any = None, other: Any = None) -> Tensor | Any:
    """`input` where the condition holds, and `other` elsewhere. Without them, the coordinates where it holds."""
def zeros(size: int | Sequence[int], *, dtype: DTypeLike | None = None) -> Tensor:
    """Zeros, by default in float32."""
