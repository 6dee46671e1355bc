"""Tables of operations by name, and the bridge to the formulas of MindSpore's primitives."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from mindcc._tensor.dtype import numpy_type
from mindcc._tensor.operation import Operation, operation, view
from mindcc.ir.errors import ArgumentError, ModelError, UnsupportedError
from mindcc.ir.value import Value
from mindcc.primitives import TABLE, Declared, to_value

Function = TypeVar("Function", bound=Callable[..., Any])

# The primitive as which mixed precision knows an operation, by the operation's name.
_KINDS = {
    "matmul": "MatMulExt", "bmm": "BatchMatMul", "mm": "MatMul", "mv": "Mv", "dot": "Dot", "ger": "Ger",
    "addmm": "Addmm", "addbmm": "Addbmm", "addmv": "Addmv", "baddbmm": "Baddbmm", "einsum": "Einsum",
    "pow": "Pow", "acos": "ACos", "asin": "Asin", "cosh": "Cosh", "sinh": "Sinh", "tan": "Tan", "exp": "Exp",
    "expm1": "Expm1", "log": "Log", "log1p": "Log1p", "log2": "Log2", "log10": "Log10", "rsqrt": "Rsqrt",
    "reciprocal": "Reciprocal", "cdist": "Cdist", "norm": "Norm", "sum": "SumExt", "prod": "ReduceProd",
    "cumsum": "CumSum", "cumprod": "CumProd", "addcdiv": "Addcdiv", "addcmul": "Addcmul", "cross": "Cross",
    "addn": "AddN", "softmax": "Softmax", "renorm": "Renorm", "cat": "Concat",
}  # fmt: skip


class Namespace(dict[str, Operation]):
    """Operations, which are also its attributes. One operation may call another, and then gets values from it."""

    def define(self, **formulas: Callable[..., Any]) -> None:
        """Enters functions over values."""
        for name, formula in formulas.items():
            self[name] = operation(_on_values(formula, name), _KINDS.get(name, ""))

    def define_views(self, **formulas: Callable[..., Value]) -> None:
        """Enters functions that only move the elements of their first argument."""
        for name, formula in formulas.items():
            self[name] = view(_on_values(formula, name))

    def define_plain(self, **functions: Callable[..., Any]) -> None:
        """Enters functions over tensors."""
        self.update({name: _named(function, name) for name, function in functions.items()})

    def alias(self, **originals: str) -> None:
        self.update({name: self[original] for name, original in originals.items()})

    def adopt(self, other: "Namespace", names: str) -> None:
        self.update({name: other[name] for name in names.split()})

    def __getattr__(self, name: str) -> Operation:
        if name not in self:
            raise AttributeError(name)
        return self[name]


FUNCTIONS = Namespace()
"""The functions of `mindcc.ops`. Importing `functional` fills it."""


def run(op_type: str, *inputs: Any, declared: Declared = None, **attributes: Any) -> Any:
    """The result of MindSpore's primitive `op_type` on values."""
    settings = {name: _as_datum(setting) for name, setting in attributes.items()}
    try:
        return TABLE[op_type](_as_datum(inputs), settings, declared)
    except ModelError as error:
        raise ArgumentError(str(error).removesuffix(" Export the model again.")) from None


def as_value(operand: Any) -> Value:
    """A value for a value, a number, or nested lists of those."""
    if isinstance(operand, list | tuple) and operand and isinstance(operand[0], list | tuple):
        return run("Stack", [as_value(part) for part in operand])  # type: ignore[no-any-return]
    try:
        return to_value(_as_datum(operand))
    except ModelError:
        raise ArgumentError(f"A tensor or a number is needed, not a {type(operand).__name__}.") from None


def type_or(dtype: Any, default: Any = None) -> Any:
    """NumPy's element type for anything that names one, or `default` for None."""
    return default if dtype is None else numpy_type(dtype)


def gathered(arguments: tuple[Any, ...]) -> Any:
    """Sizes, axes or tensors, given one by one or as one sequence."""
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], list | tuple | range) else arguments


def refuse_unless(name: str, given: Any, *supported: Any) -> None:
    if given not in supported:
        raise UnsupportedError(f"{name}={given!r} is not supported. Use {' or '.join(map(repr, supported))}.")


def _as_datum(argument: Any) -> Any:
    if isinstance(argument, tuple | list | range):
        return tuple([_as_datum(part) for part in argument])
    return numpy_type(argument).name if isinstance(argument, np.dtype | type) else argument


def _on_values(formula: Callable[..., Any], name: str) -> Callable[..., Any]:
    """`formula`, which refuses an argument that it takes for a value, but that is none."""

    @functools.wraps(_named(formula, name))
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return formula(*args, **kwargs)
        except AttributeError as error:
            if not hasattr(Value, error.name or ""):
                raise
            raise ArgumentError(f"A Tensor is needed, not a {type(error.obj).__name__}.") from None

    return call


def _named(function: Function, name: str) -> Function:
    function.__name__ = function.__qualname__ = name
    return function
