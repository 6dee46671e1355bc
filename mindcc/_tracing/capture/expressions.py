"""Expressions in converted code that evaluate some operand only on a condition.

`a if c else b` becomes `choose(c).otherwise(a if is_wanted() else None).join(b if is_wanted() else None)`. So operands
stay in their own frame, and no temporary variable is needed, which a lambda or a comprehension could not have.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Self

from mindcc._tensor import control
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.capture.fork import Fork, settled
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault
from mindcc.ir.value import Value

_wanted = ContextVar("wanted", default=True)
is_wanted = _wanted.get
"""Whether the next operand is to be evaluated."""

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "In": lambda a, b: a in b,
    "NotIn": lambda a, b: a not in b,
}


class Choice:
    def __init__(self, condition: control.Truth) -> None:
        self._condition = condition
        self._fork = Fork(condition) if isinstance(condition, Value) else None
        _wanted.set(condition is not False)

    def otherwise(self, first: Any) -> Self:
        self._first = first
        if self._fork:
            self._fork.switch({0: {"": first}})
        _wanted.set(self._condition is not True)
        return self

    def join(self, second: Any) -> Any:
        if self._fork:
            return settled(self._fork.merge({0: {"": second}})[0][""], "This expression")
        return self._first if self._condition else second


def choose(test: Any) -> Choice:
    return Choice(control.truth(test))


def either(first: Any) -> Choice:
    """`first or ...`, to be joined with the second operand."""
    return choose(first).otherwise(first)


def both(first: Any) -> Choice:
    """`first and ...`, likewise."""
    return Choice(_negated(control.truth(first))).otherwise(first)


def condition(test: Any) -> bool | Tensor:
    return control.as_object(control.truth(test))


def negation(test: Any) -> bool | Tensor:
    return control.as_object(_negated(control.truth(test)))


class Chain:
    """`a < b < c` is `Chain(a).link("Lt", b).end("Lt", c if is_wanted() else None)`."""

    def __init__(self, first: Any) -> None:
        self._left, self._is_over = first, False
        self._choices: list[Choice] = []

    def link(self, kind: str, right: Any) -> Self:
        if not self._is_over:
            self._choices.append(both(compare(kind, self._left, right)))
            self._left, self._is_over = right, not is_wanted()
        _wanted.set(not self._is_over)
        return self

    def end(self, kind: str, right: Any) -> Any:
        result = None if self._is_over else compare(kind, self._left, right)
        for choice in reversed(self._choices):
            result = choice.join(result)
        return result


def compare(kind: str, left: Any, right: Any) -> Any:
    """Python's comparison; but one of sizes that their ranges do not decide gives a tensor."""
    if kind in ("In", "NotIn") and isinstance(left, dims.Formula) and isinstance(right, tuple | list | set):
        missing = _every([compare("NotEq", left, item) for item in right])
        return missing if kind == "NotIn" else negation(missing)
    if kind.startswith(("I", "NotIn")) or not (_has_symbols(left) or _has_symbols(right)):
        return _COMPARISONS[kind](left, right)
    if isinstance(left, int | dims.Formula) and isinstance(right, int | dims.Formula):
        return _compare_sizes(kind, left, right)
    if kind in ("Eq", "NotEq") and isinstance(left, tuple | list) and type(left) is type(right):
        same = len(left) == len(right) and _every([compare("Eq", *pair) for pair in zip(left, right, strict=True)])
        return same if kind == "Eq" else negation(same)
    if isinstance(left, float) or isinstance(right, float):
        return _COMPARISONS[kind](Tensor(left, dtypes.float64), Tensor(right, dtypes.float64))
    return _COMPARISONS[kind](left, right)


def _compare_sizes(kind: str, left: Dim, right: Dim) -> bool | Tensor:
    if kind in ("Eq", "NotEq"):
        same = _every([_at_most(left, right), _at_most(right, left)])
        return same if kind == "Eq" else negation(same)
    small, large = (left, right) if kind.startswith("L") else (right, left)
    return _at_most(small + (not kind.endswith("E")), large)


def _at_most(small: Dim, large: Dim) -> bool | Tensor:
    if dims.surely_at_most(small, large):
        return True
    return not dims.surely_at_most(large + 1, small) and Tensor._of(ops.dimension(size=small - large) <= 0)


def _every(tests: list[Any]) -> bool | Tensor:
    result: control.Truth = True
    for holds in map(control.truth, tests):
        if holds is False:
            return False
        if isinstance(holds, Value):
            result = result & holds if isinstance(result, Value) else holds
    return control.as_object(result)


def _has_symbols(thing: object) -> bool:
    parts = thing if isinstance(thing, tuple | list) else (thing,)
    return any(isinstance(part, dims.Formula) for part in parts)


def _negated(holds: control.Truth) -> control.Truth:
    return ~holds if isinstance(holds, Value) else not holds


def asserted(test: Any) -> bool:
    """What Python's `assert` is to see. A condition that it cannot know is left to the compiled code."""
    holds = control.truth(test)
    if isinstance(holds, bool):
        return holds
    control.insist(holds, Fault("assertion", "An assertion does not hold."))
    return True
