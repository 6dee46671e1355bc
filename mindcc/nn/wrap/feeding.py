"""Cells that take their inputs from a dataset."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import scope
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.dataset.feed import QUEUES, as_tensors
from mindcc.ir.errors import ArgumentError, UnsupportedError


class GetNextSingleOp(Cell):
    """Each call gives the next batch of a `DatasetHelper`, which is `dataset.__transfer_dataset__.queue_name`'s."""

    def __init__(self, dataset_types: Sequence[Any], dataset_shapes: Sequence[Any], queue_name: str) -> None:
        super().__init__()
        if queue_name not in QUEUES:
            raise ArgumentError(f"No dataset has the queue {queue_name!r}. Make a DatasetHelper for it first.")
        self.__feed = QUEUES[queue_name]

    def __call__(self) -> tuple[Tensor, ...]:
        if scope.is_compiling():
            raise UnsupportedError("Compiled code cannot take a batch. Call GetNextSingleOp outside, or use data_sink.")
        return tuple(as_tensors(next(self.__feed.take(1))))


class VirtualDatasetCellTriple(Cell):
    """Calls `backbone` with three inputs. Each rank has its own batch anyway."""

    def __init__(self, backbone: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone

    def construct(self, a: Tensor, b: Tensor, c: Tensor) -> Any:
        return self._backbone(a, b, c)
