"""How a graph fails. All other operators have a result for any elements.

A requirement counts only if a result depends on it, and `provided` makes it so.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from mindcc.ir import dtypes
from mindcc.ir.assumptions import conditionally
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import Fault
from mindcc.ir.graph import subgraphs
from mindcc.ir.operator import Primitive, check_dtype, constant
from mindcc.ir.ops.reduction import combine
from mindcc.ir.value import Type, Value, current_origin

users_line: ContextVar[Callable[[], str]] = ContextVar("users_line", default=str)
"""How a fault learns the line of Python that it belongs to."""

_excuse: ContextVar[Value | None] = ContextVar("excuse", default=None)


@Primitive
def require(condition: Value, *, fault: Fault) -> Value:
    """True, if `condition` holds throughout. Otherwise the run ends with `fault`, and leaves its state as it was."""
    check_dtype("A requirement", [dtypes.bool_], condition)
    if condition.size == 0 or (condition.data is not None and condition.data.all()):
        return constant(True)
    # Even one that is sure to fail stays a node: it may lie in a branch that is never taken.
    return Value(require, Type(dtypes.bool_, ()), (combine(condition, "minimum"),), {"fault": fault})


@require.evaluation
def _(condition: Array, fault: Fault) -> Array:
    if not condition:
        raise fault.error()
    return condition


@Primitive
def provided(passed: Value, x: Value) -> Value:
    """`x`, once the requirements behind `passed` are met."""
    return x if passed.is_constant else Value(provided, x.type, (passed, x))


@provided.evaluation
def _(passed: Array, x: Array) -> Array:
    return x


def holds(condition: Value, fault: Fault) -> Value:
    """`require`, for the layer and the line that are being traced."""
    if condition.data is not None and condition.data.all():
        return constant(True)
    if (excuse := _excuse.get()) is not None:
        condition = condition | excuse
    return require(condition, fault=replace(fault, layer=current_origin(), line=users_line.get()()))


def checked(x: Value, is_valid: Value, fault: Fault) -> Value:
    """`x`, provided that `is_valid` holds throughout."""
    return provided(holds(is_valid, fault), x)


@contextmanager
def counting_only_if(condition: Value) -> Iterator[None]:
    """For code that runs in any case, but whose results are thrown away unless the bool scalar `condition` holds."""
    earlier = _excuse.get()
    token = _excuse.set(~condition if earlier is None else earlier | ~condition)
    try:
        with conditionally():
            yield
    finally:
        _excuse.reset(token)


def can_fail(value: Value) -> bool:
    return value.op is require or any(body.faults for body in subgraphs(value))
