"""`build_train_network`: a network, a loss, an optimizer, a precision and a loss scale as one step."""

from collections.abc import Callable
from typing import Any

from mindcc._tensor import settings as check
from mindcc._tensor.dtype import bfloat16, float16, float32
from mindcc._tracing.cell import Cell
from mindcc.amp.levels import LEVELS, Level, at_level
from mindcc.boost.auto import AutoBoost, is_boosted
from mindcc.boost.freezing import FreezeOpt
from mindcc.boost.group_scale import GroupLossScaleManager
from mindcc.boost.steps import BoostTrainOneStepCell, BoostTrainOneStepWithLossScaleCell
from mindcc.ir.errors import SettingError
from mindcc.nn.wrap.loss_scale import DynamicLossScaleManager, LossScaleManager
from mindcc.nn.wrap.losses import WithFloat32LossCell, WithLossCell
from mindcc.nn.wrap.steps import TrainOneStepCell, TrainOneStepWithLossScaleCell


def build_train_network(
    network: Cell,
    optimizer: Cell,
    loss_fn: Callable[..., Any] | None = None,
    level: Level = "O0",
    boost_level: str = "O0",
    **kwargs: Any,
) -> TrainOneStepCell:
    """The step, in training mode. Without `loss_fn`, the network must return its loss. It keeps its own precision.

    `cast_model_type`, `keep_batchnorm_fp32` and `loss_scale_manager` override what the level implies, and
    `boost_config_dict` what the `boost_level` does.

    O2 and O3 imply float16, and O2 also float32 batch norms and a `DynamicLossScaleManager`. The other levels imply
    float32 and no manager.
    """
    check.instance("network", network, Cell)
    check.choice("level", level, LEVELS)
    configuration = kwargs.pop("boost_config_dict", "")
    boost = AutoBoost(boost_level, configuration)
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
    if boost.boost_config["loss_scale_group"] and not isinstance(manager, GroupLossScaleManager):
        raise SettingError("`boost.loss_scale_group` needs a GroupLossScaleManager as the loss_scale_manager.")
    update_cell = manager.get_update_cell() if manager else None
    if manager:
        _check_unscaled_once(optimizer, manager.get_loss_scale() if update_cell is None else 1.0)
    if boost_level != "O0" or configuration:
        network, optimizer = boost.network_auto_process_train(network, optimizer)
    boosts = is_boosted(optimizer) or isinstance(optimizer, FreezeOpt) or isinstance(manager, GroupLossScaleManager)

    if check.choice("cast_model_type", dtype, (float16, bfloat16, float32)) is not float32:
        network = at_level(network, "O2" if keeps_norms else "O3", dtype)
    elif level in ("O1", "auto"):
        network = at_level(network, level)
    if loss_fn is not None:
        network = (WithLossCell if level in ("O0", "O1") else WithFloat32LossCell)(network, loss_fn)
    if update_cell is not None:
        scaled = BoostTrainOneStepWithLossScaleCell if boosts else TrainOneStepWithLossScaleCell
        return scaled(network, optimizer, update_cell).set_train()
    plain = BoostTrainOneStepCell if boosts else TrainOneStepCell
    return plain(network, optimizer, manager.get_loss_scale() if manager else None).set_train()


def _check_unscaled_once(optimizer: Cell, scale: float) -> None:
    """`scale` is what the step leaves in the gradients that the optimizer gets."""
    if (divisor := getattr(optimizer, "loss_scale", scale)) != scale:
        raise SettingError(
            f"The optimizer divides the gradients by its loss_scale of {divisor:g}, but the loss_scale_manager hands "
            f"them on at a scale of {scale:g}. Make those equal, or use drop_overflow_update=True and no loss_scale."
        )
