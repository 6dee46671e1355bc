"""Integers that may be unknown until run time, but have bounds: tensor dimensions, and indices into tensors.

A `Dim` is an `int`, or a polynomial over symbols, floor quotients, remainders and minima. Both kinds share
Python's arithmetic. `==` compares formulas, and an ordering such as `n < 5` is answered from the bounds or raises.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from mindcc.ir.errors import UndecidedError

LONGEST_TABLE = 1 << 20
"""A formula of one size with no more values than this is understood by trying them all."""

_LONGEST_SHOWN = 30
_serials = itertools.count()


class Steps(NamedTuple):
    """Of each `period` numbers, only `run` in a row count, from `phase` on."""

    period: int = 1
    phase: int = 0
    run: int = 1


@dataclass(frozen=True, eq=False)
class Symbol:
    """An unknown between `low` and `high` inclusive. `high` may itself depend on older symbols.

    `example` is its value in the call for which a model is being built.
    """

    name: str
    low: int
    high: Dim
    steps: Steps = field(default=Steps(), kw_only=True)
    example: int | None = field(default=None, kw_only=True)
    serial: int = field(default_factory=lambda: next(_serials), kw_only=True)

    @property
    def dim(self) -> Formula:
        return Formula((((self,), 1),))

    @property
    def stepped(self) -> Dim:
        """A formula that shows its steps to the algebra. It equals the symbol at just the values that count."""
        period, phase, run = self.steps
        whole, rest = divide(self.dim - phase, period)
        return period * whole + phase + minimum(rest, run - 1)

    def but(self, **changes: Any) -> Self:
        return replace(self, serial=next(_serials), **changes)

    @property
    def rank(self) -> tuple[int, str]:
        """Its place in the canonical order."""
        return self.serial, ""

    def __str__(self) -> str:
        return self.name


class OpenSize(Symbol):
    """A size for which no memory is planned, as in an export. So `high` may be beyond all limits."""


class Position(Symbol):
    """The counter of a loop, as opposed to a size."""


@dataclass(frozen=True)
class Function:
    """What a polynomial cannot say: `left // right`, `left % right` or `min(left, right)`."""

    kind: str
    left: Dim
    right: Dim

    def __str__(self) -> str:
        if self.kind == "min":
            return f"min({self.left}, {self.right})"
        left, right = (f"({side})" if {" ", "*"} & {*side} else side for side in map(str, (self.left, self.right)))
        return f"({left} {self.kind} {right})"

    @cached_property
    def rank(self) -> tuple[int, str]:
        return min(symbol.serial for symbol in self.symbols), str(self)

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return symbols(self.left) | symbols(self.right)

    @cached_property
    def bounds(self) -> tuple[int, int]:
        left, right = bounds(self.left), bounds(self.right)
        if self.kind == "min":
            return min(left[0], right[0]), min(left[1], right[1])
        if self.kind == "%":
            return 0, max(right[1] - 1, 0)
        corners = [a // max(b, 1) for a in left for b in right]
        return min(corners), max(corners)


Atom: TypeAlias = Symbol | Function
Monomial: TypeAlias = tuple[Atom, ...]


_Result = TypeVar("_Result")


def _deferring(method: Callable[[Formula, Dim], _Result]) -> Callable[[Formula, Dim], _Result]:
    """Leaves the operator to a tensor on its right, which asks that by NumPy's protocol, or to `as_fraction`."""
    with_float = _in_fractions(method.__name__)

    def call(size: Formula, other: Dim) -> Any:
        if isinstance(other, float):
            return with_float(size, other)
        is_tensor = getattr(other, "__array_priority__", 0) > 0 or getattr(other, "__array_ufunc__", True) is None
        return NotImplemented if is_tensor else method(size, other)

    return call


as_fraction: Callable[[Formula], Any] | None = None
"""Set by the front end: a size as a float tensor, for the arithmetic that leads out of the integers."""


def _in_fractions(name: str) -> Callable[[Formula, Any], Any]:
    def call(size: Formula, other: Any) -> Any:
        if as_fraction is None or not isinstance(other, int | float | Formula):
            return NotImplemented
        return getattr(as_fraction(size), name)(other)

    return call


@dataclass(frozen=True, repr=False)
class Formula:
    """A sum of products of atoms, each with its coefficient, in a canonical order. It is never just a number."""

    terms: tuple[tuple[Monomial, int], ...]

    @_deferring
    def __add__(self, other: Dim) -> Dim:
        if isinstance(other, Formula):
            return from_terms(self.terms + other.terms)
        last, number = self.terms[-1]
        rest, number = (self.terms, 0) if last else (self.terms[:-1], number)
        return Formula(rest + terms(number + other)) if other else self

    @_deferring
    def __mul__(self, other: Dim) -> Dim:
        if isinstance(other, Formula):
            return from_terms((_sorted(a + b), i * j) for a, i in self.terms for b, j in other.terms)
        scale = operator.index(other)
        return self if scale == 1 else scale and Formula(tuple([(atoms, i * scale) for atoms, i in self.terms]))

    __radd__, __rmul__ = __add__, __mul__
    __truediv__, __rtruediv__, __rpow__ = map(_in_fractions, ("__truediv__", "__rtruediv__", "__rpow__"))

    def __pow__(self, exponent: Any) -> Any:
        is_whole = isinstance(exponent, int) and exponent >= 0
        return product([self] * exponent) if is_whole else _in_fractions("__pow__")(self, exponent)

    def __neg__(self) -> Dim:
        return self * -1

    @_deferring
    def __sub__(self, other: Dim) -> Dim:
        return self + -other

    def __rsub__(self, other: Dim) -> Dim:
        return -self + other

    @_deferring
    def __floordiv__(self, other: Dim) -> Dim:
        return divide(self, other)[0]

    @_deferring
    def __rfloordiv__(self, other: Dim) -> Dim:
        return divide(other, self)[0]

    @_deferring
    def __mod__(self, other: Dim) -> Dim:
        return divide(self, other)[1]

    @_deferring
    def __rmod__(self, other: Dim) -> Dim:
        return divide(other, self)[1]

    @_deferring
    def __le__(self, other: Dim) -> bool:
        return _decide(self, other)

    @_deferring
    def __lt__(self, other: Dim) -> bool:
        return _decide(self + 1, other)

    @_deferring
    def __ge__(self, other: Dim) -> bool:
        return _decide(other, self)

    @_deferring
    def __gt__(self, other: Dim) -> bool:
        return _decide(other + 1, self)

    def __bool__(self) -> bool:
        return self > 0 or self < 0

    def __index__(self) -> int:
        raise undecided(f"A fixed number is needed here, but {self!r} is known only at run time.", Doubt(self, "value"))

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        """As shapes show it: a long formula would only bury a message."""
        names = ", ".join(sorted({symbol.name for symbol in self.symbols}))
        return text if len(text := str(self)) <= len(names) + _LONGEST_SHOWN else f"f({names})"

    def __str__(self) -> str:
        parts = [
            "-" * (factor < 0) + "*".join(map(str, atoms if abs(factor) == 1 and atoms else (abs(factor), *atoms)))
            for atoms, factor in self.terms
        ]
        return " + ".join(parts).replace("+ -", "- ")

    @cached_property
    def _hash(self) -> int:
        return hash(self.terms)

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset(atom for atom in atoms(self) if isinstance(atom, Symbol))

    @cached_property
    def bounds(self) -> tuple[int, int]:
        low = high = 0
        for monomial, factor in self.terms:
            corners = [factor]
            for atom in monomial:
                ends = atom.bounds if isinstance(atom, Function) else (atom.low, max(atom.low, upper(atom.high)))
                products = [corner * end for corner in corners for end in ends]
                corners = [min(products), max(products)]
            low, high = low + min(corners), high + max(corners)
        is_loose = len(self.symbols) == 1 < sum(len(monomial) for monomial, _ in self.terms)
        return (is_loose and max(-low, high) < 2**62 and _exact_bounds(self)) or (low, high)


Dim: TypeAlias = int | Formula
Shape: TypeAlias = tuple[Dim, ...]


class Doubt(NamedTuple):
    """What the bounds could not tell of `size`: its "value", its "sign", or whether it is "zero"."""

    size: Dim
    question: str


doubts: ContextVar[list[Doubt] | None] = ContextVar("doubts", default=None)


def undecided(message: str, doubt: Doubt) -> UndecidedError:
    """Notes the doubt for `ir.assumptions`, since errors are often caught, or worded anew."""
    if (noted := doubts.get()) is not None:
        noted.append(doubt)
    return UndecidedError(message)


def as_dim(size: Dim) -> Dim:
    """Turns NumPy's integers into Python's, which cannot overflow."""
    return size if isinstance(size, Formula) else operator.index(size)


def terms(dim: Dim) -> tuple[tuple[Monomial, int], ...]:
    if isinstance(dim, Formula):
        return dim.terms
    return (((), operator.index(dim)),) if dim else ()


def from_terms(addends: Iterable[tuple[Monomial, int]]) -> Dim:
    sums: dict[Monomial, int] = {}
    for monomial, factor in addends:
        sums[monomial] = sums.get(monomial, 0) + factor
    number = sums.pop((), 0)
    rest = [term for term in sums.items() if term[1]]
    if len(rest) > 1:
        rest.sort(key=lambda term: [atom.rank for atom in term[0]])
    return Formula((*rest, *terms(number))) if rest else number


def atoms(dim: Dim) -> Iterator[Atom]:
    """Every atom of `dim`, nested ones included."""
    for monomial, _ in terms(dim):
        for atom in monomial:
            yield atom
            if isinstance(atom, Function):
                yield from atoms(atom.left)
                yield from atoms(atom.right)


def symbols(dim: Dim) -> frozenset[Symbol]:
    return dim.symbols if isinstance(dim, Formula) else frozenset()


def bounds(dim: Dim) -> tuple[int, int]:
    return dim.bounds if isinstance(dim, Formula) else (dim, dim)


def upper(dim: Dim) -> int:
    return bounds(dim)[1]


def is_open(dim: Dim) -> bool:
    return any(isinstance(symbol, OpenSize) or is_open(symbol.high) for symbol in symbols(dim))


def total(dims: Iterable[Dim]) -> Dim:
    return from_terms([term for dim in dims for term in terms(dim)])


def product(dims: Iterable[Dim]) -> Dim:
    return math.prod(dims)


def ceil_div(dividend: Dim, divisor: Dim) -> Dim:
    return (dividend + divisor - 1) // divisor


def minimum(a: Dim, b: Dim) -> Dim:
    if surely_at_most(a, b):
        return a
    return b if surely_at_most(b, a) else _apply("min", *sorted((a, b), key=str))


def maximum(a: Dim, b: Dim) -> Dim:
    return -minimum(-a, -b)


def substitute(dim: Dim, values: Mapping[Symbol, Dim]) -> Dim:
    """`dim` with some symbols replaced."""
    if symbols(dim).isdisjoint(values):
        return dim

    def replaced(atom: Atom) -> Dim:
        if isinstance(atom, Symbol):
            return values.get(atom, atom.dim)
        return apply(atom.kind, substitute(atom.left, values), substitute(atom.right, values))

    return with_atoms(dim, replaced)


def with_atoms(dim: Dim, replaced: Callable[[Atom], Dim]) -> Dim:
    return total(factor * product(map(replaced, monomial)) for monomial, factor in terms(dim))


def apply(kind: str, left: Dim, right: Dim) -> Dim:
    """What a `Function` stands for."""
    return minimum(left, right) if kind == "min" else divide(left, right)[kind == "%"]


def value_at(dim: Dim, values: Mapping[Symbol, Any]) -> Any:
    """`substitute`, for a number or an array of numbers in the place of each symbol."""
    result: Any = 0
    for monomial, term in terms(dim):
        for atom in monomial:
            term = term * (values[atom] if isinstance(atom, Symbol) else _function_at(atom, values))
        result = result + term
    return result


def _function_at(function: Function, values: Mapping[Symbol, Any]) -> Any:
    left, right = value_at(function.left, values), value_at(function.right, values)
    if function.kind == "min":
        return right + (left - right) * (left < right)
    divisor = right + (right == 0)
    return (left // divisor if function.kind == "//" else left % divisor) * (right != 0)


def table(dim: Dim) -> Any:
    """An array of the values of a formula of one size, from the lowest of that on; None for any other."""
    match list(symbols(dim)):
        case [size] if not isinstance(size, Position) and 0 <= upper(size.dim) - size.low <= LONGEST_TABLE:
            return value_at(dim, {size: np.arange(size.low, upper(size.dim) + 1)})
    return None


@lru_cache(4096)
def _exact_bounds(formula: Formula) -> tuple[int, int] | None:
    values = table(formula)
    return None if values is None else (int(values.min()), int(values.max()))


@lru_cache(1024, typed=True)
def simplest(dim: Dim) -> Dim:
    """An equal formula with one division at most, if `dim` rises in even steps: as a padded or a rejoined size does."""
    if not any(isinstance(atom, Function) for atom in atoms(dim)) or (values := table(dim)) is None:
        return dim
    rises = np.flatnonzero(changes := np.diff(values)) + 1
    if len(rises) < 2:
        return dim if len(rises) else int(values[0])
    (size,), first, period = symbols(dim), int(rises[0]), int(rises[1] - rises[0])
    stairs = int(values[0]) + int(changes[first - 1]) * ((size.dim - size.low - first) // period + 1)
    return stairs if np.array_equal(table(stairs), values) else dim


def surely_at_most(a: Dim, b: Dim) -> bool:
    """Whether `a <= b` can be proved for all values of the symbols."""
    gap = b - a
    if not isinstance(gap, Formula):
        return gap >= 0
    if bounds(gap)[0] >= 0:
        return True
    # Put a symbolic limit in the place of an atom that is subtracted: that is how `i < n` is known.
    for monomial, factor in terms(gap):
        if factor < 0 and all(bounds(_lone(atom))[0] >= 0 for atom in monomial):
            for at, atom in enumerate(monomial):
                others = from_terms([(monomial[:at] + monomial[at + 1 :], factor)])
                if limits := [limit for limit in _limits(atom) if symbols(limit)]:
                    return any(surely_at_most(0, gap + others * (limit - _lone(atom))) for limit in limits)
    return False


def can_exceed(a: Dim, b: Dim, unless_zero: Dim = 1) -> bool:
    """Whether `a > b` somewhere. Several symbols are tried at or next to their ends, where sizes stop fitting."""
    if surely_at_most(a, b):
        return False
    if symbols(a - b) >= symbols(unless_zero) and all(isinstance(size.high, int) for size in symbols(a - b)):
        excess = table((a - b) * minimum(unless_zero, 1))
        if excess is not None:
            return bool(excess.max() > 0)
    found, pending = set[Symbol](), [a, b, unless_zero]
    while pending:
        new = symbols(pending.pop()) - found
        found |= new
        pending += [symbol.high for symbol in new]
    corners: list[dict[Symbol, Dim]] = [{}]
    for symbol in sorted(found, key=lambda symbol: symbol.serial):
        ranges = [(corner, range(symbol.low, int(substitute(symbol.high, corner)) + 1)) for corner in corners]
        corners = [corner | {symbol: end} for corner, span in ranges for end in {*span[:2], *span[-1:]}]
    return any(substitute(a - b, corner) > 0 and substitute(unless_zero, corner) != 0 for corner in corners)


@lru_cache(1024, typed=True)
def divide(dividend: Dim, divisor: Dim) -> tuple[Dim, Dim]:
    """The floor quotient and the remainder. A divisor of zero belongs to an empty tensor: any result will do."""
    if divisor == 0:
        return 0, 0
    if isinstance(dividend, int) and isinstance(divisor, int):
        return divmod(dividend, divisor)
    if upper(divisor) < 0:
        quotient, remainder = divide(-dividend, -divisor)
        return quotient, -remainder
    whole, rest = _take_multiples(dividend, divisor)
    if isinstance(rest, int) and isinstance(divisor, int):
        return whole + rest // divisor, rest % divisor
    if surely_at_most(0, rest) and surely_at_most(rest + 1, divisor):
        return whole, rest
    if isinstance(divisor, int):
        # (g*x + r) // (g*d) == x // d, when 0 <= r < g.
        for step in sorted({math.gcd(divisor, factor) for _, factor in terms(rest)} - {1, divisor}, reverse=True):
            coarse, fine = _take_multiples(rest, step)
            if bounds(fine)[0] >= 0 and upper(fine) < step:
                quotient, remainder = divide(coarse, divisor // step)
                return whole + quotient, remainder * step + fine
        if not any(isinstance(symbol, Position) for symbol in symbols(rest)):
            quotient, remainder = _divide_size(rest, divisor)
            return whole + quotient, remainder
    return whole + _apply("//", rest, divisor), _apply("%", rest, divisor)


def _divide_size(size: Dim, divisor: int) -> tuple[Dim, Dim]:
    """In one form however it was come by, so that an image that is halved twice has the size of a quartered one."""
    whole, offset = divmod(dict(terms(size)).get((), 0), divisor)
    size -= whole * divisor
    match terms(size - offset):
        case (((Function("//", inner, int(first)),), 1),):
            return whole + divide(inner + offset * first, first * divisor)[0], _apply("%", size, divisor)
    return whole + _apply("//", size, divisor), _apply("%", size, divisor)


def _take_multiples(dividend: Dim, divisor: Dim) -> tuple[Dim, Dim]:
    """Splits `dividend` into `whole * divisor + rest`, taking the terms that `divisor` evidently divides."""
    lead, lead_factor = max(terms(divisor), key=lambda term: _degree(term[0]))
    whole: Dim = 0
    rest = dividend
    while True:
        for monomial, factor in sorted(terms(rest), key=lambda term: _degree(term[0]), reverse=True):
            if factor % lead_factor == 0 and all(monomial.count(atom) >= lead.count(atom) for atom in lead):
                others = list(monomial)
                for atom in lead:
                    others.remove(atom)
                part = from_terms([(tuple(others), factor // lead_factor)])
                whole, rest = whole + part, rest - part * divisor
                break
        else:
            return whole, rest


def _limits(atom: Atom) -> tuple[Dim, ...]:
    """Formulas that `atom` never exceeds."""
    if isinstance(atom, Symbol):
        return (atom.high,)
    return {"min": (atom.left, atom.right), "%": (atom.right - 1,), "//": (atom.left,)}[atom.kind]


def _decide(a: Dim, b: Dim) -> bool:
    if surely_at_most(a, b):
        return True
    if surely_at_most(b + 1, a):
        return False
    raise undecided(f"Whether {a!r} <= {b!r} depends on sizes known only at run time.", Doubt(b - a, "sign"))


def _apply(kind: str, left: Dim, right: Dim) -> Dim:
    atom = Function(kind, left, right)
    low, high = atom.bounds
    return low if low == high else _lone(atom)


def _lone(atom: Atom) -> Formula:
    return Formula((((atom,), 1),))


def _degree(monomial: Monomial) -> tuple[int, list[tuple[int, str]]]:
    return len(monomial), [atom.rank for atom in reversed(monomial)]


def _sorted(monomial: Monomial) -> Monomial:
    return tuple(sorted(monomial, key=operator.attrgetter("rank")))
