"""How the functions read what NumPy would take for an array."""

import functools
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeAlias

from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import type_or
from mindcc._tensor.operation import Lifted, Lifting, P, lift, view, wrap
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.ops.indexing import peek
from mindcc.ir.value import Value
from mindcc.primitives.promotion import Number, common_type

Data: TypeAlias = Value | Number | Array | Sequence[Any]
TensorData: TypeAlias = Tensor | Data
ArrayLike: TypeAlias = Annotated[Value, Data]
"""For leading parameters: callers may pass any `Data`, and the function gets a value."""


def on_arrays_as(kind: str) -> Lifting:
    """`known_as`, for a function with `ArrayLike` parameters."""
    return lambda formula: lift(_reading_arrays(formula), kind)


on_arrays = on_arrays_as("")


def array_view(formula: Callable[P, Value]) -> Lifted[P, Value, Tensor]:
    return view(_reading_arrays(formula))


def _reading_arrays(formula: Callable[..., Any]) -> Callable[..., Any]:
    names = [name for name, annotation in formula.__annotations__.items() if annotation is ArrayLike]
    count = len(names)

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


def typed(x: Value, dtype: DTypeLike | None) -> Value:
    return ops.cast(x, type_or(dtype, x.dtype))


def flat_unless(x: Value, axis: int | None) -> tuple[Value, int]:
    """Without an axis, NumPy works on the flattened array."""
    return (flatten(x), 0) if axis is None else (x, axis)


def known(name: str, x: Value) -> Array:
    if (elements := peek.get()(x)) is None:
        raise UnsupportedError(
            f"The size of the result of {name} depends on the data, so it works only eagerly. Call it outside jit."
        )
    return elements
