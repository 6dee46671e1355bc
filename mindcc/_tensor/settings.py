"""Checks of the arguments and options that users give. Most return what they have checked."""

import math
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, NoReturn, TypeAlias, TypeVar

from mindcc._tensor.blame import blamed
from mindcc.ir.errors import ArgumentError, SettingError, UnsupportedError

T = TypeVar("T")
Sizes: TypeAlias = int | Sequence[int]
Check: TypeAlias = Callable[[str, Any], object]


def reject(message: str) -> NoReturn:
    raise blamed(SettingError(message))


def choice(name: str, given: Any, choices: Collection[Any]) -> Any:
    if not any(given == one for one in choices):
        reject(f"`{name}` must be one of {', '.join(map(repr, choices))}, not {given!r}.")
    return given


def only(name: str, given: object, supported: object) -> None:
    if given is not supported and given != supported:
        raise blamed(UnsupportedError(f"`{name}={given!r}` is not supported. Leave it at {supported!r}."))


def flag(name: str, given: object) -> bool:
    if not isinstance(given, bool):
        raise blamed(ArgumentError(f"`{name}` must be True or False, not {given!r}."))
    return given


def whole(name: str, given: object, least: float = 1) -> int:
    if isinstance(given, bool) or not isinstance(given, Integral):
        raise blamed(ArgumentError(f"`{name}` must be an integer, not {given!r}."))
    if int(given) < least:
        reject(f"`{name}` must be at least {least}, not {given}.")
    return int(given)


def wholes(name: str, given: object, *lengths: int, least: float = 1) -> tuple[int, ...]:
    """A sequence of one of the `lengths`. A lone integer stands for one of the first length."""
    entries = tuple(given) if isinstance(given, Sequence) else (given,)
    if len(entries) not in (1, *lengths):
        reject(f"`{name}` must be one integer or {' or '.join(map(str, lengths))}, not {given!r}.")
    return tuple(whole(name, entry, least) for entry in entries) * (lengths[0] if len(entries) == 1 else 1)


def number(name: str, given: object, low: float = -math.inf, high: float = math.inf) -> float:
    if not isinstance(given, Real):
        raise blamed(ArgumentError(f"`{name}` must be a number, not {given!r}."))
    if not low <= float(given) <= high:
        reject(f"`{name}` must lie from {low:g} to {high:g}, not at {given}.")
    return float(given)


def positive(name: str, given: object) -> float:
    if (found := number(name, given)) <= 0:
        reject(f"`{name}` must be positive, not {given}.")
    return found


def share(name: str, given: object) -> float:
    return number(name, given, 0, 1)


def divisible(name: str, size: int, by: str, divisor: int) -> int:
    """Returns the quotient."""
    if size % divisor:
        reject(f"`{name}` is {size}, which `{by}` of {divisor} does not divide.")
    return size // divisor


def finite(name: str, given: Any, low: float = 0, high: float = math.inf) -> float:
    if math.isinf(found := number(name, given, low, high)):
        reject(f"`{name}` must be finite.")
    return found


def finite_positive(name: str, given: Any) -> float:
    return finite(name, positive(name, given))


def fraction(name: str, given: Any) -> float:
    """From 0 up to, but not including, 1."""
    if share(name, given) == 1:
        reject(f"`{name}` must be below 1.")
    return float(given)


def instance(name: str, given: Any, kind: type[T]) -> T:
    if not isinstance(given, kind):
        raise ArgumentError(f"`{name}` must be of the class {kind.__name__}, not {type(given).__name__}.")
    return given


def function(name: str, value: T) -> T:
    if not callable(value):
        raise ArgumentError(f"{name} must be a function, not a {type(value).__name__}.")
    return value


def refuse_options(owner: str, options: Mapping[str, object]) -> None:
    """Refuses those of `options` that ask for anything: None and False do not."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise UnsupportedError(f"mindcc's {owner} has no option {name!r}. Leave it out.")


def as_list(value: Any) -> list[Any]:
    """None, one thing or several, as a list."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def among(*choices: object) -> Check:
    return lambda name, given: choice(name, given, choices)


def rising(name: str, given: Any) -> list[int]:
    found = [whole(name, entry) for entry in instance(name, given, list)]
    if any(a >= b for a, b in pairwise(found)):
        reject(f"The numbers in `{name}` must rise, but are {found}.")
    return found


def path(name: str, given: Any) -> str:
    if not isinstance(given, str | os.PathLike):
        raise ArgumentError(f"`{name}` must be a path, not {given!r}.")
    return str(given)


def file_stem(name: str, stem: str) -> str:
    if not isinstance(stem, str) or not stem or set(stem) & set("/\\\0"):
        raise ArgumentError(f"{name} must be part of a file's name, without any folder, not {stem!r}.")
    return stem


def entries(name: str, given: Any, checks: Mapping[str, Check]) -> None:
    """A dict with any of the keys of `checks`. `name` is empty for the outermost."""
    for key, value in instance(name, given, dict).items():
        inner = f"{name}.{key}" if name else str(key)
        if key not in checks:
            reject(f"mindcc has no setting `{inner}`. In its place can be: {', '.join(checks)}.")
        checks[key](inner, value)


def section(**checks: Check) -> Check:
    return lambda name, given: entries(name, given, checks)
