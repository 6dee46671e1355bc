"""Checks of the options of optimizers, schedules and loss scales. Each returns what it has checked."""

import math
import os
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

from mindcc._tensor import settings
from mindcc._tensor.settings import choice, flag, only, whole
from mindcc.ir.errors import ArgumentError

__all__ = ["choice", "flag", "fraction", "instance", "number", "only", "positive", "whole"]

Wanted = TypeVar("Wanted")
Check: TypeAlias = Callable[[str, Any], object]


def number(name: str, given: Any, low: float = 0, high: float = math.inf) -> float:
    if math.isinf(found := settings.number(name, given, low, high)):
        settings.reject(f"`{name}` must be finite.")
    return found


def positive(name: str, given: Any) -> float:
    return number(name, settings.positive(name, given))


def fraction(name: str, given: Any) -> float:
    """From 0 up to, but not including, 1."""
    if number(name, given, 0, 1) == 1:
        settings.reject(f"`{name}` must be below 1.")
    return float(given)


def instance(name: str, given: Any, kind: type[Wanted]) -> Wanted:
    if not isinstance(given, kind):
        raise ArgumentError(f"`{name}` must be of the class {kind.__name__}, not {type(given).__name__}.")
    return given


def among(*choices: object) -> Check:
    return lambda name, given: choice(name, given, choices)


def rising(name: str, given: Any) -> list[int]:
    found = [whole(name, entry) for entry in instance(name, given, list)]
    if any(a >= b for a, b in pairwise(found)):
        settings.reject(f"The numbers in `{name}` must rise, but are {found}.")
    return found


def path(name: str, given: Any) -> str:
    if not isinstance(given, str | os.PathLike):
        raise ArgumentError(f"`{name}` must be a path, not {given!r}.")
    return str(given)


def entries(name: str, given: Any, checks: Mapping[str, Check]) -> None:
    """A dict with any of the keys of `checks`. `name` is empty for the outermost."""
    for key, value in instance(name, given, dict).items():
        inner = f"{name}.{key}" if name else str(key)
        if key not in checks:
            settings.reject(f"mindcc has no setting `{inner}`. In its place can be: {', '.join(checks)}.")
        checks[key](inner, value)


def section(**checks: Check) -> Check:
    return lambda name, given: entries(name, given, checks)
