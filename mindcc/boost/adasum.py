"""adasum: each server takes a step of its own. Where their changes are orthogonal they add up, and where equal, not."""

from collections.abc import Sequence

from mindcc._parallel import context
from mindcc._tensor.exchanging import among
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training.updates import read, write
from mindcc.boost.regrouping import OptimizerWrapper
from mindcc.ir import ops
from mindcc.ir.errors import SettingError, UnsupportedError
from mindcc.ir.formulas.exchanges import fused
from mindcc.ir.value import Value

_TINY = 1e-12


class AdaSummed(OptimizerWrapper):
    """A server is `device_number` consecutive ranks, over which the gradients are reduced as usual."""

    def __init__(self, optimizer: Cell, device_number: int) -> None:
        super().__init__(optimizer)
        if context.stages() > 1 or context.setting("enable_parallel_optimizer"):
            raise UnsupportedError("adasum works with neither pipeline_stages nor enable_parallel_optimizer.")
        servers, rest = divmod(context.size(), device_number)
        if rest or servers & (servers - 1):
            raise SettingError(
                f"adasum needs 2, 4, 8... servers, but {context.size()} ranks are {context.size() / device_number:g} "
                f"of {device_number}. Set `common.device_number`."
            )
        server, place = divmod(context.rank(), device_number)
        self.server = range(server * device_number, (server + 1) * device_number)
        partners = (server ^ (1 << level) for level in range(servers.bit_length() - 1))
        self.__pairs = [sorted(x * device_number + place for x in (server, partner)) for partner in partners]

    def construct(self, gradients: Sequence[Tensor]) -> None:
        before = [read(weight) for weight in self.parameters]
        self.optimizer(gradients)
        changes = [read(weight) - old for weight, old in zip(self.parameters, before, strict=True)]
        for level, pair in enumerate(self.__pairs):
            with among(pair, "adasum", level) as group:
                changes = [_combined(both, level) for both in fused(group.all_gather, changes)]
        for weight, old, change in zip(self.parameters, before, changes, strict=True):
            write(weight, old + change)


def _combined(both: Value, level: int) -> Value:
    """MindSpore halves a tensor at each level of the tree, and averages one that it cannot halve any more."""
    a, b = (ops.squeeze(ops.narrow(both, 0, at, 1), 0) for at in range(2))
    if a.size % (2 << level) != 0:
        return (a + b) / 2
    ab, aa, bb = (ops.sum(x * y) + _TINY for x, y in ((a, b), (a, a), (b, b)))
    return a * (1 - ab / (aa * 2)) + b * (1 - ab / (bb * 2))
