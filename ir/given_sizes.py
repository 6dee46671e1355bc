"""The sizes that a caller chooses, and how each follows from the shapes of the inputs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from mindcc.ir import dims
from mindcc.ir.dims import Dim, OpenSize, Shape, Steps, Symbol
from mindcc.ir.errors import ArgumentError


@dataclass(frozen=True, eq=False)
class Unstated(OpenSize):
    """One that has no range of its own. Unless it follows from the others, it is `guess`."""

    guess: Dim | None = None


class UnstatedError(ArgumentError):
    def __init__(self, *symbols: Symbol) -> None:
        super().__init__(f"Nothing tells the size {symbols[0]}.")
        self.symbols = symbols


class Reading(NamedTuple):
    """That axis of that input has the length `slope * symbol + rest`. The symbols of `rest` are read before."""

    symbol: Symbol
    input: int
    axis: int
    slope: int
    rest: Dim

    def solved(self, length: Any, earlier: Mapping[Symbol, Any]) -> Any:
        return (length - dims.substitute(self.rest, earlier)) // self.slope


def symbols_in(shapes: Iterable[Shape]) -> list[Symbol]:
    """In the order of the axes."""
    found = (x for shape in shapes for size in shape for x in sorted(dims.symbols(size), key=lambda x: x.serial))
    return list(dict.fromkeys(found))


def readings(shapes: Sequence[Shape]) -> list[Reading]:
    places: dict[Dim, tuple[int, int]] = {}
    for at, shape in enumerate(shapes):
        for axis, size in enumerate(shape):
            places.setdefault(size, (at, axis))
    found: dict[Symbol, Reading] = {}
    sizes = sorted(filter(dims.symbols, places), key=lambda size: len(dims.terms(size)))
    while missing := [symbol for symbol in symbols_in(shapes) if symbol not in found]:
        before = len(found)
        for size in sizes:
            match [symbol for symbol in dims.symbols(size) if symbol not in found]:
                case [symbol] if line := _as_line(size, symbol):
                    found[symbol] = Reading(symbol, *places[size], *line)
        if len(found) == before:
            raise ArgumentError(f"No axis tells the size {missing[0]}. Give it one that is that, or a multiple of it.")
    return list(found.values())


def _as_line(size: Dim, symbol: Symbol) -> tuple[int, Dim] | None:
    period = symbol.steps.period
    first, second = (dims.substitute(size, {symbol: symbol.low + step}) for step in (0, period))
    slope = (second - first) // period
    rest = first - slope * symbol.low
    is_line = size in (slope * symbol.dim + rest, slope * symbol.stepped + rest)
    return (slope, rest) if isinstance(slope, int) and slope and is_line else None


def read(found: Iterable[Reading], shapes: Sequence[Sequence[Any]]) -> dict[Symbol, Any]:
    """The sizes for inputs of these shapes. Whether those fit is for the caller to check."""
    sizes: dict[Symbol, Any] = {}
    for reading in found:
        sizes[reading.symbol] = reading.solved(shapes[reading.input][reading.axis], sizes)
    return sizes


def without_steps(size: Dim) -> Dim:
    """The size of an input as its caller knows it, whose symbols only take values that count."""
    for symbol in dims.symbols(size):
        if symbol.steps != Steps() and (line := _as_line(size, symbol)):
            size = line[0] * symbol.dim + line[1]
    return size


def conditions(symbol: Symbol) -> list[tuple[Dim, Dim]]:
    """What it must meet besides its range, as pairs of which the first is at most the second."""
    period, phase, run = symbol.steps
    pairs = [((symbol.dim - phase) % period, run - 1), (symbol.dim, symbol.high)]
    return [pairs[0]] * (period > 1) + [pairs[1]] * bool(dims.symbols(symbol.high))


def describe(symbol: Symbol) -> str:
    """The values that it takes, as in "32..640, a multiple of 32"."""
    (period, phase, run), parts = symbol.steps, [f"{symbol.low}..{dims.upper(symbol.dim)}"]
    if period > 1:
        last = (phase + run - 1) % period
        end = f"a multiple of {period}" + f" plus {last}" * bool(last)
        parts.append(end if run == 1 else f"{end} or up to {run - 1} less")
    return ", ".join(parts + [f"at most {symbol.high}"] * bool(dims.symbols(symbol.high)))


def at_end(shapes: Sequence[Shape], is_upper: bool) -> dict[Symbol, int]:
    """The least sizes that inputs of `shapes` can have, or large ones."""
    sizes: dict[Symbol, int] = {}
    for symbol in sorted(symbols_in(shapes), key=lambda symbol: symbol.serial):
        end = dims.value_at(symbol.high, sizes) if is_upper else symbol.low
        sizes[symbol] = dims.value_at(symbol.stepped, {symbol: end})
    return sizes


def shapes_at(shapes: Iterable[Shape], sizes: Mapping[Symbol, int]) -> list[tuple[int, ...]]:
    return [tuple([x if isinstance(x, int) else dims.value_at(x, sizes) for x in shape]) for shape in shapes]
