"""Integers that may be unknown until run time, but have bounds: tensor dimensions, and indices into tensors.

A `Dim` is an `int`, or a polynomial over symbols, floor quotients, remainders and minima. Both kinds share
Python's arithmetic. `==` compares formulas, and an ordering such as `n < 5` is answered from the bounds or raises.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeAlias, TypeVar

from mindcc.ir.errors import ShapeError

_serials = itertools.count()


@dataclass(frozen=True, eq=False)
class Symbol:
    """An unknown between `low` and `high` inclusive. `high` may itself depend on older symbols."""

    name: str
    low: int
    high: Dim
    serial: int = field(default_factory=lambda: next(_serials), kw_only=True)

    @property
    def dim(self) -> Formula:
        return Formula((((self,), 1),))

    @property
    def rank(self) -> tuple[int, str]:
        """Its place in the canonical order."""
        return self.serial, ""

    def __str__(self) -> str:
        return self.name


class OpenSize(Symbol):
    """A size of a graph that is only exported. No memory is planned for it, so `high` may be beyond all limits."""


@dataclass(frozen=True)
class Function:
    """What a polynomial cannot say: `left // right`, `left % right` or `min(left, right)`."""

    kind: str
    left: Dim
    right: Dim

    def __str__(self) -> str:
        if self.kind == "min":
            return f"min({self.left}, {self.right})"
        left, right = (f"({side})" if " " in side else side for side in map(str, (self.left, self.right)))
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
        return NotImplemented if getattr(other, "__array_priority__", 0) > 0 else method(size, other)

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
        raise ShapeError(f"A fixed number is needed here, but {self} is known only at run time. Fix that size.")

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        parts = [
            "*".join(map(str, atoms if factor == 1 and atoms else (factor, *atoms))) for atoms, factor in self.terms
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
        return low, high


Dim: TypeAlias = int | Formula
Shape: TypeAlias = tuple[Dim, ...]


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

    def replace(atom: Atom) -> Dim:
        if isinstance(atom, Symbol):
            return values.get(atom, atom.dim)
        left, right = substitute(atom.left, values), substitute(atom.right, values)
        return minimum(left, right) if atom.kind == "min" else divide(left, right)[atom.kind == "%"]

    return total(factor * product(map(replace, monomial)) for monomial, factor in terms(dim))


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
    """Whether `a > b` with each symbol at or next to an end of its range, which is where sizes stop fitting."""
    if surely_at_most(a, b):
        return False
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
    return whole + _apply("//", rest, divisor), _apply("%", rest, divisor)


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
    raise ShapeError(f"Whether {a} <= {b} depends on sizes known only at run time. Narrow their range, or fix them.")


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
