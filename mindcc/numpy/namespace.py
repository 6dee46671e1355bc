"""The table of `mindcc.numpy`, and how its functions read what NumPy would take for an array."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from mindcc._tensor.functions.namespace import Namespace, type_or
from mindcc._tensor.operation import wrap
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.ops.indexing import peek
from mindcc.ir.value import Value
from mindcc.primitives.promotion import common_type

N = Namespace()


def define(count: int, /, **formulas: Callable[..., Any]) -> None:
    """Enters functions over values, whose first `count` arguments may also be numbers or nested lists."""
    N.define(**{name: _reading_arrays(formula, count) for name, formula in formulas.items()})


def define_views(**formulas: Callable[..., Value]) -> None:
    N.define_views(**{name: _reading_arrays(formula, 1) for name, formula in formulas.items()})


def _reading_arrays(formula: Callable[..., Any], count: int) -> Callable[..., Any]:
    names = list(inspect.signature(formula).parameters)[:count]

    @functools.wraps(formula)
    def call(*args: Any, **kwargs: Any) -> Any:
        beside = [*args[:count], *map(kwargs.get, names)]
        named = {name: as_array(given, beside) if name in names else given for name, given in kwargs.items()}
        return formula(*(as_array(x, beside) for x in args[:count]), *args[count:], **named)

    return call


def as_array(data: Any, beside: Sequence[Any] = ()) -> Value:
    """Python's floats give float32, unless an array `beside` them is float64. Its integers give int32 if they fit."""
    if isinstance(data, Value):
        return data
    x = Tensor(wrap(data))._value
    is_double = any(isinstance(other, Value) and other.dtype == dtypes.float64 for other in beside)
    if is_double and x.dtype == dtypes.float32 and not holds_arrays(data):
        return Tensor(data, dtypes.float64)._value
    if x.dtype != dtypes.int64 or x.data is None or holds_arrays(data):
        return x
    return ops.cast(x, dtypes.int32) if (x.data.astype(dtypes.int32) == x.data).all() else x


def holds_arrays(data: Any) -> bool:
    return any(map(holds_arrays, data)) if isinstance(data, list | tuple) else hasattr(data, "dtype")


def in_common(*operands: Any) -> list[Value]:
    arrays = [as_array(operand, operands) for operand in operands]
    dtype = common_type(arrays)
    return [ops.cast(x, dtype) for x in arrays]


def as_floats(x: Value) -> Value:
    return x if x.dtype in dtypes.FLOATS else ops.cast(x, dtypes.float32)


def typed(x: Value, dtype: Any) -> Value:
    return ops.cast(x, type_or(dtype, x.dtype))


def flat_unless(x: Value, axis: int | None) -> tuple[Value, int]:
    """Without an axis, NumPy works on the flattened array."""
    return (flatten(x), 0) if axis is None else (x, axis)


def listed(setting: Any) -> Sequence[Any]:
    return setting if isinstance(setting, Sequence) else [setting]


def known(name: str, x: Value) -> Array:
    if (elements := peek.get()(x)) is None:
        raise UnsupportedError(
            f"The size of the result of {name} depends on the data, so it works only eagerly. Call it outside jit."
        )
    return elements
