"""Parameter groups of `nn` optimizers: the learning rate and the weight decay of each weight."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training.rules import checked_weights
from mindcc._training.updates import variable
from mindcc.ir.errors import ArgumentError, SettingError
from mindcc.nn.optim.schedules import RateList

Rate: TypeAlias = float | Iterable[float] | Tensor | Cell
Decay: TypeAlias = float | Cell

_KEYS = ("params", "lr", "weight_decay", "grad_centralization")


@dataclass(frozen=True)
class Treatment:
    rate: Parameter | Cell
    decay: float | Cell
    is_centralized: bool = False


def as_rate(given: Any, name: str) -> Parameter | Cell:
    if isinstance(given, Cell):
        return given
    if isinstance(given, Tensor | np.ndarray):
        given = given.tolist()
    if isinstance(given, Iterable) and not isinstance(given, str):
        return RateList([check.finite("learning_rate", rate) for rate in given], name)
    return variable(name, check.finite("learning_rate", given))


def as_decay(given: Any) -> float | Cell:
    return given if isinstance(given, Cell) else check.finite("weight_decay", given)


def of_weights(weights: Any, default: Treatment) -> dict[Parameter, Treatment]:
    """Without groups, the scales and shifts of normalisation layers do not decay."""
    exempt = replace(default, decay=0.0)
    return {x: exempt if "beta" in x.name or "gamma" in x.name else default for x in checked_weights(weights)}


def of_groups(groups: list[Any], default: Treatment) -> dict[Parameter, Treatment]:
    found: dict[Parameter, Treatment] = {}
    order = None
    for at, group in enumerate(groups):
        if not isinstance(group, dict):
            raise ArgumentError(f"Give an optimizer either parameters or groups, not both: item {at} is no dict.")
        if list(group) == ["order_params"]:
            order = checked_weights(group["order_params"])
            continue
        if "params" not in group or group.keys() - _KEYS:
            raise SettingError(
                f"Group {at} has the keys {list(group)}. It needs 'params' and may have {', '.join(_KEYS[1:])}; "
                "'order_params' goes in a dict of its own."
            )
        treatment = Treatment(
            as_rate(group["lr"], f"learning_rate_group_{at}") if "lr" in group else default.rate,
            as_decay(group.get("weight_decay", default.decay)),
            check.flag("grad_centralization", group.get("grad_centralization", False)),
        )
        found |= dict.fromkeys(checked_weights(group["params"], list(found)), treatment)
    if order is not None and set(order) != found.keys():
        odd = ", ".join(sorted(weight.name for weight in set(order) ^ found.keys()))
        raise SettingError(
            f"'order_params' must list the parameters of all the groups, but differs from them in {odd}."
        )
    return {weight: found[weight] for weight in order or found}
