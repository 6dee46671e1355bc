"""`build_train_network`: a network, a loss, an optimizer, a precision and a loss scale as one step."""

from collections.abc import Callable
from typing import Any

from mindcc.frontend.core.cell import Cell
from mindcc.frontend.core.dtype import bfloat16, float16, float32
from mindcc.ir.errors import SettingError
from mindcc.train import _settings as check
from mindcc.train._amp.levels import LEVELS, auto_mixed_precision
from mindcc.train._scaling.managers import DynamicLossScaleManager, LossScaleManager
from mindcc.train._wrappers.losses import WithFloat32LossCell, WithLossCell
from mindcc.train._wrappers.steps import TrainOneStepCell, TrainOneStepWithLossScaleCell


def build_train_network(
    network: Cell,
    optimizer: Cell,
    loss_fn: Callable[..., Any] | None = None,
    level: str = "O0",
    boost_level: str = "O0",
    **kwargs: Any,
) -> TrainOneStepCell:
    """The step, in training mode. Without `loss_fn`, the network must return its loss.

    `cast_model_type`, `keep_batchnorm_fp32` and `loss_scale_manager` override what the level implies.
    """
    check.instance("network", network, Cell)
    check.choice("level", level, LEVELS)
    check.only("boost_level", boost_level, "O0")
    options: dict[str, Any] = {
        "cast_model_type": float16 if level in ("O2", "O3") else float32,
        "keep_batchnorm_fp32": level == "O2",
        "loss_scale_manager": DynamicLossScaleManager() if level == "O2" else None,
    }
    if unknown := kwargs.keys() - options:
        raise SettingError(f"build_train_network has no option {min(unknown)!r}. It has {', '.join(options)}.")
    dtype, keeps_norms, manager = (options | kwargs).values()
    check.flag("keep_batchnorm_fp32", keeps_norms)
    manager = None if manager is None else check.instance("loss_scale_manager", manager, LossScaleManager)

    if check.choice("cast_model_type", dtype, (float16, bfloat16, float32)) is not float32:
        network = auto_mixed_precision(network, "O2" if keeps_norms else "O3", dtype)
    elif level in ("O1", "auto"):
        network = auto_mixed_precision(network, level)
    if loss_fn is not None:
        network = (WithLossCell if level in ("O0", "O1") else WithFloat32LossCell)(network, loss_fn)
    if manager and (update_cell := manager.get_update_cell()) is not None:
        return TrainOneStepWithLossScaleCell(network, optimizer, update_cell).set_train()
    return TrainOneStepCell(network, optimizer, manager.get_loss_scale() if manager else None).set_train()
