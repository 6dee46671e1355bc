"""The names within one kernel's C function."""

from collections import Counter
from collections.abc import Mapping

from mindcc.codegen import c_syntax
from mindcc.codegen.buffers import Buffer, Storage
from mindcc.codegen.indexing import counter
from mindcc.ir import dims
from mindcc.ir.dims import Dim, Symbol

_PREFIXES = {"weights": "w"}


class Scope:
    """Hands out names in order of first use, so that kernels which do the same work come out as the same text.

    The buffers and sizes that were named by the end are the function's parameters.
    """

    def __init__(self) -> None:
        self.counters: dict[Symbol, str] = {}
        self.sizes: dict[Symbol, str] = {}
        self.pointers: dict[tuple[Storage, Dim], tuple[str, Buffer]] = {}
        self.written: set[str] = set()
        self.largest = 0  # that any part of an index can become: many processors are far quicker with 32 bits
        self._counts: Counter[str] = Counter()

    def fresh(self, prefix: str) -> str:
        self._counts[prefix] += 1
        return f"{prefix}{self._counts[prefix] - 1}"

    def counter(self, name: str, extent: Dim) -> Symbol:
        """A variable that the template declares."""
        symbol, self.largest = counter(name, extent), max(self.largest, _magnitude(extent))
        self.counters[symbol] = name
        return symbol

    def pointer(self, buffer: Buffer, write: bool = False) -> str:
        key = buffer.storage, buffer.offset
        if key not in self.pointers:
            self.pointers[key] = self.fresh("y" if write else _PREFIXES.get(buffer.storage.space, "x")), buffer
        name = self.pointers[key][0]
        if write:
            self.written.add(name)
        return name

    def dim(self, dim: Dim, local: Mapping[Symbol, str] | None = None) -> str:
        """`dim` in C. Symbols that are neither counters nor in `local` are sizes of the graph."""
        names, self.largest = {**self.counters, **(local or {})}, max(self.largest, _magnitude(dim))
        for symbol in sorted(dims.symbols(dim) - names.keys() - self.sizes.keys(), key=lambda symbol: symbol.serial):
            self.sizes[symbol] = self.fresh("size")
        return c_syntax.format_dim(dim, self.sizes | names)

    def term(self, dim: Dim) -> str:
        """`dim` in C, safe to use as an operand."""
        return c_syntax.operand(self.dim(dim))


def _magnitude(dim: Dim) -> int:
    """A bound on every value that C meets on its way to `dim`."""
    total = 0
    for monomial, factor in dims.terms(dim):
        for atom in monomial:
            factor *= max(*map(abs, dims.bounds(dims.from_terms([((atom,), 1)]))), 1)
            if isinstance(atom, dims.Function):
                total += _magnitude(atom.left) + _magnitude(atom.right)
        total += abs(factor)
    return total
