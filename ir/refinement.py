"""Builds what is assumed of the inputs' sizes into those sizes, so that the algebra can prove it.

`total == past + n` removes `total`; `n <= 512` narrows `n`; `h == 2 * (h // 2)` gives `h` steps; `past + n <= 512`
makes the bound of one depend on the other. All of that is only a proposal: the run checks what does not follow from it.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from mindcc.ir import dims
from mindcc.ir.dims import Dim, OpenSize, Steps, Symbol
from mindcc.ir.errors import ShapeError


class Fact(NamedTuple):
    """`gap` is 0, or else at least 0."""

    gap: Dim
    is_equality: bool = False

    def holds_at(self, values: Mapping[Symbol, Any]) -> Any:
        gap = dims.value_at(self.gap, values)
        return gap == 0 if self.is_equality else gap >= 0

    @property
    def is_possible(self) -> bool:
        if (gaps := dims.table(self.gap)) is not None:
            return bool((gaps == 0 if self.is_equality else gaps >= 0).any())
        return not (dims.surely_at_most(self.gap, -1) or (self.is_equality and dims.surely_at_most(1, self.gap)))

    @property
    def suits_example(self) -> bool:
        return (at := examples(self.gap)) is None or bool(self.holds_at(at))

    def given(self, values: Mapping[Symbol, Dim]) -> "Fact":
        return Fact(dims.substitute(self.gap, values), self.is_equality)


def examples(size: Dim) -> dict[Symbol, int] | None:
    """None unless each of its symbols has one."""
    found = {symbol: symbol.example for symbol in dims.symbols(size) if symbol.example is not None}
    return found if len(found) == len(dims.symbols(size)) else None


class Refinement:
    """`sizes` has a formula for each of the given symbols, over new ones whose `originals` those are."""

    def __init__(self, symbols: Sequence[Symbol], facts: Iterable[Fact]) -> None:
        self._ties: dict[Symbol, Dim] = {}
        self._rest: list[Fact] = []
        for fact in sorted(facts, key=lambda fact: any(isinstance(x, dims.Function) for x in dims.atoms(fact.gap))):
            self._take(fact)
        rest = [fact.given(self._ties) for fact in self._rest]
        self.originals: dict[Symbol, Symbol] = {}
        self.sizes: dict[Symbol, Dim] = {}
        joint = [fact for fact in rest if len(dims.symbols(fact.gap)) > 1 and not fact.is_equality]
        joint = [fact for fact in joint if not dims.surely_at_most(0, fact.gap)]
        limits = _limits(joint)
        unlimited = [fact for fact in joint if limits.keys().isdisjoint(dims.symbols(fact.gap))]
        rest += [*(Fact(x - symbol.low) for symbol, x in limits.items()), *filter(None, map(_by_one_symbol, unlimited))]
        for symbol in sorted((x for x in symbols if x not in self._ties), key=limits.__contains__):
            own = [fact for fact in rest if dims.symbols(fact.gap) == {symbol}]
            self._renew(symbol, _narrowed(symbol, own) if own else symbol, limits.get(symbol, symbol.high))
        self.sizes |= {symbol: dims.substitute(formula, self.sizes) for symbol, formula in self._ties.items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Refinement) and self._essence() == other._essence()

    def _essence(self) -> object:
        back = {new: old.dim for new, old in self.originals.items()}
        ranges = {old: (new.low, dims.substitute(new.high, back), new.steps) for new, old in self.originals.items()}
        return ranges, self._ties

    def _take(self, fact: Fact) -> None:
        fact = fact.given(self._ties)
        if fact.is_equality and len(dims.symbols(fact.gap)) > 1 and not _solution(fact.gap):
            gap, conditions = _in_the_usual_case(fact.gap)
            if gap == 0 or _solution(gap):
                self._rest += conditions
                fact = Fact(gap, is_equality=True)
        if not (fact.is_equality and (solution := _solution(fact.gap))):
            self._rest.append(fact)
            return
        symbol, formula = solution
        self._ties = {tied: dims.substitute(x, {symbol: formula}) for tied, x in self._ties.items()} | {symbol: formula}
        self._rest += [Fact(formula - symbol.low), *[Fact(symbol.high - formula)] * (not isinstance(symbol, OpenSize))]

    def _renew(self, old: Symbol, new: Symbol, limit: Dim) -> None:
        if dims.symbols(limit):
            high = dims.minimum(dims.substitute(limit, self.sizes), dims.upper(new.dim))
            new = new if high == new.high else new.but(high=high)
        if new is not old and new.low == new.high:
            self.sizes[old] = new.low
        else:
            self.sizes[old], self.originals[new] = new.stepped, old


def _linear_parts(gap: Dim) -> Iterator[tuple[Symbol, Dim, Dim]]:
    """Each way to write `gap` as `symbol * slope + rest`, for the newest symbol first."""
    for symbol in sorted(dims.symbols(gap), key=lambda symbol: -symbol.serial):
        rest = dims.substitute(gap, {symbol: 0})
        slope = dims.substitute(gap, {symbol: 1}) - rest
        if symbol.dim * slope + rest == gap:
            yield symbol, slope, rest


def _solution(gap: Dim) -> tuple[Symbol, Dim] | None:
    """A symbol, and what it is if `gap` is 0. A sum is better than a difference, and that than a number."""

    def merit(solution: tuple[Symbol, Dim]) -> tuple[bool, ...]:
        symbol, formula = solution
        is_sum = all(factor > 0 for _, factor in dims.terms(formula))
        return bool(dims.symbols(formula)), isinstance(symbol, OpenSize), is_sum

    found = []
    for symbol, slope, rest in _linear_parts(gap):
        formula, remainder = dims.divide(-rest, slope)
        fact = Fact(symbol.dim - formula, is_equality=True)
        if remainder == 0 and formula * slope == -rest and fact.is_possible and fact.suits_example:
            found.append((symbol, formula))
    return max(found, key=merit, default=None)


def _in_the_usual_case(gap: Dim) -> tuple[Dim, list[Fact]]:
    """What is left of `gap` if no slice is cut short and no division of a size leaves a rest, and those conditions."""
    conditions: list[Fact] = []
    periods: dict[Symbol, int] = {}

    def uncut(atom: dims.Atom) -> Dim:
        if isinstance(atom, Symbol):
            return atom.dim
        left, right = dims.with_atoms(atom.left, uncut), dims.with_atoms(atom.right, uncut)
        if atom.kind == "min":
            for less, more in sorted([(left, right), (right, left)], key=lambda pair: isinstance(pair[0], int)):
                is_cut = isinstance(more, int) and more > 1  # and no test of a sign, which only an example can settle
                if Fact(more - less).suits_example and (is_cut or examples(more - less)):
                    conditions.append(Fact(more - less))
                    return less
        if atom.kind != "min" and isinstance(right, int) and len(dims.symbols(left)) == 1:
            periods.update({x: math.lcm(periods.get(x, 1), right) for x in dims.symbols(left)})
        return dims.apply(atom.kind, left, right)

    gap = dims.with_atoms(gap, uncut)
    multiples = {symbol: symbol.dim // period * period for symbol, period in periods.items()}
    exact = [Fact(symbol.dim - multiple, is_equality=True) for symbol, multiple in multiples.items()]
    if gap != 0 and dims.substitute(gap, multiples) == 0 and all(fact.suits_example for fact in exact):
        return 0, conditions + exact
    return gap, conditions


def _limits(facts: Iterable[Fact]) -> dict[Symbol, Dim]:
    """Upper bounds for some symbols, in terms of the others."""
    limits: dict[Symbol, list[Dim]] = {}
    limiting: set[Symbol] = set()
    for fact in facts:
        for symbol, slope, rest in _linear_parts(fact.gap):
            is_free = symbol not in limiting and limits.keys().isdisjoint(dims.symbols(rest))
            if isinstance(slope, int) and slope < 0 and is_free:
                limits.setdefault(symbol, []).append(rest // -slope)
                limiting |= dims.symbols(rest)
                break
    return {symbol: reduce(dims.minimum, found) for symbol, found in limits.items()}


def _by_one_symbol(fact: Fact) -> Fact | None:
    """What one symbol can see to alone, while the others are least. Only an example tells which it should be."""
    symbols = sorted(dims.symbols(fact.gap), key=lambda symbol: symbol.serial) if examples(fact.gap) else []
    alone = (fact.given({other: other.low for other in symbols if other is not symbol}) for symbol in symbols)
    return next((found for found in alone if found.suits_example), None)


def _narrowed(symbol: Symbol, facts: Sequence[Fact]) -> Symbol:
    """With the range, and the steps if there are any, of the values at which `facts` hold."""
    high = dims.upper(symbol.dim)
    values = np.arange(symbol.low, min(high, symbol.low + dims.LONGEST_TABLE) + 1)
    taken = values[reduce(np.logical_and, (fact.holds_at({symbol: values}) for fact in facts))]
    if not len(taken):
        raise ShapeError(f"The model takes no {symbol} from {symbol.low} to {high}. Give it another range.")
    steps = _steps(taken)
    if values[-1] == high or taken[-1] + steps.period <= values[-1]:
        high = int(taken[-1])
    if (taken[0], high, steps) == (symbol.low, symbol.high, symbol.steps):
        return symbol
    return symbol.but(low=int(taken[0]), high=high, steps=steps)


def _steps(taken: Any) -> Steps:
    """The pattern of the rising numbers `taken`, if they are even runs. Their ends may cut the first and the last."""
    breaks = np.flatnonzero(np.diff(taken) > 1) + 1
    if not len(breaks):
        return Steps()
    run = int(np.diff([0, *breaks, len(taken)]).max())
    period = run + int(taken[breaks[0]] - taken[breaks[0] - 1]) - 1
    steps, span = Steps(period, int(taken[breaks[0]]) % period, run), np.arange(taken[0], taken[-1] + 1)
    return steps if np.array_equal(span[(span - steps.phase) % period < run], taken) else Steps()
