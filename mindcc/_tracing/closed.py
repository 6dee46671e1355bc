"""A cell that runs no code of the user's is one node of the record, as an operation is."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc._tensor import trees
from mindcc._tensor.operation import unwrap, wrap
from mindcc._tensor.routines import NOT_RECORDED
from mindcc._tensor.tensor import Tensor
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import walk
from mindcc.ir.ops.markers import custom_gradient, watch

if TYPE_CHECKING:
    from mindcc._tracing.cell import Cell


def recorded_call(cell: Cell, argument: Any) -> Any:
    """Its result for one tensor or a sequence of them; or `NOT_RECORDED`, if its Python has to run."""
    tensors = argument if type(argument) in (tuple, list) else (argument,)
    if not (cell._params or cell._cells) or any(type(x) is not Tensor or x._follows_to_float for x in tensors):
        return NOT_RECORDED
    key = id(cell), cell._mc_training, type(cell).construct  # a shallow copy shares the routines
    result = cell._mc_routines.call(partial(_traced, cell), (key, unwrap(argument, True)), {})
    return result if result is NOT_RECORDED else wrap(result)


def _traced(cell: Cell, key: object, argument: Any) -> Any:
    if not all(_is_closed(part) for _, part in cell.cells_and_names()) or not any(True for _ in cell.get_parameters()):
        raise UnsupportedError("The cell has code of the user's, or no parameter for which it would be recorded.")
    given = wrap(argument)
    result = cell._mc_run(given)
    inputs, outputs = trees.leaves(given), [x for x in trees.leaves(result) if isinstance(x, Tensor)]
    is_written = any(x._value is not value for x, value in zip(inputs, trees.leaves(argument), strict=True))
    is_shared = any(x._view or x._follows_to_float or any(x is y for y in inputs) for x in outputs)
    values = [x._value for x in outputs]
    if is_written or is_shared or any(value.op in (watch, custom_gradient) for value in walk(values)):
        raise UnsupportedError("The cell shares elements with its result or its input, or has gradients of its own.")
    return trees.map_leaves(lambda leaf: leaf._value if isinstance(leaf, Tensor) else leaf, result)


def _is_closed(cell: Cell) -> bool:
    """Whether its stamp tells all that it does, its children aside."""
    if cell.requires_grad or cell._mc_is_step or cell._mc_always_compiles or cell._mc_has_hooks():
        return False
    public = [] if cell._mc_stamps_containers else [x for name, x in vars(cell).items() if not name.startswith("_")]
    code = filter(callable, (type(cell), type(cell).construct, *trees.leaves(list(vars(cell).values()))))
    return all(map(_is_ours, code)) and not any(isinstance(setting, list | dict | np.ndarray) for setting in public)


def _is_ours(thing: object) -> bool:
    return str(getattr(thing, "__module__", "")).startswith("mindcc.")
