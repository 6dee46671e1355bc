"""The constants of a model, each stored once however many of its schedules read it."""

from collections import defaultdict

import numpy as np

from mindcc.codegen.buffers import Buffer
from mindcc.ir.dtypes import Array
from mindcc.ir.value import Type, Value


class Constants:
    def __init__(self) -> None:
        self._buffers: dict[Value, Buffer] = {}
        self._earlier: defaultdict[Type, list[Value]] = defaultdict(list)

    def buffer(self, value: Value) -> Buffer:
        assert value.data is not None
        if value not in self._buffers:
            twin = next((x for x in self._earlier.get(value.type, ()) if _are_same(x.data, value.data)), None)
            self._buffers[value] = self._buffers[twin] if twin else Buffer.of_constant(value.data)
        return self._buffers[value]

    def begin_another_graph(self) -> None:
        """It has folded and packed the same weights again, so from here on the elements are compared."""
        for value in self._buffers:
            self._earlier[value.type].append(value)


def _are_same(a: Array | None, b: Array) -> bool:
    assert a is not None
    if [*map(bool, a.strides)] != [*map(bool, b.strides)]:
        return False
    if (a.ctypes.data, a.strides) == (b.ctypes.data, b.strides):
        return True
    a, b = (x.view(f"u{x.itemsize}") for x in (a, b))
    return np.array_equal(a.flat[:64], b.flat[:64]) and np.array_equal(a, b)
