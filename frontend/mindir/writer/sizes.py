"""Sizes that are known only at run time, as arithmetic on MindSpore's host numbers."""

from collections.abc import Callable
from functools import partial, reduce

from mindcc.frontend.mindir.writer.dialect import type_id
from mindcc.frontend.mindir.writer.nodes import Function, Name
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.given_sizes import Reading
from mindcc.ir.value import Type

SIZE_TYPE = Type(dtypes.int64, ())
_FUNCTIONS = {"//": "ScalarFloorDiv", "%": "ScalarMod"}


class Sizes:
    """The sizes within one function. Nodes are added only for those that are asked for."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.sources: dict[Symbol, Callable[[], Name]] = {}

    def take_from_axis(self, tensor: Name, reading: Reading) -> None:
        self.sources[reading.symbol] = partial(self._solve, tensor, reading)

    def take_from_tensor(self, symbol: Symbol, tensor: Callable[[], Name]) -> None:
        self.sources[symbol] = lambda: self.function.op("TensorToScalar", tensor())

    def number(self, size: Dim) -> Name | int:
        if isinstance(size, int):
            return size
        return reduce(partial(self.function.op, "ScalarAdd"), [self._term(*term) for term in size.terms])

    def tensor(self, size: Dim) -> Name:
        return self.function.op("ScalarToTensor", self.number(size), type_id(dtypes.int64), declared=SIZE_TYPE)

    def _term(self, atoms: dims.Monomial, factor: int) -> Name | int:
        factors: list[Name | int] = [*map(self._atom, atoms), *([factor] if factor != 1 or not atoms else [])]
        return reduce(partial(self.function.op, "ScalarMul"), factors)

    def _atom(self, atom: dims.Atom) -> Name:
        if isinstance(atom, Symbol):
            if atom not in self.sources:
                raise UnsupportedError(
                    f"The size {atom} is not the length of any input's axis, so it cannot be written."
                )
            return self.sources[atom]()
        if atom.kind in _FUNCTIONS:
            return self.function.op(_FUNCTIONS[atom.kind], self.number(atom.left), self.number(atom.right))
        least = self.function.op("Minimum", self.tensor(atom.left), self.tensor(atom.right), declared=SIZE_TYPE)
        return self.function.op("TensorToScalar", least)

    def _solve(self, tensor: Name, reading: Reading) -> Name:
        size = self.function.op("TupleGetItem", self.function.op("Shape", tensor), reading.axis)
        size = self.function.op("ScalarSub", size, self.number(reading.rest)) if reading.rest != 0 else size
        return self.function.op("ScalarFloorDiv", size, reading.slope) if reading.slope != 1 else size
