"""Networks and models for the optimizer `nn.thor`."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from mindcc._tracing.cell import Cell
from mindcc.amp.levels import Level
from mindcc.ir.errors import ArgumentError
from mindcc.nn.metrics import Metric
from mindcc.nn.optim import curvature
from mindcc.nn.wrap.loss_scale import LossScaleManager
from mindcc.train.model import Model

__all__ = ["ConvertModelUtils", "ConvertNetUtils"]


class ConvertNetUtils:
    """Prepares networks. `nn.thor` does so by itself."""

    def convert_to_thor_net(self, net: Cell) -> None:
        """Makes the dense layers and plain convolutions of `net` measure their curvature while they train."""
        curvature.convert(net)


class ConvertModelUtils:
    """Prepares models."""

    @staticmethod
    def convert_to_thor_model(
        model: Model,
        network: Cell,
        loss_fn: Callable[..., Any] | None = None,
        optimizer: Cell | None = None,
        metrics: Collection[str] | Mapping[str, Metric] | None = None,
        amp_level: Level = "O0",
        loss_scale_manager: LossScaleManager | None = None,
        keep_batchnorm_fp32: bool = False,
    ) -> Model:
        """A `Model` of these parts if `optimizer` comes from `nn.thor`, and else `model` itself."""
        if not isinstance(optimizer, curvature._Thor):
            return model
        if loss_scale_manager and loss_scale_manager.get_drop_overflow_update():
            raise ArgumentError("THOR must know the loss scale. Give it that of a FixedLossScaleManager(scale, False).")
        options = {"loss_scale_manager": loss_scale_manager} if loss_scale_manager else {}
        options |= {"keep_batchnorm_fp32": keep_batchnorm_fp32} if amp_level != "O0" else {}  # type: ignore[dict-item]
        return Model(network, loss_fn, optimizer, metrics, amp_level=amp_level, **options)  # type: ignore[arg-type]
