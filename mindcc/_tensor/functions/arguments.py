"""The loose arguments that the functions take, and how they are read."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from mindcc._tensor.dtype import DTypeLike, numpy_type
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ArgumentError, ModelError, UnsupportedError
from mindcc.ir.value import Value
from mindcc.primitives import layout
from mindcc.primitives.arguments import to_value
from mindcc.primitives.table import as_datum, run

Axes: TypeAlias = int | Sequence[int]
Size: TypeAlias = Dim | Sequence[Dim]
Indices: TypeAlias = Value | Sequence[int]
OneOrMore: TypeAlias = Value | Any
"""A result that is a tuple if the arguments ask for more."""


def as_value(operand: object) -> Value:
    """A value for a value, a number, or nested lists of those."""
    if isinstance(operand, list | tuple) and operand and isinstance(operand[0], list | tuple):
        return run(layout.stack, [as_value(part) for part in operand])
    try:
        return to_value(as_datum(operand))
    except ModelError:
        raise ArgumentError(f"A tensor or a number is needed, not a {type(operand).__name__}.") from None


def type_or(dtype: DTypeLike | None, default: Any = None) -> Any:
    """NumPy's element type for anything that names one, or `default` for None."""
    return default if dtype is None else numpy_type(dtype)


def gathered(arguments: tuple[Any, ...]) -> Any:
    """Sizes, axes or tensors, given one by one or as one sequence."""
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], list | tuple | range) else arguments


def listed(setting: Any) -> Sequence[Any]:
    return setting if isinstance(setting, Sequence) else [setting]


def refuse_unless(name: str, given: object, *supported: object) -> None:
    if given not in supported:
        raise UnsupportedError(f"{name}={given!r} is not supported. Use {' or '.join(map(repr, supported))}.")
