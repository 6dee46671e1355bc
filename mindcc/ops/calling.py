"""Functions that only call another."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from mindcc._tensor import scope
from mindcc._tracing import capture


def partial(function: Callable[..., Any], *args: Any) -> Callable[..., Any]:
    """`function`, with its first arguments given already."""
    return lambda *rest: called(function, (*args, *rest))


def constexpr(
    fn: Callable[..., Any] | None = None,
    get_instance: bool = True,
    name: str | None = None,
    reuse_result: bool = True,
    check: bool = True,
) -> Any:
    """Asks that a function run while a graph is compiled, which all Python code does here."""
    if fn is None:
        return functools.partial(constexpr, get_instance=get_instance)
    return fn if get_instance else lambda: fn


def called(function: Callable[..., Any], args: Sequence[Any]) -> Any:
    """Under jit, the function's branches and loops on tensors are captured like those of its caller."""
    return (capture.converted(function) if scope.is_compiling() else function)(*args)
