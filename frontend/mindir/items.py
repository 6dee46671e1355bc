"""What a name stands for while a graph is interpreted: operators' data, and also tokens and functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias, cast

from mindcc.frontend.mindir.memory import Place
from mindcc.frontend.mindir.records import Function, Token
from mindcc.ir import dims, dtypes
from mindcc.ir.dtypes import DType
from mindcc.ir.graph import is_measured
from mindcc.ir.value import Value, next_serial


@dataclass(frozen=True, eq=False)
class Choice:
    """One of several things to call. `selector` holds its index or, as a bool, whether it is the first of two."""

    selector: Place
    options: tuple[Closure, ...]
    layer: str

    def is_among_first(self, count: int) -> Value:
        selector = self.selector.read()
        return selector if selector.dtype == dtypes.bool_ else selector < count


@dataclass(frozen=True, eq=False)
class Closure:
    """Something to call, with its leading arguments."""

    target: Function | Choice
    arguments: tuple[Item, ...] = ()
    serial: int = field(default_factory=next_serial)

    @property
    def captured(self) -> tuple[Item, ...]:
        if isinstance(self.target, Choice):
            return self.target.selector, *self.target.options, *self.arguments
        return self.arguments

    def capturing(self, items: Item) -> Closure:
        """The same closure, with `items` in the place of `captured`."""
        assert isinstance(items, tuple)
        if not isinstance(self.target, Choice):
            return Closure(self.target, items)
        selector, *options = items[: 1 + len(self.target.options)]
        choice = Choice(cast(Place, selector), cast(tuple[Closure, ...], tuple(options)), self.target.layer)
        return Closure(choice, items[1 + len(options) :])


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
        return not is_measured(leaf, serial)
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
