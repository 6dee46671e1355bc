"""Checks of the options of optimizers, schedules and loss scales. Each returns what it has checked."""

import math
from typing import Any, TypeVar

from mindcc.frontend.nn import settings
from mindcc.frontend.nn.settings import choice, flag, only, whole
from mindcc.ir.errors import ArgumentError

__all__ = ["choice", "flag", "fraction", "instance", "number", "only", "positive", "whole"]

Wanted = TypeVar("Wanted")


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
