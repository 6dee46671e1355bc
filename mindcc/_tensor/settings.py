"""Checks of the arguments with which layers are made and functions called. Each returns what it has checked."""

from collections.abc import Collection, Sequence
from numbers import Integral, Real
from typing import Any, NoReturn

from mindcc._tensor.blame import blamed
from mindcc.ir.errors import ArgumentError, SettingError, UnsupportedError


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


def number(name: str, given: object, low: float = -float("inf"), high: float = float("inf")) -> float:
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
