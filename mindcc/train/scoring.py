"""The metrics of an evaluation. Of a dataset in shards, every rank gets those of the whole."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from mindcc._parallel import context
from mindcc.communication.management import job
from mindcc.dataset.sources import exact_shards
from mindcc.ir.errors import ArgumentError
from mindcc.nn.metrics import Loss, Metric, _Summed
from mindcc.train.callback.base import loss_of


class Scoring:
    """`indexes` say which results of a batch are the loss, the prediction and the label."""

    def __init__(self, metrics: Mapping[str, Metric], indexes: Sequence[int] | None) -> None:
        self.metrics, self._indexes = metrics, indexes
        self.losses: list[float] = []  # of each batch, where that is known
        self._shard_counts: set[int] = set()
        self._kept: dict[str, list[Any]] = {name: [] for name, x in metrics.items() if not _is_summed(x)}
        for metric in metrics.values():
            metric.clear()

    @contextmanager
    def one_pass(self) -> Iterator[None]:
        """Around the loop over the batches."""
        opening = exact_shards.set(self._shard_counts if context.in_company() else None)
        try:
            yield
        finally:
            exact_shards.reset(opening)
        if self._is_shared():
            self._join()

    def update(self, outputs: Sequence[Any]) -> None:
        of_loss = of_others = outputs
        if self._indexes is not None:
            if max(self._indexes) >= len(outputs):
                raise ArgumentError(f"eval_indexes is {self._indexes}, but eval_network gave {len(outputs)} results.")
            loss, *of_others = (outputs[at] for at in self._indexes)
            of_loss = [loss]
            self.losses.append(loss_of(loss))
        for name, metric in self.metrics.items():
            metric.update(*(inputs := of_loss if isinstance(metric, Loss) else of_others))
            if name in self._kept and self._is_shared():
                self._kept[name].append(inputs)

    def _is_shared(self) -> bool:
        return bool(self._shard_counts) and len(context.replicas()) in self._shard_counts

    def _join(self) -> None:
        """Of a user's metric nothing is known but `update`, so that sees all ranks' batches again, in one order."""
        sums = {name: x._mc_sums for name, x in self.metrics.items() if isinstance(x, _Summed) and _is_summed(x)}
        everyones = job().from_each("joining of the metrics", (self.losses, sums, self._kept), context.replicas())
        self.losses = [loss for losses, _, _ in everyones for loss in losses]
        for name, metric in self.metrics.items():
            metric.clear()
            if isinstance(metric, _Summed) and name in sums:
                rows = [theirs[name] for _, theirs, _ in everyones if theirs[name]]
                metric._mc_sums = [sum(column) for column in zip(*rows, strict=True)]
            for inputs in (inputs for _, _, kept in everyones for inputs in kept.get(name, ())):
                metric.update(*inputs)


def _is_summed(metric: Metric) -> bool:
    return type(metric).update is _Summed.update
