"""Three kinds of `@operation`, by what they do to element types. `kind` is a name on the lists of mixed precision.

Each checks that the parameters annotated as `Value` are given tensors.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from mindcc._tensor import trees
from mindcc._tensor.operation import Lifting, lift
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ArgumentError
from mindcc.ir.value import Value


def exact(kind: str = "") -> Lifting:
    """The function gets its tensors as they are."""
    return lambda function: _define(function, kind, None)


def real(kind: str = "") -> Lifting:
    """The result has the float type of the first tensor. Half floats are computed in float32."""
    return lambda function: _define(function, kind, lambda values: _widest_float(values[:1]))


def promoting(kind: str = "") -> Lifting:
    """As `real`, but the result has the widest float type of all the tensors."""
    return lambda function: _define(function, kind, _widest_float)


def stored(result: Tensor, target: Tensor, inplace: bool) -> Tensor:
    """`result` or, for an operation in place, `target` once that is written to it."""
    if not inplace:
        return result
    target._write(ops.cast(result._value, target._value.dtype))
    return target


def _define(function: Callable[..., Any], kind: str, result_type: Callable[[list[Value]], DType] | None) -> Any:
    parameters = inspect.signature(function).parameters
    tensors = {name: p.annotation for name, p in parameters.items() if p.annotation in (Value, Value | None)}

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        given = dict(zip(parameters, args, strict=False)) | kwargs
        for name in tensors.keys() & given.keys():
            if not isinstance(given[name], tensors[name]):
                raise ArgumentError(f"`{name}` must be a tensor, not a {type(given[name]).__name__}. Use Tensor(...).")
        values = [given[name] for name in tensors if given.get(name) is not None]
        if result_type is None or not values:
            return function(*args, **kwargs)
        dtype = result_type(values)

        def widened(x: Any) -> Any:
            is_float = isinstance(x, Value) and (x is values[0] or x.dtype in dtypes.FLOATS)
            return ops.cast(x, dtypes.working(dtype)) if is_float else x

        result = function(*map(widened, args), **{name: widened(x) for name, x in kwargs.items()})
        return trees.map_leaves(lambda x: ops.cast(x, dtype) if x.dtype in dtypes.FLOATS else x, result)

    return lift(call, kind)


def _widest_float(values: list[Value]) -> DType:
    floats = {value.dtype for value in values if value.dtype in dtypes.FLOATS}
    return floats.pop() if len(floats) == 1 else dtypes.float64 if dtypes.float64 in floats else dtypes.float32
