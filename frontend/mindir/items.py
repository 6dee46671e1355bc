"""What a name stands for while a graph is interpreted: operators' data, and also tokens and functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from mindcc.frontend.mindir.memory import Place
from mindcc.frontend.mindir.records import Function, Token
from mindcc.ir import dims, dtypes
from mindcc.ir.dtypes import DType
from mindcc.ir.value import Value, next_serial


@dataclass(frozen=True, eq=False)
class Choice:
    """One of several things to call. `is_before(n)` tells, at run time, whether it is among the first `n`."""

    is_before: Callable[[int], Value]
    options: tuple[Closure, ...]
    layer: str


@dataclass(frozen=True, eq=False)
class Closure:
    """Something to call, with its leading arguments."""

    target: Function | Choice
    arguments: tuple[Item, ...] = ()
    serial: int = field(default_factory=next_serial)


Number: TypeAlias = bool | int | float | dims.Formula
Item: TypeAlias = "Place | Number | str | Token | Closure | tuple[Item, ...] | None"


def leaves(item: Item) -> Iterator[Item]:
    if isinstance(item, tuple):
        for part in item:
            yield from leaves(part)
    else:
        yield item


def map_leaves(function: Callable[[Item], Item], item: Item) -> Item:
    return tuple(map_leaves(function, part) for part in item) if isinstance(item, tuple) else function(item)


def have_same_structure(first: Item, second: Item) -> bool:
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(have_same_structure, first, second))
    return not (isinstance(first, tuple) or isinstance(second, tuple))


def are_same(first: Item, second: Item) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return first.hex() == second.hex()  # tells the zeros apart, and equates NaNs
    return type(first) is type(second) and first == second


def is_older(leaf: Item, serial: int) -> bool:
    """Whether `leaf` means the same outside the branch or loop that began at `serial`."""
    if isinstance(leaf, dims.Formula):
        return all(count.serial < serial for symbol in leaf.symbols if (count := getattr(symbol, "count", None)))
    return not isinstance(leaf, Place | Closure) or leaf.serial < serial


def host_dtype(*numbers: Number) -> DType:
    """The element type of a tensor that can stand in for any of `numbers`."""
    if any(isinstance(number, float) for number in numbers):
        return dtypes.float32
    return dtypes.bool_ if all(isinstance(number, bool) for number in numbers) else dtypes.int64


def describe(item: object) -> str:
    match item:
        case Place() | Value():
            return str(item.type)
        case tuple():
            return f"({', '.join(map(describe, item[:8]))}{', ...' * (len(item) > 8)})"
        case Closure():
            return "a function"
        case Token():
            return "an ordering token"
    return repr(item)[:40]
