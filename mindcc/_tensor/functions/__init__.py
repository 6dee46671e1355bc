"""The functions of `mindcc.ops`, other than those of neural networks. Most are methods of `Tensor` too."""

from mindcc._tensor.functions.assignment import (
    assign, assign_add, assign_sub, index_add, scatter_add, scatter_max, scatter_min, scatter_mul, scatter_nd_add,
    scatter_nd_max, scatter_nd_min, scatter_nd_mul, scatter_nd_sub, scatter_nd_update, scatter_update,
)  # fmt: skip
from mindcc._tensor.functions.clipping import clip_by_global_norm, clip_by_norm, clip_by_value
from mindcc._tensor.functions.complex_numbers import angle, complex, conj, imag, is_complex, polar, real
from mindcc._tensor.functions.creation import (
    arange, eye, fill, full, full_like, hamming_window, hann_window, linspace, logspace, ones, ones_like, range,
    scalar_to_tensor, tril_indices, triu_indices, tuple_to_array, zeros, zeros_like,
)  # fmt: skip
from mindcc._tensor.functions.effects import depend, print_
from mindcc._tensor.functions.elementwise import (
    abs, acos, acosh, add, addcdiv, addcmul, addn, arcsin, asin, asinh, atan, atan2, atanh, cast, ceil, clamp, copysign,
    cos, cosh, deg2rad, digamma, div, erf, erfc, erfinv, exp, exp2, expm1, float_power, floor, floor_div, floor_divide,
    floor_mod, fmax, fmin, fmod, frac, heaviside, hypot, igamma, igammac, inv, ldexp, lerp, lgamma, log, log10, log1p,
    log2, logaddexp, logaddexp2, logit, maximum, minimum, mixed_precision_cast, mul, nan_to_num, neg, positive, pow,
    rad2deg, reciprocal, remainder, round, rsqrt, sigmoid, sign, signbit, sin, sinc, sinh, sqrt, square, sub, subtract,
    tan, tanh, tensor_div, true_divide, trunc, truncate_div, truncate_mod, xdivy, xlogy, abs as absolute,
    addn as accumulate_n, acos as arccos, acosh as arccosh, asinh as arcsinh, atan as arctan, atan2 as arctan2,
    atanh as arctanh, clamp as clip, div as divide, floor_divide as floordiv, floor_mod as floormod, mul as multiply,
    neg as negative, pow as pows, sign as sgn, add as tensor_add, mul as tensor_mul, pow as tensor_pow,
    sub as tensor_sub,
)  # fmt: skip
from mindcc._tensor.functions.joining import (
    atleast_1d, atleast_2d, atleast_3d, cat, chunk, column_stack, dsplit, dstack, hsplit, hstack, split, stack,
    tensor_split, unbind, unstack, vsplit, vstack, cat as concat,
)  # fmt: skip
from mindcc._tensor.functions.layout import (
    broadcast_to, deepcopy, diag, diag_embed, diagflat, diagonal, dtype, dyn_shape, expand_dims, flatten, flip, fliplr,
    flipud, identity, is_floating_point, is_tensor, matrix_band_part, meshgrid, movedim, numel, permute, rank, ravel,
    repeat_elements, repeat_interleave, reshape, reverse, roll, rot90, shape, size, squeeze, swapaxes, swapdims, t,
    tile, transpose, tril, triu, unsqueeze, movedim as moveaxis,
)  # fmt: skip
from mindcc._tensor.functions.linear import (
    addbmm, addmm, addmv, baddbmm, batch_dot, bmm, cross, dot, einsum, ger, inner, kron, matmul, matrix_power, mm, mv,
    outer, tensor_dot, trace, vecdot,
)  # fmt: skip
from mindcc._tensor.functions.logic import (
    bitwise_and, bitwise_left_shift, bitwise_or, bitwise_right_shift, bitwise_xor, eq, ge, gt, invert, isclose,
    isfinite, isinf, isnan, isneginf, isposinf, le, logical_and, logical_not, logical_or, logical_xor, lt, masked_fill,
    ne, where, eq as equal, gt as greater, ge as greater_equal, lt as less, le as less_equal, ne as not_equal,
    where as select,
)  # fmt: skip
from mindcc._tensor.functions.matrices import cholesky, cholesky_solve, inverse, matrix_solve
from mindcc._tensor.functions.norms import cdist, cosine_similarity, dist, matrix_norm, norm, pdist, renorm, vector_norm
from mindcc._tensor.functions.ordering import (
    argsort, bincount, bucketize, histc, median, msort, quantile, searchsorted, sort, top_k, topk, unique,
    unique_consecutive,
)  # fmt: skip
from mindcc._tensor.functions.reductions import (
    all, amax, amin, aminmax, any, argmax, argmin, count_nonzero, cummax, cummin, cumprod, cumsum, diff, logsumexp, max,
    mean, min, nanmean, nansum, prod, reduce_max, reduce_mean, reduce_min, reduce_sum, std, std_mean, sum, trapz, var,
    var_mean,
)  # fmt: skip
from mindcc._tensor.functions.sampling import (
    bernoulli, gumbel_softmax, multinomial, normal, rand, rand_like, randint, randint_like, randn, randn_like,
    random_categorical, randperm, shuffle, standard_normal, uniform,
)  # fmt: skip
from mindcc._tensor.functions.selection import (
    argwhere, gather, gather_d, gather_elements, gather_nd, index_fill, index_select, masked_select, narrow, nonzero,
    reverse_sequence, scatter, scatter_nd, select_scatter, sequence_mask, slice, slice_scatter, strided_slice, take,
    tensor_scatter_add, tensor_scatter_elements, tensor_scatter_max, tensor_scatter_min, tensor_scatter_mul,
    tensor_scatter_sub, tensor_scatter_update, unsorted_segment_max, unsorted_segment_min, unsorted_segment_prod,
    unsorted_segment_sum,
)  # fmt: skip
