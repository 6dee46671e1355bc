"""What a training run needs in order to go on, beyond the parameters that its cells list."""

import re
from collections.abc import Collection

from mindcc.frontend.core import random
from mindcc.frontend.core.cell import Cell
from mindcc.frontend.core.parameter import Parameter
from mindcc.train._optimizers import base, experimental

_DEFAULT = random.default_generator.state.name
_OF_OPERATION = re.compile(rf"{_DEFAULT}\.([0-9]{{1,20}})")  # with the seed that the operation has brought


def to_save(cell: Cell) -> list[tuple[str, Parameter]]:
    """A generator that was never drawn from is left out, so that the names are then just those of MindSpore."""
    generators = {_DEFAULT: random.default_generator}
    generators |= {f"{_DEFAULT}.{seed}": generator for seed, generator in random._of_operations.items()}
    drawn = {name: generator.state for name, generator in generators.items() if generator.state._array()[1]}
    return _with_extras(cell, _rates(cell) | drawn)


def to_restore(cell: Cell, names: Collection[str]) -> list[tuple[str, Parameter]]:
    extras = {name: rate for name, rate in _rates(cell).items() if name in names}
    for name in names:
        if name == _DEFAULT:
            extras[name] = random.default_generator.state
        elif found := _OF_OPERATION.fullmatch(name):
            extras[name] = random._generator_for(int(found[1])).state
    return _with_extras(cell, extras)


def _rates(cell: Cell) -> dict[str, Parameter]:
    """Those of `experimental.optim`, which keeps them in its groups."""
    optimizers = [part for _, part in cell.cells_and_names() if isinstance(part, experimental.Optimizer)]
    return {
        rate.name + (f".{at}" if at else ""): rate for at, optimizer in enumerate(optimizers) for rate in optimizer.lrs
    }


def _with_extras(cell: Cell, extras: dict[str, Parameter]) -> list[tuple[str, Parameter]]:
    """They go with an optimizer: loading only a network's weights leaves the random numbers alone."""
    own = [(parameter.name, parameter) for parameter in cell.get_parameters()]
    if not any(isinstance(part, base.Optimizer | experimental.Optimizer) for _, part in cell.cells_and_names()):
        return own
    taken = {name for name, _ in own}
    return [*own, *((name, parameter) for name, parameter in extras.items() if name not in taken)]
