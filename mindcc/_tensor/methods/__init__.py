"""The methods of `Tensor`: each function that is imported here is one.

They take each of MindSpore's spellings of `axis` and `keepdims`. Type checkers find them in `../method_types.pyi`.
"""

from mindcc._tensor.methods import attaching
from mindcc._tensor.functions import (
    abs, absolute, acos, acosh, addbmm, addcdiv, addcmul, addmm, addmv, all, amax, amin, aminmax, angle, any, arccos,
    arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, argmax, argmin, argsort, argwhere, asin, asinh, atan, atan2,
    atanh, baddbmm, bincount, bitwise_and, bitwise_left_shift, bitwise_or, bitwise_right_shift, bitwise_xor, bmm, ceil,
    chunk, clamp, clip, conj, copysign, cos, cosh, count_nonzero, cross, cummax, cummin, cumprod, deg2rad, diagflat,
    diff, digamma, div, divide, dot, dsplit, eq, equal, erf, erfc, exp, expand_dims, expm1, flip, fliplr, flipud,
    float_power, floor, floor_divide, fmax, fmin, fmod, frac, gather_elements, gather_nd, ge, ger, greater,
    greater_equal, gt, heaviside, histc, hsplit, hypot, imag, index_fill, index_select, inner, inv, invert, is_complex,
    is_floating_point, isclose, isfinite, isinf, isnan, isneginf, isposinf, ldexp, le, lerp, less, less_equal, lgamma,
    log, log10, log1p, log2, logaddexp, logaddexp2, logical_and, logical_not, logical_or, logical_xor, logit, logsumexp,
    lt, masked_fill, masked_select, matmul, matrix_power, maximum, median, minimum, mm, moveaxis, movedim, msort, mul,
    multinomial, multiply, nan_to_num, nanmean, nansum, narrow, ne, neg, negative, nonzero, norm, not_equal, numel,
    outer, positive, pow, prod, quantile, rad2deg, random_categorical, ravel, real, reciprocal, remainder, renorm,
    reverse, reverse_sequence, roll, rot90, rsqrt, select_scatter, sgn, sigmoid, sign, signbit, sin, sinc, sinh,
    slice_scatter, split, sqrt, square, subtract, swapaxes, swapdims, t, tan, tanh, tensor_split, top_k, topk, tril,
    triu, true_divide, trunc, unbind, unique_consecutive, unsorted_segment_max, unsorted_segment_min,
    unsorted_segment_prod, unsqueeze, vsplit, xdivy, xlogy, numel as nelement, tensor_scatter_max as scatter_max,
    tensor_scatter_min as scatter_min, tensor_scatter_mul as scatter_mul, tensor_scatter_sub as scatter_sub,
)  # fmt: skip
from mindcc._tensor.functions import cholesky, cholesky_solve, erfinv, inverse
from mindcc._tensor.functions.pytorch import add, allclose, bitwise_not, repeat_interleave, sub, unique
from mindcc._tensor.methods.casts import bfloat16, bool, byte, double, float, half, int, long, short
from mindcc._tensor.methods.in_place import (
    abs_, add_, addcdiv_, addcmul_, addmm_, bernoulli_, ceil_, clamp_, copy_, div_, exp_, fill_, fill_diagonal_, floor_,
    floor_divide_, index_add_, index_copy_, index_fill_, index_put_, lerp_, log_, masked_fill_, masked_scatter_, mul_,
    neg_, normal_, pow_, reciprocal_, remainder_, round_, scatter_, scatter_add_, sigmoid_, sign_, sqrt_, sub_, tanh_,
    tril_, triu_, uniform_, zero_,
)  # fmt: skip
from mindcc._tensor.methods.overloads import (
    argmax_with_value, argmin_with_value, assign_value, astype, bernoulli, broadcast_to, contiguous, copy, cumsum, diag,
    diagonal, dim, expand_as, fill, flatten, gather, index_add, index_put, is_contiguous, masked_scatter, max, mean,
    min, new_full, new_ones, new_zeros, permute, ptp, repeat, reshape, reshape_as, round, scatter, scatter_add,
    searchsorted, select, sort, squeeze, std, sum, take, tile, to, to_coo, to_csr, trace, transpose, type, type_as,
    unflatten, var, view, where, copy as clone, broadcast_to as expand, reshape_as as view_as, dim as ndimension,
)  # fmt: skip
from mindcc._tensor.neural import fold, hardshrink, softmax, unfold

attaching.attach(globals())
