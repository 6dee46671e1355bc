"""Normalisation layers."""

from collections.abc import Sequence
from typing import Literal

from mindcc.frontend.onnx.operators.arguments import Fixed
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas import normalization
from mindcc.ir.formulas.checks import check_least_rank, check_positive
from mindcc.ir.formulas.rearranging import repeat_each
from mindcc.ir.formulas.reductions import norm
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value


@translates("BatchNormalization", widens=True)
def batch_norm(
    x: Value,
    gamma: Value,
    beta: Value,
    mean: Fixed,
    variance: Fixed,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    training_mode: bool = False,
    spatial: Literal[1] = 1,
    wanted: Sequence[bool],
) -> Sequence[Value]:
    if not training_mode:
        if any(wanted[1:]):
            raise UnsupportedError("It returns statistics, as in training before opset 14. Export it for inference.")
        return [normalization.batch_norm(x, gamma, beta, mean, variance, epsilon)]
    found = [ops.reshape(moment, (-1,)) for moment in normalization.moments(x, normalization.other_axes(x, 1))]
    pairs = zip((mean, variance), found, strict=True)
    running = [old * momentum + ops.cast(new, old.dtype) * (1 - momentum) for old, new in pairs]
    return normalization.batch_norm(x, gamma, beta, found[0], found[1], epsilon), *running


@translates("LayerNormalization")
def layer_norm(
    x: Value,
    gamma: Value,
    beta: Value | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: Literal[1] = 1,
) -> tuple[Value, Value, Value]:
    wide, axes = ops.widen(x), tuple(range(axis_index(axis, x.rank), x.rank))
    result = normalization.affine(ops.standardize(wide, axes=axes, epsilon=epsilon), gamma, beta)
    mean, variance = normalization.moments(ops.cast(x, dtypes.float32), axes)
    return ops.cast(result, x.dtype), mean, 1 / ops.sqrt(variance + epsilon)


@translates("InstanceNormalization", widens=True)
def instance_norm(x: Value, gamma: Value, beta: Value, *, epsilon: float = 1e-5) -> Value:
    check_least_rank("The input", x, 3)
    rows = ops.reshape(x, (*x.shape[:2], dims.product(x.shape[2:])))
    return normalization.channel_affine(
        ops.reshape(ops.standardize(rows, axes=(2,), epsilon=epsilon), x.shape), gamma, beta
    )


@translates("GroupNormalization", widens=True)
def group_norm(
    x: Value, gamma: Value, beta: Value, *, num_groups: int, epsilon: float = 1e-5, stash_type: int = 1, opset: int
) -> Value:
    result = normalization.group_norm(x, num_groups, epsilon)[0]
    if opset < 21:  # one scale and shift for each group
        gamma, beta = (repeat_each(vector, 0, x.shape[1] // num_groups) for vector in (gamma, beta))
    return normalization.channel_affine(result, gamma, beta)


@translates("LpNormalization", widens=True)
def lp_norm(x: Value, *, axis: int = -1, p: Literal[1, 2] = 2) -> Value:
    length = norm(x, p, axis, keepdims=True)
    return x / ops.where(ops.equal(length, 0), 1, length)


@translates("LRN", widens=True)
def local_response_norm(x: Value, *, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1) -> Value:
    check_positive("The size", size)
    return normalization.local_response_norm(x, (size - 1) // 2, size // 2, bias, alpha / size, beta)
