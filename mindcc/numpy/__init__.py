"""NumPy's functions over tensors. Python's floats give float32 here, and its integers int32.

They take tensors, arrays, lists and numbers. Unlike in NumPy:

- Integers become float32 where a float is needed, in `reciprocal` too. Positions, counts and sums of integers are
  int64.
- Arguments have MindSpore's names and order, as in `mean(a, axis, keepdims, dtype)`. There is no `out`, and `axis=()`
  means all axes.
- `take`, `choose` and `ravel_multi_index` clip their indices by default; in `take`, a negative one still counts from
  the end. `empty` is filled with zeros.
- `pad` has no `reflect_type="odd"`, `gradient` no `edge_order=2`, and `histogram` no named rules for its bins.
  `piecewise` gives each function the whole array. `norm` has no spectral or nuclear norm.
- Under `jit`, `nonzero`, `flatnonzero`, `argwhere`, `where(condition)`, `unique` and `union1d` have a length that only
  the run knows. `intersect1d`, `setdiff1d`, and `bincount` without `length` must be called eagerly.
"""

from math import e, inf, nan, pi

from mindcc._absent import offered, refuse_absent
from mindcc._tensor.dtype import (
    bool_, complex64, complex128, float16, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64,
    float32 as float_, int32 as int_,
)  # fmt: skip
from mindcc.numpy import fft
from mindcc.numpy.arrays import (
    append, apply_along_axis, apply_over_axes, argwhere, array_split, array_str, atleast_1d, atleast_2d, atleast_3d,
    broadcast_arrays, broadcast_to, choose, column_stack, concatenate, diagonal, dsplit, dstack, expand_dims,
    flatnonzero, flip, fliplr, flipud, hsplit, hstack, moveaxis, ndim, nonzero, piecewise, ravel, ravel_multi_index,
    repeat, reshape, roll, rollaxis, rot90, select, shape, size, split, squeeze, stack, swapaxes, take, take_along_axis,
    tile, transpose, unravel_index, vsplit, vstack, where,
)  # fmt: skip
from mindcc.numpy.creation import (
    arange, array, asarray, asfarray, bartlett, blackman, copy, diag, diag_indices, diagflat, empty_like, eye, full,
    full_like, geomspace, hamming, hanning, identity, indices, ix_, linspace, logspace, meshgrid, mgrid, ogrid, ones,
    ones_like, rand, randint, randn, tri, tril, tril_indices, tril_indices_from, triu, triu_indices, triu_indices_from,
    vander, zeros, zeros_like, zeros as empty,
)  # fmt: skip
from mindcc.numpy.elementwise import (
    absolute, add, allclose, angle, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, around, array_equal,
    array_equiv, bitwise_and, bitwise_or, bitwise_xor, cbrt, ceil, clip, conj, copysign, cos, cosh, deg2rad, divide,
    divmod, equal, exp, exp2, expm1, fabs, float_power, floor, floor_divide, fmax, fmin, fmod, gcd, greater,
    greater_equal, heaviside, hypot, imag, invert, isclose, isfinite, isinf, isnan, isneginf, isposinf, isscalar, lcm,
    ldexp, left_shift, less, less_equal, log, log10, log1p, log2, logaddexp, logaddexp2, logical_and, logical_not,
    logical_or, logical_xor, maximum, minimum, multiply, nan_to_num, negative, not_equal, positive, power,
    promote_types, rad2deg, real, reciprocal, remainder, result_type, right_shift, rint, sign, signbit, sin, sinc, sinh,
    sqrt, square, subtract, tan, tanh, trunc, absolute as abs, invert as bitwise_not, conj as conjugate,
    rad2deg as degrees, trunc as fix, remainder as mod, deg2rad as radians, around as round, divide as true_divide,
)  # fmt: skip
from mindcc.numpy.ordering import (
    argsort, bincount, digitize, histogram, histogram2d, histogram_bin_edges, histogramdd, in1d, interp, intersect1d,
    isin, searchsorted, setdiff1d, sort, union1d, unique,
)  # fmt: skip
from mindcc.numpy.padding import pad
from mindcc.numpy.products import (
    convolve, correlate, cross, dot, einsum, inner, kron, matmul, matrix_power, multi_dot, outer, polyadd, polyder,
    polyint, polymul, polysub, polyval, tensordot, trace,
)  # fmt: skip
from mindcc.numpy.reductions import (
    all, amax, amin, any, argmax, argmin, average, corrcoef, count_nonzero, cov, cumprod, cumsum, diff, ediff1d,
    gradient, mean, median, nancumsum, nanmax, nanmean, nanmin, nanstd, nansum, nanvar, norm, percentile, prod, ptp,
    quantile, std, sum, trapz, unwrap, var, amax as max, amin as min, any as sometrue, trapz as trapezoid,
)  # fmt: skip

NINF, PINF, newaxis = -inf, inf, None

__all__ = [*offered(globals()), "fft"]
refuse_absent(__name__)
