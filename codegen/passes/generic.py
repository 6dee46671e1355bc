"""The lowering of whatever no tuned kernel claims, to views, elementwise operators and reductions."""

from mindcc.codegen import kernel_ops
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.attention import attention_gradients
from mindcc.ir.operator import Composite, replace_at
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value

_CLAIMED_LATER = (ops.softmax, ops.standardize, ops.pool, ops.conv_weight_grad)
_LONGEST_SUM = 4096
_PARTIAL_SUM = 512
# The log-odds of the normal distribution over x, as a polynomial in x * x; from tools/fit_coefficients.py.
_LOG_ODDS = (1.59576869, 7.26694912e-2, -6.76123527e-5, -1.09982015e-4, 7.87287809e-6, -2.64055586e-7, 3.59191477e-9)


@rule(ops.Elementwise, ops.gather, ops.scatter, ops.reduce, ops.matmul, ops.conv, ops.pad, ops.concat, Composite)
def drop_empty_work(value: Value, _: IsPrivate) -> Value | None:
    """An empty result needs no computing, and a sum over nothing is known."""
    if value.size == 0:
        return ops.full(value.shape, 0, value.dtype)
    if value.op in (ops.matmul, ops.conv, ops.conv_weight_grad) and any(arg.size == 0 for arg in value.args):
        return ops.full(value.shape, 0, value.dtype)
    if value.op in (ops.reduce, ops.pool) and value.args[0].size == 0:
        return ops.full(value.shape, ops.identity(value.attrs["combiner"], value.dtype), value.dtype)
    if value.op is ops.pad and value.args[0].size == 0:
        return ops.broadcast(value.args[1], value.shape)
    return None


@rule(ops.matmul, ops.conv, ops.reduce, ops.accumulate, *_CLAIMED_LATER)
def widen_halves(value: Value, _: IsPrivate) -> Value | None:
    """Half floats accumulate in float32, and are rounded once."""
    if value.dtype not in dtypes.HALVES:
        return None
    return ops.cast(value.with_args([ops.widen(arg) for arg in value.args]), value.dtype)


@rule(ops.gelu)
def gelu_by_sigmoid(value: Value, _: IsPrivate) -> Value | None:
    """For a negative x, 1 + erf(x) cancels. This costs as much, and keeps four digits down to -4.3."""
    if value.attrs["approximate"] or value.dtype == dtypes.float64:
        return None
    x = ops.widen(value.args[0])
    square, odds = x * x, ops.scalar(_LOG_ODDS[-1], x.dtype)
    for coefficient in reversed(_LOG_ODDS[:-1]):
        odds = odds * square + coefficient
    return ops.cast(x * ops.sigmoid(x * odds), value.dtype)


@rule(Composite)
def inline_formula(value: Value, _: IsPrivate) -> Value | None:
    """It must precede the rules that count users: a formula such as GELU's uses its argument more than once."""
    return None if value.op in (*_CLAIMED_LATER, attention_gradients) else value.op.function(*value.args, **value.attrs)


@rule(Composite)
def inline_unclaimed(value: Value, _: IsPrivate) -> Value | None:
    """A composite that was kept for a kernel, in a form that the kernel does not take."""
    if value.op in (ops.softmax, ops.standardize) and kernel_ops.first_row_axis(value) is not None:
        return None
    return value.op.function(*value.args, **value.attrs)


@rule(ops.matmul)
def matmul_as_sum(value: Value, _: IsPrivate) -> Value:
    a, b = value.args
    return ops.sum(ops.expand_dims(a, -1) * ops.expand_dims(b, -3), -2)


@rule(ops.conv)
def conv_as_sum(value: Value, _: IsPrivate) -> Value:
    w, groups = value.args[1], value.attrs["groups"]
    patches, rank = conv_patches(value, value.args[0]), value.rank - 2
    patches = ops.reshape(patches, (*patches.shape[:-1], groups, w.shape[-2], 1))
    weights = ops.swap_axes(ops.reshape(w, (*w.shape[:-1], groups, w.shape[-1] // groups)), -3, -2)
    return ops.reshape(ops.sum(patches * weights, (*range(rank + 1, 2 * rank + 1), -2)), value.shape)


def conv_patches(conv: Value, x: Value) -> Value:
    """What each output pixel of `conv` sees of its input `x`."""
    padded = ops.pad(x, widths=[(0, 0), *conv.attrs["padding"], (0, 0)])
    window = [int(size) for size in conv.args[1].shape[:-2]]
    return ops.windows(padded, window, conv.attrs["strides"], conv.attrs["dilations"])


@rule(ops.reduce)
def split_long_sum(value: Value, _: IsPrivate) -> Value | None:
    """A long sum is a sum of partial sums: it loses less to rounding, and threads can share it."""
    (x,), axes = value.args, value.attrs["axes"]
    terms = dims.upper(dims.product(x.shape[axis] for axis in axes))
    if value.attrs["combiner"] != "add" or value.dtype != dtypes.float32 or terms <= _LONGEST_SUM:
        return None
    if len(axes) > 1:
        return ops.reduce(ops.reduce(x, "add", axes[1:]), "add", axes[0])
    axis = axes[0]
    parts, rest = dims.divide(x.shape[axis], _PARTIAL_SUM)
    head = ops.narrow(x, axis, 0, parts * _PARTIAL_SUM)
    partial = ops.sum(ops.reshape(head, replace_at(x.shape, axis, parts, _PARTIAL_SUM)), axis + 1)
    total = ops.reduce(partial, "add", axis)
    return total if rest == 0 else total + ops.reduce(ops.narrow(x, axis, parts * _PARTIAL_SUM, rest), "add", axis)


FIRST = (drop_empty_work, widen_halves, gelu_by_sigmoid, inline_formula)
LAST = (inline_unclaimed, matmul_as_sum, conv_as_sum, split_long_sum)
