"""The annotations that entries of the table may use, and how a datum from a file is read as each."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ModelError, UnsupportedError
from mindcc.ir.formulas.checks import MAX_PARTS, check_parts
from mindcc.ir.formulas.indexing import as_int64
from mindcc.ir.formulas.rearranging import unstack
from mindcc.ir.known_sizes import known_sizes
from mindcc.ir.value import Value
from mindcc.primitives.binding import Parameter
from mindcc.primitives.data import Datum, Storage
from mindcc.primitives.promotion import Number, common_type, in_type, natural_type


class Promotion(Enum):
    """Marks the operands that are brought to one element type. Host numbers become tensors of that type."""

    COMMON = "as it is"
    WIDE = "with half floats and bools widened for arithmetic; results are rounded back once"
    REAL = "likewise, and integers become floats"


@dataclass(frozen=True)
class Only:
    """Marks a setting of which one value is implemented."""

    value: object


@dataclass(frozen=True)
class Numbered:
    """The numbers of an enumeration's names, where they are not 0, 1, 2... Its last names may have none."""

    numbers: tuple[int, ...]


Common: TypeAlias = Annotated[Value, Promotion.COMMON]
Wide: TypeAlias = Annotated[Value, Promotion.WIDE]
Real: TypeAlias = Annotated[Value, Promotion.REAL]
Operand: TypeAlias = Value | Number
Operands: TypeAlias = tuple[Operand, ...]
Tensors: TypeAlias = tuple[Value, ...]
Ints: TypeAlias = tuple[int, ...]
Bounds: TypeAlias = tuple[Dim | Value, ...]
Floats: TypeAlias = tuple[float, ...]
Format: TypeAlias = Annotated[Literal["nchw", "nhwc", "ncdhw"], Numbered((0, 1, 14))]

Mark = TypeVar("Mark")

TYPE_IDS = dict(zip((30, 32, 33, 34, 35, 37, 38, 39, 40, 42, 45, 43, 44), dtypes.ALL, strict=True))


def is_channels_last(data_format: Format) -> bool:
    return data_format == "nhwc"


def to_value(datum: Datum) -> Value:
    """A tensor for a tensor, a host number, or a tuple of those."""
    if not isinstance(datum, tuple):
        operand = _operand(datum)
        return operand if isinstance(operand, Value) else in_type(operand, natural_type(operand))
    parts = _each(_operand, datum)
    dtype = common_type(parts)
    return ops.stack([in_type(part, dtype) for part in parts], 0) if parts else ops.full((0,), 0, dtypes.int64)


def to_host(x: Value) -> Operand:
    """The one element of `x` as a host number or a size if it is known before the run, else as a scalar tensor."""
    x = ops.reshape(x, ())
    if x.data is not None:
        number: Number = x.data.item()
        return float(number) if x.dtype in dtypes.FLOATS else number
    sizes = known_sizes(x)
    return x if sizes is None else sizes[0]


def mark_of(parameter: Parameter, kind: type[Mark]) -> Mark | None:
    return next((mark for mark in parameter.marks if isinstance(mark, kind)), None)


def read(parameter: Parameter, datum: Datum) -> Any:
    """`datum` as what the annotation of `parameter` asks for."""
    found: Any
    if datum is None and parameter.is_optional:
        found = None
    elif mark_of(parameter, Promotion):
        found = to_value(datum) if isinstance(datum, tuple) else _operand(datum)
    else:
        found = _name(parameter, datum) if parameter.choices else _READERS[parameter.base](datum)
    if (only := mark_of(parameter, Only)) and found != only.value:
        raise UnsupportedError(f"{_describe(found)} is not supported; only {only.value!r} is.")
    return found


def _name(parameter: Parameter, datum: Datum) -> str:
    names, numbered = parameter.choices, mark_of(parameter, Numbered)
    by_number = dict(zip(numbered.numbers if numbered else range(len(names)), names, strict=False))
    name = datum.lower() if isinstance(datum, str) else by_number.get(_int(datum))
    if name is None or name not in names:
        raise UnsupportedError(f"{_describe(datum)} is not supported; use one of {', '.join(names)}.")
    return name


def _describe(datum: Datum) -> str:
    if isinstance(datum, Value | Storage):
        return f"a tensor {to_value(datum).type}"
    return f"a tuple of {len(datum)}" if isinstance(datum, tuple) else repr(datum)[:80]


def _mismatch(wanted: str, datum: Datum) -> ModelError:
    return ModelError(f"{wanted} is needed, not {_describe(datum)}.")


def _operand(datum: Datum) -> Operand:
    if isinstance(datum, Storage):
        return datum.read()
    if not isinstance(datum, Value | int | float | dims.Formula):
        raise _mismatch("a tensor or a number", datum)
    return datum


def _number(datum: Datum) -> Number:
    operand = _operand(datum)
    if isinstance(operand, Value) and operand.size != 1:
        raise _mismatch("one number", operand)
    number = to_host(operand) if isinstance(operand, Value) else operand
    if isinstance(number, Value):
        raise _depends_on_data(number)
    return number


def _depends_on_data(x: Value) -> UnsupportedError:
    return UnsupportedError(
        f"it must follow from constants and whole-number arithmetic on shapes, but this {x.type} does not."
    )


def read_size(datum: Datum) -> Dim:
    number = _number(datum)
    if isinstance(number, float):
        raise _mismatch("an integer", datum)
    return number + 0


def _int(datum: Datum) -> int:
    return int(read_size(datum))


def _float(datum: Datum) -> float:
    return float(_number(datum))


def _bool(datum: Datum) -> bool:
    if _int(datum) not in (0, 1):
        raise _mismatch("true or false", datum)
    return bool(_int(datum))


def _str(datum: Datum) -> str:
    if not isinstance(datum, str):
        raise _mismatch("a string", datum)
    return datum


def _dtype(datum: Datum) -> DType:
    dtype = TYPE_IDS.get(_int(datum)) if not isinstance(datum, str) else _TYPE_NAMES.get(datum.lower())
    if dtype is None:
        raise UnsupportedError(
            f"the element type {_describe(datum)} is not supported; use bool, an integer or a float."
        )
    return dtype


def _storage(datum: Datum) -> Storage:
    return datum if isinstance(datum, Storage) else Storage(to_value(datum))


def _tuple(datum: Datum) -> tuple[Datum, ...]:
    if not isinstance(datum, tuple):
        raise _mismatch("a tuple", datum)
    return datum


def _tensors(datum: Datum) -> Tensors:
    if not isinstance(datum, tuple) or not datum:
        raise _mismatch("a tuple of one tensor or more", datum)
    return _each(to_value, datum)


def _each(read: Callable[[Datum], Any], data: tuple[Datum, ...]) -> tuple[Any, ...]:
    check_parts("the tuple", len(data))
    return tuple(map(read, data))


def _numbers(read: Callable[[Datum], Any], datum: Datum) -> tuple[Any, ...]:
    """A flat tuple, from one number, a tensor, a tuple, or a tuple of pairs."""
    if isinstance(datum, tuple):
        check_parts("the tuple", sum(len(part) if isinstance(part, tuple) else 1 for part in datum))
        return tuple(read(entry) for part in datum for entry in (part if isinstance(part, tuple) else (part,)))
    x = _operand(datum)
    if not isinstance(x, Value):
        return (read(x),)
    if dims.upper(x.size) > MAX_PARTS:
        raise _mismatch("a short list of numbers", x)
    entries = known_sizes(x) if x.data is None else x.data.ravel().tolist()
    if entries is None:
        raise _depends_on_data(x)
    return tuple(map(read, entries))


def _bound(datum: Datum) -> Dim | Value:
    """A size or, if it is known only at run time, an int64 scalar."""
    if isinstance(datum, Value) and datum.size == 1 and datum.dtype in dtypes.INTEGERS:
        datum = to_host(datum)
        if isinstance(datum, Value):
            return as_int64(datum)
    return read_size(datum)


def _bounds(datum: Datum) -> Bounds:
    if isinstance(datum, Value) and datum.rank <= 1 and datum.data is None and known_sizes(datum) is None:
        datum = unstack(ops.with_rank(datum, 1), 0)
    return _numbers(_bound, datum)


_TYPE_NAMES = {dtype.name: dtype for dtype in dtypes.ALL}

_READERS: dict[Any, Callable[[Datum], Any]] = {
    Value: to_value,
    Storage: _storage,
    Operand: _operand,
    Operands: lambda datum: _each(_operand, _tuple(datum)),
    Tensors: _tensors,
    Datum: lambda datum: datum,
    tuple[Datum, ...]: _tuple,
    bool: _bool,
    int: _int,
    float: _float,
    str: _str,
    Dim: read_size,
    DType: _dtype,
    Ints: partial(_numbers, _int),
    Bounds: _bounds,
    Floats: partial(_numbers, _float),
    dims.Shape: partial(_numbers, read_size),
}
