"""Optimizer state in shards: each rank has the state of some rows of a weight, updates those, and hands them round."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from mindcc._parallel import context
from mindcc._tensor.exchanging import among
from mindcc._tensor.parameter import Parameter
from mindcc._training.updates import companion, write
from mindcc.ir import ops
from mindcc.ir.formulas.exchanges import fused
from mindcc.ir.value import Value


class Sharding:
    """It follows the settings as they were when the optimizer was made."""

    def __init__(self) -> None:
        self.ranks = tuple(context.replicas()) if context.setting("enable_parallel_optimizer") else (0,)
        self._least_bytes = 1024 * context.setting("parallel_optimizer_config")["parallel_optimizer_threshold"]

    def covers(self, weight: Parameter) -> bool:
        count = len(self.ranks)
        return count > 1 and weight.ndim > 0 and weight.shape[0] % count == 0 and weight.nbytes >= self._least_bytes

    def state(self, prefix: str, weight: Parameter, initial: float) -> Parameter:
        return companion(prefix, weight, initial, len(self.ranks) if self.covers(weight) else 1)

    def total(self, weight: Parameter, own: Value) -> Value:
        """A sum over all of `weight`, from that over this rank's rows."""
        if not self.covers(weight):
            return own
        with among(self.ranks, weight.name) as group:
            return group.all_reduce(own)

    @contextmanager
    def update(self) -> Iterator["Update"]:
        yield (update := Update(self))
        update.hand_round()


class Update:
    def __init__(self, sharding: Sharding) -> None:
        self._sharding = sharding
        self._rows: dict[Parameter, Value] = {}

    def own(self, weight: Parameter, whole: Value) -> Value:
        """This rank's part of a value that has the shape of `weight`."""
        if not self._sharding.covers(weight):
            return whole
        count = len(self._sharding.ranks)
        return ops.take(ops.reshape(whole, (count, whole.shape[0] // count, *whole.shape[1:])), self._position, 0)

    def write(self, weight: Parameter, own: Value) -> None:
        if self._sharding.covers(weight):
            self._rows[weight] = ops.cast(own, weight._typed.dtype)
        else:
            write(weight, own)

    def hand_round(self) -> None:
        if self._rows:
            with among(self._sharding.ranks, [weight.name for weight in self._rows]) as group:
                wholes = fused(group.all_gather, [*self._rows.values()])
            for weight, whole in zip(self._rows, wholes, strict=True):
                write(weight, whole)

    @cached_property
    def _position(self) -> Value:
        with among(self._sharding.ranks, "position") as group:
            return group.position()
