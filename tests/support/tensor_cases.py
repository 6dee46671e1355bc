"""Expressions over a few seeded tensors, as text, so that mindcc and each of its oracles can evaluate them.

Run by MindSpore's Python, this file evaluates the expressions in one pickle and writes the results to another.
"""

import inspect
import math
import pickle
import sys
from pathlib import Path

import numpy as np

_rng = np.random.default_rng(0)


def _normal(*shape):
    return _rng.normal(size=shape).astype(np.float32)


ARRAYS = {
    "x": _normal(3, 4), "y": _normal(3, 4), "m": _normal(4, 5), "s": _normal(3, 3), "t": _normal(2, 3, 4),
    "w": _normal(2, 4, 3), "v": _normal(4), "img": _normal(2, 4, 6, 6), "ker": _normal(4, 4, 3, 3),
    "u": _rng.uniform(0.1, 0.9, (3, 4)).astype(np.float32),
    "odd": np.array([np.nan, np.inf, -np.inf, -0.0, 1.5], np.float32),
    "gap": np.array([[1, np.nan, 4], [2, 3, 7]], np.float32),
    "i": _rng.integers(-9, 9, (3, 4)).astype(np.int32), "j": _rng.integers(1, 5, (3, 4)).astype(np.int32),
    "b": _rng.random((3, 4)) < 0.5, "c": _rng.random((3, 4)) < 0.5,
    "r": np.array([2, 0]), "k": np.array([[2, 0, 1, 1], [0, 1, 2, 0]]), "n": np.array([3, 3, 1, 0, 1, 1, 3]),
    "nd": np.array([[2, 1], [0, 3]]), "one": np.array(1),
}  # fmt: skip


def listed(text):
    return [expression.strip() for line in text.splitlines() for expression in line.split(";") if expression.strip()]


def each(names, *patterns):
    return [pattern.replace("$", name) for name in names.split() for pattern in patterns]


def evaluate(expression, tensors, **modules):
    return eval(expression, {"inf": math.inf, **tensors, **modules})


def plain(result):
    """Nested tuples of arrays and Python values."""
    if isinstance(result, tuple | list):
        return tuple(map(plain, result))
    if hasattr(result, "asnumpy"):
        return np.array(result.asnumpy())
    return result.detach().numpy() if hasattr(result, "detach") else result


def assert_same(found, expected, label, types=True):
    if isinstance(expected, tuple):
        assert isinstance(found, tuple) and len(found) == len(expected), label
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, label, types)
        return
    if isinstance(expected, str):
        assert found == expected, label
        return
    assert np.shape(found) == np.shape(expected), label
    assert not types or np.asarray(found).dtype == np.asarray(expected).dtype, label
    np.testing.assert_allclose(np.asarray(found, float), np.asarray(expected, float), 2e-5, 1e-5, err_msg=label)


def signature_of(function):
    """The names and defaults of the parameters, as text."""
    parameters = inspect.signature(function).parameters.values()
    shown = (f"{x.name}={'' if x.default is x.empty else x.default}" for x in parameters if x.name != "self")
    return " ".join(shown).lower().replace("mindspore.", "")


def in_framework(ms, expression):
    tensors = {name: ms.Tensor(array.copy()) for name, array in ARRAYS.items()}
    return plain(
        evaluate(expression, tensors, ms=ms, ops=ms.ops, mint=ms.mint, P=ms.Parameter, signature_of=signature_of)
    )


LIKE_PYTORCH = [
    *each("abs neg sign square ceil floor trunc round frac exp exp2 expm1 erf erfc sin cos tan atan sinh", "mint.$(x)"),
    *each("cosh tanh asinh sinc sigmoid reciprocal clone ravel t tril triu zeros_like ones_like", "mint.$(x)"),
    *each("log log1p log2 log10 sqrt rsqrt asin acos atanh", "mint.$(u)", "u.$()"),
    *each("isnan isinf isfinite isneginf isposinf signbit nan_to_num", "odd.$()"),
    *each("add sub mul div floor_divide remainder fmod maximum minimum atan2 logaddexp logaddexp2", "mint.$(x, y)"),
    *each("eq ne lt le gt ge floor_divide remainder fmod bitwise_and bitwise_or bitwise_xor div", "mint.$(i, j)"),
    *each("fmax fmin hypot copysign true_divide isclose heaviside", "x.$(y)"),
    *each("logical_and logical_or logical_xor", "mint.$(b, c)"),
    *each("+ - * / // % < <= > >= == !=", "x $ v", "i $ 3", "2.5 $ x", "i $ u"),
    *each("& | ^", "b $ c", "i $ 5", "True $ b"),
    *each("sum mean prod amax amin argmax argmin std var std_mean var_mean", "mint.$(t)", "mint.$(t, 1, keepdim=True)"),
    *each("max min median nansum all any", "mint.$(t)", "mint.$(t, dim=1, keepdim=True)"),
    *each("sum mean max min argmax logsumexp", "t.$(dim=1, keepdim=True)"),
    *each("cumsum cumprod cummax cummin unbind unsqueeze argsort softmax count_nonzero", "mint.$(t, 1)"),
    *each("bool int long half float double short", "i.$()"),
    *each("add_ sub_ mul_ div_ copy_ floor_divide_ remainder_", "x.clone().$(v)"),
    *each("zero_ exp_ tanh_ sigmoid_ floor_ neg_ abs_", "(x * 2).$()"),
    *listed("""
    -x; +x; abs(x); ~b; u ** y; x ** 2; 2 ** x; j ** 2; x @ m; v @ m; t @ v; b + 1; b * x; mint.acosh(u + 1)
    mint.add(x, y, alpha=2); x.sub(y, alpha=3); x.div(y, rounding_mode='trunc'); i.div(j, rounding_mode='floor')
    mint.xlogy(x, u); u.logit(); x.deg2rad(); x.rad2deg(); x.ldexp(j); u.float_power(2); x.round(decimals=1)
    x.clamp(-0.5, 0.5); x.clip(max=y); x.lerp(y, 0.25); x.addcmul(y, u, value=2); x.addcdiv(y, u, value=2)
    mint.where(b, x, 0.0); mint.where(b); x.where(b, y); x.masked_fill(b, -1); x.masked_select(b); b.nonzero()
    x.masked_scatter(b, m); mint.bitwise_not(i); mint.logical_not(i); j.bitwise_left_shift(j); i.sum(); b.sum(0)
    mint.max(x, y); x.max(1); x.min(); x.var(1, correction=0); mint.sum(t, (0, 2)); i.mean(dtype=x.dtype)
    mint.norm(x); mint.norm(t, 1, 1); x.norm(2, 1, True); x.renorm(2, 0, 1.0); mint.cdist(x, y); mint.diff(x, 2)
    gap.nanmean(1); gap.nansum(1); x.quantile(0.3, 1); t.quantile(0.5); gap.quantile(0.5, 1)
    mint.sort(x, dim=0, descending=True); mint.topk(t, 2, 1, False); x.msort(); mint.bincount(n); mint.histc(x, 5)
    mint.unique(n, return_inverse=True, return_counts=True); mint.unique(i); mint.unique_consecutive(n, True, True)
    mint.searchsorted(mint.sort(v)[0], x); mint.bincount(r, v[:2], 5); mint.histc(x, 4, -1, 1)
    t.reshape(4, -1); t.view((6, 4)); x.view_as(w[0]); t.flatten(); t.flatten(1); mint.flatten(t, 0, 1)
    t.unflatten(2, (2, -1)); t[:1].squeeze(); t[:1].squeeze(0); t.squeeze(1); t.transpose(0, 2); t.permute(2, 0, 1)
    x.transpose(0, 1); mint.permute(t, (1, 0, 2)); t.movedim(0, 2); t.movedim((0, 1), (2, 0)); t.swapaxes(1, 2); t.mT
    v.expand(2, -1); v.expand_as(x); mint.broadcast_to(v, (2, 4)); x.repeat(2, 1, 2); x.tile((2,)); x.flip((0, 1))
    x.repeat_interleave(2, dim=1); x.repeat_interleave(2); x.roll(1, 1); mint.roll(x, 5); x.rot90(3, (0, 1))
    x.fliplr(); x.flipud(); t.diagonal(1, 1, 2); mint.diag(v, -1); mint.diag(x, 1); v.diagflat(2); mint.trace(x)
    mint.cat([x, y], 1); mint.stack((x, y), dim=-1); mint.hstack([v, v]); mint.hstack([x, y]); mint.dstack([x, y])
    x.split(3, dim=1); mint.split(x, [1, 2]); t.chunk(3, 2); x.tensor_split(3, 1); x.tensor_split((1, 5)); x.hsplit(2)
    t.vsplit(2); t.dsplit([1]); x.narrow(1, -3, 2); x.narrow(1, one, 2); x.select(1, -1)
    mint.meshgrid(v, s[0], indexing='ij'); mint.meshgrid([v, s[0]], indexing='xy')
    x.gather(0, k); x.index_select(1, r); x.take(n); x.scatter(0, k, y); x.scatter(0, k, 2.0); x.scatter_add(0, k, y)
    x.index_add(0, r, y[:2], alpha=2); x.index_fill(1, r, 3); x.index_put((r, r), v[:2]); x.select_scatter(v, 0, 1)
    v.index_put((n,), v[0], accumulate=True); x.slice_scatter(y[:, :2], 1, 0, 4, 2); x.clone().fill_(2)
    x.clone().index_copy_(0, r, y[:2]); x.clone().fill_diagonal_(7); x.clone().masked_fill_(b, 1); x.clone().clamp_(0)
    x.clone().scatter_(0, k, y); x.clone().scatter_add_(0, k, y); x.clone().index_add_(0, r, y[:2])
    mint.matmul(t, m); mint.bmm(t, w); x.mm(m); mint.mv(x, v); mint.dot(v, v); x.inner(t); v.outer(s[0])
    mint.einsum('bij,bjk->ik', t, w); mint.einsum('ii', s); mint.einsum('ij,ij', [x, y]); s.matrix_power(5)
    m[:3].addmm(x, m, beta=2, alpha=3); s.addbmm(t, w); s.baddbmm(t, w, alpha=2); s[0].addmv(x, v); s.cross(s.T, 1)
    mint.zeros((2, 3)); mint.ones(2, dtype=i.dtype); mint.full((2,), 0.5); mint.full_like(i, 3); mint.eye(2, 3)
    mint.arange(5); mint.arange(1, 2, 0.25); mint.arange(5, 0, -2); mint.linspace(-1, 1, 7); i.new_ones((2,))
    x.new_zeros((2, 1)); x.new_full((2,), 3); i.to(x.dtype); i.to(x); i.type_as(x); x.contiguous()
    """),
]

# Each with its equivalent in NumPy, whose element types may differ.
LIKE_NUMPY = dict(
    map(str.strip, case.split("=>"))
    for case in listed("""
    ops.max(x, 1) => x.max(1), x.argmax(1); ops.min(x) => x.min(), 0; x.max(axis=0, keepdims=True) => x.max(0)[None]
    ops.amax(x, 1, initial=0, where=b) => x.max(1, initial=0, where=b); ops.aminmax(x) => x.min(0), x.max(0)
    ops.max(x, 1, initial=-9, where=b)[1] => np.where(b, x, -9).argmax(1); x.ptp(1) => np.ptp(x, 1)
    x.min(axis=1, return_indices=True) => x.min(1), x.argmin(1); ops.argmin(x, 1) => x.argmin(1)
    x.std(1) => x.std(1); ops.var(t, (0, 1), 1, True) => t.var((0, 1), ddof=1, keepdims=True)
    x.std(dim=1) => x.std(1); x.var(1, keepdims=True) => x.var(1)[:, None]; ops.std_mean(x) => x.std(), x.mean()
    x.sum(1, True) => x.sum(1)[:, None]; x.sum(axis=0, initial=2) => x.sum(0) + 2; ops.reduce_sum(i) => i.sum()
    ops.mean(t, (0, 2), keep_dims=True) => t.mean((0, 2), keepdims=True); x.mean(keepdims=True) => [[x.mean()]]
    i.cumsum() => i.cumsum(); b.cumsum(1) => b.cumsum(1); ops.cumprod(j, 1) => j.cumprod(1); j.prod(1) => j.prod(1)
    ops.cummin(v, 0)[0] => np.minimum.accumulate(v); ops.count_nonzero(i, 1) => (i != 0).sum(1)
    b.all(axis=1) => b.all(1); ops.any(b, 0, True) => b.any(0)[None]; ops.trapz(x, dx=2.0) => np.trapezoid(x, dx=2)
    ops.trapz(x, v) => np.trapezoid(x, v); ops.diff(x, 1, 0, y) => np.diff(x, 1, 0, y); t.trace() => t.trace()
    ops.norm(t) => np.linalg.norm(t); ops.norm(x, 1) => np.linalg.norm(x, 1); ops.norm(v, 3) => np.linalg.norm(v, 3)
    ops.norm(t, -inf, (2, 0), True) => np.linalg.norm(t, -inf, (2, 0), True); ops.dist(x, y) => np.linalg.norm(x - y)
    ops.sort(x, 0) => np.sort(x, 0), x.argsort(0); x.argsort(descending=True) => (-x).argsort()
    ops.topk(x, 2) => -np.sort(-x)[:, :2], (-x).argsort()[:, :2]; ops.median(s)[0] => np.median(s, 1)
    ops.quantile(t, u[0], 1, True) => np.quantile(t, u[0], 1, keepdims=True)
    ops.unique(n) => [3, 1, 0], [0, 0, 1, 2, 1, 1, 0]; ops.bucketize(x, [-1.0, 0.5]) => np.searchsorted([-1, 0.5], x)
    ops.flatten(t) => t.reshape(2, -1); ops.flatten(v) => v; t.flatten('F') => t.flatten('F'); t.transpose() => t.T
    t.transpose(2, 0, 1) => t.transpose(2, 0, 1); x.transpose((0, 1)) => x; ops.expand_dims(v, -1) => v[:, None]
    ops.squeeze(t[:1, :1]) => t[0, 0]; ops.transpose(t, (1, 0, 2)) => t.swapaxes(0, 1); ops.shape(t) => t.shape
    ops.dyn_shape(t) => [2, 3, 4]; ops.rank(t) => 3; ops.size(t) => 24; ops.unstack(x, 1) => tuple(x.T)
    ops.vstack([v, x]) => np.vstack([v, x]); ops.column_stack([v, m]) => np.column_stack([v, m])
    ops.atleast_3d(v) => np.atleast_3d(v); ops.atleast_2d([v, t]) => v[None], t; ops.diag(v) => np.diag(v)
    ops.repeat_elements(x, 2, 1) => x.repeat(2, 1); ops.repeat_interleave(x, [1, 0, 2], 0) => x.repeat([1, 0, 2], 0)
    ops.meshgrid(v, s[0]) => np.meshgrid(v, s[0]); ops.diag_embed(x, 1, 0, 2)[:, 1] => np.diag(x[1], 1)
    ops.gather(t, k, 1) => t[:, k]; x.gather(r, 1) => x[:, r]; ops.gather_nd(t, nd[:, ::-1] // 2) => t[[0, 1], [1, 0]]
    v.take(n * 2 - 1) => v[[3, 3, 1, 3, 1, 1, 3]]; x.take(n * 3, 1, 'wrap') => x.take(n * 3, 1, mode='wrap')
    ops.slice(x, (1, 1), (2, -1)) => x[1:, 1:]; ops.strided_slice(x, (0, 3), (2, 0), (1, -2)) => x[:2, 3:0:-2]
    ops.scatter_nd(r[:, None], v[:2], (3,)) => [v[1], 0, v[0]]; ops.argwhere(b) => np.argwhere(b)
    ops.tensor_scatter_add(v, r[:, None], v[:2]) => v + [v[1], 0, v[0], 0]; x.select(b, y) => np.where(b, x, y)
    ops.unsorted_segment_sum(x, r[[0, 1, 0]], 3) => [x[1], 0 * v, x[0] + x[2]]
    ops.sequence_mask(r, 3) => np.arange(3) < r[:, None]
    ops.tril_indices(3, 4, 1) => np.stack(np.tril_indices(3, 1, 4))
    ops.dot(t, w) => np.dot(t, w); ops.tensor_dot(t, w, ((0, 2), (0, 1))) => np.tensordot(t, w, ((0, 2), (0, 1)))
    ops.tensor_dot(t, m, 1) => t @ m; ops.batch_dot(t, w) => t @ w; ops.batch_dot(x, y, 1) => (x * y).sum(1)[:, None]
    ops.cosine_similarity(x, v[None]) => x @ v / np.linalg.norm(x, axis=1) / np.linalg.norm(v)
    ops.kron(x, v) => np.kron(x, v); ops.vecdot(x, y) => (x * y).sum(1); ops.addn([x, y, u]) => x + y + u
    ops.hamming_window(6, False) => np.hamming(6); ops.hann_window(5) => np.hanning(6)[:5]; ~i => i == 0
    ops.logspace(0.0, 2.0, 3) => [1, 10, 100]; ops.tuple_to_array((1, 2)) => [1, 2]; ops.cast(2, ms.float16) => 2
    ops.fill(ms.int32, (2,), 3) => [3, 3]; ops.eye(2) => np.eye(2); x + [1, 2, 3, 4] => x + [1, 2, 3, 4]
    ops.clip_by_value([x, v], 0, 0.5) => x.clip(0, 0.5), v.clip(0, 0.5); ops.clip_by_value(x, y) => np.maximum(x, y)
    ops.clip_by_norm((x, y), 2.0)[1] => y * 2 / np.linalg.norm([x, y]); ops.clip_by_norm(x, 99.0) => x
    ops.clip_by_global_norm([x, y])[0] => x / np.linalg.norm([x, y]); ops.clip_by_global_norm(x, 99.0) => x
    ops.assign(x + 0, y) => y; ops.assign_add(x + 0, y) => x + y; ops.assign_sub(one + 0, 3) => -2
    ops.scatter_add(v + 0, r, v[:2]) => v + [v[1], 0, v[0], 0]; ops.depend(x, y) => x
    ops.HyperMap()(ops.neg, (x, [y])) => -x, (-y,); ops.Map(ops.add)([x], [y]) => (x + y,)
    ops.Add()(x, 1) => x + 1; ops.RealDiv()(j * 2, j) => j * 0 + 2; ops.Cast()(i, ms.float32) => i
    ops.ReduceSum(keep_dims=True)(t, (0, 1)) => t.sum((0, 1))[None, None]; ops.ReduceMean()(t) => t.mean()
    ops.Concat(1)([x, y]) => np.hstack([x, y]); ops.Split(1, 2)(x) => x[:, :2], x[:, 2:]; ops.Shape()(x) => 3, 4
    ops.MatMul(transpose_b=True)(x, y) => x @ y.T; ops.Argmax(0, ms.int64)(x) => x.argmax(0)
    ops.ArgMaxWithValue(1)(x) => x.argmax(1), x.max(1); ops.Zeros()((2,), ms.int32) => [0, 0]
    ops.Pad(((1, 0), (0, 2)))(x) => np.pad(x, ((1, 0), (0, 2))); ops.Gather()(x, r, 1) => x[:, r]
    ops.CumSum(reverse=True)(v, 0) => v[::-1].cumsum()[::-1]; ops.BroadcastTo((2, -1))(v[None]) => [v, v]
    ops.MaxPool(2, 2)(img) => img.reshape(2, 4, 3, 2, 3, 2).max((3, 5))
    ops.Conv2D(4, 1, stride=2)(img, ker[..., :1, :1]) => np.einsum('nchw,oc->nohw', img[..., ::2, ::2], ker[..., 0, 0])
    """)
)

_ON_ONE = """
    ACos Abs Asin Asinh Atan Atanh Ceil Cos Cosh Erf Erfc Exp Expm1 FastGeLU Flatten Floor GeLU HSigmoid HSwish Identity
    Inv IsFinite IsInf IsNan L2Loss Log Log1p Mish Neg OnesLike Rank ReLU ReLU6 Reciprocal Rint Round Rsqrt SeLU Sigmoid
    Sign Sin Sinh Size Softplus Softsign Sqrt Square StopGradient Tan Tanh TensorShape Trunc ZerosLike ArgMinWithValue
    Argmin CeLU Elu HShrink SoftShrink L2Normalize LogSoftmax Softmax ReduceMax ReduceMin ReduceProd Sort Squeeze Tril
    Triu Unstack NonZero
"""
_ON_TWO = """
    Atan2 Div DivNoNan Equal FloorDiv FloorMod Greater GreaterEqual Less LessEqual Maximum Minimum Mod Mul MulNoNan
    NotEqual SquaredDifference Sub TruncateDiv TruncateMod Xdivy Xlogy SigmoidCrossEntropyWithLogits IsClose Dense
    SoftmaxCrossEntropyWithLogits SmoothL1Loss KLDivLoss Depend
"""

# For these, MindSpore is the only oracle.
LIKE_MINDSPORE = [
    *each(_ON_ONE, "ops.$()(u)"),
    *each(_ON_TWO, "ops.$()(x, u)"),
    *each("sum mean prod max min argmax argmin cumsum sort argsort trace count_nonzero", "i.$()"),
    *each("Update Add Sub Mul Max Min", "ops.TensorScatter$()(x, nd, v[:2])", "ops.Scatter$()(P(x), r, y[:2])"),
    *each("Update Add Sub", "ops.ScatterNd$()(P(x), nd, v[:2])"),
    *each("Sum Prod Max Min", "ops.UnsortedSegment$()(x, r[[0, 1, 0]].int(), 3)"),
    *listed("""
    x.max(1); x.median(); x.argmax_with_value(1); x.diag(); x.type(); x == None; x != 'a'; 3 in j; x.fill(2)
    x.std(dim=1, keepdim=True); x.std(1, correction=1); x.max(1, keepdims=True)
    x.mean(dim=1); x.argmax(dim=1, keepdim=True); x.sort(dim=0); x.topk(2, dim=0); x.split(2, axis=1)
    x.chunk(2, axis=1)
    ops.bincount(n); ops.cummin(x, 1); ops.nansum(i); ops.trace(i); ops.arange(one.int()); ops.sequence_mask(r)
    ops.clamp(i, 0.5, 2.5); ops.clip_by_value(i, 0.5, 2.5); ops.where(b, 1, 0); ops.maximum(i, 2.5); ops.full((1,), 1)
    x.half() + one; i + one; b + b; i.short() * j.byte(); x.half() * 0.5; ops.sqrt(j); ops.unique(n.int())
    ops.rand_like(x.half()).type(); ops.randn_like(x.half()).type()
    ops.randint_like(i, 0, 3).type(); ops.multinomial(u, 2).type(); ops.bernoulli(i).type(); ops.randperm(3).type()
    ops.index_add(P(x), r.int(), y[:2], 0); x.scatter_add(nd, v[:2]); x.index_add(r.int(), y[:2], 0)
    ops.Conv2D(4, 3, pad_mode='same', stride=2)(img, ker); ops.Conv2D(4, 3, pad_mode='pad', pad=(1, 0, 2, 1))(img, ker)
    ops.Conv2D(4, (3, 3), dilation=2, group=2)(img, ker[:, :2])
    ops.Conv3D(4, (1, 3, 3))(img[:, :, None], ker[:, :, None])
    ops.Conv2DTranspose(4, 3, pad_mode='pad', pad=1, stride=2)(img, ker, (2, 4, 11, 11))
    ops.Conv2DTranspose(4, 3, pad_mode='same', stride=2)(img, ker, (2, 4, 12, 12))
    ops.Conv3DTranspose(4, 4, (1, 3, 3), stride=2)(img[:, :, None], ker[:, :, None])
    ops.AvgPool((3, 2), 2, 'same')(img); ops.MaxPool(3, (1, 2), 'SAME')(img); ops.AdaptiveAvgPool2D(2)(img)
    ops.BiasAdd()(img, v); ops.PReLU()(img, v); ops.LRN(1)(img)
    ops.BatchNorm()(img, v, v, v, u[0])[0]; ops.LayerNorm()(x, v, v); ops.LpNorm(1, keep_dims=True)(x)
    [ops.BatchNorm(True)(img, P(v), P(v), p := P(v), P(u[0]))[0], p]
    ops.ResizeNearestNeighbor((4, 9))(img); ops.ResizeBilinearV2(True)(img, (4, 9)); ops.DepthToSpace(2)(img)
    ops.SpaceToDepth(2)(img); ops.MirrorPad()(x, nd % 2); ops.OneHot()(r, 3, v[0], v[1]); ops.TopK()(x, 2)
    ops.Tile()(x, (2, 1)); ops.Transpose()(t, (2, 0, 1)); ops.Reshape()(x, (-1,)); ops.ExpandDims()(x, 1)
    ops.Stack(1)([x, y]); ops.Select()(b, x, y); ops.Slice()(x, (1, 1), (1, 2)); ops.Eye()(2, 3, ms.int32)
    ops.StridedSlice(shrink_axis_mask=1)(x, (1, 0), (2, 3), (1, 2)); ops.Fill()(ms.float16, (2,), 3); ops.Unique()(n)
    ops.GatherD()(x, 0, k); ops.GatherNd()(x, nd); ops.Range()(one, one * 7, one * 2); ops.LinSpace()(v[0], v[1], 4)
    ops.BatchMatMul(True, True)(t, w); ops.AddN()([x, y]); ops.ReduceAll()(b, 1); ops.ReverseV2([1])(x)
    ops.Meshgrid()((v, v)); ops.ScalarToTensor()(3, ms.int32); ops.TupleToArray()((1.5, 2.0)); ops.Pow()(u, 2.5)
    ops.SparseSoftmaxCrossEntropyWithLogits()(x[:2], r); ops.NLLLoss()(x[:2], r.int(), u[0]); ops.Dropout(1.0)(x)[0]
    ops.BinaryCrossEntropy()(u, b.float(), u); ops.BCEWithLogitsLoss()(x, u, u, u); ops.ScatterNd()(nd, v[:2], (3, 4))
    [ops.ApplyMomentum()(p := P(x), q := P(y), 0.1, u, 0.9) is None, p, q]
    [ops.Adam()(p := P(x), q := P(y), P(u), 0.9, 0.99, 0.1, 0.9, 0.99, 1e-8, y) is None, p, q]
    """),
]

if __name__ == "__main__":
    import mindspore
    import mindspore.mint

    results = {}
    for case in pickle.loads(Path(sys.argv[1]).read_bytes()):
        try:
            results[case] = in_framework(mindspore, case)
        except Exception as error:
            results[case] = RuntimeError(f"{type(error).__name__}: {error}")
    Path(sys.argv[2]).write_bytes(pickle.dumps(results))
