"""Sizes as text: the formulas that users and files write, and those that we store."""

import ast
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape, Steps, Symbol
from mindcc.ir.given_sizes import symbols_in

_MOST_TERMS = 256
_OPERATORS: dict[type, Callable[[Dim, Dim], Dim]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}


def parse(text: str, size_of: Callable[[str], Dim]) -> Dim | None:
    """Whole numbers, names, `+ - * // %` and `min`. None for any other text."""

    def size(node: ast.expr) -> Dim:
        match node:
            case ast.Constant(int(number)) if not isinstance(number, bool) and number < 10**18:
                return number
            case ast.Name(name):
                return size_of(name)
            case ast.UnaryOp(ast.USub(), operand):
                return -size(operand)
            case ast.Call(ast.Name("min"), [left, right], []):
                return dims.minimum(size(left), size(right))
            case ast.BinOp(left, kind, right) if type(kind) in _OPERATORS:
                result = _OPERATORS[type(kind)](size(left), size(right))
                if len(dims.terms(result)) <= _MOST_TERMS:
                    return result
        raise SyntaxError

    try:
        return size(ast.parse(text.strip().replace("\0", "?"), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError, ZeroDivisionError, UnicodeError):
        return None


def names_in(text: str) -> list[str]:
    """Those of a formula; none if `text` is no formula."""
    found: dict[str, Dim] = {}
    formula = parse(text, lambda name: found.setdefault(name, Symbol(name, 1, dims.LONGEST_TABLE**2).dim))
    return [] if formula is None else list(found)


def encode(shapes: Sequence[Shape]) -> dict[str, Any]:
    """As JSON can hold them. A bound on which no shape depends is stored as a number."""
    symbols = sorted(symbols_in(shapes), key=lambda symbol: symbol.serial)
    short = {x: x.but(name=f"s{at}").dim for at, x in enumerate(symbols)}

    def text(size: Dim) -> int | str:
        return size if isinstance(size, int) else str(dims.substitute(size, short))

    highs = [text(x.high) if dims.symbols(x.high) <= short.keys() else dims.upper(x.high) for x in symbols]
    return {
        "symbols": [[x.name, x.low, high, *x.steps] for x, high in zip(symbols, highs, strict=True)],
        "shapes": [[*map(text, shape)] for shape in shapes],
    }


def decode(record: Mapping[str, Any]) -> list[Shape]:
    """Raises a `ValueError`, a `TypeError` or a `KeyError` for what `encode` cannot have given."""
    known: dict[str, Dim] = {}

    def size(text: int | str) -> Dim:
        if (found := text if isinstance(text, int) else parse(str(text), known.__getitem__)) is None:
            raise ValueError(text)
        return found

    for at, (name, low, high, *steps) in enumerate(record["symbols"]):
        known[f"s{at}"] = Symbol(str(name), int(low), size(high), steps=Steps(*map(int, steps))).dim
    return [tuple(map(size, shape)) for shape in record["shapes"]]
