"""Prints scalar expressions as C statements, for one element or for one vector of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mindcc.codegen import c_syntax
from mindcc.codegen.indexing import counter, stride_along
from mindcc.codegen.scalar import spelling
from mindcc.codegen.scalar.expression import (
    Apply,
    Expression,
    Literal,
    Load,
    Position,
    Store,
    Variable,
    computed_in,
    nodes,
)
from mindcc.codegen.scalar.scope import Scope
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim, Symbol

_LONGEST_INLINE = 72


@dataclass(frozen=True)
class Lanes:
    """Vector code covers the `lanes` positions from `along` on, which is a multiple of `width`."""

    along: Symbol
    width: int

    def are_adjacent(self, offset: Dim) -> bool:
        if any(self.along in symbol.expression.symbols for symbol in computed_in(offset)):
            return False
        if (stride := stride_along(offset, self.along)) is not None:
            return stride == 1
        lane, vector = (
            counter("lane", self.width),
            dims.Position("vector", 0, dims.upper(self.along.high) // self.width),
        )
        return stride_along(dims.substitute(offset, {self.along: vector.dim * self.width + lane.dim}), lane) == 1

    def suit(self, node: Expression) -> bool:
        """Whether there is a vector form of `node`, given one of its arguments."""
        if self.along not in node.symbols or isinstance(node, Variable):
            return True
        if isinstance(node, Load):
            steady = node.guard is None or self.along not in node.guard.symbols
            return node.dtype in spelling.VECTOR_TYPES and steady and self.are_adjacent(node.offset)
        return isinstance(node, Apply) and spelling.has_vector_form(node.op, node.args[-1].dtype, node.dtype)

    def suit_store(self, store: Store) -> bool:
        return store.value.dtype in spelling.VECTOR_TYPES and self.are_adjacent(store.offset)


def print_value(scope: Scope, name: str, value: Expression, lanes: Lanes | None = None) -> str:
    """Statements that declare `name` as `value`."""
    printer = _VectorPrinter(scope, [value], lanes) if lanes else _Printer(scope, [value])
    text = printer.text(value)
    return "\n".join([*printer.lines, f"const {printer.type_of(value)} {name} = {text};"])


def print_stores(scope: Scope, stores: Sequence[Store], lanes: Lanes | None = None) -> str:
    """Statements that do all their loads before the first store, so that a kernel may work in place."""
    values = [store.value for store in stores]
    printer = _VectorPrinter(scope, values, lanes) if lanes else _Printer(scope, values)
    printer.store_all(stores)
    return "\n".join(printer.lines)


class _Printer:
    def __init__(self, scope: Scope, roots: Sequence[Expression], local: dict[Symbol, str] | None = None) -> None:
        self.scope, self.local = scope, local or {}
        self.uses = Counter([*roots, *(child for node in nodes(roots) for child in node.children)])
        self.names: dict[Expression, str] = {}
        self.lines: list[str] = []

    def type_of(self, node: Expression) -> str:
        return c_syntax.value_type(node.dtype)

    def text(self, node: Expression, named: bool = False) -> str:
        if node not in self.names:
            text = self.spell(node)
            if isinstance(node, Literal | Variable) or not (
                named or self.uses[node] > 1 or len(text) > _LONGEST_INLINE
            ):
                return text
            self.names[node] = self.declare(self.type_of(node), text)
        return self.names[node]

    def declare(self, type: str, text: str) -> str:
        name = self.scope.fresh("t")
        self.lines.append(f"const {type} {name} = {text};")
        return name

    def spell(self, node: Expression) -> str:
        match node:
            case Literal():
                return c_syntax.literal(node.number)
            case Variable():
                return node.name
            case Load():
                return self.guarded(node, spelling.loaded(self.element(node), node.dtype), "0")
            case Position():
                return self.offset(node.offset)
        assert isinstance(node, Apply)
        return spelling.scalar(node.op, [self.text(arg) for arg in node.args], node.args[-1].dtype, node.dtype)

    def offset(self, offset: Dim) -> str:
        for symbol in computed_in(offset):
            self.local[symbol] = self.text(symbol.expression, named=True)
        return self.scope.dim(offset, self.local)

    def element(self, load: Load) -> str:
        return f"{self.scope.pointer(load.buffer)}[{self.offset(load.offset)}]"

    def guarded(self, load: Load, text: str, zero: str) -> str:
        return f"{c_syntax.operand(self.text(load.guard))} ? {text} : {zero}" if load.guard else text

    def store_all(self, stores: Sequence[Store]) -> None:
        self.lines += [self.store(store, named=len(stores) > 1) for store in stores]

    def store(self, store: Store, named: bool) -> str:
        """The statement that stores; what it needs is already among the lines."""
        value = store.value
        if value.dtype in dtypes.HALVES and isinstance(value, Literal):
            text = _bits(value)
        elif value.dtype in dtypes.HALVES and isinstance(value, Load):
            text = self.declare("uint16_t", self.guarded(value, self.element(value), "0"))
        else:
            text = spelling.stored(self.text(value, named), value.dtype)
        return f"{self.scope.pointer(store.buffer, write=True)}[{self.offset(store.offset)}] = {text};"


class _VectorPrinter(_Printer):
    """Whatever has no vector form is computed lane by lane, so that any expression can be printed."""

    def __init__(self, scope: Scope, roots: Sequence[Expression], lanes: Lanes) -> None:
        super().__init__(scope, roots)
        self.lanes = lanes
        self.uniform = _Printer(scope, roots)
        self.uniform.lines = self.lines

    def type_of(self, node: Expression) -> str:
        return "vmask" if node.dtype == dtypes.bool_ else "vf32"

    def offset(self, offset: Dim) -> str:
        return self.uniform.offset(offset)

    def spell(self, node: Expression) -> str:
        if self.lanes.along not in node.symbols:
            return f"{'vmask_splat' if node.dtype == dtypes.bool_ else 'vsplat'}({self.uniform.text(node)})"
        if not self.lanes.suit(node):
            return self.by_lane(node)
        if isinstance(node, Load):
            zero = "vmask_splat(false)" if node.dtype == dtypes.bool_ else "vzero()"
            return self.uniform.guarded(
                node, f"{spelling.vector_access('load', node.dtype)}({self.start(node)}, lanes)", zero
            )
        if isinstance(node, Apply):
            return spelling.vector_rounded(node.op, self.apply(node), node.dtype)
        return super().spell(node)

    def start(self, load: Load) -> str:
        return _advance(self.scope.pointer(load.buffer), self.offset(load.offset))

    def apply(self, node: Apply) -> str:
        """By the cheapest vector function, and before any rounding to a half float."""
        for first, second in (node.args, node.args[::-1]) if len(node.args) == 2 else ():
            is_product = isinstance(first, Apply) and first.op == "multiply" and first.dtype == dtypes.float32
            if node.op == "add" and is_product and self.uses[first] == 1:
                return f"vfma({', '.join(self.text(arg) for arg in (*first.children, second))})"
            if node.op in ("maximum", "minimum") and isinstance(second, Literal) and not np.isnan(second.number):
                return f"{'vat_least' if node.op == 'maximum' else 'vat_most'}({self.text(first)}, {self.text(second)})"
        return spelling.vector(node.op, [self.text(arg) for arg in node.args], node.args[-1].dtype, node.dtype)

    def by_lane(self, node: Expression) -> str:
        name, printer = self.scope.fresh("t"), self.lane_printer([node])
        self.lines.append(f"float {name}[LANES] = {{0}};")
        printer.lines.append(f"{name}[lane] = {printer.text(node)};")
        self.lines += _lane_loop(printer.lines)
        return f"vne(vload({name}), vzero())" if node.dtype == dtypes.bool_ else f"vload({name})"

    def lane_printer(self, roots: Sequence[Expression]) -> _Printer:
        """A printer for one lane. It copies whatever has a vector form: computed anew, that would round otherwise."""
        printer = _Printer(self.scope, roots, {self.lanes.along: f"({self.scope.counters[self.lanes.along]} + lane)"})
        variables = [node for node in nodes(roots) if isinstance(node, Variable) and node.along]
        for node in dict.fromkeys([*self.nearest_vectors(roots), *variables]):
            text, name = self.text(node), self.scope.fresh("t")
            self.lines += [f"float {name}[LANES];", f"vstore({name}, {text});"]
            printer.names[node] = f"{name}[lane]"
        return printer

    def store_all(self, stores: Sequence[Store]) -> None:
        whole = [self.store(store, named=len(stores) > 1) for store in stores if self.lanes.suit_store(store)]
        scattered = [store for store in stores if not self.lanes.suit_store(store)]
        if scattered:
            values = [store.value for store in scattered]
            printer = self.lane_printer(values)
            printer.store_all(scattered)
            self.lines += _lane_loop(printer.lines)
        self.lines += whole

    def store(self, store: Store, named: bool) -> str:
        value, function = store.value, spelling.vector_access("store", store.value.dtype)
        is_lone = not named and self.lanes.along in value.symbols and self.lanes.suit(value)
        if value.dtype in dtypes.HALVES and isinstance(value, Literal):
            function, text = "vfill_halves", _bits(value)
        elif value.dtype in dtypes.HALVES and is_lone and isinstance(value, Load) and not value.guard:
            function, text = "vcopy_halves", self.start(value)
        else:  # the store rounds by itself
            text = self.apply(value) if is_lone and isinstance(value, Apply) else self.text(value, named)
        pointer = _advance(self.scope.pointer(store.buffer, write=True), self.offset(store.offset))
        return f"{function}({pointer}, {text}, lanes);"

    def nearest_vectors(self, roots: Sequence[Expression]) -> list[Expression]:
        """The topmost float parts of `roots` that have a vector form."""
        found: list[Expression] = []
        seen, pending = set(), list(roots)
        while pending:
            node = pending.pop()
            if node in seen or self.lanes.along not in node.symbols:
                continue
            seen.add(node)
            if isinstance(node, Apply) and dtypes.working(node.dtype) == dtypes.float32 and self.lanes.suit(node):
                found.append(node)
            else:
                pending += node.children
        return found


def _bits(half: Literal) -> str:
    """Half floats that are only moved are moved as bits, to keep a NaN's payload."""
    return f"{int(half.number.view(np.uint16)):#x}"


def _lane_loop(lines: Sequence[str]) -> list[str]:
    return ["for (mc_index lane = 0; lane < lanes; lane++) {", *(f"  {line}" for line in lines), "}"]


def _advance(pointer: str, offset: str) -> str:
    return pointer if offset == "0" else f"{pointer} + {f'({offset})' if '-' in offset else offset}"
