"""Sums gradients over the ranks, in buckets that travel while the backward pass goes on."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from mindcc._parallel import context, placement
from mindcc._parallel.aligning import align
from mindcc._tensor import places
from mindcc._tensor import settings as check
from mindcc._tensor.exchanging import TURN, among
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training import scaling as rules
from mindcc._training.rules import checked_weights, gradient_values
from mindcc._training.updates import read, write
from mindcc.communication import management as groups
from mindcc.ir import ops
from mindcc.ir.formulas.arithmetic import scaled
from mindcc.ir.formulas.exchanges import fused
from mindcc.ir.ops.markers import opaque
from mindcc.ir.value import Value

# Left to itself it makes a few buckets: enough to start early, but none so small that latency counts.
_BUCKETS, _LEAST_BYTES, _MOST_BYTES = 4, 128 << 10, 32 << 20


class Reducer(Cell):
    """Takes a gradient for each of `weights`, and returns their sums over `ranks`, times `factor`."""

    def __init__(
        self, weights: Sequence[Parameter], ranks: Sequence[int], factor: float, cuts: Sequence[int] | None = None
    ) -> None:
        super().__init__(auto_prefix=False)
        vars(self)["_mc_weights"] = tuple(weights)  # they are the network's
        self.__ranks, self.__factor = tuple(ranks), factor
        align(weights, ranks)
        for weight in weights:
            weight._peers = self.__ranks
        edges = sorted({0, *(min(cut, len(weights)) for cut in cuts or _cuts(weights)), len(weights)})
        self.__buckets = [range(start, end) for start, end in pairwise(edges)]

    def construct(self, grads: Sequence[Tensor], first: int = 0) -> tuple[Tensor, ...]:
        """The gradients, reduced over the ranks. Those before `first` are not sent."""
        values = gradient_values(grads, self._mc_weights)
        if len(self.__ranks) > 1:
            sums = dict(self._mc_sums(values, first))
            # Nothing waits for a bucket before the last is on its way.
            values = [opaque(sums[at], TURN._value) if at in sums else x for at, x in enumerate(values)]
        pairs = zip(values, grads, strict=True)
        return tuple(Tensor._of(ops.cast(scaled(x, self.__factor), grad._typed.dtype)) for x, grad in pairs)

    def _mc_sums(self, gradients: Sequence[Value], first: int) -> Iterator[tuple[int, Value]]:
        """The last layers' gradients are ready first."""
        for bucket in reversed(self.__buckets):
            members = [at for at in bucket if at >= first and not placement.is_elsewhere(self._mc_weights[at])]
            with among(self.__ranks, [(self._mc_weights[at].name, gradients[at].shape) for at in members]) as group:
                sums = fused(group.all_reduce, [gradients[at] for at in members])
            yield from zip(members, sums, strict=True)


class DistributedGradReducer(Reducer):
    """Sums the gradients of `parameters` over `group`. With `mean`, it divides them by `degree`, the group's size.

    With pipeline stages, the default group is this rank's stage. A `fusion_type` of 0 sends each gradient by itself.
    """

    def __init__(
        self,
        parameters: Sequence[Parameter],
        mean: bool | None = None,
        degree: int | None = None,
        fusion_type: int = 1,
        group: str = groups.WORLD,
    ) -> None:
        weights, is_default = checked_weights(parameters), group == groups.WORLD and context.is_parallel()
        ranks = context.replicas() if is_default else groups.get_process_group_ranks(group)
        self.mean = check.flag("mean", context.setting("gradients_mean") if mean is None else mean)
        self.degree = len(ranks) if degree is None else check.whole("degree", degree)
        cuts = None if check.whole("fusion_type", fusion_type, 0) else range(len(weights))
        super().__init__(weights, ranks, 1 / self.degree if self.mean else 1, cuts)


class PipelineGradReducer(Reducer):
    """Sums or averages the gradients of a `PipelineCell` over the ranks of a stage, and divides by `scale_sense`."""

    def __init__(self, parameters: Sequence[Parameter], scale_sense: float = 1.0, opt_shard: None = None) -> None:
        check.only("opt_shard", opt_shard, None)
        ranks = context.replicas()
        super().__init__(
            checked_weights(parameters), ranks, share(ranks) / check.finite_positive("scale_sense", scale_sense)
        )


def share(ranks: Sequence[int]) -> float:
    return 1 / len(ranks) if context.setting("gradients_mean") else 1


def average(statistics: Sequence[Parameter]) -> None:
    """Replaces each by its mean over the replicas."""
    ranks = context.replicas()
    with among(ranks, [x.name for x in statistics]) as group:
        sums = fused(group.all_reduce, [read(x) for x in statistics])
    for statistic, total in zip(statistics, sums, strict=True):
        write(statistic, total / len(ranks))


def on_any_rank(flags: Value) -> Value:
    with among(context.everyone(), "verdict") as group:
        return group.all_reduce(flags, "maximum")


def all_finite(inputs: Any) -> Tensor:
    """Whether no element of the tensors in `inputs` is infinite or NaN, as a boolean scalar.

    Several ranks ask together about a sequence, which is their gradients, and all get the answer for all of them.
    """
    own = rules.all_finite(inputs)
    if isinstance(inputs, Tensor) or not places.find() or places.is_within_pipeline.get():
        return own
    return Tensor._of(~on_any_rank(~own._value))


def _cuts(weights: Sequence[Parameter]) -> Sequence[int]:
    fusion = context.setting("comm_fusion")
    mode, config = (fusion.get("allreduce", {}).get(key) for key in ("mode", "config"))
    if not fusion.get("openstate", True):
        return range(len(weights))
    if chosen := config if mode == "index" else context.setting("all_reduce_fusion_config"):
        return list(chosen)
    sizes = [0 if placement.is_elsewhere(weight) else weight.nbytes for weight in weights]
    limit = config * 2**20 if mode == "size" else min(max(sum(sizes) // _BUCKETS, _LEAST_BYTES), _MOST_BYTES)
    cuts, filled = [], 0
    for at in reversed(range(len(weights))):
        if (filled := filled + sizes[at]) >= limit:
            cuts.append(at)
            filled = 0
    return cuts
