"""The iterator that users get from a dataset."""

from collections.abc import Callable, Iterator
from typing import Any, Self

from mindcc._tensor import settings as check
from mindcc._tensor.tensor import Tensor
from mindcc.dataset.chunks import Row
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError


class DatasetIterator:
    """After it has come to the end of a pass, it starts on the next."""

    def __init__(self, next_pass: Callable[[], Iterator[Row]], num_epochs: int, convert: Callable[[Row], Any]) -> None:
        self._next_pass, self._convert = next_pass, convert
        self._passes_left = -1 if num_epochs == -1 else check.whole("num_epochs", num_epochs)
        self._rows: Iterator[Row] | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._rows is None:
            if not self._passes_left:
                raise ArgumentError("This iterator has made all its passes. Raise num_epochs, or create another.")
            self._passes_left -= 1
            self._rows = self._next_pass()
        if (row := next(self._rows, None)) is None:
            self._rows = None
            raise StopIteration
        return self._convert(row)


def as_tensor(column: Array) -> Any:
    """Text stays an array, since tensors hold only numbers."""
    return Tensor(column) if column.dtype.kind not in "OSU" else column.copy()
