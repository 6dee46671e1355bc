"""Functions with PyTorch's conventions."""

from mindcc._absent import offered, refuse_absent
from mindcc._tensor.functions import (
    abs, acos, acosh, addbmm, addcdiv, addcmul, addmm, addmv, arange, arccos, arccosh, arcsin, arcsinh, arctan, arctan2,
    arctanh, argmax, asin, asinh, atan, atan2, atanh, baddbmm, bitwise_and, bitwise_or, bitwise_xor, broadcast_to,
    cdist, ceil, clamp, clip, cos, cosh, cross, cumprod, div, divide, dstack, einsum, eq, erf, erfc, exp, exp2, expm1,
    eye, flip, float_power, floor, floor_divide, fmod, full, full_like, ge, greater, greater_equal, gt, hstack, isclose,
    isfinite, isinf, isneginf, le, lerp, less, less_equal, log, log10, log1p, log2, logaddexp, logaddexp2, logical_and,
    logical_not, logical_or, logical_xor, logsumexp, lt, masked_select, matmul, maximum, minimum, mm, mul, nan_to_num,
    ne, neg, negative, nonzero, not_equal, ones_like, outer, pow, ravel, reciprocal, remainder, reshape, roll, round,
    rsqrt, searchsorted, sigmoid, sign, sin, sinc, sinh, square, sum, swapaxes, t, take, tan, tanh, tile, tril, triu,
    trunc, unbind, unique_consecutive, unsqueeze, xlogy, zeros_like, trunc as fix,
)  # fmt: skip
from mindcc._tensor.functions.pytorch import (
    add, allclose, bitwise_not, diag, index_add, repeat_interleave, scatter_add, select, sub, unique,
)  # fmt: skip
from mindcc.mint import nn, optim
from mindcc.mint.functions import (
    bernoulli, bmm, cat, chunk, clone, dot, empty, empty_like, equal, flatten, frac, gather, index_select, isnan,
    linspace, meshgrid, multinomial, mv, narrow, normal, ones, permute, rand, rand_like, randint, randint_like, randn,
    randn_like, randperm, scatter, softmax, split, sqrt, squeeze, stack, trace, transpose, where, zeros, cat as concat,
)  # fmt: skip
from mindcc.mint.reductions import (
    all, amax, amin, any, argmin, argsort, bincount, count_nonzero, cummax, cummin, cumsum, diff, histc, max, mean,
    median, min, nansum, norm, prod, sort, std, std_mean, topk, var, var_mean,
)  # fmt: skip

__all__ = [*offered(globals()), "nn", "optim"]
refuse_absent(__name__)
