"""An optimizer again, for other weights; and the base of the cells that stand in for one."""

import copy
from collections import OrderedDict
from collections.abc import Collection, Mapping
from typing import Any

from mindcc._tensor.parameter import Parameter, ParameterTuple
from mindcc._tracing.cell import Cell
from mindcc._tracing.specialisations import Specialisations
from mindcc._training.updates import variable
from mindcc.ir.errors import ArgumentError, UnsupportedError
from mindcc.nn.optim.base import Stepper

_PER_WEIGHT = ("learning_rate", "weight_decay", "decay_flags", "grad_centralization_flags")


class OptimizerWrapper(Cell):
    def __init__(self, optimizer: Cell) -> None:
        super().__init__(auto_prefix=False)
        if not (isinstance(optimizer, Cell) and hasattr(optimizer, "parameters")):
            raise ArgumentError(f"{type(self).__name__} takes an optimizer, not a {type(optimizer).__name__}.")
        self.optimizer, self.parameters = optimizer, ParameterTuple(optimizer.parameters)


def regrouped(
    optimizer: Cell, models: Mapping[Parameter, Parameter], prefix: str = "", centralized: Collection[Parameter] = ()
) -> Stepper:
    """For the keys of `models`, each treated as `optimizer` treats its value. What it remembers of them starts afresh.

    The two share their rates. With a `prefix` for its names, the new one counts its steps by itself.
    """
    if not isinstance(optimizer, Stepper):
        kind = type(optimizer).__name__
        raise UnsupportedError(f"less_bn and grad_freeze work with the optimizers that `nn` has, not with {kind}.")
    twin, positions = copy.copy(optimizer), {weight: at for at, weight in enumerate(optimizer.parameters)}
    vars(twin).update(
        _cells=OrderedDict(optimizer._cells), _params=OrderedDict(), _mc_specialisations=Specialisations()
    )
    twin.parameters = twin._parameters = ParameterTuple(models)
    rates, states = set(optimizer._mc_for_each(optimizer.learning_rate)), dict[int, ParameterTuple]()
    for name, old in vars(optimizer).items():
        new: Any = old
        if name in _PER_WEIGHT and type(old) is tuple:
            vars(twin)[name] = tuple(old[positions[model]] for model in models.values())
        elif isinstance(old, ParameterTuple) and old[0]._follows is not None:
            kind = old[0].name.partition(".")[0]
            fresh = (twin._mc_sharding.state(prefix + kind, weight, optimizer._mc_starts[kind]) for weight in models)
            setattr(twin, name, states.get(id(old)) or states.setdefault(id(old), ParameterTuple(fresh)))
        elif isinstance(old, Parameter):
            if prefix and old not in rates and name != "momentum":
                new = variable(prefix + old.name, old._array(), old._typed.dtype)
            setattr(twin, name, new)
    flags = zip(models, twin.grad_centralization_flags, strict=True)
    twin.grad_centralization_flags = tuple(flag or weight in centralized for weight, flag in flags)
    return twin
