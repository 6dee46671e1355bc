"""`AutoBoost`: applies the algorithms of a level and a configuration."""

from collections.abc import Mapping
from typing import Any

from mindcc._checkpoint.files import PathLike
from mindcc._parallel import context
from mindcc._tensor import settings as check
from mindcc._tracing.cell import Cell
from mindcc.boost import config
from mindcc.boost.accumulation import Accumulating
from mindcc.boost.adasum import AdaSummed
from mindcc.boost.dim_reduce import DimReduced
from mindcc.boost.freezing import GradientFreeze
from mindcc.boost.less_bn import LessBN, NormalisedHead, centralized_weights
from mindcc.boost.regrouping import regrouped
from mindcc.ir.errors import SettingError

_BOOSTED_BY = "__boosted_by"


class AutoBoost:
    """Applies the boost algorithms of a level and a configuration to a network and its optimizer.

    `boost_config_dict` is a dict, or the path of a JSON file. `boost_config` tells which algorithms are then on.

    The results of `network_auto_process_train` go into a `BoostTrainOneStepCell`, or its twin with a loss scale. An
    optimizer that it has made is refused by an `AutoBoost` with other settings.
    """

    def __init__(self, level: str = "O0", boost_config_dict: Mapping[str, Any] | PathLike = "") -> None:
        self.level = level
        self.boost_config, self._settings = config.resolve(level, boost_config_dict)

    def network_auto_process_train(self, network: Cell, optimizer: Cell) -> tuple[Cell, Cell]:
        """What to give a `BoostTrainOneStepCell` in their place. The new optimizer follows the old one's rates."""
        on, settings, given = self.boost_config, self._settings, check.instance("optimizer", optimizer, Cell)
        if earlier := vars(given).get(_BOOSTED_BY):
            if any(on.values()) and earlier != (on, settings):
                raise SettingError(
                    "This optimizer comes from an AutoBoost with other settings, and cannot be boosted twice. Pass "
                    "the original optimizer, with all algorithms in one configuration."
                )
            return network, optimizer
        if on["less_bn"]:
            network, optimizer = self._with_less_bn(network, optimizer)
        if on["grad_freeze"]:
            freeze = GradientFreeze(
                settings.param_groups, settings.freeze_type, settings.freeze_p, settings.total_steps
            )
            network, optimizer = freeze.freeze_generate(network, optimizer)
        if on["dim_reduce"]:
            optimizer = DimReduced(optimizer, settings)
        if on["adasum"] and len(context.everyone()) > settings.device_number:
            optimizer = AdaSummed(optimizer, settings.device_number)
        if on["grad_accumulation"] and settings.grad_accumulation_step > 1:
            optimizer = Accumulating(optimizer, settings.grad_accumulation_step)
        if optimizer is not given:
            vars(optimizer)[_BOOSTED_BY] = on, settings
        vars(optimizer)["_gradient_split_groups"] = settings.gradient_split_groups
        return network, optimizer

    def network_auto_process_eval(self, network: Cell) -> Cell:
        """The network with the heads that it was trained with."""
        return LessBN(network, self._settings.fn_flag) if self.boost_config["less_bn"] else network

    def _with_less_bn(self, network: Cell, optimizer: Cell) -> tuple[Cell, Cell]:
        before = set(network.get_parameters())
        network = self.network_auto_process_eval(network)
        heads = {cell.weight: cell for _, cell in network.cells_and_names() if isinstance(cell, NormalisedHead)}
        dropped, models = before.difference(network.get_parameters()), {}
        for weight in (weight for weight in optimizer.parameters if weight not in dropped):
            models[weight] = weight
            if weight in heads:
                models[heads[weight].multiplier] = weight
        centralized = centralized_weights(network) if self._settings.gc_flag else ()
        return network, regrouped(optimizer, models, centralized=centralized)


def is_boosted(optimizer: object) -> bool:
    return "_gradient_split_groups" in getattr(optimizer, "__dict__", ())
