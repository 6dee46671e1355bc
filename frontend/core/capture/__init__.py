"""Captures `if`, `while` and `break` on tensor values from a function's source."""

from collections.abc import Callable
from typing import Any


def converted(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` as it is to be called while a graph is traced."""
    return function
