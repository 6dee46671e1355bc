"""What a training run needs in order to go on, beyond the parameters of its cells: the state of random numbers."""

import re
from collections.abc import Iterable

from mindcc.frontend.core import random
from mindcc.frontend.core.cell import Cell
from mindcc.frontend.core.parameter import Parameter

_DEFAULT = random.default_generator.state.name
_OF_OPERATION = re.compile(rf"{_DEFAULT}\.([0-9]{{1,20}})")  # with the seed that the operation has brought


def to_save(cell: Cell) -> list[tuple[str, Parameter]]:
    """A generator that was never drawn from is left out, so that the names are then just those of MindSpore."""
    generators = {_DEFAULT: random.default_generator}
    generators |= {f"{_DEFAULT}.{seed}": generator for seed, generator in random._of_operations.items()}
    return _with_generators(cell, {name: x for name, x in generators.items() if x.state._array()[1]})


def to_restore(cell: Cell, names: Iterable[str]) -> list[tuple[str, Parameter]]:
    generators = {}
    for name in names:
        if name == _DEFAULT:
            generators[name] = random.default_generator
        elif found := _OF_OPERATION.fullmatch(name):
            generators[name] = random._generator_for(int(found[1]))
    return _with_generators(cell, generators)


def _with_generators(cell: Cell, generators: dict[str, random.Generator]) -> list[tuple[str, Parameter]]:
    """They go with an optimizer: loading only a network's weights leaves the random numbers alone."""
    from mindcc.train._optimizers.base import Optimizer
    from mindcc.train._optimizers.experimental import Optimizer as TorchLikeOptimizer

    own = [(parameter.name, parameter) for parameter in cell.get_parameters()]
    if not any(isinstance(part, Optimizer | TorchLikeOptimizer) for _, part in cell.cells_and_names()):
        return own
    return [*own, *((name, x.state) for name, x in generators.items() if name not in dict(own))]
