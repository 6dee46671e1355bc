"""Operations that write their first argument, and return it."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from mindcc._tensor.blame import blamed
from mindcc._tensor.functions.arguments import Indices, as_value
from mindcc._tensor.functions.creation import full_like
from mindcc._tensor.functions.elementwise import cast
from mindcc._tensor.operation import Operation, named, operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, DTypeError
from mindcc.ir.value import Value
from mindcc.primitives import indexing, training
from mindcc.primitives.arguments import Operand
from mindcc.primitives.data import Storage
from mindcc.primitives.indexing import Scatters
from mindcc.primitives.table import run


def in_place(name: str, formula: Callable[..., Any], doc: str) -> Callable[..., Tensor]:
    """`formula` gives the new elements. It gets the old ones in their own type, whatever mixed precision says."""
    first = next(iter(inspect.signature(formula).parameters))

    def checked(old: Value, *args: Any, **kwargs: Any) -> Value:
        new: Value = formula(old, *args, **kwargs)
        if new.dtype in dtypes.FLOATS and old.dtype not in dtypes.FLOATS:
            raise DTypeError(f"The result {new.type} cannot be written to {old.type}. Cast the tensor first.")
        return new

    compute: Operation = operation(named(name, checked, doc))

    @functools.wraps(formula)
    def write(*args: Any, **kwargs: Any) -> Tensor:
        target = args[0] if args else kwargs.pop(first, None)
        if not isinstance(target, Tensor):
            raise blamed(ArgumentError(f"{name} writes a Tensor or a Parameter, not a {type(target).__name__}."))
        old = target._value
        target._write(ops.cast(compute(old, *args[1:], **kwargs)._value, old.dtype))
        return target

    return named(name, write, doc)


def _assigning(name: str, primitive: Callable[..., Storage], doc: str) -> Callable[..., Tensor]:
    def assign(variable: Value, value: Operand) -> Value:
        is_lone = not isinstance(value, list | tuple) and as_value(value).size == 1
        return run(primitive, Storage(variable), full_like(variable, value) if is_lone else as_value(value)).read()

    return in_place(name, assign, f"{doc}, in place. A lone element is repeated.")


def _by_rows(name: str, scatters: Scatters, doc: str) -> Callable[..., Tensor]:
    def scatter(input_x: Value, indices: Indices, updates: Value) -> Value:
        return run(scatters.by_rows, Storage(input_x), as_value(indices), updates).read()

    return in_place(f"scatter_{name}", scatter, f"{doc} the rows at `indices`, in place.")


def _by_coordinates(name: str, scatters: Scatters) -> Callable[..., Tensor]:
    def scatter(input_x: Value, indices: Value, updates: Value, use_locking: bool = False) -> Value:
        return run(scatters.by_coordinates, Storage(input_x), as_value(indices), updates).read()

    return in_place(f"scatter_nd_{name}", scatter, f"`tensor_scatter_{name}` in place. It never needs a lock.")


def with_added_slices(
    x: Value, indices: Indices, y: Value, axis: int, use_lock: bool = True, check_index_bound: bool = True
) -> Value:
    return cast(run(indexing.index_add, x, axis, as_value(indices), y), x.dtype)


assign = _assigning("assign", training.assign, "Writes `value` to `variable`")
assign_add = _assigning("assign_add", training.assign_add, "Adds `value` to `variable`")
assign_sub = _assigning("assign_sub", training.assign_subtract, "Takes `value` from `variable`")
index_add = in_place("index_add", with_added_slices, "Adds `y` to slices of `x` in place. Indices are always checked.")
scatter_update = _by_rows("update", indexing.replacing, "Writes `updates` to")
scatter_add = _by_rows("add", indexing.adding, "Adds `updates` to")
scatter_mul = _by_rows("mul", indexing.multiplying, "Multiplies `updates` into")
scatter_max = _by_rows("max", indexing.maximising, "Puts `updates` as lower bounds on")
scatter_min = _by_rows("min", indexing.minimising, "Puts `updates` as upper bounds on")
scatter_nd_update = _by_coordinates("update", indexing.replacing)
scatter_nd_add = _by_coordinates("add", indexing.adding)
scatter_nd_sub = _by_coordinates("sub", indexing.subtracting)
scatter_nd_mul = _by_coordinates("mul", indexing.multiplying)
scatter_nd_max = _by_coordinates("max", indexing.maximising)
scatter_nd_min = _by_coordinates("min", indexing.minimising)
