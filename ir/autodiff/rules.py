"""The table of derivatives. A cotangent of None stands for zeros, which are thus never computed with."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Shape
from mindcc.ir.operator import Operator
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ir.value import Value

Cotangents: TypeAlias = Sequence[Value | None]
JointRule: TypeAlias = Callable[[Cotangents, Value, Sequence[bool]], Cotangents]
Function = TypeVar("Function", bound=Callable[..., Value | None])

RULES: dict[Operator[...], dict[int, Callable[..., Value | None]]] = {}
JOINT_RULES: dict[Operator[...], JointRule] = {}

FLAT = {stop_gradient, ops.floor, ops.ceil, ops.trunc, ops.rint}
"""Operators from floats to floats that have no slope anywhere."""


def vjp(op: Operator[...], by: int = 0) -> Callable[[Function], Function]:
    """Registers `function(grad, out, *args, **attrs)` as the cotangent of argument number `by`.

    The result may have any shape to which that argument broadcasts. An argument without a rule has no slope.
    """

    def register(function: Function) -> Function:
        RULES.setdefault(op, {})[by] = function
        return function

    return register


def joint_vjp(op: Operator[...]) -> Callable[[JointRule], JointRule]:
    """Registers `function(grads, node, wanted)`: from a cotangent for each result to one for each argument."""

    def register(function: JointRule) -> JointRule:
        JOINT_RULES[op] = function
        return function

    return register


def is_differentiable(value: Value) -> bool:
    return value.dtype in dtypes.FLOATS or bool(value.type.parts)


def or_zeros(grad: Value | None, like: Value) -> Value:
    return ops.full(like.shape, 0, like.dtype) if grad is None else grad


def sum_to(grad: Value, shape: Shape) -> Value:
    """Undoes a broadcast from `shape`."""
    if grad.shape == shape:
        return grad
    padded = (1,) * (grad.rank - len(shape)) + shape
    return ops.reshape(ops.reduce(grad, "add", [axis for axis, size in enumerate(padded) if size == 1]), shape)


def in_working_type(function: Callable[..., Value]) -> Callable[..., Value]:
    """Has a rule of several steps compute half floats in float32, and round once."""

    def widened(grad: Value, *values: Value, **attrs: Any) -> Value:
        return ops.cast(function(*map(ops.widen, (grad, *values)), **attrs), grad.dtype)

    return widened
