"""The cells that a `Model` runs, made from the user's network, loss and optimizer."""

from collections.abc import Mapping
from typing import Any

from mindcc._tracing.cell import Cell
from mindcc._training import settings as check
from mindcc.amp.build import build_train_network
from mindcc.amp.levels import LEVELS, at_level
from mindcc.ir.errors import ArgumentError
from mindcc.nn.wrap.losses import WithEvalCell, WithLossCell


def for_training(
    network: Cell, loss_fn: Any, optimizer: Any, amp_level: str, boost_level: str, overrides: Mapping[str, Any]
) -> Cell:
    """Without an optimizer, the network is taken to be a whole step already."""
    check.choice("amp_level", amp_level, LEVELS)
    if optimizer is not None:
        return build_train_network(network, optimizer, loss_fn, amp_level, boost_level, **overrides)
    options = {**overrides, "boost_level": None if boost_level == "O0" else boost_level}
    if asked := [name for name, value in options.items() if value is not None]:
        raise ArgumentError(f"Model can use {asked[0]} only with an optimizer. Pass one, or leave that out.")
    network = at_level(network, amp_level)
    return network if loss_fn is None else WithLossCell(network, loss_fn)


def for_evaluation(network: Cell, loss_fn: Any, amp_level: str) -> Cell:
    return WithEvalCell(network, loss_fn, add_cast_fp32=amp_level in ("O2", "O3", "auto"))
