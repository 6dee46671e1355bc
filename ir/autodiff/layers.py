"""Derivatives of the composites of neural networks, which are shorter than those of their formulas."""

import math
from collections.abc import Sequence

from mindcc.ir import ops
from mindcc.ir.autodiff.rules import Cotangents, in_working_type, joint_vjp, vjp
from mindcc.ir.autodiff.sweep import through_formula
from mindcc.ir.formulas.normalization import moments
from mindcc.ir.ops.layers import GELU_CUBIC, GELU_SCALE, at_least, at_most
from mindcc.ir.ops.pool_gradients import max_pool_grad, sum_pool_grad
from mindcc.ir.value import Value


@vjp(ops.round_blocks)
def _(grad: Value, out: Value, x: Value, block: int) -> Value:
    """It only stands for `x`."""
    return grad


@vjp(ops.relu)
def _(grad: Value, out: Value, x: Value) -> Value:
    return ops.where(out > 0, grad, 0)


@vjp(at_least, by=0)
@vjp(at_most, by=0)
def _unless_held(grad: Value, out: Value, x: Value, bound: Value) -> Value:
    return ops.where(ops.equal(out, x), grad, 0)


@vjp(at_least, by=1)
@vjp(at_most, by=1)
def _if_held(grad: Value, out: Value, x: Value, bound: Value) -> Value:
    return ops.where(ops.equal(out, x), 0, grad)


@vjp(ops.silu)
@in_working_type
def _(grad: Value, out: Value, x: Value) -> Value:
    gate = ops.sigmoid(x)
    return grad * (gate * (x * (1 - gate) + 1))


@vjp(ops.softplus)
@in_working_type
def _(grad: Value, out: Value, x: Value) -> Value:
    return grad * ops.sigmoid(x)


@vjp(ops.gelu)
@in_working_type
def _(grad: Value, out: Value, x: Value, *, approximate: bool) -> Value:
    if not approximate:
        density = ops.exp(x * x * -0.5) * (1 / math.sqrt(2 * math.pi))
        return grad * (x * density + (0.5 * ops.erf(x * math.sqrt(0.5)) + 0.5))
    gate = ops.sigmoid(x * (x * x * (GELU_CUBIC * GELU_SCALE) + GELU_SCALE))
    return grad * (gate * (1 - gate) * x * (x * (x * (3 * GELU_CUBIC * GELU_SCALE)) + GELU_SCALE) + gate)


@vjp(ops.softmax)
@in_working_type
def _(grad: Value, out: Value, x: Value, *, axis: int) -> Value:
    return out * (grad - ops.sum(grad * out, axis, keepdims=True))


@vjp(ops.log_softmax)
@in_working_type
def _(grad: Value, out: Value, x: Value, *, axis: int) -> Value:
    return grad - ops.exp(out) * ops.sum(grad, axis, keepdims=True)


@vjp(ops.standardize)
@in_working_type
def _(grad: Value, out: Value, x: Value, *, axes: tuple[int, ...], epsilon: float) -> Value:
    deviation = ops.sqrt(moments(x, axes)[1] + epsilon)
    grad, gain = _without_gain(grad, axes)
    along_out = out * ops.mean(grad * out, axes, keepdims=True)
    return (grad - ops.mean(grad, axes, keepdims=True) - along_out) * (gain / deviation)


def _without_gain(grad: Value, axes: Sequence[int]) -> tuple[Value, Value | float]:
    """Takes out a factor that is constant along `axes`, so that batch norm needs only the sums of its own weights."""
    match grad:
        case Value(ops.multiply, (inner, gain)) if inner.shape == grad.shape:
            if gain.rank == 0 or all(gain.shape[axis] == 1 for axis in axes):
                return inner, gain
    return grad, 1


@joint_vjp(ops.pool)
def _(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    (grad,), (x,), geometry = grads, node.args, dict(node.attrs)
    assert grad
    match geometry.pop("combiner"):
        case "maximum":
            return [max_pool_grad(grad, x, node, **geometry)]
        case "add":
            return [sum_pool_grad(grad, image=x.shape[1:-1], **geometry)]
    return through_formula(grads, node, wanted)
