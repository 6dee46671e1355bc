"""Reading and writing the state of training, with arithmetic in at least float32."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mindcc._tensor import scope
from mindcc._tensor.dtype import numpy_type
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ShapeError
from mindcc.ir.ops.faults import counting_only_if
from mindcc.ir.value import Value


def variable(name: str, initial: Any, dtype: DType = dtypes.float32) -> Parameter:
    """A parameter that is no weight. Compiled code never builds it in, so changing it costs no compilation."""
    parameter = Parameter(np.array(initial, dtype), name, requires_grad=False)
    parameter._is_volatile = True
    return parameter


def companion(prefix: str, weight: Parameter, initial: float = 0, shards: int = 1) -> Parameter:
    """What an optimizer remembers of each element of `weight`, or of this rank's rows of it."""
    dtype = dtypes.working(numpy_type(weight.dtype))
    shape = (weight.shape[0] // shards, *weight.shape[1:]) if shards > 1 else weight.shape
    state = variable(f"{prefix}.{weight.name}", np.full(shape, initial), dtype)
    state._follows, state._shards, state._spellings = weight, shards, weight._spellings
    return state


def read(tensor: Tensor) -> Value:
    return ops.widen(tensor._operand())


def as_array(value: object) -> Array:
    """The elements of a tensor or of anything like an array, not to be written."""
    return value._array() if isinstance(value, Tensor) else np.asarray(value)


def write(tensor: Tensor, value: Value) -> Value:
    """Returns `value`."""
    tensor._write(ops.reshape(ops.cast(value, numpy_type(tensor.dtype)), tensor.shape))
    return value


def scalar(name: str, given: Any, dtype: DType = dtypes.float32) -> Value:
    """A number, or a tensor of one element."""
    value = given._operand() if isinstance(given, Tensor) else Tensor(given, dtype)._value
    if value.size != 1:
        raise ShapeError(f"{name} must have one element, but is {value.type}.")
    return ops.cast(ops.reshape(value, ()), dtype)


def only_if(condition: Value, action: Callable[[], object]) -> None:
    """Runs `action`, of which no write takes effect unless the boolean scalar `condition` holds.

    Compiled code selects element by element instead of branching, so that each update stays one pass in place.
    """
    if not scope.is_compiling():
        if Tensor._of(condition):
            action()
        return
    with scope.Scope() as attempt, counting_only_if(condition):
        action()
    for tensor, value in attempt.writes.items():
        tensor._write(ops.where(condition, value, tensor._value))
