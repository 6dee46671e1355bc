"""What a model needs of its sizes, and their ranges do not prove, is assumed.

`assuming` traces a model, notes each such need, builds the needs into the sizes of the inputs, and traces again until
there are no new ones. The caller's sizes are then checked once, at the door. What cannot be built in, since it holds
only within a branch or depends on the data, is an `UndecidedError`; the primitives turn that into a check by the run.
"""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar, cast

from mindcc.ir import dims
from mindcc.ir.dims import Dim, Doubt, OpenSize, Shape, Symbol
from mindcc.ir.errors import ShapeError
from mindcc.ir.given_sizes import Unstated, UnstatedError, symbols_in
from mindcc.ir.refinement import Fact, Refinement, examples
from mindcc.ir.sameness import number_of
from mindcc.ir.value import Value, current_origin

Result = TypeVar("Result")
_Site = tuple[str, int]
"""Where a size is measured: the layer, and how many that has measured before."""

_MOST_TRACES = 12

_log = logging.getLogger(__name__)


@dataclass
class Inquiry:
    """One trace. `scopes` has the sizes that it measured: those of the graph, and then of each open branch or loop."""

    originals: dict[Symbol, Symbol]
    least: dict[_Site, int]
    max_length: int | None
    may_assume: bool
    numbers: dict[Hashable, int] | None  # of values, once equal counts are to be one size
    facts: list[Fact] = field(default_factory=list)
    new_least: dict[_Site, int] = field(default_factory=dict)
    scopes: list[dict[Hashable, Symbol]] = field(default_factory=lambda: [{}])
    sites: dict[Symbol, _Site] = field(default_factory=dict)
    layers: Counter[str] = field(default_factory=Counter)

    def measured(self, count: Value, make: Callable[[int], Symbol]) -> Symbol:
        """The symbol for `count`. `make` gets the least value that it must have."""
        key = count if self.numbers is None else number_of(count, self.numbers)
        if found := next((scope[key] for scope in self.scopes if key in scope), None):
            return found
        site = current_origin(), self.layers[current_origin()]
        self.layers[current_origin()] += 1
        symbol = self.scopes[-1][key] = make(self.least.get(site, 0))
        self.sites[symbol] = site
        return symbol

    def is_about_inputs(self, size: Dim) -> bool:
        return dims.symbols(size) <= self.originals.keys()

    def takes(self, fact: Fact) -> bool:
        if not self.may_assume:
            return False
        if self.is_about_inputs(fact.gap) and len(self.scopes) == 1:
            self.facts.append(self.original(fact))
            return True
        symbol, *others = dims.symbols(fact.gap)
        if others or fact.is_equality or symbol not in self.scopes[-1].values():
            return False
        tried = range(symbol.low, min(dims.upper(symbol.dim), dims.LONGEST_TABLE) + 1)
        least = next((x for x in tried if fact.holds_at({symbol: x})), symbol.low)
        if least > symbol.low:
            self.new_least[self.sites[symbol]] = max(least, self.new_least.get(self.sites[symbol], 0))
        return least > symbol.low

    def original(self, fact: Fact) -> Fact:
        return fact.given({symbol: self.originals[symbol].dim for symbol in dims.symbols(fact.gap)})


inquiry: ContextVar[Inquiry | None] = ContextVar("inquiry", default=None)


def agree(a: Dim | Shape, b: Dim | Shape) -> bool:
    """Whether two sizes or shapes are equal, or from now on assumed to be. False if they cannot be."""
    if a == b:
        return True
    if isinstance(a, tuple) or isinstance(b, tuple):
        return isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b) and all(map(agree, a, b))
    return _assumed(Fact(a - b, is_equality=True), f"{a!r} is {b!r}")


def fits(a: Dim, b: Dim) -> bool:
    """`agree`, for `a <= b`."""
    return dims.surely_at_most(a, b) or _assumed(Fact(b - a), f"{a!r} <= {b!r}")


def _assumed(fact: Fact, question: str) -> bool:
    if not (dims.symbols(fact.gap) and fact.is_possible):
        return False
    if (active := inquiry.get()) and dims.bounds(fact.gap) != (0, 0):
        if len(active.scopes) == 1 and not fact.suits_example:
            return False
        if active.takes(fact):
            return True
    doubt = Doubt(fact.gap, "zero" if fact.is_equality else "sign")
    raise dims.undecided(f"Whether {question} depends on sizes known only at run time.", doubt)


@contextmanager
def conditionally() -> Iterator[None]:
    """For code that may not run: what it needs says nothing of the inputs, and what it measures stays within it."""
    scopes = active.scopes if (active := inquiry.get()) else []
    scopes.append({})
    try:
        yield
    finally:
        scopes.pop()


def assuming(trace: Callable[[list[Shape]], Result], shapes: Sequence[Shape], max_length: int | None = None) -> Result:
    """What `trace` gives for as many of the `shapes` as the model takes, and their symbols' examples among them.

    Equal counts become one size if the model compares any. Otherwise each keeps its own argument in the C interface.
    """
    symbols, facts, least = symbols_in(shapes), list[Fact](), dict[_Site, int]()
    refinement, may_assume, merges = Refinement(symbols, facts), True, False
    for turn in range(1, 2 * _MOST_TRACES):
        active = Inquiry(refinement.originals, least, max_length, may_assume, {} if merges else None)
        refined = [tuple(dims.substitute(size, refinement.sizes) for size in shape) for shape in shapes]
        result, failure, doubts = _attempt(partial(trace, refined), active)
        if (
            not merges
            and len(active.sites) > 1
            and (failure or not all(active.is_about_inputs(x.size) for x in doubts))
        ):
            merges, least, active.new_least = True, {}, {}
        elif not (active.facts or active.new_least):
            active.facts = _guesses(refinement) or (_as_in_example(doubts, active) if failure else [])
            if not (active.facts or failure):
                _check_ranges(refinement)
                return cast(Result, result)
            if failure and Refinement(symbols, facts + active.facts) == refinement:
                raise failure
        before, refinement = refinement, Refinement(symbols, facts := facts + active.facts)
        is_progress = refinement != before or bool(active.new_least) or merges != (active.numbers is not None)
        least, may_assume = least | active.new_least, is_progress and turn < _MOST_TRACES
    raise failure or ShapeError("The sizes of this model cannot be told apart from each other. Fix some of them.")


def _attempt(trace: Callable[[], Result], active: Inquiry) -> tuple[Result | None, Exception | None, list[Doubt]]:
    doubts: list[Doubt] = []
    tokens = inquiry.set(active), dims.doubts.set(doubts)
    try:
        return trace(), None, doubts
    except Exception as error:  # what follows an assumption may fail in any way, until that is built in
        return None, error, doubts
    finally:
        inquiry.reset(tokens[0])
        dims.doubts.reset(tokens[1])


def _guesses(refinement: Refinement) -> list[Fact]:
    unstated = [symbol for symbol in refinement.originals.values() if isinstance(symbol, Unstated)]
    guessed = [Fact(symbol.dim - symbol.guess, is_equality=True) for symbol in unstated if symbol.guess is not None]
    if unstated and not guessed:
        raise UnstatedError(*unstated)
    return guessed


def _as_in_example(doubts: Sequence[Doubt], active: Inquiry) -> list[Fact]:
    """Each doubt, settled in the way in which the call at hand settles it."""
    facts = []
    for size, question in dict.fromkeys(doubts):
        if active.is_about_inputs(size) and (at := examples(size)) is not None:
            value = dims.value_at(size, at)
            if question == "value" or (question, value) == ("zero", 0):
                facts.append(Fact(size - value, is_equality=True))
            else:
                facts.append(Fact(-size - 1 if value < 0 else size - (question == "zero")))
    return [*map(active.original, facts)]


def _check_ranges(refinement: Refinement) -> None:
    """Tells the user who chose a range that the model does not take all of it."""
    for symbol, size in refinement.sizes.items():
        (low, high), asked = dims.bounds(size), dims.bounds(symbol.dim)
        if symbol.example is not None or isinstance(symbol, OpenSize) or (low, high) == asked:
            continue
        if low == high:
            raise ShapeError(f"The model needs {symbol} to be {low}, so it cannot have a range. Give it that size.")
        if symbol in refinement.originals.values() and (low > asked[0] or high < asked[1]):
            _log.warning("Of %d..%d for %s, the model takes only %d..%d.", *asked, symbol, low, high)
