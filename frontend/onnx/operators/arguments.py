"""The kinds of argument that an entry can ask for by annotation, and how inputs and attributes become them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeAlias, TypeVar

from mindcc.frontend.onnx.tensors import element_type
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import Fault, ModelError, UnsupportedError
from mindcc.ir.formulas.checks import check_parts
from mindcc.ir.formulas.indexing import as_int64
from mindcc.ir.formulas.lengths import length_from
from mindcc.ir.graph import walk
from mindcc.ir.known_sizes import known_sizes, sizes_or_scalars
from mindcc.ir.value import Value
from mindcc.primitives.binding import ABSENT, Parameter

Fixed: TypeAlias = Annotated[Value, "not learned"]
"""A tensor that may be computed at run time, but that training must not change."""
Sizes: TypeAlias = tuple[Dim, ...]
Ints: TypeAlias = tuple[int, ...]
Floats: TypeAlias = tuple[float, ...]
Texts: TypeAlias = tuple[str, ...]
Element = TypeVar("Element")

_MOST_FREE_LENGTHS = 2  # of one tensor, whose room is the product of their bounds


@dataclass(frozen=True)
class Subgraph:
    run: Callable[..., list[Any]]
    output_count: int


@dataclass(frozen=True)
class Tensors:
    """A sequence."""

    parts: tuple[Value, ...]

    @property
    def type(self) -> str:
        return f"a sequence of {len(self.parts)}"


Datum: TypeAlias = Value | Tensors
Stream: TypeAlias = Callable[[float], tuple[Value, Value]]
"""From a node's own seed to the seed and the offset of its random numbers."""


class UnknownError(UnsupportedError):
    """Something that decides a shape is known only at run time."""


def unknown(*values: Value) -> UnknownError:
    sources = [x for x in walk(values) if x.op is ops.parameter]
    if names := sorted({repr(x.attrs["name"]) for x in sources if x.attrs["name"]}):
        return UnknownError(
            f"It must be known when compiling, but depends on the data of {', '.join(names)}. "
            "If that never changes, build it in: constants= in Python, --constant on the command line."
        )
    if sources:
        return UnknownError("It must be known when compiling, but changes within a loop.")
    return UnknownError("It must be known when compiling, but cannot be told for ranged sizes.")


def size_tensor(sizes: Sizes, dtype: DType = dtypes.int64) -> Value:
    if all(isinstance(size, int) for size in sizes):
        return ops.constant(sizes, dtype)
    return ops.stack([ops.scalar(size, dtype) for size in sizes], 0)


def folded(x: Value) -> Value:
    """Shape arithmetic as its plain result, which is a constant unless a ranged size is left in it."""
    if x.is_constant or (sizes := known_sizes(x)) is None:
        return x
    return ops.reshape(size_tensor(tuple(sizes), x.dtype), x.shape)


def of_lengths(given: Value, make: Callable[[Sizes], Value]) -> Value:
    """What `make` gives for the sizes in `given`, which the data may choose."""
    entries = read_sizes(given) if given.is_constant else sizes_or_scalars(as_int64(given))
    if len(counts := [x for x in entries if isinstance(x, Value)]) > _MOST_FREE_LENGTHS:
        raise unknown(*counts)
    result = make(tuple(length_from(x) if isinstance(x, Value) else x for x in entries))
    for count in counts:
        result = ops.checked(result, count >= 0, Fault("size", "A size that depends on the data is negative."))
    return result


def read(parameter: Parameter, given: Any) -> Any:
    """An input or an attribute as what the annotation of `parameter` asks for."""
    return _choice(parameter.choices, given) if parameter.choices else _READERS[parameter.base](given)


def read_sizes(given: Any) -> Sizes:
    return tuple(x if isinstance(x, dims.Formula) else _whole(x) for x in _elements(given))


def read_size(given: Any) -> Dim:
    return _single(read_sizes(given))


def _elements(given: Any) -> tuple[Any, ...]:
    if not isinstance(given, Value):
        return given if isinstance(given, tuple) else (given,)
    if given.size == 0:
        return ()
    if given.data is not None:
        check_parts("A list of settings", given.data.size)
        return tuple(given.data.astype(dtypes.working(given.dtype)).ravel().tolist())
    if (sizes := known_sizes(given)) is None:
        raise unknown(given)
    return tuple(sizes)


def _whole(number: Any) -> int:
    if isinstance(number, float) and number.is_integer():
        return int(number)
    return int(_instance(int, number))


def _ints(given: Any) -> Ints:
    return tuple(map(int, read_sizes(given)))


def read_floats(given: Any) -> Floats:
    return tuple(float(x if isinstance(x, int | dims.Formula) else _instance(float, x)) for x in _elements(given))


def _single(elements: tuple[Element, ...]) -> Element:
    if len(elements) != 1:
        raise ModelError(f"Expected one number, but got {len(elements)}.")
    return elements[0]


def _instance(kind: type, given: Any) -> Any:
    if not isinstance(given, kind):
        raise ModelError(f"Expected {_KINDS.get(kind, kind.__name__.lower())}, not {given!r:.60}.")
    return given


def _choice(options: tuple[Any, ...], given: Any) -> Any:
    if given not in options:
        raise UnsupportedError(f"{given!r:.60} is not one of {', '.join(map(repr, options))}.")
    return given


_KINDS: dict[type, str] = {Value: "a tensor", Tensors: "a sequence"}
_READERS: dict[Any, Callable[[Any], Any]] = {
    Value: partial(_instance, Value),
    Tensors: partial(_instance, Tensors),
    Datum: lambda given: given if isinstance(given, Tensors) else _instance(Value, given),
    Subgraph: partial(_instance, Subgraph),
    str: partial(_instance, str),
    Texts: lambda given: tuple(_instance(str, text) for text in _elements(given)),
    Sizes: read_sizes,
    Ints: _ints,
    Floats: read_floats,
    Dim: read_size,
    int: lambda given: _single(_ints(given)),
    bool: lambda given: bool(_single(_ints(given))),
    float: lambda given: _single(read_floats(given)),
    DType: lambda given: element_type(_instance(int, given), "The result") if given else ABSENT,
}
