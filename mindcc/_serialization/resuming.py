"""What a training run needs in order to go on, beyond the parameters that its cells list.

That goes with a step or an optimizer: loading only a network's weights leaves the random numbers and the rest alone.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from mindcc._checkpoint import packing
from mindcc._tensor import random
from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training.resumable import State
from mindcc.experimental.optim import base as experimental
from mindcc.experimental.optim import lr_scheduler
from mindcc.ir.dtypes import Array
from mindcc.nn.optim import base

STATE = "resume_state"  # the entry for all that is `Resumable`

_DEFAULT = random.default_generator.state.name
_OF_OPERATION = re.compile(rf"{_DEFAULT}\.([0-9]{{1,20}})")  # with the seed that the operation has brought


@dataclass
class Run:
    """That which trains a step. `state` is what the last one has left, or a checkpoint has brought."""

    state: State = field(default_factory=dict)
    was_loaded: bool = False
    ask: Callable[[], State] | None = None  # while it is under way


_runs = WeakKeyDictionary[Cell, Run]()


def run_of(step: Cell) -> Run:
    """It belongs to the optimizer, into which a checkpoint may be loaded before there is a step."""
    return _runs.setdefault(next(iter(_optimizers(step)), step), Run())


def is_step(cell: Cell) -> bool:
    return cell in _runs or bool(_optimizers(cell))


def to_save(cell: Cell) -> list[tuple[str, Parameter | Array]]:
    """What has no state yet is left out, so that the names are then just those of MindSpore."""
    generators = {_DEFAULT: random.default_generator}
    generators |= {f"{_DEFAULT}.{seed}": generator for seed, generator in random._of_operations.items()}
    drawn = {name: generator.state for name, generator in generators.items() if generator.state._array()[1]}
    return [*_with_extras(cell, _rates(cell) | drawn), *_packed_state(cell).items()]


def to_restore(cell: Cell, names: Collection[str]) -> list[tuple[str, Parameter]]:
    extras = {name: rate for name, rate in _rates(cell).items() if name in names}
    for name in names:
        if name == _DEFAULT:
            extras[name] = random.default_generator.state
        elif found := _OF_OPERATION.fullmatch(name):
            extras[name] = random._generator_for(int(found[1])).state
    return _with_extras(cell, extras)


def state_in(saved: Mapping[str, Any]) -> State:
    return packing.unpack(STATE, saved[STATE]) if STATE in saved else {}


def restore_state(step: Cell, state: State) -> None:
    """Schedulers get theirs at once, and callbacks when a run begins."""
    run = run_of(step)
    run.state, run.was_loaded = state.get("run", {}), True
    for at, optimizer in enumerate(_optimizers(step)):
        lr_scheduler.restore(optimizer, state.get("schedulers", {}).get(at, {}))


def host_entries(cell: Cell) -> dict[str, Array]:
    """Those that callbacks change between two steps."""
    return {name: rate._array() for name, rate in _rates(cell).items()} | _packed_state(cell)


def restore_host(step: Cell, entries: Mapping[str, Array]) -> None:
    tensors = {name: Tensor._over(x) for name, x in entries.items()}
    for name, rate in _rates(step).items():
        rate.set_data(tensors[name])
    restore_state(step, state_in(tensors))


def _packed_state(cell: Cell) -> dict[str, Array]:
    if not is_step(cell):
        return {}
    run = run_of(cell)
    schedulers = {at: states for at, x in enumerate(_optimizers(cell)) if (states := lr_scheduler.states_for(x))}
    parts = {"run": run.ask() if run.ask else run.state, "schedulers": schedulers}
    return {STATE: packing.pack(parts)} if any(parts.values()) else {}


def _optimizers(cell: Cell) -> list[Any]:
    return [part for _, part in cell.cells_and_names() if isinstance(part, base.Optimizer | experimental.Optimizer)]


def _rates(cell: Cell) -> dict[str, Parameter]:
    """Those that are numbers. The optimizers of `experimental.optim` keep them in their groups, and not as members."""
    optimizers = _optimizers(cell)
    grouped = [x for x in optimizers if isinstance(x, experimental.Optimizer)]
    members = [rate for x in optimizers if x not in grouped for rate in check.as_list(x.learning_rate)]
    found = {rate.name: rate for rate in members if isinstance(rate, Parameter)}
    return found | {rate.name + (f".{at}" if at else ""): rate for at, x in enumerate(grouped) for rate in x.lrs}


def _with_extras(cell: Cell, extras: dict[str, Parameter]) -> list[tuple[str, Parameter]]:
    own = [(parameter.name, parameter) for parameter in cell.get_parameters()]
    if not is_step(cell):
        return own
    taken = {name for name, _ in own}
    return [*own, *((name, parameter) for name, parameter in extras.items() if name not in taken)]


def buffers_of(cell: Cell) -> dict[str, Tensor]:
    """The persistent ones, named as parameters in their places would be: wrappers add nothing to the names."""
    found: dict[str, Tensor] = {}

    def visit(part: Cell, prefix: str) -> None:
        found.update({prefix + name: x for name, x in part._mc_buffers_by_path(True, False).items()})
        for name, child in part.name_cells().items():
            is_named = part.auto_prefix or name.isdigit()
            visit(child, f"{prefix}{name}." if is_named else prefix)

    visit(cell, "")
    return found
