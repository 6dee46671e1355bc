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
from mindcc.numpy.arrays import (
    apply_along_axis as apply_along_axis, apply_over_axes as apply_over_axes, array_str as array_str, ndim as ndim,
    piecewise as piecewise, shape as shape, size as size
)
from mindcc.numpy.creation import (
    Grid, array as array, asarray as asarray, copy as copy
)
from mindcc.numpy.elementwise import (
    isscalar as isscalar
)
from . import (
    fft as fft
)

__all__ = [
    "NINF", "PINF", "abs", "absolute", "add", "all", "allclose", "amax", "amin", "angle", "any", "append",
    "apply_along_axis", "apply_over_axes", "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2",
    "arctanh", "argmax", "argmin", "argsort", "argwhere", "around", "array", "array_equal", "array_equiv",
    "array_split", "array_str", "asarray", "asfarray", "atleast_1d", "atleast_2d", "atleast_3d", "average", "bartlett",
    "bincount", "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "blackman", "bool_", "broadcast_arrays",
    "broadcast_to", "cbrt", "ceil", "choose", "clip", "column_stack", "complex128", "complex64", "concatenate", "conj",
    "conjugate", "convolve", "copy", "copysign", "corrcoef", "correlate", "cos", "cosh", "count_nonzero", "cov",
    "cross", "cumprod", "cumsum", "deg2rad", "degrees", "diag", "diag_indices", "diagflat", "diagonal", "diff",
    "digitize", "divide", "divmod", "dot", "dsplit", "dstack", "e", "ediff1d", "einsum", "empty", "empty_like", "equal",
    "exp", "exp2", "expand_dims", "expm1", "eye", "fabs", "fix", "flatnonzero", "flip", "fliplr", "flipud", "float16",
    "float32", "float64", "float_", "float_power", "floor", "floor_divide", "fmax", "fmin", "fmod", "full", "full_like",
    "gcd", "geomspace", "gradient", "greater", "greater_equal", "hamming", "hanning", "heaviside", "histogram",
    "histogram2d", "histogram_bin_edges", "histogramdd", "hsplit", "hstack", "hypot", "identity", "imag", "in1d",
    "indices", "inf", "inner", "int16", "int32", "int64", "int8", "int_", "interp", "intersect1d", "invert", "isclose",
    "isfinite", "isin", "isinf", "isnan", "isneginf", "isposinf", "isscalar", "ix_", "kron", "lcm", "ldexp",
    "left_shift", "less", "less_equal", "linspace", "log", "log10", "log1p", "log2", "logaddexp", "logaddexp2",
    "logical_and", "logical_not", "logical_or", "logical_xor", "logspace", "matmul", "matrix_power", "max", "maximum",
    "mean", "median", "meshgrid", "mgrid", "min", "minimum", "mod", "moveaxis", "multi_dot", "multiply", "nan",
    "nan_to_num", "nancumsum", "nanmax", "nanmean", "nanmin", "nanstd", "nansum", "nanvar", "ndim", "negative",
    "newaxis", "nonzero", "norm", "not_equal", "ogrid", "ones", "ones_like", "outer", "pad", "percentile", "pi",
    "piecewise", "polyadd", "polyder", "polyint", "polymul", "polysub", "polyval", "positive", "power", "prod",
    "promote_types", "ptp", "quantile", "rad2deg", "radians", "rand", "randint", "randn", "ravel", "ravel_multi_index",
    "real", "reciprocal", "remainder", "repeat", "reshape", "result_type", "right_shift", "rint", "roll", "rollaxis",
    "rot90", "round", "searchsorted", "select", "setdiff1d", "shape", "sign", "signbit", "sin", "sinc", "sinh", "size",
    "sometrue", "sort", "split", "sqrt", "square", "squeeze", "stack", "std", "subtract", "sum", "swapaxes", "take",
    "take_along_axis", "tan", "tanh", "tensordot", "tile", "trace", "transpose", "trapezoid", "trapz", "tri", "tril",
    "tril_indices", "tril_indices_from", "triu", "triu_indices", "triu_indices_from", "true_divide", "trunc", "uint16",
    "uint32", "uint64", "uint8", "union1d", "unique", "unravel_index", "unwrap", "vander", "var", "vsplit", "vstack",
    "where", "zeros", "zeros_like", "fft"
]

NINF: float
PINF: float
def abs(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The absolute values."""
def absolute(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The absolute values."""
def add(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The sums."""
def all(a: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> Tensor:
    """Whether every element along the axes is true, or not 0."""
def allclose(a: TensorData, b: TensorData, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> Tensor:
    """Whether `isclose` holds everywhere."""
def amax(a: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False, initial: Tensor | float | None = None, where: TensorData = True) -> Tensor:
    """The greatest along axes, of `initial` and what `where` picks."""
def amin(a: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False, initial: Tensor | float | None = None, where: TensorData = True) -> Tensor:
    """The least along axes, of `initial` and what `where` picks."""
def angle(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The angles from the positive real axis. That of a real number is 0 or π."""
def any(a: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> Tensor:
    """Whether some element along the axes is true, or not 0."""
def append(arr: TensorData, values: TensorData, axis: int | None = None) -> Tensor:
    """Joins two arrays along an axis or, without one, flattened."""
def arange(start: Any, stop: Any = None, step: Any = None, dtype: DTypeLike | None = None) -> Tensor:
    """The numbers from `start` in steps up to, but without, `stop`. A lone argument is the end."""
def arccos(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse cosine."""
def arccosh(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse hyperbolic cosine."""
def arcsin(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse sine."""
def arcsinh(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse hyperbolic sine."""
def arctan(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse tangent."""
def arctan2(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The angles, from -π to π, of points given as y and then x."""
def arctanh(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The inverse hyperbolic tangent."""
def argmax(a: TensorData, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    """Where the first greatest element is, along an axis or in all."""
def argmin(a: TensorData, axis: int | None = None, *, keepdims: bool = False) -> Tensor:
    """Where the first least element is, along an axis or in all."""
def argsort(a: TensorData, axis: int | None = -1) -> Tensor:
    """The positions of the elements in sorted order. The sort is stable."""
def argwhere(a: TensorData) -> Tensor:
    """A row of coordinates for each element that is not 0."""
def around(a: TensorData, decimals: int = 0) -> Tensor:
    """Rounds to `decimals` places. Ties go to even."""
def array_equal(a1: TensorData, a2: TensorData, equal_nan: bool = False) -> Tensor:
    """Whether the arrays have the same shape and elements."""
def array_equiv(a1: TensorData, a2: TensorData) -> Tensor:
    """Whether the arrays can be broadcast together, and are then equal."""
def array_split(x: TensorData, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[Tensor]:
    """So many pieces, as even as can be, or those between the indices listed."""
def asfarray(a: TensorData, dtype: DTypeLike = ...) -> Tensor:
    """The elements as floats."""
def atleast_1d(*arys: TensorData) -> Tensor | Any:
    """One tensor or several, with scalars made vectors."""
def atleast_2d(*arys: TensorData) -> Tensor | Any:
    """One tensor or several, with leading axes of length 1 up to rank 2."""
def atleast_3d(*arys: TensorData) -> Tensor | Any:
    """`atleast_2d`, and then a last axis of length 1 up to rank 3."""
def average(x: TensorData, axis: int | Sequence[int] | None = None, weights: TensorData | None = None, returned: bool = False) -> Tensor | Any:
    """The weighted means and, if `returned`, the sums of the weights."""
def bartlett(M: int) -> Tensor:
    """The triangular window of `M` points."""
def bincount(x: TensorData, weights: TensorData | None = None, minlength: int = 0, length: int | None = None) -> Tensor:
    """How often each whole number occurs, or the sum of its `weights`. Compiled code needs `length`."""
def bitwise_and(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The bits that both operands have."""
def bitwise_not(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Flips each bit."""
def bitwise_or(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The bits that either operand has."""
def bitwise_xor(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The bits that just one operand has."""
def blackman(M: int) -> Tensor:
    """Blackman's symmetric window of `M` points."""
bool_: Type
def broadcast_arrays(*args: TensorData) -> list[Tensor]:
    """The arrays, each repeated to their common shape."""
def broadcast_to(array: TensorData, shape: int | Sequence[int]) -> Tensor:
    """A view that repeats the array to `shape`."""
def cbrt(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The real cube roots."""
def ceil(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Rounds up."""
def choose(a: TensorData, choices: TensorData, mode: str = 'clip') -> Tensor:
    """At each place, the element of the choice whose number `a` has there."""
def clip(x: TensorData, xmin: TensorData | None, xmax: TensorData | None, dtype: DTypeLike | None = None) -> Tensor:
    """Holds the elements within the bounds that are not None."""
def column_stack(tup: TensorData) -> Tensor:
    """Joins tensors along axis 1. Vectors count as columns."""
complex128: Type
complex64: Type
def concatenate(arrays: TensorData, axis: int | None = 0) -> Tensor:
    """Joins arrays along an axis or, with None, flattened."""
def conj(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The same numbers, with their imaginary parts negated."""
def conjugate(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The same numbers, with their imaginary parts negated."""
def convolve(a: TensorData, v: TensorData, mode: str = 'full') -> Tensor:
    """The convolution of two vectors: wherever they meet ("full"), as long as the longer ("same"), or "valid"."""
def copysign(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Floats with the sizes of the first operand and the signs of the second."""
def corrcoef(x: TensorData, y: TensorData | None = None, rowvar: bool = True, dtype: DTypeLike | None = None) -> Tensor:
    """Pearson's correlations of the variables that `cov` takes."""
def correlate(a: TensorData, v: TensorData, mode: str = 'valid') -> Tensor:
    """`convolve`, without the reversal of `v`."""
def cos(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The cosine of radians."""
def cosh(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The hyperbolic cosine."""
def count_nonzero(x: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> Tensor:
    """How many elements along the axes are not 0."""
def cov(m: TensorData, y: TensorData | None = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None, fweights: TensorData | None = None, aweights: TensorData | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """The covariances of variables, which are the rows or, without `rowvar`, the columns."""
def cross(a: TensorData, b: TensorData, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> Tensor:
    """The cross products of vectors of 2 or 3 elements."""
def cumprod(a: TensorData, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """The running products along an axis. By default, bools and integers are multiplied as int64."""
def cumsum(a: TensorData, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """The running sums along an axis. By default, bools are counted in int32."""
def deg2rad(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Radians for degrees."""
def degrees(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Degrees for radians."""
def diag(v: TensorData, k: int = 0) -> Tensor:
    """The diagonal `k` of a matrix, or the matrix with a vector there."""
def diag_indices(n: int, ndim: int = 2) -> tuple[Tensor, ...]:
    """The coordinates of the main diagonal."""
def diagflat(v: TensorData, k: int = 0) -> Tensor:
    """A square matrix with all the elements on the diagonal `k`."""
def diagonal(a: TensorData, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """A view in which a diagonal of two axes takes their place, as the last axis."""
def diff(a: TensorData, n: int = 1, axis: int = -1, prepend: TensorData | None = None, append: TensorData | None = None) -> Tensor:
    """Each element less the one before it, `n` times over. `prepend` and `append` lengthen the axis first."""
def digitize(x: TensorData, bins: TensorData, right: bool = False) -> Tensor:
    """The number of the bin that each element lies in, for edges that rise or fall."""
def divide(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The quotients. Integers give float32."""
def divmod(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> tuple[Tensor, Tensor]:
    """`floor_divide` and `remainder`."""
def dot(a: TensorData, b: TensorData) -> Tensor:
    """Sums products over the last axis of `a` and the last but one, or only, axis of `b`."""
def dsplit(x: TensorData, indices_or_sections: int | Sequence[int]) -> list[Tensor]:
    """`tensor_split` along axis 2. A number of pieces must divide it."""
def dstack(tup: TensorData) -> Tensor:
    """Joins tensors along axis 2, after `atleast_3d`."""
e: float
def ediff1d(ary: TensorData, to_end: TensorData | None = None, to_begin: TensorData | None = None) -> Tensor:
    """The differences in the flattened array, between `to_begin` and `to_end`."""
def einsum(subscripts: str, *operands: TensorData) -> Tensor:
    """Sums of products in Einstein's notation."""
def empty(shape: int | Sequence[int], dtype: DTypeLike = ...) -> Tensor:
    """An array of zeros."""
def empty_like(prototype: TensorData, dtype: DTypeLike | None = None, shape: int | Sequence[int] | None = None) -> Tensor:
    """The same as `zeros_like`."""
def equal(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Which elements are equal."""
def exp(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """e to the power of each element."""
def exp2(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """2 to the power of each element."""
def expand_dims(a: TensorData, axis: int | Sequence[int]) -> Tensor:
    """A view with new axes of length 1."""
def expm1(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The exponential less 1, exact near 0 too."""
def eye(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = ...) -> Tensor:
    """A matrix with ones on the diagonal `k`, and zeros elsewhere."""
def fabs(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The absolute values, as floats."""
def fix(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Rounds toward zero."""
def flatnonzero(a: TensorData) -> Tensor:
    """Where the flattened array is not 0."""
def flip(m: TensorData, axis: int | Sequence[int] | None = None) -> Tensor:
    """Reverses the order along some axes, or all."""
def fliplr(m: TensorData) -> Tensor:
    """Reverses the order along axis 1."""
def flipud(m: TensorData) -> Tensor:
    """Reverses the order along axis 0."""
float16: Type
float32: Type
float64: Type
float_: Type
def float_power(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The powers, as floats."""
def floor(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Rounds down."""
def floor_divide(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The quotients, rounded down."""
def fmax(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The greater of each pair. A number wins over NaN."""
def fmin(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The lesser of each pair. A number wins over NaN."""
def fmod(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The remainders, with the sign of the dividend."""
def full(shape: int | Sequence[int], fill_value: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """An array that repeats `fill_value`."""
def full_like(a: TensorData, fill_value: TensorData, dtype: DTypeLike | None = None, shape: int | Sequence[int] | None = None) -> Tensor:
    """`full`, by default in the type and shape of `a`."""
def gcd(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The greatest common divisors."""
def geomspace(start: TensorData, stop: TensorData, num: int = 50, endpoint: bool = True, dtype: DTypeLike | None = None, axis: int = 0) -> Tensor:
    """`num` numbers, each the same multiple of the one before."""
def gradient(f: TensorData, *varargs: TensorData, axis: int | Sequence[int] | None = None, edge_order: int = 1) -> Tensor | Any:
    """The slopes along each axis, by central differences. `varargs` are the spacings, or the places of the samples."""
def greater(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Where the first operand is greater than the second."""
def greater_equal(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Where the first operand is at least the second."""
def hamming(M: int) -> Tensor:
    """Hamming's symmetric window of `M` points."""
def hanning(M: int) -> Tensor:
    """Von Hann's symmetric window of `M` points."""
def heaviside(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """1 above zero, 0 below, and the second operand at zero."""
def histogram(a: TensorData, bins: TensorData = 10, range: Sequence[Any] | None = None, weights: TensorData | None = None, density: bool = False) -> tuple[Tensor, Tensor]:
    """The counts in so many equal bins, or between the edges given; and the edges."""
def histogram2d(x: TensorData, y: TensorData, bins: TensorData = 10, range: Sequence[Any] | None = None, weights: TensorData | None = None, density: bool = False) -> tuple[Tensor, ...]:
    """`histogram` of points in a plane, with the edges of each axis."""
def histogram_bin_edges(a: TensorData, bins: TensorData = 10, range: Sequence[Any] | None = None, weights: TensorData | None = None) -> Tensor:
    """The edges that `histogram` uses."""
def histogramdd(sample: TensorData, bins: TensorData = 10, range: Sequence[Any] | None = None, weights: TensorData | None = None, density: bool = False) -> tuple[Tensor, list[Tensor]]:
    """`histogram` in any number of axes. An array has a row for each point, and a list an array for each coordinate."""
def hsplit(x: TensorData, indices_or_sections: int | Sequence[int]) -> list[Tensor]:
    """`tensor_split` along axis 1. A number of pieces must divide it."""
def hstack(tup: TensorData) -> Tensor:
    """Joins tensors along axis 1, or vectors end to end."""
def hypot(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The root of the sum of both squares, which do not overflow on the way."""
def identity(n: int, dtype: DTypeLike = ...) -> Tensor:
    """The square `eye`."""
def imag(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The imaginary parts, which for a real tensor are 0."""
def in1d(ar1: TensorData, ar2: TensorData, invert: bool = False) -> Tensor:
    """`isin`, flattened."""
def indices(dimensions: Sequence[int], dtype: DTypeLike = ..., sparse: bool = False) -> Tensor | Any:
    """The coordinates of each place in a grid: stacked or, if `sparse`, as a vector for each axis."""
inf: float
def inner(a: TensorData, b: TensorData) -> Tensor:
    """Sums products over the last axes of both."""
int16: Type
int32: Type
int64: Type
int8: Type
int_: Type
def interp(x: TensorData, xp: TensorData, fp: TensorData, left: Tensor | float | None = None, right: Tensor | float | None = None) -> Tensor:
    """The line through the points `xp`, `fp`, at `x`. Outside them it is level, or `left` and `right`."""
def intersect1d(ar1: TensorData, ar2: TensorData, assume_unique: bool = False, return_indices: bool = False) -> Tensor | Any:
    """The elements that both arrays have, in order; if asked, also where they first occur. It works only eagerly."""
def invert(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Flips each bit."""
def isclose(a: TensorData, b: TensorData, rtol: float = 1e-05, atol: float = 1e-08, equal_nan: bool = False) -> Tensor:
    """Where the arrays are equal, or differ by at most `atol + rtol * abs(b)`."""
def isfinite(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Which elements are neither NaN nor infinite."""
def isin(element: TensorData, test_elements: TensorData, invert: bool = False) -> Tensor:
    """Which elements occur among `test_elements`."""
def isinf(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Which elements are infinite."""
def isnan(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Which elements are NaN."""
def isneginf(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Which elements are minus infinity."""
def isposinf(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Which elements are plus infinity."""
def ix_(*args: TensorData) -> tuple[Tensor, ...]:
    """Vectors of indices or bools, turned so that together they index all their combinations."""
def kron(a: TensorData, b: TensorData) -> Tensor:
    """The Kronecker product."""
def lcm(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The least common multiples."""
def ldexp(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The first operand times 2 to the power of the second."""
def left_shift(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Moves bits toward the high end."""
def less(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Where the first operand is less than the second."""
def less_equal(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Where the first operand is at most the second."""
def linspace(start: TensorData, stop: TensorData, num: int = 50, endpoint: bool = True, retstep: bool = False, dtype: DTypeLike | None = None, axis: int = 0) -> Tensor | Any:
    """`num` evenly spaced numbers and, with `retstep`, their distance."""
def log(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The natural logarithm."""
def log10(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The logarithm to base 10."""
def log1p(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The logarithm of 1 more than each element, exact near 0 too."""
def log2(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The logarithm to base 2."""
def logaddexp(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The logarithm of the sum of both exponentials, without overflow."""
def logaddexp2(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """`logaddexp` to base 2."""
def logical_and(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Where both operands are true, or not 0."""
def logical_not(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Which elements are false, or 0."""
def logical_or(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Where either operand is true, or not 0."""
def logical_xor(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Where just one operand is true, or not 0."""
def logspace(start: TensorData, stop: TensorData, num: int = 50, endpoint: bool = True, base: float = 10.0, dtype: DTypeLike | None = None, axis: int = 0) -> Tensor:
    """`base` to the powers that `linspace` gives."""
def matmul(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The product of matrices or vectors. Axes before the last two are broadcast."""
def matrix_power(a: TensorData, n: int) -> Tensor:
    """Square matrices to a power that is not negative."""
def max(a: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False, initial: Tensor | float | None = None, where: TensorData = True) -> Tensor:
    """The greatest along axes, of `initial` and what `where` picks."""
def maximum(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The greater of each pair. NaN wins."""
def mean(a: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False, dtype: DTypeLike | None = None) -> Tensor:
    """The means along axes, or of all. Integers give floats."""
def median(a: TensorData, axis: int | Sequence[int] | None = None, *, keepdims: bool = False) -> Tensor:
    """The middle elements along axes, or the mean of two."""
def meshgrid(*xi: TensorData, sparse: bool = False, indexing: str = 'xy') -> tuple[Tensor, ...]:
    """Each vector, spread over the grid that all span or, if `sparse`, only turned to its axis."""
mgrid: Grid
def min(a: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False, initial: Tensor | float | None = None, where: TensorData = True) -> Tensor:
    """The least along axes, of `initial` and what `where` picks."""
def minimum(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The lesser of each pair. NaN wins."""
def mod(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The remainders, with the sign of the divisor."""
def moveaxis(a: TensorData, source: int | Sequence[int], destination: int | Sequence[int]) -> Tensor:
    """A view with some axes in new places."""
def multi_dot(arrays: Sequence[TensorData]) -> Tensor:
    """The product of several matrices, in the order that takes the fewest multiplications."""
def multiply(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The products, element by element."""
nan: float
def nan_to_num(x: TensorData, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Tensor:
    """Replaces NaN and the infinities, those by default with the greatest and least finite numbers."""
def nancumsum(a: TensorData, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """`cumsum`, in which NaN counts as 0."""
def nanmax(a: TensorData, axis: int | Sequence[int] | None = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Tensor:
    """`max` of the elements that are not NaN, if there are any."""
def nanmean(a: TensorData, axis: int | Sequence[int] | None = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Tensor:
    """`mean` of the elements that are not NaN."""
def nanmin(a: TensorData, axis: int | Sequence[int] | None = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Tensor:
    """`min` of the elements that are not NaN, if there are any."""
def nanstd(a: TensorData, axis: int | Sequence[int] | None = None, dtype: DTypeLike | None = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """`std` of the elements that are not NaN."""
def nansum(a: TensorData, axis: int | Sequence[int] | None = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Tensor:
    """`sum`, in which NaN counts as 0."""
def nanvar(a: TensorData, axis: int | Sequence[int] | None = None, dtype: DTypeLike | None = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """`var` of the elements that are not NaN."""
def negative(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The negated elements."""
newaxis: None
def nonzero(a: TensorData) -> tuple[Tensor, ...]:
    """For each axis, the coordinates of the elements that are not 0."""
def norm(x: TensorData, ord: float | str | None = None, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> Tensor:
    """The norms of vectors or, with an `ord` and two axes, of matrices."""
def not_equal(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Which elements differ."""
ogrid: Grid
def ones(shape: int | Sequence[int], dtype: DTypeLike = ...) -> Tensor:
    """An array of ones."""
def ones_like(a: TensorData, dtype: DTypeLike | None = None, shape: int | Sequence[int] | None = None) -> Tensor:
    """Ones, by default in the type and shape of `a`."""
def outer(a: TensorData, b: TensorData) -> Tensor:
    """The matrix of all products of the elements of two arrays."""
def pad(arr: TensorData, pad_width: TensorData, mode: str = 'constant', stat_length: TensorData | None = None, constant_values: TensorData = 0, end_values: TensorData = 0, reflect_type: str = 'even') -> Tensor:
    """Adds margins to each axis, filled as `mode` says. A setting is one number, one pair, or a pair for each axis."""
def percentile(a: TensorData, q: Tensor | float, axis: int | Sequence[int] | None = None, *, keepdims: bool = False) -> Tensor:
    """`quantile`, for shares in percent."""
pi: float
def polyadd(a1: TensorData, a2: TensorData) -> Tensor:
    """The sum of two polynomials."""
def polyder(p: TensorData, m: int = 1) -> Tensor:
    """The `m`-th derivative of a polynomial."""
def polyint(p: TensorData, m: int = 1, k: TensorData | None = None) -> Tensor:
    """The `m`-th integral of a polynomial, with the constants `k`."""
def polymul(a1: TensorData, a2: TensorData) -> Tensor:
    """The product of two polynomials."""
def polysub(a1: TensorData, a2: TensorData) -> Tensor:
    """The difference of two polynomials."""
def polyval(p: TensorData, x: TensorData) -> Tensor:
    """The values of a polynomial, whose coefficients begin with that of the highest power."""
def positive(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The elements as they are."""
def power(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The powers. That of an integer to a negative exponent is rounded toward zero."""
def prod(a: TensorData, axis: int | Sequence[int] | None = None, dtype: DTypeLike | None = None, keepdims: bool = False) -> Tensor:
    """The products along axes, or of all."""
def promote_types(type1: DTypeLike, type2: DTypeLike) -> Type:
    """The type in which two types meet."""
def ptp(x: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> Tensor:
    """The greatest less the least, along axes."""
def quantile(a: TensorData, q: Any, axis: int | Sequence[int] | None = None, *, keepdims: bool = False) -> Tensor:
    """The values below which the shares `q` of the elements lie, interpolated linearly."""
def rad2deg(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Degrees for radians."""
def radians(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Radians for degrees."""
def rand(*shape: int | Sequence[int], dtype: DTypeLike = ...) -> Tensor:
    """Floats drawn evenly from 0 up to 1."""
def randint(minval: int, maxval: int | None = None, shape: int | Sequence[int] | None = None, dtype: DTypeLike = ...) -> Tensor:
    """Integers drawn evenly from `minval` up to, but without, `maxval`. A lone argument is the end."""
def randn(*shape: int | Sequence[int], dtype: DTypeLike = ...) -> Tensor:
    """Floats from the standard normal distribution."""
def ravel(x: TensorData) -> Tensor:
    """A view of all elements as one vector."""
def ravel_multi_index(multi_index: TensorData, dims: int | Sequence[int], mode: str = 'clip', order: str = 'C') -> Tensor:
    """The inverse of `unravel_index`."""
def real(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The real parts."""
def reciprocal(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """One over each element."""
def remainder(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The remainders, with the sign of the divisor."""
def repeat(a: TensorData, repeats: TensorData, axis: int | None = None) -> Tensor:
    """Repeats each slice along `axis` in place, or each element of the flattened array."""
def reshape(x: TensorData, new_shape: int | Sequence[int]) -> Tensor:
    """A view of the elements in another shape."""
def result_type(*arrays_and_dtypes: DTypeLike | TensorData) -> Type:
    """The type in which arrays, numbers and types meet."""
def right_shift(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Moves bits toward the low end, and keeps the sign."""
def rint(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Rounds to whole numbers. Ties go to even."""
def roll(a: TensorData, shift: int | Sequence[int], axis: int | Sequence[int] | None = None) -> Tensor:
    """Moves elements along axes, and round from the end to the start. Without `axis`, as if the array were flat."""
def rollaxis(x: TensorData, axis: int, start: int = 0) -> Tensor:
    """A view with `axis` moved to just before the axis `start`."""
def rot90(a: TensorData, k: int = 1, axes: Sequence[int] = (0, 1)) -> Tensor:
    """Turns the array by `k` right angles, from the first of `axes` toward the second."""
def round(a: TensorData, decimals: int = 0) -> Tensor:
    """Rounds to `decimals` places. Ties go to even."""
def searchsorted(a: TensorData, v: TensorData, side: str = 'left', sorter: TensorData | None = None) -> Tensor:
    """Where each of `v` would go into the sorted `a`, on that `side` of its equals. NaN counts as the greatest."""
def select(condlist: TensorData, choicelist: TensorData, default: TensorData = 0) -> Tensor:
    """At each place, the choice of the first condition that holds there."""
def setdiff1d(ar1: TensorData, ar2: TensorData, assume_unique: bool = False) -> Tensor:
    """The distinct elements of `ar1` that `ar2` lacks. It works only eagerly."""
def sign(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """-1, 0 or 1, by the sign of each element."""
def signbit(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Which elements are negative. -0.0 is."""
def sin(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The sine of radians."""
def sinc(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """`sin(πx) / (πx)`, which is 1 at 0."""
def sinh(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The hyperbolic sine."""
def sometrue(a: TensorData, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> Tensor:
    """Whether some element along the axes is true, or not 0."""
def sort(a: TensorData, axis: int | None = -1) -> Tensor:
    """The elements in order along an axis or, with None, flattened."""
def split(x: TensorData, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[Tensor]:
    """`array_split`, where a number of pieces must divide the axis."""
def sqrt(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The square roots."""
def square(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Each element times itself."""
def squeeze(a: TensorData, axis: int | Sequence[int] | None = None) -> Tensor:
    """A view without axes of length 1. Those that are named must have that length."""
def stack(arrays: TensorData, axis: int = 0) -> Tensor:
    """Joins arrays of one shape along a new axis."""
def std(x: TensorData, axis: int | Sequence[int] | None = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The roots of `var`."""
def subtract(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The first operand less the second."""
def sum(a: TensorData, axis: int | Sequence[int] | None = None, dtype: DTypeLike | None = None, keepdims: bool = False, initial: Tensor | float | None = None) -> Tensor:
    """The sums along axes, or of all."""
def swapaxes(x: TensorData, axis1: int, axis2: int) -> Tensor:
    """A view in which two axes have changed places."""
def take(a: TensorData, indices: TensorData, axis: int | None = None, mode: str = 'clip') -> Tensor:
    """The slices at some indices, which `mode` says to "clip" or "wrap" into range, or to "raise" about."""
def take_along_axis(arr: TensorData, indices: TensorData, axis: int | None) -> Tensor:
    """For each place of `indices`, the element whose position along `axis` stands there."""
def tan(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The tangent of radians."""
def tanh(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The hyperbolic tangent."""
def tensordot(a: TensorData, b: TensorData, axes: int | Sequence[int | Sequence[int]] = 2) -> Tensor:
    """Sums products over two lists of axes, or over so many of the last of `a` and the first of `b`."""
def tile(a: TensorData, reps: int | Sequence[int]) -> Tensor:
    """The whole array, repeated along each axis as often as `reps` says."""
def trace(a: TensorData, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None) -> Tensor:
    """The sums along a diagonal of two axes."""
def transpose(a: TensorData, axes: Sequence[int] | None = None) -> Tensor:
    """A view with the axes in another order, by default reversed."""
def trapezoid(y: TensorData, x: TensorData | None = None, dx: float = 1.0, axis: int = -1) -> Tensor:
    """The integral by trapezoids, of samples at the places `x`, or `dx` apart."""
def trapz(y: TensorData, x: TensorData | None = None, dx: float = 1.0, axis: int = -1) -> Tensor:
    """The integral by trapezoids, of samples at the places `x`, or `dx` apart."""
def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = ...) -> Tensor:
    """A matrix with ones up to the diagonal `k`, and zeros above."""
def tril(m: TensorData, k: int = 0) -> Tensor:
    """Matrices with zeros above a diagonal."""
def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of what `tril` keeps of `n` by `m` elements."""
def tril_indices_from(arr: TensorData, k: int = 0) -> tuple[Tensor, ...]:
    """`tril_indices` for the last two axes of an array."""
def triu(m: TensorData, k: int = 0) -> Tensor:
    """Matrices with zeros below a diagonal."""
def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of what `triu` keeps of `n` by `m` elements."""
def triu_indices_from(arr: TensorData, k: int = 0) -> tuple[Tensor, ...]:
    """`triu_indices` for the last two axes of an array."""
def true_divide(x1: TensorData, x2: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """The quotients. Integers give float32."""
def trunc(x: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """Rounds toward zero."""
uint16: Type
uint32: Type
uint64: Type
uint8: Type
def union1d(ar1: TensorData, ar2: TensorData) -> Tensor:
    """The distinct elements of both arrays, in order."""
def unique(x: TensorData, return_inverse: bool = False, return_counts: bool = False) -> Tensor | Any:
    """The distinct elements in order; if asked, also which of them each element is, and their counts."""
def unravel_index(indices: TensorData, shape: int | Sequence[int], order: str = 'C') -> tuple[Tensor, ...]:
    """The coordinates of indices into a flattened array of `shape`."""
def unwrap(p: TensorData, discont: float = 3.141592653589793, axis: int = -1) -> Tensor:
    """Angles with whole turns added, so that no step of at least `discont` is longer than π."""
def vander(x: TensorData, N: int | None = None, increasing: bool = False) -> Tensor:
    """For each element, a row of its first `N` powers."""
def var(x: TensorData, axis: int | Sequence[int] | None = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The variances along axes. Their sums are divided by `ddof` less than the count."""
def vsplit(x: TensorData, indices_or_sections: int | Sequence[int]) -> list[Tensor]:
    """`tensor_split` along axis 0. A number of pieces must divide it."""
def vstack(tup: TensorData) -> Tensor:
    """Joins tensors along axis 0. Vectors count as rows."""
def where(condition: TensorData, x: TensorData | None = None, y: TensorData | None = None) -> Tensor | Any:
    """`x` where the condition holds, and `y` elsewhere. Without them, `nonzero`."""
def zeros(shape: int | Sequence[int], dtype: DTypeLike = ...) -> Tensor:
    """An array of zeros."""
def zeros_like(a: TensorData, dtype: DTypeLike | None = None, shape: int | Sequence[int] | None = None) -> Tensor:
    """Zeros, by default in the type and shape of `a`."""
