"""Any dataset, or any iterable of arrays, as the batches of a loop that can stop and go on at any step."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any
from weakref import WeakValueDictionary

from mindcc._tensor import settings as check
from mindcc._tensor.tensor import Tensor
from mindcc._training.updates import as_array
from mindcc.dataset.chunks import Row, as_tensor, holds_dicts
from mindcc.dataset.dataset import Dataset
from mindcc.ir.errors import ArgumentError


class Feed:
    """`seed`, `passes` and `taken` say where it stands: `taken` batches into the pass that follows `passes` others."""

    def __init__(self, dataset: Any, is_for_loss: bool = False) -> None:
        if not isinstance(dataset, Iterable) or isinstance(dataset, str | bytes | Mapping):
            raise ArgumentError(f"Expected a dataset or an iterable of batches, not a {type(dataset).__name__}.")
        self._dataset, self._is_for_loss = dataset, is_for_loss
        self.size = _length(dataset)
        self.move_to(dataset._mc_seed if isinstance(dataset, Dataset) else 0, 0, 0)

    def move_to(self, seed: int, passes: int, taken: int) -> None:
        self.seed, self.passes, self.taken = seed, passes, taken
        self._batches: Iterator[Row] | None = None

    def rest_of_pass(self) -> Iterator[Row]:
        if self._batches is None:
            self._batches = islice(self._open(), self.taken, None)
        for batch in self._batches:
            if self._is_for_loss and len(batch) != 2:
                raise ArgumentError(
                    f"With a loss_fn, a batch must be the data and the label, but this one has {len(batch)} columns. "
                    "Choose two with project(), or compute the loss in the network."
                )
            self.taken += 1
            yield batch
        if not self.taken:
            raise ArgumentError(
                "The dataset gave no batch. With drop_remainder it needs a whole one; "
                "and a generator is used up by one epoch, so pass a list or a GeneratorDataset."
            )
        self.move_to(self.seed, self.passes + 1, 0)

    def take(self, count: int) -> Iterator[Row]:
        """The next `count` batches, from as many passes as that needs."""
        while count:
            for batch in islice(self.rest_of_pass(), count):
                count -= 1
                yield batch

    def epoch(self, steps: int = -1) -> Iterator[Row]:
        """So many batches; or, for -1, those up to the end of the pass."""
        return self.rest_of_pass() if steps == -1 else self.take(steps)

    def _open(self) -> Iterator[Row]:
        if not isinstance(self._dataset, Dataset):
            return map(_as_row, self._dataset)
        rows = self._dataset._mc_rows(self.seed, self.passes)
        return islice(rows, self.size) if self._dataset.get_repeat_count() < 0 else rows


QUEUES: WeakValueDictionary[str, Feed] = WeakValueDictionary()
"""The feed of each `DatasetHelper`, by the name under which MindSpore's scripts look for its device's queue."""


def as_tensors(batch: Row) -> list[Tensor]:
    return [as_tensor(column) if holds_dicts(column) else Tensor(column) for column in batch]


def _as_row(batch: Any) -> Row:
    columns = batch.values() if isinstance(batch, Mapping) else check.as_list(batch)
    return tuple([Tensor(as_array(x) if hasattr(x, "__array__") else x)._array() for x in columns])


def _length(dataset: Any) -> int | None:
    if isinstance(dataset, Dataset):
        return len(dataset)
    try:
        return len(dataset)
    except TypeError:
        return None
