"""A digest that is equal for graphs that compute the same in the same way, whichever process traced them."""

import hashlib

import numpy as np

from mindcc.ir import dims
from mindcc.ir.errors import Fault
from mindcc.ir.graph import Graph
from mindcc.ir.operator import compact
from mindcc.ir.value import Value


def fingerprint(graph: Graph) -> str:
    """It leaves out the names of layers, the words of faults, and the initial state."""
    return _Digester().graph(graph)


class _Digester:
    def __init__(self) -> None:
        self.symbols: dict[dims.Symbol, int] = {}
        self.faults: dict[Fault, int] = {}

    def graph(self, graph: Graph) -> str:
        digest = hashlib.sha256()
        numbers: dict[Value, int] = {}
        for value in (*graph.parameters, *graph.values):
            numbers.setdefault(value, len(numbers))
            settings = self.setting((value.dtype, value.shape, *value.attrs.items()))
            digest.update(repr((value.op.name, [numbers[arg] for arg in value.args], settings)).encode())
            if value.data is not None:
                stored = compact(value.data)
                digest.update(repr(stored.shape).encode())
                digest.update(np.ascontiguousarray(stored).reshape(-1).view(np.uint8).data)
        measured = self.setting(tuple(symbol for symbol, _ in graph.sizes))
        digest.update(repr((len(graph.inputs), measured, [numbers[root] for root in graph.roots])).encode())
        return digest.hexdigest()

    def setting(self, setting: object) -> object:
        match setting:
            case tuple():
                return [self.setting(part) for part in setting]
            case Graph():
                return self.graph(setting)
            case dims.Formula():
                return "sum", self.setting(setting.terms)
            case dims.Function():
                return self.setting((setting.kind, setting.left, setting.right))
            case dims.Symbol():
                number = self.symbols.setdefault(setting, len(self.symbols))
                return "symbol", number, setting.name, setting.low, self.setting(setting.high), tuple(setting.steps)
            case Fault():
                return "fault", self.faults.setdefault(setting, len(self.faults))
        return setting
