"""Python's operators on tensors."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from mindcc._tensor import functions as F
from mindcc._tensor.functions.subscripts import get_item, set_item
from mindcc._tensor.methods import overloads
from mindcc._tensor.operation import Operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, dtypes


def _like_numbers(name: str, function: Operation, args: Sequence[Any]) -> Any:
    """Python's numbers adopt a tensor's type, and give numbers among themselves. So do tensors that stand for them."""
    typed = [x._value.dtype for x in args if isinstance(x, Tensor) and not x._is_number]

    def adopted(x: Any) -> Any:
        if not (isinstance(x, Tensor) and x._is_number):
            return x
        own = x._value.dtype
        if typed:
            fits = typed[0] in (dtypes.FLOATS if own in dtypes.FLOATS else dtypes.NUMBERS)
            return Tensor(x, typed[0]) if fits else x
        if name.endswith("truediv__"):
            return Tensor(x, dtypes.float32)
        return Tensor(x, dtypes.int64) if own == dtypes.bool_ and not name.endswith(("and__", "or__")) else x

    result = function(*map(adopted, args))
    if isinstance(result, Tensor) and not typed and not result.shape:
        result._is_number = True
    return result


def _operator(name: str, function: Operation) -> Operation:
    @functools.wraps(function)
    def method(*args: Any) -> Any:
        if isinstance(args[0], Tensor) and (args[0]._is_number or getattr(args[-1], "_is_number", False)):
            return _like_numbers(name, function, args)
        return function(*args)

    return method


def _reflected(function: Callable[..., Tensor]) -> Operation:
    def method(x: Tensor, other: Tensor | float) -> Tensor:
        return function(other, x)

    return method


def _equality(function: Callable[..., Tensor]) -> Operation:
    """Python compares a tensor with anything else by identity."""
    comparable = Tensor | int | float | complex | dims.Formula | np.ndarray | np.number | np.bool_

    def method(x: Tensor, other: object) -> Tensor:
        return function(x, other) if isinstance(other, comparable) else cast(Tensor, NotImplemented)

    return method


def _contains(x: Tensor, wanted: Tensor | float) -> bool:
    return bool(F.any(F.eq(x, wanted)))


_ARITHMETIC: dict[str, Operation] = {
    "add": F.add, "sub": F.sub, "mul": F.mul, "truediv": F.div, "floordiv": F.floor_divide, "mod": F.remainder,
    "pow": F.pow, "matmul": F.matmul, "and": F.bitwise_and, "or": F.bitwise_or, "xor": F.bitwise_xor,
}  # fmt: skip
_OTHERS: dict[str, Operation] = {
    "lt": F.lt, "le": F.le, "gt": F.gt, "ge": F.ge, "eq": _equality(F.eq), "ne": _equality(F.ne), "neg": F.neg,
    "pos": F.positive, "abs": F.abs, "invert": F.logical_not, "round": overloads.round, "contains": _contains,
}  # fmt: skip
_ALL = _ARITHMETIC | {f"r{name}": _reflected(function) for name, function in _ARITHMETIC.items()} | _OTHERS

OPERATORS = {f"__{name}__": _operator(f"__{name}__", function) for name, function in _ALL.items()}
OPERATORS |= {"__getitem__": get_item, "__setitem__": set_item}
