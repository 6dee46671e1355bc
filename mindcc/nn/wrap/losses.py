"""A network together with its loss."""

from collections.abc import Callable
from typing import Any

from mindcc._tensor import settings as check
from mindcc._tracing.cell import Cell, cast_floats
from mindcc._tracing.tape import traceable
from mindcc.ir import dtypes


class WithLossCell(Cell):
    """`loss_fn(backbone(data), label)`."""

    def __init__(self, backbone: Callable[..., Any], loss_fn: Callable[..., Any]) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self._loss_fn = backbone, loss_fn

    @property
    def backbone_network(self) -> Any:
        """The network without its loss."""
        return self._backbone

    def construct(self, data: Any, label: Any) -> Any:
        return traceable(self._loss_fn)(traceable(self._backbone)(data), label)


class WithFloat32LossCell(WithLossCell):
    """For a backbone in mixed precision."""

    def construct(self, data: Any, label: Any) -> Any:
        return traceable(self._loss_fn)(*cast_floats((traceable(self._backbone)(data), label), dtypes.float32))


class WithEvalCell(Cell):
    """Returns the loss, the network's outputs and the label. `add_cast_fp32` casts the last two first, if floats."""

    def __init__(self, network: Callable[..., Any], loss_fn: Callable[..., Any], add_cast_fp32: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self._network, self._loss_fn = network, loss_fn
        self.add_cast_fp32 = check.flag("add_cast_fp32", add_cast_fp32)

    def construct(self, data: Any, label: Any) -> tuple[Any, Any, Any]:
        outputs = traceable(self._network)(data)
        if self.add_cast_fp32:
            outputs, label = cast_floats((outputs, label), dtypes.float32)
        return traceable(self._loss_fn)(outputs, label), outputs, label
