"""A queue of tensors that compiled code can fill and empty."""

from collections.abc import Sequence

from mindcc._tensor import settings
from mindcc._tensor.blame import blamed
from mindcc._tensor.control import insist
from mindcc._tensor.dtype import DTypeLike, int64
from mindcc._tensor.parameter import Parameter, ParameterTuple
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, Fault
from mindcc.ir.formulas.checks import check_shape
from mindcc.ir.formulas.indexing import scatter_or_drop
from mindcc.ir.operator import check_dtype
from mindcc.ir.ops.markers import stop_gradient
from mindcc.ops import functional as F

__all__ = ["TensorsQueue"]


class TensorsQueue(Cell):
    """First in, first out, for up to `size` elements. Each is a tuple of tensors of `shapes`, and has no gradient.

    It is a ring of parameters, and so the state of any graph that uses it. A `put` or a `pop` that cannot be done
    is an error.
    """

    _mc_lives_in_tensors = True  # so it may change under a tensor condition

    def __init__(self, dtype: DTypeLike, shapes: Sequence[Sequence[int]], size: int = 0, name: str = "TQ") -> None:
        super().__init__()
        self.__capacity = settings.whole("size", size)
        if not shapes or not all(isinstance(shape, tuple | list) for shape in shapes):
            raise ArgumentError(f"`shapes` must hold a shape for each tensor of an element, not {shapes!r}.")
        self._mc_rings = ParameterTuple(
            Parameter(F.zeros((size, *shape), dtype), f"{name}.ring{at}", False) for at, shape in enumerate(shapes)
        )
        self._mc_first, self._mc_count, self._mc_room = (
            Parameter(Tensor(start, int64), f"{name}.{label}", False)
            for label, start in (("first", 0), ("count", 0), ("room", size))
        )
        self.__name = name

    def put(self, element: Sequence[Tensor]) -> bool:
        """Adds `element` at the end, and returns True."""
        if not isinstance(element, tuple | list) or len(element) != len(self._mc_rings):
            raise blamed(ArgumentError(f"An element of this queue is a tuple of {len(self._mc_rings)} tensors."))
        values = [stop_gradient(Tensor(member)._value) for member in element]
        for ring, value in zip(self._mc_rings, values, strict=True):
            check_dtype("A queue", dtypes.ALL, ring._value, value)
            check_shape("A tensor for this queue", value, ring.shape[1:])
        count = self._mc_count._value
        insist(count < self._mc_room._value, self.__fault("is full or closed"))
        place = ops.fmod(self._mc_first._value + count, self.__capacity)
        for ring, value in zip(self._mc_rings, values, strict=True):
            ring._write(scatter_or_drop(ring._value, place, value, 0))
        self._mc_count._write(count + 1)
        return True

    def get(self) -> tuple[Tensor, ...]:
        """The oldest element, which stays."""
        insist(self._mc_count._value > 0, self.__fault("is empty"))
        return tuple(Tensor._of(ops.take(ring._value, self._mc_first._value, 0)) for ring in self._mc_rings)

    def pop(self) -> tuple[Tensor, ...]:
        """Removes the oldest element, and returns it."""
        element = self.get()
        self._mc_first._write(ops.fmod(self._mc_first._value + 1, self.__capacity))
        self._mc_count._write(self._mc_count._value - 1)
        return element

    def __fault(self, problem: str) -> Fault:
        return Fault("queue", f"The queue {self.__name!r} {problem}. Look at its size() first.")

    def size(self) -> Tensor:
        """How many elements it holds, as an int64 scalar."""
        return self._mc_count.value()

    def clear(self) -> bool:
        """Empties it, and returns True."""
        self._mc_count._write(ops.scalar(0, dtypes.int64))
        return True

    def close(self) -> bool:
        """Empties it, and refuses further elements."""
        self._mc_room._write(ops.scalar(0, dtypes.int64))
        return self.clear()
