"""Operations that write their first argument, and return it."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from mindcc._tensor.blame import blamed
from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import as_value, run
from mindcc._tensor.functions.selection import COMBINATIONS
from mindcc._tensor.operation import Operation, operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, DTypeError
from mindcc.ir.value import Value
from mindcc.primitives.data import Storage


def in_place(name: str, formula: Callable[..., Any]) -> Operation:
    """`formula` gives the new elements. It gets the old ones in their own type, whatever mixed precision says."""
    first = next(iter(inspect.signature(formula).parameters))

    def checked(old: Value, *args: Any, **kwargs: Any) -> Value:
        new: Value = formula(old, *args, **kwargs)
        if new.dtype in dtypes.FLOATS and old.dtype not in dtypes.FLOATS:
            raise DTypeError(f"The result {new.type} cannot be written to {old.type}. Cast the tensor first.")
        return new

    checked.__name__ = name
    compute = operation(checked)

    @functools.wraps(formula)
    def write(*args: Any, **kwargs: Any) -> Tensor:
        target = args[0] if args else kwargs.pop(first, None)
        if not isinstance(target, Tensor):
            raise blamed(ArgumentError(f"{name} writes a Tensor or a Parameter, not a {type(target).__name__}."))
        old = target._value
        target._write(ops.cast(compute(old, *args[1:], **kwargs)._value, old.dtype))
        return target

    write.__name__ = write.__qualname__ = name
    return write


def _written(op_type: str, old: Value, *inputs: Any) -> Any:
    return run(op_type, Storage(old), *inputs).read()


def _assigning(op_type: str) -> Callable[..., Any]:
    def assign(variable: Value, value: Any) -> Any:
        """A lone element is repeated."""
        is_lone = not isinstance(value, list | tuple) and as_value(value).size == 1
        new = F.full_like(variable, value) if is_lone else as_value(value)
        return _written(op_type, variable, new)

    return assign


def _by_rows(combination: str) -> Callable[..., Any]:
    return lambda input_x, indices, updates: _written(f"Scatter{combination}", input_x, as_value(indices), updates)


def _by_coordinates(combination: str) -> Callable[..., Any]:
    """Nothing else runs meanwhile, so there is no need to lock."""
    return lambda input_x, indices, updates, use_locking=False: _written(
        f"ScatterNd{combination}", input_x, as_value(indices), updates
    )


def index_add(x: Value, indices: Any, y: Any, axis: int, use_lock: bool = True, check_index_bound: bool = True) -> Any:
    """Indices are always checked."""
    return F.cast(run("IndexAddExt", x, axis, as_value(indices), y), x.dtype)


_FORMULAS = {
    "assign": _assigning("Assign"),
    "assign_add": _assigning("AssignAdd"),
    "assign_sub": _assigning("AssignSub"),
    "index_add": index_add,
    **{f"scatter_{name.lower()}": _by_rows(name) for name in COMBINATIONS if name != "Sub"},
    **{f"scatter_nd_{name.lower()}": _by_coordinates(name) for name in COMBINATIONS},
}
F.update({name: in_place(name, formula) for name, formula in _FORMULAS.items()})
F.define_plain(depend=lambda value, expr: value)  # reads and writes happen in the order of the program anyway
